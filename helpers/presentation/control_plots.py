"""The figure for the table of `helpers.run_controls`."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from helpers.evaluation.control_views import EYES, ORDER
from helpers.evaluation.results import scores_by
from helpers.presentation.plots import rows
from helpers.presentation.style import colours


def control_panels(results: pd.DataFrame, scoring: str = "balanced_accuracy") -> Figure:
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
        rows(scores_by(panels[title], "control", scoring=scoring), ax, colour=colour)
        ax.set_title(title, loc="left", parse_math=False)
        ax.label_outer()
    return figure
