"""The recipe to take home: from other people's recordings and a few trials to a decoder."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from helpers.data.channels import channel_key
from helpers.data.trials import Span, Trials
from helpers.methods.borrowed import BorrowedTangentSpace
from helpers.methods.borrower import as_sources
from helpers.methods.borrowing import (
    away_from_eyes,
    centre_person,
    held_band,
    in_usual_mix,
    learn_prior,
    level_lopsided,
    without_eye_bands,
)
from helpers.methods.day import Day, check_same_unit
from helpers.methods.decoder import Decoder, Reader
from helpers.methods.prior import Prior, PriorRegression
from helpers.methods.rhythms import Measures, Reading, channel_groups, octaves


def calibrate(others: Trials, labelled: Trials, unlabelled: Any = None) -> Decoder:
    """Fit a decoder of rhythms to a new person, from few labels or none.

    Parameters
    ----------
    others : Trials
        Other people's labelled trials, of two or more classes.
    labelled : Trials
        The new person's labelled trials, from any number of sessions; it may be empty
        (``person[[]]``). Channels and classes are matched to those of `others` by name. The rate,
        band and length may differ.
    unlabelled : ndarray of shape (trials, channels, times), Trials or Epochs, optional
        Trials of the day on which the decoder will be used, with the classes in their usual mix.
        An array has the channels and rate of `labelled`. Of several sessions, the last is used.

    Returns
    -------
    Decoder
        ``predict(X)`` gives positions in ``labelled.classes``. It also has ``predict_proba``,
        ``recentre`` and ``save``.

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(3)
    >>> others, new = trials[trials.metadata["subject"] < 3], trials.person(3)
    >>> decoder = calibrate(others, new[:10], new.X[10:30])
    >>> decoder.predict(new[30:]).shape
    (15,)
    """
    for name, given in {"others": others, "labelled": labelled}.items():
        if not isinstance(given, Trials):
            raise TypeError(
                f"{name} must be Trials, got {type(given).__name__}. "
                "Trials.from_epochs converts MNE Epochs."
            )
    if set(others.classes) != set(labelled.classes):
        raise ValueError(f"others has the classes {others.classes}, labelled {labelled.classes}.")
    if len(labelled.subjects) > 1:
        raise ValueError(f"labelled must hold one person, got the subjects {labelled.subjects}.")
    if isinstance(unlabelled, Trials) and len(unlabelled):
        days = unlabelled.groups("subject", "session")
        unlabelled = unlabelled[days == days[-1]]
    sources = as_sources(others)
    bands = without_eye_bands(octaves(*held_band(others, labelled)), sources)
    shared, own = _shared_and_own(away_from_eyes(labelled.ch_names), others.ch_names)
    reading = Reading(channel_groups(shared), bands, spectrum=True)
    prior, stranger = learn_prior(sources, reading)
    if own and len(set(labelled.y)) > 1:  # labels can teach what the others never recorded
        reading = replace(reading, groups=reading.groups + channel_groups(own))
        prior = prior.widened(reading.blocks)

    reader = Reader.like(labelled, reading)
    labels = np.array([labelled.classes.index(name) for name in others.classes])
    y, sessions = labels.argsort()[labelled.y], labelled.groups("session")
    measures = reader.measure(labelled), reader.measure(unlabelled)
    day, features = _centre_days(*measures, y, sessions, prior, stranger)
    head = PriorRegression(prior, labels).fit(features, labelled.y)
    level_lopsided(head, features, labelled.y, len(measures[1][0]))
    return Decoder(reader, day, head.coef_, head.intercept_, tuple(map(str, labelled.classes)))


def _shared_and_own(names: Sequence[str], known: Sequence[str]) -> tuple[list[str], list[str]]:
    keys = set(map(channel_key, known))
    shared = [name for name in names if channel_key(name) in keys]
    if not shared:
        raise ValueError(
            f"The other people have none of the channels {', '.join(names)}; theirs are "
            f"{', '.join(known)}. Give both the same names, such as those of the 10-20 system."
        )
    return shared, [name for name in names if name not in shared]


def _centre_days(
    measures: Measures,
    unlabelled: Measures,
    y: np.ndarray,
    sessions: np.ndarray,
    prior: Prior,
    stranger: Day,
) -> tuple[Day, np.ndarray]:
    """The day on which to predict, and each labelled trial's features at its own day's centre."""
    if len(set(sessions)) < 2 or len(set(y)) < 2:
        return centre_person(measures, y, unlabelled, prior, stranger)
    check_same_unit(unlabelled, measures, "the labelled ones")
    usual, features = Day.of(measures, prior.blocks, in_usual_mix(y, prior.mix))
    for session in np.unique(sessions):
        own = sessions == session
        part = [measure[own] for measure in measures]
        # A session of one class would lose that class to its own centre.
        day = (
            usual.followed_by(part, in_usual_mix(y[own], prior.mix))
            if len(set(y[own])) > 1
            else usual
        )
        features[own] = day.features(part)
    return day.followed_by(unlabelled), features


class PriorDecoder(BorrowedTangentSpace):
    """`calibrate` as a method for `evaluate`: `BorrowedTangentSpace` with octaves and spectra.

    Parameters
    ----------
    channels, recentre, mirror, borrowing, bands, spectrum
        As in `BorrowedTangentSpace`.

    Examples
    --------
    >>> import helpers
    >>> results = helpers.evaluate({"calibrate": PriorDecoder()}, helpers.simulate(3), [0, 5])
    >>> len(results)
    18
    """

    def __init__(
        self,
        channels: str | Sequence[str] | None = None,
        recentre: bool = True,
        mirror: bool = True,
        borrowing: bool = True,
        bands: str | Sequence[Span] | None = "octaves",
        spectrum: bool = True,
    ) -> None:
        super().__init__(channels, recentre, mirror, borrowing, bands, spectrum)
