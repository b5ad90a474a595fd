"""Numbers and names as the verdict, the table and the page all write them."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # `eeg-report --help` imports nothing slow
    from helpers.data.trials import Span
    from helpers.evaluation.statistics import Estimate

LESSONS = {
    1: "01_few_labels",
    2: "02_leakage",
    3: "03_chance",
    4: "04_transfer",
    5: "05_session_drift",
    6: "06_confounds",
}


def p_text(p_value: float) -> str:
    """A p-value that does not round to zero."""
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def points(change: Estimate) -> str:
    """A change of accuracy with its interval, unless that is too wide to say anything."""
    mean, low, high, _ = change.in_points()
    if not high - low < 100:
        return f"{mean:+.1f} points (too little data for an interval)"
    return f"{mean:+.1f} points (95% interval {max(low, -100):+.1f} to {min(high, 100):+.1f})"


def numbers(span: Span) -> tuple[str, str]:
    """The ends of a band or a window, without the digits that come of sampling."""
    low, high = (
        f"{round(end, 1 if abs(end - round(end, 1)) < 0.009 else 2) + 0:g}" for end in span
    )
    return low, high


def seconds(window: Span) -> str:
    """``0 to 3 s``."""
    return " to ".join(numbers(window)) + " s"


def hertz(band: Span) -> str:
    """``8 to 32 Hz``."""
    return " to ".join(numbers(band)) + " Hz"


def see_lesson(number: int) -> str:
    """Where the course explains it."""
    return f"See lesson {number} ({LESSONS[number]})."


def printable(text: str) -> str:
    """Spell out what in a user's names could act on a terminal, or is no Unicode at all."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
