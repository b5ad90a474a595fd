"""Decoding in other windows and with the other pipeline, and the leads that come of it."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from helpers.data.trials import Span, Trials
from helpers.evaluation.significance import holm
from helpers.report.decoders import decoder_for
from helpers.report.decoding import Result, best_of, decode, pooled
from helpers.report.design import Design
from helpers.report.plan import ALPHA, EVOKED, RHYTHMS, Effect, Plan
from helpers.report.reading.people import Person

N_PERMUTATIONS = 499
MAX_WINDOWS = 22
WORK = 6e5  # trials × channels² in each window
MANY_CHANNELS = 32  # beyond which each window is so slow that they do not overlap
LEAST_TRIALS = 120
MOST_TRIALS = 1500
FILTER_SECONDS = 0.5  # kept on either side of what is decoded, for the filter to settle
SLACK_SECONDS = 0.02  # a window's ends fall on samples


class Look(NamedTuple):
    """An analysis in a band and a window."""

    effect: Effect
    band: Span
    window: Span


class Lead(NamedTuple):
    """A look that was not planned and stands out. Its `p_value` allows for all the looks."""

    look: Look
    result: Result
    p_value: float


@dataclass(frozen=True)
class Elsewhere:
    """The planned analysis in sliding `windows`, and the `others` at their own defaults."""

    windows: Mapping[Look, Result]
    others: Mapping[Look, Result]

    @property
    def after_cue(self) -> dict[Look, Result]:
        """The windows in which a class could fairly show."""
        return {look: result for look, result in self.windows.items() if look.window[0] >= 0}

    def leads(self) -> list[Lead]:
        """What stands out, the strongest first. On noise there is one 5% of the time at most."""
        found = [Lead(look, result, result.p_value) for look, result in self.others.items()]
        if windows := self.after_cue:
            look, p_value = best_of(windows)
            found.append(Lead(look, windows[look], p_value))
        corrected = holm([lead.p_value for lead in found]).tolist() if found else []
        leads = [lead._replace(p_value=p) for lead, p in zip(found, corrected, strict=True)]
        return sorted(
            (lead for lead in leads if lead.p_value <= ALPHA),
            key=lambda lead: -lead.result.score.accuracy,
        )


def look_elsewhere(person: Person, design: Design, plan: Plan) -> Elsewhere:
    """Decode in each window from before the cue up to the next, and with each fixed analysis."""
    (start, stop), (first, last) = span_of(person.trials), span_of(person.wide)
    last = max(stop, min(last, person.trials.pace or np.inf))
    # Where most trials are unsound before or after the window, that side is left out.
    lead, tail = (person.wide.metadata[side].to_numpy(bool) for side in ("lead", "tail"))
    reach = (first if lead.mean() > 0.5 else start), (last if tail.mean() > 0.5 else stop)

    def decode_in(looks: list[Look], n_trials: float) -> dict[Look, Result]:
        effect, band, _ = looks[0]
        begin, end = looks[0].window[0], looks[-1].window[1]
        early, late = begin < start - SLACK_SECONDS, end > stop + SLACK_SECONDS
        own = design.only((lead | (not early)) & (tail | (not late))).at_most(n_trials)
        around = crop_to(person.wide, (begin - FILTER_SECONDS, end + FILTER_SECONDS))
        trials, own = own.folded(around).filter(band), own.on_its_own()
        parts = ((look, crop_to(trials, look.window)) for look in looks)
        return {
            look: decode(decoder_for(effect, part), part, own, effect.scoring, N_PERMUTATIONS)
            for look, part in parts
        }

    affordable = np.clip(WORK / len(person.trials.ch_names) ** 2, LEAST_TRIALS, MOST_TRIALS)
    spans = sliding_windows(reach, plan.effect.slice_seconds)
    if len(person.trials.ch_names) > MANY_CHANNELS:
        spans = [span for span in spans if round(2 * span[0] / (span[1] - span[0])) % 2 == 0]
    windows: dict[Look, Result] = {}
    others: dict[Look, Result] = {}
    # Trials that came filtered or cut short allow only some looks; the verdict names those made.
    with contextlib.suppress(ValueError):
        if spans:
            windows = decode_in([Look(plan.effect, plan.band, s) for s in spans], affordable)
    for effect in (RHYTHMS, EVOKED):
        begin, end = _within(effect.window, reach)
        look = Look(effect, effect.band, (round(begin, 1), round(end, 1)))
        planned = look[:2] == (plan.effect, plan.band) and np.allclose(
            look.window, (start, stop), atol=SLACK_SECONDS
        )
        in_band = person.wide.band is None or person.wide.band[0] <= effect.band[0]
        if in_band and not planned and end - begin >= effect.slice_seconds:
            with contextlib.suppress(ValueError):
                others |= decode_in([look], MOST_TRIALS if effect is EVOKED else 3 * affordable)
    return Elsewhere(windows, others)


def pooled_elsewhere(people: Sequence[Elsewhere]) -> Elsewhere:
    """Several people's looks as one, over those that all of them have."""

    def shared(parts: list[Mapping[Look, Result]]) -> dict[Look, Result]:
        looks = [look for look in parts[0] if all(look in own for own in parts)]
        return {look: pooled([own[look] for own in parts]) for look in looks}

    return Elsewhere(shared([own.windows for own in people]), shared([o.others for o in people]))


def sliding_windows(span: Span, seconds: float) -> list[Span]:
    """Windows within `span` that overlap by half, of which one begins at the cue."""
    seconds *= np.ceil((span[1] - span[0]) / (MAX_WINDOWS * seconds / 2) - 0.1).clip(1)
    step = seconds / 2
    first, last = np.ceil((span[0] - SLACK_SECONDS) / step), (span[1] + SLACK_SECONDS) // step
    return [
        (round(float(k * step), 3), round(float(k * step + seconds), 3))
        for k in range(int(first), int(last) - 1)
    ]


def span_of(trials: Trials) -> Span:
    """The times of the first and the last sample."""
    return float(trials.times[0]), float(trials.times[-1])


def crop_to(trials: Trials, window: Span) -> Trials:
    """As much of `window` as the trials hold."""
    return trials.crop(*_within(window, span_of(trials)))


def _within(window: Span, reach: Span) -> Span:
    return max(window[0], reach[0]), min(window[1], reach[1])
