import ast
import re
import subprocess
import sys
from pathlib import Path

import helpers

ROOT = Path(__file__).parents[1]
LAYERS = ["data", "methods", "evaluation", "presentation", "course", "exercises", "report"]
GUIDE = (ROOT / "docs" / "helpers.md").read_text("utf-8")


def test_the_core_runs_without_a_heavy_library():
    code = """
import sys, helpers
trials = helpers.simulate(2).pick(["C3", "Cz", "C4"])
methods = {"own": helpers.tangent_decoder(), "lent": helpers.PriorDecoder()}
helpers.compare(helpers.evaluate(methods, trials), "own")
helpers.calibrate(trials.person(1), trials.person(2)), helpers.load_physionet, helpers.read_trials
print(*{"torch", "moabb", "braindecode", "sentence_transformers"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_every_public_name_is_in_the_guide_and_has_an_example():
    assert [name for name in helpers.__all__ if f"`{name}" not in GUIDE] == []
    exported = [getattr(helpers, name) for name in helpers.__all__]
    callables = [thing for thing in exported if callable(thing) and thing is not helpers.explore]
    assert [thing.__name__ for thing in callables if ">>>" not in thing.__doc__] == []


def test_the_guides_examples_run(recordings):
    namespace = {}
    for example in re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL):
        if "dask" not in example:
            exec(example, namespace)
    assert len(namespace["results"]) == 10 * 3 * (3 + 4)


def test_imports_run_one_way():
    for rank, layer in enumerate(LAYERS):
        for path in (ROOT / "helpers" / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("helpers."):
                    used = node.module.split(".")[1]
                    assert used not in LAYERS[rank + 1 :], (path, node.module)
