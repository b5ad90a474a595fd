"""A question that the learner answers with a number, a choice, or a set of them."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from string import ascii_lowercase
from typing import Any

from helpers.course.feedback import Feedback, Status

SEVERAL = (set, frozenset, list, tuple)
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: float(n) for n, word in enumerate(NUMBER_WORDS.split())} | {"none": 0.0}
BRITISH = {"center": "centre", "labeled": "labelled", "color": "colour", "iz": "is"}


@dataclass(frozen=True)
class Question:
    """A question with one right answer. Case, order and rounding do not matter.

    Attributes
    ----------
    solution : number, str, or a set of them
    explanation : str
        Shown with a right answer.
    hint : str
    mistakes : dict
        Wrong answers, each with the reason. Use a tuple for a wrong set.
    choices : list of str
        Offered with letters. By default, the words among `solution` and `mistakes`.
    tolerance : float
        The relative error allowed in a number. Two whole numbers must be equal.
    """

    solution: Any
    explanation: str
    hint: str
    mistakes: Mapping[Any, str] = field(default_factory=dict)
    choices: Sequence[str] = ()
    tolerance: float = 0.025

    def check(self, answer: Any) -> Feedback:
        """Say whether the answer is right, and why not."""
        status, message = self._judge(answer)
        listed = [f'"{letter}": {choice}' for letter, choice in self.lettered.items()]
        detail = "" if status == "right" else "\n".join(listed)
        items = sorted(_items(self.solution))
        shown = items if isinstance(self.solution, SEVERAL) else self.solution
        return Feedback(status, message, self.hint, f"{shown!r}\n\n{self.explanation}", detail)

    @property
    def lettered(self) -> dict[str, str]:
        """The choices by letter; none where the answer is a number or already a letter."""
        words = self.choices or mixed(i for i in self._known_items if isinstance(i, str))
        if all(len(word) == 1 for word in words):
            return {}
        return dict(zip(ascii_lowercase, words, strict=False))

    @property
    def _known_items(self) -> list[Any]:
        answers = [self.solution, *self.mistakes, *self.choices]
        return [item for answer in answers for item in _items(answer)]

    def _judge(self, answer: Any) -> tuple[Status, str]:
        several = isinstance(self.solution, SEVERAL)
        how = "a list of the letters that apply" if several else "one letter, in quotes"
        if answer is None or answer is ...:
            wanted = how if self.lettered else "your answer"
            return "blank", f"Replace the ... with {wanted}, then run the cell again."
        meant = {self._meaning(item) for item in _items(answer)}
        if meant == set(_items(self.solution)):
            return "right", self.explanation
        for mistake, message in self.mistakes.items():
            if meant == set(_items(mistake)):
                return "wrong", message
        if None in meant and self.lettered:
            return "wrong", f"That is not among the choices. Give {how}."
        return "wrong", "That is not it. See the hint."

    def _meaning(self, item: Any) -> Any:
        """The known word or number that the learner meant, or None."""
        words = self.lettered | {_tidy(i): i for i in self._known_items if isinstance(i, str)}
        if _tidy(item) in words:
            return words[_tidy(item)]
        number = _number_in(item)
        known = [i for i in self._known_items if not isinstance(i, str)]
        if number is None or not known:
            return None
        nearest = min(known, key=lambda value: abs(value - number))
        both_whole = number.is_integer() and float(nearest).is_integer()
        allowed = 0 if both_whole else self.tolerance * abs(nearest)
        return nearest if abs(nearest - number) <= allowed else None


def mixed(choices: Iterable[str]) -> list[str]:
    """Distinct choices in an order that is always the same and gives nothing away."""
    return sorted(set(choices), key=lambda choice: zlib.crc32(choice.encode()))


def _items(answer: Any) -> list[Any]:
    answer = answer.tolist() if hasattr(answer, "tolist") else answer
    return list(answer) if isinstance(answer, SEVERAL) else [answer]


def _tidy(item: Any) -> str:
    text = " ".join(str(item).lower().split()).strip(".()")
    for american, british in BRITISH.items():
        text = text.replace(american, british)
    return text


def _number_in(item: Any) -> float | None:
    """The number, or the only one in a text such as "line 2" or "four"."""
    if isinstance(item, Real):
        return float(item)
    text = str(item).lower()
    found = [float(digits) for digits in re.findall(r"-?\d*\.?\d+", text)]
    found += [NUMBERS[word] for word in text.split() if word in NUMBERS]
    return found[0] if len(found) == 1 else None
