"""The downloader's promises, for each dataset, against a server on loopback."""

import os
import pickle
import shutil
from functools import partial

import pytest

import helpers
from helpers.data import download
from helpers.data.download import DamagedFileError, UnavailableError
from helpers.data.grasp import GRASP
from helpers.data.p300 import P300
from helpers.data.physionet import PHYSIONET
from tests.data.published import LABELS
from tests.file_server import dead_server

LOADERS = {
    "physionet": (partial(helpers.load_physionet, 1), PHYSIONET, PHYSIONET.choose(1)),
    "grasp": (partial(helpers.load_grasp, 2), GRASP, GRASP.choose(2, [1, 2, 3, 4])),
    "p300": (helpers.load_p300, P300, P300.runs),
}


@pytest.fixture(params=LOADERS)
def loader(request):
    load, dataset, runs = LOADERS[request.param]
    return load, dataset.archive, list(runs.values())


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(download, "PATIENCE_SECONDS", 0.3)


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_only_the_runs_needed_are_downloaded_and_only_once(mirror, loader):
    load, _, names = loader
    trials = load()
    assert trials.y.tolist() == LABELS * len(names) and trials.X.max() == pytest.approx(20, abs=1)
    load()
    assert mirror.served == [name.rsplit("/", 1)[1] for name in names]


def test_a_mirror_may_serve_the_datasets_own_tree(mirror, loader, monkeypatch):
    load, archive, _ = loader
    monkeypatch.setenv("EEG_MIRROR", f"{mirror.url}/{archive.layout}/")
    assert len(load())


def test_without_a_mirror_files_come_from_the_archives_own_server(mirror, monkeypatch):
    monkeypatch.delenv("EEG_MIRROR")
    archive = download.Archive(f"{mirror.url}/muse-p300", "elsewhere", P300.archive.checksums)
    (path,) = archive.fetch([P300.runs[1, 1, 1]])
    assert path.is_file() and path.is_relative_to(download.data_folder() / "elsewhere")


@pytest.mark.parametrize("spoil", [lambda b: b[: len(b) // 2], lambda b: b[:-1] + b"x"])
def test_a_damaged_file_is_fetched_again_or_named(mirror, loader, go_offline, spoil):
    load, archive, names = loader
    load()  # which also fills the cache
    path = archive.path(names[1])
    sound = path.read_bytes()
    path.write_bytes(spoil(sound))
    assert len(load()) and path.read_bytes() == sound
    path.write_bytes(spoil(sound))
    archive.path(names[0]).unlink()
    go_offline()
    with pytest.raises(DamagedFileError, match=f"{path.name} is truncated or altered"):
        load()


@pytest.mark.parametrize(
    "spoil, error, words",
    [
        (lambda b: b[:1000], UnavailableError, "broke off"),
        (lambda b: b[::-1], DamagedFileError, "checksum"),
    ],
)
def test_a_bad_download_leaves_nothing_behind(mirror, loader, tmp_path, spoil, error, words):
    mirror.spoil = spoil
    with pytest.raises(error, match=f"{mirror.url}.* {words}"):
        loader[0]()
    assert files_in(tmp_path) == []


def test_a_download_that_breaks_off_twice_is_tried_again(mirror):
    mirror.spoil = lambda content: content[:1000] if len(mirror.served) <= 2 else content
    assert len(helpers.load_physionet(1)) == 12


@pytest.mark.parametrize("drip", [(1, 0.01), (100_000, 600)], ids=["trickles", "stalls"])
def test_a_slow_server_meets_a_deadline(mirror, loader, impatient, tmp_path, drip):
    mirror.drip = drip
    with pytest.raises(UnavailableError, match=f"{mirror.url}.* under 20 kB a second"):
        loader[0]()
    assert len(mirror.served) == 1 and files_in(tmp_path) == []


def test_a_steady_download_may_outlast_the_patience_and_shows_progress(mirror, monkeypatch):
    monkeypatch.setattr(download, "PATIENCE_SECONDS", 1)
    mirror.drip, sizes = (25_000, 0.05), []
    name = PHYSIONET.runs[1, 1, 4]
    content = download._receive(f"{mirror.url}/{PHYSIONET.archive.layout}/{name}", sizes.append)
    assert len(content) > 24 * 25_000 and sizes == sorted(sizes) and 0 < sizes[-1] <= len(content)


def test_a_silent_server_is_given_up(mirror, impatient, monkeypatch):
    with dead_server(listening=True) as url:
        monkeypatch.setenv("EEG_MIRROR", url)
        with pytest.raises(UnavailableError, match=url):
            helpers.load_physionet(1)


def test_errors_name_the_address_and_the_remedy(mirror, loader, go_offline, monkeypatch):
    load, archive, names = loader
    monkeypatch.setenv("EEG_MIRROR", f"{mirror.url}/nothing")
    with pytest.raises(UnavailableError, match=f"{mirror.url}/nothing/.* answered 404"):
        load()
    address = f"{go_offline()}/{archive.layout}/{names[0]}"
    with pytest.raises(UnavailableError, match=f"{address} cannot be.*MNE_DATA.*EEG_MIRROR") as got:
        load()
    assert str(pickle.loads(pickle.dumps(got.value))) == str(got.value)  # as from a worker


def test_a_mirrors_password_is_not_shown_and_its_scheme_is_asked_for(mirror, monkeypatch):
    monkeypatch.setenv("EEG_MIRROR", mirror.url.replace("//", "//class:secret@") + "/nothing")
    with pytest.raises(UnavailableError, match="404") as got:
        helpers.load_p300()
    assert "secret" not in str(got.value)
    monkeypatch.setenv("EEG_MIRROR", mirror.url.removeprefix("http://"))
    with pytest.raises(ValueError, match="must start with http://"):
        helpers.load_p300()


def test_an_unwritable_data_folder_is_named(mirror, loader, tmp_path):
    (tmp_path / "data").touch()
    with pytest.raises(OSError, match="Set MNE_DATA to a writable folder"):
        loader[0]()


def test_files_on_disk_need_no_network_and_no_writing(mirror, loader, published, go_offline):
    load, archive, _ = loader
    folder = download.data_folder()
    shutil.copytree(published[0] / archive.layout, folder / archive.layout, copy_function=os.link)
    before = {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}
    go_offline()
    assert len(load())
    assert {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]} == before
