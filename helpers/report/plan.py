"""What is fixed before any trial is seen: the two analyses, the level and the shuffles."""

from dataclasses import dataclass

from helpers.report.reading.options import BAND, WINDOW

ALPHA = 0.05
N_PERMUTATIONS = 999
PERMUTATION_LIMITS = (99, 9999)


@dataclass(frozen=True)
class Effect:
    """A kind of effect, and where it is looked for unless the user says otherwise.

    Attributes
    ----------
    context : (start, stop)
        The seconds around the cue that the controls and the decoding over time may see.
    slice_seconds : float
        The length of one window of the decoding over time.
    scoring : str
        What the permutation test compares.
    """

    name: str
    band: tuple[float, float]
    window: tuple[float, float]
    context: tuple[float, float]
    slice_seconds: float
    scoring: str


RHYTHMS = Effect("rhythms", BAND, WINDOW, (-1.5, 5.0), 1.0, "balanced_accuracy")
# Targets are rare, and a ranking of so few trials tells more than a count of those named rightly.
EVOKED = Effect("evoked response", (1.0, 20.0), (0.0, 0.8), (-0.6, 1.6), 0.2, "roc_auc")


@dataclass(frozen=True)
class Plan:
    """The analysis that a report runs, its band, and the shuffles of its main test."""

    effect: Effect = RHYTHMS
    band: tuple[float, float] = BAND
    n_permutations: int = N_PERMUTATIONS
    random_state: int = 0
