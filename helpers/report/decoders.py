"""The report's fixed pipelines. Only their last step sees labels, so shuffles cost little."""

from __future__ import annotations

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, RobustScaler, StandardScaler

from helpers.data.trials import Trials
from helpers.methods.baselines import tangent_decoder
from helpers.report.plan import EVOKED, Effect

STEP_SECONDS = 1 / 32
MAX_STEPS = 64


def decoder_for(effect: Effect, trials: Trials) -> Pipeline:
    """The pipeline of `effect`, for trials of this shape and rate."""
    if effect is not EVOKED:
        return _with_ridge(tangent_decoder()[:-1], alpha=1)
    n_times = len(trials.times)
    n_steps = int(np.clip(n_times / trials.sfreq / STEP_SECONDS, 1, min(MAX_STEPS, n_times)))
    steps = FunctionTransformer(_mean_voltages, kw_args={"n_steps": n_steps})
    return voltage_decoder(make_pipeline(steps), trials)


def voltage_decoder(features: Pipeline, trials: Trials) -> Pipeline:
    """Classify `features` that are voltages, of which a blink or a loose electrode spoils a few.

    They are squashed, so that no trial outweighs the rest. The penalty is their number, which
    shrinks the covariance by as much as there are more features than trials.
    """
    n_features = features.fit_transform(trials.X[:1]).shape[1]
    squash = [RobustScaler(), FunctionTransformer(np.tanh), StandardScaler()]
    return _with_ridge(make_pipeline(*features.named_steps.values(), *squash), alpha=n_features)


def _with_ridge(features: Pipeline, alpha: float) -> Pipeline:
    # With centred features and no intercept, ridge gains nothing from naming the commonest class.
    ridge = RidgeClassifier(alpha, fit_intercept=False)
    return make_pipeline(*features.named_steps.values(), StandardScaler(with_std=False), ridge)


def _mean_voltages(X: np.ndarray, n_steps: int) -> np.ndarray:
    """(trials, channels, times) gives (trials, channels × n_steps)."""
    means = [step.mean(axis=-1, dtype=float) for step in np.array_split(X, n_steps, axis=-1)]
    return np.stack(means, axis=-1).reshape(len(X), -1)
