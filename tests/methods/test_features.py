import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyriemann.estimation import Covariances
from pyriemann.geometry.distance import distance_riemann
from pyriemann.geometry.mean import mean_riemann
from pyriemann.geometry.tangentspace import tangent_space
from pyriemann.tangentspace import TangentSpace
from sklearn.covariance import oas
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import helpers
from helpers.methods.mirror import Mirror
from helpers.methods.recentring import Centre
from helpers.methods.rhythms import Reading, channel_groups, octaves


def waves(sfreq, seconds):
    time = np.arange(round(seconds * sfreq)) / sfreq
    return np.array([[4 * np.sin(2 * np.pi * 12 * time), 6 * np.sin(2 * np.pi * 20 * time)]])


@pytest.fixture(scope="module")
def motor():
    trials = helpers.simulate(1)
    return trials.pick(helpers.region(trials.ch_names, "motor"))


def test_band_power_of_known_waves():
    power = np.exp(helpers.log_bandpower(waves(160, 3), 160, [(10, 15), (15, 32)]))
    np.testing.assert_allclose(power, [[4**2 / 2 / 5, 0, 0, 6**2 / 2 / 17]], atol=1e-6)


@given(st.sampled_from([100, 125, 160, 512]), st.floats(1, 6))
def test_a_reading_of_known_waves_at_any_rate_and_length(sfreq, seconds):
    reading = Reading((("C3", "C4"),), ((8, 16), (16, 32)), spectrum=True)
    covs, spectra = reading.measure(waves(sfreq, seconds) + 100, sfreq)
    np.testing.assert_allclose(covs[0], [np.diag([8, 0]), np.diag([0, 18])], atol=0.4)
    assert [reading.hertz[k] for k in spectra.reshape(2, -1).argmax(axis=1)] == [12, 20]


def test_octaves_stay_within_what_the_trials_hold():
    assert octaves(8, 32) == ((8, 16), (16, 32))
    assert octaves(7, 35) == ((7, 16), (16, 35))
    assert octaves(0, 80) == ((4, 8), (8, 16), (16, 32), (32, 45))
    assert octaves(0.5, 4) == ((0.5, 4),) and octaves(55, 90) == ((55, 90),)


@given(st.integers(1, 200))
def test_groups_hold_each_channel_once(n):
    names = [f"E{k}" for k in range(n)]
    groups = channel_groups(names)
    assert sorted(sum(groups, ())) == sorted(names) and max(map(len, groups)) <= 24
    assert groups == channel_groups(names[::-1])


@given(st.integers(1, 12), st.integers(2, 60), st.sampled_from([1e-6, 1, 1e3]))
def test_covariances_are_scikit_learns(n_chans, n_times, scale):
    rng = np.random.default_rng(n_times)
    X = scale * (rng.normal(size=(n_chans, n_chans)) @ rng.normal(3, size=(2, n_chans, n_times)))
    expected = np.array([oas(trial.T)[0] for trial in X])
    np.testing.assert_allclose(helpers.covariances(X) / scale**2, expected / scale**2, atol=1e-9)


def test_recentring_is_pyriemanns(motor):
    covs = helpers.covariances(motor.X)
    for metric, mean in {"euclid": covs.mean(axis=0), "riemann": mean_riemann(covs)}.items():
        vectors = Centre.of(covs, metric=metric).tangent_vectors(covs)
        np.testing.assert_allclose(vectors, tangent_space(covs, mean), atol=1e-6)
    aligned = Centre.of(motor.X @ motor.X.mT).align(motor.X)
    np.testing.assert_allclose((aligned @ aligned.mT).mean(axis=0), np.eye(21), atol=1e-3)


@pytest.mark.parametrize("metric", ["euclid", "riemann"])
def test_an_earlier_centre_counts_as_five_trials(motor, metric):
    covs = helpers.covariances(motor.X)
    today = Centre.of(covs[1:3], Centre(covs[0]), metric)
    repeated = Centre.of(covs[[0, 0, 0, 0, 0, 1, 2]], metric=metric)
    np.testing.assert_allclose(today.mean, repeated.mean, rtol=1e-5)
    with pytest.raises(ValueError, match="at least one trial"):
        Centre.of(covs[:0])


def test_vectors_mirror_with_the_signal(motor):
    mirror = Mirror.of(motor.ch_names, motor.classes)
    assert motor.ch_names[mirror.channels[motor.ch_names.index("FC5")]] == "FC6"
    plain, swapped = (helpers.covariances(X) for X in (motor.X, motor.X[:, mirror.channels]))
    vectors, images = (Centre.of(covs).tangent_vectors(covs) for covs in (plain, swapped))
    np.testing.assert_allclose(vectors[:, mirror.entries], images, atol=1e-3)


@pytest.mark.parametrize(
    ("classes", "labels"),
    [
        (["left_hand", "right_hand"], [1, 0]),
        (["feet", "ImagineLeft", "tongue", "ImagineRight"], [0, 3, 2, 1]),
        (["left hand right foot", "right hand left foot"], [1, 0]),
        (["hands", "feet"], None),
        (["right_hand", "rest"], None),
        (["left_hand", "right_foot"], None),
        (["bright", "bleft"], None),
    ],
)
def test_the_mirror_follows_from_the_class_names(classes, labels):
    mirror = Mirror.of(["C3", "Cz", "C4"], classes)
    assert (mirror and mirror.labels.tolist()) == labels


def test_the_mirror_needs_places_on_both_sides():
    sides = ["left", "right"]
    assert Mirror.of(["c4.", "P3", "EEG:C3"], sides).channels.tolist() == [2, 1, 0]
    biosemi = [f"{bank}{k}" for bank in "ABCD" for k in range(1, 33)]
    for names in (["Ch1", "Ch2", "Ch3", "Ch4"], ["C3", "Cz", "P3"], biosemi):
        assert Mirror.of(names, sides) is None


def test_the_quick_baseline_is_the_standard_pipeline(motor):
    X = motor.X.copy()
    X[3, 0] *= 300  # an artefact, which throws the first guess at the mean far off
    for signals in (motor.X, X):
        stock = make_pipeline(Covariances("oas"), TangentSpace(), LogisticRegression())
        ours, stock = (
            m.fit(signals[:30], motor.y[:30]) for m in (helpers.tangent_decoder(), stock)
        )
        assert distance_riemann(ours[1].centre_.mean, stock[1].reference_) < 0.25
        np.testing.assert_allclose(
            ours.predict_proba(X[30:]), stock.predict_proba(X[30:]), atol=0.01
        )


def test_bad_trials_are_named():
    X = np.ones((3, 2, 50))
    with pytest.raises(ValueError, match="flat"):
        helpers.covariances(X)
    with pytest.raises(ValueError, match="too slowly"):
        helpers.log_bandpower(X, 20)
    with pytest.raises(ValueError, match="trials, channels, times"):
        helpers.log_bandpower(X[0], 160)
    X[2, 1, 4] = np.nan
    with pytest.raises(ValueError, match="Trial 2 holds NaN"):
        helpers.covariances(X)
