"""What the published datasets share: each whole run is checked, filtered and then cut."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.resources import files
from itertools import islice
from numbers import Integral
from pathlib import Path

import mne
import numpy as np
import pandas as pd

from helpers.data.cache import Arrays, cached_arrays
from helpers.data.download import Archive
from helpers.data.filtering import band_pass, check_band
from helpers.data.trials import METADATA_COLUMNS, Span, Trials

Numbers = int | Iterable[int]
# A run's signal (channels, samples) in microvolts, and the sample and class of each cue.
Run = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A published dataset: where its files are, how to read one, and what they hold.

    `runs` names the file of each (subject, session, run), in time order. `reach` is the widest
    window, in seconds after the cue. `credit` ends the sentence "Real recordings from ...".
    """

    source: str
    credit: str
    archive: Archive
    runs: dict[tuple[int, int, int], str]
    read: Callable[[Path], Run]
    classes: Sequence[str]
    ch_names: Sequence[str]
    sfreq: float
    pace: float
    reach: Span

    def choose(
        self, subjects: Numbers, runs: Numbers | None = None
    ) -> dict[tuple[int, int, int], str]:
        """The entries of `runs` for these people, in their order, and these runs (None for all)."""
        people = _check_numbers("subjects", subjects, {key[0] for key in self.runs})
        numbers = {key[2] for key in self.runs}
        wanted = numbers if runs is None else _check_numbers("runs", runs, numbers)
        return {
            key: name
            for person in people
            for key, name in self.runs.items()
            if key[0] == person and key[2] in wanted
        }

    def files(self, subjects: Numbers, runs: Numbers | None = None) -> list[Path]:
        """The paths of these people's raw files, checked, and downloaded if need be."""
        return self.archive.fetch(self.choose(subjects, runs).values())

    def offsets(self, band: Span | None, window: Span) -> np.ndarray:
        """A trial's samples, counted from its cue. Refuses a band or window that cannot be had."""
        check_band(self.sfreq, band)
        if np.shape(window) != (2,) or not self.reach[0] <= window[0] < window[1] <= self.reach[1]:
            raise ValueError(
                f"window must be (start, stop) within {self.reach[0]:g} to {self.reach[1]:g} s "
                f"of the cue, got {window}."
            )
        return np.arange(round(window[0] * self.sfreq), round(window[1] * self.sfreq) + 1)

    def load(
        self, subjects: Numbers, band: Span | None, window: Span, runs: Numbers | None = None
    ) -> Trials:
        """These people's trials, each person's from the cache where it has them."""
        offsets, chosen = self.offsets(band, window), self.choose(subjects, runs)
        paths = dict(zip(chosen, self.archive.fetch(chosen.values()), strict=True))
        edges = None if band is None else tuple(map(float, band))
        parts, rows = [], []
        for person in dict.fromkeys(key[0] for key in chosen):
            keys = [key for key in chosen if key[0] == person]
            own = [(str(paths[key]), self.archive.checksums[chosen[key]]) for key in keys]
            part = cached_arrays("trials", _cut_runs, self.read, own, self.sfreq, edges, offsets)
            if part["n_left_out"]:
                warnings.warn(
                    f"Subject {person}: {part['n_left_out']} trials are left out, because the "
                    f"window {window[0]:g} to {window[1]:g} s reaches outside the recording.",
                    stacklevel=3,
                )
            parts.append(part)
            rows.append(np.repeat(keys, part["n_trials"], axis=0))
        return Trials(
            X=np.concatenate([part["X"] for part in parts]),
            y=np.concatenate([part["y"] for part in parts]),
            classes=self.classes,
            metadata=pd.DataFrame(np.concatenate(rows), columns=METADATA_COLUMNS),
            ch_names=self.ch_names,
            sfreq=self.sfreq,
            source=self.source,
            tmin=float(offsets[0] / self.sfreq),
            band=band,
            pace=self.pace,
        )


def read_checksums(package: str, *path: str) -> dict[str, str]:
    """A registry in pooch's format that a package ships: a name and a SHA-256 on each line."""
    words = files(package).joinpath(*path).read_text("utf-8").split()
    return dict(zip(words[::2], words[1::2], strict=True))


def annotated_cues(raw: mne.io.BaseRaw, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The sample of each annotation among `names`, and its position among them."""
    codes = {name: k for k, name in enumerate(names)}
    events, _ = mne.events_from_annotations(raw, codes, verbose="error")
    return events[:, 0] - raw.first_samp, events[:, 2]


def _check_numbers(name: str, given: Numbers, known: set[int]) -> list[int]:
    numbers = list(islice(given, len(known) + 1)) if isinstance(given, Iterable) else [given]
    unknown = [n for n in numbers if not (isinstance(n, Integral) and n in known)]
    if unknown or not numbers:
        allowed = f"from {min(known)} to {max(known)}" if len(known) > 20 else f"in {sorted(known)}"
        raise ValueError(f"{name} must be whole numbers {allowed}, got {unknown}.")
    if len(set(numbers)) < len(numbers):
        raise ValueError(f"{name} has a number twice: {numbers}.")
    return np.array(numbers).tolist()


def _cut_runs(
    read: Callable[[Path], Run],
    paths_and_checksums: list[tuple[str, str]],
    sfreq: float,
    band: Span | None,
    offsets: np.ndarray,
) -> Arrays:
    def cut(signal: np.ndarray, samples: np.ndarray) -> np.ndarray:
        X = np.empty((len(samples), len(signal), len(offsets)), np.float32)
        for k in range(0, len(signal), 8):  # a few channels at a time stay in the processor's cache
            X[:, k : k + 8] = band_pass(signal[k : k + 8], sfreq, band)[:, samples].swapaxes(0, 1)
        return X

    X, y, n_left_out = [], [], 0
    with ThreadPoolExecutor(2) as pool:  # filters one run while the next is read
        for path, _ in paths_and_checksums:
            signal, cues, labels = read(Path(path))
            samples = cues[:, None] + offsets
            whole = (samples[:, 0] >= 0) & (samples[:, -1] < signal.shape[1])
            X.append(pool.submit(cut, signal, samples[whole]))
            y.append(labels[whole])
            n_left_out += np.sum(~whole)
    return {
        "X": np.concatenate([part.result() for part in X]),
        "y": np.concatenate(y),
        "n_trials": np.array([len(labels) for labels in y]),
        "n_left_out": np.array(n_left_out),
    }
