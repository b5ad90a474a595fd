"""`Study`: the people in a user's files. Each person, file and task is used, or listed with why."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import mne
import numpy as np

from helpers.data.trials import Trials
from helpers.report.reading import bids, limits, sizes
from helpers.report.reading.choosing import check_tasks_apart, choose_files
from helpers.report.reading.classes import check_classes, event_notes, with_counts
from helpers.report.reading.cutting import Part, cues, cut_recording, take_epochs
from helpers.report.reading.days import Slot, schedule
from helpers.report.reading.files import File, as_list, find_files
from helpers.report.reading.kinds import DECODED, is_named
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.options import ReadOptions
from helpers.report.reading.people import Person, check_alike, check_no_copy, in_unit, join_parts
from helpers.report.reading.recording import Epoched, Recording
from helpers.report.reading.refusal import InputError, LimitError, counted, listing

MAX_BYTES_HELD = 200_000_000  # of files that are read whole; beyond it, they are read twice


@dataclass
class Run:
    """A file whose header and events are read. Its samples may have been let go of since."""

    file: File
    source: Recording | Epoched
    held: bool = True


@dataclass
class Study:
    """The people in a user's files, with everything checked that headers and events can tell.

    Attributes
    ----------
    inputs : list of Path
        The files that are read.
    notes : list of Note
        The people, tasks and files that are left out. It is complete once `people` has ended.
    """

    options: ReadOptions
    inputs: list[Path] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    runs: dict[Any, list[Run]] = field(default_factory=dict)

    @property
    def classes(self) -> Sequence[str]:
        """The class names."""
        return self.options.classes

    @property
    def subjects(self) -> list[Any]:
        """The people who have events of the classes."""
        return list(self.runs)

    def people(self) -> Iterator[Person]:
        """Read each person in turn. One who cannot be read is noted, unless nobody can be."""
        errors = []
        earlier: dict[Any, np.ndarray] = {}
        for subject, runs in self.runs.items():
            try:
                # Nothing here keeps the person, so that only one is in memory at a time.
                yield check_no_copy(_read_person(subject, runs, self.options), earlier)
            except InputError as error:
                errors.append(error.with_traceback(None))
                self.leave_out(subject, str(error))
        if len(errors) == len(self.runs):
            raise errors[0]

    def n_values(self) -> int:
        """The size of everyone's trials in the window, at most."""
        sources = [run.source for runs in self.runs.values() for run in runs]
        return sizes.n_values(sources, self.options.span, self.options)

    def leave_out(self, subject: Any, why: str) -> None:
        """Note that a person has no trials."""
        text = f"Left out the person {subject}. {' '.join(why.split())}"
        self.notes.append(Note(Kind.PERSON_LEFT_OUT, text, subject=subject))


def open_study(data: Any, options: ReadOptions) -> Study:
    """Read the headers and events of `data`: paths, MNE Raw or Epochs, or `Trials`."""
    items = as_list(data)
    options = replace(options, classes=options.classes or _own_classes(items))
    found = find_files(items, options)
    files, notes = choose_files(found, options)
    study = Study(options, notes=notes)
    paths = [path for file in files for path in (file.content, file.events)]
    study.inputs = [path for path in paths if isinstance(path, Path)]
    first = files[0].content
    unnamed = Path(files[0].name).stem if isinstance(first, Path) else 1
    expected = Counter(file.subject or unnamed for file in files)
    for subject, n in expected.items():
        advice = "Give fewer, or say whose they are with --people."
        limits.check_limit(f"The person {subject}", n, "files", limits.MAX_FILES_A_PERSON, advice)

    runs, failed = _open_files(files, unnamed, len(expected) > 1, options)
    _check_named_channels(runs, options)
    check_classes([run.source.events for _, run in runs], options.classes)
    _sort_runs(runs, failed, study)
    for subject, own in study.runs.items():
        sizes.check_sizes(subject, [run.source for run in own], options)
    _note_the_absent(items, found, study)
    return study


def _note_the_absent(items: list[Any], found: list[File], study: Study) -> None:
    """Note those whose every file was left out, and those whom BIDS lists without any."""
    mentioned = {*study.runs, *(note.subject for note in study.notes)}
    for subject in dict.fromkeys(file.subject for file in found if file.subject):
        if subject not in mentioned:
            study.leave_out(subject, "They have no recording of the tasks and runs chosen.")
    for item in items if not study.options.people else ():
        if isinstance(item, Path) and (item / bids.DESCRIPTION).is_file():
            for subject in bids.Dataset(item).people():
                if subject not in {file.subject for file in found}:
                    study.leave_out(subject, "The data set holds no EEG recording of theirs.")


def _own_classes(items: list[Any]) -> Sequence[str]:
    """The classes of trials that are already cut, for a user who names none."""
    if isinstance(items[0], Trials):
        return items[0].classes
    if isinstance(items[0], mne.BaseEpochs):
        return sorted(items[0].event_id, key=items[0].event_id.get)
    return ()


def _open_files(
    files: list[File], unnamed: Any, group: bool, options: ReadOptions
) -> tuple[list[tuple[Any, Run]], list[tuple[Any, File, str]]]:
    """Each person's runs; and in a `group`, the files that cannot be read, with why."""
    runs: list[tuple[Any, Run]] = []
    failed, held = [], 0
    n_trials: Counter[Any] = Counter()
    for file in files:
        try:
            source = file.open(options)
        except InputError as error:
            if isinstance(error, LimitError) or not group:
                raise
            failed.append((file.subject or unnamed, file, str(error)))
            continue
        run = Run(file, source)
        if isinstance(source, Recording) and isinstance(file.content, Path):
            held += source.bytes_held
            if source.bytes_held and held > MAX_BYTES_HELD and runs:
                run = Run(file, replace(source, read=_let_go), held=False)
        for subject, own in _by_person(run, unnamed):
            runs.append((subject, own))
            n_trials[subject, file.task] += len(cues(own.source))
            sizes.check_trials(subject, n_trials[subject, file.task])
    if not runs:
        raise InputError(failed[0][2])
    return runs, failed


def _let_go(picks: list[int], start: int, stop: int) -> np.ndarray:
    raise RuntimeError("The samples were let go of: open the file again.")


def _by_person(run: Run, unnamed: Any) -> list[tuple[Any, Run]]:
    """Trials that are already cut may name their own people."""
    source, file = run.source, run.file
    if isinstance(source, Recording) or "subject" not in source.metadata:
        return [(file.subject or unnamed, run)]
    people = source.metadata.groupby("subject", sort=False, dropna=False).indices
    if len(people) == 1 and file.subject:
        return [(file.subject, run)]
    return [
        (
            subject.item() if isinstance(subject, np.generic) else subject,
            Run(file, replace(source, events=source.events.iloc[rows])),
        )
        for subject, rows in sorted(people.items(), key=lambda pair: pair[1][0])
    ]


def _check_named_channels(runs: list[tuple[Any, Run]], options: ReadOptions) -> None:
    names = list(dict.fromkeys(channel.name for _, run in runs for channel in run.source.channels))
    for option in ("eeg", "eog", "exclude"):
        wanted = getattr(options, option)
        if unknown := [one for one in wanted if not any(is_named(name, [one]) for name in names)]:
            raise InputError(
                f"--{option} names {listing(unknown)}; the channels are {listing(names, 40)}."
            )


def _sort_runs(
    runs: list[tuple[Any, Run]], failed: list[tuple[Any, File, str]], study: Study
) -> None:
    """Give the study the runs that hold a class, and a note of all the others."""
    for subject, run in runs:
        if len(cues(run.source)):
            study.runs.setdefault(subject, []).append(run)
    labels = [{run.file.task for run in own} for own in study.runs.values()]
    check_tasks_apart(labels, study.options.task)
    used = set().union(*labels)
    other_tasks, unused = defaultdict(list), list(failed)
    for subject, run in runs:
        if len(cues(run.source)):
            continue
        if run.file.task not in used and subject in study.runs:
            other_tasks[run.file.task].append(run.file.name)
        else:
            events = with_counts(Counter(run.source.events["name"]), 8) or "none"
            why = f"{run.file.name} has no event of these classes. Its events: {events}."
            unused.append((subject, run.file, why))
    for task, names in other_tasks.items():
        text = (
            f"Left out the task {task} ({counted(len(names), 'file')}): it has none of the classes."
        )
        study.notes.append(Note(Kind.NOT_CHOSEN, text, tuple(names), len(names)))
    for subject, file, why in unused:
        if subject in study.runs:
            text = f"Left out a file. {' '.join(why.split())}"
            study.notes.append(Note(Kind.FILE_LEFT_OUT, text, (file.name,), 1, subject))
        elif not any(note.subject == subject for note in study.notes):
            study.leave_out(subject, why)


def _read_person(subject: Any, runs: list[Run], options: ReadOptions) -> Person:
    sources = [run.source for run in runs]
    check_alike(sources)
    slots, notes = schedule([run.file for run in runs], [s.date for s in sources], options.sessions)
    notes += event_notes([source.events for source in sources], options.classes)
    waits = [np.diff(np.unique(cues(s)["time"])) for s in sources if isinstance(s, Recording)]
    pace = round(float(np.median(np.hstack(waits))), 3) if any(map(len, waits)) else None
    context = sizes.context_that_fits(sources, pace, options)
    all_name_one = all(c.unit for s in sources for c in s.channels if c.role in DECODED)

    parts = []
    for slot in slots:
        run = runs[slot.position]
        source = run.source if run.held else run.file.open(options)
        source = replace(source, channels=in_unit(source.channels, options.unit, all_name_one))
        if isinstance(source, Recording):
            part = replace(
                cut_recording(source, context, options), source=replace(source, read=_let_go)
            )
        else:
            part = take_epochs(source, options)
        parts.append(_labelled(part, subject, slot, alone=len(runs) == 1))
    return join_parts(subject, parts, pace, notes, options)


def _labelled(part: Part, subject: Any, slot: Slot, alone: bool) -> Part:
    """`part` with its person, day and run. Trials that were already cut may hold several."""
    inner = part.trials.metadata
    metadata = inner.assign(subject=subject)
    for column, label in (("session", slot.session), ("run", slot.run)):
        if not (alone and isinstance(part.source, Epoched)):
            several = inner[column].nunique() > 1
            metadata[column] = f"{label}." + inner[column].astype(str) if several else label
    return replace(
        part,
        trials=replace(part.trials, metadata=metadata),
        wide=replace(part.wide, metadata=metadata),
    )
