"""The limits on input. Each is checked before the work that it guards."""

from pathlib import Path

from helpers.report.reading.refusal import LimitError

MAX_CLASSES = 20
MAX_CHANNELS = 260  # of EEG: the largest caps, with their references
MAX_COLUMNS = 600  # channels of every kind
MAX_EVENTS = 100_000  # in one file
MAX_FILES = 2000
MAX_FILES_A_PERSON = 200
MAX_TRIALS = 4000  # of one person
MAX_VALUES = 100_000_000  # in any one array: 400 MB as float32
MAX_VALUES_RETURNED = 250_000_000  # in the trials of all people, where they are held together
MAX_SECONDS = 60  # between a cue and either end of its window
MIN_RATE, MAX_RATE = 20, 50_000
MAX_EVENT_TABLE_MB = 20
MAX_TABLE_MB = 400
MAX_CELLS = 75_000_000  # of a table, which is held whole
MAX_XDF_MB = 1000


def check_limit(whose: str, n: float, what: str, limit: float, advice: str) -> None:
    """Refuse where `whose` has `n` of `what`, and that is more than `limit`."""
    if n > limit:
        raise LimitError(
            f"{whose}: {n:,.0f} {what} are above the size limit of {limit:,}. {advice}"
        )


def check_rate(whose: str, sfreq: float) -> None:
    """Refuse a sampling rate that no EEG has."""
    if not MIN_RATE <= sfreq <= MAX_RATE:
        raise LimitError(
            f"{whose}: a sampling rate of {sfreq:g} Hz is outside the limits of {MIN_RATE} to "
            f"{MAX_RATE:,} Hz."
        )


def check_events(whose: str, n: int) -> None:
    """Refuse more events than any experiment has cues."""
    advice = "Give the cues alone with --events, or --exclude a channel that is no trigger."
    check_limit(whose, n, "events", MAX_EVENTS, advice)


def check_loadable(path: Path, limit_mb: int) -> None:
    """Refuse a file that is too large for a format that has to be read whole."""
    advice = "Save it as FIF, EDF or BrainVision, which are read in pieces."
    check_limit(path.name, path.stat().st_size / 1e6, "MB", limit_mb, advice)
