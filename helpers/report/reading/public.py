"""`read_trials`: a user's own files as `Trials`, in one call."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from helpers.data.channels import channel_key
from helpers.data.trials import Span, Trials
from helpers.report.reading import limits
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.options import BAND, ReadOptions
from helpers.report.reading.refusal import InputError, listing
from helpers.report.reading.study import open_study

MIN_RATE = 250


class ReadingWarning(UserWarning):
    """Something was left out or put right that bears on any result."""


def read_trials(
    data: Any,
    classes: Sequence[str | int] = (),
    *,
    band: Span | None = BAND,
    window: Span | None = None,
    verbose: bool = True,
    **options: Any,
) -> Trials:
    """Read your own recordings as `Trials`, ready for `evaluate` and `calibrate`.

    This is the reader of ``eeg-report``. Nothing is left out silently: what bears on a result,
    such as lost trials or channels of unknown kind, is a warning, and the rest is printed.

    Parameters
    ----------
    data : path, mne.io.Raw, mne.Epochs or Trials, or a list of them
        One person's runs in time order, or a BIDS folder. Files may be EDF, BDF, GDF,
        BrainVision, EEGLAB, FIF, XDF, or tables with a row a sample. Open any other with MNE.
    classes : list of str or int
        The events to cut trials at; all of them by default for `Epochs` and `Trials`. For other
        data, omit it to get an error that lists the events.
    band : (low, high) or None
        The pass band in Hz. Rates of 500 Hz or more are decimated to 250 Hz or a little more.
        None keeps the signal and its rate.
    window : (start, stop), optional
        Seconds after the event: 0 to 3 by default, or as much of that as epochs hold.
    verbose : bool
        Whether to print the notes that are not warnings.
    **options
        The reading options of ``eeg-report``, which docs/reading.md describes: `people`,
        `sessions`, `task`, `exclude_runs`, `events`, `event_column`, `eeg`, `eog`, `exclude`,
        `unit`, `sfreq`, `stream`, `columns` and `encoding`.

    Returns
    -------
    Trials
        With `X` of shape (trials, channels, times) in microvolts, and with `band` and `pace`
        declared. The metadata's ``onset`` is each cue's time in its run. Several people share
        the channels that are sound in all of them.

    Raises
    ------
    ValueError
        With the cause and the way out, where a file is ambiguous, damaged or beyond a limit.

    Examples
    --------
    >>> import helpers
    >>> epochs = helpers.simulate(1, band=None, window=(-1, 4)).to_epochs()
    >>> trials = helpers.read_trials(epochs)  # or (["run1.edf", "run2.edf"], ["T1", "T2"])
    >>> trials.band, float(trials.times[0]), float(trials.times[-1])
    ((8.0, 32.0), 0.0, 3.0)
    """
    context = (limits.MAX_SECONDS, 0)  # none: the unfiltered trials are not wanted
    fixed = {"band": band, "window": window, "context": context, "min_rate": MIN_RATE}
    study = open_study(data, ReadOptions(classes, **fixed, **options))  # type: ignore[arg-type]
    advice = "Read fewer people at a time, or choose channels with eeg=."
    limits.check_limit("The trials", study.n_values(), "values", limits.MAX_VALUES_RETURNED, advice)
    people, notes = [], []
    for person in study.people():
        metadata = person.trials.metadata.drop(columns=["lead", "tail"])
        people.append(replace(person.trials, metadata=metadata))
        notes += person.notes
    trials, shared = _on_shared_channels(people)
    _tell(study.notes + shared, [], verbose)
    _tell(notes, trials.subjects, verbose)
    return trials


def _on_shared_channels(people: list[Trials]) -> tuple[Trials, list[Note]]:
    first = people[0]
    if len(people) == 1:
        return first, []
    for other in people:
        if (other.sfreq, other.tmin, other.X.shape[2]) != (
            first.sfreq,
            first.tmin,
            first.X.shape[2],
        ):
            raise InputError(
                f"The trials of {first.subjects[0]} ({first.sfreq:g} Hz) and {other.subjects[0]} "
                f"({other.sfreq:g} Hz) differ in their rate or times. Read them apart."
            )
    shared = set.intersection(*({*map(channel_key, own.ch_names)} for own in people))
    names = [name for name in first.ch_names if channel_key(name) in shared]
    if not names:
        raise InputError("These people have no sound channel in common. Read them apart.")
    lacking = {
        name: None for own in people for name in own.ch_names if channel_key(name) not in shared
    }
    text = f"Dropped {listing(list(lacking), 32)} for everyone, since some people lack them."
    for k, own in enumerate(people):
        people[k] = replace(own.pick(names), ch_names=names)
    return Trials.concatenate(people), [Note(Kind.LOST_CHANNELS, text)] * bool(lacking)


def _tell(notes: list[Note], subjects: list[Any], verbose: bool) -> None:
    """Warn of each note or print it, once for all the people who share it."""
    whose: dict[tuple[bool, str], list[Any]] = {}
    for note in notes:
        whose.setdefault((note.warns, note.text), []).append(note.subject)
    for (warns, text), people in whose.items():
        if len(people) < len(subjects):
            text = f"Subject {listing(people)}: {text}"
        if warns:
            warnings.warn(text, ReadingWarning, stacklevel=3)
        elif verbose:
            print(text)
