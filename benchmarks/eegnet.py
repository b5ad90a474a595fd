"""EEGNet beside stock braindecode: fitting, predicting and lesson 4's fine-tuning sweep.

Both sides get the same weights, batches and dropout masks, and the same fused Adam.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import torch

import helpers
from benchmarks.harness import Case
from helpers.methods import Centre, EEGNet, EEGNetTransfer, default_head, shrink
from helpers.methods.eegnet import batch_norms, build_eegnet
from helpers.methods.quiet_braindecode import EEGClassifier
from helpers.methods.training import BATCH_SIZE, batches, default_device, seeded

STEPS = 20


class FixedStatistics(EEGNet):
    """Stock EEGNet whose batch norms keep their statistics, as fine-tuning's do."""

    def train(self, mode: bool = True) -> Any:
        super().train(mode)
        for norm in batch_norms(self):
            norm.eval()
        return self


class SameBatches:
    """Our batches, one pass over the trials at a time."""

    def __init__(self, n_trials: int) -> None:
        self.stream, self.n_batches = batches(n_trials, 0), -(-n_trials // BATCH_SIZE)

    def __len__(self) -> int:
        return self.n_batches

    def __iter__(self) -> Iterator[list[int]]:
        return (batch.tolist() for batch in islice(self.stream, self.n_batches))


def _trials(n_trials: int, n_chans: int, n_times: int) -> tuple[np.ndarray, np.ndarray]:
    """Noise in microvolts, stronger on the first channel in class 1."""
    y = np.arange(n_trials) % 2
    X = 10 * np.random.default_rng(0).standard_normal((n_trials, n_chans, n_times), np.float32)
    X[y == 1, 0] *= 2
    return X, y


def _module(X: np.ndarray, n_taps: int, kind: Any = EEGNet) -> Any:
    with seeded(0), default_head():
        return kind(n_chans=X.shape[1], n_outputs=2, n_times=X.shape[2], kernel_length=n_taps)


def _stock(module: Any, **settings: Any) -> EEGClassifier:
    return EEGClassifier(
        module,
        optimizer=torch.optim.Adam,
        optimizer__fused=True,
        train_split=None,
        iterator_train__drop_last=False,
        batch_size=BATCH_SIZE,
        device=default_device(),
        verbose=0,
        **settings,
    )


def _fit(shape: tuple[int, int, int], n_taps: int, epochs: int, target: float | None) -> Case:
    X, y = _trials(*shape)

    def ours() -> list[float]:
        net = build_eegnet(*shape[1:], epochs, module__kernel_length=n_taps)
        return net.fit(X, y).history[:, "train_loss"]

    def peer() -> list[float]:
        net = _stock(_module(X, n_taps), max_epochs=epochs, lr=3e-3)
        with seeded(0):
            return net.fit(X, y).history[:, "train_loss"]

    n_trials, n_chans, n_times = shape
    work = f"EEGNet fit, {n_chans} × {n_times}, {n_taps} taps, {n_trials} trials, {epochs} epochs"
    return _case(work, "Stock braindecode", ours, peer, target)


def _predict(n_trials: int, n_chans: int, n_times: int) -> Case:
    X, y = _trials(n_trials, n_chans, n_times)
    net = build_eegnet(n_chans, n_times, epochs=3).fit(X[:32], y[:32])
    stock = _stock(_module(X, 64)).initialize()
    stock.module_.load_state_dict(net.module_.state_dict())
    work = f"EEGNet prediction, {n_chans} × {n_times}, {n_trials} trials"
    ours, peer = partial(net.predict_proba, X), partial(stock.predict_proba, X)
    return _case(work, "Stock braindecode", ours, peer, None)


def _sweep(n_chans: int, n_runs: int, per_run: int, budgets: Sequence[int], regime: str) -> Case:
    """Each run of a new person held out in turn, at each number of labels: align, tune, predict."""
    others = shrink(helpers.simulate(2))
    others = others.pick(others.ch_names[:n_chans])
    method = EEGNetTransfer(regime, STEPS, pretrain_steps=20, channels=others.ch_names)
    weights = method.pretrain(others).to_module().state_dict()
    X, y = _trials(n_runs * per_run, *others.X.shape[1:])
    tests = [np.arange(len(y)) // per_run == run for run in range(n_runs)]

    def ours() -> list[np.ndarray]:
        calls = [
            {"X": X[~test][:n], "y": y[~test][:n], "unlabelled": X[~test][n:]}
            for test in tests
            for n in budgets
        ]
        held_out = (X[test] for test in tests for _ in budgets)
        return [each.predict_proba(next(held_out)) for each in method.fit_many(calls)]

    def peer() -> list[np.ndarray]:
        module, found = _module(X, 32, FixedStatistics), []
        if regime == "head":
            module.requires_grad_(False).final_layer.requires_grad_(True)
            module.drop_1.p = module.drop_2.p = 0
        for test in tests:
            aligned = Centre.of(helpers.covariances(X[~test])).align(X)
            for n in budgets:
                module.load_state_dict(weights)
                loader = {
                    "batch_sampler": (sampler := SameBatches(n)),
                    "batch_size": 1,
                    "shuffle": False,
                    "generator": torch.Generator(),  # or the loader would use dropout's numbers
                }
                options = {f"iterator_train__{name}": value for name, value in loader.items()}
                net = _stock(module, max_epochs=STEPS // len(sampler), lr=method.lr, **options)
                with seeded(0):
                    net.fit(aligned[~test][:n], y[~test][:n])
                found.append(net.predict_proba(aligned[test]))
        return found

    layers = "head" if regime == "head" else "all layers"
    work = f"Fine-tuning sweep, {layers}, {n_chans} × 241, {n_runs * len(budgets)} fits"
    return _case(work, "A loop over stock EEGClassifier", ours, peer, 30)


def _case(work: str, name: str, ours: Callable, peer: Callable, target: float | None) -> Case:
    same = partial(np.testing.assert_allclose, atol=2e-3)
    return Case(work=work, peer_name=name, ours=ours, peer=peer, same=same, target=target)


def cases() -> Iterator[Case]:
    """Fits must give the same losses, and the rest the same probabilities."""
    # The lessons' shapes: the fists and the grasp as shrunk, and the grasp as recorded.
    yield _fit((320, 21, 241), 32, epochs=15, target=10)
    yield _fit((320, 15, 241), 32, epochs=15, target=10)
    yield _fit((320, 15, 376), 64, epochs=15, target=10)
    yield _fit((128, 64, 481), 64, epochs=10, target=15)
    yield _sweep(21, 3, 15, (2, 4, 10, 20, 30), "full")
    yield _sweep(15, 4, 40, (2, 10, 20, 40, 120), "full")
    yield _sweep(21, 3, 15, (2, 4, 10, 20, 30), "head")
    # Shapes that nothing was tuned to.
    yield _fit((144, 22, 1001), 64, epochs=8, target=None)
    yield _fit((45, 32, 640), 125, epochs=20, target=None)
    yield _fit((200, 8, 500), 64, epochs=10, target=None)
    yield _fit((120, 3, 1001), 64, epochs=10, target=None)
    yield _fit((4, 3, 128), 64, epochs=20, target=None)
    yield _predict(900, 64, 481)
    yield _predict(15, 21, 241)
