"""The borrowed decoder as a scikit-learn estimator, with a switch for each ingredient."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from helpers.data.channels import choose
from helpers.data.trials import Span
from helpers.methods.borrower import Borrower, Source, label_positions
from helpers.methods.borrowing import (
    away_from_eyes,
    centre_person,
    held_band,
    learn_prior,
    level_lopsided,
    without_eye_bands,
)
from helpers.methods.day import Day
from helpers.methods.decoder import Reader
from helpers.methods.prior import Prior, PriorRegression
from helpers.methods.rhythms import Reading, channel_groups, octaves


class _Learnt(NamedTuple):
    reader: Reader
    prior: Prior
    stranger: Day
    classes: Sequence[str]


class BorrowedTangentSpace(Borrower):
    """Other people's recentred covariances give a prior, which the new person's labels update.

    This is `calibrate`'s recipe in its simplest form, with one band and no spectrum.

    Parameters
    ----------
    channels : str or list of str, optional
        A scalp region (see `helpers.region`) or channel names. By default all but those around
        the eyes, with the other people's data deciding what each part of the head is worth.
    recentre : bool
        Measure each person against their own mean covariance, which takes their unlabelled
        trials. Otherwise everyone is measured against the other people's mean.
    mirror : bool
        Also learn from the other people's mirror images, where class names swap left and right.
    borrowing : bool
        Start from the other people's labels. Otherwise the same features meet own labels alone.
    bands : "octaves" or sequence of (low, high), optional
        The bands in Hz, in rising order. By default one: all that the trials hold.
    spectrum : bool
        Also read each channel's power in steps of 1 Hz.

    Attributes
    ----------
    head_ : classifier
        Classifies the rows of `transform`. A clone of it keeps the prior, so that labels can be
        added without computing features again.
    features_ : ndarray, shape (trials, features)
        The labelled trials as `head_` saw them, at their own day's centre.

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(3)
    >>> others, new = trials[trials.metadata["subject"] < 3], trials.person(3)
    >>> decoder = BorrowedTangentSpace().pretrain(others)
    >>> decoder.fit(new.X[:10], new.y[:10], unlabelled=new.X[10:30]).predict_proba(new.X[30:]).shape
    (15, 2)
    """

    def __init__(
        self,
        channels: str | Sequence[str] | None = None,
        recentre: bool = True,
        mirror: bool = True,
        borrowing: bool = True,
        bands: str | Sequence[Span] | None = None,
        spectrum: bool = False,
    ) -> None:
        self.channels = channels
        self.recentre = recentre
        self.mirror = mirror
        self.borrowing = borrowing
        self.bands = bands
        self.spectrum = spectrum

    @property
    def takes(self) -> tuple[str, ...]:
        """What this method takes from the new person."""
        return ("labelled", "unlabelled") if self.recentre else ("labelled",)

    @property
    def min_labels(self) -> int:
        """The fewest labels a class that the method can work with."""
        return int(not self.borrowing)

    def learn(self, sources: Sequence[Source]) -> _Learnt:
        """What to read, the prior on its weights, and the other people's typical day."""
        layout = sources[0].trials
        reading = self._choose_reading(sources)
        prior, stranger = learn_prior(sources, reading, self.recentre, self.mirror)
        if not self.borrowing:
            prior = Prior.blank(reading.blocks, len(layout.classes))
        return _Learnt(Reader.like(layout, reading), prior, stranger, layout.classes)

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        unlabelled: np.ndarray | None = None,
        sample_weight: np.ndarray | None = None,
    ) -> Self:
        """Recentre on the new person's trials, and update the prior with their labels.

        Parameters
        ----------
        X : ndarray, shape (trials, channels, times)
            Laid out as the other people's trials. It may hold none.
        y : ndarray, shape (trials,)
            Positions among the other people's classes, or those classes' names. Any other labels
            stand for the classes in sorted order, and must all occur.
        unlabelled : ndarray, shape (trials, channels, times), optional
        sample_weight : ndarray, shape (trials,), optional
        """
        reader, prior, day, classes = self.prior()
        labelled, y = reader.measure(X), np.asarray(y)
        if y.shape != (len(labelled[0]),):
            raise ValueError(f"X has {len(labelled[0])} trials, but y has shape {y.shape}.")
        labels = own_labels(y, classes)
        if self.recentre:
            positions = label_positions(y, labels)
            day, features = centre_person(
                labelled, positions, reader.measure(unlabelled), prior, day
            )
        else:
            features = day.features(labelled)
        self.head_ = PriorRegression(prior, labels).fit(features, y, sample_weight)
        if self.recentre and sample_weight is None:
            level_lopsided(self.head_, features, y, 0 if unlabelled is None else len(unlabelled))
        self.reader_, self.day_, self.classes_ = reader, day, self.head_.classes_
        self.features_ = features
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The trials as recentred tangent vectors, shape (trials, features)."""
        check_is_fitted(self)
        return self.day_.features(self.day_.checked(self.reader_.measure(X)))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Class probabilities, shape (trials, classes)."""
        features = self.transform(X)
        return self.head_.predict_proba(features)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags

    def _choose_reading(self, sources: Sequence[Source]) -> Reading:
        layout = sources[0].trials
        if self.bands is None:
            bands: tuple[Span, ...] = (held_band(layout),)
        elif np.shape(self.bands)[1:] == (2,):
            bands = tuple(map(tuple, np.array(self.bands, float).tolist()))
        elif self.bands == "octaves":
            bands = octaves(*held_band(layout))
            bands = without_eye_bands(bands, sources) if self.channels is None else bands
        else:
            raise ValueError(f'bands must be "octaves", None or pairs of Hz, got {self.bands!r}.')
        if self.channels is None:
            names = away_from_eyes(layout.ch_names)
        elif not (names := choose(layout.ch_names, self.channels)):
            raise ValueError(f"channels={self.channels!r} names none of {layout.ch_names}.")
        return Reading(channel_groups(names), bands, self.spectrum)


def own_labels(y: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """The caller's label for each of the other people's classes."""
    found = set(y.tolist())
    if found <= set(range(len(classes))):
        return np.arange(len(classes))
    if found <= set(classes):
        return np.array(classes)
    if len(found) != len(classes):
        raise ValueError(
            f"Cannot match the labels {sorted(found)} to the other people's classes {classes}. "
            "Give their positions or their names."
        )
    return np.unique(y)
