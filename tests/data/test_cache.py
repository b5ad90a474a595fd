import errno
import subprocess
import sys

import numpy as np
import pytest

from helpers.data.cache import cached_arrays

WRITER = """
import os, numpy as np
from helpers.data.cache import cached_arrays
{}
for key in range(30):
    got = cached_arrays("kind", lambda key: dict(a=np.full(50_000, key)), key)
    assert (got["a"] == key).all()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EEG_CACHE", str(tmp_path / "mon café"))
    return tmp_path / "mon café"


def compute(value):
    return {"a": np.full(3, value), "b": np.zeros(2)}


def fetch(value):
    return cached_arrays("kind", compute, value)["a"][0]


def noise(*_):
    return {"a": np.random.default_rng().random(1)}


def test_a_result_is_kept_for_its_arguments_alone():
    arguments = [
        1,
        1.0,
        "1",
        np.ones(2),
        np.ones(2, int),
        np.ones((2, 1)),
        {1, 2},
        lambda: 1,
        lambda: 2,
    ]
    first, again = ([cached_arrays("kind", noise, a)["a"][0] for a in arguments] for _ in range(2))
    assert first == again and len(set(first)) == len(arguments)


def test_what_cannot_be_fingerprinted_is_not_cached(folder):
    unreadable = (k for k in range(3))
    assert len({cached_arrays("kind", noise, unreadable)["a"][0] for _ in range(2)}) == 2
    assert not folder.exists()


def test_no_damage_to_a_file_gives_a_wrong_result(folder):
    fetch(1)
    [path] = folder.rglob("*.npz")
    sound = path.read_bytes()
    for at in range(0, len(sound), 7):
        for damaged in (sound[:at], sound[:at] + bytes([sound[at] ^ 16]) + sound[at + 1 :]):
            path.write_bytes(damaged)
            got = cached_arrays("kind", compute, 1)
            assert {k: v.tolist() for k, v in got.items()} == {"a": [1, 1, 1], "b": [0, 0]}


def test_an_unwritable_cache_costs_only_time(folder):
    folder.touch()
    with pytest.warns(UserWarning, match="EEG_CACHE"):
        assert fetch(1) == 1


def test_a_full_disk_leaves_no_partial_file(folder, monkeypatch):
    def fill_up(path, **arrays):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savez", fill_up)
    with pytest.warns(UserWarning, match="No space left"):
        assert fetch(1) == 1
    assert list((folder / "kind").iterdir()) == []


def test_two_processes_fill_one_cache_after_a_third_was_killed_writing(folder):
    die = "np.savez = lambda path, **_: (path.write_bytes(b'half'), os._exit(9))"
    assert subprocess.run([sys.executable, "-c", WRITER.format(die)]).returncode == 9
    writers = [subprocess.Popen([sys.executable, "-c", WRITER.format("")]) for _ in range(2)]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(list(folder.glob("kind/*.npz"))) == 30
