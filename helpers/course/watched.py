"""An exercise that also judges what an answer does to the network that it is given."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from helpers.course.exercise import Exercise


@dataclass(frozen=True)
class WatchedExercise(Exercise):
    """``watch(before, after)`` sees the first argument around each call; it may give a complaint."""

    watch: Callable[[Any, Any], str | None] = field(kw_only=True)

    def first_failure(self, answer: Callable[..., Any]) -> Any:
        complaint = None

        def watched(subject: Any, *others: Any) -> Any:
            nonlocal complaint
            before = copy.deepcopy(subject)
            result = answer(subject, *others)
            if complaint := self.watch(before, subject):
                raise ValueError(complaint)  # ends the trying at this case
            return result

        failure = super().first_failure(watched)
        return (*failure[:2], complaint) if failure and complaint else failure
