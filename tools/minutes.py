"""Estimate a newcomer's minutes for each lesson and part: ``python -m tools.minutes [01 ...]``."""

import argparse
import math
import re
from pathlib import Path

from nbformat import NotebookNode

from tools import pairs

WORDS_A_MINUTE, CODE_LINES_A_MINUTE = 100, 4
MINUTES_IN_PROSE = {r"\*\*Predict": 1, r"(?s)\$\$.+?\$\$": 2}
MINUTES_IN_CODE = {r"\bshow\(|\bdiagrams\.\w+\(": 1, r"\bexplore\(": 3, r"\.QUIZ\b": 5}
CODING_MINUTES, QUESTION_MINUTES = 10, 2
LONGEST_SITTING = 60

TOTAL = r"(?<=\*\*)\d+(?= minutes)"
PART = r"## Part \d+\b"
PART_MINUTES = rf"(?m)^((?:# )?{PART}.*?)(?: \(\d+ minutes\))?$"


def part_minutes(lesson: NotebookNode) -> list[int]:
    """The minutes of each part, rounded up to five. The opening counts in the first."""
    parts = [0.0]
    for cell in lesson.cells:
        if cell.cell_type == "markdown":
            first, *later = re.split(f"(?m)^{PART}", cell.source)
            parts[-1] += _prose_minutes(first)
            parts += map(_prose_minutes, later)
        elif not pairs.is_colab_cell(cell):
            parts[-1] += _code_minutes(cell.source)
    return [5 * math.ceil(minutes / 5) for minutes in [sum(parts[:2]), *parts[2:]]]


def _prose_minutes(text: str) -> float:
    text = re.sub(r"(?s)</summary>.*?</details>", " ", text)
    extra = sum(m * len(re.findall(pattern, text)) for pattern, m in MINUTES_IN_PROSE.items())
    return len(re.sub(r"\(\d+ minutes\)", "", text).split()) / WORDS_A_MINUTE + extra


def _code_minutes(code: str) -> float:
    extra = sum(m * len(re.findall(pattern, code)) for pattern, m in MINUTES_IN_CODE.items())
    for answer in re.findall(r"\.[A-Z][A-Z_\d]*\.check\(\s*(\w*)", code):
        is_written = re.search(rf"(?m)^(def|class) {answer}\b[(:]", code)
        extra += CODING_MINUTES if is_written else QUESTION_MINUTES
    return sum(bool(line.strip()) for line in code.splitlines()) / CODE_LINES_A_MINUTE + extra


def with_minutes(script: Path) -> str:
    """A script's text with the estimates in its opening and in its parts' headings."""
    parts = part_minutes(pairs.read_lesson(script))
    text, each = re.sub(TOTAL, str(sum(parts)), script.read_text("utf-8"), count=1), iter(parts)
    return re.sub(PART_MINUTES, lambda heading: f"{heading[1]} ({next(each)} minutes)", text)


def readme_with_minutes(root: Path = pairs.ROOT) -> str:
    """The README with each lesson's estimate in the last cell of the row that links to it."""
    text = (root / "README.md").read_text("utf-8")
    for script in pairs.scripts(root=root):
        total = sum(part_minutes(pairs.read_lesson(script)))
        text = re.sub(rf"(?m)(/{script.stem}\.ipynb\).*\| )\d+ \|$", rf"\g<1>{total} |", text)
    return text


def faults(script: Path) -> list[str]:
    """Where a lesson's stated minutes or its parts break the rule."""
    lesson, text = pairs.read_lesson(script), script.read_text("utf-8")
    parts, found = part_minutes(lesson), []
    if not re.search(TOTAL, lesson.cells[0].source) or with_minutes(script) != text:
        found.append(f"State **{sum(parts)} minutes.**, in parts of {parts}: tools.minutes --write")
    if max(parts) > LONGEST_SITTING:
        found.append(f"Divide into parts of at most {LONGEST_SITTING} minutes; they take {parts}")
    sections = re.split(f"(?m)^{PART}", "\n".join(pairs.sources(lesson, "markdown")))
    found += [
        f"Part {number} has no **Stopping point.**"
        for number, section in enumerate(sections[1:-1], 1)
        if "**Stopping point.**" not in section
    ]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", help="how their names begin; all by default")
    parser.add_argument(
        "--write", action="store_true", help="state them in the scripts; for all, in the README too"
    )
    options = parser.parse_args()
    for script in pairs.scripts(*options.lessons) if options.lessons else pairs.lessons():
        parts = part_minutes(pairs.read_lesson(script))
        print(f"{script.stem:<20} {sum(parts):4} = {' + '.join(map(str, parts))}")
        if options.write:
            script.write_text(with_minutes(script), "utf-8", newline="\n")
    if options.write and not options.lessons:
        (pairs.ROOT / "README.md").write_text(readme_with_minutes(), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
