"""Wrong labels: making a known share of them, finding the suspects, and three remedies."""

import contextlib
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from helpers.methods.borrower import declared_takes
from helpers.methods.wrapper import Pool, Wrapper

REMEDIES = ("none", "drop", "reweight", "smooth")
SMOOTHING = 0.2
N_FOLDS = 5


def flip_labels(
    y: np.ndarray, share: float, n_classes: int = 2, random_state: int = 0
) -> np.ndarray:
    """A copy of `y` with that `share` moved to another class. A larger share flips these and more."""
    if not 0 <= share <= 1:
        raise ValueError(f"The share to flip must lie between 0 and 1, got {share}.")
    rng = np.random.default_rng([random_state, *y])  # so that each set of labels has its own draw
    flipped = rng.permutation(len(y)) < round(share * len(y))
    return (y + flipped * rng.integers(1, n_classes, len(y))) % n_classes


class DoubtLabels(Wrapper):
    """A decoder for labels of which some may be wrong.

    Parameters
    ----------
    decoder : classifier
        Any method of `evaluate`, or any scikit-learn classifier. To reweight or smooth, its ``fit``
        (or its last step's) must take ``sample_weight``.
    remedy : str
        ``"drop"`` the labels that the out-of-fold prediction contradicts; ``"reweight"`` each by its
        out-of-fold probability; ``"smooth"`` all by sharing out a fifth of each; or ``"none"``.
    flip : float
        For experiments: first make this share of the new person's training labels wrong.
    random_state : int
        Fixes which labels are flipped.

    Attributes
    ----------
    labels_ : ndarray, shape (trials,)
        The labels after flipping.
    weights_ : ndarray, shape (trials, classes)
        How much each trial counted as an example of each class.
    """

    def __init__(
        self,
        decoder: BaseEstimator,
        remedy: str = "reweight",
        flip: float = 0.0,
        random_state: int = 0,
    ) -> None:
        self.decoder = decoder
        self.remedy = remedy
        self.flip = flip
        self.random_state = random_state

    @property
    def takes(self) -> tuple[str, ...]:
        """What the decoder takes from the new person."""
        return declared_takes(self.decoder)

    def fit(self, X: np.ndarray, y: np.ndarray, unlabelled: np.ndarray | None = None) -> Self:
        """Learn from the labels as the remedy leaves them."""
        if self.remedy not in REMEDIES:
            raise ValueError(f"remedy must be one of {REMEDIES}, got {self.remedy!r}.")
        pool = Pool(self.decoder, X, y, unlabelled)
        classes, codes = np.unique(pool.y, return_inverse=True)
        if self.flip and len(classes) > 1:
            codes = flip_labels(codes, self.flip, len(classes), self.random_state)
        self.labels_, weights = classes[codes], np.eye(len(classes))[codes]
        if self.remedy == "smooth" and len(classes):
            weights = (1 - SMOOTHING) * weights + SMOOTHING / len(classes)
        elif self.remedy != "none" and len(classes) > 1:
            belief = _out_of_fold(pool, classes, codes)
            kept = belief if self.remedy == "reweight" else belief == belief.max(axis=1)[:, None]
            weights *= np.where((weights * kept).any(axis=0), kept, 1)  # no class may vanish
        self.weights_, (trial, label) = weights, weights.nonzero()
        weighted = self.remedy in ("reweight", "smooth") and len(trial)
        self.decoder_ = pool.fit(trial, classes[label], weights[trial, label] if weighted else None)
        return self


def _out_of_fold(pool: Pool, classes: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Each labelled trial's class probabilities, from a fit that did not see its label.

    They are divided by their means, or every label of a rare class would be a suspect. A label
    stands where the others are too few to judge it.
    """
    belief, judged = np.eye(len(classes))[codes], np.zeros(len(codes), bool)
    folds = codes.argsort(kind="stable").argsort() % N_FOLDS  # dealt out class by class
    for held_out in np.unique(folds)[:, None] == folds:
        with contextlib.suppress(ValueError):  # any other fault comes up in the last fit
            judge = pool.fit(pool.labelled[~held_out], classes[codes[~held_out]])
            columns = [list(judge.classes_).index(name) for name in classes]
            belief[held_out] = pool.guess(judge, pool.labelled[held_out])[1][:, columns]
            judged |= held_out
    if judged.any():
        belief[judged] /= belief[judged].mean(axis=0) + 1e-12
    return belief / belief.sum(axis=1, keepdims=True)
