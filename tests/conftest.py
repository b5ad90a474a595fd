import os

import matplotlib
import pytest
from hypothesis import settings

import helpers
from helpers.course.downloads import RECORDINGS
from helpers.data.download import data_folder
from tests.file_server import dead_server, serve

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EEG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def unavailable():
    """Skip for want of something, or fail where everything is meant to be there."""
    return pytest.fail if os.environ.get("FEW_LABELS_STRICT") else pytest.skip


@pytest.fixture(scope="session")
def recordings(unavailable):
    """The data folder, if it holds all the course's recordings."""
    for dataset, names in RECORDINGS.items():
        if not all(dataset.archive.path(name).exists() for name in names):
            unavailable(f"the {dataset.source} files are not in MNE_DATA; `make data` fetches them")
    return data_folder()


@pytest.fixture(scope="session")
def real(recordings):
    return helpers.load_physionet(range(1, 11))


@pytest.fixture(scope="session")
def twenty(recordings):
    return helpers.load_physionet(range(1, 21))


@pytest.fixture(scope="session")
def grasp(recordings):
    return helpers.load_grasp()


@pytest.fixture(scope="session")
def p300(recordings):
    return helpers.load_p300()


@pytest.fixture(scope="session")
def simulated():
    return helpers.simulate(10)


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """A data folder of generated recordings, and their checksums."""
    from tests.data.published import publish

    folder = tmp_path_factory.mktemp("published")
    return folder, publish(folder)


@pytest.fixture
def mirror(published, tmp_path, monkeypatch):
    """An empty data folder, and a server of generated files that pass for the published ones."""
    folder, checksums = published
    for archive, name, checksum in checksums:
        monkeypatch.setitem(archive.checksums, name, checksum)
    monkeypatch.setenv("MNE_DATA", str(tmp_path / "data"))
    monkeypatch.delenv("EEG_SOURCE", raising=False)
    with serve(folder) as server:
        monkeypatch.setenv("EEG_MIRROR", server.url)
        yield server


@pytest.fixture
def go_offline(monkeypatch):
    """Call it to point ``EEG_MIRROR`` at a port that refuses; it gives that address."""
    with dead_server() as url:
        yield lambda: monkeypatch.setenv("EEG_MIRROR", url) or url
