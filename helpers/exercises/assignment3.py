"""Steps of assignment 3: a loss, a training loop, alignment and fine-tuning, in torch."""

import copy
from collections import OrderedDict
from functools import partial
from typing import Any

import numpy as np
import scipy.linalg
import torch
from torch import Tensor, nn

from helpers.course.assignment import Steps
from helpers.course.exercise import Exercise, close
from helpers.course.watched import WatchedExercise

Array = np.ndarray
Generator = np.random.Generator


def _small_study(rng: Generator) -> tuple[nn.Module, Array, Array]:
    """A tiny network in either mode, and trials for it. It has no dropout, so results repeat."""
    n_chans, n_times, n_classes = map(int, rng.integers([2, 3, 2], [4, 6, 4]))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(rng.integers(1000))
        layers = OrderedDict(
            spatial=nn.Conv1d(n_chans, 3, 1, bias=False),
            batch_norm=nn.BatchNorm1d(3),
            elu=nn.ELU(),
            flatten=nn.Flatten(),
            final_layer=nn.Linear(3 * n_times, n_classes),
        )
    y = rng.integers(n_classes, size=rng.integers(5, 10))
    X = _trials(rng, len(y), n_chans, n_times)
    return nn.Sequential(layers).train(bool(rng.integers(2))), X, y


def _trials(rng: Generator, n_trials: int | np.integer, n_chans: int, n_times: int) -> Array:
    mixing = np.eye(n_chans) + rng.uniform(-0.4, 0.4, (n_chans, n_chans))
    return (mixing @ rng.normal(0.5, 2, (n_trials, n_chans, n_times))).astype(np.float32)


def _same_weights(got: nn.Module, expected: nn.Module) -> bool:
    return close(got.state_dict(), expected.state_dict())


def _left_alone(before: nn.Module, after: nn.Module) -> str | None:
    if _same_weights(after, before):
        return None
    return (
        "The network that you were given has changed. Run it only in evaluation mode: training "
        "mode updates batch normalisation's averages. To tune it, take a copy.deepcopy first."
    )


def cross_entropy(logits: Tensor, y: Tensor) -> Tensor:
    true_class = logits[torch.arange(len(y)), y]
    return (torch.logsumexp(logits, dim=1) - true_class).mean()


def _logits(rng: Generator) -> tuple:
    n_trials, n_classes = rng.integers([1, 2], [7, 5])
    logits = torch.tensor(rng.normal(0, 2, (n_trials, n_classes)), requires_grad=True)
    return logits, torch.tensor(rng.integers(n_classes, size=n_trials))


CROSS_ENTROPY = Exercise(
    cross_entropy,
    _logits,
    hint="logits[torch.arange(len(y)), y] picks each trial's true logit. Take logsumexp over dim=1.",
    mistakes={
        lambda z, y: len(y) * cross_entropy(z, y): "That is the sum over trials. Take their mean.",
        lambda z, y: -cross_entropy(z, y): "The sign is wrong: a loss is never negative.",
        lambda z, y: (z.logsumexp(1) - z[:, y]).mean(): (
            "logits[:, y] takes those columns for every trial. Each trial needs its own one: "
            "logits[torch.arange(len(y)), y]."
        ),
        lambda z, y: cross_entropy(z.softmax(1), y): "You applied the softmax twice.",
        lambda z, y: cross_entropy(z, y).detach(): (
            "The value is right, but it has no gradient. Keep to tensors: no .item() and no NumPy."
        ),
        lambda z, y: -z.softmax(1)[torch.arange(len(y)), y].log().mean(): (
            "With large logits a probability rounds to zero, and its logarithm is infinite. "
            "Use torch.logsumexp."
        ),
    },
    same=lambda got, expected: close(got, expected) and got.requires_grad == expected.requires_grad,
    also_right=[
        nn.functional.cross_entropy,
        lambda z, y: -z.log_softmax(1).gather(1, y[:, None]).mean(),
    ],
    edge_cases=[
        (torch.tensor([[900.0, -900.0, 0.0]] * 4, requires_grad=True), torch.arange(4) % 3)
    ],
)


def train(net: nn.Module, X: Array, y: Array, batches: Array, lr: float) -> list[float]:
    optimiser = torch.optim.Adam(net.parameters(), lr=lr)
    net.train()
    losses = []
    for batch in batches:
        loss = cross_entropy(net(torch.as_tensor(X[batch])), torch.as_tensor(y[batch]))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


def _training(rng: Generator) -> tuple:
    net, X, y = _small_study(rng)
    return (
        net,
        X,
        y,
        rng.integers(len(y), size=rng.integers([4, 3], [7, 6])),
        rng.choice([0.03, 0.1]),
    )


def _loop(
    net: nn.Module, X: Array, y: Array, batches: Array, lr: float, slip: str = ""
) -> list[float]:
    """Another training loop, with one of the usual slips or none."""
    net.train(slip != "mode" or net.training)
    optimiser, losses = torch.optim.Adam(net.parameters(), lr), []
    for batch in batches:
        if slip == "new optimiser":
            optimiser = torch.optim.Adam(net.parameters(), lr)
        logits = net(torch.tensor(X)[batch])
        scores = logits.softmax(1) if slip == "softmax" else logits
        losses.append(nn.CrossEntropyLoss()(scores, torch.tensor(y)[batch]))
        losses[-1].backward()
        optimiser.step()
        if slip != "gradients":
            net.zero_grad()
    return [loss.item() for loss in losses]


def _was_trained(before: nn.Module, after: nn.Module) -> str | None:
    if all(map(torch.equal, before.parameters(), after.parameters())):
        return (
            "The weights did not move. Call backward, then step, and train net itself, not a copy."
        )
    return None


TRAIN = WatchedExercise(
    train,
    _training,
    hint="Make the optimiser once, and call net.train(). Then, for each batch: the loss, "
    "zero_grad, backward, step, and loss.item() into the list.",
    mistakes={
        partial(_loop, slip="gradients"): (
            "The gradients pile up from step to step. Call optimiser.zero_grad() each time."
        ),
        partial(_loop, slip="mode"): (
            "A network that arrives in evaluation mode stays in it. Call net.train() first."
        ),
        partial(_loop, slip="new optimiser"): (
            "Adam remembers earlier gradients. Make it once, before the loop."
        ),
        lambda *given: list(torch.tensor(_loop(*given))): (
            "The values are right, but they are still tensors. Keep loss.item()."
        ),
        partial(_loop, slip="softmax"): ("The loss takes logits, and applies the softmax itself."),
        lambda net, X, y, batches, _: _loop(
            net, X, y, batches, 0.001
        ): "That is Adam's default rate. Pass it lr.",
    },
    same=lambda got, expected: (
        close(got, expected) and torch.is_tensor(got[0]) == torch.is_tensor(expected[0])
    ),
    also_right=[_loop],
    equivalent=["torch.as_tensor(y[batch]) -> y[batch]"],
    n_cases=8,
    watch=_was_trained,
)


def predict(net: nn.Module, X: Array) -> Array:
    net.eval()
    with torch.no_grad():
        return net(torch.as_tensor(X)).softmax(dim=1).numpy()


def _logits_of(net: nn.Module, X: Array) -> Tensor:
    return copy.deepcopy(net).eval()(torch.tensor(X)).detach()


def _same_array(got: Any, expected: Array) -> bool:
    return type(got) is type(expected) and close(got, expected)


PREDICT = WatchedExercise(
    predict,
    lambda rng: _small_study(rng)[:2],
    hint="Call net.eval(), run the network under torch.no_grad(), take the softmax over dim=1, "
    "and end with .numpy().",
    mistakes={
        lambda net, X: _logits_of(net, X).numpy(): "Those are logits. Apply the softmax.",
        lambda net, X: _logits_of(net, X).softmax(0).numpy(): (
            "That softmax runs over the trials. Take it over the classes, dim=1."
        ),
        lambda net, X: _logits_of(net, X).softmax(1): "That is still a tensor. End with .numpy().",
    },
    same=_same_array,
    also_right=[lambda net, X: np.vstack([_logits_of(net, x[None]).softmax(1) for x in X])],
    n_cases=8,
    watch=_left_alone,
)


def align(X: Array, unlabelled: Array) -> Array:
    R = np.mean([U @ U.T / U.shape[1] for U in unlabelled], axis=0, dtype=float)
    values, vectors = np.linalg.eigh(R)
    return (vectors @ np.diag(values**-0.5) @ vectors.T @ X).astype("float32")


def _two_sets(rng: Generator) -> tuple:
    shape = rng.integers([2, 5], [5, 9])
    return _trials(rng, rng.integers(1, 4), *shape), _trials(rng, rng.integers(2, 6), *shape)


def _mean_covariance(trials: Array) -> Array:
    return np.einsum("nct,ndt->cd", trials, trials) / trials[:, 0].size


ALIGN = Exercise(
    align,
    _two_sets,
    hint="Average U @ U.T / T over the unlabelled trials. A (channels, channels) matrix @ X "
    "multiplies every trial at once. End with .astype(np.float32).",
    mistakes={
        lambda X, _: align(X, X): "You took R from X itself. For test trials, that is a leak.",
        lambda X, U: align(X, U) / U.shape[2] ** 0.5: "Divide by the number of samples, too.",
        lambda X, U: np.linalg.inv(_mean_covariance(U)) @ X: "That is the inverse. Take its root.",
        lambda X, U: np.float32(
            align(X, U - U.mean(2, keepdims=True)) * (1 - 1 / U.shape[2]) ** 0.5
        ): ("np.cov subtracts the mean and divides by T - 1. The formula does neither."),
        lambda X, U: align(X, U).astype(float): "The values are right. Convert them to float32.",
    },
    same=lambda got, expected: close(got, expected) and got.dtype == expected.dtype,
    also_right=[
        lambda X, U: np.float32(np.linalg.solve(scipy.linalg.sqrtm(_mean_covariance(U)), X))
    ],
    n_cases=20,
)


def fine_tune(net: Any, X: Array, y: Array, steps: int, lr: float) -> nn.Module:
    tuned = copy.deepcopy(net).eval()
    optimiser = torch.optim.Adam(tuned.final_layer.parameters(), lr=lr)
    for _ in range(steps):
        optimiser.zero_grad()
        cross_entropy(tuned(torch.as_tensor(X)), torch.as_tensor(y)).backward()
        optimiser.step()
    return tuned


def _tune(net: Any, X: Array, y: Array, steps: int, lr: float, slip: str = "") -> nn.Module:
    """Another way, by freezing, with one of the usual slips or none."""
    tuned = copy.deepcopy(net).train(slip == "mode").requires_grad_(slip == "every layer")
    tuned.final_layer.requires_grad_(True)
    optimiser = torch.optim.Adam(tuned.parameters(), lr)
    for _ in range(steps):
        nn.functional.cross_entropy(tuned(torch.tensor(X)), torch.tensor(y)).backward()
        optimiser.step()
        if slip != "gradients":
            optimiser.zero_grad()
    return tuned


FINE_TUNE = WatchedExercise(
    fine_tune,
    lambda rng: (*_small_study(rng), int(rng.integers(3, 7)), rng.choice([0.03, 0.1])),
    hint="Take copy.deepcopy(net).eval(), and give Adam only that copy's final_layer.parameters(). "
    "Your train would switch to training mode, so write the short loop again.",
    mistakes={
        partial(_tune, slip="mode"): (
            "In training mode, batch normalisation's averages move although its weights are "
            "frozen. Work in evaluation mode."
        ),
        partial(_tune, slip="every layer"): (
            "Every layer moved. Give the optimiser only the last one's parameters."
        ),
        partial(_tune, slip="gradients"): "Clear the gradients at each step.",
        lambda net, *_: net: "Nothing moved. The optimiser needs the copy's parameters.",
    },
    same=_same_weights,
    also_right=[_tune],
    equivalent=["torch.as_tensor(y) -> y"],
    n_cases=8,
    watch=_left_alone,
)


def decode_new_person(
    net: nn.Module, X_calibration: Array, y_calibration: Array, X_test: Array
) -> Array:
    tuned = fine_tune(net, align(X_calibration, X_calibration), y_calibration, 20, 0.003)
    return predict(tuned, align(X_test, X_calibration))


def _new_person(rng: Generator) -> tuple:
    net, X, y = _small_study(rng)
    return net, X, y, _trials(rng, rng.integers(2, 5), *X.shape[1:])


def _decode(net: nn.Module, X: Array, y: Array, X_test: Array) -> Array:
    """Tune and predict on trials that are aligned already, or are not to be."""
    return predict(_tune(net, X, y, 20, 0.003), X_test)


DECODE_NEW_PERSON = WatchedExercise(
    decode_new_person,
    _new_person,
    hint="Align both sets with the calibration trials. Then call your fine_tune and your predict.",
    mistakes={
        lambda net, X, y, test: _decode(net, align(X, X), y, align(test, test)): (
            "You aligned the test trials by their own mean, which a live decoder would not have. "
            "Use the calibration trials'."
        ),
        lambda net, X, y, test: _decode(
            net, align(X, np.vstack([X, test])), y, align(test, np.vstack([X, test]))
        ): "The test trials went into the alignment. That is a leak, even without their labels.",
        lambda net, X, y, test: _decode(net, align(X, X), y, test): "Align the test trials too.",
        lambda net, X, y, test: _decode(net, X, y, align(test, X)): (
            "Align the calibration trials too, before you fine-tune on them."
        ),
        lambda net, X, _, test: predict(net, align(test, X)): (
            "That is the pretrained network's prediction. Predict with the copy that fine_tune gives."
        ),
    },
    same=_same_array,
    also_right=[lambda net, X, y, test: _decode(net, align(X, X), y, align(test, X))],
    n_cases=5,
    watch=_left_alone,
)

STEPS = Steps(CROSS_ENTROPY, TRAIN, PREDICT, ALIGN, FINE_TUNE, DECODE_NEW_PERSON)
