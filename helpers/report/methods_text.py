"""The methods, as paragraphs that a paper can take over."""

from __future__ import annotations

import platform
from collections.abc import Sequence
from importlib.metadata import version

from helpers.report.analysis import Findings, Group
from helpers.report.confounds import MORE_PERMUTATIONS
from helpers.report.design import Design
from helpers.report.plan import ALPHA, EVOKED, N_PERMUTATIONS, RHYTHMS
from helpers.report.reading.refusal import listing
from helpers.report.words import hertz, seconds

LIBRARIES = ("few-labels", "mne", "scikit-learn", "scipy", "numpy")
PIPELINES = {
    RHYTHMS: "Each trial's OAS covariance was mapped to the tangent space at the training trials' "
    "Riemannian mean, centred, and classified by ridge regression (alpha 1, no intercept).",
    EVOKED: "Each channel's voltage was averaged in steps of about 1/32 s (64 steps at most), "
    "scaled by the training trials' median and interquartile range, passed through tanh, "
    "standardised, and classified by ridge regression (alpha the number of features, no intercept).",
}


def methods(everyone: Sequence[Findings], group: Group | None) -> list[str]:
    """The pipeline, the statistics, and the terms on which the p-value holds."""
    plan = everyone[0].plan
    designs = [found.design for found in everyone if isinstance(found.design, Design)]
    rates = sorted({f"{found.sfreq:.4g} Hz" for found in everyone})
    bands = sorted({hertz(found.band) for found in everyone})
    windows = sorted({seconds(found.window) for found in everyone})
    pipeline = (
        f"The EEG channels were analysed at {listing(rates)}, band-passed at {listing(bands)} "
        f"(fourth-order Butterworth, zero phase) and cut from {listing(windows)} after each event. "
        f"{PIPELINES[plan.effect]} Nothing was tuned. Each "
        f"{' or '.join(sorted({design.fold_name for design in designs}))} was held out in turn, "
        "and balanced accuracy was pooled over all held-out trials. Its interval is Wilson's, for "
        "a number of trials reduced for unequal classes, overlapping windows and stretches of one "
        "class; it is approximate, since the folds share training trials."
    )
    test = "The order of the labels allowed no permutation test."
    if shuffles := sorted({design.shuffle.description for design in designs if design.shuffle}):
        score = "the held-out parts' mean AUC" if plan.effect is EVOKED else "that accuracy"
        test = (
            f"The one-sided p-value compares {score} with {plan.n_permutations} shuffles of the "
            f"labels ({'; or '.join(shuffles)}; seed {plan.random_state}), and is judged at "
            f"{ALPHA:g}. Controls have {N_PERMUTATIONS} shuffles, or {MORE_PERMUTATIONS} near their "
            "threshold. The best of several windows is compared with each shuffle's best, and "
            "leads are then corrected by Holm's method."
        )
    if group:
        test += (
            " Each person has a decoder of their own and counts once. Intervals of means are "
            "Student's, over people. A group's mean is tested against the means of the "
            "people's shuffles, and holds for people in general if its interval also excludes "
            "guessing."
        )
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return [
        pipeline,
        f"{test} Software: Python {platform.python_version()}, {versions}.",
        "The p-value holds for a band, window and classes that were chosen before any result was "
        "seen. If you tried several, multiply it by their number.",
    ]
