"""Text tables as people save them: any usual separator, a title, empty rows, decimal commas."""

from __future__ import annotations

import contextlib
import csv
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from helpers.report.reading import limits
from helpers.report.reading.refusal import InputError, reading
from helpers.report.reading.units import unit_name

HEAD_LINES = 500
HEAD_CHARACTERS = 4_000_000
SEPARATORS = "\t;,| "
NO_NUMBER = ["", "nan", "na", "n/a", "#n/a", "null", "none"]
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
TIME_UNITS = ("s", "sec", "seconds", "ms")
PIECE_CELLS = 2_000_000
SPARE_COLUMNS = 3  # for cells that only later rows have


def column_key(name: str) -> str:
    """One spelling for ``Trial Type``, ``trial_type`` and ``trial-type``."""
    return re.sub(r"[\W_]+", "", name.casefold())


def split(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    line = line.strip() if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


@dataclass(frozen=True)
class Layout:
    """The `header`, if any; how many lines lie `above` the rows; the columns that are `signals`."""

    separator: str
    header: list[str]
    above: int
    signals: tuple[int, ...] = ()


@dataclass
class Table:
    """Cells by line number and column position, the header, and the text above the rows."""

    name: str
    header: list[str]
    cells: pd.DataFrame
    preamble: str
    decimal: str

    def find(self, keys: Sequence[str]) -> int | None:
        """The column that has the first of `keys` as its `column_key`."""
        present = [column_key(name) for name in self.header]
        key = next((key for key in keys if key in present), None)
        if key is not None and present.count(key) > 1:
            raise InputError(f"{self.name} has two columns named {key!r}. Remove one.")
        return None if key is None else present.index(key)

    def text(self, column: int) -> pd.Series:
        """A column as text, with empty cells as empty strings."""
        cells = self.cells[column]
        return cells.astype(str).where(cells.notna(), "").str.strip()

    def is_numeric(self, column: int) -> bool:
        """Whether a column holds numbers, although some may be miswritten."""
        if self.cells[column].dtype.kind in "iuf":
            return True
        filled = self.cells[column].dropna().iloc[:HEAD_LINES].astype(str).str.strip()
        return bool(np.mean([bool(NUMBER.fullmatch(cell)) for cell in filled]) > 0.25)

    def numbers(self, column: int) -> pd.Series:
        """A column as floats, with empty cells as NaN."""
        if self.cells[column].dtype.kind in "iuf":
            return self.cells[column].astype(float)
        text = self.text(column)
        plain = text.str.replace(self.decimal, ".").str.replace("\N{MINUS SIGN}", "-")
        numbers = pd.to_numeric(plain, errors="coerce").astype(float)
        if len(wrong := text[numbers.isna() & ~text.str.lower().isin(NO_NUMBER)]):
            line, cell = wrong.index[0], wrong.iloc[0]
            advice = "Write a plain number, with a decimal point and no thousands separator."
            problem = "is ambiguous" if MAYBE_THOUSANDS.fullmatch(cell) else "is not a number"
            raise InputError(
                f"{self.name}, line {line}: {cell[:40]!r} under {self.header[column]!r} "
                f"{problem}. {advice}"
            )
        return numbers

    def check_no_extra_cells(self) -> None:
        """Refuse rows that are longer than the header."""
        extra = self.cells.iloc[:, len(self.header) :].notna().any(axis=1)
        if extra.any():
            raise InputError(
                f"{self.name}, line {extra.idxmax()}, has more cells than the header. Name every "
                "column; or, with decimal commas, separate the columns by semicolons."
            )


def read_table(
    path: Path, find_layout: Callable[[list[str]], Layout], encoding: str, as_text: bool = False
) -> Table:
    """Read a table whose layout `find_layout` gives from its first lines."""
    with _opened(path, encoding) as file:
        text = file.read(HEAD_CHARACTERS).removeprefix("\N{BYTE ORDER MARK}")
        head = text.split("\n", HEAD_LINES)[:HEAD_LINES]
        if max(map(len, head)) > csv.field_size_limit():
            raise InputError(
                f"The lines of {path.name} are too long. If it has a row a channel, transpose it."
            )
        layout = _with_units(find_layout(head), head)
        rows = [split(line, layout.separator) for line in head[layout.above :]]
        width = max(map(len, [layout.header, *rows]))
        limits.check_limit(path.name, width, "columns", limits.MAX_COLUMNS, "Save fewer channels.")
        n_cells = path.stat().st_size * sum(map(len, rows)) / max(1, sum(map(len, head)))
        advice = "Split it into runs, or save it as FIF or EDF."
        limits.check_limit(path.name, n_cells, "cells", limits.MAX_CELLS, advice)
        decimal = _decimal_mark(rows)
        file.seek(0)
        for _ in range(layout.above):
            file.readline()
        try:
            pieces = pd.read_csv(
                file,
                sep=layout.separator,
                decimal=decimal,
                names=range(width + SPARE_COLUMNS),
                index_col=False,
                engine="python" if as_text else "c",  # the C parser overflows on very short rows
                chunksize=PIECE_CELLS // width + 1,
                dtype=str if as_text else None,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=["", "\t"] if as_text else ["", "\t", "nan", "NaN"],
            )
            cells = pd.concat([_compact(piece, layout) for piece in pieces])
        except (pd.errors.ParserError, csv.Error) as error:
            raise InputError(f"The rows of {path.name} do not form a table: {error}") from error
    cells.index += layout.above + 1
    cells = cells.reindex(columns=range(max(len(layout.header), max(cells, default=0) + 1)))
    return Table(path.name, layout.header, cells, "\n".join(head[: layout.above]), decimal)


def _compact(piece: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """`piece` without empty rows and columns, and with its signals in single precision."""
    piece = piece.dropna(how="all").dropna(axis=1, how="all")
    floats = [k for k in layout.signals if k in piece and piece[k].dtype.kind == "f"]
    with np.errstate(over="ignore"):
        return piece.astype(dict.fromkeys(floats, np.float32))


def header_layout(head: list[str], is_header: Callable[[list[str]], bool]) -> Layout | None:
    """The layout below the first line whose `column_key`s satisfy `is_header`."""
    for (above, line), separator in itertools.product(enumerate(head), SEPARATORS):
        header = split(line, separator)
        if is_header([column_key(name) for name in header]):
            # Words in a title could pass for a header that is separated by spaces.
            below = next((row for row in head[above + 1 :] if row.strip()), line)
            if separator != " " or len(split(below, " ")) == len(header):
                return Layout(separator, header, above + 1)
    return None


def _with_units(layout: Layout, head: list[str]) -> Layout:
    """Take a row of units below the header into it, as if that read ``C3 (mV)``."""
    row = split("".join(head[layout.above : layout.above + 1]), layout.separator)
    units = [cell if unit_name(cell) or column_key(cell) in TIME_UNITS else "" for cell in row]
    if not layout.header or not any(row) or any(re.search(r"\d", cell) for cell in row):
        return layout
    if not any(units) and any(map(column_key, row)):
        return layout
    header = [
        name if column_key(name).endswith(column_key(unit)) else f"{name} ({unit})"
        for name, unit in zip(layout.header, units + [""] * len(layout.header), strict=False)
    ]
    return replace(layout, header=header, above=layout.above + 1)


@contextlib.contextmanager
def _opened(path: Path, encoding: str) -> Iterator[TextIO]:
    with reading(path.name), path.open(encoding=encoding) as file:
        try:
            yield file
        except UnicodeError as error:
            raise InputError(
                f"{path.name} is not {encoding.upper()} text. Save it as CSV UTF-8, or name its "
                "encoding with --encoding, such as cp1252 or utf-16."
            ) from error


def _decimal_mark(rows: list[list[str]]) -> str:
    """A comma where some number has one that cannot separate thousands, as in ``12,5``."""
    commas = [cell for row in rows for cell in row if DECIMAL_COMMA.fullmatch(cell)]
    return "," if any(not MAYBE_THOUSANDS.fullmatch(cell) for cell in commas) else "."
