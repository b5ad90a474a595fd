"""The tangent space at the training trials' Riemannian mean, without importing pyRiemann."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from helpers.methods.recentring import Centre, flatten, matrix_function

#: How near the Riemannian mean is near enough, where trials lie some 2 to 10 from it.
TOLERANCE = 0.2
MAX_STEPS = 10


class TangentSpace(TransformerMixin, BaseEstimator):
    """pyRiemann's ``TangentSpace`` with a rough mean, whose further digits cost most of the time.

    The search starts midway between the arithmetic and harmonic means, which is seldom far enough
    off to need a step. (trials, channels, channels) gives (trials, channels × (channels + 1) / 2).
    """

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        """Find the mean of the covariances `X`. The labels are not used."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: np.ndarray, y: Any = None) -> np.ndarray:
        """`fit` and `transform` in one, since the search ends with the vectors in hand."""
        arithmetic, harmonic = Centre.of(X), np.linalg.inv(np.linalg.inv(X).mean(axis=0))
        centre = _moved(arithmetic, arithmetic.recentre(harmonic), np.sqrt)
        for _ in range(MAX_STEPS):
            self.centre_, logarithms = centre, matrix_function(centre.recentre(X), np.log)
            if np.linalg.norm(step := logarithms.mean(axis=0)) <= TOLERANCE:
                break
            centre = _moved(centre, step, np.exp)
        return flatten(logarithms)

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Each covariance as a vector."""
        return self.centre_.tangent_vectors(X)


def _moved(centre: Centre, step: np.ndarray, function: Callable) -> Centre:
    root = centre.mean @ centre.whitening
    return Centre(root @ matrix_function(step, function) @ root.T)
