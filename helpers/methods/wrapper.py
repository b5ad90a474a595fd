"""What the methods share that choose a decoder's labels and leave the decoding to it."""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, column_or_1d, has_fit_parameter

from helpers.data.trials import Trials
from helpers.methods.borrowed import BorrowedTangentSpace
from helpers.methods.borrower import (
    Source,
    as_sources,
    borrows,
    declared_takes,
    fewest_labels,
    pretrain_on,
)


def _decoder_has(name: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(getattr(self, "decoder_", self.decoder), name)


class Wrapper(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """A method whose ``fit`` sets ``decoder_``, a fitted copy of ``decoder`` that then predicts."""

    decoder: Any
    decoder_: Any
    takes: Any = ("labelled", "unlabelled")

    @property
    def min_labels(self) -> int:
        """The fewest labels a class that the method can work with."""
        return fewest_labels(self.decoder)

    @property
    def borrowing(self) -> bool:
        """Whether the decoder learns from other people."""
        return borrows(self.decoder)

    @property
    def classes_(self) -> np.ndarray:
        """The labels that it can predict."""
        return self.decoder_.classes_

    @property
    def n_features_in_(self) -> int:
        """As the decoder counts them."""
        return self.decoder_.n_features_in_

    @available_if(lambda self: hasattr(self.decoder, "pretrain"))
    def pretrain(self, others: Trials) -> Self:
        """Pretrain a copy of the decoder, if it is one that learns from other people."""
        return self.borrow(as_sources(others))

    @available_if(lambda self: hasattr(self.decoder, "pretrain"))
    def borrow(self, sources: Sequence[Source]) -> Self:
        """`pretrain` on people whose features may have been computed already."""
        self.__dict__.pop("decoder_", None)
        self.decoder = pretrain_on(clone(self.decoder), sources)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The class of each trial."""
        check_is_fitted(self, "decoder_")
        return _predict(self.decoder_, X)

    @available_if(_decoder_has("predict_proba"))
    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Class probabilities, shape (trials, classes)."""
        check_is_fitted(self, "decoder_")
        return self.decoder_.predict_proba(X)

    @available_if(_decoder_has("decision_function"))
    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """The decoder's margins."""
        check_is_fitted(self, "decoder_")
        return self.decoder_.decision_function(X)


class Pool:
    """One person's labelled trials and then their unlabelled ones, for many fits of one decoder.

    A `BorrowedTangentSpace` is recentred once, and after that only its ``head_`` is refitted.
    """

    def __init__(self, decoder: BaseEstimator, X: Any, y: Any, unlabelled: Any = None) -> None:
        if sparse.issparse(X):
            raise TypeError("X is sparse, and a dense array is needed: pass X.toarray().")
        self.decoder, self.y = decoder, column_or_1d(y, warn=True)
        parts = [np.asarray(part) for part in (X, unlabelled) if part is not None]
        if parts[0].shape[:1] != self.y.shape:
            raise ValueError(f"X has shape {parts[0].shape}, but y has {len(self.y)} labels.")
        self.X = np.concatenate([part for part in parts if len(part)] or parts[:1])
        self.labelled, self.unlabelled = np.split(np.arange(len(self.X)), [len(self.y)])
        self._has_head = isinstance(decoder, BorrowedTangentSpace)

    def fit(self, known: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> Any:
        """A fresh decoder, fitted to these positions. The rest are its unlabelled trials."""
        extra = {} if weights is None else {_weights_parameter(self.decoder): weights}
        if not self._has_head:
            return self._fit_afresh(known, y, **extra)
        fitted = copy.copy(self._recentred)
        if not set(y.tolist()) <= set(fitted.classes_.tolist()):
            raise TypeError(f"The labels must be among {fitted.classes_}, got {np.unique(y)}.")
        fitted.head_ = clone(fitted.head_).fit(self._features[known], y, **extra)
        return fitted

    def guess(self, fitted: Any, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What a decoder from `fit` predicts at these positions, and its class probabilities."""
        if self._has_head:
            fitted, X = fitted.head_, self._features[positions]
        elif type(fitted) is Pipeline and len(fitted) > 1:
            fitted, X = fitted[-1], fitted[:-1].transform(self.X[positions])
        else:
            X = self.X[positions]
        if hasattr(fitted, "predict_proba"):
            return _predict(fitted, X), fitted.predict_proba(X)
        margins = fitted.decision_function(X)
        margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
        return fitted.predict(X), softmax(margins, axis=1)

    def features(self, known: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Every trial as the decoder's last step sees it, shape (trials, features).

        The labels serve only a decoder that has no features without them, such as CSP.
        """
        found: np.ndarray | None
        if self._has_head:
            found = self._features
        elif isinstance(self.decoder, Wrapper):
            inner = Pool(
                self.decoder.decoder, self.X[self.labelled], self.y, self.X[self.unlabelled]
            )
            found = inner.features(known, y)
        elif type(self.decoder) is Pipeline and len(self.decoder) > 1:
            found = self._label_free_features
            found = self.fit(known, y)[:-1].transform(self.X) if found is None else found
        elif hasattr(self.decoder, "pretrain") and hasattr(self.decoder, "transform"):
            found = self.fit(known, y).transform(self.X)
        else:
            found = self.X
        return np.reshape(found, (len(self.X), -1))

    def _fit_afresh(self, known: np.ndarray, y: np.ndarray, **extra: Any) -> Any:
        if "unlabelled" in declared_takes(self.decoder):
            extra["unlabelled"] = np.delete(self.X, known, axis=0)
        # An ordinary clone would make a decoder of the user's own forget its pretraining.
        fitted = (copy.deepcopy if hasattr(self.decoder, "pretrain") else clone)(self.decoder)
        fitted.fit(self.X[known], y, **extra)
        return fitted

    @cached_property
    def _recentred(self) -> Any:
        return self._fit_afresh(self.labelled, self.y)

    @cached_property
    def _features(self) -> np.ndarray:
        # The labelled trials may be of another day, and then have a centre of their own.
        decoder = self._recentred
        return np.vstack([decoder.features_, decoder.transform(self.X[self.unlabelled])])

    @cached_property
    def _label_free_features(self) -> np.ndarray | None:
        try:
            return clone(self.decoder[:-1]).fit_transform(self.X)
        except (TypeError, ValueError, IndexError):  # libraries differ in how they miss their y
            return None


def _predict(fitted: Any, X: np.ndarray) -> np.ndarray:
    # A method of `evaluate` may offer probabilities alone.
    return fitted.predict(X) if hasattr(fitted, "predict") else fitted.predict_proba(X).argmax(1)


def _weights_parameter(decoder: BaseEstimator) -> str:
    if isinstance(decoder, Pipeline):
        name, last = decoder.steps[-1]
        return f"{name}__{_weights_parameter(last)}"
    if not has_fit_parameter(decoder, "sample_weight"):
        raise TypeError(
            f"Labels cannot be weighted: {type(decoder).__name__} has no sample_weight."
        )
    return "sample_weight"
