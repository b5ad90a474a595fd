"""Exercises of lesson 4: alignment, the mirror, a time shift, and the cost in a person's time."""

from typing import Any

import numpy as np
import torch
from pyriemann.estimation import Covariances
from pyriemann.geometry.base import invsqrtm, sqrtm
from scipy.linalg import fractional_matrix_power
from torch import Tensor

from helpers.course.exercise import Exercise
from helpers.course.question import Question
from helpers.course.quiz import Quiz, QuizQuestion


def align(X: np.ndarray, pool: np.ndarray) -> np.ndarray:
    centre = np.mean([np.cov(trial) for trial in pool], axis=0)
    return invsqrtm(centre) @ X


def _centre(X: np.ndarray) -> np.ndarray:
    return np.mean([np.cov(trial) for trial in X], axis=0)


def _test_and_pool(rng: np.random.Generator) -> tuple:
    """Long trials of unequal power, so that estimators agree and sets of trials do not."""
    n_chans = rng.integers(2, 5)
    mixing = np.eye(n_chans) + 0.4 * rng.random((n_chans, n_chans))

    def trials(n_trials: Any) -> np.ndarray:
        gains = rng.uniform(5, 15, (n_trials, n_chans, 1))
        return mixing @ (gains * rng.standard_normal((n_trials, n_chans, 4000)))

    return trials(rng.integers(1, 4)), trials(rng.integers(2, 6))


def _same_alignment(got: Any, expected: np.ndarray) -> bool:
    """Close enough for any estimator of covariance, with or without shrinkage."""
    error = np.linalg.norm(got - expected) / np.linalg.norm(expected)
    return np.shape(got) == expected.shape and bool(error < 0.02)


ALIGN = Exercise(
    align,
    _test_and_pool,
    hint="Average np.cov(trial) over the pool, take invsqrtm of that, and multiply with @ X.",
    same=_same_alignment,
    mistakes={
        lambda X, _: align(X, X): (
            "You took the centre from X. Those are the test trials: only the pool may shape it."
        ),
        lambda X, pool: align(X, np.concatenate([X, pool])): (
            "You let X into the centre. Those are the test trials: use the pool alone."
        ),
        lambda X, _: np.array([align(trial, trial[None]) for trial in X]): (
            "You whitened each trial by its own covariance. That makes all trials alike, and "
            "erases the difference between the classes. Use one matrix for the whole person."
        ),
        lambda X, pool: np.linalg.inv(_centre(pool)) @ X: (
            "That is the inverse. Covariance is a square, so the signal needs its inverse root."
        ),
        lambda X, pool: sqrtm(_centre(pool)) @ X: "That is the root; you need the inverse root.",
        lambda X, pool: X / pool.std(axis=(0, 2), keepdims=True): (
            "You scaled each channel, but the channels still move together. Use the whole matrix."
        ),
        lambda X, pool: np.linalg.inv(np.linalg.cholesky(_centre(pool))) @ X: (
            "A Cholesky factor whitens too, but it also turns the channels, and differently for "
            "each person. The symmetric root keeps C3 as close to C3 as can be."
        ),
    },
    also_right=[
        lambda X, pool: invsqrtm(Covariances("oas").transform(pool).mean(axis=0)) @ X,
        lambda X, pool: fractional_matrix_power(np.cov(np.hstack(pool)), -0.5) @ X,
    ],
    n_cases=12,
)


def mirror(X: np.ndarray, y: np.ndarray, ch_names: list, partner: dict) -> tuple:
    order = [ch_names.index(partner.get(name, name)) for name in ch_names]
    return X[:, order], 1 - y


def _montage(rng: np.random.Generator) -> tuple:
    pairs = [("C3", "C4"), ("CP1", "CP2"), ("FC5", "FC6")][: rng.integers(1, 4)]
    partner = dict(pairs) | {right: left for left, right in pairs}
    names = rng.permutation([*partner, *["Cz", "CPz"][: rng.integers(3)]]).tolist()
    y = rng.integers(2, size=rng.integers(1, 6))
    return rng.integers(10, size=(len(y), len(names), 2)).astype(float), y, names, partner


MIRROR = Exercise(
    mirror,
    _montage,
    hint="For each name, find the position of partner.get(name, name) in ch_names. Index the "
    "channel axis with that list. Then think about which hand the new trial belongs to.",
    mistakes={
        lambda X, y, *names: (mirror(X, y, *names)[0], y): (
            "You kept the label. The mirror image of a left-hand trial is a right-hand trial."
        ),
        lambda X, y, *_: (X, 1 - y): "You swapped the label but not the hemispheres.",
        lambda X, y, *_: (X[:, ::-1], 1 - y): (
            "Reversing the list of channels is no mirror. Pair them by name."
        ),
        lambda X, y, *names: (mirror(X, y, *names)[0], y[::-1]): (
            "You reversed the order of the labels. Turn each 0 into 1 and each 1 into 0."
        ),
    },
    also_right=[
        lambda X, y, names, partner: (
            np.stack([X[:, names.index(partner.get(name) or name)] for name in names], axis=1),
            np.where(y == 0, 1, 0),
        )
    ],
)


def delay(X: Tensor, samples: int) -> Tensor:
    delayed = torch.zeros_like(X)
    delayed[..., samples:] = X[..., : X.shape[-1] - samples]
    return delayed


def _batch(rng: np.random.Generator) -> tuple:
    shape = rng.integers(1, 4), rng.integers(1, 4), rng.integers(3, 9)
    return torch.tensor(rng.integers(1, 10, shape)).float(), int(rng.integers(shape[-1]))


DELAY = Exercise(
    delay,
    _batch,
    hint="Start from torch.zeros_like(X), and copy all but the end of X into it. Mind samples = 0.",
    mistakes={
        lambda X, n: X.roll(n, -1): (
            "Rolling wraps the end of the trial round to its start, where it never happened."
        ),
        lambda X, n: delay(X.flip(-1), n).flip(-1): "That moves the trial earlier, not later.",
        lambda X, n: X * (torch.arange(X.shape[-1]) >= n): (
            "You blanked the start but moved nothing."
        ),
        lambda X, n: X.roll(n): "Without an axis, rolling spills each channel into the next.",
        lambda X, n: delay(X, n) * (n > 0): "A delay of 0 should leave the trial as it is.",
    },
    also_right=[lambda X, n: torch.nn.functional.pad(X, (n, 0))[..., : X.shape[-1]]],
)

CALIBRATION_SECONDS = Question(
    300,
    explanation="All 30 trials cost 10 s each. The person sits through the unlabelled ones too.",
    hint="Count every trial that the person must sit through. There are two classes.",
    mistakes={
        100: "That counts the labelled trials alone. The unlabelled ones take as long to record.",
        50: "That is five trials: one class, and none of the unlabelled trials.",
        250: "Five labels a class are ten labelled trials.",
        5: "Right in minutes; give it in seconds.",
    },
)

QUIZ = Quiz(
    QuizQuestion(
        "Which of these differences between two people can recentring remove?",
        right="One person's signals are twice as large",
        because="That changes their mean covariance, which recentring divides out.",
        wrong={
            "One person's C3 and C4 cables are swapped": "The mean becomes the identity either "
            "way, and the classes still lie in the wrong directions.",
            "One person imagines nothing": "No transformation makes a difference between "
            "classes where there is none.",
        },
    ),
    QuizQuestion(
        "With 40 labels a class, borrowing leads own labels by 0.2 points (interval -2 to +2.4). "
        "With a margin of 5 points, have own labels caught up?",
        right="Yes: the interval rules out a lead as large as the margin",
        because="A tie is a matter of the interval, whichever mean happens to be higher.",
        wrong={
            "No: their mean is still lower": "By that rule, two equal methods would fail to "
            "match half of the time.",
            "We cannot tell: the interval includes zero": "That would be so if it also reached "
            "past the margin. This one is narrow.",
        },
    ),
    QuizQuestion(
        "Why can a new classifier on frozen features do worse than the network that used no labels?",
        right="It throws away the pretrained head",
        because="The head knew which features mean which class. Ten trials cannot teach that again.",
        wrong={
            "The labels damage the trunk": "The trunk is frozen, so it does not change.",
            "Frozen features hold nothing about the class": "The zero-shot network reads the "
            "very same features.",
        },
    ),
    QuizQuestion(
        "A network decodes people whom it has never met. What follows?",
        right="Something that goes with the class is shared between people",
        because="It may be the imagery, or the response to the cue, or the eyes.",
        wrong={
            "It reads the motor cortex": "Everyone also saw the same cue, and that transfers too.",
            "Its spatial filters show where imagery happens": "A filter's weights also serve to "
            "cancel noise, so they are no map of the source.",
        },
    ),
)
