"""Training EEGNet on episodes, which are batches drawn from one person."""

from collections.abc import Callable
from typing import Any

import numpy as np
from torch import Tensor, nn

from helpers.methods.training import train_steps

Episode = Callable[[], tuple[Tensor, Tensor]]


def train_on_episodes(
    module: nn.Module,
    X: np.ndarray | Tensor,
    episode: Episode,
    steps: int,
    lr: float,
    **settings: Any,
) -> np.ndarray:
    """`train_steps`, annealed, with each step's inputs and targets taken from ``episode()``.

    The trials `X` serve only to measure batch norm.
    """
    settings |= {"batch_size": 1, "augmentation": lambda *_: episode(), "anneal": True}
    return train_steps(module, X, np.zeros(len(X), int), steps, lr, **settings)
