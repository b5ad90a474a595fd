"""MOABB's datasets as `Trials`, through its own reader, and `Trials` as a MOABB dataset."""

import json
import socket
from dataclasses import replace

import numpy as np
import pytest
from moabb.datasets import BNCI2014_001
from moabb.paradigms import LeftRightImagery
from scipy import signal

import helpers
from helpers.course.runs_as_sessions import RunsAsSessions
from helpers.data.download import data_folder
from tests.bnci_files import CUE_SECONDS, SFREQ, TRIAL_SECONDS, write_bnci2014_001


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home folder, a data folder beside it, and no network."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("MOABB_DOWNLOAD_PROVIDER", "")
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("used the network"))
    return folder


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("MNE_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


def test_trials_equal_scipys_filter_of_the_file_and_nothing_is_written(data, home):
    written = write_bnci2014_001(data, subjects=[2])
    before = sorted(data.rglob("*"))
    trials = helpers.load_moabb("BNCI2014_001", [2], band=(7, 30), window=(0.5, 2.5))

    butterworth = signal.butter(4, (7, 30), "bandpass", fs=SFREQ, output="sos")
    X, y = [], []
    for run in written[2, 0] + written[2, 1]:
        filtered, hands = signal.sosfiltfilt(butterworth, run["X"].T[:22]), run["y"] <= 2
        starts = run["trial"][hands] - 1 + round((CUE_SECONDS + 0.5) * SFREQ)
        X += [filtered[:, start : start + 2 * SFREQ + 1] for start in starts]
        y += list(run["y"][hands] - 1)
    np.testing.assert_allclose(trials.X, X, atol=1e-3)
    assert trials.y.tolist() == y and trials.classes == ("left_hand", "right_hand")
    assert trials.groups("session").tolist() == [0] * 12 + [1] * 12 and trials.groups().max() == 3
    assert (trials.subjects, trials.source, trials.tmin) == ([2], "BNCI2014-001", 0.5)
    assert trials.band == (7, 30) and trials.pace % TRIAL_SECONDS == 0
    assert not list(home.iterdir()) and sorted(data.rglob("*")) == before


def test_classes_keep_the_order_asked_for_and_a_changed_file_is_read_again(data):
    for seed in (0, 1):
        written = write_bnci2014_001(data, subjects=[1], n_runs=1, seed=seed)
        trials = helpers.load_moabb("BNCI2014_001", [1], classes=["tongue", "feet", "left_hand"])
        codes = np.r_[written[1, 0][0]["y"], written[1, 1][0]["y"]]
        assert trials.y.tolist() == [[4, 3, 1].index(code) for code in codes if code != 2]


def test_the_pace_is_the_time_from_cue_to_cue(data):
    write_bnci2014_001(data, subjects=[1])
    every_class = ["left_hand", "right_hand", "feet", "tongue"]
    assert helpers.load_moabb("BNCI2014_001", [1], classes=every_class).pace == TRIAL_SECONDS


def test_a_short_task_is_not_read_past_its_end(data):
    write_bnci2014_001(data, subjects=[1], n_runs=1)
    short = BNCI2014_001()
    short.interval = [2, 3]
    assert helpers.load_moabb(short, [1]).times[[0, -1]].tolist() == [0, 1]
    with pytest.raises(ValueError, match="lasts 1 s"):
        helpers.load_moabb(short, [1], window=(0, 3))


@pytest.mark.parametrize("keys", [["MNE_DATASETS_EEGBCI_PATH", "MNE_DATA"], ["MNE_DATA"]])
def test_the_data_folder_stays_where_mnes_settings_put_it(home, monkeypatch, keys):
    monkeypatch.setenv("MNE_DATA", "")
    monkeypatch.delenv("MNE_DATA")
    (home / ".mne").mkdir()
    (home / ".mne/mne-python.json").write_text(json.dumps({k: str(home / k) for k in keys}))
    write_bnci2014_001(home / "MNE_DATA", subjects=[1], n_runs=1)
    assert data_folder() == home / keys[0]
    helpers.load_moabb("BNCI2014_001", [1])
    assert data_folder() == home / keys[0]


def test_no_settings_file_is_written_when_mne_data_is_unset(home, monkeypatch):
    monkeypatch.setenv("MNE_DATA", "")
    monkeypatch.delenv("MNE_DATA")
    write_bnci2014_001(home / "mne_data", subjects=[1], n_runs=1)
    helpers.load_moabb("BNCI2014_001", [1])
    assert [path.name for path in home.iterdir()] == ["mne_data"]


@pytest.mark.parametrize(
    "name, settings, words",
    [
        ("BNCI2014-001", {}, "no dataset"),
        ("utils", {}, "no dataset"),
        ("BNCI2014_008", {}, "not motor imagery"),
        ("BNCI2014_001", {"subjects": [10]}, "has the subjects"),
        ("BNCI2014_001", {"subjects": []}, "has the subjects"),
        ("BNCI2014_001", {"classes": ["nose"]}, "has the classes"),
    ],
)
def test_a_bad_request_is_named(data, name, settings, words):
    with pytest.raises(ValueError, match=words):
        helpers.load_moabb(name, **settings)


def test_moabb_cuts_the_same_trials_from_runs_as_the_course_does(real):
    wide = helpers.load_physionet([1, 2], band=None, window=(-1, 4))
    X, labels, metadata = LeftRightImagery().get_data(RunsAsSessions(wide))
    expected = real[:90]
    np.testing.assert_allclose(X, expected.X, atol=0.01)
    assert labels.tolist() == [expected.classes[k] for k in expected.y]
    assert metadata["session"].tolist() == list(np.repeat(["0", "1", "2"], 15)) * 2


def test_runs_that_moabb_would_misjudge_are_refused():
    trials = helpers.simulate(2, trials_per_run=4, band=None, window=(-1, 4))
    runs = trials.groups()
    with pytest.raises(ValueError, match="Subject 2 has one run"):
        RunsAsSessions(trials[runs < 4])
    with pytest.raises(ValueError, match="Run 2 of subject 1 lacks a class"):
        RunsAsSessions(replace(trials, y=np.where(runs == 1, 0, trials.y)))
    with pytest.raises(ValueError, match=r"must reach from -0\.5 to 3\.5 s"):
        RunsAsSessions(trials.crop(0, 3))
