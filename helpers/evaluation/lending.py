"""Who lends their trials to whom, and the pretraining on them."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from helpers.data.trials import Trials
from helpers.methods.borrower import Source, pretrain_on, pretrainable_parts

Loan = tuple[int, ...]  # positions among the lenders


def as_lenders(sources: Trials, trials: Trials) -> list[Trials]:
    """Each person of another dataset, with the channels and class numbers of `trials`."""
    if not isinstance(sources, Trials):
        raise TypeError(f"sources must be Trials, got {type(sources).__name__}.")
    if set(sources.classes) != set(trials.classes) or sources.sfreq != trials.sfreq:
        raise ValueError(
            f"sources must have the classes and rate of the trials, {trials.classes} at "
            f"{trials.sfreq:g} Hz, got {sources.classes} at {sources.sfreq:g} Hz."
        )
    y = np.array([trials.classes.index(name) for name in sources.classes])[sources.y]
    alike = replace(sources.pick(trials.ch_names), y=y, classes=trials.classes)
    lenders = [alike.person(subject) for subject in alike.subjects]
    subjects = trials.metadata["subject"]
    owners = {
        trial[0].tobytes(): subject for trial, subject in zip(trials.X, subjects, strict=True)
    }
    for lender in lenders:
        for owner in {owners.get(trial[0].tobytes()) for trial in lender.X} - {None}:
            if (trials.source, str(owner)) != _name(lender):
                raise ValueError(
                    f"Subject {lender.subjects[0]} of sources has the trials of subject {owner}, "
                    "who would be tested on them. Give both the same subject and source."
                )
    return lenders


def loans(
    people: Sequence[Trials],
    lenders: Sequence[Trials],
    people_folds: int | None,
    n_sources: int | None,
    random_state: int,
) -> dict[Any, Loan]:
    """Whom each of `people` borrows from: never themselves, nor anyone in their own fold.

    People are taken in the order of their names, so the order in which they came changes nothing.
    """
    names = [_name(lender) for lender in lenders]
    ranked = sorted(range(len(names)), key=lambda k: (len(names[k][1]), names[k][1]))
    fold = {names[k]: rank % (people_folds or len(names)) for rank, k in enumerate(ranked)}
    chosen = {}
    for person in people:
        own = fold.get(_name(person), -1)
        allowed = [k for k in ranked if fold[names[k]] != own]
        if n_sources is not None:
            if n_sources > len(allowed):
                raise ValueError(
                    f"n_sources is {n_sources}, but only {len(allowed)} people can lend."
                )
            drawn = np.random.default_rng([random_state, own + 1]).permutation(len(allowed))
            allowed = [allowed[k] for k in sorted(drawn[:n_sources])]
        chosen[person.subjects[0]] = tuple(allowed)
    return chosen


def lend_to_each_other(people: Sequence[Trials], lenders: Sequence[Trials]) -> bool:
    """Whether any of the people who are scored also lend, which ties their scores together."""
    return bool(set(map(_name, people)) & set(map(_name, lenders)))


def pretrained(
    method: BaseEstimator, lenders: Sequence[Trials], wanted: Sequence[Loan]
) -> Iterator[tuple[BaseEstimator, float]]:
    """A copy of `method` for each loan, pretrained if it does that, and the seconds that it took."""
    if not pretrainable_parts(method):
        yield from ((clone(method), 0.0) for _ in wanted)
        return
    if not all(wanted):
        raise ValueError(
            "It learns from other people, but there is only one person (by subject and source)."
        )
    sources = [Source(lender) for lender in lenders]
    lent = [[sources[k] for k in loan] for loan in wanted]
    started = time.perf_counter()
    if hasattr(method, "borrow_many"):
        models = clone(method).borrow_many(lent)
        seconds = (time.perf_counter() - started) / len(lent)
        yield from ((model, seconds) for model in models)
        return
    for others in lent:
        started = time.perf_counter()
        yield pretrain_on(clone(method), others), time.perf_counter() - started


def _name(person: Trials) -> tuple[str, str]:
    return person.source, str(person.metadata["subject"].iloc[0])
