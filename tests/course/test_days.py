"""Lesson 5's figures and scores, and its switch to real days of imagery."""

import ast
import socket
from pathlib import Path

import jupytext
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

import helpers
from helpers.course import days
from tests.bnci_files import write_bnci2014_001

LESSON = Path(__file__).parents[2] / "notebooks/05_session_drift.py"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_runs_become_each_persons_sessions():
    trials = helpers.simulate(2, trials_per_run=2, channels=["C3", "C4"])
    assert days.runs_as_days(trials).metadata["session"].tolist() == [1, 1, 2, 2, 3, 3] * 2


def test_the_figures_draw_the_scores():
    trials = helpers.simulate(3, 2, drift=3, channels=["C3", "Cz", "C4"])
    matrix, repair = days.session_matrix(trials), days.recovery(trials, [1, 5])
    cells = matrix.pivot_table("balanced_accuracy", "train_session", "test_session")
    np.testing.assert_allclose(days.drift_panels(matrix).axes[0].collections[0].get_array(), cells)
    means = repair.pivot_table("balanced_accuracy", "n_unlabelled", "method")
    lines = {line.get_label(): line.get_ydata() for line in days.recovery_curve(repair).lines}
    gain = 100 * (means[days.BLENDED] - means[days.UNREPAIRED])
    np.testing.assert_allclose(lines[days.BLENDED], gain)
    assert f"{gain[5]:+.1f} points" in days.repair_sentences(repair)[-1]


def test_live_scores_are_balanced_and_keep_the_decoders_order():
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(
        {
            "decoder": np.repeat(["b", "a"], 60),
            "subject": np.tile(np.repeat([7, 1, 2], 20), 2),
            "label": np.tile([0, 0, 0, 1], 30),
            "guess": rng.integers(2, size=120),
        }
    ).eval("right = label == guess")
    scores = days.live_scores(answers)
    assert list(scores) == ["b", "a"]
    for (name, subject), own in answers.groupby(["decoder", "subject"]):
        assert scores[name][subject] == pytest.approx(balanced_accuracy_score(own.label, own.guess))
    lines = {line.get_label(): line for line in days.through_the_day(answers, 10).axes[0].lines}
    halves = answers["right"].to_numpy()[:60].reshape(3, 2, 10).mean(axis=(0, 2))
    np.testing.assert_allclose(lines["b"].get_ydata(), halves)


def test_the_lessons_switch_reads_several_days_through_moabb(tmp_path, monkeypatch):
    write_bnci2014_001(tmp_path, subjects=[1, 2], trials_per_class=5)
    monkeypatch.setenv("MNE_DATA", str(tmp_path))
    monkeypatch.setenv("MOABB_DOWNLOAD_PROVIDER", "upstream")
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("used the network"))
    cells = [cell.source for cell in jupytext.read(LESSON).cells if cell.cell_type == "code"]
    start = next(k for k, cell in enumerate(cells) if "DATASET = None" in cell)
    definitions = [
        ast.unparse(node)
        for node in ast.parse("\n".join(cells[:start])).body
        if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef)
    ]
    switched = (
        "\n".join(cells[start:])
        .replace("DATASET = None", "DATASET = 'BNCI2014_001'")
        .replace("SUBJECTS = None", "SUBJECTS = [1, 2]")
    )
    exec("\n".join([*definitions, switched]), names := {})

    assert names["recorded"].source == "BNCI2014-001" and names["unit"] == "session"
    _, previous = days.same_and_previous_day(names["recorded_matrix"])
    assert previous.index.tolist() == [1, 2] and previous.min() > 0.8
    np.testing.assert_allclose(names["stock"], names["ours"])
