"""Each recommended test against an independent answer, and its false-positive rate by simulation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moabb.analysis.chance_level import adjusted_chance_level
from moabb.analysis.meta_analysis import compute_pvals_corrected_ttest, compute_pvals_perm
from scipy import stats
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.neighbors import NearestCentroid

from helpers.course.equal_pipelines import N_FEATURES, fold_scores
from helpers.course.shared_folds import t_test
from helpers.evaluation.significance import holm, people_needed, power
from helpers.evaluation.statistics import estimate
from helpers.exercises.lesson03 import corrected_t, needed_correct


def keeps_its_rate(alarms, alpha=0.05):
    return stats.binomtest(int(np.sum(alarms)), len(alarms), alpha, "greater").pvalue > 0.005


def test_equal_pipelines_are_scikit_learns_nearest_centroid_and_equally_good():
    y = np.arange(45) % 2
    X = np.random.default_rng(0).standard_normal((2, 500, 45, N_FEATURES)) + 0.4 * y[:, None]
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0)
    scores = fold_scores(500, n_repeats=2)
    np.testing.assert_allclose(
        scores[1, 7], cross_val_score(NearestCentroid(), X[1, 7], y, cv=folds)
    )
    assert abs(scores[0].mean() - scores[1].mean()) < 0.02 < scores.mean() - 0.5


def test_the_tests_on_folds_are_moabbs_and_scipys():
    first, second = fold_scores(5)
    for a, b, p in zip(first, second, t_test(first - second, 36, 9), strict=True):
        one_sided = compute_pvals_corrected_ttest(pd.DataFrame({"a": a, "b": b}), 36, 9)
        assert p == pytest.approx(2 * min(one_sided[0, 1], one_sided[1, 0]))
        assert p == pytest.approx(2 * stats.t.sf(abs(corrected_t(a - b, 36, 9)), 49))
    naive = t_test(first - second, 36, 9, corrected=False)
    np.testing.assert_allclose(naive, stats.ttest_rel(first, second, axis=1).pvalue)


def test_folds_that_tie_resolve_nothing():
    assert t_test(np.zeros(5), 36, 9) == 1
    assert t_test(np.full(5, 1 / 9), 36, 9) > 0.05


@pytest.mark.parametrize("n_trials, effect", [(45, 0.0), (45, 0.4), (145, 0.4)])
def test_the_corrected_t_test_keeps_its_rate_at_two_repeats_and_the_naive_does_not(
    n_trials, effect
):
    first, second = fold_scores(1000, n_trials, n_repeats=2, effect=effect, random_state=1)
    assert keeps_its_rate(t_test(first - second, 4 * n_trials // 5, n_trials // 5) <= 0.05)
    assert not keeps_its_rate(stats.ttest_rel(first, second, axis=1).pvalue <= 0.05)


@pytest.mark.parametrize("n_people", [4, 8])
def test_comparisons_over_people_keep_their_rate(n_people):
    scores = fold_scores(500 * n_people, n_repeats=1, random_state=2).mean(axis=-1)
    studies = scores.T.reshape(500, n_people, 2)
    assert keeps_its_rate([estimate(s[:, 0] - s[:, 1]).differs_from(0) for s in studies])
    one_sided = np.array([compute_pvals_perm(pd.DataFrame(s))[0, 1] for s in studies])
    assert keeps_its_rate(one_sided <= 0.05) and one_sided.min() >= 0.5**n_people


@pytest.mark.parametrize("alpha", [0.05, 0.01, 0.001])
@pytest.mark.parametrize("n_trials, n_classes", [(15, 2), (45, 2), (144, 2), (288, 4)])
def test_the_binomial_threshold_keeps_its_rate_and_is_one_above_moabbs(n_trials, n_classes, alpha):
    needed = needed_correct(n_trials, n_classes, alpha)
    assert needed == round(n_trials * adjusted_chance_level(n_classes, n_trials, alpha)) + 1
    guesses = np.random.default_rng(0).integers(n_classes, size=(20_000, n_trials))
    assert keeps_its_rate(np.sum(guesses == np.arange(n_trials) % n_classes, 1) >= needed, alpha)


def test_holm_on_a_worked_example():
    np.testing.assert_allclose(holm([0.01, 0.04, 0.03, 0.005]), [0.03, 0.06, 0.06, 0.02])


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_lies_between_benjamini_hochberg_and_bonferroni(p):
    assert (stats.false_discovery_control(p) <= holm(p) + 1e-12).all()
    assert (holm(p) <= np.minimum(1, len(p) * np.array(p))).all()


def test_holm_keeps_the_rate_of_any_false_alarm_among_six_pairs():
    scores = np.random.default_rng(0).normal(size=(3000, 4, 10))
    first, second = np.triu_indices(4, 1)
    p = stats.ttest_rel(scores[:, first], scores[:, second], axis=-1).pvalue
    assert keeps_its_rate([holm(study).min() <= 0.05 for study in p])
    assert not keeps_its_rate(p.min(axis=1) <= 0.05)


@pytest.mark.parametrize("gain, spread", [(2, 7), (10, 5), (-5, 6)])
def test_the_people_needed_resolve_the_gain_four_times_in_five(gain, spread):
    n = people_needed(gain, spread)
    assert power(gain, spread, n - 1) < 0.8 <= power(gain, spread, n)
    differences = np.random.default_rng(0).normal(gain, spread, (10_000, n))
    resolved = stats.ttest_1samp(differences, 0, axis=1).pvalue <= 0.05
    assert resolved.mean() == pytest.approx(power(gain, spread, n), abs=0.015)


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: holm([0.1, np.nan]), "from 0 to 1"),
        (lambda: power(2, 0, 10), "spread above 0"),
        (lambda: power(2, 5, 1), "two or more people"),
        (lambda: people_needed(0, 5), "too small"),
        (lambda: people_needed(2, 5, wanted=80), "between 0 and 1"),
        (lambda: t_test([0.1], 36, 9), "at least 2"),
        (lambda: t_test([0.1, 0.2], 0, 9), "training and test trials"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()
