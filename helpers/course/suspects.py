"""The analyses that assignment 2 audits. Each predicts labels 0 and 1, and claims to hold out runs."""

from collections.abc import Callable
from functools import wraps

import numpy as np

Array = np.ndarray
Analysis = Callable[[Array, Array, Array], Array]


def by_run(predict: Analysis) -> Analysis:
    """The analysis that calls ``predict(X, y, test)`` for each run; `test` marks its trials."""

    @wraps(predict)  # so that a failing case names it
    def analysis(X: Array, y: Array, runs: Array) -> Array:
        predicted = np.empty_like(y)
        for run in np.unique(runs):
            predicted[runs == run] = predict(X, y, runs == run)
        return predicted

    return analysis


def nearest_mean(X_train: Array, y_train: Array, X_test: Array) -> Array:
    """The class whose mean is nearer, with each feature scaled by its spread in training."""
    first, second = X_train[y_train == 0].mean(axis=0), X_train[y_train == 1].mean(axis=0)
    weights = (second - first) / X_train.var(axis=0)
    return ((X_test - (first + second) / 2) @ weights > 0).astype(int)


def best_features(X: Array, y: Array) -> Array:
    """The twenty features whose class means lie furthest apart, for their spread."""
    gaps = np.abs(X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)) / X.std(axis=0)
    return np.argsort(gaps)[-20:]


@by_run
def every_feature(X: Array, y: Array, test: Array) -> Array:
    return nearest_mean(X[~test], y[~test], X[test])


@by_run
def selects_inside(X: Array, y: Array, test: Array) -> Array:
    chosen = X[:, best_features(X[~test], y[~test])]
    return nearest_mean(chosen[~test], y[~test], chosen[test])


def selects_first(X: Array, y: Array, runs: Array) -> Array:
    return every_feature(X[:, best_features(X, y)], y, runs)


@by_run
def centres_the_test_run(X: Array, y: Array, test: Array) -> Array:
    return nearest_mean(X[~test] - X[~test].mean(axis=0), y[~test], X[test] - X[test].mean(axis=0))


@by_run
def keeps_the_best(X: Array, y: Array, test: Array) -> Array:
    tries = [nearest_mean(part[~test], y[~test], part[test]) for part in np.array_split(X, 8, 1)]
    return max(tries, key=lambda predicted: np.mean(predicted == y[test]))


@by_run
def augments_first(X: Array, y: Array, test: Array) -> Array:
    copies = X + 0.1 * X.std(axis=0) * np.random.default_rng(0).standard_normal(X.shape)
    return nearest_mean(np.vstack([X[~test], copies]), np.concatenate([y[~test], y]), X[test])


ANALYSES = {
    "A": selects_first,
    "B": selects_inside,
    "C": centres_the_test_run,
    "D": keeps_the_best,
    "E": every_feature,
    "F": augments_first,
}
