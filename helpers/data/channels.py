"""Channels by name: spelling, scalp regions and mirror images."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import mne

MONTAGE = "colin27_1005"
PHYSIONET_CHANNELS = (  # noqa: SIM905
    "FC5 FC3 FC1 FCz FC2 FC4 FC6 C5 C3 C1 Cz C2 C4 C6 CP5 CP3 CP1 CPz CP2 CP4 CP6 "
    "Fp1 Fpz Fp2 AF7 AF3 AFz AF4 AF8 F7 F5 F3 F1 Fz F2 F4 F6 F8 FT7 FT8 T7 T8 T9 T10 TP7 TP8 "
    "P7 P5 P3 P1 Pz P2 P4 P6 P8 PO7 PO3 POz PO4 PO8 O1 Oz O2 Iz"
).split()
OLD_NAMES = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
REGIONS = {
    "motor": r"(FC|C|CP)[1-6Z]",
    "frontal": r"FP[12Z]|AF[3478Z]|F[5-8]|FT[78]",
    "eyes": r"FP[12]|AF[78]|F[78]",
    "posterior": r"(P|PO|O|I)(\d+|Z)",
}


def channel_key(name: str) -> str:
    """One spelling for ``C3``, ``c3..``, ``EEG:C3`` and ``EEG C3-REF``; ``T3`` is today's ``T7``."""
    key = re.sub(r"^EEG[ _:-]+|-(REF|LE|AVG|AR)$", "", name.upper().strip(". "))
    return OLD_NAMES.get(key, key)


def channel_indices(ch_names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Positions of the `wanted` channels among `ch_names`, however either is spelt."""
    positions = {channel_key(name): k for k, name in enumerate(ch_names)}
    spelt_alike = {name: k for k, name in enumerate(ch_names)}  # for a cap with both T3 and T7
    if missing := [name for name in wanted if channel_key(name) not in positions]:
        raise ValueError(
            f"No channel named {', '.join(missing)}; the channels are {', '.join(ch_names)}."
        )
    return [spelt_alike.get(name, positions[channel_key(name)]) for name in wanted]


def region(ch_names: Sequence[str], name: str) -> list[str]:
    """Those of `ch_names` that lie over a region: motor, frontal, eyes or posterior.

    Examples
    --------
    >>> region(["Fp1", "EEG:C3", "cz", "O2"], "motor")
    ['EEG:C3', 'cz']
    """
    if name not in REGIONS:
        raise ValueError(f"The region must be one of {', '.join(REGIONS)}, got {name!r}.")
    return [channel for channel in ch_names if re.fullmatch(REGIONS[name], channel_key(channel))]


def choose(ch_names: Sequence[str], channels: str | Sequence[str]) -> list[str]:
    """What a method's ``channels`` parameter means: a region's name, or the channels themselves."""
    return region(ch_names, channels) if isinstance(channels, str) else list(channels)


def mirror_name(name: str) -> str:
    """The channel at the same place on the other hemisphere: odd numbers are left, even right."""

    def other_side(match: re.Match[str]) -> str:
        number = int(match[0])
        return str(number + 1 if number % 2 else number - 1)

    return re.sub(r"\d+(?=H?$)", other_side, channel_key(name))


def scalp_info(ch_names: Sequence[str], sfreq: float) -> mne.Info:
    """An MNE `Info` for EEG channels, with positions for those that have a standard name."""
    import mne

    info = mne.create_info(list(ch_names), sfreq, "eeg")
    return info.set_montage(MONTAGE, match_case=False, on_missing="ignore", verbose=False)
