"""A sitting's centre for everything that the borrowed decoder reads, and trials' features at it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from helpers.methods.recentring import EARLIER_TRIALS, Centre, flatten, matrix_function
from helpers.methods.rhythms import Measures

# One trial holds few independent samples of a band, so it is shrunk toward its day's centre.
SHRINKAGE = 0.2
# A block's overall power varies from trial to trial more than its pattern does, so it counts less.
LEVEL_WEIGHT = 0.5
# A trial counts toward a centre with at most this many times the median power.
LOUDEST = 4


@dataclass(frozen=True, eq=False)
class Day:
    """One sitting's `centres`, one a measure, and the mean `offset` of its logarithms from them."""

    centres: list[Centre]
    offset: np.ndarray
    blocks: list[int]

    @classmethod
    def of(cls, measures: Measures, blocks: list[int]) -> tuple[Self, np.ndarray]:
        """The day of these trials, and their features."""
        centres = [Centre.of(_quietened(measure, measure)) for measure in measures]
        logarithms = _logarithms(measures, centres)
        day = cls(centres, logarithms.mean(axis=0), blocks)
        return day, day._limited(logarithms)

    @classmethod
    def typical(cls, days: Sequence["Day"]) -> Self:
        """The mean of many days."""
        means = zip(*([centre.mean for centre in day.centres] for day in days), strict=True)
        offset = np.mean([day.offset for day in days], axis=0)
        return cls([Centre.of(np.array(each)) for each in means], offset, days[0].blocks)

    def followed_by(self, measures: Measures) -> Self:
        """The day of some new trials, among which this day counts as a few more."""
        n = len(measures[0])
        # Once today is well measured, any trace of a very different day could only do harm.
        worth = EARLIER_TRIALS * min(1, 2 * EARLIER_TRIALS / n) ** 2
        centres, quiet = [], []
        for measure, earlier in zip(measures, self.centres, strict=True):
            usual = np.concatenate([measure, *[earlier.mean[None]] * round(worth)])
            quiet.append(_quietened(measure, usual))
            centres.append(Centre.of(quiet[-1], earlier, earlier_trials=worth))
        before = self.offset + _logarithms([c.mean[None] for c in self.centres], centres)[0]
        offset = (_logarithms(quiet, centres).sum(axis=0) + worth * before) / (n + worth)
        return type(self)(centres, offset, self.blocks)

    def features(self, measures: Measures) -> np.ndarray:
        """How each trial departs from the day's centre, shape (trials, features)."""
        return self._limited(_logarithms(measures, self.centres))

    def _limited(self, logarithms: np.ndarray) -> np.ndarray:
        # No block is longer than 1, so a trial with an artefact counts little more than any other.
        features = logarithms - self.offset
        squares = np.add.reduceat(features**2, np.cumsum([0, *self.blocks[:-1]]), axis=1)
        return features / np.repeat(np.sqrt(squares + 1), self.blocks, axis=1)


def power(measure: np.ndarray) -> np.ndarray:
    """Each trial's total power, in a shape that broadcasts against `measure`."""
    if measure.ndim == 4:
        return np.einsum("tbcc->tb", measure)[..., None, None]
    return measure.sum(axis=-1, keepdims=True)


def _quietened(measure: np.ndarray, usual: np.ndarray) -> np.ndarray:
    return measure * np.minimum(1, LOUDEST * np.median(power(usual), axis=0) / power(measure))


def _logarithms(measures: Measures, centres: Sequence[Centre]) -> np.ndarray:
    parts = [
        flatten(matrix_function(centre.recentre(measure), _log_ratios))
        if measure.ndim == 4
        else _log_ratios(measure / centre.mean)
        for measure, centre in zip(measures, centres, strict=True)
    ]
    return np.hstack([part.reshape(len(part), np.prod(part.shape[1:])) for part in parts])


def _log_ratios(ratios: np.ndarray) -> np.ndarray:
    """Logarithms of shrunk ratios, at the level of their mean, which a short trial does not bias."""
    level = ratios.mean(axis=-1, keepdims=True)
    shape = np.log((1 - SHRINKAGE) / level * ratios + SHRINKAGE)
    return shape + (LEVEL_WEIGHT * np.log(level) - shape.mean(axis=-1, keepdims=True))
