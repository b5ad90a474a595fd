"""`make_report`: from recordings to a verdict, results.csv and report.html."""

from __future__ import annotations

import numbers
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from helpers.data.cache import atomic_path
from helpers.data.trials import Trials
from helpers.progress import progress as progress_bar
from helpers.report.analysis import STEPS, Findings, Group, analyse, pool
from helpers.report.plan import EVOKED, N_PERMUTATIONS, PERMUTATION_LIMITS, RHYTHMS, Plan
from helpers.report.reading.options import ReadOptions
from helpers.report.reading.refusal import InputError
from helpers.report.reading.study import Study, open_study
from helpers.report.table import results_table, write_table
from helpers.report.verdict import overall_verdict

OUTPUTS = ("report.html", "results.csv")


@dataclass(frozen=True)
class Report:
    """What `make_report` found.

    Attributes
    ----------
    verdict : str
        In plain words, as the command prints it.
    results : DataFrame
        A row a person, as in results.csv.
    people : list of Findings
        Each person's scores, controls, curve and notes.
    group : Group or None
        The same, pooled, where two or more people could be tested.
    """

    verdict: str
    results: pd.DataFrame = field(repr=False)
    people: list[Findings] = field(repr=False)
    group: Group | None = field(repr=False)


def make_report(
    data: Any,
    classes: Sequence[str | int] | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    evoked: bool = False,
    band: Sequence[float] | None = None,
    window: Sequence[float] | None = None,
    n_permutations: int = N_PERMUTATIONS,
    random_state: int = 0,
    progress: bool = False,
    **reading: Any,
) -> Report:
    """Test whether the classes can be decoded, and run the course's checks on the result.

    Parameters
    ----------
    data : path, Trials, mne.io.Raw or mne.Epochs, or a list of paths, Raw or Epochs
        One person's runs in time order, a BIDS folder, or trials in time order. Trials that are
        unfiltered and begin 1.5 s before the cue allow every control.
    classes : list of str, optional
        The events to tell apart. For `Trials` and `Epochs`, all of their classes by default.
    out : path, optional
        A folder for report.html and results.csv. Without it, nothing is written.
    evoked : bool
        Look for a response that is locked to the event, such as the P300, and not for a change in
        the rhythms.
    band : (low, high), optional
        In Hz: 8 to 32 by default, or 1 to 20 if `evoked`.
    window : (start, stop), optional
        Seconds after the event: 0 to 3 by default, or 0 to 0.8 if `evoked`, or as much of that as
        trials that are already cut hold.
    n_permutations, random_state : int
        The number of shuffles in the main test (99 to 9999), and their seed.
    progress : bool
        Show a progress bar.
    **reading
        The options of `helpers.read_trials`, such as ``sessions``, ``people`` or ``exclude_runs``.

    Returns
    -------
    Report
        Its ``verdict`` is text, and its ``results`` a table with a row a person.

    Raises
    ------
    InputError
        With one or two lines that name the cause. An earlier report in `out` is left whole.

    Examples
    --------
    >>> import helpers
    >>> from helpers.report import make_report
    >>> trials = helpers.simulate(1).pick(["C3", "Cz", "C4"])
    >>> report = make_report(trials, n_permutations=99)
    >>> report.verdict.startswith("Simulated data.")
    True
    >>> report.results[["subject", "n_trials", "n_channels"]]
       subject  n_trials  n_channels
    0        1        45           3
    """
    _check_shuffles(n_permutations, random_state)
    effect = EVOKED if evoked else RHYTHMS
    reading |= {"classes": classes, "window": window, "default_window": effect.window}
    reading["band"] = effect.band if band is None else band
    options = ReadOptions(**reading)
    # A late window of the user's gets as much after it as the default has.
    before, after = effect.context
    options = replace(options, context=(before, after + max(0, options.span[1] - effect.window[1])))
    plan = Plan(effect, options.band or effect.band, n_permutations, random_state)
    study = open_study(data, options)
    if out is not None:
        _check_out(out := Path(out).expanduser(), study.inputs)

    people = _analyse_everyone(study, plan, progress)
    group = pool(people)
    verdict = overall_verdict(people, group, study.notes)
    report = Report(str(verdict), results_table(people, group, study.notes), people, group)
    if out is not None:
        from helpers.report.page import build_page

        _write(build_page(verdict, people, group, study.notes), report.results, Path(out))
    return report


def demo_trials() -> Trials:
    """One simulated person on two days, unfiltered and from before the cue."""
    from helpers.data.simulation import simulate

    return simulate(1, 2, band=None, window=(-1.5, 3))


def _analyse_everyone(study: Study, plan: Plan, progress: bool) -> list[Findings]:
    people: list[Findings] = []
    with progress_bar(None, "reading", len(STEPS) * len(study.subjects), not progress) as bar:

        def announce(step: str) -> None:
            bar.set_description_str(step, refresh=False)
            bar.update(len(STEPS) * len(people) + STEPS.index(step) - bar.n)

        for person in study.people():
            people.append(analyse(person, plan, announce))
            del person  # the next one is read before the loop would let go of this one
    if all(isinstance(found.design, str) for found in people):
        causes = [note.text for note in people[0].notes if note.warns and note.count]
        raise InputError("\n".join([str(people[0].design), *causes[:1]]))
    return people


def _check_shuffles(n_permutations: int, random_state: int) -> None:
    least, most = PERMUTATION_LIMITS
    if not (isinstance(n_permutations, numbers.Integral) and least <= n_permutations <= most):
        raise InputError(f"--permutations must be {least} to {most}, got {n_permutations!r}.")
    if not (isinstance(random_state, numbers.Integral) and random_state >= 0):
        raise InputError(f"random_state must be a whole number from 0 up, got {random_state!r}.")


def _check_out(out: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before the work, a folder that cannot take the report."""
    try:
        nearest = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
        if not nearest.is_dir():
            raise InputError(f"--out must be a folder, and {nearest} is a file.")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"{nearest} cannot be written to. Choose another --out.")
        for target in (out / name for name in OUTPUTS):
            if target.is_dir():
                raise InputError(f"{target} is a folder. Choose another --out.")
            if target.exists() and any(target.samefile(path) for path in inputs):
                raise InputError(
                    f"The report would overwrite its input {target}. Choose another --out."
                )
    except OSError as error:
        raise InputError(f"Cannot write the report to {out}: {error.strerror}.") from error


def _write(page: str, results: pd.DataFrame, out: Path) -> None:
    try:
        with atomic_path(out / OUTPUTS[0]) as html, atomic_path(out / OUTPUTS[1]) as csv:
            html.write_text(page, "utf-8")
            write_table(results, csv)
    except OSError as error:
        raise InputError(f"Cannot write the report to {out}: {error.strerror}.") from error
