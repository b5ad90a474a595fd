"""The pretext task and the meta-learners: favourable cases, equal steps, and the cache."""

from dataclasses import replace

import numpy as np
import pytest
from power_people import LATERAL, gain, jitter, people
from sklearn.neighbors import NearestCentroid
from torch.optim.optimizer import register_optimizer_step_post_hook

from helpers.course.meta import LongerPretraining, Prototypical, Reptile
from helpers.course.pretext import PretextEEGNet
from helpers.methods.eegnet_transfer import EEGNetTransfer

# Every second person shows the effect the other way round, so that pooling cancels it.
CONTRARY = people(
    lambda rng, sign, k: (-1) ** k * sign * LATERAL / 2 + jitter(rng, sign, 0.1), 7, 16
)
OTHERS, NEW = CONTRARY[32:128], CONTRARY.person(0)
QUICK = {"pretrain_steps": 3, "meta_steps": 20}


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
    assert gain(method(**equal), LongerPretraining(**equal), CONTRARY, 5).low > 0


def test_the_pretext_beats_random_weights_where_the_hand_is_what_lasts_through_a_trial():
    trials = people(lambda rng, sign, _: sign * LATERAL / 4 + jitter(rng, sign, 0.03), 4, 16)
    assert gain(PretextEEGNet(150), PretextEEGNet(0), trials, 2).low > 0.1


def test_the_pretext_reads_no_labels():
    first, second = (
        PretextEEGNet(5).pretrain(replace(OTHERS, y=y)).weights_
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


def test_prototypes_classify_as_the_nearest_centroid_does():
    model = Prototypical(**QUICK).pretrain(OTHERS).fit(NEW.X[:7], NEW.y[:7])
    features = model.transform(NEW.X)
    expected = NearestCentroid().fit(features[:7], NEW.y[:7]).predict(features)
    np.testing.assert_array_equal(model.predict(NEW.X), expected)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="a label of each"):
        Prototypical(**QUICK).pretrain(OTHERS).fit(NEW.X[:1], NEW.y[:1])
    with pytest.raises(ValueError, match="multiple of 10"):
        Reptile(meta_steps=15).pretrain(OTHERS)
    with pytest.raises(ValueError, match="two trials of each class"):
        Reptile(**QUICK).pretrain(OTHERS[:35])
