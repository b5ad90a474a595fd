"""`Note`: what was left out or put right while reading, and whether it bears on a result."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """What a note is about, as a short phrase."""

    UNKNOWN_CHANNELS = "channels of unknown kind"
    LOST_TRIALS = "lost trials"
    MISTYPED_LABELS = "mistyped labels"
    PERSON_LEFT_OUT = "person left out"
    FILE_LEFT_OUT = "file left out"
    CLOCK = "faulty clock"
    LOST_CHANNELS = "channels that some people lack"
    UNDATED = "days without dates"

    NOT_CHOSEN = "left out on request"
    UNUSED_EVENTS = "events of no class"
    RENAMED_EVENTS = "events spelt otherwise"
    DROPPED_CHANNELS = "dropped channels"
    UNIT = "unit"
    RATE = "sampling rate"
    GAPS = "gaps"
    DAYS = "order of days"


WARNINGS = {
    Kind.UNKNOWN_CHANNELS,
    Kind.LOST_TRIALS,
    Kind.MISTYPED_LABELS,
    Kind.PERSON_LEFT_OUT,
    Kind.FILE_LEFT_OUT,
    Kind.CLOCK,
    Kind.LOST_CHANNELS,
    Kind.UNDATED,
}


@dataclass(frozen=True)
class Note:
    """A sentence of `text`, with the `names` (of channels, events or files) and `count` in it."""

    kind: Kind
    text: str
    names: tuple[str, ...] = ()
    count: int = 0
    subject: object = None

    @property
    def warns(self) -> bool:
        """Whether this changes what one may claim, and so belongs beside any result."""
        return self.kind in WARNINGS

    def __str__(self) -> str:
        return self.text
