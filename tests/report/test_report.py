"""The command and `make_report`, from end to end."""

import subprocess
import sys
from dataclasses import replace

import mne
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import helpers
from helpers.data.physionet import PHYSIONET
from helpers.evaluation import controls
from helpers.evaluation.shuffles import choose_shuffle
from helpers.methods.tangent_space import TangentSpace
from helpers.report import InputError, make_report
from helpers.report.cli import main
from helpers.report.decoders import decoder_for
from helpers.report.decoding import with_interval
from helpers.report.design import make_design
from helpers.report.plan import RHYTHMS

from .recordings import CHANNELS, CLASSES, make_raw, read, save

QUICK = {"n_permutations": 99}


def run(*arguments):
    return main([*map(str, arguments), "--permutations", "99"])


def report_on(folder, *raws, classes=CLASSES, **options):
    paths = [save(raw, folder / f"{k}_raw.fif") for k, raw in enumerate(raws)]
    return make_report(paths, classes, **QUICK, **options)


def test_command_writes_a_report_and_leaves_its_input(tmp_path, capsys):
    paths = [save(make_raw(seed), tmp_path / f"run{seed}.edf") for seed in range(2)]
    before = [path.read_bytes() for path in paths]
    assert run(*paths, "--classes", *CLASSES, "--out", tmp_path / "out") == 0
    printed = capsys.readouterr()
    assert printed.out.startswith("Above chance") and not printed.err  # no bar in a log
    (row,) = pd.read_csv(tmp_path / "out" / "results.csv").itertuples()
    assert (row.subject, row.n_trials, row.p_value) == ("run0", 48, 0.01) and row.accuracy > 0.9
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert page.index("Above chance") < page.index("EEG channels used") < page.index("Software")
    assert '<meta name="viewport"' in page and "<script" not in page
    assert "two or more days" in page and 'src="http' not in page and "Simulated data" not in page
    assert [path.read_bytes() for path in paths] == before
    assert sorted(p.name for p in (tmp_path / "out").iterdir()) == ["report.html", "results.csv"]


def test_the_released_columns_come_first(tmp_path):
    released = "subject n_trials accuracy p_value ci_low ci_high chance n_channels verdict"
    table = make_report(make_raw(), CLASSES, **QUICK).results
    assert list(table)[:11] == [*released.split(), "suspect_controls", "source"]
    assert table.loc[0, ["chance", "n_channels", "verdict"]].tolist() == [0.5, 5, "above chance"]


def test_a_report_loads_no_deep_learning(tmp_path):
    program = (
        "import sys; from helpers.report.cli import main; assert not main(sys.argv[1:]);"
        "assert not {'torch', 'braindecode', 'moabb'} & set(sys.modules)"
    )
    days = [save(make_raw(seed), tmp_path / f"{seed}_raw.fif") for seed in range(2)]
    options = ["--classes", *CLASSES, "--sessions", "--out", tmp_path]
    subprocess.run([sys.executable, "-c", program, *days, *options], check=True)


def test_help_imports_nothing_slow():
    program = "import sys, helpers.report.cli; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Events found"),
        (["--classes", *CLASSES], "Too few trials"),
        (["--classes", "left", "left"], "twice"),
        (["--classes", *CLASSES, "--band", "8", "90"], "128 Hz"),
        (["--classes", *CLASSES, "--band", "30", "8"], "--band"),
        (["--classes", *CLASSES, "--band", "8", "8.0000001"], "--band"),
        (["--classes", *CLASSES, "--window", "0", "1e300"], "--window"),
        (["--classes", *CLASSES, "--window", "0", "nan"], "--window"),
        (["--classes", *CLASSES, "--window", "0", "0.01"], "--window"),
        (["--classes", *CLASSES, "--exclude", "Pz"], "--exclude names Pz"),
        (["--classes", *CLASSES, "--events", "absent.csv"], "no file absent.csv"),
    ],
)
def test_refusals_are_short_and_keep_the_earlier_report(tmp_path, capsys, options, message):
    (tmp_path / "report.html").write_text("earlier")
    assert run(save(make_raw(n_trials=6), tmp_path / "a.edf"), *options, "--out", tmp_path) == 1
    error = capsys.readouterr().err
    assert message in error and len(error.splitlines()) <= 2
    assert (tmp_path / "report.html").read_text() == "earlier"


@pytest.mark.parametrize("out", ["a_raw.fif", "a_raw.fif/report", "x" * 300])
def test_a_folder_that_cannot_be_made_is_refused(tmp_path, out):
    with pytest.raises(InputError, match="--out must be a folder|Cannot write"):
        make_report(save(make_raw(), tmp_path / "a_raw.fif"), CLASSES, tmp_path / out)


@pytest.mark.parametrize(
    "odd", [{"n_permutations": 5}, {"n_permutations": 1e3}, {"random_state": -1}]
)
def test_odd_shuffles_are_refused(odd):
    with pytest.raises(InputError, match="must be"):
        make_report(make_raw(), CLASSES, **odd)


@pytest.mark.parametrize(
    "options",
    [
        {"window": (-1, 0)},
        {"window": (2.9, 3), "band": (0.01, 63)},
        {"window": (-2, 6), "evoked": True},
        {"window": (0.3, 0.36), "evoked": True, "band": (30, 31)},
    ],
)
def test_odd_windows_and_bands_give_a_report(tmp_path, options):
    raw = make_raw(names=["C3", "F7"])
    assert "chance" in make_report(raw, CLASSES, tmp_path, **QUICK, **options).verdict


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_a_file_name_that_is_not_utf8(tmp_path, capsys):
    path = save(make_raw(), tmp_path / "a.edf").rename(tmp_path / "s\udce9ance.edf")
    assert run(path, "--classes", *CLASSES, "--out", tmp_path / "\udce9") == 0
    assert "Above chance" in capsys.readouterr().out
    assert "ance.edf" in (tmp_path / "\udce9" / "report.html").read_text("utf-8")


def test_raw_and_epochs_give_what_their_file_gives(tmp_path):
    raw = make_raw(effect=1.15)
    events, names = mne.events_from_annotations(raw, verbose=False)
    epochs = mne.Epochs(raw, events, names, -1.5, 3.5, None, verbose=False)
    tables = [make_report(data, CLASSES, **QUICK).results for data in (raw, epochs)]
    expected = report_on(tmp_path, raw).results["accuracy"][0]
    assert [table["n_trials"][0] for table in tables] == [24, 24] and expected > 0.7
    assert [table["accuracy"][0] for table in tables] == pytest.approx([expected] * 2, abs=0.05)


def test_the_tangent_space_is_pyriemanns_at_nearly_its_mean():
    from pyriemann.geometry import distance, mean, tangentspace

    covs = helpers.covariances(helpers.simulate(1).X)
    space, exact = TangentSpace().fit(covs), mean.mean_riemann(covs)
    expected = tangentspace.tangent_space(covs, space.centre_.mean)
    np.testing.assert_allclose(space.transform(covs), expected, atol=1e-9)
    errors = [distance.distance_riemann(own, exact) for own in (space.centre_.mean, covs.mean(0))]
    assert errors[0] < errors[1] / 10


def test_a_full_disk_keeps_the_earlier_report(tmp_path, monkeypatch):
    def fail(*arguments, **options):
        raise OSError(28, "No space left on device")

    (tmp_path / "report.html").write_text("earlier")
    monkeypatch.setattr(pd.DataFrame, "to_csv", fail)
    with pytest.raises(InputError, match="No space left"):
        report_on(tmp_path, make_raw(), out=tmp_path)
    assert (tmp_path / "report.html").read_text() == "earlier"


def test_an_input_is_never_overwritten(tmp_path):
    (tmp_path / "results.csv").write_text("onset,label\n2,left\n6,right\n")
    with pytest.raises(InputError, match="overwrite its input"):
        report_on(tmp_path, make_raw(), events=tmp_path / "results.csv", out=tmp_path)


def test_names_stay_text(tmp_path):
    names = {"left": "<blink>$\\left$", "right": "{{ 7*7 }}&amp;"}
    raw = make_raw(names=["<marquee>", *CHANNELS[1:]])
    raw.annotations.rename(names)
    make_report(save(raw, tmp_path / "=1+1.fif"), list(names.values()), tmp_path, **QUICK)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<blink>" not in page and "<marquee>" not in page
    assert "&lt;blink&gt;$\\left$" in page and "{{ 7*7 }}&amp;amp;" in page
    assert pd.read_csv(tmp_path / "results.csv")["subject"][0] == "'=1+1"


def test_peoples_names_stay_text(tmp_path):
    names = ["<b>@a", "-2+3", "x\x1b[2J\nAbove chance"]
    report = make_report([make_raw(k) for k in range(3)], CLASSES, tmp_path, people=names, **QUICK)
    assert "\x1b" not in report.verdict and "\nAbove chance" not in report.verdict
    assert "<b>" not in (tmp_path / "report.html").read_text("utf-8")
    assert pd.read_csv(tmp_path / "results.csv")["subject"].tolist()[:2] == ["<b>@a", "'-2+3"]


def test_accuracy_is_scikit_learns_with_each_run_held_out(tmp_path):
    raws = [
        make_raw(seed, effect=1.06, labels=np.random.default_rng(seed).integers(0, 2, 20))
        for seed in range(3)
    ]
    report = report_on(tmp_path, *raws)
    trials = read(*sorted(tmp_path.glob("*.fif"))).trials
    predicted = cross_val_predict(
        decoder_for(RHYTHMS, trials),
        trials.X,
        trials.y,
        groups=trials.groups(),
        cv=LeaveOneGroupOut(),
    )
    expected = balanced_accuracy_score(trials.y, predicted)
    assert 0.5 < expected < 1 and report.results["accuracy"][0] == pytest.approx(expected)


def test_interval_is_scipys_wilson():
    expected = stats.binomtest(31, 45).proportion_ci(method="wilson")
    assert with_interval(31 / 45, 45)[1:] == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("effect", "low", "high"), [(1.0, 0.3, 0.7), (1.5, 0.85, 1)])
def test_a_rare_class_counts_as_much_as_a_common_one(tmp_path, effect, low, high):
    labels = np.random.default_rng(0).permutation(np.arange(100) < 15) * 1
    (found,) = report_on(tmp_path, make_raw(effect=effect, labels=labels)).people
    assert low <= found.result.score.accuracy <= high and found.significant == (effect > 1)


def test_three_classes_after_an_average_reference(tmp_path):
    raw = make_raw(effect=2, labels=np.random.default_rng(0).permutation(np.arange(60) % 3))
    raw.set_eeg_reference(verbose=False)
    (found,) = report_on(tmp_path, raw, classes=[*CLASSES, "feet"]).people
    assert found.significant and found.chance == 1 / 3


def test_one_file_a_class_cannot_tell(tmp_path):
    report = report_on(tmp_path, *(make_raw(k, labels=[k] * 20) for k in range(2)), out=tmp_path)
    assert report.verdict.startswith("This design cannot tell")
    assert "above chance" not in report.verdict.lower() and np.isnan(report.results["p_value"][0])


def test_no_window_is_shared_between_blocks(tmp_path):
    trials = read(save(make_raw(n_trials=60), tmp_path / "a_raw.fif"), window=(0, 9)).trials
    design = make_design(trials)
    onsets = trials.metadata["onset"][design.used].to_numpy()
    assert np.diff(onsets)[np.diff(design.folds) != 0].min() >= 9
    assert design.n_independent <= 60 * 4 / 9


@pytest.mark.parametrize("seed", range(10))
def test_shuffles_keep_each_runs_labels(seed):
    rng = np.random.default_rng(seed)
    y, runs = np.cumsum(rng.random(90) < rng.uniform(0.3, 0.7)) % 3, np.arange(90) // 30
    for row in choose_shuffle(y, runs).draw(y, 20, rng):
        np.testing.assert_array_equal(np.sort(row.reshape(3, 30)), np.sort(y.reshape(3, 30)))


def test_simulated_people_say_so_and_one_with_too_few_trials_is_listed(tmp_path):
    trials = helpers.simulate(2).pick(CHANNELS)[:51]
    report = make_report(trials, out=tmp_path, **QUICK)
    assert report.verdict.startswith("Simulated data.") and "2: Too few trials" in report.verdict
    assert report.results["source"].tolist() == ["simulated"] * 2
    assert "filtered" in report.people[0].skipped[controls.EYES]
    assert "EEG report (simulated data)" in (tmp_path / "report.html").read_text("utf-8")


def test_epochs_keep_their_people_and_their_mark(tmp_path):
    helpers.simulate(2).pick(CHANNELS).to_epochs().save(tmp_path / "a-epo.fif", verbose="error")
    report = make_report(tmp_path / "a-epo.fif", ["left_hand", "right_hand"], **QUICK)
    assert report.results["subject"].tolist() == [1, 2] and report.verdict.startswith("Simulated")


def test_trials_are_screened_like_files():
    trials = helpers.simulate(1).pick(CHANNELS)
    X = trials.X.copy()
    X[3, 0, 10], X[:, 1] = np.nan, 0
    (found,) = make_report(replace(trials, X=X, ch_names=[*CHANNELS[:4], "EOG"]), **QUICK).people
    assert (len(found.y), found.ch_names) == (44, ["C3", "C4", "F7"])


def test_physionet_files_give_the_lessons_trials_shuffled_in_pairs(recordings):
    paths = PHYSIONET.files([1])
    trials = read(*paths, classes=["T1", "T2"]).trials
    np.testing.assert_allclose(trials.X, helpers.load_physionet(1).X, atol=0.1)
    assert make_design(trials).shuffle.in_sets
