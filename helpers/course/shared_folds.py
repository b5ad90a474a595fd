"""The t-test for two pipelines' scores on folds that share their trials."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


def t_test(
    differences: ArrayLike, n_train: int, n_test: int, *, corrected: bool = True
) -> np.ndarray:
    """Two-sided p-values for `differences` (..., folds), with Nadeau and Bengio's correction or not.

    `n_train` and `n_test` count the trials of one fold. Folds that all tie show no spread, so theirs
    is taken to be one test trial.
    """
    gaps = np.atleast_1d(np.asarray(differences, dtype=float))
    if (n_folds := gaps.shape[-1]) < 2 or min(n_train, n_test) < 1:
        raise ValueError(
            "The test needs at least 2 folds, each with training and test trials, got "
            f"{n_folds} with {n_train} and {n_test}."
        )
    variance = np.where(np.ptp(gaps, axis=-1) < 1e-9, n_test**-2.0, gaps.var(axis=-1, ddof=1))
    error = np.sqrt(variance * (1 / n_folds + corrected * n_test / n_train))
    return 2 * stats.t.sf(np.abs(gaps.mean(axis=-1)) / error, n_folds - 1)
