"""`Trials`: labelled EEG trials, with who, when and which channels."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from helpers.data.channels import channel_indices

if TYPE_CHECKING:
    import mne

METADATA_COLUMNS = ["subject", "session", "run"]
SIMULATED = "simulated"

Span = tuple[float, float]


@dataclass(frozen=True, eq=False, repr=False)
class Trials:
    """Labelled EEG trials, in time order within each person.

    Attributes
    ----------
    X : ndarray, shape (trials, channels, times)
        The signal in microvolts, as float32.
    y : ndarray, shape (trials,)
        Each trial's class, as a position in ``classes``.
    classes : tuple of str
        The class names.
    metadata : DataFrame
        One row a trial, with at least ``subject``, ``session`` and ``run``.
    ch_names : list of str
        The channel names.
    sfreq : float
        Samples a second.
    source : str
        Where the trials come from; ``"simulated"`` marks those that nobody recorded.
    tmin : float
        Time of the first sample, in seconds after the cue.
    band : (low, high) or None
        The Hz that the signal was filtered to; None if it is unfiltered.
    pace : float or None
        Seconds from one cue to the next, which is what a trial costs the person; None if unknown.

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(2, band=None, window=(-1, 4))
    >>> mu = trials.person(2).pick(["C3", "C4"]).filter((8, 13)).crop(0, 3)
    >>> mu.X.shape, mu.band
    ((45, 2, 481), (8.0, 13.0))
    >>> len(mu[mu.metadata["run"] == 1])
    15
    """

    X: np.ndarray
    y: np.ndarray
    classes: Sequence[str]
    metadata: pd.DataFrame
    ch_names: Sequence[str]
    sfreq: float
    source: str = "recording"
    tmin: float = 0.0
    band: Span | None = None
    pace: float | None = None

    def __post_init__(self) -> None:
        X, y = np.asarray(self.X, dtype=np.float32), np.asarray(self.y)
        if X.ndim != 3:
            raise ValueError(f"X must have shape (trials, channels, times), got {X.shape}.")
        if y.shape != (len(X),) or len(self.metadata) != len(X):
            raise ValueError(
                f"X has {len(X)} trials, but y has shape {y.shape} "
                f"and metadata has {len(self.metadata)} rows."
            )
        if len(self.ch_names) != X.shape[1]:
            raise ValueError(f"X has {X.shape[1]} channels, but ch_names has {len(self.ch_names)}.")
        if len(set(map(str, self.ch_names))) < len(self.ch_names):
            raise ValueError(f"Channels go by name, so each needs its own; got {self.ch_names}.")
        if not set(y.tolist()) <= set(range(len(self.classes))):
            raise ValueError(
                f"y must hold positions in classes (0 to {len(self.classes) - 1}), "
                f"got {np.unique(y).tolist()}."
            )
        if missing := [name for name in METADATA_COLUMNS if name not in self.metadata]:
            raise ValueError(f"metadata lacks the columns {missing}.")
        if self.pace is not None and not 0 < self.pace < np.inf:
            raise ValueError(f"pace must be the seconds a trial takes, or None, got {self.pace}.")
        if self.band is not None and not (len(self.band) == 2 and 0 <= self.band[0] < self.band[1]):
            raise ValueError(f"band must be (low, high) in Hz, or None, got {self.band}.")
        normalised = {
            "X": X,
            "y": y.astype(np.int64),
            "classes": tuple(self.classes),
            "metadata": self.metadata.reset_index(drop=True),
            "ch_names": list(map(str, self.ch_names)),
            "sfreq": float(self.sfreq),
            "band": None if self.band is None else tuple(map(float, self.band)),
        }
        for name, value in normalised.items():
            object.__setattr__(self, name, value)

    def __len__(self) -> int:
        return len(self.y)

    def __sizeof__(self) -> int:
        # Dask sends large arguments to each worker once, and goes by this size.
        return self.X.nbytes

    def __getitem__(self, selection: Any) -> Trials:
        """Select trials with a boolean mask, positions or a slice."""
        if not isinstance(selection, slice):
            selection = np.atleast_1d(selection)
            selection = selection if selection.size else selection.astype(int)
        return replace(
            self, X=self.X[selection], y=self.y[selection], metadata=self.metadata.iloc[selection]
        )

    def __repr__(self) -> str:
        counts = ", ".join(f"{np.sum(self.y == k)} {name}" for k, name in enumerate(self.classes))
        people = "1 person" if len(self.subjects) == 1 else f"{len(self.subjects)} people"
        return (
            f"<Trials | {self.source}: {people}, {counts}; {len(self.ch_names)} channels, "
            f"{self.times[0]:g} to {self.times[-1]:g} s at {self.sfreq:g} Hz>"
        )

    @property
    def times(self) -> np.ndarray:
        """Seconds after the cue, one for each sample."""
        return self.tmin + np.arange(self.X.shape[-1]) / self.sfreq

    @property
    def subjects(self) -> list[Any]:
        """The people, in order of appearance."""
        return self.metadata["subject"].unique().tolist()

    @property
    def simulated(self) -> bool:
        """Whether the trials come from the simulator."""
        return self.source == SIMULATED

    def groups(self, *columns: str) -> np.ndarray:
        """Number each trial's person, session and run (or other `columns`) in time order."""
        by = list(columns or METADATA_COLUMNS)
        return self.metadata.groupby(by, sort=False, dropna=False).ngroup().to_numpy()

    def person(self, subject: Any) -> Trials:
        """The trials of one person."""
        if subject not in self.subjects:
            raise ValueError(f"There is no subject {subject!r}; the subjects are {self.subjects}.")
        return self[self.metadata["subject"] == subject]

    def pick(self, names: Sequence[str]) -> Trials:
        """Keep the named channels, in the order given."""
        picks = channel_indices(self.ch_names, names)
        return replace(self, X=self.X[:, picks], ch_names=[self.ch_names[k] for k in picks])

    def crop(self, start: float, stop: float) -> Trials:
        """Keep the samples from `start` to `stop` seconds after the cue, both included."""
        # Rounded from the cue, so that cropping gives the samples that loading this window would.
        before = round(self.tmin * self.sfreq)
        first, last = (round(time * self.sfreq) - before for time in (start, stop))
        if not 0 <= first < last < self.X.shape[-1]:
            raise ValueError(
                f"The window {start:g} to {stop:g} s does not lie within these trials' "
                f"{self.times[0]:g} to {self.times[-1]:g} s."
            )
        return replace(self, X=self.X[..., first : last + 1], tmin=float(self.times[first]))

    def filter(self, band: Span | None) -> Trials:
        """Keep what the trials hold of `band` (Hz), leaving alone an edge that is already there.

        Each trial is filtered by itself, so its ends ring: filter first and crop afterwards.
        """
        from helpers.data.filtering import band_pass, check_band

        if band is None:
            return self
        check_band(self.sfreq, band)
        has = self.band or (0, self.sfreq / 2)
        low, high = max(band[0], has[0]), min(band[1], has[1])
        if low >= high:
            raise ValueError(
                f"These trials were filtered to {has[0]:g}-{has[1]:g} Hz, so nothing is left of "
                f"{band[0]:g}-{band[1]:g} Hz. Load them with band=None."
            )
        if (low, high) == has:
            return self
        new_edges = (low if low > has[0] else 0, high if high < has[1] else self.sfreq / 2)
        X = np.empty_like(self.X)
        for start in range(0, len(X), 64):  # bounds the memory of the double-precision copies
            X[start : start + 64] = band_pass(self.X[start : start + 64], self.sfreq, new_edges)
        return replace(self, X=X, band=(low, high))

    @classmethod
    def concatenate(cls, parts: Sequence[Trials]) -> Trials:
        """Join trials that share channels, classes, rate, window and band, in the order given.

        Where their paces differ, the result has their mean over trials.
        """
        if not parts:
            raise ValueError("There are no trials to join.")
        first = parts[0]
        for name in ("ch_names", "classes", "sfreq", "tmin", "band", "simulated"):
            for part in parts[1:]:
                if getattr(part, name) != getattr(first, name):
                    raise ValueError(
                        f"Cannot join trials that differ in {name}: "
                        f"{getattr(first, name)} and {getattr(part, name)}."
                    )
        paces = [part.pace for part in parts for _ in range(len(part))] or [first.pace]
        return replace(
            first,
            pace=_mean_pace(paces),
            X=np.concatenate([part.X for part in parts]),
            y=np.concatenate([part.y for part in parts]),
            metadata=pd.concat([part.metadata for part in parts]),
        )

    def to_epochs(self) -> mne.EpochsArray:
        """Convert to MNE `Epochs`, in volts, with scalp positions for the standard names.

        The band becomes their ``highpass`` and ``lowpass``, and the pace a column of the metadata.
        """
        import mne

        from helpers.data.channels import scalp_info

        info = scalp_info(self.ch_names, self.sfreq)
        info["description"] = self.source
        if self.band:
            with info._unlock():  # MNE has no public way to declare a filter that it did not apply
                info["highpass"], info["lowpass"] = self.band
        onsets = np.arange(len(self)) * self.X.shape[-1]
        return mne.EpochsArray(
            self.X.astype(float) * 1e-6,
            info,
            events=np.column_stack([onsets, np.zeros_like(onsets), self.y + 1]),
            event_id={name: k + 1 for k, name in enumerate(self.classes)},
            tmin=self.tmin,
            metadata=self.metadata.assign(pace=self.pace) if self.pace else self.metadata,
            on_missing="ignore",
            verbose=False,
        )

    @classmethod
    def from_epochs(cls, epochs: mne.BaseEpochs) -> Trials:
        """Convert the good EEG channels of MNE `Epochs`; classes follow the event codes' order.

        Where the metadata name no subject, session or run, there is taken to be one. The band is
        the epochs' ``highpass`` and ``lowpass``, and the pace their metadata's ``pace``, if any.
        """
        import mne

        picks = mne.pick_types(epochs.info, eeg=True, exclude="bads")
        if not len(picks):
            raise ValueError("The epochs have no good EEG channel.")
        X = epochs.get_data(picks=picks, units="uV", verbose=False)  # drops bad epochs first
        classes = sorted(epochs.event_id, key=epochs.event_id.get)
        codes = [epochs.event_id[name] for name in classes]
        metadata = pd.DataFrame(index=range(len(X))) if epochs.metadata is None else epochs.metadata
        pace = _mean_pace(list(metadata.get("pace", [None])))
        metadata = metadata.drop(columns="pace") if pace else metadata
        nyquist = epochs.info["sfreq"] / 2
        band = (epochs.info["highpass"], min(epochs.info["lowpass"], nyquist))
        return cls(
            X=X,
            y=np.searchsorted(codes, epochs.events[:, 2]),
            classes=classes,
            metadata=metadata.assign(**{c: 1 for c in METADATA_COLUMNS if c not in metadata}),
            ch_names=[epochs.ch_names[k] for k in picks],
            sfreq=epochs.info["sfreq"],
            source=epochs.info["description"] or "recording",
            tmin=float(epochs.tmin),
            band=None if band == (0, nyquist) else band,
            pace=pace,
        )


def _mean_pace(paces: Sequence[Any]) -> float | None:
    """The mean of each trial's pace, if all of them are known."""
    known = paces and all(isinstance(pace, Real) and float(pace) > 0 for pace in paces)
    return float(statistics.mean(map(float, paces))) if known else None  # exact if all are equal
