"""The one band-pass filter: MNE's default IIR, a Butterworth of order 4 run forward and back."""

from functools import lru_cache

import numpy as np
from scipy import signal

ORDER = 4


def band_pass(X: np.ndarray, sfreq: float, band: tuple[float, float] | None) -> np.ndarray:
    """Filter along the last axis with no delay, as ``mne.filter.filter_data(method="iir")`` does.

    `band` is (low, high) in Hz. An edge at 0 or at half of `sfreq` is left open, and None leaves
    both open. Float32 stays float32; the arithmetic is in double precision.
    """
    check_band(sfreq, band)
    X = np.asarray(X)
    if band is None or tuple(band) == (0, sfreq / 2) or not X.size:
        return X
    padding = min(_ringing_samples(sfreq, *band), X.shape[-1] - 1)
    filtered = signal.sosfiltfilt(butterworth(sfreq, band), np.asarray(X, float), padlen=padding)
    return filtered.astype(np.result_type(X, np.float32), copy=False)


def butterworth(sfreq: float, band: tuple[float, float]) -> np.ndarray:
    """One pass of the filter, as second-order sections; `scipy.signal.sosfilt` runs it causally."""
    check_band(sfreq, band)
    return _design(sfreq, *band).copy()


def check_band(sfreq: float, band: tuple[float, float] | None) -> None:
    """Refuse a band that this sampling rate cannot hold."""
    edges = np.array(band, float)  # an edge of None is NaN
    if band is not None and not (edges.shape == (2,) and 0 <= edges[0] < edges[1] <= sfreq / 2):
        raise ValueError(
            f"band must be (low, high) with 0 <= low < high <= {sfreq / 2:g} Hz, "
            f"half the sampling rate, got {band}."
        )


@lru_cache
def _design(sfreq: float, low: float, high: float) -> np.ndarray:
    if (low, high) == (0, sfreq / 2):
        return np.array([[1.0, 0, 0, 1, 0, 0]])
    if low == 0:
        return signal.butter(ORDER, high, "lowpass", fs=sfreq, output="sos")
    if high == sfreq / 2:
        return signal.butter(ORDER, low, "highpass", fs=sfreq, output="sos")
    return signal.butter(ORDER, (low, high), "bandpass", fs=sfreq, output="sos")


@lru_cache
def _ringing_samples(sfreq: float, low: float, high: float) -> int:
    from mne.filter import estimate_ringing_samples

    return int(estimate_ringing_samples(butterworth(sfreq, (low, high))))
