"""Lesson 6's scores from single predictions, and its figure of the controls."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

import helpers
from helpers.course import confounds
from helpers.evaluation.controls import CONTROLS


def test_scores_are_balanced_means_over_seeds_whose_intervals_allow_for_lending():
    trials = helpers.simulate(4, channels=["C3", "C4"])
    trials = helpers.Trials.concatenate([trials.person(number) for number in (3, 1, 4, 2)])
    predicted = np.random.default_rng(0).integers(2, size=(2, len(trials)))
    scores = confounds.scores(trials, predicted)
    for subject in trials.subjects:
        own = trials.metadata["subject"] == subject
        each = [balanced_accuracy_score(trials.y[own], guess[own]) for guess in predicted]
        assert scores[subject] == pytest.approx(np.mean(each))
    assert helpers.estimate(scores).low < helpers.estimate(scores.to_numpy()).low


def test_the_figure_shows_every_control():
    trials = helpers.simulate(2, band=None, window=(-1, 2), channels=["F7", "F8", "C3", "C4"])
    power = {"Power": helpers.bandpower_decoder(trials.sfreq)}
    figure = confounds.control_panels(helpers.run_controls(power, trials, progress=False).results)
    assert [t.get_text() for ax in figure.axes for t in ax.get_yticklabels()] == list(CONTROLS)
    plt.close(figure)
