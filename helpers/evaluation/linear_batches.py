"""Ridge and logistic regression fitted to many labellings of the same trials at once."""

from collections.abc import Iterator

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.utils import check_array

RIDGE_LABELS, LOGISTIC_LABELS = 2**22, 2**15  # in one batch: to bound memory, to stay in cache
TOLERANCE = 1e-6  # on the training trials' log-odds
MAX_STEPS = 200


def support_in_batches(
    model: BaseEstimator, train_X: np.ndarray, labels: np.ndarray, test_X: np.ndarray
) -> np.ndarray:
    """Each class's support under each row of class numbers, shape (rows, test trials, classes).

    It ranks trials and classes as `model` would. It is NaN for the rows that must be fitted in the
    ordinary way: all of them, unless `model` is a plain ridge or logistic regression.
    """
    n_classes = labels.max() + 1
    support = np.full((len(labels), len(test_X), n_classes), np.nan)
    if type(model) is RidgeClassifier and model.class_weight is None:
        solve, size = _ridge, RIDGE_LABELS
    elif _is_plain_logistic(model):
        solve, size = _logistic, LOGISTIC_LABELS
    else:
        return support
    members = np.arange(n_classes)[:, None, None] == labels.T  # (classes, trials, rows)
    complete = np.flatnonzero(members.any(axis=1).all(axis=0))
    batches = np.array_split(complete, min(len(complete), 1 + labels.size // size))
    targets = (members[..., rows] for rows in batches)
    for rows, found in zip(batches, solve(model, train_X, targets, test_X), strict=True):
        support[rows] = (np.concatenate([-found, found]) if n_classes == 2 else found).T
    return support


def _ridge(
    model: RidgeClassifier, train_X: np.ndarray, batches: Iterator[np.ndarray], test_X: np.ndarray
) -> Iterator[np.ndarray]:
    """It is ridge regression on ±1 for each class, so more labellings are only more columns."""
    ridge = Ridge(**{k: v for k, v in model.get_params().items() if k != "class_weight"})
    for members in batches:
        signs = 2.0 * _modelled(members) - 1
        ridge.fit(train_X.copy(), np.hstack(list(signs)))
        yield ridge.predict(test_X).reshape(len(test_X), len(signs), -1).swapaxes(0, 1)


def _is_plain_logistic(model: BaseEstimator) -> bool:
    if type(model) is not LogisticRegression:
        return False
    given, default = model.get_params(), LogisticRegression().get_params()
    changed = {name for name in given if given[name] != default[name]}
    return (
        changed <= {"C", "class_weight", "fit_intercept", "max_iter", "tol", "random_state"}
        and model.class_weight in (None, "balanced")
        and 0 < model.C < np.inf
        and model.max_iter >= default["max_iter"]  # stopping early would be a penalty of its own
        and model.tol <= default["tol"]
    )


def _logistic(
    model: LogisticRegression,
    train_X: np.ndarray,
    batches: Iterator[np.ndarray],
    test_X: np.ndarray,
) -> Iterator[np.ndarray]:
    """The weights lie in the span of the trials, so work there, along its principal axes."""
    train_X, test_X = (check_array(X, dtype=float) for X in (train_X, test_X))
    centre = train_X.mean(axis=0) * model.fit_intercept
    axes = np.linalg.svd(train_X - centre, full_matrices=False).Vh.T
    train, test = (train_X - centre) @ axes, (test_X - centre) @ axes
    penalty = np.full((axes.shape[1], 1), 1 / model.C)
    if model.fit_intercept:
        train, test = (np.column_stack([Z, np.ones(len(Z))]) for Z in (train, test))
        penalty = np.vstack([penalty, 0])
    for members in batches:
        weights = np.ones(1)
        if model.class_weight == "balanced":
            weights = np.mean(members / members.mean(axis=1, keepdims=True), axis=0)
        margins = test @ _minimise(train, _modelled(members), weights, penalty)
        yield margins if len(margins) == 1 else special.softmax(margins, axis=0)


@np.errstate(all="ignore")  # a row that diverges ends as NaN
def _minimise(
    Z: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: np.ndarray
) -> np.ndarray:
    """Coefficients (classes, features, rows) by conjugate gradients, NaN where unconverged.

    The columns of `Z` are orthogonal, so the Hessian is nearly diagonal. Scaling by that diagonal
    gives nearly Newton's step for two matrix products, where solving would cost each row its own.
    """
    coef = np.zeros((len(targets), Z.shape[1], targets.shape[-1]))
    margins, lengths = np.zeros(targets.shape), np.sum(Z**2, axis=0)[:, None]
    direction, last_gradient, last_size = np.zeros_like(coef), np.zeros_like(coef), 1.0
    for _ in range(MAX_STEPS):
        p = 1 / (1 + np.exp(-margins)) if len(targets) == 1 else special.softmax(margins, axis=0)
        gradient = Z.T @ (weights * (p - targets)) + penalty * coef
        scaled = gradient / (np.mean(weights * p * (1 - p), axis=(0, 1)) * lengths + penalty)
        kept = np.fmax(_dot(scaled, gradient - last_gradient) / last_size, 0)
        direction = kept * direction - scaled
        change = Z @ direction
        mean_change = np.sum(p * change, axis=0, keepdims=True)
        curvature = _dot(weights * p * change, change - mean_change)
        curvature += _dot(penalty * direction, direction)
        step = -_dot(gradient, direction) / np.maximum(curvature, 1e-300)
        coef += step * direction
        margins += step * change
        last_gradient, last_size = gradient, np.maximum(_dot(scaled, gradient), 1e-300)
        if (converged := _dot(change, change) < TOLERANCE**2 * len(Z)).all():
            break
    return np.where(converged, coef, np.nan)


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("kir,kir->r", a, b)


def _modelled(members: np.ndarray) -> np.ndarray:
    """Two classes need one set of weights, for the second."""
    return members[1:] if len(members) == 2 else members
