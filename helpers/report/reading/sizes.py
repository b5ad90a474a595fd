"""How much memory a person's trials would take, from headers and events alone."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from helpers.data.trials import Span
from helpers.report.reading import limits
from helpers.report.reading.cutting import cues, picks_of
from helpers.report.reading.options import ReadOptions
from helpers.report.reading.recording import Epoched, Recording, Source
from helpers.report.reading.signal import decimation


def check_trials(subject: object, n: int) -> None:
    """Refuse too many trials of one person."""
    advice = "Give fewer files, or say whose they are with --people."
    limits.check_limit(f"The person {subject}", n, "trials", limits.MAX_TRIALS, advice)


def n_values(sources: Sequence[Source], span: Span, options: ReadOptions) -> int:
    """The size of the trials over `span`; those that are already cut are read whole."""
    total = 0
    for source in sources:
        rate = source.sfreq / decimation(source.sfreq, options)
        n_times = source.n_times if isinstance(source, Epoched) else (span[1] - span[0]) * rate + 1
        total += len(cues(source)) * sum(map(len, picks_of(source))) * round(n_times)
    return total


def check_sizes(subject: object, sources: Sequence[Source], options: ReadOptions) -> None:
    """Refuse a person whose trials, covariances or stretches would not fit in memory."""
    whose, most = f"The person {subject}", limits.MAX_VALUES
    n_trials = sum(len(cues(source)) for source in sources)
    check_trials(subject, n_trials)
    fewer = "Give fewer files, or choose channels with --eeg"
    size = n_trials * len(picks_of(sources[0])[0]) ** 2
    limits.check_limit(whose, size, "values of covariance", most, f"{fewer}.")
    size = n_values(sources, _least_context(options), options)
    limits.check_limit(whose, size, "values in trials", most, f"{fewer}, or shorten --window.")
    for source in sources:
        if isinstance(source, Recording):
            n_times = np.diff(source.clock.edges).max() / decimation(source.sfreq, options)
            size = n_times * sum(map(len, picks_of(source)))
            limits.check_limit(source.name, size, "values", most, "Split it into runs.")


def context_that_fits(sources: Sequence[Source], pace: float | None, options: ReadOptions) -> Span:
    """The span of the unfiltered trials: up to the next cue, where there is room for that."""
    start, stop = _least_context(options)
    longer = start, max(stop, min(pace or stop, options.context[1]))
    return longer if n_values(sources, longer, options) <= limits.MAX_VALUES / 2 else (start, stop)


def _least_context(options: ReadOptions) -> Span:
    return min(options.span[0], options.context[0]), options.span[1]
