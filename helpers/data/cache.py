"""The folder for derived files, which is safe to delete and never trusted blindly."""

import contextlib
import os
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from helpers.data.fingerprint import fingerprint

Arrays = dict[str, np.ndarray]


def cache_folder() -> Path:
    """``EEG_CACHE``, or else the user's cache folder."""
    return Path(
        os.environ.get("EEG_CACHE") or platformdirs.user_cache_dir("few-labels")
    ).expanduser()


@contextlib.contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only once it is written whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        scratch = Path(folder) / path.name
        yield scratch
        scratch.replace(path)


def cached_arrays(kind: str, function: Callable[..., Arrays], *arguments: Any) -> Arrays:
    """``function(*arguments)``, kept until the arguments or any code that it reaches change.

    A function that reads files must be given their checksums among its arguments.
    """
    key = fingerprint(function, *arguments)
    if (arrays := load_cached(kind, key)) is None:
        store(kind, key, arrays := function(*arguments))
    return arrays


def load_cached(kind: str, key: str | None) -> Arrays | None:
    """The arrays stored under a `fingerprint`, if they are there and sound. Nothing is unpickled."""
    # NumPy and zipfile report a damaged file through many kinds of exception.
    with contextlib.suppress(Exception), _path(kind, key).open("rb") as file:
        if zipfile.ZipFile(file).testzip() is None:
            file.seek(0)
            stored = dict(np.load(file, allow_pickle=False))
            if stored.pop("_contents").tolist() == [key, *stored]:
                return stored
    return None


def store(kind: str, key: str | None, arrays: Arrays) -> None:
    """Keep `arrays` under a `fingerprint`. Without one, nothing could vouch for them later."""
    if key is None:
        return
    try:
        with atomic_path(_path(kind, key)) as scratch:
            contents: dict[str, Any] = {"_contents": np.array([key, *arrays]), **arrays}
            np.savez(scratch, **contents)
    except OSError as error:
        warnings.warn(
            f"Cannot write to the cache ({error.strerror}), so this will be computed again next "
            "time. Set EEG_CACHE to a writable folder with free space.",
            stacklevel=1,
        )


def _path(kind: str, key: str | None) -> Path:
    return cache_folder() / kind / f"{key}.npz"
