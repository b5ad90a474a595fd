"""Tables of samples, as OpenBCI's GUI, BrainFlow, muse-lsl, OpenViBE and spreadsheets save them."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.report.reading import limits
from helpers.report.reading.clock import Clock
from helpers.report.reading.columns import TIME, YEAR_2001, find_layout, name_columns, sample_counts
from helpers.report.reading.events import channel_events, event_table, trigger_steps
from helpers.report.reading.kinds import DECODED, Channel, Role, Sorter
from helpers.report.reading.notes import Note
from helpers.report.reading.recording import Recording
from helpers.report.reading.refusal import InputError
from helpers.report.reading.tables import Layout, Table, column_key, read_table
from helpers.report.reading.timestamps import PAUSE_SECONDS, mean_step, same_rate, stamped_clock

STATED_RATE = re.compile(
    r"(?:sampl\w*[ _]?(?:rate|freq\w*)|srate|sfreq)\W+(?:hz\W+)?(\d+(?:[.,]\d+)?)"
)
RATE_IN_HEADER = re.compile(r"time:\s*(\d+(?:\.\d+)?)\s*hz")
COUNTERS = ["sampleindex", "counter", "eegcounter", "samplecounter", "packagenum", "sample"]
TRIAL_NUMBERS = ["trial", "trialnumber", "trialno", "trialid", "trialindex", "epoch"]
WHOSE = re.compile(r"(subject|subj|participant|person|session|day)(id|no|number)?")
SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
MIN_RESTARTS = 4  # of the time, for a table of trials that are already cut
SEVERAL_CODES = re.compile(r"\d+(:\d+)+")


def read_samples(path: Path, sort: Sorter, triggers: bool) -> Recording:
    """Read a table that has a column a channel and a row a sample."""
    options = sort.options
    limits.check_loadable(path, limits.MAX_TABLE_MB)

    def checked_layout(head: list[str]) -> Layout:
        layout = find_layout(path.name, head)
        names = options.columns or layout.header
        named = sort(path.name, [Channel(name) for name in names])  # refuses too many, this early
        signals = [k for k, channel in enumerate(named) if channel.role in DECODED]
        times = [k for k, name in enumerate(names) if TIME.fullmatch(column_key(name))]
        return replace(layout, signals=tuple(k for k in signals if k not in times))

    table = read_table(path, checked_layout, options.encoding)
    channels = sort(path.name, name_columns(table, options.columns))
    eeg = [k for k, channel in enumerate(channels) if channel.role in DECODED]
    markers = [k for k, channel in enumerate(channels) if channel.role is Role.TRIGGER]
    _check_last_row(table, eeg)
    _check_one_sitting(table, channels)
    # Some programs give an event a row of its own, between the samples.
    cells = table.cells
    is_sample = (cells[eeg].notna().any(axis=1) | cells[markers].isna().all(axis=1)).to_numpy()
    is_sample = is_sample | (not eeg)
    clock, notes = _clock(table, channels, is_sample, options.sfreq)
    sample_of_row = np.cumsum(is_sample) - is_sample

    by_column = []
    for k in markers if triggers else ():
        rows, names = _steps(table, k, clock, sample_of_row, sort)
        times = clock.time_of(sample_of_row[rows])
        if clock.rewinds and (clock.origin or 0) < 0:  # a trial's label begins before its time zero
            times -= (clock.origin or 0) * np.isin(sample_of_row[rows], clock.edges)
        by_column.append(
            _with_own_times(table, rows, event_table(times, names, channels[k].name), clock)
        )
    eog = [k for k, channel in enumerate(channels) if channel.role is Role.EOG]
    kept = slice(None) if is_sample.all() else is_sample  # a slice makes no copy
    with np.errstate(over="ignore"):  # what is too large for a float32 counts as missing
        arrays = {k: table.numbers(k).to_numpy(np.float32)[kept] for k in eeg + eog}
    dated = is_date(clock.origin or 0)
    return Recording(
        name=path.name,
        channels=channels,
        events=channel_events(by_column),
        notes=notes,
        date=datetime.fromtimestamp(clock.origin or 0, UTC) if dated else None,
        clock=clock,
        read=lambda picks, start, stop: np.stack([arrays[k][start:stop] for k in picks]),
        bytes_held=sum(array.nbytes for array in arrays.values()),
    )


def is_date(seconds: float) -> bool:
    """Whether a timestamp counts seconds since 1970."""
    return YEAR_2001 < seconds < 4 * YEAR_2001


def _check_one_sitting(table: Table, channels: list[Channel]) -> None:
    for k, channel in enumerate(channels):
        asked = channel.role in (Role.EXCLUDED, Role.TRIGGER)
        if WHOSE.fullmatch(column_key(channel.name)) and not asked and table.cells[k].nunique() > 1:
            raise InputError(
                f"{channel.name!r} takes several values in {table.name}. Save a file for each and "
                "name them with --people or --sessions; or, to pool them, --exclude that column."
            )


def _check_last_row(table: Table, eeg: list[int]) -> None:
    before, last = table.cells.iloc[-2:].notna().to_numpy()
    if eeg and last[: eeg[-1]].any() and before[eeg[-1]] and not last[eeg[-1] :].any():
        raise InputError(
            f"{table.name} is truncated: line {table.cells.index[-1]} stops short. "
            "Delete that line to use what there is."
        )


def _steps(
    table: Table, column: int, clock: Clock, samples: np.ndarray, sort: Sorter
) -> tuple[np.ndarray, list[str]]:
    """The rows at which a marker column starts an event, and its cell there."""
    numeric = table.cells[column].dtype.kind in "iuf"
    codes = table.cells[column] if numeric else table.text(column)
    trial = table.find(TRIAL_NUMBERS)
    trials = np.searchsorted(clock.breaks, samples, "right") if clock.rewinds else np.empty(0)
    trials = trials if trial is None else table.cells[trial].ffill().to_numpy()
    return trigger_steps(table.name, codes.to_numpy(), clock.sfreq, sort.options.classes, trials)


def _with_own_times(
    table: Table, rows: np.ndarray, events: pd.DataFrame, clock: Clock
) -> pd.DataFrame:
    """Part OpenViBE's cells of several codes, ``769:33282``, and use its dates for them."""
    dates = table.find(["eventdate"])
    codes = [
        name.split(":") if SEVERAL_CODES.fullmatch(name) else [name] for name in events["name"]
    ]
    events = events.assign(name=pd.Series(codes, dtype=object)).explode("name", ignore_index=True)
    if dates is not None and not clock.rewinds:
        cells = table.text(dates).iloc[rows].str.replace(table.decimal, ".")
        own = pd.to_numeric([date for cell in cells for date in cell.split(":")], errors="coerce")
        if len(own) == len(events) and np.isfinite(own).all():
            events["time"] = own - (clock.origin or 0)
    return events


def _clock(
    table: Table, channels: list[Channel], is_sample: np.ndarray, given: float | None
) -> tuple[Clock, list[Note]]:
    """The clock from the timestamps; or from the rate that is claimed, and a count of the samples."""
    said = table.preamble.lower()
    claim = RATE_IN_HEADER.search(said) or STATED_RATE.search(said)
    stated = float(claim[1].replace(",", ".")) or None if claim else None
    keys = ["" if c.role is Role.EXCLUDED else column_key(c.name) for c in channels]
    counters = [k for k, key in enumerate(keys) if key in COUNTERS and table.is_numeric(k)]
    counts = sample_counts(table.numbers(counters[0]).to_numpy()[is_sample]) if counters else None
    why = f"{table.name} has no column of timestamps in s, ms, us or ns."

    times = [(k, match["unit"]) for k, key in enumerate(keys) if (match := TIME.fullmatch(key))]
    times = times or [(k, None) for k, c in enumerate(channels) if _keeps_time(table, k, c)]
    for column, unit in sorted(times, key=lambda pair: not table.is_numeric(pair[0]))[:1]:
        stamps = _read_stamps(table, column)[is_sample]
        if (known := np.flatnonzero(np.isfinite(stamps))).size < 2:
            why = f"{table.header[column]!r} in {table.name} holds neither numbers nor ISO dates."
            break
        # Some programs stamp only the first sample of each packet.
        stamps = np.interp(np.arange(len(stamps)), known, stamps[known])
        if not table.is_numeric(column) or (is_date(stamps[0]) and np.any(stamps % 1)):
            unit = "s"
        counted = sample_counts(stamps) if not unit and stamps[0] < YEAR_2001 else None
        stamps, restarts = _without_restarts(stamps)
        if counted is not None and np.median(np.diff(stamps)) == 1:
            counts = counted
            why = f"{table.header[column]!r} in {table.name} counts samples, or milliseconds."
        elif seconds := _seconds_in_unit(stamps, unit, given or stated):
            clock, notes = stamped_clock(table.name, stamps * seconds, stated, given)
            skips = np.empty(0) if counts is None else np.flatnonzero(np.diff(counts) != 1) + 1
            clock = clock.broken_at(clock.time_of(np.r_[skips, restarts]))
            return replace(clock, rewinds=clock.rewinds or bool(len(restarts))), notes
        else:
            why = f"The timestamps of {table.name} give no sampling rate."

    if given and stated and not same_rate(given, stated):
        raise InputError(
            f"--sfreq is {given:g}, but the header of {table.name} says {stated:g} Hz."
        )
    if not (sfreq := given or stated):
        raise InputError(f"{why} Give the sampling rate with --sfreq.")
    limits.check_rate(table.name, sfreq)
    if counts is None or np.any(np.diff(counts) < 1):
        return Clock.regular(sfreq, int(is_sample.sum())), []
    return Clock.of_records(sfreq, counts / sfreq, 1), []


def _keeps_time(table: Table, column: int, channel: Channel) -> bool:
    """Whether a column of any name rises from row to row as a clock does, and is no counter."""
    if channel.role not in (Role.OTHER, Role.UNKNOWN) or table.cells[column].dtype.kind not in "if":
        return False
    values = table.cells[column].to_numpy(float)
    rises = np.mean(np.diff(values) > 0) > 0.9 and sample_counts(values) is None
    return bool(rises) and not re.search(r"(min|minutes?|hours?|days?)$", column_key(channel.name))


def _without_restarts(stamps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Stamps that run on where the time begins anew with each trial, and the rows where it does."""
    steps = np.diff(stamps, prepend=stamps[0])
    anew = (steps < 0) & (stamps == stamps[0])
    if anew.sum() < MIN_RESTARTS:
        return stamps, np.empty(0)
    return stamps + np.cumsum((steps[~anew][1:].mean() - steps) * anew), np.flatnonzero(anew)


def _read_stamps(table: Table, column: int) -> np.ndarray:
    """Numbers as they are; and dates or times of day as seconds."""
    if table.is_numeric(column):
        return table.numbers(column).to_numpy()
    text = table.text(column).str.replace(",", ".")
    of_day = text.str.fullmatch(r"\d\d?:\d\d:\d\d(\.\d+)?")
    text = text.where(~of_day, "1970-01-01 " + text)
    dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    seconds = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(float)
    return np.unwrap(seconds, period=86_400) if of_day.all() else seconds  # past midnight


def _seconds_in_unit(stamps: np.ndarray, named: str | None, claimed: float | None) -> float | None:
    """The seconds in the stamps' unit: as `named`, or the one that gives a rate fit for EEG."""
    if named:
        return SECONDS_IN.get(named, 1.0) if stamps[-1] != stamps[0] else None
    rising = np.diff(stamps)[np.diff(stamps) > 0]
    for seconds in SECONDS_IN.values() if len(rising) else ():
        period = mean_step(stamps, PAUSE_SECONDS / seconds) * seconds
        steady = np.median(rising) * seconds <= PAUSE_SECONDS
        highest = 1000 * limits.MIN_RATE if not claimed else 30 * claimed
        if steady and period > 0 and limits.MIN_RATE <= 1 / period < highest:
            return seconds
    return None
