"""What the verdict says where the truth is known: cautions, leads, groups and evoked responses."""

import mne
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import helpers
from helpers.data.grasp import GRASP
from helpers.data.p300 import P300
from helpers.evaluation import controls
from helpers.evaluation.statistics import Estimate
from helpers.report import confounds, make_report
from helpers.report.cli import main
from helpers.report.decoding import Result, Score, best_of, difference, with_interval
from helpers.report.words import points

from .recordings import CLASSES, changed, make_raw, save

MOTOR = ["C3", "Cz", "C4"]


def report_on(data, **options):
    return make_report(data, CLASSES, n_permutations=99, **options)


def during(raw, start, stop):
    """Which samples lie from `start` to `stop` seconds after a 'right' cue."""
    since = raw.times - raw.annotations.onset[raw.annotations.description == "right"][:, None]
    return ((since >= start) & (since < stop)).any(axis=0)


def louder(raw, start, stop, factor=1.6):
    def change(data):
        data[0] *= np.where(during(raw, start, stop), factor, 1)

    return changed(raw, change)


def with_eyes(raw, start=0.3, leak=0.0):
    """An EOG channel with a saccade and a burst after each 'right' cue, which leak into C3."""
    noise, burst = np.random.default_rng(9).normal(0, 10e-6, (2, raw.n_times))
    eye = during(raw, start, start + 0.6) * (100e-6 + 8 * burst)
    data = np.vstack([raw.get_data(), eye + noise])
    data[0] += leak * eye
    info = mne.create_info([*raw.ch_names, "HEOG"], 128, [*raw.get_channel_types(), "eog"])
    return mne.io.RawArray(data, info, verbose=False).set_annotations(raw.annotations)


def drifting_days(seed):
    later = make_raw(seed + 100, n_trials=40, names=MOTOR)
    return [make_raw(seed, n_trials=40, names=MOTOR), louder_throughout(later)]


def louder_throughout(raw):
    return raw.apply_function(lambda channel: 2 * channel, picks=["C3"])


def test_a_clean_result_has_no_caution_and_says_what_to_do_next():
    report = report_on(make_raw(n_trials=40))
    assert "Be careful" not in report.verdict and report.results["warnings"][0] == ""
    assert "What to do next" in report.verdict and "See lesson" in report.verdict


def test_a_late_saccade_on_eog_is_found_and_nothing_is_left_without_it():
    report = report_on(with_eyes(make_raw(n_trials=80, effect=1, names=MOTOR), 1.3, leak=0.3))
    row = report.results.iloc[0]
    assert row["verdict"] == "above chance" and row["suspect_controls"] == controls.EYES
    assert row["accuracy"] > 0.9 and row["without_eyes_accuracy"] < 0.62
    assert "around the eyes" in report.verdict and "no longer passes" in report.verdict
    assert "lesson 6" in report.verdict and "no longer passes" in row["warning_details"]


def test_an_effect_of_the_brain_is_left_without_the_eyes():
    report = report_on(with_eyes(make_raw(n_trials=40, names=MOTOR), leak=0.3))
    assert "still passes" in report.verdict and report.results["without_eyes_accuracy"][0] > 0.9


def test_frontal_channels_stand_in_for_eog():
    raw = make_raw(n_trials=40)
    report = report_on(changed(raw, lambda data: data[3].__iadd__(50e-6 * during(raw, 0.4, 0.9))))
    assert controls.EYES in report.results["suspect_controls"][0]
    assert report.people[0].controls[controls.EYES].channels == ["F7", "F8"]


def test_a_class_that_shows_before_its_cue():
    report = report_on(louder(make_raw(n_trials=40), -1, 0, factor=2))
    assert controls.BEFORE in report.results["suspect_controls"][0]
    assert "the time before the cue" in report.verdict


def test_an_effect_of_the_first_second_alone():
    report = report_on(louder(make_raw(n_trials=60, effect=1), 0, 0.9, factor=2))
    assert report.results["warnings"][0] == "first second only"
    assert "response to the cue" in report.verdict


def test_label_order_is_interpreted():
    switches = np.random.default_rng(0).random(80) < 0.85
    report = report_on(make_raw(labels=np.cumsum(switches) % 2))
    assert report.results["label_order_accuracy"][0] == pytest.approx(switches.mean(), abs=0.03)
    assert "label order" in report.results["warnings"][0]
    assert f"repeats the one before {1 - switches[1:].mean():.0%} of the time" in report.verdict


def test_lost_trials_reach_the_verdict_and_the_table():
    raw = make_raw(n_trials=40)
    raw.annotations.append(2, 38, "BAD_cable")
    report = report_on(raw)
    assert report.results.loc[0, ["n_trials", "n_lost", "warnings"]].tolist() == [
        30,
        10,
        "lost trials",
    ]
    assert "Dropped 10 trials" in report.verdict


def test_drift_reaches_the_verdict_and_is_repaired():
    report = report_on(drifting_days(0), sessions=True)
    row = report.results.iloc[0]
    assert row["same_day_accuracy"] > 0.9 and row["previous_day_accuracy"] < 0.6
    assert row["recentred_accuracy"] > 0.8 and "drift" in row["warnings"]
    assert f"day before scores {row['previous_day_accuracy']:.0%}" in report.verdict
    assert "lesson 5" in report.verdict
    assert "on each day alone" in report.verdict and "roughly" not in report.verdict


def test_a_controls_flag_does_not_depend_on_the_users_shuffles():
    raw = make_raw()
    tables = [
        make_report(raw, CLASSES, n_permutations=n, random_state=n).results for n in (99, 150)
    ]
    pd.testing.assert_frame_equal(*(table.filter(like="_p_value") for table in tables))


@pytest.mark.parametrize(("true_p", "suspect"), [(0.013, True), (0.021, False)])
def test_a_control_near_its_threshold_is_settled_by_more_shuffles(true_p, suspect):
    def flags(seed):
        def run(n):
            null = np.random.default_rng(seed).random(n)
            return confounds.Control(Result(Score(1, 1, 1), 1 - true_p, null, 1, np.ones(1)), [])

        return run(999).suspect, confounds._settled(run, confounds.SUSPECT).suspect

    once, settled = np.mean([np.equal(flags(seed), suspect) for seed in range(200)], axis=0)
    assert once < 0.9 and settled > 0.97


def test_the_best_of_many_windows_is_a_false_alarm_one_time_in_twenty():
    tables = np.random.default_rng(0).normal(size=(1000, 8, 100)) * np.arange(1, 9)[:, None]
    results = [[Result(Score(0, 0, 0), row[0], row[1:], 1, row) for row in t] for t in tables]
    alarms = np.mean([best_of(dict(enumerate(own)))[1] <= 0.05 for own in results])
    assert alarms == pytest.approx(0.05, abs=0.02)


def test_two_runs_give_an_interval_that_says_something():
    gain = report_on([make_raw(k, 16, effect=1.08) for k in (1, 2)]).people[0].curve.gain
    assert 0.1 < gain.high - gain.low < 0.7
    assert "100" not in points(Estimate(0.1, -2.0, 2.2, 2))


def test_the_interval_of_a_difference_covers_the_truth():
    counts = np.random.default_rng(0).binomial(40, [0.9, 0.6], (1000, 2))
    found = [difference(*(with_interval(k / 40, 40) for k in pair)) for pair in counts]
    assert np.mean([not own.differs_from(0.3) for own in found]) == pytest.approx(0.95, abs=0.02)


def test_a_window_that_is_too_short_gives_a_lead_and_no_number_of_trials():
    report = report_on(louder(make_raw(n_trials=40, effect=1), 2, 3), window=(0, 1))
    lead = report.people[0].elsewhere.leads()[0]
    assert report.verdict.startswith("Not resolved") and lead.look.window == (2, 3)
    assert "--window 2 3" in report.verdict and "confirm on new data" in report.results["leads"][0]
    assert "roughly" not in report.verdict and "above chance" not in report.verdict.lower()


def test_decoding_over_time_follows_an_effect_past_the_window():
    (found,) = report_on(louder(make_raw(n_trials=60, effect=1), 1.5, 2.5), window=(0, 1)).people
    scores = {look.window: own.score.accuracy for look, own in found.elsewhere.windows.items()}
    assert scores[1.5, 2.5] > 0.9 and max(scores[w] for w in [(-1, 0), (0, 1), (3, 4)]) < 0.68


def test_many_channels_get_windows_that_do_not_overlap():
    raw = make_raw(n_trials=16, names=[f"EEG{k}" for k in range(33)])
    windows = [look.window for look in report_on(raw).people[0].elsewhere.windows]
    assert windows == [(start, start + 1) for start in range(-1, 4)]


def test_a_null_says_what_was_not_looked_for_and_plans_for_a_fixed_effect():
    report = report_on(make_raw(n_trials=40, effect=1))
    assert "Not looked for: other bands, times after 4 s" in report.verdict
    assert "roughly 160 trials" in report.verdict and report.results["leads"][0] == ""
    assert stats.binom.sf(stats.binom.isf(0.05, 160, 0.5), 160, 0.6) == pytest.approx(0.8, abs=0.02)


def test_an_evoked_response_is_a_lead_and_then_a_result():
    raw = make_raw(effect=1, labels=np.random.default_rng(0).permutation(np.arange(100) < 20) * 1)
    wave = np.convolve(during(raw, 0.3, 0.45), np.hanning(25) / 12, "same")
    raw = changed(raw, lambda data: data[1].__iadd__(12e-6 * wave))
    planned, evoked = report_on(raw), report_on(raw, evoked=True)
    assert planned.verdict.startswith("Not resolved") and "with --evoked." in planned.verdict
    assert evoked.verdict.startswith("Above chance") and evoked.results["auc"][0] > 0.85
    (found,) = evoked.people
    assert found.band == (1, 20) and found.window == pytest.approx((0, 0.8), abs=0.01)
    peak, _ = best_of(found.elsewhere.windows)
    assert peak.window[0] < 0.375 < peak.window[1]


@pytest.fixture(scope="module")
def group(tmp_path_factory):
    """Five people: two move their eyes, one has lost trials, and one has other events."""
    folder = tmp_path_factory.mktemp("group")
    raws = {name: make_raw(k, 40, effect=1.12) for k, name in enumerate("abcde", start=10)}
    raws |= {name: with_eyes(raws[name]) for name in "ab"}
    raws["c"].annotations.append(2, 6, "BAD_cable")
    raws["e"].annotations.rename({"left": "up", "right": "down"})
    paths = [save(raw, folder / f"{name}_raw.fif") for name, raw in raws.items()]
    return report_on(paths, out=folder, people=list(raws)), folder


def test_a_groups_mean_has_students_interval(group):
    report, _ = group
    accuracies = report.results["accuracy"].dropna()
    low, high = stats.ttest_1samp(accuracies, 0.5).confidence_interval()
    assert report.group.result.score == pytest.approx((accuracies.mean(), low, min(high, 1)))
    assert (
        report.verdict.startswith("Above chance as a group") and "over 4 people" in report.verdict
    )
    assert "would need about" in report.verdict and "labels a class to all" in report.verdict
    assert report.group.curve.each.shape[0] == 4


def test_a_groups_warnings_reach_the_verdict_the_page_and_the_table(group):
    report, folder = group
    page = (folder / "report.html").read_text("utf-8").partition("<h2>People")[0]
    for words in (
        "Flagged in 2 of 4 people (a, b)",
        "Subject c: Dropped 2 trials",
        "Person left out",
    ):
        assert words in report.verdict and words in page
    table = pd.read_csv(folder / "results.csv", index_col="subject", keep_default_na=False)
    assert all("eyes" in table["warnings"][name] for name in "ab")
    assert "lost trials" in table["warnings"]["c"] and table["verdict"]["e"] == "not analysed"


def test_a_few_people_who_all_pass_are_not_called_a_null():
    report = report_on([make_raw(k, effect=3, names=MOTOR) for k in range(2)], people=["a", "b"])
    assert report.verdict.startswith("Above chance in these people, but not resolved for people")
    assert report.results["accuracy"].tolist() == [1, 1] and "-100" not in report.verdict


def test_trials_that_were_filtered_too_narrowly_say_so():
    report = make_report(helpers.simulate(1).pick(MOTOR), evoked=True, n_permutations=99)
    assert "only 8 to 20 Hz of 1 to 20 Hz" in report.results["warning_details"][0]


def test_a_groups_drift_is_pooled(tmp_path):
    days = [day for seed in range(3) for day in drifting_days(seed)]
    report = report_on(days, people=list("aabbcc"), sessions=True, out=tmp_path)
    losses = report.results["same_day_accuracy"] - report.results["previous_day_accuracy"]
    assert report.group.drift.loss.mean == pytest.approx(losses.mean()) and losses.min() > 0.3
    assert "Drift: Flagged in 3 of 3 people" in report.verdict


def test_a_group_with_no_effect_in_the_window_shares_a_lead(capsys, tmp_path):
    raws = [louder(make_raw(k, effect=1, names=MOTOR), 2, 3, factor=1.25) for k in range(4, 8)]
    paths = [str(save(raw, tmp_path / f"p{k}_raw.fif")) for k, raw in enumerate(raws)]
    options = ["--people", "{person}_raw.fif", "--window", "0", "1", "--out", str(tmp_path)]
    assert main([*paths, "--classes", *CLASSES, *options]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Not resolved from chance as a group") and "--window 2 3" in printed


def test_the_p300_runs_need_evoked(recordings):
    runs = P300.files([1])[:3]
    planned, evoked = (make_report(runs, [1, 2], evoked=flag) for flag in (False, True))
    assert planned.verdict.startswith("Not resolved") and "with --evoked." in planned.verdict
    assert "roughly" not in planned.verdict
    assert evoked.results["p_value"][0] == 0.001 and evoked.results["auc"][0] > 0.7


def test_the_grasp_without_its_real_movement(recordings):
    runs = GRASP.files([3])
    report = make_report(runs, ["OVTK_GDF_Right", "OVTK_GDF_Tongue"], exclude_runs=["*run-0*"])
    row = report.results.iloc[0]
    assert row["n_trials"] == 160 and row["accuracy"] > 0.7 > 0.6 > row["before_cue_accuracy"]


def test_muscle_on_the_eog_that_leaves_no_slow_voltage_is_found():
    raw = make_raw(n_trials=60, effect=1, names=[*MOTOR, "HEOG"])
    noise = np.random.default_rng(1).normal(0, 60e-6, raw.n_times) * during(raw, 0, 3)
    muscle = mne.filter.filter_data(noise, 128, 20, None, verbose=False)
    report = report_on(changed(raw, lambda data: data.__iadd__(np.c_[[0.4, 0, 0, 1]] * muscle)))
    row = report.results.iloc[0]
    assert row["suspect_controls"] == "" and "eyes" in row["warnings"]
    assert report.verdict.startswith("Above chance, though the eyes may explain it")
    assert "new day" not in report.verdict and "More labels" not in report.verdict


def test_a_raw_without_its_slow_voltage_is_not_cleared_of_the_eyes():
    report = report_on(make_raw().filter(8, 30, verbose=False))
    assert "no control on slow voltage around the eyes" in report.verdict
