"""A permutation test of one person's cross-validated score, without repeating label-free work."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from helpers.evaluation.linear_batches import support_in_batches
from helpers.evaluation.metrics import balanced_accuracy, class_support, roc_auc
from helpers.evaluation.scoring import split_off_stateless
from helpers.evaluation.shuffles import fair_shuffles, shuffle_within
from helpers.evaluation.splits import contiguous_blocks
from helpers.progress import progress as progress_bar

SCORINGS = ("balanced_accuracy", "accuracy", "roc_auc")
# Steps whose fit ignores the labels, by library and exact name: a subclass might use them.
LABEL_FREE = {
    "sklearn": {"FunctionTransformer", "MinMaxScaler", "PCA", "RobustScaler", "StandardScaler"},
    "pyriemann": {"Covariances", "Shrinkage", "TangentSpace", "Whitening"},
    "mne": {"Scaler", "Vectorizer"},
    "helpers": {"TangentSpace"},
}


class PermutationTest(NamedTuple):
    """The real labels' `score`, each shuffle's in `null`, and each trial's held-out prediction."""

    score: float
    null: np.ndarray
    p_value: float
    predictions: np.ndarray


@threadpool_limits.wrap(limits=1)  # many small fits, for which threads only compete
def permutation_test(
    model: BaseEstimator,
    X: np.ndarray,
    y: ArrayLike,
    runs: ArrayLike | None = None,
    *,
    n_permutations: int = 1000,
    shuffles: np.ndarray | None = None,
    within: ArrayLike | None = None,
    scoring: str = "balanced_accuracy",
    random_state: int = 0,
    progress: bool = False,
) -> PermutationTest:
    """Hold out each run in turn, with the real labels and again with every shuffle of them.

    Leading steps that ignore the labels are fitted once a fold. If only a `RidgeClassifier` or a
    `LogisticRegression` remains, all shuffles are solved together. The latter is solved more
    exactly than scikit-learn's default ``tol`` asks, so a trial on the boundary may change sides.

    Parameters
    ----------
    model : scikit-learn classifier
    X : ndarray, shape (trials, ...)
    y : array-like, shape (trials,)
        In time order.
    runs : array-like, shape (trials,), optional
        A single run, which is the default, is cut into contiguous blocks.
    n_permutations : int
        How many shuffles to draw.
    shuffles : ndarray, shape (permutations, trials), optional
        Shuffled labels to use in place of drawn ones.
    within : array-like, shape (trials,), optional
        Groups that no label leaves. By default the shuffle suits the labels' order: within cue
        pairs, within runs, or more narrowly where labels come in stretches.
    scoring : "balanced_accuracy", "accuracy" or "roc_auc"
        Accuracies pool all held-out trials. AUC is each class against the rest, averaged within
        and then over the runs that hold more than one class.
    random_state : int
        Fixes the shuffles.
    progress : bool
        Show a progress bar.

    Returns
    -------
    PermutationTest
        ``score``, ``null`` of shape (permutations,), ``p_value``, and the held-out
        ``predictions`` of shape (trials,).

    Examples
    --------
    >>> import helpers
    >>> person = helpers.simulate(1).pick(["C3", "Cz", "C4"])
    >>> decoder = helpers.bandpower_decoder(person.sfreq)
    >>> test = helpers.permutation_test(decoder, person.X, person.y, person.groups())
    >>> test.null.shape, 0 < test.p_value <= 1
    ((1000,), True)
    """
    X, y = np.asarray(X), np.asarray(y)
    runs = np.zeros(len(X), int) if runs is None else np.asarray(runs)
    if scoring not in SCORINGS:
        raise ValueError(f"scoring must be one of {', '.join(SCORINGS)}, got {scoring!r}.")
    if not y.shape == runs.shape == (len(X),):
        raise ValueError(f"X has {len(X)} trials, but y has shape {y.shape} and runs {runs.shape}.")
    folds = _folds(y, runs)
    if shuffles is None and within is not None:
        shuffles = shuffle_within(y, within, n_permutations, random_state)
    elif shuffles is None:
        shuffles = fair_shuffles(y, runs, n_permutations, random_state)
    elif np.shape(shuffles)[1:] != y.shape or (np.sort(shuffles) != np.sort(y)).any():
        raise ValueError(
            "Each row of shuffles must hold the labels y, in some order. To have a number of "
            "them drawn, pass n_permutations."
        )
    classes = np.unique(y)
    labels = np.searchsorted(classes, np.vstack([y, shuffles]))

    model, X = split_off_stateless(clone(model), X)
    predicted, aucs, n_classes = np.empty_like(labels), [], len(classes)
    tests = np.unique(folds)[:, None] == folds
    with progress_bar(None, "Shuffling", len(tests) * len(labels), disable=not progress) as bar:
        for test in tests:
            rest, train_X, test_X = _fit_label_free(model, X[~test], X[test])
            support = support_in_batches(rest, train_X, labels[:, ~test], test_X)
            unsolved = np.flatnonzero(np.isnan(support).any(axis=(1, 2)))
            bar.update(len(labels) - len(unsolved))
            for row in unsolved:
                support[row] = _refit(rest, train_X, labels[row, ~test], test_X, n_classes, scoring)
                bar.update()
            if np.isnan(support).any():
                raise ValueError("The model predicted NaN.")
            predicted[:, test] = support.argmax(axis=-1)
            if scoring == "roc_auc":
                aucs.append(roc_auc(labels[:, test], support))

    if scoring == "roc_auc":
        scores = np.ma.masked_invalid(aucs).mean(axis=0).filled(0.5)
    elif scoring == "balanced_accuracy":
        scores = balanced_accuracy(labels, predicted)
    else:
        scores = np.mean(predicted == labels, axis=1)
    p_value = permutation_p(scores[0], scores[1:])
    return PermutationTest(float(scores[0]), scores[1:], p_value, classes[predicted[0]])


def permutation_p(score: float, null: np.ndarray) -> float:
    """The share of labellings that do at least as well. The real one counts, so it is never 0."""
    return float((1 + np.sum(null >= score - 1e-12)) / (1 + len(null)))


def _folds(y: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """What is held out in turn: the runs, or blocks of an only run."""
    if len(classes := np.unique(y)) < 2:
        raise ValueError("There is one class, so there is nothing to tell apart.")
    folds, part = runs, "run"
    if len(np.unique(runs)) == 1:
        folds, part = contiguous_blocks(np.arange(len(y)) // len(classes)), "block"
    for name in classes:
        if len(only := np.unique(folds[y == name])) == 1:
            raise ValueError(
                f"Class {name} occurs only in {part} {only[0]}, so it cannot be learned when that "
                f"{part} is held out."
            )
    return folds


def _fit_label_free(
    model: BaseEstimator, train_X: np.ndarray, test_X: np.ndarray
) -> tuple[BaseEstimator, np.ndarray, np.ndarray]:
    """Apply the leading label-free steps, fitted to the training trials, and give what remains."""
    while type(model) is Pipeline:
        if len(model) == 1:
            model = model[0]
            continue
        kind = type(model[0])
        if kind.__name__ not in LABEL_FREE.get(kind.__module__.split(".")[0], ()):
            break
        step, model = clone(model[0]), model[1:]
        train_X, test_X = step.fit_transform(train_X), step.transform(test_X)
    return model, train_X, test_X


def _refit(
    model: BaseEstimator,
    train_X: np.ndarray,
    y: np.ndarray,
    test_X: np.ndarray,
    n_classes: int,
    scoring: str,
) -> np.ndarray:
    """One ordinary fit's support for each class, shape (test trials, classes)."""
    if len(set(y)) == 1:  # a shuffle across runs can leave classes out of training
        return np.eye(n_classes)[y[0]]
    model = clone(model).fit(train_X.copy(), y)
    if scoring != "roc_auc":
        return np.eye(n_classes)[model.predict(test_X.copy())]
    if (support := class_support(model, test_X.copy(), n_classes)) is None:
        raise ValueError("AUC needs a model with predict_proba or decision_function.")
    return support
