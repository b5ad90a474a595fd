"""A lesson is a script, which is its source, and a notebook made from it. Find, read, write them."""

import hashlib
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from helpers.data.cache import atomic_path

ROOT = Path(__file__).resolve().parents[1]
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def lessons(*prefixes: str, root: Path = ROOT) -> list[Path]:
    """The scripts of the lessons whose names begin with any of `prefixes`; all by default."""
    return _chosen(sorted((root / "notebooks").glob("[0-9][0-9]_*.py")), prefixes)


def scripts(*prefixes: str, root: Path = ROOT) -> list[Path]:
    """The same, among the lessons and the assignments."""
    return _chosen(lessons(root=root) + sorted((root / "assignments").glob("*.py")), prefixes)


def _chosen(found: list[Path], prefixes: tuple[str, ...]) -> list[Path]:
    for prefix in prefixes:
        if not any(script.name.startswith(prefix) for script in found):
            names = ", ".join(script.stem for script in found)
            raise SystemExit(f"No name begins with {prefix!r}; choose from {names}.")
    return [script for script in found if script.name.startswith(prefixes or "")]


def digest(notebook: NotebookNode) -> str:
    """A fingerprint of the cells' text."""
    cells = [
        (cell.cell_type, cell.source.strip()) for cell in notebook.cells if cell.source.strip()
    ]
    return hashlib.sha256(repr(cells).encode()).hexdigest()[:16]


def is_as_written(notebook: NotebookNode) -> bool:
    """Whether a notebook still has the text that `write_pair` gave it."""
    return digest(notebook) == notebook.metadata.get("executed_digest")


def read_lesson(script: Path) -> NotebookNode:
    """A lesson's text, without outputs."""
    notebook = jupytext.read(script, fmt="py:percent")
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNEL})
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
    return notebook


def sources(notebook: NotebookNode, kind: str) -> list[str]:
    """The text of the ``"code"`` or ``"markdown"`` cells, less the Colab cell."""
    return [c.source for c in notebook.cells if c.cell_type == kind and not is_colab_cell(c)]


def is_colab_cell(cell: NotebookNode) -> bool:
    return "colab" in cell.metadata.get("tags", [])


def write_pair(notebook: NotebookNode, script: Path) -> None:
    """Write a lesson's notebook and its script.

    Neither names the other in jupytext's ``formats``, so JupyterLab saves only the file that is
    open and never finds that its twin has changed on disk.
    """
    notebook.metadata["executed_digest"] = digest(notebook)
    notebook.metadata["jupytext"] = {
        "notebook_metadata_filter": "kernelspec,-jupytext.text_representation.jupytext_version",
    }
    for path, kind in [(script.with_suffix(".ipynb"), "ipynb"), (script, "py:percent")]:
        with atomic_path(path) as scratch:
            text = jupytext.writes(notebook, kind).rstrip("\n") + "\n"
            scratch.write_text(text, "utf-8", newline="\n")
