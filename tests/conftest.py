import os

import matplotlib
import pytest
from hypothesis import settings

import helpers
from helpers.course.downloads import RECORDINGS
from helpers.data.download import data_folder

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
