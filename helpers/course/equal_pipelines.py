"""Simulated studies of two pipelines that are equally good, for counting a test's false alarms."""

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold

N_FEATURES = 8


def fold_scores(
    n_studies: int,
    n_trials: int = 45,
    n_splits: int = 5,
    n_repeats: int = 10,
    effect: float = 0.4,
    random_state: int = 0,
) -> np.ndarray:
    """Both pipelines' accuracy on each fold of repeated cross-validation, (2, studies, folds).

    Each study draws new trials. Each pipeline gives a trial the class with the nearer mean, from
    its own eight features, on all of which the classes lie `effect` standard deviations apart.
    """
    y = np.arange(n_trials) % 2
    X = np.random.default_rng(random_state).standard_normal((2, n_studies, n_trials, N_FEATURES))
    X += effect * y[:, None]
    folds = RepeatedStratifiedKFold(
        n_splits=n_splits, n_repeats=n_repeats, random_state=random_state
    )
    scores = []
    for train, test in folds.split(y, y):
        means = [X[:, :, train[y[train] == k]].mean(axis=2, keepdims=True) for k in (0, 1)]
        distances = [np.square(X[:, :, test] - mean).sum(axis=-1) for mean in means]
        scores.append(np.mean(np.argmin(distances, axis=0) == y[test], axis=-1))
    return np.stack(scores, axis=-1)
