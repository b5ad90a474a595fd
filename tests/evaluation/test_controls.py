"""Each control finds the confound that was planted for it, and no other."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import helpers
from helpers.evaluation.controls import (
    BEFORE,
    CONTROLS,
    EYES,
    FRONTAL,
    LATE,
    ORDER,
    REFERENCE,
    WITHOUT_EYES,
    run_controls,
    score_controls,
)
from helpers.methods.calibration import PriorDecoder

log_variance = FunctionTransformer(lambda X: np.log(X.var(axis=-1)))
POWER = {"Power": make_pipeline(log_variance, LogisticRegression())}


def noise(n_people=1, n_classes=2, sfreq=100, names=("F7", "F8", "C3", "C4"), seed=0, n=120):
    rng = np.random.default_rng(seed)
    who, index = np.divmod(np.arange(n_people * n), n)
    metadata = pd.DataFrame({"subject": who + 1, "session": 1, "run": index * 3 // n})
    X = rng.standard_normal((len(who), len(names), 5 * sfreq + 1))
    y = rng.integers(n_classes, size=len(who))
    return helpers.Trials(X, y, list("abc")[:n_classes], metadata, names, sfreq, tmin=-2)


def planted(trials, channel, start, stop, hertz=12):
    """Add a wave whose size follows the class: a rhythm of any phase, or a slow deflection."""
    phase = np.random.default_rng(1).random((len(trials), 1)) * (hertz > 4)
    during = (trials.times > start) & (trials.times < stop)
    wave = np.sin(2 * np.pi * (hertz * trials.times + phase)) * during
    X = trials.X.copy()
    X[:, trials.ch_names.index(channel)] += 3 * trials.y[:, None] * wave
    return replace(trials, X=X)


def view_of(control, trials, **settings):
    return score_controls(lambda _, view, __: view, trials, only=control, **settings)[0][control]


def high(trials, methods=POWER, **settings):
    found = run_controls(methods, trials, progress=False, **settings)
    return {name for name in found.results["control"] if found.scores(name).mean() > 0.7}


@pytest.mark.parametrize("n_classes, sfreq", [(2, 100), (3, 250)])
@pytest.mark.parametrize(
    "plant, expected",
    [
        (("C3", 0.5, 3), {REFERENCE, LATE, WITHOUT_EYES}),
        (("C3", 0, 1), {REFERENCE, WITHOUT_EYES}),
        (("F7", 0, 1), {REFERENCE, FRONTAL}),
        (("C4", -2, 0), {BEFORE}),
        (("F8", 0, 1, 0.5), {EYES}),
        (("F8", 1.3, 1.9, 0.5), {EYES}),
    ],
)
def test_a_planted_signal_raises_just_its_controls(plant, expected, n_classes, sfreq):
    assert high(planted(noise(1, n_classes, sfreq), *plant)) == expected


@pytest.mark.parametrize("y", [np.arange(120) % 2, np.arange(120) // 10 % 2, np.arange(120) % 3])
def test_alternating_or_blocked_labels_raise_the_order_control(y):
    assert high(replace(noise(n_classes=y.max() + 1), y=y), only=[ORDER, BEFORE]) == {ORDER}


def test_the_last_label_never_comes_from_another_run():
    view = view_of(ORDER, replace(noise(n=6), y=[0, 1, 1, 0, 0, 0]))
    assert view.X[..., 0].tolist() == [[0, 0], [1, 0], [0, 0], [0, 1], [0, 0], [1, 0]]


def test_nothing_from_the_cue_onwards_reaches_the_view_before_it():
    trials = noise()
    changed = replace(trials, X=trials.X + 1000 * (trials.times > -1e-9))
    assert np.array_equal(*(view_of(BEFORE, t).X for t in (trials, changed)))


def test_trials_that_were_filtered_already_keep_a_margin_from_the_cue():
    trials = planted(noise(), "C3", 0, 3)
    loud = replace(trials, X=trials.X + 30 * (trials.X - noise().X))
    filtered = loud.filter((8, 32))
    assert high(filtered, window=(-2, -0.01), only=[REFERENCE]) == {REFERENCE}  # the smear
    assert high(filtered, only=[BEFORE]) == set()


def test_the_defaults_follow_the_trials_and_filter_nothing_twice():
    trials = noise().filter((1, 20)).crop(-0.2, 0.8)
    view = view_of(REFERENCE, trials)
    assert view.band == (1, 20) and np.array_equal(view.X, trials.crop(0, 0.8).X)
    assert np.array_equal(view_of(REFERENCE, trials, band=(1, 20)).X, view.X)


def test_on_the_loaders_default_the_reference_is_what_evaluate_scores(real):
    person = real.person(real.subjects[0]).pick(["F7", "F8", "C3", "C4"])
    found = run_controls(POWER, person)
    expected = helpers.evaluate(POWER, person)["balanced_accuracy"].mean()
    assert found.scores(REFERENCE).item() == pytest.approx(expected)
    assert set(found.skipped) == {BEFORE, EYES}


def test_random_labels_with_a_rare_class_score_chance_under_every_control():
    trials = noise(8, n=60)
    trials = replace(trials, y=np.random.default_rng(0).random(len(trials)) < 0.25)
    found = run_controls({"Dummy": DummyClassifier()}, trials)
    assert found.scores(REFERENCE).eq(0.5).all()
    assert [found.scores(name).mean() for name in CONTROLS] == pytest.approx([0.5] * 7, abs=0.06)


@pytest.mark.parametrize("apart", [False, True])
def test_eog_catches_a_late_saccade_where_no_eeg_is_near_the_eyes(apart):
    trials = planted(noise(names=["C3", "Cz", "C4", "hEOG"]), "hEOG", 1.3, 1.9, 0.5)
    eeg, eog = (trials.pick(["C3", "Cz", "C4"]), trials.pick(["hEOG"])) if apart else (trials, None)
    assert high(eeg, eog=eog, only=[EYES, WITHOUT_EYES]) == {EYES}


@pytest.mark.parametrize("brain", [False, True])
def test_without_the_eyes_only_the_brains_effect_is_left(brain):
    quiet = noise(names=["C3", "Cz", "C4", "EOG"])
    eye = planted(quiet, "EOG", 0, 3).X[:, 3:] - quiet.X[:, 3:]
    trials = replace(quiet, X=quiet.X + eye * np.array([[0.3], [0], [0], [3]]))
    trials = planted(trials, "C4", 0, 3, 17) if brain else trials
    found = high(trials.pick(["C3", "Cz", "C4"]), eog=trials.pick(["EOG"]))
    assert REFERENCE in found and (WITHOUT_EYES in found) == brain


def test_people_who_glance_in_opposite_ways_are_each_caught():
    trials = planted(noise(4, n=60), "F7", 0, 1, 0.5)
    opposite = replace(trials, y=trials.y ^ (trials.metadata["subject"] % 2).to_numpy())
    assert run_controls({}, opposite, only=EYES).scores(EYES).min() > 0.85


@pytest.mark.parametrize(
    "method",
    [helpers.BorrowedTangentSpace("motor"), helpers.BorrowedTangentSpace(["C3", "C4"])],
)
def test_methods_that_pick_motor_channels_get_the_frontal_ones(method):
    trials = planted(noise(3, n=30), "F7", 0, 3)
    assert high(trials, {"m": method}, budget=0, only=[REFERENCE, FRONTAL]) == {FRONTAL}


def test_calibrate_goes_through_every_control():
    trials = planted(noise(3, names=["F7", "F8", "C3", "Cz", "C4"], n=60), "F7", 0, 3)
    assert high(trials, {"calibrate": PriorDecoder()}, budget=2) == {FRONTAL}


@pytest.mark.parametrize(
    "trials, window, control, words",
    [
        (noise(names=["C3", "C4"]), (0, 3), FRONTAL, "two channels with frontal names"),
        (noise(names=["Fp1", "Fp2"]), (0, 3), FRONTAL, "Every channel is frontal"),
        (noise(names=["C3", "C4"]), (0, 3), EYES, "No channel is EOG"),
        (noise(names=["F7", "F8", "Cz"]), (0, 3), WITHOUT_EYES, "two channels besides"),
        (noise().filter((8, 32)), (0, 3), EYES, "were filtered"),
        (noise().crop(0, 3), (0, 3), BEFORE, "begin at 0 s"),
        (noise(), (0, 1), LATE, "ends at 1 s"),
        (noise(), (1, 3), LATE, "already leaves out"),
    ],
)
def test_an_unsupported_control_says_why(trials, window, control, words):
    found = run_controls(POWER, trials, window=window, only=control)
    assert found.results.empty and words in found.skipped[control]
    with pytest.raises(ValueError, match=words):
        found.scores(control)


def test_bad_input_is_named():
    trials = noise()
    with pytest.raises(ValueError, match="The controls are"):
        run_controls(POWER, trials, only=["frontal"])
    with pytest.raises(ValueError, match="50 Hz"):
        run_controls(POWER, trials, band=(8, 60))
    with pytest.raises(ValueError, match="same trials and times"):
        run_controls(POWER, trials, eog=trials[:40])
    with pytest.raises(ValueError, match="leave out sources"):
        run_controls(POWER, trials, sources=trials)
