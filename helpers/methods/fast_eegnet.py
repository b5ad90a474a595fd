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
    NormEluPool,
    Owners,
    Spectra,
    filtered_length,
    mix,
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
        maps = Filter.apply(maps, kernels, maps.shape[-1], self.owners)
        maps = mix(self._rows("conv_separable_point.weight", maps.shape[1]), maps, self.owners)
        return drop(self._activate(maps, "bnorm_2", net.pool2_kernel_size), net.drop_2)

    def logits(self, maps: Tensor) -> Tensor:
        """What the default last layer makes of `maps`, (trials, classes)."""
        features = maps.flatten(1)[:, None]
        weight = self._rows("final_layer.conv_classifier.weight", features.shape[-1])
        bias = self._rows("final_layer.conv_classifier.bias")[..., 0]
        return (features * self.owners.spread(weight)).sum(-1) + self.owners.spread(bias)

    def _rows(self, name: str, length: int = 1) -> Tensor:
        return self.weights[name].view(len(self.owners.sizes), -1, length)

    def _first_convolutions(self, x: Tensor | Spectra) -> Tensor:
        """The temporal convolution, its batch norm and the spatial convolution."""
        net, owners, norm = self.net, self.owners, "bnorm_temporal"
        temporal = self._rows("conv_temporal.weight", net.kernel_length)
        spatial = self.weights["conv_spatial.parametrizations.weight.original"]
        spatial = spatial.view(len(temporal), -1, net.n_chans)
        spatial = _within_norm(spatial, net.conv_spatial_max_norm)
        if self.momentum is None:
            mean, variance = self._running(norm)
        else:
            x = x if isinstance(x, Spectra) else Spectra.of(x, net.kernel_length)
            _, sums, products = x.arrays
            count = owners.count(net.n_chans * filtered_length(x.n_times, net.kernel_length))
            means = owners.sum(sums) / count
            covariance = owners.sum(products) / count - means * means.mT
            mean = temporal.bmm(means)
            variance = (temporal.bmm(covariance) * temporal).sum(-1, keepdim=True).relu()
            self._track(norm, mean, variance, count)
        scale = self._rows(f"{norm}.weight") * torch.rsqrt(variance + net.bnorm_temporal.eps)
        offset = self._rows(f"{norm}.bias") - mean * scale
        offsets = offset.repeat_interleave(net.D, 1) * spatial.sum(-1, keepdim=True)
        kernels = (temporal * scale).repeat_interleave(net.D, 1)
        if isinstance(x, Spectra):
            pairs = mix(spatial, x.arrays[0], owners).unflatten(2, (-1, 2))
            mixed, n_times = torch.view_as_complex(pairs), x.n_times
        else:
            mixed, n_times = mix(spatial, x, owners), x.shape[-1]
        return Filter.apply(mixed, kernels, n_times, owners) + owners.spread(offsets)

    def _activate(self, maps: Tensor, norm: str, pool_size: int) -> Tensor:
        owners, own = self.owners, self.momentum is not None
        if own:  # `NormEluPool` supplies the gradient through these statistics
            count = owners.count(maps.shape[-1])
            mean = owners.sum(maps.detach().sum(-1, keepdim=True)) / count
            centred = maps - owners.spread(mean)
            variance = owners.sum(centred.detach().square().sum(-1, keepdim=True)) / count
            self._track(norm, mean, variance, count)
        else:
            mean, variance = self._running(norm)
            centred = maps - owners.spread(mean)
        sd = (variance + getattr(self.net, norm).eps).sqrt_()
        weight, bias = self._rows(f"{norm}.weight"), self._rows(f"{norm}.bias")
        return NormEluPool.apply(centred, sd, weight, bias, pool_size, owners, own)

    def _running(self, norm: str) -> tuple[Tensor, Tensor]:
        return self._rows(f"{norm}.running_mean"), self._rows(f"{norm}.running_var")

    def _track(self, norm: str, mean: Tensor, variance: Tensor, count: Tensor) -> None:
        if self.momentum:
            running_mean, running_variance = self._running(norm)
            running_mean.lerp_(mean.detach(), self.momentum)
            running_variance.lerp_(variance.detach() * (count / (count - 1)), self.momentum)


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
