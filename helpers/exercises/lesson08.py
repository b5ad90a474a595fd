"""Exercises of lesson 8: two query strategies, prototypes, and Reptile's outer step."""

import numpy as np

from helpers.course.exercise import Exercise


def most_uncertain(probabilities: np.ndarray, asked: list[int]) -> int:
    confidence = probabilities.max(axis=1)
    confidence[asked] = np.inf
    return int(confidence.argmin())


def _probabilities() -> list[tuple]:
    right = np.array([0.51, 0.97, 0.30, 0.08, 0.46, 0.62])
    return [(np.column_stack([1 - right, right]), asked) for asked in ([], [0], [4, 0])]


MOST_UNCERTAIN = Exercise(
    most_uncertain,
    _probabilities,
    hint="Confidence is each row's largest probability. Set it to np.inf for the trials in asked.",
    mistakes={
        lambda p, asked: most_uncertain(p, []): (
            "That trial may have its label already, and would be chosen for ever. Skip those asked."
        ),
        lambda p, asked: p.max(axis=1).argmax(): "That is the trial it is surest of.",
        lambda p, asked: p[:, 1].argmin(): (
            "A low probability of 'right' is a confident 'left'. Doubt lies near one half."
        ),
        lambda p, asked: np.delete(p, asked, axis=0).max(axis=1).argmin(): (
            "That is a position among the remaining trials. Give the position in the whole pool."
        ),
    },
)


def farthest(pool: np.ndarray, asked: list[int]) -> int:
    distances = np.linalg.norm(pool[:, None] - pool[asked], axis=-1)  # (trials, asked)
    return int(distances.min(axis=1).argmax())


def _pools() -> list[tuple]:
    pools = np.random.default_rng(0).normal(size=(6, 30, 2))
    return [(pool, list(range(2 + k))) for k, pool in enumerate(pools)]


def _distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points[:, None] - centres, axis=-1)


FARTHEST = Exercise(
    farthest,
    _pools,
    hint="pool[:, None] - pool[asked] holds every difference. Take norms, then min, then argmax.",
    mistakes={
        lambda pool, asked: farthest(pool, asked[-1:]): (
            "You measured from the last query only, so the queries would bounce between two corners."
        ),
        lambda pool, asked: _distances(pool, pool[asked]).mean(axis=1).argmax(): (
            "You averaged the distances. One labelled neighbour is enough, so take the smallest."
        ),
        lambda pool, asked: _distances(pool, pool[asked]).max(axis=1).argmax(): (
            "You measured to the farthest labelled trial. Measure to the nearest one."
        ),
    },
)


def nearest_prototype(support: np.ndarray, labels: np.ndarray, queries: np.ndarray) -> np.ndarray:
    prototypes = np.stack([support[labels == k].mean(axis=0) for k in (0, 1)])
    return np.linalg.norm(queries[:, None] - prototypes, axis=-1).argmin(axis=1)


def _episodes() -> list[tuple]:
    features = np.random.default_rng(0).normal(1, 1, (47, 3))
    return [(features[:7], np.array([0, 1, 1, 0, 1, 1, 1]), features[7:])]


NEAREST_PROTOTYPE = Exercise(
    nearest_prototype,
    _episodes,
    hint="support[labels == 0].mean(axis=0) is the first prototype. Compare the two distances.",
    mistakes={
        lambda s, y, q: 1 - nearest_prototype(s, y, q): "You chose the farther prototype.",
        lambda s, y, q: y[_distances(q, s).argmin(axis=1)]: (
            "You chose the nearest single trial. Average each class first, which cancels noise."
        ),
        lambda s, y, q: _distances(q, np.eye(2)[y].T @ s).argmin(axis=1): (
            "You summed each class. A prototype is the mean."
        ),
    },
)


def reptile_step(start: np.ndarray, tuned: np.ndarray, outer: float) -> np.ndarray:
    return start + outer * (tuned - start)


REPTILE_STEP = Exercise(
    reptile_step,
    lambda: [(np.array([1.0, -2, 0.5]), np.array([3.0, 0, 0.5]), outer) for outer in (0.1, 0.75)],
    hint="The way from start to tuned is tuned - start. Go the share `outer` of it.",
    mistakes={
        lambda start, tuned, outer: start - outer * (tuned - start): (
            "You stepped away from the tuned weights. The difference already points downhill."
        ),
        lambda start, tuned, outer: reptile_step(tuned, start, outer): (
            "You began at the tuned weights. With outer = 0 the start must stay where it is."
        ),
        lambda start, tuned, outer: start + outer * tuned: (
            "Add a share of the change, tuned - start, not of the tuned weights themselves."
        ),
        lambda start, tuned, outer: tuned: "That goes all the way, and forgets the earlier people.",
    },
)
