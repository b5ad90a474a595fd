"""Each way to cheapen labels beats its bare decoder on a case built to favour it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from power_people import CHANNELS, LATERAL, LOG_POWER, POWER, gain, jitter, people
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, log_loss
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.semi_supervised import SelfTrainingClassifier

import helpers
from helpers.course.weak_labels import PowerRule, WeakLabels
from helpers.course.wrong_labels import DoubtLabels, flip_labels
from helpers.methods.semi_supervised import SelfTraining, SpreadLabels

NUISANCE = np.array([0.1, 0.1, 0.4, 0.4, 0.4, 0.4])
CLUSTERS = people(lambda rng, sign, _: 0.4 * sign * LATERAL + jitter(rng, sign, 0.3), 16, 60)
RULE, NEW = PowerRule(CHANNELS, CLUSTERS.classes), CLUSTERS.person(0)
DIGITS, DIGIT = load_digits(return_X_y=True)
DIGITS = DIGITS / 16


def test_self_training_is_scikit_learns():
    decoder, X, y = LogisticRegression(C=10), DIGITS[:300], DIGIT[:300]
    ours = SelfTraining(decoder, 0.7).fit(X[:30], y[:30], X[30:])
    theirs = SelfTrainingClassifier(decoder, threshold=0.7)
    theirs.fit(X, np.where(np.arange(300) < 30, y, -1))
    assert len(ours.adopted_) == np.sum(theirs.labeled_iter_ > 0) > 100
    np.testing.assert_array_equal(ours.pseudo_labels_, theirs.transduction_[30 + ours.adopted_])
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-3)


def test_spreading_pays_on_digits():
    decoder, X, y = LogisticRegression(), DIGITS[:20], DIGIT[:20]
    spread = SpreadLabels(decoder).fit(X, y, DIGITS[20::2]).score(DIGITS[21::2], DIGIT[21::2])
    assert spread > decoder.fit(X, y).score(DIGITS[21::2], DIGIT[21::2]) + 0.05


@pytest.mark.parametrize("method", [SelfTraining, SpreadLabels])
def test_guessing_pays_where_the_classes_are_clusters(method):
    tight = people(lambda rng, sign, _: 0.4 * sign * LATERAL + jitter(rng, sign, NUISANCE), 16, 60)
    assert gain(method(POWER), POWER, tight, 1).low > 0


@pytest.mark.parametrize("method", [SelfTraining, SpreadLabels, lambda d: DoubtLabels(d, "drop")])
def test_a_rare_class_is_not_lost_among_thousands_of_trials(method):
    rng = np.random.default_rng(0)
    y = (rng.random(4000) < 0.1).astype(int)
    X = rng.normal(size=(4000, 5)) + 1.2 * y[:, None]
    fitted = method(LogisticRegression(class_weight="balanced")).fit(X[:100], y[:100], X[100:3000])
    assert balanced_accuracy_score(y[3000:], fitted.predict(X[3000:])) > 0.85


@pytest.mark.parametrize("remedy", ["drop", "reweight"])
def test_doubt_pays_where_the_right_labels_can_outvote_the_wrong(remedy):
    doubting, trusting = (DoubtLabels(POWER, r, flip=0.25) for r in (remedy, "none"))
    assert gain(doubting, trusting, CLUSTERS, "all").low > 0


def test_the_labels_that_are_dropped_are_the_flipped_ones():
    X = np.linspace(1, 2, 40)[:, None] * (-1) ** np.arange(40)[:, None]
    y = np.where(X[:, 0] > 0, "up", "down")
    fitted = DoubtLabels(LogisticRegression(), "drop", flip=0.1).fit(X, y)
    assert np.sum(fitted.labels_ != y) == 4
    np.testing.assert_array_equal(fitted.weights_.any(axis=1), fitted.labels_ == y)


def test_smoothing_gives_better_probabilities_where_wrong_labels_can_be_memorised():
    loud = people(lambda rng, sign, _: 0.6 * sign * LATERAL + jitter(rng, sign, 1.0), 12)

    def loss(remedy, person):
        model = DoubtLabels(POWER, remedy, flip=0.4).fit(person.X[:10], person.y[:10])
        return log_loss(person.y[10:], model.predict_proba(person.X[10:]))

    saved = [loss("none", p) - loss("smooth", p) for p in map(loud.person, loud.subjects)]
    assert helpers.estimate(saved).low > 0


def test_a_student_beats_the_rule_where_other_channels_say_more():
    effect = np.array([-0.1, 0.1, -0.4, 0.4, -0.4, 0.4])
    trials = people(lambda rng, sign, _: sign * effect + jitter(rng, sign, 0.2), 8, 60)
    student = make_pipeline(LOG_POWER, LogisticRegression(C=0.05))
    assert gain(WeakLabels(student, RULE), RULE, trials, 0).low > 0.03


@pytest.mark.parametrize("swap", [False, True])
def test_the_rule_reads_the_cortex_whatever_the_gains_and_the_orders(swap):
    person = NEW.pick(["C4", "CP3", "C3"])
    person = replace(person, y=1 - person.y, classes=person.classes[::-1]) if swap else person
    X = person.X * np.array([5, 1, 1])[:, None]
    assert PowerRule(person.ch_names, person.classes).fit(X).score(X, person.y) > 0.85


@given(st.integers(1, 40), st.floats(0, 1), st.integers(2, 4))
def test_flipping_changes_the_stated_share_and_more_includes_less(n, share, n_classes):
    y = np.arange(n) % n_classes
    few, many = (flip_labels(y, s, n_classes) != y for s in (share / 2, share))
    assert many.sum() == round(share * n) and many[few].all()


@pytest.mark.parametrize(
    "method, words",
    [
        (DoubtLabels(POWER, "ignore"), "remedy must be"),
        (DoubtLabels(POWER, flip=20), "between 0 and 1"),
        (DoubtLabels(make_pipeline(LOG_POWER, KNeighborsClassifier())), "no sample_weight"),
        (SelfTraining(POWER, threshold=60), "probability below 1"),
        (WeakLabels(POWER, PowerRule(CHANNELS, ("hands", "feet"))), "a left and a right class"),
    ],
)
def test_bad_settings_are_named(method, words):
    with pytest.raises((ValueError, TypeError), match=words):
        method.fit(NEW.X, NEW.y)
