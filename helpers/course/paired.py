"""Planned comparisons as one figure of paired differences, with a sentence for each."""

import pandas as pd

from helpers.evaluation.statistics import Estimate, paired_difference
from helpers.presentation import plots, say
from helpers.presentation.style import Source, colours, show

Comparison = tuple[str, pd.Series, str, pd.Series]


def report(source: Source, *comparisons: Comparison, of: str = "people") -> list[Estimate]:
    """Draw and state each ``(name, scores, rival's name, rival's scores)``, and give the differences.

    What a name has before its first comma chooses the colour. `of` names the unit of inference.
    """
    pairs = {f"{name}\nagainst {rival}": (a, b) for name, a, rival, b in comparisons}
    if len(pairs) < len(comparisons):
        raise ValueError("Two comparisons have the same names, and would share a row.")
    methods = [name.partition(",")[0] for name, *_ in comparisons]
    palette = colours(methods)
    ax = plots.gaps(pairs, colour={row: palette[m] for row, m in zip(pairs, methods, strict=True)})
    ax.figure.set_figheight(1 + 0.5 * len(pairs))  # type: ignore[union-attr]
    rows = "; ".join(pairs).replace("\n", " ")
    alt = f"Paired differences in {of}, as dots with their mean and its interval: {rows}."
    show(ax.figure, source, alt)  # type: ignore[arg-type]
    say.result(source, *(say.gap(*comparison, of=of) for comparison in comparisons))
    return [paired_difference(*pair) for pair in pairs.values()]
