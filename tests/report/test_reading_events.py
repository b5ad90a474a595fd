"""Each cue gives one trial, however a port, a recorder or a spreadsheet has stored it."""

import mne
import numpy as np
import pytest

from helpers.report.reading.notes import Kind
from helpers.report.reading.refusal import InputError

from .recordings import (
    assert_same_trials,
    codes_of,
    cut,
    eeg_stream,
    make_raw,
    marker_stream,
    muse_table,
    notes_of,
    read,
    save_streams,
    save_table,
    stream,
)


def with_trigger(raw, codes):
    info = mne.create_info([*raw.ch_names, "Status"], 128, [*raw.get_channel_types(), "stim"])
    return mne.io.RawArray(np.vstack([raw.get_data(), codes]), info, verbose=False)


@pytest.mark.parametrize("edge", [-1, 8])
def test_a_port_caught_between_two_codes_gives_no_event(edge):
    raw = make_raw()
    codes = codes_of(raw, 8)
    codes[codes == 2] = 3
    codes[np.flatnonzero(np.diff(codes) == 3) + 1 + edge] = 1
    assert_same_trials(read(with_trigger(raw, codes), classes=["1", "3"]), raw)


def test_a_code_of_one_sample_on_a_resting_level_is_an_event():
    raw = make_raw()
    codes = np.where(codes_of(raw), codes_of(raw), 255)
    assert_same_trials(read(with_trigger(raw, codes), classes=["1", "2"]), raw)


def test_a_bounce_counts_once_and_leaves_the_pace_alone():
    raw = make_raw()
    marks = raw.annotations.copy()
    raw.annotations.append(marks.onset + 0.03, 0, marks.description)
    person = read(raw)
    assert_same_trials(person, make_raw())
    assert person.trials.pace == 4 and "24 events stored twice" in person.notes[0].text


def test_cues_that_really_come_fast_are_all_kept():
    raw = make_raw().set_annotations(
        mne.Annotations(2 + np.arange(60) / 32, 0, ["left", "left", "right"] * 20)
    )
    assert len(read(raw).trials) == 60


def test_two_classes_a_few_samples_apart_are_both_dropped():
    raw = make_raw(labels=[0, 1] * 6)
    raw.annotations.append(2.02, 0, "right")
    assert read(raw).trials.y.tolist() == [1, 0] * 5 + [1]


def test_of_two_streams_with_the_same_cues_the_earlier_is_used(tmp_path):
    raw = make_raw()
    echo = stream(
        "a copy", "Markers", 0, raw.annotations.onset + 0.03, [*raw.annotations.description]
    )
    person = read(save_streams(tmp_path / "a.xdf", echo, marker_stream(raw), eeg_stream(raw)))
    assert_same_trials(person, raw)
    assert "twice in a copy, cues" in notes_of(person, Kind.UNUSED_EVENTS)[0].text


def test_markers_on_another_clock_are_refused_as_such(tmp_path):
    raw = make_raw()
    eeg = eeg_stream(raw, stamps=raw.times + 1.7e9)
    with pytest.raises(InputError, match="different clocks"):
        read(save_streams(tmp_path / "a.xdf", marker_stream(raw), eeg))


def test_streams_of_one_name_are_chosen_by_number(tmp_path):
    raw = make_raw()
    streams = eeg_stream(make_raw(1)), eeg_stream(raw), marker_stream(raw)
    assert_same_trials(read(save_streams(tmp_path / "a.xdf", *streams), stream=2), raw)


@pytest.mark.parametrize(("labels", "warned"), [(None, True), ([0, 1] * 12, False)])
def test_labels_held_until_the_next_warn_of_repeats_that_cannot_be_seen(tmp_path, labels, warned):
    raw = make_raw(labels=labels)
    table = muse_table(raw).assign(Marker=codes_of(raw, 4 * 128))
    person = read(save_table(table, tmp_path / "a.csv"), classes=["1", "2"])
    assert bool(notes_of(person, Kind.LOST_TRIALS)) == warned == (len(person.trials) < 24)


def test_a_class_by_another_name_in_one_run_is_a_warning():
    other = make_raw(1)
    other.annotations.rename({"left": "LH"})
    (note,) = notes_of(read(make_raw(), other), Kind.MISTYPED_LABELS)
    assert (note.names, note.count) == (("LH",), 12)


def test_epochs_sorted_by_class_return_to_their_order():
    epochs = cut(make_raw())
    trials = read(epochs[np.argsort(epochs.events[:, 2])]).trials
    np.testing.assert_array_equal(trials.y, epochs.events[:, 2] - 1)
    np.testing.assert_array_equal(trials.X, read(epochs).trials.X)


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize("span", [(-1, 2.5), (0, 3), (-0.25, 0.75)])
def test_a_table_of_epochs_is_cut_at_each_ones_time_zero(tmp_path, span, numbered):
    epochs = cut(make_raw(), *span)
    table = epochs.to_data_frame().drop(columns=[] if numbered else "epoch")
    trials = read(save_table(table, tmp_path / "a.csv"), band=None, window=(0, 0.75)).trials
    np.testing.assert_array_equal(trials.y, epochs.events[:, 2] - 1)
    expected = epochs.crop(0, 0.75).get_data(units="uV")
    np.testing.assert_allclose(np.diff(trials.X), np.diff(expected), atol=1e-3)
