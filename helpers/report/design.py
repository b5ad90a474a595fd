"""`Design`: how one person's trials are split and shuffled, settled before any is decoded."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from helpers.data.trials import Trials
from helpers.evaluation.control_views import UnsupportedError
from helpers.evaluation.shuffles import Shuffle, choose_shuffle, number_changes
from helpers.evaluation.splits import contiguous_blocks
from helpers.report.reading.refusal import InputError, listing

MIN_TRIALS = 5  # of each class
MAX_FOLDS = 10


@dataclass(frozen=True)
class Design:
    """The split and the shuffle.

    Attributes
    ----------
    used : ndarray of int
        Positions of the person's trials that are used. `y` and `folds` cover only these.
    folds : ndarray of int
        The run or block in which each trial is held out.
    shuffle : Shuffle or None
        None where no permutation test would be fair.
    n_independent : float
        Roughly how many balanced, independent trials would carry the same evidence.
    n_overlapping : int
        Trials whose window begins before the last one's ends.
    """

    used: np.ndarray
    y: np.ndarray
    folds: np.ndarray
    fold_name: str
    shuffle: Shuffle | None
    n_independent: float
    n_overlapping: int

    @property
    def scorable(self) -> bool:
        """Whether every class is left to train on, whichever fold is held out."""
        return _is_scorable(self.y, self.folds)

    def folded(self, trials: Trials) -> Trials:
        """The used `trials`, with the folds as the runs of one day."""
        used = trials if len(self.used) == len(trials) else trials[self.used]
        return replace(used, metadata=used.metadata.assign(session=1, run=self.folds + 1))

    def only(self, sound: np.ndarray) -> Design:
        """The design for those of the person's trials that the mask `sound` marks."""
        narrowed = self._keep(sound[self.used])
        if not narrowed._can_stand_in_for(self):
            raise UnsupportedError("Too few trials have sound data at that time.")
        return narrowed

    def at_most(self, n_trials: float) -> Design:
        """The design for the first trials of each fold, unless a rare class needs them all."""
        if len(self.y) <= n_trials:
            return self
        order = np.argsort(self.folds, kind="stable")
        place = np.argsort(order) - np.searchsorted(self.folds[order], self.folds)
        narrowed = self._keep(place < np.bincount(self.folds)[self.folds] * n_trials / len(self.y))
        return narrowed if narrowed._can_stand_in_for(self) else self

    def on_its_own(self) -> Design:
        """The design for trials that are `folded` already."""
        return replace(self, used=np.arange(len(self.used)))

    def _keep(self, keep: np.ndarray) -> Design:
        return replace(
            self,
            used=self.used[keep],
            y=self.y[keep],
            folds=self.folds[keep],
            shuffle=None if self.shuffle is None else self.shuffle[keep],
            n_independent=max(1, self.n_independent * keep.mean()),
        )

    def _can_stand_in_for(self, whole: Design) -> bool:
        counts = np.bincount(self.y, minlength=whole.y.max() + 1)
        return bool(counts.min() >= MIN_TRIALS) and self.scorable


def make_design(trials: Trials) -> Design:
    """Plan the analysis from the labels and the onsets, without a look at the signal."""
    _check_counts(trials.y, trials)
    y, runs = trials.y, number_changes(trials.groups())
    shuffle = choose_shuffle(y, runs)
    n_runs = trials.groups().max() + 1
    folds = trials.groups() * min(n_runs, MAX_FOLDS) // n_runs
    fold_name = "run" if n_runs <= MAX_FOLDS else "group of runs"
    if not _is_scorable(y, folds):
        # What is shuffled together stays together, or a part of it would give the rest away.
        whole = number_changes(y, runs)
        if shuffle is not None:
            whole = shuffle.groups if shuffle.in_sets else shuffle.units
        folds = contiguous_blocks(whole)
        fold_name = "contiguous block"
    if not _is_scorable(y, folds):  # a class lies in one stretch: score it, but test nothing
        folds, shuffle = contiguous_blocks(np.arange(len(y))), None

    # Shifting each run far from the others keeps windows of different runs from overlapping.
    onsets = trials.metadata["onset"].to_numpy(float) + 1e7 * runs
    length = trials.times[-1] - trials.times[0] - 1.5 / trials.sfreq
    first_of_fold = np.searchsorted(np.maximum.accumulate(folds), folds)
    keep = ~(onsets < np.r_[-np.inf, onsets + length][first_of_fold])
    _check_counts(y[keep], trials)

    units = number_changes(y, runs)[keep] if shuffle is None else shuffle.units[keep]
    shares = np.bincount(y[keep]) / keep.sum()
    balanced = keep.sum() * len(shares) ** 2 / np.sum(1 / shares)  # all, if the classes are equal
    return Design(
        used=np.flatnonzero(keep),
        y=y[keep],
        folds=folds[keep],
        fold_name=fold_name,
        shuffle=shuffle[keep] if shuffle and _is_scorable(y[keep], folds[keep]) else None,
        n_independent=round(min(_count_apart(onsets[keep], length), len(set(units)), balanced)),
        n_overlapping=int(np.sum(np.diff(onsets) < length)),
    )


def _check_counts(y: np.ndarray, trials: Trials) -> None:
    counts = np.bincount(y, minlength=len(trials.classes))
    if counts.min() < MIN_TRIALS:
        have = [f"{n} of {name!r}" for n, name in zip(counts, trials.classes, strict=True)]
        advice = " The rest overlap another block: shorten --window." * (len(y) < len(trials))
        raise InputError(
            f"Too few trials: each class needs {MIN_TRIALS} usable ones, and there are "
            f"{listing(have)}.{advice}"
        )


def _is_scorable(y: np.ndarray, folds: np.ndarray) -> bool:
    return all(set(y[folds != fold]) == set(y) for fold in np.unique(folds))


def _count_apart(onsets: np.ndarray, length: float) -> int:
    """The most windows that can be had without overlap; all of them where onsets are unknown."""
    count, free_from = 0, -np.inf
    for onset in onsets:
        if not onset < free_from:
            count, free_from = count + 1, onset + length
    return count
