"""Gather all that the course downloads into one folder: ``python -m tools.data [FOLDER]``."""

import argparse
import shutil
from collections.abc import Mapping
from pathlib import Path

from helpers.course import text
from helpers.data import physionet
from helpers.data.cache import atomic_path
from helpers.data.download import is_sound

SUBJECTS = range(1, 11)


def copy_sound_files(checksums: Mapping[str, str], source: Path, target: Path) -> None:
    """Copy each file that is sound at the source and not yet at the target."""
    for name, checksum in checksums.items():
        if not is_sound(target / name, checksum) and is_sound(source / name, checksum):
            with atomic_path(target / name) as scratch:
                shutil.copyfile(source / name, scratch)


def gather(folder: Path) -> None:
    """Fill `folder` with the recordings and the text model, downloading only what is nowhere here."""
    here, there = physionet.data_folder() / physionet.LAYOUT, folder / physionet.LAYOUT
    copy_sound_files(physionet.run_checksums(SUBJECTS), here, there)
    physionet.fetch_physionet(SUBJECTS, folder)
    print("The recordings are ready.")
    copy_sound_files(text.CHECKSUMS, text.encoder_folder(), folder / text.LAYOUT)
    if not all(
        is_sound(folder / text.LAYOUT / name, known) for name, known in text.CHECKSUMS.items()
    ):
        raise OSError("the text model in Hugging Face's cache is damaged; delete it there")
    print("The text model is ready.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=physionet.data_folder())
    folder = parser.parse_args().folder.expanduser().resolve()
    try:
        gather(folder)
    except OSError as error:
        raise SystemExit(f"Could not fill {folder}: {error}") from None
    print(f"Everything is in {folder}. Point MNE_DATA at it or a copy, or serve it as EEG_MIRROR.")


if __name__ == "__main__":
    main()
