"""Exercises of lesson 9: similarity, maps and prototypes."""

import numpy as np

from helpers.course.exercise import Exercise, Question


def cosine_similarity(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    A = A / np.linalg.norm(A, axis=1, keepdims=True)
    B = B / np.linalg.norm(B, axis=1, keepdims=True)
    return A @ B.T


def _vectors(n: int) -> np.ndarray:
    return np.random.default_rng(n).normal(size=(n, 5))


COSINE_SIMILARITY = Exercise(
    cosine_similarity,
    lambda: [(_vectors(3), _vectors(4))],
    hint="Divide each row by np.linalg.norm(..., axis=1, keepdims=True), then use @ and .T.",
    mistakes={
        lambda A, B: A @ B.T: "That is the plain dot product. Scale each row to length 1 first.",
        lambda A, B: A @ B.T / np.linalg.norm(A) / np.linalg.norm(B): (
            "You scaled by the length of the whole matrix. Each row needs its own: pass axis=1."
        ),
        lambda A, B: 1 - cosine_similarity(A, B): "That is the cosine distance, one minus it.",
    },
)

MAP_EVIDENCE = Question(
    "c",
    "Only examples that shaped nothing can show that the features carry the label.",
    hint="Which of the three would the right-hand map fail?",
    mistakes={
        "a": "A map that was given the labels draws the same clusters from any seed.",
        "b": "Gaps in a map are not distances in the data: the map of noise has the widest ones.",
    },
)


def prototypes(embeddings: np.ndarray, y: np.ndarray, families: list[str]) -> np.ndarray:
    return np.array([embeddings[y == family].mean(axis=0) for family in families])


PROTOTYPES = Exercise(
    prototypes,
    lambda: [(_vectors(7), np.array(["sleep", "anxiety"] * 3 + ["sleep"]), ["sleep", "anxiety"])],
    hint="For each family, select its rows with y == family and average over axis 0.",
    mistakes={
        lambda E, y, families: prototypes(E, y, sorted(families)): (
            "Your rows are in alphabetical order. Follow the order of families."
        ),
        lambda E, y, families: np.array([E[y == family].sum(axis=0) for family in families]): (
            "You summed, so a family with more examples gets a longer vector. Take the mean."
        ),
    },
)
