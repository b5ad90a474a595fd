"""Drift and its repair, against scikit-learn, pyRiemann and shifts whose effect is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyriemann.estimation import Covariances
from pyriemann.tangentspace import TangentSpace
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline

import helpers
from helpers.evaluation.drift import (
    BLENDED,
    OWN_MEAN,
    PREVIOUS,
    SAME,
    UNREPAIRED,
    recovery,
    same_and_previous,
    session_matrix,
)


def days(sizes=(30, 30, 30), gain=1.0, n_runs=3, n_people=1, n_classes=2, effect=0.5, seed=0):
    """Class k is louder on channel k, and channel 0 grows by `gain` each day."""
    rng = np.random.default_rng(seed)
    rows = [
        (person + 1, f"day{9 + day}", k * n_runs // size, day, k % n_classes)
        for person in range(n_people)
        for day, size in enumerate(sizes)
        for k in range(size)
    ]
    metadata = pd.DataFrame(rows, columns=["subject", "session", "run", "day", "y"])
    X, y = rng.standard_normal((len(rows), 3, 100)), metadata["y"].to_numpy()
    X[np.arange(len(y)), y] *= 1 + effect
    X[:, 0] *= gain ** metadata["day"].to_numpy()[:, None]
    return helpers.Trials(X, y, list("abc")[:n_classes], metadata, ["C3", "Cz", "C4"], 100)


def standard():
    return make_pipeline(Covariances("oas"), TangentSpace(), LogisticRegression())


class NearestMean(BaseEstimator):
    def fit(self, X, y):
        self.means_ = np.array([X[y == k].std(axis=-1).mean(axis=0) for k in (0, 1)])
        return self

    def predict(self, X):
        return np.linalg.norm(X.std(axis=-1)[:, None] - self.means_, axis=-1).argmin(axis=1)


def test_each_cell_is_scikit_learns_score_with_sessions_in_time_order():
    trials = days(gain=1.1, effect=0.1)
    day, run = trials.metadata["day"] + 1, trials.metadata["run"]
    matrix = session_matrix(trials, standard())
    assert len(matrix) == 9
    for row in matrix.itertuples():
        predicted = []
        for held_out in range(3):
            train = trials[(day == row.train_session) & (run != held_out)]
            test = trials[(day == row.test_session) & (run == held_out)]
            predicted += list(standard().fit(train.X, train.y).predict(test.X))
        truth = trials.y[day == row.test_session]
        assert row.balanced_accuracy == pytest.approx(balanced_accuracy_score(truth, predicted))


@given(st.lists(st.integers(12, 40), min_size=2, max_size=4), st.integers(1, 3))
def test_training_sizes_are_equal_and_each_trial_is_tested_once(sizes, n_runs):
    seen = []

    class Counting(NearestMean):
        def fit(self, X, y):
            seen.append(np.bincount(y))
            return super().fit(X, y)

    matrix = session_matrix(days(sizes, n_runs=n_runs), Counting())
    by_block = np.reshape(seen, (-1, len(sizes), 2))
    assert (by_block == by_block[:, :1]).all() and len(by_block) == (n_runs if n_runs > 1 else 5)
    assert (matrix.pivot_table("n_test", "train_session", "test_session") == sizes).all(axis=None)
    paired = same_and_previous(matrix)
    assert (paired["train_session"] <= paired["test_session"]).all()
    assert paired.groupby("method")["n_test"].sum().tolist() == [sum(sizes[1:])] * 2


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_changed_gain_costs_accuracy_and_recentring_wins_it_back(n_classes):
    trials = days(gain=4, n_classes=n_classes, effect=0.8)
    scores = same_and_previous(session_matrix(trials)).groupby("method")["accuracy"].mean()
    assert scores[SAME] > 0.95 and scores[PREVIOUS] < 0.7
    repaired = recovery(trials, [6]).groupby("method")["accuracy"].mean()
    assert repaired[UNREPAIRED] < 0.7 and repaired[OWN_MEAN] > 0.95


@pytest.mark.parametrize("method, n_earlier", [(OWN_MEAN, 0), (BLENDED, 5)])
def test_recovery_is_pyriemanns_tangent_space_refitted_on_the_first_trials(method, n_earlier):
    trials = days((40, 200), gain=1.5, effect=0.08)
    covs, y = Covariances("oas").transform(trials.X.astype(float)), trials.y
    space = TangentSpace({"mean": "euclid", "map": "riemann"})
    model = LogisticRegression().fit(space.fit_transform(covs[:40]), y[:40])
    results = recovery(trials, [2, 10]).set_index(["method", "n_unlabelled"])["accuracy"]
    for count in (2, 10):
        given = np.array([*covs[40 : 40 + count], *[covs[:40].mean(axis=0)] * n_earlier])
        features = space.fit(given).transform(covs[50:])
        assert results[method, count] == pytest.approx(model.score(features, y[50:]), abs=0.006)


def test_the_first_trials_labels_are_never_used():
    trials = days((30, 30), gain=2, effect=0.1)
    y = trials.y.copy()
    y[30:40] = 0
    assert recovery(trials, [10]).equals(recovery(replace(trials, y=y), [10]))


def test_without_drift_a_drop_is_resolved_no_more_often_than_stated():
    people = days((15, 15), n_runs=1, n_people=150, effect=0.1)
    paired = same_and_previous(session_matrix(people, NearestMean(), progress=False))
    drop = helpers.person_scores(paired, SAME) - helpers.person_scores(paired, PREVIOUS)
    assert not helpers.estimate(drop).differs_from(0)
    rng = np.random.default_rng(0)
    alarms = [helpers.estimate(rng.choice(drop, 8)).differs_from(0) for _ in range(1000)]
    assert np.mean(alarms) < 0.07


def test_answering_the_common_class_scores_chance():
    matrix = session_matrix(replace(days(), y=np.arange(90) % 5 > 0), DummyClassifier())
    assert (matrix["accuracy"] == 0.8).all()
    assert helpers.person_scores(same_and_previous(matrix), SAME).tolist() == [0.5]


def test_a_run_with_one_class_is_scored_while_the_other_runs_hold_both():
    trials = days()
    matrix = session_matrix(replace(trials, y=np.where(np.arange(90) < 10, 0, trials.y)))
    assert (matrix["n_test"] == 30).all() and matrix["balanced_accuracy"].notna().all()


@pytest.mark.parametrize("measure", [session_matrix, recovery])
def test_one_session_or_a_session_with_one_class_is_named(measure):
    trials = days(n_people=2)
    with pytest.raises(ValueError, match="Subject 2 has one session"):
        measure(trials[:120])
    with pytest.raises(ValueError, match="Subject 1 has no b trial in session"):
        measure(replace(trials, y=np.where(np.arange(180) < 30, 0, trials.y)))


@pytest.mark.parametrize("counts", [[0], [30], [2.5], []])
def test_counts_must_leave_trials_to_test(counts):
    with pytest.raises(ValueError, match="from 1 to 29"):
        recovery(days(), counts)


def test_simulated_days_are_about_as_hard_as_real_ones():
    """Real days (BCI Competition IV 2b) lose 5.4 points. Recentring on their own mean gains -7.9,
    -4.6 and 3.3 from 1, 2 and 20 trials, and with yesterday's mean 0.7, 1.1 and 3.3."""
    studies = [helpers.simulate(9, 4, seed=seed, channels="motor") for seed in range(4)]
    # One study's figures vary by 2 to 3 points, so the tolerances are some two standard errors.
    paired = pd.concat([same_and_previous(session_matrix(trials)) for trials in studies])
    scores = 100 * paired.groupby("method")["balanced_accuracy"].mean()
    assert scores[SAME] - scores[PREVIOUS] == pytest.approx(5.4, abs=2.7)
    repairs = pd.concat(map(recovery, studies))
    scores = 100 * repairs.pivot_table("balanced_accuracy", "n_unlabelled", "method")
    gain = scores.sub(scores[UNREPAIRED], axis=0)
    assert gain[OWN_MEAN][1] < -3 and gain[OWN_MEAN][2] < -1
    assert gain[BLENDED].min() > -1.5 and gain[BLENDED][20] == pytest.approx(3.3, abs=2)
