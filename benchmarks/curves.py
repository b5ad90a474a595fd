"""A within-day learning curve from files, through `evaluate` and through MOABB's own evaluation."""

import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

import helpers
from benchmarks.harness import Case
from helpers.data.download import UnavailableError, data_folder
from helpers.data.physionet import PHYSIONET
from helpers.evaluation.splits import Budget, first_labels

BUDGETS: list[Budget] = [1, 2, 5, 10, "all"]


class FirstLabels(LeaveOneGroupOut):
    """The splits of `evaluate`, for MOABB: each run held out, at each budget."""

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Any, Any]]:
        for pool, test in super().split(X, y, groups):
            yield from ((first_labels(np.asarray(y), pool, budget), test) for budget in BUDGETS)


def our_curve(trials: helpers.Trials) -> np.ndarray:
    results = helpers.evaluate({"m": helpers.tangent_decoder()}, trials, BUDGETS, progress=False)
    return results.groupby("subject")["roc_auc"].mean().to_numpy()


def ours_from_files(subjects: list[int]) -> np.ndarray:
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, EEG_CACHE=empty):
        return our_curve(helpers.load_physionet(subjects))


def moabb_from_files(subjects: list[int]) -> np.ndarray:
    """With covariances computed once a person, our tolerance for their mean, and one thread."""
    import mne
    from moabb.datasets import PhysionetMI
    from moabb.evaluations import WithinSessionEvaluation
    from moabb.paradigms import LeftRightImagery
    from pyriemann.estimation import Covariances
    from pyriemann.geometry.mean import mean_riemann
    from pyriemann.tangentspace import TangentSpace

    space = TangentSpace(metric={"mean": partial(mean_riemann, tol=1.0), "map": "riemann"})
    once = make_pipeline(FunctionTransformer(Covariances("oas").transform))
    settings = {
        "MNE_DATASETS_EEGBCI_PATH": str(data_folder()),
        "MOABB_DOWNLOAD_PROVIDER": "upstream",
    }
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, settings),
        mne.use_log_level("error"),
        threadpool_limits(1),
    ):
        dataset = PhysionetMI()
        dataset.feet_runs, dataset.subject_list = [], subjects
        evaluation = WithinSessionEvaluation(
            LeftRightImagery(), [dataset], hdf5_path=folder, cv_class=FirstLabels, groups="run"
        )
        pipelines = {"m": make_pipeline(space, LogisticRegression())}
        results = evaluation.process(pipelines, postprocess_pipeline=once)
    return results["score"].groupby(results["subject"].astype(int)).mean().to_numpy()


def cases() -> Iterator[Case]:
    subjects = list(range(1, 21))
    try:
        PHYSIONET.files(subjects)
        yield Case(
            "Within-day learning curve, twenty people, from files",
            partial(ours_from_files, subjects),
            "MOABB's evaluation",
            partial(moabb_from_files, subjects),
            partial(np.allclose, atol=0.01),  # each person's mean AUC
            4,
        )
    except UnavailableError as error:
        print(f"The curve from files is not timed. {error}", file=sys.stderr)
    for people, per_run in [(80, 15), (4, 150)]:
        trials = helpers.simulate(people, trials_per_run=per_run, seed=22)
        yield Case(
            f"Learning curve, {people} people × {3 * per_run} trials", partial(our_curve, trials)
        )
