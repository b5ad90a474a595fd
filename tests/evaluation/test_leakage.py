"""The shuffled-label check flags leaks, and spares honest analyses."""

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

from helpers.course.leakage import check_for_leaks

RUNS = np.repeat([1, 2, 3], 16)
LABELS = {
    "equal": np.arange(48) % 2,
    "unequal": (np.arange(48) % 4 == 0).astype(int),
    "a run with one class": np.arange(48) % 2 * (RUNS > 1),
    "three classes": np.arange(48) % 3,
}


def nearest_mean(X, y, runs):
    correct = []
    for test in np.unique(runs)[:, None] == runs:
        means = np.array([X[~test & (y == k)].mean(axis=0) for k in np.unique(y)])
        correct += list(np.square(X[test, None] - means).sum(axis=-1).argmin(axis=1) == y[test])
    return np.mean(correct)


def selecting_first(X, y, runs):
    chosen = SelectKBest(k=20).fit_transform(X, y)
    return cross_val_score(RidgeClassifier(), chosen, y, groups=runs, cv=LeaveOneGroupOut()).mean()


@pytest.mark.parametrize("y", LABELS.values(), ids=LABELS)
def test_a_leak_is_flagged(y):
    X = np.random.default_rng(0).normal(size=(48, 2000))
    found = check_for_leaks(selecting_first, X, y, RUNS, n_permutations=10)
    assert found.flagged and str(found).startswith("LEAK")


@pytest.mark.parametrize("y", LABELS.values(), ids=LABELS)
def test_an_honest_analysis_of_a_real_effect_is_rarely_flagged(y):
    rng, alarms = np.random.default_rng(0), 0
    for seed in range(100):
        X = rng.normal(size=(48, 5)) + 2 * y[:, None]
        alarms += check_for_leaks(nearest_mean, X, y, RUNS, random_state=seed).flagged
    assert alarms <= stats.binom.ppf(0.995, 100, 0.025)


def test_naming_the_commonest_class_is_no_leak_unless_chance_is_set_lower():
    given = (lambda X, y, runs: np.mean(y == 0), np.zeros(48), LABELS["unequal"], RUNS)
    found = check_for_leaks(*given)
    assert found.chance == 0.75 and not found.flagged
    assert check_for_leaks(*given, chance=0.5).flagged


def test_an_analysis_cannot_alter_the_data():
    X = np.ones(48)
    check_for_leaks(lambda X, y, runs: X.fill(0) or 0.5, X, LABELS["equal"], RUNS)
    assert X.all()


@pytest.mark.parametrize(
    "change, words",
    [
        *(({"analysis": lambda *_, s=s: s}, "one score") for s in (None, np.nan, 62, np.ones(3))),
        ({"y": RUNS}, "one class only"),
        ({"X": np.ones((3, 2))}, "3 trials"),
        ({"n_permutations": 1}, "at least 5"),
    ],
)
def test_bad_input_is_named(change, words):
    given = {"analysis": nearest_mean, "X": np.ones((48, 2)), "y": LABELS["equal"], "runs": RUNS}
    with pytest.raises(ValueError, match=words):
        check_for_leaks(**given | change)
