"""A learner's session in a real browser: run, answer, save, restart JupyterLab and reopen."""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from helpers.course.exercise import Exercise
from helpers.exercises import lesson01
from tools import copies, pairs

LAST_CELL = """import time
from helpers.progress import progress
for _ in progress(range(30), "Waiting"):
    time.sleep(0.1)
print("The", "end")"""
FIGURES = ".jp-OutputArea img"


@pytest.fixture
def page(unavailable):
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium")) or unavailable(
        "no chromium on PATH; CHROMIUM may name another browser of that family"
    )
    expect.set_options(timeout=240_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1200, "height": 900})
        browser.close()


@pytest.fixture
def own_copy(tmp_path):
    """Lesson 1 as `make lab` hands it out, with a progress bar added at its end."""
    [script] = pairs.lessons("01")
    (tmp_path / "notebooks").mkdir()
    for path in (script, script.with_suffix(".ipynb")):
        shutil.copy(path, tmp_path / "notebooks")
    [path] = copies.hand_out(tmp_path)
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(LAST_CELL))
    nbformat.write(notebook, path)
    return path


@contextlib.contextmanager
def jupyterlab(notebook, page):
    """A new server on loopback, with its token on, and `notebook` open in `page`."""
    work = notebook.parents[1]
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, token = probe.getsockname()[1], secrets.token_hex()
    home = work.parent / ".jupyter"
    # Keeps cells on the page when they are scrolled out of view, so that they can be counted.
    tracker = home / "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    tracker.parent.mkdir(parents=True, exist_ok=True)
    tracker.write_text('{"windowingMode": "none"}')
    private = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR")
    settings = {**os.environ, **dict.fromkeys(private, str(home))}
    settings |= {"JUPYTER_TOKEN": token, "EEG_SOURCE": "simulated"}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    options += ["--expose-app-in-browser", "--LabApp.news_url=None"]
    options += ["--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options, work], env=settings)
    try:
        while server.poll() is None and not is_listening(port):
            time.sleep(0.2)
        page.goto(
            f"http://127.0.0.1:{port}/lab/tree/notebooks/{notebook.name}?token={token}",
            timeout=240_000,
        )
        expect(page.get_by_text("| Idle")).to_be_visible()
        yield
        page.goto("about:blank")
    finally:
        server.terminate()
        server.wait(60)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def command(page, name):
    page.evaluate(f"jupyterapp.commands.execute('{name}').then(() => null)")


def answer_an_exercise(page):
    name, exercise = next(item for item in vars(lesson01).items() if isinstance(item[1], Exercise))
    function = exercise.solution.__name__
    cell = page.locator(".jp-CodeCell", has_text=f"{name}.check(").first
    expect(cell).to_contain_text("Not tried yet")
    wrong = f"def {function}(*arguments):\n    return 'no'\n"
    for code, verdict in [(wrong, "smallest case that fails"), (exercise.shown_solution, "Right.")]:
        cell.locator(".cm-content").fill(f"{code}exercises.{name}.check({function})  # mine")
        page.keyboard.press("Control+Enter")
        expect(cell).to_contain_text(verdict)
    hint = cell.locator("details", has_text="Hint").first.locator("p")
    expect(hint).to_be_hidden()
    cell.get_by_text("Hint", exact=True).click()
    expect(hint).to_be_visible()


def move_a_slider(page):
    picture = page.locator(".widget-html img").first
    before = {name: picture.get_attribute(name) for name in ("src", "alt")}
    handle = page.locator(".noUi-handle").first
    handle.press("End" if float(handle.get_attribute("aria-valuenow")) == 0 else "Home")
    for name, value in before.items():
        expect(picture).not_to_have_attribute(name, value)


def test_a_lesson_that_was_run_answered_and_saved_reopens_whole(page, own_copy):
    with jupyterlab(own_copy, page):
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        last = page.locator(".jp-CodeCell").filter(has_text="Waiting").last
        expect(last.locator("progress")).to_be_attached()
        expect(last).to_contain_text("The end")
        expect(page.get_by_text("running on simulated data").first).to_be_attached()
        expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
        expect(page.locator(".jp-OutputArea progress")).to_have_count(0)
        answer_an_exercise(page)
        move_a_slider(page)
        n_figures = page.locator(FIGURES).count()
        for _ in range(2):  # it is the second save that would find the file changed on disk
            command(page, "docmanager:save")
        expect(page.locator(".jp-Dialog")).to_have_count(0)
    assert [path.name for path in own_copy.parent.glob("0*")] == [own_copy.name]

    with jupyterlab(own_copy, page):
        expect(page.get_by_text("# mine")).to_be_attached()
        expect(page.locator(FIGURES)).to_have_count(n_figures)
        expect(page.locator(".jupyter-widgets, .jp-Dialog")).to_have_count(0)
        expect(page.get_by_text("Error displaying widget")).to_have_count(0)
        choice = page.locator(".quiz details").first
        choice.locator("summary").click()
        expect(choice.locator("p")).to_be_visible()
    assert n_figures > 1 and "widget-view" not in own_copy.read_text("utf-8")
