"""The methods that choose labels are scikit-learn estimators around any decoder."""

from functools import partial

import numpy as np
import pytest
from mne.decoding import CSP
from power_people import CHANNELS, LATERAL, POWER, jitter, people
from sklearn.base import BaseEstimator, clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import helpers
from helpers import ActiveLearner, SelfTraining, SpreadLabels
from helpers.course.weak_labels import PowerRule, WeakLabels
from helpers.course.wrong_labels import DoubtLabels
from helpers.methods.rhythms import Reading

TRIALS = people(lambda rng, sign, _: 0.4 * sign * LATERAL + jitter(rng, sign, 0.2), 3, 16)
OTHERS, NEW = TRIALS[32:], TRIALS.person(0)
WRAPPERS = [SelfTraining, SpreadLabels, ActiveLearner, DoubtLabels]


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_scikit_learns_checks(wrapper):
    check_estimator(wrapper(LogisticRegression(max_iter=1000)), on_skip=None)


@pytest.mark.parametrize("decoder", [POWER, helpers.PriorDecoder()], ids=["own", "borrowed"])
def test_each_enters_the_loop_at_the_budgets_that_its_decoder_allows(decoder):
    methods = {wrapper.__name__: wrapper(decoder) for wrapper in WRAPPERS}
    methods["WeakLabels"] = WeakLabels(decoder, PowerRule(CHANNELS, TRIALS.classes))
    borrows = decoder is not POWER
    assert {hasattr(method, "pretrain") for method in methods.values()} == {borrows}
    results = helpers.evaluate(methods, TRIALS, [0, 1, "all"], subjects=[0])
    assert results["balanced_accuracy"].notna().all()
    at_none = results.loc[results["budget"] == 0, "method"]
    assert set(at_none) == (set(methods) - {"SpreadLabels"} if borrows else {"WeakLabels"})
    assert results.loc[results["budget"] == "all", "balanced_accuracy"].min() > 0.8
    assert not results.loc[results["method"] == "WeakLabels", "n_labelled"].any()


@pytest.mark.parametrize("wrapper", [SpreadLabels, partial(ActiveLearner, strategy="diversity")])
def test_a_decoder_whose_features_need_labels(wrapper):
    csp = make_pipeline(CSP(2, reg="oas"), LinearDiscriminantAnalysis())
    results = helpers.evaluate({"CSP": wrapper(csp)}, NEW, [4])
    assert results["balanced_accuracy"].mean() > 0.8


@pytest.mark.parametrize("wrapper", [*WRAPPERS[:3], partial(DoubtLabels, remedy="none")])
def test_with_nothing_to_add_each_is_its_decoder_and_a_refit_forgets(wrapper):
    decoder = helpers.BorrowedTangentSpace()
    method = wrapper(decoder).pretrain(OTHERS).fit(NEW.X, 1 - NEW.y).fit(NEW.X[:8], NEW.y[:8])
    assert vars(decoder) == decoder.get_params()  # the caller's own is left alone
    expected = decoder.pretrain(OTHERS).fit(NEW.X[:8], NEW.y[:8]).predict_proba(NEW.X)
    np.testing.assert_allclose(method.predict_proba(NEW.X), expected, atol=1e-6)


def test_labels_from_another_day_keep_their_own_centre():
    decoder = helpers.BorrowedTangentSpace().pretrain(OTHERS)
    today = NEW.X[16:] * np.array([9, 1, 1, 5, 1, 1])[:, None]
    bare, wrapped = (
        method.fit(NEW.X[:16], NEW.y[:16], today).predict_proba(today)
        for method in (clone(decoder), DoubtLabels(decoder, "none"))
    )
    np.testing.assert_allclose(wrapped, bare, atol=1e-6)


def test_a_grid_search_keeps_the_pretraining():
    method = SelfTraining(helpers.BorrowedTangentSpace()).pretrain(OTHERS)
    search = GridSearchCV(method, {"decoder__mirror": [False, True]}, cv=2, error_score="raise")
    assert search.fit(NEW.X, NEW.y).best_score_ > 0.9


def test_a_decoder_of_the_users_own_keeps_its_pretraining_and_gets_the_unlabelled_trials():
    class Mine(BaseEstimator):
        takes = ("labelled", "unlabelled")

        def pretrain(self, others):
            self.model_ = clone(POWER).fit(others.X, others.y)

        def fit(self, X, y, unlabelled):
            assert len(X) + len(unlabelled) == len(NEW)

        def predict_proba(self, X):
            return self.model_.predict_proba(X)

    method = SelfTraining(Mine()).pretrain(OTHERS).fit(NEW.X[:0], NEW.y[:0], NEW.X)
    assert np.mean(method.pseudo_labels_ == NEW.y[method.adopted_]) > 0.9
    assert method.score(NEW.X, NEW.y) > 0.9


def test_calibrates_features_are_not_computed_again_for_each_question(monkeypatch):
    method, sizes, measure = (
        ActiveLearner(helpers.PriorDecoder()).pretrain(OTHERS),
        [],
        Reading.measure,
    )
    monkeypatch.setattr(
        Reading, "measure", lambda s, X, f: sizes.append(len(X)) or measure(s, X, f)
    )
    method.fit([], [], NEW.X, NEW.y.item, n_queries=12)
    assert 0 < sum(sizes) <= 2 * len(NEW)
    plain = clone(method.decoder).fit(
        NEW.X[method.asked_], method.answers_, np.delete(NEW.X, method.asked_, axis=0)
    )
    np.testing.assert_allclose(method.predict_proba(NEW.X), plain.predict_proba(NEW.X), atol=1e-5)
