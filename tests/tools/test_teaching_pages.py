"""The workshop's timetables and the glossary agree with the lessons."""

import itertools
import re

from tools import minutes, pairs

LESSONS = {int(script.name[:2]): script for script in pairs.lessons()}


def page(name):
    return (pairs.ROOT / "docs" / f"{name}.md").read_text("utf-8")


def test_each_timetabled_part_gets_the_minutes_that_its_lesson_states():
    rows = re.findall(r"(?m)^\| (\d):(\d\d) \| (.*) \|$", page("workshop"))
    slots = [(60 * int(hour) + int(minute), what) for hour, minute, what in rows]
    allowed, stated = [], []
    for (start, what), (end, _) in itertools.pairwise(slots):
        if what.startswith("Lesson"):
            lesson, part = map(int, re.match(r"Lesson (\d+), part (\d):", what).groups())
            parts = minutes.part_minutes(pairs.read_lesson(LESSONS[lesson]))
            allowed.append((what, end - start))
            stated.append((what, parts[part - 1]))
    assert allowed and allowed == stated


def test_each_term_of_the_glossary_is_in_the_lessons_that_it_names():
    rows = re.findall(r"(?m)^\| ([^|,]+)[^|]* \| .* \| ([\d, ]+) \|$", page("glossary"))
    texts = {
        str(number): re.sub(r"[\s#*]+", " ", script.read_text("utf-8")).lower()
        for number, script in LESSONS.items()
    }
    absent = [
        (term, number)
        for term, numbers in rows
        for number in numbers.split(", ")
        if term.lower() not in texts[number]
    ]
    assert rows and not absent
