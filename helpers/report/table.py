"""results.csv: one row a person."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from helpers.evaluation.controls import BEFORE, EYES, FRONTAL, LATE, ORDER, WITHOUT_EYES
from helpers.report import cautions, verdict
from helpers.report.analysis import Findings, Group
from helpers.report.cautions import Caution
from helpers.report.days import PREVIOUS, RECENTRED, SAME, Drift
from helpers.report.plan import EVOKED
from helpers.report.reading.notes import Kind, Note
from helpers.report.words import printable

CONTROLS = {
    EYES: "eyes",
    FRONTAL: "frontal",
    BEFORE: "before_cue",
    ORDER: "label_order",
    LATE: "without_first_second",
    WITHOUT_EYES: "without_eyes",
}
DAYS = {SAME: "same_day", PREVIOUS: "previous_day", RECENTRED: "recentred"}
COLUMNS = [
    *["subject", "n_trials", "accuracy", "p_value", "ci_low", "ci_high", "chance", "n_channels"],
    *["verdict", "suspect_controls", "source"],
    *["warnings", "analysis", "auc", "n_lost"],
    *[f"{name}_{what}" for name in CONTROLS.values() for what in ("accuracy", "p_value")],
    *[f"{name}_accuracy" for name in DAYS.values()],
    *["warning_details", "study_warnings", "leads", "next_steps"],
]
WORDS = ["suspect_controls", "warnings", *COLUMNS[-4:]]


def results_table(
    everyone: Sequence[Findings], group: Group | None, notes: Sequence[Note]
) -> pd.DataFrame:
    """A row for each person, also for those whom the `notes` leave out. NaN was not to be had."""
    shared = cautions.note_cautions(notes) + (cautions.on_the_result(group) if group else [])
    rows = [_row(found) for found in everyone]
    for note in notes:
        if note.kind is Kind.PERSON_LEFT_OUT:
            row = {"subject": note.subject, "n_trials": 0, "n_channels": 0, "n_lost": 0}
            row |= {"verdict": "not analysed", "warnings": note.kind, "warning_details": note.text}
            rows.append({name: rows[0][name] for name in ("chance", "source", "analysis")} | row)
    table = pd.DataFrame(
        [
            {name: printable(cell) if isinstance(cell, str) else cell for name, cell in row.items()}
            for row in (row | {"study_warnings": _sentences(shared)} for row in rows)
        ],
        columns=COLUMNS,
    )
    return table.fillna(dict.fromkeys(WORDS, ""))


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write a CSV file of which a spreadsheet runs no cell as a formula."""
    table.replace(r"^(\s*[=+\-@])", r"'\1", regex=True).to_csv(
        path, index=False, float_format="%.6g"
    )


def _row(found: Findings) -> dict[str, object]:
    own = verdict.person_verdict(found)
    unusable = "" if found.tested else f"{own.headline} "
    row: dict[str, object] = {
        "subject": found.subject,
        "n_trials": len(found.y),
        "p_value": found.p_value,
        "chance": found.chance,
        "n_channels": len(found.ch_names),
        "verdict": verdict.outcome(found),
        "suspect_controls": "; ".join(cautions.suspect_controls(found)),
        "source": found.source,
        "warnings": "; ".join(caution.topic for caution in own.cautions),
        "analysis": found.plan.effect.name,
        "n_lost": sum(note.count for note in found.notes if note.kind is Kind.LOST_TRIALS),
        "warning_details": (unusable + _sentences(own.cautions)).strip(),
        "leads": " ".join(verdict.lead_sentences(found)),
        "next_steps": " ".join(own.next_steps),
    }
    if found.result:
        row |= dict(zip(["accuracy", "ci_low", "ci_high"], found.result.score, strict=True))
        if found.plan.effect is EVOKED:
            row["auc"] = found.result.statistic
    for name, control in found.controls.items():
        row[f"{CONTROLS[name]}_accuracy"] = control.whole.score.accuracy
        row[f"{CONTROLS[name]}_p_value"] = control.p_value
    scores = found.drift.scores if isinstance(found.drift, Drift) else {}
    return row | {f"{DAYS[n]}_accuracy": scores[n].accuracy for n in DAYS if n in scores}


def _sentences(own: Sequence[Caution]) -> str:
    return " ".join(caution.text for caution in own)
