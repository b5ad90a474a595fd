"""Exercises of lesson 10: an honest score for a winner, and the steps of `calibrate`."""

import numpy as np
from pyriemann.geometry.mean import mean_riemann
from pyriemann.tangentspace import tangent_space

from helpers.course.exercise import Exercise
from helpers.course.question import Question
from helpers.course.quiz import Quiz, QuizQuestion
from helpers.methods.recentring import Centre


def nested_score(scores: np.ndarray) -> float:
    honest = []
    for person in range(len(scores)):
        winner = np.delete(scores, person, axis=0).mean(axis=0).argmax()
        honest.append(scores[person, winner])
    return np.mean(honest)


def _winners(scores: np.ndarray) -> np.ndarray:
    return (scores.sum(axis=0) - scores).argmax(axis=1)


NESTED_SCORE = Exercise(
    nested_score,
    lambda rng: (rng.uniform(0.4, 0.9, rng.integers(2, 9, size=2)),),
    hint="np.delete(scores, person, axis=0) gives the others. Take the argmax of their column means.",
    mistakes={
        lambda scores: scores.mean(axis=0).max(): (
            "That is the winner's own mean: each person helped to choose the method they are scored on."
        ),
        lambda scores: scores.max(axis=1).mean(): (
            "You gave each person their own best method, which nobody knows before the test."
        ),
        lambda scores: (scores.sum(axis=0) - scores).max(axis=1).mean() / (len(scores) - 1): (
            "You kept the winner's mean among those who chose it. Take the left-out person's score."
        ),
    },
    also_right=[lambda scores: scores[np.arange(len(scores)), _winners(scores)].mean()],
    equivalent=["np.delete(scores, person, axis=0).mean -> np.delete(scores, person, axis=0).sum"],
)

WHICH_NUMBER = Question(
    "the first winner's score on the new people",
    "The new people had no say in choosing it. To report the third, you need a third group.",
    hint="For each number, ask whether the people behind it helped to choose the pipeline.",
    mistakes={
        "the first winner's score on the first people": "They chose it, out of forty.",
        "the third's score on the new people": "They chose it out of five, so they are not fresh.",
        "the third's score on all twenty": "Both groups helped to choose it.",
    },
)


def update(prior: np.ndarray, Z: np.ndarray, t: np.ndarray, strength: float) -> np.ndarray:
    penalty = strength * np.eye(len(prior))
    return prior + np.linalg.solve(Z.T @ Z + penalty, Z.T @ (t - Z @ prior))


def _few_trials(rng: np.random.Generator) -> tuple:
    n_trials, n_features = rng.integers(0, 8), rng.integers(2, 7)
    Z, t = rng.normal(size=(n_trials, n_features)), rng.choice([-1, 1], n_trials)
    return rng.normal(size=n_features), Z, t, rng.uniform(0.2, 10)


UPDATE = Exercise(
    update,
    _few_trials,
    hint="np.linalg.solve(A, b) gives the inverse of A times b, and np.eye the identity.",
    mistakes={
        lambda prior, Z, t, strength: update(0 * prior, Z, t, strength): (
            "That is ordinary ridge regression, which pulls towards zero and forgets the prior."
        ),
        lambda prior, Z, t, strength: prior + update(0 * prior, Z, t, strength): (
            "You fitted the labels themselves, so what the prior knows counts twice. Fit t - Z @ prior."
        ),
        lambda prior, Z, t, strength: update(prior, Z, t, strength) - prior: (
            "That is the correction alone. Add the prior to it."
        ),
        lambda prior, Z, t, strength: update(prior, Z, t, 1): "Multiply the identity by strength.",
    },
    also_right=[
        lambda prior, Z, t, strength: (
            np.linalg.inv(Z.T @ Z + strength * np.eye(len(prior))) @ (Z.T @ t + strength * prior)
        )
    ],
)


def decode_today(w: np.ndarray, unlabelled_covs: np.ndarray, covs: np.ndarray) -> np.ndarray:
    Z = tangent_space(covs, unlabelled_covs.mean(axis=0))
    return np.where(Z @ w > 0, 1, 0)


def _a_day(rng: np.random.Generator) -> tuple:
    n_chans = rng.integers(2, 5)
    cap = np.eye(n_chans) + 0.4 * rng.normal(size=(n_chans, n_chans))
    signals = [cap @ rng.normal(size=(n, n_chans, 12)) for n in rng.integers(2, 9, size=2)]
    return rng.normal(size=n_chans * (n_chans + 1) // 2), *(X @ X.mT / 12 for X in signals)


DECODE_TODAY = Exercise(
    decode_today,
    _a_day,
    hint="The centre is the plain mean of unlabelled_covs over its trials. Then take the sign of Z @ w.",
    mistakes={
        lambda w, today, covs: decode_today(w, covs, covs): (
            "You centred on the trials to be decoded, which a live decoder has not seen yet."
        ),
        lambda w, today, covs: decode_today(w, np.concatenate([today, covs]), covs): (
            "The trials to be decoded are in your centre. Use the unlabelled ones alone."
        ),
        lambda w, today, covs: decode_today(w, mean_riemann(today)[None], covs): (
            "That is the Riemannian mean. The weights were learnt at plain means, so use one here."
        ),
        lambda w, today, covs: (
            2 * decode_today(w, today, covs) - 1
        ): "Give the classes as 0 and 1, not as -1 and 1.",
    },
    also_right=[lambda w, today, covs: Centre.of(today).tangent_vectors(covs) @ w >= 0],
    equivalent=["Z @ w > 0 -> Z @ w >= 0"],
)

QUIZ = Quiz(
    QuizQuestion(
        "A new method beats the baseline with five labels a class. It also recentred on 100 "
        "unlabelled trials, which the baseline never saw. What must the paper say?",
        right="That it took more of the person's time, or else match the minutes",
        because="An unlabelled trial takes as long to record as a labelled one.",
        wrong={
            "Nothing, since the labels were the same": "Labels are one cost. Minutes are another.",
            "That the result is a leak": "It is none, if those were not the test trials.",
        },
    ),
    QuizQuestion(
        "A row's 95% interval misses zero, yet `compare` calls it not resolved. Why?",
        right="Its p-value was corrected for the other rows",
        because="Among several comparisons, one misses zero by luck more than 5% of the time.",
        wrong={
            "The difference is within the margin": "The margin decides only what counts as the same.",
            "The methods are equally good": "Not resolved means too few people to tell.",
        },
    ),
    QuizQuestion(
        "Which makes the winner's curse worse?",
        right="More candidates of much the same merit",
        because="Then luck alone picks the winner, and has more draws to pick from.",
        wrong={
            "More people to choose on": "They average the luck away, which makes it milder.",
            "One candidate that is far better than the rest": "It wins with good luck or bad.",
        },
    ),
    QuizQuestion(
        "In the update, what happens as λ grows very large?",
        right="The weights stay at the prior",
        because="The penalty is on the distance from the prior, so the labels cannot move them.",
        wrong={
            "The weights go to zero": "They would in ordinary ridge regression, whose prior is zero.",
            "The labels are fitted exactly": "That happens as λ goes to zero, with few labels.",
        },
    ),
)
