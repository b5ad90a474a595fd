"""The report's figures, as HTML. They fit a phone's width, and hold no text of the user's."""

from __future__ import annotations

import base64
import html
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from helpers.data.trials import SIMULATED, Span
from helpers.evaluation.controls import EYES, ORDER
from helpers.presentation import plots
from helpers.presentation.style import CREDITS, METHOD_COLOURS, to_png, use_style
from helpers.report.analysis import Evidence, Group
from helpers.report.confounds import CONFOUNDS
from helpers.report.curve import Curve
from helpers.report.decoding import Result, Score
from helpers.report.plan import EVOKED

COLOUR, WARNING_COLOUR = METHOD_COLOURS["Tangent space"], "#D55E00"
WIDTH, HEIGHT, DPI = 4.4, 2.9, 180


@contextmanager
def styled() -> Iterator[None]:
    """The course's style for the figures drawn within, leaving the caller's own as it is."""
    with matplotlib.rc_context():
        use_style()
        matplotlib.rcParams.update({"figure.figsize": (WIDTH, HEIGHT), "savefig.dpi": DPI})
        yield


def shuffles(found: Evidence, result: Result) -> str:
    """The real labels' score among those of the shuffles."""
    ax = Figure(figsize=(WIDTH, 2.3)).subplots()
    # Bins that hold whole numbers of trials leave no false gaps.
    width = np.ceil(result.n_trials / 100) / result.n_trials
    bins = np.arange(-0.5 / result.n_trials, 1 + width, width)
    ax.stairs(*np.histogram(result.null, bins), fill=True, color="0.7", label="shuffled labels")
    ax.axvline(result.statistic, color=COLOUR, linewidth=2.5, label="real labels")
    ax.set(xlabel="AUC", ylabel="Shuffles", xlim=(max(0, result.null.min() - 0.1), 1.02))
    ax.set_xlim(left=min(ax.get_xlim()[0], result.statistic - 0.02))
    if found.plan.effect is not EVOKED:
        ax.set_xlabel("Balanced accuracy")
        ax.xaxis.set_major_formatter(PercentFormatter(1, 0))
    return _image(ax, found, "Scores with shuffled labels, and a line at the real score.")


def people(group: Group, scores: Mapping[str, Collection[float]], alt: str) -> str:
    """A row for each named set of scores: people as dots, their mean and its interval."""
    ax = Figure(figsize=(WIDTH, 0.9 + 0.42 * len(scores))).subplots()
    named = {textwrap.fill(name, 16): pd.Series(own) for name, own in scores.items()}
    colours = [WARNING_COLOUR if name in (*CONFOUNDS, ORDER) else COLOUR for name in scores]
    plots.rows(named, ax, chance=group.chance, colour=dict(zip(named, colours, strict=True)))
    ax.set_xlim(right=1.02)
    ax.xaxis.set_major_formatter(PercentFormatter(1, 0))
    return _image(ax, group, f"{alt} Each dot is a person; the bar is the mean's 95% interval.")


def learning_curve(found: Evidence, curve: Curve) -> str:
    """Accuracy against the number of labels."""
    ax, places = Figure().subplots(), np.arange(len(curve.scores))
    dots = "one person" if isinstance(found, Group) else "one held-out part"
    spread = places + np.linspace(-0.08, 0.08, len(curve.each))[:, None]
    ax.scatter(spread, curve.each, s=10, color=COLOUR, alpha=0.4, linewidth=0, label=dots)
    _line(ax, places, list(curve.scores.values()), COLOUR, "mean")
    ax.set_xticks(places, map(str, curve.scores))
    _accuracy_axis(ax, found, "Labels a class")
    return _image(ax, found, "Held-out accuracy against the number of labels, with 95% intervals.")


def over_time(found: Evidence) -> str:
    """Accuracy in each window, of the decoder and of the eyes."""
    ax = Figure().subplots()
    lines: dict[tuple[str, str], Mapping[Span, Result]] = {
        (COLOUR, "decoder"): {look.window: own for look, own in found.elsewhere.windows.items()},
        (WARNING_COLOUR, "eyes"): found.controls[EYES].parts if EYES in found.controls else {},
    }
    for (colour, label), own in lines.items():
        if own:
            _line(ax, np.mean(list(own), axis=1), [r.score for r in own.values()], colour, label)
    ax.axvspan(*found.window, color="0.94", zorder=0, label="tested window")
    ax.axvline(0, color="0.6", linewidth=0.8, zorder=0.5)
    _accuracy_axis(ax, found, "Middle of the window (s after the cue)")
    return _image(ax, found, "Accuracy in short windows around the cue, with 95% intervals.")


def _line(ax: Axes, x: np.ndarray, scores: Sequence[Score], colour: str, label: str) -> None:
    accuracy, low, high = np.transpose(scores)
    ax.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
    ax.plot(x, accuracy, "o-", color=colour, markersize=3.5, label=label)


def _accuracy_axis(ax: Axes, found: Evidence, xlabel: str) -> None:
    ax.axhline(found.chance, color="0.3", linewidth=0.8, linestyle="--")
    ax.set(xlabel=xlabel, ylabel="Balanced accuracy")
    ax.set_ylim(max(0, min(ax.get_ylim()[0], found.chance - 0.1)), 1.02)
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0))


def _image(ax: Axes, found: Evidence, alt: str) -> str:
    figure = ax.figure
    assert isinstance(figure, Figure)
    if ax.get_legend_handles_labels()[0]:
        figure.legend(loc="outside upper center", ncols=3, columnspacing=1, handlelength=1.2)
    png = to_png(figure, found.source if found.source in (SIMULATED, *CREDITS) else None)
    alt = html.escape(f"Simulated data. {alt}" if found.source == SIMULATED else alt)
    return f'<img alt="{alt}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'
