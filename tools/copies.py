"""The learner's own copies of the notebooks, in work/, which git ignores.

``python -m tools.copies`` makes those that are missing. Nothing here overwrites a learner's file.
"""

import argparse
import itertools
import shutil
import subprocess
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from tools import pairs

GIVEN = ".given"  # a hidden folder, with an empty file for each version of a notebook handed out


def hand_out(root: Path = pairs.ROOT) -> list[Path]:
    """Copy each notebook that work/ lacks, and put a newer version beside the learner's own."""
    made, given = [], root / "work" / GIVEN
    given.mkdir(parents=True, exist_ok=True)
    for original in (script.with_suffix(".ipynb") for script in pairs.scripts(root=root)):
        if not original.exists():
            continue
        version = given / f"{original.stem}-{_read(original).metadata.get('executed_digest')}"
        if version.exists() and _own_copy(original).exists():
            continue
        made.append(_free_name(_own_copy(original), "updated"))
        shutil.copyfile(original, made[-1])
        version.touch()
    return made


def rescue(path: Path) -> None:
    """Before a tracked notebook is rewritten, keep in work/ any text that was typed into it."""
    if path.exists() and not pairs.is_as_written(notebook := _read(path)):
        print(f"{path.name} had edits of its own; they are kept in {_keep(notebook, path)}.")


def move_answers(root: Path = pairs.ROOT) -> list[Path]:
    """Keep in work/ what was typed into tracked lessons, then restore those from git."""
    folders = ["notebooks", "assignments"]
    changed = _git(root, "diff", "--name-only", "--relative", "-z", "HEAD", "--", *folders)
    paths = [root / name for name in changed.split("\0") if name.endswith((".ipynb", ".py"))]
    kept: dict[str, Path] = {}
    for path in sorted(filter(Path.exists, paths)):  # a notebook, with its outputs, sorts first
        notebook = _read(path)
        if pairs.digest(notebook) not in kept:
            kept[pairs.digest(notebook)] = _keep(notebook, path)
    if paths:
        _git(root, "restore", "--source=HEAD", "--staged", "--worktree", "--", *map(str, paths))
    return list(kept.values())


def _keep(notebook: NotebookNode, original: Path) -> Path:
    notebook.metadata.pop("jupytext", None)  # a pairing would make JupyterLab write a script too
    notebook.metadata.setdefault("few_labels", {})
    answers = _own_copy(original).with_name(f"{original.stem}-answers.ipynb")
    nbformat.write(notebook, path := _free_name(answers, "more"))
    return path


def _own_copy(original: Path) -> Path:
    work = original.parents[1] / "work"
    folder = work if original.parent.name == "notebooks" else work / original.parent.name
    folder.mkdir(parents=True, exist_ok=True)
    return folder / original.name


def _free_name(path: Path, word: str) -> Path:
    endings = itertools.chain(["", f"-{word}"], (f"-{word}-{n}" for n in itertools.count(2)))
    names = (path.with_stem(path.stem + ending) for ending in endings)
    return next(name for name in names if not name.exists())


def _read(path: Path) -> NotebookNode:
    try:
        return jupytext.read(path)
    except ValueError:
        raise SystemExit(
            f"{path} is not a notebook that can be read, as after a conflict in git. Copy out any "
            "answers; `git restore --source=HEAD --staged --worktree` on it gives back the course's."
        ) from None


def _git(root: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise SystemExit(f"git {arguments[0]} failed: {done.stderr.strip()}")
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--move-answers", action="store_true", help="first move edits out of the tracked lessons"
    )
    moved = move_answers() if parser.parse_args().move_answers else []
    for path in moved + hand_out():
        print(f"Wrote {path.relative_to(pairs.ROOT)}")


if __name__ == "__main__":
    main()
