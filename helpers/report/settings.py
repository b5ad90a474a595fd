"""What the user chooses, what is fixed in advance, and how input is refused."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from helpers.report.reading.refusal import InputError, counted, listing  # noqa: F401

ALPHA = 0.05
BAND = (8.0, 32.0)
WINDOW = (0.0, 3.0)
PERMUTATIONS = 999


@dataclass(frozen=True)
class Settings:
    """The options of `make_report`, checked once."""

    classes: Sequence[str] = ()
    band: tuple[float, float] = BAND
    window: tuple[float, float] | None = None
    sessions: bool = False
    exclude: Sequence[str] = ()
    sfreq: float | None = None
    permutations: int = PERMUTATIONS
    seed: int = 0

    def __post_init__(self) -> None:
        (low, high), (start, stop) = self.band, self.window or WINDOW
        if not 0.01 <= low < high < math.inf:
            raise InputError(f"--band needs 0.01 <= LOW < HIGH in Hz, got {low:g} and {high:g}.")
        if not -math.inf < start < stop < math.inf:
            raise InputError(f"--window needs START < STOP in seconds, got {start:g} and {stop:g}.")
        if len(set(self.classes)) != len(self.classes):
            raise InputError(f"--classes names a class twice: {listing(self.classes)}.")
        if self.sfreq is not None and not 0 < self.sfreq < math.inf:
            raise InputError(f"--sfreq must be above 0, got {self.sfreq:g}.")
        if not 99 <= self.permutations <= 9999:
            raise InputError(f"--permutations must be 99 to 9999, got {self.permutations}.")
        if self.seed < 0:
            raise InputError(f"--seed must be 0 or more, got {self.seed}.")
