"""What the borrowed decoder reads of a trial.

A trial becomes blocks of features: the covariance of each group of channels in each band, and
optionally each group's spectrum. The other people's data then say what each block is worth.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from scipy import fft, signal

from helpers.data.channels import channel_key, mirror_name, region
from helpers.data.trials import Span
from helpers.methods.features import check_trials_array
from helpers.methods.mirror import Mirror

#: Slower waves are mostly eyes and evoked responses, and faster ones muscles and mains.
RHYTHMS = (4.0, 45.0)
#: A covariance of more channels is slow to map, and has more entries than a trial has samples.
GROUP_SIZE = 24
# Keeps a centre invertible after an average reference, or with a dead channel.
LOADING = 0.01

#: Each group's covariances (trials, bands, channels, channels), then any spectra (trials, powers).
Measures = list[np.ndarray]


def octaves(low: float, high: float) -> tuple[Span, ...]:
    """Theta, alpha, beta and low gamma, as far as `low` to `high` Hz holds them."""
    bottom, top = max(low, RHYTHMS[0]), min(high, RHYTHMS[1])
    if top < 1.4 * bottom:
        return ((low, high),)
    inner = [edge for edge in (8.0, 16.0, 32.0) if 1.2 * bottom < edge < top / 1.2]
    return tuple(pairwise([bottom, *inner, top]))


def channel_groups(names: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """A small montage whole, and a large one as its middle, its back and the rest."""
    ordered = sorted(
        names, key=lambda name: (min(channel_key(name), mirror_name(name)), name.upper())
    )
    parts = [ordered]
    if len(ordered) > GROUP_SIZE:
        parts = [region(ordered, "motor"), region(ordered, "posterior")]
        parts.append([name for name in ordered if name not in parts[0] + parts[1]])
    groups = (np.array_split(part, -(-len(part) // GROUP_SIZE)) for part in parts if part)
    return tuple(tuple(group.tolist()) for split in groups for group in split)


@dataclass(frozen=True)
class Reading:
    """Which groups of channels are read, in which bands, and whether their spectra are too."""

    groups: tuple[tuple[str, ...], ...]
    bands: tuple[Span, ...]
    spectrum: bool = False

    def __post_init__(self) -> None:
        edges = np.array(self.bands, float).reshape(-1, 2)
        rising = np.all(np.diff(edges, axis=0) >= 0) and np.all(np.diff(edges) > 0)
        if not (len(edges) and rising and edges.min() >= 0 and edges.max() <= 1e5):
            raise ValueError(f"bands must be (low, high) pairs in rising order, got {self.bands}.")

    @cached_property
    def channels(self) -> list[str]:
        """The channels that `measure` expects, in order."""
        return [name for group in self.groups for name in group]

    @cached_property
    def hertz(self) -> tuple[int, ...]:
        """The frequencies of a spectrum, which tell apart rhythms that share a band."""
        first, last = int(np.ceil(self.bands[0][0])), int(self.bands[-1][1])
        return tuple(range(first, last + 1)) if self.spectrum else ()

    @cached_property
    def blocks(self) -> list[int]:
        """The number of features in each block, group by group."""
        sizes = []
        for n in map(len, self.groups):
            sizes += [n * (n + 1) // 2] * len(self.bands) + [n * len(self.hertz)] * bool(self.hertz)
        return sizes

    def measure(self, X: np.ndarray, sfreq: float) -> Measures:
        """Covariances and spectra in µV², which depend on neither the rate nor the length."""
        X = check_trials_array(X, self.channels)
        if (flat := np.all(X[..., :1] == X, axis=(1, 2))).any():
            raise ValueError(f"Trial {flat.argmax()} is flat on every channel. Leave it out.")
        if self.bands[-1][1] > sfreq / 2:
            raise ValueError(
                f"Reading up to {self.bands[-1][1]:g} Hz takes a sampling rate of twice that, "
                f"got {sfreq:g} Hz."
            )
        taper, n_fft, bands, smoothing = _fourier_plan(X.shape[-1], sfreq, self.bands, self.hertz)
        spectra = fft.rfft((X - X.mean(axis=-1, keepdims=True)) * taper, n_fft)
        spectra = spectra[..., : len(smoothing)]
        measures, start = [], 0
        for group in self.groups:
            own, start = spectra[:, start : start + len(group)], start + len(group)
            covs = np.empty((len(X), len(bands), len(group), len(group)))
            for k, (bins, shares) in enumerate(bands):
                parts = (own[..., bins] * shares).view(own.real.dtype)
                covs[:, k] = parts @ parts.mT
            variance = np.einsum("tbcc->tbc", covs)
            variance += LOADING * variance.mean(axis=-1, keepdims=True) + 1e-30
            measures.append(covs)
            if self.hertz:
                power = ((own.real**2 + own.imag**2) @ smoothing).astype(float)
                power += LOADING * power.mean(axis=1, keepdims=True) + 1e-30
                measures.append(power.reshape(len(X), len(group) * len(self.hertz)))
        return measures

    def mirrored(self, weights: np.ndarray, classes: Sequence[str]) -> np.ndarray:
        """The weights (features, classes) that a decoder of mirror images would have."""
        images = weights.copy()
        for block, order, labels in _mirror_plan(self, tuple(classes)):
            images[block] = weights[order][:, labels]
        return images


@lru_cache(maxsize=16)
def _mirror_plan(reading: Reading, classes: tuple) -> list[tuple[slice, np.ndarray, np.ndarray]]:
    if Mirror.of(reading.channels, classes) is None:
        return []
    plan, start, n_bands, n_hertz = [], 0, len(reading.bands), len(reading.hertz)
    for group in reading.groups:
        n, mirror = len(group), Mirror.of(group, classes)
        middle = start + n_bands * n * (n + 1) // 2
        stop = middle + n * n_hertz
        if mirror is not None:
            covs = np.arange(start, middle).reshape(n_bands, -1)[:, mirror.entries]
            powers = np.arange(middle, stop).reshape(n, n_hertz)[mirror.channels]
            plan.append((slice(start, stop), np.append(covs, powers), mirror.labels))
        start = stop
    return plan


@lru_cache(maxsize=16)
def _fourier_plan(
    n_times: int, sfreq: float, bands: tuple[Span, ...], hertz: tuple[int, ...]
) -> tuple[np.ndarray, int, list[tuple[slice, np.ndarray]], np.ndarray]:
    n_fft = fft.next_fast_len(n_times, real=True)
    # Fading in and out over a tenth of a second keeps slow drifts out of the bands.
    taper = signal.windows.tukey(n_times, min(1, 0.2 * sfreq / n_times))
    taper *= np.sqrt(2 / (n_fft * np.sum(taper**2)))
    freqs, step = fft.rfftfreq(n_fft, 1 / sfreq), sfreq / n_fft
    freqs = freqs[freqs < bands[-1][1] + max(1, step)]
    inside = []
    for low, high in bands:
        shares = (np.minimum(freqs + step / 2, high) - np.maximum(freqs - step / 2, low)) / step
        first, last = np.flatnonzero(shares > 0)[[0, -1]]
        inside.append((slice(first, last + 1), np.sqrt(shares[first : last + 1], dtype=np.float32)))
    smoothing = np.maximum(0, 1 - np.abs(np.subtract.outer(freqs, hertz)) / max(1, step))
    return taper.astype(np.float32), n_fft, inside, smoothing.astype(np.float32)
