"""A resumed sweep never serves the scores of code that has since changed."""

import importlib
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

import helpers

SMALL = helpers.simulate(3).pick(["C3", "Cz", "C4"])
METHOD = """
import numpy as np
from sklearn.base import BaseEstimator
import resumed_settings
from resumed_rule import rule

class Mine(BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        from resumed_late import FLIP
        return np.full(len(X), (0 + rule() + resumed_settings.SHIFT + FLIP) % 2)
"""
FILES = {
    "resumed_late": "FLIP = 0",
    "resumed_rule": "def rule(by=0): return by",
    "resumed_settings": "SHIFT = 0",
    "resumed_method": METHOD,
}
SWEEP = """
import helpers, resumed_method
results = helpers.evaluate({"m": resumed_method.Mine()}, helpers.simulate(1), resume=True)
print(results["seconds"].sum())
"""


@pytest.fixture
def modules(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path
    for name in FILES:
        sys.modules.pop(name, None)


def test_a_sweep_resumes_but_not_with_other_settings_or_data():
    def sweep(trials, mirror=True, **options):
        method = {"m": helpers.BorrowedTangentSpace(mirror=mirror)}
        return helpers.evaluate(method, trials, [0, "all"], resume=True, **options)

    begun = set(sweep(SMALL, subjects=[1])["seconds"])  # a stored row brings its timing along
    whole = sweep(SMALL)
    assert begun < set(whole["seconds"])
    pd.testing.assert_frame_equal(sweep(SMALL), whole)
    third_changed = replace(SMALL, y=(SMALL.y + (SMALL.metadata["subject"] == 3)) % 2)
    for changed in sweep(SMALL, mirror=False), sweep(third_changed), sweep(SMALL, random_state=1):
        assert not begun & set(changed["seconds"])


@pytest.mark.parametrize("edited", FILES)
def test_an_edit_anywhere_in_reach_counts_once_it_is_loaded(edited, modules):
    def accuracy():
        method = importlib.import_module("resumed_method").Mine()
        return helpers.evaluate({"m": method}, SMALL, resume=True)["accuracy"].mean()

    before = accuracy()
    (modules / f"{edited}.py").write_text(FILES[edited].replace("0", "1"))
    assert accuracy() == before  # the old code still runs, and must not be filed under the new
    for name in FILES:
        importlib.reload(sys.modules[name])
    assert accuracy() == pytest.approx(1 - before) and before != pytest.approx(0.5)


def test_another_process_resumes(modules):
    command = [sys.executable, "-c", SWEEP]
    first, second = (subprocess.check_output(command, cwd=modules) for _ in range(2))
    assert first == second
