"""`Clock`: when each sample was recorded, and so which sample an event lands on."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

BREAK_SLACK = 0.75  # of a sample: formats mark a break on the sample after it, or halfway to it


@dataclass(frozen=True, eq=False)
class Clock:
    """Times of samples, in seconds after the first.

    Attributes
    ----------
    sfreq : float
        The sampling rate.
    samples, times : ndarray
        Rising sample numbers, from the first to the last, and their times. Those between are
        evenly spaced.
    breaks : ndarray of int
        The samples that follow a gap or a join, each the start of an unbroken stretch.
    origin : float or None
        The first sample's timestamp, where the file has timestamps.
    rewinds : bool
        Whether the timestamps jump back, so that a time does not name one sample.
    """

    sfreq: float
    samples: np.ndarray
    times: np.ndarray
    breaks: np.ndarray
    origin: float | None = None
    rewinds: bool = False

    @classmethod
    def regular(cls, sfreq: float, n_times: int) -> Clock:
        """The clock of a recording that never paused."""
        ends = np.array([0, n_times - 1])
        return cls(sfreq, ends, ends / sfreq, np.empty(0, int))

    @classmethod
    def of_records(cls, sfreq: float, starts: np.ndarray, length: int) -> Clock:
        """The clock of records of `length` samples, which begin at the rising times `starts`."""
        # Starts may be rounded, so only a delay of most of a sample is a pause.
        after_pause = np.flatnonzero(np.diff(starts) * sfreq > length + BREAK_SLACK) + 1
        first = np.r_[0, after_pause] * length
        last = np.r_[after_pause, len(starts)] * length - 1
        begins = starts[np.r_[0, after_pause]] - starts[0]
        times = np.c_[begins, begins + (last - first) / sfreq]
        return cls(sfreq, np.c_[first, last].ravel(), times.ravel(), first[1:])

    @property
    def n_times(self) -> int:
        """The number of samples."""
        return int(self.samples[-1]) + 1

    @property
    def edges(self) -> np.ndarray:
        """Stretch k holds the samples from ``edges[k]`` up to ``edges[k + 1]``."""
        return np.r_[0, self.breaks, self.n_times]

    @property
    def seconds_missing(self) -> float:
        """The time that the gaps take."""
        gaps = self.time_of(self.breaks) - self.time_of(self.breaks - 1) - 1 / self.sfreq
        return float(gaps.sum())

    def time_of(self, samples: ArrayLike) -> np.ndarray:
        """The times of `samples`, going on at the sampling rate beyond either end."""
        samples = np.asarray(samples, float)
        inside = np.clip(samples, 0, self.n_times - 1)
        return np.interp(inside, self.samples, self.times) + (samples - inside) / self.sfreq

    def sample_at(self, times: ArrayLike) -> np.ndarray:
        """The samples, with fractions, at `times`; NaN where none was recorded."""
        times = np.asarray(times, float)
        samples = np.interp(times, self.times, self.samples)
        nearest = np.round(samples)
        recorded = np.abs(self.time_of(nearest) - times) * self.sfreq <= BREAK_SLACK
        return np.where(recorded, samples, np.nan)

    def broken_at(self, times: ArrayLike) -> Clock:
        """The same clock with further breaks, such as the joins that a file marks."""
        samples = np.floor(np.interp(np.asarray(times), self.times, self.samples) + BREAK_SLACK)
        breaks = np.union1d(self.breaks, samples[(samples > 0) & (samples < self.n_times - 1)])
        return replace(self, breaks=breaks.astype(int))
