"""Every method against a baseline, as the table for a paper."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from helpers.evaluation.results import in_order, scores_by, tidy, why_blank
from helpers.evaluation.significance import holm
from helpers.evaluation.splits import Budget
from helpers.evaluation.statistics import MARGIN, Estimate, estimate, paired_difference, verdict

CHANCE = "chance"


def against(
    scores: Mapping[tuple[str, Budget], pd.Series], method: str, baseline: str, budget: Budget
) -> tuple[str, pd.Series, Estimate]:
    """Whom a method is set against, each person's difference, and its estimate.

    That is `baseline`, or `CHANCE` where the baseline has no score at this budget.
    """
    own = scores[method, budget]
    if (rival := scores.get((baseline, budget))) is not None:
        return baseline, own - rival, paired_difference(own, rival)
    chance, (*ends, n) = own.attrs["chance"], estimate(own, (0, 1))
    mean, low, high = (end - chance for end in ends)
    return CHANCE, own - chance, Estimate(mean, low, high, int(n))


def compare(
    results: pd.DataFrame,
    baseline: str,
    *,
    scoring: str = "balanced_accuracy",
    margin: float = MARGIN,
) -> pd.DataFrame:
    """Set every method against `baseline`, person by person, at every budget.

    Parameters
    ----------
    results : DataFrame
        From `evaluate`, or read back from CSV.
    baseline : str
        A method's name. At a budget where it has no score, the others are set against chance.
    scoring : "balanced_accuracy" or "roc_auc"
    margin : float
        The largest difference that you would call "the same". Choose it before you look.

    Returns
    -------
    DataFrame
        One row for each other ``method`` and ``budget``: its mean ``score``, whom it is set
        ``against``, the paired ``difference`` with its 95% interval ``low`` to ``high`` over
        ``n_people``, the two-sided ``p_value``, and ``p_corrected``, Holm's over the whole table.
        The ``verdict`` is a resolved gain or loss where that is 0.05 or less; else "the same" where
        the interval lies within the margin; else "not resolved", for too few people to tell.

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(3).pick(["C3", "Cz", "C4"])
    >>> methods = {"Power": helpers.bandpower_decoder(160), "Tangent": helpers.tangent_decoder()}
    >>> table = helpers.compare(helpers.evaluate(methods, trials, [2, "all"]), "Power")
    >>> table[["method", "budget", "against", "n_people"]]
        method budget against  n_people
    0  Tangent      2   Power         3
    1  Tangent    all   Power         3
    """
    table, baseline = tidy(results), str(baseline)
    check_baseline(table, baseline)
    scores = scores_by(table, "method", "budget", scoring=scoring)
    rows: list[dict[str, Any]] = []
    found = {}
    for method, own in table[table["method"] != baseline].groupby("method", sort=False):
        for budget in in_order(own["budget"]):
            row = {"method": method, "budget": budget}
            if (method, budget) in scores:
                rival, _, found[len(rows)] = against(scores, method, baseline, budget)
                row |= {"score": scores[method, budget].mean(), "against": rival}
                row |= zip(["difference", "low", "high", "n_people"], found[len(rows)], strict=True)
            else:
                row["verdict"] = f"no score. {why_blank(own[own['budget'] == budget])}"
            rows.append(row)
    p_values = np.array([difference.p_value() for difference in found.values()])
    for (k, difference), p, corrected in zip(found.items(), p_values, holm(p_values), strict=True):
        ending = verdict(difference, margin, resolved=corrected <= 0.05)
        rows[k] |= {"p_value": p, "p_corrected": corrected, "verdict": ending}
    numbers = ["difference", "low", "high", "n_people", "p_value", "p_corrected"]
    return pd.DataFrame(rows, columns=["method", "budget", "score", "against", *numbers, "verdict"])


def check_baseline(table: pd.DataFrame, baseline: str) -> None:
    """Refuse a `tidy` table in which nothing can be paired with `baseline`."""
    methods = table["method"].unique().tolist()
    if baseline not in methods or len(methods) < 2:
        raise ValueError(
            f"baseline must be one of two or more methods {methods}, got {baseline!r}."
        )
    if "source" in table and table["source"].nunique() > 1:
        sources = table["source"].unique().tolist()
        raise ValueError(f"These results come from {sources}. Compare within each in turn.")
