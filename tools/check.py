"""An author's view of one lesson: ``python -m tools.check 04``.

Prints the rules that it breaks, each cell's cost and text, and the claims that fail, and leaves
its figures as PNG files in build/check/.
"""

import argparse
import base64
import shutil
import sys
from pathlib import Path

from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from tools import pairs, probes, shape
from tools.execute import Cost, execute, stray_messages
from tools.refresh import refresh
from tools.run import BUILD, describe_failure

LONGEST_CELL_SECONDS, MOST_MEGABYTES = 20, 1500


def print_cells(notebook: NotebookNode, costs: dict[str, Cost], folder: Path) -> None:
    """Print each executed cell's cost and text, and write its figures into `folder`."""
    for cell in notebook.cells:
        if cell.id not in costs or probes.is_probe(cell):
            continue
        cost, first_line = costs[cell.id], cell.source.strip().partition("\n")[0]
        too_much = cost.cpu_seconds > LONGEST_CELL_SECONDS or cost.peak_megabytes > MOST_MEGABYTES
        print(
            f"[{cell.id}] {cost.cpu_seconds:5.1f} CPU s {cost.peak_megabytes:5.0f} MB"
            f"{' OVER THE LIMIT' * too_much}  {first_line[:60]}"
        )
        for number, output in enumerate(cell.outputs):
            data = output.get("data", {})
            text = output.get("text") or data.get("text/markdown") or data.get("text/plain", "")
            if "image/png" in data:
                text = folder / f"{cell.id}-{number}.png"
                text.write_bytes(base64.b64decode(data["image/png"]))
            print("    " + str(text)[:3000].rstrip().replace("\n", "\n    "))


def run_and_print(script: Path, options: argparse.Namespace) -> list[str]:
    """Execute a lesson as the options ask, and give what went wrong."""
    lesson = pairs.read_lesson(script)
    if options.people:
        notebook = probes.with_people(lesson, options.people) or lesson
    else:
        notebook = probes.with_probes(lesson, script)
    folder = BUILD / "check" / script.stem
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    costs: dict[str, Cost] = {}
    settings = {"EEG_SOURCE": "simulated" if options.simulated else "real"}
    try:
        execute(notebook, script.stem, folder, costs, settings)
        failures = []
    except CellExecutionError:
        failures = [describe_failure(notebook)]
    print_cells(notebook, costs, folder)
    own = [costs[cell.id] for cell in lesson.cells if cell.id in costs]
    print(f"In all {sum(cost.cpu_seconds for cost in own):.1f} CPU s, checks and claims aside.")
    if options.refresh and not failures:
        refresh(script, lesson, notebook, costs)
    probes.remove_probes(notebook)
    return failures + [f"Stray output: {text[:500]}" for text in stray_messages(notebook)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lesson", help="how its name begins")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--static", action="store_true", help="read it, and execute nothing")
    mode.add_argument("--simulated", action="store_true", help="use simulated data")
    mode.add_argument("--people", nargs="+", type=int, help="use these people, without claims")
    mode.add_argument("--refresh", action="store_true", help="also rewrite its notebook")
    options, faults = parser.parse_args(), []
    for script in pairs.scripts(options.lesson):
        faults += shape.faults(script)
        faults += [] if options.static else run_and_print(script, options)
    print(*(f"FAULT: {fault}" for fault in faults) if faults else ["No faults."], sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
