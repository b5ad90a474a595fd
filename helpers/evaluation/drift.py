"""How much a decoder loses from one session to the next, and how much recentring wins back.

To score methods on a new day, use ``evaluate(protocol="the next day")``. What is here compares
days instead: on the same test trials, and from as many labels.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression

from helpers.data.trials import Trials
from helpers.evaluation.metrics import balanced_accuracy, n_balanced
from helpers.evaluation.scoring import split_off_stateless
from helpers.evaluation.splits import held_out_blocks
from helpers.methods.baselines import tangent_decoder
from helpers.methods.features import covariances
from helpers.methods.recentring import Centre
from helpers.progress import progress as show_progress

SAME, PREVIOUS = "Same session", "Previous session"
UNREPAIRED, OWN_MEAN, BLENDED = "No recentring", "Their own mean", "With yesterday's mean"
COUNTS = (1, 2, 5, 10, 20)


def session_matrix(
    trials: Trials, decoder: BaseEstimator | None = None, *, progress: bool = True
) -> pd.DataFrame:
    """Train on each of a person's sessions and test on each, always at the same training size.

    A decoder (`tangent_decoder` by default) trains on one session less a block, and predicts that
    block of every session. Each session gives as many labels of a class as the smallest has.
    There is a row for each person, ``train_session`` and ``test_session``, numbered from 1.
    """
    _check_sessions(trials)
    rows, template = [], tangent_decoder() if decoder is None else decoder
    for subject in show_progress(trials.subjects, "People", disable=not progress):
        person = trials.person(subject)
        model, X = split_off_stateless(clone(template), person.X)
        days, blocks = person.groups("session"), _matched_blocks(person)
        predicted = np.empty((days.max() + 1, len(person)), int)
        for block in np.unique(blocks):
            test = blocks == block
            for source, train in enumerate(_equal_training_sets(person, ~test)):
                predicted[source, test] = (
                    clone(model).fit(X[train], person.y[train]).predict(X[test])
                )
        rows += [
            {"train_session": source + 1, "test_session": target + 1}
            | _row(person, predicted[source, days == target], person.y[days == target])
            for source, target in np.ndindex(len(predicted), len(predicted))
        ]
    return pd.DataFrame(rows)


def same_and_previous(matrix: pd.DataFrame) -> pd.DataFrame:
    """The rows of `session_matrix` that go forward in time, as the methods `SAME` and `PREVIOUS`.

    Both are tested on the same trials: those of every session but the first.
    """
    lag = matrix["test_session"] - matrix["train_session"]
    named = matrix.assign(method=lag.map({0: SAME, 1: PREVIOUS}))
    forward = named[lag.isin([0, 1]) & (matrix["test_session"] > 1)]
    return forward.sort_values("method", ascending=False, kind="stable", ignore_index=True)


def recovery(
    trials: Trials, counts: Iterable[int] | None = None, *, progress: bool = True
) -> pd.DataFrame:
    """Score the previous session's tangent-space decoder, recentred on the new one's first trials.

    `counts` are numbers of first trials, whose labels are never used; by default those of `COUNTS`
    that leave half of every later session. The test trials are all that follow the largest count.
    There is a row for each person, later ``test_session``, ``n_unlabelled`` and method:
    `UNREPAIRED`, centred on those trials' `OWN_MEAN`, or on that `BLENDED` with yesterday's.
    """
    _check_sessions(trials)
    rows, counts = [], _checked_counts(trials, counts)
    for subject in show_progress(trials.subjects, "People", disable=not progress):
        person = trials.person(subject)
        covs, y, days = covariances(person.X), person.y, person.groups("session")
        sessions = [np.flatnonzero(days == day) for day in np.unique(days)]
        for number, (train, today) in enumerate(pairwise(sessions), start=2):
            _check_classes(person, train, f"session number {number - 1}")
            yesterday, test = Centre.of(covs[train]), today[max(counts) :]
            model = LogisticRegression(class_weight="balanced", max_iter=1000)
            model.fit(yesterday.tangent_vectors(covs[train]), y[train])
            for count in counts:
                first = covs[today[:count]]
                centres = {
                    UNREPAIRED: yesterday,
                    OWN_MEAN: Centre.of(first),
                    BLENDED: Centre.of(first, earlier=yesterday),
                }
                rows += [
                    {"method": name, "n_unlabelled": count, "test_session": number}
                    | _row(person, model.predict(centre.tangent_vectors(covs[test])), y[test])
                    for name, centre in centres.items()
                ]
    return pd.DataFrame(rows)


def _matched_blocks(person: Trials) -> np.ndarray:
    """Each trial's block within its session, neighbours merged until all sessions have as many."""
    blocks = pd.Series(held_out_blocks(person)).groupby(person.groups("session"))
    place = blocks.rank(method="dense").astype(int) - 1
    return (place * blocks.nunique().min() // blocks.transform("nunique")).to_numpy()


def _equal_training_sets(person: Trials, allowed: np.ndarray) -> list[np.ndarray]:
    """For each session, its first `allowed` trials of each class, as many in one as in another."""
    days = person.groups("session")
    pools = [np.flatnonzero(allowed & (days == day)) for day in np.unique(days)]
    for number, pool in enumerate(pools, 1):
        _check_classes(person, pool, f"session number {number} once a block is held out")
    sizes = np.min([np.bincount(person.y[pool]) for pool in pools], axis=0)
    return [
        np.sort(np.concatenate([pool[person.y[pool] == k][:n] for k, n in enumerate(sizes)]))
        for pool in pools
    ]


def _checked_counts(trials: Trials, counts: Iterable[int] | None) -> list[int]:
    sizes = trials.metadata.groupby(["subject", "session"], sort=False).size()
    shortest = sizes[sizes.groupby("subject").cumcount() > 0].min()
    chosen = sorted({n for n in COUNTS if 2 * n <= shortest} if counts is None else set(counts))
    if not chosen or not all(isinstance(n, int | np.integer) and 0 < n < shortest for n in chosen):
        raise ValueError(
            f"counts must be whole numbers from 1 to {shortest - 1}, so that the shortest later "
            f"session keeps a trial to test on, got {chosen}."
        )
    return chosen


def _check_sessions(trials: Trials) -> None:
    n_sessions = trials.metadata.groupby("subject")["session"].nunique()
    if alone := n_sessions.index[n_sessions < 2].tolist():
        raise ValueError(
            f"Subject {alone[0]} has one session, and drift needs two. Leave them out."
        )


def _check_classes(person: Trials, train: np.ndarray, where: str) -> None:
    if missing := [name for k, name in enumerate(person.classes) if k not in person.y[train]]:
        raise ValueError(f"Subject {person.subjects[0]} has no {missing[0]} trial in {where}.")


def _row(person: Trials, predicted: np.ndarray, truth: np.ndarray) -> dict[str, Any]:
    """The columns that `helpers.plots` and `helpers.say` read."""
    return {
        "subject": person.subjects[0],
        "budget": "all",
        "accuracy": np.mean(predicted == truth),
        "balanced_accuracy": float(balanced_accuracy(truth, predicted)),
        "n_correct": np.sum(predicted == truth),
        "n_test": len(truth),
        "n_balanced": n_balanced(truth),
        "n_classes": len(person.classes),
        "source": person.source,
    }
