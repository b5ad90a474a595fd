"""Small tasks that are not motor imagery, each with a known truth."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import helpers
from helpers.data.filtering import band_pass

CHANNELS = ["Fp1", "Fp2", "Fz", "C3", "Cz", "C4", "Pz", "O1", "Oz", "O2"]
SFREQ = 128
TIME = np.arange(2 * SFREQ) / SFREQ


def at(*names):
    return np.isin(CHANNELS, names)[:, None]


def rhythm(rng, n, band):
    waves = band_pass(rng.normal(size=(n, 1, len(TIME))), SFREQ, band)
    return waves / waves.std()


def flicker(rng, y):
    hertz, phase = np.array([13, 17, 21])[y], rng.uniform(0, 7, y.shape)
    return 0.8 * at("O1", "Oz", "O2") * np.sin(2 * np.pi * hertz * TIME + phase)


def theta(rng, y):
    return at("Fz") * rhythm(rng, len(y), (5, 7)) * (0.5 + 2.5 * y)


def alpha(rng, y):
    return at("Pz", "O1", "Oz", "O2") * rhythm(rng, len(y), (9, 12)) * (0.6 + 0.7 * y)


def blink(rng, y):
    reach = np.array([1, 1, 0.4, 0.15, 0.15, 0.15, 0.07, 0.02, 0.02, 0.02])[:, None]
    return 30 * y * reach * np.exp(-0.5 * ((TIME - rng.uniform(0.4, 1.6, y.shape)) / 0.06) ** 2)


def task(effect, counts=(30, 30), n_people=5, n_days=1, drift=0.0):
    """Trials of 1/f noise plus ``effect(rng, y)``, mixed differently for each person and day."""
    rng, n, X, labels, rows = np.random.default_rng(0), len(CHANNELS), [], [], []
    for subject in range(1, n_people + 1):
        head = np.eye(n) + 0.15 * rng.normal(size=(n, n))
        for day in range(1, n_days + 1):
            y = rng.permutation(np.repeat(range(len(counts)), counts))
            noise = lfilter([1], [1, -0.9], rng.normal(size=(len(y), n, len(TIME))))
            gains = np.exp(drift * rng.normal(size=(n, 1)))
            X.append(gains * (head @ (noise + effect(rng, y[:, None, None]))))
            labels.append(y)
            rows += [(subject, day, 3 * k // len(y)) for k in range(len(y))]
    metadata = pd.DataFrame(rows, columns=["subject", "session", "run"])
    classes = list("abc")[: len(counts)]
    return helpers.Trials(np.vstack(X), np.concatenate(labels), classes, metadata, CHANNELS, SFREQ)


def each_new_person(trials):
    for subject in trials.subjects:
        yield trials[trials.metadata["subject"] != subject], trials.person(subject)
