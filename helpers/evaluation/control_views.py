"""The confound controls: what each lets a decoder see of the trials, and what a high score means."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from helpers.data.channels import channel_key, region
from helpers.data.trials import Span, Trials
from helpers.methods.gaze import gaze_decoder

REFERENCE = "As analysed"
FRONTAL = "Frontal channels alone"
LATE = "Without the first second"
BEFORE = "Before the cue"
EYES = "Eye channels below 4 Hz"
WITHOUT_EYES = "Without the eyes"
ORDER = "Label order alone"

CUE_SECONDS = 1.0  # the response to a cue, and a glance at it, fall within this time
SHORTEST_SECONDS = 0.5
SMEAR_SECONDS = 0.5  # the least that an earlier zero-phase filter is taken to have reached back
GAZE_HERTZ = 4.0


class UnsupportedError(ValueError):
    """The data cannot support a control. The message says why."""


@dataclass(frozen=True)
class Analysis:
    """The `band` and `window` under test, of `trials` and of any `eog` kept apart from them."""

    trials: Trials
    band: Span | None
    window: Span
    eog: Trials | None = None

    def cut(self, trials: Trials, window: Span | None = None) -> Trials:
        """Crop first and filter second: a zero-phase filter spreads each event both ways."""
        return trials.crop(*(window or self.window)).filter(self.band)

    def eye_channels(self) -> Trials:
        """The EOG channels, and the EEG channels around the eyes."""
        names = self.trials.ch_names
        near = region(names, "eyes") + [name for name in names if "EOG" in channel_key(name)]
        parts = [self.trials.pick(near)] if near else []
        parts += [] if self.eog is None else [self.eog]
        if not parts:
            raise UnsupportedError("No channel is EOG, or named Fp1, Fp2, AF7, AF8, F7 or F8.")
        X = np.concatenate([part.X for part in parts], axis=1)
        return replace(parts[-1], X=X, ch_names=[name for p in parts for name in p.ch_names])


def frontal(analysis: Analysis) -> Trials:
    """The channels over the forehead and temples."""
    trials = analysis.trials
    names = region(trials.ch_names, "frontal")
    if len(names) < 2:
        raise UnsupportedError(
            f"It needs two channels with frontal names such as Fp1, AF7 or F8, and has {len(names)}."
        )
    if len(names) == len(trials.ch_names):
        raise UnsupportedError("Every channel is frontal, so there is none to leave out.")
    return analysis.cut(trials.pick(names))


def late(analysis: Analysis) -> Trials:
    """The window without the first second after the cue."""
    start, stop = analysis.window
    if start >= CUE_SECONDS:
        raise UnsupportedError("The window already leaves out the first second.")
    if stop < CUE_SECONDS + SHORTEST_SECONDS:
        raise UnsupportedError(f"The window ends at {stop:g} s, so too little would be left.")
    return analysis.cut(analysis.trials, (CUE_SECONDS, stop))


def before_cue(analysis: Analysis) -> Trials:
    """All that precedes the cue, less a margin where the trials were filtered already."""
    trials, margin = analysis.trials, 0.0
    if trials.band is not None:
        slowest = max(trials.band[0], (analysis.band or trials.band)[0]) or trials.band[1]
        margin = max(SMEAR_SECONDS, 1 / slowest)
    needed = SHORTEST_SECONDS + margin
    if trials.tmin > -needed:
        raise UnsupportedError(
            f"It needs {needed:g} s before the cue, and the trials begin at {trials.tmin:g} s."
        )
    return analysis.cut(trials, (trials.tmin, min(-margin - 1 / trials.sfreq, trials.times[-1])))


def eyes(analysis: Analysis) -> Trials:
    """The eye channels, with no further filter, from the cue to the end of the window."""
    around = analysis.eye_channels()
    if around.band is not None and around.band[0] >= GAZE_HERTZ:
        raise UnsupportedError(
            f"The trials were filtered, and what lies below {GAZE_HERTZ:g} Hz is gone. "
            "Load them with band=None."
        )
    start, stop = max(around.tmin, min(analysis.window[0], 0.0)), analysis.window[1]
    if stop - start < SHORTEST_SECONDS:
        raise UnsupportedError(f"The window is shorter than {SHORTEST_SECONDS:g} s.")
    return around.crop(start, stop)


def without_eyes(analysis: Analysis) -> Trials:
    """The other channels, less all that the eye channels predict of them.

    One regression serves each person's day. It sees no label, and brain activity that reaches the
    eye channels goes too.
    """
    around = analysis.cut(analysis.eye_channels())
    names = [name for name in analysis.trials.ch_names if name not in around.ch_names]
    if len(names) < 2:
        raise UnsupportedError("It needs two channels besides those at the eyes.")
    rest = analysis.cut(analysis.trials.pick(names))
    cleaned, days = np.empty_like(rest.X), rest.groups("subject", "session")
    for own in np.unique(days)[:, None] == days:
        eye = around.X[own] - around.X[own].mean(axis=-1, keepdims=True)
        among, shared = (np.sum(X @ eye.mT, axis=0, dtype=float) for X in (eye, rest.X[own]))
        leak = shared @ np.linalg.pinv(among, 1e-6)
        cleaned[own] = rest.X[own] - leak.astype(np.float32) @ eye
    return replace(rest, X=cleaned)


def previous_label(analysis: Analysis) -> Trials:
    """No EEG: one channel a class, which is 1 where the run's last trial had that class."""
    trials, runs = analysis.trials, analysis.trials.groups()
    follows = np.flatnonzero(runs[1:] == runs[:-1]) + 1
    if not len(follows):
        raise UnsupportedError("No run holds two trials, so no label follows another.")
    X = np.zeros((len(trials), len(trials.classes), 1))
    X[follows, trials.y[follows - 1]] = 1
    return replace(trials, X=X, ch_names=list(trials.classes))


def _order_decoder(sfreq: float) -> Pipeline:
    flat = FunctionTransformer(np.squeeze, kw_args={"axis": -1})
    return make_pipeline(flat, LogisticRegression(C=100, class_weight="balanced"))


class Control(NamedTuple):
    """What a high score means, the `view`, and for a test of the recording its own `decoder`."""

    meaning: str
    view: Callable[[Analysis], Trials]
    decoder: Callable[[float], Pipeline] | None = None


CONTROLS = {
    REFERENCE: Control(
        "The decoder on the whole window, for comparison.",
        lambda analysis: analysis.cut(analysis.trials),
    ),
    FRONTAL: Control(
        "Channels near the eyes and face tell the class, which may be gaze or muscle.", frontal
    ),
    LATE: Control(
        "The class can be told after the response to the cue has passed. Here high is good.", late
    ),
    BEFORE: Control(
        "The class can be told before it is shown: carry-over, anticipation or drift.", before_cue
    ),
    WITHOUT_EYES: Control(
        "The class can be told once the eye channels are regressed out. Here high is good.",
        without_eyes,
    ),
    EYES: Control(
        "The eyes move differently for each class, and any decoder may be reading that.",
        eyes,
        gaze_decoder,
    ),
    ORDER: Control(
        "The last label predicts the next, so any trace of the last trial gives the class away.",
        previous_label,
        _order_decoder,
    ),
}
