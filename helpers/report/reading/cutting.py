"""`Part`: the sound trials of one file, cut from a recording or taken as they come."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from helpers.data.filtering import band_pass
from helpers.data.trials import Span, Trials
from helpers.evaluation.control_views import GAZE_HERTZ
from helpers.report.reading import quality, signal
from helpers.report.reading.classes import one_moment
from helpers.report.reading.kinds import DECODED, Channel, Role
from helpers.report.reading.options import ReadOptions
from helpers.report.reading.recording import Epoched, Recording, Source
from helpers.report.reading.refusal import InputError, counted
from helpers.report.reading.units import MICROVOLTS

MIN_SAMPLES = 8
FILTERED_VALUES = 2_000_000  # at a time, since the filter works in double precision


@dataclass
class Part:
    """The trials of one file, in microvolts.

    Attributes
    ----------
    trials : Trials
        The EEG channels, band-passed and in the window.
    wide : Trials
        The same trials unfiltered and with their context; the EOG channels follow the EEG.
    faulty : dict
        The channels of `trials` that are not to be decoded, with why.
    lost : dict
        How many trials were dropped, by reason.
    """

    source: Source
    trials: Trials
    wide: Trials
    faulty: dict[str, str]
    lost: dict[str, int]


def cues(source: Source) -> pd.DataFrame:
    """The events of a class, in time order."""
    return source.events[source.events["y"] >= 0].sort_values(["time", "y"], kind="stable")


def picks_of(source: Source) -> tuple[list[int], list[int]]:
    """The positions of the channels to decode, and of the EOG."""
    roles = [channel.role for channel in source.channels]
    eeg = [k for k, role in enumerate(roles) if role in DECODED]
    return eeg, [k for k, role in enumerate(roles) if role is Role.EOG]


def to_microvolts(channels: list[Channel]) -> np.ndarray:
    """A column of factors. Numbers in no named unit are taken for microvolts."""
    return np.array([[MICROVOLTS[channel.unit or "uV"]] for channel in channels], np.float32)


def cut_recording(recording: Recording, context: Span, options: ReadOptions) -> Part:
    """Cut a trial at each cue. Every unbroken stretch is decimated and filtered by itself."""
    clock, factor = recording.clock, signal.decimation(recording.sfreq, options)
    rate = clock.sfreq / factor
    band, wide_band = _band_left(recording, options.band, rate)
    lead, first, last, tail = (round(t * rate) for t in (context[0], *options.span, context[1]))
    _check_window(last - first + 1)
    window = slice(first - lead, last - lead + 1)
    events = cues(recording)
    onsets = events["time"].to_numpy()

    at, edges = clock.sample_at(onsets), clock.edges
    # The stretch of a trial is that of its cue: a window beyond a gap is not that cue's.
    stretch = np.searchsorted(clock.breaks, np.round(np.nan_to_num(at)), "right")
    cue = np.round(np.nan_to_num(at - edges[stretch]) / factor).astype(int)
    length = np.diff(edges)[stretch] / factor

    def marked_bad(start: int, stop: int) -> np.ndarray:
        begins, ends = np.sort(recording.bad_spans, axis=0).T
        begun = np.searchsorted(begins, onsets + stop / rate)
        return begun > np.searchsorted(ends, onsets + start / rate, "right")

    within = (onsets + first / rate > -0.5 / rate) & (
        onsets + last / rate < clock.times[-1] + 1 / rate
    )
    # Where the data last exactly as long as the window, its closing sample repeats the one before.
    whole = np.isfinite(at) & (cue + first >= 0) & (cue + last <= length)
    close = np.r_[False, np.diff(onsets) < one_moment(events["time"], clock.sfreq), False]
    keep, lost = _sound_trials(
        {
            "the window reaches outside the recording": ~whole & (~within | (len(edges) == 2)),
            "across a gap in the recording": ~whole,
            "marked as rejected (event 1023)": events["rejected"].to_numpy(bool),
            "in a span marked bad": marked_bad(first, last),
            "events of two classes at the same moment": (close[1:] | close[:-1])[: len(at)],
        }
    )
    metadata = pd.DataFrame({"subject": 1, "session": 1, "run": 1, "onset": onsets})
    metadata["lead"] = (cue + lead >= 0) & ~marked_bad(lead, first)
    metadata["tail"] = (cue + tail <= length) & ~marked_bad(last, tail)
    cue, stretch = cue[keep], stretch[keep]

    eeg, eog = picks_of(recording)
    channels = [recording.channels[k] for k in eeg + eog]
    wide = np.empty((len(cue), len(channels), tail - lead + 1), np.float32)
    X = np.empty((len(cue), len(eeg), last - first + 1), np.float32)
    changes = np.zeros(len(channels))
    for k in np.unique(stretch):
        read = signal.read_stretch(recording, eeg + eog, edges[k], edges[k + 1], factor)
        samples, rows = read.samples, np.flatnonzero(stretch == k)
        samples *= to_microvolts(channels)
        changes += read.changes
        taken = np.clip(cue[rows, None] + np.arange(lead, tail + 1), 0, samples.shape[1] - 1)
        for row, times in zip(rows, taken, strict=True):
            wide[row] = samples[:, times]
        step = max(1, FILTERED_VALUES // samples.shape[1])
        for some in (slice(start, start + step) for start in range(0, len(eeg), step)):
            filtered = band_pass(signal.fill_gaps(samples[: len(eeg)][some]), rate, options.band)
            X[rows, some] = filtered[:, taken[:, window]].swapaxes(0, 1)

    names, y = [channel.name for channel in channels], events["y"].to_numpy()[keep]
    common = y, options.classes, metadata[keep]
    trials = Trials(X, *common, names[: len(eeg)], rate, recording.origin, first / rate, band)
    unfiltered = Trials(wide, *common, names, rate, recording.origin, lead / rate, wide_band)
    return _screened(Part(recording, trials, unfiltered, {}, lost), window, changes)


def take_epochs(epoched: Epoched, options: ReadOptions) -> Part:
    """Filter and crop those of the trials that belong to a class."""
    signal.decimation(epoched.sfreq, options)  # refuses a band that the rate cannot hold
    events, (eeg, eog) = cues(epoched), picks_of(epoched)
    channels = [epoched.channels[k] for k in eeg + eog]
    X = epoched.read(events.index.to_numpy(), eeg + eog)
    X *= to_microvolts(channels)
    X[np.isinf(X)] = np.nan
    metadata = epoched.metadata.loc[events.index]
    known = "onset" in metadata and metadata["onset"].dtype.kind in "iuf"
    absent = {name: 1 for name in ("subject", "session", "run") if name not in metadata}
    metadata = metadata.assign(**absent, onset=metadata["onset"] if known else np.nan)
    wide = Trials(
        *(X, events["y"].to_numpy(), options.classes, metadata.assign(lead=True, tail=True)),
        *([channel.name for channel in channels], epoched.sfreq, epoched.origin, epoched.tmin),
        band=epoched.band,
        pace=epoched.pace,
    )
    held = max(options.span[0], wide.tmin), min(options.span[1], wide.times[-1])
    trials = replace(
        wide, X=signal.fill_gaps(X[:, : len(eeg)].copy()), ch_names=wide.ch_names[: len(eeg)]
    )
    try:
        trials = trials.filter(options.band).crop(*(options.window or held))
    except ValueError as error:
        raise InputError(f"{epoched.name}: {error} See --window and --band.") from error
    _check_window(len(trials.times))
    start = round((trials.tmin - wide.tmin) * wide.sfreq)
    changes = sum(np.count_nonzero(np.diff(trial), axis=1) for trial in X)
    window = slice(start, start + len(trials.times))
    return _screened(Part(epoched, trials, wide, {}, {}), window, np.asarray(changes))


def _screened(part: Part, window: slice, changes: np.ndarray) -> Part:
    """Find the faulty channels, drop the trials that the rest lack, and leave no NaN in `wide`."""
    wide, n_eeg = part.wide.X, len(part.trials.ch_names)
    if not len(wide):
        return part
    before, during, after = (
        np.array([np.isnan(trial[:n_eeg, span]).sum(axis=1) for trial in wide])
        for span in (slice(0, window.start), window, slice(window.stop, None))
    )
    flat = np.ptp(wide[:, :n_eeg, window], axis=2) == 0
    missing = np.mean(flat | (during > 0), axis=0)
    faulty = quality.faulty_channels(wide[:, :n_eeg, window], missing, changes[:n_eeg])
    good = [k for k in range(n_eeg) if k not in faulty]
    keep, lost = _sound_trials(
        {
            "missing values, or a dropout on every channel": during[:, good].any(axis=1),
            "flat on every channel": flat.all(axis=1),
        }
    )
    signal.fill_gaps(wide)
    metadata = part.wide.metadata
    metadata = metadata.assign(
        lead=metadata["lead"] & ~before[:, good].any(axis=1),
        tail=metadata["tail"] & ~after[:, good].any(axis=1),
    )
    trials, unfiltered = (replace(t, metadata=metadata) for t in (part.trials, part.wide))
    if not keep.all():
        trials, unfiltered = trials[keep], unfiltered[keep]
    named = {trials.ch_names[k]: why for k, why in faulty.items()}
    return replace(part, trials=trials, wide=unfiltered, faulty=named, lost=part.lost | lost)


def _band_left(recording: Recording, band: Span | None, rate: float) -> tuple[Span | None, ...]:
    """The bands of the filtered trials and of the wide ones, after any filter of the user's."""
    (low, high), (wanted_low, wanted_high) = recording.band, band or (0, 0)
    if low < GAZE_HERTZ and high >= wanted_high:  # it took nothing that a test or control needs
        return band, None
    own = low, min(high, rate / 2)
    left = max(low, wanted_low), min(high, wanted_high)
    if band and left[0] >= left[1]:
        raise InputError(
            f"{recording.name} was filtered to {low:g}-{high:g} Hz, which leaves nothing of "
            f"{wanted_low:g}-{wanted_high:g} Hz. Give it unfiltered, or choose another --band."
        )
    return left if band else own, own


def _sound_trials(problems: dict[str, np.ndarray]) -> tuple[np.ndarray, dict[str, int]]:
    """The trials with none of the `problems`, and how many each of those cost."""
    keep, lost = np.ones(len(next(iter(problems.values()))), bool), {}
    for why, mask in problems.items():
        if n := int(np.sum(mask & keep)):
            lost[why] = n
        keep &= ~mask
    return keep, lost


def _check_window(n_samples: int) -> None:
    if n_samples < MIN_SAMPLES:
        raise InputError(
            f"--window holds {counted(n_samples, 'sample')}, and needs at least {MIN_SAMPLES}."
        )
