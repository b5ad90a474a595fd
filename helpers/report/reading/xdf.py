"""XDF files, as Lab Streaming Layer's recorder saves them."""

from __future__ import annotations

import contextlib
import logging
import logging.handlers
import tempfile
import weakref
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from helpers.report.reading import limits
from helpers.report.reading.clock import Clock
from helpers.report.reading.events import channel_events, event_table, join_events, trigger_steps
from helpers.report.reading.kinds import Channel, Role, Sorter, role_of_name, role_of_type
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.recording import Recording
from helpers.report.reading.refusal import InputError, listing, optional_reader, reading
from helpers.report.reading.timestamps import stamped_clock
from helpers.report.reading.units import unit_name

Stream = dict[str, Any]
LARGEST_CODE = 1e8  # larger numbers are clock times
MAX_MARKER_RATE = 20
PIECE_ROWS = 50_000


class Spool:
    """One stream's samples in a temporary file, since pyxdf would hold them in memory twice."""

    def __init__(self) -> None:
        self.file = tempfile.SpooledTemporaryFile(32_000_000)  # noqa: SIM115
        self.row = np.empty(0)
        weakref.finalize(self, self.file.close)

    def append(self, values: np.ndarray) -> None:
        """Store `values`, shape (samples, channels)."""
        self.row = np.empty(values.shape[1], values.dtype)
        self.file.write(values.tobytes())

    def read(self, picks: list[int], start: int, stop: int) -> np.ndarray:
        """The stored numbers, shape (picks, stop - start)."""
        self.file.seek(start * self.row.nbytes)
        values = np.frombuffer(self.file.read((stop - start) * self.row.nbytes), self.row.dtype)
        return values.reshape(-1, len(self.row)).T[picks].astype(float)


def read_xdf(path: Path, sort: Sorter, triggers: bool) -> Recording:
    """Read the EEG stream; and if `triggers` are wanted, its trigger channels and marker streams."""
    pyxdf, options = optional_reader("pyxdf", "XDF"), sort.options
    limits.check_loadable(path, limits.MAX_XDF_MB)
    with reading(path.name):
        chosen = _choose_stream(path.name, pyxdf.resolve_streams(path), options.stream)
    limits.check_limit(
        path.name, chosen["channel_count"], "channels", limits.MAX_COLUMNS, "Record fewer."
    )
    spool = Spool()
    streams, date = _load(pyxdf, path, chosen["stream_id"], spool)
    eeg = streams.pop(chosen["stream_id"])
    n_times = len(eeg["time_stamps"])
    if n_times < 2:
        raise InputError(f"The stream {chosen['name']!r} of {path.name} has no samples.")
    channels = sort(path.name, _channels(eeg))
    stated = chosen["nominal_srate"] or None
    clock, notes = stamped_clock(path.name, eeg["time_stamps"], stated, options.sfreq)

    by_channel, by_stream, unused = [], [], []
    for k, channel in enumerate(channels):
        if triggers and channel.role is Role.TRIGGER:
            starts = range(0, n_times, PIECE_ROWS)
            codes = np.hstack([spool.read([k], at, at + PIECE_ROWS)[0] for at in starts])
            at, names = trigger_steps(path.name, codes, clock.sfreq, options.classes)
            by_channel.append(event_table(clock.time_of(at), names, channel.name))
    for stream in streams.values() if triggers else ():
        if len(events := _marker_events(path.name, stream, clock, sort)):
            by_stream.append(events)
        else:
            unused.append(_field(stream["info"], "name"))
    if unused:
        text = f"Streams that are neither the EEG nor markers, not used: {listing(unused)}."
        notes.append(Note(Kind.DROPPED_CHANNELS, text, tuple(unused)))
    return Recording(
        name=path.name,
        channels=channels,
        events=join_events([*by_stream, channel_events(by_channel)]),
        notes=notes,
        date=date,
        clock=clock,
        read=spool.read,
        bytes_held=n_times * spool.row.nbytes,
    )


def _choose_stream(file: str, streams: list[Stream], wanted: str | None) -> Stream:
    """The stream that the user named, or else the only one that can be the EEG."""
    signals = [s for s in streams if s["channel_format"] != "string" and s["channel_count"] > 1]
    if wanted is not None:
        fitting = [
            s
            for s in signals
            if wanted.casefold() in ((s["name"] or "").casefold(), f"{s['stream_id']}")
        ]
    else:
        roles = [(role_of_type(s["type"] or ""), s) for s in signals]
        typed = [s for role, s in roles if role is Role.EEG]
        fitting = typed or [s for role, s in roles if role is Role.UNKNOWN and s["nominal_srate"]]
    if not streams:
        raise InputError(f"{file} is truncated or empty: it has no streams.")
    if len(fitting) != 1:
        names = [
            f"{s['stream_id']} {s['name']!r} ({s['type']}, {s['channel_count']} channels)"
            for s in streams
        ]
        raise InputError(
            f"Name or number the EEG stream of {file} with --stream. It has: {listing(names)}."
        )
    return fitting[0]


def _load(
    pyxdf: Any, path: Path, eeg_id: int, spool: Spool
) -> tuple[dict[int, Stream], datetime | None]:
    """The streams by their number, and the date. pyxdf logs damage and goes on, so its log is read."""

    def divert(values: Any, stamps: np.ndarray, header: Stream, number: int) -> tuple[Any, ...]:
        if number == eeg_id:
            spool.append(values)
            values = np.empty((len(values), 0))
        return values, stamps, header

    logger, log = logging.getLogger("pyxdf"), logging.handlers.BufferingHandler(10**6)
    logger.addHandler(log)
    try:
        with reading(path.name):
            # pyxdf's own dejittering would draw a straight line through the dropouts.
            streams, header = pyxdf.load_xdf(path, on_chunk=divert, dejitter_timestamps=False)
    finally:
        logger.removeHandler(log)
    if any(record.levelno >= logging.ERROR for record in log.buffer):
        raise InputError(f"{path.name} is truncated or damaged: a chunk of it cannot be read.")
    date = None
    with contextlib.suppress(ValueError):
        date = datetime.fromisoformat(_field((header or {}).get("info"), "datetime")).astimezone()
    return {stream["info"]["stream_id"]: stream for stream in streams}, date


def _channels(stream: Stream) -> list[Channel]:
    """A stream's channels. Its own type says nothing of each: motion sensors ride in EEG streams."""
    count = int(_field(stream["info"], "channel_count"))
    described = _field(_field(stream["info"], "desc"), "channels")
    listed: list[Stream] = described.get("channel", []) if described else []
    return [
        Channel(
            _field(channel, "label") or _field(channel, "name") or f"Ch{k + 1}",
            role_of_type(_field(channel, "type")),
            unit_name(_field(channel, "unit")),
        )
        for k, channel in enumerate(listed if len(listed) == count else [{}] * count)
    ]


def _marker_events(file: str, stream: Stream, clock: Clock, sort: Sorter) -> pd.DataFrame:
    """The events in a stream, which are none if it holds a signal."""
    info, stamps = stream["info"], stream["time_stamps"]
    if not len(stamps):
        return event_table()
    name, rate = _field(info, "name"), float(_field(info, "nominal_srate") or 0)
    text = _field(info, "channel_format") == "string"
    values = np.asarray(stream["time_series"], object if text else None)
    # A stream that declares a rate may still send a sample only when something happens.
    continuous = rate >= limits.MIN_RATE and len(stamps) > rate * float(np.ptp(stamps)) / 4 + 1
    declared = Role.TRIGGER in (role_of_name(_field(info, "type")), role_of_name(name))
    if not (text or declared or continuous) and len(stamps) > MAX_MARKER_RATE * np.ptp(stamps) + 1:
        return event_table()  # a mouse or an eye tracker that declares no rate
    tables = []
    for channel, codes in zip(_channels(stream), values.T, strict=True):
        role = role_of_name(channel.name)
        if role is Role.OTHER and values.shape[1] > 1:
            continue
        if not text and not _are_codes(
            codes, pulses=continuous and not declared and role is not Role.TRIGGER
        ):
            continue
        if continuous:
            at, names = trigger_steps(file, codes, rate, sort.options.classes)
        else:
            limits.check_events(file, len(codes))
            at = np.flatnonzero(codes != "") if text else np.flatnonzero(np.isfinite(codes))
            names = list(codes[at])
        source = name if values.shape[1] == 1 else f"{name}/{channel.name}"
        tables.append(event_table(stamps[at] - clock.origin, names, source))
    if tables and clock.rewinds:
        raise InputError(f"The timestamps of {file} jump back, so its markers cannot be placed.")
    return join_events(tables)


def _are_codes(values: np.ndarray, pulses: bool) -> bool:
    """Whether `values` are whole numbers; and mostly zero, where only `pulses` would be markers."""
    values = np.nan_to_num(values)
    whole = np.array_equal(values, np.round(values)) and np.abs(values).max() < LARGEST_CODE
    return bool(whole and (not pulses or np.mean(values == 0) > 0.9))


def _field(element: Any, name: str) -> Any:
    """A child of an XML element as pyxdf gives it, or an empty string."""
    return (isinstance(element, dict) and (element.get(name) or [""])[0]) or ""
