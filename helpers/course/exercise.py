"""A function for the learner to write, tried on many cases against a solution."""

import ast
import contextlib
import copy
import dis
import inspect
import io
import re
import textwrap
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import joblib
import numpy as np

from helpers.course.feedback import Feedback, Status

Case = tuple[Any, ...]
LONGEST_VALUE = 700  # characters of one argument or result in a failing case


def close(got: Any, expected: Any) -> bool:
    """Whether two results agree but for rounding: numbers, arrays, words, or collections of them."""
    if isinstance(expected, Mapping):
        same_keys = set(got.keys()) == set(expected)
        return same_keys and all(close(got[key], expected[key]) for key in expected)
    if isinstance(expected, set | frozenset):
        return set(got) == expected
    if isinstance(expected, tuple | list):
        got = list(got)
        return len(got) == len(expected) and all(map(close, got, expected))
    got, expected = _array(got), _array(expected)
    if got.shape != expected.shape:
        return False
    if expected.dtype.kind not in "fc":
        return np.array_equal(got, expected) or (
            got.dtype.kind == "f" and np.allclose(got, expected, rtol=1e-9)
        )
    # Relative to the result's own scale, since powers in volts are far below any fixed floor.
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    floor = 1e-5 * scale if scale > 1e-14 else 1e-14
    return np.allclose(got, expected, rtol=1e-3, atol=floor, equal_nan=True)


@dataclass(frozen=True)
class Exercise:
    """A function for the learner to write.

    Attributes
    ----------
    solution : callable
        A right answer. Its source, less annotations, is what the learner can open.
    case : callable
        ``case(rng)`` draws one tuple of arguments. Sizes and orders should vary from draw to draw.
    hint : str
    mistakes : dict of callable to str
        Wrong answers, each with the message for a learner who matches it on every case.
    same : callable
        ``same(got, expected)``; as lenient as it takes to accept every right answer.
    verify : callable, optional
        Judges in place of `same`, where many results are right: ``verify(result, *arguments)``
        gives a complaint or None.
    n_cases : int
    edge_cases : list of tuple
        Tried as well as the drawn cases.
    also_right : list of callable
        Other right answers, which the tests require to pass.
    equivalent : list of str
        Mutants of the solution that are still right. The tests require all others to fail.
    """

    solution: Callable[..., Any]
    case: Callable[[np.random.Generator], Case]
    hint: str
    mistakes: Mapping[Callable[..., Any], str] = field(default_factory=dict)
    same: Callable[[Any, Any], Any] = close
    verify: Callable[..., str | None] | None = None
    n_cases: int = 40
    edge_cases: Sequence[Case] = ()
    also_right: Sequence[Callable[..., Any]] = ()
    equivalent: Sequence[str] = ()

    def check(self, answer: Any) -> Feedback:
        """Run the learner's function, and show the smallest case on which it fails."""

        def verdict(status: Status, message: str, detail: str = "") -> Feedback:
            return Feedback(status, message, self.hint, self.shown_solution, detail)

        if _is_blank(answer):
            return verdict("blank", "Replace the ... with your code, then run the cell again.")
        if not callable(answer):
            return verdict("wrong", "Pass the function itself to check, without calling it.")
        if (failure := self.first_failure(answer)) is None:
            return verdict("right", f"Your function passes all {len(self.cases)} cases.")
        attempt, expected, complaint = failure
        message = (not attempt.fault and self._mistake_made(answer)) or complaint
        return verdict("wrong", message, self._worked_case(attempt, expected))

    @cached_property
    def cases(self) -> list[Case]:
        """Every case, smallest first. They are the same each time."""
        drawn = [self.case(np.random.default_rng(seed)) for seed in range(self.n_cases)]
        return sorted([*drawn, *self.edge_cases], key=_size)

    @cached_property
    def shown_solution(self) -> str:
        """The solution's source without its annotations, whose names a lesson may lack."""
        source = textwrap.dedent(inspect.getsource(self.solution))
        function = ast.parse(source).body[0]
        if not isinstance(function, ast.FunctionDef):
            return source
        for node in ast.walk(function.args):
            if isinstance(node, ast.arg):
                node.annotation = None
        header = f"def {function.name}({ast.unparse(function.args)}):\n"
        return re.sub(r"(?s)def .*?\)( -> [^\n]*)?:\n", lambda _: header, source, count=1)

    def first_failure(self, answer: Callable[..., Any]) -> tuple["_Attempt", Any, str] | None:
        """The smallest failed attempt, the result expected and what is wrong; None if all pass."""
        for case, expected in zip(self.cases, self._expected, strict=True):
            attempt = _Attempt(answer, case)
            if complaint := attempt.fault or self._complaint(attempt, expected):
                return attempt, expected, complaint
        return None

    @cached_property
    def _expected(self) -> list[Any]:
        return [self.solution(*copy.deepcopy(case)) for case in self.cases]

    def _complaint(self, attempt: "_Attempt", expected: Any) -> str | None:
        got, wanted = _kind(attempt.result), _kind(expected)
        with contextlib.suppress(Exception):  # a result of another kind can break any comparison
            if self.verify:
                return self.verify(attempt.result, *copy.deepcopy(attempt.case))
            if self.same(attempt.result, expected):
                return None
        if got != wanted:
            return f"Expected {wanted}, but your function returned {got}."
        return "Your function's result differs from the right one."

    def _mistake_made(self, answer: Callable[..., Any]) -> str | None:
        """The message of the one mistake that gives the learner's result on every case."""
        suspects = dict(self.mistakes)
        for case in self.cases:
            if not suspects:
                break
            attempt = _Attempt(answer, case)
            suspects = {m: why for m, why in suspects.items() if self._alike(attempt, m)}
        messages = set(suspects.values())
        return messages.pop() if len(messages) == 1 else None

    def _alike(self, attempt: "_Attempt", mistake: Callable[..., Any]) -> bool:
        other = _Attempt(mistake, attempt.case)
        if attempt.fault or other.fault:
            return bool(attempt.fault and other.fault)
        with contextlib.suppress(Exception):
            return bool(self.same(attempt.result, other.result))
        with contextlib.suppress(Exception):  # `same` may know only results of the right kind
            return close(attempt.result, other.result)
        return False

    def _worked_case(self, attempt: "_Attempt", expected: Any) -> str:
        given = inspect.signature(self.solution).bind(*attempt.case).arguments
        lines = ["The smallest case that fails:"]
        lines += [_labelled(f"  {name} = ", value) for name, value in given.items()]
        if attempt.printed:
            lines.append(f"you printed: {attempt.printed[:LONGEST_VALUE].rstrip()}")
        if attempt.result is not None:
            lines.append(_labelled("got:      ", attempt.result))
        lines.append(_labelled("one right result: " if self.verify else "expected: ", expected))
        return "\n".join(lines)


class _Attempt:
    """One call of an answer on a copy of a case. `fault` says why its result cannot be judged."""

    def __init__(self, answer: Callable[..., Any], case: Case) -> None:
        self.case, self.result, self.fault = case, None, ""
        arguments = copy.deepcopy(case)
        before = _fingerprint(arguments)
        try:
            with contextlib.redirect_stdout(io.StringIO()) as output:
                result = answer(*arguments)
                self.result = list(result) if inspect.isgenerator(result) else result
        except Exception as error:
            self.fault = f"Your function raised {type(error).__name__}: {error}"
            own = traceback.extract_tb(error.__traceback__)[1:2]  # the frame below this one
            self.fault += "".join(f" (at `{frame.line}`)" for frame in own if frame.line)
        else:
            if self.result is None or self.result is ...:
                self.fault = f"Your function returned {self.result}. Is a return missing?"
            elif _fingerprint(arguments) != before:
                self.fault = "Your function changed its input. Work on a copy instead."
        self.printed = output.getvalue()


def _is_blank(answer: Any) -> bool:
    if not inspect.isfunction(answer):
        return answer is None or answer is ...
    steps = [step for step in dis.get_instructions(answer) if step.opname not in ("RESUME", "NOP")]
    return len(steps) <= 2 and all(
        s.opname == "RETURN_VALUE" or s.argval in (None, ...) for s in steps
    )


def _array(value: Any) -> np.ndarray:
    return np.asarray(value.detach() if hasattr(value, "detach") else value)


def _data_in(arguments: Case) -> list[np.ndarray]:
    """Only the data: fitting an estimator or drawing from a generator is a fair use of it."""
    values: list[Any] = []
    for argument in arguments:
        if hasattr(argument, "X"):  # Trials
            values += [argument.X, argument.y]
        elif hasattr(argument, "get_data"):  # MNE's Raw and Epochs
            values.append(argument.copy().get_data(verbose=False))
        elif isinstance(argument, dict):  # such as a network's weights
            values += argument.values()
        else:
            values.append(argument)
    return [_array(value) for value in values if hasattr(value, "__array__")]


def _fingerprint(arguments: Case) -> str:
    return joblib.hash(_data_in(arguments))


def _size(case: Case) -> int:
    lists = [argument for argument in case if isinstance(argument, list | tuple | dict)]
    return sum(array.size for array in _data_in(case)) + sum(map(len, lists))


def _kind(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "True or False"
    if np.isscalar(value) and not isinstance(value, str):
        return "a number"
    if isinstance(getattr(value, "shape", None), tuple):
        return f"an array of shape {tuple(value.shape)}"
    size = f" of {len(value)}" if isinstance(value, tuple | list) else ""
    return f"a {type(value).__name__}{size}"


def _labelled(label: str, value: Any) -> str:
    with np.printoptions(precision=4, threshold=60, edgeitems=2, linewidth=80, legacy="1.25"):
        text = f"{value:.6g}" if isinstance(value, float | np.floating) else repr(value)
    text = text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]} ..."
    return label + text.replace("\n", "\n" + " " * len(label))
