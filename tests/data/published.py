"""Generated files in each dataset's layout, whose checksums count as the published ones."""

import hashlib

import mne
import numpy as np
import pandas as pd

from helpers.course.downloads import RECORDINGS
from helpers.data.grasp import GRASP
from helpers.data.p300 import P300
from helpers.data.physionet import PHYSIONET

CUES, LABELS = [3, 10, 17, 24], [0, 1, 1, 0]


def wave(n_channels, sfreq):
    """30 s of 12 Hz, 20 µV high."""
    return np.tile(20 * np.sin(2 * np.pi * 12 * np.arange(30 * sfreq) / sfreq), (n_channels, 1))


def edf_bytes(scratch, names, sfreq, codes):
    raw = mne.io.RawArray(
        wave(len(names), sfreq) * 1e-6, mne.create_info(names, sfreq, "eeg"), verbose=False
    )
    raw.set_annotations(mne.Annotations([0, *CUES], 3, ["T0", *np.array(codes)[LABELS]]))
    raw.export(scratch, overwrite=True, verbose=False)
    return scratch.read_bytes()


def publish(folder):
    """Write every file that the course uses, and PhysioNet's subject 88 at 128 Hz."""
    scratch, dotted = folder / "run.edf", [name.ljust(4, ".") for name in PHYSIONET.ch_names]
    markers = np.zeros(30 * 256, int)
    markers[256 * np.array(CUES)] = np.add(LABELS, 1)
    muse = pd.DataFrame(wave(4, 256).T.round(3), columns=P300.ch_names).assign(Marker=markers)
    grasp = edf_bytes(scratch, GRASP.ch_names, 125, ["OVTK_GDF_Tongue", "OVTK_GDF_Right"])
    contents = [
        (PHYSIONET, RECORDINGS[PHYSIONET], edf_bytes(scratch, dotted, 160, ["T1", "T2"])),
        (PHYSIONET, PHYSIONET.choose(88).values(), edf_bytes(scratch, dotted, 128, ["T1", "T2"])),
        (GRASP, RECORDINGS[GRASP], grasp.replace(b"uV      ", b" " * 8)),  # they name no unit
        (P300, RECORDINGS[P300], muse.to_csv(index=False).encode()),
    ]
    scratch.unlink()
    checksums = []
    for dataset, names, content in contents:
        for name in names:
            path = dataset.archive.path(name, folder)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            checksums.append((dataset.archive, name, hashlib.sha256(content).hexdigest()))
    return checksums
