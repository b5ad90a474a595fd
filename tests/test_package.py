import ast
import subprocess
import sys

import helpers
from tools.pairs import ROOT

LAYERS = ["data", "methods", "evaluation", "presentation", "course", "exercises", "report"]


def test_light_names_load_no_heavy_library():
    code = """
import sys, helpers
helpers.Trials, helpers.simulate, helpers.load_physionet, helpers.log_bandpower, helpers.evaluate
print(*{"torch", "moabb", "braindecode", "sentence_transformers"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_every_public_name_is_documented():
    guide = (ROOT / "docs" / "helpers.md").read_text("utf-8")
    assert [
        n for n in helpers.__all__ if f"`{n}" not in guide or not getattr(helpers, n).__doc__
    ] == []


def test_imports_run_one_way():
    for rank, layer in enumerate(LAYERS):
        for path in (ROOT / "helpers" / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("helpers."):
                    assert LAYERS.index(node.module.split(".")[1]) <= rank, (path, node.module)
