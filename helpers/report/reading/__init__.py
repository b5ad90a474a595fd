"""From files as people save them to clean `Trials`, with a note of all that was left out.

Each format's reader says only what its file holds, as a `Recording`. The rules have one home each:

- one clock: `clock`, and `cutting` for the trials that span a gap;
- one unit: `people`;
- only EEG is decoded: `kinds`, and `quality` for channels that cannot be EEG;
- nobody and nothing vanishes: `study`, and `classes` for events;
- a refusal names the true cause: `refusal` and `limits`.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from helpers.report.reading.public import read_trials

__all__ = ["read_trials"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `eeg-report --help` imports nothing slow.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from helpers.report.reading import public

    return getattr(public, name)
