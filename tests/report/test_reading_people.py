"""Nobody and nothing vanishes: each person, file, task and event is used, or listed with why."""

import argparse
from datetime import UTC, datetime

import mne
import numpy as np
import pandas as pd
import pytest

from helpers.report.reading import limits, signal
from helpers.report.reading.notes import Kind
from helpers.report.reading.options import OPTION_NAMES, ReadOptions, add_arguments
from helpers.report.reading.refusal import InputError
from helpers.report.reading.study import open_study

from .recordings import (
    CHANNELS,
    CLASSES,
    assert_same_trials,
    codes_of,
    cues_of,
    cut,
    make_raw,
    muse_table,
    notes_of,
    read,
    read_people,
    read_study,
    save,
    save_edf,
    save_table,
    signals_of,
)


def bids(root, *names, raws=None):
    """A data set with a file of four trials for each of `names`, such as ``sub-01_task-mi``."""
    paths = []
    for seed, name in enumerate(names):
        folders = [part for part in name.split("_") if part.startswith(("sub-", "ses-"))]
        raw = (raws or {}).get(name) or make_raw(seed, 4)
        paths.append(save(raw, root.joinpath(*folders, "eeg", f"{name}_eeg.fif")))
    (root / "dataset_description.json").write_text("{}")
    return paths


def renamed(raw):
    raw.annotations.rename({"left": "L", "right": "R"})
    return raw


def on_day(day, seed, hour=10):
    return make_raw(seed, 4).set_meas_date(datetime(2024, 5, day, hour, tzinfo=UTC))


def test_bids_as_mne_bids_writes_it(tmp_path):
    import mne_bids

    runs = [("01", "a", 2), ("01", "a", 10), ("01", "b", 1), ("02", "a", 1)]
    for seed, (subject, session, run) in enumerate(runs):
        raw = mne.io.read_raw(save(make_raw(seed, 4), tmp_path / f"{seed}.edf"), verbose="error")
        raw.info["bads"] = ["F8"] * (subject == "02")
        path = mne_bids.BIDSPath(subject, session, "mi", run=run, root=tmp_path / "bids")
        mne_bids.write_raw_bids(raw, path, event_id={"left": 1, "right": 2}, verbose="error")
    people = read_people(tmp_path / "bids")
    metadata = people["01"].trials.metadata[::4]
    assert (
        list(zip(metadata["subject"], metadata["session"], metadata["run"], strict=True))
        == runs[:3]
    )
    assert_same_trials(people["02"], make_raw(3, 4).pick(CHANNELS[:4]))
    assert list(read_people(tmp_path / "bids" / "sub-02")) == ["02"]
    assert_same_trials(
        read(tmp_path / "bids" / "sub-02", classes=[1, 2]), make_raw(3, 4).pick(CHANNELS[:4])
    )


def test_tasks_are_not_pooled_unasked(tmp_path):
    bids(tmp_path, "sub-01_task-imagined", "sub-01_task-moved")
    with pytest.raises(InputError, match="several tasks: imagined, moved. Choose one with --task"):
        read(tmp_path)
    study, people = read_study(tmp_path, task="moved")
    assert_same_trials(people["01"], make_raw(1, 4))
    assert notes_of(study, Kind.NOT_CHOSEN)[0].names == ("sub-01_task-imagined_eeg.fif",)
    assert read(tmp_path, task=["imagined", "moved"]).trials.groups().max() == 1
    with pytest.raises(InputError, match="--task names 'move'; the tasks are: imagined, moved"):
        read(tmp_path, task="move")


def test_acquisitions_are_not_pooled_unasked(tmp_path):
    bids(tmp_path, "sub-01_task-mi_acq-dry", "sub-01_task-mi_acq-wet")
    for task in ((), "mi"):
        with pytest.raises(InputError, match="mi_acq-dry, mi_acq-wet"):
            read(tmp_path, task=task)
    assert_same_trials(read(tmp_path, task="mi_acq-wet"), make_raw(1, 4))


def test_a_task_without_the_classes_needs_no_choice(tmp_path):
    rest = {"sub-01_task-rest": renamed(make_raw(9, 4))}
    bids(tmp_path, "sub-01_task-mi", *rest, raws=rest)
    study, people = read_study(tmp_path)
    assert len(people["01"].trials) == 4
    assert [(note.kind, note.warns) for note in study.notes] == [(Kind.NOT_CHOSEN, False)]


def test_runs_can_be_left_out(tmp_path):
    bids(tmp_path, "sub-01_task-mi_run-00", "sub-01_task-mi_run-01", "sub-01_task-mi_run-10")
    study, people = read_study(tmp_path, exclude_runs=[0])
    assert people["01"].trials.metadata["run"].unique().tolist() == [1, 10]
    assert "run-00" in notes_of(study, Kind.NOT_CHOSEN)[0].text
    with pytest.raises(InputError, match="--exclude-runs names '5'; the runs are: 00, 01, 10"):
        read(tmp_path, exclude_runs=5)


def test_everyone_who_is_left_out_is_listed_with_the_reason(tmp_path):
    names = [f"sub-0{k}_task-mi_run-1" for k in range(1, 6)] + ["sub-01_task-mi_run-2"]
    raws = {
        names[1]: renamed(make_raw(1, 4)),
        names[3]: make_raw(3, 4, names=["C3", "ECG"]),
        names[5]: renamed(make_raw(5, 4)),
    }
    paths = bids(tmp_path, *names, "sub-06_task-rest", raws=raws)
    paths[2].write_bytes(paths[2].read_bytes()[:20_000])
    (tmp_path / "participants.tsv").write_text("participant_id\nsub-01\nsub-07\n")
    study, people = read_study(tmp_path, task="mi")
    assert list(people) == ["01", "05"]
    why = {note.subject: note.text for note in notes_of(study, Kind.PERSON_LEFT_OUT)}
    causes = {"02": "'L' (2)", "03": "truncated", "04": "1 usable", "06": "tasks", "07": "no EEG"}
    assert why.keys() == causes.keys() and all(causes[k] in why[k] for k in causes)
    (file,) = notes_of(study, Kind.FILE_LEFT_OUT)
    assert file.warns and file.names == ("sub-01_task-mi_run-2_eeg.fif",)


@pytest.mark.parametrize("by", ["scans", "sessions", "headers"])
def test_days_go_by_their_dates(tmp_path, by):
    days = {"post": 20, "pre": 3}
    raws = {f"sub-01_ses-{name}_task-mi": on_day(day, day) for name, day in days.items()}
    bids(tmp_path, *raws, raws=raws if by == "headers" else None)
    dates = {name: f"2024-05-{day:02}T10:00:00" for name, day in days.items()}
    for name, date in dates.items() if by == "scans" else ():
        row = f"eeg/sub-01_ses-{name}_task-mi_eeg.fif\t{date}"
        (tmp_path / f"sub-01/ses-{name}/sub-01_ses-{name}_scans.tsv").write_text(
            f"filename\tacq_time\n{row}\n"
        )
    if by == "sessions":
        rows = "".join(f"ses-{name}\t{date}\n" for name, date in dates.items())
        (tmp_path / "sub-01/sub-01_sessions.tsv").write_text(f"session_id\tacq_time\n{rows}")
    assert read(tmp_path).trials.metadata["session"].unique().tolist() == ["pre", "post"]


def test_days_without_dates_say_their_order(tmp_path):
    bids(tmp_path, "sub-01_ses-10_task-mi", "sub-01_ses-9_task-mi")
    assert notes_of(read(tmp_path), Kind.DAYS)[0].text.endswith("in this order: 9, 10.")


def test_files_of_different_days_are_days():
    person = read(on_day(9, 0), on_day(4, 1, hour=23), on_day(5, 2, hour=0))
    metadata = person.trials.metadata[::4]
    assert list(zip(metadata["session"], metadata["run"], strict=True)) == [(1, 1), (1, 2), (2, 1)]
    assert_same_trials(person.trials[8:], make_raw(0, 4))


def test_with_sessions_each_file_is_a_day():
    trials = read(on_day(4, 0), on_day(4, 1, hour=9), sessions=True).trials
    assert trials.metadata["session"].tolist() == [1] * 4 + [2] * 4
    assert_same_trials(trials[:4], make_raw(0, 4))


def test_events_tsv_replaces_the_trigger_channel_but_not_the_files_bad_spans(tmp_path):
    raw = make_raw()
    path = tmp_path / "sub-01/eeg/sub-01_task-mi_eeg.edf"
    path.parent.mkdir(parents=True)
    signals = signals_of(raw) | {"Trigger": np.roll(codes_of(raw), 40)}
    save_edf(path, signals, np.arange(98), [(7, "BAD_blink"), (11, "boundary")])
    (tmp_path / "dataset_description.json").write_text("{}")
    rows = [(onset, 0, 1 + CLASSES.index(name)) for onset, name in cues_of(raw)]
    table = pd.DataFrame([*rows, (13.5, 1, "BAD_move")], columns=["onset", "duration", "value"])
    save_table(table, tmp_path / "task-mi_events.tsv", sep="\t")  # inherited from the top folder
    onsets = read(tmp_path, classes=[1, 2]).trials.metadata["onset"]
    assert onsets.tolist() == [onset for onset in raw.annotations.onset if onset not in (6, 10, 14)]


def test_channels_tsv_gives_kinds_and_the_unit_that_the_file_lacks(tmp_path):
    raw = make_raw(names=["1", "2", "3", "4"])
    path = tmp_path / "sub-01/eeg/sub-01_task-mi_eeg.edf"
    path.parent.mkdir(parents=True)
    save_edf(path, signals_of(raw), np.arange(98), cues_of(raw), unit="")
    (tmp_path / "dataset_description.json").write_text("{}")
    rows = "name\ttype\tunits\n1\tEEG\tMicrov\n2\tEEG\tMicrov\n3\tHEOG\tuV\n4\tMISC\tn/a\n"
    path.with_name("sub-01_task-mi_channels.tsv").write_text(rows)
    person = read(tmp_path)
    assert_same_trials(person, raw.pick(["1", "2"]))
    assert {note.kind for note in person.notes} == {Kind.DROPPED_CHANNELS}
    assert person.eog.ch_names == ["3"]


def test_people_are_named_without_bids(tmp_path):
    names = ["ann/mon/run1.edf", "ann/tue/run1.edf", "bo/mon/run1.edf", "stray.bdf"]
    paths = [save(make_raw(seed, 4), tmp_path / name) for seed, name in enumerate(names)]
    study, people = read_study(tmp_path, people="{person}/{day}/*.edf")
    assert list(people) == ["ann", "bo"]
    assert people["ann"].trials.metadata["session"].unique().tolist() == ["mon", "tue"]
    assert people["ann"].sources["Source"].tolist() == names[:2]
    assert notes_of(study, Kind.FILE_LEFT_OUT)[0].names == ("stray.bdf",)
    assert list(read_people(*paths, people=["x", "y", "x", "y"])) == ["x", "y"]
    with pytest.raises(InputError, match="got 2 names for 4"):
        read_people(*paths, people=["x", "y"])


def test_mistyped_labels_are_a_warning_and_other_events_are_not():
    raw = make_raw()
    others = ["lfet", "rigth", "righ", "rest", "left_end", "Left ", "T0"]
    raw.annotations.append(np.arange(7) * 4 + 3.5, 0, others)
    person = read(raw)
    (slips,), (unused,) = (
        notes_of(person, Kind.MISTYPED_LABELS),
        notes_of(person, Kind.UNUSED_EVENTS),
    )
    assert slips.warns and set(slips.names) == {"lfet", "rigth", "righ"}
    assert not unused.warns and set(unused.names) == {"rest", "left_end", "T0"}
    assert len(person.trials) == 25


def test_a_class_may_be_called_like_a_bad_span():
    raw = make_raw()
    raw.annotations.rename({"left": "bad", "right": "edge"})
    assert len(read(raw, classes=["bad", "edge"]).trials) == 24


def test_epochs_that_mne_dropped_are_counted():
    epochs = cut(make_raw(), -1, 3.5).drop([0, 5], reason="blink", verbose="error")
    assert [note.count for note in notes_of(read(epochs), Kind.LOST_TRIALS)] == [2]


def test_the_command_line_offers_the_options():
    add_arguments(parser := argparse.ArgumentParser())
    typed = parser.parse_args(
        ["--classes", "1", "2", "--exclude-runs", "0", "--band", "1", "20", "--unit", "uv"]
    )
    assert ReadOptions(**vars(typed)) == ReadOptions([1, 2], (1, 20), exclude_runs=0, unit="uV")
    offered = {action.dest for action in parser._actions} - {"help"}
    assert set(OPTION_NAMES) - offered == {"default_window", "context", "min_rate"}


@pytest.mark.parametrize(
    "options",
    [
        {"sfreq": 1e9},
        {"sfreq": float("nan")},
        {"band": (8, 8.0000001)},
        {"band": (8, float("inf"))},
        {"window": (0, 1e9)},
        {"classes": range(800)},
        {"classes": "left"},
        {"unit": "furlongs"},
        {"encoding": "klingon"},
    ],
    ids=str,
)
def test_options_are_checked_before_any_file(options):
    with pytest.raises(InputError, match=next(iter(options))):
        ReadOptions(**options)


def crowded(n_events, name="left"):
    raw = make_raw(n_trials=4)
    raw.annotations.append(np.linspace(0, 17, n_events), 0, name)
    return raw


@pytest.mark.parametrize(
    ("data", "what"),
    [
        (lambda: [make_raw(n_trials=2, names=[f"EEG {k}" for k in range(300)])], "EEG channels"),
        (lambda: [make_raw(n_trials=2, names=[f"EEG {k}" for k in range(1024)])], "channels"),
        (lambda: [crowded(600)] * 30, "trials"),
        (lambda: [crowded(limits.MAX_EVENTS, "tick")], "events"),
        (lambda: [make_raw(n_trials=2)] * (limits.MAX_FILES_A_PERSON + 1), "files"),
        (lambda: [make_raw(n_trials=2)] * (limits.MAX_FILES + 1), "files"),
        (lambda: [make_raw(n_trials=2, sfreq=10.0)], "sampling rate"),
    ],
)
def test_limits_are_checked_before_a_sample_is_read(monkeypatch, data, what):
    monkeypatch.setattr(mne.io.BaseRaw, "get_data", None)
    with pytest.raises(InputError, match=f"{what}.* limit"):
        open_study(data(), ReadOptions(CLASSES))


@pytest.mark.parametrize(("most", "what"), [(500, "covariance"), (50_000, "in trials")])
def test_sizes_are_checked_before_a_sample_is_read(monkeypatch, most, what):
    monkeypatch.setattr(limits, "MAX_VALUES", most)
    monkeypatch.setattr(signal, "read_stretch", None)
    with pytest.raises(InputError, match=f"{what} are above the size limit"):
        read(make_raw())


def test_a_table_of_too_many_columns_is_refused_by_its_first_lines(tmp_path, monkeypatch):
    table = muse_table(make_raw(n_trials=1, names=[f"EEG {k}" for k in range(300)]))
    path = save_table(table[:20], tmp_path / "a.csv")
    monkeypatch.setattr(pd, "read_csv", None)
    with pytest.raises(InputError, match="300 EEG channels are above"):
        read(path)


def test_the_date_that_edf_writes_for_none_is_no_day(tmp_path):
    paths = [
        save(raw, tmp_path / f"{k}.edf") for k, raw in enumerate([on_day(1, 0), make_raw(1, 4)])
    ]
    assert read(*paths).trials.metadata["session"].unique().tolist() == [1]
    assert notes_of(read(*paths, on_day(9, 2)), Kind.UNDATED)[0].warns


def test_bids_runs_on_other_dates_are_other_days(tmp_path):
    raws = {"sub-01_task-mi_run-1": on_day(5, 0), "sub-01_task-mi_run-2": on_day(1, 1)}
    bids(tmp_path, *raws, raws=raws)
    metadata = read(tmp_path).trials.metadata[["session", "run"]]
    assert metadata.drop_duplicates().to_numpy().tolist() == [[1, 2], [2, 1]]


def test_days_that_neither_dates_nor_numbers_order_are_a_warning(tmp_path):
    bids(tmp_path, "sub-01_ses-pre_task-mi", "sub-01_ses-post_task-mi")
    assert "post, pre" in notes_of(read(tmp_path), Kind.UNDATED)[0].text


def test_sidecars_of_another_recording_are_warnings(tmp_path):
    bids(tmp_path, "sub-01_task-mi")
    (tmp_path / "task-mi_eeg.json").write_text('{"SamplingFrequency": 256}')
    (tmp_path / "task-mi_channels.tsv").write_text("name\ttype\nC3\tEEG\nC4\tEEG\nX\tECG\n")
    person = read(tmp_path)
    assert "says 256 Hz" in notes_of(person, Kind.CLOCK)[0].text
    assert notes_of(person, Kind.UNKNOWN_CHANNELS)[0].names == ("Cz", "F7", "F8")


def test_one_recording_under_two_names_counts_once():
    study, people = read_study(make_raw(0), make_raw(1), make_raw(0), people=["a", "b", "c"])
    assert list(people) == ["a", "b"] and "repeat those of a" in study.notes[0].text


def test_loud_mains_do_not_make_recordings_copies():
    hum = 3e-3 * np.sin(2 * np.pi * 50 * make_raw().times)
    raws = [make_raw(seed).apply_function(lambda channel: channel + hum) for seed in range(4)]
    people = read_people(*raws, people=list("aabb"), band=None)
    assert [len(person.trials) for person in people.values()] == [48, 48]


def test_a_star_that_no_shell_has_expanded(tmp_path):
    for run in (10, 2):
        save(make_raw(run, 4), tmp_path / f"run{run}.edf")
    assert read(tmp_path / "run*.edf").sources["Source"].tolist() == ["run2.edf", "run10.edf"]


def test_slips_in_the_arguments_are_named(tmp_path):
    with pytest.raises(InputError, match="people="):
        open_study({"ann": make_raw()}, ReadOptions(CLASSES))
    with pytest.raises(InputError, match="two numbers"):
        ReadOptions(band=(8, None))
    with pytest.raises(InputError, match="needs {person}"):
        read(make_raw(), people="{subject}/*.edf")
