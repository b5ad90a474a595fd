import re
import subprocess
import sys
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import resample_poly
from sklearn.metrics import balanced_accuracy_score

import helpers
from tests.methods.rhythm_tasks import (
    alpha,
    at,
    blink,
    each_new_person,
    flicker,
    rhythm,
    task,
    theta,
)

EVERYONE = helpers.simulate(5, effect=4, seed=3, trials_per_run=25)
NEW = EVERYONE.metadata.groupby("subject")["skill"].first().idxmax()
OTHERS, PERSON = EVERYONE[EVERYONE.metadata["subject"] != NEW], EVERYONE.person(NEW)
TEST = PERSON[30:]


@pytest.fixture(scope="module")
def decoder():
    return helpers.calibrate(OTHERS, PERSON[:10], PERSON.X[10:30])


def scores(person=PERSON, others=OTHERS, labelled=slice(10)):
    decoder = helpers.calibrate(others, person[labelled], person.X[10:30])
    return decoder.decision_function(person.X[30:])


def accuracy(values):
    return np.mean((values > 0) == TEST.y)


def mean_score(trials, n_labels, lend=lambda others: others):
    """Balanced accuracy on each person's last third, from the first `n_labels` of the rest."""
    found = []
    for others, new in each_new_person(trials):
        cut = 2 * len(new) // 3
        decoder = helpers.calibrate(lend(others), new[:n_labels], new.X[n_labels:cut])
        found.append(balanced_accuracy_score(new.y[cut:], decoder.predict(new[cut:])))
    return np.mean(found)


def test_a_strong_effect_is_found_with_labels_without_and_with_one_class():
    for labelled in (slice(10), [], np.flatnonzero(PERSON.y[:10] == 0)):
        assert accuracy(scores(labelled=labelled)) > 0.85


@pytest.mark.parametrize(
    ("effect", "counts"), [(flicker, (20, 20, 20)), (theta, (30, 30)), (alpha, (45, 15))]
)
def test_other_rhythms_more_classes_and_unequal_ones(effect, counts):
    trials = task(effect, counts)
    none, many = mean_score(trials, 0), mean_score(trials, 40)
    assert none > 0.85 and many > none - 0.03


def test_theta_is_read_although_it_is_strongest_on_the_forehead():
    def forehead(rng, y):
        reach = at("Fp1", "Fp2") + 0.7 * at("Fz")
        return reach * rhythm(rng, len(y), (5, 7)) * (0.5 + 3.5 * y)

    assert mean_score(task(forehead), 0) > 0.8


def test_the_others_refute_the_mirror_where_left_and_right_are_flicker_rates():
    trials = task(flicker)
    assert mean_score(replace(trials, classes=["left", "right"]), 0) == mean_score(trials, 0) > 0.85


def test_others_who_recorded_one_class_a_session_still_teach():
    def apart(others):
        return replace(others, metadata=others.metadata.assign(session=others.y))

    assert mean_score(task(theta), 0, apart) > 0.85


def test_lopsided_labels_do_not_pull_the_centre():
    found = []
    for others, new in each_new_person(task(alpha, (45, 45))):
        first, second = (np.flatnonzero(new.y[:50] == k) for k in (0, 1))
        decoders = [helpers.calibrate(others, new[np.r_[first[:n], second[:2]]]) for n in (2, 18)]
        found.append([decoder.score(new[50:], new.y[50:]) for decoder in decoders])
    even, lopsided = np.mean(found, axis=0)
    assert lopsided > even - 0.02


def test_lopsided_labels_of_real_people_favour_neither_class(grasp):
    shares = []
    for others, new in each_new_person(grasp[grasp.metadata["subject"] < 6]):
        rest, grasps = (np.flatnonzero(new.y[:80] == k) for k in (0, 1))
        decoder = helpers.calibrate(others, new[np.sort(np.r_[rest[:25], grasps[:3]])])
        shares.append(decoder.predict(new[80:]).mean())
    assert 0.25 < np.mean(shares) < 0.75


@pytest.mark.parametrize("factor", [1e-6, 1e-3, 1e3])
def test_arrays_in_another_unit_are_refused(decoder, factor):
    wrong = factor * PERSON.X[10:30]
    for call in decoder.predict, decoder.recentre, partial(helpers.calibrate, OTHERS, PERSON[:10]):
        with pytest.raises(ValueError, match="must be in µV"):
            call(wrong)


def test_blinks_in_one_class_are_not_read():
    trials = task(blink)
    assert helpers.tangent_decoder().fit(trials.X[:40], trials.y[:40]).score(
        trials.X[40:60], trials.y[40:60]
    ) == pytest.approx(1, abs=0.1)
    assert mean_score(trials, 40) < 0.65


@pytest.mark.parametrize("spoil", [lambda y: 1 - y, np.random.default_rng(0).permutation])
def test_it_falls_back_on_own_labels(spoil):
    trials = task(alpha)
    own = [
        helpers.tangent_decoder().fit(new.X[:12], new.y[:12]).score(new.X[40:], new.y[40:])
        for _, new in each_new_person(trials)
    ]
    spoilt = mean_score(trials, 12, lambda others: replace(others, y=spoil(others.y)))
    assert spoilt >= np.mean(own) > 0.6


def test_labels_teach_channels_that_the_others_lack():
    trials = task(flicker, (20, 20, 20))
    assert mean_score(trials, 40, lambda others: others.pick(["C3", "Cz", "C4"])) > 0.85


@pytest.mark.parametrize("n_labels", [0, 10, 60])
def test_probabilities_mean_what_they_say(n_labels):
    trials = task(lambda rng, y: 0.55 * alpha(rng, y), (100, 100), n_people=6)
    confidence, right = [], []
    for others, new in each_new_person(trials):
        decoder = helpers.calibrate(others, new[:n_labels], new.X[n_labels:80])
        confidence += decoder.predict_proba(new[80:]).max(axis=1).tolist()
        right += (decoder.predict(new[80:]) == new.y[80:]).tolist()
    confidence, right = np.array(confidence), np.array(right)
    for half in (confidence < np.median(confidence), confidence >= np.median(confidence)):
        assert right[half].mean() == pytest.approx(confidence[half].mean(), abs=0.07)


def three_channel_days(drift):
    trials = task(alpha, n_people=6, n_days=5, drift=drift).pick(["Cz", "Pz", "Oz"])
    for others, new in each_new_person(trials):
        yield others, [new[new.metadata["session"] == day] for day in range(1, 6)]


@pytest.mark.parametrize("drift", [0, 0.3])
def test_recentring_keeps_the_labels_and_one_trial_does_no_harm(drift):
    found = []
    for others, days in three_channel_days(drift):
        # Misleading people, so that only the labels can make it right.
        decoder = helpers.calibrate(replace(others, y=1 - others.y), days[0])
        for day, start in product(days[1:], range(0, 20, 2)):
            parts = [day.X[start : start + n] for n in (0, 1, 2)] + [day.X[:20]]
            found.append([decoder.recentre(X).score(day.X[20:], day.y[20:]) for X in parts])
    stale, one, two, twenty = np.mean(found, axis=0)
    assert min(one, two) > stale - 0.01 and twenty > 0.85
    assert drift == 0 or twenty > stale + 0.05 and two > one > stale


def test_labels_of_other_days_have_their_own_centres():
    found = []
    for others, days in three_channel_days(0.5):
        today, earlier = days[4], helpers.Trials.concatenate([day[:10] for day in days[:4]])
        decoders = [
            helpers.calibrate(others, labelled, today.X[:20])
            for labelled in (today[[]], days[0][:10], days[0], earlier)
        ]
        found.append([each.score(today[20:], today.y[20:]) for each in decoders])
    none, *labelled = np.mean(found, axis=0)
    assert min(labelled) > none - 0.03 and none > 0.85


def test_recentring_withstands_an_artefact_and_follows_another_amplifier(decoder):
    before = decoder.decision_function(TEST)
    artefact = PERSON.X[:1].copy()
    artefact[:, 8] *= 100
    assert accuracy(decoder.recentre(artefact).decision_function(TEST)) > 0.85
    weaker = decoder.recentre(PERSON.X[:30] / 3).decision_function(TEST.X / 3)
    assert np.corrcoef(weaker, before)[0, 1] > 0.95 and accuracy(weaker) > 0.85
    np.testing.assert_array_equal(decoder.decision_function(TEST), before)


def test_each_prediction_depends_on_its_trial_alone(decoder):
    alone = [decoder.predict_proba(trial[None])[0] for trial in TEST.X]
    np.testing.assert_allclose(decoder.predict_proba(TEST.X), alone, atol=1e-4)
    assert (decoder.predict(TEST.X) == np.argmax(alone, axis=1)).all()
    assert decoder.predict(TEST[[]]).shape == (0,)


def test_predict_matches_channels_by_name(decoder):
    backwards = TEST.pick(TEST.ch_names[::-1])
    respelt = replace(backwards, ch_names=[f"EEG:{name}" for name in backwards.ch_names])
    for given in (TEST, respelt, backwards.to_epochs()):
        np.testing.assert_allclose(
            decoder.predict_proba(given), decoder.predict_proba(TEST.X), atol=1e-4
        )


def test_predict_at_other_lengths_rates_and_bands(decoder):
    faster = replace(TEST, X=resample_poly(TEST.X, 25, 16, axis=-1), sfreq=250)
    unfiltered = helpers.simulate(5, effect=4, seed=3, trials_per_run=25, band=None).person(NEW)[
        30:
    ]
    for given in (TEST.X[..., :480], faster, unfiltered):
        np.testing.assert_allclose(
            decoder.predict_proba(given), decoder.predict_proba(TEST), atol=0.05
        )
    assert accuracy(decoder.decision_function(TEST.crop(1, 2))) > 0.75


def test_calibrate_matches_channels_and_classes_by_name():
    backwards = PERSON.pick(PERSON.ch_names[::-1])
    respelt = replace(backwards, ch_names=[f"EEG {n.upper()}-REF" for n in backwards.ch_names])
    expected = scores()
    np.testing.assert_allclose(scores(respelt), expected, atol=1e-3)
    recoded = replace(PERSON, y=1 - PERSON.y, classes=PERSON.classes[::-1])
    np.testing.assert_allclose(scores(recoded), -expected, atol=1e-3)


def test_other_montages_rates_references_and_a_single_lender():
    few = PERSON.pick(["C3", "Cz", "C4", "CP3", "CP4", "FC1"])
    faster = replace(few, X=resample_poly(few.X, 25, 16, axis=-1) * 1e-6, sfreq=250)
    assert np.corrcoef(scores(faster), scores(few))[0, 1] > 0.99
    motor = PERSON.pick(helpers.region(PERSON.ch_names, "motor"))
    averaged = replace(motor, X=motor.X - motor.X.mean(axis=1, keepdims=True))
    dead = replace(few, X=few.X * (np.arange(6) != 1)[:, None])
    for person in (few, averaged, dead):
        assert accuracy(scores(person)) > 0.8
    best = OTHERS.metadata.groupby("subject")["skill"].first().idxmax()
    assert accuracy(scores(few, OTHERS.person(best), labelled=[])) > 0.8


def test_the_estimator_is_the_same_recipe(decoder):
    method = helpers.PriorDecoder().pretrain(OTHERS)
    method.fit(PERSON.X[:10], PERSON.y[:10], unlabelled=PERSON.X[10:30])
    np.testing.assert_allclose(method.predict_proba(TEST.X), decoder.predict_proba(TEST.X))


def test_bad_input_is_named(decoder):
    gap, flat = TEST.X.copy(), TEST.X.copy()
    gap[2, 8, 5], flat[3] = np.nan, 7
    for given, message in [
        (gap, "Trial 2 holds NaN or infinity, in C3"),
        (flat, "Trial 3 is flat"),
        (TEST.X * 1e-6, "volts"),
        (TEST.X[0], r"shape \(trials, 64, times\)"),
        (TEST.X[..., :80], "1 s or more"),
        (TEST.pick(["C3", "C4"]), "No channel named"),
        (TEST.filter((8, 13)), "reads 8-32 Hz"),
    ]:
        with pytest.raises(ValueError, match=message):
            decoder.predict(given)
    for others, labelled, message in [
        (OTHERS, PERSON[PERSON.y == 0], "one class"),
        (OTHERS, PERSON[:1], "one class"),
        (OTHERS[OTHERS.y == 0], PERSON, "two or more classes"),
        (OTHERS, OTHERS, "one person"),
        (OTHERS, replace(PERSON, classes=["a", "b"]), "classes"),
        (OTHERS.pick(["C3", "C4"]), PERSON.pick(["O1", "O2"]), "none of the channels"),
        (OTHERS, replace(PERSON, band=(0.5, 4)), "share no frequencies"),
    ]:
        with pytest.raises(ValueError, match=message):
            helpers.calibrate(others, labelled)


def test_the_example_in_the_docs(recordings, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "calibrate.md").read_text(encoding="utf-8")
    today, tomorrow = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[:2]
    checks = """
assert set(predictions) == {0, 1} and len(predictions) == 140
import sys
assert not {"torch", "moabb", "braindecode"} & set(sys.modules)
"""
    for script in (today, tomorrow + checks):
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_real_grasps_gain_from_other_people(grasp):
    methods = {"calibrate": helpers.PriorDecoder(), "own": helpers.tangent_decoder()}
    results = helpers.evaluate(methods, grasp, [5], n_jobs=1)
    ours, own = (helpers.person_scores(results, name, 5) for name in methods)
    assert helpers.paired_difference(ours, own).low > 0 and ours.mean() > 0.75


def test_real_glances_keep_the_slowest_band_out(recordings):
    trials = helpers.load_physionet(range(1, 21), band=None).pick(["F7", "F8", "FT7", "C3", "C4"])
    decoder = helpers.calibrate(trials[45:], trials[:10])
    assert decoder.reader.reading.bands[0] == (8, 16)
