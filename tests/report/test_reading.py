"""Every format gives the trials that MNE itself would cut, or is refused with the true cause."""

import os
import shutil
import sys

import mne
import numpy as np
import pytest
from scipy.io import savemat
from scipy.signal import resample_poly

import helpers
from helpers.report.reading import signal, study
from helpers.report.reading.files import File
from helpers.report.reading.notes import Kind
from helpers.report.reading.options import ReadOptions
from helpers.report.reading.refusal import InputError

from .recordings import (
    CHANNELS,
    CLASSES,
    assert_same_trials,
    changed,
    codes_of,
    cues_of,
    cut,
    eeg_stream,
    make_raw,
    marker_stream,
    notes_of,
    read,
    save,
    save_edf,
    save_gdf,
    save_streams,
    save_xdf,
    signals_of,
    stream,
)

SECONDS = np.arange(98)  # the records of `make_raw()`


@pytest.mark.parametrize("name", ["a_raw.fif", "a.edf", "a.bdf", "a.vhdr", "a.set"])
def test_formats_match_mne(tmp_path, name):
    person = read(save(make_raw(), tmp_path / name))
    assert_same_trials(person, make_raw())
    assert (person.trials.band, person.trials.pace) == ((8, 32), 4)
    assert {note.kind for note in person.notes} <= {Kind.RENAMED_EVENTS}


@pytest.mark.parametrize("name", ["a.edf", "a.bdf"])
def test_edf_samples_are_those_that_mne_reads(tmp_path, name):
    path = save(changed(make_raw(), lambda data: np.add(data, 3e-4, out=data)), tmp_path / name)
    recording = File(path, name).open(ReadOptions(CLASSES))
    expected = mne.io.read_raw(path, verbose="error").get_data([3, 0], 100, 999, units="uV")
    np.testing.assert_allclose(recording.read([3, 0], 100, 999), expected, rtol=1e-9)


def test_fif_whose_first_sample_is_not_zero(tmp_path):
    raw = make_raw().crop(3, None)
    assert_same_trials(read(save(raw, tmp_path / "a_raw.fif")), raw)


def test_epochs_file(tmp_path):
    cut(make_raw(), -1, 3.5).save(tmp_path / "a-epo.fif", verbose="error")
    assert_same_trials(read(tmp_path / "a-epo.fif"), make_raw())


def test_eeglab_epochs(tmp_path):
    cut(make_raw(), -1, 3.5).export(tmp_path / "a.set", verbose="error")
    assert_same_trials(read(tmp_path / "a.set"), make_raw())


def test_short_epochs_narrow_the_default_window_but_not_a_chosen_one():
    epochs = cut(make_raw(), -0.5, 1)
    assert read(epochs).trials.times[[0, -1]].tolist() == [0, 1]
    with pytest.raises(InputError, match="--window"):
        read(epochs, window=(0, 2))


def test_the_context_ends_at_the_next_cue_and_says_where_it_is_sound():
    raw = make_raw(n_trials=6).crop(1, 25.5)
    person = read(raw, context=(-1.5, 6))
    assert person.wide.times[[0, -1]].tolist() == [-1.5, 4]
    assert person.trials.metadata["lead"].tolist() == [False] + [True] * 5
    assert person.trials.metadata["tail"].tolist() == [True] * 5 + [False]
    difference = person.wide.X[1:5] - cut(raw, -1.5, 4).get_data(units="uV")
    assert np.ptp(difference, axis=(0, 2)).max() < 1e-3  # each channel's offset


@pytest.mark.parametrize(
    ("file", "name", "kind", "scale"),
    [
        ("a_raw.fif", "STI 014", "stim", 1),
        ("a.edf", "Marker", "eeg", 1e-6),
        ("a.bdf", "Trigger", "eeg", 1e-6),
    ],
)
def test_trigger_channel_gives_events_and_is_not_decoded(tmp_path, file, name, kind, scale):
    raw = make_raw()
    data = np.vstack([raw.get_data(), codes_of(raw, width=9) * scale])
    info = mne.create_info([*CHANNELS, name], 128.0, ["eeg"] * 5 + [kind])
    path = save(mne.io.RawArray(data, info, verbose=False), tmp_path / file)
    assert_same_trials(read(path, classes=["1", "2"]), raw)


def test_biosemi_status_hides_the_amplifiers_state(tmp_path):
    raw = make_raw()
    status = codes_of(raw, 9) + 0x100000 * (np.arange(raw.n_times) // 1000 % 2)
    path = save_edf(tmp_path / "a.bdf", signals_of(raw) | {"Status": status}, SECONDS)
    person = read(path, classes=[1, 2])
    assert_same_trials(person, raw)
    assert not notes_of(person, Kind.UNUSED_EVENTS)


@pytest.mark.parametrize("marker", ["MarkerValueInt", "MARKER"])
def test_emotiv_export(tmp_path, marker):
    raw, rng = make_raw(), np.random.default_rng(0)
    marked = codes_of(raw) > 0
    extras = {
        "COUNTER": np.arange(raw.n_times) % 128,
        "RAW_CQ": rng.integers(400, 600, raw.n_times),
        "CQ_T7": rng.normal(0, 10, raw.n_times),
        "MarkerIndex": np.cumsum(marked) * marked,  # which has an 8 and a 9 of its own
        "MarkerType": marked.astype(int),
        marker: (codes_of(raw) + 7) * marked,
    }
    path = save_edf(tmp_path / "a.edf", signals_of(raw) | extras, SECONDS)
    assert_same_trials(read(path, classes=[8, 9]), raw)


def test_two_sources_that_disagree_on_a_class_are_not_mixed(tmp_path):
    raw = make_raw()
    triggers = {"Trigger": codes_of(raw), "Event": np.roll(codes_of(raw), 100)}
    path = save_edf(tmp_path / "a.edf", signals_of(raw) | triggers, SECONDS)
    with pytest.raises(InputError, match="both hold the event '1'.*--event-column"):
        read(path, classes=[1, 2])
    assert_same_trials(read(path, classes=[1, 2], event_column="trigger"), raw)


def test_brainvision_responses_do_not_pass_for_stimuli():
    raw = make_raw()
    raw.annotations.append(raw.annotations.onset + 0.5, 0, "Response/left")
    raw.annotations.rename({name: f"Stimulus/{name}" for name in CLASSES})
    with pytest.raises(InputError, match="Response and Stimulus both hold"):
        read(raw)
    assert_same_trials(read(raw, event_column="Stimulus"), make_raw())


def test_a_cue_that_two_sources_record_counts_once(tmp_path):
    raw = make_raw()
    cues = [(onset + 0.02, 1 + CLASSES.index(name)) for onset, name in cues_of(raw)]
    path = save_edf(tmp_path / "a.edf", signals_of(raw) | {"TRIG": codes_of(raw)}, SECONDS, cues)
    assert len(read(path, classes=[1, 2]).trials) == 24


def test_latin1_in_an_edf_costs_no_trial_and_can_be_named(tmp_path):
    raw = make_raw()
    cues = [(0.5, "Gerät bereit"), *cues_of(raw)]
    path = save_edf(tmp_path / "a.edf", signals_of(raw), SECONDS, cues, encoding="latin-1")
    assert_same_trials(read(path), raw)
    with pytest.raises(InputError, match="--encoding latin-1"):
        read(path, classes=["left", "Gerät bereit"])
    assert len(read(path, classes=["left", "Gerät bereit"], encoding="latin-1").trials) == 13


@pytest.mark.parametrize("duration", [0, 4])
def test_graz_gdf_loses_its_rejected_trials_and_no_others(tmp_path, duration):
    raw = make_raw(names=["EEG:C3", "EEG:Cz", "EEG-C4", "EOG:ch01"])
    events = [(0, 32766, 0), (5, 1023, duration), (17, 1023, duration)]
    for onset, name in cues_of(raw):
        events += [(onset - 1, 768, 4), (onset, 769 + CLASSES.index(name), 1)]
    person = read(save_gdf(tmp_path / "a.gdf", raw, events), classes=[769, 770], exclude=["Cz"])
    raw.annotations.delete([1, 4])
    assert_same_trials(person, raw.pick(["EEG:C3", "EEG-C4"]))
    assert [note.count for note in notes_of(person, Kind.LOST_TRIALS)] == [2]
    assert person.eog.ch_names == ["EOG:ch01"]


def marker_streams(raw):
    onsets, codes = raw.annotations.onset, codes_of(raw)[codes_of(raw) > 0]
    three = np.c_[1.6e9 + onsets, codes, 1.6e9 + onsets + 0.01]
    names = ["MarkerTime", "MarkerValue", "CurrentTime"]
    return {
        "with clock times": stream("cues", "Markers", 0, onsets, three, names),
        "with unnamed clock times": stream("cues", "Markers", 0, onsets, three),
        "that declares a rate": stream("cues", "Markers", 100, onsets, codes),
        "continuous and typed EEG": stream("obci_eeg2", "EEG", 128, raw.times, codes_of(raw)),
    }


@pytest.mark.parametrize("form", marker_streams(make_raw(n_trials=2)))
def test_xdf_numeric_marker_stream(tmp_path, form):
    raw = make_raw(n_trials=8)
    path = save_streams(tmp_path / "a.xdf", eeg_stream(raw), marker_streams(raw)[form])
    person = read(path, classes=[1, 2])
    assert_same_trials(person, raw)
    assert not notes_of(person, Kind.UNUSED_EVENTS)


def test_xdf_with_two_eeg_streams_asks_which(tmp_path):
    raw = make_raw(n_trials=8)
    other = eeg_stream(make_raw(1, 8), name="second")
    path = save_streams(tmp_path / "a.xdf", other, eeg_stream(raw), marker_stream(raw))
    with pytest.raises(InputError, match="--stream. It has: 1 'second'"):
        read(path)
    person = read(path, stream="amp")
    assert_same_trials(person, raw)
    assert notes_of(person, Kind.DROPPED_CHANNELS)[0].names == ("second",)


def test_pieces_decimate_like_the_whole(monkeypatch):
    monkeypatch.setattr(signal, "PIECE_VALUES", 5000)
    raw = make_raw(n_trials=3, sfreq=1000.0)
    recording = File(raw, "a").open(ReadOptions())
    expected = resample_poly(raw.get_data(start=3), 1, 7, axis=1, padtype="edge")
    samples = signal.read_stretch(recording, [*range(5)], 3, raw.n_times, 7).samples
    assert np.ptp(samples - expected, axis=1).max() < 1e-9  # each channel's offset


def test_files_that_were_let_go_of_are_read_again(tmp_path, monkeypatch):
    paths = [save_xdf(make_raw(seed, 6), tmp_path / f"{seed}.xdf") for seed in range(3)]
    held = read(*paths).trials.X
    monkeypatch.setattr(study, "MAX_BYTES_HELD", 0)
    np.testing.assert_array_equal(read(*paths).trials.X, held)


@pytest.mark.parametrize(
    ("name", "victim"),
    [
        ("a.edf", "a.edf"),
        ("a.bdf", "a.bdf"),
        ("a_raw.fif", "a_raw.fif"),
        ("a.vhdr", "a.eeg"),
        ("a.set", "a.set"),
        ("a.xdf", "a.xdf"),
        ("a-epo.fif", "a-epo.fif"),
    ],
)
@pytest.mark.parametrize("share", [0.01, 0.7])
def test_truncated_files_are_refused(tmp_path, name, victim, share):
    if name == "a-epo.fif":
        cut(make_raw()).save(tmp_path / name, verbose="error")
    else:
        (save_xdf if name == "a.xdf" else save)(make_raw(), tmp_path / name)
    whole = (tmp_path / victim).read_bytes()
    (tmp_path / victim).write_bytes(whole[: int(len(whole) * share)])
    with pytest.raises(InputError, match="truncated"):
        read(tmp_path / name)


@pytest.mark.parametrize("companion", ["a.eeg", "a.vmrk"])
def test_missing_companion_is_named(tmp_path, companion):
    path = save(make_raw(), tmp_path / "a.vhdr")
    (tmp_path / companion).unlink()
    with pytest.raises(InputError, match=f"companion.*{companion}"):
        read(path)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("a.mat", "bare arrays.*Trials"),
        ("a.npz", "bare arrays.*Trials"),
        ("a.xlsx", "Save it as CSV"),
        ("a.edf.gz", "Unpack"),
        ("a.xyz", "Open it with MNE"),
        ("a.mff", "pip install mffpy"),
        ("a.cdt", "pip install curryreader"),
        ("a.cnt", "pip install antio"),
        ("a.xdf", "^Reading XDF needs pyxdf: pip install pyxdf$"),
    ],
)
def test_a_sound_file_is_never_called_damaged(tmp_path, monkeypatch, name, advice):
    for package in ("mffpy", "curryreader", "antio", "pyxdf"):
        monkeypatch.setitem(sys.modules, package, None)
    if name == "a.mat":
        savemat(tmp_path / name, {"X": np.ones((3, 100))})
    else:
        (tmp_path / name).write_bytes(b"RIFF and so on")
    with pytest.raises(InputError, match=advice) as refusal:
        read(tmp_path / name)
    assert "damaged" not in str(refusal.value)


def test_an_average_is_not_called_damaged(tmp_path):
    cut(make_raw()).average().save(tmp_path / "a-ave.fif")
    with pytest.raises(InputError, match="holds evoked data"):
        read(tmp_path / "a-ave.fif")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_file_name_that_is_not_utf8_can_be_written_out(tmp_path):
    path = save(make_raw(), tmp_path / "a.edf").rename(tmp_path / os.fsdecode(b"M\xfcller.edf"))
    person = read(path)
    assert (person.subject + person.sources.to_csv()).encode().count(b"ller") == 2


def test_the_same_recording_twice_is_refused_in_any_guise(tmp_path):
    path = save(make_raw(), tmp_path / "a_raw.fif")
    copy = shutil.copy(path, tmp_path / "b_raw.fif")
    for twin in (path, copy, save(make_raw().crop(40), tmp_path / "c.edf")):
        with pytest.raises(InputError, match="given twice"):
            read(path, twin)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"names": [*CHANNELS[:4], "Oz"]}, "channels differ: Raw 2 lacks F8"),
        ({"sfreq": 256.0}, "rates differ"),
    ],
)
def test_files_that_differ_are_refused(other, message):
    with pytest.raises(InputError, match=message):
        read(make_raw(), make_raw(1, **other))


@pytest.mark.parametrize("classes", [[], ["left"], ["left", "feet"]])
def test_events_are_listed_with_their_counts(classes):
    with pytest.raises(InputError, match=r"Events found: 'left' \(12\), 'right' \(12\)"):
        read(make_raw(), classes=classes)


def test_read_trials_reaches_evaluate_and_calibrate(tmp_path):
    from pyriemann.estimation import Covariances
    from pyriemann.tangentspace import TangentSpace
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    for seed, name in enumerate(["ann_1", "ann_2", "bo_1", "bo_2", "cy_1", "cy_2"]):
        save(make_raw(seed, 12), tmp_path / f"{name}.edf")
    trials = helpers.read_trials(tmp_path, CLASSES, people="{person}_*.edf")
    assert (trials.subjects, trials.band, trials.pace) == (["ann", "bo", "cy"], (8, 32), 4)
    assert_same_trials(trials[-12:], make_raw(5, 12))
    method = make_pipeline(Covariances("oas"), TangentSpace(), LogisticRegression())
    results = helpers.evaluate({"own": method}, trials, [5], progress=False)
    assert results["accuracy"].mean() > 0.9
    new, others = trials.person("cy"), trials[trials.metadata["subject"] != "cy"]
    decoder = helpers.calibrate(others, new[:12])
    assert np.mean(decoder.predict(new.X[12:]) == new.y[12:]) > 0.9


def test_read_trials_takes_raw_and_epochs_and_leaves_them_as_they_are():
    raw, epochs = make_raw(), cut(make_raw(), -1, 3.5)
    assert_same_trials(helpers.read_trials(raw, CLASSES), make_raw())
    assert_same_trials(helpers.read_trials(epochs), make_raw())
    np.testing.assert_array_equal(raw.get_data(), make_raw().get_data())
    np.testing.assert_array_equal(epochs.get_data(), cut(raw, -1, 3.5).get_data())


def test_filtered_trials_keep_their_people_and_are_not_filtered_twice():
    given = helpers.simulate(2, 2)
    for data in (given, given.to_epochs()):
        trials = helpers.read_trials(data, band=given.band)
        np.testing.assert_allclose(trials.X, given.X, atol=1e-4)
        assert trials.metadata[given.metadata.columns].equals(given.metadata)
        assert trials.simulated and trials.pace == given.pace


def test_read_trials_drops_nothing_silently(capsys):
    raw = make_raw(names=[*CHANNELS, "ECG"])
    raw.annotations.append(15, 0.5, "BAD_blink")
    flat = changed(make_raw(1, names=raw.ch_names), lambda data: data[1].fill(0))
    with pytest.warns(UserWarning) as caught:
        trials = helpers.read_trials([raw, flat], CLASSES, people=["ann", "bo"])
    assert [str(warning.message) for warning in caught] == [
        "Dropped Cz for everyone, since some people lack them.",
        "Subject ann: Dropped 1 trial of Raw 1: in a span marked bad.",
    ]
    assert "Dropped ECG: not EEG." in capsys.readouterr().out
    assert trials.X.shape == (47, 4, 385)
