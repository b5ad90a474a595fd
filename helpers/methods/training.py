"""Training EEGNets for a set number of steps, several at a time where they are small.

A step on ten trials is mostly torch's fixed costs. A `Stack` pays them once for all its networks,
and each ends as it would have alone.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from helpers.data.cache import Arrays
from helpers.methods.eegnet_layers import Owners, Spectra
from helpers.methods.fast_eegnet import Pass, dropout_mask
from helpers.methods.quiet_braindecode import EEGNet

Augmentation = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
BATCH_SIZE = 32
MOST_MEASURED = 512  # trials, which is plenty for a mean and a variance


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Draw torch's random numbers from `seed`, and leave its global generators as they were."""
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.default_generator.manual_seed(int(seed))
        if torch.cuda.is_available():
            torch.cuda.manual_seed_all(int(seed))
        yield


def default_device() -> str:
    """The GPU when there is one."""
    return "cuda" if torch.cuda.is_available() else "cpu"


def as_tensor(X: Any, device: Any = None, dtype: type = np.float32) -> Tensor:
    """An array as a tensor on `device`, or on the default one."""
    return torch.from_numpy(np.require(X, dtype, ["C", "W"])).to(device or default_device())


def weights_of(module: nn.Module) -> Arrays:
    """A copy of the ``state_dict`` as arrays, which are safe to copy, cache and send."""
    return {name: value.cpu().numpy().copy() for name, value in module.state_dict().items()}


def batches(n_trials: int, random_state: int) -> Iterator[Tensor]:
    """Endless batches: every trial where they fit in one, else shuffled passes in even parts."""
    rng = np.random.default_rng(random_state)
    while True:
        order = np.arange(n_trials) if n_trials <= BATCH_SIZE else rng.permutation(n_trials)
        yield from torch.from_numpy(order).tensor_split(-(-n_trials // BATCH_SIZE))


def minimise(
    loss: Callable[[], Tensor],
    parameters: Iterable[Tensor],
    steps: int,
    lr: float,
    anneal: bool = False,
) -> None:
    """Take `steps` Adam steps on ``loss()``. `anneal` lowers `lr` to zero along a cosine."""
    if steps < 0 or steps != int(steps):
        raise ValueError(f"The number of steps must be a whole number, 0 or more, got {steps}.")
    optimiser = torch.optim.Adam(parameters, lr, fused=True)
    for step in range(int(steps)):
        if anneal:
            optimiser.param_groups[0]["lr"] = lr * float(1 + np.cos(np.pi * step / steps)) / 2
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()


class Stack:
    """Networks with the layers of `net` and these `weights`, side by side.

    Each has its own trials: in a batch, the first ``sizes[0]`` are the first network's, and so on.
    """

    def __init__(self, net: EEGNet, weights: Sequence[Arrays], random_state: int = 0) -> None:
        self.net, self.random_state = net, random_state
        self.tensors = {
            name: torch.from_numpy(np.stack([own[name] for own in weights])).to(default_device())
            for name in weights[0]
        }
        # Networks with as many trials draw the same dropout masks, so they share a generator.
        self._n_trials = [0] * len(weights)
        self._generators: dict[int, torch.Generator] = {}

    def parameters(self, prefix: str = "") -> list[Tensor]:
        """The weights whose names begin with `prefix`, ready to be trained."""
        names = [name for name, _ in self.net.named_parameters() if name.startswith(prefix)]
        return [self.tensors[name].requires_grad_() for name in names]

    def weights(self) -> list[Arrays]:
        """Each network's ``state_dict``, as arrays."""
        arrays = {name: value.detach().cpu().numpy() for name, value in self.tensors.items()}
        return [
            {name: np.array(value[k]) for name, value in arrays.items()}
            for k in range(len(self._n_trials))
        ]

    def on(self, *sizes: int, dropout: bool = False, momentum: float | None = None) -> Pass:
        """A pass over a batch with this many trials a network. See `Pass` for `momentum`."""
        owners = Owners(sizes, default_device())

        def drop(maps: Tensor, layer: nn.Dropout) -> Tensor:
            masks = {
                key: dropout_mask((size, *maps.shape[1:]), layer.p, self._generator(key))
                for key, size in dict(zip(self._n_trials, sizes, strict=True)).items()
            }
            return maps * torch.cat([masks[key] for key in self._n_trials]).to(maps.device)

        return Pass(self.net, self.tensors, owners, momentum, drop if dropout else None)

    def train(
        self,
        sets: Sequence[tuple[np.ndarray, np.ndarray]],
        steps: int,
        lr: float,
        *,
        afresh: bool = False,
        head_only: bool = False,
        augmentations: Sequence[Augmentation] = (),
        penalty: Callable[[], Tensor] | None = None,
    ) -> None:
        """Take `steps` Adam steps on the cross-entropy of each network's own trials.

        Parameters
        ----------
        sets : list of (X, y)
            For each network, trials of shape (trials, channels, times) and class numbers.
        afresh : bool
            For random weights: anneal `lr`, normalise each batch by its own statistics, and measure
            them at the end. Otherwise batch norm stays as it is, since a few trials would spoil it.
        head_only : bool
            Train just the last layer, without dropout.
        augmentations : list of callable
            For each network, what changes its batches: ``X, y = augmentation(X, y)``.
        penalty : callable, optional
            Gives a term to add to the sum of the networks' losses.
        """
        self._n_trials = counts = [len(y) for _, y in sets]
        X = as_tensor(np.concatenate([X for X, _ in sets]))
        y = as_tensor(np.concatenate([y for _, y in sets]), dtype=np.int64)
        starts = np.cumsum([0, *counts[:-1]]).tolist()
        streams = [batches(count, self.random_state) for count in counts]
        ready: Any = None  # what is the same at every step
        if not augmentations and head_only:
            ready = self.on(*counts).maps(X).detach()
        elif not augmentations:
            ready = Spectra.once(X, self.net.kernel_length, moments=afresh)

        def next_batch() -> tuple[Pass, Any, Tensor]:
            picks = [start + next(stream) for start, stream in zip(starts, streams, strict=True)]
            step = self.on(*map(len, picks), dropout=not head_only, momentum=0 if afresh else None)
            if ready is not None:
                return step, ready[torch.cat(picks)], y[torch.cat(picks)]
            changed = [by(X[own], y[own]) for by, own in zip(augmentations, picks, strict=True)]
            inputs, labels = map(torch.cat, zip(*changed, strict=True))
            return step, step.maps(inputs) if head_only else inputs, labels

        unchanging = ready is not None and max(counts) <= BATCH_SIZE
        batch = cache(next_batch) if unchanging else next_batch

        def loss() -> Tensor:
            step, inputs, labels = batch()
            logits = step.logits(inputs if head_only else step.maps(inputs))
            total = step.owners.mean(cross_entropy(logits, labels, reduction="none")).sum()
            return total if penalty is None else total + penalty()

        minimise(loss, self.parameters("final_layer" if head_only else ""), steps, lr, afresh)
        if afresh:
            self.measure_batch_norm(X.split(counts))

    @torch.no_grad()
    def measure_batch_norm(self, trials: Sequence[Tensor]) -> None:
        """Set each network's statistics to those of its own trials, or of a sample of them."""
        samples = [
            X[np.random.default_rng(self.random_state).permutation(len(X))[:MOST_MEASURED]]
            for X in trials
        ]
        self.on(*map(len, samples), momentum=1).maps(torch.cat(samples))

    def _generator(self, key: int) -> torch.Generator:
        if key not in self._generators:
            self._generators[key] = torch.Generator().manual_seed(int(self.random_state))
        return self._generators[key]
