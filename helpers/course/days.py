"""Lesson 5's figures of drift, from the tables of `helpers.evaluation.drift`."""

from dataclasses import replace

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from helpers.data.trials import Trials
from helpers.evaluation.drift import PREVIOUS, SAME, UNREPAIRED, same_and_previous
from helpers.evaluation.results import per_person, scores_by
from helpers.presentation import plots


def runs_as_days(trials: Trials) -> Trials:
    """Let each run stand in for a session, where nobody was recorded on a second day."""
    runs = pd.Series(trials.groups())
    order = runs.groupby(trials.metadata["subject"]).rank(method="dense").astype(int)
    return replace(trials, metadata=trials.metadata.assign(session=order))


def drift_panels(matrix: pd.DataFrame, unit: str = "day") -> Figure:
    """From `session_matrix`: the mean of each pair of sessions, and each person's change.

    `unit` is what the labels call a session, such as "day" or "run".
    """
    figure, panels = plt.subplot_mosaic(
        [["grid", "scores"], ["grid", "change"]],
        figsize=(9, 3.6),
        width_ratios=[2, 3],
        height_ratios=[3, 2],
    )
    cells = per_person(matrix, ("train_session", "test_session"))
    means = cells.pivot_table("accuracy", "train_session", "test_session")
    plots.accuracy_matrix(means, panels["grid"], 1 / matrix["n_classes"].iloc[0])
    panels["grid"].set(xlabel=f"Tested on {unit}", ylabel=f"Trained on {unit}")

    scores = scores_by(same_and_previous(matrix), "method")
    same, previous = scores[SAME], scores[PREVIOUS]
    plots.rows({f"Same {unit}": same, f"Previous {unit}": previous}, panels["scores"])
    plots.gaps({"Previous\nminus same": (previous, same)}, panels["change"], colour="0.3")
    return figure


def recovery_curve(results: pd.DataFrame, ax: Axes | None = None, unit: str = "day") -> Axes:
    """From `recovery`: the points that recentring gains, against the trials that it was given."""
    ax = plots.differences(results, UNREPAIRED, ax, x="n_unlabelled")
    ax.set(xlabel=f"Unlabelled trials from the start of the new {unit}", ylabel="Points gained")
    return ax
