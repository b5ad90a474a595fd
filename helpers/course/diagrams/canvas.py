"""Boxes and arrows on blank axes, in the colours that the diagrams share."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from helpers.presentation.style import colours

LEFT, RIGHT = colours(["left_hand", "right_hand"]).values()
TRAIN, CHOOSE, TEST, UNUSED = "#CFE6F5", "#BFE5D8", "#FBDDA0", "#EEEEEE"
INK = "0.25"


def canvas(
    height: float, xlim: tuple[float, float], ylim: tuple[float, float]
) -> tuple[Figure, Axes]:
    """Blank axes as wide as the course's figures."""
    figure, ax = plt.subplots(figsize=(7.5, height))
    ax.set(xlim=xlim, ylim=ylim)
    ax.set_axis_off()
    return figure, ax


def write(ax: Axes, x: float, y: float, text: str, **style: Any) -> None:
    """Text centred on a point, unless `style` says otherwise."""
    style = {"ha": "center", "va": "center", "size": 9, "color": "0.1", **style}
    ax.text(x, y, text, **style)


def box(
    ax: Axes,
    x: float,
    y: float,
    width: float,
    height: float,
    fill: str,
    text: str = "",
    **style: Any,
) -> None:
    """A filled rectangle whose left edge is at `x` and whose middle is at `y`."""
    ax.add_patch(Rectangle((x, y - height / 2), width, height, facecolor=fill, edgecolor="white"))
    write(ax, x + width / 2, y, text, **style)


def arrow(ax: Axes, start: tuple[float, float], end: tuple[float, float], bend: float = 0) -> None:
    """An arrow between two points of the axes."""
    look = {"arrowstyle": "-|>", "color": INK, "connectionstyle": f"arc3,rad={bend}", "lw": 1}
    ax.annotate("", end, start, arrowprops=look | {"shrinkA": 0, "shrinkB": 0})
