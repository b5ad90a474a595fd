"""Guessing labels for a new person's unlabelled trials, around any decoder."""

from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelSpreading

from helpers.methods.wrapper import Pool, Wrapper


class SelfTraining(Wrapper):
    """Adopt a decoder's confident guesses as labels, refit, and repeat until none is left.

    It is scikit-learn's `SelfTrainingClassifier` for decoders that may pretrain, recentre on
    unlabelled trials, or start with no label at all.

    Parameters
    ----------
    decoder : classifier
        Any method of `evaluate`, or any scikit-learn classifier.
    threshold : float
        The probability above which a guess is adopted. EEG decoders are seldom sure, so it is low.
    max_rounds : int
        The most refits.

    Attributes
    ----------
    decoder_ : classifier
        The fitted copy.
    adopted_, pseudo_labels_ : ndarray
        Positions among the unlabelled trials, and the labels that they were given.

    Examples
    --------
    >>> import helpers
    >>> person = helpers.simulate(1).pick(["C3", "Cz", "C4"])
    >>> method = helpers.SelfTraining(helpers.tangent_decoder())
    >>> method.fit(person.X[:6], person.y[:6], person.X[6:30]).predict(person.X[30:]).shape
    (15,)
    """

    def __init__(
        self, decoder: BaseEstimator, threshold: float = 0.6, max_rounds: int = 10
    ) -> None:
        self.decoder = decoder
        self.threshold = threshold
        self.max_rounds = max_rounds

    def fit(self, X: np.ndarray, y: np.ndarray, unlabelled: np.ndarray | None = None) -> Self:
        """Learn from the labelled trials `X`, which may be none, and from guesses at the rest."""
        if not 0 <= self.threshold < 1:
            raise ValueError(f"threshold is a probability below 1, got {self.threshold}.")
        pool = Pool(self.decoder, X, y, unlabelled)
        known, labels, waiting = pool.labelled, pool.y, pool.unlabelled
        fitted = pool.fit(known, labels)
        for _ in range(self.max_rounds if len(waiting) else 0):
            guesses, probabilities = pool.guess(fitted, waiting)
            sure = probabilities.max(axis=1) > self.threshold
            if sure.any():
                known, waiting = np.append(known, waiting[sure]), waiting[~sure]
                labels = np.append(labels.astype(guesses.dtype), guesses[sure])
                fitted = pool.fit(known, labels)
            if sure.all() or not sure.any():
                break
        self.decoder_, given = fitted, len(pool.y)
        self.adopted_, self.pseudo_labels_ = known[given:] - given, labels[given:]
        return self


class SpreadLabels(Wrapper):
    """Let labels flow between neighbouring trials, then train a decoder on all that they reach.

    Distances are measured between the decoder's own features: what its last step sees.

    Parameters
    ----------
    decoder : classifier
        Any method of `evaluate`, or any scikit-learn classifier.
    n_neighbors : int
        How many of the nearest trials each is joined to.
    alpha : float
        How freely labels flow, between 0 and 1, as in scikit-learn's `LabelSpreading`.

    Attributes
    ----------
    decoder_, adopted_, pseudo_labels_
        As in `SelfTraining`.

    Examples
    --------
    >>> import helpers
    >>> person = helpers.simulate(1).pick(["C3", "Cz", "C4"])
    >>> method = helpers.SpreadLabels(helpers.tangent_decoder())
    >>> method.fit(person.X[:6], person.y[:6], person.X[6:30]).pseudo_labels_.shape
    (24,)
    """

    def __init__(self, decoder: BaseEstimator, n_neighbors: int = 6, alpha: float = 0.9) -> None:
        self.decoder = decoder
        self.n_neighbors = n_neighbors
        self.alpha = alpha

    @property
    def min_labels(self) -> int:
        """There must be a label to spread."""
        return max(1, super().min_labels)

    def fit(self, X: np.ndarray, y: np.ndarray, unlabelled: np.ndarray | None = None) -> Self:
        """Learn from the labelled trials `X`, and from what spreads to the `unlabelled` ones."""
        pool = Pool(self.decoder, X, y, unlabelled)
        self.adopted_, self.pseudo_labels_ = pool.unlabelled[:0], pool.y[:0]
        if len(pool.labelled) and len(pool.unlabelled):
            classes, codes, counts = np.unique(pool.y, return_inverse=True, return_counts=True)
            graph = LabelSpreading(self._links, alpha=self.alpha, max_iter=10_000)
            unknown = np.full(len(pool.unlabelled), -1)
            graph.fit(pool.features(pool.labelled, pool.y), np.append(codes, unknown))
            # Each class gets the same amount of dye, or a common one would flood a rare one.
            dye = graph.label_distributions_[pool.unlabelled] / counts
            self.adopted_ = np.flatnonzero(dye.any(axis=1))
            self.pseudo_labels_ = classes[dye[self.adopted_].argmax(axis=1)]
        known = np.append(pool.labelled, pool.unlabelled[self.adopted_])
        self.decoder_ = pool.fit(known, np.append(pool.y, self.pseudo_labels_))
        return self

    def _links(self, features: np.ndarray, _same: np.ndarray) -> sparse.spmatrix:
        # The built-in "knn" links run one way, so a labelled trial at the edge passes nothing on.
        nearest = kneighbors_graph(features, min(self.n_neighbors, len(features) - 1))
        return nearest.maximum(nearest.T)
