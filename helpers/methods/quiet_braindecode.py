"""braindecode's names, without two warnings of its own making that no user can act on."""

import contextlib
import warnings
from collections.abc import Iterator

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "Montage name 'standard_1020' is deprecated", FutureWarning)
    from braindecode import EEGClassifier
    from braindecode.augmentation import ChannelsDropout, Compose, Transform
    from braindecode.models import EEGNet

__all__ = ["ChannelsDropout", "Compose", "EEGClassifier", "EEGNet", "Transform"]


@contextlib.contextmanager
def default_head() -> Iterator[None]:
    """Build EEGNet with its default last layer, which braindecode warns about."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Parameter 'final_layer_with_constraint=False'")
        yield
