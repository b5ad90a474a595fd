"""Rare and common pictures, seen by one person in a Muse headband on three days."""

from pathlib import Path

import numpy as np
import pandas as pd

from helpers.data.dataset import Dataset, Numbers, Run, read_checksums
from helpers.data.download import Archive
from helpers.data.trials import Span, Trials

CHANNELS = ["TP9", "AF7", "AF8", "TP10"]
CHECKSUMS = read_checksums("helpers.data", "checksums", "p300.txt")


def load_p300(
    subjects: Numbers = 1, *, band: Span | None = (1, 20), window: Span = (0, 0.8)
) -> Trials:
    """Load real responses to common (0) and rare (1) pictures, downloading what is missing.

    One person has 3,089 trials, 16% of them targets, in sessions 1 to 3 of six, five and five
    runs. There are four channels at 256 Hz, and 25 MB to download. Files are kept and checked as
    in `load_physionet`.

    Parameters
    ----------
    subjects : int or iterable of int
        There is only subject 1.
    band : (low, high) or None
        Pass band in Hz of the zero-phase Butterworth filter applied to each whole run.
    window : (start, stop)
        Seconds after the picture, both ends included, within -2 to 3. Pictures come about 0.6 s
        apart, so neighbouring trials share samples: hold out whole runs.

    Returns
    -------
    Trials
        In time order. They are never simulated.

    References
    ----------
    Alexandre Barachant's recordings, published by NeuroTechX in eeg-notebooks (BSD 3-Clause).

    Examples
    --------
    >>> import helpers
    >>> helpers.load_p300().X.shape  # doctest: +SKIP
    (3089, 4, 206)
    """
    return P300.load(subjects, band, window)


def _read_run(path: Path) -> Run:
    table = pd.read_csv(path, usecols=[*CHANNELS, "Marker"])
    markers = table["Marker"].to_numpy()
    cues = np.flatnonzero(markers)
    return table[CHANNELS].to_numpy().T, cues, (markers[cues] == 2).astype(int)


P300 = Dataset(
    source="Muse P300",
    credit="a P300 experiment with a Muse headband on three days, recorded and labelled by "
    "Alexandre Barachant and published by NeuroTechX (BSD 3-Clause)",
    archive=Archive(
        "https://raw.githubusercontent.com/NeuroTechX/eeg-notebooks_v0.1/"
        "5ee39e4f91080937ead13c208a65089cbb13b7f6/data/visual/P300",
        "muse-p300",
        CHECKSUMS,
    ),
    # A file is named by the time at which it began.
    runs={
        (1, day, run): name
        for day in (1, 2, 3)
        for run, name in enumerate(sorted(n for n in CHECKSUMS if f"session{day}" in n), start=1)
    },
    read=_read_run,
    classes=("nontarget", "target"),
    ch_names=CHANNELS,
    sfreq=256.0,
    pace=0.6,
    reach=(-2, 3),
)
