"""Transfer to each new person in turn, and `calibrate`'s own fit and prediction."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import helpers
from benchmarks.harness import Case
from helpers.evaluation.splits import person_splits

BUDGETS: list[int | str] = [2, 5, "all"]


def our_sweep(trials: helpers.Trials, method: helpers.BorrowedTangentSpace, budgets: list) -> float:
    results = helpers.evaluate({"ours": method}, trials, budgets, n_jobs=1, progress=False)
    return results["balanced_accuracy"].mean()


@threadpool_limits.wrap(limits=1)  # as in `evaluate`; the peer is quicker this way too
def pyriemann_sweep(trials: helpers.Trials, budgets: list) -> float:
    """Covariances are computed once, and every mean is the Euclidean one, which needs no search."""
    from pyriemann.estimation import Covariances
    from pyriemann.tangentspace import TangentSpace
    from pyriemann.transfer import TLCenter, TLClassifier, encode_domains

    covs, people = Covariances("oas").transform(trials.X.astype(float)), trials.groups("subject")
    _, encoded = encode_domains(covs, trials.y, people.astype(str))
    scores = []
    for person in np.unique(people):
        own, others = np.flatnonzero(people == person), np.flatnonzero(people != person)
        for split in person_splits(trials[own], budgets):
            known, test = np.append(others, own[split.pool]), own[split.test]
            centre = TLCenter(str(person), metric="euclid")
            centred = centre.fit_transform(covs[known], encoded[known])
            labelled = ~np.isin(known, own[split.unlabelled])
            space = TangentSpace(metric={"mean": "euclid", "map": "riemann"})
            model = TLClassifier(str(person), make_pipeline(space, LogisticRegression(C=0.05)))
            model.fit(centred[labelled], encoded[known][labelled])
            predicted = model.predict(centre.transform(covs[test])).astype(int)
            scores.append(balanced_accuracy_score(trials.y[test], predicted))
    return float(np.mean(scores))


def about_as_accurate(ours: float, theirs: float) -> bool:
    """The classifiers differ, so the answers cannot be equal; speed must not cost accuracy."""
    return bool(ours > theirs - 0.02 and theirs > 0.55)


def cases() -> Iterator[Case]:
    trials = helpers.simulate(20, seed=22)
    motor = trials.pick(helpers.region(trials.ch_names, "motor"))
    for montage, budgets in [(motor, BUDGETS), (trials, BUDGETS[1:2])]:  # the peer is slow on 64
        method = helpers.BorrowedTangentSpace(montage.ch_names, mirror=False)
        yield Case(
            f"Transfer to each of 20 people, {len(montage.ch_names)} channels",
            partial(our_sweep, montage, method, budgets),
            "pyRiemann's transfer pipeline",
            partial(pyriemann_sweep, montage, budgets),
            about_as_accurate,
            10,
        )
    others, new = trials[trials.metadata["subject"] > 1], trials.person(1)
    fit = partial(helpers.calibrate, others, new[:10], new.X[10:30])
    yield Case("`calibrate`, 20 people, 64 channels", fit, target=1)
    yield Case("`calibrate`, predicting one trial", partial(fit().predict, new.X[-1:]), target=1e-3)
    for n_people in (10, 80):
        crowd = helpers.simulate(n_people, seed=22)
        sweep = partial(our_sweep, crowd, helpers.PriorDecoder(), BUDGETS)
        yield Case(f"Transfer to each of {n_people} people by `calibrate`, 64 channels", sweep)
