"""Confound controls: score a decoder where the effect it claims to read should not be."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import pandas as pd
from sklearn.base import BaseEstimator, clone

from helpers.data.channels import channel_key
from helpers.data.trials import Span, Trials
from helpers.evaluation.control_views import (
    BEFORE,
    CONTROLS,
    EYES,
    FRONTAL,
    LATE,
    ORDER,
    REFERENCE,
    WITHOUT_EYES,
    Analysis,
    UnsupportedError,
)
from helpers.evaluation.loop import evaluate
from helpers.evaluation.results import person_scores
from helpers.evaluation.splits import Budget
from helpers.progress import progress as progress_bar

__all__ = [
    "BEFORE",
    "CONTROLS",
    "EYES",
    "FRONTAL",
    "LATE",
    "ORDER",
    "REFERENCE",
    "WITHOUT_EYES",
    "Controls",
    "UnsupportedError",
    "run_controls",
    "score_controls",
]
T = TypeVar("T")
MU_AND_BETA = (8.0, 32.0)
OWN_DECODERS = {EYES: "Slow voltage", ORDER: "Previous label"}


@dataclass(frozen=True)
class Controls:
    """What `run_controls` found.

    Attributes
    ----------
    results : DataFrame
        The table of `evaluate` with a ``control`` column; empty if every control was skipped.
    skipped : dict
        For each control that the data cannot support, a sentence that says why.
    """

    results: pd.DataFrame
    skipped: dict[str, str]

    def scores(
        self, control: str, method: str | None = None, scoring: str = "balanced_accuracy"
    ) -> pd.Series:
        """Each person's score under a control. Name the `method` where there are several."""
        if control in self.skipped:
            raise ValueError(f"{control} was skipped. {self.skipped[control]}")
        chosen = self.results[self.results["control"] == control]
        methods = chosen["method"].unique().tolist()
        if not (method in methods or (method is None and len(methods) == 1)):
            raise ValueError(f"{control!r} has results for the methods {methods}, got {method!r}.")
        return person_scores(chosen, method or methods[0], chosen["budget"].iloc[0], scoring)


def run_controls(
    methods: Mapping[str, BaseEstimator],
    trials: Trials,
    budget: Budget = "all",
    *,
    band: Span | Literal["auto"] | None = "auto",
    window: Span | None = None,
    eog: Trials | None = None,
    only: Iterable[str] = tuple(CONTROLS),
    progress: bool = True,
    **settings: Any,
) -> Controls:
    """Train and score `methods` afresh under each control, on the splits of `evaluate`.

    The controls of the eyes and of label order test the recording, not a method. They bring
    decoders of their own, and use all labels.

    Parameters
    ----------
    methods : dict
        As for `evaluate`. One that picks its channels must have a ``channels`` parameter, through
        which the frontal control hands it the frontal ones.
    trials : Trials
        Best unfiltered and from before the cue: ``load_physionet(band=None, window=(-2, 3))``.
        Each control cuts its window first and filters second, so nothing smears in from outside.
    budget : int or "all"
        Labels a class.
    band : (low, high), None or "auto"
        The Hz of the analysis under test; None for no filter. By default it is the band that the
        trials declare, or mu and beta (8-32 Hz) if they are unfiltered. Nothing is filtered twice.
    window : (start, stop), optional
        The seconds of the analysis under test; by default, all that follows the cue.
    eog : Trials, optional
        The EOG channels of the same trials. Those of `trials` with EOG in their name count too.
    only : iterable of str
        The controls to run, out of the keys of `CONTROLS`.
    progress : bool
        Show a progress bar.
    **settings
        For `evaluate`, such as ``protocol`` or ``n_jobs``.

    Returns
    -------
    Controls
        ``scores(control)`` gives each person's balanced accuracy, ``results`` the whole table, and
        ``skipped`` the reason for each control that these trials cannot support.

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(2).pick(["F7", "F8", "C3", "C4"])
    >>> found = helpers.run_controls({"Power": helpers.bandpower_decoder(trials.sfreq)}, trials)
    >>> found.scores("Frontal channels alone").index.tolist()
    [1, 2]
    >>> found.skipped["Before the cue"]
    'It needs 1 s before the cue, and the trials begin at 0 s.'
    """
    if settings.get("sources") is not None:
        raise ValueError("The controls must see the lenders as they see trials: leave out sources.")

    def score(control: str, view: Trials, decoder: BaseEstimator | None) -> pd.DataFrame:
        if decoder is None:
            chosen = {name: _on_channels(m, view, control) for name, m in methods.items()}
            return evaluate(chosen, view, [budget], progress=False, **settings)
        own = {OWN_DECODERS[control]: decoder}
        return evaluate(own, view, ["all"], progress=False, **settings)

    tables, skipped = score_controls(score, trials, band, window, eog, only, progress)
    rows = [table.assign(control=control) for control, table in tables.items()]
    nothing = pd.DataFrame(columns=["control", "method", "subject"])
    return Controls(pd.concat(rows, ignore_index=True) if rows else nothing, skipped)


def score_controls(
    score: Callable[[str, Trials, BaseEstimator | None], T],
    trials: Trials,
    band: Span | Literal["auto"] | None = "auto",
    window: Span | None = None,
    eog: Trials | None = None,
    only: Iterable[str] = tuple(CONTROLS),
    progress: bool = False,
) -> tuple[dict[str, T], dict[str, str]]:
    """``score(control, view, decoder)`` for each control, and the reason for each that is skipped.

    `decoder` is None where the control tests the caller's own. The rest is as in `run_controls`.
    """
    only = [only] if isinstance(only, str) else list(dict.fromkeys(only))
    if unknown := [name for name in only if name not in CONTROLS]:
        raise ValueError(f"The controls are {list(CONTROLS)}, got {unknown}.")
    if eog is not None and any(
        mine.shape != its.shape or (mine != its).any()
        for mine, its in [(trials.y, eog.y), (trials.times, eog.times)]
    ):
        raise ValueError(f"eog must hold the same trials and times as {trials!r}, got {eog!r}.")
    if isinstance(band, str) and band == "auto":
        band = trials.band or MU_AND_BETA
    window = window or (max(trials.tmin, 0.0), float(trials.times[-1]))
    analysis = Analysis(trials, band, window, eog)
    found, skipped = {}, {}
    for name in progress_bar(only, "Controls", disable=not progress):
        _, view, decoder = CONTROLS[name]
        try:
            found[name] = score(name, view(analysis), decoder(trials.sfreq) if decoder else None)
        except UnsupportedError as error:
            skipped[name] = str(error)
    return found, skipped


def _on_channels(method: BaseEstimator, view: Trials, control: str) -> BaseEstimator:
    """A copy of `method` whose ``channels`` are among those that the control leaves."""
    method = clone(method)
    for name, channels in method.get_params().items():
        if name.split("__")[-1] != "channels":
            continue
        if control == FRONTAL:
            method.set_params(**{name: view.ch_names})
        elif isinstance(channels, list | tuple) and control == WITHOUT_EYES:
            left = set(map(channel_key, view.ch_names))
            method.set_params(**{name: [c for c in channels if channel_key(c) in left]})
    return method
