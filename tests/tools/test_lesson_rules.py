"""The checks that lessons are held to, each shown to fail on a lesson that breaks its rule."""

import jupytext
import pytest

from helpers.course.exercise import Exercise
from tools import claims, minutes, pairs, probes, shape

LESSON = """\
# %% [markdown]
# # A title
# Power is *lower* opposite
# the hand. It is small.
#
# - An item without a stop

# %%
data.remark("Person 7 is best. " "The rest are near chance.")
"""
CLAIMS = """\
with claim("Power is lower opposite the hand."):
    assert drop < 0
with claim("Person 7 is best."):
    assert best == 7
"""


def lesson(text=LESSON):
    return jupytext.reads(text, "py:percent")


@pytest.mark.parametrize(
    "before, after",
    [
        ("*lower*", "higher"),
        ("Power is", "It is false that Power is"),
        ("the hand.", "the hand, rarely."),
        ("Person 7 is best. ", ""),
        ("# %% [markdown]\n# # A title", "# %%\n# # A title"),
    ],
)
def test_changing_or_removing_a_sentence_breaks_its_claim(before, after):
    assert claims.faults(lesson(), CLAIMS) == []
    assert "no whole sentence" in claims.faults(lesson(LESSON.replace(before, after)), CLAIMS)[0]


@pytest.mark.parametrize(
    "before, after, words",
    [
        ("assert drop < 0", "drop < 0", "Nothing is asserted"),
        ("assert drop < 0", "assert 1 > 0", "reads nothing"),
        ("    assert best == 7", "    assert best\nassert best == 7", "in no claim"),
        ("Power is lower opposite the hand.", "Power is lower", "no whole sentence"),
        ("Person 7 is best.", "An item without a stop", "No claim tests the remark"),
    ],
)
def test_a_loose_claim_is_refused(before, after, words):
    [fault] = claims.faults(lesson(), CLAIMS.replace(before, after))
    assert words in fault


def test_false_claims_are_all_listed_with_their_values(monkeypatch):
    asides = claims.remarks(lesson())
    monkeypatch.setenv("EEG_SOURCE", "real")
    claims.assert_claims(CLAIMS, {"drop": -1, "best": 7}, asides)
    with pytest.raises(AssertionError, match="(?s)the hand.*drop = 2.*Person 7.*best = 3"):
        claims.assert_claims(CLAIMS, {"drop": 2, "best": 3}, asides)
    with pytest.raises(AssertionError, match="No assert ran"):
        claims.assert_claims('with claim("A."):\n    for x in []:\n        assert x', {}, [])
    monkeypatch.setenv("EEG_SOURCE", "simulated")
    claims.assert_claims(CLAIMS, {"drop": -1, "best": 3}, asides)


def centred(x):
    return x - np.mean(x)  # noqa: F821


def test_a_solution_must_run_with_the_lessons_names(monkeypatch):
    import numpy

    monkeypatch.setitem(globals(), "np", numpy)
    exercises = type("Module", (), {"CENTRED": Exercise(centred, lambda r: (r.random(3),), "")})
    cell, namespace = "exercises.CENTRED.check(centred)", {"exercises": exercises, "centred": ...}
    with pytest.raises(AssertionError, match="NameError"):
        probes.paste_solutions(cell, namespace, {})
    probes.paste_solutions(cell, namespace := namespace | {"np": numpy}, {})
    assert namespace["centred"] is ...


@pytest.mark.parametrize(
    "code",
    [
        "data = helpers.start_lesson(subjects={})  # µ",
        "subjects = {}\ndata = helpers.start_lesson(subjects, written_for=range(1, 21))",
    ],
)
def test_other_people_are_put_where_a_learner_would_put_them(code):
    edited = probes.with_people(lesson(code.format("range(1, 21)")), [7, 1, 2])
    assert edited.cells[0].source == code.format([7, 1, 2])


def test_private_imports_are_found():
    public = (
        "import helpers\nfrom helpers import say\nfrom helpers.course import text\nhelpers.show"
    )
    private = "from helpers.data.cache import x\nimport helpers.methods.mirror\nhelpers.data"
    assert shape.private_names(public) == [] and len(shape.private_names(private)) == 3


def test_minutes_follow_the_rule_and_are_written_into_the_lesson(tmp_path):
    script, words = tmp_path / "01_a.py", "word " * 900
    script.write_text(
        "# %% [markdown]\n# **5 minutes.**\n#\n"
        f"# ## Part 1: Read\n# {words} $$x$$\n# <details><summary>Why</summary>{words}</details>\n"
        "# ## Part 2: Write (1 minutes)\n\n"
        "# %%\ndef f(x):\n    ...\nexercises.F.check(f)\nexercises.Q.check(...)\nexercises.QUIZ\n"
    )
    assert minutes.part_minutes(pairs.read_lesson(script)) == [15, 20]  # 9 + 2; 1 + 10 + 2 + 5
    assert len(minutes.faults(script)) == 2
    script.write_text(text := minutes.with_minutes(script))
    assert (
        "**35 minutes.**" in text
        and "Read (15 minutes)\n" in text
        and "Write (20 minutes)\n" in text
    )
    assert minutes.faults(script) == ["Part 1 has no **Stopping point.**"]
