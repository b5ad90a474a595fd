"""On drifting recordings with no class signal, "above chance" stays as rare as it claims to be.

``python -m tests.report.test_false_positives 200`` prints the table in docs/eeg-report.md.
"""

import sys
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import helpers
from helpers.data.trials import Trials
from helpers.evaluation.shuffles import Shuffle, shuffle_within
from helpers.report import design
from helpers.report.analysis import run_main_test
from helpers.report.confounds import CONFOUNDS, check_confounds
from helpers.report.over_time import look_elsewhere
from helpers.report.plan import EVOKED, RHYTHMS, Plan
from helpers.report.reading.options import ReadOptions
from helpers.report.reading.people import Person
from helpers.report.reading.study import open_study
from helpers.report.verdict import outcome

from .recordings import CLASSES, make_raw

SFREQ, N = 80, 90
ORDER = np.arange(N)
# Each design: its labels, the number of runs, and the seconds from one cue to the next.
DESIGNS = {
    "Shuffled": (lambda rng: rng.permutation(ORDER % 2), 1, 1.5),
    "Shuffled, windows overlapping by 75%": (lambda rng: rng.permutation(ORDER % 2), 1, 0.25),
    "Shuffled, one class in five": (lambda rng: rng.permutation(ORDER % 5 == 0), 3, 1.5),
    "Shuffled pairs": (lambda rng: rng.permuted(ORDER.reshape(-1, 2) % 2, axis=1).ravel(), 3, 1.5),
    "Blocks of 5, windows overlapping": (lambda rng: ORDER // 5 % 2, 3, 0.25),
    "Shuffled blocks of 5": (lambda rng: rng.permutation(ORDER[:18] % 2).repeat(5), 1, 1.5),
    "Stretches of random length": (lambda rng: np.cumsum(rng.random(N) < 0.25) % 2, 1, 1.5),
    "One class growing commoner": (lambda rng: rng.random(N) < np.linspace(0.2, 0.8, N), 1, 1.5),
    "Each run one class, then the other": (lambda rng: ORDER // 15 % 2, 3, 1.5),
}


def drifting_run(rng, y, spacing, effect, drift):
    """Four channels whose gains wander, and one of which warms up alike in every run."""
    onsets = 2 + spacing * np.arange(len(y))
    n_times = round((onsets[-1] + 2) * SFREQ)
    log_gain = np.cumsum(rng.normal(0, 0.8 * drift / np.sqrt(n_times), (4, n_times)), axis=1)
    log_gain[0] += 0.7 * drift * np.exp(-3 * np.arange(n_times) / n_times)
    for onset in onsets[y == 1]:
        log_gain[1, round(onset * SFREQ) : round((onset + min(spacing, 1)) * SFREQ)] += effect
    data = 10 * np.exp(log_gain) * rng.normal(size=log_gain.shape)
    samples = np.round(onsets * SFREQ).astype(int)[:, None] + np.arange(round(1.5 * SFREQ) + 1)
    return data[:, samples].swapaxes(0, 1), onsets


def drifting_person(name, seed, effect=0.0, drift=1.0, band=RHYTHMS.band):
    labels, n_runs, spacing = DESIGNS[name]
    rng = np.random.default_rng([seed, list(DESIGNS).index(name)])
    y = labels(rng) * 1
    X, onsets = zip(
        *(drifting_run(rng, own, spacing, effect, drift) for own in np.split(y, n_runs)),
        strict=True,
    )
    metadata = pd.DataFrame({"subject": 1, "session": 1, "run": ORDER * n_runs // N})
    metadata = metadata.assign(onset=np.concatenate(onsets), lead=True, tail=True)
    wide = Trials(np.concatenate(X), y, ["a", "b"], metadata, ["E1", "E2", "E3", "E4"], SFREQ)
    return Person(1, wide.filter(band).crop(0, 1), wide, None, pd.DataFrame(), [])


def main_test(person, effect=RHYTHMS):
    return run_main_test(person, Plan(effect, effect.band, 199), lambda step: None)


def outcomes(name, n_recordings, effect=0.0, drift=1.0, pipeline=RHYTHMS):
    people = (drifting_person(name, k, effect, drift, pipeline.band) for k in range(n_recordings))
    return [outcome(main_test(person, pipeline)) for person in people]


def leads_on_noise(n_recordings):
    """How many of the recordings give a lead."""
    people = [drifting_person("Shuffled", seed) for seed in range(n_recordings)]
    found = [look_elsewhere(p, design.make_design(p.trials), Plan()) for p in people]
    assert all(len(own.windows) == 2 and len(own.others) == 2 for own in found)
    return sum(bool(own.leads()) for own in found)


def suspects_on_noise(n_recordings):
    """How many recordings of noise have a suspect control, out of the three that can be."""
    studies = (open_study(make_raw(seed), ReadOptions(CLASSES)) for seed in range(n_recordings))
    people = (next(study.people()) for study in studies)
    found = (check_confounds(p, design.make_design(p.trials), Plan())[0] for p in people)
    return sum(any(own[name].suspect for name in CONFOUNDS) for own in found)


def shuffled_p300(trials, n_shuffles):
    """The outcomes of `--evoked` on each run in turn, with its labels in a random order."""
    runs = trials.groups()
    for k in range(n_shuffles):
        run = trials[runs == k % (runs.max() + 1)]
        y = shuffle_within(run.y, np.zeros(len(run)), 1, k)[0]
        run = replace(run, y=y, metadata=run.metadata.assign(onset=run.pace * np.arange(len(y))))
        yield outcome(main_test(Person(1, run, run, None, pd.DataFrame(), []), EVOKED))


def plain_shuffling():
    return mock.patch.object(design, "choose_shuffle", lambda y, runs: Shuffle("", runs, ORDER))


@pytest.mark.parametrize(("pipeline", "n"), [(RHYTHMS, 12), (EVOKED, 5)], ids=["rhythms", "evoked"])
def test_no_signal_is_rarely_above_chance(pipeline, n):
    passes = [outcomes(name, n, pipeline=pipeline).count("above chance") for name in DESIGNS]
    assert max(passes) <= stats.binom.ppf(0.999, n, 0.05)
    assert sum(passes) <= stats.binom.ppf(0.99, n * len(DESIGNS), 0.05)


def test_noise_rarely_gives_a_lead():
    assert leads_on_noise(20) <= stats.binom.ppf(0.99, 20, 0.05)


def test_noise_rarely_makes_a_control_suspect():
    assert suspects_on_noise(10) <= stats.binom.ppf(0.99, 10, 0.05)


def test_real_p300_runs_with_shuffled_labels_are_rarely_above_chance(p300):
    assert list(shuffled_p300(p300, 32)).count("above chance") <= stats.binom.ppf(0.99, 32, 0.05)


@pytest.mark.parametrize(
    "name", ["One class growing commoner", "Each run one class, then the other"]
)
def test_these_recordings_do_fool_a_plain_permutation_test(name):
    with plain_shuffling():
        assert outcomes(name, 30).count("above chance") > stats.binom.ppf(0.99, 30, 0.05)


@pytest.mark.parametrize("name", [name for name in list(DESIGNS)[:-1] if "overlap" not in name])
def test_a_true_effect_is_found(name):
    assert outcomes(name, 4, effect=1.0, drift=0.2).count("above chance") >= 3


@pytest.mark.parametrize("name", [name for name in DESIGNS if "overlap" in name])
def test_a_true_effect_is_found_at_times_though_other_trials_fill_most_of_the_window(name):
    passes = outcomes(name, 20, effect=1.0, drift=0.2).count("above chance")
    assert passes > stats.binom.ppf(0.99, 20, 0.05)


def test_a_true_effect_in_a_hopeless_design_is_not_claimed():
    assert outcomes("Each run one class, then the other", 1, effect=1.0) == ["cannot tell"]


if __name__ == "__main__":
    n = int(sys.argv[1])
    for name in sys.argv[2:] or DESIGNS:
        null, real = outcomes(name, n), outcomes(name, n // 4, effect=0.5, drift=0.2)
        with plain_shuffling():
            plain = outcomes(name, n // 4)
        evoked = outcomes(name, n, pipeline=EVOKED)
        shares = [np.mean(np.equal(each, "above chance")) for each in (null, evoked, plain, real)]
        shares.insert(2, null.count("cannot tell") / n)
        print(f"| {name} | {' | '.join(f'{share:.0%}' for share in shares)} |", flush=True)
    print(f"Suspect controls on noise: {suspects_on_noise(n)} of {n}")
    print(f"Leads on noise: {leads_on_noise(n)} of {n}")
    passes = list(shuffled_p300(helpers.load_p300(), 2 * n)).count("above chance")
    print(f"P300 runs with shuffled labels, above chance: {passes} of {2 * n}")
