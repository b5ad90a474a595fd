"""report.html: the verdict, the evidence for it, what was read, and the methods."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from helpers.data.trials import SIMULATED
from helpers.evaluation.controls import CONTROLS, EYES, LATE, ORDER, REFERENCE
from helpers.report import figures, markup
from helpers.report.analysis import Evidence, Findings, Group
from helpers.report.cautions import drift_sentences
from helpers.report.confounds import CONFOUNDS, FOLLOW_UPS, RUN, SUSPECT, Control
from helpers.report.days import Drift
from helpers.report.decoding import Score
from helpers.report.design import Design
from helpers.report.markup import heading, items, table, text
from helpers.report.methods_text import methods
from helpers.report.plan import EVOKED
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.refusal import counted, listing
from helpers.report.verdict import Verdict, curve_sentence, outcome, person_verdict
from helpers.report.words import hertz, p_text, seconds

Section = tuple[str, str]


def build_page(
    verdict: Verdict, everyone: Sequence[Findings], group: Group | None, notes: Sequence[Note]
) -> str:
    """The whole page, for one person or many."""
    first, simulated = everyone[0], any(found.source == SIMULATED for found in everyone)
    who = f"{len(everyone)} people" if len(everyone) > 1 else f"One person ({first.subject})"
    classes = " against ".join(f"'{name}'" for name in first.classes)
    n_trials = sum(len(found.y) for found in everyone)
    question = (
        f"{who}, {n_trials} trials: {classes}, by the {first.plan.effect.name} at "
        f"{hertz(first.band)} and {seconds(first.window)} after the cue."
    )
    with figures.styled():
        if len(everyone) == 1:
            sections = list(_person_sections(first))
        else:
            overall = [] if group is None else _checks(group)
            each = "".join(map(_one_of_many, everyone))
            sections = [("People", _people(everyone, group, notes)), *overall]
            sections += [("Each person in full", each)]
    sections = [("Verdict", _verdict(verdict)), *sections]
    sections.append(("Methods", "".join(map(text, methods(everyone, group)))))
    body = text(question, "aside") + _joined(sections, 2, simulated)
    return markup.document("EEG report" + " (simulated data)" * simulated, body)


def _joined(sections: Sequence[Section], level: int, simulated: bool = False) -> str:
    mark = text("Simulated data.", "simulated") * simulated
    return "".join(heading(title, level) + mark * (title != "Verdict") + b for title, b in sections)


def _verdict(verdict: Verdict) -> str:
    body = text(verdict.headline, "headline") + text(verdict.count) * bool(verdict.count)
    if verdict.cautions:
        lines = [text(words, lead=f"{topic.capitalize()}.") for topic, words in verdict.cautions]
        body += markup.box(heading("Be careful", 3) + "".join(lines), "cautions")
    body += "".join(map(text, verdict.findings))
    if verdict.next_steps:
        body += heading("What to do next", 3) + items(verdict.next_steps)
    return body


def _people(everyone: Sequence[Findings], group: Group | None, notes: Sequence[Note]) -> str:
    rows = [
        [
            f"Subject {found.subject}",
            len(found.y),
            _brief(found.result.score) if found.result else "",
            p_text(found.p_value) if found.tested else "",
            outcome(found),
            ", ".join(topic for topic, _ in person_verdict(found).cautions),
        ]
        for found in everyone
    ]
    rows += [
        [f"Subject {note.subject}", 0, "", "", "not analysed", note.kind]
        for note in notes
        if note.kind is Kind.PERSON_LEFT_OUT
    ]
    columns = ["Person", "Trials", "Accuracy", "Test", "Verdict", "Be careful of"]
    if group is None or group.result is None:
        return table(columns, rows)
    scores = {REFERENCE: group.result.each} | {
        name: group.controls[name].whole.each
        for name in (*FOLLOW_UPS, *CONFOUNDS, ORDER)
        if name in group.controls
    }
    return (
        text(
            "Each dot is a person, and each bar the 95% interval of the mean balanced accuracy. Blue "
            "rows should stay high. Orange rows are controls, which should lie on the grey line."
        )
        + figures.people(group, scores, "The result, and each control.")
        + table(columns, rows)
    )


def _one_of_many(found: Findings) -> str:
    score = f", {found.result.score.accuracy:.0%}" if found.result else ""
    body = _verdict(person_verdict(found)) + _joined(list(_person_sections(found)), 3)
    return markup.folded(f"Subject {found.subject}: {outcome(found)}{score}", body)


def _person_sections(found: Findings) -> Iterator[Section]:
    if isinstance(found.design, Design):
        yield "Accuracy", _accuracy(found, found.design)
    if found.tested:
        yield from _checks(found)
    yield "What was read", _what_was_read(found)


def _checks(found: Evidence) -> list[Section]:
    curve = figures.learning_curve(found, found.curve) if found.curve else ""
    return [
        ("Confound controls", _controls(found)),
        ("Decoding over time", _over_time(found)),
        ("Learning curve", text(curve_sentence(found)) + curve),
        ("Drift between days", _drift(found)),
    ]


def _what_was_read(found: Findings) -> str:
    counts = np.bincount(found.y, minlength=len(found.classes))
    by_class = ", ".join(f"{n} of '{name}'" for n, name in zip(counts, found.classes, strict=True))
    return (
        table(list(found.sources), found.sources.to_numpy().tolist())
        + text(f"{counted(len(found.y), 'trial')} used: {by_class}.")
        + text(f"{len(found.ch_names)} EEG channels used: {', '.join(found.ch_names)}.")
        + (items(found.notes) if found.notes else text("Nothing was dropped."))
    )


def _accuracy(found: Findings, design: Design) -> str:
    if (result := found.result) is None:
        return text(
            "There is no accuracy: a class lies within one run or block, so it cannot be both "
            "learned and tested on separate stretches of time."
        )
    each = [
        f"{share:.0%} of '{name}'" for share, name in zip(result.each, found.classes, strict=True)
    ]
    body = text(
        f"Balanced accuracy is {result.score}, with each {design.fold_name} held out in turn "
        f"({len(set(design.folds))} in all). It is the mean of the classes' own accuracies "
        f"({listing(each)}), so always naming the commonest class scores {found.chance:.0%}."
    )
    if design.n_overlapping:
        body += text(
            f"The window of {counted(design.n_overlapping, 'trial')} overlaps the one before. The "
            "test and the interval allow for that."
        )
    if design.shuffle is None:
        return body + text(
            "Drift alone could give this accuracy. No shuffle keeps the labels' order in time and "
            "still leaves enough to compare with, so there is no p-value."
        )
    null = result.null
    mean = f"an AUC of {null.mean():.2f}" if found.plan.effect is EVOKED else f"{null.mean():.0%}"
    shuffles = text(
        f"The labels were shuffled {len(null)} times {design.shuffle.description}. The shuffles "
        f"score {mean} on average, and {round(found.p_value * (len(null) + 1)) - 1} of them do at "
        f"least as well as the real labels: {p_text(found.p_value)}."
    )
    return body + shuffles + figures.shuffles(found, result)


def _controls(found: Evidence) -> str:
    rows = []
    for name in RUN:
        if (control := found.controls.get(name)) is None:
            rows += [[name, "", f"not run. {found.skipped[name]}", ""]] * (name != LATE)
            continue
        meaning = CONTROLS[name].meaning
        if name == EYES:
            meaning += f" From {listing(control.channels)}."
        if found.result and control.whole.n_trials < 0.9 * found.result.n_trials:
            meaning += f" On {control.whole.n_trials} trials."
        rows.append([name, _brief(control.whole.score), _reading(found, name, control), meaning])
    return text(
        "Each control trains afresh on a part of the data. One that should be at chance is suspect "
        f"at p ≤ {SUSPECT:.3f}, which allows for there being {len(CONFOUNDS)} such parts. In "
        "brackets are 95% intervals."
    ) + table(["Control", "Accuracy", "Test", "If high"], rows)


def _reading(found: Evidence, name: str, control: Control) -> str:
    word = "suspect" if control.suspect else "borderline" if control.borderline else "clear"
    if name in FOLLOW_UPS:
        word = "passes" if found.passes(control.whole) else "not resolved"
    peak = control.peak if control.p_value <= 2 * SUSPECT else None
    best = f" for {control.parts[peak].score.accuracy:.0%} at {seconds(peak)}" if peak else ""
    return f"{word}, {p_text(control.p_value)}{best}"


def _over_time(found: Evidence) -> str:
    windows, others = found.elsewhere.windows, found.elsewhere.others
    if not windows:
        return text("The trials are too short to be cut into windows.")
    (look, result), *_ = windows.items()
    body = text(
        f"The decoder is trained and tested afresh in windows of {np.ptp(look.window):g} s, on "
        f"{result.n_trials} trials. Bands are 95% intervals and the dashed line is guessing. Before "
        "the cue it should be at chance, though the filter spreads a response a little both ways."
    ) + figures.over_time(found)
    for look, result in others.items():
        body += text(
            f"For comparison, the {look.effect.name} at {hertz(look.band)} and "
            f"{seconds(look.window)} scored {result.score}."
            + " If the cues look different, the response to them can do that."
            * (look.effect is EVOKED and found.passes(result))
        )
    return body


def _drift(found: Evidence) -> str:
    if isinstance(found.drift, str):
        return text(found.drift)
    scores = found.drift.scores
    body = text(drift_sentences(found.drift))
    if isinstance(found, Group):
        drifts = [own.drift for own in found.people if isinstance(own.drift, Drift)]
        each = {name: [own.scores[name].accuracy for own in drifts] for name in scores}
        body += figures.people(found, each, "Accuracy on the later days.")
    rows = [[name, _brief(score)] for name, score in scores.items()]
    return (
        body
        + table(["Decoder", "Accuracy"], rows)
        + text(
            "The first two have equally many labels, and the same test trials.",
            "aside",
        )
    )


def _brief(score: Score) -> str:
    return f"{score.accuracy:.0%} ({100 * score.low:.0f} to {100 * score.high:.0f})"
