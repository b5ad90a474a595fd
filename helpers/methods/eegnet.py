"""EEGNet as a braindecode classifier with safe defaults: build it, fine-tune it, take features."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import clone

from helpers.extras import optional_imports

with optional_imports():
    import skorch
    import torch
    from skorch.callbacks import Callback, EarlyStopping, PassthroughScoring
    from torch import Tensor, nn
    from torch.nn.functional import cross_entropy
    from torch.utils.data import BatchSampler, DataLoader, RandomSampler, SequentialSampler

    from helpers.methods.eegnet_layers import Spectra
    from helpers.methods.fast_eegnet import FastEEGNet
    from helpers.methods.quiet_braindecode import EEGClassifier, default_head
    from helpers.methods.training import (
        Augmentation,
        as_tensor,
        batches,
        default_device,
        minimise,
        seeded,
    )

MOST_PREPARED = 2**26  # values; a larger training set is transformed batch by batch


def _checked(module: FastEEGNet, X: np.ndarray, y: np.ndarray | None = None) -> np.ndarray:
    """`X` as float32, if it holds finite trials that `module` takes and `y` its class numbers."""
    X = np.require(X, np.float32, ["C", "W"])
    if X.shape[1:] != (module.n_chans, module.n_times) or not len(X):
        raise ValueError(
            f"X must have shape (trials, {module.n_chans}, {module.n_times}) with at least one "
            f"trial, got {X.shape}."
        )
    if not torch.from_numpy(X).sum().isfinite():
        raise ValueError("X holds NaN or infinite values; drop or repair those trials first.")
    if y is not None and len(y) != len(X):
        raise ValueError(f"X has {len(X)} trials, but y has {len(y)} labels.")
    _check_labels(y, module.n_outputs)
    return X


def _check_labels(y: Any, n_classes: int) -> None:
    if y is not None and not set(np.unique(y).tolist()) <= set(range(n_classes)):
        raise ValueError(
            f"y must hold class numbers from 0 to {n_classes - 1}, got "
            f"{np.unique(y).tolist()}. For more classes, set n_classes."
        )


def batch_norms(module: nn.Module) -> list[nn.BatchNorm2d]:
    """The batch-norm layers of `module`."""
    return [layer for layer in module.modules() if isinstance(layer, nn.BatchNorm2d)]


class _WholeBatches(torch.utils.data.Dataset):
    """Trials that are taken a batch at a time, as `Spectra` where `module` trains on those."""

    def __init__(self, X: Tensor, y: Tensor, module: FastEEGNet | None) -> None:
        self.X: Tensor | Spectra = X
        self.y = y
        if isinstance(module, FastEEGNet) and module.is_fast_on(X):
            n_taps = module.kernel_length
            if X.numel() + len(X) * n_taps**2 <= MOST_PREPARED:
                self.X = Spectra.once(X.to(module.conv_temporal.weight.device), n_taps)

    def __getitem__(self, trials: list[int]) -> tuple[Tensor | Spectra, Tensor]:
        picks = torch.tensor(trials)
        return self.X[picks], self.y[picks]


class _MeasureBatchNorm(Callback):
    """End a fit by measuring the batch-norm statistics, on the training trials alone.

    Running averages lag behind the weights, most of all after a short fit. Unlike torch's
    ``update_bn``, this weighs a short last batch by its size.
    """

    @torch.no_grad()
    def on_train_end(self, net: Any, X: Any = None, y: Any = None, **kwargs: Any) -> None:
        momenta = {norm: norm.momentum for norm in batch_norms(net.module_.train())}
        n_seen = 0
        for trials, labels in vars(net).pop("_training_batches", ()):
            n_seen += len(labels)
            for norm in momenta:
                norm.momentum = len(labels) / n_seen
            net.infer(trials)
        for norm, momentum in momenta.items():
            norm.momentum = momentum
        net.module_.eval()


def _sees_batches(callback: Any) -> bool:
    kind = callback if isinstance(callback, type) else type(callback)
    hooks = "on_batch_begin", "on_batch_end", "on_grad_computed"
    return any(getattr(kind, hook) is not getattr(Callback, hook) for hook in hooks)


class _Stopped(BaseException):
    """Carries the user's interrupt past skorch, which would return a half-trained network."""


class SeededEEGClassifier(EEGClassifier):
    """An ``EEGClassifier`` that checks its arrays and draws only from `random_state`."""

    def __init__(self, module: Any, *args: Any, random_state: int = 0, **kwargs: Any) -> None:
        self.random_state = random_state
        super().__init__(module, *args, **kwargs)

    def initialize_module(self) -> Any:
        with seeded(self.random_state), default_head():
            return super().initialize_module()

    def get_params_for_optimizer(self, prefix: str, named_parameters: Any) -> Any:
        args, kwargs = super().get_params_for_optimizer(prefix, named_parameters)
        if self.optimizer is torch.optim.Adam and not {"foreach", "differentiable"} & set(kwargs):
            kwargs.setdefault("fused", True)
        return args, kwargs

    def fit(self, X: Any, y: Any = None, **fit_params: Any) -> Any:
        _check_labels(y, self.module__n_outputs)  # before braindecode's bare assertion
        return super().fit(X, y, **fit_params)

    def partial_fit(self, X: Any, y: Any = None, classes: Any = None, **fit_params: Any) -> Any:
        if self.initialized_:  # or braindecode would rebuild the module, and lose its weights
            self.signal_args_set_ = True
        try:
            with seeded(self.random_state + len(self.history or [])):  # new batches on each call
                return super().partial_fit(X, y, classes, **fit_params)
        except _Stopped:
            raise KeyboardInterrupt from None
        finally:
            self.__dict__.pop("_training_batches", None)

    def fit_loop(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().fit_loop(*args, **kwargs)
        except KeyboardInterrupt:  # which is also how skorch's early stopping ends a fit
            stoppers = [each for _, each in self.callbacks_ if isinstance(each, EarlyStopping)]
            if not any(each.misses_ >= each.patience for each in stoppers):
                raise _Stopped from None
            return self

    def run_single_epoch(self, iterator: Any, training: bool, *args: Any, **kwargs: Any) -> Any:
        if training:
            self._training_batches = iterator
        return super().run_single_epoch(iterator, training, *args, **kwargs)

    def forward_iter(self, X: Any, training: bool = False, device: str = "cpu") -> Iterator[Any]:
        self.check_is_fitted()
        with seeded(self.random_state):  # a DataLoader draws a number even when it keeps order
            return iter(list(super().forward_iter(X, training, device)))

    def get_dataset(self, X: Any, y: Any = None) -> Any:
        if isinstance(X, np.ndarray):
            X = _checked(self.module_, X, y)
        return super().get_dataset(X, y)

    def get_iterator(self, dataset: Any, training: bool = False, drop_index: bool = True) -> Any:
        name = "iterator_train" if training else "iterator_valid"
        options = self.get_params_for(name)
        size, shuffle = options.pop("batch_size", self.batch_size), options.pop("shuffle", False)
        plain = type(dataset) is skorch.dataset.Dataset and isinstance(dataset.X, np.ndarray)
        if not plain or getattr(self, name) is not DataLoader or any(options.values()) or size < 1:
            return super().get_iterator(dataset, training, drop_index)
        y = np.zeros(len(dataset)) if dataset.y is None else dataset.y
        X, y = as_tensor(dataset.X, "cpu"), as_tensor(y, "cpu", np.int64)
        # A callback that looks at batches expects trials in them, not their spectra.
        callbacks = [each[1] if isinstance(each, tuple) else each for each in self.callbacks or ()]
        prepare = training and not any(map(_sees_batches, callbacks))
        order = RandomSampler(y) if shuffle else SequentialSampler(y)
        return DataLoader(
            _WholeBatches(X, y, self.module_.train() if prepare else None),
            batch_size=None,
            sampler=BatchSampler(order, size, drop_last=False),
            collate_fn=tuple,
        )

    def _set_training(self, training: bool = True) -> None:
        if any(layer.training != training for layer in self.module_.modules()):  # quicker to ask
            super()._set_training(training)

    def infer(self, x: Any, **fit_params: Any) -> Any:
        if isinstance(x, Spectra):
            return self.module_(x, **fit_params)
        return super().infer(x, **fit_params)

    @property
    def _default_callbacks(self) -> list[tuple[str, Any]]:
        losses = {  # the same as braindecode's, without building a scorer for every batch
            "train_loss": PassthroughScoring("train_loss", on_train=True),
            "valid_loss": PassthroughScoring("valid_loss"),
        }
        return list((dict(super()._default_callbacks) | losses).items())


def build_eegnet(
    n_chans: int,
    n_times: int,
    epochs: int = 30,
    batch_size: int = 32,
    *,
    n_classes: int = 2,
    lr: float = 3e-3,
    random_state: int = 0,
    **settings: Any,
) -> EEGClassifier:
    """An unfitted braindecode ``EEGClassifier`` around a fast ``EEGNet``.

    Parameters
    ----------
    n_chans, n_times : int
        ``fit(X, y)`` takes X of shape (trials, n_chans, n_times), in microvolts, and y of 0, 1, ...
    epochs, batch_size : int
        Passes over the trials, and trials a gradient step. No trial is dropped.
    n_classes : int
        The number of classes.
    lr : float
        Adam's learning rate.
    random_state : int
        Fixes the first weights, the batches and dropout. Global generators are left alone.
    **settings
        Any other ``EEGClassifier`` argument, such as ``module__kernel_length=32`` or ``device``.

    Returns
    -------
    EEGClassifier

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(1).pick(["C3", "Cz", "C4"])
    >>> net = build_eegnet(3, 481, epochs=2).fit(trials.X[:30], trials.y[:30])
    >>> net.predict_proba(trials.X[30:]).shape
    (15, 2)
    """
    defaults = {
        "module__n_chans": n_chans,
        "module__n_times": n_times,
        "module__n_outputs": n_classes,
        "classes": list(range(n_classes)),
        "optimizer": torch.optim.Adam,
        "train_split": None,
        "iterator_train__drop_last": False,
        "device": default_device(),
        "verbose": 0,
    }
    callbacks = [("batch_norm", _MeasureBatchNorm()), *(settings.pop("callbacks", None) or [])]
    return SeededEEGClassifier(
        FastEEGNet,
        max_epochs=epochs,
        batch_size=batch_size,
        lr=lr,
        random_state=random_state,
        callbacks=callbacks,
        **defaults | settings,
    )


@torch.no_grad()
def penultimate_features(net: EEGClassifier | FastEEGNet, X: np.ndarray) -> np.ndarray:
    """What the last layer of a fitted network sees of each trial.

    Parameters
    ----------
    net : EEGClassifier or FastEEGNet
        From `build_eegnet`, or from ``EEGNetTransfer.to_module()``.
    X : ndarray, shape (trials, channels, times)

    Returns
    -------
    ndarray, shape (trials, features)

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(1).pick(["C3", "Cz", "C4"])
    >>> net = build_eegnet(3, 481, epochs=1).fit(trials.X, trials.y)
    >>> penultimate_features(net, trials.X[:5]).shape
    (5, 240)
    """
    if isinstance(net, EEGClassifier):
        net.check_is_fitted()
        net = net.module_
    trials = as_tensor(_checked(net.eval(), X), net.conv_temporal.weight.device)
    return torch.cat([net.features(batch) for batch in trials.split(64)]).cpu().numpy()


def fine_tune(
    pretrained: EEGClassifier,
    X: np.ndarray,
    y: np.ndarray,
    steps: int = 20,
    lr: float = 1e-3,
    *,
    head_only: bool = False,
    augmentation: Augmentation | None = None,
    random_state: int = 0,
) -> EEGClassifier:
    """Train a copy of a fitted network a little further, on a few trials.

    Batch norm keeps its statistics, which a few trials would spoil.

    Parameters
    ----------
    pretrained : EEGClassifier
        From `build_eegnet`. It stays as it is.
    X, y : ndarray, shapes (trials, channels, times) and (trials,)
    steps, lr : int, float
        Adam steps, on up to 32 trials each, and their learning rate.
    head_only : bool
        Train just the last layer, without dropout.
    augmentation : callable, optional
        Changes each training batch: ``X, y = augmentation(X, y)``.
    random_state : int
        Fixes the batches and dropout.

    Returns
    -------
    EEGClassifier

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(2).pick(["C3", "Cz", "C4"])
    >>> other, new = trials.person(1), trials.person(2)
    >>> net = build_eegnet(3, 481, epochs=2).fit(other.X, other.y)
    >>> fine_tune(net, new.X[:10], new.y[:10], steps=5).predict(new.X[30:]).shape
    (15,)
    """
    pretrained.check_is_fitted()
    tuned = clone(pretrained).initialize()
    module = tuned.module_
    module.load_state_dict(pretrained.module_.state_dict())
    trials = as_tensor(_checked(module, X, y), tuned.device)
    labels, stream = as_tensor(y, tuned.device, np.int64), batches(len(y), random_state)
    for norm in batch_norms(module.train(not head_only)):
        norm.eval()

    def features(X: Tensor) -> Tensor:
        with torch.set_grad_enabled(not head_only):
            return module.features(X)

    fixed = features(trials) if head_only and augmentation is None else None

    def loss() -> Tensor:
        picks = next(stream)
        if fixed is not None:
            return cross_entropy(module.classify(fixed[picks]), labels[picks])
        batch = trials[picks], labels[picks]
        inputs, targets = augmentation(*batch) if augmentation else batch
        return cross_entropy(module.classify(features(inputs)), targets)

    with seeded(random_state):
        minimise(loss, (module.final_layer if head_only else module).parameters(), steps, lr)
    module.eval()
    return tuned
