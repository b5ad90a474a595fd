"""Starting, loading and simulating."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from unittest.mock import patch

import mne
import numpy as np

import helpers
from benchmarks.harness import Case
from helpers.data.download import UnavailableError, data_folder
from helpers.data.grasp import GRASP, IMAGINED_RUNS, SUBJECTS
from helpers.data.physionet import PHYSIONET

PEOPLE = list(range(1, 11))


def afresh(load: Callable[[], np.ndarray]) -> np.ndarray:
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, EEG_CACHE=empty):
        return load()


def fists() -> np.ndarray:
    return helpers.load_physionet(PEOPLE).X


def fists_by_moabb(cache: str | None = None) -> np.ndarray:
    from moabb.datasets import PhysionetMI
    from moabb.paradigms import LeftRightImagery

    settings = {
        "MNE_DATASETS_EEGBCI_PATH": str(data_folder()),
        "MOABB_DOWNLOAD_PROVIDER": "upstream",
    }
    kept = {"use": True, "save_array": True, "path": cache} if cache else None
    with patch.dict(os.environ, settings), mne.use_log_level("error"):
        dataset = PhysionetMI()
        dataset.feet_runs = []
        return LeftRightImagery().get_data(dataset, PEOPLE, cache_config=kept)[0]


def grasp_by_mne() -> np.ndarray:
    parts = []
    with mne.use_log_level("error"):
        for name in GRASP.choose(SUBJECTS, IMAGINED_RUNS).values():
            raw = mne.io.read_raw_edf(GRASP.archive.path(name), units="uV", preload=True)
            events, _ = mne.events_from_annotations(
                raw, {"OVTK_GDF_Tongue": 1, "OVTK_GDF_Right": 2}
            )
            raw.filter(8, 32, method="iir")
            epochs = mne.Epochs(raw, events, tmin=0.5, tmax=3.5, baseline=None)
            parts.append(epochs.get_data(units="uV"))
    return np.concatenate(parts)


def cases() -> Iterator[Case]:
    # `import helpers` alone loads nothing, so a name is used as well.
    command = [sys.executable, "-c", "import helpers; helpers.load_physionet; helpers.evaluate"]
    yield Case("Python's start, a loader and `evaluate`", partial(subprocess.check_call, command))
    yield Case("Simulating ten people", lambda: len(helpers.simulate(10, seed=5)))
    try:
        PHYSIONET.files(PEOPLE), GRASP.files(SUBJECTS, IMAGINED_RUNS)
    except UnavailableError as error:
        print(f"Loading is not timed, because {error.cause}.", file=sys.stderr)
        return
    same = partial(np.allclose, atol=1e-4)
    yield Case(
        "Loading ten people's fists, first time",
        partial(afresh, fists),
        "MOABB's `get_data`",
        fists_by_moabb,
        same,
    )
    yield Case(
        "Loading the grasp, first time",
        partial(afresh, lambda: helpers.load_grasp().X),
        "A loop over MNE's `Raw.filter` and `Epochs`",
        grasp_by_mne,
        same,
    )
    with tempfile.TemporaryDirectory() as cache:
        fists(), fists_by_moabb(cache)  # both caches are filled before the clock starts
        yield Case(
            "Loading ten people's fists again",
            fists,
            "MOABB's `get_data`, from its cache of arrays",
            partial(fists_by_moabb, cache),
            same,
        )
