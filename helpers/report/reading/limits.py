"""The limits on input. Each is checked before the work that it guards."""

from helpers.report.reading.refusal import InputError

MAX_CLASSES = 20
MAX_CHANNELS = 256
MAX_EVENTS = 50_000  # in one file
MAX_FILES = 2000
MAX_FILES_A_PERSON = 200
MAX_TRIALS = 4000  # of one person
MAX_VALUES = 100_000_000  # in any one array: 400 MB as float32
MAX_SECONDS = 60  # between a cue and either end of its window
MIN_RATE, MAX_RATE = 20, 50_000
MAX_TABLE_MB = 400
MAX_XDF_MB = 1000


def check_limit(whose: str, n: float, what: str, limit: float, advice: str) -> None:
    """Refuse where `whose` has `n` of `what`, and that is more than `limit`."""
    if n > limit:
        raise InputError(f"{whose}: {n:,.0f} {what} are above the limit of {limit:,}. {advice}")


def check_rate(whose: str, sfreq: float) -> None:
    """Refuse a sampling rate that no EEG has."""
    if not MIN_RATE <= sfreq <= MAX_RATE:
        raise InputError(
            f"{whose}: a sampling rate of {sfreq:g} Hz is outside the limits of {MIN_RATE} to "
            f"{MAX_RATE:,} Hz."
        )
