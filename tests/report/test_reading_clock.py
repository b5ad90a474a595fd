"""One clock: an event lands on the sample recorded at its time, and no trial spans a gap."""

from dataclasses import dataclass

import mne
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.report.reading.notes import Kind
from helpers.report.reading.refusal import InputError
from helpers.report.reading.timestamps import stamped_clock

from .recordings import (
    CLASSES,
    assert_same_trials,
    changed,
    cues_of,
    eeg_stream,
    make_raw,
    marker_stream,
    muse_table,
    notes_of,
    read,
    save,
    save_edf,
    save_streams,
    save_table,
    save_xdf,
    signals_of,
    stream,
)

EEG = ["C3", "Cz", "C4"]
EXTRAS = ["EOG", "EMG chin", "Accel X", "ECG"]
SECONDS = 40


@dataclass
class Session:
    """What truly happened, and the whole `seconds` of it that were recorded."""

    rate: int
    signals: dict
    seconds: np.ndarray
    cues: np.ndarray  # as samples of the true time
    y: np.ndarray
    rng: np.random.Generator

    @classmethod
    def draw(cls, seed, rate, lost, extras):
        rng = np.random.default_rng(seed)
        names = rng.permutation([*EEG, *extras]).tolist()
        signals = {name: np.round(rng.normal(0, 10, SECONDS * rate) * 32) / 32 for name in names}
        cues = (np.arange(1, SECONDS - 3, 2) + rng.uniform(0.1, 0.4, 18)) * rate
        seconds = np.setdiff1d(np.arange(SECONDS), list(lost))
        return cls(rate, signals, seconds, cues.astype(int), np.arange(18) % 2, rng)

    @property
    def kept(self):
        return np.flatnonzero(np.isin(np.arange(SECONDS * self.rate) // self.rate, self.seconds))

    @property
    def recorded(self):
        return {name: values[self.kept] for name, values in self.signals.items()}

    @property
    def events(self):
        return list(zip(self.cues / self.rate, np.take(CLASSES, self.y), strict=True))

    @property
    def codes(self):
        codes = np.full(SECONDS * self.rate, "", object)
        codes[self.cues] = np.take(CLASSES, self.y)
        return codes[self.kept]

    def event_table(self, folder):
        return save_table(pd.DataFrame(self.events, columns=["onset", "label"]), folder / "e.csv")


def as_edf(session, folder, name="a.edf"):
    signals = session.recorded
    for extra in set(signals) - set(EEG):  # each at a rate of its own
        rate = session.rng.choice([32, 100, 1280])
        signals[extra] = session.rng.normal(0, 10, len(session.seconds) * rate)
    return save_edf(folder / name, signals, session.seconds, session.events), {}


def as_bdf_with_a_table(session, folder):
    return as_edf(session, folder, "a.bdf")[0], {"events": session.event_table(folder)}


def as_xdf(session, folder):
    stated = session.rng.choice([session.rate, 0, 2 * session.rate])
    values, stamps = np.transpose(list(session.recorded.values())), session.kept / session.rate
    eeg = stream("amp", "EEG", stated, stamps, values, list(session.signals))
    markers = stream("cues", "Markers", 0, *zip(*session.events, strict=True))
    return save_streams(folder / "a.xdf", markers, eeg), {}


def as_table(session, folder):
    unit = session.rng.choice([1, 1e3, 1e6])
    stamps = np.round(1.6e9 + session.kept / session.rate, 4) * unit
    table = pd.DataFrame({"timestamp": stamps, **session.recorded, "marker": session.codes})
    return save_table(table, folder / "a.csv"), {}


def as_table_with_a_table(session, folder):
    return as_table(session, folder)[0], {"events": session.event_table(folder)}


def as_counted_table(session, folder):
    table = pd.DataFrame({"sample": session.kept, **session.recorded, "label": session.codes})
    return save_table(table, folder / "a.tsv", sep="\t"), {"sfreq": session.rate}


def joined_raw(session, join):
    """The stretches end to end, with a mark at each join whose duration is what was cut out."""
    data = np.array(list(session.recorded.values())) * 1e-6
    info = mne.create_info(list(session.signals), session.rate, "eeg")
    raw, at = mne.io.RawArray(data, info, verbose=False), np.flatnonzero(session.codes != "")
    # MNE's BrainVision export rounds down, so the onsets lie just after their samples.
    raw.annotations.append((at + 0.01) / session.rate, 0, list(session.codes[at]))
    for k in np.flatnonzero(np.diff(session.seconds) > 1):
        raw.annotations.append(k + 1, np.diff(session.seconds)[k] - 1, join)
    return raw


def as_eeglab(session, folder):
    return save(joined_raw(session, "boundary"), folder / "a.set"), {}


def as_fif(session, folder):
    return save(joined_raw(session, "BAD boundary"), folder / "a_raw.fif"), {}


def as_brainvision(session, folder):
    path = save(joined_raw(session, "join"), folder / "a.vhdr")
    markers = path.with_suffix(".vmrk")
    text = markers.read_text("utf-8").replace("Comment,join", "New Segment,")
    markers.write_text(text, "utf-8")
    return path, {}


def as_raw(session, folder):
    return joined_raw(session, "EDGE boundary"), {}


WRITERS = [
    *(as_edf, as_bdf_with_a_table, as_xdf, as_table, as_table_with_a_table, as_counted_table),
    *(as_eeglab, as_fif, as_brainvision, as_raw),
]


@pytest.mark.parametrize("write", WRITERS)
@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 1000),
    rate=st.sampled_from([100, 125, 128, 200, 250, 256]),
    lost=st.sets(st.integers(1, SECONDS - 4), max_size=6),
    extras=st.lists(st.sampled_from(EXTRAS), unique=True),
)
def test_one_recording_in_every_format_gives_the_same_trials(
    tmp_path_factory, write, seed, rate, lost, extras
):
    session = Session.draw(seed, rate, lost, extras)
    data, options = write(session, tmp_path_factory.mktemp("format"))
    person = read(data, band=None, window=(0, 1), **options)

    windows = session.cues[:, None] + np.arange(rate + 1)
    whole = np.isin(windows, session.kept).all(axis=1)
    truth = np.stack([session.signals[name][windows[whole]] for name in EEG], axis=1)
    trials = person.trials.pick(EEG)
    assert (len(person.trials.ch_names), trials.sfreq) == (3, rate)
    np.testing.assert_array_equal(trials.y, session.y[whole])
    np.testing.assert_allclose(np.diff(trials.X), np.diff(truth), atol=1e-3)  # but for offsets
    assert (person.eog is not None) == ("EOG" in extras)
    # A cue that fell in a gap is known only to formats that keep cues apart from samples.
    n_lost = sum(note.count for note in notes_of(person, Kind.LOST_TRIALS))
    assert len(trials) + n_lost in (len(whole), np.isin(session.cues, session.kept).sum())


def arrival(kind, times, rate, rng):
    """Stamps for samples that were recorded at `times`, and how far off they typically are."""
    burst_end = times[np.minimum(np.arange(len(times)) // 12 * 12 + 11, len(times) - 1)]
    late = np.repeat(rng.exponential(0.004, len(times) // 12 + 1), 12)[: len(times)]
    stall = np.where((times > 30) & (times < 30.8), 30.8, times)
    return {
        "exact": times,
        "rounded": np.round(times, 3),
        "jittered": times + rng.normal(0, 0.002, len(times)),
        "in bursts": burst_end + late,
        "in bursts, one by one": burst_end + late + np.arange(len(times)) % 12 * 1e-5,
        "in chunks, counted back": times + late,
        "stalled once": stall,
    }[kind]


ARRIVALS = ["exact", "rounded", "jittered", "in bursts", "in bursts, one by one"]
ARRIVALS += ["in chunks, counted back", "stalled once"]


@pytest.mark.parametrize("kind", ARRIVALS)
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 1000),
    rate=st.sampled_from([125, 128, 200, 250, 256, 500, 1000]),
    stray=st.floats(0.997, 1.003),
    n_gaps=st.integers(0, 8),
)
def test_gaps_are_told_from_late_arrivals(kind, seed, rate, stray, n_gaps):
    rng = np.random.default_rng(seed)
    packets = np.arange(120 * rate // 12)
    lost = np.zeros(len(packets), bool)
    for second in rng.choice(np.arange(35, 110, 5), n_gaps, replace=False):
        lost[second * rate // 12 :][: round(rng.uniform(0.1, 3) * rate / 12)] = True
    numbers = np.flatnonzero(~np.repeat(lost, 12))
    times = numbers / rate * stray
    clock, _ = stamped_clock("a", 5000 + arrival(kind, times, rate, rng), None, None)
    assert clock.sfreq == rate
    gaps = np.flatnonzero(np.diff(numbers) > 1) + 1
    # Nothing catches up with a late burst that is the last before a gap, so it may count as one.
    assert set(gaps) <= set(clock.breaks) <= {*gaps, *(gaps - 12), len(times) - 12}
    placed = clock.origin - 5000 + clock.time_of(np.arange(len(times)))
    assert np.quantile(np.abs(placed - times), 0.995) < (
        0.001 if kind in ("exact", "rounded") else 0.01
    )


@pytest.mark.parametrize("pattern", ["random", "regular"])
def test_lost_packets_do_not_lower_the_rate(pattern):
    packets = np.arange(2500)
    lost = (
        np.random.default_rng(0).random(2500) < 0.05 if pattern == "random" else packets % 21 == 9
    )
    numbers = np.flatnonzero(~np.repeat(lost, 12))
    clock, _ = stamped_clock("a", np.round(1.5e9 + numbers / 256, 3), None, None)
    assert clock.sfreq == 256
    np.testing.assert_array_equal(clock.breaks, np.flatnonzero(np.diff(numbers) > 1) + 1)


@pytest.mark.parametrize(("stated", "true"), [(250, 125), (256, 250), (200, 250)])
@pytest.mark.parametrize("chunk", [8, 32])
def test_chunks_stamped_by_a_wrong_rate_are_not_gaps(stated, true, chunk):
    numbers = np.arange(true * 64)
    stamps = (numbers // chunk * chunk) / true + numbers % chunk / stated
    clock, notes = stamped_clock("a", stamps, stated, None)
    assert (clock.sfreq, len(clock.breaks), notes[0].kind) == (true, 0, Kind.CLOCK)


def test_stamps_in_whole_seconds_give_the_rate():
    clock, _ = stamped_clock("a", 1.6e9 + np.arange(77, 20_000) // 256, None, None)
    assert (clock.sfreq, len(clock.breaks)) == (256, 0)


def test_a_pause_between_trials_costs_none(tmp_path):
    raw = make_raw()
    starts = np.r_[0:21, 27:104]  # the trial at 18 s ends as the pause begins
    cues = [(onset + 6 * (onset > 21), name) for onset, name in cues_of(raw)]
    path = save_edf(tmp_path / "a.edf", signals_of(raw), starts, cues)
    person, control = read(path), read(raw)
    np.testing.assert_array_equal(person.trials.y, control.trials.y)
    np.testing.assert_allclose(person.trials.X[..., :300], control.trials.X[..., :300], atol=0.05)
    with pytest.raises(InputError, match="has pauses.*Give its path"):
        read(mne.io.read_raw(path, verbose="error"))


def test_a_jump_in_the_offset_at_a_gap_does_not_ring_into_trials(tmp_path):
    table = muse_table(make_raw(sfreq=256.0))
    table.loc[round(256 * 5.95) :, "timestamps"] += 60
    table.loc[round(256 * 5.95) :, "C3"] += 50_000
    trials = read(save_table(table, tmp_path / "a.csv"), classes=[1, 2]).trials
    assert len(trials) == 24 and np.abs(trials.X).max() < 50


def test_a_faster_channel_does_not_stretch_the_eeg_of_a_raw(tmp_path):
    raw = make_raw(n_trials=8)
    fast = {"EMG": np.random.default_rng(0).normal(0, 10, 10 * raw.n_times)}
    path = save_edf(tmp_path / "a.edf", signals_of(raw) | fast, np.arange(34), cues_of(raw))
    assert_same_trials(read(path), raw)
    assert_same_trials(read(mne.io.read_raw(path, verbose="error")), raw, atol=0.5)


def test_a_trigger_and_an_eog_at_their_own_rates(tmp_path):
    raw, slow = make_raw(n_trials=8), np.arange(34 * 32) / 32
    trigger = np.zeros(34 * 1000, int)
    trigger[(raw.annotations.onset * 1000).astype(int)] = read(raw).trials.y + 1
    signals = signals_of(raw) | {"Trigger": trigger, "HEOG": 100 * np.sin(slow)}
    person = read(save_edf(tmp_path / "a.edf", signals, np.arange(34)), classes=[1, 2])
    assert_same_trials(person, raw)
    expected = 100 * np.sin(raw.annotations.onset[:, None] + person.eog.times)
    assert np.ptp(person.eog.X[:, 0] - expected) < 0.2


def test_xdf_markers_follow_the_samples_when_the_clock_strays(tmp_path):
    assert_same_trials(read(save_xdf(make_raw(), tmp_path / "a.xdf", clock_rate=1.01)), make_raw())


def test_a_wrong_rate_in_a_header_is_corrected_and_said(tmp_path):
    raw = make_raw(sfreq=125.0)
    person = read(save_streams(tmp_path / "a.xdf", eeg_stream(raw, rate=250), marker_stream(raw)))
    assert_same_trials(person, raw)
    (note,) = notes_of(person, Kind.CLOCK)
    assert note.warns and "250 Hz, but the timestamps give 125 Hz" in note.text


def test_a_wrong_sfreq_is_refused_and_wrong_timestamps_can_be_set_aside(tmp_path):
    raw = make_raw()
    table = muse_table(raw)
    with pytest.raises(InputError, match="--sfreq is 125, but the timestamps of a.csv give 128 Hz"):
        read(save_table(table, tmp_path / "a.csv"), classes=[1, 2], sfreq=125)
    with pytest.raises(InputError, match="--sfreq is 250, but Raw says 128 Hz"):
        read(raw, sfreq=250)
    path = save_table(table.assign(timestamps=raw.times / 2), tmp_path / "b.csv")
    assert_same_trials(read(path, classes=[1, 2], sfreq=128, exclude="timestamps"), raw)


def test_timestamps_that_start_again_part_the_recording_and_bar_onsets_in_seconds(tmp_path):
    table = muse_table(make_raw())
    table.loc[128 * 51 :, "timestamps"] -= 51
    path = save_table(table, tmp_path / "a.csv")
    assert len(read(path, classes=[1, 2]).trials) == 23
    (tmp_path / "e.csv").write_text("onset,label\n2,left\n6,right\n")
    with pytest.raises(InputError, match="jump back"):
        read(path, events=tmp_path / "e.csv")


def test_a_skip_in_the_sample_index_is_a_gap_that_coarse_stamps_hide(tmp_path):
    table = muse_table(make_raw()).assign(timestamps=lambda t: t["timestamps"] // 0.5 * 0.5)
    table.insert(0, "Sample Index", np.arange(len(table)) % 256)
    path = save_table(table.drop(range(900, 905)), tmp_path / "a.csv")
    assert len(read(path, classes=[1, 2]).trials) == 23


def test_missing_values_and_bad_spans_cost_only_their_trials():
    raw = changed(make_raw(), lambda data: data[0, 128 * 7 : 128 * 8].fill(np.nan))
    raw.annotations.append(15, 0.5, "BAD_blink")
    person = read(raw)
    assert set(make_raw().annotations.onset) - set(person.trials.metadata["onset"]) == {6, 14}
    assert np.isfinite(person.trials.X).all() and np.isfinite(person.wide.X).all()
    assert [(note.count, note.warns) for note in person.notes] == [(1, True), (1, True)]


@pytest.mark.parametrize(("seconds", "left"), [((33.5, 98), 8), ((7, 7.3), 23)])
def test_a_dropout_filled_with_zeros_costs_its_trials_and_no_channel(seconds, left):
    start, stop = (round(128 * second) for second in seconds)
    trials = read(changed(make_raw(), lambda data: data[:, start:stop].fill(0))).trials
    assert trials.X.shape[:2] == (left, 5)
