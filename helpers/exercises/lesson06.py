"""Exercises of lesson 6: scalp patterns, label order, and what could foretell a cue."""

import numpy as np
from numpy.typing import ArrayLike

from helpers.course.exercise import Exercise, Question, close


def pattern(X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.cov(X, rowvar=False) @ weights


def _classifiers() -> list[tuple]:
    rng = np.random.default_rng(0)
    return [
        (rng.normal(1, 1, (30, n)) @ rng.normal(size=(n, n)), rng.normal(size=n)) for n in (3, 6)
    ]


def _same_direction(got: ArrayLike, expected: ArrayLike) -> bool:
    arrays = [np.asarray(vector, dtype=float) for vector in (got, expected)]
    return close(*(array / (np.linalg.norm(array) or 1) for array in arrays))


PATTERN = Exercise(
    pattern,
    _classifiers,
    hint="The covariance of X with X @ weights is the channels' covariance matrix times the weights.",
    mistakes={
        lambda X, w: w: "Those are the weights themselves: the filter.",
        lambda X, w: X.T @ X @ w: "Subtract each channel's mean first; np.cov does it for you.",
        lambda X, w: X.var(axis=0) * w: (
            "You used each channel's own variance alone. The pattern needs the covariances too."
        ),
        lambda X, w: pattern(X, w) / X.std(axis=0): (
            "That is the correlation, which hides how large the signal is at each channel."
        ),
        lambda X, w: np.linalg.solve(np.cov(X.T), w): (
            "The inverse leads from a pattern to a filter. Multiply by the covariance itself."
        ),
    },
    same=_same_direction,
)


def switch_rate(y: np.ndarray, runs: np.ndarray) -> float:
    same_run = runs[1:] == runs[:-1]
    return (y[1:] != y[:-1])[same_run].mean()


def _designs() -> list[tuple]:
    designs = [
        ([0, 1, 1, 0, 1, 1, 0, 1], [1, 1, 1, 1, 1, 2, 2, 2]),
        ([0, 0, 0, 2, 1, 1, 2, 2, 2], [4, 4, 4, 4, 8, 8, 8, 8, 8]),
    ]
    return [(np.array(y), np.array(runs)) for y, runs in designs]


SWITCH_RATE = Exercise(
    switch_rate,
    _designs,
    hint="Compare y[1:] with y[:-1], and keep the places where runs[1:] equals runs[:-1].",
    mistakes={
        lambda y, runs: np.mean(y[1:] != y[:-1]): (
            "You compared a run's first trial with the last one of the run before."
        ),
        lambda y, runs: np.sum((y[1:] != y[:-1]) & (runs[1:] == runs[:-1])) / len(y): (
            "Divide by the number of trials that have a last label, not by all of them."
        ),
        lambda y, runs: np.mean((y[1:] != y[:-1]) & (runs[1:] == runs[:-1])): (
            "A run's first trial counts as no switch here. Leave it out of the mean altogether."
        ),
        lambda y, runs: np.mean([np.mean(np.diff(y[runs == r]) != 0) for r in set(runs)]): (
            "You averaged the runs' rates, so a short run counts as much as a long one. Pool them."
        ),
        lambda y, runs: np.abs(np.diff(y))[np.diff(runs) == 0].mean(): (
            "With three classes, a step from 0 to 2 is still one switch. Compare with !=."
        ),
        lambda y, runs: 1 - switch_rate(y, runs): "That is the share of repeats, not of switches.",
    },
)

WHICH_CUE = Question(
    "second",
    "Only the second cue follows from the past. The first is a coin toss, which neither a trace of "
    "the last trial nor anticipation can foretell.",
    hint="Both suspects work from the last label. For which cue does that say anything?",
    mistakes={
        "first": "The first cue of a pair is a coin toss, whatever came before it.",
        "both": "A trace of the last trial precedes both, but only one of them follows from it.",
    },
)
