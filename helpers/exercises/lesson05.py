"""Exercises of lesson 5: auditing a split by session, and recentring as a live decoder must."""

import numpy as np
import pandas as pd
from pyriemann.geometry.base import invsqrtm
from pyriemann.geometry.mean import mean_riemann

from helpers.course.exercise import Exercise


def shares_a_session(train: pd.DataFrame, test: pd.DataFrame) -> bool:
    return not train.merge(test, on=["subject", "session"]).empty


def _splits() -> list[tuple]:
    sides = [  # each trial as (subject, session, run)
        ([(1, 1, 1), (1, 2, 1)], [(1, 3, 1)]),
        ([(1, 1, 1), (1, 2, 1)], [(1, 3, 1), (1, 2, 2)]),
        ([(1, 1, 1), (2, 1, 1)], [(3, 1, 1)]),
        ([(1, 1, 1), (2, 2, 1)], [(1, 2, 1), (2, 1, 1)]),
        ([(1, 1, 1), (2, 2, 1)], [(2, 2, 1)]),
    ]
    columns = ["subject", "session", "run"]
    return [tuple(pd.DataFrame(rows, columns=columns) for rows in split) for split in sides]


def _overlap(train: pd.DataFrame, test: pd.DataFrame, *columns: str) -> bool:
    return not train.merge(test, on=list(columns)).empty


SHARES_A_SESSION = Exercise(
    shares_a_session,
    _splits,
    hint="A sitting is a (subject, session) pair. Make a set of those pairs for each side, with zip.",
    mistakes={
        lambda a, b: _overlap(a, b, "subject"): (
            "That is the false alarm: it flags a person who is on both sides on different days."
        ),
        lambda a, b: _overlap(a, b, "session"): (
            "One person's session 1 is not another's. Compare subject and session together."
        ),
        lambda a, b: _overlap(a, b, "subject") and _overlap(a, b, "session"): (
            "You compared subjects and sessions separately. Compare them as pairs."
        ),
        lambda a, b: _overlap(a, b, "subject", "session", "run"): (
            "Two runs of one sitting share a cap position, so leave the run out of the comparison."
        ),
        lambda a, b: not shares_a_session(a, b): "The wrong way round: give True for a leak.",
    },
)


def trains_on_future(train: np.ndarray, test: np.ndarray) -> bool:
    return train.max() > test.min()


def _folds() -> list[tuple]:
    folds = [
        ([0, 1, 2, 3], [4, 5]),
        ([2, 3, 4, 5], [0, 1]),
        ([0, 1, 4, 5], [2, 3]),
        ([0, 1, 3], [2, 4, 5]),
        ([5, 0, 1], [3, 2]),
    ]
    return [(np.array(train), np.array(test)) for train, test in folds]


TRAINS_ON_FUTURE = Exercise(
    trains_on_future,
    _folds,
    hint="Only two trials matter: the latest of the training trials and the earliest test trial.",
    mistakes={
        lambda train, test: train.min() > test.max(): (
            "That asks whether all of the training comes later. One later trial is enough."
        ),
        lambda train, test: train.max() > test.max(): (
            "A training trial in the midst of the test trials is in the future of the first ones."
        ),
        lambda train, test: train[-1] > test[0]: (
            "A splitter may shuffle its row numbers, so the last need not be the latest."
        ),
        lambda train, test: train.max() < test.min(): (
            "The wrong way round: give True for a fold that could not have happened."
        ),
    },
)


def recentre_live(covs: np.ndarray, n: int) -> np.ndarray:
    whitening = invsqrtm(covs[:n].mean(axis=0))
    return whitening @ covs[n:] @ whitening


def _days() -> list[tuple]:
    signals = np.random.default_rng(0).normal(size=(9, 3, 12)).cumsum(axis=1)
    return [(signals @ signals.mT, n) for n in (2, 5)]


def _between(matrix: np.ndarray, covs: np.ndarray) -> np.ndarray:
    return matrix @ covs @ matrix


RECENTRE_LIVE = Exercise(
    recentre_live,
    _days,
    hint="Average covs[:n], take invsqrtm of that, and multiply covs[n:] by it on both sides with @.",
    mistakes={
        lambda c, n: _between(invsqrtm(c.mean(axis=0)), c[n:]): (
            "Your mean is of the whole day, test trials included. Use the first n alone."
        ),
        lambda c, n: _between(invsqrtm(c[n:].mean(axis=0)), c[n:]): (
            "Your mean is of the test trials, which a live decoder has not seen yet."
        ),
        lambda c, n: _between(invsqrtm(c[:n].mean(axis=0)), c): (
            "Leave out the first n trials: they shaped the mean, so they cannot be tested on."
        ),
        lambda c, n: _between(invsqrtm(mean_riemann(c[:n])), c[n:]): (
            "That is Riemannian recentring, and sound. Here, use the ordinary average."
        ),
        lambda c, n: _between(np.linalg.inv(c[:n].mean(axis=0)), c[n:]): (
            "The matrix acts twice, so it must be the inverse square root, not the inverse."
        ),
        lambda c, n: invsqrtm(c[:n].mean(axis=0)) @ c[n:]: "Multiply from the right as well.",
        lambda c, n: invsqrtm(c[:n].mean(axis=0)) ** 2 * c[n:]: (
            "* multiplies entry by entry. The matrix product is @."
        ),
        lambda c, n: c[n:] - c[:n].mean(axis=0): (
            "Subtracting can leave negative powers. Drift multiplies, so divide it out."
        ),
    },
)
