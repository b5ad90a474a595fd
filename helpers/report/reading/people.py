"""`Person`: one person's files, joined on the same channels and in one unit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from helpers.data.channels import channel_indices, channel_key
from helpers.data.trials import Trials
from helpers.report.reading import quality
from helpers.report.reading.cutting import Part
from helpers.report.reading.kinds import DECODED, MIN_CHANNELS, Channel, Role, scalp_names
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.options import ReadOptions
from helpers.report.reading.recording import Source
from helpers.report.reading.refusal import InputError, counted, listing
from helpers.report.reading.timestamps import same_rate

SAME_TRIAL = 0.999  # correlation; saving a recording in another format stays above it
PLAUSIBLE_MICROVOLTS = (0.1, 300.0)  # of `quality.amplitude`
USUAL_MICROVOLTS = 5.0
MAX_FILE_RATIO = 100


@dataclass
class Person:
    """All of one person's trials, in time order and in microvolts.

    Attributes
    ----------
    trials : Trials
        Band-passed and in the window. The metadata's ``onset`` is the cue's time in its run, or
        NaN; ``lead`` and ``tail`` say whether `wide` is sound before and after the window.
    wide, eog : Trials
        The same trials unfiltered and with their context: the EEG, and the EOG if there is any.
    sources : DataFrame
        A row for each file.
    """

    subject: Any
    trials: Trials
    wide: Trials
    eog: Trials | None
    sources: pd.DataFrame
    notes: list[Note]


def check_alike(sources: Sequence[Source]) -> None:
    """Refuse files that cannot be joined, from their headers."""
    for source in sources:
        decoded = [channel.name for channel in source.channels if channel.role in DECODED]
        dropped = {c.name: str(c.role) for c in source.channels if c.role not in DECODED}
        _check_channels_left(source.name, decoded, dropped)
    first = sources[0]
    for other in sources[1:]:
        for has, lacks in ((first, other), (other, first)):
            present = {channel_key(channel.name) for channel in lacks.channels}
            decoded = [channel.name for channel in has.channels if channel.role in DECODED]
            if absent := [name for name in decoded if channel_key(name) not in present]:
                raise InputError(
                    f"The files' channels differ: {lacks.name} lacks {listing(absent)}, which "
                    f"{has.name} has. Leave them out with --exclude."
                )
        if not same_rate(first.sfreq, other.sfreq):
            raise InputError(
                f"The files' sampling rates differ: {first.name} has {first.sfreq:g} Hz and "
                f"{other.name} {other.sfreq:g} Hz. Resample one of them."
            )


def in_unit(channels: list[Channel], unit: str | None, all_name_one: bool) -> list[Channel]:
    """`channels` in the user's `unit`, which overrules the headers only if none lacks a unit."""
    return [replace(c, unit=unit if unit and all_name_one else c.unit or unit) for c in channels]


def join_parts(
    subject: Any, parts: list[Part], pace: float | None, notes: list[Note], options: ReadOptions
) -> Person:
    """Join the parts on the channels that are sound in all of them."""
    notes = notes + _loss_notes(parts)
    filled = [part for part in parts if len(part.trials)]
    if not filled:
        raise InputError(" ".join(["No trial is left.", *map(str, _loss_notes(parts))]))
    channels = [channel for part in filled for channel in part.source.channels]
    dropped = {c.name: str(c.role) for c in channels if c.role not in DECODED}
    dropped |= {name: why for part in filled for name, why in part.faulty.items()}
    gone = set(map(channel_key, dropped))
    eeg = [name for name in filled[0].trials.ch_names if channel_key(name) not in gone]
    _check_channels_left(filled[0].source.name, eeg, dropped)
    eog = [c.name for c in filled[0].source.channels if c.role is Role.EOG]
    for part in filled:
        eog = [name for name in eog if channel_key(name) in map(channel_key, part.wide.ch_names)]
        _check_same_times(filled[0], part)

    factor, unit_notes = _one_unit(filled, eeg, options.unit)
    trials = _joined([part.trials for part in filled], eeg, factor, pace)
    files = np.repeat([part.source.name for part in filled], [len(part.trials) for part in filled])
    _check_no_repeats(trials, files)
    wide = _joined([part.wide for part in filled], eeg + eog, factor, pace)
    names = scalp_names(eeg)
    counts = [np.bincount(part.trials.y, minlength=len(trials.classes)) for part in parts]
    sources = pd.DataFrame(counts, columns=[f"Trials of {name}" for name in trials.classes])
    sources.insert(0, "Source", [part.source.name for part in parts])
    sources.insert(1, "Rate (Hz)", [f"{part.source.sfreq:g}" for part in parts])
    notes += _channel_notes(channels, eeg, dropped) + unit_notes + _file_notes(parts)
    return Person(
        subject,
        replace(trials, ch_names=names),
        replace(wide, X=wide.X[:, : len(eeg)], ch_names=names),
        replace(wide, X=wide.X[:, len(eeg) :], ch_names=eog) if eog else None,
        sources,
        [replace(note, subject=subject) for note in notes],
    )


def _joined(pieces: list[Trials], names: list[str], factor: float, pace: float | None) -> Trials:
    """`Trials.concatenate` of the channels `names`, with one copy of the samples or none."""
    first = pieces[0]
    X = first.X
    if len(pieces) > 1 or names != first.ch_names:
        X = np.empty((sum(map(len, pieces)), len(names), X.shape[2]), np.float32)
        rows = iter(X)
        for piece in pieces:
            picks = channel_indices(piece.ch_names, names)
            for trial in piece.X:
                next(rows)[:] = trial[picks]
    X *= factor
    return replace(
        first,
        X=X,
        y=np.concatenate([piece.y for piece in pieces]),
        metadata=pd.concat([piece.metadata for piece in pieces]),
        ch_names=names,
        source=next((piece.source for piece in pieces if piece.simulated), first.source),
        pace=pace or first.pace,
    )


def _one_unit(parts: list[Part], eeg: list[str], given: str | None) -> tuple[float, list[Note]]:
    """The one factor for all of a person's files, which is 1 unless their size is not EEG's."""
    sizes = []
    for part in parts:
        some = part.wide.X[:: len(part.wide) // quality.SAMPLED_TRIALS + 1]
        picks = channel_indices(part.wide.ch_names, eeg)
        sizes.append(quality.amplitude(some[:, picks], part.wide.sfreq))
    if max(sizes) > MAX_FILE_RATIO * min(sizes):
        large, small = (parts[pick(sizes)].source.name for pick in (np.argmax, np.argmin))
        raise InputError(
            f"The signal in {large} is over {MAX_FILE_RATIO} times that in {small}, so their units "
            "differ. Give the unit of the stored numbers with --unit, or export them alike."
        )
    size = float(np.median(sizes))
    if PLAUSIBLE_MICROVOLTS[0] <= size <= PLAUSIBLE_MICROVOLTS[1] or not size:
        channels = [c for part in parts for c in part.source.channels if c.role in DECODED]
        text = "No unit is named, so the numbers were taken for microvolts. --unit names another."
        return 1.0, [Note(Kind.UNIT, text)] * any(channel.unit is None for channel in channels)
    factor = 1.0 if given else 1000.0 ** round(np.log10(USUAL_MICROVOLTS / size) / 3)
    text = f"An amplitude of {size:.2g} µV is implausible for EEG, so the unit is probably wrong."
    if factor != 1:
        text += f" All files were multiplied by {factor:g}; --unit sets the unit yourself."
    return factor, [Note(Kind.UNIT, text)]


def _loss_notes(parts: list[Part]) -> list[Note]:
    """One note for each reason that trials were dropped."""
    notes = []
    for why in dict.fromkeys(why for part in parts for why in part.lost):
        names = [part.source.name for part in parts if why in part.lost]
        n = sum(part.lost.get(why, 0) for part in parts)
        text = f"Dropped {counted(n, 'trial')} of {listing(names, 3)}: {why}."
        notes.append(Note(Kind.LOST_TRIALS, text, tuple(names), n))
    return notes


def _file_notes(parts: list[Part]) -> list[Note]:
    """The files' own notes, with those that several share said once."""
    files = defaultdict(list)
    for part in parts:
        for note in part.source.notes:
            files[note].append(part.source.name)
    return [
        replace(note, text=f"{listing(names, 3)}: {note.text}", count=note.count * len(names))
        for note, names in files.items()
    ]


def _channel_notes(channels: list[Channel], eeg: list[str], dropped: dict[str, str]) -> list[Note]:
    notes = []
    unknown = {channel.name for channel in channels if channel.role is Role.PRESUMED}
    if presumed := [name for name in eeg if name in unknown]:
        text = (
            f"Nothing says what {listing(presumed, 32)} recorded. They were decoded as EEG, but a "
            "motion sensor or a muscle among them could carry the class. Name the EEG with --eeg, or a "
            "table's columns with --columns."
        )
        notes.append(Note(Kind.UNKNOWN_CHANNELS, text, tuple(presumed)))
    for why, names in _by_reason(dropped).items():
        text = f"{'Set aside' if why == Role.EOG else 'Dropped'} {listing(names, 32)}: {why}."
        if why == Role.UNKNOWN:
            text += " If they are EEG or EOG, say so with --eeg or --eog."
        kind = Kind.UNKNOWN_CHANNELS if why == Role.UNKNOWN else Kind.DROPPED_CHANNELS
        notes.append(Note(kind, text, tuple(names)))
    return notes


def _by_reason(dropped: dict[str, str]) -> dict[str, list[str]]:
    by_reason = defaultdict(list)
    for name, why in dropped.items():
        by_reason[why].append(name)
    return by_reason


def _check_channels_left(file: str, left: list[str], dropped: dict[str, str]) -> None:
    if len(left) < MIN_CHANNELS:
        reasons = [f"{listing(names)}: {why}" for why, names in _by_reason(dropped).items()]
        raise InputError(
            f"{file} has {counted(len(left), 'usable EEG channel')} and needs {MIN_CHANNELS}. "
            f"--eeg says which are EEG.\nDropped: {'; '.join(reasons) or 'none'}."
        )


def _check_same_times(one: Part, other: Part) -> None:
    for a, b in ((one.trials, other.trials), (one.wide, other.wide)):
        same = len(a.times) == len(b.times) and np.allclose(a.times, b.times, atol=0.5 / a.sfreq)
        if not same or a.band != b.band:
            raise InputError(
                f"The trials of {one.source.name} and {other.source.name} differ in their times or "
                "their filters. Give epochs that were made alike, or recordings of one rate."
            )


def check_no_copy(person: Person, earlier: dict[Any, np.ndarray]) -> Person:
    """Refuse a `person` who has the trials of an `earlier` one; and add a few of theirs to those."""
    shapes = _shapes(person.trials)
    for other, theirs in earlier.items():
        if theirs.shape[1] == shapes.shape[1] and np.any(shapes @ theirs.T > SAME_TRIAL):
            raise InputError(
                f"The same recording is given twice: their trials repeat those of {other}. "
                "Remove the file that is a copy."
            )
    earlier[person.subject] = shapes[np.unique(person.trials.groups(), return_index=True)[1]]
    return person


def _shapes(trials: Trials) -> np.ndarray:
    """A unit vector for each trial, which neither its unit nor its offsets change."""
    steps = np.diff(trials.X[:, :8, :256])
    spectra = np.fft.rfft(steps * np.hanning(steps.shape[2]).astype(np.float32))
    # Loud mains would make all trials alike, so no frequency may stand out.
    sizes = np.maximum(np.abs(spectra), 1e-20)
    spectra *= np.minimum(1, np.quantile(sizes, 0.9, axis=2, keepdims=True) / sizes)
    shapes = np.hstack([spectra.real, spectra.imag]).reshape(len(trials), -1)
    return shapes / np.maximum(np.linalg.norm(shapes, axis=1, keepdims=True), 1e-30)


def _check_no_repeats(trials: Trials, files: np.ndarray) -> None:
    """Refuse trials that recur in another run, where training on them would be a leak."""
    runs = trials.groups()
    if len(set(runs)) < 2:
        return
    shapes = _shapes(trials)
    earlier, later = np.nonzero((shapes @ shapes.T > SAME_TRIAL) & (runs[:, None] < runs))
    if len(later):
        raise InputError(
            f"The same recording is given twice: {len(set(later))} trials of {files[later[0]]} "
            f"repeat those of {files[earlier[0]]} in another run."
        )
