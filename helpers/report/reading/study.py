"""`Study`: the people in a user's files. Each person, file and task is used, or listed with why."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import mne
import numpy as np

from helpers.data.trials import Span, Trials
from helpers.report.reading import bids, limits, signal
from helpers.report.reading.classes import check_classes, event_notes, with_counts
from helpers.report.reading.cutting import Part, cues, cut_recording, picks_of, take_epochs
from helpers.report.reading.days import Slot, schedule
from helpers.report.reading.events import join_events
from helpers.report.reading.files import File, as_list, find_files
from helpers.report.reading.kinds import DECODED, is_named
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.options import ReadOptions
from helpers.report.reading.people import Person, check_alike, in_unit, join_parts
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
    runs: dict[Any, list[Run]] = field(default_factory=lambda: defaultdict(list))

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
        for subject, runs in self.runs.items():
            try:
                # Nothing here keeps the person, so that only one is in memory at a time.
                yield _read_person(subject, runs, self.options)
            except InputError as error:
                errors.append(error.with_traceback(None))
                self.leave_out(subject, str(error))
        if len(errors) == len(self.runs):
            raise errors[0]

    def n_values(self) -> int:
        """The size of everyone's trials in the window, at most."""
        return sum(_n_values(runs, self.options.span, self.options) for runs in self.runs.values())

    def leave_out(self, subject: Any, why: str) -> None:
        """Note that a person has no trials."""
        text = f"Left out the person {subject}. {' '.join(why.split())}"
        self.notes.append(Note(Kind.PERSON_LEFT_OUT, text, subject=subject))


def open_study(data: Any, options: ReadOptions) -> Study:
    """Read the headers and events of `data`: paths, MNE Raw or Epochs, or `Trials`."""
    items = as_list(data)
    options = replace(options, classes=options.classes or _own_classes(items))
    study = Study(options)
    found = find_files(items, options)
    files = _with_event_tables(_chosen(found, study), options.events)
    paths = [path for file in files for path in (file.content, file.events)]
    study.inputs = [path for path in paths if isinstance(path, Path)]
    first = files[0].content
    unnamed = Path(files[0].name).stem if isinstance(first, Path) else 1
    expected = dict.fromkeys(file.subject or unnamed for file in files)
    for subject, n in Counter(file.subject or unnamed for file in files).items():
        advice = "Give fewer, or say whose they are with --people."
        limits.check_limit(f"The person {subject}", n, "files", limits.MAX_FILES_A_PERSON, advice)

    runs, failed = _open_files(files, unnamed, len(expected) > 1, study)
    _check_named_channels(runs, options)
    events = Counter(name for _, run in runs for name in run.source.events["name"])
    check_classes(events, {y for _, run in runs for y in cues(run.source)["y"]}, options.classes)
    _sort_runs(runs, failed, study)
    for subject, own in study.runs.items():
        _check_sizes(subject, own, options)

    mentioned = {*study.runs, *(note.subject for note in study.notes)}
    for subject in dict.fromkeys(file.subject for file in found if file.subject):
        if subject not in mentioned:
            study.leave_out(subject, "They have no recording of the tasks and runs chosen.")
    for item in items if not options.people else ():
        if isinstance(item, Path) and (item / bids.DESCRIPTION).is_file():
            for subject in bids.Dataset(item).people():
                if subject not in {file.subject for file in found}:
                    study.leave_out(subject, "The data set holds no EEG recording of theirs.")
    return study


def _own_classes(items: list[Any]) -> Sequence[str]:
    """The classes of trials that are already cut, for a user who names none."""
    if isinstance(items[0], Trials):
        return items[0].classes
    if isinstance(items[0], mne.BaseEpochs):
        return sorted(items[0].event_id, key=items[0].event_id.get)
    return ()


def _chosen(files: list[File], study: Study) -> list[File]:
    """The files that the options keep. An option that names nothing is a slip, and refused."""

    def is_task(file: File, task: str) -> bool:
        # A name that is some files' whole label means only those, not their variants too.
        whole = any(other.task == task for other in files)
        return task == (file.task if whole else file.task.partition("_")[0])

    def is_run(file: File, run: str) -> bool:
        if file.run is not None and file.run.lstrip("0") == run.removeprefix("run-").lstrip("0"):
            return True
        return run in (file.name, Path(file.name).name, Path(file.name).stem) or fnmatch(
            file.name, run
        )

    options = study.options
    for task in options.task:
        if not any(is_task(file, task) for file in files):
            tasks = listing(sorted({file.task for file in files} - {""})) or "none is named"
            raise InputError(f"--task names {task!r}; the tasks are: {tasks}.")
    for run in options.exclude_runs:
        if not any(is_run(file, run) for file in files):
            runs = listing(list(dict.fromkeys(file.run or file.name for file in files)))
            raise InputError(f"--exclude-runs names {run!r}; the runs are: {runs}.")
    in_task = {
        label
        for label in {f.task for f in files}
        for task in options.task
        if is_task(File(None, "", task=label), task)
    }
    left_out, chosen = defaultdict(list), []
    for file in files:
        if file.subject == "":
            left_out[Kind.FILE_LEFT_OUT, "whose path does not fit --people"].append(file.name)
        elif options.task and file.task not in in_task:
            left_out[Kind.NOT_CHOSEN, f"of the task {file.task}, by --task"].append(file.name)
        elif run := next((run for run in options.exclude_runs if is_run(file, run)), ""):
            left_out[Kind.NOT_CHOSEN, f"of the run {run}, by --exclude-runs"].append(file.name)
        else:
            chosen.append(file)
    for (kind, why), names in left_out.items():
        text = f"Left out {counted(len(names), 'file')} {why}: {listing(names, 3)}."
        study.notes.append(Note(kind, text, tuple(names), len(names)))
    if not chosen:
        raise InputError(" ".join(["No recording is left.", *map(str, study.notes)]))
    return chosen


def _with_event_tables(files: list[File], tables: Sequence[Path]) -> list[File]:
    if tables and len(tables) != len(files):
        raise InputError(
            f"--events needs one table a recording, in the same order: got {len(tables)} "
            f"for {len(files)}."
        )
    if missing := [table for table in tables if not table.is_file()]:
        raise InputError(f"There is no file {missing[0]}.")
    return [replace(f, events=table) for f, table in zip(files, tables, strict=False)] or files


def _open_files(
    files: list[File], unnamed: Any, group: bool, study: Study
) -> tuple[list[tuple[Any, Run]], list[tuple[Any, File, str]]]:
    """Each person's runs; and in a `group`, the files that cannot be read, with why."""
    runs: list[tuple[Any, Run]] = []
    failed, held = [], 0
    n_trials: Counter[Any] = Counter()
    for file in files:
        try:
            source = file.open(study.options)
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
            _check_trials(subject, n_trials[subject, file.task])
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
            study.runs[subject].append(run)
    study.runs = dict(study.runs)
    labels = [{run.file.task for run in own} for own in study.runs.values()]
    if tasks := bids.tasks_to_choose_from(labels, study.options.task):
        raise InputError(
            f"The classes occur in several tasks: {listing(tasks)}. Choose one with --task, or "
            "name several to pool them."
        )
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


def _check_trials(subject: Any, n: int) -> None:
    advice = "Give fewer files, or say whose they are with --people."
    limits.check_limit(f"The person {subject}", n, "trials", limits.MAX_TRIALS, advice)


def _n_values(runs: list[Run], span: Span, options: ReadOptions) -> int:
    """The size of one person's trials over `span`; those that are already cut are read whole."""
    total = 0
    for source in (run.source for run in runs):
        if isinstance(source, Epoched):
            n_times = source.n_times
        else:
            rate = source.sfreq / signal.decimation(source.sfreq, options)
            n_times = round((span[1] - span[0]) * rate) + 1
        total += len(cues(source)) * sum(map(len, picks_of(source))) * n_times
    return total


def _check_sizes(subject: Any, runs: list[Run], options: ReadOptions) -> None:
    """Refuse a person whose trials, or whose covariances, would not fit in memory."""
    whose, most = f"The person {subject}", limits.MAX_VALUES
    n_trials = sum(len(cues(run.source)) for run in runs)
    _check_trials(subject, n_trials)
    fewer = "Give fewer files, or choose channels with --eeg"
    size = n_trials * len(picks_of(runs[0].source)[0]) ** 2
    limits.check_limit(whose, size, "values of covariance", most, f"{fewer}.")
    size = _n_values(runs, (min(options.span[0], options.context[0]), options.span[1]), options)
    limits.check_limit(whose, size, "values in trials", most, f"{fewer}, or shorten --window.")
    for source in (run.source for run in runs):
        if isinstance(source, Recording):
            n_times = np.diff(source.clock.edges).max() / signal.decimation(source.sfreq, options)
            size = n_times * sum(map(len, picks_of(source)))
            limits.check_limit(source.name, size, "values", most, "Split it into runs.")


def _read_person(subject: Any, runs: list[Run], options: ReadOptions) -> Person:
    sources = [run.source for run in runs]
    check_alike(sources)
    slots, notes = schedule([run.file for run in runs], [s.date for s in sources], options.sessions)
    notes += event_notes(join_events([source.events for source in sources]), options.classes)
    waits = [np.diff(np.unique(cues(s)["time"])) for s in sources if isinstance(s, Recording)]
    pace = round(float(np.median(np.hstack(waits))), 3) if any(map(len, waits)) else None
    start, stop = min(options.span[0], options.context[0]), options.span[1]
    longer = start, max(stop, min(pace or stop, options.context[1]))
    context = longer if _n_values(runs, longer, options) <= limits.MAX_VALUES / 2 else (start, stop)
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
