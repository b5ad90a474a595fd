"""Any MOABB motor-imagery dataset as `Trials`."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import mne
import numpy as np
import pandas as pd

from helpers.data.download import data_folder
from helpers.data.trials import Span, Trials
from helpers.extras import optional_imports


def moabb_dataset(dataset: Any) -> Any:
    """A MOABB motor-imagery dataset, given itself or its name.

    Where MNE has no setting for them, this sets ``MNE_DATA`` (to the data folder, which so stays
    where it is) and ``MOABB_DOWNLOAD_PROVIDER`` for the process. MOABB would otherwise write a
    settings file, and ask its mirror for files already on disk.
    """
    with optional_imports():
        import moabb.datasets
        from moabb.datasets.base import BaseDataset

    if isinstance(dataset, str):
        if not isinstance(getattr(moabb.datasets, dataset, None), type):
            raise ValueError(f"MOABB has no dataset {dataset!r}; names look like 'BNCI2014_001'.")
        dataset = getattr(moabb.datasets, dataset)()
    if not isinstance(dataset, BaseDataset):
        raise TypeError(f"Expected a MOABB dataset or its name, got {dataset!r}.")
    if dataset.paradigm != "imagery":
        raise ValueError(f"{dataset.code} is a {dataset.paradigm} dataset, not motor imagery.")
    if not mne.get_config("MNE_DATA"):
        os.environ["MNE_DATA"] = str(data_folder())
    os.environ["MOABB_DOWNLOAD_PROVIDER"] = mne.get_config("MOABB_DOWNLOAD_PROVIDER") or "upstream"
    Path(mne.get_config("MNE_DATA")).expanduser().mkdir(parents=True, exist_ok=True)
    # MOABB's readers raise this one for every run, and a user can do nothing about it.
    warnings.filterwarnings("ignore", "Montage name 'standard_", FutureWarning)
    return dataset


def load_moabb(
    dataset: Any,
    subjects: Iterable[int] | None = None,
    *,
    classes: Sequence[str] | None = None,
    band: Span = (8, 32),
    window: Span | None = None,
) -> Trials:
    """Load a MOABB motor-imagery dataset, which MOABB downloads to ``MNE_DATA`` if need be.

    Parameters
    ----------
    dataset : str or MOABB dataset
        For example ``"BNCI2014_001"``.
    subjects : iterable of int, optional
        Everyone by default.
    classes : list of str, optional
        The left and right hand by default, or all classes where the dataset lacks those.
    band : (low, high)
        Pass band in Hz.
    window : (start, stop), optional
        Seconds from the start of the dataset's imagery period, which it may not outlast. By
        default the first 3 s, or the whole period where that is shorter.

    Returns
    -------
    Trials
        Their ``pace`` is the median time from one of their cues to the next within a run.

    Examples
    --------
    >>> import helpers
    >>> days = helpers.load_moabb("BNCI2014_004", [1, 2])  # doctest: +SKIP
    """
    dataset = moabb_dataset(dataset)
    from moabb.paradigms import MotorImagery

    hands, known = ["left_hand", "right_hand"], list(dataset.event_id)
    names = list(classes or (hands if set(hands) <= set(known) else known))
    if not set(names) <= set(known):
        raise ValueError(f"{dataset.code} has the classes {known}, got {names}.")
    subjects = list(dataset.subject_list if subjects is None else dict.fromkeys(subjects))
    if not subjects or not set(subjects) <= set(dataset.subject_list):
        raise ValueError(f"{dataset.code} has the subjects {dataset.subject_list}, got {subjects}.")
    seconds = dataset.interval[1] - dataset.interval[0]
    window = (0, min(3, seconds)) if window is None else window
    if not window[0] < window[1] <= seconds + 1e-9:
        raise ValueError(
            f"The task of {dataset.code} lasts {seconds:g} s, and the next trial may follow, so "
            f"window must be (start, stop) with stop at most {seconds:g}, got {window}."
        )
    paradigm = MotorImagery(
        n_classes=len(names),
        events=names,
        fmin=band[0],
        fmax=band[1],
        tmin=window[0],
        tmax=window[1],
    )
    people = []
    # One person at a time, because MOABB holds its epochs in double precision.
    for subject in subjects:
        with mne.use_log_level("error"):
            epochs, labels, metadata = paradigm.get_data(dataset, [subject], return_epochs=True)
        people.append(
            replace(
                Trials.from_epochs(epochs),
                y=np.array([names.index(label) for label in labels]),
                classes=names,
                metadata=metadata,
                source=dataset.code,
                tmin=window[0],
                band=band,
                pace=_pace(epochs, metadata),
            )
        )
    return Trials.concatenate(people)


def _pace(epochs: mne.BaseEpochs, metadata: pd.DataFrame) -> float | None:
    cues = pd.Series(epochs.events[:, 0] / epochs.info["sfreq"], metadata.index)
    pace = cues.groupby([metadata["session"], metadata["run"]]).diff().median()
    return float(pace) if pace > 0 else None
