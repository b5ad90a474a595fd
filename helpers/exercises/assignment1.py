"""Steps of assignment 1: covariance, CSP and the tangent space from NumPy."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg
from sklearn.linear_model import LogisticRegression

from helpers.course.assignment import Steps
from helpers.course.exercise import Exercise

Array = np.ndarray


def _trials(rng: np.random.Generator, y: Array, mixing: Array, n_times: int = 30) -> Array:
    """Mixed sources whose strengths depend on the class, in either direction."""
    n = len(mixing)
    strengths = np.exp(np.outer(y, np.linspace(-0.8, 0.6, n)) + rng.normal(0, 0.4, (len(y), n)))
    return mixing @ (strengths[..., None] * rng.standard_normal((len(y), n, n_times)))


def _mixing(rng: np.random.Generator, fewest: int = 2) -> Array:
    n = rng.integers(fewest, 6)
    return rng.uniform(0.3, 10) * (np.eye(n) + rng.uniform(-0.4, 0.4, (n, n)))


def _labels(rng: np.random.Generator, most: int) -> Array:
    return rng.permutation(np.repeat([0, 1], rng.integers(2, most, 2)))


def _covs(rng: np.random.Generator) -> Array:
    return covariances(_trials(rng, _labels(rng, 4), _mixing(rng)), 0.05)


def covariances(X: Array, shrinkage: float) -> Array:
    _, n, n_times = X.shape
    centred = X - X.mean(axis=-1, keepdims=True)
    sigma = centred @ centred.transpose(0, 2, 1) / n_times
    round_one = np.trace(sigma, axis1=1, axis2=2)[:, None, None] / n * np.eye(n)
    return (1 - shrinkage) * sigma + shrinkage * round_one


def _short_trials(rng: np.random.Generator) -> tuple:
    shape = rng.integers([1, 2, 3], [4, 5, 12])
    return rng.normal(rng.normal(0, 5, (*shape[:2], 1)), 3, shape), rng.choice([0, 0.1, 0.3])


def _shrunk(S: Array, shrinkage: float) -> Array:
    return (1 - shrinkage) * S + shrinkage * np.diag(S).mean() * np.eye(len(S))


COVARIANCES = Exercise(
    covariances,
    _short_trials,
    hint="Subtract the mean over the last axis, with keepdims=True. A loop over the trials is fine. "
    "Each trial is shrunk toward its own trace.",
    mistakes={
        lambda X, a: [_shrunk(np.cov(x), a) for x in X]: (
            "You divided by T - 1, as np.cov does unless bias=True. Divide by T."
        ),
        lambda X, a: [_shrunk(x @ x.T / x.shape[1], a) for x in X]: (
            "Subtract each channel's mean first."
        ),
        lambda X, a: (1 - a) * covariances(X, 0) + a * np.eye(X.shape[1]): (
            "You shrank toward the identity itself, so the result depends on the unit. "
            "Scale it by the trace over n."
        ),
        lambda X, a: [_shrunk(x @ x.T / x.shape[1], a) for x in X - X.mean(1, keepdims=True)]: (
            "You subtracted the mean over channels. Subtract each channel's mean over time."
        ),
        lambda X, _: covariances(X, 0): "The shrinkage is missing.",
    },
    also_right=[lambda X, a: np.array([_shrunk(np.cov(x, bias=True), a) for x in X])],
)


def csp_filters(covs: Array, y: Array, n_filters: int) -> Array:
    from scipy.linalg import eigh

    C0, C1 = covs[y == 0].mean(axis=0), covs[y == 1].mean(axis=0)
    shares, vectors = eigh(C1, C0 + C1)  # one solution in each column
    furthest = np.argsort(-np.abs(shares - 0.5))[:n_filters]
    return vectors[:, furthest].T


def _two_classes(rng: np.random.Generator) -> tuple:
    y, mixing = _labels(rng, 9), _mixing(rng, fewest=3)
    return covariances(_trials(rng, y, mixing), 0.05), y, int(rng.integers(1, len(mixing)))


def _same_directions(got: Any, expected: Array) -> bool:
    """Whether the rows point the same ways, whatever their order, signs and lengths."""
    mine, theirs = (w / np.linalg.norm(w, axis=1, keepdims=True) for w in (np.array(got), expected))
    return mine.shape == theirs.shape and (np.abs(mine @ theirs.T).max(axis=0) > 1 - 1e-5).all()


def _class_means(covs: Array, y: Array) -> tuple[Array, Array]:
    return covs[y == 1].mean(axis=0), covs[y == 1].mean(axis=0) + covs[y == 0].mean(axis=0)


def _csp_by_whitening(covs: Array, y: Array, n_filters: int) -> Array:
    C1, both = _class_means(covs, y)
    whitener = np.linalg.inv(np.linalg.cholesky(both))
    shares, rotation = np.linalg.eig(whitener @ C1 @ whitener.T)
    return -3 * (rotation.T @ whitener)[np.argsort(np.abs(shares - 0.5))[-n_filters:]]


def _rows_for_columns(covs: Array, y: Array, n_filters: int) -> Array:
    shares, vectors = scipy.linalg.eigh(*_class_means(covs, y))
    return vectors[np.argsort(-np.abs(shares - 0.5))[:n_filters]]


def _eigh_of_a_product(covs: Array, y: Array, n_filters: int) -> Array:
    C1, both = _class_means(covs, y)
    shares, vectors = np.linalg.eigh(np.linalg.inv(both) @ C1)
    return vectors.T[np.argsort(-np.abs(shares - 0.5))[:n_filters]]


CSP_FILTERS = Exercise(
    csp_filters,
    _two_classes,
    hint="scipy.linalg.eigh(A, B) solves A w = λ B w, and gives the solutions as columns. "
    "Sort them by np.abs(λ - 0.5), largest first.",
    mistakes={
        lambda covs, y, n: scipy.linalg.eigh(*_class_means(covs, y))[1].T[-n:]: (
            "You took the largest λ. A λ near 0 tells the classes apart as well as one near 1."
        ),
        lambda covs, y, n: scipy.linalg.eigh(*_class_means(covs, y))[1].T[:n]: (
            "You took the smallest λ. Take those furthest from a half, on either side."
        ),
        _rows_for_columns: (
            "You took rows of the eigenvector matrix. The eigenvectors are its columns."
        ),
        _eigh_of_a_product: "np.linalg.eigh needs a symmetric matrix, and a product of two is not "
        "one. Give both matrices to scipy.linalg.eigh.",
        lambda covs, y, n: csp_filters(covs * np.bincount(y)[y, None, None], y, n): (
            "You summed each class's covariances, so the larger class counts for more. Take means."
        ),
    },
    same=_same_directions,
    also_right=[_csp_by_whitening],
)


def matrix_function(matrix: Array, f: Callable[[Array], Array]) -> Array:
    values, vectors = np.linalg.eigh(matrix)
    return vectors @ np.diag(f(values)) @ vectors.T


def _inverse_root(values: Array) -> Array:
    return values**-0.5


def _matrix_and_function(rng: np.random.Generator) -> tuple:
    matrix, f = _covs(rng)[0], [np.log, np.sqrt, _inverse_root, np.exp][rng.integers(4)]
    return (matrix_function(matrix, np.log) if f is np.exp else matrix), f


def _transposed_basis(matrix: Array, f: Callable[[Array], Array]) -> Array:
    values, vectors = np.linalg.eigh(matrix)
    return vectors.T @ np.diag(f(values)) @ vectors


def _entry_by_entry(matrix: Array, f: Callable[[Array], Array]) -> Array:
    with np.errstate(all="ignore"):
        return f(matrix)


def _of_the_zeros_too(matrix: Array, f: Callable[[Array], Array]) -> Array:
    values, vectors = np.linalg.eigh(matrix)
    with np.errstate(all="ignore"):
        return vectors @ f(np.diag(values)) @ vectors.T


MATRIX_FUNCTION = Exercise(
    matrix_function,
    _matrix_and_function,
    hint="np.linalg.eigh gives the eigenvalues, and V with the eigenvectors as its columns.",
    mistakes={
        _entry_by_entry: "That applies f to each entry. Apply it to the eigenvalues.",
        _of_the_zeros_too: "f reached the zeros off the diagonal too. Apply f first, then np.diag.",
        _transposed_basis: "V and its transpose are the wrong way round.",
        lambda matrix, f: np.diag(f(np.linalg.eigvalsh(matrix))): (
            "Those are the stretches alone. Rotate back, with V on the left and its transpose "
            "on the right."
        ),
    },
    also_right=[lambda matrix, f: scipy.linalg.funm(matrix, f)],
)


def riemannian_mean(covs: Array) -> Array:
    mean = covs.mean(axis=0)
    for _ in range(50):
        root = matrix_function(mean, np.sqrt)
        whitener = np.linalg.inv(root)
        step = np.mean([matrix_function(whitener @ C @ whitener, np.log) for C in covs], axis=0)
        mean = root @ matrix_function(step, np.exp) @ root
        if np.abs(step).max() < 1e-8:
            break
    return mean


def _mean_by_cholesky(covs: Array, rounds: int = 30) -> Array:
    mean = covs.mean(axis=0)
    for _ in range(rounds):
        root = np.linalg.cholesky(mean)
        whitened = np.linalg.inv(root) @ covs @ np.linalg.inv(root).T
        step = np.mean([matrix_function(C, np.log) for C in whitened], axis=0)
        mean = root @ scipy.linalg.expm(step) @ root.T
    return mean


FAR_APART = ([[9, 2], [2, 1]], [[1, 0], [0, 8]], [[3, -2], [-2, 2]])

RIEMANNIAN_MEAN = Exercise(
    riemannian_mean,
    lambda rng: (_covs(rng),),
    hint="In each round, get the square root of the guess and its inverse. Every log, exp and "
    "root here is matrix_function's, and every product is @. Test the size of L with np.abs.",
    mistakes={
        lambda covs: covs.mean(axis=0): "That is the plain mean, where the loop only starts.",
        lambda covs: _mean_by_cholesky(
            covs, rounds=1
        ): "That is one round. Repeat until L is zero.",
        lambda covs: matrix_function(
            np.mean([matrix_function(C, np.log) for C in covs], axis=0), np.exp
        ): "That is the log-Euclidean mean, a near relative. Whiten by the guess before the logarithm.",
    },
    also_right=[_mean_by_cholesky],
    equivalent=[
        "covs.mean -> covs.sum",  # another start, and the same end
        "np.abs(step).max() < 1e-08 -> np.abs(step).max() <= 1e-08",
        "range(50) -> range(51)",
    ],
    # With a channel that is unrelated to the others, some entries of L are zero from the start.
    edge_cases=[(np.array([scipy.linalg.block_diag(C, 1) for C in FAR_APART]),)],
    n_cases=12,
)


def tangent_vectors(covs: Array, mean: Array) -> Array:
    whitener = matrix_function(mean, lambda values: values**-0.5)
    logs = np.array([matrix_function(whitener @ C @ whitener, np.log) for C in covs])
    rows, columns = np.triu_indices(len(mean))
    return logs[:, rows, columns] * np.where(rows == columns, 1, np.sqrt(2))


def _covs_and_mean(rng: np.random.Generator) -> tuple:
    mean, *covs = _covs(rng)
    return np.array(covs), mean


def _vectors(
    covs: Array, mean: Array, weight: float = 2**0.5, triangle: Any = np.triu_indices
) -> Array:
    whitener, n = np.linalg.inv(scipy.linalg.sqrtm(mean)), len(mean)
    weights = np.where(np.eye(n), 1, weight)
    logs = [matrix_function(whitener @ C @ whitener, np.log) for C in covs]
    return np.array([(weights * L)[triangle(n)] for L in logs])


TANGENT_VECTORS = Exercise(
    tangent_vectors,
    _covs_and_mean,
    hint="rows, columns = np.triu_indices(n) picks the triangle; rows == columns marks the diagonal.",
    mistakes={
        lambda covs, mean: _vectors(covs, mean, weight=1): "The √2 off the diagonal is missing.",
        lambda covs, mean: 2**0.5 * _vectors(covs, mean, weight=1): (
            "The diagonal stands only for itself, so it takes no √2."
        ),
        lambda covs, mean: _vectors(covs, mean, triangle=np.tril_indices): (
            "Those are the right numbers in the lower triangle's order. Use np.triu_indices."
        ),
        lambda covs, mean: _vectors(covs, np.eye(len(mean))): "You did not whiten by the mean.",
        lambda covs, _: _vectors(covs, riemannian_mean(covs)): (
            "You took the mean of these covariances. Use the mean that is given: for test trials, "
            "it is the training trials'."
        ),
    },
    also_right=[_vectors],
    n_cases=20,
)


def tangent_decoder(X_train: Array, y_train: Array, X_test: Array) -> Array:
    train, test = covariances(X_train, 0.01), covariances(X_test, 0.01)
    mean = riemannian_mean(train)
    model = LogisticRegression().fit(tangent_vectors(train, mean), y_train)
    return model.predict_proba(tangent_vectors(test, mean))[:, 1]


def _train_and_test(rng: np.random.Generator) -> tuple:
    y, mixing = _labels(rng, 8), _mixing(rng)
    later = mixing * rng.uniform(0.6, 1.6, (len(mixing), 1))
    return _trials(rng, y, mixing), y, _trials(rng, _labels(rng, 4), later)


def _decode_around(means: Callable[[Array, Array], list[Array]]) -> Callable[..., Array]:
    """The decoder, with `means` choosing where the training and the test trials are mapped from."""

    def decode(X_train: Array, y_train: Array, X_test: Array) -> Array:
        covs = covariances(X_train, 0.01), covariances(X_test, 0.01)
        train, test = map(_vectors, covs, means(*covs))
        return 1 - LogisticRegression(tol=1e-8).fit(train, y_train).predict_proba(test)[:, 0]

    return decode


TANGENT_DECODER = Exercise(
    tangent_decoder,
    _train_and_test,
    hint="Take the mean of the training covariances alone, and map both sets with it. "
    "predict_proba has a column for each class.",
    mistakes={
        _decode_around(lambda train, test: [riemannian_mean(np.vstack([train, test]))] * 2): (
            "The test trials went into the mean. That is a leak, even without their labels."
        ),
        _decode_around(lambda train, test: [riemannian_mean(train), riemannian_mean(test)]): (
            "You mapped the test trials around their own mean. Use the training trials' mean."
        ),
        _decode_around(lambda train, _: [train.mean(axis=0)] * 2): "Use the Riemannian mean.",
        lambda *given: 1 - tangent_decoder(*given): "That is the probability of class 0.",
        lambda *given: tangent_decoder(*given).round(): "Give probabilities, not classes.",
    },
    same=lambda got, expected: (
        np.shape(got) == expected.shape and np.allclose(got, expected, 0, 1e-3)
    ),
    also_right=[_decode_around(lambda train, _: [_mean_by_cholesky(train)] * 2)],
    n_cases=8,
)

STEPS = Steps(
    COVARIANCES, CSP_FILTERS, MATRIX_FUNCTION, RIEMANNIAN_MEAN, TANGENT_VECTORS, TANGENT_DECODER
)
