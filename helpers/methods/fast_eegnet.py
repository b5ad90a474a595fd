"""braindecode's EEGNet with a faster forward pass: the same weights give the same numbers.

EEGNet filters every channel in time, normalises, and only then mixes the channels. All three
steps are linear, so the mixing can go first, which leaves 16 signals to filter in place of 8 for
each channel. The batch norm in between becomes a scale and an offset.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from helpers.methods.eegnet_layers import (
    Filter,
    Mix,
    NormEluPool,
    Owners,
    Spectra,
    Statistics,
    filtered_length,
)
from helpers.methods.quiet_braindecode import EEGNet

NORMS = ("bnorm_temporal", "bnorm_1", "bnorm_2")
FEWEST_VALUES = 4096  # in a smaller batch the plain layers are as quick


@dataclass
class Pass:
    """One forward pass, through one EEGNet or through several that each have their own trials.

    Attributes
    ----------
    net : EEGNet
        Gives the sizes of the layers.
    weights : mapping
        As a ``state_dict``, with several networks joined along the first axis.
    owners : Owners
    momentum : float or None
        With a number, batch norm uses the batch's statistics and updates those in `weights`.
    drop : callable, optional
        ``drop(maps, dropout_layer)`` applies dropout.
    """

    net: EEGNet
    weights: Mapping[str, Tensor]
    owners: Owners
    momentum: float | None = None
    drop: Callable[[Tensor, nn.Dropout], Tensor] | None = None

    def maps(self, x: Tensor | Spectra) -> Tensor:
        """What the last layer sees, (trials, maps, times)."""
        net, drop = self.net, self.drop or (lambda maps, layer: maps)
        maps = self._first_convolutions(x)
        maps = drop(self._activate(maps, "bnorm_1", net.pool1_kernel_size), net.drop_1)
        kernels = self._rows("conv_separable_depth.weight", net.depthwise_kernel_length)
        maps = Filter.apply(maps, kernels, None, None, self.owners)
        maps = Mix.apply(
            maps, self._rows("conv_separable_point.weight", maps.shape[1]), self.owners
        )
        return drop(self._activate(maps, "bnorm_2", net.pool2_kernel_size), net.drop_2)

    def logits(self, maps: Tensor) -> Tensor:
        """What the default last layer makes of `maps`, (trials, classes)."""
        features = maps.flatten(1)[:, None]
        weight = self._rows("final_layer.conv_classifier.weight", features.shape[-1])
        bias = self._rows("final_layer.conv_classifier.bias")[..., 0]
        return (features * self.owners.spread(weight)).sum(-1) + self.owners.spread(bias)

    def _rows(self, name: str, length: int = 1) -> Tensor:
        return self.weights[name].view(self.owners.n_networks, -1, length)

    def _first_convolutions(self, x: Tensor | Spectra) -> Tensor:
        """The temporal convolution, its batch norm and the spatial convolution."""
        net, owners, statistics = self.net, self.owners, self._statistics("bnorm_temporal")
        n_taps, n_chans = net.kernel_length, net.n_chans
        temporal = self._rows("conv_temporal.weight", n_taps)
        spatial = self._rows("conv_spatial.parametrizations.weight.original", n_chans)
        spatial = _within_norm(spatial, net.conv_spatial_max_norm)
        if self.momentum is None:
            mean, variance = statistics.mean, statistics.variance
        else:
            x = x if isinstance(x, Spectra) else Spectra.of(x, n_taps)
            count = owners.counts * (n_chans * filtered_length(x.n_times, n_taps))
            means, products = (owners.sum(moments) / count for moments in x.arrays[1:])
            covariance = products - means * means.mT
            mean = temporal.bmm(means)
            variance = (temporal.bmm(covariance) * temporal).sum(-1, keepdim=True).relu()
            statistics.track(mean, variance, count)
        scale = self._rows("bnorm_temporal.weight") * torch.rsqrt(variance + statistics.eps)
        offset = self._rows("bnorm_temporal.bias") - mean * scale
        filters = torch.arange(net.F1 * net.D, device=scale.device) // net.D  # of each map
        bias = offset.index_select(1, filters) * spatial.sum(-1, keepdim=True)
        kernels = (temporal * scale).index_select(1, filters)
        inputs, n_times = (x.arrays[0], x.n_times) if isinstance(x, Spectra) else (x, None)
        return Filter.apply(Mix.apply(inputs, spatial, owners), kernels, bias, n_times, owners)

    def _activate(self, maps: Tensor, norm: str, pool_size: int) -> Tensor:
        weight, bias = self._rows(f"{norm}.weight"), self._rows(f"{norm}.bias")
        return NormEluPool.apply(maps, weight, bias, self._statistics(norm), pool_size, self.owners)

    def _statistics(self, norm: str) -> Statistics:
        mean, variance = self._rows(f"{norm}.running_mean"), self._rows(f"{norm}.running_var")
        return Statistics(mean, variance, getattr(self.net, norm).eps, self.momentum)


def _within_norm(rows: Tensor, max_norm: float) -> Tensor:
    """``renorm`` of each row, with a quicker backward pass."""
    return rows / (torch.linalg.vector_norm(rows, dim=-1, keepdim=True) / max_norm).clamp(min=1)


def dropout_mask(shape: Sequence[int], p: float, generator: Any = None) -> Tensor:
    """What ``nn.Dropout(p)`` multiplies by on the CPU, from the same random numbers, but sooner."""
    kept = torch.rand(shape, dtype=torch.float64, generator=generator).lt_(1 - p)
    return kept.float().div_(1 - p)


def _drop(maps: Tensor, layer: nn.Dropout) -> Tensor:
    if layer.training and 0 < layer.p < 1 and maps.is_cpu:
        return maps * dropout_mask(maps.shape, layer.p)
    return layer(maps)


class FastEEGNet(EEGNet):
    """braindecode's ``EEGNet``: its arguments, its ``state_dict`` and its results, sooner.

    The layers lend their weights but are not called, so forward hooks on them do not fire, and
    there are no second derivatives. For either, load the weights into the stock class.
    """

    def forward(self, x: Tensor | Spectra) -> Tensor:
        """Logits, (trials, classes), for `x` of shape (trials, channels, times)."""
        if not (isinstance(x, Spectra) or self.is_fast_on(x)):
            return super().forward(x)
        return self.classify(self._maps(x))

    def features(self, x: Tensor) -> Tensor:
        """What the last layer sees, (trials, features), for `x` (trials, channels, times)."""
        maps = self._maps(x) if self.is_fast_on(x) else nn.Sequential(*list(self)[:-1])(x)
        return maps.flatten(1)

    def classify(self, features: Tensor) -> Tensor:
        """The last layer alone: logits from `features`."""
        head, features = self.final_layer[0], features.flatten(1)
        if isinstance(head, nn.Conv2d) and head.weight.shape[1:].numel() == features.shape[1]:
            return linear(features, head.weight.flatten(1), head.bias)
        return self.final_layer(features.view(len(features), self.F2, 1, -1))

    def is_fast_on(self, x: Tensor) -> bool:
        """Whether the fast pass suits this network and these trials, or the stock layers run."""
        return (
            "final_layer" in self._modules  # braindecode calls forward while it builds the layers
            and (self.activation, self.pool_mode, self.batch_norm_affine) == (nn.ELU, "mean", True)
            and self.conv_separable_depth.dilation == (1, 1)
            and len({(norm.training, norm.momentum) for norm in self._norms()}) == 1
            and x.ndim == 3
            and x.shape[1] == self.n_chans
            and x.shape[2] >= self.kernel_length // 2
            and x.numel() >= FEWEST_VALUES
        )

    def _norms(self) -> list[Any]:
        return [getattr(self, name) for name in NORMS]

    def _maps(self, x: Tensor | Spectra) -> Tensor:
        weights = {
            f"{prefix}.{name}": tensor
            for prefix, layer in self.named_modules()
            for name, tensor in (layer._parameters | layer._buffers).items()
        }
        momentum = None
        if (norm := self.bnorm_1).training:
            torch._foreach_add_([norm.num_batches_tracked for norm in self._norms()], 1)
            momentum = 1 / int(norm.num_batches_tracked) if norm.momentum is None else norm.momentum
        owners = Owners([len(x)], norm.weight.device)
        return Pass(self, weights, owners, momentum, _drop).maps(x)
