"""One person's raw files for lesson 0, or simulated files with the same quirks."""

import tempfile
from functools import cache
from pathlib import Path

import mne
import numpy as np

from helpers.course.source import LessonData
from helpers.data.grasp import GRASP
from helpers.data.physionet import PHYSIONET
from helpers.data.simulation import simulate
from helpers.data.trials import SIMULATED, Trials

MONTAGE = "colin27_1005"


def fists(data: LessonData, subject: int = 1) -> tuple[list[Path], str]:
    """The paths of a person's three runs of left or right fist, and the name of their source."""
    if paths := data.files("physionet", subject):
        return paths, PHYSIONET.source
    raws = _continuous(simulate(1, band=None, window=(-4, 4.1)), ["T1", "T2"], "T0")
    for run, raw in enumerate(raws):
        _add_blinks_and_hum(raw, np.random.default_rng(run))
        raw.rename_channels(lambda name: name.capitalize().ljust(4, "."))
        raw.rescale(1e-6, verbose="error")
    return _save(raws, "fists"), SIMULATED


def grasp(data: LessonData, subject: int = 2) -> tuple[list[Path], str]:
    """The paths of a person's four runs of grasp or rest, and the name of their source."""
    if paths := data.files("grasp", subject):
        return paths, GRASP.source
    trials = simulate(1, seed=1, n_runs=4, trials_per_run=40, band=None, window=(-4, 5), like=GRASP)
    raws = _continuous(trials, ["OVTK_GDF_Tongue", "OVTK_GDF_Right"], "OVTK_GDF_Start_Of_Trial")
    return _save(raws, "grasp"), SIMULATED


def _continuous(trials: Trials, cue_names: list[str], between: str) -> list[mne.io.RawArray]:
    """Each run's trials end to end, still in microvolts, with their cues as annotations."""
    raws = []
    for number in trials.metadata["run"].unique():
        run = trials[trials.metadata["run"] == number]
        info = mne.create_info(list(run.ch_names), run.sfreq, "eeg")
        raw = mne.io.RawArray(np.hstack(list(run.X)), info, verbose="error")
        starts = np.arange(len(run)) * len(run.times) / run.sfreq
        raw.annotations.append(starts, np.full(len(run), 4.0), [between] * len(run))
        raw.annotations.append(starts - run.tmin, np.full(len(run), 4.0), np.take(cue_names, run.y))
        raws.append(raw)
    return raws


def _add_blinks_and_hum(raw: mne.io.RawArray, rng: np.random.Generator) -> None:
    places = raw.copy().set_montage(MONTAGE).get_montage().get_positions()["ch_pos"]
    from_the_brow = np.linalg.norm(np.array(list(places.values())) - places["Fpz"], axis=1)
    moments = rng.uniform(2, raw.times[-1] - 2, (10, 1))
    blinks = np.exp(-0.5 * ((raw.times - moments) / 0.08) ** 2).sum(axis=0)
    hum = 3 * np.sin(2 * np.pi * 60 * raw.times)
    added = np.outer(500 * np.exp(-from_the_brow / 0.05), blinks) + hum
    raw.apply_function(lambda signal: signal + added, channel_wise=False, verbose="error")


def _save(raws: list[mne.io.RawArray], name: str) -> list[Path]:
    paths = [Path(_folder().name) / f"simulated_{name}_{k + 1}_raw.fif" for k in range(len(raws))]
    for raw, path in zip(raws, paths, strict=True):
        raw.save(path, overwrite=True, verbose="error")
    return paths


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    """A folder that lasts as long as this process."""
    return tempfile.TemporaryDirectory(prefix="few-labels-")
