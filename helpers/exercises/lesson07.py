"""Exercises of lesson 7: pseudo-labels, suspect labels, label smoothing and the power rule."""

import numpy as np

from helpers.course.exercise import Exercise


def pseudo_labels(probabilities: np.ndarray, threshold: float) -> np.ndarray:
    confident = probabilities.max(axis=1) > threshold
    return np.where(confident, probabilities.argmax(axis=1), -1)


def _probabilities() -> np.ndarray:
    right = np.array([0.04, 0.93, 0.55, 0.28, 0.67, 0.43, 0.83, 0.14])
    return np.column_stack([1 - right, right])


PSEUDO_LABELS = Exercise(
    pseudo_labels,
    lambda: [(_probabilities(), 0.6), (_probabilities(), 0.9)],
    hint="Along axis 1, argmax is the guess and max its confidence. np.where chooses by a mask.",
    mistakes={
        lambda p, t: p.argmax(axis=1): "You adopted every guess. Give -1 to the doubtful ones.",
        lambda p, t: np.where(p[:, 1] > t, 1, -1): (
            "Only right-hand guesses are adopted. A confident 'left' counts too."
        ),
        lambda p, t: (p[:, 1] > t).astype(int): (
            "The doubtful trials became 0, which means 'left'. Give them -1."
        ),
        lambda p, t: np.where(p.max(axis=1) > t, -1, p.argmax(axis=1)): (
            "You kept the doubtful guesses and dropped the confident ones."
        ),
        lambda p, t: p.argmax(axis=1)[p.max(axis=1) > t]: (
            "Keep a place for every trial, with -1 for the doubtful ones."
        ),
    },
)


def suspects(probabilities: np.ndarray, labels: np.ndarray, n: int) -> np.ndarray:
    belief = probabilities[np.arange(len(labels)), labels]
    return np.argsort(belief)[:n]


SUSPECTS = Exercise(
    suspects,
    lambda: [(_probabilities(), np.array([1, 1, 1, 0, 0, 0, 0, 0]), n) for n in (2, 3)],
    hint="probabilities[np.arange(len(labels)), labels] is the belief in each given label. Sort it.",
    mistakes={
        lambda p, y, n: suspects(p, 1 - y, n): (
            "Those are the labels that the decoder believes most. Take the other end."
        ),
        lambda p, y, n: np.argsort(p.max(axis=1))[:n]: (
            "Those are the trials it is unsure of. A suspect is one where it is sure, and disagrees."
        ),
        lambda p, y, n: np.argsort(p[:, 1])[:n]: (
            "You sorted by the probability of 'right'. Use that of each trial's own label."
        ),
        lambda p, y, n: np.sort(p[np.arange(len(y)), y])[:n]: (
            "Those are the probabilities. Give the trials' positions, with np.argsort."
        ),
    },
    same=lambda got, expected: sorted(got) == sorted(expected),
)


def smooth(labels: np.ndarray, amount: float) -> np.ndarray:
    return (1 - amount) * np.eye(2)[labels] + amount / 2


SMOOTH = Exercise(
    smooth,
    lambda: [(np.array([0, 1, 1]), amount) for amount in (0.2, 0.5)],
    hint="np.eye(2)[labels] gives rows of [1, 0] or [0, 1]. Shrink those, then share out the rest.",
    mistakes={
        lambda y, a: smooth(y, 2 * a): (
            "You gave the whole amount to the other class. Share it equally between both."
        ),
        lambda y, a: smooth(y, a) - a / 2: "You took the amount away, but did not share it out.",
        lambda y, a: (
            smooth(y, a) + a / 2
        ): "Each row must sum to 1: each class gets half the amount.",
        lambda y, a: smooth(1 - y, a): "The columns are swapped. Column 0 belongs to label 0.",
    },
)


def power_rule(c3: np.ndarray, c4: np.ndarray) -> np.ndarray:
    ratio = c4.var(axis=-1) / c3.var(axis=-1)
    return (ratio > np.median(ratio)).astype(int)


def _hand_areas() -> list[tuple]:
    rng = np.random.default_rng(0)
    c3, c4 = rng.lognormal(0, 0.5, (2, 40, 1)) * rng.standard_normal((2, 40, 200))
    return [(c3, 2 * c4), (3 * c3, c4)]


def _above_median(values: np.ndarray) -> np.ndarray:
    return values > np.median(values)


POWER_RULE = Exercise(
    power_rule,
    _hand_areas,
    hint="Power is .var(axis=-1). The right hand quietens C3, so it raises C4 divided by C3.",
    mistakes={
        lambda c3, c4: power_rule(c4, c3): (
            "The sides are swapped. Each hand quietens the opposite hemisphere, and C3 is on the left."
        ),
        lambda c3, c4: c4.var(axis=-1) > c3.var(axis=-1): (
            "One electrode may always be the louder. Compare the ratio with its median, not with 1."
        ),
        lambda c3, c4: _above_median(c4.var(axis=-1) - c3.var(axis=-1)): (
            "You subtracted the powers, so the louder electrode decides. Divide them."
        ),
        lambda c3, c4: _above_median(c4.mean(axis=-1) / c3.mean(axis=-1)): (
            "The mean of a filtered signal is near zero. Its power is its variance."
        ),
    },
)
