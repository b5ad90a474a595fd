"""What each extra brings, the error for a missing one, and how make copes with a bad set-up."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from helpers.extras import EXTRAS, optional_imports
from tools import pairs, run

PROJECT = tomllib.loads((pairs.ROOT / "pyproject.toml").read_text("utf-8"))["project"]
WITHOUT_EXTRAS = f"""
import sys

class Missing:
    def find_spec(self, name, *_):
        if name in {[package for packages in EXTRAS.values() for package in packages]}:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Missing())
import helpers
"""


def test_the_light_install_asks_for_no_heavy_package():
    light = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["report"]
    assert not {Requirement(line).name for line in light} & {"torch", "braindecode", "moabb"}
    assert set(EXTRAS) <= set(PROJECT["optional-dependencies"])


@pytest.mark.parametrize(
    "code, extra",
    [
        ("helpers.build_eegnet", "networks"),
        ("from helpers.methods.eegnet_transfer import EEGNetTransfer", "networks"),
        ("helpers.load_moabb('BNCI2014_001', [1])", "moabb"),
    ],
)
def test_a_missing_extra_gives_its_command(code, extra):
    command = [sys.executable, "-c", WITHOUT_EXTRAS + code]
    errors = subprocess.run(command, capture_output=True, text=True).stderr
    assert errors.endswith(f'pip install "few-labels[{extra}]"\n')


def test_another_missing_module_keeps_its_own_error():
    with pytest.raises(ModuleNotFoundError, match="No module named"), optional_imports():
        __import__("helpers.no_such_module")


def test_the_text_lesson_is_skipped_only_when_its_packages_are_at_fault(tmp_path, monkeypatch):
    script = tmp_path / "09_text.py"
    script.write_text("# %%\n1 / 0")
    monkeypatch.setattr(run, "BUILD", tmp_path)
    monkeypatch.setattr(run, "encoder_folder", lambda: tmp_path)
    for package, passes in [("helpers.no_such_module", True), ("json", False)]:
        monkeypatch.setitem(EXTRAS, "text", (package,))
        assert run.run_and_report(script, claims=False, rewrite=False) == passes


@pytest.fixture
def make(tmp_path):
    """Runs the project's Makefile in an empty folder."""
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(pairs.ROOT / name, tmp_path)
    settings = {"PATH": os.environ["PATH"]}
    return lambda *arguments: subprocess.run(
        ["make", *arguments], cwd=tmp_path, env=settings, capture_output=True, text=True
    )


def write_program(path, code):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{code}\n")
    path.chmod(0o755)


@pytest.mark.parametrize("target, module", [("run", "tools.run"), ("lab", "jupyterlab")])
def test_make_goes_on_when_the_text_packages_do_not_install(make, tmp_path, target, module):
    write_program(
        tmp_path / ".venv/bin/python", 'case "$*" in *"[text]") exit 1;; esac; echo "ran $*"'
    )
    done = make(target)
    assert done.returncode == 0 and f"ran -m {module}" in done.stdout
    assert "[text]" not in make(target).stdout and make("text").returncode != 0


@pytest.mark.parametrize("version", [(3, 10, 9), (3, 14, 0)])
def test_make_refuses_another_python_before_building_anything(make, tmp_path, version):
    other = f'exec "{sys.executable}" -c "import sys; sys.version_info = {version}; $2"'
    write_program(tmp_path / "python", other)
    done = make("run", "CONDA=", "PYTHON3=./python")
    assert done.returncode != 0 and "3.11, 3.12 or 3.13" in done.stdout
    assert not (tmp_path / ".venv").exists()
