"""EDF and BDF files, with their pauses and their channels of different rates.

MNE reads the records of EDF+D as if nothing lay between them, drops the annotations that then fall
beyond the end, and stretches a slow channel when a slice is read. So the records are read here.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.report.reading import limits
from helpers.report.reading.clock import Clock
from helpers.report.reading.events import channel_events, event_table, join_events, trigger_steps
from helpers.report.reading.kinds import DECODED, Channel, Role, Sorter
from helpers.report.reading.recording import Recording
from helpers.report.reading.refusal import InputError, reading
from helpers.report.reading.units import unit_name

FIELDS = {
    **{"label": 16, "transducer": 80, "unit": 8, "low": 8, "high": 8},
    **{"digital_low": 8, "digital_high": 8, "filters": 80, "length": 8},
}
ANNOTATION_LIST = re.compile(rb"([+-]\d+\.?\d*)(?:\x15(\d*\.?\d*))?\x14([^\x00]*)")
BIOSEMI_CODE = 0xFFFF  # the higher bits hold the amplifier's state


@dataclass
class Records:
    """The file's layout: `count` records of `seconds`, each with `lengths[k]` samples of signal k."""

    path: Path
    labels: list[str]
    units: list[str]
    gains: np.ndarray
    offsets: np.ndarray
    lengths: np.ndarray
    width: int
    count: int
    seconds: float
    date: datetime | None

    @property
    def starts(self) -> np.ndarray:
        """Where each signal begins within a record, in samples; the last is the record's size."""
        return np.r_[0, np.cumsum(self.lengths)]

    def position(self, record: int, signal: int = 0) -> int:
        """The byte at which a signal of a record begins."""
        starts = self.starts
        return int(256 * len(starts) + (record * starts[-1] + starts[signal]) * self.width)

    def signal_bytes(self, signal: int) -> list[bytes]:
        """One signal's bytes in each record."""
        size, first = int(self.lengths[signal]) * self.width, self.position(0, signal)
        with self.path.open("rb", buffering=0) as file:
            positions = range(first, self.position(self.count), self.position(1) - self.position(0))
            return [file.read(size) for position in positions if file.seek(position)]

    def integers(self, content: bytes) -> np.ndarray:
        """The samples in `content`, which have 16 bits in EDF and 24 in BDF."""
        if self.width == 2:
            return np.frombuffer(content, "<i2")
        padded = np.zeros((len(content) // 3, 4), np.uint8)
        padded[:, 1:] = np.frombuffer(content, np.uint8).reshape(-1, 3)
        return padded.view("<i4")[:, 0] >> 8

    def read(self, signals: list[int], start: int, stop: int, length: int) -> np.ndarray:
        """Physical values of `signals`, on the grid of `length` samples a record."""
        first, last = start // length, -(-stop // length)
        with self.path.open("rb") as file:
            file.seek(self.position(first))
            content = file.read(self.position(last) - self.position(first))
        records, starts = self.integers(content).reshape(last - first, -1), self.starts
        start, stop = start - first * length, stop - first * length
        values = np.empty((len(signals), stop - start))
        for row, k in enumerate(signals):
            own = records[:, starts[k] : starts[k + 1]].ravel()
            if self.lengths[k] == length:
                values[row] = own[start:stop]
            else:
                at = np.arange(start, stop) * self.lengths[k] / length
                values[row] = np.interp(at, np.arange(len(own)), own)
        values *= self.gains[signals, None]
        return np.add(values, self.offsets[signals, None], out=values)


def has_pauses(path: Path) -> bool:
    """Whether the header says EDF+D or BDF+D."""
    with path.open("rb") as file:
        return file.read(197)[195:] == b"+D"


def read_edf(path: Path, sort: Sorter, triggers: bool) -> Recording:
    """Read the header and the annotations, and the trigger channels if `triggers` are wanted."""
    with reading(path.name):
        records = _read_header(path)
        lists = [k for k, label in enumerate(records.labels) if label[1:] == "DF Annotations"]
        starts, annotations = _read_annotations(records, lists, sort.options.encoding)
    signals = [k for k in range(len(records.labels)) if k not in lists]
    if not signals or not records.seconds:
        raise InputError(f"{path.name} holds annotations only. Give the file with the EEG.")
    channels = sort(
        path.name, [Channel(records.labels[k], unit=unit_name(records.units[k])) for k in signals]
    )
    lengths = records.lengths[signals]
    eeg_lengths = [n for n, c in zip(lengths, channels, strict=True) if c.role in DECODED]
    length = int(Counter(eeg_lengths or list(lengths)).most_common(1)[0][0])
    limits.check_rate(path.name, length / records.seconds)
    clock = Clock.of_records(round(length / records.seconds, 6), starts, length)

    by_channel = []
    for k, channel in zip(signals, channels, strict=True):
        if triggers and channel.role is Role.TRIGGER:
            own, codes = int(records.lengths[k]), _read_codes(records, k)
            at, names = trigger_steps(path.name, codes, own / records.seconds, sort.options.classes)
            by_channel.append(event_table(clock.time_of(at * length / own), names, channel.name))

    def read(picks: list[int], start: int, stop: int) -> np.ndarray:
        with reading(path.name):
            return records.read([signals[k] for k in picks], start, stop, length)

    return Recording(
        name=path.name,
        channels=[
            replace(c, role=Role.OTHER_RATE) if c.role in DECODED and n != length else c
            for n, c in zip(lengths, channels, strict=True)
        ],
        events=join_events([annotations, channel_events(by_channel)]),
        date=records.date,
        clock=clock,
        read=read,
    )


def _read_header(path: Path) -> Records:
    with path.open("rb") as file:
        head = file.read(256).decode("latin-1")
        n_signals = int(head[252:256].strip("\x00"))
        fields = {
            name: [file.read(size).decode("latin-1").strip("\x00 ") for _ in range(n_signals)]
            for name, size in FIELDS.items()
        }
    low, high, digital_low, digital_high, lengths = (
        np.array([float(text.replace(",", ".")) for text in fields[name]])
        for name in ("low", "high", "digital_low", "digital_high", "length")
    )
    gains = (high - low) / np.where(digital_high == digital_low, 1, digital_high - digital_low)
    width = 3 if head[0] == "\xff" else 2
    held = int((path.stat().st_size - 256 * (n_signals + 1)) // (lengths.sum() * width))
    stated = int(head[236:244].strip("\x00"))  # -1 or 0 while the recording is under way
    if held < max(stated, 1):
        raise InputError(
            f"{path.name} is truncated: it holds {max(held, 0)} of the {stated} records that its "
            "header states. Copy or export it again."
        )
    try:
        date = datetime.strptime(head[168:184], "%d.%m.%y%H.%M.%S").replace(tzinfo=UTC)
    except ValueError:
        date = None
    seconds = float(head[244:252].strip("\x00").replace(",", "."))
    layout = gains, low - digital_low * gains, lengths.astype(int), width, held, seconds
    return Records(path, fields["label"], fields["unit"], *layout, date)


def _read_annotations(
    records: Records, signals: list[int], encoding: str
) -> tuple[np.ndarray, pd.DataFrame]:
    """The time at which each record begins, and the annotations."""
    starts = np.arange(records.count) * records.seconds
    found = []
    stamped: dict[int, float] = {}
    for signal in signals:
        for record, content in enumerate(records.signal_bytes(signal)):
            for onset, duration, texts in ANNOTATION_LIST.findall(content):
                if signal == signals[0] and texts.startswith(b"\x14"):  # no text: the record's time
                    stamped.setdefault(record, float(onset))
                found += [(onset, duration, text) for text in texts.split(b"\x14") if text]
            limits.check_events(records.path.name, len(found))
    times = np.array([stamped.get(record, np.nan) for record in range(records.count)])
    if np.isfinite(times).all() and np.all(np.diff(times) > 0.9 * records.seconds):
        starts = times
    elif has_pauses(records.path):
        raise InputError(
            f"{records.path.name} is damaged: its header says that it has pauses (EDF+D), but its "
            "records' times are missing or overlap."
        )
    return starts, event_table(
        [float(onset) - stamped.get(0, 0) for onset, _, _ in found],
        # A comment in another encoding must not cost the cues.
        [text.decode(encoding, "replace").partition("@@")[0] for _, _, text in found],
        durations=[float(duration or 0) for _, duration, _ in found],
    )


def _read_codes(records: Records, signal: int) -> np.ndarray:
    integers = records.integers(b"".join(records.signal_bytes(signal)))
    if records.width == 3 and records.labels[signal].lower() == "status":
        return integers & BIOSEMI_CODE
    return np.round(integers * records.gains[signal] + records.offsets[signal]).astype(np.int64)
