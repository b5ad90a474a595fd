"""BIDS: whose each recording is, when it was made, and the tables beside it."""

from __future__ import annotations

import contextlib
import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pandas as pd

from helpers.data.channels import channel_key
from helpers.report.reading.kinds import Channel, Role, role_of_type
from helpers.report.reading.refusal import reading
from helpers.report.reading.units import unit_name

DESCRIPTION = "dataset_description.json"
COMPANIONS = (".json", ".eeg", ".vmrk", ".fdt")
NOT_OF_THE_TASK = ("sub", "ses", "task", "run", "split")


def entities(path: Path) -> dict[str, str]:
    """The parts of a name such as ``sub-01_task-mi_run-2_eeg.edf``."""
    return dict(re.findall(r"(?:^|_)([a-z]+)-([^_.]+)", path.name))


def task_label(path: Path) -> str:
    """``mi``, or ``mi_acq-wet``: all that tells recordings apart, other than who and when."""
    parts = entities(path)
    others = [f"{key}-{value}" for key, value in parts.items() if key not in NOT_OF_THE_TASK]
    return "_".join([parts.get("task", "unnamed"), *others])


def natural_order(text: str) -> str:
    """A key that puts run-2 before run-10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), text)


@dataclass(frozen=True)
class Dataset:
    """A BIDS data set, by its top folder."""

    root: Path

    @classmethod
    def around(cls, path: Path) -> Dataset | None:
        """The data set, if `path` is its folder, or a person's folder or file within it."""
        path = path.absolute()
        above = [part.parent for part in (path, *path.parents) if part.name.startswith("sub-")]
        return next((cls(root) for root in (path, *above) if (root / DESCRIPTION).is_file()), None)

    def recordings(self, within: Path) -> list[Path]:
        """The EEG files in the folder `within`. MNE finds the later parts of a split file itself."""
        patterns = ("sub-*/eeg/*_eeg.*", "sub-*/ses-*/eeg/*_eeg.*")
        found = [
            path
            for pattern in patterns
            for path in self.root.glob(pattern)
            if path.is_relative_to(within.absolute())
            and path.name.startswith("sub-")
            and path.suffix.lower() not in COMPANIONS
            and entities(path).get("split", "1").lstrip("0") == "1"
        ]
        return sorted(found, key=lambda path: natural_order(path.name))

    def people(self) -> list[str]:
        """Everyone who has a folder, or a row in ``participants.tsv``."""
        listed = _read_tsv(self.root / "participants.tsv").get("participant_id", [])
        names = {*listed, *(path.name for path in self.root.glob("sub-*") if path.is_dir())}
        return sorted({name.removeprefix("sub-") for name in names if name}, key=natural_order)

    def sidecar(self, path: Path, suffix: str, ending: str = "tsv") -> Path | None:
        """The file that applies to the recording `path`: the nearest whose name fits its own."""
        own = entities(path).items()
        for folder in path.absolute().parents:
            found = [p for p in folder.glob(f"*{suffix}.{ending}") if entities(p).items() <= own]
            found = [p for p in found if p.stem.rpartition("_")[2] == suffix and p.name[0] != "."]
            if found or folder == self.root:
                return max(found, key=lambda p: len(entities(p)), default=None)
        return None

    def channels(self, path: Path) -> dict[str, Channel]:
        """What ``channels.tsv`` says of each channel of a recording, by `channel_key`."""
        channels = {}
        for row in _read_tsv(self.sidecar(path, "channels")).to_dict("records"):
            bad = row.get("status", "").lower() == "bad"
            role = Role.BAD if bad else role_of_type(row.get("type", ""))
            name = row.get("name", "")
            channels[channel_key(name)] = Channel(name, role, unit_name(row.get("units", "")))
        return channels

    def rate(self, path: Path) -> float | None:
        """The sampling rate that ``eeg.json`` claims for a recording, if it can be read."""
        if sidecar := self.sidecar(path, "eeg", "json"):
            with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
                return float(json.loads(sidecar.read_bytes())["SamplingFrequency"])
        return None

    def date(self, path: Path) -> datetime | None:
        """When a recording was made, by ``scans.tsv``, or else its day by ``sessions.tsv``."""
        session = f"ses-{entities(path).get('ses')}"
        for table, column, wanted in (
            ("scans", "filename", path.stem),
            ("sessions", "session_id", session),
        ):
            for row in _read_tsv(self.sidecar(path, table)).to_dict("records"):
                date = pd.to_datetime(row.get("acq_time", ""), errors="coerce", utc=True)
                if Path(row.get(column, "")).stem == wanted and not pd.isna(date):
                    return date.to_pydatetime()
        return None


def _read_tsv(path: Path | None) -> pd.DataFrame:
    if path is None or not path.is_file() or not path.stat().st_size:
        return pd.DataFrame()
    with reading(path.name):
        table = pd.read_csv(
            path, sep="\t", dtype=str, na_filter=False, index_col=False, encoding_errors="replace"
        )
    return table.rename(columns=lambda name: name.strip().lower()).map(str.strip)
