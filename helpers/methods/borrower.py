"""What every method that learns from other people shares."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline

from helpers.data.trials import Trials

T = TypeVar("T")


class _Memo:
    """Results that copies of an estimator share, and so must never change."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Any] = {}

    def derived(self, key: Hashable, compute: Callable[[], T]) -> T:
        """``compute()``, worked out once for each `key`."""
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class Source(_Memo):
    """One other person's `trials`. A sweep lends them many times, so `derived` keeps features."""

    def __init__(self, trials: Trials) -> None:
        super().__init__()
        self.trials = trials


class _Loan(_Memo):
    def __init__(self, sources: Sequence[Source]) -> None:
        super().__init__()
        self.sources = list(sources)


def as_sources(others: Trials) -> list[Source]:
    """One `Source` for each person."""
    if not isinstance(others, Trials):
        raise TypeError(f"Other people's trials must be Trials, got {type(others).__name__}.")
    if not len(others):
        raise ValueError("There are no trials of other people to learn from.")
    return [Source(others.person(subject)) for subject in others.subjects]


def label_positions(y: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each label's position among `classes`, which need not be sorted."""
    known = classes.tolist()
    return np.array([known.index(label) for label in y], int)


class Borrower(ClassifierMixin, BaseEstimator):
    """A classifier that starts from other people. Subclasses write `learn`, `fit`, `predict_proba`.

    The other people survive ``clone``, so cross-validation and grid searches work. ``fit`` starts
    from `prior` every time, so a refit forgets the last one.
    """

    takes: Any = ("labelled", "unlabelled")
    #: Parameters that `learn` does not read, so that changing them repeats no pretraining.
    fit_parameters: tuple[str, ...] = ()

    def pretrain(self, others: Trials) -> Self:
        """Learn from other people's labelled trials, forgetting any earlier ones and any fit."""
        return self.borrow(as_sources(others))

    def borrow(self, sources: Sequence[Source]) -> Self:
        """`pretrain` on people whose features may have been computed already."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        self._loan = _Loan(sources)
        self.prior()
        return self

    def learn(self, sources: Sequence[Source]) -> Any:
        """What the other people teach. It sets no attribute, and nothing changes what it returns."""
        raise NotImplementedError

    def prior(self) -> Any:
        """What `learn` gives under the present parameters."""
        if not hasattr(self, "_loan"):
            raise NotFittedError(f"Call {type(self).__name__}.pretrain(others) before fit.")
        settings = tuple(
            (name, _spelt_out(value))
            for name, value in self.get_params().items()
            if name.split("__")[0] not in self.fit_parameters
        )
        return self._loan.derived(settings, lambda: self.learn(self._loan.sources))

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each trial."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    def __sklearn_clone__(self) -> Self:
        twin = super().__sklearn_clone__()
        if hasattr(self, "_loan"):
            twin._loan = self._loan
        return twin


def _spelt_out(value: Any) -> Any:
    # An estimator's own parameters are listed beside it, and NumPy abridges a long array's repr.
    if isinstance(value, BaseEstimator):
        return type(value)
    return repr(value.tolist() if isinstance(value, np.ndarray) else value)


def declared_takes(method: BaseEstimator) -> tuple[str, ...]:
    """What any method takes from the new person."""
    takes = getattr(method, "takes", "labelled")
    takes = (takes,) if isinstance(takes, str) else tuple(takes)
    if not set(takes) <= {"labelled", "unlabelled"}:
        raise ValueError(f"takes may hold only 'labelled' and 'unlabelled', got {takes}.")
    if getattr(method, "chooses_labels", False) and len(set(takes)) < 2:
        raise ValueError(f"To choose labels, take both 'labelled' and 'unlabelled', not {takes}.")
    return takes


def fewest_labels(method: BaseEstimator) -> int:
    """The smallest budget that any method can work with."""
    needs_one = "labelled" in declared_takes(method) and not hasattr(method, "pretrain")
    return getattr(method, "min_labels", int(needs_one))


def pretrainable_parts(method: BaseEstimator) -> list[BaseEstimator]:
    """`method` if it pretrains, or else those parts of it that do, as inside a grid search."""
    if hasattr(method, "pretrain"):
        return [method]
    if isinstance(method, Pipeline) and any(map(pretrainable_parts, method[1:])):
        raise TypeError(
            "A method that pretrains must be a pipeline's first step, or the other people's trials "
            "would skip the steps before it. Apply those to the Trials beforehand."
        )
    params = method.get_params() if isinstance(method, BaseEstimator) else {}
    found = {name: part for name, part in params.items() if hasattr(part, "pretrain")}
    return [
        part for name, part in found.items() if not name.startswith((*(f"{n}__" for n in found),))
    ]


def borrows(method: BaseEstimator) -> bool:
    """Whether any method learns from other people, and not merely how their trials are laid out."""
    return any(getattr(part, "borrowing", True) for part in pretrainable_parts(method))


def pretrain_on(method: BaseEstimator, sources: Sequence[Source]) -> BaseEstimator:
    """Pretrain any method in place, by the shorter way where it can `borrow`."""
    for part in pretrainable_parts(method):
        overridden = isinstance(part, Borrower) and type(part).pretrain is not Borrower.pretrain
        if hasattr(part, "borrow") and not overridden:
            part.borrow(sources)
        else:
            part.pretrain(Trials.concatenate([source.trials for source in sources]))
    return method
