"""Where the samples of a table begin, and what its columns are called."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from helpers.report.reading.kinds import Channel, Role, role_of_name
from helpers.report.reading.refusal import InputError
from helpers.report.reading.tables import NUMBER, SEPARATORS, Layout, Table, column_key, split
from helpers.report.reading.units import unit_name

TIME = re.compile(r"(?:lsl|unix)?time(?:stamp)?s?(?P<unit>s|sec|secs|seconds|ms|us|ns)?(\d+hz)?|t")
UNIT_AFTER_NAME = re.compile(r"(.+?)[\s_]*[\s_(\[]([^\s_()\[\]]+)[)\]]?")
YEAR_2001 = 1e9  # in seconds since 1970; no channel's values are as large
SKIP = "_"


def find_layout(name: str, head: list[str]) -> Layout:
    """The first row of numbers, and the header above it if there is one."""
    for separator in SEPARATORS:
        rows = [split(line, separator) for line in head]
        numeric = [k for k, row in enumerate(rows) if _are_samples(row)]
        filled = [k for k, row in enumerate(rows) if any(row)]
        # A title may hold numbers too, so the samples are those that go on to the end.
        if len(set(numeric) & set(filled[-10:])) < max(2, len(filled[-10:]) / 2):
            continue
        width = min(len(rows[k]) for k in numeric[-10:-1])
        headers = [k for k in filled if k < numeric[-1] and _is_header(rows[k], width)]
        first = next(k for k in numeric if len(rows[k]) >= width - 1 and k not in headers)
        above = [k for k in filled if k < first]
        named = [k for k in above if k in headers] or [
            k for k in above[-1:] if sum(map(bool, rows[k])) >= width - 1 and head[k][0] not in "%#"
        ]
        if not named:
            return Layout(separator, [], first)
        return Layout(separator, rows[named[-1]], named[-1] + 1)
    raise InputError(
        f"{name} has no rows of numbers, a row a sample and a column a channel. If it is a table "
        "of events, give it with --events."
    )


def _are_samples(row: list[str]) -> bool:
    numbers = sum(bool(NUMBER.fullmatch(cell)) or cell.lower() == "nan" for cell in row)
    return numbers >= 2 and numbers >= sum(map(bool, row)) / 2


def _is_header(row: list[str], width: int) -> bool:
    """Whether a row names the time or a place on the scalp, over most of the columns."""
    known = any(TIME.fullmatch(column_key(c)) or role_of_name(c) is Role.EEG for c in row[:20] if c)
    return known and sum(map(bool, row)) >= max(3, width / 2) and not _is_marked_sample(row)


def _is_marked_sample(row: list[str]) -> bool:
    """A sample whose label is ``T1`` looks like a header of numbered channels, but for its start."""
    return _are_samples(row) and bool(NUMBER.fullmatch(row[0]))


def name_columns(table: Table, given: Sequence[str]) -> list[Channel]:
    """Name every column of `table`: as `given`, by its header, or by what it holds."""
    width = table.cells.shape[1]
    if given:
        if len(given) != width:
            raise InputError(f"--columns has {len(given)} names; {table.name} has {width} columns.")
        table.header = ["" if name == SKIP else name for name in given]
    elif not table.header:
        table.header = [f"Column {k + 1}" for k in range(width)]
        table.header = _names_by_content(table)
    elif width > len(table.header) or not table.header[-1]:
        # muse-lsl adds the marker column, without a name, once the first marker has come.
        named = any(role_of_name(name) is Role.TRIGGER for name in table.header)
        if not named and width <= len(table.header) + 1 and _holds_markers(table, width - 1):
            table.header = [*table.header[: width - 1], "Marker"]
    table.check_no_extra_cells()
    channels = []
    for column, name in enumerate(table.header):
        match = UNIT_AFTER_NAME.fullmatch(name)
        unit = unit_name(match[2]) if match else None
        is_signal = table.is_numeric(column) and not TIME.fullmatch(column_key(name))
        role = Role.UNKNOWN if is_signal else Role.OTHER
        channels.append(Channel(match[1] if match and unit else name, role, unit))
    return channels


def _names_by_content(table: Table) -> list[str]:
    """Names for a table without a header, such as BrainFlow's and the older OpenBCI GUI's."""
    width = table.cells.shape[1]
    names = list(table.header)
    numbers = {k: table.numbers(k).to_numpy() for k in range(width) if table.is_numeric(k)}
    if 0 in numbers and sample_counts(numbers[0]) is not None:
        names[0] = "Sample Index"
        if stated := re.search(r"number of channels\W+(\d+)", table.preamble, re.IGNORECASE):
            names[int(stated[1]) + 1 :] = [
                f"Other {k + 1}" for k in range(int(stated[1]) + 1, width)
            ]
    elif 0 in numbers and np.all(np.diff(numbers[0]) >= 0):
        names[0] = "Timestamp"
    dated = [k for k, values in numbers.items() if values[0] > YEAR_2001 and values[-1] > values[0]]
    if dated and "Timestamp" not in names:
        names[dated[0]] = "Timestamp"
    if _holds_markers(table, width - 1):
        names[-1] = "Marker"
    return names


def _holds_markers(table: Table, column: int) -> bool:
    """Whether a column is empty or zero nearly throughout, but not quite."""
    cells = table.cells[column]
    marked = cells.notna() & ~cells.isin([0, "0"])
    return bool(0 < marked.mean() < 0.1)


def sample_counts(values: np.ndarray) -> np.ndarray | None:
    """How many samples precede each, if `values` count them; the count may wrap round."""
    steps = np.diff(values)
    step = np.median(steps[:1000])
    if step not in (1, 2) or np.mean(steps == step) < 0.9 or np.isnan(steps).any():
        return None
    if np.mean(steps < 0) > 0:
        steps = np.where(steps < 0, steps + np.ptp(values) + step, steps)
    return np.r_[0, np.cumsum(steps)] / step
