"""Which events are the user's classes, and an account of all the others."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from helpers.report.reading.events import ANNOTATIONS, join_events, plain_name
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.refusal import InputError, counted, listing

SAME_MOMENT = 0.05  # seconds by which two records of one cue can differ
MAX_COMPARED = 500  # names, in the search for mistyped ones


def loose(name: str) -> str:
    """A name without its letter case and spaces."""
    return "".join(unicodedata.normalize("NFC", plain_name(name)).casefold().split())


def match_names(names: Iterable[str], classes: Sequence[str]) -> dict[str, int]:
    """Map the event names of one file to positions in `classes`.

    Letter case and spaces do not matter, unless they tell two of `classes` apart. A class that
    is not there in full may be one part of names such as ``Stimulus/S  1`` or ``left/1``.
    """
    key = loose if len(set(map(loose, classes))) == len(classes) else str
    keys = {name: key(name) for name in set(names)}
    matched: dict[str, int] = {}
    for position, wanted in enumerate(map(key, classes)):
        whole = [name for name in keys if keys[name] == wanted]
        for name in whole or [name for name in keys if f"/{wanted}/" in f"/{keys[name]}/"]:
            if matched.setdefault(name, position) != position:
                raise InputError(f"The event {name!r} fits two of --classes. Name it in full.")
    return matched


def label_events(
    file: str, events: pd.DataFrame, classes: Sequence[str], column: str | None
) -> pd.DataFrame:
    """`events` with each one's class as `y`, or -1. Sources that hold one class must agree."""
    sources = list(events["source"].unique())
    chosen = [
        source for source in sources if column and f"/{loose(column)}/" in f"/{loose(source)}/"
    ]
    if column and sources and not chosen:
        raise InputError(f"--event-column is {column!r}; {file} has events in: {listing(sources)}.")
    eligible = events["source"].isin(chosen or sources)
    matched = match_names(events.loc[eligible, "name"], classes)
    events = events.assign(y=events["name"].map(matched).where(eligible).fillna(-1).astype(int))
    for position, own in events[events["y"] >= 0].groupby("y"):
        (first, fullest), *others = sorted(own.groupby("source"), key=lambda pair: -len(pair[1]))
        for source, other in others:
            if not _among(other["time"].to_numpy(), np.sort(fullest["time"])):
                raise InputError(
                    f"In {file}, {first} and {source} both hold the event {classes[position]!r}, "
                    "at different times. Choose one with --event-column."
                )
    return events


def one_moment(rising: pd.Series, sfreq: float) -> float:
    """The seconds within which cues coincide; fewer where they really come that fast."""
    return max(min(SAME_MOMENT, rising.diff().quantile(0.75) / 2), 1.5 / sfreq)


def once_each(events: pd.DataFrame, sfreq: float) -> tuple[pd.DataFrame, list[Note]]:
    """`events` without the later records of a cue: from a second source, or a trigger's bounce."""
    cues = events[events["y"] >= 0].sort_values(["time", "y"], kind="stable")
    again = cues.index[cues.groupby("y")["time"].diff() < one_moment(cues["time"], sfreq)]
    text = (
        f"Counted once, at the earlier time: {counted(len(again), 'event')} stored twice in "
        f"{listing(sorted(set(cues['source'])), 3)}."
    )
    return events.drop(again), [Note(Kind.UNUSED_EVENTS, text)] * bool(len(again))


def held_label_notes(events: pd.DataFrame) -> list[Note]:
    """Warn where a channel seems to hold each label until the next, so that repeats leave no step."""
    coded = events.sort_values("time")
    y, waits = coded["y"].to_numpy(), np.diff(coded["time"])[1:]  # the first may begin late
    if len(y) < 5 or np.any(y[1:] < 0) or np.any(np.diff(y) == 0):
        return []
    text = (
        f"No class follows itself, and the cues come {waits.min():.3g} to {waits.max():.3g} s "
        "apart. If each label is held until the next, trials in a row were counted as one: number "
        "them in a column 'trial', or give --events."
    )
    return [Note(Kind.LOST_TRIALS, text)] * bool(np.mean(waits > 1.8 * waits.min()) > 0.1)


def _among(times: np.ndarray, rising: np.ndarray) -> bool:
    lower, upper = (np.searchsorted(rising, times + shift) for shift in (-SAME_MOMENT, SAME_MOMENT))
    return bool(np.all(upper > lower))


def check_classes(tables: Sequence[pd.DataFrame], classes: Sequence[str]) -> None:
    """Refuse, with the events that there are, unless every class is in one of the `tables`."""
    found = Counter(name for table in tables for name in table["name"])
    present = {y for table in tables for y in table["y"].unique()}
    columns = {source for table in tables for source in table["source"].unique()} - {ANNOTATIONS}
    if not found:
        raise InputError(
            "No events found in annotations, a trigger channel or a marker column. Name the column "
            "that holds them with --event-column, or give a table of onsets and labels with --events."
        )
    events = f"Events found: {with_counts(found)}"
    if any("\N{REPLACEMENT CHARACTER}" in name for name in found):
        events += ". Some are not UTF-8: try --encoding latin-1"
    if len(classes) < 2:
        raise InputError(f"Choose two or more events with --classes.\n{events}")
    if absent := [name for position, name in enumerate(classes) if position not in present]:
        where = f" in {listing(sorted(columns), 3)}; --event-column reads another" * bool(columns)
        raise InputError(f"There is no event {absent[0]!r}{where}.\n{events}")


def event_notes(tables: Sequence[pd.DataFrame], classes: Sequence[str]) -> list[Note]:
    """Say which events in one person's files were taken for a class, mistyped, or of no class."""
    events = join_events(tables)
    used = events[events["y"] >= 0]
    notes = [
        Note(Kind.RENAMED_EVENTS, f"The event {name!r} was taken as the class {classes[k]!r}.")
        for name, k in dict.fromkeys(zip(used["name"], used["y"], strict=True))
        if name != classes[k]
    ]
    unused = Counter(events.loc[events["y"] < 0, "name"])
    sizes = np.bincount(used["y"], minlength=len(classes))
    # An event that occurs only in files which lack a class may be that class by another name.
    complete = [own for own in tables if set(own["y"]) >= set(range(len(classes)))]
    usual = {name for own in complete for name in own["name"]} if complete else set(unused)
    slips = Counter(
        {
            name: n
            for name, n in unused.most_common()[-MAX_COMPARED:]
            if name not in usual
            or any(
                n <= max(1, size / 3) and _one_slip(name, c)
                for c, size in zip(classes, sizes, strict=True)
            )
        }
    )
    if slips:
        text = (
            f"{counted(slips.total(), 'event')} of no class may be mistyped, and went unused: "
            f"{with_counts(slips)}. Correct the labels to use those trials."
        )
        notes.append(Note(Kind.MISTYPED_LABELS, text, tuple(slips), slips.total()))
    if unused := unused - slips:
        text = f"Events of no class, not used: {with_counts(unused)}."
        notes.append(Note(Kind.UNUSED_EVENTS, text, tuple(unused), unused.total()))
    return notes


def _one_slip(name: str, wanted: str) -> bool:
    """Whether one letter is missing, added, wrong or out of place. Other numbers are other events."""
    if len(wanted) >= 3 and wanted in name and re.search(r"[<>\x00-\x1f]", name):
        return True  # what is left of markup or of a line break
    name, wanted = (re.sub(r"[\W_]", "", loose(text)) for text in (name, wanted))
    letters = [re.sub(r"\d", "", text) for text in (name, wanted)]
    if name != wanted and (letters[0] == letters[1] or len(letters[1]) < 3):
        return False
    if abs(len(name) - len(wanted)) > 1:
        return False
    shared = sum(block.size for block in SequenceMatcher(None, name, wanted).get_matching_blocks())
    return max(len(name), len(wanted)) - shared <= 1


def with_counts(counts: Counter[str], limit: int = 40) -> str:
    """``'left' (12), 'right' (12)``, cut short where there are many names."""
    common = ", ".join(f"{name[:80]!r} ({n})" for name, n in sorted(counts.most_common(limit)))
    return common + (f" and {len(counts) - limit} rarer ones" if len(counts) > limit else "")
