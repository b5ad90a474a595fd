"""Any MOABB motor-imagery dataset as `Trials`."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import mne
import numpy as np

from helpers.data.download import data_folder
from helpers.data.trials import Span, Trials


def moabb_dataset(dataset: Any) -> Any:
    """A MOABB motor-imagery dataset, given itself or its name.

    Unless they are set, this sets ``MNE_DATA`` and ``MOABB_DOWNLOAD_PROVIDER`` for the process.
    MOABB would otherwise write a settings file, and ask its mirror for files already on disk.
    """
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
    os.environ["MNE_DATA"] = mne.get_config("MNE_DATA") or str(data_folder())
    os.environ["MOABB_DOWNLOAD_PROVIDER"] = mne.get_config("MOABB_DOWNLOAD_PROVIDER") or "upstream"
    Path(os.environ["MNE_DATA"]).expanduser().mkdir(parents=True, exist_ok=True)
    # MOABB's readers raise this one for every run, and a user can do nothing about it.
    warnings.filterwarnings("ignore", "Montage name 'standard_", FutureWarning)
    return dataset


def load_moabb(
    dataset: Any,
    subjects: Iterable[int] | None = None,
    *,
    classes: Sequence[str] | None = None,
    band: Span = (8, 32),
    window: Span = (0, 3),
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
    band, window
        Hz, and seconds from the start of the dataset's imagery period.
    """
    from moabb.paradigms import MotorImagery

    dataset = moabb_dataset(dataset)
    hands, known = ["left_hand", "right_hand"], list(dataset.event_id)
    names = list(classes or (hands if set(hands) <= set(known) else known))
    if not set(names) <= set(known):
        raise ValueError(f"{dataset.code} has the classes {known}, got {names}.")
    subjects = list(dataset.subject_list if subjects is None else dict.fromkeys(subjects))
    if not subjects or not set(subjects) <= set(dataset.subject_list):
        raise ValueError(f"{dataset.code} has the subjects {dataset.subject_list}, got {subjects}.")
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
        person = Trials.from_epochs(epochs)
        y = np.array([names.index(label) for label in labels])
        people.append(
            replace(
                person, y=y, classes=names, metadata=metadata, source=dataset.code, tmin=window[0]
            )
        )
    return Trials.concatenate(people)
