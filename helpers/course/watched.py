"""An exercise that also judges what an answer does to the network or generator that it is given."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from helpers.course.exercise import Exercise


@dataclass(frozen=True)
class WatchedExercise(Exercise):
    """``watch(before, after)`` sees argument number `watched` around each call; it may complain."""

    watch: Callable[[Any, Any], str | None] = field(kw_only=True)
    watched: int = 0

    def first_failure(self, answer: Callable[..., Any]) -> Any:
        complaint = None

        def under_watch(*arguments: Any) -> Any:
            nonlocal complaint
            before = copy.deepcopy(arguments[self.watched])
            result = answer(*arguments)
            if complaint := self.watch(before, arguments[self.watched]):
                raise ValueError(complaint)  # ends the trying at this case
            return result

        failure = super().first_failure(under_watch)
        return (*failure[:2], complaint) if failure and complaint else failure
