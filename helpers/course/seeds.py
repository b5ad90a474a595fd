"""A network's score as a mean over seeds, since one seed's luck can pass for a method's merit."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator, clone

from helpers.data.trials import Trials
from helpers.evaluation import loop


def evaluate(
    methods: Mapping[str, BaseEstimator], trials: Trials, *args: Any, seeds: int = 3, **options: Any
) -> pd.DataFrame:
    """`helpers.evaluate`, once for each ``random_state`` of the methods from 0 to ``seeds - 1``.

    The splits, labels and lenders stay the same. The table gains a ``seed`` column, which every
    summary averages over. A method without a ``random_state`` is scored once.
    """
    if seeds < 1:
        raise ValueError(f"seeds must be 1 or more, got {seeds}.")
    seeded = [name for name, method in methods.items() if "random_state" in method.get_params()]
    tables = []
    for seed in range(seeds if seeded else 1):
        runs = {name: clone(methods[name]).set_params(random_state=seed) for name in seeded}
        runs = runs if seed else {**methods, **runs}
        tables.append(loop.evaluate(runs, trials, *args, **options).assign(seed=seed))
    return pd.concat(tables, ignore_index=True)
