"""`Trials`: labelled EEG trials, with who, when and which channels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
        if not set(y.tolist()) <= set(range(len(self.classes))):
            raise ValueError(
                f"y must hold positions in classes (0 to {len(self.classes) - 1}), "
                f"got {np.unique(y).tolist()}."
            )
        if missing := [name for name in METADATA_COLUMNS if name not in self.metadata]:
            raise ValueError(f"metadata lacks the columns {missing}.")
        normalised = {
            "X": X,
            "y": y.astype(np.int64),
            "classes": tuple(self.classes),
            "metadata": self.metadata.reset_index(drop=True),
            "ch_names": list(self.ch_names),
            "sfreq": float(self.sfreq),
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
        first, last = (round((time - self.tmin) * self.sfreq) for time in (start, stop))
        if not 0 <= first < last < self.X.shape[-1]:
            raise ValueError(
                f"The window {start:g} to {stop:g} s does not lie within these trials' "
                f"{self.times[0]:g} to {self.times[-1]:g} s."
            )
        return replace(self, X=self.X[..., first : last + 1], tmin=float(self.times[first]))

    @classmethod
    def concatenate(cls, parts: Sequence[Trials]) -> Trials:
        """Join trials that share channels, classes, rate and window, in the order given."""
        first = parts[0]
        for name in ("ch_names", "classes", "sfreq", "tmin", "simulated"):
            for part in parts[1:]:
                if getattr(part, name) != getattr(first, name):
                    raise ValueError(
                        f"Cannot join trials that differ in {name}: "
                        f"{getattr(first, name)} and {getattr(part, name)}."
                    )
        return replace(
            first,
            X=np.concatenate([part.X for part in parts]),
            y=np.concatenate([part.y for part in parts]),
            metadata=pd.concat([part.metadata for part in parts]),
        )

    def to_epochs(self) -> mne.EpochsArray:
        """Convert to MNE `Epochs`, in volts, with scalp positions for the standard names."""
        import mne

        from helpers.data.channels import scalp_info

        info = scalp_info(self.ch_names, self.sfreq)
        info["description"] = self.source
        onsets = np.arange(len(self)) * self.X.shape[-1]
        return mne.EpochsArray(
            self.X.astype(float) * 1e-6,
            info,
            events=np.column_stack([onsets, np.zeros_like(onsets), self.y + 1]),
            event_id={name: k + 1 for k, name in enumerate(self.classes)},
            tmin=self.tmin,
            metadata=self.metadata,
            on_missing="ignore",
            verbose=False,
        )

    @classmethod
    def from_epochs(cls, epochs: mne.BaseEpochs) -> Trials:
        """Convert the good EEG channels of MNE `Epochs`; classes follow the event codes' order.

        Where the metadata name no subject, session or run, there is taken to be one.
        """
        import mne

        picks = mne.pick_types(epochs.info, eeg=True, exclude="bads")
        if not len(picks):
            raise ValueError("The epochs have no good EEG channel.")
        X = epochs.get_data(picks=picks, units="uV", verbose=False)  # drops bad epochs first
        classes = sorted(epochs.event_id, key=epochs.event_id.get)
        codes = [epochs.event_id[name] for name in classes]
        metadata = pd.DataFrame(index=range(len(X))) if epochs.metadata is None else epochs.metadata
        return cls(
            X=X,
            y=np.searchsorted(codes, epochs.events[:, 2]),
            classes=classes,
            metadata=metadata.assign(**{c: 1 for c in METADATA_COLUMNS if c not in metadata}),
            ch_names=[epochs.ch_names[k] for k in picks],
            sfreq=epochs.info["sfreq"],
            source=epochs.info["description"] or "recording",
            tmin=float(epochs.tmin),
        )
