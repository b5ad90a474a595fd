"""What every reader gives: a `Recording` if it is continuous, and `Epoched` if it is cut."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
import pandas as pd

from helpers.data.trials import Span
from helpers.report.reading.clock import Clock
from helpers.report.reading.kinds import Channel
from helpers.report.reading.notes import Note


@dataclass(kw_only=True)
class Source:
    """One file or object, with its samples left unread where the format allows.

    Attributes
    ----------
    events : DataFrame
        A row an event; see `event_table`.
    date : datetime or None
        When it began, if the file says so.
    origin : str
        The `source` of its `Trials`, which marks simulated ones.
    """

    name: str
    channels: list[Channel]
    events: pd.DataFrame
    sfreq: float
    notes: list[Note] = field(default_factory=list)
    date: datetime | None = None
    origin: str = "recording"


@dataclass(kw_only=True)
class Recording(Source):
    """A continuous recording.

    Attributes
    ----------
    read : callable
        ``read(picks, start, stop)`` gives the stored numbers, shape (picks, stop - start).
    bad_spans : ndarray, shape (spans, 2)
        The start and the end, on the `clock`, of what is marked bad.
    bytes_held : int
        The memory that it takes while it is open.
    band : (low, high)
        What MNE's own filters have left of it, in Hz.
    """

    clock: Clock
    read: Callable[[list[int], int, int], np.ndarray]
    bad_spans: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))
    bytes_held: int = 0
    band: Span = (0, np.inf)
    sfreq: float = field(init=False)

    def __post_init__(self) -> None:
        self.sfreq = self.clock.sfreq


@dataclass(kw_only=True)
class Epoched(Source):
    """Trials that are already cut. The index of `events` and of `metadata` numbers them.

    Attributes
    ----------
    read : callable
        ``read(rows, picks)`` gives a copy of the stored numbers, shape (rows, picks, n_times).
    """

    metadata: pd.DataFrame
    tmin: float
    n_times: int
    read: Callable[[np.ndarray, list[int]], np.ndarray]
    band: Span | None = None
    pace: float | None = None
