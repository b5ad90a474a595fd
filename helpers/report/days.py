"""What a decoder loses from one day to the next, and what recentring wins back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from helpers.data.trials import Trials
from helpers.evaluation import drift
from helpers.evaluation.statistics import Estimate, estimate
from helpers.report.decoders import decoder_for
from helpers.report.decoding import Score, difference, mean_score, with_interval
from helpers.report.design import Design
from helpers.report.plan import EVOKED, Effect

SAME, PREVIOUS = "Trained on the same day", "Trained on the day before"
STALE, RECENTRED = "All of the day before, as it is", "All of the day before, recentred"
ONE_DAY = (
    "Drift needs two or more days, and these are read as one. If each file is a day, say so with "
    "--sessions."
)


@dataclass(frozen=True)
class Drift:
    """Scores on the later days, the `loss` from `SAME` to `PREVIOUS`, and recentring's `gain`.

    Recentring applies to covariances, so an evoked response has no `gain`.
    """

    scores: dict[str, Score]
    loss: Estimate
    gain: Estimate | None
    n_unlabelled: int


def check_drift(trials: Trials, design: Design, effect: Effect) -> Drift | str:
    """Compare a day's own decoder with the day before's, or say why that cannot be done."""
    days = trials.groups("session")
    if days.max() == 0:
        return ONE_DAY
    shortest = int(np.bincount(days).min())
    count = max((n for n in drift.COUNTS if 3 * n <= shortest), default=1)

    def score(table: pd.DataFrame, method: str) -> Score:
        rows = table[table["method"] == method]
        accuracy = np.average(rows["balanced_accuracy"], weights=rows["n_balanced"])
        share = rows["n_test"].sum() / len(trials)
        return with_interval(accuracy, min(rows["n_balanced"].sum(), share * design.n_independent))

    try:
        matrix = drift.session_matrix(trials, decoder_for(effect, trials), progress=False)
        matrix = drift.same_and_previous(matrix)
        scores = {SAME: score(matrix, drift.SAME), PREVIOUS: score(matrix, drift.PREVIOUS)}
        gain = None
        if effect is not EVOKED:
            repair = drift.recovery(trials, [count], progress=False)
            scores[STALE] = score(repair, drift.UNREPAIRED)
            scores[RECENTRED] = score(repair, drift.BLENDED)
            gain = difference(scores[RECENTRED], scores[STALE])
    except ValueError as error:
        return f"The days hold too few trials. {error}"
    return Drift(scores, difference(scores[SAME], scores[PREVIOUS]), gain, count)


def pooled_drift(people: Sequence[Drift]) -> Drift:
    """The mean of several people's drift, with intervals over people."""
    names, gains = people[0].scores, [own.gain.mean for own in people if own.gain]
    return Drift(
        {name: mean_score([own.scores[name].accuracy for own in people]) for name in names},
        estimate([own.loss.mean for own in people]),
        estimate(gains) if gains else None,
        max(own.n_unlabelled for own in people),
    )
