"""The three loaders, against plain MNE and MOABB on the real files."""

import mne
import numpy as np
import pandas as pd
import pytest

import helpers
from helpers.data import dataset
from helpers.data.grasp import GRASP
from helpers.data.p300 import P300
from helpers.data.physionet import PHYSIONET


def by_mne(raws, events_of, band, window):
    """Filter each run and cut it, as MNE's tutorials do; gives the data and the event codes."""
    X, codes = [], []
    with mne.use_log_level("error"):
        for raw in raws:
            raw = raw.filter(*band, method="iir") if band else raw
            epochs = mne.Epochs(raw, events_of(raw), tmin=window[0], tmax=window[1], baseline=None)
            X.append(epochs.get_data("eeg"))
            codes += epochs.events[:, 2].tolist()
    return np.concatenate(X), codes


@pytest.mark.parametrize("band, window", [((8, 32), (0, 3)), ((0.5, 4), (0.5, 2.5))])
def test_physionet_equals_moabb(recordings, band, window, monkeypatch, tmp_path):
    monkeypatch.setenv("_MNE_FAKE_HOME_DIR", str(tmp_path))
    monkeypatch.setenv("MNE_DATASETS_EEGBCI_PATH", str(recordings))
    monkeypatch.setenv("MOABB_DOWNLOAD_PROVIDER", "upstream")
    from moabb.datasets import PhysionetMI
    from moabb.paradigms import LeftRightImagery

    physionet = PhysionetMI()
    physionet.feet_runs = []
    paradigm = LeftRightImagery(fmin=band[0], fmax=band[1], tmin=window[0], tmax=window[1])
    X, labels, _ = paradigm.get_data(physionet, [1, 7])
    trials = helpers.load_physionet([1, 7], band=band, window=window)
    np.testing.assert_allclose(trials.X, X, atol=1e-4)
    assert [trials.classes[k] for k in trials.y] == list(labels)


@pytest.mark.parametrize("band, window", [((8, 32), (0.5, 3.5)), (None, (-1, 4))])
def test_the_grasp_equals_mne(recordings, band, window):
    paths = [
        recordings / f"ds003810/sub-{s}/eeg/sub-{s}_task-MIvsRest_run-{run}_eeg.edf"
        for s in ("12", "02")
        for run in (1, 2, 3, 4)
    ]
    raws = [mne.io.read_raw_edf(path, units="uV", preload=True, verbose="error") for path in paths]
    codes = {"OVTK_GDF_Tongue": 1, "OVTK_GDF_Right": 2}
    X, y = by_mne(raws, lambda raw: mne.events_from_annotations(raw, codes)[0], band, window)
    trials = helpers.load_grasp([12, 2], band=band, window=window)
    np.testing.assert_allclose(trials.X, X * 1e6, atol=1e-4, rtol=1e-6)
    assert [trials.classes[k] for k in trials.y] == [["rest", "grasp"][code - 1] for code in y]
    assert trials.ch_names == raws[0].ch_names and trials.subjects == [12, 2]


def test_the_p300_equals_mne(recordings, p300):
    info = mne.create_info(["TP9", "AF7", "AF8", "TP10", "Marker"], 256, ["eeg"] * 4 + ["stim"])
    tables = map(pd.read_csv, sorted(recordings.glob("muse-p300/*/*/*.csv")))
    raws = [
        mne.io.RawArray(np.array(table[info.ch_names].T), info, verbose=False) for table in tables
    ]
    X, y = by_mne(raws, mne.find_events, (1, 20), (0, 0.8))
    np.testing.assert_allclose(p300.X, X, atol=1e-4, rtol=1e-6)
    assert (p300.y + 1).tolist() == y and p300.classes[1] == "target"


def test_each_dataset_declares_what_it_is(real, grasp, p300):
    assert [trials.X.shape for trials in (real, grasp, p300)] == [
        (450, 64, 481),
        (1590, 15, 377),
        (3089, 4, 206),
    ]
    assert (real.band, grasp.band, p300.band) == ((8, 32), (8, 32), (1, 20))
    assert real.metadata.groupby(["subject", "run"]).size().eq(15).all()
    assert grasp.metadata["run"].unique().tolist() == [1, 2, 3, 4] and 2 < grasp.X.std() < 20
    assert p300.metadata.groupby("session")["run"].nunique().to_dict() == {1: 6, 2: 5, 3: 5}
    assert len(helpers.load_grasp(2, runs=0)) == 10


@pytest.mark.parametrize("source, subject", [(PHYSIONET, 2), (GRASP, 3), (P300, 1)])
def test_the_declared_pace_is_the_time_between_cues(recordings, source, subject):
    gaps = np.concatenate([np.diff(source.read(path)[1]) for path in source.files(subject)])
    assert gaps.mean() / source.sfreq == pytest.approx(source.pace, rel=0.02)


def test_cropping_gives_the_samples_that_loading_does(grasp):
    cropped = helpers.load_grasp(2, window=(-0.5, 4)).crop(0.5, 3.5)
    np.testing.assert_array_equal(cropped.X, grasp.person(2).X)
    assert cropped.tmin == pytest.approx(grasp.tmin)


def test_128_hz_subjects_come_at_160_hz(mirror):
    trials = helpers.load_physionet([1, 88])
    np.testing.assert_allclose(trials.person(88).X, trials.person(1).X, atol=0.1)


def test_trials_that_leave_the_recording_are_announced(mirror):
    with pytest.warns(UserWarning, match="Subject 1: 3 trials are left out"):
        trials = helpers.load_physionet(1, window=(-4, 0))
    assert trials.metadata["run"].tolist() == [4] * 3 + [8] * 3 + [12] * 3


def test_the_cache_serves_a_second_load_until_the_filter_changes(mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("EEG_CACHE", str(tmp_path / "cache"))
    first = helpers.load_grasp(2)
    (kept,) = (tmp_path / "cache").rglob("*.npz")
    written = kept.stat().st_ino
    np.testing.assert_array_equal(helpers.load_grasp(2).X, first.X)
    assert kept.stat().st_ino == written and len(list(kept.parent.iterdir())) == 1
    monkeypatch.setattr(dataset, "band_pass", lambda X, sfreq, band: 0 * X)
    assert not helpers.load_grasp(2).X.any()


@pytest.mark.parametrize(
    "load, arguments, words",
    [
        (helpers.load_physionet, {"subjects": [0]}, "1 to 109"),
        (helpers.load_physionet, {"subjects": 110}, "1 to 109"),
        (helpers.load_physionet, {"subjects": ["1"]}, "1 to 109"),
        (helpers.load_physionet, {"subjects": []}, "1 to 109"),
        (helpers.load_physionet, {"subjects": range(1, 10**12)}, "1 to 109"),
        (helpers.load_physionet, {"subjects": [1, 1]}, "twice"),
        (helpers.load_physionet, {"band": (8, 90)}, "band .* 80 Hz"),
        (helpers.load_physionet, {"band": 8}, "band"),
        (helpers.load_physionet, {"window": (3, 0)}, "window"),
        (helpers.load_grasp, {"subjects": [11]}, r"in \[2, 3, .* 10, 12\], got \[11\]"),
        (helpers.load_grasp, {"runs": [5]}, "runs must"),
        (helpers.load_grasp, {"band": (8, 70)}, "62.5 Hz"),
        (helpers.load_grasp, {"window": (0, 9)}, "-4 to 5 s"),
        (helpers.load_p300, {"subjects": 2}, r"in \[1\]"),
    ],
)
def test_bad_arguments_are_refused_before_any_download(mirror, load, arguments, words):
    with pytest.raises(ValueError, match=words):
        load(**arguments)
    assert mirror.served == []
