"""Small wrong edits of an exercise's solution, each of which its check should refuse."""

import ast
import copy
import signal
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from helpers.course.exercise import Exercise

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
CONFUSED = "min max, argmin argmax, idxmin idxmax, minimum maximum, mean sum, any all, std var"
OTHER_NAME = {a: b for pair in map(str.split, CONFUSED.split(",")) for a, b in (pair, pair[::-1])}
# Dropping one of these changes a type or the noise made, which no check should care about.
CONVERSIONS = {"float", "int", "bool", "list", "tuple", "array", "asarray", "item", "tolist"}
QUIET_KEYWORDS = {"verbose", "strict", "max_iter", "dtype"}
ENDLESS_CPU_SECONDS = 10


def survivors(exercise: Exercise) -> list[str]:
    """The mutants that the exercise accepts, each written as ``before -> after``."""
    exercise.first_failure(exercise.solution)  # so that its one-off work is not timed
    return sorted({name for name, mutant in mutants(exercise) if _accepted(exercise, mutant)})


def mutants(exercise: Exercise) -> Iterator[tuple[str, Callable[..., Any]]]:
    """Each edit of one place in the solution, with the function that results."""
    tree = ast.parse(exercise.shown_solution)
    scope = vars(__import__(exercise.solution.__module__, fromlist=["_"]))
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    body: list[ast.stmt] = tree.body[0].body  # type: ignore[attr-defined]
    for node in (node for statement in body for node in ast.walk(statement)):
        for edit in _edits(node):
            shown = node
            while len(ast.unparse(shown)) < 8 and not isinstance(shown, ast.stmt):
                shown = parents[shown]
            before, after = ast.unparse(shown), ast.unparse(_replaced(shown, node, edit))
            namespace = dict(scope)
            exec(ast.unparse(_replaced(tree, node, edit)), namespace)
            yield f"{before} -> {after}", namespace[exercise.solution.__name__]


def _replaced(tree: ast.AST, node: ast.AST, edit: ast.AST) -> ast.AST:
    return copy.deepcopy(tree, {id(node): edit})


def _edits(node: ast.AST) -> Iterator[ast.AST]:
    def changed(**fields: Any) -> ast.AST:
        edit = copy.copy(node)
        vars(edit).update(fields)
        return edit

    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield from (changed(op=other()) for other in OPERATORS.get(type(op), []))
        case ast.Compare(ops=[op, *rest]):
            yield from (changed(ops=[other(), *rest]) for other in OPERATORS.get(type(op), []))
        case ast.UnaryOp(operand=operand) if not isinstance(operand, ast.Constant):
            yield operand
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            yield ast.Constant(value + 1)
        case ast.Attribute(attr="T" | "mT", value=value):
            yield value
        case ast.Attribute(attr=name) if name in OTHER_NAME:
            yield changed(attr=OTHER_NAME[name])
        case ast.Name(id="min" | "max" | "any" | "all" as name):
            yield changed(id=OTHER_NAME[name])
        case ast.Subscript(value=value, ctx=ast.Load()):
            yield value
        case ast.Expr(value=ast.Call()):
            yield ast.Pass()
        case ast.Call(func=function, args=arguments, keywords=keywords):
            name = ast.unparse(function).rpartition(".")[2]
            if len(arguments) == 1 and name not in CONVERSIONS:
                yield from (only for only in arguments if not isinstance(only, ast.Starred))
            if name in ("min", "max") and isinstance(function, ast.Attribute) and not arguments:
                position = ast.Constant(0 if name == "min" else -1)  # right only for sorted input
                yield ast.Subscript(function.value, position, ast.Load())
            for dropped in keywords:
                if dropped.arg not in QUIET_KEYWORDS:
                    yield changed(keywords=[kept for kept in keywords if kept is not dropped])


class _Endless(BaseException):
    """Raised inside a mutant whose loop does not end."""


def _accepted(exercise: Exercise, mutant: Callable[..., Any]) -> bool:
    def stop(*_: Any) -> None:
        raise _Endless

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, ENDLESS_CPU_SECONDS)
    try:
        with warnings.catch_warnings(action="ignore"):
            return exercise.first_failure(mutant) is None
    except _Endless:
        return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
