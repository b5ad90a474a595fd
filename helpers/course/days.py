"""Lesson 5's figures and sentences, and the tables of `helpers.evaluation.drift` that they show."""

from collections.abc import Mapping
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from helpers.data.trials import Trials
from helpers.evaluation.drift import (
    BLENDED,
    OWN_MEAN,
    PREVIOUS,
    SAME,
    UNREPAIRED,
    recovery,
    same_and_previous,
    session_matrix,
)
from helpers.evaluation.results import per_person, scores_by
from helpers.presentation import plots, say

__all__ = ["BLENDED", "OWN_MEAN", "UNREPAIRED", "recovery", "session_matrix"]


def runs_as_days(trials: Trials) -> Trials:
    """Let each run stand in for a session, where nobody was recorded on a second day."""
    runs = pd.Series(trials.groups())
    order = runs.groupby(trials.metadata["subject"]).rank(method="dense").astype(int)
    return replace(trials, metadata=trials.metadata.assign(session=order))


def clouds(points: Mapping[str, np.ndarray], person: Trials) -> Figure:
    """One person's trials by day and class, in a panel for each named array (trials, 2)."""
    figure, axes = plt.subplots(1, len(points), figsize=(9, 3.4), squeeze=False)
    day = [f"day {number + 1}" for number in person.groups("session")]
    names = [name.replace("_", " ") for name in person.classes]
    for ax, (title, (across, up)) in zip(
        axes[0], ((title, xy.T) for title, xy in points.items()), strict=True
    ):
        style = {"style": np.take(names, person.y), "style_order": names}
        sns.scatterplot(x=across, y=up, hue=day, legend=ax is axes[0, -1], ax=ax, **style)
        ax.set(title=title, xlabel="Component 1", ylabel="Component 2")
    plots.legend_beside(axes[0, -1])
    return figure


def same_and_previous_day(matrix: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """From `session_matrix`: people's scores when trained that session, and the one before."""
    scores = scores_by(same_and_previous(matrix), "method")
    return scores[SAME], scores[PREVIOUS]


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

    same, previous = same_and_previous_day(matrix)
    plots.rows({f"Same {unit}": same, f"Previous {unit}": previous}, panels["scores"])
    plots.gaps({"Previous\nminus same": (previous, same)}, panels["change"], colour="0.3")
    return figure


def recovery_curve(results: pd.DataFrame, ax: Axes | None = None, unit: str = "day") -> Axes:
    """From `recovery`: the points that recentring gains, against the trials that it was given."""
    ax = plots.differences(results, UNREPAIRED, ax, x="n_unlabelled")
    ax.set(xlabel=f"Unlabelled trials from the start of the new {unit}", ylabel="Points gained")
    return ax


def repair_scores(results: pd.DataFrame, n_unlabelled: int) -> dict[str, pd.Series]:
    """From `recovery`: people's scores with each method, after that many first trials."""
    return scores_by(results[results["n_unlabelled"] == n_unlabelled], "method")


def repair_sentences(results: pd.DataFrame) -> list[str]:
    """From `recovery`: what each repair gains from the fewest first trials, and from the most."""
    sentences = []
    for n in (results["n_unlabelled"].min(), results["n_unlabelled"].max()):
        scores, trials = repair_scores(results, n), "1 trial" if n == 1 else f"{n} trials"
        sentences += [
            say.gap(f"{name}, {trials},", scores[name], "no recentring", scores[UNREPAIRED])
            for name in (OWN_MEAN, BLENDED)
        ]
    return sentences


def live_scores(answers: pd.DataFrame) -> dict[str, pd.Series]:
    """Each decoder's balanced accuracy for each person.

    `answers` has a row for each trial and ``decoder``, with its ``subject``, its ``label`` and
    whether the answer was ``right``.
    """
    by_class = answers.groupby(["decoder", "subject", "label"], sort=False)["right"]
    table = by_class.agg(balanced_accuracy="mean", n_test="size").groupby(["decoder", "subject"])
    table = table.agg({"balanced_accuracy": "mean", "n_test": "sum"}).reset_index()
    scores = scores_by(table, "decoder")
    return {name: scores[name] for name in answers["decoder"].unique()}


def through_the_day(answers: pd.DataFrame, stretch: int) -> Figure:
    """From the same table, in time order: the share right in each `stretch` of trials."""
    place = answers.groupby(["decoder", "subject"]).cumcount() // stretch
    table = answers.groupby(["decoder", "subject", place.rename("stretch")], sort=False)["right"]
    table = table.agg(accuracy="mean", n_test="size").reset_index()
    ax = plots.learning_curve(table, x="stretch", hue="decoder")
    spans = [f"{k * stretch + 1}-{(k + 1) * stretch}" for k in range(place.max() + 1)]
    ax.set(xticklabels=spans, xlabel="Trials since the decoder went live", ylabel="Share right")
    return plt.gcf()
