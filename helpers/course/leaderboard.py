"""The capstone's leaderboard: `compare`'s table for each dataset, as one figure."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from helpers.course.contest import fresh_people
from helpers.evaluation.comparison import compare
from helpers.evaluation.results import scores_by
from helpers.presentation import plots, say

FRESH, LATE = "mean of the people on whom nothing was tuned", "mean without the cue's second"
MARKERS = {FRESH: "o", LATE: "x"}


def figure(
    boards: Mapping[str, pd.DataFrame], baseline: str, late: Mapping[str, pd.DataFrame]
) -> Figure:
    """Each dataset's methods, best first, beside their paired differences from `baseline`.

    `boards` holds each dataset's results at one budget, and `late` any that were scored again
    without the first second.
    """
    height = sum(0.9 + 0.38 * results["method"].nunique() for results in boards.values())
    fig, axes = plt.subplots(
        len(boards), 2, figsize=(10, height + 0.8), sharex="col", sharey="row", squeeze=False
    )
    for (title, results), (left, right) in zip(boards.items(), axes, strict=True):
        scores = scores_by(results, "method")
        ranked = {name: scores[name] for name in sorted(scores, key=lambda n: -scores[n].mean())}
        plots.rows(ranked, left)
        plots.gaps({name: (own, scores[baseline]) for name, own in ranked.items()}, right)
        right.set_xlabel(f"Points above the {baseline.lower()}, person by person")
        subsets = {FRESH: fresh_people(results), LATE: late.get(title, results[:0])}
        for label, subset in subsets.items():
            if len(subset) > 0 and (label == LATE or len(subset) < len(results)):
                _mark_gains(right, scores_by(subset, "method"), [*ranked], baseline, label)
        _write_rows(left, right, results, ranked, baseline)
        people, minutes = results["subject"].nunique(), results["minutes"].mean()
        heading = f"{title}: {people} people, {minutes:.1f} minutes of each one's time"
        left.set_title(heading, loc="left", weight="bold")
    for ax in axes[:-1].flat:
        ax.set_xlabel("")
    budget = say.labels(next(iter(boards.values()))["budget"].iloc[0])
    _add_key(fig, f"A new person gives {budget}, and no other trial. Which decoder wins?")
    return fig


def _add_key(fig: Figure, title: str) -> None:
    marked = {line.get_label(): line for ax in fig.axes for line in ax.lines}
    keys = [
        Line2D([], [], ls="", marker=".", color="0.6", label="one person"),
        Line2D([], [], marker="D", ms=5, color="0.3", label="mean and 95% interval"),
        Patch(color="0.93", label="left: guessing, for one person"),
        Patch(color="0.93", label="right: within 5 points"),
        *(marked[label] for label in MARKERS if label in marked),
    ]
    font = {"size": "x-large", "weight": "bold"}
    fig.legend(
        handles=keys, loc="outside upper center", ncols=3, title=title, title_fontproperties=font
    )


def _mark_gains(
    ax: Axes, scores: Mapping[str, pd.Series], order: list[str], baseline: str, label: str
) -> None:
    names = [name for name in scores if name != baseline]
    gains = [100 * (scores[name] - scores[baseline]).mean() for name in names]
    rows = [order.index(name) + (0.26 if label == LATE else -0.26) for name in names]
    ax.plot(gains, rows, MARKERS[label], color="0.15", mfc="white", ms=5, label=label)


def _write_rows(
    left: Axes, right: Axes, results: pd.DataFrame, ranked: Mapping[str, pd.Series], baseline: str
) -> None:
    borrows = results.groupby("method")["borrows"].any()
    table = compare(results, baseline).set_index("method")
    names = [f"{name}\n({'borrows' if borrows[name] else 'own labels alone'})" for name in ranked]
    left.set_yticks(range(len(ranked)), names, size="small", linespacing=1.1)
    for row, (name, own) in enumerate(ranked.items()):
        left.text(1.02, row, f"{own.mean():.2f}", va="center", transform=left.get_yaxis_transform())
        words = "the baseline"
        if name != baseline:
            words = f"{100 * table['difference'][name]:+.1f}, {table['verdict'][name]}"
        weight = "bold" if "a resolved" in words else "normal"
        right.text(
            1.02, row, words, va="center", weight=weight, transform=right.get_yaxis_transform()
        )
    heading = f"Verdict, corrected for\n{len(table)} comparisons"
    right.text(1.02, 1, heading, size="small", color="0.4", va="bottom", transform=right.transAxes)
    right.tick_params(left=False)
