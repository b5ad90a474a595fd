"""People whose trials are noise of known power, for building cases that favour a method."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import helpers

CHANNELS = ["C3", "C4", "CP3", "CP4", "FC3", "FC4"]
LATERAL = np.array([-1, 1, 0, 0, 0, 0])  # what the right hand does to log amplitude
LOG_POWER = FunctionTransformer(lambda X: np.log(X.std(axis=-1)))
POWER = make_pipeline(LOG_POWER, LogisticRegression(C=10, class_weight="balanced"))


def people(log_amplitude, n_people=4, per_run=30, seed=0):
    """`log_amplitude(rng, sign, person)` gives (trials, channels); `sign` is -1 left, +1 right."""
    rng = np.random.default_rng(seed)
    subject, run, place = np.indices((n_people, 2, per_run)).reshape(3, -1)
    y = place % 2
    signs = (2 * y - 1).reshape(n_people, -1, 1)
    amplitude = np.exp(np.vstack([log_amplitude(rng, s, k) for k, s in enumerate(signs)]))
    X = amplitude[..., None] * rng.standard_normal((len(y), len(CHANNELS), 192))
    metadata = pd.DataFrame({"subject": subject, "session": 1, "run": run})
    return helpers.Trials(X, y, ("left_hand", "right_hand"), metadata, CHANNELS, 80, "simulated")


def jitter(rng, sign, sd):
    """Changes of log amplitude that have nothing to do with the class."""
    return rng.normal(0, sd, (len(sign), len(CHANNELS)))


def gain(method, baseline, trials, budget):
    """The paired difference in accuracy over people, through the evaluation loop."""
    results = helpers.evaluate({"a": method, "b": baseline}, trials, [budget], progress=False)
    return helpers.paired_difference(*(helpers.person_scores(results, m, budget) for m in "ab"))
