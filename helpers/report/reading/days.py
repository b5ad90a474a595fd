"""The day and the run of each of one person's files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from helpers.report.reading.files import File
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.refusal import listing

NIGHT = timedelta(hours=8)  # a longer wait between recordings begins a new day
NO_DATE = ("1970-01-01", "1985-01-01")  # what formats write where there is none


class Slot(NamedTuple):
    """The position of a file among those given, and its labels."""

    position: int
    session: Any
    run: int


def schedule(
    files: Sequence[File], dates: Sequence[datetime | None], each_a_day: bool
) -> tuple[list[Slot], list[Note]]:
    """The files in time order. Days go by their dates where all have one, and else as given."""
    known = {k: date for k, date in enumerate(dates) if date and f"{date:%Y-%m-%d}" not in NO_DATE}
    firsts = {k: _first_of_day(date, sorted(known.values())) for k, date in known.items()}
    dated = len(known) == len(files)
    named = all(file.session is not None for file in files) and not each_a_day
    days: dict[Any, list[int]] = {}
    for k, file in enumerate(files):
        by_date = firsts[k] if dated else 0
        days.setdefault(k if each_a_day else file.session if named else by_date, []).append(k)
    given = list(days)
    begins = {day: min(known[k] for k in own) for day, own in days.items()} if dated else {}
    # Dates that coincide were made anonymous, or are those of an export.
    trusted = dated and len({begin.date() for begin in begins.values()}) == len(days)
    trusted |= dated and named and len(set(begins.values())) == len(days)
    order = sorted(days, key=begins.__getitem__) if trusted else given

    slots = []
    for number, day in enumerate(order, start=1):
        own = days[day]
        if all(files[k].dataset for k in own) and dated:
            own = sorted(own, key=known.__getitem__) if not files[own[0]].run else own
        runs = [files[k].run or "" for k in own]
        numbered = all(map(str.isdecimal, runs)) and len(set(map(int, runs))) == len(runs)
        for place, (k, run) in enumerate(zip(own, runs, strict=True), start=1):
            slots.append(Slot(k, day if named else number, int(run) if numbered else place))

    labels = [str(day) if named else files[days[day][0]].name for day in order]
    if trusted and len(order) > 1:
        listed = [
            f"{label} ({begins[day]:%Y-%m-%d})" for label, day in zip(labels, order, strict=True)
        ]
        return slots, [Note(Kind.DAYS, f"By their dates, the days begin with: {listing(listed)}.")]
    if len(order) > 1:
        text = f"No dates tell the days apart, so they are taken in this order: {listing(labels)}."
        # Numbers, or the user's own order, say which came first. Names such as pre and post do not.
        if named and len({re.sub(r"\d+", "", label) for label in labels}) > 1:
            return slots, [Note(Kind.UNDATED, f"{text} If that is wrong, number them.")]
        return slots, [Note(Kind.DAYS, text)]
    undated = [file.name for k, file in enumerate(files) if k not in known]
    text = (
        f"The files come from several days, but with no date for {listing(undated, 3)} they are "
        "taken as one. Name the days with --sessions, or with {day} in --people."
    )
    return slots, [Note(Kind.UNDATED, text)] * (
        not named and not dated and len({*firsts.values()}) > 1
    )


def _first_of_day(date: datetime, rising: list[datetime]) -> datetime:
    for earlier in reversed(rising):
        if timedelta(0) < date - earlier <= NIGHT:
            date = earlier
    return date
