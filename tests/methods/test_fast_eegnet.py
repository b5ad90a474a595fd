"""The fast forward pass against braindecode's own."""

import copy
from itertools import islice

import numpy as np
import pytest
import torch
from braindecode.models import EEGNet
from hypothesis import example, given, settings
from hypothesis import strategies as st

from helpers.methods import fast_eegnet
from helpers.methods.eegnet import batch_norms
from helpers.methods.fast_eegnet import FastEEGNet
from helpers.methods.quiet_braindecode import default_head
from helpers.methods.training import Stack, batches, seeded, weights_of


def twins(n_chans, n_times, **options):
    """Both networks with the same weights, none of them left at its initial value."""
    with seeded(0), default_head():
        stock, fast = (kind(n_chans, 3, n_times, **options) for kind in (EEGNet, FastEEGNet))
        for parameter in stock.parameters():
            parameter.data += 0.2 * torch.randn_like(parameter)
    fast.load_state_dict(stock.state_dict())
    return stock, fast


def microvolts(*shape, offset=0.0):
    noise = torch.randn(shape, generator=torch.Generator().manual_seed(1))
    return 20 * noise + noise.cumsum(-1) + offset


def outcome(module, x):
    """Logits, gradients and running statistics after a backward pass."""
    x = x.clone().requires_grad_()
    module.zero_grad()
    with seeded(2):
        logits = module(x)
    torch.nn.functional.cross_entropy(logits, torch.arange(len(x)) % 3).backward()
    gradients = {name: parameter.grad for name, parameter in module.named_parameters()}
    return {"logits": logits, "input": x.grad, **gradients, **dict(module.named_buffers())}


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    shape=st.tuples(st.integers(2, 6), st.integers(1, 24), st.integers(64, 300)),
    offset=st.sampled_from([0.0, 50.0]),
    options=st.fixed_dictionaries(
        {
            "kernel_length": st.integers(1, 128),
            "depthwise_kernel_length": st.integers(1, 20),
            "F1": st.integers(1, 8),
            "D": st.integers(1, 3),
            "F2": st.sampled_from([None, 5]),
            "pool1_kernel_size": st.integers(2, 5),
            "pool2_kernel_size": st.integers(2, 8),
            "batch_norm_momentum": st.sampled_from([0.01, 0.5, None]),
            "final_layer_with_constraint": st.booleans(),
        }
    ),
)
@example(shape=(6, 64, 481), offset=0.0, options={})
def test_same_logits_gradients_and_statistics(shape, offset, options):
    stock, fast = twins(*shape[1:], **options)
    x = microvolts(*shape, offset=offset)
    fast.conv_temporal.register_forward_hook(lambda *_: pytest.fail("The slow path ran."))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fast_eegnet, "FEWEST_VALUES", 1)
        for training in (True, True, False):
            expected, got = outcome(stock.train(training), x), outcome(fast.train(training), x)
            torch.testing.assert_close(got, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("shape", [(4, 1, 2000), (2, 3, 64), (8, 8, 200, 1), (8, 8, 200)])
def test_features_are_what_stock_gives_its_last_layer(shape):
    stock, fast = twins(*shape[1:3])
    seen = []
    stock.final_layer.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs))
    x = microvolts(*shape)
    torch.testing.assert_close(fast.eval()(x), stock.eval()(x), atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(fast.features(x), seen[0].flatten(1), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    "options",
    [{"pool_mode": "max"}, {"activation": torch.nn.PReLU}, {"drop_prob": 0.0}, {"drop_prob": 1.0}],
)
def test_other_layers_give_the_same_too(options):
    stock, fast = twins(8, 200, **options)
    x = microvolts(6, 8, 200)
    torch.testing.assert_close(outcome(fast, x), outcome(stock, x), atol=1e-4, rtol=1e-4)


def test_one_batch_norm_may_be_frozen_alone():
    stock, fast = twins(8, 200)
    stock.bnorm_1.eval(), fast.bnorm_1.eval()
    x = microvolts(6, 8, 200)
    torch.testing.assert_close(outcome(fast, x), outcome(stock, x), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("afresh", [False, True])
def test_each_network_of_a_stack_trains_as_stock_does_alone(afresh):
    stock, _ = twins(5, 96, kernel_length=32)
    start, counts = weights_of(stock), [3, 40, 3, 7]
    x = microvolts(sum(counts), 5, 96).split(counts)
    sets = [(own.numpy(), (np.arange(len(own)) + k) % 3) for k, own in enumerate(x)]
    stack = Stack(stock, [start] * len(sets), random_state=5)
    stack.train(sets, 6, 0.01, afresh=afresh)
    for (X, y), weights in zip(sets, stack.weights(), strict=True):
        alone = copy.deepcopy(stock).train()
        for norm in batch_norms(alone):
            norm.train(afresh)
            norm.momentum = 1.0
        optimiser = torch.optim.Adam(alone.parameters(), 0.01)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 6, 0 if afresh else 0.01)
        X, y = torch.tensor(X), torch.tensor(y)
        with seeded(5):
            for batch in islice(batches(len(y), 5), 6):
                optimiser.zero_grad()
                torch.nn.functional.cross_entropy(alone(X[batch]), y[batch]).backward()
                optimiser.step()
                schedule.step()
        alone.drop_1.eval()
        alone(X)  # measures the statistics, where the batch norms learn
        ours = copy.deepcopy(stock)
        ours.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        torch.testing.assert_close(ours.eval()(X), alone.eval()(X), atol=2e-3, rtol=1e-3)
        assert not torch.allclose(ours(X), stock.eval()(X), atol=0.05)


@pytest.mark.parametrize("dense", [False, True])
def test_longer_windows_give_the_same_crops(dense):
    stock, fast = twins(8, 128)
    if dense:
        stock.to_dense_prediction_model()
        fast.to_dense_prediction_model()
    x = microvolts(3, 8, 900)
    torch.testing.assert_close(fast.eval()(x), stock.eval()(x), atol=1e-4, rtol=1e-4)


def test_weights_load_back_into_stock():
    stock, fast = twins(8, 200)
    x = microvolts(8, 8, 200)
    fast(x)  # moves the running statistics
    stock.load_state_dict(copy.deepcopy(fast).state_dict(), strict=True)
    torch.testing.assert_close(stock.eval()(x), fast.eval()(x), atol=1e-4, rtol=1e-4)
