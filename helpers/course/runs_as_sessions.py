"""`Trials` as a MOABB dataset, so that MOABB's cross-session tools can hold out runs."""

import mne
import numpy as np
from moabb.datasets.base import BaseDataset

from helpers.data.trials import Trials

MARGIN_SECONDS = 0.5


class RunsAsSessions(BaseDataset):
    """Each run of each person as one MOABB session, numbered from ``"0"``.

    MOABB filters and cuts the trials itself. So give it unfiltered ones that reach at least half a
    second beyond `window` (seconds after the cue) on both sides, where the filter can settle.
    """

    def __init__(self, trials: Trials, window: tuple[float, float] = (0, 3)) -> None:
        start, stop = window[0] - MARGIN_SECONDS, window[1] + MARGIN_SECONDS
        if not trials.times[0] <= min(start, 0) < stop <= trials.times[-1]:
            raise ValueError(
                f"The trials must reach from {min(start, 0):g} to {stop:g} s, but they cover "
                f"{trials.times[0]:g} to {trials.times[-1]:g} s."
            )
        cues = trials.metadata.assign(label=trials.y).groupby(["subject", "session", "run"])
        n_classes = cues["label"].nunique()
        n_runs = n_classes.groupby("subject").size()
        if n_runs.min() < 2:
            raise ValueError(f"Subject {n_runs.idxmin()} has one run, so none can be held out.")
        if n_classes.min() < len(trials.classes):
            subject, _, run = n_classes.idxmin()
            raise ValueError(
                f"Run {run} of subject {subject} lacks a class, so MOABB's AUC and chance level "
                "would be wrong for it. Leave that run out."
            )
        super().__init__(
            subjects=trials.subjects,
            sessions_per_subject=int(n_runs.min()),
            events={name: k + 1 for k, name in enumerate(trials.classes)},
            code="RunsAsSessions",
            interval=list(window),
            paradigm="imagery",
        )
        self.trials = trials

    def data_path(self, subject: int, *args: object, **kwargs: object) -> list[str]:
        """No files: the trials are in memory."""
        return []

    def _get_single_subject_data(self, subject: int) -> dict[str, dict[str, mne.io.RawArray]]:
        person = self.trials.person(subject)
        runs = person.groups()
        return {str(k): {"0": _end_to_end(person[runs == k])} for k in np.unique(runs)}


def _end_to_end(run: Trials) -> mne.io.RawArray:
    """One continuous recording in volts, with an annotation at each cue."""
    raw = mne.io.RawArray(
        np.hstack(list(run.X), dtype=float) * 1e-6,
        mne.create_info(list(run.ch_names), run.sfreq, "eeg"),
        verbose=False,
    )
    cues = np.arange(len(run)) * len(run.times) / run.sfreq - run.tmin
    return raw.set_annotations(mne.Annotations(cues, 0, np.array(run.classes)[run.y]))
