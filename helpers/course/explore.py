"""A figure with sliders, which stays a still picture where there is no kernel."""

import base64
import html
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import ipywidgets
from matplotlib.figure import Figure

from helpers.course.saving import WIDGET_VIEW
from helpers.presentation.style import Source, display_png, to_png


def explore(
    draw: Callable[..., Figure],
    source: Source,
    alt: str,
    start: dict[str, Any] | None = None,
    **options: Iterable[Any],
) -> None:
    """Show ``draw(**settings)`` with one slider for each keyword's options.

    Sliders begin at their first option, or at the value given in `start`.
    """
    sliders = {}
    for name, given in options.items():
        values = list(given)
        sliders[name] = ipywidgets.SelectionSlider(
            options=values,
            value=(start or {}).get(name, values[0]),
            description=name.replace("_", " "),
            continuous_update=False,
            style={"description_width": "initial"},
            layout={"width": "26em", "max_width": "100%"},
        )

    @cache
    def render(**settings: Any) -> bytes:
        return to_png(draw(**settings), source)

    def chosen() -> dict[str, Any]:
        return {name: slider.value for name, slider in sliders.items()}

    def redraw(_change: Any = None) -> None:
        png = base64.b64encode(render(**chosen())).decode()
        positions = ", ".join(f"{s.description} {s.label}" for s in sliders.values())
        words = html.escape(f"{alt} Now showing {positions}.")
        picture.value = (
            f'<img src="data:image/png;base64,{png}" alt="{words}" style="max-width:100%">'
        )

    picture = ipywidgets.HTML()  # the Image widget takes no alt text
    redraw()
    for slider in sliders.values():
        slider.observe(redraw, "value")
    panel = ipywidgets.VBox([*sliders.values(), picture])
    view = {"version_major": 2, "version_minor": 0, "model_id": panel.model_id}
    display_png(render(**chosen()), alt, {WIDGET_VIEW: view})
