"""The permutation test against scikit-learn's: the same input, model and 1,000 shuffles."""

from collections.abc import Iterator

import numpy as np
from pyriemann.tangentspace import TangentSpace
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import LeaveOneGroupOut, permutation_test_score
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import helpers
from benchmarks.harness import Case
from helpers.methods.recentring import Centre

N_PERMUTATIONS = 1000


def _case(
    person: helpers.Trials, X: np.ndarray, model: BaseEstimator, name: str, target: float
) -> Case:
    y, runs = person.y, person.groups()

    def ours() -> np.ndarray:
        rng = np.random.RandomState(0)  # drawn as scikit-learn draws them: run after run
        by_run = [y[runs == run] for run in np.unique(runs)]
        shuffles = [np.hstack([*map(rng.permutation, by_run)]) for _ in range(N_PERMUTATIONS)]
        found = helpers.permutation_test(
            model, X, y, runs, shuffles=np.array(shuffles), scoring="accuracy"
        )
        return np.r_[found.score, found.null]

    @threadpool_limits.wrap(limits=1)  # as ours; the peer is quicker this way too
    def peer() -> np.ndarray:
        score, null, _ = permutation_test_score(
            model, X, y, groups=runs, cv=LeaveOneGroupOut(), n_permutations=N_PERMUTATIONS
        )
        return np.r_[score, null]

    def same(first: np.ndarray, second: np.ndarray) -> bool:
        # The peer's logistic regression stops short of the optimum, which can move a close call.
        changed = np.round(len(y) * np.abs(first - second)).sum()
        return changed <= (0 if "ridge" in name else 0.002 * len(y) * len(first))

    work = f"1,000 permutations, {name}, {' × '.join(map(str, X.shape))}"
    return Case(work, ours, "permutation_test_score", peer, same, target)


def cases() -> Iterator[Case]:
    """Both sides get covariances, or tangent vectors, that were computed once."""
    classifiers = [
        ("ridge", RidgeClassifier(), 100),
        ("logistic regression", LogisticRegression(), 10),
    ]
    small = helpers.simulate(1).pick(["C3", "Cz", "C4"])
    for name, classifier, target in classifiers:
        model = make_pipeline(TangentSpace(), classifier)
        yield _case(small, helpers.covariances(small.X), model, f"tangent space and {name}", target)

    # The hardest case: nothing is left to share but the classifier's own work.
    large = helpers.simulate(1, trials_per_run=50)
    covs = helpers.covariances(large.pick(helpers.region(large.ch_names, "motor")).X)
    vectors = Centre.of(covs).tangent_vectors(covs)
    for name, classifier, target in classifiers:
        yield _case(large, vectors, classifier, f"{name} on tangent vectors", target)
