"""Shuffles of the labels, and which one makes a fair test, judged from their order alone.

EEG drifts, and neighbouring trials resemble each other. Labels that come in stretches, or whose
mix changes with time, line up with that drift better than freely shuffled labels do, and a plain
permutation test then finds classes in noise. So the shuffles are tried from the freest down, and
the first is used among whose orders the real one is unremarkable. If none is, nothing can tell
class from time.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

REMARKABLE = 0.1
REMARKABLE_IN_SETS = 0.005  # complete sets do not arise by luck, so only a fixed order is in doubt
N_PROBES = 500
NEIGHBOURS = 4  # trials or stretches of each class in a local shuffle


@dataclass(frozen=True)
class Shuffle:
    """Reorder the `units` within each of the `groups`. Both give each trial a number.

    `in_sets` says that each group is a set of cues that holds one of each class.
    """

    description: str
    groups: np.ndarray
    units: np.ndarray
    in_sets: bool = False

    def __getitem__(self, keep: np.ndarray) -> Shuffle:
        return replace(self, groups=self.groups[keep], units=self.units[keep])

    def draw(
        self, y: np.ndarray, n: int, random_state: int | np.random.Generator = 0
    ) -> np.ndarray:
        """`n` shuffles of the labels, shape (n, trials)."""
        if n < 1:
            raise ValueError(f"The number of permutations must be at least 1, got {n}.")
        keys = np.random.default_rng(random_state).random((n, self.units.max() + 1))
        shuffled = y[np.argsort(self.groups + keys[:, self.units], axis=1, kind="stable")]
        return shuffled[:, np.argsort(self.groups, kind="stable").argsort()]


def shuffle_within(y: ArrayLike, groups: ArrayLike, n: int, random_state: int = 0) -> np.ndarray:
    """`n` shuffles of `y` in which no label leaves its group, shape (n, trials)."""
    labels, groups = np.asarray(y), np.asarray(groups)
    if labels.ndim != 1 or groups.shape != labels.shape:
        raise ValueError(f"Expected one group for each label, got {groups.shape}, {labels.shape}.")
    codes = np.unique(groups, return_inverse=True)[1]
    if pd.Series(labels).groupby(codes).nunique().max() < 2:
        raise ValueError(
            "Every run or group holds one class only, so shuffling within them changes nothing "
            "and class cannot be told from run."
        )
    return Shuffle("within groups", codes, np.arange(len(labels))).draw(labels, n, random_state)


def fair_shuffles(y: np.ndarray, runs: np.ndarray, n: int, random_state: int = 0) -> np.ndarray:
    """`n` orders of the labels from `choose_shuffle`, shape (n, trials)."""
    by_run = np.argsort(runs, kind="stable")
    classes, codes = np.unique(y[by_run], return_inverse=True)
    shuffle = choose_shuffle(codes, np.unique(runs[by_run], return_inverse=True)[1])
    if shuffle is None:
        raise ValueError(
            "No shuffle is fair to these labels: they are too few or follow time too closely, as "
            "when every run holds one class. If they were randomised, pass the groups as `within`."
        )
    return classes[shuffle.draw(codes, n, random_state)][:, by_run.argsort()]


def choose_shuffle(y: np.ndarray, runs: np.ndarray) -> Shuffle | None:
    """The shuffle for labels `y` in consecutive `runs`, or None if no shuffle is fair."""
    n_classes, trials = y.max() + 1, np.arange(len(y))
    stretches = number_changes(y, runs)
    near = NEIGHBOURS * n_classes
    candidates = [
        Shuffle("within runs", runs, trials),
        Shuffle(f"among {near} neighbouring trials", _windows(trials, runs, near), trials),
        Shuffle("in whole stretches of one class, within runs", runs, stretches),
        Shuffle(
            f"in whole stretches of one class, among {near // 2} neighbouring stretches",
            _windows(stretches, runs, near // 2),
            stretches,
        ),
    ]
    if (sets := cue_pairs(y, runs)) is not None:
        name = "pairs" if n_classes == 2 else f"sets of {n_classes}"
        candidates.insert(0, Shuffle(f"within the {name} in which cues came", sets, trials, True))
    for shuffle in candidates:
        # The seed is fixed, so that the choice follows from the design and cannot be redrawn.
        probes = shuffle.draw(y, N_PROBES, random_state=0)
        # Swapping the classes' names leaves the accuracy as it is, so those orders count as one.
        enough = len(np.unique(probes, axis=0)) >= min(40 * math.factorial(n_classes), N_PROBES / 2)
        likeness = _likeness_to_drift(np.vstack([y, probes]), runs)
        as_extreme = np.mean(likeness[1:] >= likeness[0] - 1e-9, axis=0).min()
        if enough and as_extreme > (REMARKABLE_IN_SETS if shuffle.in_sets else REMARKABLE):
            return shuffle
    return None


def cue_pairs(y: ArrayLike, runs: ArrayLike) -> np.ndarray | None:
    """Number each trial's pair if the cues came in shuffled pairs, and give None if they did not.

    A pair is two neighbouring trials, one of each class, counted from the start of the run; with
    more classes it is a set of one of each. Cues that merely alternate are not shuffled pairs.
    `y` and `runs` have shape (trials,) and are in time order.
    """
    cues = pd.DataFrame({"y": np.asarray(y), "run": np.asarray(runs)})
    position, n_classes = cues.groupby("run").cumcount(), cues["y"].nunique()
    cues["pair"] = cues.groupby(["run", position // n_classes], sort=False).ngroup()
    one_of_each = not cues.duplicated(["pair", "y"]).any()
    order_varies = cues.groupby(["run", position % n_classes])["y"].nunique().max() > 1
    return cues["pair"].to_numpy() if one_of_each and order_varies else None


def _likeness_to_drift(orders: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """How well each of `orders` (n, trials) follows three kinds of drift, shape (n, 3).

    They are: from one trial to the next, slow within a run, and slow and alike in every run.
    """
    repeats = np.sum((orders[:, 1:] == orders[:, :-1]) & (runs[1:] == runs[:-1]), axis=1)
    cycles, waves = np.arange(1, 7), []
    for run in np.unique(runs):
        labels = orders[:, runs == run]
        time = (np.arange(labels.shape[1]) + 0.5) / labels.shape[1]
        basis = np.cos(np.pi * time[:, None] * cycles) / cycles  # a random walk's spectrum
        waves.append([(labels == k) @ basis for k in range(orders.max() + 1)])
    own = np.sum(np.square(waves), axis=(0, 1, 3))
    shared = np.sum(np.square(np.sum(waves, axis=0)), axis=(0, 2))
    return np.column_stack([repeats, own, shared])


def number_changes(*keys: np.ndarray) -> np.ndarray:
    """Number the trials, moving on wherever one of the `keys` changes."""
    return np.r_[0, np.cumsum(np.any(np.diff(keys) != 0, axis=0))]


def _windows(units: np.ndarray, runs: np.ndarray, size: int) -> np.ndarray:
    """Number consecutive windows of `size` units, starting afresh in each run."""
    return number_changes((units - units[np.searchsorted(runs, runs)]) // size, runs)
