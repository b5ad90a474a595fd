"""Diagrams of two-channel covariances, each computed by the step that it illustrates."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from scipy.linalg import fractional_matrix_power, logm

from helpers.course.diagrams.canvas import INK, LEFT, RIGHT
from helpers.presentation.style import show

LABELS = np.arange(24) % 2
CLASSES = [("left", LEFT, "o"), ("right", RIGHT, "^")]
CIRCLE = np.array([np.cos(np.linspace(0, 2 * np.pi, 90)), np.sin(np.linspace(0, 2 * np.pi, 90))])


def tangent_steps() -> None:
    """From covariances to vectors: the ellipses, the same after whitening, and their logarithms."""
    covs = _toy_covariances(np.array([[1.6, 1.0], [1.0, 1.2]]), seed=0)
    whitened = _whiten(covs, covs.mean(axis=0))
    figure, axes = plt.subplots(1, 3, figsize=(7.5, 3.2))
    _ellipses(axes[0], covs[:10], covs.mean(axis=0))
    axes[0].set(title="1. Covariances\n$C$", xlabel="channel 1", ylabel="channel 2")
    _ellipses(axes[1], whitened[:10], np.eye(2))
    axes[1].set(title="2. Whiten by their mean $M$\n$S = M^{-1/2}\\,C\\,M^{-1/2}$")
    axes[1].set(xlabel="whitened channel 1", ylabel="whitened channel 2")
    _points(axes[2], _log_diagonals(whitened))
    axes[2].plot(0, 0, "+", color="black", markersize=10)
    axes[2].axline((0, 0), slope=1, color="0.6", linewidth=0.8)
    axes[2].set(title="3. Take the logarithm\n$L = \\log S$", xlabel="$L_{11}$", ylabel="$L_{22}$")
    for ax in axes:
        ax.set(xticks=[], yticks=[], box_aspect=1)
    handles = [*axes[2].collections, axes[0].lines[-1], axes[2].lines[0]]
    names = ["left trial", "right trial", "the mean", "the mean, mapped to zero"]
    figure.legend(handles, names, loc="outside lower center", ncols=4)
    alt = (
        "Three steps. Left and right trials are similar long ellipses. Whitening turns their mean "
        "into a circle and shows how they differ. Their logarithms are points that a line separates."
    )
    show(figure, None, alt)


def recentring(between: str = "person") -> None:
    """Two people's trials (or two days', with ``between="day"``) before and after recentring."""
    mixings = [np.diag([1.9, 0.9]), np.diag([0.8, 1.6])]
    groups = [_toy_covariances(mixing, seed) for seed, mixing in enumerate(mixings)]
    views = {
        "As recorded": groups,
        f"Recentred, {between} by {between}": [_whiten(c, c.mean(axis=0)) for c in groups],
    }
    figure, axes = plt.subplots(1, 2, figsize=(7.5, 3.7), sharex=True, sharey=True)
    for ax, (title, view) in zip(axes, views.items(), strict=True):
        known, new = map(_log_diagonals, view)
        _points(ax, known, f", {between} A")
        _points(ax, new, f", {between} B", hollow=True)
        ax.axline(known.mean(axis=0), slope=1, color=INK, linewidth=0.9, label="A's decoder")
        ax.set(title=title, xlabel="log power, channel 1", xticks=[], yticks=[])
    for name, covs in zip("AB", groups, strict=True):
        x, y = _log_diagonals(covs).mean(axis=0)
        axes[0].text(x - 0.65, y - 0.55, name, size=12, weight="bold", ha="center")
    axes[0].set_ylabel("log power, channel 2")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    alt = (
        f"As recorded, all of {between} B's trials lie on one side of {between} A's decision line. "
        "After each is whitened by its own mean they overlap, and the line separates both."
    )
    show(figure, None, alt)


def _toy_covariances(mixing: np.ndarray, seed: int) -> np.ndarray:
    """Two sources, of which each class weakens one, heard through `mixing`."""
    rng = np.random.default_rng(seed)
    sources = rng.standard_normal((len(LABELS), 2, 150))
    sources[np.arange(len(LABELS)), LABELS] *= 0.72
    trials = mixing @ (sources * rng.lognormal(0, 0.09, (len(LABELS), 1, 1)))
    return trials @ trials.mT / trials.shape[-1]


def _whiten(covs: np.ndarray, mean: np.ndarray) -> np.ndarray:
    whitener = fractional_matrix_power(mean, -0.5)
    return whitener @ covs @ whitener


def _log_diagonals(covs: np.ndarray) -> np.ndarray:
    return np.array([np.diag(logm(cov)) for cov in covs])


def _ellipses(ax: Axes, covs: np.ndarray, mean: np.ndarray) -> None:
    for cov, label in zip(covs, LABELS, strict=False):
        ax.plot(*np.linalg.cholesky(cov) @ CIRCLE, color=CLASSES[label][1], linewidth=0.7)
    ax.plot(*np.linalg.cholesky(mean) @ CIRCLE, "--", color="black", linewidth=1.6)
    ax.set_aspect("equal", "datalim")


def _points(ax: Axes, points: np.ndarray, whose: str = "", hollow: bool = False) -> None:
    for label, (name, colour, marker) in enumerate(CLASSES):
        x, y = points[label == LABELS].T
        fill = "none" if hollow else colour
        ax.scatter(x, y, 22, marker=marker, fc=fill, ec=colour, lw=0.9, label=name + whose)
