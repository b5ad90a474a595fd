"""Each query strategy does what it says, and beats random choice on a case built to favour it."""

import numpy as np
import pytest
from power_people import POWER, gain, jitter, people
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier

import helpers
from helpers.methods.active import STRATEGIES, ActiveLearner


def rare_kinds(rng, sign, _):
    """Most trials show the hand at one pair of channels, and a few at one of the other two."""
    pair = np.eye(3)[rng.choice(3, len(sign), p=[0.7, 0.15, 0.15])]
    return sign * np.kron(pair, [-1, 1]) + jitter(rng, sign, 0.1)


def six_clusters(rng, sign, _):
    """One channel is loud in each trial: any of three on the left, or of three on the right."""
    loud = 2 * rng.integers(3, size=len(sign)) + (sign[:, 0] > 0)
    return 2 * np.eye(6)[loud] + jitter(rng, sign, 0.1)


@pytest.mark.parametrize(
    "strategy, case", [("uncertainty", rare_kinds), ("diversity", six_clusters)]
)
def test_choosing_beats_random(strategy, case):
    choosing, random = (ActiveLearner(POWER, s) for s in (strategy, "random"))
    assert gain(choosing, random, people(case, 12, 60), 3).low > 0


def test_uncertainty_beats_random_on_digits_from_no_labels():
    X, y = load_digits(return_X_y=True)
    methods = [ActiveLearner(LogisticRegression(), s) for s in ("uncertainty", "random")]
    fitted = [m.fit([], [], X[::2] / 16, y[::2].item, n_queries=100) for m in methods]
    chosen, random = (m.score(X[1::2] / 16, y[1::2]) for m in fitted)
    assert chosen > random > 0.7


@pytest.mark.parametrize("decoder", [LogisticRegression(), RidgeClassifier()])
def test_uncertainty_asks_at_the_boundary(decoder):
    pool = np.array([[-9.0], [-4], [0.1], [2], [2.2], [20]])
    learner = ActiveLearner(decoder, batch_size=2)
    learner.fit([[-1.0], [1.0]], ["no", "yes"], pool, lambda k: "yes", n_queries=2)
    assert learner.asked_.tolist() == [2, 3] and learner.predict([[-5], [5]]).tolist() == [
        "no",
        "yes",
    ]


@pytest.mark.parametrize("batch_size", [1, 2, 3])
def test_diversity_asks_at_the_centre_and_then_the_ends(batch_size):
    pool = np.array([[-9.0], [-4], [0.1], [2], [2.2], [20]])
    learner = ActiveLearner(LogisticRegression(), "diversity", batch_size)
    learner.fit([], [], pool, (pool[:, 0] > 0).item, n_queries=3)
    assert learner.asked_.tolist() == [3, 5, 0] and learner.answers_.tolist() == [True, True, False]


def test_it_finds_a_rare_class_among_thousands_in_few_fits():
    rng, sizes = np.random.default_rng(0), []

    class Counting(LogisticRegression):
        def fit(self, X, y):
            sizes.append(len(y))
            return super().fit(X, y)

    y = (rng.random(6000) < 0.05).astype(int)
    X = rng.normal(size=(6000, 5)) + 1.5 * y[:, None]
    learner = ActiveLearner(Counting(class_weight="balanced"))
    learner.fit([], [], X[:3000], y.item, n_queries=400)
    assert (
        len(set(learner.asked_)) == 400 and len(sizes) < 60 and learner.answers_.mean() > y.mean()
    )
    assert balanced_accuracy_score(y[3000:], learner.predict(X[3000:])) > 0.85


def test_it_asks_at_random_until_the_decoder_can_answer():
    X = np.linspace(-1, 1, 40)[:, None]
    learner = ActiveLearner(KNeighborsClassifier()).fit([], [], X, (X > 0).item, n_queries=15)
    assert learner.score(X, X[:, 0] > 0) > 0.9
    assert learner.fit([], [], X, lambda k: 7, n_queries=2).predict(X[:2]).tolist() == [7, 7]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_it_spends_the_budget_and_with_all_labels_is_like_its_decoder(strategy):
    decoder = helpers.BorrowedTangentSpace()
    methods = {"active": ActiveLearner(decoder, strategy), "passive": decoder}
    results = helpers.evaluate(methods, people(rare_kinds, 3, 12), [0, 2, "all"])
    active, passive = (results[results["method"] == name].reset_index() for name in methods)
    costs = ["n_labelled", "n_unlabelled"]
    assert active[costs].equals(passive[costs])
    no_choice = active["budget"] != 2
    assert active["accuracy"][no_choice].equals(passive["accuracy"][no_choice])


@pytest.mark.parametrize(
    "settings, given, words",
    [
        ({}, {"oracle": None}, "an oracle to ask"),
        ({}, {"n_queries": None}, "and n_queries"),
        ({}, {"n_queries": 4}, "pool of 3"),
        ({"strategy": "entropy"}, {}, "strategy must be"),
        ({"batch_size": 0}, {}, "at least 1"),
    ],
)
def test_bad_use_is_named(settings, given, words):
    learner = ActiveLearner(LogisticRegression(), **settings)
    with pytest.raises(ValueError, match=words):
        learner.fit([], [], np.ones((3, 1)), **{"oracle": int, "n_queries": 2} | given)
