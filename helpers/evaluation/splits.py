"""Protocols: which of a new person's trials are held out, and which of the rest are labelled."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from helpers.data.trials import METADATA_COLUMNS, Trials

Budget = int | str
Fold = tuple[np.ndarray, np.ndarray]  # positions of the trials to learn from, and to test on
WITHIN_A_DAY, NEXT_DAY, ANOTHER_DAY = PROTOCOLS = "within a day", "the next day", "another day"
N_BLOCKS = 5


@dataclass(frozen=True)
class Split:
    """Positions of trials. Only `labelled` is in time order, since order can give labels away.

    `pool` holds both the labelled and the unlabelled ones, and `where` names the split in a table.
    """

    where: dict[str, Any]
    budget: Budget
    labelled: np.ndarray
    unlabelled: np.ndarray
    pool: np.ndarray
    test: np.ndarray


def as_budget(value: Any) -> Budget:
    """A number of labels a class, or ``"all"``, however a table or a CSV file spells it."""
    word = str(value).strip().lower().removesuffix(".0")
    if word != "all" and not word.isdecimal():
        raise ValueError(f"A budget is a number of labels a class or 'all', got {value!r}.")
    return word if word == "all" else int(word)


def held_out_blocks(person: Trials, together: np.ndarray | None = None) -> np.ndarray:
    """Number the blocks to hold out in turn: runs, or contiguous fifths of a day's only run.

    Neighbours that share a number in `together` stay in one block. By default those are sets of as
    many trials as there are classes, since cues often come in such sets.
    """
    days, runs = person.groups("subject", "session"), person.groups()
    parts = np.zeros(len(person), int)
    for day in np.unique(days):
        own = np.flatnonzero(days == day)
        if len(set(runs[own])) == 1:
            sets = np.arange(len(own)) // len(person.classes)
            parts[own] = contiguous_blocks(sets if together is None else together[own])
    return pd.factorize(runs * N_BLOCKS + parts)[0]


def contiguous_blocks(together: np.ndarray) -> np.ndarray:
    """Cut consecutive trials into fifths, keeping whole those that share a number in `together`."""
    units = pd.factorize(together)[0]
    return units * N_BLOCKS // (units.max() + 1)


def first_labels(y: np.ndarray, pool: np.ndarray, budget: Budget) -> np.ndarray:
    """The first `budget` of each class among the positions in `pool`, in time order."""
    count = None if budget == "all" else int(budget)
    return np.sort(np.concatenate([pool[:0], *(pool[y[pool] == k][:count] for k in np.unique(y))]))


def folds(person: Trials, protocol: Any = WITHIN_A_DAY) -> list[Fold]:
    """The folds of a named protocol, or of a scikit-learn or MOABB splitter."""
    days = person.groups("session")
    if is_moabb_splitter(protocol):
        return list(protocol.split(person.y, person.metadata))
    if not isinstance(protocol, str) and hasattr(protocol, "split"):
        routing = getattr(protocol, "get_metadata_routing", None)
        grouped = routing is None or routing().consumes("split", ["groups"])
        return list(
            protocol.split(person.X, person.y, held_out_blocks(person) if grouped else None)
        )
    if protocol == WITHIN_A_DAY:
        blocks = held_out_blocks(person)
        tests = [blocks == block for block in np.unique(blocks)]
        masks = [(~test & (days == days[test][0]), test) for test in tests]
    elif protocol in (NEXT_DAY, ANOTHER_DAY):
        each = [days == day for day in np.unique(days)]
        if len(each) < 2:
            raise ValueError(
                f"Subject {person.subjects[0]} has one session, and {protocol!r} needs two."
            )
        masks = list(pairwise(each)) if protocol == NEXT_DAY else [(~day, day) for day in each]
    else:
        raise ValueError(
            f"protocol must be one of {PROTOCOLS}, or a scikit-learn or MOABB splitter, "
            f"got {protocol!r}."
        )
    return [(np.flatnonzero(pool), np.flatnonzero(test)) for pool, test in masks]


def is_moabb_splitter(protocol: Any) -> bool:
    """Whether `protocol` splits by a table of subjects and sessions, as MOABB's do."""
    if isinstance(protocol, str) or not hasattr(protocol, "split"):
        return False
    return "metadata" in inspect.signature(protocol.split).parameters


def folds_of(subject: Any, trials: Trials, pooled: list[Fold]) -> tuple[Trials, list[Fold]]:
    """Of folds over everyone, those that test `subject`, with the trials that they point into."""
    own = (trials.metadata["subject"] == subject).to_numpy()
    theirs = [(pool, test[own[test]]) for pool, test in pooled if own[test].any()]
    if not all(own[pool].all() for pool, _ in theirs):
        return trials, theirs
    place = np.cumsum(own) - 1
    return trials[own], [(place[pool], place[test]) for pool, test in theirs]


def person_splits(
    person: Trials,
    budgets: Sequence[Budget],
    protocol: Any = WITHIN_A_DAY,
    *,
    draws: int = 0,
    max_unlabelled: int | None = None,
    random_state: int = 0,
) -> Iterator[Split]:
    """Every split of one person's trials. `protocol` may also be a list of ready folds.

    Draw 0 labels the first trials of each class, and later draws random ones. Within a draw, a
    larger budget adds to the labels of a smaller one.
    """
    chosen = protocol if isinstance(protocol, list) else folds(person, protocol)
    if not chosen:
        raise ValueError(f"The protocol holds out no trial of subject {person.subjects[0]}.")
    for number, fold in enumerate(chosen):
        pool, test = (np.arange(len(person))[part] for part in fold)  # positions or masks
        first = {name: person.metadata[name].iloc[np.min(test)] for name in METADATA_COLUMNS}
        _check_fold(person, pool := np.sort(pool), test, budgets, **first)
        rng = np.random.default_rng([random_state, number, *person.y])
        rank = rng.permutation(len(person))

        def shuffled(positions: np.ndarray, rank: np.ndarray = rank) -> np.ndarray:
            return positions[rank[positions].argsort()]

        for draw in range(draws + 1):
            order = rng.permutation(pool) if draw else pool
            where = {"session": first["session"], "held_out": first["run"]}
            where |= {"split": number, "draw": draw}
            for budget in budgets:
                labelled = first_labels(person.y, order, budget)
                rest = order[~np.isin(order, labelled)][:max_unlabelled]
                both = np.concatenate([labelled, rest])
                yield Split(where, budget, labelled, *map(shuffled, (rest, both, test)))


def _check_fold(
    person: Trials, pool: np.ndarray, test: np.ndarray, budgets: Sequence[Budget], **where: Any
) -> None:
    subject, session, run = where.values()
    if np.isin(test, pool).any():
        raise ValueError(f"The protocol trains on test trials of subject {subject}.")
    counts = np.bincount(person.y[pool], minlength=len(person.classes))
    for budget in budgets:
        if counts.min() < (1 if budget == "all" else int(budget)):
            raise ValueError(
                f"A budget of {budget} labels a class cannot be met: subject {subject} has "
                f"{counts.min()} {person.classes[int(counts.argmin())]} trials to learn from when "
                f"testing on run {run} of session {session}."
            )
