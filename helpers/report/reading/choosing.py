"""Which of the files the options keep, and the table of events for each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from helpers.report.reading.files import File
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.options import ReadOptions
from helpers.report.reading.refusal import InputError, counted, listing


def choose_files(files: list[File], options: ReadOptions) -> tuple[list[File], list[Note]]:
    """The files to read, and notes of the rest. An option that names nothing is a slip."""
    tasks = _task_labels({file.task for file in files} - {""}, options.task)
    for run in options.exclude_runs:
        if not any(_is_run(file, run) for file in files):
            runs = listing(list(dict.fromkeys(file.run or file.name for file in files)))
            raise InputError(f"--exclude-runs names {run!r}; the runs are: {runs}.")
    left_out, chosen = defaultdict(list), []
    for file in files:
        if file.subject == "":
            left_out[Kind.FILE_LEFT_OUT, "whose path does not fit --people"].append(file.name)
        elif options.task and file.task not in tasks:
            left_out[Kind.NOT_CHOSEN, f"of the task {file.task}, by --task"].append(file.name)
        elif run := next((run for run in options.exclude_runs if _is_run(file, run)), ""):
            left_out[Kind.NOT_CHOSEN, f"of the run {run}, by --exclude-runs"].append(file.name)
        else:
            chosen.append(file)
    notes = []
    for (kind, why), names in left_out.items():
        text = f"Left out {counted(len(names), 'file')} {why}: {listing(names, 3)}."
        notes.append(Note(kind, text, tuple(names), len(names)))
    if not chosen:
        raise InputError(" ".join(["No recording is left.", *map(str, notes)]))
    return _with_event_tables(chosen, options.events), notes


def check_tasks_apart(labels_by_person: Sequence[set[str]], asked: Sequence[str]) -> None:
    """Refuse to pool tasks, or one person's variants of a task, unless the user `asked` for it."""
    labels = sorted(set().union(*labels_by_person))
    pooled = not asked and len({_task(label) for label in labels}) > 1
    for own in labels_by_person:
        tasks = [_task(label) for label in own]
        pooled |= any(tasks.count(_task(label)) > 1 and label not in asked for label in own)
    if pooled:
        raise InputError(
            f"The classes occur in several tasks: {listing(labels)}. Choose one with --task, or "
            "name several to pool them."
        )


def _task(label: str) -> str:
    return label.partition("_")[0]


def _task_labels(labels: set[str], asked: Sequence[str]) -> set[str]:
    """The labels that are `asked` for. A task's bare name stands for its variants, if need be."""
    chosen = set()
    for task in asked:
        fitting = {task} & labels or {label for label in labels if _task(label) == task}
        if not fitting:
            there = listing(sorted(labels)) or "none is named"
            raise InputError(f"--task names {task!r}; the tasks are: {there}.")
        chosen |= fitting
    return chosen


def _is_run(file: File, run: str) -> bool:
    if file.run is not None and file.run.lstrip("0") == run.removeprefix("run-").lstrip("0"):
        return True
    return run in (Path(file.name).name, Path(file.name).stem) or fnmatch(file.name, run)


def _with_event_tables(files: list[File], tables: Sequence[Path]) -> list[File]:
    if not tables:
        return files
    if len(tables) != len(files):
        raise InputError(
            f"--events needs one table a recording, in the same order: got {len(tables)} "
            f"for {len(files)}."
        )
    if missing := [table for table in tables if not table.is_file()]:
        raise InputError(f"There is no file {missing[0]}.")
    return [replace(file, events=table) for file, table in zip(files, tables, strict=True)]
