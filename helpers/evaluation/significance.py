"""Correcting many p-values at once, and how many people a comparison takes."""

from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

MOST_PEOPLE = 10**7


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's adjusted p-values, in the order given, shape (tests,).

    Calling those at or below alpha significant keeps the chance of any false alarm within alpha.
    """
    p = np.asarray(p_values, dtype=float)
    if p.ndim != 1 or not ((p >= 0) & (p <= 1)).all():
        raise ValueError(f"Expected a list of p-values from 0 to 1, got {p}.")
    order, adjusted = np.argsort(p), np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def power(gain: float, spread: float, n_people: ArrayLike, alpha: float = 0.05) -> np.ndarray:
    """The chance that a two-sided paired t-test on `n_people` resolves a true `gain`, in its sign.

    `spread` is the standard deviation over people of their differences, in the unit of `gain`.
    """
    n = np.asarray(n_people)
    if not (spread > 0 and np.isfinite(gain) and 0 < alpha < 1 and (n >= 2).all()):
        raise ValueError(
            "Power needs a finite gain, a spread above 0, two or more people and alpha between "
            f"0 and 1, got {gain}, {spread}, {n} and {alpha}."
        )
    return stats.nct.sf(stats.t.isf(alpha / 2, n - 1), n - 1, abs(gain) / spread * np.sqrt(n))


def people_needed(gain: float, spread: float, wanted: float = 0.8, alpha: float = 0.05) -> int:
    """The fewest people at which `power` reaches `wanted`."""
    if not 0 < wanted < 1:
        raise ValueError(f"The wanted power must lie between 0 and 1, got {wanted}.")
    enough = 2
    while power(gain, spread, enough, alpha) < wanted:
        if (enough := 2 * enough) > MOST_PEOPLE:
            raise ValueError(f"A gain of {gain} is too small for any study to resolve.")
    return bisect_left(
        range(enough), wanted, lo=2, key=lambda n: float(power(gain, spread, n, alpha))
    )
