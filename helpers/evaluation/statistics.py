"""Intervals and verdicts in which the person is the unit of inference."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

MARGIN = 0.05  # differences in accuracy or AUC below this count as "the same"


class Estimate(NamedTuple):
    """A mean over `n` people with its 95% interval."""

    mean: float
    low: float
    high: float
    n: int

    def differs_from(self, value: float = 0.0) -> bool:
        """Whether the interval excludes `value`."""
        return bool(self.low > value or self.high < value)

    def is_within(self, margin: float, of: float = 0.0) -> bool:
        """Whether the whole interval lies within `margin` of a value."""
        return bool(of - margin < self.low and self.high < of + margin)

    def in_points(self) -> "Estimate":
        """The same estimate in hundredths."""
        return Estimate(100 * self.mean, 100 * self.low, 100 * self.high, self.n)

    def p_value(self, value: float = 0.0) -> float:
        """Two-sided, and below 0.05 just where the interval excludes `value`."""
        reach = self.mean - self.low if value < self.mean else self.high - self.mean
        if not 0 < reach < np.inf:
            return 1.0
        t = abs(self.mean - value) / reach * stats.t.ppf(0.975, self.n - 1)
        return float(2 * stats.t.sf(t, self.n - 1))


def estimate(values: ArrayLike, bounds: tuple[float, float] | None = None) -> Estimate:
    """The mean of one value a person, with its 95% interval.

    It is Student's t interval, with two exceptions. People who lent each other their trials agree
    or disagree in pairs, which can double the variance of their mean, so for such `person_scores`
    it is a little more than doubled. And values that all tie show no spread, so their interval
    allows for the share of people whom a sample of this size can miss, anywhere within `bounds`.

    Parameters
    ----------
    values : array-like, shape (people,)
    bounds : (low, high), optional
        What a value can be, such as (0, 1) for accuracy. The interval stays within them.

    Returns
    -------
    Estimate
        ``mean``, ``low``, ``high`` and ``n``. One person's interval is unbounded.

    Examples
    --------
    >>> import helpers
    >>> [round(part, 2) for part in helpers.estimate([0.6, 0.7, 0.8])]
    [0.7, 0.45, 0.95, 3]
    """
    sample = _checked(values)
    mean, n = float(sample.mean()), len(sample)
    if _all_tie(sample):
        missed, reach = 1 - 0.025 ** (1 / n), max(1, abs(mean))
        low, high = (mean + missed * (bound - mean) for bound in bounds or (-reach, reach))
        half = max(mean - low, high - mean)
        found = (
            Estimate(mean, low, high, n) if bounds else Estimate(mean, mean - half, mean + half, n)
        )
    else:
        found = _student(sample, shared=np.inf if _facts(values).get("mutual") else 0)
    if bounds is None:
        return found
    return found._replace(low=max(found.low, bounds[0]), high=min(found.high, bounds[1]))


def paired_difference(first: pd.Series, second: pd.Series, step: float | None = None) -> Estimate:
    """`first` minus `second`, person by person, with its 95% interval.

    Where a side's people lent each other their trials, the part of its variance that they may have
    in common is counted twice: the noise of the test trials if it is clearly above chance, and all
    of it if not.

    Parameters
    ----------
    first, second : Series
        One score a person, indexed by subject.
    step : float, optional
        What one more right answer adds to a score. Differences are taken to spread at least this
        much, so a few people who happen to tie resolve nothing. `person_scores` carry their own.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> import helpers, pandas as pd
    >>> first, second = pd.Series([0.7, 0.9, 0.65]), pd.Series([0.6, 0.78, 0.54])
    >>> helpers.paired_difference(first, second).differs_from(0)
    True
    """
    if not (
        first.index.is_unique and sorted(map(str, first.index)) == sorted(map(str, second.index))
    ):
        raise ValueError(
            "A paired comparison needs the same people on both sides, once each, got "
            f"{first.index.tolist()} and {second.index.tolist()}."
        )
    differences = _checked(first.rename(str) - second.rename(str))
    sides = [(side.to_numpy(float), _facts(side)) for side in (first, second)]
    step = step or max(abs(side.mean()) * facts.get("step", 0) for side, facts in sides)
    if not step and _all_tie(differences):
        return estimate(differences)
    shared = sum(_variance(side) * facts.get("mutual", 0) for side, facts in sides)
    return _student(differences, shared, step)


def annotate(scores: pd.Series, n_trials: float, chance: float, borrows: bool) -> pd.Series:
    """Note on people's scores what their intervals need, as shares that survive a change of unit."""
    facts = {"n_trials": n_trials, "chance": chance, "mutual": 0.0}
    facts["step"] = 1 / n_trials / scores.mean() if n_trials and scores.mean() else 0.0
    if borrows:
        variance = _variance(scores.to_numpy())
        noise = (scores * (1 - scores)).mean() / n_trials if n_trials else variance
        learns = _student(scores.to_numpy(), shared=variance).low > chance
        facts["mutual"] = float(noise / variance) if learns and 0 < noise < variance else 1.0
    scores.attrs = facts
    return scores


def verdict(found: Estimate, margin: float = MARGIN, resolved: bool | None = None) -> str:
    """How a difference ends. `resolved` overrides its interval, as a corrected p-value does."""
    if not 0 < margin < 1:
        raise ValueError(f"margin must be a share between 0 and 1, such as 0.05, got {margin}.")
    if found.differs_from(0) if resolved is None else resolved:
        return "a resolved gain" if found.mean > 0 else "a resolved loss"
    return f"the same within {100 * margin:g} points" if found.is_within(margin) else "not resolved"


def chance_band(n_trials: int, chance: float = 0.5) -> tuple[float, float]:
    """The accuracies between which guessing on `n_trials` stays at least 95% of the time."""
    low, high = stats.binom.interval(0.95, n_trials, chance)
    return float(low / n_trials), float(high / n_trials)


def _facts(values: ArrayLike) -> dict[str, float]:
    return getattr(values, "attrs", {})


def _checked(values: ArrayLike) -> np.ndarray:
    sample = np.asarray(values, dtype=float)
    if sample.ndim != 1 or not len(sample) or not np.isfinite(sample).all():
        raise ValueError(f"Expected one finite number for each person, got {sample}.")
    return sample


def _variance(sample: np.ndarray) -> float:
    return float(sample.var(ddof=1)) if len(sample) > 1 else 1.0


def _all_tie(sample: np.ndarray) -> bool:
    return bool(len(sample) > 1 and np.ptp(sample) <= 1e-9 * max(1, abs(sample.mean())))


def _student(sample: np.ndarray, shared: float = 0.0, step: float = 0.0) -> Estimate:
    """The t interval, where up to `shared` of the variance is common to pairs of people.

    A term that two people share enters the mean twice, and hides some of their spread as well.
    """
    mean, n, variance = float(sample.mean()), len(sample), _variance(sample)
    variance = max(variance + min(variance, shared) * n / max(n - 2, 1), step**2)
    half = float(stats.t.ppf(0.975, n - 1) * np.sqrt(variance / n)) if n > 1 else np.inf
    return Estimate(mean, mean - half, mean + half, n)
