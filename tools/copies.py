"""The learner's own copies of the notebooks, in work/, which git ignores.

``python -m tools.copies`` makes those that are missing. Nothing here overwrites a learner's work.
"""

import argparse
import hashlib
import itertools
import subprocess
from pathlib import Path

import jupytext
import nbformat
from jupytext.combine import combine_inputs_with_outputs
from nbformat import NotebookNode

from helpers.course.saving import WIDGET_VIEW, keep_still_outputs
from tools import pairs

FOLDERS = ("notebooks", "assignments")
REMEDY = "Run `git stash` first, or name the branch that holds them: make answers FROM=branch"


def hand_out(root: Path = pairs.ROOT) -> list[Path]:
    """Copy each notebook that work/ lacks. A newer version goes beside a copy that was used."""
    made, given = [], root / "work" / ".given"  # a file for each text, with its copy's checksum
    given.mkdir(parents=True, exist_ok=True)
    for original in (script.with_suffix(".ipynb") for script in pairs.scripts(root=root)):
        if not original.exists():
            continue
        contents, own = original.read_bytes(), _own_copy(original)
        record = given / f"{original.stem}-{pairs.digest(_parse(contents, original))}"
        if record.exists() and own.exists():
            continue
        unused = own.exists() and _checksum(own) in {path.read_text() for path in given.iterdir()}
        made.append(own if unused else _free_name(own, "updated"))
        made[-1].write_bytes(contents)
        record.write_text(_checksum(made[-1]))
    return made


def rescue(path: Path) -> None:
    """Before a tracked notebook is rewritten, keep in work/ any text that was typed into it."""
    if path.exists() and not pairs.is_as_written(notebook := _parse(path.read_bytes(), path)):
        print(f"{path.name} had edits of its own; they are kept in {_keep(notebook, path)}.")


def recover_answers(revision: str, root: Path = pairs.ROOT) -> list[Path]:
    """Keep in work/ each lesson that was edited, in either of its files, in a stash or a branch."""

    def git(*arguments: str) -> bytes:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip()
            raise SystemExit(f"No answers can be read from {revision!r} ({cause}). {REMEDY}")
        return done.stdout

    def read(commit: str, name: str) -> NotebookNode:
        return _parse(git("show", f"{commit}:./{name}"), Path(name))

    base, kept = git("merge-base", "HEAD", revision).decode().strip(), []
    listing = ["--name-only", "--relative", "-z", "--diff-filter=AM", base, revision]
    present = git("ls-tree", "-r", "--name-only", "-z", revision).decode().split("\0")
    changed = git("diff", *listing, "--", *FOLDERS).decode().split("\0")
    for name in sorted(name for name in changed if name.endswith((".ipynb", ".py"))):
        notebook, twin = read(revision, name), Path(name).with_suffix(".ipynb").as_posix()
        if name != twin and twin in present:
            notebook = combine_inputs_with_outputs(notebook, read(revision, twin))
        kept.append(_keep(notebook, root / twin))
    return list(dict.fromkeys(kept))


def _keep(notebook: NotebookNode, original: Path) -> Path:
    """Write a notebook under a new name in work/, unless one with its text is there already."""
    own = _own_copy(original)
    for earlier in own.parent.glob(f"{own.stem}-answers*.ipynb"):
        if pairs.digest(_parse(earlier.read_bytes(), earlier)) == pairs.digest(notebook):
            return earlier
    notebook.metadata.pop("jupytext", None)  # a pairing would make JupyterLab write a script too
    notebook.metadata.setdefault("few_labels", {})
    keep_still_outputs(notebook)
    for cell in (cell for cell in notebook.cells if "outputs" in cell):  # bars that were widgets
        cell.outputs = [out for out in cell.outputs if WIDGET_VIEW not in out.get("data", {})]
    path = _free_name(own.with_stem(f"{own.stem}-answers"), "more")
    nbformat.write(notebook, path)
    return path


def _own_copy(original: Path) -> Path:
    folder = original.parents[1] / "work" / original.parent.name
    folder.mkdir(parents=True, exist_ok=True)
    return folder / original.name


def _free_name(path: Path, word: str) -> Path:
    endings = itertools.chain(["", f"-{word}"], (f"-{word}-{n}" for n in itertools.count(2)))
    names = (path.with_stem(path.stem + ending) for ending in endings)
    return next(name for name in names if not name.exists())


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _parse(contents: bytes, path: Path) -> NotebookNode:
    try:
        return jupytext.reads(contents.decode(), "ipynb" if path.suffix == ".ipynb" else "py")
    except ValueError:
        raise SystemExit(
            f"{path} cannot be read as a notebook. After a conflict in git, follow "
            '"Upgrading" in docs/install.md, which keeps your answers.'
        ) from None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--answers-from",
        metavar="REVISION",
        help="also keep the lessons edited in a stash or branch",
    )
    revision = parser.parse_args().answers_from
    for path in recover_answers(revision) if revision else []:
        print(f"Your answers are in {path.relative_to(pairs.ROOT)}")
    for path in hand_out():
        print(f"Wrote {path.relative_to(pairs.ROOT)}")


if __name__ == "__main__":
    main()
