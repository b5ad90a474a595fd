"""Run one handed-in notebook in this process, and check the functions that it defines.

`tools.grade` starts this with a notebook and a file for the findings. That file is rewritten
after every cell, so a notebook that hangs or dies keeps the marks that it had earned.
"""

import importlib
import json
import re
import sys
import time
from pathlib import Path
from typing import Any

import jupytext
from IPython.core.interactiveshell import InteractiveShell

NAMES_ITS_CHECKS = re.compile(r"helpers\.exercises(?:\.|\s+import\s+)assignment([1-3])\b")


class Shell(InteractiveShell):
    """Runs cells as a kernel would, magics included, with no screen."""

    def enable_gui(self, gui: Any = None) -> None:
        """Let ``%matplotlib inline`` pass."""


def grade_notebook(path: Path, findings_file: Path) -> None:
    """Run every cell, whether or not the one before it failed, and record each step's verdict."""
    findings: dict[str, Any] = {"assignment": None, "steps": {}, "notes": []}

    def record(**changes: Any) -> None:
        findings.update(changes)
        draft = findings_file.with_suffix(".draft")
        draft.write_text(json.dumps(findings))
        draft.replace(findings_file)

    try:
        cells = [cell.source for cell in jupytext.read(path).cells if cell.cell_type == "code"]
        named = NAMES_ITS_CHECKS.search("\n".join(cells))
    except Exception as error:  # each kind of damage raises something else
        return record(notes=[f"cannot be read as a notebook ({_brief(error)})"], finished=True)
    if not named:
        return record(notes=["not run: it imports no assignment's checks"], finished=True)

    steps = importlib.import_module(f"helpers.exercises.assignment{named[1]}").STEPS.by_name
    verdicts = dict.fromkeys(steps, "missing")
    record(assignment=int(named[1]), steps=verdicts)
    shell, checked = Shell.instance(), {}

    def check(name: str) -> None:
        checked[name] = answer = shell.user_ns.get(name)
        verdicts[name] = "missing" if answer is None else steps[name].check(answer).status
        record()

    for number, cell in enumerate(cells, start=1):
        opening = cell.strip().partition("\n")[0][:60]
        record(running=f"code cell {number} ({opening})")
        outcome = shell.run_cell(cell)
        if not outcome.success and not findings["notes"]:
            failure = outcome.error_before_exec or outcome.error_in_exec
            record(notes=[f"code cell {number} failed ({_brief(failure)})"])
        for name in steps:
            if shell.user_ns.get(name) is not checked.get(name):
                check(name)
    for name in steps:  # an answer may call a function that was defined or changed after it
        record(running=f"the last check of {name}")
        check(name)
    record(finished=True)


def _brief(error: BaseException | None) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:150]


if __name__ == "__main__":
    grade_notebook(Path(sys.argv[1]), Path(sys.argv[2]))
    # Children that lose their parent cannot be traced, so wait to be ended together with them.
    time.sleep(10)
