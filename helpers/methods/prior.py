"""Other people give a Gaussian prior on a linear decoder's weights, and new labels update it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.optimize import nnls
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

#: How much of the others' decoder may hold for the new person, and the chance of each amount.
TRUST = np.array([-1.0, 0.0, 0.5, 1.0, 2.0])
TRUST_CHANCE = np.array([0.1, 0.15, 0.2, 0.35, 0.2])
#: How far the new person's own weights may lie from that, as a variance relative to the noise.
SPREAD = np.geomspace(0.3, 1000, 8)
#: How many of the new person's labels the others' experience counts for: of which blocks of
#: features are worth reading, and of how often the decoder errs.
BLOCK_LABELS, NOISE_LABELS = 40, 10
#: The most people who are held out in turn to test the prior. More would only cost time.
JUDGES = 20
# Ridge penalties: on one person's weights, and on the blocks' gains relative to their scores.
PENALTY, GAIN_PENALTY = 4.0, 0.3
# The share of prior variance that is spread over all blocks, and that of the intercept.
EVEN_SHARE, INTERCEPT_SHARE = 0.5, 0.01


@dataclass(frozen=True, eq=False)
class Lender:
    """What one other person's labels teach, worked out once however often they are lent."""

    features: np.ndarray
    targets: np.ndarray
    shares: np.ndarray
    weights: np.ndarray
    alignment: np.ndarray

    @classmethod
    def of(
        cls,
        features: np.ndarray,
        y: np.ndarray,
        n_classes: int,
        blocks: list[int],
    ) -> Self:
        """Fit each block by itself."""
        targets, shares = _targets(y, n_classes), _balanced(y, np.ones(len(y)))
        root = np.sqrt(shares)[:, None]
        F, T = root * (features - shares @ features / len(y)), root * targets
        weights = np.vstack([_ridge(block, T) for block in _split(F, blocks, axis=1)])
        return cls(features, targets, shares / len(y), weights, _alignment(F, T, blocks))


@dataclass(frozen=True, eq=False)
class Prior:
    """The decoder for someone of whom nothing is known, and where their own may differ from it.

    Attributes
    ----------
    blocks : list of int
        The number of features in each block.
    weights, intercept : ndarray, shapes (features, classes) and (classes,)
    alignment : ndarray, shape (2, blocks)
        The first row over the second is how well a block tells classes apart within a person.
    noise : float
        The share of the labels' variance that `weights` leave unexplained in a new person.
    mix : ndarray, shape (classes,)
        Each class's usual share of a day's trials.
    """

    blocks: list[int]
    weights: np.ndarray
    intercept: np.ndarray
    alignment: np.ndarray
    noise: float
    mix: np.ndarray

    @classmethod
    def blank(cls, blocks: list[int], n_classes: int) -> Self:
        """The prior of someone who has met nobody."""
        weights = np.zeros((sum(blocks), n_classes))
        even = np.full(n_classes, 1 / n_classes)
        return cls(blocks, weights, np.zeros(n_classes), np.zeros((2, len(blocks))), 1.0, even)

    @classmethod
    def of(cls, lenders: Sequence[Lender], blocks: list[int]) -> Self:
        """The lenders' mean weights, each block scaled by its worth to a person left out."""
        total = np.zeros_like(lenders[0].weights)
        for lender in lenders:
            total += lender.weights
        alignment = np.sum([lender.alignment for lender in lenders], axis=0)
        alignment *= BLOCK_LABELS**2 / sum(len(lender.targets) ** 2 for lender in lenders)
        labels = np.concatenate([lender.targets.argmax(axis=1) for lender in lenders])
        mix = (1 + np.bincount(labels, minlength=total.shape[1])) / len(labels)
        if len(lenders) == 1:  # nobody can be left out, so expect half of what they show
            return cls(
                blocks, total / (2 * len(blocks)), np.zeros(total.shape[1]), alignment, 1.0, mix
            )

        scores, targets, middles = [], [], []
        for held in lenders[:: -(-len(lenders) // JUDGES)]:
            rest = _split((total - held.weights) / (len(lenders) - 1), blocks, axis=0)
            pairs = zip(_split(held.features, blocks, axis=1), rest, strict=True)
            by_block = np.stack([block @ weights for block, weights in pairs], axis=-1)
            middles.append(np.tensordot(held.shares, by_block, axes=1))
            root = np.sqrt(held.shares)[:, None]
            scores.append((root[..., None] * (by_block - middles[-1])).reshape(-1, len(blocks)))
            targets.append((root * held.targets).ravel())
        S, T = np.vstack(scores), np.concatenate(targets)
        penalty = np.sqrt(GAIN_PENALTY * np.sum(S**2) / len(blocks)) * np.eye(len(blocks))
        # The small floor leaves a guess, if a timid one, where no block shows any worth.
        gains = nnls(np.vstack([S, penalty]), np.append(T, np.zeros(len(blocks))))[0] + 1e-3
        weights = total / len(lenders) * np.repeat(gains, blocks)[:, None]
        noise = np.sum((T - S @ gains) ** 2) / np.sum(T**2)
        return cls(blocks, weights, -np.mean(middles, axis=0) @ gains, alignment, float(noise), mix)

    def widened(self, blocks: list[int]) -> Self:
        """The same prior for more blocks, the last of which the lenders did not have."""
        unknown = np.outer([0, self.alignment[1].mean()], np.ones(len(blocks) - len(self.blocks)))
        weights = np.pad(self.weights, [(0, sum(blocks) - sum(self.blocks)), (0, 0)])
        alignment = np.hstack([self.alignment, unknown])
        return replace(self, blocks=blocks, weights=weights, alignment=alignment)

    def updated(
        self, features: np.ndarray, y: np.ndarray, sample_weight: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """The posterior weights, intercept and noise, by Bayesian linear regression on the labels.

        It is averaged over `TRUST` and `SPREAD` by how well each pair explains the labels, which is
        how it comes to rest on the labels alone where the lenders mislead.
        """
        n, n_free = len(y), len(self.intercept) - 1
        root = np.sqrt(_balanced(y, sample_weight))[:, None]
        F, T = root * features, root * _targets(y, n_free + 1)
        agreement, size = self.alignment + _alignment(F, T, self.blocks)
        worth = np.maximum(agreement, 0) / np.maximum(size, 1e-12) + 1e-12
        shares = (1 - EVEN_SHARE) * worth / worth.sum() + EVEN_SHARE / len(worth)
        scaled = F * np.repeat(shares, self.blocks)

        # One decomposition of the trials' kernel serves every trust (t) and spread (s).
        values, vectors = np.linalg.eigh(scaled @ F.T + INTERCEPT_SHARE * root @ root.T)
        precision = 1 / (1 + np.outer(SPREAD, values))
        errors = vectors.T @ (T - TRUST[:, None, None] * (F @ self.weights + root * self.intercept))
        misfit = np.sum(errors**2, axis=-1) @ precision.T
        # The noise is integrated out under a weak prior, as from four labels.
        evidence = n_free * np.log(precision).sum(axis=1) - (n * n_free + 4) * np.log(misfit + 3)
        chance = softmax(evidence / 2 + np.log(TRUST_CHANCE)[:, None])

        by_spread = vectors @ (precision[..., None] * np.tensordot(chance.T, errors, axes=1))
        dual, trust = np.tensordot(SPREAD, by_spread, axes=1), chance.sum(axis=1) @ TRUST
        # Each trial's score by the other labels shows whether the scores are too timid or too bold.
        fresh = T - np.sum(by_spread / (precision @ vectors.T**2)[..., None], axis=0)
        slope = np.clip((np.sum(fresh * T) + 4) / (np.sum(fresh**2) + 4), 0.5, 3)
        noise = np.sum((T - slope * fresh) ** 2) / n_free + NOISE_LABELS * self.noise
        return (
            slope * (trust * self.weights + scaled.T @ dual),
            slope * (trust * self.intercept + INTERCEPT_SHARE * root[:, 0] @ dual),
            noise / (np.sum(root**2) + NOISE_LABELS),
        )

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class PriorRegression(ClassifierMixin, BaseEstimator):
    """A linear classifier of features that starts from a `prior`, and needs no label to predict.

    Classes count equally, however many trials each has. `classes` names the prior's columns.
    """

    def __init__(self, prior: Prior, classes: np.ndarray) -> None:
        self.prior = prior
        self.classes = classes

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        """Update the prior with features (trials, features) and their labels, or with none."""
        X, y = np.asarray(X), np.asarray(y)
        counts = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        if y.shape != (len(X),) or counts.shape != y.shape:
            raise ValueError(
                f"There are {len(X)} trials, but y has shape {y.shape} "
                f"and their weights {counts.shape}."
            )
        if not np.all((counts >= 0) & (counts < np.inf)):
            raise ValueError("sample_weight must be finite, and 0 or more.")
        columns = {label: k for k, label in enumerate(np.asarray(self.classes).tolist())}
        if unknown := set(y.tolist()) - set(columns):
            raise ValueError(f"y must hold the classes {list(columns)}, got {sorted(unknown)}.")
        weights, intercept, noise = self.prior.weights, self.prior.intercept, self.prior.noise
        if (used := counts > 0).any():
            positions = np.array([columns[label] for label in y[used].tolist()])
            weights, intercept, noise = self.prior.updated(X[used], positions, counts[used])
        # Regression scores over their residual variance are log odds, as in discriminant analysis.
        sharpness = np.sqrt(len(columns)) / np.clip(noise, 0.02, 1)
        self.classes_, order = np.unique(self.classes, return_index=True)
        self.coef_, self.intercept_ = sharpness * weights.T[order], sharpness * intercept[order]
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Class probabilities, shape (trials, classes)."""
        check_is_fitted(self)
        return softmax(X @ self.coef_.T + self.intercept_, axis=1)

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The likeliest class of each trial."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


def _targets(y: np.ndarray, n_classes: int) -> np.ndarray:
    """Centred one-hot labels, with unit variance in each of their `n_classes` - 1 directions."""
    return np.sqrt(n_classes) * (np.eye(n_classes)[y] - 1 / n_classes)


def _balanced(y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    totals = np.bincount(y, weights)
    return weights * totals[totals > 0].mean() / totals[y]


def _split(array: np.ndarray, blocks: list[int], axis: int) -> list[np.ndarray]:
    return np.split(array, np.cumsum(blocks[:-1], dtype=int), axis=axis)


def _ridge(F: np.ndarray, T: np.ndarray) -> np.ndarray:
    if len(F) < F.shape[1]:
        return F.T @ np.linalg.solve(F @ F.T + PENALTY * np.eye(len(F)), T)
    return np.linalg.solve(F.T @ F + PENALTY * np.eye(F.shape[1]), F.T @ T)


def _alignment(F: np.ndarray, T: np.ndarray, blocks: list[int]) -> np.ndarray:
    """For each block, the two sums that regress pairs of trials' sameness of class on likeness."""
    sums = []
    for block in _split(F, blocks, axis=1):
        gram = block @ block.T if len(block) < block.shape[1] else block.T @ block
        lengths = np.sum(block**2, axis=1)
        agreement = np.sum((block.T @ T) ** 2) - lengths @ np.sum(T**2, axis=1)
        sums.append([agreement, np.sum(gram**2) - np.sum(lengths**2)])
    return np.transpose(sums)
