"""Meta-learning with people as tasks: prototypical networks, Reptile, and their control.

All three start from `EEGNetTransfer`'s checkpoint, then take the same number of further steps on
batches of the same size from the other people.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from helpers.course import episodes
from helpers.course.episodes import Episode, train_on_episodes
from helpers.data.cache import Arrays
from helpers.data.trials import Trials
from helpers.methods.augment import Mirror
from helpers.methods.eegnet import penultimate_features
from helpers.methods.eegnet_input import align_people
from helpers.methods.eegnet_transfer import EEGNetTransfer, cached_weights
from helpers.methods.fast_eegnet import FastEEGNet
from helpers.methods.training import as_input, train_steps, weights_of

Task = list[Tensor]  # one person's trials, class by class
SHOTS = 8  # trials of each class in a batch
INNER_STEPS = 10


def draw_batch(task: Task, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Up to `SHOTS` trials of each class, and their labels, which run 0, 1, ..., 0, 1, ..."""
    shots = min(SHOTS, *map(len, task))
    X = torch.stack([trials[rng.permutation(len(trials))[:shots]] for trials in task], dim=1)
    return X.flatten(0, 1), torch.arange(len(task), device=X.device).repeat(shots)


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
        Also train on each person's mirror image. For left against right only.
    steps, lr, pretrain_steps, align, channels, random_state
        As in `EEGNetTransfer`.
    """

    def __init__(
        self,
        meta_steps: int = 150,
        steps: int = 20,
        lr: float = 1e-3,
        pretrain_steps: int = 400,
        mirror: bool = True,
        align: bool = True,
        channels: str | Sequence[str] = "motor",
        random_state: int = 0,
    ) -> None:
        super().__init__("full", steps, lr, (), pretrain_steps, (), align, channels, random_state)
        self.meta_steps = meta_steps
        self.mirror = mirror

    def learn_weights(self, others: Trials) -> Arrays:
        """The shared checkpoint after `meta_train`. Both are cached."""
        if self.meta_steps < 0 or self.meta_steps % INNER_STEPS:
            raise ValueError(
                f"meta_steps must be 0 or more and a multiple of {INNER_STEPS}, so that every "
                f"method can take as many; got {self.meta_steps}."
            )
        self.pretrain_augment = ("mirror",) * self.mirror
        start = super().learn_weights(others)

        def train() -> Arrays:
            module = self.new_module(start)
            self.meta_train(module, self.tasks(others), np.random.default_rng(self.random_state))
            return weights_of(module)

        recipe = self.meta_steps, self.lr, self.mirror, self.align, self.random_state
        return cached_weights(
            others, (type(self).__name__, start, recipe), train, __file__, episodes.__file__
        )

    def tasks(self, others: Trials) -> list[Task]:
        """One task for each sitting in these shrunk trials, and one for its mirror image."""
        X = as_input((align_people(others) if self.align else others).X, self.new_module())
        y, sittings = torch.tensor(others.y, device=X.device), others.groups("subject", "session")
        people = [(X[sittings == k], y[sittings == k]) for k in np.unique(sittings)]
        if self.mirror:
            people += [Mirror(1.0, others.ch_names).operation(*person) for person in people]
        tasks = [[X[y == k] for k in range(len(others.classes))] for X, y in people]
        if min(len(trials) for task in tasks for trials in task) < 2:
            raise ValueError("Each of the other people needs two trials of each class a session.")
        return tasks

    def meta_train(self, module: FastEEGNet, tasks: list[Task], rng: np.random.Generator) -> None:
        """Take `meta_steps` steps on `tasks`, in place."""
        everyone = [torch.cat(trials) for trials in zip(*tasks, strict=True)]
        self._train(module, everyone[0], lambda: draw_batch(everyone, rng))

    def _train(self, module: nn.Module, X: Tensor, episode: Episode) -> None:
        settings = {"keep_batch_norm": True, "random_state": self.random_state}
        train_on_episodes(module, X, episode, self.meta_steps, self.lr, **settings)


class Reptile(LongerPretraining):
    """Fine-tune on one person, move the starting weights part of the way there, and repeat."""

    def meta_train(self, module: FastEEGNet, tasks: list[Task], rng: np.random.Generator) -> None:
        """Spend `meta_steps` in rounds of `INNER_STEPS`, with an outer step that falls from 1 to 0."""
        for outer in np.linspace(1, 0, self.meta_steps // INNER_STEPS, endpoint=False):
            before = [weights.detach().clone() for weights in module.parameters()]
            X, y = draw_batch(tasks[rng.integers(len(tasks))], rng)
            seed = int(rng.integers(2**31))
            train_steps(module, X, y, INNER_STEPS, self.lr, keep_batch_norm=True, random_state=seed)
            with torch.no_grad():
                for after, start in zip(module.parameters(), before, strict=True):
                    after.copy_(start + outer * (after - start))


class _NearestPrototype(nn.Module):
    """Classifies the second half of a `draw_batch` by the prototypes of the first."""

    def __init__(self, network: FastEEGNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, X: Tensor) -> Tensor:
        by_class = self.network.features(X).unflatten(0, (-1, self.network.n_outputs))
        support, queries = by_class.tensor_split([len(by_class) // 2])
        return prototype_logits(queries.flatten(0, 1), support.mean(0))


class Prototypical(LongerPretraining):
    """Learn features in which a trial lies nearest to its own class's mean, the prototype.

    The new person's labels only place the prototypes, so `steps` plays no part.
    """

    min_labels = 1

    def meta_train(self, module: FastEEGNet, tasks: list[Task], rng: np.random.Generator) -> None:
        """Take one step on each of `meta_steps` episodes."""

        def episode() -> tuple[Tensor, Tensor]:
            X, y = draw_batch(tasks[rng.integers(len(tasks))], rng)
            n_classes = len(self.classes_)
            return X, y[len(y) // n_classes // 2 * n_classes :]

        self._train(_NearestPrototype(module), tasks[0][0], episode)

    def adapt(self, X: np.ndarray, y: np.ndarray, unlabelled: np.ndarray) -> None:
        """Set ``prototypes_``, of shape (classes, features)."""
        if set(y) != set(self.classes_):
            raise ValueError(f"Need a label of each of {self.classes_}, got {np.unique(y)}.")
        features = penultimate_features(self.module_, X)
        self.prototypes_ = np.stack([features[y == k].mean(axis=0) for k in self.classes_])

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Class probabilities, shape (trials, classes)."""
        features, prototypes = torch.tensor(self.transform(X)), torch.tensor(self.prototypes_)
        return prototype_logits(features, prototypes).softmax(1).numpy()
