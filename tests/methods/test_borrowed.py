import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils import estimator_checks

import helpers
from helpers.methods import prior
from helpers.methods.rhythms import Reading

EVERYONE = helpers.simulate(4, effect=4, seed=3, trials_per_run=25).pick(
    ["C3", "Cz", "C4", "CP3", "CP4", "Pz"]
)
NEW = EVERYONE.metadata.groupby("subject")["skill"].first().idxmax()
OTHERS, PERSON = EVERYONE[EVERYONE.metadata["subject"] != NEW], EVERYONE.person(NEW)
X, y = PERSON.X, PERSON.y


def pretrained(others=OTHERS, **settings):
    return helpers.BorrowedTangentSpace(**settings).pretrain(others)


def chances(method, n=10, labels=y, **more):
    return method.fit(X[:n], labels[:n], unlabelled=X[n:30], **more).predict_proba(X[30:])


@pytest.mark.parametrize("method", [helpers.BorrowedTangentSpace, helpers.PriorDecoder])
@pytest.mark.parametrize(
    "check",
    [
        "estimator_cloneable",
        "estimator_repr",
        "valid_tag_types",
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
        "do_not_raise_errors_in_init_or_set_params",
        "mixin_order",
        "estimators_unfitted",
    ],
)
def test_scikit_learns_checks_that_need_no_table_of_features(method, check):
    getattr(estimator_checks, f"check_{check}")(method.__name__, method())


def test_cross_validation_and_grid_search_keep_the_other_people():
    assert cross_val_score(pretrained(), X, y, cv=3).mean() > 0.75
    search = GridSearchCV(pretrained(), {"channels": [["Cz", "Pz"], ["C3", "C4"]]}, cv=3)
    assert search.fit(X, y).best_params_ == {"channels": ["C3", "C4"]}
    with pytest.raises(NotFittedError, match="pretrain"):
        helpers.BorrowedTangentSpace().fit(X, y)


def test_a_refit_forgets_the_last_fit():
    method = pretrained()
    assert np.mean(chances(method, 30, 1 - y).argmax(axis=1) == y[30:]) < 0.2
    np.testing.assert_array_equal(chances(method, 0), chances(pretrained(), 0))
    np.testing.assert_array_equal(chances(pickle.loads(pickle.dumps(method))), chances(method))


@pytest.mark.parametrize("names", [(1, 2), ("a", "b"), PERSON.classes])
def test_it_predicts_the_callers_labels(names):
    labels = np.array(names)[y]
    assert pretrained().fit(X[:30], labels[:30]).score(X[30:], labels[30:]) > 0.85


def test_class_names_that_are_not_in_sorted_order():
    others = replace(OTHERS, y=1 - OTHERS.y, classes=OTHERS.classes[::-1])
    labels = np.array(PERSON.classes)[y]
    np.testing.assert_allclose(chances(pretrained(others), 4, labels), chances(pretrained(), 4))


def test_the_head_refits_on_features_as_fit_does():
    method = pretrained().fit(X[:0], y[:0], unlabelled=X[:30])
    head = clone(method.head_).fit(method.transform(X[:10]), y[:10])
    np.testing.assert_allclose(head.predict_proba(method.transform(X[30:])), chances(pretrained()))


def test_a_label_of_no_weight_is_no_label():
    wrong = np.where(np.arange(len(y)) < 10, y, 1 - y)
    weighted = chances(pretrained(), 20, wrong, sample_weight=np.arange(20) < 10)
    np.testing.assert_allclose(weighted, chances(pretrained(), 10))


def test_the_mirror_changes_only_tasks_with_sides():
    assert not np.allclose(chances(pretrained()), chances(pretrained(mirror=False)), atol=0.01)
    sideless = replace(OTHERS, classes=["hands", "feet"])
    np.testing.assert_array_equal(chances(pretrained(sideless)), chances(pretrained(mirror=False)))


def test_mirrored_weights_are_those_learnt_from_mirror_images():
    swapped = replace(OTHERS, X=OTHERS.X[:, [2, 1, 0, 4, 3, 5]], y=1 - OTHERS.y)
    plain, images = (
        helpers.PriorDecoder(mirror=False).pretrain(t).prior() for t in (OTHERS, swapped)
    )
    mirrored = plain.reader.reading.mirrored(plain.prior.weights, OTHERS.classes)
    np.testing.assert_allclose(mirrored, images.prior.weights, atol=1e-5)


def test_without_borrowing_the_others_labels_do_not_matter():
    flipped = replace(OTHERS, y=1 - OTHERS.y)
    alone = chances(pretrained(borrowing=False))
    np.testing.assert_array_equal(alone, chances(pretrained(flipped, borrowing=False)))
    assert np.mean(alone.argmax(axis=1) == y[30:]) > 0.7


def test_only_recentring_undoes_an_electrodes_gain():
    loud = X * np.array([4, 1, 1, 4, 1, 1])[:, None]
    on, off = (
        pretrained(recentre=flag).fit(X[:0], y[:0], unlabelled=loud[:30]).score(loud[30:], y[30:])
        for flag in (True, False)
    )
    assert on > 0.75 and off < 0.6


def test_a_sweep_measures_each_lender_once(monkeypatch):
    whole_people, measure = [], Reading.measure

    def counted(self, X, sfreq):
        whole_people.append(len(X) == len(PERSON))
        return measure(self, X, sfreq)

    monkeypatch.setattr(Reading, "measure", counted)
    helpers.evaluate({"calibrate": helpers.PriorDecoder()}, EVERYONE, [5], n_jobs=1)
    assert sum(whole_people) == 4


def test_the_update_is_ridge_regression_on_what_the_prior_gets_wrong(monkeypatch):
    for name, value in dict(TRUST=[1.0], TRUST_CHANCE=[1.0], SPREAD=[2.0]).items():
        monkeypatch.setattr(prior, name, np.array(value))
    monkeypatch.setattr(prior, "INTERCEPT_SHARE", 0)
    rng = np.random.default_rng(0)
    features, labels, start = rng.normal(size=(12, 5)), np.arange(12) % 2, rng.normal(size=(5, 2))
    known = replace(prior.Prior.blank([5], 2), weights=start)
    weights, _, _ = known.updated(features, labels, np.ones(12))
    errors = (np.eye(2)[labels] - 0.5) * np.sqrt(2) - features @ start
    expected = start + np.linalg.solve(features.T @ features + np.eye(5) / 2, features.T @ errors)
    np.testing.assert_allclose(weights / weights[0, 0], expected / expected[0, 0])
