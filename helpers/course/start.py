"""The first step of a lesson: set the style and threads, find the data and say which they are."""

import warnings
from collections.abc import Iterable

from threadpoolctl import threadpool_limits

from helpers.course.source import LessonData
from helpers.presentation.style import use_style


def start_lesson(
    subjects: int | Iterable[int] | None = range(1, 11),
    *,
    written_for: Iterable[int] = range(1, 11),
) -> LessonData:
    """Prepare a lesson, and say whether its recordings are real.

    Parameters
    ----------
    subjects : iterable of int, or None
        Three or more PhysioNet people, in any order. None for a lesson that uses none of them.
    written_for : iterable of int
        The people whom the lesson's remarks describe. With any others, they are not shown.

    Returns
    -------
    LessonData
        Its ``load``, ``grasp`` and ``p300`` give `Trials`, and ``remark`` shows a remark.

    Examples
    --------
    >>> import helpers
    >>> data = helpers.start_lesson([1, 2, 3])  # doctest: +SKIP
    >>> data.load(band=(8, 13)).X.shape  # doctest: +SKIP
    (135, 64, 481)
    """
    use_style()
    # NumPy, SciPy and torch each keep a pool of threads, which on small matrices only compete.
    threadpool_limits(1)
    # MNE's LinearModel sets this off in scikit-learn 1.6, which Colab has.
    warnings.filterwarnings("ignore", "`BaseEstimator._check_n_features`", FutureWarning)
    return LessonData(subjects, written_for)
