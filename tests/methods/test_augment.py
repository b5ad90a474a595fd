"""Each augmentation against what it should do to a trial whose answer is known."""

import pytest
import torch

from helpers.methods.augment import NAMES as AUGMENTATIONS
from helpers.methods.augment import RandomMirror, RelativeNoise, TimeShift, augmenter

NAMES = ["C3", "Cz", "FC4", "C4", "FC3"]
SIDES = ["left hand", "right hand"]
X = torch.randn(200, 5, 100, generator=torch.Generator().manual_seed(0))
y = torch.arange(200) % 2


def test_time_shift_moves_all_channels_together_and_never_wraps():
    ramp = torch.arange(1.0, 101).expand(200, 5, -1)
    shifted, labels = TimeShift(1.0, 3, 0)(ramp, y)
    shifts = shifted[:, 0, 50] - ramp[:, 0, 50]
    assert set(shifts.tolist()) == set(range(-3, 4))
    moved = ramp + shifts[:, None, None]
    assert torch.equal(shifted, moved * ((moved >= 1) & (moved <= 100)))
    assert torch.equal(labels, y)


def test_noise_follows_each_channels_own_scale():
    scales = torch.tensor([1e-5, 1.0, 20.0, 300.0, 0.0])
    scaled = X * scales[:, None]
    noisy, _ = RelativeNoise(1.0, 0.3, 0)(scaled, y)
    torch.testing.assert_close((noisy - scaled).std((0, 2)), 0.3 * scales, rtol=0.03, atol=0)


def test_mirror_swaps_hemispheres_and_label_together():
    mirrored, labels = RandomMirror(0.5, NAMES, SIDES, 0)(X, y)
    swapped = labels != y
    assert 70 < swapped.sum() < 130
    assert torch.equal(mirrored[swapped], X[swapped][:, [3, 1, 4, 0, 2]])
    assert torch.equal(mirrored[~swapped], X[~swapped])


def test_the_mirror_keeps_feet_and_is_left_out_where_no_class_has_a_side():
    _, labels = RandomMirror(1.0, NAMES, ["feet", "right", "left"])(X[:3], torch.arange(3))
    assert labels.tolist() == [0, 2, 1]
    assert augmenter(["mirror"], NAMES, ["grasp", "rest"], 40) is None


def test_channel_dropout_silences_about_a_tenth_of_the_channels():
    dropped, _ = augmenter(["channel dropout"], NAMES, SIDES, 40)(X, y)
    assert 0.06 < (dropped.abs().amax(-1) < 1e-3).float().mean() < 0.14


@pytest.mark.parametrize("name", AUGMENTATIONS)
def test_seeded_fresh_on_each_call_and_harmless_to_input(name):
    given, labels, state = X.clone(), y.clone(), torch.get_rng_state()
    transform = augmenter([name], NAMES, SIDES, 40, random_state=1)
    first, second = transform(given, labels)[0], transform(given, labels)[0]
    assert torch.equal(first, augmenter([name], NAMES, SIDES, 40, random_state=1)(X, y)[0])
    assert not torch.equal(first, second)
    assert torch.equal(given, X) and torch.equal(labels, y)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: RandomMirror(1.0, ["C3", "Cz"], SIDES), "both sides"),
        (lambda: RandomMirror(1.0, NAMES, ["hands", "feet"]), "left and right"),
        (lambda: RandomMirror(1.0, NAMES, SIDES)(X, y + 1), "positions in classes"),
        (lambda: RandomMirror(1.0, ["C3", "C4"], SIDES)(X, y), "5 channels"),
        (lambda: TimeShift(1.0, 0.25), "whole number of samples"),
        (lambda: TimeShift(1.0, 100)(X, y), "only 100"),
        (lambda: RelativeNoise(1.0, -1), "zero or more"),
        (lambda: augmenter(["flip"], NAMES, SIDES, 40), "mirror.*flip"),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(ValueError, match=cause):
        attempt()
