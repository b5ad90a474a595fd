"""Only EEG is decoded, and a person's files share one unit."""

import numpy as np
import pytest

from helpers.data.channels import region
from helpers.report.reading.kinds import Role, role_of_name
from helpers.report.reading.notes import Kind
from helpers.report.reading.refusal import InputError

from .recordings import (
    CHANNELS,
    assert_same_trials,
    changed,
    codes_of,
    cues_of,
    cut,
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
    signals_of,
)

NAMES = {
    Role.EEG: "C3..|EEG C4-REF|cz|Iz|Fpz-Cz|TP10|EEG:C3|EEG-0|EEG 001|RAW_AF7|EEG.T7|FCC3h|T3|AFF1h",
    Role.UNKNOWN: "Ch 3|EXG3|EX1|EXG Channel 0|Channel 12|7|Sensor|X",
    Role.EOG: "EOG1|vEOG|EOG:ch01|EEG EOG-left|HEO",
    Role.TRIGGER: "STI 014|Status|Marker0|MarkerValueInt|MARKERVALUEINT|Event Id|label|TRIGGER",
    Role.OTHER: "EEG EKG1-REF|EMG chin|Right AUX|Accel X|GyroY|CQ_T7|RAW_CQ|EEG.RawCq|MarkerIndex|"
    "MARKERTYPE|MarkerTime|Event Date|Delta_TP9|POW.AF3.Theta|Battery Level|Validation Indicator",
}


@pytest.mark.parametrize("role", NAMES)
def test_what_a_name_says(role):
    names = NAMES[role].split("|")
    assert [name for name in names if role_of_name(name) is not role] == []


def test_every_site_of_the_standard_montage_is_eeg():
    import mne

    from helpers.data.channels import MONTAGE

    names = mne.channels.make_standard_montage(MONTAGE).ch_names
    assert [name for name in names if role_of_name(name) is not Role.EEG] == []


def test_unnamed_sensors_are_named_in_a_warning_until_the_user_says_which_are_eeg(tmp_path):
    raw = make_raw(n_trials=8)
    values = np.c_[raw.get_data().T * 1e6, np.arange(raw.n_times) % 256]
    eeg = eeg_stream(raw, kind="Data", labels=(), values=values)
    path = save_streams(tmp_path / "a.xdf", eeg, marker_stream(raw))
    (note,) = notes_of(read(path), Kind.UNKNOWN_CHANNELS)
    assert note.warns and note.names == ("Ch1", "Ch2", "Ch3", "Ch4", "Ch5")  # Ch6 counts
    person = read(path, eeg=["Ch[1-4]"])
    assert_same_trials(person, raw.pick(CHANNELS[:4]))
    assert not any(note.warns for note in person.notes)


def test_unknown_channels_beside_known_eeg_are_not_decoded(tmp_path):
    raw = make_raw(n_trials=8, names=["C3", "C4", "EX1", "EX2"])
    eeg = eeg_stream(raw, types=["EEG", "EEG", "EXG", "EXG"])
    path = save_streams(tmp_path / "a.xdf", eeg, marker_stream(raw))
    person = read(path)
    assert person.trials.ch_names == ["C3", "C4"]
    assert notes_of(person, Kind.UNKNOWN_CHANNELS)[0].names == ("EX1", "EX2")
    assert read(path, eog="EX*").eog.ch_names == ["EX1", "EX2"]


def test_openvibe_types_its_eeg_as_signal(tmp_path):
    raw = make_raw(n_trials=8)
    eeg = eeg_stream(raw, kind="signal", types=["signal"] * 5)
    assert_same_trials(read(save_streams(tmp_path / "a.xdf", eeg, marker_stream(raw))), raw)


def test_a_pattern_does_not_make_eeg_of_what_is_known_to_be_something_else():
    raw = make_raw(names=["Ch1", "Ch2", "Accel X", "AUX"])
    assert read(raw, eeg="*").trials.ch_names == ["Ch1", "Ch2"]
    assert read(raw, eeg=["Ch*", "aux"]).trials.ch_names == ["Ch1", "Ch2", "AUX"]


@pytest.mark.parametrize("option", ["eeg", "eog", "exclude"])
def test_a_channel_that_is_not_there_is_a_slip(option):
    with pytest.raises(InputError, match=f"--{option} names C5; the channels are C3"):
        read(make_raw(), **{option: ["C3", "C4", "C5"]})


@pytest.mark.parametrize("given", [lambda raw: raw, lambda raw: cut(raw, -1.5, 3)])
def test_eog_is_kept_apart(given):
    raw = make_raw(names=["C3", "EOG", "Cz", "C4"])
    person = read(given(raw))
    assert person.trials.ch_names == person.wide.ch_names == ["C3", "Cz", "C4"]
    expected = cut(raw, -1.5, 3).get_data(["EOG"], units="uV")
    assert np.ptp(person.eog.X - expected) < 1e-3


def test_biosemi_sockets_are_not_taken_for_places():
    names = [f"{bank}{number}" for bank in "ABCDEF" for number in range(1, 17)]
    person = read(make_raw(n_trials=4, names=names), exclude=["C3"])
    assert len(person.trials.ch_names) == 95 and not notes_of(person, Kind.UNKNOWN_CHANNELS)
    assert region(person.trials.ch_names, "motor") == region(person.trials.ch_names, "eyes") == []


def test_places_are_recognised_behind_a_makers_prefix():
    person = read(make_raw(names=["RAW_AF7", "EEG.F8", "C3-A2", "Fpz-Cz"]))
    assert person.trials.ch_names == ["AF7", "F8", "C3", "Fpz-Cz"]


def test_files_are_joined_by_channel_name():
    respelt = make_raw(1).reorder_channels(CHANNELS[::-1])
    respelt.rename_channels(lambda name: f"EEG {name.lower()}-REF")
    assert_same_trials(read(make_raw(), respelt).trials[24:], make_raw(1))


def test_faulty_channels_are_dropped_by_name():
    def spoil(data):
        data[1], data[2, 3000:], data[3] = 187e-3, np.nan, codes_of(make_raw(), 300) * 1e-5

    person = read(changed(make_raw(), spoil))
    assert (person.trials.ch_names, len(person.trials)) == (["C3", "F8"], 24)
    assert {note.names for note in person.notes} == {("Cz", "C4"), ("F7",)}


def scaled(raw, factor):
    return changed(raw, lambda data: np.multiply(data, factor, out=data))


@pytest.mark.parametrize("factor", [1e-6, 1e-3, 1e3, 1e6])
def test_a_wrong_unit_is_mended_for_all_files_and_named(factor):
    person = read(scaled(make_raw(), factor), scaled(make_raw(1), factor))
    assert_same_trials(person.trials[24:], make_raw(1))
    assert f"multiplied by {1 / factor:g}" in notes_of(person, Kind.UNIT)[0].text


def test_loud_mains_rescale_no_run():
    def hum(data):
        data += 2e-3 * np.sin(2 * np.pi * 50 * np.arange(data.shape[1]) / 128)

    person = read(make_raw(), changed(make_raw(1), hum))
    assert_same_trials(person.trials[24:], make_raw(1), atol=0.5)
    assert not person.notes


def edf_in(unit, seed, folder):
    raw = make_raw(seed)
    path = folder / f"{seed}.edf"
    return save_edf(path, signals_of(raw), np.arange(98), cues_of(raw), unit=unit)


def test_files_whose_units_differ_are_refused_until_the_user_names_one(tmp_path):
    paths = edf_in("uV", 0, tmp_path), edf_in("mV", 1, tmp_path)
    with pytest.raises(InputError, match="1.edf is over 100 times that in 0.edf.*--unit"):
        read(*paths)
    assert_same_trials(read(*paths, unit="µV").trials[24:], make_raw(1))


def test_the_users_unit_is_for_the_files_that_name_none(tmp_path):
    raw = make_raw(1)
    table = muse_table(raw).assign(Marker=np.take(["", "left", "right"], codes_of(raw)))
    table[CHANNELS] *= 1e-6
    paths = edf_in("uV", 0, tmp_path), save_table(table, tmp_path / "volts.csv")
    trials = read(*paths, unit="V").trials
    sizes = [trials[trials.groups() == k].X.std() for k in range(2)]
    np.testing.assert_allclose(sizes, read(raw).trials.X.std(), rtol=0.05)


def test_an_edf_that_names_no_unit_holds_microvolts(tmp_path):
    person = read(edf_in("", 0, tmp_path))
    assert_same_trials(person, make_raw())
    assert "taken for microvolts" in notes_of(person, Kind.UNIT)[0].text


def test_a_unit_that_the_user_gave_is_not_overruled(tmp_path):
    person = read(save(make_raw(), tmp_path / "a.edf"), unit="mV")
    assert_same_trials(person, scaled(make_raw(), 1000), atol=50)
    assert "implausible" in notes_of(person, Kind.UNIT)[0].text


@pytest.mark.parametrize(("where", "value"), [(np.s_[6000:], 0), (np.s_[::300], np.nan)])
def test_a_channel_that_fails_in_many_trials_goes_and_the_trials_stay(where, value):
    trials = read(changed(make_raw(), lambda data: data[1].__setitem__(where, value))).trials
    assert (trials.ch_names, len(trials)) == (["C3", "C4", "F7", "F8"], 24)


def test_a_raw_that_mne_has_filtered_keeps_its_band():
    person = read(make_raw().filter(10, 30, verbose=False))
    assert person.trials.band == person.wide.band == (10, 30)
    assert read(make_raw().filter(0.5, 40, verbose=False)).wide.band is None
    with pytest.raises(InputError, match="filtered to 1-7 Hz"):
        read(make_raw().filter(1, 7, verbose=False))
