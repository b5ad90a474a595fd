"""The checks of every lesson and assignment: they refuse wrong answers and accept right ones."""

import importlib
import pkgutil

import pytest

import helpers.exercises
from helpers.course.exercise import Exercise
from helpers.course.question import Question
from helpers.course.quiz import Quiz
from tools.mutants import survivors


def find_all():
    """Every value of every module; one that cannot be imported fails a test of its own."""
    for module in pkgutil.iter_modules(helpers.exercises.__path__):
        try:
            values = vars(importlib.import_module(f"helpers.exercises.{module.name}"))
        except Exception as error:
            values = {"import": error}
        yield from ((f"{module.name}.{name}", value) for name, value in values.items())


EVERY = dict(find_all())


def each(kind):
    found = {name: value for name, value in EVERY.items() if isinstance(value, kind)}
    return pytest.mark.parametrize("item", found.values(), ids=list(found))


def blank(*arguments):
    """A docstring does not count as an attempt."""
    ...


@pytest.mark.parametrize("name", [m.name for m in pkgutil.iter_modules(helpers.exercises.__path__)])
def test_the_module_imports(name):
    importlib.import_module(f"helpers.exercises.{name}")


@each(Exercise | Question)
def test_the_solution_passes_and_a_blank_does_not(item):
    feedback = item.check(item.solution)
    assert feedback.status == "right", feedback
    assert item.check(blank if isinstance(item, Exercise) else ...).status == "blank"


@each(Exercise | Question)
def test_each_mistake_gets_its_own_message(item):
    assert item.mistakes
    for mistake, message in item.mistakes.items():
        feedback = item.check(mistake)
        assert (feedback.status, feedback.message) == ("wrong", message)


@each(Exercise)
def test_other_right_ways_pass(item):
    assert item.also_right and item.n_cases >= 5
    for answer in item.also_right:
        feedback = item.check(answer)
        assert feedback.status == "right", feedback


@each(Exercise)
def test_mutants_of_the_solution_fail(item):
    accepted, declared = set(survivors(item)), set(item.equivalent)
    assert not accepted - declared, (
        "Vary the cases until these fail, or declare them equivalent:\n"
        + ("\n".join(map(repr, sorted(accepted - declared))))
    )
    assert not declared - accepted, f"Not a surviving mutant: {declared - accepted}"


@each(Question)
def test_a_word_is_offered_among_choices(item):
    right = [letter for letter in item.lettered if item.check(letter).status == "right"]
    if isinstance(item.solution, str) and len(item.solution) > 1:
        assert len(right) == 1 < len(item.lettered)


@each(Quiz)
def test_a_quiz_explains_every_choice(item):
    assert len(item.questions) >= 3
    for question in item.questions:
        assert len(question.wrong) >= 2 and question.right not in question.wrong
        reasons = [question.because, *question.wrong.values()]
        assert all(reasons) and len(set(reasons)) == len(reasons)
