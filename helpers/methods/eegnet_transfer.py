"""Transfer with EEGNet: pretrain on other people, then adapt to the new one in one of five ways."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from helpers.data.cache import Arrays, cached_arrays
from helpers.data.channels import channel_indices
from helpers.data.trials import Trials
from helpers.extras import optional_imports
from helpers.methods.borrowed import own_labels
from helpers.methods.borrower import Borrower, Source, label_positions
from helpers.methods.eegnet_input import RATE, align_people, resample, shrink
from helpers.methods.features import check_trials_array, covariances
from helpers.methods.mirror import Mirror
from helpers.methods.recentring import Centre

with optional_imports():
    import torch

    from helpers.methods.augment import augmenter
    from helpers.methods.fast_eegnet import FastEEGNet
    from helpers.methods.quiet_braindecode import default_head
    from helpers.methods.training import BATCH_SIZE, Stack, as_tensor, seeded, weights_of

REGIMES = ("scratch", "zero-shot", "features", "head", "full")
KERNEL_LENGTH = 32  # 0.4 s at RATE, as braindecode's default is at 160 Hz
SHORTEST = 32  # samples, which the two poolings leave one of
SLACK = 0.03  # seconds by which rounding at different rates can part two equal windows
FRESH_LR = 0.01  # for a network that starts from random weights
STACK_TRIALS = 128  # a step on more than these no longer fits the CPU's cache


@dataclass(frozen=True)
class Layout:
    """The trials that a network takes, at `RATE`, and the classes that it tells apart."""

    ch_names: tuple[str, ...]
    classes: tuple[str, ...]
    n_times: int

    def module(self, random_state: int = 0) -> FastEEGNet:
        """A new network, with seeded random weights."""
        with seeded(random_state), default_head():
            shape = len(self.ch_names), len(self.classes), self.n_times
            return FastEEGNet(*shape, kernel_length=KERNEL_LENGTH).eval()

    def stack(self, weights: Sequence[Arrays], random_state: int = 0) -> Stack:
        """Networks with copies of these `weights`."""
        return Stack(_layers(self), weights, random_state)

    def augmenters(self, names: Sequence[str], random_state: int, n_networks: int = 1) -> list[Any]:
        """The named augmentations, for each network; none if there is nothing that applies."""
        if not names:
            return []
        build = partial(augmenter, names, self.ch_names, self.classes, RATE, random_state)
        return [by for _ in range(n_networks) if (by := build()) is not None]


@cache
def _layers(layout: Layout) -> FastEEGNet:
    return layout.module()


class Others(NamedTuple):
    """The other people's prepared trials, their class numbers, and each one's person and day."""

    X: np.ndarray
    y: np.ndarray
    sittings: np.ndarray

    def and_mirror_images(self, layout: Layout) -> "Others":
        """With each sitting's mirror image as one more sitting, where the mirror applies."""
        if (mirror := Mirror.of(layout.ch_names, layout.classes)) is None:
            return self
        images = self.X[:, mirror.channels], mirror.labels[self.y], -1 - self.sittings
        return Others(*map(np.concatenate, zip(self, images, strict=True)))


class Own(NamedTuple):
    """The new person's prepared trials: labelled, their class numbers, and unlabelled."""

    X: np.ndarray
    y: np.ndarray
    unlabelled: np.ndarray


class _Prior(NamedTuple):
    layout: Layout
    weights: Arrays
    centre: Centre  # stands in for the new person's own until they give a trial
    picks: list[int]
    sfreq: float
    trial_shape: tuple[int, ...]


def pretrained_weights(
    layout: Layout, others: Others, steps: int, augment: Sequence[str], random_state: int
) -> Arrays:
    """Train a new network on everyone pooled."""
    if "mirror" in augment:  # as further trials, whose spectra are then worked out once
        others = others.and_mirror_images(layout)
    changes = layout.augmenters([name for name in augment if name != "mirror"], random_state)
    stack = layout.stack([weights_of(layout.module(random_state))], random_state)
    stack.train([(others.X, others.y)], steps, FRESH_LR, afresh=True, augmentations=changes)
    return stack.weights()[0]


class EEGNetTransfer(Borrower):
    """EEGNet, pretrained on other people and adapted to a new one.

    Variants override `learn_weights`, `penalty` or `fit_head`.

    Parameters
    ----------
    regime : str
        What the new person's labels train: ``"full"``, every layer of the pretrained network;
        ``"head"``, its last layer; ``"features"``, a logistic regression on its frozen features;
        ``"zero-shot"``, nothing; ``"scratch"``, a network that has seen nobody else.
    steps, lr : int, float
        Adam steps on the new person's labels, and the learning rate of fine-tuning.
    augment, pretrain_augment : sequence of str
        Any of ``"time shift"``, ``"channel dropout"``, ``"noise"`` and ``"mirror"``, for those
        steps and for pretraining. The mirror applies only where the class names have sides.
    pretrain_steps : int
        Adam steps on batches of the other people's trials.
    align : bool
        Whiten each person by their own mean covariance, which takes their unlabelled trials.
    channels : str or list of str, optional
        As in `shrink`.
    random_state : int
        Fixes the first weights, the batches, dropout and the augmentations.

    Attributes
    ----------
    classes_ : ndarray, shape (classes,)
    weights_ : dict of ndarray
        The adapted network's ``state_dict``.

    Examples
    --------
    >>> import helpers
    >>> trials = shrink(helpers.simulate(3))
    >>> others, new = trials[trials.metadata["subject"] != 3], trials.person(3)
    >>> method = EEGNetTransfer(pretrain_steps=20).pretrain(others)
    >>> method.fit(new.X[:10], new.y[:10], unlabelled=new.X[10:30]).predict(new.X[30:]).shape
    (15,)
    """

    fit_parameters: tuple[str, ...] = ("steps", "lr", "augment")

    def __init__(
        self,
        regime: str = "full",
        steps: int = 20,
        lr: float = 1e-3,
        augment: Sequence[str] = (),
        pretrain_steps: int = 200,
        pretrain_augment: Sequence[str] = ("mirror",),
        align: bool = True,
        channels: str | Sequence[str] | None = None,
        random_state: int = 0,
    ) -> None:
        self.regime = regime
        self.steps = steps
        self.lr = lr
        self.augment = augment
        self.pretrain_steps = pretrain_steps
        self.pretrain_augment = pretrain_augment
        self.align = align
        self.channels = channels
        self.random_state = random_state

    @property
    def takes(self) -> tuple[str, ...]:
        """What this method takes from the new person."""
        return ("labelled",) * (self.regime != "zero-shot") + ("unlabelled",) * self.align

    @property
    def min_labels(self) -> int:
        """The fewest labels a class that the method can work with."""
        return int(self.regime in ("scratch", "features"))

    @property
    def borrowing(self) -> bool:
        """Whether the other people give more than the layout of their trials."""
        return self.regime != "scratch"

    def learn(self, sources: Sequence[Source]) -> _Prior:
        """The starting weights, and how to prepare trials for them."""
        if self.regime not in REGIMES:
            raise ValueError(f"regime must be one of {REGIMES}, got {self.regime!r}.")
        key = "EEGNet", repr(self.channels), self.align
        people, centres = zip(
            *(each.derived(key, partial(self._prepare_source, each.trials)) for each in sources),
            strict=True,
        )
        first, pooled = sources[0].trials, Trials.concatenate(people)
        layout = Layout(tuple(pooled.ch_names), tuple(pooled.classes), pooled.X.shape[-1])
        if layout.n_times < SHORTEST:
            raise ValueError(
                f"EEGNet needs trials of {SHORTEST / RATE:g} s or more, "
                f"got {layout.n_times / RATE:.2f} s. Choose a longer window."
            )
        if self.borrowing:
            others = Others(pooled.X, pooled.y, pooled.groups("subject", "session"))
            weights = self.learn_weights(layout, others)
        else:
            weights = weights_of(layout.module(self.random_state))
        centre = Centre.of(np.stack(centres)) if self.align else Centre(np.eye(pooled.X.shape[1]))
        picks = channel_indices(first.ch_names, pooled.ch_names)
        return _Prior(layout, weights, centre, picks, first.sfreq, first.X.shape[1:])

    def learn_weights(self, layout: Layout, others: Others) -> Arrays:
        """The starting weights, which every regime and variant finds in the cache."""
        recipe = self.pretrain_steps, tuple(self.pretrain_augment), self.random_state
        return cached_arrays("checkpoints", pretrained_weights, layout, others, *recipe)

    def fit(self, X: np.ndarray, y: np.ndarray, unlabelled: np.ndarray | None = None) -> Self:
        """Align on all of the new person's trials, then adapt a copy of the starting weights."""
        (fitted,) = self.fit_many([{"X": X, "y": y, "unlabelled": unlabelled}])
        self.__dict__.update(fitted.__dict__)
        return self

    def fit_many(self, calls: Sequence[Mapping[str, Any]]) -> list[Self]:
        """A fitted copy for each set of `fit`'s arguments. Their networks train side by side."""
        prior = self.prior()
        copies = [copy.copy(self) for _ in calls]
        owns = [each._take(**call) for each, call in zip(copies, calls, strict=True)]
        trains = self.regime in ("scratch", "head", "full")
        for group in _groups([len(own.y) * trains for own in owns]):
            stack = prior.layout.stack([prior.weights] * len(group), self.random_state)
            self._train(stack, [owns[k] for k in group])
            for k, weights in zip(group, stack.weights(), strict=True):
                copies[k].weights_ = weights
        for each, own in zip(copies, owns, strict=True):
            if self.regime == "features":
                each.head_ = each.fit_head(each._forward(own.X), own.y)
        return copies

    def penalty(self, stack: Stack, owns: Sequence[Own]) -> Callable[[], torch.Tensor] | None:
        """What gives a further term of the loss at each step, summed over the networks."""
        return None

    def fit_head(self, features: np.ndarray, y: np.ndarray) -> Any:
        """The classifier of frozen features, for the regime ``"features"``."""
        return make_pipeline(StandardScaler(), LogisticRegression()).fit(features, y)

    def prepare(self, X: np.ndarray) -> np.ndarray:
        """The new person's trials as the network takes them: shrunk and aligned."""
        check_is_fitted(self)
        return self.centre_.align(self._shrink(X))

    def transform(self, X: np.ndarray) -> np.ndarray:
        """The network's penultimate features, shape (trials, features)."""
        return self._forward(self.prepare(X))

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Class probabilities, shape (trials, classes)."""
        prepared = self.prepare(X)
        if self.head_ is not None:
            return self.head_.predict_proba(self._forward(prepared))
        return softmax(self._forward(prepared, logits=True).astype(float), axis=1)

    def to_module(self) -> FastEEGNet:
        """A torch module for prepared trials: as adapted, or as pretrained before any `fit`."""
        prior = self.prior()
        module, weights = prior.layout.module(), getattr(self, "weights_", prior.weights)
        module.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        return module

    def _prepare_source(self, trials: Trials) -> tuple[Trials, np.ndarray]:
        small = shrink(trials, self.channels)
        return align_people(small) if self.align else small, Centre.of(covariances(small.X)).mean

    def _take(self, X: np.ndarray, y: np.ndarray, unlabelled: np.ndarray | None = None) -> Own:
        """Forget the last fit, centre on these trials, and prepare them."""
        self.prior_ = prior = self.prior()
        if len(X) != len(y):
            raise ValueError(f"X has {len(X)} trials, but y has {len(y)} labels.")
        self.classes_ = own_labels(np.asarray(y), prior.layout.classes)
        y = label_positions(y, self.classes_)
        if self.min_labels and len(np.unique(y)) < len(self.classes_):
            raise ValueError(
                f"Nothing else tells this network the classes {prior.layout.classes}, so it needs "
                f"labelled trials of each; got {np.unique(y).tolist()}."
            )
        given = [self._shrink(part) for part in (X, unlabelled) if part is not None and len(part)]
        none = np.empty((0, len(prior.picks), prior.layout.n_times), np.float32)
        own = np.concatenate([none, *given])
        self.centre_ = prior.centre
        if self.align and len(own):
            # One trial, or one class alone, would be taken for the person's centre.
            lopsided = len(np.unique(y)) + len(own) - len(y) < 2
            self.centre_ = Centre.of(covariances(own), prior.centre if lopsided else None)
        self.weights_, self.head_ = prior.weights, None
        own = self.centre_.align(own)
        return Own(own[: len(X)], y, own[len(X) :])

    def _train(self, stack: Stack, owns: Sequence[Own]) -> None:
        layout, afresh = self.prior().layout, self.regime == "scratch"
        stack.train(
            [(own.X, own.y) for own in owns],
            self.steps,
            FRESH_LR if afresh else self.lr,
            afresh=afresh,
            head_only=self.regime == "head",
            augmentations=layout.augmenters(self.augment, self.random_state, len(owns)),
            penalty=self.penalty(stack, owns),
        )

    def _shrink(self, X: np.ndarray) -> np.ndarray:
        X, prior = check_trials_array(X), self.prior_
        n_chans, n_times = prior.trial_shape
        if X.shape[1] != n_chans or abs(X.shape[2] - n_times) > SLACK * prior.sfreq:
            raise ValueError(
                f"Each trial must have the other people's shape, {prior.trial_shape}, "
                f"got {X.shape[1:]}."
            )
        small = resample(X[:, prior.picks], prior.sfreq)[..., : prior.layout.n_times]
        missing = prior.layout.n_times - small.shape[-1]
        return np.pad(small, [(0, 0), (0, 0), (0, missing)]) if missing else small

    @torch.no_grad()
    def _forward(self, prepared: np.ndarray, logits: bool = False) -> np.ndarray:
        stack, outputs = self.prior_.layout.stack([self.weights_]), []
        for batch in as_tensor(prepared).split(64):
            network = stack.on(len(batch))
            maps = network.maps(batch)
            outputs.append(network.logits(maps) if logits else maps.flatten(1))
        return torch.cat(outputs).cpu().numpy()


def _groups(counts: Sequence[int]) -> list[list[int]]:
    """Which networks share a stack: by size, so that equal ones meet. Those with no trials rest."""
    groups: list[list[int]] = []
    room = 0
    for k in sorted(np.flatnonzero(counts).tolist(), key=counts.__getitem__):
        if (size := min(counts[k], BATCH_SIZE)) > room:
            groups.append([])
            room = STACK_TRIALS
        groups[-1].append(k)
        room -= size
    return groups
