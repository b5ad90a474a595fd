"""Exercises of lesson 6: scalp patterns, label order, the eyes, and what could foretell a cue."""

import numpy as np
from numpy.typing import ArrayLike

from helpers.course.exercise import Exercise, close
from helpers.course.question import Question
from helpers.course.quiz import Quiz, QuizQuestion


def pattern(X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.cov(X, rowvar=False) @ weights


def _classifier(rng: np.random.Generator) -> tuple:
    n_trials, n_chans = rng.integers(4, 20), rng.integers(2, 6)
    X = rng.normal(1, 1, (n_trials, n_chans)) @ rng.normal(size=(n_chans, n_chans))
    return X, rng.normal(size=n_chans)


def _same_direction(got: ArrayLike, expected: ArrayLike) -> bool:
    arrays = [np.asarray(vector, dtype=float) for vector in (got, expected)]
    return close(*(array / (np.linalg.norm(array) or 1) for array in arrays))


PATTERN = Exercise(
    pattern,
    _classifier,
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
    also_right=[lambda X, w: (X - X.mean(axis=0)).T @ (X @ w)],
)


def switch_rate(y: np.ndarray, runs: np.ndarray) -> float:
    same_run = runs[1:] == runs[:-1]
    return (y[1:] != y[:-1])[same_run].mean()


def _design(rng: np.random.Generator) -> tuple:
    lengths = rng.integers(2, 8, rng.integers(1, 4))
    runs = np.repeat(rng.permutation([4, 8, 12])[: len(lengths)], lengths)
    return rng.integers(rng.integers(2, 4), size=len(runs)), runs


SWITCH_RATE = Exercise(
    switch_rate,
    _design,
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
    also_right=[
        lambda y, runs: np.concatenate([np.diff(y[runs == r]) != 0 for r in set(runs)]).mean()
    ],
)


def regress_out(X: np.ndarray, eyes: np.ndarray) -> np.ndarray:
    leak = X @ eyes.T @ np.linalg.inv(eyes @ eyes.T)
    return X - leak @ eyes


def _leaky(rng: np.random.Generator) -> tuple:
    n_chans, n_eyes, n_times = rng.integers(1, 5), rng.integers(1, 4), rng.integers(6, 15)
    eyes = rng.normal(size=(n_eyes, n_times)).cumsum(axis=0)
    X = rng.normal(size=(n_chans, n_eyes)) @ eyes + rng.normal(size=(n_chans, n_times))
    return tuple(rows - rows.mean(axis=1, keepdims=True) for rows in (X, eyes))


REGRESS_OUT = Exercise(
    regress_out,
    _leaky,
    hint="B has a row for each channel and a column for each eye channel. Use @, .T and "
    "np.linalg.inv, or let np.linalg.lstsq find it.",
    mistakes={
        lambda X, eyes: X - regress_out(X, eyes): "That is the eyes' part. Subtract it from X.",
        lambda X, eyes: X - X @ eyes.T @ eyes: "B is missing its inverse, which sets its scale.",
        lambda X, eyes: X - X @ eyes.T / np.sum(eyes**2, axis=1) @ eyes: (
            "You fitted each eye channel by itself, so what they share is subtracted more than once."
        ),
        lambda X, eyes: X - eyes.mean(axis=0): (
            "Each channel hears its own share of the eyes. Estimate those shares, B."
        ),
    },
    also_right=[lambda X, eyes: X - np.linalg.lstsq(eyes.T, X.T)[0].T @ eyes],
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

QUIZ = Quiz(
    QuizQuestion(
        "A decoder beats chance on people it never saw, with p < 0.001. What does that show?",
        right="Something in the trials predicts the label",
        because="A split and a p-value guard against leaks and luck. Neither says what is read.",
        wrong={
            "It reads the motor cortex": "A glance at the cue passes the same test.",
            "It will work for a user": "Not if it reads a cue that the user will never be given.",
        },
    ),
    QuizQuestion(
        "The eye channels alone tell the class. What should you do next?",
        right="Regress them out, and score your decoder again",
        because="The alarm is about the recording. The follow-up asks whether your decoder needs them.",
        wrong={
            "Discard the result": "Your decoder may make no use of the eyes.",
            "Drop the frontal channels and move on": "The eyes' field reaches the others too.",
        },
    ),
    QuizQuestion(
        "A channel has a large weight in the filter and none in the pattern. What is it doing?",
        right="Cancelling noise in other channels",
        because="It does not vary with the output, so it holds none of the signal itself.",
        wrong={
            "Lying over the source": "Then it would vary with the output, and show in the pattern.",
            "Nothing": "With a large weight, removing it would change the output.",
        },
    ),
    QuizQuestion(
        "You filter whole runs, cut the second before the cue, and score well. What do you suspect first?",
        right="The filter",
        because="A zero-phase filter carries the response back in time. Cut first, and try again.",
        wrong={
            "Anticipation": "It is possible, but rule out your own analysis first.",
            "A badly chosen window": "Moving it until the control passes would prove nothing.",
        },
    ),
)
