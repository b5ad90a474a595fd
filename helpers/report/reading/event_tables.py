"""Tables of events: those given with ``--events``, and BIDS's ``events.tsv``."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from helpers.report.reading import limits
from helpers.report.reading.classes import match_names
from helpers.report.reading.events import event_table, plain_name
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.options import ReadOptions
from helpers.report.reading.recording import Recording
from helpers.report.reading.refusal import InputError, listing, reading
from helpers.report.reading.tables import Layout, Table, column_key, header_layout, read_table

SECONDS = [
    name + unit
    for name in ("onset", "onsets", "onsettime", "time", "start", "starttime")
    for unit in ("", "s", "sec", "secs", "seconds")
]
MILLISECONDS = ["onsetms", "timems", "startms"]
SAMPLES = ["sample", "onsetsample", "onsetsamples"]
STAMPS = ["timestamp", "timestamps"]
ONSETS = [*SECONDS, *MILLISECONDS, *SAMPLES, *STAMPS]
LABELS = [
    *("label", "labels", "trialtype", "class", "condition", "description"),
    *("event", "eventtype", "marker", "type", "value", "code"),
]


def read_events(
    path: Path, recording: Recording, options: ReadOptions
) -> tuple[pd.DataFrame, list[Note]]:
    """Read a table of onsets and labels for `recording`."""
    labels = [column_key(options.event_column)] if options.event_column else LABELS

    def find_layout(head: list[str]) -> Layout:
        layout = header_layout(head, lambda keys: bool({*keys} & {*ONSETS} and {*keys} & {*labels}))
        if layout is None:
            raise InputError(
                f"{path.name} has no header line with the columns 'onset' (seconds) and "
                f"{options.event_column or 'label'!r}. --event-column names another for the labels."
            )
        return layout

    size = path.stat().st_size / 1e6
    limits.check_limit(path.name, size, "MB", limits.MAX_EVENT_TABLE_MB, "Keep the cues alone.")
    with reading(path.name):
        limits.check_events(path.name, path.read_bytes().count(b"\n") - 1)
    table = read_table(path, find_layout, options.encoding, as_text=True)
    table.check_no_extra_cells()
    onsets = _onsets(table, recording)
    column = _label_column(table, labels, options)
    names, timed = _labels(table, column), np.isfinite(onsets)

    notes = []
    for kind, rows, lacking in (
        (Kind.LOST_TRIALS, ~timed & (names != ""), "onset"),
        (Kind.MISTYPED_LABELS, timed & (table.text(column) == ""), "label"),
    ):
        if lines := list(rows.index[rows]):
            text = f"Skipped in {path.name}, for lack of the {lacking}: line {listing(lines)}."
            notes.append(Note(kind, text, count=len(lines)))
    rows = timed & (table.text(column) != "")
    duration = table.find(["duration", "durations", "durationsec", "durationseconds"])
    durations = 0.0 if duration is None else table.numbers(duration)[rows]
    return event_table(
        onsets[rows], table.text(column)[rows], table.header[column], durations
    ), notes


def _labels(table: Table, column: int) -> pd.Series:
    names = table.text(column).map(plain_name)
    return names.where(names != "n/a", "")


def _label_column(table: Table, keys: list[str], options: ReadOptions) -> int:
    """Of the columns that may hold labels, the first that has most of the classes, or any label."""

    def merit(column: int) -> tuple[int, bool]:
        names = set(_labels(table, column)) - {""}
        return len(set(match_names(names, options.classes).values())), bool(names)

    return max((column for key in keys if (column := table.find([key])) is not None), key=merit)


def _onsets(table: Table, recording: Recording) -> pd.Series:
    """Each row's time on the recording's clock."""
    column, clock = table.find(ONSETS), recording.clock
    assert column is not None  # the header was chosen for having one
    given, key = table.numbers(column), column_key(table.header[column])
    text = table.text(column)
    dotted = text.str.fullmatch(r"[1-9]\d{0,2}\.\d{3}")
    if key in SAMPLES + MILLISECONDS and dotted.any() and given.max() < 1000:
        raise InputError(
            f"{table.name}, line {dotted.idxmax()}: {text[dotted].iloc[0]!r} under "
            f"{table.header[column]!r} is ambiguous. Write it without a thousands separator, or "
            "name the column 'onset' if these are seconds."
        )
    if key in SAMPLES:
        onsets = pd.Series(clock.time_of(given), given.index)
    elif clock.rewinds:
        raise InputError(
            f"The timestamps of {recording.name} jump back, so a time does not name one sample. "
            f"Give the onsets in {table.name} in a column named 'sample'."
        )
    elif key in STAMPS:
        onsets = given - (clock.origin or 0)
    else:
        onsets = given / 1000 if key in MILLISECONDS else given
    duration = clock.times[-1]
    outside = ~onsets.dropna().between(0, duration)
    if len(outside) and outside.mean() > 0.5:
        raise InputError(
            f"{table.name}, line {outside.idxmax()}: the onset {given[outside.idxmax()]:g}, like "
            f"most, lies outside the {duration:g} s of {recording.name}. Give seconds from the "
            "first sample, or name the column 'onset_ms', 'sample' or 'timestamp' (the recording's "
            "own, in seconds)."
        )
    return onsets
