"""A decoder of eye movements, kept as a control: what it scores, the brain did not earn."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

STEP_SECONDS = 0.125  # eight means a second keep what is slower than about 4 Hz


def slow_voltage(X: np.ndarray, sfreq: float) -> np.ndarray:
    """Each channel's mean voltage in steps of `STEP_SECONDS`, less that of the first step.

    The subtraction removes an electrode's offset, so the trials need no filter.
    (trials, channels, times) gives (trials, channels × (steps - 1)).
    """
    width = max(1, round(STEP_SECONDS * sfreq))
    n_steps = X.shape[-1] // width
    if n_steps < 2:
        raise ValueError(f"Need {2 * width} samples or more at {sfreq:g} Hz, got {X.shape[-1]}.")
    steps = X[..., : n_steps * width].reshape(*X.shape[:2], n_steps, width).mean(axis=-1)
    return (steps[..., 1:] - steps[..., :1]).reshape(len(X), -1)


def gaze_decoder(sfreq: float) -> Pipeline:
    """Slow voltage, a scaler and logistic regression."""
    voltage = FunctionTransformer(slow_voltage, kw_args={"sfreq": sfreq})
    regression = LogisticRegression(class_weight="balanced", max_iter=1000)
    return make_pipeline(voltage, StandardScaler(), regression)
