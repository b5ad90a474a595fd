from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import (
    GroupKFold,
    RepeatedStratifiedKFold,
    TimeSeriesSplit,
    cross_val_score,
)

import helpers
from helpers.evaluation.splits import PROTOCOLS, held_out_blocks, person_splits

DAYS = helpers.simulate(3, 3, effect=2).pick(["C3", "Cz", "C4", "CP3", "CP4"])
PERSON = DAYS.person(1)
DAY = PERSON.metadata["session"].to_numpy()
DECODER = helpers.tangent_decoder()


@given(st.sampled_from(PROTOCOLS), st.integers(0, 12), st.integers(0, 99))
def test_splits_share_no_trial_keep_the_test_set_and_nest(protocol, budget, seed):
    splits = list(person_splits(PERSON, [budget, budget + 2], protocol, draws=2, random_state=seed))
    for few, more in zip(splits[::2], splits[1::2], strict=True):
        used = [*few.labelled, *few.unlabelled, *few.test]
        assert len(set(used)) == len(used) and few.test.tolist() == more.test.tolist()
        assert np.bincount(PERSON.y[few.labelled], minlength=2).tolist() == [budget, budget]
        assert set(few.labelled) < set(more.labelled) and set(few.pool) == set(more.pool)
    assert len({tuple(split.labelled) for split in splits[1:6:2]}) == 3


def test_each_protocol_learns_from_the_days_that_it_names():
    def days(protocol):
        splits = person_splits(PERSON, [5], protocol)
        return [({*DAY[split.pool]}, {*DAY[split.test]}) for split in splits]

    assert days("within a day") == [({day}, {day}) for day in (1, 2, 3) for _ in range(3)]
    assert days("the next day") == [({1}, {2}), ({2}, {3})]
    assert days("another day") == [({2, 3}, {1}), ({1, 3}, {2}), ({1, 2}, {3})]


def test_by_default_other_days_make_no_difference():
    together = helpers.evaluate({"m": DECODER}, PERSON, [5])
    alone = helpers.evaluate({"m": DECODER}, PERSON[DAY == 3], [5])
    assert together["roc_auc"][6:].tolist() == pytest.approx(alone["roc_auc"].tolist())


def test_days_go_by_their_order_not_their_names():
    named = replace(
        PERSON, metadata=PERSON.metadata.replace({"session": {1: "pre", 2: "mid", 3: "end"}})
    )
    results = helpers.evaluate({"m": DECODER}, named, protocol="the next day")
    assert results["session"].tolist() == ["mid", "end"]


def test_a_days_only_run_is_cut_into_contiguous_blocks():
    mixed = replace(
        PERSON, metadata=PERSON.metadata.assign(run=PERSON.metadata["run"].where(DAY > 1, 1))
    )
    blocks = held_out_blocks(mixed)
    assert (np.diff(blocks) >= 0).all() and np.bincount(blocks).tolist() == [
        10,
        10,
        8,
        10,
        7,
        *[15] * 6,
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "splitter",
    [GroupKFold(3), TimeSeriesSplit(3), RepeatedStratifiedKFold(n_repeats=2, random_state=0)],
)
def test_scikit_learn_splitters(splitter):
    groups = PERSON.groups() if isinstance(splitter, GroupKFold) else None
    options = {"cv": splitter, "groups": groups, "scoring": "balanced_accuracy"}
    expected = cross_val_score(DECODER, PERSON.X, PERSON.y, **options)
    results = helpers.evaluate({"m": DECODER}, DAYS, protocol=splitter, subjects=[1])
    np.testing.assert_allclose(results["balanced_accuracy"], expected)
    distinct = set().union(*(test for _, test in splitter.split(PERSON.X, PERSON.y, groups)))
    assert helpers.per_person(results)["n_test"].item() == pytest.approx(len(distinct))
    assert set(results["protocol"]) == {type(splitter).__name__}


@pytest.mark.parametrize(
    "trials, protocol, words",
    [(PERSON[DAY == 1], "the next day", "has one session"), (PERSON, "session", "must be one of")],
)
def test_impossible_protocols_are_named(trials, protocol, words):
    with pytest.raises(ValueError, match=words):
        helpers.evaluate({"m": DECODER}, trials, protocol=protocol)


@pytest.fixture(scope="module")
def moabb_data():
    """MOABB's paradigm and dataset of simulated people, and the trials as MOABB cuts them."""
    from moabb.paradigms import LeftRightImagery

    from helpers.course.runs_as_sessions import RunsAsSessions

    wide = helpers.simulate(3, trials_per_run=30, band=None, window=(-1, 4)).pick(DAYS.ch_names)
    paradigm, dataset = LeftRightImagery(), RunsAsSessions(wide)
    X, labels, metadata = paradigm.get_data(dataset)
    y = (labels == "right_hand").astype(int)
    return paradigm, dataset, helpers.Trials(X, y, wide.classes, metadata, wide.ch_names, 160)


@pytest.mark.parametrize("kind", ["WithinSession", "CrossSession", "CrossSubject"])
def test_equals_moabbs_own_evaluation(kind, moabb_data, tmp_path):
    from moabb import evaluations

    paradigm, dataset, trials = moabb_data
    theirs = getattr(evaluations, f"{kind}Evaluation")(
        paradigm, [dataset], random_state=7, overwrite=True, hdf5_path=str(tmp_path)
    ).process({"m": DECODER})
    protocol = {
        "WithinSession": evaluations.WithinSessionSplitter(random_state=7),
        "CrossSession": "another day",
        "CrossSubject": evaluations.CrossSubjectSplitter(),
    }[kind]
    results = helpers.evaluate({"m": DECODER}, trials, protocol=protocol)
    ours = helpers.person_scores(results, "m", scoring="roc_auc")
    expected = theirs["score"].groupby(pd.to_numeric(theirs["subject"])).mean()
    # MOABB scores a held-out person session by session, and the loop scores them whole.
    tolerance = 0.05 if kind == "CrossSubject" else 1e-6
    np.testing.assert_allclose(ours.sort_index(), expected, atol=tolerance)
