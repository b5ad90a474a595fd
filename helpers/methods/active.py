"""Active learning: choosing which of a pool's trials to have labelled, around any decoder."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.metrics.pairwise import euclidean_distances

from helpers.methods.wrapper import Pool, Wrapper

STRATEGIES = ("random", "uncertainty", "diversity")


class ActiveLearner(Wrapper):
    """Choose which unlabelled trials to have labelled, and train a decoder on the answers.

    In `evaluate` it gets as many labels as other methods do, but cannot count on equal numbers of
    each class. Until the decoder has labels enough to give an opinion, it asks at random.

    Parameters
    ----------
    decoder : classifier
        Any method of `evaluate`, or any scikit-learn classifier.
    strategy : str
        ``"uncertainty"``, the trial whose likeliest class is least likely; ``"diversity"``, the
        most central trial and then the farthest from all that are labelled; or ``"random"``.
    batch_size : int, optional
        Questions between two fits. By default a tenth of the labels so far, and at least one.
    random_state : int
        Fixes the random choices and the ties.

    Attributes
    ----------
    decoder_ : classifier
        The fitted copy. If all answers were of one class and it needs two, a constant stands in.
    asked_, answers_ : ndarray
        The positions among the unlabelled trials that were asked about, in order, and their labels.

    Examples
    --------
    >>> import helpers
    >>> person = helpers.simulate(1).pick(["C3", "Cz", "C4"])
    >>> method = helpers.ActiveLearner(helpers.tangent_decoder(), "uncertainty")
    >>> method.fit([], [], person.X, oracle=person.y.item, n_queries=10).asked_.shape
    (10,)
    """

    chooses_labels = True

    def __init__(
        self,
        decoder: BaseEstimator,
        strategy: str = "uncertainty",
        batch_size: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.decoder = decoder
        self.strategy = strategy
        self.batch_size = batch_size
        self.random_state = random_state

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        unlabelled: np.ndarray | None = None,
        oracle: Any = None,
        n_queries: int | None = None,
    ) -> Self:
        """Start from the labelled trials `X`, which may be none, and ask about `unlabelled` ones.

        ``oracle(position)`` gives a label. `n_queries` is its ``budget`` by default.
        """
        pool = Pool(self.decoder, X, y, unlabelled)
        n_queries = self._checked(len(pool.unlabelled), oracle, n_queries)
        waiting = np.random.default_rng(self.random_state).permutation(pool.unlabelled)
        known, labels, given = pool.labelled, pool.y, len(pool.y)
        while left := given + n_queries - len(known):
            size = min(left, self.batch_size or max(1, len(known) // 10))
            if self.strategy == "random" or left == len(waiting):  # nothing to weigh
                chosen = np.arange(left)
            else:
                chosen = self._choose(pool, known, labels, waiting, size)
            answers = [oracle(int(position) - given) for position in waiting[chosen]]
            known, labels = np.append(known, waiting[chosen]), np.array([*labels, *answers])
            waiting = np.delete(waiting, chosen)
        self.asked_, self.answers_ = known[given:] - given, labels[given:]
        if n_queries and self.min_labels and len(set(labels)) == 1:
            self.decoder_ = DummyClassifier().fit(pool.X[known], labels)
        else:
            self.decoder_ = pool.fit(np.sort(known), labels[known.argsort()])
        return self

    def _checked(self, n_unlabelled: int, oracle: Any, n_queries: int | None) -> int:
        if self.strategy not in STRATEGIES:
            raise ValueError(f"strategy must be one of {STRATEGIES}, got {self.strategy!r}.")
        if self.batch_size is not None and self.batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, got {self.batch_size}.")
        if oracle is None and not (n_unlabelled or n_queries):
            return 0
        n_queries = getattr(oracle, "budget", None) if n_queries is None else n_queries
        if oracle is None or n_queries is None:
            raise ValueError("To label unlabelled trials, give an oracle to ask and n_queries.")
        if n_queries not in range(n_unlabelled + 1):
            raise ValueError(f"Cannot ask for {n_queries} labels from a pool of {n_unlabelled}.")
        return int(n_queries)

    def _choose(
        self, pool: Pool, known: np.ndarray, labels: np.ndarray, waiting: np.ndarray, size: int
    ) -> np.ndarray:
        """Places in `waiting`, which is in random order."""
        try:
            if self.strategy == "diversity":
                return _far_apart(pool.features(known, labels), known, waiting, size)
            if self.min_labels and len(set(labels)) < 2:
                return np.arange(size)
            probabilities = pool.guess(pool.fit(known, labels), waiting)[1]
        except ValueError:  # too few labels as yet; any other fault comes up in the last fit
            return np.arange(size)
        return probabilities.max(axis=1).argsort(kind="stable")[:size]


def _far_apart(
    features: np.ndarray, known: np.ndarray, waiting: np.ndarray, size: int
) -> np.ndarray:
    """Places in `waiting`, each the farthest from the `known` trials and from those before it."""
    candidates, chosen = features[waiting], []
    if len(known):
        gaps = euclidean_distances(candidates, features[known]).min(axis=1)
    else:
        chosen = [np.linalg.norm(candidates - features.mean(axis=0), axis=1).argmin()]
        gaps = np.full(len(waiting), np.inf)
    while len(chosen) < size:
        if chosen:
            gaps = np.minimum(gaps, np.linalg.norm(candidates - candidates[chosen[-1]], axis=1))
            gaps[chosen] = -1
        chosen.append(gaps.argmax())
    return np.array(chosen)
