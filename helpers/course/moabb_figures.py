"""MOABB's own plots, at the size of a page and in the course's colours."""

import warnings
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.text import Text

from helpers.extras import optional_imports
from helpers.presentation.style import METHOD_COLOURS, OTHER_COLOURS

with optional_imports(), plt.rc_context():  # importing it restyles every later figure
    from moabb.analysis import plotting as plotting

CSP, TANGENT = METHOD_COLOURS["CSP"], METHOD_COLOURS["Tangent space"]
PALETTE = [CSP, OTHER_COLOURS[1], TANGENT, OTHER_COLOURS[3], OTHER_COLOURS[0], OTHER_COLOURS[2]]


def page_sized(
    plot: Callable[..., Any], *args: Any, size: tuple[float, float] = (8, 5), **kwargs: Any
) -> Figure:
    """Call one of MOABB's plots, which are made for posters, and give its figure.

    The first pipeline takes CSP's colour and the third the tangent space's.
    """
    # MOABB places its titles by hand, and takes no colours as an argument.
    with (
        plt.rc_context({"figure.constrained_layout.use": False}),
        patch.object(plotting, "MOABB_PALETTE", PALETTE),
        patch.object(plotting.log, "disabled", True),  # it takes every repeated name for a clash
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "The palette list has more values", UserWarning)
        drawn = plot(*args, **kwargs)
    figure = drawn[0] if isinstance(drawn, tuple) else drawn
    figure.set_size_inches(size)
    figure.subplots_adjust(top=0.8, bottom=0.18)
    for text in figure.findobj(Text):
        text.set(fontsize=min(text.get_fontsize(), 10), bbox=None)
        if text.get_text().startswith("Generated using"):
            text.set_fontsize(7)
        if text.get_text().startswith("Chance by chance"):
            figure.text(0.08, 0.84, f"Shaded: {text.get_text()}", color=text.get_color(), size=8)
        if "p<0.05" in text.get_text():  # inside the axes it would cover people's dots
            text.set_visible(False)
    return figure
