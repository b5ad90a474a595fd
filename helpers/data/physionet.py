"""Imagined left and right fists from PhysioNet's EEG Motor Movement/Imagery Dataset."""

import os
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.resources import files
from numbers import Integral
from pathlib import Path

import mne
import numpy as np
import pandas as pd
from scipy.signal import sosfiltfilt

from helpers.data.cache import Arrays, cached_arrays, code_version
from helpers.data.channels import PHYSIONET_CHANNELS, channel_indices
from helpers.data.download import fetch, mirror
from helpers.data.trials import Trials

SERVER = "https://physionet.org/files/eegmmidb/1.0.0"
LAYOUT = "MNE-eegbci-data/files/eegmmidb/1.0.0"
RUNS = (4, 8, 12)
CLASSES = ("left_hand", "right_hand")
SFREQ = 160.0
SECONDS_PER_TRIAL = 8.2
# 88, 92 and 100 were recorded at 128 Hz; studies commonly leave out 89 and 104 as well.
USABLE_SUBJECTS = tuple(s for s in range(1, 110) if s not in (88, 89, 92, 100, 104))

Span = tuple[float, float]


def data_folder() -> Path:
    """Where recordings are kept: ``MNE_DATA``, or else wherever MNE keeps them."""
    configured = (
        os.environ.get("MNE_DATA")
        or mne.get_config("MNE_DATASETS_EEGBCI_PATH")
        or mne.get_config("MNE_DATA")
    )
    return Path(configured or "~/mne_data").expanduser()


def load_physionet(
    subjects: int | Iterable[int] = range(1, 11),
    *,
    band: Span | None = (8, 32),
    window: Span = (0, 3),
) -> Trials:
    """Load real left-hand (0) and right-hand (1) imagery, downloading what is missing.

    Parameters
    ----------
    subjects : int or iterable of int
        People, numbered 1 to 109. The three recorded at 128 Hz are resampled to 160 Hz.
    band : (low, high) or None
        Pass band in Hz of the zero-phase Butterworth filter applied to each whole run.
    window : (start, stop)
        Seconds after the cue, both ends included.
    """
    check_band_and_window(band, window)
    people = check_subjects(subjects)
    checksums = fetch_physionet(people)
    settings = (np.array(band, float), np.array(window, float), mne.__version__)
    parts = [
        cached_arrays(
            "physionet",
            ([checksums[name] for name in _names(person)], settings, code_version(__file__)),
            partial(_read_person, person, band, window),
        )
        for person in people
    ]
    for person, part in zip(people, parts, strict=True):
        if part["n_cues"] > len(part["y"]):
            warnings.warn(
                f"Subject {person}: {part['n_cues'] - len(part['y'])} trials are left out, because "
                f"the window {window[0]:g} to {window[1]:g} s reaches outside the recording.",
                stacklevel=2,
            )
    X, y, runs = (np.concatenate([part[name] for part in parts]) for name in ("X", "y", "run"))
    subject = np.repeat(people, [len(part["y"]) for part in parts])
    metadata = pd.DataFrame({"subject": subject, "session": 1, "run": runs})
    tmin = round(window[0] * SFREQ) / SFREQ
    return Trials(
        X,
        y,
        CLASSES,
        metadata,
        PHYSIONET_CHANNELS,
        SFREQ,
        "PhysioNet",
        tmin,
        band,
        SECONDS_PER_TRIAL,
    )


def fetch_physionet(subjects: Iterable[int], folder: Path | None = None) -> dict[str, str]:
    """Put sound copies of these people's three runs in the data folder; return their checksums."""
    checksums = run_checksums(subjects)
    # A mirror serves either a whole data folder or the dataset's own tree.
    servers = [f"{mirror()}/{LAYOUT}", mirror()] if mirror() else [SERVER]
    fetch(checksums, (folder or data_folder()) / LAYOUT, servers)
    return checksums


def run_checksums(subjects: Iterable[int]) -> dict[str, str]:
    """The names of these people's files, with the SHA-256 that MNE ships for each."""
    words = files("mne").joinpath("data", "eegbci_checksums.txt").read_text("utf-8").split()
    known = dict(zip(words[::2], words[1::2], strict=True))
    return {name: known[name] for person in subjects for name in _names(person)}


def check_subjects(subjects: int | Iterable[int]) -> list[int]:
    """The subject numbers as a list, refusing any that is unknown or repeated."""
    people = list(subjects) if np.iterable(subjects) else [subjects]
    unknown = [p for p in people if not (isinstance(p, Integral) and 1 <= int(p) <= 109)]
    if unknown or not people:
        raise ValueError(f"subjects must be whole numbers from 1 to 109, got {unknown}.")
    if len(set(people)) < len(people):
        raise ValueError(f"subjects names someone twice: {people}.")
    return np.array(people).tolist()


def check_band_and_window(band: Span | None, window: Span) -> None:
    """Refuse a band that 160 Hz cannot hold, or a window that reaches into another trial."""
    if band is not None and not 0 < band[0] < band[1] < SFREQ / 2:
        raise ValueError(f"band must be (low, high) with 0 < low < high < 80 Hz, got {band}.")
    if not -4 <= window[0] < window[1] <= 4.1:
        raise ValueError(
            f"window must be (start, stop) within -4 to 4.1 s, the rest before a cue and "
            f"the imagery after it, got {window}."
        )


def _names(subject: int) -> list[str]:
    return [f"S{subject:03}/S{subject:03}R{run:02}.edf" for run in RUNS]


def _band_pass(band: Span | None) -> Callable[[np.ndarray], np.ndarray]:
    """MNE's default IIR filter, designed once, to be applied to many runs."""
    if band is None:
        return np.asarray
    design = mne.filter.create_filter(None, SFREQ, *band, method="iir", verbose=False)
    return partial(sosfiltfilt, design["sos"], padlen=design["padlen"])


def _read_person(subject: int, band: Span | None, window: Span) -> Arrays:
    offsets = np.arange(round(window[0] * SFREQ), round(window[1] * SFREQ) + 1)
    band_pass = _band_pass(band)

    def cut(signal: np.ndarray, samples: np.ndarray) -> np.ndarray:
        # A few channels at a time stay in the processor's cache.
        parts = [band_pass(part).astype(np.float32)[:, samples] for part in np.split(signal, 8)]
        return np.concatenate(parts).swapaxes(0, 1)

    X, y, runs, n_cues = [], [], [], 0
    with ThreadPoolExecutor(2) as pool:  # filters one run while the next is read
        for run, name in zip(RUNS, _names(subject), strict=True):
            signal, events = _read_run(data_folder() / LAYOUT / name)
            n_cues += len(events)
            samples = events[:, :1] + offsets
            whole = (samples[:, 0] >= 0) & (samples[:, -1] < signal.shape[1])
            X.append(pool.submit(cut, signal, samples[whole]))
            y.append(events[whole, 2])
            runs.append(np.full(whole.sum(), run))
    return {
        "X": np.ascontiguousarray(np.concatenate([part.result() for part in X])),
        "y": np.concatenate(y),
        "run": np.concatenate(runs),
        "n_cues": np.array(n_cues),
    }


def _read_run(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The signal in microvolts at 160 Hz, and the cues as MNE events."""
    with mne.use_log_level("error"):
        raw = mne.io.read_raw_edf(path)
        if raw.info["sfreq"] != SFREQ:
            raw.resample(SFREQ)
        events, _ = mne.events_from_annotations(raw, {"T1": 0, "T2": 1})
        return raw.get_data(channel_indices(raw.ch_names, PHYSIONET_CHANNELS), units="uV"), events
