"""Consistency training: a network's prediction for an unlabelled trial should survive augmentation."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import kl_div

from helpers.methods.augment import NAMES
from helpers.methods.eegnet_transfer import EEGNetTransfer, Own
from helpers.methods.mirror import Mirror
from helpers.methods.training import Stack, as_tensor

UNLABELLED_BATCH = 16


def disagreement(clean: Tensor, changed: Tensor) -> Tensor:
    """KL divergence from the `clean` logits' prediction, a fixed target, to the `changed` ones'.

    (trials, classes) and (trials, classes) give (trials,).
    """
    return kl_div(changed.log_softmax(1), clean.detach().softmax(1), reduction="none").sum(1)


class Consistency(EEGNetTransfer):
    """Fine-tune on the labels, and on agreement between unlabelled trials and their augmentations.

    ``weight=0`` is the control: the same checkpoint, alignment, labelled batches and steps.

    Parameters
    ----------
    weight : float
        What the mean `disagreement` counts for, beside the labels' cross-entropy.
    perturb : sequence of str
        The augmentations of unlabelled trials. After the mirror, the sides should swap.
    steps, lr, augment, pretrain_steps, pretrain_augment, align, channels, random_state
        As in `EEGNetTransfer`.
    """

    regime, takes, min_labels = "full", ("labelled", "unlabelled"), 1
    fit_parameters = (*EEGNetTransfer.fit_parameters, "weight", "perturb")

    def __init__(
        self,
        weight: float = 1.0,
        perturb: Sequence[str] = NAMES,
        steps: int = 20,
        lr: float = 1e-3,
        augment: Sequence[str] = (),
        pretrain_steps: int = 200,
        pretrain_augment: Sequence[str] = ("mirror",),
        align: bool = True,
        channels: str | Sequence[str] | None = None,
        random_state: int = 0,
    ) -> None:
        super().__init__(
            "full",
            steps,
            lr,
            augment,
            pretrain_steps,
            pretrain_augment,
            align,
            channels,
            random_state,
        )
        self.weight = weight
        self.perturb = perturb

    def penalty(self, stack: Stack, owns: Sequence[Own]) -> Callable[[], Tensor] | None:
        """The disagreement on a fresh batch of each network's trials, labelled or not."""
        if not self.weight >= 0:
            raise ValueError(f"weight must be zero or more, got {self.weight}.")
        layout = self.prior().layout
        changes = layout.augmenters(self.perturb, self.random_state, len(owns))
        if not self.weight or not changes:
            return None
        pools = [as_tensor(np.concatenate([own.X, own.unlabelled])) for own in owns]
        rngs = [np.random.default_rng(self.random_state) for _ in owns]
        mirror = Mirror.of(layout.ch_names, layout.classes)
        images = np.arange(len(layout.classes)) if mirror is None else mirror.labels
        sided = int(np.argmax(images != np.arange(len(images))))

        def term() -> Tensor:
            clean = [
                pool[rng.permutation(len(pool))[:UNLABELLED_BATCH]]
                for pool, rng in zip(pools, rngs, strict=True)
            ]
            # A made-up label with a side comes back changed from the trials that were mirrored.
            pairs = [
                by(X, torch.full((len(X),), sided, device=X.device))
                for by, X in zip(changes, clean, strict=True)
            ]
            changed, marks = map(torch.cat, zip(*pairs, strict=True))
            step = stack.on(*map(len, clean))
            with torch.no_grad():
                target = step.logits(step.maps(torch.cat(clean)))
                target = torch.where((marks != sided)[:, None], target[:, images], target)
            losses = disagreement(target, step.logits(step.maps(changed)))
            return self.weight * step.owners.mean(losses).sum()

        return term
