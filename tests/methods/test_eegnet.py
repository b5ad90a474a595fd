"""The classifier and fine-tuning, with the traps that braindecode's defaults set."""

import signal

import numpy as np
import pytest
import torch
from braindecode import EEGClassifier
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from skorch.callbacks import Callback, EarlyStopping
from skorch.dataset import ValidSplit
from skorch.exceptions import NotInitializedError

from helpers.methods import EEGNet, default_head
from helpers.methods.augment import RelativeNoise
from helpers.methods.eegnet import build_eegnet, fine_tune, penultimate_features
from helpers.methods.training import seeded, weights_of


def trials(n_trials, seed=0):
    """A 10 Hz rhythm on channel 0 or 1 according to the class, in noise, as float64 µV."""
    rng = np.random.default_rng(seed)
    y = np.arange(n_trials) % 2
    X = rng.normal(0, 10, (n_trials, 6, 128))
    X[np.arange(n_trials), y] += 30 * np.sin(np.arange(128) + rng.uniform(0, 7, (n_trials, 1)))
    return X, y


def changed(before, after):
    return {name for name in before if not np.array_equal(before[name], after[name])}


@pytest.fixture(scope="module")
def pretrained():
    return build_eegnet(6, 128, epochs=15).fit(*trials(64))


def test_learns_from_microvolts_and_is_left_ready_to_predict(pretrained):
    assert isinstance(pretrained, EEGClassifier)
    assert not pretrained.module_.training
    assert pretrained.score(*trials(100, seed=1)) > 0.9


def test_works_in_scikit_learn():
    assert cross_val_score(build_eegnet(6, 128, epochs=25), *trials(64), cv=2).min() > 0.8


def test_trains_on_two_trials():
    X, y = trials(2)
    assert build_eegnet(6, 128).fit(X, y).predict_proba(X)[[0, 1], y].min() > 0.8


def test_seed_decides_the_result_and_global_generators_are_untouched():
    X, y = trials(40)
    state = torch.get_rng_state()
    first, again, other = (
        fine_tune(build_eegnet(6, 128, 2, random_state=seed).fit(X, y), X, y, 2).predict_proba(X)
        for seed in (3, 3, 4)
    )
    assert torch.equal(state, torch.get_rng_state())
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_batch_norm_statistics_are_right_after_a_short_fit():
    X, y = trials(65)  # the last batch holds one trial
    net = build_eegnet(6, 128, epochs=1).fit(X, y)
    module = net.module_.cpu()
    filtered = module.conv_temporal(torch.tensor(X[:, None], dtype=torch.float32))
    expected = filtered.var((0, 2, 3)).detach()
    np.testing.assert_allclose(module.bnorm_temporal.running_var, expected, rtol=0.01)


def test_validation_trials_do_not_reach_batch_norm():
    X, y = trials(40)
    loud = X.copy()
    loud[:8] *= 100  # ValidSplit(5) holds out the first fifth
    net = build_eegnet(6, 128, epochs=1, train_split=ValidSplit(5))
    quiet_fit, loud_fit = clone(net).fit(X, y), clone(net).fit(loud, y)
    assert not changed(weights_of(quiet_fit.module_), weights_of(loud_fit.module_))
    assert quiet_fit.history[-1, "valid_loss"] != loud_fit.history[-1, "valid_loss"]


def test_partial_fit_keeps_loaded_weights(pretrained):
    net = build_eegnet(6, 128, epochs=1, lr=0.0).initialize()
    net.module_.load_state_dict(pretrained.module_.state_dict())
    net.partial_fit(*trials(8))
    assert torch.equal(net.module_.conv_temporal.weight, pretrained.module_.conv_temporal.weight)


def test_fine_tuning_starts_from_the_pretrained_weights_and_leaves_them_alone(pretrained):
    X, y = trials(10, seed=2)
    before = weights_of(pretrained.module_)
    assert not changed(before, weights_of(fine_tune(pretrained, X, y, steps=0).module_))
    tuned = fine_tune(pretrained, X, 1 - y, steps=60, lr=0.01)
    assert tuned.score(X, 1 - y) == 1
    assert changed(before, weights_of(tuned.module_)) == set(dict(tuned.module_.named_parameters()))
    assert not changed(before, weights_of(pretrained.module_))


@pytest.mark.parametrize("augmentation", [None, RelativeNoise(1.0, 0.1, 0)])
def test_head_only_changes_the_last_layer_alone(pretrained, augmentation):
    X, y = trials(10, seed=2)
    tuned = fine_tune(pretrained, X, 1 - y, 40, 0.05, head_only=True, augmentation=augmentation)
    moved = changed(weights_of(pretrained.module_), weights_of(tuned.module_))
    assert {name.split(".")[0] for name in moved} == {"final_layer"}
    assert tuned.score(X, 1 - y) == 1


def test_features_give_the_logits_and_depend_on_each_trial_alone(pretrained):
    X, _ = trials(70, seed=3)
    features = penultimate_features(pretrained, X)
    head = weights_of(pretrained.module_.final_layer[0])
    logits = features @ head["weight"].reshape(2, -1).T + head["bias"]
    np.testing.assert_allclose(logits, pretrained.forward(X), atol=1e-4)
    np.testing.assert_allclose(penultimate_features(pretrained, X[5:6]), features[5:6], atol=1e-4)


def test_bad_input_is_named():
    X, y = trials(4)
    net = build_eegnet(6, 128, epochs=1)
    with pytest.raises(NotInitializedError):
        net.predict(X)
    with pytest.raises(NotInitializedError):
        fine_tune(net, X, y)
    with pytest.raises(ValueError, match=r"shape \(trials, 6, 128\).*\(4, 128, 6\)"):
        net.fit(X.transpose(0, 2, 1), y)
    with pytest.raises(ValueError, match="NaN"):
        net.fit(np.where(X > 30, np.nan, X), y)
    with pytest.raises(ValueError, match="class numbers from 0 to 1"):
        net.fit(X, y + 1)


def test_a_fit_has_the_losses_of_stock_braindecode():
    X, y = trials(70)
    with seeded(0), default_head():
        module = EEGNet(6, 2, 128)
    settings = {"train_split": None, "iterator_train__drop_last": False, "verbose": 0}
    stock = EEGClassifier(
        module, optimizer=torch.optim.Adam, lr=3e-3, max_epochs=3, batch_size=32, **settings
    )
    with seeded(0):
        stock.fit(X.astype(np.float32), y)
    ours = build_eegnet(6, 128, epochs=3, device="cpu").fit(X, y)
    np.testing.assert_allclose(*(net.history[:, "train_loss"] for net in (ours, stock)), atol=1e-4)


@pytest.mark.parametrize("others", [[], [EarlyStopping("train_loss", patience=50)]])
def test_stop_stops(others):
    class PressStop(Callback):
        def on_epoch_end(self, net, **kwargs):
            signal.default_int_handler(signal.SIGINT, None)

    state = torch.get_rng_state()
    with pytest.raises(KeyboardInterrupt):
        build_eegnet(6, 128, callbacks=[*others, PressStop()]).fit(*trials(8))
    assert torch.equal(state, torch.get_rng_state())


def test_early_stopping_still_ends_a_fit_quietly():
    stopper = EarlyStopping("train_loss", patience=2, threshold=0.99)
    net = build_eegnet(6, 128, callbacks=[stopper]).fit(*trials(8))
    assert len(net.history) == 3 and not net.module_.training


@pytest.mark.parametrize("optimiser", [torch.optim.RMSprop, torch.optim.Adagrad])
def test_another_optimiser_can_be_set(optimiser):
    net = build_eegnet(6, 128, epochs=15, lr=0.01).set_params(optimizer=optimiser).fit(*trials(64))
    assert type(net.optimizer_) is optimiser
    assert net.score(*trials(100, seed=1)) > 0.8


def test_a_callback_sees_trials_in_its_batches():
    seen = []

    class Watch(Callback):
        def on_batch_begin(self, net, batch, **kwargs):
            seen.append(batch[0].shape)

    build_eegnet(6, 128, epochs=1, callbacks=[Watch()]).fit(*trials(40))
    assert seen == [(32, 6, 128), (8, 6, 128)]


@pytest.mark.parametrize("y", [[1, 2, 1, 2], [0, 1, 2, 0]])
def test_labels_that_are_not_class_numbers_are_named(y):
    with pytest.raises(ValueError, match="class numbers from 0 to 1"):
        build_eegnet(3, 128).fit(np.ones((4, 3, 128), np.float32), np.array(y))
