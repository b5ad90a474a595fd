"""Lesson 3 on people who tie, its dataset switch, and what it leaves on disk."""

import nbformat

from tests.bnci_files import write_bnci2014_001
from tools import pairs, probes
from tools.execute import execute, stray_messages

NO_NETWORK = """
import socket
def refuse(*args, **kwargs):
    raise SystemError("used the network")
socket.getaddrinfo = refuse
"""
CHECKS = """
assert set(theirs["dataset"]) == {"BNCI2014-001"} and len(theirs) == 9 * 2 * 4
assert (theirs["channels"] == 22).all() and (theirs["samples_test"] == 12).all()
assert (one_row, whole) == (9 / 12, 16 / 24)
assert by_moabb[A].mean() > 0.55 and apart.count() == 9 * 4 and (apart < 1e-4).mean() >= 0.9
pipelines[A].set_params(logisticregression=LogisticRegression(C=1e-9, class_weight={0: 9, 1: 1}))
people = people[:1]
"""
NOT_STALE = """
assert set(parts[0].query("pipeline == @A")["score"]) == {0.5}
assert set(theirs.query("pipeline == @A and subject == '1'")["score"]) != {0.5}
"""
EVERYONE_TIES = """
for table in tables.values():
    assert (table["high"] - table["low"] > 0.02).all()
theirs["score"] = theirs["subject"].astype(int) / 8 + (theirs["pipeline"] == A) / 64
"""


def test_people_who_tie_get_wide_intervals_and_no_crash(recordings, tmp_path):
    lesson = probes.with_people(pairs.read_lesson(pairs.lessons("03")[0]), [1, 3, 5])
    again = next(cell.source for cell in lesson.cells if "meta_analysis_plot" in cell.source)
    lesson.cells += map(nbformat.v4.new_code_cell, [EVERYONE_TIES, again])
    execute(lesson, "03", tmp_path, settings={"EEG_SOURCE": "real"})

    assert stray_messages(lesson) == []
    assert "Everyone ties" in lesson.cells[-1].outputs[0].data["text/markdown"]


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


def test_the_switch_works_offline_and_writes_only_to_the_cache(tmp_path, monkeypatch):
    home, data = tmp_path / "home", tmp_path / "data"
    home.mkdir()
    write_bnci2014_001(data, n_runs=1, trials_per_class=6, drop=2)
    before = contents(data)
    # Jupyter, IPython and Matplotlib keep files of their own, which are not the lesson's doing.
    tools = ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "MPLCONFIGDIR", "XDG_CACHE_HOME")
    settings = dict.fromkeys(tools, tmp_path) | {"HOME": home, "USERPROFILE": home}
    settings |= {"MNE_DATA": data, "EEG_SOURCE": "simulated", "MOABB_DOWNLOAD_PROVIDER": ""}
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))

    lesson = pairs.read_lesson(pairs.lessons("03")[0])
    for cell in lesson.cells:
        cell.source = cell.source.replace("DATASET = None", 'DATASET = "BNCI2014_001"')
        cell.source = cell.source.replace("range(1, 11)", "range(1, 4)")
    again = next(cell.source for cell in lesson.cells if "evaluation.process" in cell.source)
    first, *last = map(nbformat.v4.new_code_cell, [NO_NETWORK, CHECKS, again, NOT_STALE])
    lesson.cells = [first, *lesson.cells, *last]
    execute(lesson, "03", tmp_path)

    assert stray_messages(lesson) == []
    assert list(home.iterdir()) == [] and contents(data) == before
