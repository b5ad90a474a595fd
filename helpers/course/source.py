"""The lessons' data: real where they can be had, else simulated, as ``EEG_SOURCE`` allows."""

import os
from collections.abc import Iterable
from pathlib import Path

from IPython.display import Markdown, display

from helpers.data.dataset import Dataset, Numbers
from helpers.data.download import UnavailableError
from helpers.data.grasp import GRASP, IMAGINED_RUNS, SUBJECTS
from helpers.data.p300 import P300
from helpers.data.physionet import PHYSIONET
from helpers.data.trials import Span, Trials

FEWEST_PEOPLE = 3

REAL = "> **Real recordings** of {people} from {credit}."
HOW_TO_GET = """For the real recordings, unset `EEG_SOURCE`, then connect to the internet, or set \
`MNE_DATA` to a copy of them or `EEG_MIRROR` to your instructor's server. Then restart the kernel."""
SIMULATED = f"""> ⚠️ **{{part}} is running on simulated data**, because {{cause}}. Its results show \
how the methods work, and are no evidence about people. {HOW_TO_GET}"""
SKIPPED = f"""> ⚠️ **This section needs the real recordings**, and is skipped because {{cause}}. \
{HOW_TO_GET}"""


class LessonData:
    """A lesson's datasets. Each is fetched and credited when first used, and stays real or not.

    Attributes
    ----------
    subjects : list of int
        The lesson's PhysioNet people.
    why_simulated : str
        Why those are simulated, or an empty string where they are real.
    """

    def __init__(self, subjects: Numbers | None, written_for: Iterable[int] = range(1, 11)) -> None:
        self._setting = eeg_source()
        self._causes: dict[Dataset, str] = {}
        self.subjects, self.why_simulated = [], ""
        if subjects is not None:
            self.subjects = list(dict.fromkeys(key[0] for key in PHYSIONET.choose(subjects)))
            if len(self.subjects) < FEWEST_PEOPLE:
                raise ValueError(
                    f"A lesson needs at least {FEWEST_PEOPLE} people, to compare them and to give "
                    f"intervals, but subjects is {self.subjects}. Add people, numbered 1 to 109."
                )
            self.why_simulated = self._why_not_real(PHYSIONET)
        self._as_written = self.subjects in ([], list(written_for))

    def load(self, band: Span | None = (8, 32), window: Span = (0, 3)) -> Trials:
        """The PhysioNet people's trials in any band (Hz) and window (seconds after the cue)."""
        if not self.subjects:
            raise ValueError(
                "This lesson has no PhysioNet people. Give start_lesson some subjects."
            )
        if not self.why_simulated:
            return PHYSIONET.load(self.subjects, band, window)
        from helpers.data.simulation import simulate

        return simulate(len(self.subjects), band=band, window=window)

    def grasp(self, band: Span | None = (8, 32), window: Span = (0.5, 3.5)) -> Trials:
        """Ten people's imagined grasp or rest, or else simulated trials of the same shape."""
        if not self._why_not_real(GRASP):
            return GRASP.load(SUBJECTS, band, window, IMAGINED_RUNS)
        from helpers.course.grasp_stand_in import simulate_grasp

        return simulate_grasp(band, window)

    def p300(self, band: Span | None = (1, 20), window: Span = (0, 0.8)) -> Trials | None:
        """One person's P300 on three days, or else None: the simulator has no evoked responses."""
        return None if self._why_not_real(P300) else P300.load(1, band, window)

    def files(self, dataset: str, subject: int) -> list[Path]:
        """One person's raw runs of ``"physionet"`` or ``"grasp"``; none if they cannot be had."""
        if dataset not in ("physionet", "grasp"):
            raise ValueError(f"dataset must be 'physionet' or 'grasp', got {dataset!r}.")
        source, runs = (GRASP, IMAGINED_RUNS) if dataset == "grasp" else (PHYSIONET, None)
        if self._causes.get(source) or self._fetch_and_announce(source, [subject], runs):
            return []
        return source.files(subject, runs)

    @property
    def as_written(self) -> bool:
        """Whether all data so far are the very recordings that the lesson's text describes."""
        missing = self._setting == "simulated" or any(
            map(self._causes.get, (PHYSIONET, GRASP, P300))
        )
        return self._as_written and not missing

    def remark(self, text: str) -> None:
        """Show a sentence about the course's own people, unless the data are anyone else's."""
        if self.as_written:
            display(Markdown(text))

    def _why_not_real(self, dataset: Dataset) -> str:
        if dataset not in self._causes:
            chosen = {PHYSIONET: (self.subjects, None), GRASP: (SUBJECTS, IMAGINED_RUNS)}
            self._causes[dataset] = self._fetch_and_announce(
                dataset, *chosen.get(dataset, ([1], None))
            )
        return self._causes[dataset]

    def _fetch_and_announce(
        self, dataset: Dataset, subjects: Iterable[int], runs: Numbers | None
    ) -> str:
        people, cause = list(subjects), ""
        if self._setting == "simulated":
            cause = "EEG_SOURCE is set to simulated"
        else:
            try:
                dataset.files(people, runs)
            except UnavailableError as error:
                cause = f"the recordings are not on disk and {error.cause}"
                if self._setting == "real":
                    raise UnavailableError(f"EEG_SOURCE is real, but {cause}") from None
        if cause:
            self._causes[dataset] = cause
            part = "This lesson" if dataset is PHYSIONET else "This section"
            banner = (SKIPPED if dataset is P300 else SIMULATED).format(part=part, cause=cause)
        else:
            count = "1 person" if len(people) == 1 else f"{len(people)} people"
            banner = REAL.format(people=count, credit=dataset.credit)
        display(Markdown(banner))
        return cause


def eeg_source() -> str:
    """``EEG_SOURCE``: real, simulated or an empty string."""
    setting = os.environ.get("EEG_SOURCE", "").strip().lower()
    if setting not in ("", "real", "simulated"):
        raise ValueError(f"EEG_SOURCE must be 'real', 'simulated' or unset, got {setting!r}.")
    return setting
