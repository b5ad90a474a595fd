"""Write the project's address into the badges and the Colab cells: ``python -m tools.links owner/name``.

The address is kept in pyproject.toml. With no argument, what is kept there is written again.
"""

import re
import sys
import tomllib
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from helpers.extras import EXTRAS
from tools import pairs

COLAB_CELL = """\
# On Colab this installs the course, keeping Colab's NumPy and torch. Elsewhere it does nothing.
import sys

if "google.colab" in sys.modules:
    import importlib.metadata
    import pathlib
    import subprocess

    address = "{address}"
    wheels = [path.as_uri() for path in pathlib.Path.cwd().glob("few_labels-*.whl")]
    assert wheels or address, "Upload the course's wheel (few_labels-*.whl) to the Files pane."
    wanted = ["few-labels{extras} @ " + max(wheels, default=address)]
    wanted += [f"{{name}}=={{importlib.metadata.version(name)}}" for name in ("numpy", "torch")]
    pip = subprocess.run([sys.executable, "-m", "pip", "install", *wanted], capture_output=True)
    assert pip.returncode == 0, pip.stderr.decode()"""


def kept_repository(root: Path = pairs.ROOT) -> str:
    """GitHub's owner/name for the project, or an empty string while it has none."""
    settings = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))
    return settings["tool"]["few-labels"]["repository"]


def extras_for(modules: set[str]) -> list[str]:
    """The extras that supply these imported packages. Colab has torch already."""
    wanted = modules - {"torch"}
    return [extra for extra, supplied in EXTRAS.items() if wanted.intersection(supplied)]


def colab_cell(extras: list[str], repository: str) -> str:
    """The first code cell of a lesson."""
    address = f"git+https://github.com/{repository}" if repository else ""
    return COLAB_CELL.format(address=address, extras=f"[{','.join(extras)}]" if extras else "")


def set_colab_cell(notebook: NotebookNode, repository: str) -> None:
    """Rewrite a lesson's Colab cell, or add one after its opening, for the extras that it uses."""
    if not any(map(pairs.is_colab_cell, notebook.cells)):
        opening = next(k for k, cell in enumerate(notebook.cells) if cell.cell_type == "markdown")
        notebook.cells.insert(opening + 1, nbformat.v4.new_code_cell(metadata={"tags": ["colab"]}))
    cell = next(filter(pairs.is_colab_cell, notebook.cells))
    cell.source = colab_cell(notebook.metadata["few_labels"]["extras"], repository)


def badges(scripts: list[Path], repository: str) -> str:
    """The README's links that open the course in a browser."""
    if not repository:
        return ""
    colab = f"https://colab.research.google.com/github/{repository}/blob/main/notebooks"
    binder = f"https://mybinder.org/v2/gh/{repository}/main?labpath=notebooks"
    first = f"{scripts[0].stem}.ipynb"
    each = ", ".join(f"[{int(script.name[:2])}]({colab}/{script.stem}.ipynb)" for script in scripts)
    return (
        f"[![Open in Colab](https://colab.research.google.com/assets/colab-badge.svg)]({colab}/{first})\n"
        f"[![Open in Binder](https://mybinder.org/badge_logo.svg)]({binder}/{first})\n"
        f"In Colab, by lesson: {each}.\n"
    )


def write_links(repository: str, root: Path = pairs.ROOT) -> None:
    """Keep the address, and rewrite the badges and Colab cells; other cells stay as they are."""
    if repository and not re.fullmatch(r"[A-Za-z0-9-]+/[A-Za-z0-9._-]+", repository):
        raise SystemExit(f"REPO must look like owner/name, got {repository!r}.")
    scripts = pairs.scripts(root=root)
    notebooks = {script: nbformat.read(script.with_suffix(".ipynb"), 4) for script in scripts}
    for script, notebook in notebooks.items():
        if pairs.digest(notebook) != pairs.digest(pairs.read_lesson(script)):
            raise SystemExit(f"The two files of {script.stem} differ; run `make refresh` first.")
    _replace(root / "pyproject.toml", r'(?m)(?<=^repository = ")[^"]*', repository)
    _replace(
        root / "README.md",
        r"(?s)(?<=<!-- links -->\n).*(?=<!-- /links -->)",
        badges(pairs.lessons(root=root), repository),
    )
    for script, notebook in notebooks.items():
        set_colab_cell(notebook, repository)
        pairs.write_pair(notebook, script)


def _replace(path: Path, pattern: str, text: str) -> None:
    before = path.read_text("utf-8")
    if (after := re.sub(pattern, text, before)) != before:
        path.write_text(after, "utf-8", newline="\n")


if __name__ == "__main__":
    write_links("".join(sys.argv[1:2]) or kept_repository())
