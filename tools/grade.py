"""Mark a folder of handed-in assignments, one CSV row a student. This runs the students' code."""

import argparse
import contextlib
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

ROOT = Path(__file__).resolve().parents[1]
WORKER = Path(__file__).with_name("grade_notebook.py")
NOTEBOOKS = (".ipynb", ".py")
MAX_GIGABYTES = 4.0


@dataclass
class Findings:
    """What running one file showed. `steps` gives each one's verdict, as in the CSV."""

    assignment: int | None = None
    steps: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    running: str = ""
    finished: bool = False

    @property
    def marks(self) -> int:
        return list(self.steps.values()).count("right")


def find_students(folder: Path) -> dict[str, list[Path]]:
    """Each student's files. A student is a subfolder, or the name of a file that is in none."""
    students: dict[str, list[Path]] = {}
    for entry in sorted(folder.iterdir()):
        if _is_clutter(entry, folder):
            continue
        name, paths = (entry.name, entry.rglob("*")) if entry.is_dir() else (entry.stem, [entry])
        files = [path for path in paths if path.is_file() and not _is_clutter(path, folder)]
        students.setdefault(name, []).extend(sorted(files))
    return students


def run_notebook(path: Path, minutes: float) -> Findings:
    """Run one notebook in its own process and empty folder, then end all that it started."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        findings_file, desk = scratch / "findings.json", scratch / "desk"
        desk.mkdir()
        private = {"EEG_CACHE": str(scratch / "cache"), "IPYTHONDIR": str(scratch / "ipython")}
        worker = psutil.Popen(
            [sys.executable, "-P", WORKER, path.resolve(), findings_file],
            cwd=desk,
            env=os.environ | private | {"MPLBACKEND": "Agg"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        family: set[psutil.Process] = {worker}
        deadline, trouble = time.monotonic() + 60 * minutes, ""
        try:
            while not trouble and not _read(findings_file).finished:
                time.sleep(0.1)
                if _gigabytes(worker, family) > MAX_GIGABYTES:
                    trouble = f"stopped for using over {MAX_GIGABYTES:g} GB of memory"
                elif worker.poll() is not None:
                    trouble = f"Python ended early, with status {worker.returncode}"
                elif time.monotonic() > deadline:
                    trouble = f"stopped at the time limit of {minutes:g} min"
        finally:
            _end(worker, family)
        findings = _read(findings_file)
    if not findings.finished:
        findings.notes.append(f"{trouble}, in {findings.running}" if findings.running else trouble)
        findings.steps |= {
            name: "not reached" for name, verdict in findings.steps.items() if verdict == "missing"
        }
    return findings


def grade_student(files: list[Path], minutes: float) -> dict[str, Any]:
    """One student's columns. Of several notebooks of one assignment, the best counts."""
    notebooks = [path for path in files if path.suffix.lower() in NOTEBOOKS]
    notes = [] if notebooks else ["no .ipynb or .py file was handed in"]
    best: dict[int, Findings] = {}
    for path in notebooks:
        found = run_notebook(path, minutes)
        notes += [f"{path.name}: {note}" for note in found.notes]
        if found.assignment:
            best[found.assignment] = max(best.get(found.assignment, found), found, key=_marks)
    row = {"marks": sum(map(_marks, best.values())), "notes": "; ".join(notes)}
    for number, found in best.items():
        row[f"a{number}_marks"] = found.marks
        for step, (name, verdict) in enumerate(found.steps.items(), start=1):
            row[f"a{number}_step{step}_{name}"] = verdict
    return row


def write_table(rows: list[dict[str, Any]], out: Path) -> None:
    """Write the rows so far, with each assignment's columns together."""
    table = pd.DataFrame(rows, dtype=object)
    first = ["student", "marks", "notes"]
    table = table[first + sorted(set(table) - set(first))]
    for text in ("student", "notes"):  # a spreadsheet would run a cell that begins like a formula
        table[text] = table[text].str.replace(r"^(\s*[=+\-@])", r"'\1", regex=True)
    out.parent.mkdir(parents=True, exist_ok=True)
    # The byte-order mark is how Excel knows that accented names are UTF-8.
    table.to_csv(out, index=False, encoding="utf-8-sig")


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="make grade", description=__doc__)
    parser.add_argument("folder", help="holds a notebook, or a subfolder, for each student")
    parser.add_argument("--minutes", type=float, default=5, help="for each notebook (default: 5)")
    parser.add_argument("--out", type=Path, help="default: build/grades/<folder's name>.csv")
    options = parser.parse_args(arguments)
    folder = Path(options.folder).expanduser().resolve()
    if not options.folder or not folder.is_dir():
        parser.error(f"FOLDER must be the folder of handed-in work, got {options.folder!r}.")
    if not 0 < options.minutes < math.inf:
        parser.error(f"MINUTES must be above 0, got {options.minutes:g}.")
    out = (options.out or ROOT / "build" / "grades" / f"{folder.name}.csv").resolve()
    if out.is_relative_to(folder) or out.is_dir():
        parser.error(f"{out} is a folder, or among the students' files. Choose another --out.")
    students = find_students(folder)
    if not students:
        parser.error(f"{folder} holds no notebooks and no subfolders.")

    rows: list[dict[str, Any]] = []
    print(f"Running the code of {len(students)} student(s), as you and with your permissions.")
    try:
        for student, files in students.items():
            row = {"student": student} | grade_student(files, options.minutes)
            rows.append({key: _legible(value) for key, value in row.items()})
            write_table(rows, out)
            print("{marks:3}  {student}  {notes}".format_map(rows[-1]).rstrip(), flush=True)
    except KeyboardInterrupt:
        print(f"Stopped. {out} holds the first {len(rows)} student(s)." if rows else "Stopped.")
        return 130
    print(f"Wrote {out}")
    return 0


def _is_clutter(path: Path, folder: Path) -> bool:
    parts = path.relative_to(folder).parts
    return any(part.startswith(".") or part in ("__MACOSX", "__pycache__") for part in parts)


def _marks(findings: Findings) -> int:
    return findings.marks


def _legible(value: Any) -> Any:
    """Text with its control characters and undecodable bytes spelled out."""
    if not isinstance(value, str):
        return value
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in value)


def _read(findings_file: Path) -> Findings:
    try:
        return Findings(**json.loads(findings_file.read_text()))
    except (OSError, ValueError):  # nothing has been recorded yet
        return Findings()


def _gigabytes(worker: psutil.Process, family: set[psutil.Process]) -> float:
    """The memory of the worker and its descendants, each of which joins `family`."""
    total = 0
    with contextlib.suppress(psutil.Error):
        family.update(worker.children(recursive=True))
    for process in family:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 1e9


def _end(worker: psutil.Popen, family: set[psutil.Process]) -> None:
    with contextlib.suppress(psutil.Error):
        family.update(worker.children(recursive=True))
    if os.name == "posix":  # the group also holds children whose own parent has ended
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(worker.pid, signal.SIGKILL)
    for process in family:
        with contextlib.suppress(psutil.Error):
            process.kill()
    worker.wait()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no notebook outlives this
    sys.exit(main())
