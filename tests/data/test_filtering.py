from dataclasses import replace

import mne
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import helpers
from helpers.data.filtering import band_pass

WIDE = helpers.simulate(1, n_runs=1, band=None, window=(-2, 4), channels=["C3", "C4"])


def by_mne(X, sfreq, low, high):
    return mne.filter.filter_data(X.astype(float), sfreq, low, high, method="iir", verbose="error")


@given(
    st.sampled_from([125, 160, 256, 1000]),
    st.sampled_from([(8, 32), (0.5, 4), (1, 20), (None, 30), (2, None)]),
    st.integers(2, 3000),
)
def test_it_is_mnes_iir_filter_at_any_length(sfreq, edges, n_times):
    X = np.random.default_rng(n_times).normal(40, 10, (2, 3, n_times))
    band = (edges[0] or 0, edges[1] or sfreq / 2)
    np.testing.assert_allclose(band_pass(X, sfreq, band), by_mne(X, sfreq, *edges), atol=1e-7)


def test_trials_are_filtered_once_and_declare_their_band():
    once = WIDE.filter((8, 32))
    np.testing.assert_allclose(once.X, by_mne(WIDE.X, 160, 8, 32), atol=1e-4)
    assert once.band == (8, 32) and once.X.dtype == np.float32
    assert once.filter([8, 32]) is once and once.filter((1, 40)) is once is once.filter(None)


def test_a_narrower_band_moves_only_the_edge_that_changes():
    once = WIDE.filter((8, 32))
    for asked in [(8, 13), (4, 13)]:
        assert once.filter(asked).band == (8, 13)
        np.testing.assert_allclose(once.filter(asked).X, by_mne(once.X, 160, None, 13), atol=1e-4)
    with pytest.raises(ValueError, match="nothing is left of 0.5-4 Hz"):
        once.filter((0.5, 4))


def test_a_band_is_declared_and_never_guessed_from_the_signal():
    undeclared = replace(WIDE.filter((8, 32)), band=None)
    assert undeclared.filter((0.5, 4)).band == (0.5, 4)
