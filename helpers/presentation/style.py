"""One look for every figure: theme, colours, the stamp of its data, and alt text."""

import base64
import io
from collections.abc import Iterable
from itertools import cycle
from typing import Any, TypeAlias

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from helpers.data.trials import SIMULATED, Trials

# A figure's data: trials, a results table, a source's name, a list of those, or None for a diagram.
Source: TypeAlias = Trials | pd.DataFrame | str | list | None

# Okabe and Ito's and Paul Tol's colour-blind-safe colours.
METHOD_COLOURS = {
    "Band power": "#E69F00",
    "CSP": "#999933",
    "Tangent space": "#0072B2",
    "Borrowed tangent space": "#009E73",
    "EEGNet from scratch": "#CC79A7",
    "EEGNet zero-shot": "#56B4E9",
    "EEGNet fine-tuned": "#D55E00",
    "Self-training": "#CC6677",
    "Label spreading": "#44AA99",
    "Weak labels": "#DDCC77",
    "Pretext task": "#AA4499",
    "Active learning": "#6699CC",
    "Reptile": "#882255",
    "Prototypical network": "#117733",
    "calibrate": "#000000",
}
OTHER_COLOURS = ("#332288", "#CC6677", "#44AA99", "#882255", "#DDCC77", "#777777", "#AA4499")
CLASS_COLOURS = {"left_hand": "#332288", "right_hand": "#CC6677"}
CREDITS = {
    "PhysioNet": "PhysioNet EEG Motor Movement/Imagery Dataset (Schalk et al. 2004)",
    "OpenNeuro ds003810": "OpenNeuro ds003810 (Peterson et al. 2020)",
    "Muse P300": "Muse P300 recordings (Alexandre Barachant, NeuroTechX)",
    "scikit-learn's handwritten digits": "UCI handwritten digits (E. Alpaydin), from scikit-learn",
}


def use_style() -> None:
    """Make the course's theme the default for all figures."""
    settings = {
        "figure.figsize": (7.5, 3.6),
        "figure.dpi": 100,
        "figure.constrained_layout.use": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
    }
    sns.set_theme("notebook", "ticks", list(OTHER_COLOURS), "DejaVu Sans", 0.85, rc=settings)


def colours(names: Iterable[str]) -> dict[str, str]:
    """A colour for each name: its own for a class or main method, else the next spare one.

    Examples
    --------
    >>> colours(["Tangent space", "Mine"])
    {'Tangent space': '#0072B2', 'Mine': '#332288'}
    """
    fixed = METHOD_COLOURS | CLASS_COLOURS
    unique = list(dict.fromkeys(names))
    taken = {fixed.get(name) for name in unique}
    spare = cycle([colour for colour in OTHER_COLOURS if colour not in taken])
    return {name: fixed.get(name) or next(spare) for name in unique}


def source_name(source: Source) -> str | None:
    """Where data came from; ``"simulated"`` if any part of them did."""
    if isinstance(source, pd.DataFrame):
        source = source["source"].unique().tolist()
    if isinstance(source, list):
        names = dict.fromkeys(", ".join(filter(None, map(source_name, source))).split(", "))
        return SIMULATED if SIMULATED in names else ", ".join(names)
    return source.source if isinstance(source, Trials) else source


def stamp(figure: Figure, source: Source) -> Figure:
    """Write under a figure that its data are simulated, or else whose they are."""
    name = source_name(source)
    place: dict[str, Any] = {"x": 1, "y": 0, "ha": "right", "va": "top", "parse_math": False}
    if name == SIMULATED:
        figure.text(s="SIMULATED DATA", color="#B2182B", weight="bold", size=9, **place)
    elif name:
        credit = "; ".join(CREDITS.get(part, part) for part in name.split(", "))
        figure.text(s=f"Data: {credit}", color="0.4", size=7, **place)
    return figure


def to_png(figure: Figure, source: Source) -> bytes:
    """Stamp, render and close a figure."""
    buffer = io.BytesIO()
    stamp(figure, source).savefig(buffer, format="png", bbox_inches="tight")
    plt.close(figure)
    return buffer.getvalue()


def show(figure: Figure, source: Source, alt: str) -> None:
    """Display a figure, stamped with the source of its data and described for screen readers.

    Parameters
    ----------
    figure : Figure
        It is closed afterwards.
    source : Trials, results table, str, list of those, or None
        The data that it shows; None for a diagram.
    alt : str
        What it shows, in a sentence.

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(1)
    >>> figure = plt.plot(trials.times, trials.X[0, 0])[0].figure
    >>> show(figure, trials, alt="One noisy trace.")  # doctest: +ELLIPSIS
    {'image/png': ...}
    """
    display_png(to_png(figure, source), alt)


def display_png(png: bytes, alt: str, richer: dict[str, Any] | None = None) -> None:
    """Display a picture with its alt text, or a `richer` kind of output where that can be shown."""
    from IPython.display import display

    bundle = {"image/png": base64.b64encode(png).decode(), "text/plain": alt, **(richer or {})}
    display(bundle, raw=True, metadata={"image/png": {"alt": alt}})
