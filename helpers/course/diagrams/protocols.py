"""Diagrams of which samples and trials are used for what."""

import numpy as np
from matplotlib.axes import Axes

from helpers.course.diagrams.canvas import (
    CHOOSE,
    INK,
    LEFT,
    RIGHT,
    TEST,
    TRAIN,
    UNUSED,
    arrow,
    box,
    canvas,
    write,
)
from helpers.presentation.style import show

CUE_SECONDS, PACE = 4.1, 8.2
RUN_LABELS = ("LRRLRLLRLR", "RLRLLRRLRL", "LRLRRLRLLR")


def trial_timeline(window: tuple[float, float] = (0, 3)) -> None:
    """One trial of the fist recordings: the screen, the person, and the `window` that is cut."""
    start, stop = window
    first, last = min(-2.5, start - 0.5), max(PACE + 2, stop + 0.5)
    figure, ax = canvas(2.7, (first, last), (-0.1, 3.5))
    edges = [first, 0, CUE_SECONDS, PACE, last]
    rows = {
        3: ["blank", "cue on the left", "blank", "next cue"],
        2.2: ["rests", "imagines the left fist", "rests", "imagines"],
    }
    for y, words in rows.items():
        for k, word in enumerate(words):
            fill, ink = (LEFT if k == 1 else "0.45", "white") if k % 2 else (UNUSED, "0.1")
            box(ax, edges[k], y, edges[k + 1] - edges[k], 0.7, fill, word, color=ink)
    times = np.linspace(first, last, 1500)
    imagining = (times % PACE > 0.4) & (times % PACE < CUE_SECONDS) & (times > 0) & (times < PACE)
    size = np.convolve(np.where(imagining, -0.55, 0), np.hanning(61) / 30, "same") + 1
    size *= 1 + 0.2 * np.sin(2.3 * times) * np.cos(5.1 * times)
    box(ax, start, 0.85, stop - start, 1.6, TEST)
    ax.plot(times, 1.1 + 0.36 * size * np.sin(2 * np.pi * 7 * times), color=INK, linewidth=0.6)
    write(ax, (start + stop) / 2, 0.33, "the trial", weight="bold")
    ax.set_axis_on()
    ax.spines["left"].set_visible(False)
    ax.set_yticks([3, 2.2, 1.1], ["Screen", "Person", "Rhythm at C4\n(a sketch)"])
    ax.tick_params(axis="y", length=0)
    ax.set_xlabel("Time after the cue (s)")
    alt = (
        "A timeline. The cue shows for about four seconds, in which the person imagines a fist and "
        f"the rhythm weakens; rest follows. The trial is cut from {start:g} to {stop:g} seconds."
    )
    show(figure, None, alt)


def label_split(budget: int = 2) -> None:
    """A new person's three runs as labelled, unlabelled and test trials, each run held out once."""
    n, gap = len(RUN_LABELS[0]), 0.7
    figure, ax = canvas(2.5, (-3.6, 3 * (n + gap)), (3.7, -1))
    for run in range(3):
        write(ax, run * (n + gap) + n / 2, -0.75, f"Run {run + 1}")
    for held_out in range(3):
        write(ax, -0.5, held_out, f"Split {held_out + 1}", ha="right")
        wanted = {"L": budget, "R": budget}
        for run, labels in enumerate(RUN_LABELS):
            for k, label in enumerate(labels):
                if run == held_out:
                    kind = "test"
                else:
                    kind = label if wanted[label] > 0 else "unlabelled"
                    wanted[label] -= 1
                _trial(ax, run * (n + gap) + k, held_out, kind)
    key = [
        (0, "LR", f"labelled: the first {budget} a class"),
        (n + gap + 1, ["unlabelled"], "unlabelled: EEG alone"),
        (2 * (n + gap), ["test"], "test: unseen until scored"),
    ]
    for x, kinds, meaning in key:
        for k, kind in enumerate(kinds):
            _trial(ax, x + k - len(kinds) + 1, 3.25, kind)
        write(ax, x + 1.3, 3.25, meaning, ha="left")
    alt = (
        "Three splits of three runs of trials. In each, one run is the test. In the other two, the "
        f"first {budget} trials of each class are labelled and the rest are unlabelled."
    )
    show(figure, None, alt)


def nested_validation() -> None:
    """An inner loop that chooses a setting, inside an outer loop that scores the choosing."""
    figure, ax = canvas(3.1, (0, 20), (5.2, -1.3))
    write(ax, 0, -0.95, "Outer loop: score", ha="left", weight="bold", size=10)
    for held_out in range(3):
        for run in range(3):
            fill, role = (TEST, "test") if run == 2 - held_out else (TRAIN, "train")
            box(ax, 2 * run, 0.5 + held_out, 2, 0.85, fill, role)
    for run in range(3):
        write(ax, 2 * run + 1, -0.25, f"Run {run + 1}")
        write(ax, 2 * run + 9, -0.25, f"Run {run + 1}")
    write(
        ax, 3, 3.9, "Each row has its own inner\nloop. Report the mean of\nthe three test scores."
    )
    arrow(ax, (6.15, 0.5), (7.8, 0.5))
    write(ax, 8, -0.95, "Inner loop of the first row: choose", ha="left", weight="bold", size=10)
    for row in range(2):
        for run in range(2):
            fill, role = (CHOOSE, "validate") if run == 1 - row else (TRAIN, "train")
            box(ax, 8 + 2 * run, 0.5 + row, 2, 0.85, fill, role)
    box(ax, 12, 1, 2, 1.85, UNUSED, "locked\naway")
    write(ax, 14.3, 1, "1. Try every setting on both\n    folds, and keep the best.", ha="left")
    arrow(ax, (10, 2), (10, 2.5))
    box(ax, 8, 3, 4, 0.85, TRAIN, "train")
    box(ax, 12, 3, 2, 0.85, UNUSED, "locked")
    write(ax, 14.3, 3, "2. Refit with that setting.", ha="left")
    arrow(ax, (12, 3.5), (12.9, 4.0))
    box(ax, 12, 4.5, 2, 0.85, TEST, "test")
    write(ax, 14.3, 4.5, "3. Score it, once.", ha="left")
    alt = (
        "Nested validation. The outer loop holds out each run. An inner loop on the other runs "
        "chooses a setting, the model is refitted with it, and the held-out run is scored once."
    )
    show(figure, None, alt)


def episode() -> None:
    """One episode of meta-learning: draw a person, adapt on support trials, score on query ones."""
    figure, ax = canvas(2.9, (0, 30), (5, -1.2))
    steps = {2.7: "1. Draw a person", 11.5: "2. Split their trials", 23.6: "3. Adapt, then score"}
    for x, step in steps.items():
        write(ax, x, -0.9, step, weight="bold", size=10)
    for k, name in enumerate(["Person A", "Person B", "Person C", "..."]):
        box(ax, 0.5, 0.3 + 0.85 * k, 4.4, 0.75, TRAIN if k == 1 else UNUSED, name)
    write(ax, 8.5, 0, "support: a few, with labels", ha="left")
    for k, label in enumerate("LLRR"):
        _trial(ax, 8.5 + k, 0.7, label)
    write(ax, 8.5, 1.9, "query: the labels are hidden", ha="left")
    for k in range(7):
        _trial(ax, 8.5 + k, 2.6, "test")
    arrow(ax, (5.1, 1.1), (8.2, 0.7))
    arrow(ax, (5.1, 1.25), (8.2, 2.5))
    arrow(ax, (12.8, 0.7), (19.3, 0.7))
    arrow(ax, (15.8, 2.6), (19.3, 2.6))
    box(ax, 19.5, 0.7, 8.2, 0.9, TRAIN, "adapt the shared model")
    arrow(ax, (23.6, 1.2), (23.6, 2.1))
    box(ax, 19.5, 2.6, 8.2, 0.9, TEST, "loss on the query")
    ax.plot([23.6, 23.6, 2.7], [3.1, 4.1, 4.1], color=INK, linewidth=1)
    arrow(ax, (2.7, 4.1), (2.7, 3.35))
    write(ax, 13.2, 4.55, "4. Update the shared model so that it adapts better, and draw again")
    alt = (
        "An episode. Draw one training person, split their trials into a small labelled support set "
        "and a query set, adapt on the support, score on the query, and update the shared model."
    )
    show(figure, None, alt)


def _trial(ax: Axes, x: float, y: float, kind: str) -> None:
    fill = {"L": LEFT, "R": RIGHT, "unlabelled": "0.85", "test": TEST}[kind]
    mark, ink = (kind, "white") if kind in "LR" else ("?" if kind == "test" else "", "0.1")
    box(ax, x, y, 1, 0.7, fill, mark, color=ink, size=8, weight="bold")
