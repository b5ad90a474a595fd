import contextlib
import csv
import os
import sys

import jupytext
import nbformat
import psutil
import pytest

from helpers.exercises.assignment1 import COVARIANCES
from tests.assignments.answers import answered
from tools import grade

OPENING = "%matplotlib inline\nimport numpy as np\nfrom helpers.exercises import assignment1"
RIGHT = COVARIANCES.shown_solution
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX processes")


def hand_in(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    jupytext.write(notebook, path, fmt="py:percent" if path.suffix == ".py" else "ipynb")
    return path


def rows_for(folder):
    out = folder.parent / "grades.csv"
    assert grade.main([str(folder), "--out", str(out)]) == 0
    with out.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_each_student_gets_a_row_from_their_own_code(tmp_path):
    folder = tmp_path / "class"
    notebook = answered("1_", csp_filters="def csp_filters(covs, y, n):\n    return covs[0, :n]")
    steps = [cell.source for cell in notebook.cells if ".check(" in cell.source]
    imports = "from sklearn.linear_model import LogisticRegression\nexercises = assignment1"
    hand_in(folder / "Zoë" / "mine.ipynb", OPENING, imports, *steps, "open('litter', 'w')")
    hand_in(folder / "Zoë" / ".ipynb_checkpoints" / "old.ipynb", OPENING, "1 / 0")
    hand_in(folder / "crash.py", OPENING, "input()", RIGHT, "import os; os._exit(3)")
    (folder / "damaged.ipynb").write_text('{"cells": [')
    (folder / "=1+1.pdf").write_text("an essay")
    boast = nbformat.read(hand_in(folder / "boast.ipynb", OPENING, "def covariances(X, a): ..."), 4)
    boast.cells[-1].outputs = [nbformat.v4.new_output("stream", text="✅ Right.")]
    nbformat.write(boast, folder / "boast.ipynb")

    before = snapshot(folder)
    rows = rows_for(folder)
    assert snapshot(folder) == before
    marks = {student: row["marks"] for student, row in rows.items()}
    assert marks == {"'=1+1": "0", "Zoë": "5", "boast": "0", "crash": "1", "damaged": "0"}
    assert (rows["Zoë"]["a1_step2_csp_filters"], rows["Zoë"]["notes"]) == ("wrong", "")
    assert rows["boast"]["a1_step1_covariances"] == "blank"
    assert rows["boast"]["a1_step2_csp_filters"] == "missing"
    assert "code cell 2 failed (EOFError" in rows["crash"]["notes"]
    assert "status 3" in rows["crash"]["notes"]
    assert "cannot be read" in rows["damaged"]["notes"] and "no .ipynb" in rows["'=1+1"]["notes"]


@posix
def test_a_hang_keeps_its_marks_and_leaves_no_process(tmp_path, monkeypatch):
    pids = tmp_path / "pids"
    spawn = f"""
import os, pathlib, subprocess, sys
sleep = [sys.executable, "-c", "import time; time.sleep(300)"]
children = [subprocess.Popen(sleep, start_new_session=own).pid for own in (False, True)]
children.append(int(subprocess.getoutput("sleep 300 >/dev/null 2>&1 & echo $!")))
pathlib.Path("pids").write_text(" ".join(map(str, [os.getpid(), *children])))
pathlib.Path("pids").replace({str(pids)!r})
while True:
    print("still here")
"""
    # The clock jumps once the notebook hangs, so that the test does not depend on its speed.
    monkeypatch.setattr(grade.time, "monotonic", lambda: 1000.0 * pids.exists())
    found = grade.run_notebook(hand_in(tmp_path / "a.ipynb", OPENING, RIGHT, spawn), minutes=1)
    monkeypatch.undo()
    [note] = found.notes
    assert note.startswith("stopped at the time limit of 1 min, in code cell 3 (import os,")
    assert list(found.steps.values()) == ["right"] + ["not reached"] * 5
    for pid in map(int, pids.read_text().split()):
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(0.5)
            assert process.status() == psutil.STATUS_ZOMBIE


def test_a_notebook_that_outgrows_the_memory_limit_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(grade, "MAX_GIGABYTES", 0.02)
    found = grade.run_notebook(hand_in(tmp_path / "a.ipynb", OPENING), minutes=5)
    assert found.notes[0].startswith("stopped for using over 0.02 GB of memory")


def test_a_notebook_that_is_no_assignment_is_not_run(tmp_path):
    trace = tmp_path / "trace"
    found = grade.run_notebook(hand_in(tmp_path / "a.py", f"open({str(trace)!r}, 'w')"), minutes=5)
    assert "not run" in found.notes[0] and not trace.exists()


def test_assignments_add_up_and_the_best_of_two_copies_counts(tmp_path, monkeypatch):
    findings = {
        "a.ipynb": grade.Findings(1, {"f": "right", "g": "right"}),
        "a.py": grade.Findings(1, {"f": "right", "g": "blank"}),
        "b.ipynb": grade.Findings(2, {"h": "right"}),
    }
    monkeypatch.setattr(grade, "run_notebook", lambda path, _: findings[path.name])
    row = grade.grade_student([tmp_path / name for name in findings], 5)
    assert (row["marks"], row["a1_marks"], row["a2_marks"]) == (3, 2, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_stay_text(tmp_path):
    names = ["@SUM(A1)", "-2", " +1", 'a,"b"', "two\nlines", "007", os.fsdecode(b"Jos\xe9")]
    for name in names:
        (tmp_path / "class" / name).mkdir(parents=True)
    written = {"'@SUM(A1)", "'-2", "' +1", 'a,"b"', "two\\nlines", "007", "Jos\\udce9"}
    assert set(rows_for(tmp_path / "class")) == written


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([""], "FOLDER must"),
        (["absent"], "FOLDER must"),
        (["class"], "holds no notebooks"),
        (["class", "--minutes", "nan"], "MINUTES must"),
        (["class", "--out", "class/ada.ipynb"], "students' files"),
    ],
)
def test_bad_arguments_are_named(arguments, words, tmp_path, monkeypatch, capsys):
    (tmp_path / "class").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        grade.main(arguments)
    assert words in capsys.readouterr().err
