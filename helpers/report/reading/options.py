"""`ReadOptions`: all that a user can say about their files, in Python or on the command line."""

from __future__ import annotations

import argparse
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

from helpers.report.reading import limits
from helpers.report.reading.refusal import InputError, listing
from helpers.report.reading.units import MICROVOLTS, unit_name

BAND = (8.0, 32.0)
WINDOW = (0.0, 3.0)
MIN_BANDWIDTH = 0.5


@dataclass(frozen=True)
class ReadOptions:
    """The options of `read_trials`, checked once. `add_arguments` says what each means.

    Three are for programs only. `default_window` stands in for a `window` of None, and shrinks to
    what trials that are already cut hold. `context` is the span of the unfiltered trials, which
    end no later than the next cue usually comes. Recordings are decimated to `min_rate` or more.
    """

    classes: Sequence[str] = ()
    band: tuple[float, float] | None = BAND
    window: tuple[float, float] | None = None
    default_window: tuple[float, float] = WINDOW
    context: tuple[float, float] = (-1.5, 0.0)
    min_rate: float = 125
    task: Sequence[str] = ()
    exclude_runs: Sequence[str] = ()
    people: Sequence[str] = ()
    sessions: bool = False
    eeg: Sequence[str] = ()
    eog: Sequence[str] = ()
    exclude: Sequence[str] = ()
    unit: str | None = None
    sfreq: float | None = None
    events: Sequence[Path] = ()
    event_column: str | None = None
    stream: str | None = None
    columns: Sequence[str] = ()
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if isinstance(self.classes, str):
            raise InputError("classes must be a list of names, such as ['T1', 'T2'].")
        tidy = partial(object.__setattr__, self)
        for name in (
            "classes",
            "task",
            "exclude_runs",
            "people",
            "eeg",
            "eog",
            "exclude",
            "columns",
        ):
            tidy(name, tuple(map(str, _listed(getattr(self, name)))))
        tidy("events", tuple(Path(str(path)).expanduser() for path in _listed(self.events)))
        for name in ("band", "window"):
            if (pair := getattr(self, name)) is not None:
                try:
                    first, second = map(float, pair)
                except (TypeError, ValueError) as error:
                    raise InputError(f"--{name} needs two numbers, got {pair!r}.") from error
                tidy(name, (first, second))
        for name in ("event_column", "stream"):
            if getattr(self, name) is not None:
                tidy(name, str(getattr(self, name)))
        if self.unit is not None:
            if (unit := unit_name(self.unit)) is None:
                raise InputError(
                    f"--unit must be one of {listing([*MICROVOLTS])}, got {self.unit!r}."
                )
            tidy("unit", unit)
        self._check()

    def _check(self) -> None:
        (low, high), (start, stop) = self.band or BAND, self.span
        if not 0.01 <= low <= high - MIN_BANDWIDTH < math.inf:
            raise InputError(
                f"--band needs a LOW of 0.01 Hz or more, and a HIGH at least {MIN_BANDWIDTH} Hz "
                f"above it; got {low:g} and {high:g}."
            )
        if not -limits.MAX_SECONDS <= start < stop <= limits.MAX_SECONDS:
            raise InputError(
                f"--window needs START < STOP, in seconds and within {limits.MAX_SECONDS} of the "
                f"event; got {start:g} and {stop:g}."
            )
        limits.check_limit(
            "--classes", len(self.classes), "classes", limits.MAX_CLASSES, "Choose fewer."
        )
        if len(set(self.classes)) != len(self.classes):
            raise InputError(f"--classes names a class twice: {listing(self.classes)}.")
        if self.sfreq is not None:
            limits.check_rate("--sfreq", self.sfreq)
        try:
            "".encode(self.encoding)
        except LookupError as error:
            raise InputError(
                f"--encoding {self.encoding!r} is unknown. Try utf-8, cp1252, latin-1 or utf-16."
            ) from error

    @property
    def span(self) -> tuple[float, float]:
        """The window that was chosen, or else the default."""
        return self.window or self.default_window


OPTION_NAMES = tuple(field.name for field in fields(ReadOptions))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options to `parser`. Only those that are typed appear in its namespace."""

    def group(title: str) -> tuple[partial[argparse.Action], partial[argparse.Action]]:
        one = partial(parser.add_argument_group(title).add_argument, default=argparse.SUPPRESS)
        return one, partial(one, nargs="+", action="extend")

    one, many = group("trials")
    many("--classes", metavar="NAME", help="events to tell apart; omit it to list them")
    one("--band", nargs=2, type=float, metavar=("LOW", "HIGH"), help="in Hz (default: 8 32)")
    one(
        "--window",
        nargs=2,
        type=float,
        metavar=("START", "STOP"),
        help="seconds after the event (default: 0 3)",
    )
    many("--events", metavar="TABLE", help="for each recording, a table of onset (s) and label")
    one(
        "--event-column", metavar="NAME", help="the column, channel or stream that holds the labels"
    )

    one, many = group("people, days and runs")
    many(
        "--people",
        metavar="NAME",
        help="whose each file is: a name for each, or one pattern such as '{person}_run*.edf' "
        "or '{person}/{day}/*'",
    )
    one("--sessions", action="store_true", help="each file is a day, not a run")
    many("--task", metavar="NAME", help="the BIDS task to read; several are pooled")
    many("--exclude-runs", metavar="RUN", help="BIDS run numbers, or file names, to leave out")

    one, many = group("channels")
    many("--eeg", metavar="CHANNEL", help="the channels that are EEG; patterns such as 'E*' work")
    many("--eog", metavar="CHANNEL", help="channels that record the eyes, for the eye control")
    many("--exclude", metavar="CHANNEL", help="channels to leave out")

    one, many = group("what a file does not say")
    one("--unit", help=f"of the stored numbers: {', '.join(MICROVOLTS)}")
    one("--sfreq", type=float, metavar="HZ", help="sampling rate of a table")
    one("--stream", metavar="NAME", help="an XDF file's EEG stream, by name or number")
    many("--columns", metavar="NAME", help="names for a table's columns, in order; _ skips one")
    one("--encoding", metavar="NAME", help="of tables and EDF annotations (default: utf-8)")


def _listed(value: object) -> list[object]:
    if value is None:
        return []
    if isinstance(value, str | os.PathLike) or not hasattr(value, "__iter__"):
        return [value]
    return list(value)
