"""The course's checks on your own recording: the `eeg-report` command, and `make_report`."""

from typing import TYPE_CHECKING, Any

from helpers.report.reading.refusal import InputError

if TYPE_CHECKING:
    from helpers.report.make import Report, make_report

__all__ = ["InputError", "Report", "make_report"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `eeg-report --help` imports nothing slow.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from helpers.report import make

    return getattr(make, name)
