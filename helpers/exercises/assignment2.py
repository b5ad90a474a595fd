"""Steps of assignment 2: cross-validation, a permutation test, and two detectors of leaks."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.model_selection import KFold, LeaveOneGroupOut, cross_val_predict

from helpers.course import suspects
from helpers.course.assignment import Steps
from helpers.course.exercise import Exercise
from helpers.course.suspects import Analysis
from helpers.course.watched import WatchedExercise

Array = np.ndarray
Generator = np.random.Generator


def _runs(rng: Generator, shortest: int, longest: int) -> Array:
    """Runs of any numbers and lengths, now and then interleaved."""
    numbers = rng.choice(13, rng.integers(2, 5), replace=False)
    runs = np.repeat(numbers, rng.integers(shortest, longest + 1, len(numbers)))
    return rng.permutation(runs) if rng.random() < 0.4 else runs


def balanced_accuracy(y: Array, predicted: Array) -> float:
    return np.mean([np.mean(predicted[y == k] == k) for k in np.unique(y)])


def _guesses(rng: Generator) -> tuple:
    classes = rng.choice(5, rng.integers(2, 4), replace=False)
    y = rng.permutation(np.repeat(classes, rng.integers(1, 7, len(classes))))
    return y, np.where(rng.random(len(y)) < 0.5, y, rng.choice(classes, len(y)))


def _numbered_from_zero(y: Array, predicted: Array) -> float:
    classes = range(len(set(y)))
    return balanced_accuracy(y, predicted) if set(y) == set(classes) else np.nan


BALANCED_ACCURACY = Exercise(
    balanced_accuracy,
    _guesses,
    hint="For each k in np.unique(y), take the predictions where y == k, and the share that equal k.",
    mistakes={
        lambda y, predicted: np.mean(y == predicted): (
            "That is plain accuracy, in which a common class counts for more."
        ),
        _numbered_from_zero: "The classes may be any whole numbers. Take them from np.unique(y).",
        lambda y, predicted: balanced_accuracy(predicted, y): (
            "You grouped the trials by their predicted class. Group them by the true one."
        ),
    },
    also_right=[lambda y, predicted: recall_score(y, predicted, average="macro")],
)


def held_out_predictions(model: Any, X: Array, y: Array, runs: Array) -> Array:
    predicted = np.empty_like(y)
    for run in np.unique(runs):
        test = runs == run
        predicted[test] = clone(model).fit(X[~test], y[~test]).predict(X[test])
    return predicted


class NearestRemembered(ClassifierMixin, BaseEstimator):
    """Gives the label of the nearest trial that it was ever fitted to, so any leak shows."""

    def fit(self, X: Array, y: Array) -> "NearestRemembered":
        self.seen_ = [*getattr(self, "seen_", []), *zip(X, y, strict=True)]
        return self

    def predict(self, X: Array) -> Array:
        trials, labels = map(np.array, zip(*self.seen_, strict=True))
        return labels[np.linalg.norm(X[:, None] - trials, axis=-1).argmin(axis=1)]


def _model_and_runs(rng: Generator) -> tuple:
    runs = _runs(rng, 2, 7)
    X, y = rng.normal(size=(len(runs), 2)).round(2), rng.integers(3, size=len(runs))
    return NearestRemembered(), X, y, runs


def _one_model(model: Any, X: Array, y: Array, runs: Array) -> Array:
    predicted = np.empty_like(y)
    for train, test in LeaveOneGroupOut().split(X, groups=runs):
        predicted[test] = model.fit(X[train], y[train]).predict(X[test])
    return predicted


HELD_OUT_PREDICTIONS = Exercise(
    held_out_predictions,
    _model_and_runs,
    hint="Start with np.empty_like(y). For each run, test = runs == run; fit a clone on ~test, "
    "and write its predictions into [test].",
    mistakes={
        _one_model: "One model served every split, and remembered earlier fits. Clone it each time.",
        lambda model, X, y, _: model.fit(X, y).predict(X): "The test trials were in the training.",
        lambda model, X, y, runs: cross_val_predict(model, X, y, cv=KFold(len(set(runs)))): (
            "You cut equal folds. Runs differ in length, so use their numbers."
        ),
        lambda m, X, y, runs: held_out_predictions(m, X, y, runs)[
            np.argsort(runs, kind="stable")
        ]: ("The predictions are sorted by run. Put each where its trial is in X."),
    },
    also_right=[
        lambda m, X, y, runs: cross_val_predict(m, X, y, groups=runs, cv=LeaveOneGroupOut())
    ],
    equivalent=["np.unique(runs) -> runs"],
    n_cases=20,
)


def shuffle_within_runs(y: Array, runs: Array, n_permutations: int, rng: Generator) -> Array:
    shuffles = np.empty((n_permutations, len(y)), y.dtype)
    for row in shuffles:
        for run in np.unique(runs):
            row[runs == run] = rng.permutation(y[runs == run])
    return shuffles


def _labels_in_runs(rng: Generator) -> tuple:
    runs = _runs(rng, 3, 7)
    y = rng.integers(rng.integers(2, 4), size=len(runs))
    return y, runs, int(rng.integers(150, 200)), rng


def _fair_shuffles(got: Any, y: Array, runs: Array, n: int, rng: Generator) -> str | None:
    shuffles = np.asarray(got)
    if shuffles.shape != (n, len(y)):
        return f"Expected an array of shape {(n, len(y))}, but got one of shape {shuffles.shape}."
    for run in np.unique(runs):
        within, labels = shuffles[:, runs == run], y[runs == run]
        if (np.sort(within) != np.sort(labels)).any():
            return "Each run must keep its own labels, and as many of each."
    fair = shuffle_within_runs(y, runs, n, rng)
    if len(np.unique(shuffles, axis=0)) < 0.75 * len(np.unique(fair, axis=0)):
        return "Too many rows are the same. Shuffle every run afresh for every row."
    for run in np.unique(runs):
        shares = (shuffles[:, runs == run] == y[runs == run][0]).mean(axis=0)
        if np.abs(shares - shares.mean()).max() > 3 / np.sqrt(n):  # six standard errors or more
            return "Some labels stay near their places. Every order must be as likely as any other."
    return None


def _by_sorting(y: Array, runs: Array, n_permutations: int, rng: Generator) -> Array:
    shuffled = np.argsort(runs + rng.random((n_permutations, len(y))), axis=1)
    return y[shuffled][:, np.argsort(np.argsort(runs))]


def _shuffles_copies(y: Array, runs: Array, n_permutations: int, rng: Generator) -> Array:
    rng.shuffle(y[runs == runs[0]])
    return np.tile(y, (n_permutations, 1))


def _was_drawn_from(before: Generator, after: Generator) -> str | None:
    if before.bit_generator.state != after.bit_generator.state:
        return None
    return (
        "Draw from the rng that you are given. With np.random the caller cannot repeat your "
        "shuffles, and with a seed of your own every call gives the same ones."
    )


SHUFFLE_WITHIN_RUNS = WatchedExercise(
    shuffle_within_runs,
    _labels_in_runs,
    hint="For each row and each run, set row[runs == run] to rng.permutation(y[runs == run]).",
    mistakes={
        lambda y, _, n, rng: np.array([rng.permutation(y) for _ in range(n)]): (
            "You shuffled across the runs. That also breaks the link between a run and its "
            "labels, which the experiment never did."
        ),
        _shuffles_copies: (
            "Nothing moved. y[mask] is a copy, so shuffling it in place leaves y as it was."
        ),
    },
    verify=_fair_shuffles,
    also_right=[_by_sorting],
    equivalent=["np.unique(runs) -> runs"],
    n_cases=10,
    watch=_was_drawn_from,
    watched=3,
)


def permutation_test(
    analysis: Analysis, X: Array, y: Array, runs: Array, shuffles: Array
) -> tuple[float, Array, float]:
    score = balanced_accuracy(y, analysis(X, y, runs))
    null = np.array([balanced_accuracy(labels, analysis(X, labels, runs)) for labels in shuffles])
    reached = np.sum(null > score - 1e-12)  # so that rounding errors break no tie
    return score, null, (1 + reached) / (1 + len(null))


def _small_study(rng: Generator) -> tuple:
    # Classes of four and eight trials give scores that floats hold exactly, so ties are ties.
    y, runs = (
        rng.permuted(np.tile([0, 0, 0, 0, 1, 1], (2, 1)), axis=1).ravel(),
        np.repeat([1, 2], 6),
    )
    X = (rng.normal(size=(12, 2)) + rng.uniform(0, 2) * y[:, None]).round(2)
    return (
        suspects.every_feature,
        X,
        y,
        runs,
        shuffle_within_runs(y, runs, int(rng.integers(3, 15)), rng),
    )


def _with_p(p_value: Any) -> Any:
    def test(*given: Any) -> tuple:
        score, null, _ = permutation_test(*given)
        return score, null, p_value(score, null)

    return test


def _scored_by(score: Any) -> Any:
    """The test with ``score(predict, y, labels)`` as the score of one order of labels."""

    def test(analysis: Analysis, X: Array, y: Array, runs: Array, shuffles: Array) -> tuple:
        every = [score(lambda given: analysis(X, given, runs), y, row) for row in [y, *shuffles]]
        return every[0], every[1:], np.mean(np.array(every) >= every[0])

    return test


PERMUTATION_TEST = Exercise(
    permutation_test,
    _small_study,
    hint="For each row of shuffles, call analysis(X, row, runs) and score it against that same row. "
    "Return the three results in order.",
    mistakes={
        _with_p(lambda score, null: np.mean(null >= score)): (
            "Count the real order too, above and below the line. A p-value is never zero."
        ),
        _with_p(lambda score, null: (1 + np.sum(null > score)) / (1 + len(null))): (
            "A shuffle that ties with the real score counts against it. Use >=."
        ),
        _scored_by(lambda predict, y, row: balanced_accuracy(row, predict(y))): (
            "You kept the real labels' predictions. Run the analysis again on each shuffle, "
            "or a leak inside it will not show in the null."
        ),
        _scored_by(lambda predict, y, row: balanced_accuracy(y, predict(row))): (
            "You scored the shuffles against the real labels. Score each against itself."
        ),
        _scored_by(lambda predict, _, row: np.mean(row == predict(row))): "Use balanced accuracy.",
    },
    also_right=[_scored_by(lambda predict, _, row: balanced_accuracy_score(row, predict(row)))],
    equivalent=["null > score - 1e-12 -> null >= score - 1e-12"],
    n_cases=12,
)


def leaks_labels(analysis: Analysis, X: Array, y: Array, runs: Array, rng: Generator) -> bool:
    shuffles = shuffle_within_runs(y, runs, 40, rng)
    _, null, _ = permutation_test(analysis, X, y, runs, shuffles)
    return np.mean(null) - 0.5 > 4 * np.std(null) / np.sqrt(len(null))


def _study(rng: Generator, effect: float, interleaved: bool = False) -> tuple[Array, Array, Array]:
    y = rng.permuted(np.tile([0, 1], (3, 16)), axis=1).ravel()
    X, runs = rng.normal(effect * y[:, None], size=(96, 160)), np.repeat([4, 12, 8], 32)
    order = rng.permutation(96) if interleaved else np.arange(96)
    return X[order], y[order], runs[order]


def sees_some_test_labels(X: Array, y: Array, runs: Array) -> Array:
    return np.where(np.arange(len(y)) % 6, suspects.every_feature(X, y, runs), y)


def always_says_rest(X: Array, y: Array, runs: Array) -> Array:
    return np.zeros_like(y)


def _planted_label_leak(rng: Generator) -> tuple:
    leaky = [suspects.selects_first, suspects.keeps_the_best, suspects.augments_first]
    honest = [suspects.selects_inside, suspects.every_feature, suspects.centres_the_test_run]
    return [*leaky, *honest][rng.integers(6)], *_study(rng, 0.5 * int(rng.integers(2))), rng


def _null(analysis: Analysis, X: Array, y: Array, runs: Array, rng: Generator) -> Array:
    return permutation_test(analysis, X, y, runs, _by_sorting(y, runs, 40, rng))[1]


def _t_test(*given: Any) -> bool:
    null = _null(*given)
    return bool(null.mean() > 0.5 + 4 * null.std(ddof=1) / 40**0.5)


def _beyond_four_deviations(
    analysis: Analysis, X: Array, y: Array, runs: Array, rng: Generator
) -> bool:
    null = _null(analysis, X, y, runs, rng)
    return null.mean() - 0.5 > 4 * null.std()


LEAKS_LABELS = Exercise(
    leaks_labels,
    _planted_label_leak,
    hint="Make 40 shuffles with step 3, get their scores from step 4, and apply the formula. "
    "The real score plays no part.",
    mistakes={
        lambda analysis, X, y, runs, _: balanced_accuracy(y, analysis(X, y, runs)) > 0.9: (
            "A high score is no proof of a leak, nor a low one of honesty. Look at the null scores."
        ),
        lambda analysis, X, y, runs, rng: (
            permutation_test(analysis, X, y, runs, shuffle_within_runs(y, runs, 40, rng))[2] < 0.05
        ): (
            "A small p-value says that the real labels can be decoded, not that they leak. "
            "Compare the null scores with a half."
        ),
        _beyond_four_deviations: (
            "You miss the smaller leaks. The standard error is the deviation over the root of B."
        ),
        lambda analysis, X, y, runs, rng: (
            not leaks_labels(analysis, X, y, runs, rng)
        ): "That is the wrong way round: True means a leak.",
    },
    also_right=[_t_test],
    equivalent=[
        "4 * np.std(null) -> 5 * np.std(null)",
        "shuffle_within_runs(y, runs, 40, rng) -> shuffle_within_runs(y, runs, 41, rng)",
    ],
    n_cases=24,
    edge_cases=[
        (analysis, *_study(np.random.default_rng(seed), 0), np.random.default_rng(seed))
        for seed, analysis in enumerate([sees_some_test_labels, always_says_rest])
    ],
)


def leaks_trials(analysis: Analysis, X: Array, y: Array, runs: Array) -> bool:
    before = analysis(X, y, runs)
    for run in np.unique(runs):
        watched, spoilt = np.array_split(np.flatnonzero(runs == run), 2)
        changed = X.copy()
        changed[spoilt] += 100 * X.std(axis=0)
        if np.any(analysis(changed, y, runs)[watched] != before[watched]):
            return True
    return False


def _peeks_in_one_run(number: int) -> Analysis:
    def centres_one_test_run(X: Array, y: Array, runs: Array) -> Array:
        leaky, honest = (
            suspects.centres_the_test_run(X, y, runs),
            suspects.every_feature(X, y, runs),
        )
        return np.where(runs == number, leaky, honest)

    return centres_one_test_run


def _planted_trial_leak(rng: Generator) -> tuple:
    leaky = [suspects.centres_the_test_run, *map(_peeks_in_one_run, (4, 8, 12))]
    honest = [suspects.every_feature, suspects.selects_inside, sees_some_test_labels]
    X, y, runs = _study(rng, 0.5, interleaved=rng.random() < 0.5)
    return [*leaky, *honest][rng.integers(7)], X * rng.choice([1e-6, 1, 1e6]), y, runs


def _watching(watch: Any, n_runs: int | None = None) -> Any:
    """The detector that compares the predictions which ``watch(in_run, spoilt)`` marks."""

    def detect(analysis: Analysis, X: Array, y: Array, runs: Array) -> bool:
        changes = []
        for run in np.unique(runs)[:n_runs]:
            in_run = runs == run
            spoilt = in_run & (np.cumsum(in_run) > in_run.sum() // 2)
            after = analysis(X + np.outer(spoilt, 100 * X.std(axis=0)), y, runs)
            changes.append((after != analysis(X, y, runs))[watch(in_run, spoilt)].any())
        return any(changes)

    return detect


LEAKS_TRIALS = Exercise(
    leaks_trials,
    _planted_trial_leak,
    hint="np.flatnonzero(runs == run) gives a run's trials, and np.array_split halves them. "
    "Copy X anew for each run, and compare the first half's predictions alone.",
    mistakes={
        _watching(lambda _, spoilt: ~spoilt): (
            "You accuse honest analyses. The spoilt trials may change their own predictions, and "
            "those of other runs, which train on them. Watch only the first half of the same run."
        ),
        _watching(lambda in_run, spoilt: in_run & ~spoilt, n_runs=1): (
            "You tried only the first run. A leak can hide in any."
        ),
        lambda *_: False: "You never find a leak. Did the spoiling reach your copy? X[mask][half:] "
        "is another copy, so index once, with trial numbers. One changed prediction is enough.",
    },
    also_right=[_watching(lambda in_run, spoilt: in_run & ~spoilt)],
    equivalent=[  # any large change serves
        "100 * X.std(axis=0) -> 101 * X.std(axis=0)",
        "X.std(axis=0) -> X.std()",
        "changed[spoilt] += 100 * X.std(axis=0) -> changed[spoilt] -= 100 * X.std(axis=0)",
        "np.unique(runs) -> runs",
    ],
    n_cases=30,
)

STEPS = Steps(
    BALANCED_ACCURACY,
    HELD_OUT_PREDICTIONS,
    SHUFFLE_WITHIN_RUNS,
    PERMUTATION_TEST,
    LEAKS_LABELS,
    LEAKS_TRIALS,
)
