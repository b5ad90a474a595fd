"""Labels from a rule of thumb, such as: mu and beta are weaker opposite the imagined hand."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from helpers.data.channels import channel_indices
from helpers.methods.features import check_trials_array
from helpers.methods.mirror import mirrored_classes
from helpers.methods.wrapper import Pool, Wrapper


class PowerRule(ClassifierMixin, BaseEstimator):
    """Say "right" where C4's share of the power at C3 and C4 is above the person's median.

    The trials must be filtered to mu and beta, and both hands must be about equally common.

    Parameters
    ----------
    ch_names, classes : sequence of str
        Those of the `Trials`.
    """

    takes = ("unlabelled",)

    def __init__(self, ch_names: Sequence[str], classes: Sequence[str]) -> None:
        self.ch_names = ch_names
        self.classes = classes

    def fit(self, X: np.ndarray, y: object = None, unlabelled: np.ndarray | None = None) -> Self:
        """Take the person's median, which cancels unequal electrodes. `y` is ignored."""
        if len(self.classes) != 2 or mirrored_classes(self.classes) is None:
            raise ValueError(f"The rule needs a left and a right class, got {self.classes}.")
        self.classes_, self.left_ = np.arange(2), int("left" in self.classes[1].lower())
        shares = [self._share_at_c4(p) for p in (X, unlabelled) if p is not None and len(p)]
        self.median_ = np.median(np.concatenate(shares)) if shares else 0.5
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """A position in `classes` for each of (trials, channels, times)."""
        return np.where(self._share_at_c4(X) > self.median_, 1 - self.left_, self.left_)

    def _share_at_c4(self, X: np.ndarray) -> np.ndarray:
        power = check_trials_array(X)[:, channel_indices(self.ch_names, ["C3", "C4"])].var(axis=-1)
        if not power.all():
            raise ValueError(f"C3 or C4 is flat in trial {power.min(axis=1).argmin()}.")
        return power[:, 1] / power.sum(axis=1)


class WeakLabels(Wrapper):
    """A decoder trained on the labels that a rule gives, and on none of the person's true ones.

    Parameters
    ----------
    decoder : classifier
        Any method of `evaluate`, or any scikit-learn classifier.
    rule : estimator
        Its ``fit(X)`` sees no labels and its ``predict(X)`` makes them up, as `PowerRule`'s do.
    """

    takes = ("unlabelled",)
    min_labels = 0

    def __init__(self, decoder: BaseEstimator, rule: BaseEstimator) -> None:
        self.decoder = decoder
        self.rule = rule

    def fit(self, X: np.ndarray, y: object = None, unlabelled: np.ndarray | None = None) -> Self:
        """Label all of the new person's trials by the rule, and learn from those. `y` is ignored."""
        pool = Pool(self.decoder, [], [], X if unlabelled is None else [*X, *unlabelled])
        self.pseudo_labels_ = clone(self.rule).fit(pool.X).predict(pool.X)
        self.decoder_ = pool.fit(pool.unlabelled, self.pseudo_labels_)
        return self
