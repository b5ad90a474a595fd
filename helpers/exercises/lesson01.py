"""Exercises of lesson 1: band power, spatial filters, and training on somebody else."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from helpers.course.exercise import Exercise
from helpers.data.simulation import simulate
from helpers.data.trials import Trials
from helpers.methods.features import log_bandpower


def band_power(freqs: np.ndarray, spectra: np.ndarray, low: float, high: float) -> np.ndarray:
    inside = (freqs >= low) & (freqs < high)
    return np.log(spectra[..., inside].mean(axis=-1))


def _spectra() -> list[tuple]:
    freqs = np.arange(41.0)
    spectra = np.random.default_rng(0).lognormal(size=(5, 3, len(freqs)))
    return [(freqs, spectra, 8, 13), (freqs, spectra, 13, 30)]


BAND_POWER = Exercise(
    band_power,
    _spectra,
    hint="Make a mask from freqs, index the last axis with it, average that axis, then take np.log.",
    mistakes={
        lambda f, s, low, high: np.exp(band_power(f, s, low, high)): (
            "The logarithm is missing. Power changes by factors; the logarithm turns those into steps."
        ),
        lambda f, s, low, high: band_power(f, s, low, high) / np.log(10): (
            "That is the logarithm to base 10. Use the natural one, np.log."
        ),
        lambda f, s, low, high: np.log(s[..., (f >= low) & (f < high)]).mean(axis=-1): (
            "You took the logarithm before the mean. Average the power first."
        ),
        lambda f, s, low, high: band_power(f, s, low, high) + np.log(high - low): (
            "You summed over the band. Take the mean, so that wide and narrow bands compare."
        ),
        lambda f, s, low, high: band_power(f, s, low, high + 0.5): (
            "You included the upper edge, so 13 Hz would count as both alpha and beta."
        ),
        lambda f, s, low, high: band_power(f, s, low + 0.5, high): (
            "You left out the lower edge. Use >= there."
        ),
    },
)


def filtered_variance(cov: np.ndarray, weights: np.ndarray) -> float:
    return weights @ cov @ weights


def _filters() -> list[tuple]:
    rng = np.random.default_rng(0)
    return [(np.cov(rng.normal(size=(n, 8))), rng.normal(size=n)) for n in (2, 5)]


FILTERED_VARIANCE = Exercise(
    filtered_variance,
    _filters,
    hint="The variance of a·x + b·z is a²·var(x) + 2ab·cov(x, z) + b²·var(z). Write it with @.",
    mistakes={
        lambda cov, w: w**2 @ np.diag(cov): (
            "You used only the diagonal. The other entries are what lets a filter cancel the din."
        ),
        lambda cov, w: cov @ w: "The weights must multiply the covariance from both sides.",
        lambda cov, w: np.sqrt(w @ cov @ w): "That is the standard deviation; square it.",
    },
)


def transfer_accuracy(decoder: BaseEstimator, donor: Trials, newcomer: Trials) -> float:
    decoder.fit(donor.X, donor.y)
    return decoder.score(newcomer.X, newcomer.y)


def _two_people() -> list[tuple]:
    trials = simulate(3, n_runs=2).pick(["C3", "Cz", "C4", "CP3", "CP4"])
    power = FunctionTransformer(log_bandpower, kw_args={"sfreq": trials.sfreq})
    decoder = make_pipeline(power, LogisticRegression())
    return [(decoder, trials.person(a), trials.person(b)) for a, b in [(1, 2), (2, 3), (3, 1)]]


TRANSFER_ACCURACY = Exercise(
    transfer_accuracy,
    _two_people,
    hint="Call decoder.fit with the donor's X and y, then decoder.score with the newcomer's.",
    mistakes={
        lambda d, donor, new: transfer_accuracy(d, donor, donor): (
            "You tested on the donor, whose trials the decoder has already seen."
        ),
        lambda d, donor, new: transfer_accuracy(d, new, new): (
            "You trained on the newcomer's own test trials. Train on the donor."
        ),
        lambda d, donor, new: transfer_accuracy(d, new, donor): (
            "Donor and newcomer are the wrong way round."
        ),
        lambda d, donor, new: 100 * transfer_accuracy(d, donor, new): (
            "Give a share between 0 and 1, not a percentage."
        ),
    },
)
