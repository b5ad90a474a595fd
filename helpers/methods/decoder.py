"""A finished decoder for one person: it predicts, moves to a new day, and is saved."""

from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from helpers.data.channels import channel_indices
from helpers.data.trials import Span, Trials
from helpers.methods.day import Day
from helpers.methods.rhythms import Measures, Reading


@dataclass(frozen=True)
class Reader:
    """Takes a `reading` of `Trials`, of MNE `Epochs`, or of arrays with this layout and band."""

    reading: Reading
    ch_names: tuple[str, ...]
    sfreq: float
    band: Span | None
    shortest: float

    @classmethod
    def like(cls, trials: Trials, reading: Reading) -> Self:
        """One for arrays laid out as `trials`, of one second or more unless those are shorter."""
        seconds = min(1.0, trials.X.shape[-1] / trials.sfreq)
        band = trials.band and (float(trials.band[0]), float(trials.band[1]))
        return cls(reading, tuple(trials.ch_names), trials.sfreq, band, seconds)

    @cached_property
    def picks(self) -> np.ndarray:
        """Where an array has the channels that are read."""
        return np.array(channel_indices(self.ch_names, self.reading.channels))

    def measure(self, X: Any) -> Measures:
        """Measure some trials. None, or an empty sequence, is no trials."""
        if hasattr(X, "event_id"):  # MNE Epochs, told without importing MNE
            X = Trials.from_epochs(X)
        if hasattr(X, "annotations"):
            raise TypeError(
                "This is a continuous recording. Cut it into Epochs, or see read_trials."
            )
        if isinstance(X, Trials):
            X = self._in_band(X)
            picks = np.array(channel_indices(X.ch_names, self.reading.channels))
            X, sfreq = X.X, X.sfreq
        else:
            X, sfreq, picks = np.asarray([] if X is None else X), self.sfreq, self.picks
            if X.shape[:1] == (0,):
                X = np.empty((0, len(self.ch_names), round(sfreq)))
            if X.ndim != 3 or X.shape[1] != len(self.ch_names):
                raise ValueError(
                    f"Expected an array of shape (trials, {len(self.ch_names)}, times), got "
                    f"{X.shape}. Pass X[None] for one trial, or Trials to match channels by name."
                )
        if X.shape[-1] < max(2, round(self.shortest * sfreq) - 1):
            raise ValueError(
                f"Trials must last {self.shortest:g} s or more, got {X.shape[-1] / sfreq:.2g} s."
            )
        return self.reading.measure(X[:, picks].astype(np.float32, copy=False), sfreq)

    def _in_band(self, trials: Trials) -> Trials:
        low, high = self.reading.bands[0][0], self.reading.bands[-1][1]
        if trials.band and (trials.band[0] > low + 0.5 or trials.band[1] < high - 0.5):
            raise ValueError(
                f"The decoder reads {low:g}-{high:g} Hz, but these trials were filtered to "
                f"{trials.band[0]:g}-{trials.band[1]:g} Hz. Load them in the decoder's band."
            )
        if self.band is None or trials.band == self.band or not len(trials):
            return trials
        # A filter also weakens the edges of its band, and the day's centre has that in it.
        return trials.filter((self.band[0], min(self.band[1], trials.sfreq / 2)))


@dataclass(eq=False, repr=False)
class Decoder(ClassifierMixin, BaseEstimator):
    """What `calibrate` and `load_decoder` return.

    Its methods take `Trials` or MNE `Epochs`, whose channels are matched by name and whose rate may
    differ, or an array (trials, channels, times) in µV, with the channels, rate and band of the
    labelled trials. Trials may have any length from one second.

    Attributes
    ----------
    classes : tuple of str
        The class names. Predictions are positions among them.
    """

    reader: Reader
    day: Day
    coef: np.ndarray
    intercept: np.ndarray
    classes: tuple[str, ...]

    @property
    def classes_(self) -> np.ndarray:
        """The labels that `predict` gives."""
        return np.arange(len(self.classes))

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each trial, from that trial alone."""
        return self._log_odds(X).argmax(axis=1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Class probabilities (trials, classes), where all classes are equally likely beforehand."""
        return softmax(self._log_odds(X), axis=1)

    def decision_function(self, X: Any) -> np.ndarray:
        """The log odds of class 1 for two classes, or else a score for each class."""
        scores = self._log_odds(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes) == 2 else scores

    def recentre(self, X: Any) -> Self:
        """The decoder for a new day, from any number of that day's unlabelled trials.

        It keeps what the labels taught, and leaves this decoder as it is. The old centre counts as
        25 / n more trials beside n new ones, so a single trial barely moves it and twenty replace it.
        As a day goes on, pass all its trials so far to yesterday's decoder, not one at a time.
        """
        return replace(self, day=self.day.followed_by(self._measure(X)))

    def save(self, path: str | PathLike) -> None:
        """Write one ``.npz`` file at exactly `path`, for `load_decoder`."""
        from helpers.methods.decoder_file import save_decoder

        save_decoder(self, path)

    def _log_odds(self, X: Any) -> np.ndarray:
        return self.day.features(self._measure(X)) @ self.coef.T + self.intercept

    def _measure(self, X: Any) -> Measures:
        return self.day.checked(self.reader.measure(X))

    def __sklearn_is_fitted__(self) -> bool:
        return True

    _repr_html_ = _repr_mimebundle_ = None  # scikit-learn's diagram would call it not fitted

    def __repr__(self) -> str:
        reading = self.reader.reading
        bands = ", ".join(f"{low:g}-{high:g}" for low, high in reading.bands)
        return (
            f"<Decoder | {', '.join(self.classes)}; {len(reading.channels)} channels, {bands} Hz>"
        )
