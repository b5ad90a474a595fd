"""Each way to cheapen labels beats its baseline on a case built to favour it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from power_people import LATERAL, gain, jitter, people
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, cross_val_predict

import helpers
from helpers.course.weak_labels import PowerRule, WeakLabels
from helpers.course.wrong_labels import DoubtLabels, flip_labels, out_of_fold
from helpers.methods.pooled import PooledRegression, RecentredDecoder
from helpers.methods.semi_supervised import SelfTraining, SpreadLabels

NUISANCE = np.array([0.1, 0.1, 0.4, 0.4, 0.4, 0.4])
CLUSTERS = people(lambda rng, sign, _: 0.4 * sign * LATERAL + jitter(rng, sign, 0.3), 16, 60)
OTHERS, NEW = CLUSTERS[120:480], CLUSTERS.person(0)


def test_the_shared_learner_is_the_borrowed_decoder():
    ours, theirs = (
        model.pretrain(OTHERS).fit(NEW.X[:6], NEW.y[:6], NEW.X[6:60]).predict_proba(NEW.X[60:])
        for model in (RecentredDecoder(), helpers.BorrowedTangentSpace())
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_lopsided_labels_are_balanced_as_scikit_learn_balances_them():
    X, y = np.random.default_rng(0).normal(size=(12, 3)), np.repeat([0, 1], [9, 3])
    heavy = PooledRegression.blank(3, weight=1e4, C=1e-4).fit(X, y)  # drowns the two blank trials
    expected = LogisticRegression(class_weight="balanced").fit(X, y).predict_proba(X)
    np.testing.assert_allclose(heavy.predict_proba(X), expected, atol=2e-3)


@pytest.mark.parametrize("method", [RecentredDecoder(borrow=False), WeakLabels()], ids=repr)
def test_a_cold_start_owes_nothing_to_other_people(method):
    first, second = (
        clone(method).pretrain(others).fit(NEW.X[:4], NEW.y[:4], NEW.X[4:60]).predict_proba(NEW.X)
        for others in (OTHERS, replace(OTHERS, X=3 * OTHERS.X, y=1 - OTHERS.y))
    )
    np.testing.assert_allclose(first, second)


@pytest.mark.parametrize("method", [SelfTraining, SpreadLabels])
def test_guessing_pays_where_the_classes_are_clusters(method):
    tight = people(lambda rng, sign, _: 0.4 * sign * LATERAL + jitter(rng, sign, NUISANCE), 16, 60)
    assert gain(method(borrow=False), RecentredDecoder(borrow=False), tight, 1).low > 0


@pytest.mark.parametrize("remedy", ["drop", "reweight"])
def test_doubt_pays_where_the_right_labels_can_outvote_the_wrong(remedy):
    doubting, trusting = (DoubtLabels(r, flip=0.3, borrow=False) for r in (remedy, "none"))
    assert gain(doubting, trusting, CLUSTERS, "all").low > 0


def test_smoothing_gives_better_probabilities_where_wrong_labels_can_be_memorised():
    loud = people(lambda rng, sign, _: 0.6 * sign * LATERAL + jitter(rng, sign, 1.0), 12)

    def loss(remedy, person):
        model = DoubtLabels(remedy, flip=0.4, borrow=False).pretrain(OTHERS)
        model.fit(person.X[:10], person.y[:10])
        return log_loss(person.y[10:], model.predict_proba(person.X[10:]))

    saved = [loss("none", p) - loss("smooth", p) for p in map(loud.person, loud.subjects)]
    assert helpers.estimate(saved).low > 0


def test_a_student_beats_the_rule_where_other_channels_say_more():
    effect = np.array([-0.1, 0.1, -0.4, 0.4, -0.4, 0.4])
    trials = people(lambda rng, sign, _: sign * effect + jitter(rng, sign, 0.2), 4, 60)
    assert gain(WeakLabels(), PowerRule(), trials, 0).low > 0.05


def test_the_rule_reads_the_simulated_cortex_whatever_the_gains_and_channel_order():
    person = helpers.simulate(2, effect=3).pick(["C4", "Cz", "C3"])
    person = person[person.metadata["skill"] == person.metadata["skill"].max()]
    X = person.X * np.array([5, 1, 1])[:, None]
    assert PowerRule().pretrain(person).fit(X[:0], [], X).score(X, person.y) > 0.75


@given(st.integers(1, 40), st.floats(0, 1), st.integers(2, 4))
def test_flipping_changes_the_stated_share_and_more_includes_less(n, share, n_classes):
    y = np.arange(n) % n_classes
    few, many = (flip_labels(y, s, n_classes) != y for s in (share / 2, share))
    assert many.sum() == round(share * n) and many[few].all()


def test_out_of_fold_probabilities_are_scikit_learns():
    X, y = np.random.default_rng(0).normal(size=(23, 4)), np.arange(23) % 2
    folds, model = KFold(5, shuffle=True, random_state=0), LogisticRegression()
    expected = cross_val_predict(model, X, y, cv=folds, method="predict_proba")
    np.testing.assert_allclose(out_of_fold(model, X, y), expected)


@pytest.mark.parametrize("max_unlabelled", [None, 0])
def test_defaults_run_at_every_budget(max_unlabelled):
    methods = {m.__name__: m() for m in (SelfTraining, SpreadLabels, DoubtLabels, WeakLabels)}
    results = helpers.evaluate(methods, OTHERS, [0, 1, "all"], max_unlabelled=max_unlabelled)
    assert results.groupby("method")["budget"].first().to_dict() == {
        name: int(name == "SpreadLabels") for name in methods
    }
    assert (results.loc[results["method"] == "WeakLabels", "n_labelled"] == 0).all()


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="remedy must be"):
        DoubtLabels("ignore").pretrain(OTHERS).fit(NEW.X, NEW.y)
    with pytest.raises(ValueError, match="between 0 and 1"):
        DoubtLabels(flip=20).pretrain(OTHERS).fit(NEW.X, NEW.y)
    with pytest.raises(ValueError, match="must hold the classes"):
        RecentredDecoder().pretrain(OTHERS).fit(NEW.X, NEW.y + 1)
    with pytest.raises(ValueError, match="left class, then a right"):
        WeakLabels().pretrain(replace(OTHERS, classes=("right_hand", "left_hand")))
