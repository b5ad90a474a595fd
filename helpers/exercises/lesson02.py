"""Exercises of lesson 2: mending a leak, overlap, scaling inside the split, and four audits."""

from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import KFold, LeaveOneGroupOut, cross_val_predict, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from helpers.course.exercise import Exercise, close
from helpers.course.question import Question
from helpers.course.quiz import Quiz, QuizQuestion


def select_and_score(X: np.ndarray, y: np.ndarray, runs: np.ndarray) -> float:
    model = make_pipeline(SelectKBest(k=5), LinearDiscriminantAnalysis())
    folds = LeaveOneGroupOut()
    return cross_val_score(model, X, y, groups=runs, cv=folds, scoring="balanced_accuracy").mean()


def _weak_features(rng: np.random.Generator) -> tuple:
    """Three to five runs of unequal lengths and classes, with their trials mixed."""
    counts = rng.integers(4, 12, (rng.integers(3, 6), 2))
    runs, y = rng.permutation(np.argwhere(counts).repeat(counts.ravel(), axis=0)).T
    X = rng.normal(size=(len(y), rng.integers(20, 60))) + rng.uniform(0, 0.3) * y[:, None]
    return X, y, runs + rng.integers(3)


def _model() -> Pipeline:
    return make_pipeline(SelectKBest(k=5), LinearDiscriminantAnalysis())


def _score(X: np.ndarray, y: np.ndarray, runs: np.ndarray, **changes: Any) -> float:
    """The solution with some of cross_val_score's arguments changed."""
    folds = list(LeaveOneGroupOut().split(X, y, runs))
    right = {"estimator": _model(), "cv": folds, "scoring": "balanced_accuracy"}
    return cross_val_score(X=X, y=y, **right | changes).mean()


def _with_a_loop(X: np.ndarray, y: np.ndarray, runs: np.ndarray) -> float:
    scores = []
    for test in np.unique(runs)[:, None] == runs:
        chosen = X[:, SelectKBest(k=5).fit(X[~test], y[~test]).get_support()]
        lda = LinearDiscriminantAnalysis().fit(chosen[~test], y[~test])
        scores.append(balanced_accuracy_score(y[test], lda.predict(chosen[test])))
    return sum(scores) / len(scores)


_NOT_BY_RUN = "Those folds ignore the runs. Give LeaveOneGroupOut the runs as its groups."

SELECT_AND_SCORE = Exercise(
    select_and_score,
    _weak_features,
    hint="Join SelectKBest(k=5) and the classifier with make_pipeline, and cross-validate that. "
    "The function by_run shows which arguments cross_val_score needs.",
    mistakes={
        lambda X, y, runs: _score(SelectKBest(k=5).fit_transform(X, y), y, runs): (
            "The leak is still there: the features were chosen with every trial's label."
        ),
        lambda X, y, runs: _score(X, y, runs, estimator=LinearDiscriminantAnalysis()): (
            "That is honest, but it selects nothing. Keep the five best features in each fold."
        ),
        lambda X, y, runs: balanced_accuracy_score(y, _model().fit(X, y).predict(X)): (
            "You scored the trials that the model was fitted on. Hold out runs."
        ),
        lambda X, y, runs: _score(X, y, runs, cv=5): _NOT_BY_RUN,
        lambda X, y, runs: _score(X, y, runs, cv=KFold(4)): _NOT_BY_RUN,
        lambda X, y, runs: _score(X, y, runs, cv=KFold(len(set(runs)))): _NOT_BY_RUN,
        lambda X, y, runs: _score(X, y, runs, scoring="accuracy"): (
            "The leak is mended, but that is plain accuracy. Pass scoring='balanced_accuracy'."
        ),
        lambda X, y, runs: balanced_accuracy_score(
            y, cross_val_predict(_model(), X, y, groups=runs, cv=LeaveOneGroupOut())
        ): "That is honest, but it pools the runs. Score each one, then take the mean.",
    },
    also_right=[_with_a_loop],
    n_cases=6,
)


def safe_to_train(starts: np.ndarray, length: int, is_test: np.ndarray) -> np.ndarray:
    distances = np.abs(starts[:, None] - starts[is_test])
    return (distances >= length).all(axis=1)


def _windows(rng: np.random.Generator) -> tuple:
    """Windows at uneven steps, some of which touch exactly, with the test ones anywhere."""
    n = rng.integers(3, 14)
    starts = 10 * np.cumsum(rng.integers(1, 5, n))
    return starts, int(10 * rng.integers(2, 7)), rng.permutation(n) < rng.integers(1, 4)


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
    also_right=[lambda s, n, test: [all(a + n <= b or b + n <= a for b in s[test]) for a in s]],
    edge_cases=[(np.array([0, 9, 18, 28]), 10, np.array([False, True, False, False]))],
)


def standardise(train: np.ndarray, test: np.ndarray) -> np.ndarray:
    return (test - train.mean(axis=0)) / train.std(axis=0)


def _two_days(rng: np.random.Generator) -> tuple:
    n = rng.integers(2, 5)
    return tuple(
        rng.normal(rng.normal(0, 5, n), rng.uniform(0.5, 4, n), (rng.integers(fewest, 12), n))
        for fewest in (4, 2)
    )


def _scaled_alike(got: np.ndarray, expected: np.ndarray) -> bool:
    """Either convention for the standard deviation is right, and they differ by a known factor."""
    factors = [1, *(np.sqrt(n / (n - 1)) for n in range(4, 12))]
    return any(close(np.asarray(got) * factor, expected) for factor in factors)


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
    same=_scaled_alike,
    also_right=[
        lambda train, test: StandardScaler().fit(train).transform(test),
        lambda train, test: (test - train.mean(0)) / train.std(0, ddof=1),
    ],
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

QUIZ = Quiz(
    QuizQuestion(
        "Which of these may be done before the split?",
        right="Computing each trial's covariance",
        because="It is made from one trial and no label, so nothing passes between trials.",
        wrong={
            "Fitting CSP": "It learns from the labels, and would remember the test trials' too.",
            "Keeping the channels that differ most between the classes": "Choosing is fitting, "
            "even when no `fit` is called.",
        },
    ),
    QuizQuestion(
        "Every step is in the pipeline, yet overlapping windows score well on noise. What mends it?",
        right="Keeping each run's windows on one side of the split",
        because="A test window then has no near twin in training.",
        wrong={
            "More folds": "The twins are still dealt to both sides, and more of them train.",
            "Shuffling the windows first": "Shuffling is what spreads the twins over the folds.",
        },
    ),
    QuizQuestion(
        "You cross-validate twenty settings. Which score do you report?",
        right="That of the whole search, on runs that it never saw",
        because="Nested cross-validation scores the choosing as well as the fitting.",
        wrong={
            "The best of the twenty": "It is partly the luckiest, and the test runs chose it.",
            "The best setting's, rerun on the same folds": "The same trials bring the same luck.",
        },
    ),
    QuizQuestion(
        "An analysis scores at chance on shuffled labels. What have you learned?",
        right="No large leak of labels lies inside that function",
        because="That is worth knowing, and it is all that the check can see.",
        wrong={
            "It has no leak": "Windows cut before the function began passed this very check.",
            "The decoder reads the brain": "A confound follows the real labels, so it passes too.",
        },
    ),
)
