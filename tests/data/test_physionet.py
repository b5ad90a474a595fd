import hashlib
import shutil
import warnings

import mne
import numpy as np
import pytest

import helpers
from helpers.course.source import LessonData
from helpers.data import download, physionet
from helpers.data.channels import PHYSIONET_CHANNELS
from helpers.data.download import DamagedFileError, UnavailableError
from tests.file_server import dead_server, serve

FIRST = f"{physionet.LAYOUT}/S001/S001R04.edf"


def write_run(path, sfreq):
    """Four cues, and a 12 Hz wave of 20 µV on every channel."""
    wave = 20e-6 * np.sin(2 * np.pi * 12 * np.arange(30 * sfreq) / sfreq)
    info = mne.create_info([name.ljust(4, ".") for name in PHYSIONET_CHANNELS], sfreq, "eeg")
    raw = mne.io.RawArray(np.tile(wave, (64, 1)), info, verbose=False)
    raw.set_annotations(mne.Annotations([0, 3, 10, 17, 24], 3, ["T0", "T1", "T2", "T2", "T1"]))
    path.parent.mkdir(parents=True, exist_ok=True)
    raw.export(path, verbose=False)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    for subject, sfreq in [(1, 160), (88, 128)]:
        for name in physionet.run_checksums([subject]):
            write_run(folder / physionet.LAYOUT / name, sfreq)
    return folder


@pytest.fixture
def server(published, tmp_path, monkeypatch):
    """An empty data folder, and a mirror of generated files whose checksums count as published."""
    real_names = physionet.run_checksums

    def checksums(subjects):
        paths = {name: published / physionet.LAYOUT / name for name in real_names(subjects)}
        return {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in paths.items()}

    monkeypatch.setattr(physionet, "run_checksums", checksums)
    monkeypatch.setenv("MNE_DATA", str(tmp_path))
    monkeypatch.delenv("EEG_SOURCE", raising=False)
    with serve(published) as running:
        monkeypatch.setenv("EEG_MIRROR", running.url)
        yield running


@pytest.fixture
def go_offline(monkeypatch):
    with dead_server() as url:
        yield lambda: monkeypatch.setenv("EEG_MIRROR", url)


@pytest.mark.parametrize("band, window", [((8, 32), (0, 3)), ((0.5, 4), (0.5, 2.5))])
def test_equals_moabb(recordings, band, window, monkeypatch, tmp_path):
    monkeypatch.setenv("_MNE_FAKE_HOME_DIR", str(tmp_path))
    monkeypatch.setenv("MNE_DATASETS_EEGBCI_PATH", str(recordings))
    monkeypatch.setenv("MOABB_DOWNLOAD_PROVIDER", "upstream")
    from moabb.datasets import PhysionetMI
    from moabb.paradigms import LeftRightImagery

    dataset = PhysionetMI()
    dataset.feet_runs = []
    paradigm = LeftRightImagery(fmin=band[0], fmax=band[1], tmin=window[0], tmax=window[1])
    X, labels, _ = paradigm.get_data(dataset, [1, 7])
    trials = helpers.load_physionet([1, 7], band=band, window=window)
    np.testing.assert_allclose(trials.X, X, atol=1e-4)
    assert [trials.classes[k] for k in trials.y] == list(labels)


def test_ten_people(real):
    assert real.X.shape == (450, 64, 481) and real.X.dtype == np.float32
    assert real.metadata.groupby(["subject", "run"]).size().eq(15).all()


def test_downloads_only_the_runs_needed_and_only_once(server):
    assert helpers.load_physionet(1).y.tolist() == [0, 1, 1, 0] * 3
    assert set(server.served) == {"S001R04.edf", "S001R08.edf", "S001R12.edf"}
    server.served.clear()
    helpers.load_physionet([1])
    assert server.served == []


def test_a_mirror_may_serve_the_datasets_own_tree(server, monkeypatch):
    monkeypatch.setenv("EEG_MIRROR", f"{server.url}/{physionet.LAYOUT}/")
    assert len(helpers.load_physionet(1)) == 12


def test_128_hz_subjects_come_at_160_hz(server):
    trials = helpers.load_physionet([1, 88])
    np.testing.assert_allclose(trials.person(88).X, trials.person(1).X, atol=0.1)
    assert trials.X.max() == pytest.approx(20, abs=1)


def test_trials_that_leave_the_recording_are_announced(server):
    with pytest.warns(UserWarning, match="Subject 1: 3 trials are left out"):
        assert len(helpers.load_physionet(1, window=(-4, 0))) == 9


@pytest.mark.parametrize("spoil", [lambda b: b[: len(b) // 2], lambda b: b[:-1] + b"x"])
def test_a_damaged_file_is_fetched_again_or_named(server, tmp_path, go_offline, spoil):
    helpers.load_physionet(1)
    sound = (tmp_path / FIRST).read_bytes()
    (tmp_path / FIRST).write_bytes(spoil(sound))
    assert len(helpers.load_physionet(1)) == 12 and (tmp_path / FIRST).read_bytes() == sound
    (tmp_path / FIRST).write_bytes(spoil(sound))
    go_offline()
    with pytest.raises(DamagedFileError, match="S001R04.edf is truncated or altered"):
        LessonData([88, 1])  # not a reason to simulate, though others are merely missing


@pytest.mark.parametrize(
    "spoil, error, words",
    [
        (lambda b: b[:1000], UnavailableError, "broke off"),
        (lambda b: b[::-1], DamagedFileError, "checksum"),
    ],
)
def test_a_bad_download_leaves_nothing_behind(server, tmp_path, spoil, error, words):
    server.spoil = spoil
    with pytest.raises(error, match=words):
        helpers.load_physionet(1)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_download_that_breaks_off_once_is_tried_again(server):
    server.spoil = lambda content: content[:1000] if len(server.served) <= 2 else content
    assert len(helpers.load_physionet(1)) == 12


def test_an_unwritable_data_folder_is_named(server, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MNE_DATA", str(tmp_path / "file" / "data"))
    with pytest.raises(OSError, match="Set MNE_DATA to a writable folder"):
        LessonData([1])


def test_files_on_disk_need_no_network_and_no_writing(server, published, tmp_path, go_offline):
    shutil.copytree(published, tmp_path, dirs_exist_ok=True)
    before = sorted(tmp_path.rglob("*"))
    go_offline()
    with warnings.catch_warnings(action="error"):
        assert not LessonData([1]).load().simulated
    assert sorted(tmp_path.rglob("*")) == before


def test_without_a_network_lessons_simulate_unless_told_not_to(server, go_offline, monkeypatch):
    go_offline()
    data = LessonData([1])
    assert data.load().simulated and "cannot be reached" in data.why_simulated
    with pytest.raises(UnavailableError):
        helpers.load_physionet(1)
    monkeypatch.setenv("EEG_SOURCE", "real")
    with pytest.raises(UnavailableError, match="EEG_SOURCE is real"):
        LessonData([1])
    monkeypatch.setenv("EEG_SOURCE", "fake")
    with pytest.raises(ValueError, match="'fake'"):
        LessonData([1])


def test_a_silent_server_is_given_up(server, monkeypatch):
    monkeypatch.setattr(download, "PATIENCE_SECONDS", 0.2)
    with dead_server(listening=True) as url:
        monkeypatch.setenv("EEG_MIRROR", url)
        assert LessonData([1]).why_simulated


@pytest.mark.parametrize(
    "arguments, words",
    [
        ({"subjects": [0]}, "1 to 109"),
        ({"subjects": 110}, "1 to 109"),
        ({"subjects": ["1"]}, "1 to 109"),
        ({"subjects": []}, "1 to 109"),
        ({"subjects": [1, 1]}, "twice"),
        ({"band": (8, 90)}, "band"),
        ({"window": (3, 0)}, "window"),
    ],
)
def test_bad_arguments(arguments, words):
    with pytest.raises(ValueError, match=words):
        helpers.load_physionet(**arguments)
