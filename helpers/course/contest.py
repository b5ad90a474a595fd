"""The capstone's leaderboard, as a figure and as a table to read."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from helpers.course.leaderboard import leaderboard
from helpers.evaluation.splits import Budget
from helpers.presentation import say
from helpers.presentation.plots import by_person
from helpers.presentation.style import colours


def leaderboard_figure(results: pd.DataFrame, baseline: str, budget: Budget) -> Figure:
    """Each method's people and mean, beside its paired difference from the baseline."""
    board = leaderboard(results, baseline, budget)
    size = (8, 1.2 + 0.3 * len(board))
    figure, (left, right) = plt.subplots(1, 2, sharey=True, figsize=size, width_ratios=[3, 2])
    ranked = results[results["budget"] == budget].set_index("method").loc[board.index]
    by_person(ranked.reset_index(names="method"), left)
    for row, (name, colour) in enumerate(colours(board.index).items()):
        gain, low, high = 100 * board.loc[name, ["gain", "gain_low", "gain_high"]].astype(float)
        right.hlines(row, low, high, color=colour, linewidth=2)
        right.plot(gain, row, "D", color=colour, markeredgecolor="white")
    right.axvline(0, color="0.6", linewidth=0.8, zorder=0)
    right.set_xlabel(f"Points above {baseline.lower() if baseline in board.index else 'guessing'}")
    figure.suptitle(
        f"With {say.labels(budget)}: each person, the mean and its 95% interval", size="medium"
    )
    return figure


def leaderboard_table(results: pd.DataFrame, baseline: str, budget: Budget) -> pd.DataFrame:
    """`leaderboard`, rounded and headed in words."""
    board = leaderboard(results, baseline, budget)
    gains = 100 * board[["gain", "gain_low", "gain_high"]]
    columns = {
        "Accuracy": board.apply(
            lambda r: f"{r.accuracy:.2f} ({r.low:.2f} to {r.high:.2f})", axis=1
        ),
        "Gain, points": gains.apply(lambda r: "{:+.1f} ({:+.1f} to {:+.1f})".format(*r), axis=1),
        "Takes": board["takes"],
        "Their minutes": board["minutes"].round(1),
        "Seconds before": board["setup_seconds"].round(2),
        "Seconds to calibrate": board["seconds"].round(3),
        "Labels to match": board["labels_to_match"],
    }
    return pd.DataFrame(columns)
