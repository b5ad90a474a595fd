"""The steps of an assignment: exercises in order, whose answers its later cells use."""

from collections.abc import Mapping
from typing import Any

from IPython.display import Markdown, display

from helpers.course.exercise import Exercise


class Steps:
    """An assignment's exercises, by the name of the function that each asks for."""

    def __init__(self, *exercises: Exercise, called: str = "step") -> None:
        self.called = called
        self.by_name = {exercise.solution.__name__: exercise for exercise in exercises}

    def passed(self, namespace: Mapping[str, Any], *numbers: int) -> bool:
        """Whether the answers to these steps, counted from 1, are right. If not, it says which."""
        waiting = [
            f"{self.called} {number} (`{name}`)"
            for number, (name, exercise) in enumerate(self.by_name.items(), start=1)
            if number in numbers and exercise.check(namespace.get(name)).status != "right"
        ]
        if waiting:
            display(Markdown(f"> ⏳ This cell runs your code. It waits for {', '.join(waiting)}."))
        return not waiting
