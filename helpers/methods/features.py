"""Features of single trials: band power, covariance, and covariance as a flat vector."""

from collections.abc import Sequence

import numpy as np
from scipy import fft, signal

BANDS = ((8.0, 13.0), (13.0, 30.0))


def log_bandpower(
    X: np.ndarray, sfreq: float, bands: Sequence[tuple[float, float]] = BANDS
) -> np.ndarray:
    """Natural log of the mean Welch power density (µV²/Hz) in each band, from 1 s segments.

    A band includes its lower edge and not its upper one.

    Parameters
    ----------
    X : ndarray, shape (trials, channels, times)

    Returns
    -------
    ndarray, shape (trials, channels × bands)
        The first channel's bands, then the second's, and so on.
    """
    X = check_trials_array(X)
    freqs, density = signal.welch(X, sfreq, nperseg=min(X.shape[-1], round(sfreq)))
    power = np.stack([density[..., _within(freqs, band)].mean(axis=-1) for band in bands], axis=-1)
    # The floor keeps a flat channel finite.
    return np.log(np.maximum(power, 1e-30), dtype=float).reshape(len(X), -1)


def covariances(X: np.ndarray) -> np.ndarray:
    """scikit-learn's OAS covariance of every trial, in one batch.

    Shrinkage keeps the matrices invertible after an average reference or in short windows.
    (trials, channels, times) gives (trials, channels, channels).
    """
    X = check_trials_array(X)
    centred = X - X.mean(axis=-1, keepdims=True)
    return _shrink((centred @ centred.mT).astype(float) / X.shape[-1], X.shape[-1])


def band_covariances(
    X: np.ndarray, sfreq: float, bands: Sequence[tuple[float, float]]
) -> np.ndarray:
    """OAS covariances within each band, shape (trials, bands, channels, channels).

    They come from one Fourier transform, tapered so that slow drifts stay out of the bands.
    """
    X = check_trials_array(X)
    n_times = X.shape[-1]
    taper = signal.windows.tukey(n_times, 0.25).astype(np.float32)
    spectra = fft.rfft((X - X.mean(axis=-1, keepdims=True)) * taper, norm="forward")
    freqs = fft.rfftfreq(n_times, 1 / sfreq)
    covs = []
    for band in bands:
        inside = spectra[..., _within(freqs, band)]
        parts = np.concatenate([inside.real, inside.imag], axis=-1)
        covs.append(_shrink(2 * (parts @ parts.mT).astype(float) / np.mean(taper**2), n_times))
    return np.stack(covs, axis=1)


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


def whitener(covs: np.ndarray) -> np.ndarray:
    """The matrix W that recentres these covariances: the mean of ``W @ covs @ W`` is the identity.

    ``W @ X`` is the same step on the signals, known as Euclidean alignment.
    """
    from pyriemann.geometry.base import invsqrtm

    return invsqrtm(covs.mean(axis=0))


def tangent_vectors(covs: np.ndarray, whitening: np.ndarray) -> np.ndarray:
    """Whiten covariances, take the matrix logarithm and flatten its upper triangle.

    (trials, channels, channels) gives (trials, channels × (channels + 1) / 2).
    """
    from pyriemann.geometry.base import logm
    from pyriemann.geometry.tangentspace import upper

    return upper(logm(whitening @ covs @ whitening))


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
