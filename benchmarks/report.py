"""`eeg-report` as a command, imports included: three PhysioNet runs, and an hour at 1 kHz."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Case
from helpers.data.channels import PHYSIONET_CHANNELS
from helpers.data.physionet import PHYSIONET

SFREQ, SECONDS, SECONDS_A_CUE = 1000, 3600, 5


def write_hour(folder: Path) -> Path:
    """An hour of noise on 64 channels as BrainVision, with a cue of either class every 5 s."""
    rng = np.random.default_rng(0)
    with (folder / "hour.eeg").open("wb") as file:
        for _ in range(SECONDS // 10):
            rng.integers(-300, 300, (10 * SFREQ, 64), np.int16).tofile(file)
    channels = "".join(f"Ch{k}={name},,0.1,uV\n" for k, name in enumerate(PHYSIONET_CHANNELS, 1))
    (folder / "hour.vhdr").write_text(
        "Brain Vision Data Exchange Header File Version 1.0\n"
        "[Common Infos]\nDataFile=hour.eeg\nMarkerFile=hour.vmrk\nDataFormat=BINARY\n"
        f"DataOrientation=MULTIPLEXED\nNumberOfChannels=64\nSamplingInterval={10**6 // SFREQ}\n"
        f"[Binary Infos]\nBinaryFormat=INT_16\n[Channel Infos]\n{channels}"
    )
    cues = enumerate(range(2 * SFREQ, SECONDS * SFREQ, SECONDS_A_CUE * SFREQ), 1)
    markers = "".join(f"Mk{k}=Stimulus,T{rng.integers(1, 3)},{at},1,0\n" for k, at in cues)
    (folder / "hour.vmrk").write_text(
        f"Brain Vision Data Exchange Marker File, Version 1.0\n[Marker Infos]\n{markers}"
    )
    return folder / "hour.vhdr"


def run_report(paths: list[Path], out: str) -> None:
    """Run the command in a fresh process."""
    program = "import sys; from helpers.report.cli import main; sys.exit(main())"
    arguments = [*map(str, paths), "--classes", "T1", "T2", "--out", out]
    subprocess.run([sys.executable, "-c", program, *arguments], check=True, capture_output=True)


def cases() -> Iterator[Case]:
    """Each case writes the whole report: the test, curve, controls and decoding over time."""
    with tempfile.TemporaryDirectory() as folder:
        runs = PHYSIONET.files([1])
        work = "eeg-report, one person's three PhysioNet runs"
        yield Case(work, partial(run_report, runs, folder), target=5)
        work = "eeg-report, an hour of 64 channels at 1 kHz, 720 trials"
        yield Case(work, partial(run_report, [write_hour(Path(folder))], folder), target=30)
