"""An imagined grasp or rest, recorded with a low-cost amplifier: OpenNeuro's ds003810."""

from pathlib import Path

import mne

from helpers.data.channels import channel_indices
from helpers.data.dataset import Dataset, Numbers, Run, annotated_cues, read_checksums
from helpers.data.download import Archive
from helpers.data.trials import Span, Trials

SUBJECTS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12)
IMAGINED_RUNS = (1, 2, 3, 4)
CHANNELS = "Pz Cz T6 T4 F8 P4 C4 F4 Fz T5 T3 F7 P3 C3 F3".split()  # noqa: SIM905


def load_grasp(
    subjects: Numbers = SUBJECTS,
    *,
    band: Span | None = (8, 32),
    window: Span = (0.5, 3.5),
    runs: Numbers = IMAGINED_RUNS,
) -> Trials:
    """Load real rest (0) or an imagined grasp (1) of the right hand, downloading what is missing.

    Each person has four runs of 40 trials (one run has 30), on 15 channels at 125 Hz, and is 7 MB
    to download. The recorder kept 0.5-45 Hz. Files are kept and checked as in `load_physionet`.

    Parameters
    ----------
    subjects : int or iterable of int
        People, numbered 2 to 10, and 12.
    band : (low, high) or None
        Pass band in Hz of the zero-phase Butterworth filter applied to each whole run.
    window : (start, stop)
        Seconds after the cue, both ends included, within -4 to 5. The task lasts until 4.
    runs : int or iterable of int
        Runs 1 to 4 are imagined. Run 0 holds ten trials of rest or *real* movement.

    Returns
    -------
    Trials
        People in the order given, each in time order. They are never simulated.

    References
    ----------
    Peterson, Galván, Hernández, Spies (2020). A feasibility study of a complete low-cost
    consumer-grade brain-computer interface system. Heliyon 6(3), e03425.

    Examples
    --------
    >>> import helpers
    >>> helpers.load_grasp().X.shape  # doctest: +SKIP
    (1590, 15, 377)
    """
    return GRASP.load(subjects, band, window, runs)


def _read_run(path: Path) -> Run:
    raw = mne.io.read_raw_edf(path, verbose="error")
    # The files name no unit, so what MNE takes for volts is already microvolts.
    signal = raw.get_data(channel_indices(raw.ch_names, CHANNELS), verbose="error")
    return signal, *annotated_cues(raw, ["OVTK_GDF_Tongue", "OVTK_GDF_Right"])


GRASP = Dataset(
    source="OpenNeuro ds003810",
    credit="OpenNeuro's ds003810, an imagined grasp or rest on a low-cost amplifier, recorded and "
    "labelled by Peterson, Galván, Hernández and Spies (2020; CC0)",
    archive=Archive(
        "https://s3.amazonaws.com/openneuro.org/ds003810",
        "ds003810",
        read_checksums("helpers.data", "checksums", "grasp.txt"),
    ),
    runs={
        (s, 1, run): f"sub-{s:02}/eeg/sub-{s:02}_task-MIvsRest_run-{run}_eeg.edf"
        for s in SUBJECTS
        for run in (0, *IMAGINED_RUNS)
    },
    read=_read_run,
    classes=("rest", "grasp"),
    ch_names=CHANNELS,
    sfreq=125.0,
    pace=10.0,
    reach=(-4, 5),
)
