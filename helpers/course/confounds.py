"""Lesson 6's scores from single predictions, the controls' names, and their figure."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import recall_score

from helpers.data.trials import Trials
from helpers.evaluation.controls import BEFORE, EYES, FRONTAL, LATE, ORDER, REFERENCE, WITHOUT_EYES
from helpers.evaluation.results import scores_by
from helpers.presentation import plots
from helpers.presentation.style import colours

__all__ = ["BEFORE", "EYES", "FRONTAL", "LATE", "ORDER", "REFERENCE", "WITHOUT_EYES"]


def scores(trials: Trials, predicted: np.ndarray) -> pd.Series:
    """Each person's balanced accuracy, from decoders that were trained on the other people.

    `predicted` is (trials,), or (seeds, trials) for the mean over seeds. The result is marked as
    `person_scores` are, so that intervals allow for the lending.
    """
    rows = []
    for subject, own in trials.metadata.groupby("subject", sort=False).indices.items():
        truth = trials.y[own]
        each = [
            recall_score(truth, guess[own], average="macro", labels=np.unique(truth))
            for guess in np.atleast_2d(predicted)
        ]
        rows.append({"subject": subject, "balanced_accuracy": np.mean(each), "n_test": len(own)})
    table = pd.DataFrame(rows).assign(borrows=True, n_classes=len(trials.classes))
    return scores_by(table, "borrows")[True]


def control_panels(results: pd.DataFrame) -> Figure:
    """One panel for each method's controls, and one for those that test the recording itself."""
    of_recording = results["control"].isin([EYES, ORDER])
    panels = dict(list(results[~of_recording].groupby("method", sort=False)))
    if of_recording.any():
        panels["The recording itself"] = results[of_recording]
    heights = [panel["control"].nunique() for panel in panels.values()]
    size = (7.5, 0.6 + 0.3 * sum(heights) + 0.4 * len(heights))
    figure, axes = plt.subplots(
        len(heights), figsize=size, sharex=True, squeeze=False, height_ratios=heights
    )
    figure.set_layout_engine("constrained")
    for ax, (title, colour) in zip(axes[:, 0], colours(panels).items(), strict=True):
        plots.rows(scores_by(panels[title], "control"), ax, colour=colour)
        ax.set_title(title, loc="left", parse_math=False)
        ax.label_outer()
    return figure
