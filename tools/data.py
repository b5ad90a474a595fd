"""Gather all that the course downloads into one folder: ``python -m tools.data [FOLDER]``."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from helpers.course import text
from helpers.course.downloads import RECORDINGS
from helpers.data.cache import atomic_path
from helpers.data.download import Archive, data_folder, mirror

TEXT_MODEL = "The text model"


def gather_files(archive: Archive, names: Iterable[str], here: Path, folder: Path) -> None:
    """Give `folder` what it lacks: a copy from `here` where that is sound, else a download."""
    lacking = archive.lacking(names, folder)
    for name in lacking:
        if archive.is_sound(name, here / name):
            with atomic_path(archive.path(name, folder)) as scratch:
                shutil.copyfile(here / name, scratch)
    archive.fetch(lacking, folder)


def gather_encoder(folder: Path) -> None:
    """Give `folder` the text lesson's model, which needs none of that lesson's packages."""
    if text.ENCODER.lacking(text.CHECKSUMS, folder):
        through_the_hub = find_spec("sentence_transformers") and not mirror()
        here = text.encoder_folder() if through_the_hub else text.encoder_on_disk()
        gather_files(text.ENCODER, text.CHECKSUMS, here or folder / text.LAYOUT, folder)


def gather(folder: Path) -> list[str]:
    """Fill `folder` as far as can be done, and give the names of the parts that failed."""
    parts = {
        dataset.source: partial(
            gather_files, dataset.archive, names, data_folder() / dataset.archive.layout
        )
        for dataset, names in RECORDINGS.items()
    }
    failed = []
    for name, fill in (parts | {TEXT_MODEL: partial(gather_encoder)}).items():
        try:
            fill(folder)
            print(f"{name}: ready.", flush=True)
        except OSError as error:
            print(f"{name}: {error}", file=sys.stderr, flush=True)
            failed.append(name)
    return failed


def try_servers() -> list[str]:
    """Fetch and check one file from each server, keeping none; give the servers that failed."""
    archives = [(dataset.archive, names[0]) for dataset, names in RECORDINGS.items()]
    failed = []
    for archive, name in [*archives, (text.ENCODER, "config.json")]:
        try:
            with tempfile.TemporaryDirectory() as empty:
                archive.fetch([name], Path(empty))
            print(f"{archive.layout}/{name}: fetched, and its checksum matches.", flush=True)
        except OSError as error:
            print(error, file=sys.stderr, flush=True)
            failed.append(archive.layout)
    return failed


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=data_folder())
    parser.add_argument(
        "--try-servers", action="store_true", help="only fetch one file from each, and keep none"
    )
    options = parser.parse_args(arguments)
    folder = options.folder.expanduser().resolve()
    if file := next((path for path in [folder, *folder.parents] if path.is_file()), None):
        raise SystemExit(f"{file} is a file. Name a folder, which need not exist yet.")
    try:
        failed = try_servers() if options.try_servers else gather(folder)
    except ValueError as error:
        raise SystemExit(str(error)) from None
    except KeyboardInterrupt:
        print("Stopped. Run it again to go on from here.", file=sys.stderr)
        raise SystemExit(130) from None
    if failed == [TEXT_MODEL]:
        print(f"All the recordings are in {folder}. Only lesson 9, which is optional, needs more.")
    if failed:
        raise SystemExit(f"Not fetched: {', '.join(failed)}. Run it again to go on from here.")
    if not options.try_servers:
        print(
            f"Everything is in {folder}. Set MNE_DATA to it or a copy, or serve it as EEG_MIRROR."
        )


if __name__ == "__main__":
    main()
