"""Exercises of lesson 4: alignment, two augmentations, and the cost in a person's time."""

from typing import Any

import numpy as np
from pyriemann.geometry.base import invsqrtm, sqrtm

from helpers.course.exercise import Exercise, Question, close


def align(X: np.ndarray) -> np.ndarray:
    mean_cov = np.mean([np.cov(trial) for trial in X], axis=0)
    return invsqrtm(mean_cov) @ X


def _mean_cov(X: np.ndarray) -> np.ndarray:
    return np.mean([np.cov(trial) for trial in X], axis=0)


def _mixed_trials() -> list[tuple]:
    rng = np.random.default_rng(0)
    sources = rng.uniform(5, 15, (6, 3, 1)) * rng.standard_normal((6, 3, 4000))
    return [((np.eye(3) + 0.3 * rng.random((3, 3))) @ sources,)]


def _same_alignment(got: Any, expected: np.ndarray) -> bool:
    """Close enough for any estimator of covariance, with or without shrinkage."""
    return np.shape(got) == expected.shape and np.allclose(got, expected, rtol=0, atol=0.05)


ALIGN = Exercise(
    align,
    _mixed_trials,
    hint="Average np.cov(trial) over the trials, take invsqrtm of that, and multiply with @ X.",
    same=_same_alignment,
    mistakes={
        lambda X: np.array([align(trial[None])[0] for trial in X]): (
            "You whitened each trial by its own covariance. That makes all trials alike, and "
            "erases the difference between the classes. Use one matrix for the whole person."
        ),
        lambda X: np.linalg.inv(_mean_cov(X)) @ X: (
            "That is the inverse. Covariance is a square, so the signal needs its inverse root."
        ),
        lambda X: sqrtm(_mean_cov(X)) @ X: "That is the root; you need the inverse root.",
        lambda X: X / X.std(axis=(0, 2), keepdims=True): (
            "You scaled each channel, but the channels still move together. Use the whole matrix."
        ),
        lambda X: np.linalg.inv(np.linalg.cholesky(_mean_cov(X))) @ X: (
            "A Cholesky factor whitens too, but it also turns the channels, and differently for "
            "each person. The symmetric root keeps C3 as close to C3 as can be."
        ),
    },
)


def delay(X: np.ndarray, samples: int) -> np.ndarray:
    delayed = np.zeros_like(X)
    delayed[..., samples:] = X[..., : X.shape[-1] - samples]
    return delayed


def _delays() -> list[tuple]:
    X = np.random.default_rng(0).normal(size=(2, 3, 12))
    return [(X, 2), (X, 5), (X, 0)]


DELAY = Exercise(
    delay,
    _delays,
    hint="Start from np.zeros_like(X), and copy all but the end of X into it. Mind samples = 0.",
    mistakes={
        lambda X, n: np.roll(X, n, axis=-1): (
            "np.roll wraps the end of the trial round to its start, where it never happened."
        ),
        lambda X, n: delay(X[..., ::-1], n)[..., ::-1]: "That moves the trial earlier, not later.",
        lambda X, n: X * (np.arange(X.shape[-1]) >= n): "You blanked the start but moved nothing.",
        lambda X, n: np.roll(X, n): "Without an axis, np.roll spills each channel into the next.",
        lambda X, n: delay(X, n) * (n > 0): "A delay of 0 should leave the trial as it is.",
    },
)


def mirror(X: np.ndarray, y: np.ndarray, ch_names: list, partner: dict) -> tuple:
    order = [ch_names.index(partner.get(name, name)) for name in ch_names]
    return X[:, order], 1 - y


def _montages() -> list[tuple]:
    partner = {"C3": "C4", "C4": "C3", "CP1": "CP2", "CP2": "CP1"}
    X, y = np.random.default_rng(0).normal(size=(4, 5, 6)), np.array([0, 1, 1, 1])
    orders = ["C3 Cz C4 CP1 CP2", "Cz CP2 C3 CP1 C4"]
    return [(X, y, names.split(), partner) for names in orders]


MIRROR = Exercise(
    mirror,
    _montages,
    hint="For each name, find the position of partner.get(name, name) in ch_names. Index the "
    "channel axis with that list. Then think about which hand the new trial belongs to.",
    same=lambda got, expected: len(got) == 2 and all(map(close, got, expected)),
    mistakes={
        lambda X, y, *names: (mirror(X, y, *names)[0], y): (
            "You kept the label. The mirror image of a left-hand trial is a right-hand trial."
        ),
        lambda X, y, *names: (X, 1 - y): "You swapped the label but not the hemispheres.",
        lambda X, y, *names: (X[:, ::-1], 1 - y): (
            "Reversing the list of channels is no mirror. Pair them by name."
        ),
        lambda X, y, *names: (mirror(X, y, *names)[0], y[::-1]): (
            "You reversed the order of the labels. Turn each 0 into 1 and each 1 into 0."
        ),
    },
)

CALIBRATION_SECONDS = Question(
    246,
    explanation="All 30 trials cost 8.2 s each. The person sits through the unlabelled ones too.",
    hint="Count every trial that the person must sit through. There are two classes.",
    mistakes={
        82: "That counts the labelled trials alone. The unlabelled ones take as long to record.",
        41: "That is five trials: one class, and none of the unlabelled trials.",
        205: "Five labels a class are ten labelled trials.",
        4.1: "Right in minutes; give it in seconds.",
    },
)
