"""EEGNet's layers as few passes over the data as possible, for one network or several at once.

Maps have shape (trials, maps, times). Weights have a first axis of networks, and `Owners` says
which network each trial belongs to. Two backward passes are written out, because autograd's
versions copy the maps several times more.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import torch
from scipy.fft import next_fast_len
from torch import Tensor
from torch.autograd.function import Function, once_differentiable
from torch.fft import irfft, rfft
from torch.nn.functional import pad


class Owners:
    """A batch in which the first ``sizes[0]`` trials are the first network's, and so on."""

    def __init__(self, sizes: Sequence[int], device: Any) -> None:
        self.sizes = list(sizes)
        self._counts = torch.tensor(self.sizes, device=device)
        self._index = torch.repeat_interleave(self._counts) if len(sizes) > 1 else None

    def spread(self, of_networks: Tensor) -> Tensor:
        """(networks, ...) as something that broadcasts against (trials, ...)."""
        return of_networks if self._index is None else of_networks.index_select(0, self._index)

    def sum(self, of_trials: Tensor) -> Tensor:
        """(trials, ...) summed to (networks, ...)."""
        if self._index is None:
            return of_trials.sum(0, keepdim=True)
        zeros = of_trials.new_zeros(len(self.sizes), *of_trials.shape[1:])
        return zeros.index_add_(0, self._index, of_trials)

    def mean(self, of_trials: Tensor) -> Tensor:
        """(trials,) averaged to (networks,)."""
        return self.sum(of_trials) / self._counts

    def count(self, per_trial: int) -> Tensor:
        """How many values each network has, shape (networks, 1, 1)."""
        return self._counts.view(-1, 1, 1) * per_trial


@cache
def _fft_length(n_times: int, n_taps: int) -> int:
    """A quick length at which the filter wraps around onto zeros alone."""
    return 16 * next_fast_len(-(-max(n_times + n_taps // 2, n_taps) // 16), real=True)


def filtered_length(n_times: int, n_taps: int) -> int:
    return n_times + 1 - n_taps % 2  # EEGNet pads n_taps // 2 zeros at each end


@dataclass(frozen=True)
class Spectra:
    """What EEGNet's first layers need of each trial, whatever the weights: worked out once a fit.

    Attributes
    ----------
    arrays : list of Tensor
        The spectrum, (trials, channels, 2 × frequencies): real and imaginary parts in turn, which a
        real matrix mixes alike. Then, for a batch norm that learns, the moments: sums (trials, taps,
        1) and sums of products (trials, taps, taps) over the windows that a temporal filter sees.
        They give the mean and variance of any filter's output without filtering.
    """

    arrays: list[Tensor]
    n_times: int

    @classmethod
    def of(cls, x: Tensor, n_taps: int, moments: bool = True) -> Self:
        """From trials (trials, channels, times)."""
        spectrum = torch.view_as_real(rfft(x, _fft_length(x.shape[-1], n_taps))).flatten(2)
        rest = _window_moments(x, spectrum, n_taps) if moments else ()
        return cls([spectrum, *rest], x.shape[-1])

    @classmethod
    def once(cls, x: Tensor, n_taps: int, moments: bool = True) -> Self:
        """`of` a whole training set, in parts that fit the CPU's cache."""
        parts = [cls.of(part, n_taps, moments) for part in x.split(16)]
        return cls(
            [torch.cat(each) for each in zip(*(p.arrays for p in parts), strict=True)], x.shape[-1]
        )

    def __len__(self) -> int:
        return len(self.arrays[0])

    def __getitem__(self, trials: Tensor) -> "Spectra":
        trials = trials.to(self.arrays[0].device)
        return Spectra([array.index_select(0, trials) for array in self.arrays], self.n_times)


def _window_moments(x: Tensor, spectrum: Tensor, n_taps: int) -> tuple[Tensor, Tensor]:
    """Those of every window on the circle that the FFT makes, less the windows that EEGNet skips."""
    power = spectrum.square().sum(1)
    autocorrelation, taps = irfft(power[:, 0::2] + power[:, 1::2]), torch.arange(n_taps)
    n_skipped = len(autocorrelation.T) - filtered_length(x.shape[-1], n_taps)
    # The skipped windows lie across the trial's end, the zeros after it, and its start.
    n_edge = (n_taps - 1) // 2
    gap = x.new_zeros(*x.shape[:2], n_skipped + n_taps - 1 - 2 * n_edge)
    seam = torch.cat([x[..., x.shape[-1] - n_edge :], gap, x[..., :n_edge]], -1)
    running = pad(seam.sum(1), (1, 0)).cumsum(1)
    sums = spectrum[..., :1].sum(1) - (running[:, n_skipped:] - running[:, :n_taps])
    running = _cumsum_diagonals(pad(seam.mT @ seam, (1, 0, 1, 0)))
    skipped = running[:, n_skipped:, n_skipped:] - running[:, :n_taps, :n_taps]
    return sums[..., None], autocorrelation[:, (taps[:, None] - taps).abs()] - skipped


def _cumsum_diagonals(squares: Tensor) -> Tensor:
    """Running sums down the diagonals of (trials, n, n), which become columns if rows grow by one."""
    n = squares.shape[-1]
    skewed = pad(pad(squares, (0, n)).flatten(1), (0, n)).unflatten(1, (n, 2 * n + 1))
    return skewed.cumsum(1).flatten(1)[:, :-n].unflatten(1, (n, 2 * n))[..., :n]


def mix(weights: Tensor, x: Tensor, owners: Owners) -> Tensor:
    """Each trial of `x` multiplied from the left by its own network's matrix."""
    # With the long axis inside, this way round is the quicker one for the weights' gradient.
    return torch.bmm(owners.spread(weights.mT.contiguous()).expand(len(x), -1, -1).mT, x)


class Filter(Function):
    """Each map through its own kernel, as a padded depthwise convolution does, by FFT.

    ``Filter.apply(maps, kernels, n_times, owners)`` takes signals, or their complex spectra.
    """

    @staticmethod
    def forward(ctx: Any, maps: Tensor, kernels: Tensor, n_times: int, owners: Owners) -> Tensor:
        n_taps = kernels.shape[-1]
        n_fft = _fft_length(n_times, n_taps)
        spectra = maps if maps.is_complex() else rfft(maps, n_fft)
        response = rfft(pad(kernels, (0, n_fft - n_taps)).roll(-(n_taps // 2), -1))
        ctx.save_for_backward(spectra, response)
        ctx.rest = n_fft, n_taps, n_times, owners, maps.is_complex()
        filtered = irfft(spectra * owners.spread(response.conj().resolve_conj()))
        return filtered[..., : filtered_length(n_times, n_taps)]

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None, None]:
        spectra, response = ctx.saved_tensors
        n_fft, n_taps, n_times, owners, took_spectra = ctx.rest
        grad = rfft(grad, n_fft)
        correlation = irfft(owners.sum(grad.conj() * spectra))
        of_kernels = correlation.roll(n_taps // 2, -1)[..., :n_taps]
        if not took_spectra:
            return irfft(grad.mul_(owners.spread(response)))[..., :n_times], of_kernels, None, None
        response = response / n_fft
        response[..., 1:-1] *= 2  # these stand for the negative frequencies too
        return grad.mul_(owners.spread(response)), of_kernels, None, None


class NormEluPool(Function):
    """Batch norm, ELU and average pooling: ``apply(centred, sd, weight, bias, size, owners, own)``.

    `centred` are maps less their mean. `own` says that this mean and `sd` are the batch's own, so
    that the gradient must flow through them too.
    """

    @staticmethod
    def forward(
        ctx: Any,
        centred: Tensor,
        sd: Tensor,
        weight: Tensor,
        bias: Tensor,
        size: int,
        owners: Owners,
        own: bool,
    ) -> Tensor:
        gain, n_pooled = weight / sd, centred.shape[-1] // size
        z = (centred[..., : n_pooled * size] * owners.spread(gain)).add_(owners.spread(bias))
        # ELU is relu(z) + slope - 1. torch's exp2 is several times quicker than its exp.
        slope = z.clamp(max=0).mul_(math.log2(math.e)).exp2_()
        ctx.save_for_backward(centred, sd, gain, slope)
        ctx.rest = size, owners, own
        pooled = z.relu_().add_(slope).reshape(-1, size) @ z.new_full((size,), 1 / size)
        return pooled.sub_(1).view(*z.shape[:2], n_pooled)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (centred, sd, gain, slope), (size, owners, own) = ctx.saved_tensors, ctx.rest
        of_z = (slope.unflatten(-1, (-1, size)) * (grad / size)[..., None]).flatten(2)
        n_used = of_z.shape[-1]
        of_bias = owners.sum(of_z.sum(-1, keepdim=True))
        of_weight = owners.sum((of_z * centred[..., :n_used]).sum(-1, keepdim=True)) / sd
        of_z *= owners.spread(gain)
        if own:
            share = -gain / owners.count(centred.shape[-1])
            of_maps = centred * owners.spread(share * of_weight / sd)
            of_maps.add_(owners.spread(share * of_bias))[..., :n_used].add_(of_z)
        else:
            of_maps = pad(of_z, (0, centred.shape[-1] - n_used))
        return of_maps, None, of_weight, of_bias, None, None, None
