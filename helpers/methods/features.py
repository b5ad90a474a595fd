"""Features of single trials: band power and covariance."""

from collections.abc import Sequence

import numpy as np
from scipy import signal

BANDS = ((8.0, 13.0), (13.0, 30.0))


def log_bandpower(
    X: np.ndarray, sfreq: float, bands: Sequence[tuple[float, float]] = BANDS
) -> np.ndarray:
    """Natural log of the mean Welch power density (µV²/Hz) in each band, from 1 s segments.

    A band includes its lower edge and not its upper one.

    Parameters
    ----------
    X : ndarray, shape (trials, channels, times)
    sfreq : float
        Samples a second.
    bands : sequence of (low, high)
        In Hz.

    Returns
    -------
    ndarray, shape (trials, channels × bands)
        The first channel's bands, then the second's, and so on.

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(1)
    >>> log_bandpower(trials.X, trials.sfreq).shape
    (45, 128)
    """
    X = check_trials_array(X)
    freqs, density = signal.welch(X, sfreq, nperseg=min(X.shape[-1], round(sfreq)))
    power = np.stack([density[..., _within(freqs, band)].mean(axis=-1) for band in bands], axis=-1)
    # The floor keeps a flat channel finite.
    return np.log(np.maximum(power, 1e-30), dtype=float).reshape(len(X), -1)


def covariances(X: np.ndarray) -> np.ndarray:
    """scikit-learn's OAS covariance of every trial, in one batch.

    Shrinkage keeps the matrices invertible after an average reference or in short windows.

    Parameters
    ----------
    X : ndarray, shape (trials, channels, times)

    Returns
    -------
    ndarray, shape (trials, channels, channels)

    Examples
    --------
    >>> import helpers
    >>> covariances(helpers.simulate(1).X).shape
    (45, 64, 64)
    """
    X = check_trials_array(X)
    centred = X - X.mean(axis=-1, keepdims=True)
    return _shrink((centred @ centred.mT).astype(float) / X.shape[-1], X.shape[-1])


def _within(freqs: np.ndarray, band: tuple[float, float]) -> np.ndarray:
    inside = (freqs >= band[0]) & (freqs < band[1])
    if not inside.any():
        raise ValueError(
            f"The trials are too short, or sampled too slowly, to hold {band[0]:g}-{band[1]:g} Hz."
        )
    return inside


def _shrink(sample: np.ndarray, n_times: int) -> np.ndarray:
    n_chans = sample.shape[-1]
    variance = np.trace(sample, axis1=1, axis2=2)[:, None, None] / n_chans
    if not variance.all():
        raise ValueError(f"Trial {np.argmin(variance)} is flat on every channel.")
    mean_square = np.mean(sample**2, axis=(1, 2), keepdims=True)
    spread = (n_times + 1) * (mean_square - variance**2 / n_chans)
    shrinkage = (mean_square + variance**2) / np.maximum(spread, mean_square + variance**2)
    return (1 - shrinkage) * sample + shrinkage * variance * np.eye(n_chans)


def check_trials_array(X: np.ndarray, ch_names: Sequence[str] = ()) -> np.ndarray:
    """Return `X` as an array, refusing one of the wrong shape or with missing values."""
    X = np.asarray(X)
    if X.ndim != 3:
        raise ValueError(f"Expected an array of shape (trials, channels, times), got {X.shape}.")
    if not np.isfinite(X).all():
        trial, channel, _ = np.argwhere(~np.isfinite(X))[0]
        where = ch_names[channel] if ch_names else f"the channel at index {channel}"
        raise ValueError(f"Trial {trial} holds NaN or infinity, in {where}.")
    return X
