"""Transfer on people whose truth is known: one rhythm a class, behind each person's own gains."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.linalg import fractional_matrix_power
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import helpers
from helpers import Trials, evaluate
from helpers.course import seeds
from helpers.methods.eegnet_input import align_people, shrink
from helpers.methods.eegnet_transfer import REGIMES, EEGNetTransfer
from helpers.methods.training import weights_of

NAMES = ["Oz", "C4", "Cz", "C3", "CP3", "CP4"]
QUICK = {"pretrain_steps": 100}


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    subject, run, k = np.indices((3, 2, 16)).reshape(3, -1)
    y = k % 2
    X = rng.normal(size=(len(y), len(NAMES), 320))
    rhythm = 2 * np.sin(2 * np.pi * 10 * np.arange(320) / 160 + rng.uniform(0, 7, (len(y), 1)))
    X[np.arange(len(y)), np.where(y, NAMES.index("C4"), NAMES.index("C3"))] += rhythm
    gains = np.full((3, len(NAMES), 1), 10.0)
    gains[0, NAMES.index("C3")] = 100  # without alignment, every trial of theirs looks like class 0
    metadata = pd.DataFrame({"subject": subject, "session": 1, "run": run})
    return Trials(gains[subject] * X, y, ["left", "right"], metadata, NAMES, 160, "simulated")


@pytest.fixture(scope="module")
def others(people):
    return people[people.metadata["subject"] != 0]


def same_weights(first, second):
    return all(np.array_equal(first[name], second[name]) for name in first)


@pytest.mark.parametrize("sfreq", [128, 160, 250])
def test_shrink_keeps_the_band_and_does_not_alias(people, sfreq):
    times = np.arange(2 * sfreq) / sfreq
    wave = np.sin(2 * np.pi * 20 * times) + np.sin(2 * np.pi * 60 * times + 1)
    small = shrink(replace(people[:1], X=np.tile(wave, (1, 6, 1)), sfreq=sfreq, band=None))
    assert small.ch_names == NAMES[1:]
    expected = np.sin(2 * np.pi * 20 * small.times)
    np.testing.assert_allclose(small.X[0, 0, 20:-20], expected[20:-20], atol=0.02)
    np.testing.assert_array_equal(shrink(small).X, small.X)


def test_alignment_whitens_each_person_by_their_own_covariance(others):
    aligned = align_people(others)
    for subject in others.subjects:
        X = others.person(subject).X
        root = fractional_matrix_power(np.mean([np.cov(trial) for trial in X], axis=0), -0.5)
        np.testing.assert_allclose(aligned.person(subject).X, root @ X, atol=0.25)


def test_every_regime_learns_and_takes_only_what_it_declares(people):
    methods = {regime: EEGNetTransfer(regime, **QUICK) for regime in REGIMES}
    results = evaluate(methods, people, [0, "all"], subjects=[0], progress=False)
    assert (results.groupby(["method", "budget"])["accuracy"].mean() > 0.85).all()
    assert set(results.loc[results["budget"] == 0, "method"]) == {"zero-shot", "head", "full"}
    assert results.loc[results["method"] == "zero-shot", "n_labelled"].max() == 0


def test_alignment_is_what_rescues_a_person_with_other_gains(people):
    methods = {str(on): EEGNetTransfer("zero-shot", align=on, **QUICK) for on in (True, False)}
    results = evaluate(methods, people, [0], subjects=[0], progress=False).set_index("method")
    assert results.loc["True", "accuracy"].mean() > results.loc["False", "accuracy"].mean() + 0.3
    assert set(results.loc["False", "takes"]) == {"nothing"}


def test_fitting_again_starts_from_the_checkpoint_again(people, others):
    new = people.person(0)
    model = EEGNetTransfer(augment=["noise", "mirror"], **QUICK).pretrain(others)
    checkpoint, fresh = weights_of(model.to_module()), copy.deepcopy(model)
    model.fit(new.X[:6], 1 - new.y[:6])
    assert not same_weights(checkpoint, model.weights_)
    assert same_weights(checkpoint, weights_of(clone(model).to_module()))
    for X, y in [(new.X[6:12], new.y[6:12]), (new.X[:0], new.y[:0])]:
        expected = copy.deepcopy(fresh).fit(X, y).predict_proba(new.X)
        np.testing.assert_array_equal(model.fit(X, y).predict_proba(new.X), expected)


def test_from_scratch_learns_nothing_from_the_others(people, others):
    new, spoilt = people.person(0), replace(others, X=others.X[:, ::-1] * 3, y=1 - others.y)
    first, second = (
        EEGNetTransfer("scratch").pretrain(source).fit(new.X[:4], new.y[:4]).predict_proba(new.X)
        for source in (others, spoilt)
    )
    np.testing.assert_array_equal(first, second)


def test_checkpoints_are_shared_by_regimes_and_keyed_by_data_settings_and_seed(
    others, tmp_path, monkeypatch
):
    monkeypatch.setenv("EEG_CACHE", str(tmp_path))

    def n_checkpoints(trials=others, **settings):
        EEGNetTransfer(**{"pretrain_steps": 1} | settings).pretrain(trials)
        return len(list(tmp_path.rglob("*.npz")))

    assert n_checkpoints() == n_checkpoints(shrink(others), regime="head", steps=3) == 1
    changes = [
        {"trials": replace(others, y=1 - others.y)},
        {"trials": replace(others, X=others.X + 1)},
        {"pretrain_steps": 2},
        {"pretrain_augment": ()},
        {"align": False},
        {"channels": ["C3", "C4"]},
        {"random_state": 1},
    ]
    assert [n_checkpoints(**change) for change in changes] == list(range(2, 9))


def test_bad_input_is_named(others):
    X, y = others.X[:4], others.y[:4]
    with pytest.raises(ValueError, match="regime must be"):
        EEGNetTransfer("frozen").pretrain(others)
    with pytest.raises(ValueError, match="pretrain"):
        EEGNetTransfer().fit(X, y)
    with pytest.raises(ValueError, match="two or more channels"):
        EEGNetTransfer(channels="eyes").pretrain(others)
    model = EEGNetTransfer("scratch").pretrain(others)
    with pytest.raises(NotFittedError):
        model.predict(X)
    with pytest.raises(ValueError, match="or more, got 0.2"):
        EEGNetTransfer().pretrain(others.crop(0, 0.2))
    with pytest.raises(ValueError, match="4 trials, but y has 3"):
        model.fit(X, y[:3])
    for n in (0, 1):
        with pytest.raises(ValueError, match="labelled trials of each"):
            model.fit(X[:n], y[:n])
    with pytest.raises(ValueError, match="other people's shape"):
        model.fit(X[:, 1:], y)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(X, y).predict(X * np.nan)


@pytest.mark.parametrize(
    ("classes", "applies"), [(("left", "right"), True), (("hands", "feet"), False)]
)
def test_the_default_mirror_applies_only_where_classes_have_sides(others, classes, applies):
    methods = (EEGNetTransfer(pretrain_steps=2, pretrain_augment=by) for by in (["mirror"], []))
    named = replace(others, classes=classes)
    assert same_weights(*(weights_of(m.pretrain(named).to_module()) for m in methods)) != applies


def test_defaults_decode_the_grasp_from_other_people_alone(grasp):
    assert shrink(grasp).ch_names == grasp.ch_names
    method = {"net": EEGNetTransfer("zero-shot")}
    results = evaluate(method, grasp, [0], people_folds=2, progress=False)
    assert helpers.estimate(helpers.person_scores(results, "net", 0)).low > 0.55


@pytest.mark.parametrize(
    "settings", [{"regime": regime} for regime in REGIMES] + [{"augment": ["time shift", "noise"]}]
)
def test_fitting_together_gives_what_fitting_alone_gives(people, others, settings):
    new, model = people.person(0), EEGNetTransfer(steps=5, **settings, **QUICK).pretrain(others)
    X, y = np.tile(new.X, (2, 1, 1)), np.tile(new.y, 2)
    parts = [(0, 4), (4, 8), (0, 50), (2, 4), (0, 32), (9, 41), (5, 37), (0, 2 * model.min_labels)]
    calls = [{"X": X[a:b], "y": y[a:b], "unlabelled": X[b : b + 9]} for a, b in parts]
    for call, together in zip(calls, model.fit_many(calls), strict=True):
        alone = clone(model).fit(**call)
        np.testing.assert_allclose(together.predict_proba(X), alone.predict_proba(X), atol=1e-3)


def test_it_works_in_scikit_learn_and_keeps_the_callers_labels(people, others):
    new, model = people.person(0), EEGNetTransfer(steps=3, **QUICK).pretrain(others)
    assert cross_val_score(model, new.X, new.y, cv=2).min() > 0.8
    search = GridSearchCV(model, {"regime": ["head", "features"]}, cv=2).fit(new.X, new.y + 1)
    assert search.classes_.tolist() == [1, 2] and search.score(new.X, new.y + 1) > 0.8
    names = np.array(new.classes)[new.y]
    assert pickle.loads(pickle.dumps(model.fit(new.X, names))).score(new.X, names) > 0.8


def test_a_window_may_be_a_sample_or_two_off_but_no_more(people, others):
    new, model = people.person(0), EEGNetTransfer("zero-shot", **QUICK).pretrain(others)
    for X in (new.X[..., :-2], np.pad(new.X, [(0, 0), (0, 0), (0, 2)])):
        assert model.fit(X, new.y).score(X, new.y) > 0.85
    with pytest.raises(ValueError, match="other people's shape"):
        model.predict(new.X[..., :-10])


def test_its_module_gives_its_probabilities(people, others):
    new = people.person(0)
    model = EEGNetTransfer(**QUICK).pretrain(others).fit(new.X[:6], new.y[:6])
    logits = model.to_module()(torch.tensor(model.prepare(new.X))).detach()
    np.testing.assert_allclose(logits.softmax(1), model.predict_proba(new.X), atol=1e-5)


def test_a_score_over_seeds_is_the_mean_of_each_seeds(people):
    def network(seed=0):
        return EEGNetTransfer("scratch", steps=1, random_state=seed)

    def scores(results):
        return helpers.person_scores(results, "net", 1).to_numpy()

    apart = [scores(evaluate({"net": network(k)}, people, [1], progress=False)) for k in (0, 1)]
    together = seeds.evaluate({"net": network()}, people, [1], seeds=2, progress=False)
    assert not np.allclose(*apart)
    np.testing.assert_allclose(scores(together), np.mean(apart, axis=0))
