"""Exercises of lesson 7: pseudo-labels, the KL divergence, suspect labels and the power rule."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import kl_div

from helpers.course.exercise import Exercise
from helpers.course.quiz import Quiz, QuizQuestion


def pseudo_labels(probabilities: np.ndarray, threshold: float) -> np.ndarray:
    confident = probabilities.max(axis=1) > threshold
    return np.where(confident, probabilities.argmax(axis=1), -1)


def _probabilities(rng: np.random.Generator) -> np.ndarray:
    return rng.dirichlet(np.ones(rng.integers(2, 5)), rng.integers(2, 12))


PSEUDO_LABELS = Exercise(
    pseudo_labels,
    lambda rng: (_probabilities(rng), round(rng.uniform(0.35, 0.9), 2)),
    hint="Along axis 1, argmax is the guess and max its confidence. np.where chooses by a mask.",
    mistakes={
        lambda p, t: p.argmax(axis=1): "You adopted every guess. Give -1 to the doubtful ones.",
        lambda p, t: np.where(p[:, 1] > t, 1, -1): (
            "Only guesses of class 1 are adopted. A confident guess of any class counts."
        ),
        lambda p, t: np.where(p.max(axis=1) > t, p.argmax(axis=1), 0): (
            "The doubtful trials became 0, which is a class. Give them -1."
        ),
        lambda p, t: np.where(p.max(axis=1) > t, -1, p.argmax(axis=1)): (
            "You kept the doubtful guesses and dropped the confident ones."
        ),
        lambda p, t: p.argmax(axis=1)[p.max(axis=1) > t]: (
            "Keep a place for every trial, with -1 for the doubtful ones."
        ),
        lambda p, t: np.where(p.max(axis=1) >= t, p.argmax(axis=1), -1): (
            "A probability that equals the threshold is not above it."
        ),
    },
    edge_cases=[(np.array([[0.25, 0.75], [0.875, 0.125]]), 0.75)],
    also_right=[lambda p, t: [list(row).index(max(row)) if max(row) > t else -1 for row in p]],
)


def disagreement(clean: Tensor, changed: Tensor) -> Tensor:
    log_ratio = clean.log_softmax(1) - changed.log_softmax(1)
    return (clean.softmax(1) * log_ratio).sum(1)


def _logits(rng: np.random.Generator) -> tuple:
    return tuple(torch.tensor(rng.normal(0, 2, (2, rng.integers(1, 7), rng.integers(2, 5)))))


DISAGREEMENT = Exercise(
    disagreement,
    _logits,
    hint="With p = clean.softmax(1) and q likewise, sum p * (p / q).log() over the classes.",
    mistakes={
        lambda a, b: disagreement(b, a): (
            "The two are swapped. The clean trial's probabilities weigh the terms."
        ),
        lambda a, b: (
            -disagreement(a, b)
        ): "The ratio is upside down: a divergence is never negative.",
        lambda a, b: -(a.softmax(1) * b.log_softmax(1)).sum(1): (
            "That is the cross-entropy, which is not zero where the two agree. Use the log of the ratio."
        ),
        lambda a, b: disagreement(a, b).mean(): "Give one number for each trial, not their mean.",
        lambda a, b: disagreement(a, b) / a.shape[1]: "Sum over the classes, and do not average.",
    },
    also_right=[
        lambda a, b: kl_div(b.log_softmax(1), a.softmax(1), reduction="none").sum(1),
        lambda a, b: (a.softmax(1) * (a.softmax(1) / b.softmax(1)).log()).sum(-1),
    ],
)


def suspects(probabilities: np.ndarray, labels: np.ndarray, n: int) -> np.ndarray:
    belief = probabilities[np.arange(len(labels)), labels]
    return np.argsort(belief)[:n]


def _judged_labels(rng: np.random.Generator) -> tuple:
    probabilities = _probabilities(rng)
    n_trials, n_classes = probabilities.shape
    return probabilities, rng.integers(n_classes, size=n_trials), int(rng.integers(1, n_trials))


SUSPECTS = Exercise(
    suspects,
    _judged_labels,
    hint="probabilities[np.arange(len(labels)), labels] is the belief in each given label. Sort it.",
    mistakes={
        lambda p, y, n: suspects(-p, y, n): (
            "Those are the labels that the decoder believes most. Take the other end."
        ),
        lambda p, y, n: np.argsort(p.max(axis=1))[:n]: (
            "Those are the trials it is unsure of. A suspect is one where it is sure, and disagrees."
        ),
        lambda p, y, n: np.argsort(p[:, 1])[:n]: (
            "You sorted by the probability of class 1. Use that of each trial's own label."
        ),
        lambda p, y, n: np.sort(p[np.arange(len(y)), y])[:n]: (
            "Those are the probabilities. Give the trials' positions, with np.argsort."
        ),
    },
    same=lambda got, expected: sorted(got) == sorted(expected),
    also_right=[lambda p, y, n: set(sorted(range(len(y)), key=lambda k: -p[k, y[k]])[-n:])],
)


def power_rule(c3: np.ndarray, c4: np.ndarray) -> np.ndarray:
    ratio = c4.var(axis=1) / c3.var(axis=1)
    return np.where(ratio > np.median(ratio), 1, 0)


def _hand_areas(rng: np.random.Generator) -> tuple:
    signals = rng.standard_normal((2, rng.integers(2, 16), rng.integers(4, 40)))
    signals *= rng.lognormal(0, 0.5, (2, 1, 1)) * rng.lognormal(0, 0.5, (*signals.shape[:2], 1))
    return tuple(signals - signals.mean(axis=-1, keepdims=True))


def _above_median(values: np.ndarray) -> np.ndarray:
    return values > np.median(values)


POWER_RULE = Exercise(
    power_rule,
    _hand_areas,
    hint="Power is .var(axis=1). The right hand quietens C3, so it raises C4 divided by C3.",
    mistakes={
        lambda c3, c4: power_rule(c4, c3): (
            "The sides are swapped. Each hand quietens the opposite hemisphere, and C3 is on the left."
        ),
        lambda c3, c4: c4.var(axis=1) > c3.var(axis=1): (
            "One electrode may always be the louder. Compare the ratio with its median, not with 1."
        ),
        lambda c3, c4: _above_median(c4.var(axis=1) - c3.var(axis=1)): (
            "You subtracted the powers, so the louder electrode decides. Divide them."
        ),
        lambda c3, c4: (
            1 - power_rule(c4, c3)
        ): "The median trial is not above the median: give it 0.",
    },
    also_right=[lambda c3, c4: _above_median(np.log((c4**2).sum(1)) - np.log((c3**2).sum(1)))],
)


QUIZ = Quiz(
    QuizQuestion(
        "Two unlabelled trials help a borrowed decoder on a new person, but can harm yesterday's "
        "decoder on the same person. Why?",
        right="Their noisy mean is closer than a stranger's centre, and further than yesterday's",
        because="A rough centre pays only where the shift is larger than its own error.",
        wrong={
            "A new day is a larger shift than a new person": "It is the smaller: the head is the same.",
            "Recentring on a new day needs labels": "A mean needs no labels, on any day.",
        },
    ),
    QuizQuestion(
        "A decoder's mean confidence rises in every round of self-training. What does that show?",
        right="Nothing about its accuracy",
        because="It trains on its own guesses, so it grows surer of the wrong ones too.",
        wrong={
            "That it is getting more trials right": "Only held-out true labels can show that.",
            "That the classes are clusters": "It rises as well where the clusters are something else.",
        },
    ),
    QuizQuestion(
        "Self-training around a borrowed decoder beats a decoder trained on five own labels a class. "
        "What would show that self-training helped?",
        right="Beating the same borrowed decoder, unwrapped",
        because="The two then differ in self-training alone.",
        wrong={
            "The same result on more people": "It would still mix self-training with borrowing.",
            "Beating chance": "The borrowed decoder does that without any pseudo-label.",
        },
    ),
    QuizQuestion(
        "For left against right hand, under which change should a network NOT give the same answer?",
        right="Swapping the left and right channels",
        because="That changes the class, so the answer should swap too.",
        wrong={
            "A small shift in time": "The hand is the same a moment later.",
            "A little added noise": "Noise makes the trial harder, and leaves its class alone.",
        },
    ),
)
