"""Self-supervised pretraining of EEGNet: which second half belongs to which first half?"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from helpers.data.cache import Arrays, cached_arrays
from helpers.methods.eegnet_input import RATE
from helpers.methods.eegnet_transfer import FRESH_LR, SHORTEST, EEGNetTransfer, Layout, Others
from helpers.methods.training import as_tensor, minimise, weights_of

EPISODE_TRIALS = 12
TEMPERATURE = 0.5


def halves(X: Tensor) -> Tensor:
    """All the first halves of trials (trials, channels, times), then all their second halves."""
    half = X.shape[-1] // 2
    return torch.cat([X[..., :half], X[..., -half:]])


def match_logits(maps: Tensor) -> Tensor:
    """Every first half against every second half, from the `halves`' maps. The diagonal is right."""
    summary = maps.mean(-1)
    first, second = normalize(summary - summary.mean(0)).chunk(2)
    return first @ second.T / TEMPERATURE


def _pretext_weights(
    layout: Layout, X: np.ndarray, sittings: np.ndarray, steps: int, random_state: int
) -> Arrays:
    network = layout.stack([weights_of(layout.module(random_state))], random_state)
    rng = np.random.default_rng(random_state)

    def loss() -> Tensor:
        own = np.flatnonzero(sittings == rng.choice(sittings))
        batch = halves(as_tensor(X[rng.permutation(own)[:EPISODE_TRIALS]]))
        logits = match_logits(network.on(len(batch), dropout=True, momentum=0).maps(batch))
        return cross_entropy(logits, torch.arange(len(logits), device=logits.device))

    minimise(loss, network.parameters(), steps, FRESH_LR, anneal=True)
    network.measure_batch_norm([as_tensor(X)])
    return network.weights()[0]


class PretextEEGNet(EEGNetTransfer):
    """`EEGNetTransfer` whose pretraining uses other people's trials and none of their labels.

    Each step matches the halves of a dozen trials from one sitting, so that recognising the person
    is no help. The new person's labels train a logistic regression on the frozen features.

    Parameters
    ----------
    pretrain_steps : int
        Adam steps on the pretext task. With 0 the weights stay random, which is the control.
    align, channels, random_state
        As in `EEGNetTransfer`.
    """

    regime = "features"

    def __init__(
        self,
        pretrain_steps: int = 200,
        align: bool = True,
        channels: str | Sequence[str] | None = None,
        random_state: int = 0,
    ) -> None:
        self.pretrain_steps = pretrain_steps
        self.align = align
        self.channels = channels
        self.random_state = random_state

    def learn_weights(self, layout: Layout, others: Others) -> Arrays:
        """The weights that the pretext task leaves. Cached."""
        if layout.n_times < 2 * SHORTEST:
            raise ValueError(
                f"Matching halves needs trials of {2 * SHORTEST / RATE:g} s or more, "
                f"got {layout.n_times / RATE:.2f} s. Choose a longer window."
            )
        recipe = others.X, others.sittings, self.pretrain_steps, self.random_state
        return cached_arrays("checkpoints", _pretext_weights, layout, *recipe)
