"""Exercises of lesson 0: measure, clean, rescale and cut a recording with MNE."""

from typing import Any

import mne
import numpy as np
from mne.io import BaseRaw as Raw

from helpers.course.assignment import Steps
from helpers.course.exercise import Exercise, close
from helpers.course.quiz import Quiz, QuizQuestion

REST, GRASP = "OVTK_GDF_Tongue", "OVTK_GDF_Right"


def _raw(rng: np.random.Generator, signal: np.ndarray, sfreq: Any) -> Raw:
    names = rng.permutation(["Fp1", "C3", "Cz", "C4", "Oz"])[: len(signal)].tolist()
    return mne.io.RawArray(signal, mne.create_info(names, sfreq, "eeg"), verbose="error")


def peak_to_peak(raw: Raw, channel: str, start: float, stop: float) -> float:
    signal = raw.get_data(channel, tmin=start, tmax=stop, units="uV")
    return signal.max() - signal.min()


def _swings(rng: np.random.Generator) -> tuple:
    sfreq, start, length = rng.choice([100, 160, 250]), rng.integers(1, 4), rng.integers(1, 3)
    signal = rng.normal(20e-6, 10e-6, (rng.integers(2, 5), 7 * sfreq))
    # The extremes lie well inside, so that it does not matter whether the last sample counts.
    moments = start + length * np.array([0.3, 0.6, -0.2, 1.2])
    sizes = np.array([100, -70, 400, -400]) * rng.uniform(1e-6, 2e-6, (len(signal), 4))
    signal[:, (moments * sfreq).astype(int)] = sizes
    raw = _raw(rng, signal, sfreq)
    return raw, str(rng.choice(raw.ch_names)), float(start), float(start + length)


PEAK_TO_PEAK = Exercise(
    peak_to_peak,
    _swings,
    hint="raw.get_data takes the channel's name, tmin, tmax and units. Then use max and min.",
    mistakes={
        lambda raw, name, a, b: (
            peak_to_peak(raw, name, a, b) / 1e6
        ): "That is in volts. Ask for units='uV'.",
        lambda raw, name, _a, _b: np.ptp(raw.get_data(name, units="uV")): (
            "You measured the whole recording. Keep only the time from start to stop."
        ),
        lambda raw, _, a, b: np.ptp(raw.get_data(tmin=a, tmax=b, units="uV")): (
            "You measured all the channels. Pick the one that is named."
        ),
        lambda raw, name, a, b: raw.get_data(name, tmin=a, tmax=b, units="uV").max(): (
            "That is the highest value alone. Subtract the lowest."
        ),
    },
    also_right=[lambda raw, name, a, b: 1e6 * np.ptp(raw.copy().crop(a, b)[name][0])],
    n_cases=12,
)


def clean(raw: Raw, low: float, high: float) -> Raw:
    return raw.copy().set_eeg_reference("average").filter(low, high, method="iir")


def _three_waves(rng: np.random.Generator) -> tuple:
    """One wave below the band, one in it and one above, which any sound band-pass treats alike."""
    low, high = [(4, 12), (8, 32), (15, 40), (6, 20)][rng.integers(4)]
    freqs = np.array([[low / 3], [np.sqrt(low * high)], [1.8 * high]])
    waves = np.sin(2 * np.pi * freqs * np.arange(1500) / 250)
    return _raw(rng, rng.normal(10e-6, 10e-6, (rng.integers(3, 6), 3)) @ waves, 250), low, high


def _same_middle(got: Raw, expected: Raw) -> bool:
    mine, theirs = (raw.get_data(tmin=2, tmax=4) for raw in (got, expected))
    return mine.shape == theirs.shape and np.abs(mine - theirs).max() < 0.05 * np.abs(theirs).max()


CLEAN = Exercise(
    clean,
    _three_waves,
    hint="Chain three calls: copy, set_eeg_reference and filter. Each gives the Raw back.",
    mistakes={
        lambda raw, low, high: raw.copy().filter(low, high): "The average reference is missing.",
        lambda raw, _low, _high: raw.copy().set_eeg_reference("average"): "The filter is missing.",
        lambda raw, _low, _high: clean(raw, 8, 32): "You always keep 8-32 Hz. Use low and high.",
        lambda raw, low, high: clean(raw, high, low): (
            "With low and high swapped, MNE removes the band instead of keeping it."
        ),
    },
    same=_same_middle,
    also_right=[lambda raw, low, high: raw.copy().filter(low, high).set_eeg_reference()],
    equivalent=[
        "raw.copy().set_eeg_reference('average').filter(low, high, method='iir') -> "
        "raw.copy().set_eeg_reference('average').filter(low, high)"
    ],
    n_cases=8,
)


def in_volts(raw: Raw) -> Raw:
    return raw.copy().rescale(1e-6)


def _cued(rng: np.random.Generator, size: float) -> Raw:
    """A short grasp recording: cues in any order, among other events."""
    sfreq, n_cues = rng.choice([100, 128, 200]), rng.integers(3, 6)
    raw = _raw(rng, rng.normal(0, size, (rng.integers(2, 4), (5 * n_cues + 3) * sfreq)), sfreq)
    cues = 2 + 5 * np.arange(n_cues) + rng.integers(2, size=n_cues) / 2
    names = [*rng.permutation([REST, GRASP, *rng.choice([REST, GRASP], n_cues - 2)])]
    others = ["OVTK_GDF_Start_Of_Trial"] * n_cues
    return raw.set_annotations(mne.Annotations([*cues, *cues - 1], 0, names + others))


IN_VOLTS = Exercise(
    in_volts,
    lambda rng: (_cued(rng, rng.uniform(3, 30)),),
    hint="A microvolt is 1e-6 volts. Copy the Raw, and multiply its numbers by that.",
    mistakes={
        lambda raw: raw.copy().rescale(1e6): "That is the wrong way: the numbers must get smaller.",
        lambda raw: raw.copy().rescale(10e-6): "Ten times too large: 10e-6 is 10 times 1e-6.",
        lambda raw: raw.copy().rescale(1e-3): "That is the factor for millivolts.",
        lambda raw: mne.io.RawArray(raw.get_data() * 1e-6, raw.info): (
            "The numbers are right, but a new RawArray has lost the events."
        ),
    },
    same=lambda got, expected: (
        close(got.get_data(), expected.get_data())
        and len(got.annotations) == len(expected.annotations)
    ),
    also_right=[lambda raw: raw.copy().apply_function(lambda signal: signal / 1e6)],
    n_cases=5,
)


def grasp_trials(raw: Raw) -> tuple[np.ndarray, np.ndarray]:
    filtered = raw.copy().filter(8, 32, method="iir")
    events, _ = mne.events_from_annotations(raw, {"OVTK_GDF_Tongue": 0, "OVTK_GDF_Right": 1})
    epochs = mne.Epochs(filtered, events, tmin=0.5, tmax=3.5, baseline=None)
    return epochs.get_data(units="uV"), epochs.events[:, 2]


def _slices(raw: Raw, start: float = 0.5, method: str | None = "iir") -> tuple[Any, Any]:
    """The same by slicing, which leaves out each trial's last sample."""
    filtered = raw.copy().filter(8, 32, method=method) if method else raw
    cues = raw.annotations[np.isin(raw.annotations.description, [REST, GRASP])]
    X = [filtered.get_data(tmin=t + start, tmax=t + start + 3, units="uV") for t in cues.onset]
    return np.array(X), (cues.description == GRASP).astype(int)


def _cut_then_filter(raw: Raw) -> tuple[Any, Any]:
    events, _ = mne.events_from_annotations(raw, {REST: 0, GRASP: 1})
    epochs = mne.Epochs(raw, events, tmin=0.5, tmax=3.5, baseline=None, preload=True)
    return epochs.filter(8, 32, method="iir").get_data(units="uV"), events[:, 2]


def _same_trials(got: Any, expected: Any) -> bool:
    (X, y), (right_X, right_y) = got, expected
    lengths = np.shape(X)[-1], right_X.shape[-1]
    shared = np.s_[..., : min(lengths)]
    return (
        np.ptp(lengths) <= 1 and close(np.asarray(X)[shared], right_X[shared]) and close(y, right_y)
    )


GRASP_TRIALS = Exercise(
    grasp_trials,
    lambda rng: (_cued(rng, 10e-6),),
    hint="Follow read_epochs: filter a copy, map the two cues' names to codes, make Epochs with "
    "tmin=0.5 and tmax=3.5, then take their data and the last column of their events.",
    mistakes={
        lambda raw: (_slices(raw)[0], 1 - _slices(raw)[1]): (
            "The labels are swapped. OVTK_GDF_Tongue is rest, which is 0."
        ),
        lambda raw: (
            _slices(raw)[0],
            1 + _slices(raw)[1],
        ): "The labels must be 0 and 1, not 1 and 2.",
        lambda raw: (_slices(raw)[0] / 1e6, _slices(raw)[1]): (
            "X is a million times too small. Ask for units='uV', and do not call in_volts: "
            "this Raw is mended already."
        ),
        lambda raw: (_slices(raw)[0] / 1e12, _slices(raw)[1]): (
            "This Raw is mended already. Do not rescale it again, and ask for units='uV'."
        ),
        lambda raw: _slices(raw, start=0): "That is 0 to 3 s after the cue. Start at 0.5 s.",
        lambda raw: _slices(raw.copy().set_eeg_reference()): (
            "You took the average reference, as clean does. Here, only filter."
        ),
        lambda raw: _slices(raw, method=None): "The filter is missing.",
        lambda raw: _slices(raw, method="fir"): (
            "That is MNE's default filter. It is sound, but to match the course use method='iir'."
        ),
        _cut_then_filter: "You cut first. Filter the whole run, so that no trial's ends are made up.",
    },
    same=_same_trials,
    also_right=[_slices],
    n_cases=5,
)

STEPS = Steps(PEAK_TO_PEAK, CLEAN, IN_VOLTS, GRASP_TRIALS, called="exercise")

QUIZ = Quiz(
    QuizQuestion(
        "After an 8-12 Hz filter, a channel shows a clear 10 Hz wave. What does that tell you?",
        right="Nothing yet",
        because="Filtered noise looks the same. Look for a peak in the unfiltered spectrum.",
        wrong={
            "The brain has a 10 Hz rhythm there": "It may, but the filter makes such a wave "
            "out of white noise too.",
            "The filter is faulty": "It did its job: only waves near 10 Hz can pass it.",
        },
    ),
    QuizQuestion(
        "Which of these stays the same when you change the reference?",
        right="C3 minus C4",
        because="The same signal is subtracted from both, and cancels.",
        wrong={
            "The power at C3": "C3 is its electrode minus the reference, so its power depends on both.",
            "The sign of a blink at Oz": "The average reference turned it upside down.",
        },
    ),
    QuizQuestion(
        "`raw.get_data().std()` gives 9. What is the likeliest reason?",
        right="The file's microvolts were taken for volts",
        because="MNE gives volts, so sound EEG comes out near 0.00001.",
        wrong={
            "All is well: EEG is about 9 µV": "Without `units='uV'`, that number means 9 volts.",
            "The person blinked a lot": "Even a blink is under a thousandth of a volt.",
        },
    ),
    QuizQuestion(
        "Why filter the whole run before cutting it into trials?",
        right="A filter needs signal on both sides of each sample",
        because="At the ends of a short piece it has to make that signal up, and it rings.",
        wrong={
            "It keeps test trials out of training": "The split does that. This filter learns nothing.",
            "Epochs cannot be filtered": "They can, with `epochs.filter`, but their ends suffer.",
        },
    ),
)
