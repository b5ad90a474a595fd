"""Augmentations for training batches, as braindecode transforms: ``X, y = transform(X, y)``.

X has shape (trials, channels, times). Each takes a `probability` for each trial and a
`random_state`, and leaves its input alone. Channel dropout is braindecode's own.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from helpers.methods.mirror import Mirror
from helpers.methods.quiet_braindecode import ChannelsDropout, Compose, Transform

NAMES = ("time shift", "channel dropout", "noise", "mirror")


class TimeShift(Transform):
    """Move each trial in time; zeros enter, and nothing wraps around.

    Parameters
    ----------
    probability : float
        The share of trials to change.
    max_shift : int
        The most samples, either way.
    random_state : int or RandomState, optional

    Examples
    --------
    >>> X, y = TimeShift(1.0, 2, random_state=0)(torch.ones(99, 1, 6), torch.zeros(99))
    >>> (X == 0).sum(-1).unique().tolist()
    [0, 1, 2]
    """

    def __init__(self, probability: float, max_shift: int, random_state: Any = None) -> None:
        if max_shift < 0 or max_shift != int(max_shift):
            raise ValueError(f"max_shift must be a whole number of samples, got {max_shift}.")
        super().__init__(probability, random_state)
        self.max_shift = int(max_shift)

    def operation(self, X: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        if self.max_shift >= X.shape[-1]:
            raise ValueError(
                f"max_shift is {self.max_shift} samples, but the trials have only {X.shape[-1]}."
            )
        windows = pad(X, (self.max_shift, self.max_shift)).unfold(-1, X.shape[-1], 1)
        starts = self.rng.randint(2 * self.max_shift + 1, size=len(X))
        return torch.stack([trial[:, k] for trial, k in zip(windows, starts, strict=True)]), y


class RelativeNoise(Transform):
    """Add white Gaussian noise, in proportion to each channel in each trial.

    Parameters
    ----------
    probability : float
        The share of trials to change.
    level : float
        The noise's SD, as a share of the signal's.
    random_state : int or RandomState, optional

    Examples
    --------
    >>> wave = 10 * torch.arange(5000.0).sin().view(1, 1, -1)
    >>> X, y = RelativeNoise(1.0, 0.5, random_state=0)(wave, torch.tensor([0]))
    >>> round(float((X - wave).std() / wave.std()), 1)
    0.5
    """

    def __init__(self, probability: float, level: float, random_state: Any = None) -> None:
        if not level >= 0:
            raise ValueError(f"level must be zero or more, got {level}.")
        super().__init__(probability, random_state)
        self.level = level

    def operation(self, X: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        generator = torch.Generator(X.device).manual_seed(int(self.rng.randint(2**31 - 1)))
        noise = torch.randn(X.shape, generator=generator, device=X.device)
        spread = (X - X.mean(-1, keepdim=True)).square().mean(-1, keepdim=True).sqrt()
        return X.addcmul(noise, spread, value=self.level), y


class RandomMirror(Transform):
    """Swap the hemispheres, and with them the side of the label.

    braindecode's ``ChannelsSymmetry`` keeps the label, which is wrong for left against right.

    Parameters
    ----------
    probability : float
        The share of trials to change.
    ch_names, classes : sequence of str
        The names, from which `Mirror` follows.
    random_state : int or RandomState, optional

    Examples
    --------
    >>> mirror = RandomMirror(1.0, ["C3", "Cz", "C4"], ["left hand", "right hand"])
    >>> X, y = mirror(torch.tensor([[[3.0], [0.0], [4.0]]]), torch.tensor([0]))
    >>> X.flatten().tolist(), y.tolist()
    ([4.0, 0.0, 3.0], [1])
    """

    def __init__(
        self,
        probability: float,
        ch_names: Sequence[str],
        classes: Sequence[str],
        random_state: Any = None,
    ) -> None:
        if (mirror := Mirror.of(ch_names, classes)) is None:
            raise ValueError(
                "The mirror needs classes named left and right, and channels on both sides; "
                f"got {list(classes)} and {list(ch_names)}."
            )
        super().__init__(probability, random_state)
        self.channels, self.labels = torch.tensor(mirror.channels), torch.tensor(mirror.labels)

    def operation(self, X: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        if X.shape[1] != len(self.channels):
            raise ValueError(f"X has {X.shape[1]} channels, but ch_names has {len(self.channels)}.")
        if ((y < 0) | (y >= len(self.labels))).any():
            raise ValueError(f"y must hold positions in classes, got {y.unique().tolist()}.")
        return X.index_select(1, self.channels.to(X.device)), self.labels.to(y)[y.long()]


def augmenter(
    names: Sequence[str],
    ch_names: Sequence[str],
    classes: Sequence[str],
    sfreq: float,
    random_state: int = 0,
) -> Compose | None:
    """Those of the named augmentations that apply, one after another, at mild strengths."""
    if not set(names) <= set(NAMES):
        raise ValueError(f"Augmentations must be a list out of {NAMES}, got {names!r}.")
    rng = np.random.RandomState(random_state)
    known = {
        "time shift": TimeShift(1.0, round(0.25 * sfreq), rng),
        "channel dropout": ChannelsDropout(1.0, 0.1, rng),
        "noise": RelativeNoise(1.0, 0.2, rng),
    }
    if Mirror.of(ch_names, classes) is not None:
        known["mirror"] = RandomMirror(0.5, ch_names, classes, rng)
    chosen = [known[name] for name in names if name in known]
    return Compose(chosen) if chosen else None
