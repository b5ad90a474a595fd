"""Events as a table, from trigger channels and annotations; and the marks that are not cues."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.report.reading import limits
from helpers.report.reading.recording import Recording

ANNOTATIONS = "annotations"
JOINS = r"(?:bad |edge )?boundary$|new segment|edge|32766$|-99$"  # as GDF and ERPLAB code one
SKIPPED = "bad_acq_skip"  # MNE's name for a pause that it has filled with zeros
TRIAL_START, TRIAL_REJECTED = "768", "1023"  # GDF's codes
HELD_SECONDS = 0.5  # a code that lasts this long is a state, not a pulse


def plain_name(label: object) -> str:
    """An event's name, without the ``.0`` that spreadsheets add to whole numbers."""
    return re.sub(r"^\+?(-?\d+)[.,]0+$", r"\1", str(label).strip())


def event_table(
    times: ArrayLike = (),
    names: Iterable[object] = (),
    source: str = ANNOTATIONS,
    durations: ArrayLike = 0.0,
) -> pd.DataFrame:
    """A row an event: `time` on the recording's clock, `duration`, `name`, and its `source`."""
    columns = {"time": np.asarray(times, float), "duration": np.asarray(durations, float)}
    named = pd.Series([plain_name(name) for name in names], dtype=object)
    return pd.DataFrame({**columns, "name": named, "source": source, "rejected": False})


def join_events(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One table of all the `tables`."""
    filled = [table for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else event_table()


def trigger_steps(
    file: str, codes: np.ndarray, sfreq: float, classes: Sequence[str], trials: ArrayLike = ()
) -> tuple[np.ndarray, list[str]]:
    """The samples at which `codes` step to an event, and its name.

    NaN or an empty string is no event. Nor is zero, unless blanks part the trials, or the codes are
    states and zero is one of `classes`. A step in `trials` starts a new event of the same code.
    """
    numbers, found = pd.factorize(codes)
    limits.check_events(file, len(found))
    names = np.array([*map(plain_name, found), ""], object)  # NaN is numbered -1
    names[np.isin([name.lower() for name in names], ["nan", "n/a"])] = ""
    names[names == "-0"] = "0"
    spellings, names = pd.factorize(names)
    numbers = spellings[numbers]
    changes = np.diff(numbers) != 0
    if np.size(trials):
        changes |= np.diff(pd.factorize(np.asarray(trials))[0]) != 0
    steps = np.flatnonzero(np.r_[True, changes])
    steps = steps[~_between_codes(names[numbers[steps]], np.diff(np.r_[steps, len(numbers)]))]
    lengths = np.diff(np.r_[steps, len(numbers)])
    blank, zero = (names == "")[numbers[steps]], (names == "0")[numbers[steps]]
    coded = ~blank & ~zero
    # A column that starts late is blank before its first code, which parts no trials.
    blanks_part_trials = blank[1:].sum() >= max(1, zero.sum() / 2)
    states = coded.any() and np.median(lengths[coded]) >= HELD_SECONDS * sfreq
    if blanks_part_trials or (states and "0" in classes):
        coded |= zero
    limits.check_events(file, int(coded.sum()))
    return steps[coded], list(names[numbers[steps[coded]]])


def _between_codes(names: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Which steps are single samples that caught a port with only some of its bits changed."""
    between = np.zeros(len(names), bool)
    for k in np.flatnonzero((lengths[1:-1] == 1) & (lengths[:-2] > 1) & (lengths[2:] > 1)) + 1:
        if all(name.isdecimal() for name in names[k - 1 : k + 2]):
            before, own, after = map(int, names[k - 1 : k + 2])
            between[k] = own not in (before, after) and not (own ^ before) & (own ^ after)
    return between


def channel_events(by_channel: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The events of trigger channels, named ``channel/code`` where several channels have any."""
    events = join_events(by_channel)
    if events["source"].nunique() > 1:
        events["name"] = events["source"].astype(object) + "/" + events["name"]
    return events


def apply_marks(recording: Recording, classes: Sequence[str]) -> Recording:
    """Take joins, bad spans and rejections out of the events, and put them into effect."""
    events = recording.events
    name = events["name"].str.lower().str.removeprefix("comment/")  # as MNE exports BrainVision
    no_class = ~name.isin([one.lower().removeprefix("comment/") for one in classes])
    joins = name.str.match(JOINS).astype(bool) & no_class
    # A join's duration is that of data which were removed, so it covers nothing that is left.
    bad = name.str.startswith("bad").astype(bool) & no_class & ~joins
    spans = np.c_[events["time"], events["time"] + events["duration"].fillna(0)]
    clock = recording.clock.broken_at(np.r_[spans[joins, 0], spans[name == SKIPPED].ravel()])

    starts = np.sort(events.loc[name == TRIAL_START, "time"])
    if len(starts):
        trial = np.searchsorted(starts, events["time"] + 0.5 / clock.sfreq)
        rejected = np.isin(trial, trial[name == TRIAL_REJECTED]) & (trial > 0)
        events = events.assign(rejected=rejected)
    bad_spans = np.r_[recording.bad_spans, spans[bad]]
    return replace(recording, events=events[~joins & ~bad], clock=clock, bad_spans=bad_spans)
