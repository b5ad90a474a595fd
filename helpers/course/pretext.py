"""Self-supervised pretraining of EEGNet: which second half belongs to which first half?"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from helpers.course import episodes
from helpers.course.episodes import train_on_episodes
from helpers.data.cache import Arrays
from helpers.data.trials import Trials
from helpers.methods.eegnet_input import align_people
from helpers.methods.eegnet_transfer import FRESH_LR, EEGNetTransfer, cached_weights
from helpers.methods.fast_eegnet import FastEEGNet
from helpers.methods.training import as_input, weights_of

EPISODE_TRIALS = 12
TEMPERATURE = 0.5


class HalfMatcher(nn.Module):
    """Scores every trial's first half against every second half; the diagonal is right."""

    def __init__(self, network: FastEEGNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, X: Tensor) -> Tensor:
        """Logits, (trials, trials), for `X` of shape (trials, channels, times)."""
        half = X.shape[-1] // 2
        halves = torch.cat([X[..., :half], X[..., -half:]])
        summary = self.network.features(halves).unflatten(1, (self.network.F2, -1)).mean(-1)
        first, second = normalize(summary - summary.mean(0)).chunk(2)
        return first @ second.T / TEMPERATURE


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

    def __init__(
        self,
        pretrain_steps: int = 400,
        align: bool = True,
        channels: str | Sequence[str] = "motor",
        random_state: int = 0,
    ) -> None:
        super().__init__("features", align=align, channels=channels, random_state=random_state)
        self.pretrain_steps = pretrain_steps

    def learn_weights(self, others: Trials) -> Arrays:
        """The weights that the pretext task leaves. Cached."""

        def train() -> Arrays:
            module, rng = self.new_module(), np.random.default_rng(self.random_state)
            X = as_input((align_people(others) if self.align else others).X, module)
            sittings = others.groups("subject", "session")

            def episode() -> tuple[Tensor, Tensor]:
                own = np.flatnonzero(sittings == rng.choice(sittings))
                batch = X[rng.permutation(own)[:EPISODE_TRIALS]]
                return batch, torch.arange(len(batch), device=X.device)

            steps, seed = self.pretrain_steps, self.random_state
            train_on_episodes(HalfMatcher(module), X, episode, steps, FRESH_LR, random_state=seed)
            return weights_of(module)

        recipe = self.pretrain_steps, self.align, self.random_state
        return cached_weights(others, recipe, train, __file__, episodes.__file__)
