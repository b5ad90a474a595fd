import mne
import numpy as np
import pytest
from pyriemann.geometry.distance import distance_riemann

import helpers

DECODERS = {"power": helpers.bandpower_decoder(160), "tangent": helpers.tangent_decoder()}


@pytest.mark.parametrize("seed", [0, 11])
def test_about_as_hard_as_the_recordings(seed):
    results = helpers.evaluate(DECODERS, helpers.simulate(10, seed=seed), [5, "all"])
    means = results.groupby(["method", "budget"], sort=False)["accuracy"].mean()
    np.testing.assert_allclose(means, [0.54, 0.57, 0.62, 0.69], atol=0.08)


def test_with_no_effect_decoders_score_chance():
    methods = DECODERS | {"borrowed": helpers.BorrowedTangentSpace()}
    results = helpers.evaluate(methods, helpers.simulate(10, effect=0))
    np.testing.assert_allclose(results.groupby("method")["accuracy"].mean(), 0.5, atol=0.06)


def test_mu_and_beta_weaken_opposite_the_hand(simulated):
    power = helpers.log_bandpower(simulated.pick(["C3", "C4"]).X, 160)
    right_minus_left = power[simulated.y == 1].mean(axis=0) - power[simulated.y == 0].mean(axis=0)
    assert (right_minus_left[:2] < right_minus_left[2:]).all()


def test_cues_come_in_shuffled_pairs(simulated):
    pairs = simulated.y.reshape(30, 15)[:, :14].reshape(-1, 2)
    assert (pairs.sum(axis=1) == 1).all() and 0.4 < pairs[:, 0].mean() < 0.6


def test_the_eye_dial_scales_the_gap_between_f7_and_f8():
    def gap(dial):
        trials = helpers.simulate(4, eye_movement=dial, band=None, window=(0.4, 0.6))
        sideways = -np.diff(trials.pick(["F7", "F8"]).X, axis=1).mean(axis=(1, 2))
        return sideways[trials.y == 0].mean() - sideways[trials.y == 1].mean()

    assert abs(gap(0)) < 15 and 35 < gap(1) < 120 and gap(2) > 1.7 * gap(1)


def test_the_drift_dial_moves_the_days_apart():
    def distance(dial):
        covs = helpers.covariances(helpers.simulate(1, 2, drift=dial).X)
        return distance_riemann(covs[:45].mean(axis=0), covs[45:].mean(axis=0))

    assert distance(0) < distance(1) < distance(3)


def test_the_filter_is_mnes_and_the_background_falls_as_one_over_f():
    settings = {"n_subjects": 1, "window": (-4, 4)}
    unfiltered = helpers.simulate(band=None, **settings).X.astype(float)
    by_mne = mne.filter.filter_data(unfiltered, 160, 8, 32, method="iir", verbose=False)
    np.testing.assert_allclose(
        helpers.simulate(**settings).X[..., 320:-320], by_mne[..., 320:-320], atol=0.05
    )
    power = helpers.log_bandpower(unfiltered, 160, [(36, 38), (72, 75)]).reshape(-1, 2).mean(axis=0)
    assert power[0] - power[1] == pytest.approx(np.log(2), abs=0.1)


def test_a_seed_fixes_each_person_whoever_else_is_simulated(simulated):
    np.testing.assert_allclose(helpers.simulate(2).X, simulated.X[:90], atol=1e-3)
    assert not np.allclose(helpers.simulate(1, seed=1).X, simulated.X[:45])


@pytest.mark.parametrize("name, value", [("n_subjects", 0), ("n_sessions", 1.5), ("effect", -1)])
def test_bad_arguments(name, value):
    with pytest.raises(ValueError, match=name):
        helpers.simulate(**{name: value})


def test_several_days_have_cues_in_random_order():
    pairs = helpers.simulate(3, 2, channels=["C3"]).y.reshape(18, 15)[:, :14].reshape(-1, 2)
    assert 0.35 < (pairs.sum(axis=1) == 1).mean() < 0.7


def test_choosing_channels_gives_what_picking_them_would(simulated):
    few = helpers.simulate(2, channels=["c4", "C3"])
    np.testing.assert_allclose(few.X, simulated[:90].pick(["C4", "C3"]).X, atol=1e-3)
    assert few.ch_names == ["C4", "C3"]
