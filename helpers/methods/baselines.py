"""The two decoders that learn from one person's own labels and nothing else."""

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from helpers.methods.features import covariances, log_bandpower
from helpers.methods.tangent_space import TangentSpace


def bandpower_decoder(sfreq: float) -> Pipeline:
    """Log band power, a scaler and logistic regression.

    Parameters
    ----------
    sfreq : float
        The trials' samples a second.

    Returns
    -------
    Pipeline
        An unfitted classifier of arrays (trials, channels, times).

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(1)
    >>> decoder = bandpower_decoder(trials.sfreq).fit(trials.X[:30], trials.y[:30])
    >>> decoder.predict(trials.X[30:]).shape
    (15,)
    """
    power = FunctionTransformer(log_bandpower, kw_args={"sfreq": sfreq})
    return make_pipeline(power, StandardScaler(), LogisticRegression())


def tangent_decoder() -> Pipeline:
    """The standard pipeline: OAS covariance, tangent space and logistic regression.

    It is pyRiemann's, except that the search for the mean covariance stops early: the mean only
    anchors the map, and further digits of it cost most of the time.

    Returns
    -------
    Pipeline
        An unfitted classifier of arrays (trials, channels, times).

    Examples
    --------
    >>> import helpers
    >>> trials = helpers.simulate(1)
    >>> tangent_decoder().fit(trials.X[:30], trials.y[:30]).predict(trials.X[30:]).shape
    (15,)
    """
    return make_pipeline(FunctionTransformer(covariances), TangentSpace(), LogisticRegression())
