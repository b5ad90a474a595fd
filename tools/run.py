"""Execute the lessons, leaving notebooks and HTML in build/: ``python -m tools.run [01 02 ...]``."""

import argparse
import base64
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import joblib
import nbformat
from nbclient.exceptions import CellExecutionError
from nbconvert import HTMLExporter
from tqdm import tqdm

from helpers.course.text import encoder_folder
from helpers.data.download import UnavailableError
from tools import pairs
from tools.execute import Cost, execute, stray_messages

BUILD = pairs.ROOT / "build"
SHARE_CHECKPOINTS = ("04", "07", "08", "10")


def run_lesson(script: Path, claims: bool, refresh: bool) -> Cost:
    """Execute one lesson into build/, and with `refresh` into its own pair of files too."""
    if refresh and pairs.edited_file(script) is None:
        raise SystemExit(
            f"{script.stem}.py and {script.stem}.ipynb each have edits of their own, so neither "
            "was changed. Make them agree, or delete the one you do not want."
        )
    lesson = pairs.read_lesson(script)
    text_before = pairs.digest(lesson)
    notebook = pairs.with_claims(lesson, script) if claims else lesson
    try:
        cost = execute(notebook, script.stem, BUILD)
    finally:
        del notebook.cells[len(lesson.cells) :]
        nbformat.write(notebook, BUILD / f"{script.stem}.ipynb")
    page, _ = HTMLExporter().from_notebook_node(notebook, {"metadata": {"name": script.stem}})
    (BUILD / f"{script.stem}.html").write_text(page, "utf-8")
    for message in stray_messages(notebook):
        print(f"{script.stem} printed a warning: {message[:500]}", file=sys.stderr)
    if refresh:
        if pairs.digest(pairs.read_lesson(script)) != text_before:
            raise SystemExit(f"{script.stem} was edited while it ran, so it was left as it is.")
        pairs.write_pair(notebook, script)
        if png := leaderboard_png(notebook):
            (script.parents[1] / "docs" / "leaderboard.png").write_bytes(png)
    return cost


def leaderboard_png(notebook: nbformat.NotebookNode) -> bytes | None:
    """The figure that the README shows, if this is the lesson that draws it."""
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if output.get("data", {}).get("text/plain", "").startswith("The leaderboard:"):
            return base64.b64decode(output.data["image/png"])
    return None


def why_skipped(script: Path) -> str:
    """Why the optional text lesson cannot run here; empty for a lesson that can."""
    try:
        if script.stem == "09_text":
            encoder_folder()
    except UnavailableError as error:
        return str(error)
    return ""


def run_lane(scripts: list[Path], claims: bool, refresh: bool) -> list[str]:
    """Execute lessons one after another, print what each took, and name those that failed."""
    failed = []
    for script in scripts:
        if cause := why_skipped(script):
            tqdm.write(f"{script.stem:<18} skipped: {cause}")
            continue
        try:
            cost = run_lesson(script, claims, refresh)
        except CellExecutionError as error:
            tqdm.write(f"{script.stem} failed:\n{error}", file=sys.stderr)
            failed.append(script.stem)
            continue
        tqdm.write(
            f"{script.stem:<18} {cost.seconds:5.1f} s {cost.peak_megabytes:5.0f} MB   "
            f"slowest cell {cost.slowest_cell_seconds:4.1f} s"
        )
        sys.stdout.flush()
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", help="how their names begin; all by default")
    parser.add_argument("--claims", action="store_true", help="also assert what the text says")
    parser.add_argument(
        "--refresh", action="store_true", help="rewrite the outputs in notebooks/, from real data"
    )
    parser.add_argument(
        "--one-at-a-time", action="store_true", help="use one core, and less memory"
    )
    options = parser.parse_args()
    if options.refresh:
        os.environ["EEG_SOURCE"] = "real"
    BUILD.mkdir(exist_ok=True)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # a core for each lane
    scripts, started = pairs.lessons(*options.lessons), time.perf_counter()
    # Lessons that share checkpoints run in order, so that each network is trained once.
    lanes = [[s for s in scripts if (s.name[:2] in SHARE_CHECKPOINTS) == side] for side in (1, 0)]
    run = partial(run_lane, claims=options.claims or options.refresh, refresh=options.refresh)
    with ProcessPoolExecutor(1 if options.one_at_a_time else min(2, joblib.cpu_count())) as pool:
        failed = [name for names in pool.map(run, lanes) for name in names]
    print(f"{'all':<18} {time.perf_counter() - started:5.1f} s; see {BUILD.name}/")
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
