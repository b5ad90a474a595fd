"""Tables of samples and of events read the same however they were saved, or ask."""

import numpy as np
import pandas as pd
import pytest

from helpers.report.reading.notes import Kind
from helpers.report.reading.refusal import InputError

from .recordings import (
    CHANNELS,
    assert_same_trials,
    codes_of,
    cues_of,
    make_raw,
    muse_table,
    notes_of,
    read,
    save_table,
)

RAW = make_raw(n_trials=6)
STYLES = {
    "plain": lambda table: table.to_csv(index=False),
    "tabs": lambda table: table.to_csv(index=False, sep="\t"),
    "spaces after commas": lambda table: table.to_csv(index=False).replace(",", ", "),
    "spaces around commas": lambda table: table.to_csv(index=False).replace(",", " , "),
    "decimal commas": lambda table: table.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": lambda table: table.to_csv(index=False, decimal=","),
    "all quoted": lambda table: table.to_csv(index=False, quoting=1),
    "capitals": lambda table: table.to_csv(index=False).upper(),
    "BOM and CRLF": lambda table: "\ufeff" + table.to_csv(index=False, lineterminator="\r\n"),
    "title": lambda table: "Pilot, day 1\n\n" + table.to_csv(index=False),
    "title of numbers": lambda table: "Date,2024,5,17\nTime,12:00\n" + table.to_csv(index=False),
    "empty rows": lambda table: table.to_csv(index=False).replace("\n", "\n\n,\n"),
    "rows of spaces": lambda table: table.to_csv(index=False).replace("\n", "\n  \n"),
    "trailing separator": lambda table: table.to_csv(index=False).replace("\n", ",\n"),
    "index column": lambda table: table.to_csv(),
    "columns reversed": lambda table: table.iloc[:, ::-1].to_csv(index=False),
}


def read_text(tmp_path, text, classes=(1, 2), **options):
    (tmp_path / "a.csv").write_bytes(text.encode(options.get("encoding", "utf-8")))
    return read(tmp_path / "a.csv", classes=classes, **options)


def read_with_events(tmp_path, text, **options):
    (tmp_path / "e.csv").write_bytes(text.encode())
    return read(RAW.copy().set_annotations(None), events=tmp_path / "e.csv", **options)


def events():
    return pd.DataFrame(cues_of(RAW), columns=["onset", "label"])


@pytest.mark.parametrize("style", STYLES)
def test_tables_of_samples_however_saved(tmp_path, style):
    trials = read_text(tmp_path, STYLES[style](muse_table(RAW))).trials
    assert len(trials.ch_names) == len(CHANNELS)
    assert_same_trials(trials.pick(CHANNELS), RAW)


@pytest.mark.parametrize("style", STYLES)
def test_tables_of_events_however_saved(tmp_path, style):
    person = read_with_events(tmp_path, STYLES[style](events()[::-1]))
    assert_same_trials(person, RAW)
    assert not any(note.warns for note in person.notes)


def test_other_encodings_are_named_by_the_user(tmp_path):
    text = "Müller\n" + muse_table(RAW).to_csv(index=False)
    assert_same_trials(read_text(tmp_path, text, encoding="utf-16"), RAW)
    with pytest.raises(InputError, match="not UTF-8 text.*--encoding"):
        read(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "stamps"),
    [
        ("Time (ms)", RAW.times * 1000),
        ("timestamp", np.round(1.6e12 + RAW.times * 1000)),
        ("TimeStamp", pd.Timestamp("2024-05-17 12:00") + pd.to_timedelta(RAW.times, "s")),
        ("time", (pd.Timestamp("23:59:50") + pd.to_timedelta(RAW.times, "s")).strftime("%X.%f")),
        ("time", np.where(np.arange(RAW.n_times) % 4 == 0, RAW.times, np.nan)),
    ],
)
def test_timestamps_in_any_form(tmp_path, name, stamps):
    table = muse_table(RAW).assign(timestamps=stamps).rename(columns={"timestamps": name})
    assert_same_trials(read_text(tmp_path, table.to_csv(index=False)), RAW)


def test_a_table_of_ten_rows_a_second_is_not_taken_for_milliseconds(tmp_path):
    table = muse_table(RAW).assign(timestamps=1.6e9 + np.arange(RAW.n_times) / 10)
    with pytest.raises(InputError, match="rate of 10 Hz is outside the limits"):
        read_text(tmp_path, table.to_csv(index=False))


def test_a_timestamp_that_counts_samples_asks_for_the_rate(tmp_path):
    text = muse_table(RAW).assign(timestamps=np.arange(RAW.n_times) + 1).to_csv(index=False)
    with pytest.raises(InputError, match="counts samples.*--sfreq"):
        read_text(tmp_path, text)
    assert_same_trials(read_text(tmp_path, text, sfreq=128), RAW)


@pytest.mark.parametrize(
    "header", ["time," + ",".join(f"{name} (mV)" for name in CHANNELS) + ",Marker", "units row"]
)
def test_units_in_the_header(tmp_path, header):
    table = muse_table(RAW).drop(columns="Right AUX")
    table[CHANNELS] /= 1000
    if header == "units row":
        header = ",".join(table.columns) + "\ns,mV,mV,mV,mV,mV,"
    person = read_text(tmp_path, f"{header}\n{table.to_csv(index=False, header=False)}")
    assert_same_trials(person, RAW)
    assert person.trials.ch_names == CHANNELS and not notes_of(person, Kind.UNIT)


@pytest.mark.parametrize("names", [CHANNELS, [f"Channel {k}" for k in range(1, 6)]])
def test_openvibe(tmp_path, names):
    table = muse_table(RAW)[CHANNELS].set_axis(names, axis=1)
    table.insert(0, "Epoch", np.arange(len(table)) // 32)
    table.insert(0, "Time:128Hz", RAW.times.round(4))
    table[["Event Id", "Event Date", "Event Duration"]] = ""
    for k, (onset, name) in enumerate(cues_of(RAW)):
        cells = [769 if name == "left" else 770, onset, 0]
        cells = (
            [f"{cell}:{other}" for cell, other in zip(cells, (33282, onset, 0), strict=True)]
            if k % 2
            else cells
        )
        table.iloc[round(onset * 128) - k, -3:] = list(map(str, cells))  # the date is what counts
    assert_same_trials(read_text(tmp_path, table.to_csv(index=False), classes=[769, 770]), RAW)


def openbci_table():
    table = muse_table(RAW)[CHANNELS].add(60_000)
    table.insert(0, "Sample Index", np.arange(len(table)) % 256)
    return table.rename(columns={name: f"EXG Channel {k}" for k, name in enumerate(CHANNELS)})


def test_openbci_gui_with_offsets_and_bursts(tmp_path):
    table = openbci_table()
    table["Accel Channel 0"] = np.random.default_rng(0).normal(size=len(table))
    table["Timestamp"] = 1.5e12 + RAW.times // 0.5 * 500
    table["Marker Channel"] = codes_of(RAW).astype(float)
    table["Timestamp (Formatted)"] = "12:00:53.329"
    title = "%OpenBCI Raw EXG Data\n%Number of channels = 5\n%Sample Rate = 128 Hz\n"
    assert_same_trials(read_text(tmp_path, title + table.to_csv(index=False)), RAW)


def test_older_openbci_gui_has_no_header(tmp_path):
    accelerometer = np.random.default_rng(0).normal(size=RAW.n_times)
    table = openbci_table().assign(a=accelerometer, b="12:00:53.329", c=1.6e12 + RAW.times // 1e-3)
    title = "%OpenBCI Raw EEG Data\n%Number of channels = 5\n%Sample Rate = 128.0 Hz\n"
    text = title + table.to_csv(index=False, header=False).replace(",", ", ")
    cues = save_table(events(), tmp_path / "e.csv")
    assert_same_trials(read_text(tmp_path, text, classes=["left", "right"], events=cues), RAW)


def test_brainflow_has_no_header_and_its_columns_can_be_named(tmp_path):
    table = openbci_table().assign(time=np.round(1.6e9 + RAW.times, 3), marker=codes_of(RAW))
    text = table.to_csv(index=False, header=False, sep="\t")
    person = read_text(tmp_path, text, sfreq=128)
    assert_same_trials(person, RAW)
    assert "--columns" in notes_of(person, Kind.UNKNOWN_CHANNELS)[0].text
    named = read_text(tmp_path, text, columns=["_", *CHANNELS[:4], "_", "time", "marker"])
    assert_same_trials(named, RAW.copy().pick(CHANNELS[:4]))
    assert named.trials.ch_names == CHANNELS[:4]
    with pytest.raises(InputError, match="line 2: 'x1' under 'Column 1' is not a number"):
        read_text(tmp_path, text.replace("\n", "\nx", 1))
    with pytest.raises(InputError, match="--columns has 5 names; a.csv has 8 columns"):
        read_text(tmp_path, text, columns=CHANNELS)


@pytest.mark.parametrize("late", [12, 700])
def test_muse_marker_column_that_starts_late_without_a_name(tmp_path, late):
    raw = RAW.copy()
    raw.annotations.delete(0)
    lines = muse_table(raw).to_csv(index=False).splitlines()
    lines[:late] = [line.rpartition(",")[0] for line in lines[:late]]
    person = read_text(tmp_path, "\n".join(lines))
    assert_same_trials(person, raw)
    assert not notes_of(person, Kind.UNUSED_EVENTS)


@pytest.mark.parametrize("width", [1, 384])
def test_zero_is_a_class_where_blanks_part_the_trials(tmp_path, width):
    labels = np.take(["", "0", "1"], codes_of(RAW, width))
    text = muse_table(RAW).assign(Marker=labels).to_csv(index=False)
    assert_same_trials(read_text(tmp_path, text, classes=[0, 1]), RAW)


def test_the_zeros_between_pulses_are_no_class(tmp_path):
    with pytest.raises(InputError, match="There is no event '0'"):
        read_text(tmp_path, muse_table(RAW).to_csv(index=False), classes=[0, 1])


def test_a_trial_column_parts_trials_of_one_label(tmp_path):
    trial = np.cumsum(codes_of(RAW) > 0)
    table = muse_table(RAW).assign(Marker=codes_of(RAW, 512), trial=trial)
    assert_same_trials(read_text(tmp_path, table.to_csv(index=False)), RAW)


def test_events_on_rows_of_their_own_take_no_time(tmp_path):
    samples = muse_table(RAW).drop(columns=["Marker", "Right AUX"])
    marks = pd.DataFrame({"timestamps": 1.5e9 + events()["onset"], "Elements": events()["label"]})
    table = pd.concat([marks, samples])[[*samples, "Elements"]]
    text = table.sort_values("timestamps", kind="stable").to_csv(index=False)
    assert_same_trials(read_text(tmp_path, text, classes=["left", "right"]), RAW)


def test_a_column_of_labels_with_any_name(tmp_path):
    table = muse_table(RAW).rename(columns={"Marker": "hand"})
    with pytest.raises(InputError, match="No events found.*--event-column"):
        read_text(tmp_path, table.to_csv(index=False))
    assert_same_trials(read_text(tmp_path, table.to_csv(index=False), event_column="Hand"), RAW)
    text = events().rename(columns={"label": "hand"}).to_csv(index=False)
    assert_same_trials(read_with_events(tmp_path, text, event_column="hand"), RAW)


def test_table_cut_in_mid_line_is_refused(tmp_path):
    with pytest.raises(InputError, match="truncated"):
        read_text(tmp_path, muse_table(RAW).to_csv(index=False)[:-30])


def test_row_names_without_a_header_cell_do_not_shift_the_columns(tmp_path):
    with pytest.raises(InputError, match="more cells than the header"):
        read_text(tmp_path, muse_table(RAW).to_csv(index_label=False))


@pytest.mark.parametrize("trial_type", ["n/a", "cue"])
def test_labels_come_from_the_column_that_has_the_classes(tmp_path, trial_type):
    table = events().assign(trial_type=trial_type, value=codes_of(RAW)[codes_of(RAW) > 0])
    text = table.drop(columns="label").to_csv(index=False, sep="\t")
    assert_same_trials(read_with_events(tmp_path, text, classes=[1, 2]), RAW)


@pytest.mark.parametrize(
    ("column", "scale", "shift"),
    [("onset_ms", 1000, 0), ("sample", 128, 0), ("timestamp", 1, 1.5e9)],
)
def test_onsets_in_other_units(tmp_path, column, scale, shift):
    table = pd.DataFrame({column: events()["onset"] * scale + shift, "label": events()["label"]})
    options = {"classes": ["left", "right"], "events": save_table(table, tmp_path / "e.csv")}
    assert_same_trials(read_text(tmp_path, muse_table(RAW).to_csv(index=False), **options), RAW)


def test_a_row_of_units_says_what_the_onsets_are_in(tmp_path):
    rows = (
        events().assign(onset=lambda table: table["onset"] * 1000).to_csv(index=False, header=False)
    )
    assert_same_trials(read_with_events(tmp_path, f"onset,label\nms,-\n{rows}"), RAW)


def test_negative_numbers_in_brackets_are_named(tmp_path):
    table = muse_table(RAW)
    table["C3"] = [f"({-value})" if value < 0 else value for value in table["C3"]]
    with pytest.raises(InputError, match="under 'C3' is not a number"):
        read_text(tmp_path, table.to_csv(index=False))


def test_rows_that_lack_an_onset_or_a_label_are_warned_of(tmp_path):
    person = read_with_events(tmp_path, events().to_csv(index=False) + ",left\n3.5,\n")
    assert [(note.warns, note.text[-7:]) for note in person.notes] == [
        (True, "line 8."),
        (True, "line 9."),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("onset\tlabel\n2\tleft\n1,250\tright\n", "line 3: '1,250' .* ambiguous"),
        ("onset,label\n2,left\n\nsoon,right\n", "line 4: 'soon' .* not a number"),
        ("onset,label\n2,5,left\n", "line 2, has more cells"),
        ("onset,label\n2000,left\n6000,right\n", "seconds"),
        ("onset_ms,label\n900,left\n6.250,right\n", "line 3: '6.250' .* ambiguous"),
        ("when,what\n2,left\n", "no header line with the columns 'onset'"),
        ("onset,label\n", "No events found"),
    ],
)
def test_unclear_tables_of_events_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_with_events(tmp_path, text)


def test_a_table_of_events_given_as_a_recording(tmp_path):
    with pytest.raises(InputError, match="give it with --events"):
        read_text(tmp_path, events().to_csv(index=False))


@pytest.mark.parametrize(("name", "unit"), [("Elapsed Time", 1), ("Time [msec]", 1e3), ("Zeit", 1)])
def test_a_clock_by_any_name_gives_the_rate_and_the_gaps(tmp_path, name, unit):
    raw = make_raw()
    table = muse_table(raw).assign(timestamps=raw.times * unit).drop(index=range(300, 400))
    path = save_table(table.rename(columns={"timestamps": name}), tmp_path / "a.csv")
    trials = read(path, classes=["1", "2"]).trials
    assert (trials.sfreq, len(trials)) == (128, 23)
    with pytest.raises(InputError, match="give 128 Hz"):
        read(path, classes=["1", "2"], sfreq=200)


def test_a_rate_that_changes_is_a_warning(tmp_path):
    raw = make_raw()
    table = muse_table(raw).assign(timestamps=raw.times + np.maximum(raw.times - 49, 0))
    person = read(save_table(table, tmp_path / "a.csv"), classes=["1", "2"])
    assert any(note.warns and "no steady rate" in note.text for note in person.notes)


def test_a_table_of_several_people_is_not_pooled_unasked(tmp_path):
    raw = make_raw()
    table = muse_table(raw).assign(subject_id=np.where(raw.times < 49, "ann", "bo"))
    path = save_table(table, tmp_path / "a.csv")
    with pytest.raises(InputError, match="'subject_id' takes several values"):
        read(path, classes=["1", "2"])
    assert len(read(path, classes=["1", "2"], exclude=["subject_id"]).trials) == 24


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (("1.5," * 50_000 + "\n") * 4, "transpose"),
        ("version https://git-lfs.github.com/spec/v1\n", "points to its content"),
        ("time,C3,C4\n" + "31/01/2024 10:00:00,1.5,2.5\n" * 20, "neither numbers nor ISO dates"),
    ],
    ids=["transposed", "pointer", "local dates"],
)
def test_a_sound_file_is_refused_for_its_true_cause(tmp_path, content, cause):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "a.csv")
