"""Exercises of lesson 3: the binomial threshold, a permutation p-value, and the corrected t."""

import numpy as np
from scipy import stats

from helpers.course.exercise import Exercise, Question


def needed_correct(n_trials: int, n_classes: int, alpha: float) -> int:
    k = np.arange(n_trials + 1)
    at_least_k = stats.binom.sf(k - 1, n_trials, 1 / n_classes)
    return k[at_least_k <= alpha].min()


NEEDED_CORRECT = Exercise(
    needed_correct,
    lambda: [(15, 2, 0.05), (45, 2, 0.01), (144, 2, 0.001), (288, 4, 0.05), (30, 3, 0.05)],
    hint="stats.binom.sf(k - 1, n, p) is the chance of k or more. Find the first k where it is "
    "at most alpha.",
    mistakes={
        lambda n, c, alpha: needed_correct(n, c, alpha) - 1: (
            "One too few: that is the largest count that is not significant. sf(k) and isf are "
            "about more than k, not k or more."
        ),
        lambda n, c, alpha: needed_correct(n, 2, alpha): (
            "You took chance to be one half. With n_classes it is 1 / n_classes."
        ),
        lambda n, c, alpha: needed_correct(n, c, alpha / 2): (
            "That is a two-sided test. Here only a high score counts, so use all of alpha."
        ),
        lambda n, c, alpha: needed_correct(n, c, alpha) / n: "Give a count of trials, not a share.",
    },
)


def p_value(score: float, null: np.ndarray) -> float:
    return (1 + np.sum(null >= score)) / (1 + len(null))


def _nulls() -> list[tuple]:
    null = np.random.default_rng(0).binomial(16, 0.5, 99) / 16
    return [(0.625, null), (1.0, null), (0.5, null[:19])]


P_VALUE = Exercise(
    p_value,
    _nulls,
    hint="Count the shuffles that score at least as high. Add one to that count and to the total.",
    mistakes={
        lambda score, null: np.mean(null >= score): (
            "That can be 0, which no number of shuffles can show. Count the real labels too."
        ),
        lambda score, null: (1 + np.sum(null > score)) / (1 + len(null)): (
            "A tie does as well as you did, and with few trials ties are common. Use >=."
        ),
        lambda score, null: np.mean(null > score): "Count ties, and count the real labels too.",
        lambda score, null: (1 + np.sum(null >= score)) / len(null): (
            "The real labels belong in the total as well."
        ),
        lambda score, null: p_value(-score, -null): "You counted the shuffles that do worse.",
    },
)


def corrected_t(differences: np.ndarray, n_train: int, n_test: int) -> float:
    variance = differences.var(ddof=1) * (1 / len(differences) + n_test / n_train)
    return differences.mean() / np.sqrt(variance)


def _differences() -> list[tuple]:
    rng = np.random.default_rng(0)
    return [(rng.normal(0.05, 0.1, 10), 36, 9), (rng.normal(-0.05, 0.1, 6), 30, 15)]


CORRECTED_T = Exercise(
    corrected_t,
    _differences,
    hint="Multiply differences.var(ddof=1) by the bracket, take the root, and divide the mean by it.",
    mistakes={
        lambda d, train, test: corrected_t(d, train, 0): (
            "That is the naive t. The term n_test / n_train is missing."
        ),
        lambda d, train, test: corrected_t(d, test, train): "n_train and n_test are swapped.",
        lambda d, train, test: corrected_t(d, train + test, test): (
            "Divide n_test by the training trials alone, not by all trials."
        ),
        lambda d, train, test: corrected_t(d, train, test) * np.sqrt(len(d) / (len(d) - 1)): (
            "Nearly. NumPy's variance divides by J unless you pass ddof=1."
        ),
    },
)

HALF_THE_GAIN = Question(
    4,
    "The error of a mean falls with the root of the number of people, so half the gain takes about "
    "four times as many.",
    "The standard error is the spread divided by the square root of the number of people.",
    mistakes={
        2: "Twice the people shrinks the error only by the square root of two.",
        0.5: "A smaller gain is harder to see, so it takes more people.",
    },
)
