"""The learning curve of one person, or of a group."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from helpers.data.trials import Trials
from helpers.evaluation.loop import evaluate
from helpers.evaluation.splits import Budget
from helpers.evaluation.statistics import Estimate, estimate
from helpers.report.decoders import decoder_for
from helpers.report.decoding import Score, difference, mean_score, with_interval
from helpers.report.design import Design
from helpers.report.plan import Effect

BUDGETS = (2, 5, 10, 20, 50, 100, 200, 500, 1000)


@dataclass(frozen=True)
class Curve:
    """Scores by labels a class, ending with ``"all"``, and the `gain` from `half` a class to all.

    `each` has a column a budget, and a row for each fold of a person or each person of a group.
    """

    scores: dict[Budget, Score]
    each: pd.DataFrame
    half: int
    gain: Estimate


def learning_curve(trials: Trials, design: Design, effect: Effect) -> Curve | None:
    """Score the first few labels of each class, and all; None if there are too few to compare."""
    folded, n = design.folded(trials), design.n_independent
    most = min(np.bincount(design.y[design.folds != fold]).min() for fold in set(design.folds))
    if (half := int(most // 2)) < BUDGETS[0]:
        return None
    budgets: list[Budget] = [*(budget for budget in BUDGETS if budget < half), half, "all"]
    # The loop copies its trials, so it is given the far smaller result of the first step.
    model = decoder_for(effect, folded)
    small = model[0].transform(folded.X)
    if small.ndim == 3:
        folded, model = replace(folded, X=small), model[1:]
    results = evaluate({effect.name: model}, folded, budgets, progress=False)
    each = pd.DataFrame(
        {
            budget: results.loc[results["budget"] == budget, "balanced_accuracy"].to_numpy()
            for budget in budgets
        }
    )
    scores = {budget: with_interval(each[budget].mean(), n) for budget in budgets}
    gain = estimate(each["all"] - each[half])
    # A few folds can agree or differ by luck. But no fewer trials changed than the gain accounts
    # for, and pairing the two scores cannot make their difference less certain.
    least = 1.96 * np.sqrt(max(abs(gain.mean), 1 / n) / n)
    unpaired = difference(scores["all"], scores[half])
    low = max(min(gain.low, gain.mean - least), unpaired.low)
    high = min(max(gain.high, gain.mean + least), unpaired.high)
    return Curve(scores, each, half, gain._replace(low=low, high=high))


def pooled_curve(people: Sequence[Curve]) -> Curve:
    """The mean curve, over the budgets that everyone has. Each gains from their own half."""
    each = pd.DataFrame([own.each.mean() for own in people]).dropna(axis=1)
    scores = {budget: mean_score(each[budget].tolist()) for budget in each.columns.tolist()}
    half = int(np.median([own.half for own in people]))
    return Curve(scores, each, half, estimate([own.gain.mean for own in people]))
