"""Choosing on some people and confirming on others, for the capstone."""

from itertools import combinations

import numpy as np
import pandas as pd

from helpers.data.grasp import GRASP, SUBJECTS
from helpers.data.physionet import PHYSIONET
from helpers.data.trials import Trials
from helpers.evaluation.metrics import balanced_accuracy
from helpers.evaluation.splits import Budget, person_splits
from helpers.methods.features import BANDS, log_bandpower

#: The people on whose scores `calibrate`'s and the networks' settings were chosen.
DEVELOPED_ON = {PHYSIONET.source: range(1, 11), GRASP.source: SUBJECTS[:5]}


def fresh_people(results: pd.DataFrame) -> pd.DataFrame:
    """The rows of people who had no part in any method's development. There may be none."""
    return results[~results["subject"].isin(DEVELOPED_ON.get(results["source"].iloc[0], ()))]


def search_pairs(trials: Trials, budget: Budget) -> pd.DataFrame:
    """Score a decoder for every pair of channels in every band, as a table of people by decoders.

    Each gives a trial the class whose mean log power is nearest, from the person's own labels. The
    scores are `evaluate`'s, worked out for all the decoders at once.
    """
    pairs = np.array([*combinations(range(len(trials.ch_names)), 2)])
    scores = {}
    for subject in trials.subjects:
        person, by_split = trials.person(subject), []
        power = log_bandpower(person.X, person.sfreq).reshape(len(person), -1, len(BANDS))
        for split in person_splits(person, [budget]):
            known, y = power[split.labelled], person.y[split.labelled]
            means = np.stack([known[y == k].mean(axis=0) for k in range(len(trials.classes))])
            distances = ((power[split.test] - means[:, None]) ** 2)[:, :, pairs].sum(axis=3)
            predicted = distances.argmin(axis=0).reshape(len(split.test), -1)
            by_split.append(balanced_accuracy(person.y[split.test], predicted.T))
        scores[subject] = np.mean(by_split, axis=0)
    names = [
        f"{first} and {second}, {low:g}-{high:g} Hz"
        for first, second in combinations(trials.ch_names, 2)
        for low, high in BANDS
    ]
    return pd.DataFrame.from_dict(scores, orient="index", columns=names)


def labels_to_match(own: pd.Series, target: float, tolerance: float = 0.02) -> str:
    """In words, the first budget of a curve of mean scores that ties with `target` or beats it."""
    enough = own.index[own >= target - tolerance]
    if not len(enough):
        return f"are still {100 * (target - own.iloc[-1]):.0f} points short with all of them"
    budget = "all of them" if enough[0] == "all" else f"{enough[0]} a class"
    return f"match that with {budget}"
