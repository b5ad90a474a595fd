"""Cells that test a lesson from inside its kernel, and are taken out again afterwards."""

import ast
import copy
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from helpers.course.exercise import Exercise
from tools import claims, pairs

CHECK = r"\.[A-Z][A-Z_\d]*\.check\("


def with_probes(lesson: NotebookNode, script: Path) -> NotebookNode:
    """A copy of a lesson that pastes in each shown solution, and ends by asserting its claims."""
    probed = copy.deepcopy(lesson)
    cells = [_probe(f"__import__('sys').path.append({str(pairs.ROOT)!r}); _pasted = {{}}")]
    for cell in probed.cells:
        cells.append(cell)
        if cell.cell_type == "code" and re.search(CHECK, cell.source):
            call = f"paste_solutions({cell.source!r}, globals(), _pasted)"
            cells.append(_probe(f"from tools.probes import paste_solutions\n{call}"))
    cells.append(_probe("print(*{name.split('.')[0] for name in __import__('sys').modules})"))
    cells[-1].metadata["lists_modules"] = True
    if (path := claims.claims_file(script)).exists():
        call = f"assert_claims({path.read_text('utf-8')!r}, globals(), {claims.remarks(lesson)!r})"
        cells.append(_probe(f"from tools.claims import assert_claims\n{call}"))
    probed.cells = cells
    return probed


def is_probe(cell: NotebookNode) -> bool:
    return "probe" in cell.metadata.get("tags", [])


def imported_modules(executed: NotebookNode) -> set[str]:
    """The packages that a probed lesson loaded, and those it imports in cells that were skipped."""
    [cell] = [cell for cell in executed.cells if cell.metadata.get("lists_modules")]
    named = re.findall(r"(?m)^\s*(?:from|import) (\w+)", "\n".join(pairs.sources(executed, "code")))
    return {*cell.outputs[0].text.split(), *named}


def remove_probes(executed: NotebookNode) -> None:
    """Take the probes out, and number the cells as if they had never run."""
    executed.cells = [cell for cell in executed.cells if not is_probe(cell)]
    for count, cell in enumerate((c for c in executed.cells if c.get("execution_count")), 1):
        for counted in (cell, *(out for out in cell.outputs if "execution_count" in out)):
            counted.execution_count = count


def paste_solutions(cell: str, namespace: dict[str, Any], pasted: dict[str, Any]) -> None:
    """Do what a learner does with each solution shown under `cell`, sparing the lesson's names."""
    for node in ast.walk(ast.parse(cell)):
        match node:
            case ast.Call(ast.Attribute(ast.Attribute() as owner, "check"), [ast.Name()]):
                exercise = eval(ast.unparse(owner), namespace)
                if isinstance(exercise, Exercise):
                    scope, name = namespace | pasted, exercise.solution.__name__
                    exec(exercise.shown_solution, scope)
                    pasted[name] = scope[name]
                    feedback = eval(ast.unparse(node), scope)
                    assert feedback.status == "right", f"The solution {name}, pasted: {feedback}"


def with_people(lesson: NotebookNode, people: Sequence[int]) -> NotebookNode | None:
    """A copy of a lesson edited to load these people; None if it has no people to choose."""
    edited = copy.deepcopy(lesson)
    cells = [cell for cell in edited.cells if cell.cell_type == "code"]
    nodes = [(cell, node) for cell in cells for node in ast.walk(ast.parse(cell.source))]
    given = [
        (cell, [*node.args, *(keyword.value for keyword in node.keywords)][0])
        for cell, node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("start_lesson")
    ]
    if not given or ast.unparse(given[0][1]) == "None":
        return None
    assigned = [
        (cell, node.value)
        for cell, node in nodes
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == ast.unparse(given[0][1])
    ]
    cell, value = (assigned + given)[0]
    lines = cell.source.encode().splitlines(keepends=True)  # ast counts columns in bytes
    before = b"".join(lines[: value.lineno - 1]) + lines[value.lineno - 1][: value.col_offset]
    last = value.end_lineno or value.lineno
    after = lines[last - 1][value.end_col_offset :] + b"".join(lines[last:])
    cell.source = f"{before.decode()}{list(people)}{after.decode()}"
    return edited


def _probe(code: str) -> NotebookNode:
    return nbformat.v4.new_code_cell(code, metadata={"tags": ["probe"]})
