"""Exercises that check a learner's answer, name the usual mistakes, and fold away their help."""

import copy
import dis
import html
import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import joblib
import numpy as np

Status = Literal["blank", "right", "wrong"]
HEADINGS = {"blank": "✏️ Not tried yet.", "right": "✅ Right.", "wrong": "❌ Not yet."}


@dataclass(frozen=True)
class Feedback:
    """The verdict on an answer. In a notebook it shows with the hint and solution folded."""

    status: Status
    message: str
    hint: str
    solution: str

    def __repr__(self) -> str:
        return f"{HEADINGS[self.status]} {self.message}"

    def _repr_html_(self) -> str:
        message, hint, solution = map(html.escape, (self.message, self.hint, self.solution))
        return (
            '<div class="exercise-feedback" style="border-left:4px solid #999;padding:.2em .8em">'
            f"<p><b>{HEADINGS[self.status]}</b> {message}</p>"
            f"<details><summary>Hint</summary><p>{hint}</p></details>"
            f'<details><summary>Solution</summary><pre style="white-space:pre-wrap">{solution}</pre>'
            "</details></div>"
        )


def close(got: Any, expected: Any) -> bool:
    """Whether two numbers or arrays have the same shape and, but for rounding, the same values."""
    got, expected = np.asarray(got, dtype=float), np.asarray(expected, dtype=float)
    return got.shape == expected.shape and np.allclose(got, expected, rtol=1e-3, atol=1e-6)


@dataclass(frozen=True)
class Exercise:
    """A function for the learner to write.

    Attributes
    ----------
    solution : callable
        A right answer; its source is the solution that the learner can open.
    cases : callable
        Gives the argument tuples to try an answer on.
    hint : str
    mistakes : dict of callable to str
        Wrong answers, each with the message for a learner whose results match it.
    same : callable
        ``same(got, expected)``; as lenient as it takes to accept every right answer.
    """

    solution: Callable[..., Any]
    cases: Callable[[], Iterable[tuple[Any, ...]]]
    hint: str
    mistakes: Mapping[Callable[..., Any], str] = field(default_factory=dict)
    same: Callable[[Any, Any], Any] = close

    def check(self, answer: Any) -> Feedback:
        """Run the learner's function and say what is wrong with it, if anything."""
        solution = textwrap.dedent(inspect.getsource(self.solution))
        return Feedback(*self._judge(answer), self.hint, solution)

    def _judge(self, answer: Any) -> tuple[Status, str]:
        if _is_blank(answer):
            return "blank", "Replace the ... with your code, then run the cell again."
        if not callable(answer):
            return "wrong", "Pass the function itself to check, without calling it."
        cases, results = list(self.cases()), []
        for case in cases:
            arguments = copy.deepcopy(case)
            before = _fingerprint(arguments)
            try:
                results.append(answer(*arguments))
            except Exception as error:
                return "wrong", f"Your function raised {type(error).__name__}: {error}"
            if results[-1] is None or results[-1] is ...:
                return "wrong", f"Your function returned {results[-1]}. Is a return missing?"
            if _fingerprint(arguments) != before:
                return "wrong", "Your function changed its input. Work on a copy instead."

        def matches(reference: Callable[..., Any]) -> bool:
            expected = (reference(*copy.deepcopy(case)) for case in cases)
            try:
                return all(map(self.same, results, expected))
            except (TypeError, ValueError, AttributeError, LookupError):  # another kind of thing
                return False

        if matches(self.solution):
            return "right", "Your function passes every case."
        for mistake, message in self.mistakes.items():
            if matches(mistake):
                return "wrong", message
        got, wanted = _describe(results[0]), _describe(self.solution(*copy.deepcopy(cases[0])))
        if got != wanted:
            return "wrong", f"Expected {wanted}, but your function returned {got}."
        return "wrong", f"It returns {got}, as it should, but the values are off. See the hint."


@dataclass(frozen=True)
class Question:
    """A question answered with a word, a number or a set of them. Case and order do not matter."""

    solution: Any
    explanation: str
    hint: str
    mistakes: Mapping[Any, str] = field(default_factory=dict)

    def check(self, answer: Any) -> Feedback:
        """Say whether the answer is right, and why not."""
        status: Status = "wrong"
        messages = {_tidy(mistake): message for mistake, message in self.mistakes.items()}
        message = messages.get(_tidy(answer), "That is not it. See the hint.")
        if _is_blank(answer):
            status, message = "blank", "Replace the ... with your answer, then run the cell again."
        elif _tidy(answer) == _tidy(self.solution):
            status, message = "right", self.explanation
        return Feedback(status, message, self.hint, f"{self.solution!r}\n\n{self.explanation}")


def _is_blank(answer: Any) -> bool:
    if not inspect.isfunction(answer):
        return answer is None or answer is ...
    steps = [step for step in dis.get_instructions(answer) if step.opname not in ("RESUME", "NOP")]
    return len(steps) <= 2 and all(
        s.opname == "RETURN_VALUE" or s.argval in (None, ...) for s in steps
    )


def _fingerprint(arguments: tuple[Any, ...]) -> str:
    # Only the data: fitting an estimator or drawing from a generator is a fair use of it.
    arrays = [getattr(a, name, a) for a in arguments for name in ("X", "y")]
    return joblib.hash([np.asarray(a) for a in arrays if hasattr(a, "__array__")])


def _describe(value: Any) -> str:
    if np.isscalar(value) and not isinstance(value, str):
        return "a number"
    if hasattr(value, "shape"):
        return f"an array of shape {value.shape}"
    size = f" of {len(value)}" if isinstance(value, tuple | list) else ""
    return f"a {type(value).__name__}{size}"


def _tidy(answer: Any) -> frozenset[str]:
    items = answer if isinstance(answer, set | frozenset | list | tuple) else [answer]
    return frozenset(f"{i:g}" if isinstance(i, float) else str(i).strip().lower() for i in items)
