"""`Verdict`: the findings in plain words, for one person or many."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import stats

from helpers.data.trials import SIMULATED
from helpers.evaluation.significance import people_needed
from helpers.report import cautions as wary
from helpers.report.analysis import Evidence, Findings, Group
from helpers.report.cautions import Caution
from helpers.report.days import SAME, Drift
from helpers.report.decoding import Result
from helpers.report.design import Design
from helpers.report.over_time import Lead
from helpers.report.plan import ALPHA, EVOKED, RHYTHMS
from helpers.report.reading.notes import Note
from helpers.report.words import hertz, numbers, p_text, points, printable, seconds, see_lesson

CEILING = 0.95
LEVEL = 0.03  # a gain below this is not worth the labels
WORTH_FINDING = 0.1  # above chance; plans rest on this, since an unresolved score is mostly noise
POWER = 0.8
FEWEST_PEOPLE = 5  # below this, their spread is too uncertain to plan a study on


@dataclass
class Verdict:
    """The `headline`, what qualifies it, what else was found, and what to do next.

    On several people there is also the `count` of those who pass, and a line for each.
    """

    headline: str
    cautions: list[Caution] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    count: str = ""
    people: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)

    @property
    def next_steps(self) -> list[str]:
        """The cautions' advice and the verdict's own, each once."""
        advice = [wary.ADVICE[topic] for topic, _ in self.cautions if topic in wary.ADVICE]
        return list(dict.fromkeys(advice + self.steps))

    def __str__(self) -> str:
        warnings = [f"- {c.topic.capitalize()}: {c.text}" for c in self.cautions]
        steps = [f"- {step}" for step in self.next_steps]
        blocks = [
            [self.headline, self.count] if self.count else [self.headline],
            warnings and ["Be careful:", *warnings],
            self.findings,
            self.people,
            steps and ["What to do next:", *steps],
        ]
        return "\n\n".join("\n".join(map(printable, lines)) for lines in blocks if lines)


def overall_verdict(
    everyone: Sequence[Findings], group: Group | None, notes: Sequence[Note]
) -> Verdict:
    """The verdict on the study, whose `notes` tell of the people and files that were left out."""
    verdict = person_verdict(everyone[0]) if len(everyone) == 1 else _on_many(everyone, group)
    verdict.cautions += wary.note_cautions(notes)
    verdict.findings += [note.text for note in notes if not note.warns]
    if any(found.source == SIMULATED for found in everyone):
        verdict.headline = f"Simulated data. {verdict.headline}"
    return verdict


def person_verdict(found: Findings) -> Verdict:
    """The verdict on one person."""
    verdict = Verdict(headline(found), wary.person_cautions(found))
    if isinstance(found.design, str):
        return verdict
    if not found.tested:
        stretches = np.bincount(found.y[np.r_[True, np.diff(found.y) != 0]])
        if alone := [repr(c) for c, n in zip(found.classes, stretches, strict=True) if n == 1]:
            verdict.findings.append(f"All trials of {' and of '.join(alone)} come in one stretch.")
        verdict.steps.append(
            f"Record the classes in a shuffled order, mixed within every run. {see_lesson(2)}"
        )
    elif found.significant:
        _add_curve(verdict, found)
    elif not _add_null(verdict, found):
        verdict.steps.append(_after_nothing(found, found.design))
    _add_drift(verdict, found)
    return verdict


def outcome(found: Findings) -> str:
    """The verdict in a few words."""
    if isinstance(found.design, str):
        return "not analysed"
    if not found.tested:
        return "cannot tell"
    return "above chance" if found.significant else "not resolved from chance"


def headline(found: Findings) -> str:
    """One person's verdict with its evidence."""
    if isinstance(found.design, str):
        return found.design
    if found.result is None or not found.tested:
        return (
            "This design cannot tell the classes from slow drift: they come in too few stretches "
            "or runs, or in an order that follows time, so no accuracy would be evidence."
        )
    return (
        f"{outcome(found).capitalize()}{_doubt(found)}: balanced accuracy {found.result.score} on "
        f"{len(found.y)} trials, where guessing gives {found.chance:.0%}; "
        f"{_test(found, found.result)}."
    )


def curve_sentence(found: Evidence) -> str:
    """Whether the learning curve is still rising."""
    if found.curve is None or found.result is None:
        return "A learning curve needs 4 trials of each class, whichever part is held out."
    if found.result.score.accuracy >= CEILING:
        reading = "With all labels, little room is left to improve"
    elif found.curve.gain.low > 0:
        reading = "The learning curve is still rising, so more labels should help"
    elif found.curve.gain.high < LEVEL:
        reading = "The learning curve has levelled off"
    else:
        reading = "Whether more labels would help is not resolved"
    half = f"{'about ' * isinstance(found, Group)}{found.curve.half} labels a class"
    return (
        f"{reading}: going from {half} to all changes the accuracy by {points(found.curve.gain)}."
    )


def lead_sentences(found: Evidence) -> list[str]:
    """What stands out beside a planned analysis that found nothing."""
    if found.significant:
        return []
    return [
        f"A lead, to confirm on new data: the {lead.look.effect.name} at {hertz(lead.look.band)} "
        f"and {seconds(lead.look.window)} scored {lead.result.score.accuracy:.0%} "
        f"({p_text(lead.p_value)}, corrected for every window and pipeline tried)."
        for lead in found.elsewhere.leads()
    ]


def _on_many(everyone: Sequence[Findings], group: Group | None) -> Verdict:
    lines = []
    for found in everyone:
        topics = ", ".join(caution.topic for caution in wary.person_cautions(found))
        lines.append(
            f"Subject {found.subject}: {headline(found)}{f' Be careful of: {topics}.' * bool(topics)}"
        )
    verdict = Verdict("", wary.group_cautions(group, everyone), people=lines)
    if group is None or group.result is None:
        tested = [found for found in everyone if found.tested]
        own = person_verdict((tested or everyone)[0])
        verdict.headline = (
            f"{'Only one' if tested else 'None'} of the {len(everyone)} people could be tested, so "
            "there is no group result."
        )
        verdict.findings, verdict.steps = own.findings if tested else [], own.steps
        return verdict

    n, passing = len(group.people), sum(found.significant for found in group.people)
    # Some people pass by luck, so the count gets a test of its own.
    p_value = stats.binom.sf(passing - 1, n, ALPHA)
    reading = "Not resolved from chance as a group"
    if group.generalises:
        reading = "Above chance as a group"
    elif group.significant:
        reading = "Above chance in these people, but not resolved for people in general"
    verdict.headline = (
        f"{reading}{_doubt(group)}: mean "
        f"balanced accuracy {group.result.score} over {n} people, where guessing gives "
        f"{group.chance:.0%}."
    )
    verdict.count = (
        f"{passing} of {n} people tested pass at the {ALPHA:.0%} level, "
        f"{'more than' if p_value <= ALPHA else 'no more than'} luck gives among so many "
        f"({p_text(p_value)})."
    )
    if group.generalises:
        _add_curve(verdict, group)
        verdict.findings.append(_people_needed(group))
    elif group.significant:
        _add_curve(verdict, group)
        verdict.steps.append(_people_needed(group))
    elif not _add_null(verdict, group):
        verdict.steps.append(_people_needed(group))
    _add_drift(verdict, group)
    return verdict


def _doubt(found: Evidence) -> str:
    return ", though the eyes may explain it" * wary.rests_on_the_eyes(found)


def _test(found: Evidence, result: Result) -> str:
    auc = f"AUC {result.statistic:.2f}, " if found.plan.effect is EVOKED else ""
    return auc + p_text(result.p_value)


def _add_curve(verdict: Verdict, found: Evidence) -> None:
    if wary.rests_on_the_eyes(found):  # more labels would only teach the decoder the eyes
        return
    if found.curve is None or found.result is None:
        verdict.steps.append(f"Record more trials: these are too few for a curve. {see_lesson(1)}")
        return
    verdict.findings.append(curve_sentence(found))
    if found.result.score.accuracy < CEILING and found.curve.gain.high >= LEVEL:
        rising = found.curve.gain.low > 0
        step = "Record more labels, or" if rising else "Before recording more labels,"
        verdict.steps.append(
            f"{step} borrow other people's trials with helpers.calibrate. {see_lesson(4)}"
            if found.plan.effect is RHYTHMS
            else f"Record more trials to see where the curve levels off. {see_lesson(1)}"
        )
    else:
        verdict.steps.append(f"Test the same decoder on a new day. {see_lesson(5)}")


def _add_drift(verdict: Verdict, found: Evidence) -> None:
    if isinstance(found.drift, Drift) and found.drift.loss.low <= 0:
        scope = " over everyone" * isinstance(found, Group)
        verdict.findings.append(
            f"Drift is not resolved{scope}. {wary.drift_sentences(found.drift)}"
        )


def _add_null(verdict: Verdict, found: Evidence) -> bool:
    """Say what was looked for and what was not, and follow a lead. Returns whether there is one."""
    looks = [f"the {look.effect.name} at {seconds(look.window)}" for look in found.elsewhere.others]
    if windows := [look.window for look in found.elsewhere.after_cue]:
        n_trials = min(result.n_trials for result in found.elsewhere.windows.values())
        span = seconds((windows[0][0], windows[-1][1]))
        looks.insert(0, f"short windows from {span} ({n_trials} trials)")
    tried = {found.plan.effect, *(look.effect for look in found.elsewhere.others)}
    end = max([found.window, *windows], key=lambda window: window[1])
    untried = [
        "other bands",
        f"times after {numbers(end)[1]} s",
        "effects too small for these data",
    ]
    untried[:0] = [
        f"the {other.name}{' (--evoked)' * (other is EVOKED)}"
        for other in (RHYTHMS, EVOKED)
        if other not in tried
    ]
    leads = found.elsewhere.leads()
    verdict.findings.append(
        f"That does not rule an effect out. The test looked at the {found.plan.effect.name} at "
        f"{hertz(found.band)} and {seconds(found.window)}. "
        + f"Nothing stands out in {' or in '.join(looks)}, either. " * bool(looks and not leads)
        + f"Not looked for: {', '.join(untried[:-1])} and {untried[-1]}."
    )
    verdict.findings += lead_sentences(found)
    if leads:
        ocular = set(wary.suspect_controls(found)) & {wary.EYES, wary.FRONTAL}
        verdict.steps.append(
            "The lead may come from the eyes. "
            * bool(ocular)
            + f"Test the lead on a new recording, with {_options(leads[0])}. On this one it was "
            f"chosen after looking, so a p-value would flatter it. {see_lesson(3)}"
        )
    if hidden := _hidden_by_drift(found):
        verdict.steps.append(
            "Run the report on each day alone. A day's own decoder does well, so drift may have "
            f"hidden the effect from a test that mixes the days. {see_lesson(5)}"
        )
    return bool(leads) or hidden


def _hidden_by_drift(found: Evidence) -> bool:
    if isinstance(found, Group):
        return any(map(_hidden_by_drift, found.people))
    drift = found.drift
    return isinstance(drift, Drift) and drift.loss.low > 0 and drift.scores[SAME].low > found.chance


def _options(lead: Lead) -> str:
    effect, band, window = lead.look
    options = ["--evoked"] * (effect is EVOKED)
    options += ["--band", *numbers(band)] * (band != effect.band)
    options += ["--window", *numbers(window)] * (window != effect.window)
    return " ".join(options) or "the default options"


def _after_nothing(found: Findings, design: Design) -> str:
    """Whether an accuracy worth finding would have been found, and if not, what that would take."""
    if found.plan.effect is RHYTHMS and design.n_overlapping > len(found.y) / 2:
        return (
            "The cues come faster than the window, so each trial holds its neighbours too. Shorten "
            f"--window, or use --evoked for a response such as the P300. {see_lesson(3)}"
        )
    chance, worth = found.chance, found.chance + WORTH_FINDING
    spread = stats.norm.ppf([1 - ALPHA, POWER]) @ np.sqrt([p * (1 - p) for p in (chance, worth)])
    needed = (spread / WORTH_FINDING) ** 2 * len(found.y) / design.n_independent
    if needed <= len(found.y):
        return (
            f"Check the events, the electrodes and the task before recording more: a true accuracy "
            f"of {worth:.0%} would have shown at least four times in five. {see_lesson(3)}"
        )
    return (
        f"To show a true accuracy of {worth:.0%} four times in five, plan a new recording of "
        f"roughly {10 * math.ceil(needed / 10)} trials. {see_lesson(3)}"
    )


def _people_needed(group: Group) -> str:
    assert group.result is not None
    # A few people can agree by luck, but never truly better than their own scores are known.
    noise = np.mean(
        [own.result.score.high - own.result.score.low for own in group.people if own.result]
    )
    spread = float(max(np.std(group.result.each, ddof=1), noise / (2 * stats.norm.ppf(0.975))))
    small, low = group.chance + WORTH_FINDING / 2, group.result.score.low
    text = (
        f"People differ by about {100 * spread:.0f} points (standard deviation). To be resolved four "
        f"times in five, a true mean of {small:.0%} would need about "
        f"{people_needed(small - group.chance, spread)} people"
    )
    if group.generalises and low > small + 0.01:
        needed = people_needed(low - group.chance, spread)
        text += f"; one of {low:.0%}, the low end of this result, would need {needed}"
    elif not group.generalises and (seen := group.result.score.accuracy) > small + 0.01:
        text += (
            f"; one of {seen:.0%}, as here, would need {people_needed(seen - group.chance, spread)}"
        )
    rough = " So few people make that a rough guide." * (len(group.people) < FEWEST_PEOPLE)
    return f"{text}.{rough} {see_lesson(3)}"
