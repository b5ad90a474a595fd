"""Exercises of lesson 10: reading a learning curve, nesting a choice, and giving advice."""

import numpy as np

from helpers.course.exercise import Exercise, Question


def labels_to_match(budgets: list[int], accuracies: list[float], target: float) -> int | str:
    for budget, accuracy in zip(budgets, accuracies, strict=True):
        if accuracy >= target:
            return budget
    return "never"


LABELS_TO_MATCH = Exercise(
    labels_to_match,
    lambda: [([0, 1, 2, 5, 10], [0.55, 0.6, 0.58, 0.7, 0.72], t) for t in (0.5, 0.6, 0.65, 0.9)],
    hint="Loop over both lists together, and return as soon as one accuracy is high enough.",
    same=lambda got, expected: got == expected,
    mistakes={
        lambda b, a, t: labels_to_match(b, a, t + 1e-9): "Equalling the target counts too: use >=.",
        lambda b, a, t: labels_to_match(list(range(len(b))), a, t): (
            "That is the position in the list. Return the budget there."
        ),
        lambda b, a, t: b[np.argmax(np.array(a) >= t)]: (
            'Where nothing reaches the target, argmax gives 0. Return "never" then.'
        ),
    },
)


def nested_score(scores: np.ndarray) -> float:
    honest = []
    for person in range(len(scores)):
        winner = np.delete(scores, person, axis=0).mean(axis=0).argmax()
        honest.append(scores[person, winner])
    return float(np.mean(honest))


NESTED_SCORE = Exercise(
    nested_score,
    lambda: [(np.random.default_rng(n).uniform(0.4, 0.9, (n, 12)),) for n in (5, 8)],
    hint="np.delete(scores, person, axis=0) gives the others. Take the argmax of their column means.",
    mistakes={
        lambda scores: scores.mean(axis=0).max(): (
            "That is the winner's own mean: each person helped to choose the method they are scored on."
        ),
        lambda scores: scores.max(axis=1).mean(): (
            "You gave each person their own best method, which nobody knows before the test."
        ),
    },
)

FIRST_TRY = Question(
    "recentre and pool",
    "It works from very few labels, takes a second to fit, and is what calibrate builds on.",
    hint="Eight trials are four labels a class. Look at the left of the leaderboard.",
    mistakes={
        "own labels": "That throws twenty people away, and four labels a class teach little.",
        "eegnet from scratch": "A network that starts from nothing needs the most labels of all.",
        "most similar person": "One donor is a gamble, and it came last above. Use all twenty.",
    },
)
