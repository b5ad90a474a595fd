"""Build the static site in build/site, from the lessons' committed outputs and the docs."""

import html
import shutil
from pathlib import Path

import nbformat
from sphinx.cmd.build import build_main

import helpers
from tools import pairs


def stage_lesson(script: Path, source: Path) -> None:
    """Copy a lesson's notebook, with a download link, alt texts, and no Colab cell."""
    original = script.with_suffix(".ipynb")
    shutil.copyfile(original, source / "downloads" / original.name)
    notebook = nbformat.read(original, 4)
    notebook.cells = [cell for cell in notebook.cells if not pairs.is_colab_cell(cell)]
    opening = notebook.cells[0]
    title, _, rest = opening.source.partition("\n")
    link = f"{{download}}`Download this notebook <../downloads/{original.name}>`"
    opening.source = f"{title}\n\n{link} to do its exercises and move its sliders.\n{rest}"
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
            # As HTML, since MyST-NB would give all of a cell's figures one alt text.
            address = f"data:image/png;base64,{output.data['image/png'].strip()}"
            output.data = {"text/html": f'<img src="{address}" alt="{html.escape(alt)}">'}
    nbformat.write(notebook, source / script.parent.name / original.name)


def guides() -> list[str]:
    """The pages under docs/, in the order in which the README links to them."""
    readme = (pairs.ROOT / "README.md").read_text("utf-8")
    names = sorted(f"docs/{page.stem}" for page in (pairs.ROOT / "docs").glob("*.md"))
    return sorted(names, key=lambda name: readme.rfind(f"({name}.md)") % len(readme))


def reference_page() -> str:
    """Every public name of `helpers`, from its docstring."""
    entries = []
    for name in sorted(dir(helpers), key=str.lower):
        value = getattr(helpers, name)
        if isinstance(value, type):
            entries.append(f".. autoclass:: helpers.{name}\n   :members:")
        elif callable(value):
            entries.append(f".. autofunction:: helpers.{name}")
        else:
            entries.append(f".. automodule:: {value.__name__}\n   :members:")
    entries.append(".. autofunction:: helpers.report.make_report")
    return "Reference\n=========\n\n" + "\n\n".join(entries) + "\n"


def toctree(caption: str, pages: list[str]) -> str:
    return "\n".join(["\n```{toctree}", ":hidden:", f":caption: {caption}", "", *pages, "```\n"])


def build(target: Path) -> int:
    """Build into `target`; the exit status is non-zero on any warning."""
    source = target.with_name(f"{target.name}-source")
    for folder in (source, target):
        if folder.exists():
            shutil.rmtree(folder)
    shutil.copytree(pairs.ROOT / "docs", source / "docs")
    for name in ("notebooks", "assignments", "downloads"):
        (source / name).mkdir()
    for script in pairs.scripts():
        stage_lesson(script, source)
    for name in ("LICENSE", "CHANGELOG.md"):
        shutil.copy(pairs.ROOT / name, source)
    (source / "reference.rst").write_text(reference_page(), "utf-8")
    index = (pairs.ROOT / "README.md").read_text("utf-8")
    for caption, name in [("Lessons", "notebooks"), ("Assignments", "assignments")]:
        index += toctree(caption, [f"{name}/{p.stem}" for p in sorted((source / name).iterdir())])
    index += toctree("Guides", [*guides(), "reference", "CHANGELOG"])
    (source / "index.md").write_text(index, "utf-8")
    folders = ["-c", pairs.ROOT / "tools" / "sphinx", "-d", source / ".doctrees", source, target]
    return build_main(["-q", "-W", *map(str, folders)])


if __name__ == "__main__":
    status = build(pairs.ROOT / "build" / "site")
    print("The build failed." if status else "Open build/site/index.html.")
    raise SystemExit(status)
