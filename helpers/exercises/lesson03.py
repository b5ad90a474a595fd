"""Exercises of lesson 3: the binomial threshold, a permutation p-value, verdicts and planning."""

import numpy as np
from scipy import stats

from helpers.course.exercise import Exercise
from helpers.course.question import Question
from helpers.course.quiz import Quiz, QuizQuestion


def needed_correct(n_trials: int, n_classes: int, alpha: float) -> int:
    k = np.arange(n_trials + 1)
    at_least_k = stats.binom.sf(k - 1, n_trials, 1 / n_classes)
    return k[at_least_k <= alpha].min()


def _test_set(rng: np.random.Generator) -> tuple:
    n_trials = rng.integers(11, rng.choice([20, 60, 300]))
    return int(n_trials), int(rng.integers(2, 6)), float(rng.choice([0.1, 0.05, 0.01, 0.001]))


NEEDED_CORRECT = Exercise(
    needed_correct,
    _test_set,
    hint="stats.binom.sf(k - 1, n, p) is the chance of k or more. Find the first k where it is "
    "at most alpha.",
    mistakes={
        lambda n, c, alpha: needed_correct(n, c, alpha) - 1: (
            "One too few: that is the largest count that is not significant. sf(k) and isf are "
            "about more than k, not k or more."
        ),
        lambda n, c, alpha: needed_correct(n, 2, alpha): (
            "You took chance to be one half. With n_classes it is 1 / n_classes."
        ),
        lambda n, c, alpha: needed_correct(n, c, alpha / 2): (
            "That is a two-sided test. Here only a high score counts, so use all of alpha."
        ),
        lambda n, c, alpha: needed_correct(n, c, alpha) / n: "Give a count of trials, not a share.",
    },
    also_right=[
        lambda n, c, alpha: stats.binom.isf(alpha, n, 1 / c) + 1,
        lambda n, c, alpha: next(
            k for k in range(n + 1) if 1 - stats.binom.cdf(k - 1, n, 1 / c) <= alpha
        ),
    ],
    edge_cases=[(5, 2, 0.05)],
    # A p-value that equals alpha is a matter of rounding, and counts beyond n_trials never win.
    equivalent=[
        "at_least_k <= alpha -> at_least_k < alpha",
        "n_trials + 1 -> n_trials + 2",
        "k[at_least_k <= alpha].min() -> k[at_least_k <= alpha][0]",
    ],
)


def p_value(score: float, null: np.ndarray) -> float:
    return (1 + np.sum(null >= score)) / (1 + len(null))


def _shuffles(rng: np.random.Generator) -> tuple:
    """Scores from few trials, so that ties are common."""
    n_trials = rng.integers(4, 20)
    null = rng.binomial(n_trials, 0.5, rng.integers(3, 40)) / n_trials
    return rng.binomial(n_trials, rng.uniform(0.4, 0.9)) / n_trials, null


P_VALUE = Exercise(
    p_value,
    _shuffles,
    hint="Count the shuffles that score at least as high. Add one to that count and to the total.",
    mistakes={
        lambda score, null: np.mean(null >= score): (
            "That can be 0, which no number of shuffles can show. Count the real labels too."
        ),
        lambda score, null: (1 + np.sum(null > score)) / (1 + len(null)): (
            "A tie does as well as you did, and with few trials ties are common. Use >=."
        ),
        lambda score, null: np.mean(null > score): "Count ties, and count the real labels too.",
        lambda score, null: (1 + np.sum(null >= score)) / len(null): (
            "The real labels belong in the total as well."
        ),
        lambda score, null: p_value(-score, -null): "You counted the shuffles that do worse.",
    },
    also_right=[lambda score, null: np.mean(np.append(null, score) >= score)],
)


READ_A_ROW = Question(
    "not resolved",
    "Among twelve comparisons a p-value of 0.03 is unremarkable, and the interval reaches past the "
    "margin. It is a lead to test on new people.",
    "Which p-value applies to a row that was not named beforehand? Does the interval fit the margin?",
    mistakes={
        "a gain": "It would be, had you named it beforehand. One of twelve needs p_corrected.",
        "a loss": "The whole interval lies above zero.",
        "the same within the margin": "A large p-value does not show that, and +9 is outside it.",
    },
)


def corrected_t(differences: np.ndarray, n_train: int, n_test: int) -> float:
    variance = differences.var(ddof=1) * (1 / len(differences) + n_test / n_train)
    return differences.mean() / np.sqrt(variance)


def _differences(rng: np.random.Generator) -> tuple:
    sizes = int(rng.integers(20, 200)), int(rng.integers(5, 40))
    return rng.normal(rng.normal(0, 0.1), 0.1, rng.integers(3, 15)), *sizes


CORRECTED_T = Exercise(
    corrected_t,
    _differences,
    hint="Multiply differences.var(ddof=1) by the bracket, take the root, and divide the mean by it.",
    mistakes={
        lambda d, train, test: corrected_t(d, train, 0): (
            "That is the naive t. The term n_test / n_train is missing."
        ),
        lambda d, train, test: corrected_t(d, test, train): "n_train and n_test are swapped.",
        lambda d, train, test: corrected_t(d, train + test, test): (
            "Divide n_test by the training trials alone, not by all trials."
        ),
        lambda d, train, test: corrected_t(d, train, test) * np.sqrt(len(d) / (len(d) - 1)): (
            "Nearly. NumPy's variance divides by J unless you pass ddof=1."
        ),
    },
    also_right=[
        lambda d, train, test: (
            stats.ttest_1samp(d, 0).statistic / np.sqrt(1 + len(d) * test / train)
        )
    ],
)

HALF_THE_GAIN = Question(
    4,
    "The error of a mean falls with the root of the number of people, so half the gain takes about "
    "four times as many.",
    "The standard error is the spread divided by the square root of the number of people.",
    mistakes={
        2: "Twice the people shrinks the error only by the square root of two.",
        0.5: "A smaller gain is harder to see, so it takes more people.",
    },
    tolerance=0.1,
)

QUIZ = Quiz(
    QuizQuestion(
        "A decoder's permutation test gives p = 0.03. What does that mean?",
        right="Shuffled labels did as well 3% of the time",
        because="A p-value is how often luck alone does at least as well.",
        wrong={
            "The decoder is useless with probability 3%": "The test assumes that it is useless, "
            "and so cannot say how likely that is.",
            "The decoder is good enough to use": "A tiny effect is significant on enough trials.",
        },
    ),
    QuizQuestion(
        "Four trials in five are rest. A decoder's plain accuracy is 0.78. What next?",
        right="Look at each class's recall",
        because="Their mean, the balanced accuracy, shows whether it finds the rare class at all.",
        wrong={
            "Report it: that is far above 0.5": "Always saying rest would score 0.8.",
            "Discard it: that is below 0.8": "It may get 78% of each class right, which is good.",
        },
    ),
    QuizQuestion(
        "A is 1 point ahead of B, with an interval of -9 to +11. What may you write?",
        right="The comparison is not resolved",
        because="Both a large gain and a large loss still fit these people.",
        wrong={
            "A and B perform the same": "That needs the whole interval within a margin.",
            "A is slightly better on average": "That turns noise into a finding.",
        },
    ),
    QuizQuestion(
        "Which of these gives better evidence that A beats B for people in general?",
        right="Recording more people",
        because="Each person is a new, independent difference.",
        wrong={
            "Repeating the cross-validation": "The folds reuse the same trials of the same heads.",
            "Drawing more shuffles": "That makes a p-value more exact, and adds no data.",
        },
    ),
)
