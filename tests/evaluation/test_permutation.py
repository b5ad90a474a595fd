"""The permutation test against scikit-learn's answers, and its false-positive rate on noise."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit
from sklearn import metrics
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import KFold, LeaveOneGroupOut, cross_val_predict, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import helpers
from helpers.evaluation import linear_batches, permutation
from helpers.evaluation.permutation import permutation_test
from helpers.evaluation.shuffles import cue_pairs, shuffle_within

RUNS = np.repeat([4, 8, 12], 12)
BY_RUN = {"groups": RUNS, "cv": LeaveOneGroupOut()}


class SupervisedScaler(StandardScaler):
    def fit(self, X, y):
        return super().fit(X[y == 0])


MODELS = {
    "ridge": make_pipeline(StandardScaler(), PCA(5), RidgeClassifier(3.0)),
    "bare ridge": RidgeClassifier(fit_intercept=False),
    "weighted ridge": make_pipeline(StandardScaler(), RidgeClassifier(class_weight="balanced")),
    "selection": make_pipeline(StandardScaler(), SelectKBest(k=2), PCA(1), RidgeClassifier()),
    "subclass": make_pipeline(SupervisedScaler(), RidgeClassifier(30.0)),
    "balanced logistic": LogisticRegression(C=30, class_weight="balanced", tol=1e-8, max_iter=999),
    "logistic through the origin": LogisticRegression(C=0.1, fit_intercept=False),
    "liblinear's own penalty": OneVsRestClassifier(LogisticRegression(solver="liblinear")),
    "logistic": make_pipeline(StandardScaler(), "passthrough", LogisticRegression()),
}


def unequal_classes(n_classes):
    rng = np.random.default_rng(0)
    y = shuffle_within(np.tile(np.arange(12) % 4 % n_classes * (np.arange(12) < 9), 3), RUNS, 1)[0]
    return rng.normal(size=(36, 8)) + 0.5 * y[:, None], y


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_accuracies_match_scikit_learn(model, n_classes, monkeypatch):
    monkeypatch.setattr(linear_batches, "RIDGE_LABELS", 50)
    monkeypatch.setattr(linear_batches, "LOGISTIC_LABELS", 50)
    X, y = unequal_classes(n_classes)
    labels = np.vstack([y, shuffle_within(y, RUNS, 3)])
    predictions = [cross_val_predict(model, X, row, **BY_RUN) for row in labels]
    for scoring in ("accuracy", "balanced_accuracy"):
        found = permutation_test(model, X, y, RUNS, shuffles=labels[1:], scoring=scoring)
        expected = list(map(getattr(metrics, f"{scoring}_score"), labels, predictions))
        np.testing.assert_allclose([found.score, *found.null], expected)
        np.testing.assert_array_equal(found.predictions, predictions[0])


@pytest.mark.parametrize(
    "model, n_classes",
    [
        (MODELS["ridge"], 2),
        (MODELS["logistic"], 2),
        (MODELS["logistic"], 3),
        (LinearDiscriminantAnalysis(), 3),
    ],
)
def test_auc_matches_scikit_learn(model, n_classes):
    X, y = unequal_classes(n_classes)
    labels = np.vstack([y, shuffle_within(y, RUNS, 3)])
    scoring = "roc_auc" if n_classes == 2 else "roc_auc_ovr"
    expected = [cross_val_score(model, X, row, scoring=scoring, **BY_RUN).mean() for row in labels]
    found = permutation_test(model, X, y, RUNS, shuffles=labels[1:], scoring="roc_auc")
    np.testing.assert_allclose([found.score, *found.null], expected)


@pytest.mark.parametrize(
    "n_features, n_classes, scale, settings",
    [
        (3, 2, 1, {}),
        (200, 2, 1, {"class_weight": "balanced"}),
        (20, 3, 0.1, {"C": 100}),
        (50, 4, 1, {"fit_intercept": False}),
        (10, 2, 0, {}),
    ],
)
def test_batched_logistic_regression_finds_scikit_learns_optimum(
    n_features, n_classes, scale, settings
):
    rng = np.random.default_rng(0)
    X = scale * (rng.normal(size=(50, n_features)) * rng.uniform(0.1, 2, n_features) + 1)
    labels = shuffle_within(np.arange(40) % 5 % n_classes, np.zeros(40), 5)
    model = LogisticRegression(tol=1e-10, max_iter=9999, **settings)
    found = linear_batches.support_in_batches(model, X[:40], labels, X[40:])
    for row, support in zip(labels, found, strict=True):
        expected = model.fit(X[:40], row).predict_proba(X[40:])
        np.testing.assert_allclose(expit(support) if n_classes == 2 else support, expected, 1e-4)


def test_shuffles_that_the_batch_does_not_solve_are_fitted_one_by_one(monkeypatch):
    X, y = unequal_classes(2)
    batched = permutation_test(MODELS["logistic"], X, y, RUNS, n_permutations=5)
    monkeypatch.setattr(linear_batches, "MAX_STEPS", 1)
    singly = permutation_test(MODELS["logistic"], X, y, RUNS, n_permutations=5)
    np.testing.assert_allclose(batched.null, singly.null)


def test_naming_the_commonest_class_scores_chance():
    X, y = unequal_classes(2)
    found = permutation_test(DummyClassifier(), X, y, RUNS, n_permutations=9)
    assert (found.score, found.p_value) == (0.5, 1)


def test_a_single_run_is_held_out_in_contiguous_blocks():
    X, y = (part[:30] for part in unequal_classes(2))
    found = permutation_test(RidgeClassifier(), X, y, n_permutations=9)
    expected = cross_val_predict(RidgeClassifier(), X, y, cv=KFold(5))
    np.testing.assert_array_equal(found.predictions, expected)


def test_the_standard_decoders_features_are_fitted_once_a_fold():
    person = helpers.simulate(1).pick(["C3", "C4"])
    rest = permutation._fit_label_free(helpers.tangent_decoder(), person.X, person.X)[0]
    assert linear_batches._is_plain_logistic(rest)


def test_a_run_with_one_class_trains_but_has_no_auc():
    X, y = unequal_classes(2)
    y[RUNS == 4] = 0
    folds = list(LeaveOneGroupOut().split(X, y, RUNS))[1:]
    expected = cross_val_score(RidgeClassifier(), X, y, cv=folds, scoring="roc_auc").mean()
    found = permutation_test(RidgeClassifier(), X, y, RUNS, scoring="roc_auc")
    assert found.score == pytest.approx(expected)


def test_a_clear_effect_gets_the_smallest_p_and_keeps_the_class_names():
    X, y = unequal_classes(2)
    names = np.array(["rest", "move"])[y]
    found = permutation_test(RidgeClassifier(), X + 9 * y[:, None], names, RUNS, n_permutations=99)
    assert (found.score, found.p_value) == (1, 0.01)
    assert found.predictions.tolist() == names.tolist()


@pytest.mark.parametrize("scoring", permutation.SCORINGS)
@pytest.mark.parametrize("design", ["pairs", "unequal runs"])
def test_false_positive_rate_on_drifting_noise(design, scoring):
    rng, n_studies = np.random.default_rng(0), 150
    if design == "pairs":
        cues, groups = np.arange(36) % 2, np.arange(36) // 2
    else:
        cues, groups = np.concatenate([np.arange(12) < n for n in (2, 4, 7)]), RUNS
    alarms = 0
    for seed, y in enumerate(shuffle_within(cues, groups, n_studies, random_state=999)):
        X = rng.normal(size=(36, 6)).cumsum(axis=0)
        settings = {"n_permutations": 99, "scoring": scoring, "random_state": seed}
        alarms += permutation_test(RidgeClassifier(), X, y, RUNS, **settings).p_value <= 0.05
    assert alarms <= stats.binom.ppf(0.995, n_studies, 0.05)


@pytest.mark.parametrize(
    "change, words",
    [
        ({"runs": None, "y": np.arange(36) < 3}, "only in block 0"),
        ({"shuffles": 99}, "pass n_permutations"),
        ({"y": np.ones(36)}, "one class"),
        ({"y": RUNS == 4}, "only in run 4"),
        ({"y": np.ones(3)}, "36 trials"),
        ({"within": np.arange(36)}, "changes nothing"),
        ({"scoring": "f1"}, "scoring must"),
        ({"n_permutations": 0}, "at least 1"),
        ({"shuffles": np.ones((2, 36))}, "must hold the labels"),
    ],
)
def test_bad_input_is_named(change, words):
    X, y = unequal_classes(2)
    with pytest.raises(ValueError, match=words):
        permutation_test(RidgeClassifier(), X, **{"y": y, "runs": RUNS} | change)


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from("abc")), max_size=20))
def test_no_label_leaves_its_group(trials):
    y, groups = zip(*trials, (0, "a"), (1, "a"), strict=True)
    shuffled = shuffle_within(y, groups, 40)
    assert (shuffled != y).any()
    for row in shuffled:
        assert sorted(zip(groups, row, strict=True)) == sorted(zip(groups, y, strict=True))


def test_cue_pairs_are_told_from_other_orders():
    runs = [1] * 5 + [2] * 4
    assert cue_pairs([0, 1, 1, 0, 1, 1, 0, 0, 1], runs).tolist() == [0, 0, 1, 1, 2, 3, 3, 4, 4]
    assert cue_pairs([0, 1, 1, 1, 0, 1, 0, 0, 1], runs) is None
    assert cue_pairs([0, 1, 0, 1, 0, 1, 0, 1, 0], runs) is None  # they only alternate
    assert cue_pairs([0, 1, 2, 2, 0, 1], [1] * 6).tolist() == [0, 0, 0, 1, 1, 1]


def test_the_recordings_have_cue_pairs(real):
    for person in map(real.person, real.subjects):
        assert np.bincount(cue_pairs(person.y, person.groups())).tolist() == ([2] * 7 + [1]) * 3


def test_labels_in_stretches_are_not_mistaken_for_signal():
    rng, runs = np.random.default_rng(0), np.arange(120) // 40
    passed = {"default": 0, "within runs": 0, "refused": 0}
    for _ in range(100):
        y = np.concatenate([rng.permutation(8) % 2 for _ in range(3)]).repeat(5)
        drift = rng.normal(size=(3, 40, 6)).cumsum(axis=1).reshape(120, 6)
        for name, within in [("default", None), ("within runs", runs)]:
            try:
                test = permutation_test(
                    RidgeClassifier(), drift, y, runs, n_permutations=99, within=within
                )
                passed[name] += test.p_value <= 0.05
            except ValueError as error:
                assert "No shuffle is fair" in str(error)
                passed["refused"] += 1
    assert passed["default"] <= 9 < passed["within runs"] and passed["refused"] <= 10
