"""The steps of the one recipe: choose what to read, learn from others, centre the new person."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

from helpers.data.channels import channel_indices, channel_key, region
from helpers.data.trials import Span, Trials
from helpers.methods.borrower import Source, label_positions
from helpers.methods.day import Day, check_same_unit
from helpers.methods.prior import Lender, Prior, PriorRegression
from helpers.methods.rhythms import Measures, Reading

#: Blinks and glances have most of their power below this many Hz.
EYE_HZ = 8.0
#: The squared distance between two days' centres, in units of a trial's variance, from which they
#: are told apart. Runs of one sitting lie closer.
ANOTHER_DAY = 0.25
#: The mirror is left out if people's weights correlate this much in what it would cancel.
SYMMETRY_REFUTED = 0.2
#: Labels are lopsided if one class is this many times commoner than usual, relative to another.
LOPSIDED = 1.5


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
    """Drop the slowest band if the others' classes differ in it as blinks and glances do.

    Those are strongest around the eyes and, unlike frontal theta, show in slower waves as well.
    """
    if len(bands) == 1 or bands[0][1] > EYE_HZ:
        return bands

    def strength(band: Span) -> np.ndarray:
        each = [s.derived(("contrast", band), partial(_contrast, s.trials, band)) for s in sources]
        return np.linalg.norm(np.sum(each, axis=0), axis=0)

    layout, found = sources[0].trials, strength(bands[0])
    if layout.ch_names[peak := int(found.argmax())] in away_from_eyes(layout.ch_names):
        return bands
    slower = max(1.0, held_band(layout)[0]), bands[0][0] - 1
    is_rhythm = slower[0] < slower[1] and strength(slower).max() < found[peak] / 2
    return bands if is_rhythm else bands[1:]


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

    def lender(trials: Trials, features: np.ndarray) -> Lender:
        return Lender.of(features, trials.y, len(classes), reading.blocks)

    def centred(trials: Trials) -> tuple[Lender, Day]:
        days, features = _centre_sessions(_measure(trials, reading), trials, reading.blocks)
        return lender(trials, features), Day.typical(days)

    lent = [s.derived(("lender", reading), partial(centred, s.trials)) for s in sources]
    lenders, typical = [each for each, _ in lent], Day.typical([day for _, day in lent])
    if not recentre:
        measures = [s.derived(reading, partial(_measure, s.trials, reading)) for s in sources]
        typical, features = Day.of(join(*measures), reading.blocks)
        parts = np.split(features, np.cumsum([len(source.trials) for source in sources[:-1]]))
        lenders = [lender(s.trials, part) for s, part in zip(sources, parts, strict=True)]
    return Prior.of(
        _symmetric(lenders, reading, classes) if mirror else lenders, reading.blocks
    ), typical


def _symmetric(lenders: list[Lender], reading: Reading, classes: Sequence[str]) -> list[Lender]:
    """The lenders as if they had also lent their mirror images, unless they refute the mirror.

    Targets called left and right that flicker at two rates, for one, are no mirror images.
    """
    weights = np.stack([lender.weights for lender in lenders], axis=-1)
    cancelled = (weights - reading.mirrored(weights, classes)) / 2
    own = np.sum(cancelled**2)
    shared = np.sum(cancelled.sum(axis=-1) ** 2) - own
    if not own or shared > SYMMETRY_REFUTED * own * max(1, len(lenders) - 1):
        return lenders
    kept = np.moveaxis(weights - cancelled, -1, 0)
    return [replace(lender, weights=its) for lender, its in zip(lenders, kept, strict=True)]


def _measure(trials: Trials, reading: Reading) -> Measures:
    picks = channel_indices(trials.ch_names, reading.channels)
    try:
        return reading.measure(trials.X[:, picks], trials.sfreq)
    except ValueError as error:
        raise ValueError(
            f"Among the other people, in subject {trials.subjects[0]}: {error}"
        ) from None


def join(*measures: Measures) -> Measures:
    """The measures of several sets of trials, as one set."""
    return [np.concatenate(parts) for parts in zip(*measures, strict=True)]


def _centre_sessions(
    measures: Measures, trials: Trials, blocks: list[int]
) -> tuple[list[Day], np.ndarray]:
    """Each session's day, and every trial's features at its own day's centre."""
    sessions = trials.groups("session")
    if any(len(set(trials.y[sessions == session])) == 1 for session in set(sessions)):
        sessions = 0 * sessions  # its own centre would take a session's only class away
    days, features = [], np.empty((len(sessions), sum(blocks)))
    for session in np.unique(sessions):
        own = sessions == session
        day, features[own] = Day.of([measure[own] for measure in measures], blocks)
        days.append(day)
    return days, features


def centre_person(
    labelled: Measures, y: np.ndarray, unlabelled: Measures, prior: Prior, stranger: Day
) -> tuple[Day, np.ndarray]:
    """The day on which to predict, and the labelled trials' features.

    `y` holds positions among the lenders' classes. An array does not say when it was recorded, so
    the two sets share a centre only if they lie as close as parts of one sitting do. The
    `stranger`'s day serves until there are two trials.
    """
    n, m = len(y), len(unlabelled[0])
    check_same_unit(unlabelled, labelled, "the labelled ones")
    both, blocks, weights = join(labelled, unlabelled), prior.blocks, in_usual_mix(y, prior.mix)
    if not m and len(set(y.tolist())) == 1:
        raise ValueError(
            "All the labels are of one class, which recentring would take for the person's centre. "
            "Add unlabelled trials, or labels of another class."
        )
    if n + m < 2:
        return stranger.followed_by(both), stranger.features(labelled)
    day, features = Day.of(both, blocks, np.append(weights, np.ones(m)) if m < n else None)
    if (
        min(n, m) >= 2
        and len(set(y.tolist())) > 1
        and _gap(features[:n], features[n:]) > ANOTHER_DAY
    ):
        earlier, features = Day.of(labelled, blocks, weights)
        return earlier.followed_by(unlabelled), features
    return day, features[:n]


def in_usual_mix(y: np.ndarray, mix: np.ndarray) -> np.ndarray:
    """Weights with which labelled trials count toward a centre, so that lopsided ones do not pull it."""
    weights = mix[y] / np.bincount(y)[y]
    if not len(y) or weights.max() < LOPSIDED * weights.min():
        return np.ones(len(y))
    return weights / weights.mean()


def level_lopsided(
    head: PriorRegression, features: np.ndarray, y: np.ndarray, n_unlabelled: int
) -> None:
    """Move a fitted head's intercept, if lopsided labels gave both the centre and the weights.

    The noise of the rare class is then in both, and tips new trials toward the common one. Trials
    that are held out of both show by how much.
    """
    positions = label_positions(y, head.classes)
    weights = in_usual_mix(positions, head.prior.mix)
    fewest = np.bincount(positions, minlength=len(head.classes)).min()
    if n_unlabelled >= len(y) or fewest < 2 or (weights == 1).all():
        return
    scores = np.empty((len(y), len(head.classes)))
    for kept, held in StratifiedKFold(min(fewest, 5)).split(features, y):
        centred = features - np.average(features[kept], axis=0, weights=weights[kept])
        fitted = clone(head).fit(centred[kept], y[kept])
        scores[held] = centred[held] @ fitted.coef_.T + fitted.intercept_
    head.intercept_ -= np.mean([scores[y == label].mean(axis=0) for label in head.classes_], axis=0)


def _gap(first: np.ndarray, second: np.ndarray) -> float:
    """The squared distance between two sets' means over a trial's variance, less chance's share."""
    scatter = sum(len(part) * part.var(axis=0).sum() for part in (first, second))
    variance = max(scatter / (len(first) + len(second) - 2), 1e-12)
    distance = np.sum((first.mean(axis=0) - second.mean(axis=0)) ** 2)
    return distance / variance - 1 / len(first) - 1 / len(second)
