"""braindecode's names, without two warnings of its own making that no user can act on."""

import contextlib
import logging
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
    notice, log = "Parameter 'final_layer_with_constraint=False'", logging.getLogger("mne")

    def is_news(record: logging.LogRecord) -> bool:
        return notice not in record.getMessage()

    log.addFilter(is_news)  # where MNE logs to a file, its warnings go there too
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", notice)
            yield
    finally:
        log.removeFilter(is_news)
