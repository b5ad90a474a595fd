"""Rank methods at one budget, with what each costs and how it stands to a baseline."""

import pandas as pd

from helpers.evaluation.splits import Budget
from helpers.evaluation.statistics import estimate, paired_difference, per_person, person_scores


def mean_curves(results: pd.DataFrame) -> pd.DataFrame:
    """Mean accuracy over people, with a row for each method and a column for each budget."""
    means = per_person(results).pivot_table("accuracy", "method", "budget", sort=False)
    return means[sorted(means.columns, key=lambda k: float("inf") if k == "all" else k)]


def leaderboard(results: pd.DataFrame, baseline: str, budget: Budget) -> pd.DataFrame:
    """One row for each method that is scored at `budget`, best first.

    ``gain`` is the paired difference from the baseline at this budget, or from guessing where the
    baseline has no score. ``labels_to_match`` is the smallest budget at which the method's mean
    reaches the baseline's best mean, or "never".
    """
    curves, chosen = mean_curves(results), results[results["budget"] == budget]
    best = curves.loc[baseline].max()
    rows = {}
    for name, own in chosen.groupby("method", sort=False):
        scores = person_scores(results, name, budget)
        rival = 0 * scores + 1 / own["n_classes"].iloc[0]
        if baseline in set(chosen["method"]):
            rival = person_scores(results, baseline, budget)
        enough = curves.columns[curves.loc[name] >= best - 1e-9]
        rows[name] = {
            **dict(zip(["accuracy", "low", "high"], estimate(scores)[:3], strict=True)),
            **dict(
                zip(
                    ["gain", "gain_low", "gain_high"],
                    paired_difference(scores, rival)[:3],
                    strict=True,
                )
            ),
            "takes": own["takes"].iloc[0],
            **own[["minutes", "seconds", "setup_seconds"]].mean(),
            "labels_to_match": enough[0] if len(enough) else "never",
        }
    table = pd.DataFrame(rows.values(), index=list(rows))
    return table.sort_values("accuracy", ascending=False, kind="stable")
