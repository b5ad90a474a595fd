"""What a lesson gets, and what it is told, with and without the recordings."""

import numpy as np
import pytest

from helpers.course import source
from helpers.course.source import LessonData
from helpers.data.download import DamagedFileError, UnavailableError
from helpers.data.physionet import PHYSIONET


@pytest.fixture
def shown(monkeypatch):
    texts = []
    monkeypatch.setattr(source, "display", lambda markdown: texts.append(markdown.data))
    return texts


def test_each_dataset_is_downloaded_and_credited_when_first_used(mirror, shown):
    data = LessonData(None)
    assert mirror.served == shown == []
    assert data.p300().source == "Muse P300" and len(mirror.served) == 16
    assert not data.grasp().simulated and not data.grasp(band=None).simulated
    assert len(mirror.served) == 16 + 40
    assert len(shown) == 2 and "Barachant" in shown[0] and "Peterson" in shown[1]
    with pytest.raises(ValueError, match="no PhysioNet people"):
        data.load()


def test_raw_files_come_one_person_at_a_time(mirror, shown, go_offline):
    data = LessonData(None)
    names = [path.name for path in data.files("physionet", 2)]
    assert names == mirror.served == ["S002R04.edf", "S002R08.edf", "S002R12.edf"]
    assert len(data.files("grasp", 12)) == 4 and "Schalk" in shown[0]
    go_offline()
    assert data.files("grasp", 3) == [] and "simulated" in shown[-1] and not data.as_written


@pytest.mark.parametrize("subjects", [1, [4], [2, 1]])
def test_fewer_than_three_people_are_refused(mirror, subjects):
    with pytest.raises(ValueError, match="at least 3 people"):
        LessonData(subjects)
    assert mirror.served == []


@pytest.mark.parametrize(
    "subjects, remarked", [([1, 2, 3], True), ([3, 1, 2], False), ([1, 2, 4], False), (None, True)]
)
def test_a_remark_is_shown_for_the_people_that_it_describes(mirror, shown, subjects, remarked):
    data = LessonData(subjects, written_for=range(1, 4))
    data.remark("Subject 2 is best.")
    assert ("Subject 2 is best." in shown) == remarked
    assert subjects is None or data.load().subjects == subjects


def test_without_a_network_lessons_simulate_or_skip_and_remark_on_nothing(
    mirror, shown, go_offline
):
    data = LessonData([1, 2, 3], written_for=[1, 2, 3])
    address = go_offline()
    assert not data.load().simulated and data.p300() is None
    assert "needs the real recordings" in shown[1] and address in shown[1]
    data.remark("The P300 hardly drifts.")
    assert len(shown) == 2
    others = LessonData([4, 5, 6])
    assert others.load().simulated and "cannot be reached" in others.why_simulated


def test_the_simulated_grasp_has_the_real_ones_shape(grasp, shown, go_offline, monkeypatch):
    go_offline()
    monkeypatch.setenv("EEG_SOURCE", "simulated")
    data = LessonData(None)
    data.remark("Borrowing wins.")
    made = data.grasp()
    assert made.simulated and len(shown) == 1 and "simulated data" in shown[0]
    for name in ("classes", "ch_names", "sfreq", "tmin", "band", "pace", "subjects"):
        assert getattr(made, name) == getattr(grasp, name)
    assert made.X.shape[1:] == grasp.X.shape[1:]
    assert np.bincount(made.groups(), made.y).tolist() == [20] * 40


def test_eeg_source_can_forbid_simulating(mirror, shown, go_offline, monkeypatch):
    go_offline()
    monkeypatch.setenv("EEG_SOURCE", "real")
    for load in (lambda: LessonData([1, 2, 3]), LessonData(None).grasp, LessonData(None).p300):
        with pytest.raises(UnavailableError, match="EEG_SOURCE is real.*EEG_MIRROR"):
            load()
    monkeypatch.setenv("EEG_SOURCE", "simulate")
    with pytest.raises(ValueError, match="'simulate'"):
        LessonData(None)


def test_a_damaged_file_is_no_reason_to_simulate(mirror, shown, go_offline):
    PHYSIONET.files(1)[0].write_bytes(b"")
    go_offline()
    with pytest.raises(DamagedFileError, match="S001R04.edf"):
        LessonData([2, 3, 1])
