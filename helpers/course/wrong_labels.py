"""Wrong labels: making a known share of them, finding the suspects, and three remedies."""

from collections.abc import Sequence

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import KFold

from helpers.methods.pooled import RecentredDecoder

REMEDIES = ("none", "drop", "reweight", "smooth")
SMOOTHING = 0.2


def flip_labels(y: np.ndarray, share: float, n_classes: int = 2, seed: int = 0) -> np.ndarray:
    """A copy of `y` with that `share` moved to another class. A larger share flips these and more."""
    if not 0 <= share <= 1:
        raise ValueError(f"The share to flip must lie between 0 and 1, got {share}.")
    rng = np.random.default_rng([seed, *y])  # so that each set of labels has its own draw
    flipped = rng.permutation(len(y)) < round(share * len(y))
    return (y + flipped * rng.integers(1, n_classes, len(y))) % n_classes


def out_of_fold(learner: BaseEstimator, features: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each of two or more trials' class probabilities, from a fit that did not see its label.

    Unlike ``cross_val_predict``, this keeps a class that a fold lacks but `learner` knows.
    """
    folds = list(KFold(min(5, len(y)), shuffle=True, random_state=0).split(features))
    parts = [clone(learner).fit(features[a], y[a]).predict_proba(features[b]) for a, b in folds]
    return np.vstack(parts)[np.concatenate([held_out for _, held_out in folds]).argsort()]


class DoubtLabels(RecentredDecoder):
    """A decoder for labels of which some may be wrong.

    Parameters
    ----------
    remedy : str
        ``"drop"`` the labels that the out-of-fold prediction contradicts; ``"reweight"`` each by its
        out-of-fold probability; ``"smooth"`` all by sharing out a fifth of each; or ``"none"``.
    flip : float
        For experiments: first make this share of the new person's training labels wrong.
    borrow, channels, mirror
        As in `RecentredDecoder`.
    random_state : int
        Fixes which labels are flipped.
    """

    def __init__(
        self,
        remedy: str = "reweight",
        flip: float = 0.0,
        borrow: bool = True,
        channels: str | Sequence[str] = "motor",
        mirror: bool = False,
        random_state: int = 0,
    ) -> None:
        super().__init__(borrow, channels, mirror)
        self.remedy = remedy
        self.flip = flip
        self.random_state = random_state

    def fit_features(self, features: np.ndarray, y: np.ndarray, unlabelled: np.ndarray) -> None:
        """Set ``classifier_`` from the labels as the remedy leaves them."""
        if self.remedy not in REMEDIES:
            raise ValueError(f"remedy must be one of {REMEDIES}, got {self.remedy!r}.")
        n_classes = len(self.classes_)
        if self.flip:
            y = flip_labels(np.asarray(y, int), self.flip, n_classes, self.random_state)
        shares = self.learner_.one_hot(y)
        if self.remedy == "smooth":
            shares = (1 - SMOOTHING) * shares + SMOOTHING / n_classes
        elif self.remedy != "none" and len(y) > 1:
            belief = out_of_fold(self.learner_, features, np.asarray(y))
            shares *= belief if self.remedy == "reweight" else belief == belief.max(1)[:, None]
        self.classifier_ = self.learner_.fit(features, shares)
