"""A recording's samples at a lower rate, read in pieces so that the whole is never in memory."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, signal

from helpers.report.reading.options import ReadOptions
from helpers.report.reading.recording import Recording
from helpers.report.reading.refusal import InputError

PIECE_VALUES = 2_000_000
FILTER_REACH = 10  # decimated samples on either side that `resample_poly` draws on
STILL_SECONDS = 0.1  # no EEG stays exactly the same for so long on every channel


def decimation(sfreq: float, options: ReadOptions) -> int:
    """The largest factor that leaves the band clear of the anti-aliasing filter."""
    if options.band is None:
        return 1
    if options.band[1] >= sfreq / 2:
        raise InputError(
            f"The band ends at {options.band[1]:g} Hz, but a sampling rate of {sfreq:g} Hz holds "
            f"nothing from {sfreq / 2:g} Hz up. Lower it with --band."
        )
    return max(1, int(sfreq // max(options.min_rate, 3 * options.band[1])))


@dataclass
class Stretch:
    """Decimated `samples` (channels, times), NaN where none was recorded.

    `changes` counts, for each channel, the samples that differed from the one before.
    """

    samples: np.ndarray
    changes: np.ndarray


def read_stretch(
    recording: Recording, picks: list[int], start: int, stop: int, factor: int
) -> Stretch:
    """Read in overlapping pieces, with the result of decimating from `start` to `stop` at once."""
    n_out = -(-(stop - start) // factor)
    stretch = Stretch(np.empty((len(picks), n_out), np.float32), np.zeros(len(picks)))
    step = max(PIECE_VALUES // (len(recording.channels) * factor), 10 * FILTER_REACH)
    offsets = None
    for first in range(0, n_out, step):
        begin = max(first - 2 * FILTER_REACH, 0)
        end = min(start + (first + step + 2 * FILTER_REACH) * factor, stop)
        piece = recording.read(picks, start + begin * factor, end)
        piece[np.abs(piece) > 1e18] = np.nan  # infinite, or nearly so in float32
        if offsets is None:  # a large offset would take up the digits of a float32
            offsets = np.nan_to_num(np.median(piece[:, :1000], axis=1, keepdims=True))
        changed = piece[:, 1:] != piece[:, :-1]
        stretch.changes += np.count_nonzero(changed, axis=1)
        # Recorders fill a dropout with zeros, or with the last sample.
        if (still := np.r_[False, ~changed.any(axis=0)]).any():
            long = np.ones(max(4, round(STILL_SECONDS * recording.sfreq)), bool)
            still = ndimage.binary_opening(still, long)
            piece[:, still | np.r_[still[1:], False]] = np.nan
        piece = (piece - offsets).astype(np.float32)
        piece = signal.resample_poly(piece, 1, factor, axis=1, padtype="edge")
        stretch.samples[:, first : first + step] = piece[:, first - begin :][:, :step]
    return stretch


def fill_gaps(samples: np.ndarray) -> np.ndarray:
    """Bridge NaNs along the last axis with straight lines, in place, so that no filter spreads them."""
    for index in zip(*np.nonzero(~np.isfinite(samples).all(axis=-1)), strict=True):
        row = samples[index]
        known = np.flatnonzero(np.isfinite(row))
        row[:] = np.interp(np.arange(len(row)), known, row[known]) if len(known) else 0
    return samples
