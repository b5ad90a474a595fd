"""The course's diagrams. Each call draws one and displays it with its alt text."""

from helpers.course.diagrams.geometry import recentring, tangent_steps
from helpers.course.diagrams.network import eegnet_layers
from helpers.course.diagrams.protocols import (
    episode,
    label_split,
    nested_validation,
    trial_timeline,
)

__all__ = [
    "eegnet_layers",
    "episode",
    "label_split",
    "nested_validation",
    "recentring",
    "tangent_steps",
    "trial_timeline",
]
