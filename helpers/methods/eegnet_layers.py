"""EEGNet's layers as few passes over the data as possible, for one network or several at once.

Maps have shape (trials, maps, times). Weights have a first axis of networks, and `Owners` says
which network each trial belongs to. The backward passes are written out, because autograd's
versions copy the maps several times more.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

import torch
from scipy.fft import next_fast_len
from torch import Tensor
from torch.autograd.function import Function, once_differentiable
from torch.fft import irfft, rfft
from torch.nn.functional import one_hot, pad


class Owners:
    """A batch in which the first ``sizes[0]`` trials are the first network's, and so on."""

    def __init__(self, sizes: Sequence[int], device: Any) -> None:
        self.n_networks = len(sizes)
        self.counts = torch.tensor(sizes, dtype=torch.float32, device=device).view(-1, 1, 1)
        if self.n_networks > 1:
            self._index = torch.repeat_interleave(torch.tensor(sizes, device=device))
            self._members = one_hot(self._index, self.n_networks).T.float()

    def spread(self, of_networks: Tensor) -> Tensor:
        """(networks, ...) as something that broadcasts against (trials, ...)."""
        return of_networks.index_select(0, self._index) if self.n_networks > 1 else of_networks

    def sum(self, of_trials: Tensor) -> Tensor:
        """(trials, ...) summed to (networks, ...)."""
        if self.n_networks == 1:
            return of_trials.sum(0, keepdim=True)
        sums = self._members @ of_trials.reshape(len(of_trials), -1)
        return sums.view(-1, *of_trials.shape[1:])

    def mean(self, of_trials: Tensor) -> Tensor:
        """(trials,) averaged to (networks,)."""
        return self.sum(of_trials) / self.counts.flatten()


class Statistics(NamedTuple):
    """A batch norm's running `mean` and `variance`, each (networks, maps, 1), and its settings.

    With a `momentum` of None the layer uses these. Otherwise it uses the batch's own.
    """

    mean: Tensor
    variance: Tensor
    eps: float
    momentum: float | None

    def track(self, mean: Tensor, variance: Tensor, count: Tensor) -> None:
        """Move toward the statistics of a batch of `count` values."""
        if self.momentum:
            self.mean.lerp_(mean.detach(), self.momentum)
            self.variance.lerp_(variance.detach() * (count / (count - 1)), self.momentum)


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


class Mix(Function):
    """``Mix.apply(x, weights, owners)``: each trial multiplied by its own network's matrix."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weights: Tensor, owners: Owners) -> Tensor:
        matrices, ctx.owners = owners.spread(weights).expand(len(x), -1, -1), owners
        ctx.save_for_backward(x, matrices)
        return matrices.bmm(x)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, matrices = ctx.saved_tensors
        of_x = matrices.mT.bmm(grad) if ctx.needs_input_grad[0] else None
        return of_x, ctx.owners.sum(x.bmm(grad.mT)).mT, None  # twice as quick as grad @ x.mT


class Filter(Function):
    """Each map through its own kernel, as a padded depthwise convolution does, by FFT.

    ``Filter.apply(maps, kernels, bias, n_times, owners)`` takes signals, or else spectra as
    `Spectra` holds them together with the `n_times` of their signals. `bias` may be None.
    """

    @staticmethod
    def forward(
        ctx: Any, maps: Tensor, kernels: Tensor, bias: Any, n_times: int | None, owners: Owners
    ) -> Tensor:
        ctx.took_spectra, ctx.owners = n_times is not None, owners
        n_times, n_taps = n_times or maps.shape[-1], kernels.shape[-1]
        n_fft = _fft_length(n_times, n_taps)
        spectra = maps.view(maps.dtype.to_complex()) if ctx.took_spectra else rfft(maps, n_fft)
        response = rfft(pad(kernels, (0, n_fft - n_taps)).roll(-(n_taps // 2), -1))
        ctx.save_for_backward(spectra, response)
        ctx.lengths = n_times, n_taps, n_fft
        filtered = spectra * owners.spread(response.conj().resolve_conj())
        if bias is not None:
            filtered[..., :1].add_(owners.spread(bias), alpha=n_fft)
        return irfft(filtered)[..., : filtered_length(n_times, n_taps)]

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (spectra, response), (n_times, n_taps, n_fft) = ctx.saved_tensors, ctx.lengths
        owners, real, grad = ctx.owners, grad.dtype, rfft(grad, n_fft)
        of_bias = owners.sum(grad.real[..., :1]) if ctx.needs_input_grad[2] else None
        correlation = owners.sum((grad.conj() * spectra).view(real)).view(grad.dtype)
        of_kernels = irfft(correlation).roll(n_taps // 2, -1)[..., :n_taps]
        if ctx.took_spectra:
            response = response / n_fft
            response[..., 1:-1].mul_(2)  # these stand for the negative frequencies too
        grad.mul_(owners.spread(response))
        of_maps = grad.view(real) if ctx.took_spectra else irfft(grad)[..., :n_times]
        return of_maps, of_kernels, of_bias, None, None


class NormEluPool(Function):
    """Batch norm, ELU and average pooling: ``apply(maps, weight, bias, statistics, size, owners)``."""

    @staticmethod
    def forward(
        ctx: Any,
        maps: Tensor,
        weight: Tensor,
        bias: Tensor,
        statistics: Statistics,
        size: int,
        owners: Owners,
    ) -> Tensor:
        if statistics.momentum is None:
            count, variance = None, statistics.variance
            centred = maps - owners.spread(statistics.mean)
        else:
            count = owners.counts * maps.shape[-1]
            mean = owners.sum(maps.sum(-1, keepdim=True)).div_(count)
            centred = maps - owners.spread(mean)
            variance = owners.sum((centred * centred).sum(-1, keepdim=True)).div_(count)
            statistics.track(mean, variance, count)
        sd, n_pooled = (variance + statistics.eps).sqrt_(), maps.shape[-1] // size
        gain = weight / sd
        z = (centred[..., : n_pooled * size] * owners.spread(gain)).add_(owners.spread(bias))
        # ELU is relu(z) + slope - 1. torch's exp2 is several times quicker than its exp.
        slope = z.clamp(max=0).mul_(math.log2(math.e)).exp2_()
        ctx.save_for_backward(centred, sd, gain, slope, count)
        ctx.size, ctx.owners = size, owners
        pooled = z.relu_().add_(slope).reshape(-1, size).mv(z.new_full((size,), 1 / size))
        return pooled.sub_(1).view(*z.shape[:2], n_pooled)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (centred, sd, gain, slope, count), size, owners = ctx.saved_tensors, ctx.size, ctx.owners
        of_z = (slope.unflatten(-1, (-1, size)) * (grad / size).unsqueeze(-1)).flatten(2)
        n_used = of_z.shape[-1]
        of_bias = owners.sum(of_z.sum(-1, keepdim=True))
        of_weight = owners.sum((of_z * centred[..., :n_used]).sum(-1, keepdim=True)).div_(sd)
        if count is None:
            of_maps = torch.zeros_like(centred)
        else:  # the batch's own mean and variance depend on the maps too
            share = -gain / count
            of_maps = centred * owners.spread(share * of_weight / sd)
            of_maps.add_(owners.spread(share * of_bias))
        of_maps[..., :n_used].addcmul_(of_z, owners.spread(gain))
        return of_maps, of_weight, of_bias, None, None, None
