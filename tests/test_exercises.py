"""Every exercise of every lesson accepts its solution and names each of its mistakes."""

import importlib
import pkgutil

import numpy as np
import pytest

import helpers.exercises
from helpers.course.exercise import Exercise, Question
from tools.pairs import lessons

EVERY = {
    (module.name, name): value
    for module in pkgutil.iter_modules(helpers.exercises.__path__)
    for name, value in vars(importlib.import_module(f"helpers.exercises.{module.name}")).items()
    if isinstance(value, Exercise | Question)
}
each_exercise = pytest.mark.parametrize("exercise", EVERY.values(), ids=map(".".join, EVERY))


def blank(*arguments):
    """A docstring does not count as an attempt."""
    ...


@each_exercise
def test_solution_passes_and_blank_does_not(exercise):
    assert exercise.check(exercise.solution).status == "right"
    assert exercise.check(blank).status == exercise.check(...).status == "blank"


@each_exercise
def test_each_mistake_gets_its_own_message(exercise):
    assert exercise.mistakes
    for mistake, message in exercise.mistakes.items():
        feedback = exercise.check(mistake)
        assert (feedback.status, feedback.message) == ("wrong", message)


@pytest.mark.parametrize("script", lessons(), ids=lambda script: script.stem)
def test_a_lesson_checks_all_its_exercises_and_has_three(script):
    names = [name for module, name in EVERY if module == f"lesson{script.name[:2]}"]
    assert len(names) >= 3
    assert [name for name in names if f"{name}.check(" not in script.read_text("utf-8")] == []


def doubled(x):
    return 2 * x


def doubled_in_place(x):
    x *= 2
    return x


def forgets_to_return(x):
    np.multiply(2, x)


@pytest.mark.parametrize(
    "answer, words",
    [
        (lambda x: x["<b>"], "raised IndexError"),
        (forgets_to_return, "return missing"),
        (doubled_in_place, "changed its input"),
        (lambda x: x.sum(), "returned a number"),
        (lambda x: "two", "returned a str"),
        (lambda x: x * np.nan, "values are off"),
        (np.ones(3), "without calling it"),
    ],
)
def test_a_broken_answer_is_explained_and_spoils_nothing(answer, words):
    case = (np.arange(3.0),)
    exercise = Exercise(doubled, lambda: [case], "a < b")
    feedback = exercise.check(answer)
    assert feedback.status == "wrong" and words in feedback.message
    assert "a &lt; b" in feedback._repr_html_()
    assert exercise.check(lambda x: list(x + x)).status == "right"
    assert case[0].tolist() == [0, 1, 2]


def test_a_question_ignores_case_order_and_number_type():
    assert Question({"a", 2}, "", "").check([2.0, " A"]).status == "right"
    assert Question({"a", 2}, "", "").check("a").status == "wrong"
