"""Every call and import path that the first release's README and docs showed."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator

import helpers

NAMES = {
    "helpers": "Trials load_physionet load_moabb simulate region log_bandpower covariances "
    "bandpower_decoder tangent_decoder BorrowedTangentSpace build_eegnet calibrate evaluate "
    "per_person person_scores estimate paired_difference permutation_test run_controls "
    "start_lesson say plots colours show explore",
    "helpers.methods.eegnet": "fine_tune penultimate_features",
    "helpers.methods.eegnet_input": "shrink",
    "helpers.methods.eegnet_transfer": "EEGNetTransfer",
    "helpers.presentation.style": "colours",
    "helpers.exercises.lesson01": "",
    "helpers.report": "make_report",
}


@pytest.fixture(scope="module")
def trials():
    return helpers.simulate(3)


@pytest.mark.parametrize("path", NAMES)
def test_names_import(path):
    module = importlib.import_module(path)
    assert [name for name in NAMES[path].split() if not hasattr(module, name)] == []


def test_the_first_example_and_its_summaries(trials):
    methods = {
        "Own": helpers.tangent_decoder(),
        "Borrowed": helpers.BorrowedTangentSpace(mirror=True),
    }
    results = helpers.evaluate(methods, trials, budgets=[0, 2, 5, "all"])
    assert "3 people" in helpers.say.difference(results, "Borrowed", "Own", budget=5)
    assert len(results) == 3 * 3 * (3 + 4)
    people = helpers.per_person(results)
    assert len(people) == 3 * (3 + 4) and people["accuracy"].between(0, 1).all()
    own, borrowed = (helpers.person_scores(results, name, 5) for name in methods)
    mean, low, high, n = helpers.paired_difference(borrowed, own)
    assert low < mean < high and n == 3
    assert mean == pytest.approx(helpers.estimate(borrowed).mean - helpers.estimate(own).mean)


def test_a_method_with_takes_pretrain_and_probabilities_alone(trials):
    class Mine(BaseEstimator):
        takes = ("labelled", "unlabelled")

        def pretrain(self, others):
            assert isinstance(others, helpers.Trials) and len(others.subjects) == 2
            self.fits = 0

        def fit(self, X, y, unlabelled):
            self.fits += 1
            assert self.fits == 1 and len(X) + len(unlabelled) == 30

        def predict_proba(self, X):
            return np.tile([0.2, 0.8], (len(X), 1))

    for settings in ({}, {"resume": True}, {"n_jobs": 2}):
        results = helpers.evaluate({"Mine": Mine()}, trials, [0, 5], **settings)
        assert results["accuracy"].mean() == pytest.approx(trials.y.mean())


def test_trials_and_features(trials):
    small = trials.person(1).pick(helpers.region(trials.ch_names, "motor")).crop(1, 3)[[0, 1, 2]]
    again = helpers.Trials.from_epochs(small.to_epochs())
    assert again.X.shape == (3, 21, 321) and again.source == "simulated"
    assert helpers.log_bandpower(small.X, small.sfreq).shape == (3, 42)
    assert helpers.covariances(small.X).shape == (3, 21, 21)
    dials = helpers.simulate(1, 2, seed=1, effect=0, drift=2, eye_movement=0)
    assert dials.metadata["session"].nunique() == 2


def test_calibrate(trials):
    others, person = trials[trials.metadata["subject"] != 3], trials.person(3)
    for labelled in (person[[]], person[:10]):
        decoder = helpers.calibrate(others, labelled, person.X[10:30])
        assert set(decoder.predict(person.X[30:])) <= {0, 1}
    assert helpers.calibrate(others, person[[]]).predict(person.X).shape == (45,)


def test_eegnet(trials):
    from helpers.methods.eegnet import fine_tune, penultimate_features

    others, new = trials[trials.metadata["subject"] != 3], trials.person(3)
    net = helpers.build_eegnet(64, 481, epochs=1).fit(others.X, others.y)
    tuned = fine_tune(net, new.X[:10], new.y[:10], steps=2)
    assert len(penultimate_features(tuned, new.X[30:])) == 15
    assert "conv_temporal.weight" in net.module_.state_dict()


@pytest.mark.parametrize("regime", ["full", "head", "features", "zero-shot", "scratch"])
def test_eegnet_transfer(trials, regime):
    from helpers.methods.eegnet_input import shrink
    from helpers.methods.eegnet_transfer import EEGNetTransfer

    method = EEGNetTransfer(
        regime,
        steps=2,
        pretrain_steps=2,
        augment=("time shift", "channel dropout", "noise", "mirror"),
        pretrain_augment=("mirror", "time shift"),
        align=regime != "head",
        random_state=1,
    )
    results = helpers.evaluate({"EEGNet": method}, shrink(trials).crop(1, 3), [0, 5])
    assert 0 < results.groupby("budget")["accuracy"].mean()[5] < 1


def test_make_report(trials, tmp_path):
    from helpers.report import make_report

    assert "chance" in make_report(trials.person(1), out=tmp_path / "mine").verdict
    assert {"report.html", "results.csv"} <= {
        path.name for path in Path(tmp_path / "mine").iterdir()
    }
