"""The one downloader: files with known checksums, from their own server or from a mirror."""

import hashlib
import io
import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path

import pooch
import requests

from helpers.data.cache import atomic_path
from helpers.progress import progress

PATIENCE_SECONDS = 8
SLOWEST_BYTES_PER_SECOND = 20_000
ATTEMPTS = 3
REMEDY = (
    "Check the network, or set MNE_DATA to a folder that `make data` has filled, "
    "or EEG_MIRROR to a server that has one."
)


class UnavailableError(ConnectionError):
    """The files are not on disk, and no server supplies them. `cause` is a clause that says why."""

    def __init__(self, cause: str, remedy: str = REMEDY) -> None:
        super().__init__(f"{cause}. {remedy}" if remedy else cause)
        self.cause = cause

    def __reduce__(self) -> tuple:
        return type(self), (str(self), "")


class DamagedFileError(OSError):
    """A file differs from the published one."""


def data_folder() -> Path:
    """Where recordings are kept: ``MNE_DATA``, or else wherever MNE keeps PhysioNet's."""
    from mne import get_config

    configured = (
        os.environ.get("MNE_DATA")
        or get_config("MNE_DATASETS_EEGBCI_PATH")
        or get_config("MNE_DATA")
    )
    return Path(configured or "~/mne_data").expanduser()


def mirror() -> str:
    """The server named by ``EEG_MIRROR``, or an empty string."""
    address = os.environ.get("EEG_MIRROR", "").strip().rstrip("/")
    if address and not re.match("https?://", address, re.IGNORECASE):
        raise ValueError(f"EEG_MIRROR must start with http:// or https://, got {address!r}.")
    return address


@dataclass(frozen=True)
class Archive:
    """Published files: their server, their place within a data folder, and each one's SHA-256."""

    server: str
    layout: str
    checksums: Mapping[str, str]

    def path(self, name: str, folder: Path | None = None) -> Path:
        """Where a file belongs in `folder`, which is the data folder by default."""
        return (folder or data_folder()) / self.layout / name

    def lacking(self, names: Iterable[str], folder: Path | None = None) -> list[str]:
        """Those of `names` that are missing or damaged."""
        paths = {name: self.path(name, folder) for name in names}
        return [name for name, path in paths.items() if not self.is_sound(name, path)]

    def is_sound(self, name: str, path: Path) -> bool:
        """Whether `path` holds the published file of this name."""
        return path.is_file() and pooch.file_hash(str(path)) == self.checksums[name]

    def fetch(self, names: Iterable[str], folder: Path | None = None) -> list[Path]:
        """The paths of sound copies. Only what is lacking needs a network or a writable folder."""
        paths = {name: self.path(name, folder) for name in names}
        lacking = self.lacking(paths, folder)
        try:
            if lacking:
                self._download({name: paths[name] for name in lacking})
        except UnavailableError as error:
            if damaged := [name for name in self.lacking(lacking, folder) if paths[name].exists()]:
                raise DamagedFileError(
                    f"{paths[damaged[0]]} is truncated or altered, and {error.cause}. "
                    "Replace it with a sound copy, or delete it."
                ) from None
            raise
        return list(paths.values())

    def _download(self, paths: Mapping[str, Path]) -> None:
        # A mirror serves either a whole data folder or this archive's own tree.
        servers = [f"{mirror()}/{self.layout}", mirror()] if mirror() else [self.server]
        with progress(None, "Downloading", total=len(paths)) as bar:

            def show(n_bytes: int) -> None:
                bar.set_postfix_str(f"{n_bytes / 1e6:.1f} MB of this file", refresh=False)
                bar.update(0)

            for name, path in paths.items():
                self._download_one(name, path, [f"{server}/{name}" for server in servers], show)
                bar.update(1)

    def _download_one(
        self, name: str, path: Path, urls: list[str], show: Callable[[int], None]
    ) -> None:
        problems: list[OSError] = []
        for url in urls:
            address = re.sub("//[^/]*@", "//", url)  # a password stays out of saved notebooks
            for _ in range(ATTEMPTS):
                try:
                    content = _receive(url, show)
                except requests.HTTPError as error:
                    status = getattr(error.response, "status_code", 0)
                    problem: OSError = UnavailableError(f"{address} answered {status}")
                    if status < 500:
                        break
                except requests.exceptions.ChunkedEncodingError:
                    problem = UnavailableError(f"the download of {address} broke off")
                except requests.RequestException as error:
                    kind = type(error).__name__
                    problem = UnavailableError(f"{address} cannot be reached ({kind})")
                except TimeoutError as error:
                    raise UnavailableError(f"{address} {error}") from None
                else:
                    if hashlib.sha256(content).hexdigest() == self.checksums[name]:
                        return _save(content, path)
                    problem = DamagedFileError(
                        f"{address} does not match its checksum, so it was not kept. "
                        f"A Wi-Fi sign-in page or a damaged mirror would do that. {REMEDY}"
                    )
            problems.append(problem)
        raise next((p for p in problems if isinstance(p, DamagedFileError)), problems[0])


def _receive(url: str, show: Callable[[int], None]) -> bytes:
    """The file at `url`, or a TimeoutError once the server stalls or trickles."""
    finished: Future[None] = Future()

    def download(sink: io.BytesIO) -> None:
        try:
            pooch.HTTPDownloader(timeout=2 * PATIENCE_SECONDS, chunk_size=8192)(url, sink, None)
            finished.set_result(None)
        except Exception as error:
            finished.set_exception(error)

    # A thread, because no socket time-out ends a trickle, or a name look-up on dead Wi-Fi.
    # Closing the sink ends the thread at its next write.
    with io.BytesIO() as sink:
        threading.Thread(target=download, args=(sink,), daemon=True).start()
        since, before = time.monotonic(), 0
        while not wait([finished], timeout=0.1).done:
            show(sink.tell())
            if sink.tell() - before >= SLOWEST_BYTES_PER_SECOND * PATIENCE_SECONDS:
                since, before = time.monotonic(), sink.tell()
            elif time.monotonic() - since > PATIENCE_SECONDS:
                raise TimeoutError(
                    f"sent under {SLOWEST_BYTES_PER_SECOND / 1e3:g} kB a second "
                    f"for {PATIENCE_SECONDS:g} s, if anything"
                )
        finished.result()
        return sink.getvalue()


def _save(content: bytes, path: Path) -> None:
    try:
        with atomic_path(path) as scratch:
            scratch.write_bytes(content)
    except OSError as error:
        raise OSError(
            f"Cannot save {path.name} in {path.parent} ({error.strerror}). "
            "Set MNE_DATA to a writable folder with free space."
        ) from None
