"""The mirror: a left-hand trial with its hemispheres swapped looks like a right-hand one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from helpers.data.channels import channel_key, mirror_name

_OTHER_SIDE = {"left": "right", "right": "left"}
# A side is a word of its own, as in "left_hand", "LeftHand" and "lefthand" but not in "bright".
_SIDE = re.compile(r"(?<![A-Za-z])(?i:left|right)|Left|Right")
_LATERAL = re.compile(r"(FP|AF|F|FC|FT|C|T|CP|TP|P|PO|O|I|AFF|FFC|FCC|CCP|CPP|PPO)(10|[1-9])H?")


def mirrored_classes(classes: Sequence[str]) -> np.ndarray | None:
    """The position of each class's mirror image, or None where the mirror does not apply.

    It applies where swapping "left" and "right" changes some names, and gives the same set of
    names. A class without a side, such as feet or rest, is its own image.
    """
    names = [str(name).lower() for name in classes]
    images = [_SIDE.sub(lambda m: _OTHER_SIDE[m[0].lower()], str(c)).lower() for c in classes]
    if images == names or sorted(images) != sorted(set(names)):
        return None
    return np.array([names.index(image) for image in images])


@dataclass(frozen=True, eq=False)
class Mirror:
    """Swaps the hemispheres, and with them the sides of the labels.

    Attributes
    ----------
    channels : ndarray, shape (channels,)
        ``X[:, channels]`` is the mirror image of `X`. A channel with no partner stays in place.
    labels : ndarray, shape (classes,)
        ``labels[y]`` is the class of that image.

    Examples
    --------
    >>> mirror = Mirror.of(["C3", "Cz", "C4"], ["left hand", "right hand", "feet"])
    >>> mirror.channels.tolist(), mirror.labels.tolist()
    ([2, 1, 0], [1, 0, 2])
    >>> Mirror.of(["C3", "Cz", "C4"], ["hands", "feet"]) is None
    True
    """

    channels: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, ch_names: Sequence[str], classes: Sequence[str]) -> Self | None:
        """The mirror of a montage and a task, or None where it does not apply.

        It needs classes that swap sides (see `mirrored_classes`), and 10-20 channel names of which
        most of those off the midline have their partner.
        """
        labels, keys = mirrored_classes(classes), [channel_key(name) for name in ch_names]
        # Names such as "Ch1" and "E12" are numbers, not places.
        lateral = [key for key in keys if _LATERAL.fullmatch(key)]
        partners = {key: mirror_name(key) for key in lateral if mirror_name(key) in keys}
        unplaced = [key for key in keys if key not in partners and not key.endswith("Z")]
        if labels is None or len(partners) <= len(unplaced):
            return None
        return cls(np.array([keys.index(partners.get(key, key)) for key in keys]), labels)

    @property
    def entries(self) -> np.ndarray:
        """``vectors[..., entries]`` is the mirror image of tangent vectors."""
        rows, columns = np.triu_indices(len(self.channels))
        entry = np.empty((len(self.channels),) * 2, int)
        entry[rows, columns] = entry[columns, rows] = np.arange(len(rows))
        return entry[self.channels[rows], self.channels[columns]]
