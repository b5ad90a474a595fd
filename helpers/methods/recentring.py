"""Recentring: measure each trial against the mean covariance of its own person and day.

The Euclidean case is written in NumPy, and tested against pyRiemann, whose import loads torch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

#: How many of today's trials an earlier centre counts for.
EARLIER_TRIALS = 5


@dataclass(frozen=True, eq=False)
class Centre:
    """A mean covariance, and the maps that move it to the identity.

    Attributes
    ----------
    mean : ndarray, shape (..., channels, channels)
        Leading axes, such as bands, each have a centre of their own.

    Examples
    --------
    >>> import helpers
    >>> covs = helpers.covariances(helpers.simulate(1).pick(["C3", "Cz", "C4"]).X)
    >>> centre = Centre.of(covs)
    >>> bool(np.allclose(centre.recentre(covs).mean(axis=0), np.eye(3)))
    True
    >>> Centre.of(covs[:1], earlier=centre).tangent_vectors(covs).shape
    (45, 6)
    """

    mean: np.ndarray

    @classmethod
    def of(
        cls,
        covs: np.ndarray,
        earlier: "Centre | None" = None,
        metric: str = "euclid",
        earlier_trials: float = EARLIER_TRIALS,
        sample_weight: np.ndarray | None = None,
    ) -> Self:
        """The centre of some trials, whatever their classes.

        Parameters
        ----------
        covs : ndarray, shape (trials, ..., channels, channels)
        earlier : Centre, optional
            Yesterday's centre, which joins the mean as `earlier_trials` more trials. Without it, a
            trial or two would be taken for the whole day, and their class recentred away.
        metric : str
            pyRiemann's name for the mean, such as ``"euclid"`` or ``"riemann"``.
        earlier_trials : float
        sample_weight : ndarray, shape (trials,), optional

        Returns
        -------
        Centre
        """
        weights = np.ones(len(covs)) if sample_weight is None else sample_weight
        if earlier is not None:
            covs = np.concatenate([covs, earlier.mean[None]])
            weights = np.append(weights, earlier_trials)
        if not weights.sum():
            raise ValueError("Recentring needs at least one trial, or an earlier centre.")
        if metric == "euclid":
            return cls(np.tensordot(weights / weights.sum(), covs, axes=1))
        from pyriemann.geometry.mean import gmean

        return cls(gmean(np.moveaxis(covs, 0, -3), metric=metric, sample_weight=weights))

    @cached_property
    def whitening(self) -> np.ndarray:
        """The inverse square root of `mean`."""
        return matrix_function(self.mean, lambda values: values**-0.5)

    def recentre(self, covs: np.ndarray) -> np.ndarray:
        """Covariances as they would be if the centre were the identity."""
        return self.whitening @ covs @ self.whitening

    def align(self, X: np.ndarray) -> np.ndarray:
        """The same step on signals (trials, channels, times), known as Euclidean alignment."""
        return self.whitening.astype(np.result_type(X, np.float32)) @ X

    def tangent_vectors(self, covs: np.ndarray) -> np.ndarray:
        """Recentre, take the matrix logarithm and flatten its upper triangle.

        (trials, ..., channels, channels) gives (trials, ..., channels × (channels + 1) / 2).
        """
        return flatten(matrix_function(self.recentre(covs), np.log))


def matrix_function(matrices: np.ndarray, function: Callable) -> np.ndarray:
    """Apply `function` to the eigenvalues of symmetric matrices."""
    values, vectors = np.linalg.eigh(matrices)
    return (vectors * function(values)[..., None, :]) @ vectors.mT


def flatten(matrices: np.ndarray) -> np.ndarray:
    """The upper triangles of symmetric matrices, as vectors with the matrices' Frobenius norm."""
    rows, columns, weights = _triangle(matrices.shape[-1])
    return matrices[..., rows, columns] * weights


@cache
def _triangle(n_chans: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows, columns = np.triu_indices(n_chans)
    return rows, columns, np.where(rows == columns, 1, np.sqrt(2))
