"""Meta-learning with people as tasks: prototypical networks, Reptile, and their control.

All three start from `EEGNetTransfer`'s checkpoint, then take the same number of further steps on
batches of the same size from the other people.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from helpers.data.cache import Arrays, cached_arrays
from helpers.methods.eegnet_transfer import EEGNetTransfer, Layout, Others
from helpers.methods.training import Stack, as_tensor, minimise

Task = list[np.ndarray]  # one person's trials, class by class
SHOTS = 8  # trials of each class in a batch
INNER_STEPS = 10


def draw_batch(task: Task, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Up to `SHOTS` trials of each class, and their labels, which run 0, 1, ..., 0, 1, ..."""
    shots = min(SHOTS, *map(len, task))
    X = np.stack([trials[rng.choice(len(trials), shots, replace=False)] for trials in task], axis=1)
    return X.reshape(-1, *X.shape[2:]), np.tile(np.arange(len(task)), shots)


def prototype_logits(queries: Tensor, prototypes: Tensor) -> Tensor:
    """Minus the squared distances, (queries, classes), scaled to suit a softmax."""
    return -(queries[:, None] - prototypes).square().sum(-1) / queries.shape[1] ** 0.5


class LongerPretraining(EEGNetTransfer):
    """The control: further steps on everyone pooled. Meta-learners override `meta_train`.

    Parameters
    ----------
    meta_steps : int
        Further Adam steps on the other people, at fine-tuning's learning rate.
    mirror : bool
        Also train on each person's mirror image, where the class names have sides.
    steps, lr, pretrain_steps, align, channels, random_state
        As in `EEGNetTransfer`.
    """

    regime, augment, fit_parameters = "full", (), ("steps",)

    def __init__(
        self,
        meta_steps: int = 100,
        steps: int = 20,
        lr: float = 1e-3,
        pretrain_steps: int = 200,
        mirror: bool = True,
        align: bool = True,
        channels: str | Sequence[str] | None = None,
        random_state: int = 0,
    ) -> None:
        self.meta_steps = meta_steps
        self.steps = steps
        self.lr = lr
        self.pretrain_steps = pretrain_steps
        self.mirror = mirror
        self.align = align
        self.channels = channels
        self.random_state = random_state

    @property
    def pretrain_augment(self) -> tuple[str, ...]:  # type: ignore[override]
        """The shared checkpoint's augmentations."""
        return ("mirror",) * self.mirror

    def learn_weights(self, layout: Layout, others: Others) -> Arrays:
        """The shared checkpoint after `meta_train`. Both are cached."""
        if self.meta_steps < 0 or self.meta_steps % INNER_STEPS:
            raise ValueError(
                f"meta_steps must be 0 or more and a multiple of {INNER_STEPS}, so that every "
                f"method can take as many; got {self.meta_steps}."
            )
        start = super().learn_weights(layout, others)
        recipe = type(self)(**self.get_params())  # without the people whom this one has borrowed
        return cached_arrays("checkpoints", _meta_trained, recipe, layout, others, start)

    def meta_train(self, network: Stack, tasks: list[Task], rng: np.random.Generator) -> None:
        """Take `meta_steps` steps on `tasks`, in place."""
        everyone = [np.concatenate(trials) for trials in zip(*tasks, strict=True)]

        def loss() -> Tensor:
            X, y = draw_batch(everyone, rng)
            step = network.on(len(X), dropout=True)
            return cross_entropy(step.logits(step.maps(as_tensor(X))), as_tensor(y, dtype=np.int64))

        minimise(loss, network.parameters(), self.meta_steps, self.lr, anneal=True)


def _meta_trained(
    method: LongerPretraining, layout: Layout, others: Others, start: Arrays
) -> Arrays:
    """One task for each sitting, and one for its mirror image."""
    X, y, sittings = others.and_mirror_images(layout) if method.mirror else others
    tasks = [
        [X[(sittings == sitting) & (y == k)] for k in range(len(layout.classes))]
        for sitting in np.unique(sittings)
    ]
    if min(len(trials) for task in tasks for trials in task) < 2:
        raise ValueError("Each of the other people needs two trials of each class a session.")
    network = layout.stack([start], method.random_state)
    method.meta_train(network, tasks, np.random.default_rng(method.random_state))
    return network.weights()[0]


class Reptile(LongerPretraining):
    """Fine-tune on one person, move the starting weights part of the way there, and repeat."""

    def meta_train(self, network: Stack, tasks: list[Task], rng: np.random.Generator) -> None:
        """Spend `meta_steps` in rounds of `INNER_STEPS`, with an outer step that falls from 1 to 0."""
        for outer in np.linspace(1, 0, self.meta_steps // INNER_STEPS, endpoint=False):
            before = [weights.detach().clone() for weights in network.parameters()]
            network.train([draw_batch(tasks[rng.integers(len(tasks))], rng)], INNER_STEPS, self.lr)
            with torch.no_grad():
                for after, start in zip(network.parameters(), before, strict=True):
                    after.copy_(start + outer * (after - start))


class NearestPrototype:
    """Classifies features by their distances to `prototypes`, of shape (classes, features)."""

    def __init__(self, prototypes: np.ndarray) -> None:
        self.prototypes = prototypes

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        """Class probabilities, shape (trials, classes)."""
        logits = prototype_logits(torch.tensor(features), torch.tensor(self.prototypes))
        return logits.double().softmax(1).numpy()


class Prototypical(LongerPretraining):
    """Learn features in which a trial lies nearest to its own class's mean, the prototype.

    The new person's labels only place the prototypes, so `steps` plays no part.
    """

    regime = "features"

    def meta_train(self, network: Stack, tasks: list[Task], rng: np.random.Generator) -> None:
        """Take one step on each of `meta_steps` episodes, whose first half gives the prototypes."""

        def loss() -> Tensor:
            task = tasks[rng.integers(len(tasks))]
            X, y = draw_batch(task, rng)
            maps = network.on(len(X), dropout=True).maps(as_tensor(X))
            by_class = maps.flatten(1).unflatten(0, (-1, len(task)))
            support, queries = by_class.tensor_split([len(by_class) // 2])
            logits = prototype_logits(queries.flatten(0, 1), support.mean(0))
            return cross_entropy(logits, as_tensor(y[-len(logits) :], dtype=np.int64))

        minimise(loss, network.parameters(), self.meta_steps, self.lr, anneal=True)

    def fit_head(self, features: np.ndarray, y: np.ndarray) -> Any:
        """The mean features of each class."""
        return NearestPrototype(np.stack([features[y == k].mean(axis=0) for k in np.unique(y)]))
