"""The library's controls under a person's own design, and when one of them is suspect."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from sklearn.pipeline import Pipeline

from helpers.data.trials import Span, Trials
from helpers.evaluation.control_views import UnsupportedError
from helpers.evaluation.controls import (
    BEFORE,
    EYES,
    FRONTAL,
    LATE,
    ORDER,
    WITHOUT_EYES,
    score_controls,
)
from helpers.evaluation.shuffles import Shuffle
from helpers.report.decoders import decoder_for, voltage_decoder
from helpers.report.decoding import Result, best_of, decode, pooled
from helpers.report.design import Design
from helpers.report.over_time import crop_to, sliding_windows, span_of
from helpers.report.plan import ALPHA, N_PERMUTATIONS, Plan
from helpers.report.reading.people import Person

CONFOUNDS = (EYES, FRONTAL, BEFORE)  # the parts of the recording that should be at chance
FOLLOW_UPS = (WITHOUT_EYES, LATE)  # in which the effect should remain
RUN = (*CONFOUNDS, ORDER, *FOLLOW_UPS)
SUSPECT = ALPHA / len(CONFOUNDS)
MORE_PERMUTATIONS = 9999
GLANCE_SECONDS = 1.0
WORK = 2e6  # trials × channels²; more would add time and little evidence
LEAST_TRIALS = 200


@dataclass(frozen=True)
class Control:
    """A control's result on its `channels`, and for the eyes on each second (`parts`) as well."""

    whole: Result
    channels: Sequence[str]
    parts: Mapping[Span, Result] = field(default_factory=dict)

    @property
    def _best(self) -> tuple[Span | None, float]:
        looks: list[tuple[Span | None, Result]] = [(None, self.whole), *self.parts.items()]
        return best_of(dict(looks))

    @property
    def p_value(self) -> float:
        """Of the whole or its best part, allowing for the choice."""
        return self._best[1]

    @property
    def peak(self) -> Span | None:
        """The part that stands out most, or None if the whole does."""
        return self._best[0]

    @property
    def suspect(self) -> bool:
        """Whether it beats its shuffles, allowing for the number of confounds."""
        return self.p_value <= SUSPECT

    @property
    def borderline(self) -> bool:
        """Whether it would be suspect if it were the only control."""
        return SUSPECT < self.p_value <= ALPHA


def check_confounds(
    person: Person, design: Design, plan: Plan
) -> tuple[dict[str, Control], dict[str, str]]:
    """The controls that the data support, and for each of the others a sentence on why not."""

    def score(name: str, view: Trials, decoder: Pipeline | None) -> Control:
        own = design.only(person.wide.metadata["lead"].to_numpy(bool)) if name == BEFORE else design
        own = own.at_most(max(LEAST_TRIALS, WORK / len(view.ch_names) ** 2))
        if name == ORDER:  # the fair shuffle keeps the very order that is in question here
            each = np.arange(len(own.y))
            own = replace(own, shuffle=Shuffle("freely", np.zeros_like(each), each))

        def test(part: Trials, n_permutations: int) -> Result:
            try:
                if decoder is None:
                    model, scoring = decoder_for(plan.effect, part), plan.effect.scoring
                else:
                    model, scoring = voltage_decoder(decoder[:-1], part), "balanced_accuracy"
                return decode(model, part, own, scoring, n_permutations)
            except ValueError as error:  # such as a trial that is flat here and not in the window
                raise UnsupportedError(str(error)) from error

        # A glance is brief, and the rest of a long window would bury it.
        parts = sliding_windows(span_of(view), GLANCE_SECONDS) if name == EYES else []
        parts = parts if len(parts) > 1 else []
        return _settled(
            lambda n: Control(
                test(view, n), view.ch_names, {span: test(crop_to(view, span), n) for span in parts}
            ),
            ALPHA if name in FOLLOW_UPS else SUSPECT,
        )

    window = span_of(person.trials)
    return score_controls(score, person.wide, plan.band, window, person.eog, only=RUN)


def pooled_control(people: Sequence[Control]) -> Control:
    """Several people's control as one, over the parts that all of them have."""
    shared = [span for span in people[0].parts if all(span in own.parts for own in people)]
    return Control(
        pooled([own.whole for own in people]),
        list(dict.fromkeys(name for own in people for name in own.channels)),
        {span: pooled([own.parts[span] for own in people]) for span in shared},
    )


def _settled(run: Callable[[int], Control], threshold: float) -> Control:
    """Shuffle ten times as often where other shuffles might have crossed the `threshold`.

    The number and the seed are never the user's, so a flag follows from the data alone.
    """
    control = run(N_PERMUTATIONS)
    error = np.sqrt(threshold * (1 - threshold) / N_PERMUTATIONS)
    return run(MORE_PERMUTATIONS) if abs(control.p_value - threshold) < 2.5 * error else control
