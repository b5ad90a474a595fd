"""Running, refreshing and linking lessons, on a course of one small lesson."""

import shutil
import signal
import subprocess
import sys
import time

import nbformat
import psutil
import pytest

from tools import links, pairs, run

LESSON = "# %% [markdown]\n# # Title\n# It is small.\n\n# %%\nanswer = 1\nanswer\n"


@pytest.fixture
def script(tmp_path, monkeypatch):
    """The lesson, refreshed once, in a folder with a space and an accent."""
    root = tmp_path / "mes leçons"
    for name in ("notebooks", "tests/claims", "build"):
        (root / name).mkdir(parents=True)
    for name in ("README.md", "pyproject.toml"):
        shutil.copy(pairs.ROOT / name, root)
    monkeypatch.setattr(run, "BUILD", root / "build")
    (root / "tests/claims/01_a.py").write_text(
        'with claim("It is small."):\n    assert answer < 10'
    )
    path = root / "notebooks/01_a.py"
    path.write_text(LESSON)
    run.run_lesson(path, rewrite=True)
    return path


def edit(path, value):
    path.write_text(path.read_text().replace("answer = 1", f"answer = {value}"))


def contents(script):
    return [path.read_bytes() for path in (script, script.with_suffix(".ipynb"))]


def last_output(path):
    return nbformat.read(path, 4).cells[-1].outputs[0].data["text/plain"]


def test_the_script_is_the_source_and_only_a_refresh_rewrites_the_notebook(script):
    edit(script, 7)
    before = contents(script)
    run.run_lesson(script)
    assert last_output(run.BUILD / "01_a.ipynb") == "7" and contents(script) == before
    run.run_lesson(script, rewrite=True)
    notebook = nbformat.read(script.with_suffix(".ipynb"), 4)
    assert last_output(script.with_suffix(".ipynb")) == "7" and len(notebook.cells) == 3
    assert [cell.execution_count for cell in notebook.cells[1:]] == [1, 2]


def test_a_false_claim_overwrites_nothing(script):
    edit(script, 70)
    before = contents(script)
    with pytest.raises(run.LessonError, match="(?s)It is small.*answer = 70"):
        run.run_lesson(script, rewrite=True)
    with pytest.raises(SystemExit, match="differ"):
        links.write_links("owner/name", script.parents[1])
    assert contents(script) == before


def test_a_refresh_keeps_an_answer_typed_into_the_tracked_notebook(script):
    edit(script.with_suffix(".ipynb"), 8)
    run.run_lesson(script, rewrite=True)
    assert "answer = 8" in (script.parents[1] / "work/notebooks/01_a-answers.ipynb").read_text()


def test_links_follow_the_address(script):
    root = script.parents[1]
    for repository in ("first/try", "owner/name"):
        links.write_links(repository, root)
    readme, cells = (root / "README.md").read_text("utf-8"), pairs.read_lesson(script).cells
    assert links.kept_repository(root) == "owner/name" and "first/try" not in readme
    assert "mybinder.org/v2/gh/owner/name/" in readme and "github/owner/name/blob" in readme
    assert len(cells) == 3 and "github.com/owner/name" in cells[1].source
    assert last_output(script.with_suffix(".ipynb")) == "1"
    with pytest.raises(SystemExit, match="owner/name"):
        links.write_links('a/b"; import os', root)


def test_the_colab_cell_asks_for_the_extras_that_the_lesson_uses(script):
    assert '"few-labels @ "' in script.read_text()
    edit(script, "1\nif False:\n    import moabb")
    run.run_lesson(script, rewrite=True)
    assert '"few-labels[moabb] @ "' in script.read_text()


def test_the_colab_cell_installs_an_uploaded_wheel_on_colab_only(tmp_path, monkeypatch):
    calls, cell = [], links.colab_cell(["networks"], "")
    monkeypatch.chdir(tmp_path)
    done = subprocess.CompletedProcess([], 0)
    monkeypatch.setattr(subprocess, "run", lambda command, **_: calls.append(command) or done)
    exec(cell, {})
    assert calls == []
    monkeypatch.setitem(sys.modules, "google.colab", sys)
    with pytest.raises(AssertionError, match="Upload the course's wheel"):
        exec(cell, {})
    (tmp_path / "few_labels-0.1.0-py3-none-any.whl").touch()
    exec(cell, {})
    *_, source, numpy, torch = calls[0]
    assert source.startswith("few-labels[networks] @ file:") and source.endswith("any.whl")
    assert numpy.startswith("numpy==") and torch.startswith("torch==")


@pytest.mark.parametrize("options", [[], ["--one-at-a-time"]])
def test_ctrl_c_ends_the_kernels_and_starts_no_other_lesson(tmp_path, options):
    shutil.copytree(pairs.ROOT / "tools", tmp_path / "tools")
    (tmp_path / "notebooks").mkdir()
    for name in ("01_a", "02_b", "03_c"):
        (tmp_path / f"notebooks/{name}.py").write_text(
            f"# %%\nimport os, pathlib, time\npathlib.Path(f'{name}.{{os.getpid()}}.pid').touch()\n"
            "time.sleep(600)"
        )
    process = subprocess.Popen(
        [sys.executable, "-m", "tools.run", *options],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while process.poll() is None and not list(tmp_path.glob("build/*.pid")):
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=120)
    finally:
        process.kill()
    assert process.returncode == 130 and b"Traceback" not in errors
    started = [path.name.split(".") for path in tmp_path.glob("build/*.pid")]
    assert {name for name, *_ in started} <= ({"01_a"} if options else {"01_a", "02_b"})
    assert not any(psutil.pid_exists(int(pid)) for _, pid, _ in started)
