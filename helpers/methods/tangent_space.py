"""The tangent space at the training trials' Riemannian mean, without importing pyRiemann."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from helpers.methods.recentring import Centre, matrix_function

ANCHOR_TRIALS = 100
TOLERANCE = 1.0
MAX_STEPS = 10


class TangentSpace(TransformerMixin, BaseEstimator):
    """pyRiemann's ``TangentSpace`` with a rough mean, whose further digits cost most of the time.

    The mean only anchors the map, so its search stops early and uses an even sample of the trials.
    (trials, channels, channels) gives (trials, channels × (channels + 1) / 2).
    """

    def fit(self, X: np.ndarray, y: np.ndarray | None = None) -> Self:
        """Find the mean of the covariances `X`. The labels are not used."""
        sample = X[:: -(-len(X) // ANCHOR_TRIALS)]
        self.centre_ = Centre.of(sample)
        for _ in range(MAX_STEPS):
            step = matrix_function(self.centre_.recentre(sample), np.log).mean(axis=0)
            root = matrix_function(self.centre_.mean, np.sqrt)
            self.centre_ = Centre(root @ matrix_function(step, np.exp) @ root)
            if np.linalg.norm(step) <= TOLERANCE:
                break
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Each covariance as a vector."""
        return self.centre_.tangent_vectors(X)
