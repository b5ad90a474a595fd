from dataclasses import fields, replace

import numpy as np
import pytest
import torch

from helpers.course import assignment
from helpers.course.project import Plan
from helpers.exercises import assignment1, assignment2, assignment3, lesson00


def test_a_cell_waits_for_just_the_steps_that_it_names(monkeypatch):
    shown = []
    monkeypatch.setattr(assignment, "display", lambda text: shown.append(text.data))
    answers = {"covariances": assignment1.covariances, "csp_filters": lambda covs, y, n: covs[0]}
    assert assignment1.STEPS.passed(answers, 1) and not shown
    assert not assignment1.STEPS.passed(answers, 1, 2, 4)
    assert shown[0].endswith("step 2 (`csp_filters`), step 4 (`riemannian_mean`).")


@pytest.mark.parametrize("seed", range(3))
def test_a_right_leak_detector_passes_whatever_shuffles_it_draws(seed):
    def leaks_labels(*given):
        return assignment2.leaks_labels(*given[:-1], np.random.default_rng(seed))

    assert assignment2.LEAKS_LABELS.check(leaks_labels).status == "right"


def seeds_itself(y, runs, n, rng):
    return assignment2.shuffle_within_runs(y, runs, n, np.random.default_rng(0))


def tunes_in_place(net, *rest):
    net.load_state_dict(assignment3.fine_tune(net, *rest).state_dict())
    return net


def trains_a_copy(net, *rest):
    return assignment3.train(assignment3.copy.deepcopy(net), *rest)


def predicts_in_any_mode(net, X):
    return net(torch.tensor(X)).softmax(1).detach().numpy()


@pytest.mark.parametrize(
    ("exercise", "answer", "words"),
    [
        (lesson00.IN_VOLTS, lambda raw: raw.rescale(1e-6), "copy"),
        (assignment2.SHUFFLE_WITHIN_RUNS, seeds_itself, "rng that you are given"),
        (assignment3.FINE_TUNE, tunes_in_place, "deepcopy"),
        (assignment3.TRAIN, trains_a_copy, "not a copy"),
        (assignment3.PREDICT, predicts_in_any_mode, "evaluation mode"),
    ],
)
def test_what_an_answer_does_to_its_input_counts(exercise, answer, words):
    feedback = exercise.check(answer)
    assert feedback.status == "wrong" and words in feedback.message
    assert "raised" not in feedback.message


def whole_plan(**changes):
    entries = {field.name: f"<script>{field.name}" for field in fields(Plan)}
    entries |= {"budget": 5, "protocol": "within a day", "margin": 0.05}
    return Plan(**entries | {"band": (8, 32), "window": (0, 3)} | changes)


@pytest.mark.parametrize(
    ("name", "slip"),
    [
        ("budget", "five"),
        ("protocol", "next day"),
        ("margin", 5),
        ("band", "8-32"),
        ("window", (3, 0)),
        ("baseline", "<script>method"),
    ],
)
def test_a_plan_that_could_not_be_run_gets_no_fingerprint(name, slip):
    with pytest.raises(ValueError, match=name):
        whole_plan(**{name: slip})


def test_a_plan_is_ready_when_whole_and_every_entry_moves_its_fingerprint():
    names = [field.name for field in fields(Plan)]
    plan = whole_plan()
    assert plan.ready(wide=np.zeros(3)) and not plan.ready(wide=...)
    assert "<script>" not in plan._repr_html_()
    blanked = [replace(plan, **{name: ...}) for name in names]
    assert [one.missing for one in blanked] == [[name] for name in names]
    assert not any(one.ready() for one in blanked)
    assert len({one.fingerprint for one in [plan, *blanked]}) == len(names) + 1
