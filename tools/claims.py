"""Claims tie a sentence of a lesson to the assertions that make it true.

A claims file is a series of ``with claim("A whole sentence."):`` blocks, with any code that they
need. `faults` reads it against the lesson's text, and `assert_claims` runs it in the lesson's kernel.
"""

import ast
import contextlib
import os
import re
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from tools import pairs

BLOCK_START = r"(?m)^\s*$|^ *(?:[-*]|\d+\.) |^#+ .*|</?(?:summary|details)>|(?<!\S)\|(?!\S)"
SENTENCE_END = r"[.!?][\"')\]]*"


def claims_file(script: Path) -> Path:
    return script.parents[1] / "tests" / "claims" / script.name


def remarks(lesson: NotebookNode) -> list[str]:
    """The prose that a lesson shows only for the people it was written for."""
    calls = [node for code in pairs.sources(lesson, "code") for node in ast.walk(ast.parse(code))]
    return [
        _text_of(call.args[0])
        for call in calls
        if isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "remark"
    ]


def says(prose: str, sentence: str) -> bool:
    """Whether `prose` holds these whole sentences, whatever its emphasis and line breaks."""
    wanted = _plain(sentence)
    end = r"( |$)" if re.search(f"({SENTENCE_END}|:)$", wanted) else "$"
    pattern = f"(^|{SENTENCE_END} ){re.escape(wanted)}{end}"
    blocks = map(_plain, re.split(BLOCK_START, prose))
    return bool(wanted) and any(re.search(pattern, block) for block in blocks)


def faults(lesson: NotebookNode, code: str) -> list[str]:
    """What is wrong with the claims in `code`, as far as reading them can tell."""
    tree, asides = ast.parse(code), remarks(lesson)
    blocks = {node: text for node in ast.walk(tree) if (text := _sentence(node)) is not None}
    prose = "\n\n".join(pairs.sources(lesson, "markdown") + asides)
    found = [
        f"The lesson has no whole sentence {sentence!r}"
        for sentence in blocks.values()
        if not says(prose, sentence)
    ]
    found += [f"Nothing is asserted of {s!r}" for block, s in blocks.items() if not _asserts(block)]
    tied = {statement for block in blocks for statement in _asserts(block)}
    for statement in _asserts(tree):
        if statement not in tied:
            found.append(f"The assert on line {statement.lineno} stands in no claim")
        elif not any(isinstance(node, ast.Name) for node in ast.walk(statement.test)):
            found.append(f"The assert on line {statement.lineno} reads nothing of the lesson")
    found += [
        f"No claim tests the remark {aside[:70]!r}"
        for aside in asides
        if not any(says(aside, sentence) for sentence in blocks.values())
    ]
    return found


def assert_claims(code: str, namespace: dict[str, Any], asides: list[str]) -> None:
    """Run every claim, then raise one error that lists those which are false or assert nothing."""
    failures: list[str] = []
    asserted: list[None] = []

    @contextlib.contextmanager
    def claim(sentence: str) -> Iterator[None]:
        asserted.clear()
        try:
            yield
        except Exception as error:
            failures.append(f"{sentence}\n{_explained(error, code, namespace)}")
        else:
            if not asserted:
                failures.append(f"{sentence}\n    No assert ran.")

    tree = ast.parse(code)
    for statement in _asserts(tree):
        statement.test = ast.parse(f"_asserting() or ({ast.unparse(statement.test)})").body[0].value  # type: ignore[attr-defined]
        for node in ast.walk(statement.test):
            ast.copy_location(node, statement)
    if os.environ.get("EEG_SOURCE") == "simulated":  # where no remark is shown
        for node in ast.walk(tree):
            if isinstance(node, ast.With) and says("\n\n".join(asides), _sentence(node) or ""):
                node.body = [ast.copy_location(ast.parse("_asserting()").body[0], node)]
    namespace.update(claim=claim, _asserting=lambda: asserted.append(None))
    exec(compile(tree, "<claims>", "exec"), namespace)
    if failures:
        raise AssertionError("These claims do not hold:\n\n" + "\n\n".join(failures))


def _explained(error: Exception, code: str, namespace: dict[str, Any]) -> str:
    """The line that failed, and the value of each side of its comparisons."""
    frames = traceback.extract_tb(error.__traceback__)
    line = next(frame.lineno for frame in frames if frame.filename == "<claims>")
    lines = [f"line {line}: {type(error).__name__} {error}"]
    for statement in (s for s in _asserts(ast.parse(code)) if s.lineno == line):
        lines.append(ast.unparse(statement))
        comparisons = [node for node in ast.walk(statement.test) if isinstance(node, ast.Compare)]
        for side in (side for node in comparisons for side in (node.left, *node.comparators)):
            with contextlib.suppress(Exception):  # a name that lives only in a comprehension
                if not isinstance(side, ast.Constant):
                    lines.append(f"{ast.unparse(side)} = {eval(ast.unparse(side), namespace)}")
    return "\n".join(f"    {line[:400]}" for line in lines)


def _sentence(node: ast.AST) -> str | None:
    match node:
        case ast.With(items=[ast.withitem(ast.Call(ast.Name("claim"), [text]))]):
            return _text_of(text)
    return None


def _text_of(node: ast.expr) -> str:
    """A literal's text; anything computed stays as its code, between braces."""
    if isinstance(node, ast.JoinedStr):
        return "".join(
            _text_of(p.value if isinstance(p, ast.FormattedValue) else p) for p in node.values
        )
    return str(node.value) if isinstance(node, ast.Constant) else f"{{{ast.unparse(node)}}}"


def _asserts(tree: ast.AST) -> list[ast.Assert]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.Assert)]


def _plain(text: str) -> str:
    return " ".join(re.sub(r"(?m)[*`]|^>", "", text).split())
