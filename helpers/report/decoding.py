"""`Result`: a decoder's score under a design, and tests of several results at once."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import stats
from sklearn.pipeline import Pipeline

from helpers.data.trials import Trials
from helpers.evaluation.metrics import recalls
from helpers.evaluation.permutation import permutation_p, permutation_test
from helpers.evaluation.statistics import Estimate, estimate
from helpers.report.design import Design
from helpers.report.plan import N_PERMUTATIONS

Key = TypeVar("Key", bound=Hashable)


class Score(NamedTuple):
    """A balanced accuracy and its 95% interval."""

    accuracy: float
    low: float
    high: float

    def __str__(self) -> str:
        if self.low <= 0 and self.high >= 1:
            return f"{self.accuracy:.0%} (too few people for an interval)"
        return f"{self.accuracy:.0%} (95% interval {self.low:.0%} to {self.high:.0%})"


@dataclass(frozen=True)
class Result:
    """A `score`, and the test's `statistic` with the real labels and in each shuffle (`null`).

    `each` holds the accuracy within each class of a person, or of each person in a group.
    """

    score: Score
    statistic: float
    null: np.ndarray
    n_trials: int
    each: np.ndarray

    @property
    def p_value(self) -> float:
        """One-sided, or NaN where no shuffle is fair."""
        return permutation_p(self.statistic, self.null) if len(self.null) else np.nan


def with_interval(accuracy: float, n_independent: float) -> Score:
    """Add Wilson's interval for `n_independent` trials."""
    n, z = n_independent, stats.norm.ppf(0.975)
    centre = (accuracy * n + z**2 / 2) / (n + z**2)
    margin = z * np.sqrt(max(n * accuracy * (1 - accuracy), 0) + z**2 / 4) / (n + z**2)
    return Score(float(accuracy), max(float(centre - margin), 0), min(float(centre + margin), 1))


def mean_score(accuracies: Sequence[float]) -> Score:
    """The mean of one accuracy a person, with its interval over people."""
    return Score(*estimate(accuracies, bounds=(0, 1))[:3])


def difference(first: Score, second: Score) -> Estimate:
    """`first` minus `second`, with Newcombe's interval. It errs wide where they share trials."""
    gap = first.accuracy - second.accuracy
    below = np.hypot(first.accuracy - first.low, second.high - second.accuracy)
    above = np.hypot(first.high - first.accuracy, second.accuracy - second.low)
    return Estimate(gap, float(gap - below), float(gap + above), 1)


def decode(
    model: Pipeline,
    trials: Trials,
    design: Design,
    scoring: str = "balanced_accuracy",
    n_permutations: int = N_PERMUTATIONS,
    random_state: int = 0,
) -> Result:
    """Hold out each fold of `design` in turn, with the real labels and with shuffles of them."""
    used, shuffle = design.folded(trials), design.shuffle
    rng = np.random.default_rng(random_state)
    shuffles = used.y[None] if shuffle is None else shuffle.draw(used.y, n_permutations, rng)
    test = permutation_test(model, used.X, used.y, design.folds, shuffles=shuffles, scoring=scoring)
    each = np.asarray(recalls(used.y, test.predictions, len(used.classes)))
    null = np.empty(0) if shuffle is None else test.null
    score = with_interval(each.mean(), design.n_independent)
    return Result(score, test.score, null, len(used), each)


def pooled(people: Sequence[Result]) -> Result:
    """The mean of several people's results, tested against the means of their shuffles."""
    n_shuffles = min(len(result.null) for result in people)
    accuracies = [result.score.accuracy for result in people]
    return Result(
        mean_score(accuracies),
        float(np.mean([result.statistic for result in people])),
        np.mean([result.null[:n_shuffles] for result in people], axis=0),
        sum(result.n_trials for result in people),
        np.array(accuracies),
    )


def best_of(results: Mapping[Key, Result]) -> tuple[Key, float]:
    """The result that stands out most, and a p-value that allows for having looked at them all.

    Each shuffle, too, is allowed its best. The results must come from the same shuffles.
    """
    table = np.array([np.r_[result.statistic, result.null] for result in results.values()])
    spread = np.maximum(table.std(axis=1, keepdims=True), 1e-9)
    z = (table - table.mean(axis=1, keepdims=True)) / spread
    best = z.max(axis=0)
    return list(results)[z[:, 0].argmax()], permutation_p(best[0], best[1:])
