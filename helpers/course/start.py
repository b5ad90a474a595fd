"""The first step of a lesson: set the style and threads, find the data and say which they are."""

import warnings
from collections.abc import Iterable

from IPython.display import Markdown, display
from threadpoolctl import threadpool_limits

from helpers.course.source import LessonData
from helpers.presentation.style import use_style

REAL = """> **Real recordings** of {n} from PhysioNet's EEG Motor Movement/Imagery Dataset, \
recorded and labelled by Gerwin Schalk and colleagues at the Wadsworth Center \
(Schalk et al. 2004; Goldberger et al. 2000; Open Data Commons Attribution 1.0)."""

SIMULATED = """> ⚠️ **This lesson is running on simulated data**, because {cause}. \
Its results show how the methods work, and are no evidence about people. For the real recordings \
(78 MB), unset `EEG_SOURCE`, then connect to the internet, or set `MNE_DATA` to a copy of them or \
`EEG_MIRROR` to your instructor's server. Then restart the kernel."""


def start_lesson(subjects: int | Iterable[int] = range(1, 11)) -> LessonData:
    """Prepare a lesson on these PhysioNet subjects; ``.load()`` on the result gives `Trials`."""
    use_style()
    # NumPy, SciPy and torch each keep a pool of threads, which on small matrices only compete.
    threadpool_limits(1)
    # MNE's LinearModel sets this off in scikit-learn 1.6, which Colab has.
    warnings.filterwarnings("ignore", "`BaseEstimator._check_n_features`", FutureWarning)
    data = LessonData(subjects)
    people = "1 person" if len(data.subjects) == 1 else f"{len(data.subjects)} people"
    banner = SIMULATED if data.why_simulated else REAL
    display(Markdown(banner.format(n=people, cause=data.why_simulated)))
    return data
