"""What can be checked of a lesson by reading it: its imports, exercises, claims and minutes."""

import ast
import importlib.util
import re
from collections.abc import Iterator
from pathlib import Path

import helpers
from helpers.course.exercise import Exercise
from helpers.course.question import Question
from tools import claims, minutes, pairs

IMPORTS_ANYTHING_FROM = ("helpers.course", "helpers.exercises", "helpers.progress")


def faults(script: Path) -> list[str]:
    """Every rule of docs/writing-a-lesson.md that a script can be seen to break."""
    lesson, claims_file = pairs.read_lesson(script), claims.claims_file(script)
    code = "\n".join(pairs.sources(lesson, "code"))
    found = [f"Not public: {name}" for name in private_names(code)]
    if re.search(r"(?m)^\s*(import|from) tqdm", code):
        found.append("Use helpers.progress, since tqdm's bar reopens as an error")
    if claims_file.exists():
        found += claims.faults(lesson, claims_file.read_text("utf-8"))
    if script.parent.name == "notebooks":
        found += [] if claims_file.exists() else ["The lesson has no claims"]
        found += [*_exercise_faults(script, code), *minutes.faults(script)]
    return found


def private_names(code: str) -> list[str]:
    """What `code` takes from inside `helpers`, beyond the names meant for lessons."""
    found = []
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Import(names=names):
                found += [a.name for a in names if a.name.startswith("helpers.")]
            case ast.Attribute(ast.Name("helpers"), name) if name not in dir(helpers):
                found.append(f"helpers.{name}")
            case ast.ImportFrom(str(module), names) if module.split(".")[0] == "helpers":
                found += [f"{module}.{a.name}" for a in names if not _is_public(module, a.name)]
    return found


def _is_public(module: str, name: str) -> bool:
    if module in ("helpers", "helpers.methods", "helpers.report"):
        return name in getattr(importlib.import_module(module), "__all__", ())
    return module in IMPORTS_ANYTHING_FROM


def _exercise_faults(script: Path, code: str) -> Iterator[str]:
    path = f"helpers.exercises.lesson{script.name[:2]}"
    module = vars(importlib.import_module(path)) if importlib.util.find_spec(path) else {}
    names = [name for name, value in module.items() if isinstance(value, Exercise | Question)]
    if len(names) < 3:
        yield "The lesson has fewer than three exercises"
    yield from (f"{name} is never checked" for name in names if f".{name}.check(" not in code)
    if "QUIZ" not in module or ".QUIZ" not in code:
        yield "The lesson shows no exercises.QUIZ"
