"""The lessons' data: real where they can be had, else simulated, as ``EEG_SOURCE`` allows."""

import os
from collections.abc import Iterable

from helpers.data.download import UnavailableError
from helpers.data.physionet import Span, check_subjects, fetch_physionet, load_physionet
from helpers.data.trials import Trials


class LessonData:
    """Decides once between real and simulated people, so that a lesson never mixes the two.

    Attributes
    ----------
    why_simulated : str
        The cause, or an empty string where the recordings are real.
    """

    def __init__(self, subjects: int | Iterable[int] = range(1, 11)) -> None:
        self.subjects = check_subjects(subjects)
        setting = os.environ.get("EEG_SOURCE", "").strip().lower()
        if setting not in ("", "real", "simulated"):
            raise ValueError(f"EEG_SOURCE must be 'real', 'simulated' or unset, got {setting!r}.")
        self.why_simulated = "EEG_SOURCE is set to simulated" if setting == "simulated" else ""
        if not self.why_simulated:
            try:
                fetch_physionet(self.subjects)
            except UnavailableError as error:
                cause = f"the recordings are not on disk and {error}"
                if setting == "real":
                    raise UnavailableError(
                        f"EEG_SOURCE is real, but {cause}. Set MNE_DATA to a copy of them, "
                        "or EEG_MIRROR to a server that has one."
                    ) from None
                self.why_simulated = cause

    def load(self, band: Span | None = (8, 32), window: Span = (0, 3)) -> Trials:
        """The same people's trials in any band (Hz) and window (seconds after the cue)."""
        if not self.why_simulated:
            return load_physionet(self.subjects, band=band, window=window)
        from helpers.data.simulation import simulate

        return simulate(len(self.subjects), band=band, window=window)
