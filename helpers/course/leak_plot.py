"""Each person's score with and without a leak."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from helpers.evaluation.statistics import estimate
from helpers.presentation.plots import draw_chance, legend_beside
from helpers.presentation.style import OTHER_COLOURS

LOOKS = {"leaky": (-0.17, OTHER_COLOURS[3], "D"), "honest": (0.17, OTHER_COLOURS[2], "o")}


def leak_plot(tables: Mapping[str, pd.DataFrame], n_trials: int) -> Figure:
    """One row for each table of people's ``leaky`` and ``honest`` accuracies, with the means."""
    figure, ax = plt.subplots(figsize=(7.5, 1.1 + 0.55 * len(tables)))
    for row, table in enumerate(tables.values()):
        for name, (shift, colour, marker) in LOOKS.items():
            spread = np.linspace(-0.08, 0.08, len(table))  # so that equal scores stay visible
            ax.scatter(table[name], row + shift + spread, s=14, color=colour, alpha=0.45, lw=0)
            mean, low, high, _ = estimate(table[name])
            ax.hlines(row + shift, max(low, 0), min(high, 1), color=colour, linewidth=2)
            label = None if row else name
            ax.plot(mean, row + shift, marker, color=colour, mec="white", ms=7, label=label)
    draw_chance(ax, n_trials, vertical=True)
    ax.set_yticks(range(len(tables)), list(tables))
    ax.set(xlabel="Accuracy", ylim=(len(tables) - 0.5, -0.5))
    ax.set_xlim(min(0.25, ax.get_xlim()[0]), 1.02)
    legend_beside(ax)
    return figure
