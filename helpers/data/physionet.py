"""Imagined left and right fists from PhysioNet's EEG Motor Movement/Imagery Dataset."""

from pathlib import Path

import mne

from helpers.data.channels import PHYSIONET_CHANNELS, channel_indices
from helpers.data.dataset import Dataset, Numbers, Run, annotated_cues, read_checksums
from helpers.data.download import Archive
from helpers.data.trials import Span, Trials

LAYOUT = "MNE-eegbci-data/files/eegmmidb/1.0.0"
RUNS = (4, 8, 12)
SFREQ = 160.0
# 88, 92 and 100 were recorded at 128 Hz; studies commonly leave out 89 and 104 as well.
USABLE_SUBJECTS = tuple(s for s in range(1, 110) if s not in (88, 89, 92, 100, 104))


def load_physionet(
    subjects: Numbers = range(1, 11), *, band: Span | None = (8, 32), window: Span = (0, 3)
) -> Trials:
    """Load real imagery of the left (0) or right (1) fist, downloading what is missing.

    Each person has three runs of 15 trials, on 64 channels at 160 Hz, and is 7.8 MB to download.
    Files are kept in ``MNE_DATA`` and checked on every load; ``EEG_MIRROR`` names another server.

    Parameters
    ----------
    subjects : int or iterable of int
        People, numbered 1 to 109. The three recorded at 128 Hz are resampled to 160 Hz.
    band : (low, high) or None
        Pass band in Hz of the zero-phase Butterworth filter applied to each whole run.
    window : (start, stop)
        Seconds after the cue, both ends included, within -4 to 4.1.

    Returns
    -------
    Trials
        People in the order given, each in time order. They are never simulated.

    References
    ----------
    Schalk, McFarland, Hinterberger, Birbaumer, Wolpaw (2004). BCI2000: a general-purpose
    brain-computer interface system. IEEE Transactions on Biomedical Engineering 51(6), 1034-1043.

    Goldberger et al. (2000). PhysioBank, PhysioToolkit, and PhysioNet. Circulation 101(23), e215-e220.

    Examples
    --------
    >>> import helpers
    >>> helpers.load_physionet([1, 2]).X.shape  # doctest: +SKIP
    (90, 64, 481)
    """
    return PHYSIONET.load(subjects, band, window)


def _read_run(path: Path) -> Run:
    with mne.use_log_level("error"):
        raw = mne.io.read_raw_edf(path)
        if raw.info["sfreq"] != SFREQ:
            raw.resample(SFREQ)
        signal = raw.get_data(channel_indices(raw.ch_names, PHYSIONET_CHANNELS), units="uV")
    return signal, *annotated_cues(raw, ["T1", "T2"])


PHYSIONET = Dataset(
    source="PhysioNet",
    credit="PhysioNet's EEG Motor Movement/Imagery Dataset, recorded and labelled by Gerwin Schalk "
    "and colleagues at the Wadsworth Center (Schalk et al. 2004; Goldberger et al. 2000; "
    "Open Data Commons Attribution 1.0)",
    archive=Archive(
        "https://physionet.org/files/eegmmidb/1.0.0",
        LAYOUT,
        read_checksums("mne", "data", "eegbci_checksums.txt"),
    ),
    runs={(s, 1, run): f"S{s:03}/S{s:03}R{run:02}.edf" for s in range(1, 110) for run in RUNS},
    read=_read_run,
    classes=("left_hand", "right_hand"),
    ch_names=PHYSIONET_CHANNELS,
    sfreq=SFREQ,
    pace=8.2,
    reach=(-4, 4.1),
)
