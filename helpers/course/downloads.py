"""Every recording that the course uses, for `make data` and `make doctor`."""

from helpers.data.dataset import Dataset
from helpers.data.grasp import GRASP, IMAGINED_RUNS, SUBJECTS
from helpers.data.p300 import P300
from helpers.data.physionet import PHYSIONET

RECORDINGS: dict[Dataset, list[str]] = {
    PHYSIONET: list(PHYSIONET.choose(range(1, 21)).values()),
    GRASP: list(GRASP.choose(SUBJECTS, IMAGINED_RUNS).values()),
    P300: list(P300.runs.values()),
}
