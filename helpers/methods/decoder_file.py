"""A decoder's file: one ``.npz`` of plain arrays, with a format version and no pickle."""

import json
import math
import zipfile
import zlib
from dataclasses import asdict
from os import PathLike
from pathlib import Path

import numpy as np

from helpers.data.cache import atomic_path
from helpers.methods.day import Day
from helpers.methods.decoder import Decoder, Reader
from helpers.methods.recentring import Centre
from helpers.methods.rhythms import Reading

#: Raise this whenever the same arrays would predict differently, as after a change to the features.
FORMAT_VERSION = 1
#: A decoder of 256 channels and ten classes takes about 3 MB.
MAX_BYTES = 64 * 2**20


class _NewerFormat(Exception):
    pass


def save_decoder(decoder: Decoder, path: str | PathLike) -> None:
    """Write `decoder`; a write that fails leaves any earlier file whole."""
    path = Path(path)
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent} to save the decoder in.")
    layout = {"reader": asdict(decoder.reader), "classes": decoder.classes}
    arrays: dict = {f"centre_{k}": centre.mean for k, centre in enumerate(decoder.day.centres)}
    arrays |= {"offset": decoder.day.offset, "coef": decoder.coef, "intercept": decoder.intercept}
    with atomic_path(path) as draft, draft.open("wb") as file:
        np.savez(file, format_version=FORMAT_VERSION, layout=json.dumps(layout), **arrays)


def load_decoder(path: str | PathLike) -> Decoder:
    """Read a decoder that ``decoder.save(path)`` wrote. Nothing in the file is executed.

    Parameters
    ----------
    path : path-like

    Returns
    -------
    Decoder
        It predicts exactly as the saved one did.

    Raises
    ------
    ValueError
        If the file is damaged, holds something else, or has a newer format.

    Examples
    --------
    >>> import tempfile, helpers
    >>> trials = helpers.simulate(2).pick(["C3", "Cz", "C4"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     helpers.calibrate(trials.person(1), trials.person(2)).save(f"{folder}/mine.npz")
    ...     load_decoder(f"{folder}/mine.npz")
    <Decoder | left_hand, right_hand; 3 channels, 8-16, 16-32 Hz>
    """
    damage = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError, RuntimeError)
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive)
        except _NewerFormat as newer:
            raise ValueError(
                f"{path} has format version {newer}, newer than the {FORMAT_VERSION} that this "
                "version of Few Labels reads. Upgrade Few Labels to open it."
            ) from None
        except (*damage, EOFError, OSError, zipfile.BadZipFile, zlib.error) as error:
            raise ValueError(
                f"{path} is damaged, or is not a saved decoder ({error}). "
                "Copy it again, or save the decoder anew."
            ) from error


def _read(archive: zipfile.ZipFile) -> Decoder:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise ValueError(f"it holds more than {MAX_BYTES >> 20} MB")
    version = int(_array(archive, "format_version", (), "iu"))
    if version > FORMAT_VERSION:
        raise _NewerFormat(version)
    if version != FORMAT_VERSION:
        raise ValueError(f"there is no format version {version}")
    layout = json.loads(_array(archive, "layout", (), "U").item())
    reader, classes = _reader(**layout["reader"]), tuple(map(str, layout["classes"]))
    reading, centres = reader.reading, list[Centre]()
    for n in map(len, reading.groups):
        covs = _array(archive, f"centre_{len(centres)}", (len(reading.bands), n, n))
        centres.append(Centre(covs))
        powers = np.linalg.eigvalsh(covs)
        if reading.hertz:
            spectrum = _array(archive, f"centre_{len(centres)}", (n * len(reading.hertz),))
            centres.append(Centre(spectrum))
            powers = np.append(powers, spectrum)
        if powers.min() <= 0:
            raise ValueError("a centre is not positive definite")
    n_features = sum(reading.blocks)
    day = Day(centres, _array(archive, "offset", (n_features,)), reading.blocks)
    coef = _array(archive, "coef", (len(classes), n_features))
    return Decoder(reader, day, coef, _array(archive, "intercept", (len(classes),)), classes)


def _reader(reading: dict, ch_names: list, sfreq: float, band: list, shortest: float) -> Reader:
    groups = tuple(tuple(group) for group in reading["groups"])
    bands = tuple((float(low), float(high)) for low, high in reading["bands"])
    span = None if band is None else (float(band[0]), float(band[1]))
    parts = Reading(groups, bands, reading["spectrum"])
    reader = Reader(parts, tuple(ch_names), sfreq, span, shortest)
    if not (2 * bands[-1][1] <= sfreq <= 1e6 and 0 < shortest <= 1 and len(reader.picks)):
        raise ValueError("its sampling rate, length or channels are impossible")
    return reader


def _array(archive: zipfile.ZipFile, name: str, shape: tuple, kinds: str = "f") -> np.ndarray:
    # np.load would allocate whatever size a header claims, so the header is checked first.
    with archive.open(f"{name}.npy") as member:
        np.lib.format.read_magic(member)
        found, _, dtype = np.lib.format.read_array_header_1_0(member)
        if found != shape or dtype.kind not in kinds:
            raise ValueError(f"{name} has shape {found} and type {dtype}")
        if math.prod(shape) * dtype.itemsize > MAX_BYTES:
            raise ValueError(f"{name} claims more than {MAX_BYTES >> 20} MB")
        member.seek(0)
        array = np.lib.format.read_array(member, allow_pickle=False)
    if kinds == "f" and not np.isfinite(array).all():
        raise ValueError(f"{name} holds NaN or infinity")
    return array
