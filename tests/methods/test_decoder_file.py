import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import helpers

TRIALS = helpers.simulate(3).pick(["C3", "Cz", "C4"])
NEW = TRIALS.person(3)
DECODER = helpers.calibrate(TRIALS[:90], NEW[:10], NEW.X[10:30])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("decoder") / "mine.npz"
    DECODER.save(path)
    return path


def test_a_loaded_decoder_predicts_and_recentres_as_the_saved_one(saved):
    loaded = helpers.load_decoder(str(saved))
    assert loaded.classes == NEW.classes and list(saved.parent.glob("tmp*")) == []
    for ours, theirs in [(loaded, DECODER), (loaded.recentre(NEW[:3]), DECODER.recentre(NEW[:3]))]:
        np.testing.assert_array_equal(ours.predict_proba(NEW), theirs.predict_proba(NEW))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "version 2, newer"),
        ({"coef": np.zeros((2, 3))}, "damaged.*coef has shape"),
        ({"intercept": np.array([np.nan, 0])}, "damaged.*NaN"),
        ({"intercept": np.array([print, print])}, "damaged.*type object"),
        ({"centre_0": np.zeros((2, 3, 3))}, "damaged.*positive definite"),
        ({"layout": "[]"}, "damaged"),
        ({"layout": "[" * 10**5}, "damaged"),
        ({"padding": np.zeros(2**26, np.uint8)}, "more than 64 MB"),
    ],
)
def test_a_wrong_file_is_named(saved, tmp_path, change, message):
    with np.load(saved, allow_pickle=False) as arrays:
        np.savez_compressed(tmp_path / "wrong.npz", **(dict(arrays) | change))
    with pytest.raises(ValueError, match=f"wrong.npz .*{message}"):
        helpers.load_decoder(tmp_path / "wrong.npz")


def test_a_header_that_claims_terabytes_allocates_nothing(tmp_path):
    header = io.BytesIO()
    claim = {"descr": "<i8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(header, claim)
    with zipfile.ZipFile(tmp_path / "huge.npz", "w") as archive:
        archive.writestr("format_version.npy", header.getvalue())
    with pytest.raises(ValueError, match="damaged"):
        helpers.load_decoder(tmp_path / "huge.npz")


@given(st.floats(0, 0.999), st.booleans())
def test_damage_is_refused_or_harmless(saved, where, cut):
    content = bytearray(saved.read_bytes())
    content[(position := int(where * len(content)))] ^= 0xFF
    (path := saved.with_name("damaged.npz")).write_bytes(content[:position] if cut else content)
    try:
        loaded = helpers.load_decoder(path)
    except ValueError as error:
        assert "damaged.npz is damaged" in str(error)
    else:
        np.testing.assert_array_equal(loaded.predict_proba(NEW), DECODER.predict_proba(NEW))
