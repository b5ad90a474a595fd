"""`Caution`: whatever changes what one may claim. The verdict, page and table all list these."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from helpers.evaluation.controls import BEFORE, EYES, FRONTAL, LATE, ORDER, WITHOUT_EYES
from helpers.evaluation.statistics import estimate
from helpers.report.analysis import Evidence, Findings, Group
from helpers.report.confounds import CONFOUNDS, SUSPECT, Control
from helpers.report.days import ONE_DAY, PREVIOUS, RECENTRED, SAME, STALE, Drift
from helpers.report.plan import ALPHA, EVOKED
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.refusal import counted, listing
from helpers.report.words import hertz, p_text, points, seconds, see_lesson

SOURCES = {
    EYES: "slow voltage around the eyes",
    FRONTAL: "the frontal channels alone",
    BEFORE: "the time before the cue",
}
TOPICS = {EYES: "eyes", FRONTAL: "frontal channels", BEFORE: "before the cue"}
LABEL_ORDER, CUE, DRIFT = "label order", "first second only", "drift"
BORDERLINE, UNCHECKED, FILTERED = "borderline control", "missing control", "filtered already"
OCTAVES_LOST = 0.6  # at an edge of the band, beyond which a null result says little
STILL_EYES = (
    "Report the score without the eyes beside the main one. In new recordings, keep the gaze on "
    f"one point for every class, and record EOG. {see_lesson(6)}"
)
SHUFFLE = f"Draw the order of the cues at random, and leave a longer rest. {see_lesson(6)}"
ADVICE = {
    TOPICS[EYES]: STILL_EYES,
    TOPICS[FRONTAL]: STILL_EYES,
    TOPICS[BEFORE]: SHUFFLE,
    LABEL_ORDER: SHUFFLE,
    CUE: f"Report the score without the first second too, and use cues alike. {see_lesson(6)}",
    DRIFT: f"Do not reuse a decoder on a new day without adapting it. {see_lesson(5)}",
    FILTERED: "Run the report again on trials that were not filtered.",
    Kind.UNKNOWN_CHANNELS.value: "Say which channels are EEG with --eeg, and run the report again.",
}


class Caution(NamedTuple):
    """A `topic` of a few words, and whole sentences on it."""

    topic: str
    text: str


def person_cautions(found: Findings) -> list[Caution]:
    """Every caution on one person, the gravest first."""
    return on_the_result(found) + note_cautions(found.notes)


def on_the_result(found: Evidence) -> list[Caution]:
    """The cautions that the controls and the drift give."""
    return [Caution(topic, text) for topic, text in _topics_and_texts(found)]


def note_cautions(notes: Sequence[Note]) -> list[Caution]:
    """One caution for each kind of the reader's notes that warn."""
    texts = defaultdict(list)
    for note in notes:
        if note.warns:
            texts[note.kind.value].append(note.text)
    return [Caution(topic, " ".join(own)) for topic, own in texts.items()]


def group_cautions(group: Group | None, everyone: Sequence[Findings]) -> list[Caution]:
    """One caution a topic: what holds for the group as a whole, and whom it concerns."""
    overall = dict(_topics_and_texts(group)) if group else {}
    concerned: dict[str, list[tuple[Findings, Caution]]] = {topic: [] for topic in overall}
    for found in everyone:
        for caution in person_cautions(found):
            concerned.setdefault(caution.topic, []).append((found, caution))
    cautions = []
    for topic, own in concerned.items():
        names = listing([found.subject for found, _ in own], 20)
        who = f"{len(own)} of {len(everyone)} people ({names})"
        passing = sum(found.significant for found, _ in own)
        flagged = f"Flagged in {who}, of whom {passing} pass{'es' * (passing == 1)} the main test."
        if topic in (UNCHECKED, FILTERED, *Kind):
            text = _alike(own) or overall[topic]
        elif topic in overall:
            together = overall[topic][0].lower() + overall[topic][1:]
            text = f"{flagged if own else 'Nobody is flagged alone.'} Over everyone, {together}"
        elif topic == BORDERLINE:
            text = f"A control comes close to being suspect in {who}."
        else:
            text = f"{flagged} {_alike(own)}"
            name = next((name for name in TOPICS if TOPICS[name] == topic), None)
            if group and name in group.controls and not any(rests_on_the_eyes(f) for f, _ in own):
                text = (
                    f"{flagged} Over everyone, the classes are not resolved from {SOURCES[name]} "
                    f"({_evidence(group.controls[name])})."
                )
            luck = stats.binom.sf(len(own) - 1, len(everyone), SUSPECT) > ALPHA
            if luck and topic in (*TOPICS.values(), LABEL_ORDER):
                text += " Among so many people, luck alone could flag as many."
        cautions.append(Caution(topic, text))
    return sorted(cautions, key=lambda caution: caution.topic in (BORDERLINE, UNCHECKED))


def suspect_controls(found: Evidence) -> list[str]:
    """The controls that should be at chance and are not."""
    return [name for name in CONFOUNDS if name in found.controls and found.controls[name].suspect]


def rests_on_the_eyes(found: Evidence) -> bool:
    """Whether a result fails without the eyes, and either falls clearly or the eyes tell the class."""
    told = {EYES, FRONTAL} & set(suspect_controls(found))
    return _needs(found, WITHOUT_EYES, fall=not told)


def _alike(own: Sequence[tuple[Findings, Caution]], limit: int = 3) -> str:
    """Each different text once, after the people whom it concerns."""
    people = defaultdict(list)
    for found, caution in own:
        people[caution.text].append(found.subject)
    texts = [f"Subject{'s' * (len(s) > 1)} {listing(s, 20)}: {text}" for text, s in people.items()]
    if rest := [subject for subjects in list(people.values())[limit:] for subject in subjects]:
        return " ".join([*texts[:limit], f"Likewise {listing(rest, 20)}: see results.csv."])
    return " ".join(texts)


def _topics_and_texts(found: Evidence) -> Iterator[tuple[str, str]]:
    controls, suspects = found.controls, suspect_controls(found)
    ocular = [name for name in suspects if name != BEFORE]
    for name in suspects:
        channels = f"{listing(controls[name].channels, 8)}: " * (name == EYES)
        told = f"be told from {SOURCES[name]} ({channels}{_evidence(controls[name])})"
        text = f"The classes can {told}, though not by the planned analysis."
        if found.significant:
            doubt = ", so the decoder may be reading something other than the task"
            text = f"The classes can also {told}{doubt * (name not in ocular[1:])}."
        if name in ocular[:1] and found.plan.effect is EVOKED:
            text += " A response of the brain can reach those channels too."
        if name in ocular[:1] and found.significant:
            text += f" {_without_eyes(found)}"
        yield TOPICS[name], text
    if not ocular and rests_on_the_eyes(found):  # as with muscle, which leaves no slow voltage
        yield TOPICS[EYES], _without_eyes(found)
    if ORDER in controls and controls[ORDER].suspect:
        yield LABEL_ORDER, _label_order(found)
    if _needs(found, LATE):
        yield (
            CUE,
            f"Without the first second the score falls to {controls[LATE].whole.score}, so the "
            "decoder may be reading the response to the cue.",
        )
    if isinstance(found.drift, Drift) and found.drift.loss.low > 0:
        yield DRIFT, drift_sentences(found.drift)
    if near := [name for name in CONFOUNDS if name in controls and controls[name].borderline]:
        parts = [f"{SOURCES[name]} ({_evidence(controls[name])})" for name in near]
        yield BORDERLINE, f"The classes may or may not show in {' and in '.join(parts)}."
    lost = np.abs(np.log2(np.divide(found.band, found.plan.band)))
    if found.tested and not found.significant and lost.max() > OCTAVES_LOST:
        yield FILTERED, f"The trials hold only {hertz(found.band)} of {hertz(found.plan.band)}."
    if found.significant and (missing := _unchecked(found)):
        yield UNCHECKED, missing


def drift_sentences(drift: Drift) -> str:
    """What a day's age costs a decoder, and what recentring wins back."""
    same, previous = (drift.scores[name].accuracy for name in (SAME, PREVIOUS))
    loss = drift.loss._replace(mean=-drift.loss.mean, low=-drift.loss.high, high=-drift.loss.low)
    text = (
        f"A decoder from the day before scores {previous:.0%}, and one from the same day "
        f"{same:.0%}: {points(loss)}."
    )
    if drift.gain is None or drift.loss.low <= 0:
        return text
    stale, recentred = (drift.scores[name].accuracy for name in (STALE, RECENTRED))
    return (
        f"{text} Recentring on the new day's first {counted(drift.n_unlabelled, 'trial')}, with no "
        f"labels, takes it from {stale:.0%} to {recentred:.0%}: {points(drift.gain)}."
    )


def _evidence(control: Control) -> str:
    span = control.peak
    accuracy = (control.parts[span] if span else control.whole).score.accuracy
    where = f" at {seconds(span)}" if span else ""
    return f"{accuracy:.0%}{where}, {p_text(control.p_value)}"


def _without_eyes(found: Evidence) -> str:
    if WITHOUT_EYES not in found.controls:
        return f"What is left without the eyes is unknown. {found.skipped[WITHOUT_EYES]}"
    left = found.controls[WITHOUT_EYES].whole
    text = f"Without the eyes (their channels dropped and regressed out) it scores {left.score}"
    if found.result and left.n_trials < found.result.n_trials:
        text += f" on {left.n_trials} of the trials"
    elif isinstance(found, Group):
        changes = [
            own.controls[WITHOUT_EYES].whole.score.accuracy - own.result.score.accuracy
            for own in found.people
            if own.result and WITHOUT_EYES in own.controls
        ]
        text += f", a change of {points(estimate(changes))},"
    if found.passes(left):
        return (
            f"{text} and still passes ({p_text(left.p_value)}), so it does not rest on them alone."
        )
    return f"{text} and no longer passes, so nothing here shows that the brain tells the classes."


def _label_order(found: Evidence) -> str:
    people = found.people if isinstance(found, Group) else [found]
    orders = [own.y for own in people if isinstance(own, Findings)]
    repeats = np.mean([np.mean(y[1:] == y[:-1]) for y in orders])
    at_random = np.mean([np.sum((np.bincount(y) / len(y)) ** 2) for y in orders])
    text = (
        f"A cue repeats the one before {repeats:.0%} of the time, where a random order gives "
        f"{at_random:.0%}. The label order alone, with no EEG, scores "
        f"{found.controls[ORDER].whole.score.accuracy:.0%}, and any trace of the last trial gives "
        "the class away."
    )
    before = found.controls.get(BEFORE)
    if before is None or before.p_value <= ALPHA:
        return text
    return f"{text} Before the cue, no such trace is resolved ({_evidence(before)})."


def _needs(found: Evidence, follow_up: str, fall: bool = True) -> bool:
    """Whether a result no longer passes in the `follow_up`, after a clear `fall` if one is asked."""
    if not (found.significant and found.result and follow_up in found.controls):
        return False
    left = found.controls[follow_up].whole
    return not found.passes(left) and (not fall or left.score.high < found.result.score.accuracy)


def _unchecked(found: Evidence) -> str:
    missing = {SOURCES[name]: found.skipped[name] for name in CONFOUNDS if name in found.skipped}
    text = f"These data allow no control on {' or on '.join(missing)}." if missing else ""
    if isinstance(found.drift, str) and found.drift != ONE_DAY:
        text += f" Drift was not measured. {found.drift}"
    return text.strip()
