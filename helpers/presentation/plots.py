"""The shared figures: people as dots, their mean and its 95% interval.

Each draws on `ax`, or on new axes, and returns them.
"""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from helpers.evaluation.comparison import CHANCE, against, check_baseline
from helpers.evaluation.results import in_order, scores_by, tidy
from helpers.evaluation.statistics import MARGIN, Estimate, chance_band, estimate, paired_difference
from helpers.presentation.style import colours

BALANCED = "balanced_accuracy"
Summary = tuple[pd.Series, Estimate]


def rows(
    scores: Mapping[Any, pd.Series] | pd.DataFrame,
    ax: Axes | None = None,
    *,
    chance: float | None = None,
    n_trials: int | None = None,
    colour: str | Mapping[Any, str] | None = None,
) -> Axes:
    """One row for each named set of people's scores.

    `chance` and `n_trials`, one person's, place the chance band; `person_scores` carry their own.
    """
    named = dict(scores.items())
    ax = _rows({name: (own, estimate(own, (0, 1))) for name, own in named.items()}, ax, colour)
    ax.set_xlabel(_mark_chance(ax, [*named.values()], chance, n_trials, vertical=True))
    return ax


def gaps(
    pairs: Mapping[Any, tuple[pd.Series, pd.Series]],
    ax: Axes | None = None,
    *,
    margin: float = MARGIN,
    colour: str | Mapping[Any, str] | None = None,
) -> Axes:
    """One row for each named pair of people's scores: the first minus the second, in points."""
    found = {name: _points(a - b, paired_difference(a, b)) for name, (a, b) in pairs.items()}
    ax = _rows(found, ax, colour)
    _mark_margin(ax, margin, vertical=True)
    ax.set_xlabel(f"Paired difference (points; shaded: within {100 * margin:g})")
    return ax


def by_person(
    results: pd.DataFrame, ax: Axes | None = None, *, by: str = "method", scoring: str = BALANCED
) -> Axes:
    """`rows` for each value of the column `by` in a results table."""
    return rows(scores_by(results, by, scoring=scoring), ax)


def learning_curve(
    results: pd.DataFrame,
    ax: Axes | None = None,
    *,
    x: str = "budget",
    hue: str = "method",
    scoring: str = BALANCED,
) -> Axes:
    """Scores against the budget, or another column `x`, with a line for each value of `hue`."""
    scores = scores_by(results, hue, x, scoring=scoring)
    ax = _curves({key: (own, estimate(own, (0, 1))) for key, own in scores.items()}, scores, ax, x)
    ax.set_ylabel(_mark_chance(ax, [*scores.values()]))
    legend_beside(ax)
    return ax


def differences(
    results: pd.DataFrame,
    baseline: str,
    ax: Axes | None = None,
    *,
    x: str = "budget",
    scoring: str = BALANCED,
    margin: float = MARGIN,
) -> Axes:
    """Each method's paired difference from `baseline` along the budgets, as `compare` gives them.

    Where the baseline has no score, the difference is from chance and the axis says so.
    """
    table, baseline = tidy(results), str(baseline)
    check_baseline(table, baseline)
    scores = scores_by(table, "method", x, scoring=scoring)
    found = {key: against(scores, key[0], baseline, key[1]) for key in scores if key[0] != baseline}
    ax = _curves({key: _points(*summary) for key, (_, *summary) in found.items()}, scores, ax, x)
    alone = {step for (_, step), (rival, *_) in found.items() if rival == CHANCE}
    steps = in_order(step for _, step in found)
    ax.set_xticklabels([f"{step}\n(against chance)" if step in alone else step for step in steps])
    _mark_margin(ax, margin)
    ax.set_ylabel(f"Points{' of AUC' * (scoring == 'roc_auc')} above\n{baseline}", parse_math=False)
    legend_beside(ax)
    return ax


def accuracy_matrix(table: pd.DataFrame, ax: Axes | None = None, chance: float = 0.5) -> Axes:
    """A table of accuracies as a heat map that is white at chance."""
    ax = ax or plt.subplots(figsize=(5.8, 4.6))[1]
    colours_ = {"cmap": "RdBu_r", "vmin": 2 * chance - 1, "vmax": 1}
    numbers = {"annot": len(table) <= 12, "fmt": ".2f", "annot_kws": {"size": 8}}
    sns.heatmap(table, square=True, cbar_kws={"label": "Accuracy"}, ax=ax, **colours_, **numbers)
    ax.tick_params(rotation=0, length=0)
    return ax


def draw_chance(ax: Axes, n_trials: int, chance: float = 0.5, *, vertical: bool = False) -> None:
    """Shade where one person's accuracy on `n_trials` falls 95% of the time by guessing."""
    _band(ax, chance, chance_band(n_trials, chance), "guessing,\none person", vertical)


def legend_beside(ax: Axes) -> None:
    """Put the legend to the right, where it hides nothing."""
    for text in ax.legend(loc="upper left", bbox_to_anchor=(1, 1)).get_texts():
        text.set_parse_math(False)


def _marks(
    ax: Axes, place: float, summary: Summary, colour: str, width: float, upright: bool
) -> None:
    people, (mean, low, high, _) = summary
    spread = place + np.linspace(-width, width, len(people))  # so that equal scores stay visible
    size, alpha = (7, 0.3) if upright else (16, 0.45)
    x, y = (spread, people) if upright else (people, spread)
    ax.scatter(x, y, s=size, color=colour, alpha=alpha, linewidth=0)
    if len(people) > 1:
        (ax.vlines if upright else ax.hlines)(place, low, high, color=colour, linewidth=1.8)
    ax.plot(
        *((place, mean) if upright else (mean, place)),
        "D",
        color=colour,
        markeredgecolor="white",
        markersize=6,
        zorder=3,
    )


def _rows(summaries: Mapping[Any, Summary], ax: Axes | None, colour: Any) -> Axes:
    ax = ax or plt.subplots(figsize=(7.5, 1 + 0.4 * len(summaries)))[1]
    palette = dict.fromkeys(summaries, colour) if isinstance(colour, str) else colour
    palette = colours(summaries) | dict(palette or {})
    for row, (name, summary) in enumerate(summaries.items()):
        _marks(ax, row, summary, palette[name], 0.2, upright=False)
    ax.set_yticks(range(len(summaries)), [str(name) for name in summaries], parse_math=False)
    ax.set_ylim(len(summaries) - 0.5, -0.5)
    return ax


def _curves(
    summaries: Mapping[Any, Summary], among: Mapping[Any, Any], ax: Axes | None, x: str
) -> Axes:
    """Lines for keys (name, step). Colours are dealt `among` all keys, so that plots agree."""
    ax = ax or plt.subplots()[1]
    steps, dealt = in_order(key[1] for key in summaries), colours(key[0] for key in among)
    palette = {name: dealt[name] for name, _ in summaries}
    for k, (name, colour) in enumerate(palette.items()):
        shift = 0.5 * (k - (len(palette) - 1) / 2) / len(palette)
        own = {n + shift: summaries[name, s] for n, s in enumerate(steps) if (name, s) in summaries}
        ax.plot(list(own), [found.mean for _, found in own.values()], color=colour, label=name)
        for place, summary in own.items():
            _marks(ax, place, summary, colour, 0.1 / len(palette), upright=True)
    ax.set_xticks(range(len(steps)), [str(step) for step in steps])
    ax.set_xlabel("Labels a class" if x == "budget" else x)
    return ax


def _points(people: pd.Series, found: Estimate) -> Summary:
    return 100 * people, found.in_points()


def _mark_chance(
    ax: Axes,
    scores: list[pd.Series],
    chance: float | None = None,
    n_trials: int | None = None,
    vertical: bool = False,
) -> str:
    """Draw chance for these scores, and give the name of their axis."""
    if not scores:
        raise ValueError("These results hold no score to plot.")
    chance = chance or scores[0].attrs.get("chance", 0.5)
    n_trials = n_trials or round(scores[0].attrs.get("n_trials", 0))
    if scores[0].name == "AUC" or not n_trials:
        _band(ax, chance, None, "", vertical)
    else:
        draw_chance(ax, n_trials, chance, vertical=vertical)
        if vertical:  # rows have no legend
            place: dict[str, Any] = {
                "transform": ax.get_xaxis_transform(),
                "ha": "center",
                "va": "top",
            }
            ax.text(chance, 0.995, "guessing", color="0.45", size=6.5, **place)
    return "AUC" if scores[0].name == "AUC" else "Balanced accuracy"


def _mark_margin(ax: Axes, margin: float, vertical: bool = False) -> None:
    _band(ax, 0, (-100 * margin, 100 * margin), f"within {100 * margin:g} points", vertical)


def _band(
    ax: Axes, centre: float, ends: tuple[float, float] | None, label: str, vertical: bool
) -> None:
    if ends:
        (ax.axvspan if vertical else ax.axhspan)(*ends, color="0.93", zorder=0, label=label)
    (ax.axvline if vertical else ax.axhline)(centre, color="0.6", linewidth=0.8, zorder=0.5)
