"""Small generated recordings, and writers for what MNE does not export."""

import struct
from pathlib import Path

import mne
import numpy as np
import pandas as pd

from helpers.report.reading.options import ReadOptions
from helpers.report.reading.study import open_study

CHANNELS = ["C3", "Cz", "C4", "F7", "F8"]
CLASSES = ["left", "right"]


def make_raw(seed=0, n_trials=24, sfreq=128.0, effect=1.5, names=CHANNELS, labels=None):
    """Noise of 10 µV with a cue every 4 s; the first channel is louder in 'right' trials."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n_trials) % 2) if labels is None else np.asarray(labels)
    onsets = 2.0 + 4 * np.arange(len(y))
    data = rng.normal(0, 10e-6, (len(names), round((4 * len(y) + 2) * sfreq)))
    for onset in onsets[y == 1]:
        data[0, round(onset * sfreq) : round((onset + 3) * sfreq)] *= effect
    raw = mne.io.RawArray(data, mne.create_info(list(names), sfreq, "eeg"), verbose=False)
    return raw.set_annotations(mne.Annotations(onsets, 0, np.take([*CLASSES, "feet"], y)))


def changed(raw, change):
    """A copy of `raw` whose samples `change` has altered in place."""
    data = raw.get_data()
    change(data)
    return mne.io.RawArray(data, raw.info, verbose=False).set_annotations(raw.annotations)


def codes_of(raw, width=1):
    """A trigger channel for the annotations: 1 for left, 2 for right."""
    codes = np.zeros(raw.n_times, int)
    for note in raw.annotations:
        start = round(note["onset"] * raw.info["sfreq"])
        codes[start : start + width] = 1 + CLASSES.index(note["description"])
    return codes


def cues_of(raw):
    return list(zip(raw.annotations.onset, raw.annotations.description, strict=True))


def signals_of(raw):
    return dict(zip(raw.ch_names, raw.get_data() * 1e6, strict=True))


def save(raw, path):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".fif":
        raw.save(path, verbose="error")
    else:
        mne.export.export_raw(path, raw, verbose="error")
    return path


def muse_table(raw):
    table = pd.DataFrame(raw.get_data().T * 1e6, columns=raw.ch_names).round(3)
    table.insert(0, "timestamps", np.round(1.5e9 + raw.times, 3))
    return table.assign(**{"Right AUX": 50.0 * codes_of(raw), "Marker": codes_of(raw)})


def save_table(table, path, **options):
    table.to_csv(path, index=False, **options)
    return path


def save_edf(path, signals, starts, cues=(), unit="uV", encoding="utf-8", date="01.01.20"):
    """EDF+ or BDF+ in records of a second, which begin at `starts`; each signal has its own rate.

    Signals of integers are stored as they are, and others in steps of 1/32.
    """
    width, kind = (3, "BDF") if path.suffix == ".bdf" else (2, "EDF")
    lists = [f"+{start:g}\x14\x14\x00" for start in starts]
    for onset, name in cues:
        lists[max(0, np.searchsorted(starts, onset) - 1)] += f"+{onset:.6f}\x14{name}\x14\x00"
    lists = [text.encode(encoding) for text in lists]
    room = max(map(len, lists))
    steps = [1 if values.dtype.kind == "i" else 1 / 32 for values in signals.values()]
    blocks = [
        np.round(values / step).astype("<i4").view("u1").reshape(-1, 4)[:, :width]
        for values, step in zip(signals.values(), steps, strict=True)
    ]
    blocks.append(np.frombuffer(b"".join(t.ljust(room * width, b"\x00") for t in lists), "u1"))
    blocks = [block.reshape(len(starts), -1) for block in blocks]
    n, continuity = len(blocks), "D" if np.any(np.diff(starts) > 1.0001) else "C"
    fields = [
        (8, ["\xffBIOSEMI" if width == 3 else "0"]),
        (80, ["X X X X", "Startdate X X X X"]),
        (8, [date, "10.00.00", 256 * (n + 1)]),
        (44, [f"{kind}+{continuity}"]),
        (8, [len(starts), 1]),
        (4, [n]),
        (16, [*signals, f"{kind} Annotations"]),
        (80, [""] * n),
        (8, [unit] * (n - 1) + [""]),
        *((8, [f"{end * step:g}" for step in [*steps, 1]]) for end in (-32000, 32000)),
        *((8, [end] * n) for end in (-32000, 32000)),
        (80, [""] * n),
        (8, [block.shape[1] // width for block in blocks]),
        (32, [""] * n),
    ]
    header = "".join(str(value).ljust(size) for size, values in fields for value in values)
    path.write_bytes(header.encode("latin-1") + np.hstack(blocks).tobytes())
    return path


def save_gdf(path, raw, events):
    """GDF 1.25 in one-second records, with `events` as (onset, code, duration)."""
    n, rate = len(raw.ch_names), int(raw.info["sfreq"])
    samples = np.round(raw.get_data() * 32e6).astype("<i2").reshape(n, -1, rate).swapaxes(0, 1)
    header = b"GDF 1.25" + b"X X".ljust(160) + b"2020010110000000"
    header += struct.pack("<q44xqIII", 256 * (n + 1), len(samples), 1, 1, n)
    header += b"".join(name.encode().ljust(16) for name in raw.ch_names)
    header += b" " * 80 * n + b"uV".ljust(8) * n
    for form, value in (("d", -1000), ("d", 1000), ("q", -32000), ("q", 32000)):
        header += struct.pack(f"<{form}", value) * n
    header += b" " * 80 * n + struct.pack("<I", rate) * n + struct.pack("<I", 3) * n + bytes(32 * n)
    onsets, codes, durations = np.array(events).T
    columns = [
        (onsets * rate + 1, "<u4"),
        (codes, "<u2"),
        (0 * codes, "<u2"),
        (durations * rate, "<u4"),
    ]
    table = b"\x03" + rate.to_bytes(3, "little") + struct.pack("<I", len(events))
    table += b"".join(values.astype(form).tobytes() for values, form in columns)
    path.write_bytes(header + samples.tobytes() + table)
    return path


def stream(name, kind, rate, stamps, values, labels=(), types=()):
    """An XDF stream as a function of its number. `values` has a row a sample."""
    values = np.asarray(values).reshape(len(stamps), -1)
    text = values.dtype.kind in "UTO"
    described = "".join(
        f"<channel><label>{label}</label><type>{own}</type></channel>"
        for label, own in zip(labels, types or [""] * len(labels), strict=True)
    )
    xml = (
        f"<info><name>{name}</name><type>{kind}</type><nominal_srate>{rate}</nominal_srate>"
        f"<channel_count>{values.shape[1]}</channel_count>"
        f"<channel_format>{'string' if text else 'double64'}</channel_format>"
        f"<desc><channels>{described}</channels></desc></info>"
    )
    rows = [
        struct.pack("<Bd", 8, 100 + stamp)
        + (bytes([1, len(row[0])]) + row[0].encode() if text else row.astype("<f8").tobytes())
        for stamp, row in zip(stamps, values, strict=True)
    ]

    def chunks(number):
        pieces = [rows[start : start + 1000] for start in range(0, len(rows), 1000)]
        return _chunk(2, struct.pack("<I", number) + xml.encode()) + b"".join(
            _chunk(3, struct.pack("<IBI", number, 4, len(piece)) + b"".join(piece))
            for piece in pieces
        )

    return chunks


def _chunk(tag, content):
    return struct.pack("<BIH", 4, len(content) + 2, tag) + content


def save_streams(path, *streams):
    chunks = b"".join(own(number) for number, own in enumerate(streams, start=1))
    path.write_bytes(b"XDF:" + _chunk(1, b"<info><version>1.0</version></info>") + chunks)
    return path


def eeg_stream(raw, **changes):
    usual = {"name": "amp", "kind": "EEG", "rate": raw.info["sfreq"], "labels": raw.ch_names}
    return stream(**{**usual, "stamps": raw.times, "values": raw.get_data().T * 1e6, **changes})


def marker_stream(raw, clock_rate=1.0):
    marks = raw.annotations
    return stream("cues", "Markers", 0, marks.onset * clock_rate, list(marks.description))


def save_xdf(raw, path, clock_rate=1.0):
    """An EEG stream and a marker stream, whose clock runs at `clock_rate` times the amplifier's."""
    eeg = eeg_stream(raw, stamps=raw.times * clock_rate)
    return save_streams(path, marker_stream(raw, clock_rate), eeg)


def read_study(*data, classes=CLASSES, **options):
    """The study, and its people by name."""
    study = open_study(data, ReadOptions(classes, **options))
    return study, {person.subject: person for person in study.people()}


def read_people(*data, **options):
    return read_study(*data, **options)[1]


def read(*data, **options):
    (person,) = read_people(*data, **options).values()
    return person


def cut(raw, tmin=0, tmax=3):
    codes = {"left": 1, "right": 2}
    events, _ = mne.events_from_annotations(raw, codes, verbose=False)
    return mne.Epochs(raw, events, codes, tmin, tmax, baseline=None, preload=True, verbose=False)


def assert_same_trials(person, raw, atol=0.05):
    """The person's trials are those that MNE filters and cuts from `raw`."""
    trials = getattr(person, "trials", person)
    expected = cut(raw.copy().filter(8, 32, method="iir", verbose=False))
    np.testing.assert_array_equal(trials.y, expected.events[:, 2] - 1)
    np.testing.assert_allclose(trials.X, expected.get_data(units="uV"), atol=atol)


def notes_of(holder, kind):
    return [note for note in holder.notes if note.kind is kind]
