"""MNE's objects, and the files that MNE reads, with the damage that it only warns of refused."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path

import mne
import numpy as np
import pandas as pd

from helpers.data.trials import SIMULATED, Trials
from helpers.report.reading import limits
from helpers.report.reading.clock import Clock
from helpers.report.reading.edf import BIOSEMI_CODE, has_pauses
from helpers.report.reading.events import (
    ANNOTATIONS,
    channel_events,
    event_table,
    join_events,
    plain_name,
    trigger_steps,
)
from helpers.report.reading.kinds import Channel, Role, Sorter, role_of_type
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.recording import Epoched, Recording
from helpers.report.reading.refusal import InputError, counted, listing, optional_reader, reading
from helpers.report.reading.units import MICROVOLTS, unit_name

SUMMED_TRIGGERS = {"STI 014", "STI101"}  # where present, the other trigger channels are its bits
PIECE_SAMPLES = 100_000
PACKAGES = {".mff": "mffpy", **dict.fromkeys([".cdt", ".dap", ".rs3", ".cef"], "curryreader")}


def read_mne_file(path: Path, sort: Sorter, triggers: bool) -> Recording | Epoched:
    """Open a file with MNE, and leave its samples on disk where the format allows."""
    if path.suffix.lower() in PACKAGES:
        optional_reader(PACKAGES[path.suffix.lower()], path.name)
    with reading(path.name) as caught, mne.use_log_level("warning"):
        opened = _open(path)
        notes = _check_whole(path, caught)
        if isinstance(opened, mne.BaseEpochs):
            return from_epochs(path.name, opened, sort)
        opened.get_data(start=opened.n_times - 1)  # fails where the header promises more
    recording = from_raw(path.name, opened, sort, triggers, _stored_units(path, opened))
    if not isinstance(opened, mne.io.Raw):  # other makers' headers are often wrong about filters
        recording.band = Recording.band
    table = opened._raw_extras[0].get("events") if path.suffix.lower() == ".gdf" else None
    if notes and table is not None:  # GDF's own table has them all, so only lost cues are noted
        _, samples, codes, _, lengths = table
        rate = recording.sfreq
        others = recording.events[recording.events["source"] != ANNOTATIONS]
        own = event_table(samples / rate, codes, durations=lengths / rate)
        return replace(recording, events=join_events([own, others]))
    return replace(recording, notes=notes)


def _open(path: Path) -> mne.io.BaseRaw | mne.BaseEpochs:
    name = path.name.lower()
    if name.endswith((".fif", ".fif.gz")):
        try:
            return mne.io.read_raw_fif(path)
        except ValueError as error:
            if (content := mne.what(path)) == "epochs":
                return mne.read_epochs(path, preload=False)
            if content in ("raw", "unknown"):
                raise
            raise InputError(f"{path.name} holds {content} data. Give raw or epochs.") from error
    if name.endswith(".set"):
        try:
            return mne.io.read_raw_eeglab(path)
        except TypeError:  # MNE's answer to a file of several trials
            return _open_eeglab_epochs(path)
    if name.endswith(".cnt"):  # two makers use this ending
        with path.open("rb") as file:
            if file.read(4) in (b"RIFF", b"RF64"):
                optional_reader("antio", path.name)
                return mne.io.read_raw_ant(path)
    return mne.io.read_raw(path)


def _open_eeglab_epochs(path: Path) -> mne.BaseEpochs:
    """Name each trial by its events at time zero; MNE would join all that fall within it."""
    from mne.io.eeglab.eeglab import _bunchify, _check_load_mat

    header, names = _check_load_mat(path, None, preload=False), []
    size = header.trials * header.nbchan * header.pnts
    limits.check_limit(path.name, size, "values", limits.MAX_VALUES, "Resample or crop the trials.")
    for trial in _bunchify(header.get("epoch", [])):
        types = np.atleast_1d(np.array(trial.eventtype, object))
        distances = np.abs(np.ravel(trial.eventlatency).astype(float))
        locking = types[distances <= min(distances, default=0)]
        names.append("/".join(dict.fromkeys(map(plain_name, locking))) or "no event")
    codes, found = pd.factorize(np.array(names or ["no event"] * header.trials))
    events = np.c_[np.arange(len(codes)) * int(header.pnts), 0 * codes, codes + 1]
    return mne.read_epochs_eeglab(path, events, {str(name): k + 1 for k, name in enumerate(found)})


def _stored_units(path: Path, raw: mne.io.BaseRaw) -> list[str | None]:
    """The unit of each channel's numbers in the file, which MNE has turned into volts."""
    suffix = path.suffix.lower()
    if suffix == ".gdf":  # MNE takes the numbers for volts where the file names no unit
        return [{1e-6: "uV", 1e-3: "mV"}.get(gain) for gain in raw._raw_extras[0]["units"]]
    usual = "uV" if suffix in (".set", ".vhdr") else "V"
    return [unit_name(raw._orig_units.get(name, "")) or usual for name in raw.ch_names]


def _check_whole(path: Path, caught: list[warnings.WarningMessage]) -> list[Note]:
    """Refuse a file that MNE's warnings show to be incomplete; return notes on lesser losses."""
    said = "\n".join(str(warning.message) for warning in caught)
    lost = sum(map(int, re.findall(r"Omitted (\d+) annotation", said)))
    if missing := re.search(r"MarkerFile (.*) not found; no annotations", said):
        raise InputError(f"{path.name} needs a companion file that is missing: {missing[1]}")
    if re.search("Invalid tag|tag directory missing|buffer could not be read", said):
        raise InputError(f"{path.name} is truncated: it ends in the middle of its data.")
    # BrainVision headers need not state a length, so only the markers show what is missing.
    if lost and path.suffix.lower() == ".vhdr":
        raise InputError(
            f"The data file of {path.name} is truncated: it ends before {counted(lost, 'marker')}."
        )
    text = f"Dropped {counted(lost, 'event')} outside the recording."
    return [Note(Kind.LOST_TRIALS, text, count=lost)] if lost else []


def from_raw(
    name: str,
    raw: mne.io.BaseRaw,
    sort: Sorter,
    triggers: bool,
    units: list[str | None] | None = None,
) -> Recording:
    """Describe `raw`, which is left as it is. `units` are those of its file; volts by default."""
    units = units or ["V"] * len(raw.ch_names)
    channels = sort(name, _channels(raw.info, units))
    limits.check_rate(name, raw.info["sfreq"])
    limits.check_events(name, len(raw.annotations))
    raw = _safe_to_slice(name, raw)
    clock = Clock.regular(raw.info["sfreq"], int(raw.n_times))
    to_stored = np.array([1e6 / MICROVOLTS[unit or "V"] for unit in units])

    def read(picks: list[int], start: int, stop: int) -> np.ndarray:
        with reading(name):
            return raw.get_data(picks, start, stop, verbose="error") * to_stored[picks, None]

    picks = [k for k, channel in enumerate(channels) if triggers and channel.role is Role.TRIGGER]
    summed = [k for k in picks if channels[k].name in SUMMED_TRIGGERS]
    by_channel = []
    for k in picks if sort.options.event_column else summed or picks:
        at, names = trigger_steps(name, _codes(name, raw, k), clock.sfreq, sort.options.classes)
        by_channel.append(event_table(clock.time_of(at), names, channels[k].name))
    marks = raw.annotations
    events = event_table(marks.onset - raw.first_time, marks.description, durations=marks.duration)
    # BrainVision's types are sources apart: a response is not to pass for the stimulus of its name.
    kinds = events["name"].str.extract(r"^(Stimulus|Response)/", expand=False)
    events["source"] = kinds.fillna(ANNOTATIONS)
    return Recording(
        name=name,
        channels=channels,
        events=join_events([events, channel_events(by_channel)]),
        date=raw.info["meas_date"],
        origin=_origin(raw.info),
        clock=clock,
        read=read,
        bytes_held=8 * len(channels) * clock.n_times * bool(raw.preload),
        band=(raw.info["highpass"], raw.info["lowpass"]),
    )


def _safe_to_slice(name: str, raw: mne.io.BaseRaw) -> mne.io.BaseRaw:
    """`raw`, unless MNE has lost its pauses; loaded if slices would stretch its slower channels."""
    for file in map(Path, filter(None, raw.filenames)):
        if file.suffix.lower() in (".edf", ".bdf") and file.is_file() and has_pauses(file):
            raise InputError(
                f"{file.name} has pauses (EDF+D), which MNE ignores. Give its path, not a Raw."
            )
    layout = raw._raw_extras[0]
    if raw.preload or "n_samps" not in layout or len(set(layout["n_samps"][layout["sel"]])) == 1:
        return raw
    advice = "Its channels differ in rate: save the EEG alone."
    limits.check_limit(name, len(raw.ch_names) * raw.n_times, "values", limits.MAX_VALUES, advice)
    with reading(name):
        return raw.copy().load_data(verbose="error")


def _codes(name: str, raw: mne.io.BaseRaw, pick: int) -> np.ndarray:
    with reading(name):
        starts = range(0, raw.n_times, PIECE_SAMPLES)
        pieces = [raw.get_data([pick], k, k + PIECE_SAMPLES, verbose="error")[0] for k in starts]
    values = np.nan_to_num(np.hstack(pieces), posinf=0, neginf=0)
    if np.abs(values).max() < 0.5:  # stored as microvolts, so MNE has made volts of the codes
        values *= 1e6
    codes = np.round(values).astype(np.int64)
    return codes & BIOSEMI_CODE if raw.ch_names[pick] == "Status" else codes


def from_epochs(name: str, epochs: mne.BaseEpochs, sort: Sorter) -> Epoched:
    """Describe `epochs`, which are left as they are."""
    channels = sort(name, _channels(epochs.info, ["V"] * len(epochs.ch_names)))
    size = len(epochs.events) * len(channels) * len(epochs.times)
    limits.check_limit(name, size, "values", limits.MAX_VALUES_RETURNED, "Resample or crop them.")
    with reading(name):
        if not epochs.preload:  # until they are read, some may yet be rejected
            epochs = epochs.copy().drop_bad(verbose="error")
        if not len(epochs) or "eeg" not in epochs:
            raise InputError(f"{name} has no trials, or no channel of the type EEG.")
        first = Trials.from_epochs(epochs[:1])  # for the band and the pace
    names = {code: label for label, code in epochs.event_id.items()}
    metadata = (
        pd.DataFrame(index=range(len(epochs))) if epochs.metadata is None else epochs.metadata
    )

    def read(rows: np.ndarray, picks: list[int]) -> np.ndarray:
        X = np.empty((len(rows), len(picks), len(epochs.times)), np.float32)
        with reading(name):
            for start in range(0, len(rows), 64):
                some = slice(start, start + 64)
                X[some] = epochs.get_data(picks, item=rows[some], verbose="error")
        return X

    order = epochs.selection  # as recorded, although they may have been sorted by class since
    reasons = Counter(why[0] for why in epochs.drop_log if why and why[0] != "IGNORED")
    lost = reasons.total()
    text = f"MNE had already dropped {counted(lost, 'trial')}: {listing(list(reasons))}."
    return Epoched(
        name=name,
        channels=channels,
        events=event_table(order, [names[code] for code in epochs.events[:, 2]]),
        notes=[Note(Kind.LOST_TRIALS, text, count=lost)] if lost else [],
        date=epochs.info["meas_date"],
        origin=_origin(epochs.info),
        metadata=metadata.drop(columns=["pace"] if first.pace else []).reset_index(drop=True),
        sfreq=first.sfreq,
        tmin=first.tmin,
        n_times=len(epochs.times),
        read=read,
        band=first.band,
        pace=first.pace,
    )


def from_trials(trials: Trials, sort: Sorter) -> Epoched:
    """Describe `trials`, whose channels are EEG unless their names say otherwise."""
    return Epoched(
        name=trials.source,
        channels=sort(trials.source, [Channel(name, Role.EEG, "uV") for name in trials.ch_names]),
        events=event_table(np.arange(len(trials)), [trials.classes[k] for k in trials.y]),
        origin=trials.source,
        metadata=trials.metadata,
        sfreq=trials.sfreq,
        tmin=trials.tmin,
        n_times=trials.X.shape[-1],
        read=lambda rows, picks: trials.X[np.ix_(rows, picks)],
        band=trials.band,
        pace=trials.pace,
    )


def _channels(info: mne.Info, units: list[str | None]) -> list[Channel]:
    """MNE calls a channel EEG where it knows no better, so that counts only with a position."""
    channels = []
    for channel, kind, unit in zip(info["chs"], info.get_channel_types(), units, strict=True):
        name, placed = channel["ch_name"], np.nan_to_num(channel["loc"][:3]).any()
        role = role_of_type(kind) if kind != "eeg" or placed else Role.UNKNOWN
        channels.append(Channel(name, Role.BAD if name in info["bads"] else role, unit))
    return channels


def _origin(info: mne.Info) -> str:
    return SIMULATED if info["description"] == SIMULATED else "recording"
