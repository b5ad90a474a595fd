"""The one evaluation loop: each person is new in turn, and every method gets the same splits."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from threadpoolctl import threadpool_limits

from helpers.data.cache import load_cached, store
from helpers.data.fingerprint import fingerprint
from helpers.data.trials import Trials
from helpers.evaluation import lending, splits
from helpers.evaluation.scoring import Row, score_person
from helpers.evaluation.splits import WITHIN_A_DAY, Budget, Split
from helpers.methods.borrower import borrows, pretrainable_parts
from helpers.progress import progress as progress_bar

SCORES = ["balanced_accuracy", "accuracy", "roc_auc", "n_correct"]
COLUMNS = [
    *["method", "subject", "session", "held_out", "split", "draw", "budget", *SCORES, "n_test"],
    *["n_balanced", "n_distinct", "n_labelled", "n_unlabelled", "minutes", "seconds"],
    *["setup_seconds", "takes", "borrows", "reason", "n_classes", "protocol", "source"],
]


@dataclass(frozen=True)
class _Case:
    """One new person: the trials that their splits point into, and whom they borrow from."""

    subject: Any
    trials: Trials
    splits: list[Split]
    loan: lending.Loan


def evaluate(
    methods: Mapping[str, BaseEstimator],
    trials: Trials,
    budgets: Iterable[Budget] = ("all",),
    protocol: Any = WITHIN_A_DAY,
    *,
    draws: int = 0,
    max_unlabelled: int | None = None,
    subjects: Iterable[Any] | None = None,
    sources: Trials | None = None,
    n_sources: int | None = None,
    people_folds: int | None = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    resume: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """Score methods on each person's held-out trials, at each number of labels a class.

    A method is any scikit-learn classifier of (trials, channels, times) arrays. It may also have:

    - ``takes``: what it takes from the new person, out of ``"labelled"`` (the default) and
      ``"unlabelled"``. It is given nothing else; the latter arrive as ``fit(X, y, unlabelled=)``.
    - ``pretrain(others)``: called before a new person, with everyone else's `Trials`.
    - ``min_labels``: the smallest budget at which it has rows. That is 1 unless it pretrains or
      takes no labels.
    - ``chooses_labels``: if true, every trial arrives unlabelled, with an oracle that reveals as
      many labels as the budget holds: ``fit(X, y, unlabelled=, oracle=)``. It must take both kinds.

    Test trials arrive shuffled, and a method whose answer for one depends on the rest is refused.

    Parameters
    ----------
    methods : dict of str to estimator
    trials : Trials
    budgets : iterable of int or "all"
        Labels a class: the first of each class among the trials that the protocol learns from.
    protocol : str or splitter
        ``"within a day"`` holds out each run, or each contiguous fifth of a day's only run, and
        learns from the rest of that day. ``"the next day"`` learns from each session and tests on
        the one after. ``"another day"`` holds out each session and learns from all the others,
        later ones too. A scikit-learn splitter is applied to each person, with runs as groups, and
        a MOABB splitter to everyone.
    draws : int
        Random draws of the labels to score beside the first ones, which are draw 0.
    max_unlabelled : int, optional
        Offer only this many further trials as unlabelled; all by default.
    subjects : iterable, optional
        Who is scored as the new person; everyone by default. The rest still lend their trials.
    sources : Trials, optional
        People to pretrain on in place of those in `trials`, such as another laboratory's.
    n_sources : int, optional
        Pretrain on this many of the other people, drawn at random.
    people_folds : int, optional
        Put the people in this many folds, each borrowing from the others, to pretrain less often.
    random_state : int
        Fixes the draws, and the order in which trials arrive.
    n_jobs : int, optional
        joblib workers. Scores do not depend on it.
    resume : bool
        Keep each person's scores in ``EEG_CACHE``, so that an interrupted sweep goes on. They are
        used only while the data, the settings and all code that the method reaches are unchanged.
    progress : bool
        Show a progress bar.

    Returns
    -------
    DataFrame
        One row for each method, person, split, draw and budget. ``minutes`` is the person's time at
        the trials' pace. Where a method cannot be fitted at a budget, that budget's scores are NaN
        and ``reason`` says why; if that holds at every budget, the error is raised.

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(3).pick(["C3", "Cz", "C4"])
    >>> results = helpers.evaluate({"Own": helpers.tangent_decoder()}, trials, [2, "all"])
    >>> len(results)  # 3 people, 3 runs, 2 budgets
    18
    """
    budgets = [budgets] if isinstance(budgets, str | Integral) else budgets
    budgets = list(dict.fromkeys(map(splits.as_budget, budgets)))
    _check(methods, trials, budgets)
    _check_counts(0, draws=draws, random_state=random_state, max_unlabelled=max_unlabelled or 0)
    _check_counts(1, n_sources=1 if n_sources is None else n_sources)
    _check_counts(2, people_folds=2 if people_folds is None else people_folds)
    subjects = [subjects] if isinstance(subjects, str | Integral) else subjects

    everyone = {subject: trials.person(subject) for subject in trials.subjects}
    chosen = everyone if subjects is None else dict.fromkeys(subjects)
    people = [everyone[s] if s in everyone else trials.person(s) for s in chosen]
    lenders = [*everyone.values()] if sources is None else lending.as_lenders(sources, trials)
    cases = []
    options: dict[str, Any] = {
        "draws": draws,
        "max_unlabelled": max_unlabelled,
        "random_state": random_state,
    }
    pooled = splits.folds(trials, protocol) if splits.is_moabb_splitter(protocol) else None
    for subject, loan in lending.loans(
        people, lenders, people_folds, n_sources, random_state
    ).items():
        own, folds = everyone[subject], protocol
        if pooled is not None:
            own, folds = splits.folds_of(subject, trials, pooled)
        cases.append(
            _Case(subject, own, [*splits.person_splits(own, budgets, folds, **options)], loan)
        )

    done = _sweep(methods, cases, lenders, n_jobs, resume)
    bar = progress_bar(done, "Evaluating", len(methods) * len(cases), disable=not progress)
    table = pd.DataFrame([row for rows in bar for row in rows], columns=COLUMNS)
    if table.empty:
        raise ValueError(f"Nothing to score: these methods need more labels than {budgets}.")
    mutual = lending.lend_to_each_other(people, lenders)
    tied = {name: mutual and borrows(method) for name, method in methods.items()}
    table = table.assign(borrows=table["method"].map(tied), source=trials.source)
    named = protocol if isinstance(protocol, str) else type(protocol).__name__
    return _blank_failed_budgets(table.assign(n_classes=len(trials.classes), protocol=named))


def _check(methods: Any, trials: Any, budgets: Sequence[Budget]) -> None:
    if not isinstance(methods, Mapping) or not methods:
        raise TypeError("methods must be a dict of names and estimators, such as {'Mine': model}.")
    if not isinstance(trials, Trials):
        raise TypeError(f"trials must be Trials, got {type(trials).__name__}.")
    if len(set(trials.y)) < 2 or not budgets:
        raise ValueError("There must be trials of two classes, and at least one budget.")


def _check_counts(least: int, **counts: Any) -> None:
    for name, count in counts.items():
        if not (isinstance(count, Integral) and int(count) >= least):
            raise ValueError(f"{name} must be a whole number of at least {least}, got {count!r}.")


def _sweep(
    methods: Mapping[str, BaseEstimator],
    cases: list[_Case],
    lenders: list[Trials],
    n_jobs: int | None,
    resume: bool,
) -> Iterator[list[Row]]:
    """The rows of each method and person in turn, from the cache, the workers or this process."""
    n_workers = joblib.effective_n_jobs(n_jobs)
    lent = fingerprint(lenders) if resume else None
    for name, method in methods.items():
        theirs = lenders if pretrainable_parts(method) else []
        code = lent and fingerprint(_score_cases, clone(method), theirs and lent)
        keys = {case.subject: code and fingerprint(code, case) for case in cases}
        kept = {subject: load_cached("sweeps", key) for subject, key in keys.items() if key}
        todo = [case for case in cases if not kept.get(case.subject)]
        if n_workers == 1:
            fresh = _score_cases(name, method, todo, theirs)
        else:
            parts = np.array_split(np.arange(len(todo)), n_workers)
            jobs = [(name, method, [todo[k] for k in part], theirs) for part in parts if len(part)]
            workers = joblib.Parallel(n_jobs, return_as="generator")
            fresh = (
                rows
                for part in workers(joblib.delayed(_listed)(*job) for job in jobs)
                for rows in part
            )
        for case in cases:
            if stored := kept.get(case.subject):
                rows = json.loads(stored["rows"].item())
            else:
                rows = next(fresh)
                if key := keys[case.subject]:
                    store("sweeps", key, {"rows": np.array(json.dumps(rows, default=_plain))})
            yield [row | {"method": name, "subject": case.subject} for row in rows]
        list(fresh)  # lets the workers close


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else str(value)


def _listed(*arguments: Any) -> list[list[Row]]:
    return list(_score_cases(*arguments))


def _score_cases(
    name: str, method: BaseEstimator, cases: list[_Case], lenders: list[Trials]
) -> Iterator[list[Row]]:
    last_use = {case.loan: case for case in cases}
    models, ready = lending.pretrained(method, lenders, list(last_use)), {}
    # The matrices are too small to gain from threads, and sums then round alike in every worker.
    with threadpool_limits(1):
        for case in cases:
            try:
                if case.loan not in ready:
                    ready[case.loan] = next(models)
                model, seconds = ready[case.loan]
                if case is last_use[case.loan]:
                    del ready[case.loan]
                rows = score_person(model, case.trials, case.splits)
            except Exception as error:
                error.add_note(f"The method was {name!r}, and the new person {case.subject}.")
                raise
            yield [row | {"setup_seconds": seconds} for row in rows]


def _blank_failed_budgets(table: pd.DataFrame) -> pd.DataFrame:
    """Blank a budget for everyone if it failed for anyone: those who remain are no fair sample."""
    reasons = table["reason"].astype(object)
    reasons = reasons.groupby([table["method"], table["budget"]], sort=False).transform("first")
    for name, own in reasons.groupby(table["method"]):
        if own.notna().all():
            raise ValueError(f"{name} failed for someone at every budget. {own.iloc[-1]}")
    blanked = {score: table[score].where(reasons.isna()) for score in SCORES}
    return table.assign(**blanked, reason=reasons.fillna("").astype(str))
