"""Labels from physiology alone: mu and beta are weaker opposite the imagined hand."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from helpers.data.channels import channel_indices
from helpers.data.trials import Trials
from helpers.methods.features import check_trials_array
from helpers.methods.pooled import RecentredDecoder


class PowerRule(ClassifierMixin, BaseEstimator):
    """Say "right" where C4's share of the power at C3 and C4 is above the person's median.

    The trials must be filtered to mu and beta, and both hands must be about equally common.
    """

    takes = ("unlabelled",)

    def pretrain(self, others: Trials) -> Self:
        """Find the two channels. Only the layout of the other people's trials is used."""
        names = [name.lower() for name in others.classes]
        if len(names) != 2 or "left" not in names[0] or "right" not in names[1]:
            raise ValueError(
                f"The rule needs a left class, then a right one; got {others.classes}."
            )
        self.picks_ = channel_indices(others.ch_names, ["C3", "C4"])
        self.classes_ = np.arange(2)
        return self

    def fit(self, X: np.ndarray, y: np.ndarray, unlabelled: np.ndarray | None = None) -> Self:
        """Take the person's median, which cancels unequal electrodes. `y` is ignored."""
        own = X if unlabelled is None else np.concatenate([X, unlabelled])
        self.median_ = np.median(self._share_at_c4(own)) if len(own) else 0.5
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """0 for left and 1 for right, for each of (trials, channels, times)."""
        return (self._share_at_c4(X) > self.median_).astype(int)

    def _share_at_c4(self, X: np.ndarray) -> np.ndarray:
        power = check_trials_array(X)[:, self.picks_].var(axis=-1)
        if not power.all():
            raise ValueError(f"C3 or C4 is flat in trial {power.min(axis=1).argmin()}.")
        return power[:, 1] / power.sum(axis=1)


class WeakLabels(RecentredDecoder):
    """A decoder trained on the labels that `PowerRule` gives. By default it sees nobody's true ones.

    Parameters
    ----------
    borrow, channels, mirror
        As in `RecentredDecoder`.
    """

    takes = ("unlabelled",)
    min_labels = 0

    def __init__(
        self, borrow: bool = False, channels: str | Sequence[str] = "motor", mirror: bool = False
    ) -> None:
        super().__init__(borrow, channels, mirror)

    def pretrain(self, others: Trials) -> Self:
        """Prepare the rule and the learner."""
        self.rule_ = PowerRule().pretrain(others)
        return super().pretrain(others)

    def fit(self, X: np.ndarray, y: np.ndarray, unlabelled: np.ndarray | None = None) -> Self:
        """Label all of the new person's trials by the rule, and learn from those. `y` is ignored."""
        own = X if unlabelled is None else np.concatenate([X, unlabelled])
        return super().fit(own, self.rule_.fit(own, y).predict(own))
