"""Execute the lessons, leaving notebooks and HTML in build/: ``python -m tools.run [01 02 ...]``."""

import argparse
import copy
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import joblib
import nbformat
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from tqdm import tqdm

from helpers.course.text import encoder_folder
from helpers.extras import EXTRAS
from tools import pairs, probes
from tools.execute import STOP, Cost, execute, stray_messages
from tools.page import to_page
from tools.refresh import refresh

BUILD = pairs.ROOT / "build"
OPTIONAL = "09_text"


class LessonError(Exception):
    """A lesson did not run to its end."""


def run_lesson(script: Path, claims: bool = False, rewrite: bool = False) -> list[Cost]:
    """Execute one lesson into build/, and with `rewrite` into its own notebook too."""
    lesson = pairs.read_lesson(script)
    notebook = probes.with_probes(lesson, script) if claims or rewrite else copy.deepcopy(lesson)
    costs: dict[str, Cost] = {}
    try:
        execute(notebook, script.stem, BUILD, costs, {"EEG_SOURCE": "real"} if rewrite else {})
        if rewrite:
            refresh(script, lesson, notebook, costs)
    except CellExecutionError:
        raise LessonError(describe_failure(notebook)) from None
    except DeadKernelError:
        raise LessonError("Its kernel died. If memory ran out, use --one-at-a-time.") from None
    finally:
        probes.remove_probes(notebook)
        nbformat.write(notebook, BUILD / f"{script.stem}.ipynb")
    (BUILD / f"{script.stem}.html").write_text(to_page(notebook, script.stem), "utf-8")
    for message in stray_messages(notebook):
        tqdm.write(f"{script.stem} printed a warning: {message[:500]}", file=sys.stderr)
    return [costs[cell.id] for cell in lesson.cells if cell.id in costs]


def describe_failure(notebook: NotebookNode) -> str:
    """The error that stopped a notebook; of a probe's, only the message."""
    for cell in notebook.cells:
        for error in (out for out in cell.get("outputs", []) if out.output_type == "error"):
            if probes.is_probe(cell) and error.ename == "AssertionError":
                return error.evalue
            return re.sub(r"\x1b\[[\d;]*m", "", "\n".join([cell.id, *error.traceback]))
    return "A cell failed."


def why_skipped(script: Path) -> str:
    """Why the optional text lesson cannot run here; empty for a lesson that can."""
    try:
        if script.stem == OPTIONAL:
            encoder_folder()
    except (OSError, ImportError) as error:
        return str(error)
    return ""


def text_packages_import() -> bool:
    """Whether the text extra works. This is slow, so it is asked only after that lesson fails."""
    command = [sys.executable, "-c", f"import {', '.join(EXTRAS['text'])}"]
    return subprocess.run(command, capture_output=True).returncode == 0


def run_and_report(script: Path, claims: bool, rewrite: bool) -> bool:
    """Execute a lesson, print what it took, and say whether it ran or was rightly skipped."""
    if cause := why_skipped(script):
        tqdm.write(f"{script.stem:<20} skipped: {cause}")
        return True
    started = time.perf_counter()
    try:
        costs = run_lesson(script, claims, rewrite)
    except LessonError as error:
        if STOP.is_set():
            return False
        if script.stem == OPTIONAL and not text_packages_import():
            tqdm.write(f"{script.stem:<20} skipped: its packages do not import. Run: make text")
            return True
        tqdm.write(f"{script.stem} failed:\n{error}", file=sys.stderr)
        return False
    tqdm.write(
        f"{script.stem:<20} {time.perf_counter() - started:5.1f} s "
        f"{max(cost.peak_megabytes for cost in costs):5.0f} MB   "
        f"slowest cell {max(cost.seconds for cost in costs):4.1f} s"
    )
    sys.stdout.flush()
    return True


def longest_first(scripts: list[Path]) -> list[Path]:
    """An order in which both cores finish together, from what each took when last refreshed."""

    def seconds(script: Path) -> float:
        try:
            notebook = json.loads(script.with_suffix(".ipynb").read_bytes())
            return notebook["metadata"]["few_labels"]["cpu_seconds"]
        except (
            OSError,
            ValueError,
            KeyError,
        ):  # not refreshed yet, or damaged: only a hint is lost
            return 0

    return sorted(scripts, key=seconds, reverse=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "lessons", nargs="*", help="how their names, or assignments', begin; all lessons by default"
    )
    parser.add_argument("--claims", action="store_true", help="also assert what the text says")
    parser.add_argument(
        "--refresh", action="store_true", help="rewrite the committed notebooks, from real data"
    )
    parser.add_argument(
        "--one-at-a-time", action="store_true", help="use one core, and less memory"
    )
    options, started = parser.parse_args(), time.perf_counter()
    named = options.lessons or options.refresh
    scripts = pairs.scripts(*options.lessons) if named else pairs.lessons()
    BUILD.mkdir(exist_ok=True)
    # Threads, since each only waits on a kernel, and Ctrl-C then reaches this one alone.
    pool = ThreadPoolExecutor(1 if options.one_at_a_time else min(2, joblib.cpu_count()))
    runs = {
        script: pool.submit(run_and_report, script, options.claims, options.refresh)
        for script in longest_first(scripts)
    }
    try:
        try:
            failed = [script.stem for script in scripts if not runs[script].result()]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            STOP.set()
            wait([run for run in runs.values() if run.running()], timeout=10)
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr, flush=True)
        os._exit(130)  # an ordinary exit would wait for a thread that is still downloading
    print(f"{'all':<20} {time.perf_counter() - started:5.1f} s; see {BUILD.name}/")
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
