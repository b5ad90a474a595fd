"""Intervals and verdicts: against SciPy, and at their stated rates where the truth is known."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.base import BaseEstimator

import helpers
from helpers import plots, say
from helpers.evaluation.significance import holm
from helpers.evaluation.statistics import annotate


@given(st.lists(st.floats(0, 1), min_size=2, max_size=12).filter(lambda x: np.std(x) > 0.01))
def test_intervals_and_p_values_are_scipys(values):
    found, expected = helpers.estimate(values), stats.ttest_1samp(values, 0.3)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert found.p_value(0.3) == pytest.approx(expected.pvalue)


def test_differences_pair_by_person_not_position():
    first = pd.Series({1: 0.9, 2: 0.5, 3: 0.7})
    assert helpers.paired_difference(first, first[::-1] - [0.1, 0.11, 0.12]).low > 0.08
    with pytest.raises(ValueError, match="same people"):
        helpers.paired_difference(first, first[:2])


@given(st.floats(-100, 100), st.integers(2, 30))
def test_ties_give_an_interval_with_width(value, n):
    found = helpers.estimate([value] * n)
    assert found.high - found.low > 0.2
    assert not (n < 6 and found.differs_from(0))  # where a sign test could not either


def test_three_people_who_tie_by_one_trial_resolve_nothing():
    better = annotate(pd.Series([30, 35, 41]) / 45, 45, 0.5, borrows=False)
    worse = annotate(better - 1 / 45, 45, 0.5, borrows=False)
    assert say.gap("A", worse, "B", better).endswith("-7.7 to +3.3, 3 people), not resolved.")
    assert helpers.paired_difference(100 * worse, 100 * better).high == pytest.approx(3.3, abs=0.05)
    assert say.score("A", pd.Series([1.0] * 10)).endswith("0.69 to 1.00, 10 people), above chance.")


def lending_study(rng, n_people, n_features, shared, own):
    """Accuracies from the others' mean class difference, and from ten labels of one's own."""
    sign = np.resize([1.0, -1.0], 48)[:, None]
    directions = own * rng.standard_normal((n_people, 1, n_features)) / np.sqrt(n_features)
    directions[..., 0] += shared * rng.uniform(0.3, 1.7, (n_people, 1))
    signed = sign * rng.standard_normal((n_people, 48, n_features)) + directions
    contrasts = signed.mean(axis=1, keepdims=True)
    borrowed = np.sum(signed * (contrasts.sum(axis=0) - contrasts), axis=-1) > 0
    alone = np.sum(signed[:, 10:] * signed[:, :10].mean(axis=1, keepdims=True), axis=-1) > 0
    return pd.Series(borrowed.mean(axis=1)), pd.Series(alone.mean(axis=1))


@pytest.mark.parametrize("n_people", [3, 10, 20])
@pytest.mark.parametrize("shared, own", [(0, 0), (0, 1.5), (0.4, 0.5)])
def test_intervals_hold_their_rate_when_people_lend_each_other_trials(n_people, shared, own):
    rng = np.random.default_rng(n_people)
    studies = [lending_study(rng, n_people, 30, shared, own) for _ in range(400)]
    truth, own_truth = np.mean(studies, axis=(0, 2))
    misses = []
    for borrowed, alone in studies:
        plain = helpers.estimate(borrowed).differs_from(truth)
        borrowed, alone = annotate(borrowed, 48, 0.5, True), annotate(alone, 38, 0.5, False)
        gap = helpers.paired_difference(borrowed, alone).differs_from(truth - own_truth)
        misses.append([plain, helpers.estimate(borrowed).differs_from(truth), gap])
    plain, ours, of_gap = np.mean(misses, axis=0)
    assert plain > 0.08 and 0.005 < ours < 0.075 and of_gap < 0.075  # 5% shows as up to 7.5%


class MeanDifference(BaseEstimator):
    takes = ()

    def pretrain(self, others):
        self.weights = (2 * others.y - 1) @ others.X[..., 0]

    def fit(self, X, y):
        return self

    def predict(self, X):
        return (X[..., 0] @ self.weights > 0).astype(int)


def test_shuffled_labels_on_real_eeg_keep_the_rate(real):
    power = helpers.log_bandpower(real.X, real.sfreq, [(8, 30)])
    power = pd.DataFrame(power).groupby(real.groups("subject")).transform(stats.zscore)
    rng, alarms = np.random.default_rng(0), []
    for _ in range(100):
        y = pd.Series(real.y).groupby(real.groups()).transform(rng.permutation)
        trials = replace(real, X=power.to_numpy()[..., None], y=y)
        results = helpers.evaluate({"m": MeanDifference()}, trials, [0])
        alarms.append(helpers.estimate(helpers.person_scores(results, "m", 0)).differs_from(0.5))
    assert np.mean(alarms) <= 0.08


def table(scores, n_test=400):
    rows = [
        {
            "method": name,
            "budget": budget,
            "subject": k,
            "balanced_accuracy": value,
            "n_test": n_test,
        }
        for (name, budget), values in scores.items()
        for k, value in enumerate(values)
    ]
    return pd.DataFrame(rows)


def test_compare_gives_scipys_numbers_and_every_verdict():
    base, wobble = np.linspace(0.55, 0.8, 12), np.resize([1, -1, 0.5, -0.5], 12)
    rivals = {
        "up": 0.1 + wobble / 50,
        "down": wobble / 50 - 0.1,
        "same": wobble / 50,
        "wild": wobble / 6,
    }
    scores = {("base", 5): base} | {(name, 5): base + gain for name, gain in rivals.items()}
    found = helpers.compare(table(scores | {("up", 0): base}), "base").set_index(
        ["method", "budget"]
    )
    assert found["verdict"].tolist() == [
        *["a resolved gain", "a resolved gain", "a resolved loss"],
        *["the same within 5 points", "not resolved"],
    ]
    assert found["against"].tolist() == ["chance", *["base"] * 4]
    for name, gain in rivals.items():
        expected, row = stats.ttest_rel(base + gain, base), found.loc[(name, 5)]
        assert (row.low, row.high) == pytest.approx(tuple(expected.confidence_interval()))
        assert row.p_value == pytest.approx(expected.pvalue)
    np.testing.assert_allclose(found["p_corrected"], holm(found["p_value"]))


def test_compare_keeps_false_verdicts_to_their_rates():
    rng, any_gain, same = np.random.default_rng(0), [], []
    for _ in range(400):
        equal = {(name, 5): rng.binomial(400, 0.7, 10) / 400 for name in "abcdef"}
        equal["at the margin", 5] = rng.binomial(400, 0.75, 10) / 400
        verdicts = helpers.compare(table(equal), "a")["verdict"]
        any_gain.append(verdicts[:-1].str.contains("gain|loss").any())
        same.append("same" in verdicts.iloc[-1])
    assert np.mean(any_gain) <= 0.075 and np.mean(same) <= 0.05


@pytest.fixture(scope="module")
def results(simulated):
    methods = {"1": helpers.tangent_decoder(), "Lent": helpers.BorrowedTangentSpace()}
    return helpers.evaluate(methods, simulated.pick(["C3", "C4"]), [0, 5, "all"], draws=1)


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("options", [{}, {"keep_default_na": False}, {"dtype": {"borrows": str}}])
def test_results_survive_a_csv_file(results, index, options):
    text = io.StringIO(results.to_csv(index=index))
    again = pd.read_csv(text, **options)
    pd.testing.assert_frame_equal(helpers.compare(again, "1"), helpers.compare(results, "1"))
    pd.testing.assert_frame_equal(helpers.per_person(again), helpers.per_person(results))
    assert say.difference(again, "Lent", "1", 5) == say.difference(results, "Lent", "1", 5)
    for draw in plots.learning_curve, lambda table: plots.differences(table, "1"):
        one, other = (draw(table).lines[0].get_ydata() for table in (again, results))
        assert one == pytest.approx(other)


def test_two_methods_under_one_name_are_refused_but_seeds_are_averaged(results):
    for summary in helpers.per_person, plots.learning_curve, lambda r: say.accuracy(r, "m", 5):
        with pytest.raises(ValueError, match="scored twice"):
            summary(results.assign(method="m"))
    seeds = results.assign(seed=results["method"], method="m")
    each = [helpers.person_scores(results, name, 5) for name in ("1", "Lent")]
    np.testing.assert_allclose(helpers.person_scores(seeds, "m", 5), np.mean(each, axis=0))
