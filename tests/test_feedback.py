"""Exercises, questions and quizzes, on toys whose right and wrong answers are known."""

import mne
import numpy as np
import pytest

from helpers.course.exercise import Exercise, close
from helpers.course.question import Question
from helpers.course.quiz import Quiz, QuizQuestion
from tools.mutants import survivors


def doubled(x):
    return 2 * x


def doubled_in_place(x):
    x *= 2
    return x


def forgets_to_return(x):
    np.multiply(2, x)


def a_vector(rng):
    return (rng.normal(size=rng.integers(1, 9)),)


def trains_on_future(
    train: np.ndarray,
    test: "NotImported",  # noqa: F821
) -> bool:
    # One later trial is enough.
    return train.max() > test.min()


def a_fold(rng):
    rows = rng.permutation(rng.integers(3, 7))
    return tuple(np.split(rows, [rng.integers(1, len(rows))]))


@pytest.mark.parametrize(
    "answer, words",
    [
        (lambda x: x["<b>"], "raised IndexError"),
        (forgets_to_return, "return missing"),
        (doubled_in_place, "changed its input"),
        (lambda x: x.sum(), "returned a number"),
        (lambda x: "two", "returned a str"),
        (lambda x: x * np.nan, "differs"),
        (np.ones(3), "without calling it"),
    ],
)
def test_a_broken_answer_is_explained_and_spoils_nothing(answer, words):
    exercise = Exercise(doubled, a_vector, "a < b")
    feedback = exercise.check(answer)
    assert feedback.status == "wrong" and words in feedback.message
    assert "a &lt; b" in feedback._repr_html_()
    assert exercise.check(lambda x: list(x + x)).status == "right"


def test_the_case_shown_is_the_smallest_that_fails(capsys):
    edge = (np.array([1, 2, 3]),)
    exercise = Exercise(doubled, lambda rng: (np.ones(rng.choice([2, 9])),), "", edge_cases=[edge])
    detail = exercise.check(lambda x: print("mine") or 2 * x[:2]).detail
    assert "x = array([1, 2, 3])" in detail and "you printed: mine" in detail
    assert "got:      array([2, 4])\nexpected: array([2, 4, 6])" in detail
    assert capsys.readouterr().out == ""


def test_a_mistake_is_named_only_if_it_alone_matches_every_case():
    def message(mistakes, answer):
        return Exercise(doubled, a_vector, "", mistakes).check(answer).message

    assert message({lambda x: 3 * x: "Tripled."}, lambda x: x + x + x) == "Tripled."
    assert "differs" in message({lambda x: 3 * x: "Tripled."}, lambda x: x * (3 + (len(x) == 8)))
    assert "differs" in message({np.abs: "One.", np.fabs: "Another."}, abs)


def test_verify_accepts_any_result_with_the_property():
    def is_root(result, x):
        return None if close(result**2, np.abs(x)) else "Its square is not |x|."

    exercise = Exercise(lambda x: np.abs(x) ** 0.5, a_vector, "", verify=is_root)
    assert exercise.first_failure(lambda x: -(np.abs(x) ** 0.5)) is None
    assert exercise.first_failure(np.abs)[2] == "Its square is not |x|."


def test_changing_a_recording_in_place_is_noticed():
    def louder(raw):
        return raw.get_data() * 2

    def case(rng):
        return (mne.io.RawArray(rng.normal(size=(2, 9)), mne.create_info(2, 9), verbose=False),)

    exercise = Exercise(louder, case, "", n_cases=5)
    in_place = exercise.check(lambda raw: raw.apply_function(doubled, picks="all").get_data())
    assert "changed its input" in in_place.message and exercise.check(louder).status == "right"


def test_close_follows_the_scale_of_the_result():
    assert not close([2e-12, 1e-12], [1e-12, 1e-12]) and not close(10_001, 10_000)
    assert close(np.float32([1 / 3, 1e-9]), np.array([1 / 3, 0])) and close(3e-17, 0.0)
    assert close({"a": ([1, 2], "x")}, {"a": (np.array([1.0, 2.0]), "x")})


def test_the_shown_solution_needs_no_annotation_and_keeps_its_comments():
    assert Exercise(trains_on_future, a_fold, "").shown_solution == (
        "def trains_on_future(train, test):\n"
        "    # One later trial is enough.\n"
        "    return train.max() > test.min()\n"
    )


def test_mutants_survive_regular_cases_and_not_irregular_ones():
    equivalent = "train.max() > test.min() -> train.max() >= test.min()"
    regular = Exercise(trains_on_future, lambda rng: tuple(map(np.sort, a_fold(rng))), "")
    assert "test.min() -> test[0]" in survivors(regular)
    assert survivors(Exercise(trains_on_future, a_fold, "", n_cases=200)) == [equivalent]


def test_a_mutant_that_never_ends_counts_as_refused(monkeypatch):
    monkeypatch.setattr("tools.mutants.ENDLESS_CPU_SECONDS", 0.2)
    assert survivors(Exercise(counted_down, lambda rng: (int(rng.integers(1, 9)),), "")) == []


def counted_down(n):
    while n > 0:
        n -= 1
    return n


@pytest.mark.parametrize(
    "solution, right, wrong",
    [
        (4, [4.0, 3.92, "four", "4 times", np.int64(4)], [2, 3.5, "4 or 2", "many"]),
        (2, ["line 2", "Line two"], [3, "line 12"]),
        (246, [245.9], [245, 240.0]),
        (0.0476, [1 / 21, 0.048], [0.05]),
        ("recentre and pool", ["Recenter and pool."], ["recentre", 1]),
        ({1, 3}, [[3.0, "1"], np.array([1, 3])], [1, [1, 2, 3], [1, 3, 9]]),
    ],
)
def test_a_question_takes_right_answers_in_other_words(solution, right, wrong):
    question = Question(solution, "", "")
    assert {question.check(answer).status for answer in right} == {"right"}
    assert {question.check(answer).status for answer in wrong} == {"wrong"}


def test_words_are_offered_as_choices_and_their_letters_work():
    question = Question("pool", "Yes.", "", {"wait": "Too slow.", "guess": "Too rash."})
    replies = {
        choice: question.check(letter).message for letter, choice in question.lettered.items()
    }
    assert replies == {"pool": "Yes.", "wait": "Too slow.", "guess": "Too rash."}
    assert all(choice in question.check(...).detail for choice in replies)
    assert "not among the choices" in question.check("swim").message


def test_a_quiz_folds_a_reason_under_each_choice():
    page = Quiz(QuizQuestion("Is `a < b`?", "yes", "It is.", {"no": "<look>"}))._repr_html_()
    assert "<code>a &lt; b</code>" in page and page.count("<details") == 2
    assert "No. &lt;look&gt;" in page.partition("<summary>no")[2].partition("</details>")[0]
