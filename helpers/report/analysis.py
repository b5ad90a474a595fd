"""What is found in one person's trials (`Findings`), and in everyone's together (`Group`)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from helpers.data.trials import Span
from helpers.report.confounds import RUN, Control, check_confounds, pooled_control
from helpers.report.curve import Curve, learning_curve, pooled_curve
from helpers.report.days import ONE_DAY, Drift, check_drift, pooled_drift
from helpers.report.decoders import decoder_for
from helpers.report.decoding import Result, decode, pooled
from helpers.report.design import Design, make_design
from helpers.report.over_time import Elsewhere, look_elsewhere, pooled_elsewhere, span_of
from helpers.report.plan import ALPHA, Plan
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.people import Person
from helpers.report.reading.refusal import InputError, counted

STEPS = ("permutation test", "learning curve", "controls", "decoding over time", "drift")


@dataclass(kw_only=True)
class Evidence:
    """The main `result` and the checks on it. `skipped` says why a control is absent."""

    plan: Plan
    classes: list[str]
    source: str
    band: Span
    window: Span
    result: Result | None = None
    curve: Curve | None = None
    controls: dict[str, Control] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    elsewhere: Elsewhere = field(default_factory=lambda: Elsewhere({}, {}))
    drift: Drift | str = ONE_DAY

    @property
    def chance(self) -> float:
        """The balanced accuracy of guessing, or of always naming one class."""
        return 1 / len(self.classes)

    @property
    def p_value(self) -> float:
        """The permutation p-value, or NaN where there can be no fair test."""
        return np.nan if self.result is None else self.result.p_value

    @property
    def tested(self) -> bool:
        """Whether there was a fair test."""
        return bool(np.isfinite(self.p_value))

    @property
    def significant(self) -> bool:
        """Whether the main result is above chance."""
        return self.result is not None and self.passes(self.result)

    def passes(self, result: Result) -> bool:
        """Whether `result` beats its shuffles, and guessing."""
        return result.p_value <= ALPHA and result.score.accuracy > self.chance


@dataclass(kw_only=True)
class Findings(Evidence):
    """One person's results, without their signal. A `design` that is a string is a refusal."""

    subject: object
    y: np.ndarray
    ch_names: list[str]
    sfreq: float
    sources: pd.DataFrame
    notes: list[Note]
    design: Design | str


@dataclass(kw_only=True)
class Group(Evidence):
    """The results of the `people` who could be tested, pooled. Each person counts once."""

    people: list[Findings]

    @property
    def generalises(self) -> bool:
        """Whether the result also holds from one person to the next, and so for people like them."""
        return self.significant and self.result is not None and self.result.score.low > self.chance


def analyse(person: Person, plan: Plan, announce: Callable[[str], None]) -> Findings:
    """Run the test and every check that the data support, and `announce` each of the `STEPS`."""
    found, trials = run_main_test(person, plan, announce), person.trials
    if found.tested and isinstance(design := found.design, Design):
        announce(STEPS[1])
        found.curve = learning_curve(trials, design, plan.effect)
        announce(STEPS[2])
        found.controls, found.skipped = check_confounds(person, design, plan)
        announce(STEPS[3])
        found.elsewhere = look_elsewhere(person, design, plan)
        announce(STEPS[4])
        found.drift = check_drift(trials, design, plan.effect)
    return found


def run_main_test(person: Person, plan: Plan, announce: Callable[[str], None]) -> Findings:
    """The design and the planned test, with none of the checks."""
    trials = person.trials
    try:
        design: Design | str = make_design(trials)
    except InputError as error:
        design = str(error)
    found = Findings(
        plan=plan,
        classes=list(trials.classes),
        source=trials.source,
        band=trials.band or plan.band,
        window=span_of(trials),
        subject=person.subject,
        y=trials.y if isinstance(design, str) else design.y,
        ch_names=list(trials.ch_names),
        sfreq=trials.sfreq,
        sources=person.sources,
        notes=list(person.notes),
        design=design,
    )
    if lost := len(trials) - len(found.y):
        text = f"Left out {counted(lost, 'trial')} whose window overlaps the block before."
        found.notes.append(Note(Kind.LOST_TRIALS, text, count=lost))
    if isinstance(design, Design) and design.scorable:
        announce(STEPS[0])
        model, scoring = decoder_for(plan.effect, trials), plan.effect.scoring
        found.result = decode(
            model, trials, design, scoring, plan.n_permutations, plan.random_state
        )
    return found


def pool(everyone: Sequence[Findings]) -> Group | None:
    """The group result, or None where fewer than two people could be tested."""
    people = [found for found in everyone if found.tested]
    if len(people) < 2:
        return None
    first = people[0]
    had = {name: [f.controls[name] for f in people if name in f.controls] for name in RUN}
    curves = [found.curve for found in people if found.curve]
    drifts = [found.drift for found in people if isinstance(found.drift, Drift)]
    return Group(
        plan=first.plan,
        classes=first.classes,
        source=first.source,
        band=first.band,
        window=first.window,
        people=people,
        result=pooled([found.result for found in people if found.result]),
        curve=pooled_curve(curves) if curves else None,
        controls={name: pooled_control(own) for name, own in had.items() if own},
        skipped={name: first.skipped[name] for name, own in had.items() if not own},
        elsewhere=pooled_elsewhere([found.elsewhere for found in people]),
        drift=pooled_drift(drifts) if drifts else first.drift,
    )
