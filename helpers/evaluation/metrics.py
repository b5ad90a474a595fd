"""Scores of predictions. Leading axes hold many sets of labels at once, such as shuffles."""

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator

SCORINGS = {"balanced_accuracy": "accuracy", "roc_auc": "AUC"}  # and what sentences call them


def recalls(labels: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ma.MaskedArray:
    """Each class's share of right answers, shape (..., classes); masked where it has no trial."""
    members = labels[..., None] == np.arange(n_classes)
    right = members & (predicted == labels)[..., None]
    return np.ma.divide(right.sum(axis=-2), members.sum(axis=-2))


def balanced_accuracy(labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The mean of the classes' own accuracies, for class numbers of shape (..., trials)."""
    return np.asarray(recalls(labels, predicted, labels.max() + 1).mean(axis=-1))


def n_balanced(labels: np.ndarray) -> float:
    """How many trials in equal classes would measure balanced accuracy as well as these do."""
    sizes = np.unique(labels, return_counts=True)[1]
    return float(len(sizes) ** 2 / np.sum(1 / sizes))


def roc_auc(labels: np.ndarray, support: np.ndarray) -> np.ndarray:
    """Each class's AUC against the rest, averaged; NaN where `labels` hold one class.

    `labels` has shape (..., trials) and `support` (..., trials, classes).
    """
    members = labels[..., None] == np.arange(support.shape[-1])
    n_in, n_out = members.sum(axis=-2), (~members).sum(axis=-2)
    wins = (stats.rankdata(support, axis=-2) * members).sum(axis=-2) - n_in * (n_in + 1) / 2
    return np.ma.filled(np.ma.divide(wins, n_in * n_out).mean(axis=-1, keepdims=True), np.nan)[
        ..., 0
    ]


def class_support(model: BaseEstimator, X: np.ndarray, n_classes: int) -> np.ndarray | None:
    """How strongly a fitted model favours each class, (trials, classes); None if it cannot say."""
    seen = np.asarray(getattr(model, "classes_", range(n_classes)), int)
    # As in scikit-learn's scorers: margins for two classes, since probabilities saturate.
    margins = hasattr(model, "decision_function")
    if hasattr(model, "predict_proba") and not (margins and len(seen) == 2):
        answers = np.asarray(model.predict_proba(X), float)
    elif margins and not (len(seen) > 2 and "ovo" in _settings(model)):  # those are for pairs
        answers = np.asarray(model.decision_function(X), float)
        answers = np.column_stack([-answers, answers]) if answers.ndim == 1 else answers
    else:
        return None
    support = np.full((len(X), n_classes), -np.inf)
    support[:, seen] = answers
    return support


def _settings(model: BaseEstimator) -> list[str]:
    return [value for value in model.get_params().values() if isinstance(value, str)]
