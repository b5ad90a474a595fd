"""A learner's answers survive the commands, a newer course and the upgrade, under real git."""

import subprocess

import jupytext
import nbformat
import pytest
from nbformat import v4

from helpers.course.saving import WIDGET_VIEW
from tools import copies, pairs

NAME = "notebooks/01_a"


def git(folder, *arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True)


def lesson(title):
    figure = v4.new_output("display_data", {"image/png": "AAAA", "text/plain": "A figure."})
    cells = [v4.new_markdown_cell(title), v4.new_code_cell("plot()", outputs=[figure])]
    cells.append(v4.new_code_cell("answer = ..."))
    return v4.new_notebook(cells=cells, metadata={"kernelspec": pairs.KERNEL})


def publish(origin, title):
    pairs.write_pair(lesson(title), origin / f"{NAME}.py")
    git(origin, "add", ".")
    git(origin, "commit", "-m", title)


def answer(path, value):
    path.write_text(path.read_text().replace("answer = ...", f"answer = {value}"))


@pytest.fixture
def origin(tmp_path):
    """A course as the first release laid it out, each notebook paired with a script by jupytext."""
    origin = tmp_path / "origin"
    (origin / "notebooks").mkdir(parents=True)
    notebook = lesson("First")
    notebook.metadata["jupytext"] = {"formats": "ipynb,py:percent"}
    notebook.metadata["executed_digest"] = pairs.digest(notebook)
    jupytext.write(notebook, origin / f"{NAME}.ipynb")
    jupytext.write(notebook, origin / f"{NAME}.py", fmt="py:percent")
    (origin / ".gitignore").write_bytes((pairs.ROOT / ".gitignore").read_bytes())
    git(origin, "init", "--initial-branch=main")
    git(origin, "add", ".")
    git(origin, "commit", "-m", "First")
    return origin


@pytest.fixture
def clone(origin):
    git(origin.parent, "clone", "origin", "mes leçons")
    return origin.parent / "mes leçons"


def test_answers_survive_pulls_and_each_new_version_is_offered_once(origin, clone):
    [own] = copies.hand_out(clone)
    publish(origin, "Second")
    git(clone, "pull")
    assert copies.hand_out(clone) == [own] and "Second" in own.read_text()  # it was never used
    answer(own, 42)
    answered = own.read_bytes()
    for title in ("Third", "Fourth"):
        publish(origin, title)
        git(clone, "pull")
        [newer] = copies.hand_out(clone)
        assert title in newer.read_text() and copies.hand_out(clone) == []
    assert own.read_bytes() == answered and git(clone, "status", "--porcelain") == ""
    own.unlink()
    assert copies.hand_out(clone) == [own]


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize(
    "typed", [{".ipynb": 1}, {".py": 1}, {".ipynb": 1, ".py": 1}, {".ipynb": 1, ".py": 2}]
)
def test_the_upgrade_keeps_answers_from_either_file(origin, clone, typed, committed):
    for suffix, value in typed.items():
        answer(clone / f"{NAME}{suffix}", value)
    publish(origin, "Second")
    if committed:
        git(clone, "commit", "-am", "Mine")
        git(clone, "branch", "my-answers")
        git(clone, "fetch")
        git(clone, "reset", "--keep", "origin/main")
    else:
        git(clone, "stash")
        git(clone, "pull")
    revision = "my-answers" if committed else "stash"
    kept = copies.recover_answers(revision, clone)
    notebooks = [nbformat.read(path, 4) for path in kept]
    assert {n.cells[2].source for n in notebooks} == {f"answer = {v}" for v in typed.values()}
    for notebook in notebooks:
        assert notebook.cells[0].source == "First" and "jupytext" not in notebook.metadata
        assert notebook.cells[1].outputs[0].data["image/png"] == "AAAA"
    assert copies.recover_answers(revision, clone) == kept and len(kept) == len({*typed.values()})


def test_a_notebook_saved_with_widgets_is_recovered_without_them(clone):
    notebook = nbformat.read(clone / f"{NAME}.ipynb", 4)
    notebook.cells[1].outputs[0].data[WIDGET_VIEW] = {}
    notebook.cells[1].outputs.append(v4.new_output("display_data", {WIDGET_VIEW: {}}))
    nbformat.write(notebook, clone / f"{NAME}.ipynb")
    git(clone, "stash")
    [kept] = copies.recover_answers("stash", clone)
    assert WIDGET_VIEW not in kept.read_text() and "AAAA" in kept.read_text()


def test_errors_name_the_file_and_the_way_out(clone):
    with pytest.raises(SystemExit, match="git stash"):
        copies.recover_answers("stash", clone)
    (clone / f"{NAME}.ipynb").write_text("<<<<<<< HEAD\n{}")
    with pytest.raises(SystemExit, match="01_a.ipynb.*Upgrading"):
        copies.hand_out(clone)
