"""What EEGNet is fed for transfer: few channels, a low rate, and each person aligned."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
from scipy.signal import resample_poly

from helpers.data.channels import choose, region
from helpers.data.trials import Trials
from helpers.methods.features import covariances
from helpers.methods.recentring import Centre

RATE = 80.0  # enough for 8-32 Hz


def resample(X: np.ndarray, sfreq: float) -> np.ndarray:
    """`X` (trials, channels, times), sampled at `sfreq`, as float32 at `RATE`."""
    ratio = Fraction(RATE / sfreq).limit_denominator(1000)
    return resample_poly(np.asarray(X, np.float32), ratio.numerator, ratio.denominator, axis=-1)


def shrink(trials: Trials, channels: str | Sequence[str] | None = None) -> Trials:
    """Fewer channels, at 80 Hz, so that a network trains quickly. Doing so twice changes nothing.

    Parameters
    ----------
    trials : Trials
    channels : str or list of str, optional
        A scalp region or channel names. By default the motor channels, or all the channels of a cap
        that has no more than three of those.

    Returns
    -------
    Trials

    Examples
    --------
    >>> import helpers
    >>> shrink(helpers.simulate(1)).X.shape
    (45, 21, 241)
    """
    if channels is None:
        channels = "motor" if len(region(trials.ch_names, "motor")) > 3 else trials.ch_names
    names = choose(trials.ch_names, channels)
    if len(names) < 2:
        raise ValueError(f"Need two or more channels, but {channels!r} gives {names}.")
    picked = trials.pick(names)
    band = trials.band and (trials.band[0], min(trials.band[1], RATE / 2))
    return replace(picked, X=resample(picked.X, trials.sfreq), sfreq=RATE, band=band)


def align_people(trials: Trials) -> Trials:
    """Euclidean alignment of each person's each session, by its own trials and no labels.

    Parameters
    ----------
    trials : Trials

    Returns
    -------
    Trials
        In which each session's mean covariance is near the identity.

    Examples
    --------
    >>> import helpers
    >>> aligned = align_people(helpers.simulate(2).pick(["C3", "Cz", "C4"]))
    >>> round(float(aligned.person(2).X.var()), 1)
    1.0
    """
    X, sittings = np.empty(trials.X.shape, np.float32), trials.groups("subject", "session")
    for sitting in np.unique(sittings):
        own = trials.X[sittings == sitting]
        X[sittings == sitting] = Centre.of(covariances(own)).align(own)
    return replace(trials, X=X)
