import os
from dataclasses import replace
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import helpers

SMALL = helpers.simulate(3, effect=2).pick(["C3", "Cz", "C4", "CP3", "CP4"])
METHODS = {"own": helpers.tangent_decoder(), "borrowed": helpers.BorrowedTangentSpace()}
NUMBERED = replace(SMALL, X=np.broadcast_to(np.arange(135.0)[:, None, None], (135, 5, 2)))


def untimed(results):
    return results.drop(columns=["seconds", "setup_seconds"])


def test_equals_scikit_learns_cross_validation():
    person, decoder = SMALL.person(2), helpers.bandpower_decoder(160)
    folds = {"groups": person.metadata["run"], "cv": LeaveOneGroupOut()}
    results = helpers.evaluate({"power": decoder}, SMALL, subjects=[2])
    for metric in ("accuracy", "balanced_accuracy", "roc_auc"):
        expected = cross_val_score(decoder, person.X, person.y, scoring=metric, **folds)
        np.testing.assert_allclose(results[metric], expected)


@pytest.mark.parametrize("takes", [(), ("labelled",), ("unlabelled",), ("labelled", "unlabelled")])
def test_a_method_gets_what_it_declares_and_no_test_trial(takes):
    class Spy(BaseEstimator):
        def pretrain(self, others):
            self.seen = set(others.X[:, 0, 0])
            assert len(others.subjects) == 2

        def fit(self, X, y, unlabelled=()):
            assert len(X) == (4 if "labelled" in takes else 0)
            assert len(unlabelled) == (30 - len(X) if "unlabelled" in takes else 0)
            self.seen.update(trial[0, 0] for trial in [*X, *unlabelled])

        def predict(self, X):
            assert not self.seen & set(X[:, 0, 0])  # nor any remembered from another split
            return np.zeros(len(X))

    Spy.takes = takes
    results = helpers.evaluate({"spy": Spy()}, NUMBERED, [2])
    taken = 30 if "unlabelled" in takes else 4 * len(takes)
    assert len(results) == 9 and np.allclose(results["minutes"], taken * 8.2 / 60)


class PairExploiter(BaseEstimator):
    """Knows that cues come in pairs, and is even told the first label of each."""

    def fit(self, X, y):
        return self

    def predict(self, X):
        truth = SMALL.y[X[:, 0, 0].astype(int)]
        self.hits.extend(truth[1::2] != truth[:-1:2])
        return np.zeros(len(X))


def test_the_order_of_test_trials_tells_nothing():
    PairExploiter.hits = []
    for seed in range(5):
        helpers.evaluate({"order": PairExploiter()}, NUMBERED, random_state=seed)
    assert len(PairExploiter.hits) == 315 and np.mean(PairExploiter.hits) < 0.62  # 1 in time order


class RemembersTestTrials(LogisticRegression):
    def decision_function(self, X):
        self.seen_ = np.vstack([getattr(self, "seen_", X[:0]), X])
        return super().decision_function(X - self.seen_.mean(axis=0))


POWER = FunctionTransformer(helpers.log_bandpower, kw_args={"sfreq": 160})
CENTRE_THE_BATCH = FunctionTransformer(lambda X: X - X.mean(axis=0))


@pytest.mark.parametrize(
    "steps", [(POWER, CENTRE_THE_BATCH, LogisticRegression()), (POWER, RemembersTestTrials())]
)
def test_a_method_that_uses_other_test_trials_gets_no_score(steps):
    with pytest.raises(ValueError, match="depend on that trial only"):
        helpers.evaluate({"cheat": make_pipeline(*steps)}, SMALL)


def test_a_method_cannot_spoil_the_data():
    def wipe(X):
        X[:] = 1
        return X[:, 0]

    before = SMALL.X.copy()
    helpers.evaluate(
        {"wipe": make_pipeline(FunctionTransformer(wipe), LogisticRegression())}, SMALL
    )
    np.testing.assert_array_equal(SMALL.X, before)


@pytest.mark.parametrize(
    "trials, budget, words",
    [
        (SMALL, 20, r"subject 1 has 1\d \w+ trials to learn from when testing on run 1"),
        (SMALL, -1, "A budget is a number"),
        (SMALL[(SMALL.y == 0) | (SMALL.metadata["run"] == 2)], "all", "0 right_hand trials"),
        (SMALL.person(1), 1, "only one person"),
    ],
)
def test_impossible_designs_are_named(trials, budget, words):
    with pytest.raises(ValueError, match=words):
        helpers.evaluate(METHODS, trials, [budget])


@patch.dict(os.environ)  # Dask sets a malloc option there, which would slow every later kernel
def test_workers_and_a_dask_cluster_give_the_same_table():
    from dask.distributed import Client

    alone = untimed(helpers.evaluate(METHODS, SMALL, [0, 2]))
    pd.testing.assert_frame_equal(
        untimed(helpers.evaluate(METHODS, SMALL, [0, 2], n_jobs=2)), alone
    )
    cluster = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(host="127.0.0.1", **cluster), joblib.parallel_config("dask"):
        spread = helpers.evaluate(METHODS, SMALL, [0, 2], n_jobs=-1)
    pd.testing.assert_frame_equal(untimed(spread), alone)


@pytest.mark.filterwarnings("ignore:.*probability.*:FutureWarning")
def test_a_method_is_scored_on_what_it_predicts():
    def svc(**settings):
        return make_pipeline(POWER, SVC(kernel="linear", random_state=0, **settings))

    results = helpers.evaluate({"soft": svc(probability=True), "hard": svc()}, SMALL, [3])
    soft, hard = (helpers.person_scores(results, name, 3) for name in ("soft", "hard"))
    assert soft.tolist() == hard.tolist() and soft.mean() > 0.55


@pytest.mark.parametrize("strategy", ["prior", "stratified", "uniform"])
def test_a_dummy_never_passes_on_unequal_classes(strategy):
    y = (np.random.default_rng(0).random(135) < 0.25).astype(int)
    dummy = DummyClassifier(strategy=strategy, random_state=0)
    results = helpers.evaluate({"dummy": dummy}, replace(SMALL, y=y))
    assert "above chance" not in helpers.say.accuracy(results, "dummy")
    if strategy == "prior":
        assert results["accuracy"].mean() > 0.7
        assert helpers.per_person(results)["accuracy"].tolist() == [0.5] * 3


def test_a_constant_answer_scores_chance_where_test_runs_lack_a_class():
    runs = np.tile(np.arange(45) // 9, 3)
    trials = replace(SMALL, y=runs % 2, metadata=SMALL.metadata.assign(run=runs))
    results = helpers.evaluate({"zero": DummyClassifier(strategy="constant", constant=0)}, trials)
    assert helpers.person_scores(results, "zero").tolist() == [0.5] * 3


@pytest.mark.parametrize(
    "last",
    [
        LinearDiscriminantAnalysis(),
        KNeighborsClassifier(),
        GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=3),
    ],
)
def test_a_budget_that_cannot_be_fitted_is_blank_with_its_reason(last):
    methods = {"picky": make_pipeline(POWER, last), "own": METHODS["own"]}
    results = helpers.evaluate(methods, SMALL, [1, 5])
    blank = (results["method"] == "picky") & (results["budget"] == 1)
    assert blank.sum() == 9 and results["balanced_accuracy"].isna().equals(blank)
    assert results["reason"].str.startswith("ValueError").equals(blank)
    assert helpers.compare(results, "own")["verdict"][0].startswith("no score. ValueError")
    assert len(helpers.plots.learning_curve(results).get_xticks()) == 2
    with pytest.raises(ValueError, match="no score at budget 1. ValueError"):
        helpers.say.accuracy(results, "picky", 1)
    with pytest.raises(ValueError, match="The method was 'picky'"):
        helpers.evaluate(methods, SMALL, [1])


def test_one_persons_failure_blanks_the_budget_for_everyone():
    class Fussy(DummyClassifier):
        def fit(self, X, y):
            assert len(X) > 2 or X.min() < 90, "not this person"
            return super().fit(X, y)

    results = helpers.evaluate({"fussy": Fussy()}, NUMBERED, [1, 2])
    assert results["balanced_accuracy"].isna().equals(results["budget"] == 1)


def test_a_regressor_is_refused():
    with pytest.raises(ValueError, match="one class number a trial"):
        helpers.evaluate({"line": make_pipeline(POWER, LinearRegression())}, SMALL)


def test_minutes_follow_the_declared_pace():
    def minutes(pace):
        return helpers.evaluate({"own": METHODS["own"]}, replace(SMALL, pace=pace), [3])["minutes"]

    assert (minutes(10) == 1).all() and minutes(None).isna().all()


def test_fitting_all_splits_together_gives_the_same_table():
    sizes = []

    class Alone(BaseEstimator):
        def fit(self, X, y):
            self.model_ = clone(METHODS["own"]).fit(X, y)
            return self

        def predict(self, X):
            return self.model_.predict(X)

    class Together(Alone):
        def fit_many(self, tasks):
            sizes.append(len(tasks))
            return [Alone().fit(**task) for task in tasks]

    tables = [untimed(helpers.evaluate({"m": kind()}, SMALL, [1, 3])) for kind in (Alone, Together)]
    pd.testing.assert_frame_equal(*tables)
    assert sizes == [6] * 3


def lenders_of(trials, **options):
    """Whose trials each new person's method was pretrained on."""
    found = {}

    class Spy(DummyClassifier):
        def pretrain(self, others):
            self.lenders = others.subjects
            assert others.classes == trials.classes and others.ch_names == trials.ch_names

        def predict(self, X):
            found[int(X[0, 0, 0])] = self.lenders
            return super().predict(X)

    X = np.broadcast_to(trials.metadata["subject"].to_numpy()[:, None, None], trials.X.shape)
    results = helpers.evaluate({"spy": Spy()}, replace(trials, X=X), **options)
    return found, results["borrows"].all()


def test_who_lends_to_whom():
    six = replace(
        NUMBERED, metadata=NUMBERED.metadata.assign(subject=np.arange(135) * 6 // 135, run=1)
    )
    assert lenders_of(six, subjects=[4]) == ({4: [0, 1, 2, 3, 5]}, True)
    assert lenders_of(six[::-1], people_folds=2)[0] == {
        k: [1, 3, 5] if k % 2 == 0 else [0, 2, 4] for k in range(6)
    }
    one, three = (lenders_of(six, n_sources=n)[0] for n in (1, 3))
    assert all(set(one[k]) < set(three[k]) and k not in three[k] for k in range(6))
    alike = replace(NUMBERED, X=NUMBERED.X + 1000).pick(six.ch_names[::-1])
    abroad = replace(alike, source="another laboratory")
    assert lenders_of(six, sources=abroad, subjects=[1]) == ({1: [1, 2, 3]}, False)
    assert lenders_of(six, sources=alike, subjects=[1]) == ({1: [2, 3]}, True)
    with pytest.raises(ValueError, match="has the trials of subject 1"):
        helpers.evaluate(METHODS, SMALL, sources=replace(SMALL, source="a copy"))
    with pytest.raises(ValueError, match="only 5 people can lend"):
        lenders_of(six, n_sources=6)


def test_a_borrower_inside_a_search_is_pretrained_on_the_others_alone():
    def scores(inner):
        search = GridSearchCV(inner, {"mirror": [True]}, cv=2)
        return helpers.evaluate({"m": search}, SMALL, [3])

    plain = helpers.BorrowedTangentSpace(recentre=False)
    fresh, spoilt = scores(plain), scores(clone(plain).pretrain(SMALL))
    pd.testing.assert_frame_equal(untimed(fresh), untimed(spoilt))
    direct = helpers.evaluate({"m": plain}, SMALL, [3])
    assert fresh["borrows"].all() and fresh["roc_auc"].equals(direct["roc_auc"])
    with pytest.raises(TypeError, match="first step"):
        helpers.evaluate({"m": make_pipeline(FunctionTransformer(), plain)}, SMALL)


def test_margins_between_pairs_of_classes_give_no_auc():
    three = replace(SMALL, y=np.arange(135) % 3, classes="abc")
    methods = {
        shape: make_pipeline(POWER, SVC(decision_function_shape=shape)) for shape in ("ovo", "ovr")
    }
    results = helpers.evaluate(methods, three)
    assert results["roc_auc"].isna().equals(results["method"] == "ovo")
