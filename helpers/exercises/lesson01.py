"""Exercises of lesson 1: band power, spatial filters, verdicts, and training on somebody else."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from helpers.course.exercise import Exercise
from helpers.course.question import Question
from helpers.course.quiz import Quiz, QuizQuestion
from helpers.data.trials import SIMULATED, Trials


def band_power(freqs: np.ndarray, spectra: np.ndarray, low: float, high: float) -> np.ndarray:
    inside = (freqs >= low) & (freqs < high)
    return np.log(spectra[..., inside].mean(axis=-1))


def _spectra(rng: np.random.Generator) -> tuple:
    """Frequencies in any step from any start, and edges both on them and between them."""
    step, n = rng.choice([0.5, 1, 2]), rng.integers(5, 20)
    freqs = rng.integers(9) + step * np.arange(n)
    low, high = rng.choice(freqs[: n // 2]), rng.choice(freqs[n // 2 + 1 :])
    low, high = [low, high] - step * rng.choice([0, 0, 0.3], 2)
    return freqs, rng.lognormal(size=(*rng.integers(1, 4, 2), n)), low, high


BAND_POWER = Exercise(
    band_power,
    _spectra,
    hint="Make a mask from freqs, index the last axis with it, average that axis, then take np.log.",
    mistakes={
        lambda f, s, low, high: np.exp(band_power(f, s, low, high)): (
            "The logarithm is missing. Power changes by factors; the logarithm turns those into steps."
        ),
        lambda f, s, low, high: band_power(f, s, low, high) / np.log(10): (
            "That is the logarithm to base 10. Use the natural one, np.log."
        ),
        lambda f, s, low, high: np.log(s[..., (f >= low) & (f < high)]).mean(axis=-1): (
            "You took the logarithm before the mean. Average the power first."
        ),
        lambda f, s, low, high: np.log(s[..., (f >= low) & (f < high)].sum(axis=-1)): (
            "You summed over the band. Take the mean, so that wide and narrow bands compare."
        ),
        lambda f, s, low, high: band_power(f, s, low, high + 1e-6): (
            "You included the upper edge, so 13 Hz would count as both alpha and beta."
        ),
        lambda f, s, low, high: band_power(f, s, low + 1e-6, high): (
            "You left out the lower edge. Use >= there."
        ),
    },
    also_right=[lambda f, s, *edges: np.log(s[:, :, slice(*np.searchsorted(f, edges))].mean(2))],
)


def filtered_variance(cov: np.ndarray, weights: np.ndarray) -> float:
    return weights @ cov @ weights


def _filter(rng: np.random.Generator) -> tuple:
    n = rng.integers(2, 6)
    mixing = rng.normal(size=(n, n + 2))
    return mixing @ mixing.T, rng.normal(size=n)


FILTERED_VARIANCE = Exercise(
    filtered_variance,
    _filter,
    hint="The variance of a·x + b·z is a²·var(x) + 2ab·cov(x, z) + b²·var(z). Write it with @.",
    mistakes={
        lambda cov, w: w**2 @ np.diag(cov): (
            "You used only the diagonal. The other entries are what lets a filter cancel the din."
        ),
        lambda cov, w: cov @ w: "The weights must multiply the covariance from both sides.",
        lambda cov, w: np.sqrt(w @ cov @ w): "That is the standard deviation; square it.",
    },
    also_right=[lambda cov, w: np.sum(np.outer(w, w) * cov)],
)

VERDICT = Question(
    "not resolved",
    "The interval holds zero, so the method may be no better. It also reaches past 5, so the method "
    "may be better by enough to matter. More people would tell.",
    "Ask two things of the interval: does it hold zero, and does it stay between -5 and +5?",
    mistakes={
        "a gain": "The mean is ahead, but the interval holds zero: other people could reverse it.",
        "a loss": "A loss needs the whole interval below zero.",
        "the same within the margin": "The mean is inside the margin, but the whole interval must be.",
    },
)


def transfer_accuracy(decoder: BaseEstimator, donor: Trials, newcomer: Trials) -> float:
    decoder.fit(donor.X, donor.y)
    return balanced_accuracy_score(newcomer.y, decoder.predict(newcomer.X))


def _person(rng: np.random.Generator) -> Trials:
    """Unequal classes in any order, each of which weakens one of two channels."""
    y = rng.permutation(np.repeat([0, 1], rng.integers(3, 15, 2)))
    X = rng.normal(0, 10, (len(y), 2, 12)) * np.where(y[:, None] == [1, 0], 0.75, 1)[..., None]
    metadata = pd.DataFrame({"subject": 1, "session": 1, "run": 1}, index=range(len(y)))
    return Trials(
        X=X.astype(np.float32),
        y=y,
        classes=("left_hand", "right_hand"),
        metadata=metadata,
        ch_names=["C3", "C4"],
        sfreq=160,
        source=SIMULATED,
    )


def log_power(X: np.ndarray) -> np.ndarray:
    return np.log(X.var(axis=-1))


def _two_people(rng: np.random.Generator) -> tuple:
    return make_pipeline(FunctionTransformer(log_power), GaussianNB()), _person(rng), _person(rng)


TRANSFER_ACCURACY = Exercise(
    transfer_accuracy,
    _two_people,
    hint="Fit to the donor's X and y, and predict the newcomer's X. balanced_accuracy_score takes "
    "the true labels first, then the predictions.",
    mistakes={
        lambda d, donor, new: transfer_accuracy(d, donor, donor): (
            "You tested on the donor, whose trials the decoder has already seen."
        ),
        lambda d, donor, new: transfer_accuracy(d, new, new): (
            "You trained on the newcomer's own test trials. Train on the donor."
        ),
        lambda d, donor, new: transfer_accuracy(d, new, donor): (
            "Donor and newcomer are the wrong way round."
        ),
        lambda d, donor, new: d.fit(donor.X, donor.y).score(new.X, new.y): (
            "That is the plain accuracy, which favours the commoner class. Give the balanced one."
        ),
        lambda d, donor, new: (
            100 * transfer_accuracy(d, donor, new)
        ): "Give a share from 0 to 1, not a percentage.",
    },
    also_right=[
        lambda d, donor, new: recall_score(
            new.y, clone(d).fit(donor.X, donor.y).predict(new.X), average="macro"
        )
    ],
    n_cases=12,
)

QUIZ = Quiz(
    QuizQuestion(
        "After an 8-32 Hz filter, a spectrum peaks at 10 Hz. What does that show?",
        right="Nothing yet",
        because="A falling spectrum that is cut off below 8 Hz peaks there with no rhythm at all.",
        wrong={
            "The person has a mu rhythm": "They may, but only the unfiltered spectrum can show it.",
            "The person was imagining a movement": "Imagining lowers mu. It shows in a contrast.",
        },
    ),
    QuizQuestion(
        "What does a covariance matrix hold that the channels' powers do not?",
        right="How channels move together",
        because="That is what lets a weighted sum of channels cancel a source that they share.",
        wrong={
            "When in the trial the power fell": "It averages over time, so the order is lost.",
            "Which frequencies are strongest": "It pools every frequency that the filter passed.",
        },
    ),
    QuizQuestion(
        "Which of these steps needs labels?",
        right="CSP",
        because="It compares the mean covariances of the two classes.",
        wrong={
            "Whitening": "It divides by the mean of all trials, whatever their class.",
            "The matrix logarithm": "It is a fixed function of one matrix.",
        },
    ),
    QuizQuestion(
        "Nine trials in ten are rest, and a decoder always says rest. What is its balanced accuracy?",
        right="0.5",
        because="It gets all of one class right and none of the other.",
        wrong={
            "0.9": "That is its plain accuracy, which the commoner class decides.",
            "0": "That is its score on the rare class alone. The other class counts equally.",
        },
    ),
)
