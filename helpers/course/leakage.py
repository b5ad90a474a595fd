"""Rerun a whole analysis on shuffled labels, where an honest one has nothing to find."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.evaluation.shuffles import shuffle_within
from helpers.evaluation.statistics import estimate
from helpers.progress import progress as progress_bar

Analysis = Callable[[np.ndarray, np.ndarray, np.ndarray], float]


class LeakCheck(NamedTuple):
    """An analysis's `scores` on shuffled labels, and the `chance` that they should not beat."""

    scores: np.ndarray
    chance: float

    @property
    def flagged(self) -> bool:
        """Whether the whole 95% interval of the mean score lies above chance."""
        return estimate(self.scores, (0, 1)).low > self.chance + 1e-9

    def __repr__(self) -> str:
        mean, low, high, n = estimate(self.scores, (0, 1))
        return (
            f"{'LEAK' if self.flagged else 'no leak seen'}. On shuffled labels it scores "
            f"{mean:.2f} (95% interval {low:.2f} to {high:.2f}, {n} shuffles), where an honest "
            f"analysis averages at most {self.chance:.2f}."
        )


def check_for_leaks(
    analysis: Analysis,
    X: np.ndarray,
    y: ArrayLike,
    runs: ArrayLike,
    *,
    n_permutations: int = 20,
    chance: float | None = None,
    random_state: int = 0,
    progress: bool = True,
) -> LeakCheck:
    """Call ``analysis(X, shuffled_y, runs)`` again and again, and flag a score that stays high.

    It sees held-out labels that reach the model inside `analysis`. It cannot see steps that use
    no labels, windows or copies made before `X`, choices made by hand, or confounds.

    Parameters
    ----------
    analysis : callable
        Everything from the trials to one score between 0 and 1.
    X : ndarray, shape (trials, ...)
    y, runs : array-like, shape (trials,)
        Labels are shuffled within runs.
    chance : float, optional
        By default, the accuracy of naming each run's commonest class. Give 0.5 for AUC, and one
        over the number of classes for balanced accuracy.
    """
    X, y, runs = np.asarray(X), np.asarray(y), np.asarray(runs)
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} trials, but y has {len(y)}.")
    if n_permutations < 5:
        raise ValueError(f"n_permutations must be at least 5, got {n_permutations}.")
    shuffles, scores = shuffle_within(y, runs, n_permutations, random_state), []
    for labels in progress_bar(shuffles, "Shuffling", disable=not progress):
        score = analysis(X.copy(), labels, runs.copy())
        if not isinstance(score, float | int | np.number) or not 0 <= score <= 1:
            raise ValueError(f"The analysis must return one score from 0 to 1, got {score!r}.")
        scores.append(score)
    if chance is None:
        counts = pd.crosstab(runs, y)
        commonest, sizes = counts.max(axis=1), counts.sum(axis=1)
        # The analysis may pool its trials or average its runs, so allow for both.
        chance = max(commonest.sum() / sizes.sum(), (commonest / sizes).mean())
    return LeakCheck(np.array(scores, dtype=float), float(chance))
