"""From a results table, fresh or read back from CSV, to one score a person."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from helpers.evaluation.metrics import SCORINGS
from helpers.evaluation.splits import Budget, as_budget
from helpers.evaluation.statistics import annotate

REPEATS = ["method", "budget", "subject", "split", "draw", "seed"]


def tidy(results: pd.DataFrame) -> pd.DataFrame:
    """A table with the names, budgets and numbers that it had before any trip through CSV."""
    if not isinstance(results, pd.DataFrame) or "subject" not in results:
        raise TypeError(
            "Expected a table of results such as evaluate gives, with a subject column."
        )
    table = results.reset_index(drop=True)
    if "method" in table:
        if table["method"].isna().any():
            raise ValueError(
                "Some rows name no method. pandas reads names such as None and NA as missing: "
                "use read_csv(..., keep_default_na=False)."
            )
        table["method"] = table["method"].astype(str)
    if "budget" in table:
        table["budget"] = pd.Series([*map(as_budget, table["budget"])], dtype=object)
    if "balanced_accuracy" not in table and "accuracy" in table:
        table["balanced_accuracy"] = table["accuracy"]
    for name in table.columns.intersection([*SCORINGS, "n_test", "n_balanced", "n_distinct"]):
        table[name] = pd.to_numeric(table[name])
    return table


def in_order(budgets: Iterable[Any]) -> list[Any]:
    """The distinct budgets, or other steps, from the smallest to ``"all"``."""
    return sorted(set(budgets), key=lambda budget: np.inf if budget == "all" else budget)


def per_person(results: pd.DataFrame, by: tuple[str, ...] = ("method", "budget")) -> pd.DataFrame:
    """Average a results table over splits, draws and seeds.

    Parameters
    ----------
    results : DataFrame
        From `evaluate`. Tables that are joined must differ in their methods' names, in a column of
        `by`, or in a ``seed`` column.
    by : tuple of str
        The columns to keep apart.

    Returns
    -------
    DataFrame
        One row for each person and each value of `by`: ``accuracy``, which is balanced (the mean of
        the classes' own accuracies), ``roc_auc``, ``n_test``, and ``n_balanced``, the number of
        trials in equal classes that would measure it as well.

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(3).pick(["C3", "Cz", "C4"])
    >>> results = helpers.evaluate({"Own": helpers.tangent_decoder()}, trials)
    >>> helpers.per_person(results)["n_test"].tolist()
    [45.0, 45.0, 45.0]
    """
    table, keys = tidy(results), [*dict.fromkeys([*by, "subject"])]
    if "split" in table:
        repeated = table[table.duplicated([*{*keys, *table.columns.intersection(REPEATS)}])]
        if len(repeated):
            raise ValueError(
                f"{repeated['method'].iloc[0]!r} was scored twice on the same split. Give different "
                "methods different names, or mark repeats of one method in a seed column."
            )
    table = table.reindex(columns=[*{*table, "roc_auc", "n_test", "n_balanced", "n_distinct"}])
    table["n_balanced"] = table["n_balanced"].fillna(table["n_test"])
    groups = table.groupby(keys, sort=False)
    n_splits = groups["split"].nunique() if "split" in table else groups.size()
    # A repeated splitter tests the same trials again, which adds none.
    n_splits = np.fmin(n_splits, groups["n_distinct"].mean() / groups["n_test"].mean())
    scores = groups[[*SCORINGS]].mean().rename(columns={"balanced_accuracy": "accuracy"})
    return scores.join(groups[["n_test", "n_balanced"]].mean().mul(n_splits, axis=0)).reset_index()


def scores_by(
    results: pd.DataFrame, *columns: str, scoring: str = "balanced_accuracy"
) -> dict[Any, pd.Series]:
    """`person_scores` for each value of one column, or each tuple of several. Blanks are left out."""
    if scoring not in SCORINGS:
        raise ValueError(f"scoring must be one of {', '.join(SCORINGS)}, got {scoring!r}.")
    table, found = tidy(results), {}
    for key, rows in table.groupby(list(columns), sort=False):
        for name in table.columns.intersection(["method", "budget", "source"]).difference(columns):
            if rows[name].nunique() > 1:
                raise ValueError(f"{key[0]!r} has results for several {name}s; choose one.")
        people = per_person(rows, ()).set_index("subject")
        scores = people["roc_auc" if scoring == "roc_auc" else "accuracy"].rename(SCORINGS[scoring])
        if scores.notna().any():
            n_classes = rows["n_classes"].iloc[0] if "n_classes" in rows else 2
            chance = 0.5 if scoring == "roc_auc" else 1 / float(n_classes)
            n_trials = float(np.nan_to_num(people["n_balanced"].mean()))
            borrows = "borrows" in rows and "true" in {
                str(flag).lower() for flag in rows["borrows"]
            }
            found[key if len(key) > 1 else key[0]] = annotate(scores, n_trials, chance, borrows)
    return found


def person_scores(
    results: pd.DataFrame, method: str, budget: Budget = "all", scoring: str = "balanced_accuracy"
) -> pd.Series:
    """Each person's score with one method and budget.

    Parameters
    ----------
    results : DataFrame
        From `evaluate`.
    method : str
    budget : int or "all"
    scoring : "balanced_accuracy" or "roc_auc"

    Returns
    -------
    Series
        Indexed by subject. Its ``attrs`` tell `estimate` and `paired_difference` whether these
        people lent each other their trials, so pass it to them as it is.

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(3).pick(["C3", "Cz", "C4"])
    >>> results = helpers.evaluate({"Own": helpers.tangent_decoder()}, trials, [5])
    >>> helpers.person_scores(results, "Own", 5).index.tolist()
    [1, 2, 3]
    """
    table = tidy(results)
    chosen = table[(table["method"] == str(method)) & (table["budget"] == as_budget(budget))]
    if chosen.empty:
        raise ValueError(
            f"No results for {method!r} at budget {budget!r}; there are the methods "
            f"{table['method'].unique().tolist()} and budgets {in_order(table['budget'])}."
        )
    if not (found := scores_by(chosen, "method", scoring=scoring)):
        raise ValueError(f"{method!r} has no score at budget {budget!r}. {why_blank(chosen)}")
    return found[str(method)]


def why_blank(rows: pd.DataFrame) -> str:
    """The reason that these rows, of one method and budget, lack a score."""
    reasons = [reason for reason in rows.get("reason", ()) if isinstance(reason, str) and reason]
    return reasons[0] if reasons else "AUC needs predict_proba or decision_function."
