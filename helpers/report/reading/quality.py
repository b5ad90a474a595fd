"""Channels whose signal cannot be EEG, whatever they are called, and the size of the rest."""

from __future__ import annotations

import numpy as np

from helpers.data.filtering import band_pass
from helpers.report.reading.signal import fill_gaps

MAX_MISSING = 0.2  # of the trials; beyond it, the channel goes and the trials stay
MAX_SIZE_RATIO = 100
MIN_CHANGES = 0.1  # as a share of the most lively channel's
RHYTHMS = (4.0, 30.0)  # Hz, clear of drift and of the mains
SAMPLED_TRIALS = 40


def faulty_channels(X: np.ndarray, missing: np.ndarray, changes: np.ndarray) -> dict[int, str]:
    """The positions of the channels of `X` (trials, channels, times) to drop, with why.

    `missing` is the share of trials in which each is flat or has a NaN, and `changes` how often its
    value changed.
    """
    # Gaps that every channel shares cost trials, not channels.
    gappy = missing > missing.min() + MAX_MISSING
    steps = np.diff(_sampled(X), axis=2).swapaxes(0, 1).reshape(X.shape[1], -1)
    sizes = np.array([_median(np.abs(row[row != 0])) for row in steps])
    # A counter or a clock takes the same step each time, where EEG goes up and down.
    spreads = np.array([_median(np.abs(row - _median(row))) for row in steps])
    counting = (spreads < sizes / 20) & (np.abs(np.median(steps, axis=1)) > sizes / 2)
    flat = (sizes == 0) | (changes < MIN_CHANGES * changes[~gappy].max(initial=0))
    alive = ~gappy & ~flat & ~counting
    typical = float(np.median(sizes[alive])) if alive.any() else 1.0
    problems = {
        f"over {MAX_SIZE_RATIO} times the size of the others": sizes > typical * MAX_SIZE_RATIO,
        "flat, or stepwise like a trigger": flat | (sizes < typical / MAX_SIZE_RATIO),
        "counting up like a clock": counting & ~flat,
        "flat, or with missing values (NaN), in too many trials": gappy,
    }
    return {int(k): why for why, mask in problems.items() for k in np.flatnonzero(mask)}


def amplitude(X: np.ndarray, sfreq: float) -> float:
    """The typical size of the rhythms in `X`: a few microvolts in EEG, however loud the mains."""
    band = (RHYTHMS[0], min(RHYTHMS[1], sfreq / 2))
    # The taper keeps the mains from ringing at the trials' ends.
    sampled = _sampled(X)
    tapered = (sampled - sampled.mean(axis=2, keepdims=True)) * np.hanning(X.shape[2])
    return _median(1.6 * band_pass(tapered, sfreq, band).std(axis=2).ravel())


def _sampled(X: np.ndarray) -> np.ndarray:
    return fill_gaps(X[:: len(X) // SAMPLED_TRIALS + 1].astype(float))


def _median(values: np.ndarray) -> float:
    return float(np.median(values)) if len(values) else 0.0
