"""A `Clock` from a timestamp for each sample: the true rate, and the gaps behind the jitter.

Wireless samples arrive late and in bursts, and the stamps then catch up. Lost samples differ in
that the stamps never catch up. So a gap is a rise in the least delay that is still to come.
"""

from __future__ import annotations

import itertools
from dataclasses import replace

import numpy as np

from helpers.report.reading.clock import Clock
from helpers.report.reading.limits import check_rate
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.refusal import InputError

USUAL_RATES = np.array(
    [100, 125, 128, 160, 200, 220, 250, 256, 300, 500, 512, 600, 1000, 1024, 1200, 2000, 2048]
)
SAME_RATE = 0.015  # amplifiers' clocks stray by less; 250 and 256 Hz differ by more
PAUSE_SECONDS = 1.5  # longer than any burst, or than stamps in whole seconds
KNOT_SECONDS = 4  # the stamps are smoothed over this long


def stamped_clock(
    name: str, stamps: np.ndarray, stated: float | None, given: float | None
) -> tuple[Clock, list[Note]]:
    """Fit a clock to `stamps` in seconds, and check the rates that are claimed against it.

    The file `stated` a rate, which is corrected with a note. One `given` by the user is refused.
    """
    steps = np.diff(stamps)
    back = steps < -PAUSE_SECONDS
    period = mean_step(stamps)
    if not period > 0:
        raise InputError(f"The timestamps of {name} do not rise, so they give no clock.")
    check_rate(f"The timestamps of {name}", 1 / period)
    rounding = _rounding(stamps)
    # A jump back becomes a pause, so that the samples keep their order.
    times = stamps - stamps[0] + np.r_[0, np.cumsum(np.where(back, 2 * PAUSE_SECONDS - steps, 0))]
    period, breaks = _period_and_gaps(times, period, rounding)

    measured, notes = 1 / period, []
    if given and not same_rate(given, measured):
        raise InputError(
            f"--sfreq is {given:g}, but the timestamps of {name} give {_tidy(measured):g} Hz. "
            "Omit --sfreq; or, if a table's timestamps are wrong, name their column in --exclude."
        )
    sfreq = given or (stated if stated and same_rate(stated, measured) else _tidy(measured))
    if stated and not same_rate(stated, measured):
        text = (
            f"The header says {stated:g} Hz, but the timestamps give {sfreq:g} Hz, which is used."
        )
        notes.append(Note(Kind.CLOCK, text))
    elif not (stated or given):
        notes.append(Note(Kind.RATE, f"The timestamps give a rate of {sfreq:g} Hz."))
    samples, smooth = _smoothed(times, period, breaks)
    spans = np.diff(samples)  # a gap lies between knots one sample apart, and so weighs nothing
    if np.average(np.abs(np.diff(smooth) / spans / period - 1) > 0.2, weights=spans) > 0.2:
        text = (
            f"The timestamps give no steady rate: {sfreq:g} Hz is only a mean. If the rate was "
            "changed, split the file there."
        )
        notes.append(Note(Kind.CLOCK, text))
    clock = Clock(sfreq, samples, smooth - smooth[0], breaks, float(stamps[0] + smooth[0]))
    return replace(clock, rewinds=bool(back.any())), notes


def same_rate(one: float, other: float) -> bool:
    """Whether two rates differ by no more than clocks do."""
    return abs(one / other - 1) < SAME_RATE


def mean_step(stamps: np.ndarray, pause: float = PAUSE_SECONDS) -> float:
    """The mean step between `stamps`, apart from pauses; 0 if there is none."""
    steps = np.diff(stamps)
    steps = steps[np.abs(steps) <= pause]
    return float(steps.mean()) if len(steps) else 0.0


def _tidy(rate: float) -> float:
    """The usual rate nearby, if any: one headset's files must agree although its clock strays."""
    usual = USUAL_RATES[np.argmin(np.abs(USUAL_RATES / rate - 1))]
    return float(usual if same_rate(usual, rate) else round(rate))


def _rounding(stamps: np.ndarray) -> float:
    """The last decimal place to which the stamps were written, down to milliseconds."""
    some = stamps[:: len(stamps) // 5000 * 2 + 1]
    places = (10.0**-k for k in range(4))
    return next((p for p in places if np.abs(some - np.round(some / p) * p).max() < 1e-6), 0.0)


def _period_and_gaps(times: np.ndarray, mean: float, rounding: float) -> tuple[float, np.ndarray]:
    """The seconds between samples while none is lost, and the samples that follow a loss."""
    period = min(_steady_period(times, mean), mean)
    for slack in (0.015, 0.005, 0.005):
        breaks = _gaps(times, period, slack, rounding)
        period = _slope_within(times, period, breaks) or period
    # Software that stamps each chunk by a wrong rate leaves a jump after every one.
    choppy = len(breaks) > 2 and np.median(np.diff(breaks)) * mean <= 1
    if choppy and (period < 0.6 * mean or np.abs(USUAL_RATES * mean - 1).min() < 0.003):
        return mean, _gaps(times, mean, 0.005, rounding, whole_chunks=True)
    return period, breaks


def _burst_ends(times: np.ndarray, period: float) -> np.ndarray:
    """The last sample of each burst, whose stamp is truest; every sample if there are no bursts."""
    return np.flatnonzero(np.r_[np.diff(times) > period / 3, True])


def _steady_period(times: np.ndarray, mean: float) -> float:
    """The period over the shortest spans that agree on it, since most of those hold no gap."""
    ends = _burst_ends(times, mean)
    for lag in 2 ** np.arange(int(np.log2(len(ends)))):
        first = np.arange(0, len(ends) - lag, len(ends) // 20_000 * 2 + 1)
        spans = times[ends[first + lag]] - times[ends[first]]
        periods = spans / (ends[first + lag] - ends[first])
        middle = np.median(periods)
        # Over a short span, stamps that are rounded agree on a wrong period.
        if np.median(spans) > 0.1 and np.median(np.abs(periods - middle)) < 0.005 * middle:
            return float(middle)
    return mean


def _gaps(
    times: np.ndarray, period: float, slack: float, rounding: float, whole_chunks: bool = False
) -> np.ndarray:
    """The samples after which the delay stays higher, by more than jitter or rounding explain."""
    delay = times - np.arange(len(times)) * period * (1 - slack)
    least_to_come = np.minimum.accumulate(delay[::-1])[::-1]
    excess = delay - least_to_come
    jitter = np.quantile(excess if whole_chunks else excess[_burst_ends(times, period)], 0.9)
    threshold = max(0.6 * period, 2 * jitter, 1.5 * rounding)
    rises = np.flatnonzero(np.diff(least_to_come) > threshold) + 1
    # The slack alone lifts the delay over a long burst, so the samples in it are allowed for.
    held = np.searchsorted(least_to_come, least_to_come[rises], "right") - rises
    return rises[np.diff(least_to_come)[rises - 1] > threshold + 2 * slack * period * held]


def _slope_within(times: np.ndarray, period: float, breaks: np.ndarray) -> float:
    """The least-squares period, where each stretch has its own start."""
    ends = _burst_ends(times, period)
    stretch = np.searchsorted(breaks, ends, "right")
    sizes = np.maximum(np.bincount(stretch), 1)
    centred = ends - (np.bincount(stretch, ends) / sizes)[stretch]
    spread = centred @ centred
    return float(centred @ times[ends] / spread) if spread else 0.0


def _smoothed(
    times: np.ndarray, period: float, breaks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Knots at the ends of each stretch and every few seconds, at the median delay about them."""
    ends = _burst_ends(times, period)
    delay = times[ends] - ends * period
    samples, delays = [], []
    for start, stop in itertools.pairwise([0, *breaks, len(times)]):
        first, last = np.searchsorted(ends, [start, stop])
        n_blocks = max(1, min(last - first, round((stop - start) * period / KNOT_SECONDS)))
        blocks = np.array_split(np.arange(first, max(last, first + 1)), n_blocks)
        middles = [np.median(ends[block]) for block in blocks]
        knots = np.unique(np.clip([start, *middles, stop - 1], start, stop - 1))
        samples.append(knots)
        delays.append(np.interp(knots, middles, [np.median(delay[block]) for block in blocks]))
    knots = np.concatenate(samples)
    # However wild the stamps, each sample comes at least half a period after the one before.
    half = knots * period / 2
    return knots, half + np.maximum.accumulate(half + np.concatenate(delays))
