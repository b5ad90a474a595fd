"""Score one method on one person, handing it only what it declares and no test trial."""

import contextlib
import copy
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from helpers.data.trials import Trials
from helpers.evaluation.metrics import class_support, n_balanced, recalls, roc_auc
from helpers.evaluation.oracle import Oracle
from helpers.evaluation.splits import Split
from helpers.methods.borrower import Borrower, declared_takes, fewest_labels, pretrainable_parts

Row = dict[str, Any]


class PeekingError(ValueError):
    """A method's answer for one test trial depends on the others."""


def split_off_stateless(method: BaseEstimator, X: np.ndarray) -> tuple[BaseEstimator, np.ndarray]:
    """Apply, once, a pipeline's first steps that learn nothing and treat each trial alone."""
    while type(method) is Pipeline and len(method) > 1 and hasattr(method[0], "transform"):
        step = method[0]
        if type(step).__name__ != "Covariances" and get_tags(step).requires_fit:
            break
        alone, together = (
            clone(step).fit_transform(X[-1:].copy()),
            clone(step).fit_transform(X.copy()),
        )
        if not np.allclose(alone, together[-1:], rtol=1e-4, atol=1e-5 * np.abs(alone).max()):
            break
        method, X = method[1:], np.asarray(together)
    return method, X


def score_person(model: BaseEstimator, trials: Trials, splits: Sequence[Split]) -> list[Row]:
    """One row for each split that `model`, already pretrained if it does that, has labels enough for.

    A split that fails gets a ``reason`` in place of scores. Failure at every budget is raised.
    """
    takes, fewest = declared_takes(model), fewest_labels(model)
    splits = [split for split in splits if split.budget == "all" or int(split.budget) >= fewest]
    if not splits:
        return []
    people = trials.groups("subject")
    own = people == people[splits[0].test[0]]
    offers = [_offer(model, split, own) for split in splits]
    # Budgets and draws that offer the same trials share one fit.
    keys = [tuple(np.asarray(part).tobytes() for part in offer) for offer in offers]
    distinct = dict(zip(keys, offers, strict=True))
    outcomes = dict(zip(distinct, _attempts(model, trials, [*distinct.values()], own), strict=True))

    errors = {
        split.budget: outcome
        for split, key in zip(splits, keys, strict=True)
        if isinstance(outcome := outcomes[key], Exception)
    }
    if len(errors) == len({split.budget for split in splits}):
        raise [*errors.values()][-1]
    rows = []
    for split, key in zip(splits, keys, strict=True):
        outcome = errors.get(split.budget, outcomes[key])
        if isinstance(outcome, Exception):
            outcome = {"reason": f"{type(outcome).__name__}: {' '.join(str(outcome).split())}"}
        rows.append(split.where | {"budget": split.budget} | outcome)
    _balance([row for row in rows if "recalls" in row])
    n_distinct = len(np.unique(np.concatenate([split.test for split in splits])))
    return [
        row | {"takes": " + ".join(takes) or "nothing", "n_distinct": n_distinct} for row in rows
    ]


def _offer(model: BaseEstimator, split: Split, own: np.ndarray) -> tuple[Any, ...]:
    """The labelled and unlabelled trials that `model` gets, its number of queries, and the test."""
    takes, chooses = declared_takes(model), getattr(model, "chooses_labels", False)
    labelled, unlabelled = split.labelled, split.unlabelled
    if pretrainable_parts(model):  # a splitter's other people reach it by that way alone
        labelled = labelled[own[labelled]]
    n_queries = len(labelled) if chooses else 0
    if chooses or "labelled" not in takes:
        labelled, unlabelled = labelled[:0], split.pool
    unlabelled = unlabelled[own[unlabelled]] if "unlabelled" in takes else unlabelled[:0]
    return labelled, unlabelled, n_queries, split.test


def _attempts(
    model: BaseEstimator, trials: Trials, offers: list[tuple[Any, ...]], own: np.ndarray
) -> Iterator[Row | Exception]:
    """Fit a fresh copy to each offer and score it, or give the error that stopped it."""
    fresh = copy.deepcopy if pretrainable_parts(model) else clone
    model, X = split_off_stateless(model, trials.X)

    def arguments(labelled: np.ndarray, unlabelled: np.ndarray, n_queries: int, _: Any) -> Row:
        given = {"X": X[labelled], "y": trials.y[labelled]}
        if "unlabelled" in declared_takes(model):
            given["unlabelled"] = X[unlabelled]
        if getattr(model, "chooses_labels", False):
            given["oracle"] = Oracle(trials.y[unlabelled], n_queries)
        return given

    together, started = [], time.perf_counter()
    if hasattr(model, "fit_many") and not getattr(model, "chooses_labels", False):
        with contextlib.suppress(Exception):  # one by one, it will show which split is at fault
            together = model.fit_many([arguments(*offer) for offer in offers])
    shared_seconds = (time.perf_counter() - started) / len(offers)

    for k, offer in enumerate(offers):
        labelled, unlabelled, _, test = offer
        started, given = time.perf_counter(), arguments(*offer)
        try:
            fitted = together[k] if together else fresh(model)
            if not together:
                fitted.fit(given.pop("X"), given.pop("y"), **given)
            scores = _scores(fitted, X[test], trials.y[test], len(trials.classes))
        except (PeekingError, MemoryError):
            raise
        except Exception as error:
            yield error
            continue
        n_asked = len(given["oracle"].asked) if "oracle" in given else 0
        yield scores | {
            "n_labelled": len(labelled) + n_asked,
            "n_unlabelled": len(unlabelled) - n_asked,
            "minutes": float(own[labelled].sum() + len(unlabelled)) * (trials.pace or np.nan) / 60,
            "seconds": shared_seconds + time.perf_counter() - started,
        }


def _scores(model: BaseEstimator, X: np.ndarray, truth: np.ndarray, n_classes: int) -> Row:
    # One trial is put alone first, to see that the rest of the batch does not change its answer.
    probe = len(X) // 2
    lone, lone_support = _answers(model, X[[probe]], n_classes)
    predicted, support = _answers(model, X, n_classes)
    agrees = lone[0] == predicted[probe]
    if support is not None and lone_support is not None:
        torn = np.diff(np.sort(support[probe])[-2:])[0] < 1e-3
        agrees = (agrees or torn) and np.allclose(lone_support[0], support[probe], 1e-3, 1e-3)
    guesses = isinstance(model[-1] if isinstance(model, Pipeline) else model, DummyClassifier)
    if not (agrees or guesses):
        raise PeekingError(
            "It answers differently for a test trial alone and among the others. Each prediction "
            "must depend on that trial only: move what it estimates into fit."
        )
    return {
        "recalls": recalls(truth, predicted, n_classes),
        "accuracy": float(np.mean(predicted == truth)),
        "roc_auc": np.nan if support is None else float(roc_auc(truth, support)),
        "n_correct": int(np.sum(predicted == truth)),
        "n_test": len(truth),
        "n_balanced": n_balanced(truth),
    }


def _answers(model: Any, X: np.ndarray, n_classes: int) -> tuple[np.ndarray, np.ndarray | None]:
    """What `model` predicts, and its support for each class."""
    if type(model) is Pipeline:
        model, X = model[-1], model[:-1].transform(X) if len(model) > 1 else X
    support = class_support(model, X.copy(), n_classes)
    if support is not None and np.isnan(support).any():
        raise ValueError("It predicted NaN.")
    if (
        support is not None
        and getattr(type(model), "predict", Borrower.predict) is Borrower.predict
    ):
        return support.argmax(axis=1), support
    predicted = np.asarray(model.predict(X))
    if predicted.shape != (len(X),) or not np.isin(predicted, range(n_classes)).all():
        raise ValueError(f"predict must give one class number a trial, got {predicted[:5]}.")
    return predicted, support


def _balance(rows: list[Row]) -> None:
    """Replace each row's recalls by their mean, the balanced accuracy.

    Where a test set lacks a class, that class's recall in the person's other test sets stands in.
    Guessing then scores chance on average, even if every block holds one class.
    """
    alike: dict[Any, list[Row]] = {}
    for row in rows:
        alike.setdefault((row["budget"], row["draw"]), []).append(row)
    for group in alike.values():
        table = np.ma.stack([row.pop("recalls") for row in group])
        filled = np.ma.where(np.ma.getmaskarray(table), table.mean(axis=0), table)
        for row, score in zip(group, filled.mean(axis=1).tolist(), strict=True):
            row["balanced_accuracy"] = score
