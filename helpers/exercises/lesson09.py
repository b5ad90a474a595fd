"""Exercises of lesson 9: similarity, maps, and refusing to answer."""

import numpy as np
from scipy.spatial.distance import cdist

from helpers.course.exercise import Exercise
from helpers.course.question import Question
from helpers.course.quiz import Quiz, QuizQuestion


def cosine_similarity(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    A = A / np.linalg.norm(A, axis=1, keepdims=True)
    B = B / np.linalg.norm(B, axis=1, keepdims=True)
    return A @ B.T


def _vectors(rng: np.random.Generator) -> tuple:
    n_features = rng.integers(2, 6)
    return tuple(rng.normal(size=(n, n_features)) for n in rng.integers(1, 6, size=2))


COSINE_SIMILARITY = Exercise(
    cosine_similarity,
    _vectors,
    hint="Divide each row by np.linalg.norm(..., axis=1, keepdims=True), then use @ and .T.",
    mistakes={
        lambda A, B: A @ B.T: "That is the plain dot product. Scale each row to length 1 first.",
        lambda A, B: A @ B.T / np.linalg.norm(A) / np.linalg.norm(B): (
            "You scaled by the length of the whole matrix. Each row needs its own: pass axis=1."
        ),
        lambda A, B: 1 - cosine_similarity(A, B): "That is the cosine distance, one minus it.",
    },
    also_right=[lambda A, B: 1 - cdist(A, B, "cosine")],
)

MAP_EVIDENCE = Question(
    "accuracy on examples that no step was fitted to",
    "Only examples that shaped nothing can show that the features carry the label.",
    hint="Which of these would the right-hand map fail?",
    mistakes={
        "the same picture from another seed": "A map that saw the labels draws them from any seed.",
        "wide gaps between the clusters": "The map of noise that saw its labels has wide gaps too.",
        "accuracy on held-out points of the map": (
            "Those points were placed before they were held out, perhaps by their own labels."
        ),
    },
)


def answer_or_none(similarities: np.ndarray, families: list[str], threshold: float) -> list[str]:
    return [families[row.argmax()] if row.max() >= threshold else "none" for row in similarities]


def _similarities(rng: np.random.Generator) -> tuple:
    """Rows without ties, in tenths so that some meet the threshold exactly."""
    families = rng.permutation(["sleep", "anxiety", "low mood", "attention"])[: rng.integers(2, 5)]
    tenths = [rng.permutation(np.arange(-6, 9))[: len(families)] for _ in range(rng.integers(1, 7))]
    return np.array(tenths) / 10, families.tolist(), int(rng.integers(1, 8)) / 10


ANSWER_OR_NONE = Exercise(
    answer_or_none,
    _similarities,
    hint="Go through the rows. Each has a max() to hold against the threshold, and an argmax().",
    mistakes={
        lambda S, families, threshold: answer_or_none(S, families, -1): (
            'You always name a family. Give "none" where even the best is below the threshold.'
        ),
        lambda S, families, threshold: answer_or_none(S, families, threshold + 1e-9): (
            "Reaching the threshold is enough: use >=."
        ),
        lambda S, families, threshold: answer_or_none(S, sorted(families), threshold): (
            "The columns follow the order of families, which need not be alphabetical."
        ),
    },
    also_right=[
        lambda S, families, threshold: np.where(
            (threshold > S).all(axis=1), "none", np.array(families)[S.argmax(axis=1)]
        )
    ],
)

QUIZ = Quiz(
    QuizQuestion(
        "We embedded every sentence before splitting. Why is that no leak?",
        right="The encoder learns nothing from our sentences, and treats each alone",
        because="A test sentence then has no effect on any training feature.",
        wrong={
            "Steps without labels can never leak": "One that is fitted to all the data can.",
            "The encoder is too large to overfit": "Size is beside the point: it is never fitted.",
        },
    ),
    QuizQuestion(
        "You reword the four descriptions until the zero-shot score stops rising. What is it now?",
        right="A score tuned on the test set",
        because="The test labels chose the wording. Fresh sentences must confirm it.",
        wrong={
            "Still zero-shot, since no model was fitted": "You did the fitting, with every label.",
            "A lower bound on the true accuracy": "The best of many tries is too high, not too low.",
        },
    ),
    QuizQuestion(
        "You raise the threshold for none. What happens?",
        right="More unrelated sentences are refused, and more real complaints too",
        because="One threshold trades the two kinds of error against each other.",
        wrong={
            "Only unrelated sentences are affected": "The oblique ones lie among them.",
            "Accepted sentences move to other families": "The nearest prototype stays the nearest.",
        },
    ),
)
