"""Simulated motor imagery with a known truth, in the layout of the PhysioNet recordings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import fft, signal, special

from helpers.data.channels import PHYSIONET_CHANNELS, channel_indices, choose
from helpers.data.dataset import Dataset
from helpers.data.filtering import butterworth
from helpers.data.head import CORTEX_RADIUS, lead_field, on_sphere, random_turn
from helpers.data.physionet import PHYSIONET
from helpers.data.trials import SIMULATED, Span, Trials

# Directions of the rhythmic sources: left and right hand areas, then idling visual and
# midline cortex, which is louder and ignores the task.
RHYTHMS = np.array(
    [
        [-0.6, 0, 0.8],
        [0.6, 0, 0.8],
        [-0.3, -0.9, 0.3],
        [0.3, -0.9, 0.3],
        [0, -0.6, 0.8],
        [0, 0.4, 1],
    ]
)
# How far imagery lowers each rhythm's log amplitude: by the first, plus the second for the right
# hand or minus it for the left.
EITHER_HAND, CONTRAST = np.array([[0.6, 0.6, 0, 0, 0, 0], [0.45, -0.45, 0, 0, 0, 0]])
EYES = np.array([[-0.4, 0.85, -0.3], [0.4, 0.85, -0.3]])
N_BACKGROUND = 120
# Source strengths in nAm, and electrode noise in microvolts.
MU, BETA, BACKGROUND, GAZE, ELECTRODE_NOISE = 50.0, 33.0, 30.0, 210.0, 4.0
IDLE_GAIN = 3.5
IMAGERY_SECONDS = 4.1
# A day's change at drift 1: the cap's turn in degrees and the spread of log gains, which recentring
# can undo, and how far a person's way of imagining wanders, which it cannot.
CAP_TURN, GAIN_SPREAD, WANDER = 0.9, 0.035, 0.12
REFITTING = 1.4  # how much further off the cap sits on later days than on the first
# The spread of log gains in a new morning's first trial, and the trials over which it fades.
SETTLING, SETTLING_TRIALS = 0.14, 3


@dataclass(frozen=True)
class _Person:
    positions: np.ndarray
    moments: np.ndarray
    mu_peak: float
    skill: float
    restlessness: float


def simulate(
    n_subjects: int = 10,
    n_sessions: int = 1,
    *,
    seed: int = 0,
    effect: float = 1.0,
    drift: float = 1.0,
    eye_movement: float = 1.0,
    n_runs: int = 3,
    trials_per_run: int = 15,
    band: Span | None = (8, 32),
    window: Span = (0, 3),
    channels: str | Sequence[str] | None = None,
    paired_cues: bool | None = None,
    like: Dataset = PHYSIONET,
) -> Trials:
    """Simulate people imagining their left (0) or right (1) hand, on 64 channels at 160 Hz.

    The seed fixes the people and their noise, so changing a dial, the band or the window shows
    the same recordings under that one change. The metadata hold each person's true ``skill``
    and ``drift``.

    Parameters
    ----------
    n_subjects, n_sessions : int
        People, and days for each.
    seed : int
    effect : float
        How much mu and beta weaken opposite the imagined hand; 0 for not at all.
    drift : float
        How much cap position, electrode gains and the way of imagining differ between days, and
        how unsettled the first trials of each later day are.
        At 1, yesterday's decoder loses about five points, as on BCI Competition IV 2b.
    eye_movement : float
        How far the eyes turn toward the cue; 0 for not at all. This shows below about 6 Hz.
    n_runs, trials_per_run : int
        Runs a day, and trials in each.
    band, window
        As in `load_physionet`.
    channels : str or list of str, optional
        A region or some names. It gives what `Trials.pick` would, in less time and memory.
    paired_cues : bool, optional
        Whether cues come in shuffled pairs, one of each class, or in random order. By default
        one day has PhysioNet's pairs, and several days have random order, so that a morning's
        first trials may be all of one class.
    like : Dataset
        Whose channels, sampling rate and pace to copy.

    Returns
    -------
    Trials
        Their ``source`` is ``"simulated"``.

    Examples
    --------
    >>> import helpers
    >>> days = helpers.simulate(2, n_sessions=3, drift=2)
    >>> days.X.shape, days.classes
    ((270, 64, 481), ('left_hand', 'right_hand'))
    """
    offsets = like.offsets(band, window)
    counts = dict(
        n_subjects=n_subjects, n_sessions=n_sessions, n_runs=n_runs, trials_per_run=trials_per_run
    )
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or count < 1:
            raise ValueError(f"{name} must be a whole number of at least 1, got {count!r}.")
    for name, dial in dict(effect=effect, drift=drift, eye_movement=eye_movement).items():
        if not 0 <= dial < np.inf:
            raise ValueError(f"{name} must be 0 or more, got {dial}.")

    paired_cues = n_sessions == 1 if paired_cues is None else paired_cues
    wanted = like.ch_names if channels is None else choose(like.ch_names, channels)
    ch_names = [like.ch_names[k] for k in channel_indices(like.ch_names, wanted)]
    picks = channel_indices(PHYSIONET_CHANNELS, ch_names)
    shape = (n_subjects, n_sessions, n_runs, trials_per_run)
    X = np.empty((*shape, len(picks), len(offsets)), np.float32)
    y = np.empty(shape, int)
    # Steps of the golden ratio spread any few people over the whole range of skill.
    ranks = (np.random.default_rng(seed).random() + 0.618034 * np.arange(n_subjects)) % 1
    people = [_draw_person(np.random.default_rng([seed, k + 1]), r) for k, r in enumerate(ranks)]
    for k, person in enumerate(people):
        days = [np.random.default_rng([seed, k + 1, day + 1]) for day in range(n_sessions)]
        mixings = _mixings(person, drift * person.restlessness, days)[:, picks]
        contrasts = _contrasts(drift * person.restlessness, days)
        for day, run in np.ndindex(n_sessions, n_runs):
            rng = days[day]
            pairs = rng.permuted(np.tile([0, 1], (trials_per_run // 2 + 1, 1)), axis=1)
            labels = pairs.ravel()[:trials_per_run]
            y[k, day, run] = labels = labels if paired_cues else rng.permutation(labels)
            cues = np.round((0.5 + np.arange(trials_per_run)) * like.pace * like.sfreq)
            sources = _source_spectra(
                rng, person, labels, contrasts[day], effect, eye_movement, like
            )
            recording = _record(mixings[day], sources, like.sfreq, band)
            X[k, day, run] = recording[:, cues.astype(int)[:, None] + offsets].swapaxes(0, 1)
        for day in range(1, n_sessions):
            X[k, day, 0] *= _settling(days[day], drift * person.restlessness, trials_per_run)[
                :, picks
            ]

    subject, session, run_number, _ = np.indices(shape).reshape(4, -1)
    metadata = pd.DataFrame({"subject": subject + 1, "session": session + 1, "run": run_number + 1})
    metadata["skill"] = np.array([person.skill for person in people])[subject]
    metadata["drift"] = np.array([drift * person.restlessness for person in people])[subject]
    flat, tmin = X.reshape(-1, *X.shape[-2:]), float(offsets[0] / like.sfreq)
    return Trials(
        flat,
        y.ravel(),
        PHYSIONET.classes,
        metadata,
        ch_names,
        like.sfreq,
        SIMULATED,
        tmin,
        band,
        like.pace,
    )


def _draw_person(rng: np.random.Generator, skill_rank: float) -> _Person:
    rhythms = on_sphere(RHYTHMS + 0.1 * rng.standard_normal(RHYTHMS.shape))
    background = on_sphere(rng.standard_normal((N_BACKGROUND, 3)))
    background[:, 2] = 1.3 * np.abs(background[:, 2]) - 0.3
    cortex = np.vstack([rhythms, background])
    depth = rng.uniform(0.85, 1.1, (len(cortex), 1))
    # Folding tilts each patch of cortex away from the radial direction.
    moments = on_sphere(cortex + 0.4 * rng.standard_normal(cortex.shape))
    return _Person(
        positions=np.vstack([on_sphere(EYES, 0.08), on_sphere(cortex, CORTEX_RADIUS * depth)]),
        moments=np.vstack([[[1, 0, 0]] * 2, moments]),  # a sideways glance turns both eye dipoles
        mu_peak=rng.uniform(9, 12),
        skill=skill_rank**1.4,
        restlessness=rng.uniform(0.4, 1.6),
    )


def _mixings(person: _Person, drift: float, days: Sequence[np.random.Generator]) -> np.ndarray:
    """Each day's matrix from gaze, rhythms and 64 background signals to the electrodes."""
    n_chans, n_named = len(PHYSIONET_CHANNELS), len(EYES) + len(RHYTHMS)
    # On a sphere, turning the sources is the same as turning the cap.
    sizes = [drift] + [drift * REFITTING] * (len(days) - 1)
    draws = list(zip(days, sizes, strict=True))
    turns = np.array([random_turn(rng, CAP_TURN * size) for rng, size in draws])
    gains = np.exp(
        [GAIN_SPREAD * size * (rng.normal(size=n_chans) + rng.normal()) for rng, size in draws]
    )
    fields = lead_field(person.positions @ turns, person.moments @ turns)
    gaze = fields[..., : len(EYES)].sum(axis=-1, keepdims=True)
    background = BACKGROUND * fields[..., n_named:]
    # Gaussian sources that share a spectrum are fully described by their covariance at the scalp.
    covariance = background @ background.mT + ELECTRODE_NOISE**2 * np.eye(n_chans)
    columns = [gaze, fields[..., len(EYES) : n_named], np.linalg.cholesky(covariance)]
    return (gains[..., None] * np.concatenate(columns, axis=-1)).astype(np.float32)


def _contrasts(drift: float, days: Sequence[np.random.Generator]) -> np.ndarray:
    """Each day's `CONTRAST`: on later days as strong, but shared otherwise between the hand areas."""
    steps = np.array([rng.spawn(1)[0].standard_normal(len(RHYTHMS)) for rng in days])
    steps[0], steps[:, 2:] = 0, 0
    return on_sphere(CONTRAST + WANDER * drift * steps, np.linalg.norm(CONTRAST))


def _settling(rng: np.random.Generator, drift: float, n_trials: int) -> np.ndarray:
    """Gains (trials, channels, 1) by which a new morning's first trials differ from its later ones."""
    unsettled = SETTLING * drift * np.exp(-np.arange(n_trials) / SETTLING_TRIALS)
    return np.exp(
        unsettled[:, None, None] * rng.normal(size=(n_trials, len(PHYSIONET_CHANNELS), 1))
    )


def _source_spectra(
    rng: np.random.Generator,
    person: _Person,
    labels: np.ndarray,
    contrast: np.ndarray,
    effect: float,
    eyes: float,
    like: Dataset,
) -> np.ndarray:
    """One run of gaze, rhythms and background, as Fourier coefficients."""
    n_times = 2 * fft.next_fast_len(round((len(labels) + 0.1) * like.pace * like.sfreq / 2), True)
    freqs = fft.rfftfreq(n_times, 1 / like.sfreq)
    times = np.arange(n_times) / like.sfreq
    trial = np.minimum(times // like.pace, len(labels) - 1).astype(int)
    after_cue = times - (trial + 0.5) * like.pace

    def noise(n_signals: int, power: np.ndarray) -> np.ndarray:
        white = rng.standard_normal((n_signals, 2 * len(freqs)), np.float32).view(np.complex64)
        return white * (n_times / 2 * np.sqrt(power / power.sum())).astype(np.float32)

    def peak(centre: float, width: float) -> np.ndarray:
        return np.exp(-0.5 * ((freqs - centre) / width) ** 2)

    def pulse(start: float, stop: float, edge: float) -> np.ndarray:
        return special.ndtr((after_cue - start) / edge) - special.ndtr((after_cue - stop) / edge)

    mu, beta = peak(person.mu_peak, 1.0), peak(2 * person.mu_peak, 3.0)
    rhythms = fft.irfft(MU * noise(len(RHYTHMS), mu) + BETA * noise(len(RHYTHMS), beta))
    rhythms[2:] *= IDLE_GAIN
    rhythms *= np.exp(0.25 * fft.irfft(noise(len(RHYTHMS), peak(0, 0.15))))  # waxing and waning
    weakening = effect * person.skill * pulse(0.4, IMAGERY_SECONDS - 0.4, 0.12)
    rhythms *= np.exp(
        -weakening * (EITHER_HAND[:, None] + np.outer(contrast, 2 * labels[trial] - 1))
    )

    glance = (2 * labels - 1) * eyes * rng.gamma(2, 0.5, len(labels))
    wandering = fft.irfft(noise(1, peak(0, 1.0)))
    gaze = GAZE * (glance[trial] * pulse(0.25, 0.9, 0.07) + 0.6 * wandering)
    named = fft.rfft(np.vstack([gaze, rhythms]).astype(np.float32))
    return np.vstack([named, noise(len(PHYSIONET_CHANNELS), 1 / np.maximum(freqs, 0.5))])


def _record(mixing: np.ndarray, spectra: np.ndarray, sfreq: float, band: Span | None) -> np.ndarray:
    """Mix the sources at the scalp and apply the recordings' forward-backward Butterworth filter."""
    scalp = (mixing @ spectra.view(np.float32)).view(np.complex64)
    if band is not None:
        angles = np.linspace(0, np.pi, spectra.shape[1])
        _, response = signal.freqz_sos(butterworth(sfreq, band), angles)
        scalp *= np.abs(response).astype(np.float32) ** 2
    return fft.irfft(scalp)
