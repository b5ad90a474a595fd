"""The course's networks: favourable cases, equal steps, and the cache."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from power_people import LATERAL, jitter, people
from scipy.stats import entropy
from sklearn.base import clone
from sklearn.neighbors import NearestCentroid
from torch.optim.optimizer import register_optimizer_step_post_hook

import helpers
from helpers.course.consistency import Consistency, disagreement
from helpers.course.meta import LongerPretraining, Prototypical, Reptile
from helpers.course.pretext import PretextEEGNet
from helpers.methods.eegnet_transfer import EEGNetTransfer
from helpers.methods.training import weights_of

# Every second person shows the effect the other way round, so that pooling cancels it.
CONTRARY, MORE_CONTRARY = (
    people(lambda rng, sign, k: (-1) ** k * sign * LATERAL / 2 + jitter(rng, sign, 0.1), n, 16, n)
    for n in (12, 6)
)
OTHERS, NEW = CONTRARY[32:128], CONTRARY.person(0)
QUICK = {"pretrain_steps": 3, "meta_steps": 20}


def gain(method, control, new, others, budget):
    """The paired difference over the `new` people, who all borrow from the `others`."""
    others = replace(others, metadata=others.metadata.assign(subject=others.metadata.subject + 99))
    methods = {"method": method, "control": control}
    results = helpers.evaluate(methods, new, [budget], sources=others, progress=False)
    return helpers.paired_difference(*(helpers.person_scores(results, m, budget) for m in methods))


@pytest.fixture
def adam_steps(monkeypatch, tmp_path):
    """Counts Adam steps, from an empty cache."""
    monkeypatch.setenv("EEG_CACHE", str(tmp_path))
    steps = []
    hook = register_optimizer_step_post_hook(lambda *_: steps.append(1))
    yield steps
    hook.remove()


@pytest.mark.parametrize("method", [Prototypical, Reptile])
def test_meta_learning_beats_pooling_where_people_disagree(method):
    equal = {"pretrain_steps": 0, "meta_steps": 200, "steps": 10, "lr": 0.01}
    assert gain(method(**equal), LongerPretraining(**equal), CONTRARY, MORE_CONTRARY, 5).low > 0


def test_the_pretext_beats_random_weights_where_the_hand_is_what_lasts_through_a_trial():
    new, others = (
        people(lambda rng, sign, _: sign * LATERAL / 4 + jitter(rng, sign, 0.03), 4, 16, seed)
        for seed in (0, 1)
    )
    assert gain(PretextEEGNet(150), PretextEEGNet(0), new, others, 2).low > 0.1


def test_the_pretext_reads_no_labels():
    first, second = (
        weights_of(PretextEEGNet(5).pretrain(replace(OTHERS, y=y)).to_module())
        for y in (OTHERS.y, np.sort(OTHERS.y))
    )
    assert all(np.array_equal(first[name], second[name]) for name in first)


def test_each_method_reuses_the_checkpoint_takes_equal_steps_and_caches_its_own(adam_steps):
    EEGNetTransfer(pretrain_steps=3).pretrain(OTHERS)
    for method in (LongerPretraining, Prototypical, Reptile):
        adam_steps.clear()
        method(**QUICK).pretrain(OTHERS)
        method(**QUICK).pretrain(OTHERS)
        assert len(adam_steps) == 20
    Reptile(**QUICK, lr=0.01).pretrain(OTHERS)
    assert len(adam_steps) == 40


def test_editing_meta_train_retires_its_checkpoint_alone(adam_steps, monkeypatch):
    Reptile(**QUICK).pretrain(OTHERS)
    monkeypatch.setattr(Reptile, "meta_train", Prototypical.meta_train)
    adam_steps.clear()
    Reptile(**QUICK).pretrain(OTHERS)
    assert len(adam_steps) == 20


def test_disagreement_is_the_kl_divergence_from_a_fixed_target():
    clean, changed = torch.randn(2, 5, 3, generator=torch.Generator().manual_seed(0))
    expected = entropy(clean.softmax(1), changed.softmax(1), axis=1)
    found = disagreement(clean.requires_grad_(), changed)
    np.testing.assert_allclose(found, expected, atol=1e-6)
    assert not found.requires_grad


def test_consistency_unlearns_a_shortcut_that_augmentation_disturbs():
    def with_wave(seed, agrees):
        trials = people(
            lambda rng, sign, _: sign * LATERAL / 3 + jitter(rng, sign, 0.05), seed=seed
        )
        signs = np.where(agrees, 1, -1) * (2 * trials.y - 1)
        X = trials.X.copy()
        X[:, 2:] += 1.5 * signs[:, None, None] * np.sin(2 * np.pi * 4 * trials.times)
        return replace(trials, X=X)

    # The wave gives the class away in the other people, and in the first trials of each run.
    new = with_wave(0, (np.arange(240) % 30 < 4) | (np.random.default_rng(0).random(240) < 0.5))
    equal = {"pretrain_steps": 100, "pretrain_augment": (), "steps": 40, "lr": 0.005}
    method, control = (Consistency(weight, ["time shift"], **equal) for weight in (5, 0))
    assert gain(method, control, new, with_wave(1, True), 2).low > 0


def test_consistency_expects_the_mirror_to_swap_the_sides():
    trials = people(lambda rng, sign, _: sign * LATERAL + jitter(rng, sign, 0.05), 3, 16)
    new = trials.person(0)
    model = Consistency(50, ["mirror"], lr=0.01, pretrain_steps=60).pretrain(trials[32:])
    sure = model.fit(new.X[:2], new.y[:2], new.X[2:]).predict_proba(new.X)[np.arange(32), new.y]
    assert sure.mean() > 0.9  # asked for the same answer on both sides, it could only say 50:50


def test_consistency_differs_from_fine_tuning_by_its_weight_alone_and_stacks():
    calls = [
        {"X": NEW.X[:n], "y": NEW.y[:n], "unlabelled": NEW.X[n:m]} for n, m in [(2, 9), (4, 32)]
    ]
    quick = {"pretrain_steps": 3, "steps": 4, "lr": 0.01}
    methods = EEGNetTransfer(**quick), Consistency(0, **quick), Consistency(50, **quick)
    plain, control, consistent = (
        [each.predict_proba(NEW.X) for each in method.pretrain(OTHERS).fit_many(calls)]
        for method in methods
    )
    np.testing.assert_array_equal(plain, control)
    assert not np.allclose(control, consistent, atol=0.01)
    alone = [clone(methods[2]).fit(**call).predict_proba(NEW.X) for call in calls]
    np.testing.assert_allclose(consistent, alone, atol=1e-3)


def test_prototypes_classify_as_the_nearest_centroid_does():
    model = Prototypical(**QUICK).pretrain(OTHERS).fit(NEW.X[:7], NEW.y[:7])
    features = model.transform(NEW.X)
    expected = NearestCentroid().fit(features[:7], NEW.y[:7]).predict(features)
    np.testing.assert_array_equal(model.predict(NEW.X), expected)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="labelled trials of each"):
        Prototypical(**QUICK).pretrain(OTHERS).fit(NEW.X[:1], NEW.y[:1])
    with pytest.raises(ValueError, match="multiple of 10"):
        Reptile(meta_steps=15).pretrain(OTHERS)
    with pytest.raises(ValueError, match="two trials of each class"):
        Reptile(**QUICK).pretrain(OTHERS[:35])
