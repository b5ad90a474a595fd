"""How input is refused, and the wording that refusals and notes share."""

from collections.abc import Sequence


class InputError(ValueError):
    """Input that cannot be used. The message is a line or two: the cause, and the way out."""


def listing(names: Sequence[object], limit: int = 12) -> str:
    """Names separated by commas, cut short where there are many."""
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(map(str, names[:limit])) + more


def counted(n: int, noun: str) -> str:
    """``1 trial``, ``2 trials``."""
    return f"{n} {noun}{'' if n == 1 else 's'}"
