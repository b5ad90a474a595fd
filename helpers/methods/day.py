"""A sitting's centre for everything that the borrowed decoder reads, and trials' features at it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from helpers.methods.recentring import EARLIER_TRIALS, Centre, flatten, matrix_function
from helpers.methods.rhythms import Measures

# One trial holds few independent samples of a band, so it is shrunk toward its day's centre.
SHRINKAGE = 0.1
# A block's overall power varies from trial to trial more than its pattern does, so it counts less.
LEVEL_WEIGHT = 0.5
# A trial is left out of a centre if a channel has this many times its upper quartile's power.
ARTEFACT = 5
# Trials this many times larger or smaller than others are in another unit.
ANOTHER_UNIT = 300


@dataclass(frozen=True, eq=False)
class Day:
    """One sitting, as its unlabelled trials show it.

    Attributes
    ----------
    centres : list of Centre
        One for each measure.
    offset : ndarray, shape (features,)
        The mean of the trials' logarithms at those centres.
    blocks : list of int
        The number of features in each block.
    """

    centres: list[Centre]
    offset: np.ndarray
    blocks: list[int]

    @classmethod
    def of(
        cls, measures: Measures, blocks: list[int], weights: np.ndarray | None = None
    ) -> tuple[Self, np.ndarray]:
        """The day of these trials, each counted by its weight, and their features."""
        weights = _clean(_channel_power(measures)) * (1.0 if weights is None else weights)
        centres = [Centre.of(measure, sample_weight=weights) for measure in measures]
        logarithms = _logarithms(measures, centres)
        offset = np.average(logarithms, axis=0, weights=weights)
        return cls(centres, offset, blocks), _limited(logarithms - offset, blocks)

    @classmethod
    def typical(cls, days: Sequence["Day"]) -> Self:
        """The mean of many days."""
        means = zip(*([centre.mean for centre in day.centres] for day in days), strict=True)
        centres = [Centre.of(np.array(each)) for each in means]
        offset = np.mean([day.offset for day in days], axis=0)
        return cls(centres, offset, days[0].blocks)

    def followed_by(self, measures: Measures, weights: np.ndarray | None = None) -> Self:
        """The day of some new trials, among which this day counts as more trials."""
        usual = [centre.mean[None] for centre in self.centres]
        power = np.vstack([_channel_power(measures), *[_channel_power(usual)] * EARLIER_TRIALS])
        clean = _clean(power)[:-EARLIER_TRIALS]
        weights = clean * (1.0 if weights is None else weights)
        if not (n := weights.sum()):
            return self
        # One trial shows more of its class than of its day, and once today is well measured, any
        # trace of a very different day does harm. So the two days weigh the same at five trials.
        worth = EARLIER_TRIALS**2 / n
        pairs = zip(measures, self.centres, strict=True)
        centres = [
            Centre.of(measure, earlier, earlier_trials=worth, sample_weight=weights)
            for measure, earlier in pairs
        ]
        before = self.offset + _logarithms(usual, centres)[0]
        offset = (weights @ _logarithms(measures, centres) + worth * before) / (n + worth)
        return replace(self, centres=centres, offset=offset)

    def features(self, measures: Measures) -> np.ndarray:
        """How each trial departs from the day's centre, shape (trials, features)."""
        return _limited(_logarithms(measures, self.centres) - self.offset, self.blocks)

    def checked(self, measures: Measures) -> Measures:
        """`measures`, unless they are in another unit than this day's trials."""
        check_same_unit(measures, [self.centres[0].mean[None]], "those that the decoder knows")
        return measures


def check_same_unit(measures: Measures, others: Measures, named: str) -> None:
    """Refuse trials whose size says that they are not in the unit of those that are `named`."""
    if len(measures[0]) and len(others[0]):
        own, usual = (
            np.median(_channel_power(each[:1]).sum(axis=1)) for each in (measures, others)
        )
        if not 1 / ANOTHER_UNIT < (ratio := np.sqrt(own / usual)) < ANOTHER_UNIT:
            raise ValueError(
                f"These trials are {ratio:.0e} times the size of {named}. Arrays must be in µV; "
                "MNE's get_data gives volts."
            )


def _channel_power(measures: Measures) -> np.ndarray:
    return np.hstack([np.einsum("tbcc->tc", measure) for measure in measures if measure.ndim == 4])


def _clean(power: np.ndarray) -> np.ndarray:
    clean = np.all(power <= ARTEFACT * np.quantile(power, 0.75, axis=0, method="lower"), axis=1)
    return clean if clean.mean() >= 0.5 else np.ones_like(clean)


def _limited(features: np.ndarray, blocks: list[int]) -> np.ndarray:
    """No block ends longer than 1, so a trial with an artefact counts little more than any other."""
    squares = np.add.reduceat(features**2, np.cumsum([0, *blocks[:-1]]), axis=1)
    return features / np.repeat(np.sqrt(squares + 1), blocks, axis=1)


def _logarithms(measures: Measures, centres: Sequence[Centre]) -> np.ndarray:
    parts = [
        flatten(matrix_function(centre.recentre(measure), _log_ratios))
        if measure.ndim == 4
        else _log_ratios(measure / centre.mean)
        for measure, centre in zip(measures, centres, strict=True)
    ]
    return np.hstack([part.reshape(len(part), math.prod(part.shape[1:])) for part in parts])


def _log_ratios(ratios: np.ndarray) -> np.ndarray:
    """Logarithms of shrunk ratios, at the level of their mean, which a short trial does not bias."""
    level = ratios.mean(axis=-1, keepdims=True)
    shape = np.log((1 - SHRINKAGE) / level * ratios + SHRINKAGE)
    return shape + (LEVEL_WEIGHT * np.log(level) - shape.mean(axis=-1, keepdims=True))
