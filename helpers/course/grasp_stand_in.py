"""The simulator's trials in the shape of the grasp recordings, for lessons that lack those."""

from dataclasses import replace

import numpy as np

from helpers.data.grasp import GRASP, IMAGINED_RUNS, SUBJECTS
from helpers.data.simulation import simulate
from helpers.data.trials import Span, Trials


def simulate_grasp(band: Span | None, window: Span) -> Trials:
    """Ten simulated people with the grasp's channels, rate, runs, class names and subject numbers.

    The simulator knows only left and right, so "grasp" is the right hand and "rest" the left.
    """
    trials = simulate(
        len(SUBJECTS),
        seed=1,  # other people than those who stand in for PhysioNet's
        n_runs=len(IMAGINED_RUNS),
        trials_per_run=40,
        band=band,
        window=window,
        paired_cues=False,
        like=GRASP,
    )
    subjects = np.array(SUBJECTS)[trials.metadata["subject"] - 1]
    return replace(trials, classes=GRASP.classes, metadata=trials.metadata.assign(subject=subjects))
