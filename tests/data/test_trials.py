from dataclasses import replace

import mne
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import helpers
from helpers.data.channels import PHYSIONET_CHANNELS, channel_indices, mirror_name

TRIALS = helpers.simulate(2, n_runs=2, trials_per_run=4, window=(-1, 1))


@given(st.lists(st.booleans(), min_size=16, max_size=16))
def test_a_mask_and_its_positions_select_the_same_rows(mask):
    positions = np.flatnonzero(mask).tolist()
    for chosen in (TRIALS[np.array(mask)], TRIALS[positions]):
        np.testing.assert_array_equal(chosen.X, TRIALS.X[positions])
        assert chosen.y.tolist() == TRIALS.y[positions].tolist()
        assert chosen.metadata.equals(TRIALS.metadata.iloc[positions].reset_index(drop=True))


@pytest.mark.parametrize("trials", [TRIALS, TRIALS[TRIALS.y == 1]], ids=["both", "one class"])
def test_round_trip_through_epochs_in_volts(trials):
    epochs = trials.to_epochs()
    np.testing.assert_allclose(epochs["right_hand"].get_data() * 1e6, trials.X[trials.y == 1])
    back = helpers.Trials.from_epochs(epochs)
    np.testing.assert_allclose(back.X, trials.X, rtol=1e-6)
    assert back.metadata.equals(trials.metadata) and (back.y == trials.y).all()
    assert (back.classes, back.tmin, back.simulated) == (trials.classes, -1, True)


def test_channels_by_name_and_windows_by_time():
    picked = TRIALS.pick(["EEG C4-REF", "c3.."]).crop(0, 0.5)
    assert picked.ch_names == ["C4", "C3"] and picked.tmin == 0
    np.testing.assert_array_equal(picked.X, TRIALS.X[:, [12, 8], 160:241])


def test_the_mirror_negates_each_electrodes_left_right_position():
    x = np.array([channel["loc"][0] for channel in TRIALS.to_epochs().info["chs"]])
    order = channel_indices(PHYSIONET_CHANNELS, [*map(mirror_name, PHYSIONET_CHANNELS)])
    np.testing.assert_allclose(x[order], -x, atol=0.006)


@pytest.mark.parametrize(
    "misuse, words",
    [
        (lambda: TRIALS.pick(["C99"]), "No channel named C99"),
        (lambda: TRIALS.crop(0, 3), "does not lie within"),
        (lambda: TRIALS.person(5), "no subject 5"),
        (lambda: replace(TRIALS, y=TRIALS.y + 1), "positions in classes"),
        (lambda: replace(TRIALS, X=TRIALS.X[:3]), "3 trials"),
        (lambda: TRIALS.concatenate([TRIALS, replace(TRIALS, source="lab")]), "simulated"),
        (lambda: TRIALS.concatenate([TRIALS, TRIALS.filter((8, 13))]), "differ in band"),
        (lambda: replace(TRIALS, band=(32, 8)), "band must"),
        (lambda: replace(TRIALS, pace=0), "pace must"),
    ],
)
def test_misuse_is_named(misuse, words):
    with pytest.raises(ValueError, match=words):
        misuse()


@pytest.mark.parametrize("band, pace", [((8, 32), 8.2), (None, None), ((1, 80), 0.6)])
def test_band_and_pace_survive_selecting_joining_and_a_fif_file(tmp_path, band, pace):
    trials = replace(TRIALS, band=band, pace=pace)
    trials = trials.concatenate([trials[:3], trials[:0], trials[3:]])
    trials.to_epochs().save(tmp_path / "kept-epo.fif", verbose=False)
    back = helpers.Trials.from_epochs(mne.read_epochs(tmp_path / "kept-epo.fif", verbose=False))
    assert (trials.band, trials.pace) == (band, pace) and (back.band, back.pace) == (band, pace)


def test_epochs_declare_the_filter_that_mne_applied_and_no_pace():
    epochs = mne.EpochsArray(np.ones((2, 1, 99)), mne.create_info(1, 100, "eeg"), verbose=False)
    trials = helpers.Trials.from_epochs(epochs.filter(4, 30, method="iir", verbose=False))
    assert (trials.band, trials.pace) == ((4, 30), None)


def test_joined_trials_keep_their_total_time():
    slow, fast = replace(TRIALS[:1], pace=10), replace(TRIALS[:3], pace=2)
    assert TRIALS.concatenate([slow, fast]).pace == 4
    assert TRIALS.concatenate([slow, replace(fast, pace=None)]).pace is None


@pytest.mark.parametrize(
    "spelling, name",
    [("EEG:C3", "C3"), ("EEG-Cz", "Cz"), ("t3", "T7"), ("EEG T4-REF", "T8"), ("T5.", "P7")],
)
def test_other_spellings_and_old_names(spelling, name):
    np.testing.assert_array_equal(TRIALS.pick([spelling]).X, TRIALS.pick([name]).X)


def test_old_names_lie_in_their_regions():
    assert helpers.region(["T3", "T5", "T6", "EEG:Pz"], "posterior") == ["T5", "T6", "EEG:Pz"]
