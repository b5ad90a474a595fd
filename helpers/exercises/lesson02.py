"""Exercises of lesson 2: scaling inside the split, mending a leak, overlap, and four audits."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline

from helpers.course.exercise import Exercise, Question, close


def select_and_score(X: np.ndarray, y: np.ndarray, runs: np.ndarray) -> float:
    model = make_pipeline(SelectKBest(k=5), LinearDiscriminantAnalysis())
    return cross_val_score(model, X, y, groups=runs, cv=LeaveOneGroupOut()).mean()


def _weak_features() -> list[tuple]:
    rng = np.random.default_rng(0)
    y, runs = np.arange(60) % 2, np.arange(60) // 15
    return [(rng.normal(size=(60, 200)) + effect * y[:, None], y, runs) for effect in (0, 0.2, 0.4)]


def _score(X: np.ndarray, y: np.ndarray, runs: np.ndarray) -> float:
    lda = LinearDiscriminantAnalysis()
    return cross_val_score(lda, X, y, groups=runs, cv=LeaveOneGroupOut()).mean()


def _on_training_trials(X: np.ndarray, y: np.ndarray, runs: np.ndarray) -> float:
    return make_pipeline(SelectKBest(k=5), LinearDiscriminantAnalysis()).fit(X, y).score(X, y)


def _five_folds(X: np.ndarray, y: np.ndarray, runs: np.ndarray) -> float:
    model = make_pipeline(SelectKBest(k=5), LinearDiscriminantAnalysis())
    return cross_val_score(model, X, y).mean()


SELECT_AND_SCORE = Exercise(
    select_and_score,
    _weak_features,
    hint="Join SelectKBest(k=5) and the classifier with make_pipeline, and cross-validate that.",
    mistakes={
        lambda X, y, runs: _score(SelectKBest(k=5).fit_transform(X, y), y, runs): (
            "The leak is still there: the features were chosen with every trial's label."
        ),
        _score: "That is honest, but it selects nothing. Keep the five best features in each fold.",
        _on_training_trials: "You scored the trials that the model was fitted on. Hold out runs.",
        _five_folds: "Those are scikit-learn's default five folds. Hold out whole runs.",
    },
)


def safe_to_train(starts: np.ndarray, length: int, is_test: np.ndarray) -> np.ndarray:
    distances = np.abs(starts[:, None] - starts[is_test])
    return (distances >= length).all(axis=1)


def _windows() -> list[tuple]:
    starts, position = np.arange(0, 1200, 40), np.arange(30)
    return [(starts, 160, position // 5 == 2), (starts, 100, np.isin(position, [4, 20, 21]))]


SAFE_TO_TRAIN = Exercise(
    safe_to_train,
    _windows,
    hint="Two windows share a sample when their starts are less than length apart. "
    "starts[:, None] - starts[is_test] gives every such distance.",
    mistakes={
        lambda s, n, test: ~test: "The test windows' neighbours share samples with them too.",
        lambda s, n, test: safe_to_train(s, n + 1, test): (
            "Windows exactly length apart touch, but share no sample. Keep them."
        ),
        lambda s, n, test: ~safe_to_train(s, n, test): "That marks the unsafe windows; invert it.",
        lambda s, n, test: (s <= s[test].min() - n) | (s >= s[test].max() + n): (
            "Test windows need not be in one block. A window far from all of them is safe."
        ),
    },
)


def standardise(train: np.ndarray, test: np.ndarray) -> np.ndarray:
    return (test - train.mean(axis=0)) / train.std(axis=0)


def _two_days() -> list[tuple]:
    rng = np.random.default_rng(0)
    return [(rng.normal([1, 5, -3], [1, 2, 4], (200, 3)), rng.normal(8, 3, (60, 3)))]


STANDARDISE = Exercise(
    standardise,
    _two_days,
    hint="Take the mean and the standard deviation of train along axis 0, and apply them to test.",
    mistakes={
        lambda train, test: standardise(test, test): (
            "You used the test trials' own mean and spread. A live decoder has not seen them yet."
        ),
        lambda train, test: standardise(np.vstack([train, test]), test): (
            "You pooled both sets, so the test trials shaped the mean and spread."
        ),
        lambda train, test: (test - train.mean()) / train.std(): (
            "Each feature needs its own mean and spread: use axis=0."
        ),
        lambda train, test: standardise(train, train): "Return the scaled test trials, not train.",
    },
    # Either convention for the standard deviation is right.
    same=lambda got, want: close(got, want) or close(np.asarray(got) * np.sqrt(200 / 199), want),
)

_HINT = "Ask of each line: does it estimate anything from several trials, and from which?"

AUDIT_A = Question(
    2,
    "The channels were ranked with every trial's label. No fit is called, but it is learning.",
    _HINT,
    mistakes={
        0: "A step can learn from labels without being a scikit-learn estimator.",
        1: "Log power is computed from each trial alone, so it may come before the split.",
        3: "The split is by run, which is right. The damage was done before it.",
    },
)
AUDIT_B = Question(
    0,
    "Line 1 treats each trial alone, and the whole search is repeated inside each outer fold.",
    _HINT,
    mistakes={
        1: "It comes before the split, but each covariance is made from one trial and no label.",
        2: "Making a pipeline fits nothing.",
        3: "Making a search fits nothing. Its inner folds will come from the training runs alone.",
        4: "This is nested cross-validation: the search never sees the held-out run.",
    },
)
AUDIT_C = Question(
    3,
    "The test run chose the number of epochs. Stop on a part of the training runs instead.",
    _HINT,
    mistakes={
        0: "No weight was fitted to the test run, but something was chosen by it.",
        1: "The split comes first and is by run, which is right.",
        2: "Watching the test score is harmless until you act on it. Which line acts?",
    },
)
AUDIT_D = Question(
    2,
    "The new person's test trials set the reference, so this is no score from the first trial on. "
    "Recentre on a separate, earlier recording of them, and count its minutes.",
    _HINT,
    mistakes={
        0: "No label leaks. But would a live decoder have all of these trials at its first one?",
        1: "The other people are training data, so anything may be estimated from them.",
        3: "Scoring is harmless. What had been done to these trials before?",
    },
)
