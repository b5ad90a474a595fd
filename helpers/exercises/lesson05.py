"""Exercises of lesson 5: auditing a split by session, a cautious centre, and a live filter."""

from typing import Any

import numpy as np
import pandas as pd
from pyriemann.geometry.base import invsqrtm
from scipy import linalg, signal

from helpers.course.exercise import Exercise
from helpers.course.quiz import Quiz, QuizQuestion


def shares_a_session(train: pd.DataFrame, test: pd.DataFrame) -> bool:
    return not train.merge(test, on=["subject", "session"]).empty


def _metadata(rows: Any) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["subject", "session", "run"])


def _two_sides(rng: np.random.Generator) -> tuple:
    return tuple(_metadata(rng.integers(1, 4, (rng.integers(1, 5), 3))) for _ in range(2))


def _overlap(train: pd.DataFrame, test: pd.DataFrame, *columns: str) -> bool:
    return not train.merge(test, on=list(columns)).empty


SHARES_A_SESSION = Exercise(
    shares_a_session,
    _two_sides,
    hint="A sitting is a (subject, session) pair. Make a set of those pairs for each side, with zip.",
    mistakes={
        lambda a, b: _overlap(a, b, "subject"): (
            "That flags a person who is on both sides on different days, which is no leak here."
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
    also_right=[
        lambda a, b: bool(
            set(zip(a.subject, a.session, strict=True))
            & set(zip(b.subject, b.session, strict=True))
        )
    ],
    n_cases=60,
    # Joined as text, person 1's session 11 would be person 11's session 1.
    edge_cases=[(_metadata([[1, 11, 1]]), _metadata([[11, 1, 1]]))],
)


def trains_on_future(train: np.ndarray, test: np.ndarray) -> bool:
    return train.max() > test.min()


def _fold(rng: np.random.Generator) -> tuple:
    rows = rng.permutation(rng.integers(3, 7))
    return tuple(np.split(rows, [rng.integers(1, len(rows))]))


TRAINS_ON_FUTURE = Exercise(
    trains_on_future,
    _fold,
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
        lambda train, test: train.max() > test[0]: (
            "A splitter may shuffle its row numbers, so test[0] need not be the earliest."
        ),
        lambda train, test: train.max() < test.min(): (
            "The wrong way round: give True for a fold that could not have happened."
        ),
    },
    also_right=[lambda train, test: any(row > min(test) for row in train)],
    equivalent=["train.max() > test.min() -> train.max() >= test.min()"],
    n_cases=200,
)


def recentre_later(covs: np.ndarray, n: int, yesterday: np.ndarray, k: float) -> np.ndarray:
    centre = (k * yesterday + covs[:n].sum(axis=0)) / (k + n)
    whitening = invsqrtm(centre)
    return whitening @ covs[n:] @ whitening


def _morning(rng: np.random.Generator) -> tuple:
    n, n_chans = int(rng.integers(1, 6)), rng.integers(2, 5)
    signals = rng.normal(size=(n + rng.integers(2, 6), n_chans, 12)).cumsum(axis=1)
    yesterday, *covs = signals @ signals.mT / 12
    return np.array(covs), n, yesterday, int(rng.integers(0, 9))


def _centre(given: np.ndarray, yesterday: np.ndarray, k: float) -> np.ndarray:
    return np.average([yesterday, *given], axis=0, weights=[k, *np.ones(len(given))])


def _on(centre: np.ndarray, covs: np.ndarray, power: float = -0.5) -> np.ndarray:
    whitening = linalg.fractional_matrix_power(centre, power)
    return whitening @ covs @ whitening


RECENTRE_LATER = Exercise(
    recentre_later,
    _morning,
    hint="Add k times yesterday to the sum of covs[:n], and divide by k + n. Take invsqrtm of that, "
    "and multiply covs[n:] by it on both sides with @.",
    mistakes={
        lambda c, n, _y, _k: _on(c[:n].mean(axis=0), c[n:]): (
            "That is the trials' own mean. Count yesterday's centre as k more trials."
        ),
        lambda c, n, y, _k: _on(_centre(c[:n], y, 5), c[n:]): "You always count 5. Use k.",
        lambda c, n, y, k: _on((k * y + c[:n].mean(axis=0)) / (k + n), c[n:]): (
            "Add the sum of the first n trials, not their mean: each of them counts once."
        ),
        lambda c, n, y, k: _on(_centre(c, y, k), c[n:]): (
            "Your centre holds the whole day, test trials included. Use the first n alone."
        ),
        lambda c, n, y, k: _on(_centre(c[:n], y, k), c): (
            "Leave out the first n trials: they shaped the centre."
        ),
        lambda c, n, y, k: _on(_centre(c[:n], y, k), c[n:], -1): (
            "The matrix acts twice, so it must be the inverse square root, not the inverse."
        ),
        lambda c, n, y, k: (
            invsqrtm(_centre(c[:n], y, k)) @ c[n:]
        ): "Multiply from the right as well.",
        lambda c, n, y, k: invsqrtm(_centre(c[:n], y, k)) ** 2 * c[n:]: (
            "* multiplies entry by entry. The matrix product is @."
        ),
        lambda c, n, y, k: c[n:] - _centre(c[:n], y, k): (
            "Subtracting can leave negative powers. Drift multiplies, so divide it out."
        ),
    },
    also_right=[lambda c, n, y, k: _on(_centre(c[:n], y, k), c[n:])],
    n_cases=20,
)


def filter_stream(sos: np.ndarray, chunks: list[np.ndarray]) -> list[np.ndarray]:
    state, filtered = np.zeros((len(sos), 2)), []
    for chunk in chunks:
        output, state = signal.sosfilt(sos, chunk, zi=state)
        filtered.append(output)
    return filtered


def _stream(rng: np.random.Generator) -> tuple:
    band = rng.integers(4, 12), rng.integers(20, 40)
    sos = signal.butter(rng.integers(1, 5), band, "bandpass", fs=160, output="sos")
    return sos, [rng.normal(size=size) for size in rng.integers(1, 9, rng.integers(2, 6))]


def _in_chunks(whole: np.ndarray, chunks: list[np.ndarray]) -> Any:
    return np.split(whole, np.cumsum([len(chunk) for chunk in chunks])[:-1])


FILTER_STREAM = Exercise(
    filter_stream,
    _stream,
    hint="In a loop: output, state = signal.sosfilt(sos, chunk, zi=state). Collect the outputs.",
    mistakes={
        lambda sos, chunks: [signal.sosfilt(sos, chunk) for chunk in chunks]: (
            "Your filter starts afresh on every chunk. Hand each call the state from the one before."
        ),
        lambda sos, chunks: _in_chunks(
            signal.sosfilt(sos, np.concatenate(chunks), zi=signal.sosfilt_zi(sos))[0], chunks
        ): "sosfilt_zi is the state after a constant input of 1. Here, start from zeros.",
    },
    also_right=[
        lambda sos, chunks: _in_chunks(signal.sosfilt(sos, np.concatenate(chunks)), chunks)
    ],
    n_cases=20,
)

QUIZ = Quiz(
    QuizQuestion(
        "You promise that a decoder will work tomorrow. Which score supports that?",
        right="Trained on each session, tested on the next",
        because="It is the only one that a user could have met.",
        wrong={
            "Each session held out in turn": "All but the last of those folds train on later days.",
            "Each run held out in turn": "Then training includes trials from the test's own day.",
        },
    ),
    QuizQuestion(
        "Why can recentring on the morning's first trial alone do harm?",
        right="Its class and its noise are taken for the day's centre",
        because="Every later trial is then measured against that one trial's accidents.",
        wrong={
            "It leaks that trial's label": "Recentring never sees a label.",
            "One trial has no covariance": "It has: a covariance is taken over a trial's samples.",
        },
    ),
    QuizQuestion(
        "An interval over one person's runs shows little loss between days. What may you conclude?",
        right="That this person lost little on those days",
        because="An interval speaks only of the unit that was sampled.",
        wrong={
            "That the P300 does not drift": "That is a claim about people, and there was one.",
            "Nothing: one person gives no interval": "Runs vary too, and can be the unit.",
        },
    ),
    QuizQuestion(
        "The simulator loses about as much overnight as a published dataset. What does that show?",
        right="That it was set to",
        because="A figure that a model was fitted to cannot also test it.",
        wrong={
            "That real drift is a turning cap": "Other mechanisms could be set to lose as much.",
            "That the published figure replicates": "A replication needs new recordings.",
        },
    ),
)
