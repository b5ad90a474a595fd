"""The steps of the one recipe: choose what to read, learn from others, centre the new person."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from helpers.data.channels import channel_indices, channel_key, region
from helpers.data.trials import Span, Trials
from helpers.methods.borrower import Source
from helpers.methods.day import Day
from helpers.methods.prior import Lender, Prior
from helpers.methods.rhythms import Measures, Reading

#: Blinks and glances have most of their power below this many Hz.
EYE_HZ = 8.0
#: The squared distance between two days' centres, in units of a trial's variance, from which they
#: are told apart. Runs of one sitting lie closer.
ANOTHER_DAY = 0.25


def held_band(*recordings: Trials) -> Span:
    """The Hz that all these recordings hold."""
    spans = [trials.band or (0.0, trials.sfreq / 2) for trials in recordings]
    low, high = max(span[0] for span in spans), min(span[1] for span in spans)
    if low >= high:
        raise ValueError(f"The recordings share no frequencies: they hold {spans} Hz.")
    return float(low), float(high)


def away_from_eyes(ch_names: Sequence[str]) -> list[str]:
    """The channels that do not lie around the eyes, or all if that would leave fewer than three."""
    eyes = region(ch_names, "eyes")
    eyes += [name for name in ch_names if channel_key(name) == "FPZ" or "EOG" in name.upper()]
    rest = [name for name in ch_names if name not in eyes]
    return rest if len(rest) >= 3 else list(ch_names)


def without_eye_bands(bands: tuple[Span, ...], sources: Sequence[Source]) -> tuple[Span, ...]:
    """Drop the slowest band if the others' classes differ in it most around the eyes."""
    if len(bands) == 1 or bands[0][1] > EYE_HZ:
        return bands
    names = sources[0].trials.ch_names
    contrasts = [
        source.derived(("contrast", bands[0]), partial(_contrast, source.trials, bands[0]))
        for source in sources
    ]
    strongest = names[int(np.sum(np.sum(contrasts, axis=0) ** 2, axis=0).argmax())]
    return bands if strongest in away_from_eyes(names) else bands[1:]


def _contrast(trials: Trials, band: Span) -> np.ndarray:
    """Each class's mean log power less that of all trials, shape (classes, channels)."""
    reading = Reading(tuple((name,) for name in trials.ch_names), (band,))
    power = np.log(np.hstack(reading.measure(trials.X, trials.sfreq)))[..., 0, 0]
    members = np.eye(len(trials.classes))[trials.y].T
    return members @ (power - power.mean(axis=0)) / np.maximum(members.sum(axis=1), 1)[:, None]


def learn_prior(
    sources: Sequence[Source], reading: Reading, recentre: bool = True, mirror: bool = True
) -> tuple[Prior, Day]:
    """The prior that these people give, and their typical day.

    Without `recentre`, everyone is measured against that one day.
    """
    classes = sources[0].trials.classes
    if len(classes) < 2 or not any(len(set(source.trials.y)) > 1 for source in sources):
        raise ValueError("Other people's trials must hold two or more classes.")
    mirrored = partial(reading.mirrored, classes=classes) if mirror else None

    def lender(trials: Trials, features: np.ndarray) -> Lender:
        return Lender.of(features, trials.y, len(classes), reading.blocks, mirrored)

    def centred(trials: Trials) -> tuple[Lender, Day]:
        sessions = trials.groups("session")
        days, features = centre_sessions(_measure(trials, reading), sessions, reading.blocks)
        return lender(trials, features), Day.typical(days)

    lent = [s.derived(("lender", reading, mirror), partial(centred, s.trials)) for s in sources]
    lenders, typical = [each for each, _ in lent], Day.typical([day for _, day in lent])
    if not recentre:
        measures = [s.derived(reading, partial(_measure, s.trials, reading)) for s in sources]
        typical, features = Day.of(join(*measures), reading.blocks)
        parts = np.split(features, np.cumsum([len(source.trials) for source in sources[:-1]]))
        lenders = [lender(s.trials, part) for s, part in zip(sources, parts, strict=True)]
    return Prior.of(lenders, reading.blocks), typical


def _measure(trials: Trials, reading: Reading) -> Measures:
    picks = channel_indices(trials.ch_names, reading.channels)
    return reading.measure(trials.X[:, picks], trials.sfreq)


def join(*measures: Measures) -> Measures:
    """The measures of several sets of trials, as one set."""
    return [np.concatenate(parts) for parts in zip(*measures, strict=True)]


def centre_sessions(
    measures: Measures, sessions: np.ndarray, blocks: list[int]
) -> tuple[list[Day], np.ndarray]:
    """Each session's day, and every trial's features at its own day's centre."""
    days, features = [], np.empty((len(sessions), sum(blocks)))
    for session in np.unique(sessions):
        own = sessions == session
        day, features[own] = Day.of([measure[own] for measure in measures], blocks)
        days.append(day)
    return days, features


def centre_person(
    labelled: Measures, y: np.ndarray, unlabelled: Measures, blocks: list[int], stranger: Day
) -> tuple[Day, np.ndarray]:
    """The day on which to predict, and the labelled trials' features.

    An array does not say when it was recorded, so the two sets share a centre only if they lie as
    close as parts of one sitting do. The `stranger`'s day serves until there are two trials.
    """
    n, m = len(y), len(unlabelled[0])
    both = join(labelled, unlabelled)
    if not m and len(set(y.tolist())) == 1:
        raise ValueError(
            "All the labels are of one class, which recentring would take for the person's centre. "
            "Add unlabelled trials, or labels of another class."
        )
    if n + m < 2:
        return stranger.followed_by(both), stranger.features(labelled)
    day, features = Day.of(both, blocks)
    if (
        min(n, m) >= 2
        and len(set(y.tolist())) > 1
        and _gap(features[:n], features[n:]) > ANOTHER_DAY
    ):
        earlier, features = Day.of(labelled, blocks)
        return earlier.followed_by(unlabelled), features
    return day, features[:n]


def _gap(first: np.ndarray, second: np.ndarray) -> float:
    """The squared distance between two sets' means over a trial's variance, less chance's share."""
    scatter = sum(len(part) * part.var(axis=0).sum() for part in (first, second))
    variance = max(scatter / (len(first) + len(second) - 2), 1e-12)
    distance = np.sum((first.mean(axis=0) - second.mean(axis=0)) ** 2)
    return distance / variance - 1 / len(first) - 1 / len(second)
