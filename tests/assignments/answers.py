"""Notebooks as a student would hand them in."""

import importlib
import re

from tools import pairs


def answered(prefix, **own):
    """A lesson or assignment with each stub replaced by its shown solution, or by `own` code."""
    notebook = pairs.read_lesson(pairs.scripts(prefix)[0])
    module = re.search(r"import (\w+) as exercises", "\n".join(pairs.sources(notebook, "code")))[1]
    for name, step in importlib.import_module(f"helpers.exercises.{module}").STEPS.by_name.items():
        [cell] = [cell for cell in notebook.cells if cell.source.startswith(f"def {name}(")]
        cell.source = f"{own.get(name, step.shown_solution)}\n\n{cell.source.splitlines()[-1]}"
    return notebook
