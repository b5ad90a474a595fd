"""Every lesson and assignment: its text keeps the rules, its notebook is current, and it runs."""

import json
import re

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from tools import links, minutes, pairs, probes, shape
from tools.execute import execute, stray_messages
from tools.refresh import leaderboard_png
from tools.run import describe_failure, why_skipped

each_lesson = pytest.mark.parametrize("script", pairs.lessons(), ids=lambda script: script.stem)
each_script = pytest.mark.parametrize("script", pairs.scripts(), ids=lambda script: script.stem)


def committed(script):
    return nbformat.read(script.with_suffix(".ipynb"), 4)


def outputs_of(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def loads_eeg(script):
    return "start_lesson(" in script.read_text("utf-8")


@each_script
def test_the_text_keeps_the_rules_and_each_claim_has_its_sentence(script):
    assert shape.faults(script) == []


def test_the_readme_states_each_lessons_minutes():
    readme = (pairs.ROOT / "README.md").read_text("utf-8")
    assert readme == minutes.readme_with_minutes(), "python -m tools.minutes --write"
    for script in pairs.lessons():
        assert re.search(rf"(?m)/{script.stem}\.ipynb\).*\| \d+ \|$", readme), script.stem


@each_script
def test_the_notebook_is_current(script):
    notebook = committed(script)
    assert pairs.digest(notebook) == pairs.digest(pairs.read_lesson(script)), "make refresh"
    assert pairs.is_as_written(notebook), "make refresh"
    first_code = next(cell for cell in notebook.cells if cell.cell_type == "code")
    extras = notebook.metadata["few_labels"]["extras"]
    assert first_code.source == links.colab_cell(extras, links.kept_repository()), "make links"


@each_script
def test_committed_outputs_are_real_clean_and_described(script):
    notebook = committed(script)
    for figure in (out for out in outputs_of(notebook) if "image/png" in out.get("data", {})):
        assert figure.metadata["image/png"]["alt"]
        del figure.data["image/png"]
    text = json.dumps(outputs_of(notebook))
    assert "running on simulated data" not in text and stray_messages(notebook) == []
    assert not re.findall(r"/(?:home|Users|root|tmp|work)/|site-packages|widget-view", text)
    if script in pairs.lessons():
        assert text.count("Not tried yet.</b>") >= 3 and "image/png" in text


def test_the_readme_shows_the_capstones_figure():
    shown = (pairs.ROOT / "docs" / "leaderboard.png").read_bytes()
    assert shown == leaderboard_png(committed(pairs.lessons("10")[0]))


def run(notebook, source, folder):
    try:
        execute(notebook, "lesson", folder, settings={"EEG_SOURCE": source})
    except CellExecutionError:
        pytest.fail(describe_failure(notebook), pytrace=False)


@each_script
def test_on_real_data_claims_hold_and_solutions_paste(script, request, tmp_path, unavailable):
    if cause := why_skipped(script):
        unavailable(cause)
    if loads_eeg(script):
        request.getfixturevalue("recordings")
    notebook = probes.with_probes(pairs.read_lesson(script), script)
    run(notebook, "real", tmp_path)
    used = links.extras_for(probes.imported_modules(notebook))
    assert used == committed(script).metadata["few_labels"]["extras"], "make refresh"
    probes.remove_probes(notebook)
    assert stray_messages(notebook) == []


@pytest.mark.parametrize("script", list(filter(loads_eeg, pairs.scripts())), ids=lambda s: s.stem)
def test_on_simulated_data_claims_hold(script, tmp_path):
    run(probes.with_probes(pairs.read_lesson(script), script), "simulated", tmp_path)


REORDERED = {s.stem: probes.with_people(pairs.read_lesson(s), [7, 1, 2]) for s in pairs.lessons()}


@pytest.mark.parametrize("name", [name for name, notebook in REORDERED.items() if notebook])
def test_it_runs_on_three_people_in_another_order(name, recordings, tmp_path):
    run(REORDERED[name], "real", tmp_path)
    shown = [
        output.get("data", {}).get("text/markdown", "") for output in outputs_of(REORDERED[name])
    ]
    assert not re.findall(r"\bnan\b", " ".join(shown))
