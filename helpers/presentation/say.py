"""Sentences made from results, so that the text cannot contradict the output."""

import pandas as pd

from helpers.data.trials import SIMULATED
from helpers.evaluation.results import person_scores
from helpers.evaluation.splits import Budget, as_budget
from helpers.evaluation.statistics import MARGIN, Estimate, estimate, paired_difference, verdict
from helpers.presentation.style import Source, source_name


def result(source: Source, *sentences: str) -> None:
    """Display sentences about data, marked if those are simulated; several make a list."""
    from IPython.display import Markdown, display

    title = "**Result (simulated data).**" if source_name(source) == SIMULATED else "**Result.**"
    separator = " " if len(sentences) == 1 else "\n>\n> - "
    display(Markdown(separator.join([f"> {title}", *sentences])))


def score(
    name: str,
    scores: pd.Series,
    chance: float | None = None,
    of: str = "people",
    margin: float = MARGIN,
) -> str:
    """One score a person, as their mean, its interval and how it stands to chance.

    `chance` is by default that of `person_scores`, or else 0.5.
    """
    chance = scores.attrs.get("chance", 0.5) if chance is None else chance
    found, ending = estimate(scores, (0, 1)), "not resolved from chance"
    if found.differs_from(chance):
        ending = "above chance" if found.mean > chance else "below chance"
    elif found.is_within(margin, chance):
        ending = f"the same as chance within {100 * margin:g} points"
    style = f".{_decimals(found, 2, chance)}f"
    measure = "AUC" if scores.name == "AUC" else "accuracy"
    return f"{name}: {measure} {found.mean:.2f} ({_interval(found, style, of)}), {ending}."


def gap(
    first: str,
    first_scores: pd.Series,
    second: str,
    second_scores: pd.Series,
    of: str = "people",
    margin: float = MARGIN,
    step: float | None = None,
) -> str:
    """The paired difference between two scores a person, and its verdict.

    `margin` is as in `compare`, and `step` as in `paired_difference`.
    """
    found = paired_difference(first_scores, second_scores, step)
    points = found.in_points()
    unit = "points of AUC" if first_scores.name == "AUC" else "points"
    style = f"+.{_decimals(points, 1, 0, -100 * margin, 100 * margin)}f"
    return (
        f"{first} against {second}: {interval(points, unit, style, of)}, {verdict(found, margin)}."
    )


def accuracy(
    results: pd.DataFrame, method: str, budget: Budget = "all", scoring: str = "balanced_accuracy"
) -> str:
    """`score` for one method and budget of a results table."""
    return score(f"{method}, {labels(budget)}", person_scores(results, method, budget, scoring))


def difference(
    results: pd.DataFrame,
    first: str,
    second: str,
    budget: Budget = "all",
    scoring: str = "balanced_accuracy",
    margin: float = MARGIN,
) -> str:
    """`gap` for two methods of a results table at one budget: one planned comparison."""
    one, other = (person_scores(results, method, budget, scoring) for method in (first, second))
    return gap(first, one, f"{second}, {labels(budget)}", other, margin=margin)


def interval(found: Estimate, unit: str, style: str = "+.2f", of: str = "people") -> str:
    """Any other quantity measured once a person: its mean and interval."""
    return f"{found.mean:{style}} {unit} ({_interval(found, style, of)})"


def labels(budget: Budget) -> str:
    """A budget in words."""
    words: dict[Budget, str] = {0: "no labels", 1: "1 label a class", "all": "all labels"}
    return words.get(as_budget(budget), f"{budget} labels a class")


def _decimals(found: Estimate, usual: int, *bounds: float) -> int:
    """One more than `usual` where an end would round to a bound that decides the verdict."""
    return usual + any(
        0 < abs(end - bound) < 0.5 / 10**usual for end in found[1:3] for bound in bounds
    )


def _interval(found: Estimate, style: str, of: str = "people") -> str:
    if found.n == 1:
        return "one person, so no interval"
    return f"95% interval {found.low:{style}} to {found.high:{style}}, {found.n} {of}"
