"""Which files there are, whose they are, and the reader for each."""

from __future__ import annotations

import glob
import itertools
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import mne

from helpers.data.channels import channel_key
from helpers.data.trials import Trials
from helpers.report.reading import bids, limits
from helpers.report.reading.classes import held_label_notes, label_events, once_each
from helpers.report.reading.edf import read_edf
from helpers.report.reading.event_tables import read_events
from helpers.report.reading.events import apply_marks
from helpers.report.reading.kinds import DECODED, Channel, Sorter
from helpers.report.reading.mne_files import from_epochs, from_raw, from_trials, read_mne_file
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.options import ReadOptions
from helpers.report.reading.recording import Epoched, Recording, Source
from helpers.report.reading.refusal import InputError, counted, listing, reading
from helpers.report.reading.samples import read_samples
from helpers.report.reading.timestamps import same_rate
from helpers.report.reading.xdf import read_xdf

READERS = {
    **dict.fromkeys([".edf", ".bdf"], read_edf),
    **dict.fromkeys([".csv", ".tsv", ".txt"], read_samples),
    ".xdf": read_xdf,
    **dict.fromkeys([".gdf", ".vhdr", ".set", ".fif", ".gz", ".mff", ".cnt"], read_mne_file),
}
OTHER_MNE_FORMATS = (
    ".ahdr .bin .cdt .cef .con .dap .dat .data .ds .eeg .lay .mefd .nedf .ns3 .nxe .raw .rs3 .sqd"
)
BARE_ARRAYS = (
    "holds bare arrays, with no standard place for the rate, channels and events. Load it yourself "
    "and pass helpers.Trials(X, y, classes, metadata, ch_names, sfreq) to make_report."
)
ADVICE = {
    **dict.fromkeys([".mat", ".npz", ".npy", ".h5", ".hdf5", ".pkl", ".pt"], BARE_ARRAYS),
    **dict.fromkeys([".xlsx", ".xls", ".ods"], "is a spreadsheet. Save it as CSV UTF-8."),
    **dict.fromkeys([".zip", ".xdfz", ".tar", ".7z"], "is an archive. Unpack it."),
}
UNKNOWN_FORMAT = (
    "is in no format that is read: EDF, BDF, GDF, BrainVision, EEGLAB, FIF, XDF, or a table ending "
    "in .csv, .tsv or .txt. Open it with MNE, and pass the Raw or Epochs to make_report."
)
HEADERS = {".eeg": ".vhdr", ".vmrk": ".vhdr", ".fdt": ".set"}
POINTERS = (b"version https://git-lfs", b"/annex/objects/", b"../../.git/annex/")
IN_MEMORY = (Trials, mne.io.BaseRaw, mne.BaseEpochs)


@dataclass
class File:
    """One path or object, with what its name and the user say about it. None is "not said"."""

    content: Any
    name: str
    subject: str | None = None
    session: str | None = None
    task: str = ""
    run: str | None = None
    events: Path | None = None
    dataset: bids.Dataset | None = None

    def open(self, options: ReadOptions) -> Recording | Epoched:
        """Read the header and the events, and give each event its class."""
        sidecar = self.dataset.channels(self.content) if self.dataset else {}
        source = self._read(Sorter(options, sidecar))
        source.name = self.name
        if options.sfreq and not same_rate(options.sfreq, source.sfreq):
            raise InputError(
                f"--sfreq is {options.sfreq:g}, but {self.name} says {source.sfreq:g} Hz. Omit it."
            )
        limits.check_rate(self.name, source.sfreq)
        limits.check_events(self.name, len(source.events))
        if self.dataset:
            source.date = self.dataset.date(self.content) or source.date
            source.notes += _disagreements(source, sidecar, self.dataset.rate(self.content))
        if isinstance(source, Recording):
            source = self._with_marks_and_table(source, options)
        elif self.events in options.events:
            raise InputError(f"{self.name} holds trials that are already cut. Omit --events.")
        elif options.event_column in source.metadata:
            column = options.event_column
            source.events = source.events.assign(
                name=source.metadata[column].map(str), source=column
            )
        column = options.event_column if self.events is None else None  # a table has chosen its own
        source.events = label_events(self.name, source.events, options.classes, column)
        if isinstance(source, Recording):
            _check_one_clock(source)
            source.events, repeats = once_each(source.events, source.sfreq)
            coded = source.events["source"].isin([channel.name for channel in source.channels])
            source.notes += repeats + held_label_notes(source.events[coded])
        return source

    def _read(self, sort: Sorter) -> Recording | Epoched:
        content, triggers = self.content, self.events is None
        if isinstance(content, Trials):
            return from_trials(content, sort)
        if isinstance(content, mne.BaseEpochs):
            return from_epochs(self.name, content, sort)
        if isinstance(content, mne.io.BaseRaw):
            return from_raw(self.name, content, sort, triggers)
        _check_there(content)
        suffix = content.suffix.lower()
        if suffix in HEADERS and (header := content.with_suffix(HEADERS[suffix])).exists():
            raise InputError(f"Give {header.name} in place of {self.name}.")
        if suffix == ".gz" and not content.name.lower().endswith(".fif.gz"):
            suffix = ".zip"
        if suffix not in READERS and suffix not in OTHER_MNE_FORMATS.split():
            raise InputError(f"{self.name} {ADVICE.get(suffix, UNKNOWN_FORMAT)}")
        return READERS.get(suffix, read_mne_file)(content, sort, triggers)

    def _with_marks_and_table(self, recording: Recording, options: ReadOptions) -> Recording:
        """A table of events replaces the file's own, but not its breaks and bad spans."""
        recording = apply_marks(recording, options.classes)
        if self.events is not None:
            recording.events, notes = read_events(self.events, recording, options)
            recording.notes += notes
            recording = apply_marks(recording, options.classes)
        if n_breaks := len(recording.clock.breaks):
            missing = 0 if recording.clock.rewinds else recording.clock.seconds_missing
            length = f", {missing:.3g} s in all" if missing * recording.sfreq > 0.5 else ""
            text = f"The recording has {counted(n_breaks, 'gap')}{length}. No trial spans a gap."
            recording.notes.append(Note(Kind.GAPS, text, count=n_breaks))
        return recording


def _disagreements(source: Source, listed: Mapping[str, Channel], rate: float | None) -> list[Note]:
    """Where the sidecars of BIDS describe another recording than this."""
    notes = []
    if rate and not same_rate(rate, source.sfreq):
        text = (
            f"Its eeg.json says {rate:g} Hz, but the file says {source.sfreq:g} Hz, which is used."
        )
        notes.append(Note(Kind.CLOCK, text))
    decoded = [channel.name for channel in source.channels if channel.role in DECODED]
    if listed and (absent := [name for name in decoded if channel_key(name) not in listed]):
        text = f"Its channels.tsv lacks {listing(absent)}, so says nothing of their kind or state."
        notes.append(Note(Kind.UNKNOWN_CHANNELS, text, tuple(absent)))
    return notes


def _check_one_clock(recording: Recording) -> None:
    times, end = recording.events.query("y >= 0")["time"], recording.clock.times[-1]
    if len(times) > 1 and not times.between(0, end).any():
        raise InputError(
            f"The events of {recording.name} lie at {times.min():.4g} to {times.max():.4g} s, and "
            f"its samples at 0 to {end:.4g} s: they are on different clocks. Give the onsets with "
            "--events."
        )


def as_list(data: Any) -> list[Any]:
    """The paths and objects in what a user gave."""
    if isinstance(data, Mapping):
        raise InputError("Give the recordings as a list, and whose each is as people=[...].")
    single = isinstance(data, (str, os.PathLike, *IN_MEMORY)) or not hasattr(data, "__iter__")
    items = [data] if single else list(itertools.islice(data, limits.MAX_FILES + 1))
    for item in items:
        if not isinstance(item, (str, os.PathLike, *IN_MEMORY)):
            raise InputError(
                f"Give paths, MNE Raw or Epochs, or Trials; got {type(item).__name__}. "
                "Bare arrays go in through helpers.Trials."
            )
    if not items:
        raise InputError("Give one or more recordings.")
    return [item if isinstance(item, IN_MEMORY) else Path(item).expanduser() for item in items]


def find_files(items: Sequence[Any], options: ReadOptions) -> list[File]:
    """The recordings among `items`, in order, with folders opened up."""
    pattern = next((name for name in options.people if re.search(r"\{\w+\}", name)), None)
    files: list[File] = []
    for position, item in enumerate(items, start=1):
        if isinstance(item, Path):
            files += [_file(path) for path in _expand(item, search=pattern is not None)]
        else:
            files.append(File(item, _object_name(item, position if len(items) > 1 else None)))
        limits.check_limit("The input", len(files), "files", limits.MAX_FILES, "Give fewer.")
    paths = [file.content for file in files if isinstance(file.content, Path)]
    names = [file.name for file in files]
    seen: set[Path] = set()
    for file in files:
        if isinstance(file.content, Path):
            if (real := file.content.resolve()) in seen:
                raise InputError(f"The same recording is given twice: {file.name}.")
            seen.add(real)
            if names.count(file.name) > 1:  # as in anna/run1.edf and ben/run1.edf
                shared = os.path.commonpath([path.absolute() for path in paths])
                file.name = _printable(file.content.absolute().relative_to(shared).as_posix())
    if pattern is not None:
        return [_named_by_pattern(file, pattern) for file in files]
    if options.people:
        people = [*options.people] * len(files) if len(options.people) == 1 else options.people
        if len(people) != len(files):
            raise InputError(
                f"--people needs a name for each recording, or a pattern with {{person}}: got "
                f"{len(people)} names for {len(files)}."
            )
        return [replace(file, subject=name) for file, name in zip(files, people, strict=True)]
    return files


def _check_there(path: Path) -> None:
    if path.is_symlink() and not path.exists():
        raise InputError(
            f"{path.name} is a link to a file that is not there. Download its content."
        )
    if not path.exists():
        raise InputError(f"There is no file {_printable(str(path))}.")
    if path.is_file() and not path.stat().st_size:
        raise InputError(f"{path.name} is empty.")
    if path.is_file():
        with reading(path.name), path.open("rb") as file:
            if file.read(40).startswith(POINTERS):
                raise InputError(f"{path.name} only points to its content. Download that.")


def _expand(path: Path, search: bool) -> list[Path]:
    """The recordings that `path` stands for. A folder that is not BIDS needs leave to `search`."""
    if not os.path.lexists(path):  # Python, and the shells of Windows, leave a * to the program
        fitting = glob.iglob(str(path), recursive=True)  # noqa: PTH207
        if matches := sorted(
            itertools.islice(fitting, limits.MAX_FILES + 1), key=bids.natural_order
        ):
            return [one for match in matches for one in _expand(Path(match), search)]
    _check_there(path)
    if not path.is_dir() or path.suffix.lower() in (".mff", ".ds", ".mefd"):
        return [path]
    if dataset := bids.Dataset.around(path):
        found = dataset.recordings(path)
    elif search:
        readable = (p for p in path.rglob("*") if p.suffix.lower() in READERS and p.name[0] != ".")
        found = list(itertools.islice(readable, limits.MAX_FILES + 1))
        found.sort(key=lambda p: bids.natural_order(str(p)))
    else:
        raise InputError(
            f"{path} is a folder with no {bids.DESCRIPTION}, so it is not BIDS. Name the recordings "
            "in it, or say whose they are with a pattern such as --people '{person}/*.edf'."
        )
    if not found:
        raise InputError(f"The folder {path} has no EEG recording.")
    return found


def _file(path: Path) -> File:
    """A name in the style of BIDS says whose the file is, in a data set or not."""
    parts = bids.entities(path)
    if not path.name.startswith("sub-") or "sub" not in parts:
        return File(path, _printable(path.name))
    dataset = bids.Dataset.around(path)
    return File(
        path,
        _printable(path.name),
        subject=_printable(parts["sub"]),
        session=parts.get("ses"),
        task=bids.task_label(path),
        run=parts.get("run"),
        events=dataset.sidecar(path, "events") if dataset else None,
        dataset=dataset,
    )


def _named_by_pattern(file: File, pattern: str) -> File:
    """`file` with the person, and the day if any, that `pattern` finds at the end of its path."""
    wild = {"{person}": "(?P<person>[^/]+?)", "{day}": "(?P<day>[^/]+?)", "*": "[^/]*", "?": "[^/]"}
    pieces = re.split(r"(\{person\}|\{day\}|\*|\?)", pattern.replace("\\", "/"))
    if pieces.count("{person}") != 1 or pieces.count("{day}") > 1 or pieces.count("*") > 4:
        raise InputError("--people needs {person} once, {day} at most once, and at most four *.")
    expression = "".join(wild.get(piece, re.escape(piece)) for piece in pieces)
    path = file.content.absolute().as_posix() if isinstance(file.content, Path) else file.name
    match = re.search(rf"(?:^|/){expression}(?:\.\w+)?$", _printable(path))
    if not match:
        return replace(file, subject="")
    return replace(
        file, subject=match["person"], session=match.groupdict().get("day", file.session)
    )


def _object_name(item: Any, position: int | None) -> str:
    if isinstance(item, Trials):
        kind = item.source
    else:
        kind = "Epochs" if isinstance(item, mne.BaseEpochs) else "Raw"
    return kind if position is None else f"{kind} {position}"


def _printable(name: str) -> str:
    """A file's name as text that can be written, even where its bytes are not UTF-8."""
    return os.fsencode(name).decode(errors="replace")
