"""Exercises of lesson 8: two query strategies, prototypes, and Reptile's outer step."""

import numpy as np
import torch
from scipy.spatial.distance import cdist
from scipy.special import xlogy
from torch import Tensor

from helpers.course.exercise import Exercise
from helpers.course.quiz import Quiz, QuizQuestion

Weights = dict[str, Tensor]


def most_uncertain(probabilities: np.ndarray, asked: list[int]) -> int:
    confidence = probabilities.max(axis=1)
    confidence[asked] = np.inf
    return int(confidence.argmin())


def _asked(rng: np.random.Generator, n_trials: int, fewest: int) -> list[int]:
    return rng.permutation(n_trials)[: rng.integers(fewest, n_trials)].tolist()


def _doubts(rng: np.random.Generator) -> tuple:
    n_trials = int(rng.integers(2, 15))
    return rng.dirichlet(np.ones(rng.integers(2, 6)), n_trials), _asked(rng, n_trials, 0)


def _lowest(values: np.ndarray, asked: list[int]) -> int:
    return min(set(range(len(values))) - set(asked), key=values.__getitem__)


MOST_UNCERTAIN = Exercise(
    most_uncertain,
    _doubts,
    hint="Confidence is each row's largest probability. Set it to np.inf for the trials in asked.",
    mistakes={
        lambda p, asked: most_uncertain(p, []): (
            "That trial may have its label already, and would be chosen for ever. Skip those asked."
        ),
        lambda p, asked: _lowest(-p.max(axis=1), asked): "That is the trial it is surest of.",
        lambda p, asked: _lowest(p[:, 1], asked): (
            "A low probability of class 1 may be a confident guess of another. Use each row's largest."
        ),
        lambda p, asked: _lowest(abs(p[:, 1] - 0.5), asked): (
            "Nearness to one half serves two classes only. Use each row's largest probability."
        ),
        lambda p, asked: _lowest(xlogy(p, p).sum(axis=1), asked): (
            "That is the highest entropy, a fair rule too. With three classes or more it is not ours."
        ),
        lambda p, asked: np.delete(p, asked, axis=0).max(axis=1).argmin(): (
            "That is a position among the remaining trials. Give the position in the whole pool."
        ),
    },
    also_right=[lambda p, asked: next(k for k in np.argsort(p.max(axis=1)) if k not in asked)],
    n_cases=80,
)


def farthest(pool: np.ndarray, asked: list[int]) -> np.intp:
    distances = np.linalg.norm(pool[:, None] - pool[asked], axis=2)  # (trials, asked)
    return distances.min(axis=1).argmax()


def _pool(rng: np.random.Generator) -> tuple:
    n_trials = int(rng.integers(3, 25))
    return rng.normal(1, 1, (n_trials, rng.integers(2, 5))), _asked(rng, n_trials, 1)


FARTHEST = Exercise(
    farthest,
    _pool,
    hint="pool[:, None] - pool[asked] holds every difference. Take norms, then min, then argmax.",
    mistakes={
        lambda pool, asked: farthest(pool, asked[-1:]): (
            "You measured from the last query only, so the queries would bounce between two corners."
        ),
        lambda pool, asked: farthest(pool, list(range(len(asked)))): (
            "You measured to the pool's first trials. Those asked about may lie anywhere in it."
        ),
        lambda pool, asked: cdist(pool, pool[asked]).mean(axis=1).argmax(): (
            "You averaged the distances. One labelled neighbour is enough, so take the smallest."
        ),
        lambda pool, asked: cdist(pool, pool[asked]).max(axis=1).argmax(): (
            "You measured to the farthest labelled trial. Measure to the nearest one."
        ),
        lambda pool, asked: cdist(pool, pool[asked], "cityblock").min(axis=1).argmax(): (
            "You summed absolute differences. The Euclidean distance sums their squares."
        ),
    },
    also_right=[lambda pool, asked: int(cdist(pool[asked], pool, "sqeuclidean").min(0).argmax())],
    n_cases=80,
)


def nearest_prototype(support: Tensor, labels: Tensor, queries: Tensor) -> Tensor:
    prototypes = torch.stack([support[labels == k].mean(0) for k in labels.unique()])
    return torch.cdist(queries, prototypes).argmin(1)


def _episode(rng: np.random.Generator) -> tuple:
    counts, n_features = rng.integers(1, 5, rng.integers(2, 5)), rng.integers(2, 5)
    labels = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    support, queries = (
        rng.normal(1, 1, (n, n_features)) for n in (len(labels), rng.integers(1, 9))
    )
    return torch.tensor(support), torch.tensor(labels), torch.tensor(queries)


def _sums(support: Tensor, labels: Tensor) -> Tensor:
    return torch.nn.functional.one_hot(labels).double().T @ support


def _means(support: Tensor, labels: Tensor) -> Tensor:
    return _sums(support, labels) / labels.bincount()[:, None]


NEAREST_PROTOTYPE = Exercise(
    nearest_prototype,
    _episode,
    hint="support[labels == 0].mean(0) is the first prototype. torch.cdist gives all the distances.",
    mistakes={
        lambda s, y, q: torch.cdist(q, _means(s, y)).argmax(1): "You chose the farthest prototype.",
        lambda s, y, q: y[torch.cdist(q, s).argmin(1)]: (
            "You chose the nearest single trial. Average each class first, which cancels noise."
        ),
        lambda s, y, q: torch.cdist(q, _sums(s, y)).argmin(1): (
            "You summed each class. A prototype is the mean."
        ),
        lambda s, y, q: torch.cdist(q, _means(s, y)[:2]).argmin(1): (
            "There may be more than two classes. labels.unique() lists them."
        ),
    },
    also_right=[lambda s, y, q: cdist(q, _means(s, y), "sqeuclidean").argmin(axis=1).tolist()],
)


def reptile_step(start: Weights, tuned: Weights, outer: float) -> Weights:
    return {name: start[name] + outer * (tuned[name] - start[name]) for name in start}


def _weights(rng: np.random.Generator) -> tuple:
    n_out, n_in = rng.integers(1, 4, 2)
    shapes = {"weight": (n_out, n_in), "bias": (n_out,)}
    start, tuned = (
        {name: torch.tensor(rng.normal(size=shape)) for name, shape in shapes.items()}
        for _ in range(2)
    )
    return start, tuned, round(rng.uniform(), 2)


REPTILE_STEP = Exercise(
    reptile_step,
    _weights,
    hint="For each name, the way from start to tuned is their difference. Go the share `outer` of it.",
    mistakes={
        lambda start, tuned, outer: reptile_step(start, tuned, -outer): (
            "You stepped away from the tuned weights. The difference already points downhill."
        ),
        lambda start, tuned, outer: reptile_step(tuned, start, outer): (
            "You began at the tuned weights. With outer = 0 the start must stay where it is."
        ),
        lambda start, tuned, outer: {name: start[name] + outer * tuned[name] for name in start}: (
            "Add a share of the change, not of the tuned weights themselves."
        ),
        lambda start, tuned, outer: tuned: "That goes all the way, and forgets the earlier people.",
    },
    also_right=[lambda start, tuned, outer: {k: w.lerp(tuned[k], outer) for k, w in start.items()}],
)


QUIZ = Quiz(
    QuizQuestion(
        "Where is uncertainty sampling least likely to beat random sampling?",
        right="Where many trials are too noisy for any decoder to classify",
        because="Those are the trials that it asks about, and their labels teach little.",
        wrong={
            "Where the pool is very large": "A large pool gives it more to choose from.",
            "Where the boundary is sharp": "There each label near the boundary narrows it down.",
        },
    ),
    QuizQuestion(
        "You record 120 cued trials, and choose the best 20 to train on. How much of the person's time "
        "did you save?",
        right="None",
        because="They sat through all 120, and each came with its label.",
        wrong={
            "Five sixths": "That counts labels. The person pays in trials, labelled or not.",
            "It depends on the strategy": "Every strategy needs the whole pool recorded first.",
        },
    ),
    QuizQuestion(
        "Reptile takes 100 further steps from a pretrained network. What is its fair control?",
        right="The same network after 100 further steps on everyone pooled",
        because="The two then differ only in how the steps are arranged.",
        wrong={
            "The pretrained network as it was": "A gain could then come from the extra steps alone.",
            "A network trained from scratch": "That would credit Reptile with all of the borrowing.",
        },
    ),
    QuizQuestion(
        "When should meta-learning beat pooled pretraining?",
        right="When tasks share features but disagree on the answer",
        because="Pooling cancels the signal there, and an episode keeps it.",
        wrong={
            "When all tasks have the same answer": "Then pooling learns it, with nothing to adapt.",
            "When tasks have nothing in common": "Then no method has anything to carry over.",
        },
    ),
)
