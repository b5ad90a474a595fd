# ---
# jupyter:
#   jupytext:
#     notebook_metadata_filter: kernelspec,-jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 3. Is 62% above chance, and is pipeline A better than B?
#
# **175 minutes.** You need lesson 1's decoders and verdicts, and lesson 2's cross-validation. It helps to
# have met a p-value before.
#
# Your decoder gets 28 of 45 trials right, which is 62%. Chance is 50%, so it works. Or does it? A
# score from few trials is partly luck, and so is the gap between two scores. This lesson measures the
# luck.
#
# After this lesson you can:
#
# - find the score that beats chance, by the binomial distribution or by shuffling labels;
# - tell "the same within a margin" from "not resolved", and correct for many comparisons;
# - plan how many people you need, and say why folds are no substitute;
# - get the same result from MOABB, the field's benchmark, and read its five plots.

# %% tags=["colab"]
# On Colab this installs the course, keeping Colab's NumPy and torch. Elsewhere it does nothing.
import sys

if "google.colab" in sys.modules:
    import importlib.metadata
    import pathlib
    import subprocess

    address = ""
    wheels = [path.as_uri() for path in pathlib.Path.cwd().glob("few_labels-*.whl")]
    assert wheels or address, "Upload the course's wheel (few_labels-*.whl) to the Files pane."
    wanted = ["few-labels[moabb] @ " + max(wheels, default=address)]
    wanted += [f"{name}=={importlib.metadata.version(name)}" for name in ("numpy", "torch")]
    pip = subprocess.run([sys.executable, "-m", "pip", "install", *wanted], capture_output=True)
    assert pip.returncode == 0, pip.stderr.decode()

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import helpers
from helpers import plots, say
from helpers.exercises import lesson03 as exercises
from helpers.progress import progress

data = helpers.start_lesson(subjects=range(1, 11))
fists = data.load(band=(8, 32), window=(0, 3))
motor = helpers.region(fists.ch_names, "motor")
fists = fists.pick(motor)  # the 21 channels over the motor cortex

# %% [markdown]
# ## Part 1: How far does guessing stray? (40 minutes)
#
# Let ten thousand decoders toss a coin for every trial. One run here has 15 trials and one person has
# 45. A whole session of BNCI2014_001, a dataset that many papers use, has 144 left and right trials.
#
# **Predict:** on 15 trials, how many of these decoders reach 62%?

# %%
rng = np.random.default_rng(0)
guesses = {n: rng.integers(2, size=(10_000, n)).mean(axis=1) for n in (15, 45, 144)}

fig, axes = plt.subplots(1, 3, sharex=True, figsize=(7.5, 2.6))
for ax, (n, scores) in zip(axes, guesses.items(), strict=True):
    values, counts = np.unique(scores, return_counts=True)
    ax.bar(values, counts, width=0.85 / n, lw=0, color=np.where(values >= 0.62, "#CC6677", "0.7"))
    ax.set(title=f"{n} trials: {np.mean(scores >= 0.62):.1%} reach 0.62", xlabel="Accuracy")
axes[0].set_ylabel("Decoders")
helpers.show(fig, "simulated", alt="Scores from guessing: wide at 15 trials and narrow at 144.")

# %% [markdown]
# Fifty per cent is only where guessing lands *on average*. The same 62% is routine on 15 trials and
# rare on 144. An accuracy means nothing without its number of test trials.
#
# ### The binomial threshold
#
# We need not simulate. Any one sequence of $k$ right and $n-k$ wrong guesses has the probability
# $c^k (1-c)^{n-k}$, where $c$ is one over the number of classes, and there are $\binom{n}{k}$ such
# sequences. That is the *binomial distribution*. The chance of guessing $k$ *or more* right is
#
# $$p = \sum_{j=k}^{n} \binom{n}{j}\, c^j (1-c)^{n-j}.$$
#
# This is a *p-value*: how often luck alone does at least as well. It is not the probability that your
# decoder is useless. A score is *significant* if $p$ is at most a level $\alpha$ (alpha) that you chose
# beforehand. Then $\alpha$ caps the *false-positive rate*, the share of useless decoders that pass.

# %%
from math import comb

by_hand = sum(comb(45, j) * 0.5**45 for j in range(28, 46))
by_scipy = stats.binom.sf(28 - 1, 45, 0.5)  # sf(k) is the chance of more than k
say.result(None, f"For 28 of 45, p = {by_hand:.3f} by the formula and {by_scipy:.3f} by SciPy.")

# %% [markdown]
# So our 62% misses the customary $\alpha = 0.05$. That does not show the decoder to be useless, only
# that 45 trials cannot tell it from a coin.
#
# ### Exercise 1: how many must be right?


# %%
def needed_correct(n_trials, n_classes, alpha):
    """The fewest right answers whose p-value is at most alpha."""
    ...


exercises.NEEDED_CORRECT.check(needed_correct)

# %% [markdown]
# **Change it:** how many trials does it take for 55% to be significant? What do four classes do?


# %%
def draw_threshold(n_trials, n_classes, alpha):
    guessing, k = stats.binom(n_trials, 1 / n_classes), np.arange(n_trials + 1)
    needed = int(guessing.isf(alpha)) + 1
    fig, ax = plt.subplots(figsize=(7, 2.6))
    shade = np.where(k >= needed, "#CC6677", "0.7")
    ax.bar(k / n_trials, guessing.pmf(k), width=0.85 / n_trials, color=shade, lw=0)
    ax.axvline((needed - 0.5) / n_trials, color="#CC6677")
    title = f"Significant from {needed} of {n_trials} ({needed / n_trials:.1%})"
    ax.set(xlim=(0, 1), xlabel="Accuracy by guessing", ylabel="Probability", title=title)
    return fig


alt = "The binomial distribution, with its significant upper tail marked."
dials = {"n_trials": [15, 30, 45, 90, 144, 288, 1000], "n_classes": [2, 3, 4]}
helpers.explore(draw_threshold, None, alt, {"n_trials": 45}, **dials, alpha=[0.05, 0.01, 0.001])

# %% [markdown]
# ### Unequal classes
#
# The formula assumes that the classes are equally common. Here are features of pure noise, and labels of
# which four in five are "rest".
#
# **Predict:** what plain accuracy does a classifier reach, and does the binomial pass it?

# %%
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score

rng = np.random.default_rng(0)
train_X, test_X = rng.standard_normal((2, 100, 5))
truth = (np.arange(100) % 5 == 0).astype(int)  # 0 is rest
predicted = LogisticRegression().fit(train_X, truth).predict(test_X)

plain, recalls = np.mean(predicted == truth), recall_score(truth, predicted, average=None)
plain_p = stats.binomtest(np.sum(predicted == truth), 100, 0.5, alternative="greater").pvalue
say.result(
    "simulated",
    f"Plain accuracy {plain:.2f}; against one half, p = {plain_p:.0e}.",
    f"Recalls {recalls[0]:.2f} and {recalls[1]:.2f}, so balanced accuracy {recalls.mean():.2f}.",
)

# %% [markdown]
# The classifier has learned only that rest is common, and plain accuracy calls that a triumph. A class's
# *recall* is the share of its own trials that are got right. Balanced accuracy is the mean of the recalls,
# and it is not fooled.
#
# It has a price. Half of the score now rests on the rare class's few trials, so it strays further. With
# $n_0$ and $n_1$ test trials in the two classes, it is as noisy as a score from this many in equal classes:
#
# $$n_\text{balanced} = \frac{4}{1/n_0 + 1/n_1}$$
#
# Our 80 and 20 trials are worth 64. The grey band in this course's figures is drawn for that number.
#
# <details><summary>Where does that come from?</summary>
#
# By tossing coins, a recall on $n_k$ trials has the variance $1/(4 n_k)$. The mean of two independent
# recalls then has $(1/n_0 + 1/n_1)/16$. Set that equal to $1/(4n)$, and solve for $n$.
#
# </details>
#
# **Stopping point.** You can judge a score from one test set, whatever its classes. To resume, select the
# next cell and choose Run All Above.
#
# ## Part 2: What is chance for a cross-validated score? (30 minutes)
#
# The binomial counts independent guesses. Two everyday scores are not that.
#
# - **Cross-validated accuracy.** Each run tests one fold and trains the others. A fluke that two runs
#   share is rewarded twice, so the folds are not independent.
# - **AUC**, the area under the ROC curve: the chance that a random right-hand trial gets a more
#   "right-hand" output than a random left-hand one. It counts pairs of trials, not trials.
#
# A *permutation test* handles both, and unequal classes too. If the EEG has nothing to do with the labels,
# any other order of cues would have done as well. So shuffle the labels, redo the *whole* cross-validation,
# and see where the real score stands among the shuffled ones, the *null distribution*.
#
# Shuffle only as the experiment could have. In general that means within each run. Look at these cues:

# %%
person = fists.person(fists.subjects[0])
runs = person.groups()
cues = pd.DataFrame({"run": runs + 1, "cue": np.array(["L", "R"])[person.y]})
pairs = cues.groupby(["run", cues.groupby("run").cumcount() // 2]).ngroup()

for run, own in cues.groupby("run"):
    print(f"Run {run}:", *own["cue"].groupby(pairs).sum())

# %% [markdown]
# They come in pairs, one of each hand in a random order. So we shuffle within pairs, which scikit-learn's
# `permutation_test_score` takes as its `groups`. The decoder is lesson 1's tangent space, ending in *ridge*
# regression, a linear classifier that is quick to fit.

# %%
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import LeaveOneGroupOut, permutation_test_score
from sklearn.pipeline import make_pipeline

decoder = make_pipeline(*helpers.tangent_decoder()[:-1], RidgeClassifier())
by_run = {"cv": [*LeaveOneGroupOut().split(runs, groups=runs)], "scoring": "balanced_accuracy"}

score, null, p = permutation_test_score(
    decoder, person.X, person.y, groups=pairs, n_permutations=9, **by_run
)
shuffled = ", ".join(f"{value:.2f}" for value in np.sort(null))
say.result(fists, f"The real labels score {score:.2f}, and nine shuffles {shuffled}: p = {p:.1f}.")

# %% [markdown]
# ### Exercise 2: from shuffles to a p-value
#
# The p-value is the share of all labellings that score at least as high as the real one. The real one is a
# labelling too. With the real score $s$ and $B$ shuffled scores $s_b$:
#
# $$p = \frac{1 + \#\{b : s_b \ge s\}}{1 + B}$$


# %%
def p_value(score, null):
    """score: with the real labels. null: (shuffles,), the scores with shuffled ones."""
    ...


exercises.P_VALUE.check(p_value)

# %% [markdown]
# Nine shuffles cannot give less than 0.1; a thousand is usual. `helpers.permutation_test` finds the pairs
# itself, and is quick because steps that use no labels need fitting only once a fold. It pools the runs'
# trials where scikit-learn averages their scores, so the two can differ a little.

# %%
scorings = {"Accuracy": "balanced_accuracy", "AUC": "roc_auc"}
tests = {name: [] for name in scorings}
for one in progress([fists.person(subject) for subject in fists.subjects], "People"):
    for name, scoring in scorings.items():
        test = helpers.permutation_test(decoder, one.X, one.y, one.groups(), scoring=scoring)
        tests[name].append(test)

# %%
fig, axes = plt.subplots(1, 2, sharex=True, sharey=True, figsize=(7.5, 3))
for ax, (name, (test, *_)) in zip(axes, tests.items(), strict=True):
    ax.hist(test.null, (np.arange(47) - 0.5) / 45, density=True, color="0.75", label="shuffled")
    ax.plot(np.arange(46) / 45, 45 * stats.binom.pmf(range(46), 45, 0.5), "k:", label="binomial")
    ax.axvline(test.score, color=helpers.colours(["Tangent space"])["Tangent space"], label="real")
    ax.set(xlabel=name, title=f"{name} {test.score:.2f}, p = {test.p_value:.3f}")
axes[0].set_ylabel("Density")
plots.legend_beside(axes[1])
helpers.show(fig, fists, alt="One person's shuffled scores, the binomial curve and the real score.")

# %% [markdown]
# That is the first person. Every shuffle is a decoder that we know to be useless, so we can count, for
# everyone, how many of them the binomial threshold of 29 in 45 would pass.

# %%
exact = 100 * stats.binom.sf(28, 45, 0.5)
passed = {
    name: helpers.estimate([100 * np.mean(test.null > 28.5 / 45) for test in everyone], (0, 100))
    for name, everyone in tests.items()
}
say.result(
    fists,
    f"Independent guesses: {exact:.1f} false positives in 100.",
    *(f"{k}, cross-validated: {say.interval(v, 'in 100', '.1f')}." for k, v in passed.items()),
)
data.remark("For accuracy the binomial is roughly right here. For AUC it passes far too many.")

# %% [markdown]
# Independent guesses pass less than five times in a hundred, because a threshold must be a whole number
# of trials. Use the binomial for accuracy on one held-out test set. For anything else it is a rough guide,
# as is the grey band in this course's figures, and the permutation test decides.
#
# **Stopping point.** You can test one person's cross-validated score. To resume, select the next cell and
# choose Run All Above.
#
# ## Part 3: Is A better than B? (35 minutes)
#
# We cross two kinds of features with two classifiers, LDA and logistic regression (LR). The plan comes
# before any score:
#
# - The question is A, the tangent space with LR, against B, the classic CSP with LDA. The margin is 5 points.
# - The other two pipelines are set against B as well, with a correction.
# - We ask on the fists, and on a second dataset with more trials a person: an imagined grasp or rest.
#   It is downloaded on first use.

# %%
from pyriemann.estimation import Covariances
from pyriemann.spatialfilters import CSP
from pyriemann.tangentspace import TangentSpace
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

steps = {
    "CSP + LDA": (CSP(nfilter=6), LinearDiscriminantAnalysis()),
    "CSP + LR": (CSP(nfilter=6), LogisticRegression()),
    "Tangent space + LR": (TangentSpace(), LogisticRegression()),
    "Tangent space + LDA": (TangentSpace(), LinearDiscriminantAnalysis()),
}
pipelines = {name: make_pipeline(Covariances("oas"), *two) for name, two in steps.items()}
A, B = "Tangent space + LR", "CSP + LDA"

# %%
datasets = {"Fists": fists, "Grasp": data.grasp()}
results = {name: helpers.evaluate(pipelines, trials) for name, trials in datasets.items()}
both = list(datasets.values())

palette = helpers.colours(["CSP", "Tangent space"])
colour = {name: palette[name.split(" +")[0]] for name in pipelines}
fig, axes = plt.subplots(1, 2, sharex=True, sharey=True, figsize=(7.5, 2.8))
for ax, (title, table) in zip(axes, results.items(), strict=True):
    scores = {name: helpers.person_scores(table, name) for name in pipelines}
    plots.rows(scores, ax, colour=colour).set_title(title)
helpers.show(fig, both, alt="Each person's accuracy with four pipelines, on two datasets.")

# %% [markdown]
# Do not judge by whether these intervals overlap. They are wide because people differ, and someone who is
# good with one pipeline tends to be good with the other. Pairing takes that out. With $d_i$ person $i$'s
# score with A minus their score with B, and $s$ the *spread* (standard deviation) of those differences, the
# *paired t-test* is
#
# $$t = \frac{\bar d}{s / \sqrt{n}}.$$
#
# The denominator is the *standard error*. This test's p-value is *two-sided*, since either pipeline might
# win, and it is below 0.05 just where the 95% interval excludes zero.
#
# **Predict:** will the two datasets end the same way?

# %%
paired = {
    k: [helpers.person_scores(table, name) for name in (A, B)] for k, table in results.items()
}

ax = plots.gaps(paired, colour=colour[A])
ax.set_title(f"{A} against {B}")
helpers.show(ax.figure, both, alt="Each person's difference between A and B, on two datasets.")

for name, (a, b) in paired.items():
    sentence = say.gap(f"{name}, A", a, "B", b)
    say.result(datasets[name], f"{sentence} SciPy's p = {stats.ttest_rel(a, b).pvalue:.3f}.")
data.remark(
    "On the fists the comparison is not resolved, and that is the result to report. The grasp has more "
    "trials a person and an interval about half as wide, which is enough for an answer."
)

# %% [markdown]
# ### "The same", or "not resolved"?
#
# A large p-value never shows that two pipelines are alike: a small study tends to get one whatever
# the truth. To claim "the same" you must rule out every difference that would matter, so the whole interval
# has to lie within the margin. Watch what the margin does to one and the same result.

# %%
a, b = paired["Fists"]
endings = [say.gap(f"Margin {m}: A", a, "B", b, margin=m / 100) for m in (2, 5, 10, 20)]
say.result(fists, *endings)

# %% [markdown]
# A wide enough margin turns any "not resolved" into "the same", and says nothing. That is why you fix it
# beforehand, from what a user would notice, and always state it.
#
# **Ties.** Scores move in steps of one trial, so a few people can differ by exactly the same amount. Their
# spread is then zero, and the formula claims to be certain. These three made-up people each lose one trial.

# %%
before = pd.Series([31, 38, 26]) / 45
after = before - 1 / 45
say.result(
    "simulated",
    f"By the formula: {100 * (after - before).mean():+.1f} points, "
    f"with a standard error of {100 * (after - before).sem():.1f}.",
    say.gap("After", after, "before", before, step=1 / 45),
)

# %% [markdown]
# Three lucky ties resolve nothing. The course's intervals take the spread to be at least one trial, the
# `step`; scores from `person_scores` know their own.
#
# ### Many comparisons
#
# Every test is another chance to be unlucky. With $m$ independent tests of nothing, at least one passes
# with probability $1 - 0.95^m$: about one time in seven for three tests, and two in five for ten.
#
# *Bonferroni's* correction multiplies each p-value by $m$. *Holm's* gives the same protection and finds
# more. Sort the p-values, multiply the smallest by $m$, the next by $m - 1$ and so on, and never let one
# overtake the next, or pass 1:
#
# $$\tilde p_{(i)} = \min\left(1,\ \max_{j \le i}\, (m - j + 1)\, p_{(j)}\right)$$


# %%
def holm(p_values):
    ordered = pd.Series(p_values).sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).sort_index()


each_person = pd.Series([test.p_value for test in tests["Accuracy"]])
say.result(
    fists,
    f"Of part 2's {len(each_person)} people, {sum(each_person <= 0.05)} beat chance when tested alone, "
    f"and {sum(holm(each_person) <= 0.05)} after Holm's correction.",
)

# %% [markdown]
# `helpers.compare` does all of this part in one call. It sets every method against a baseline at every
# budget, applies Holm's correction over the table, and gives the verdict. Its differences are shares, so 0.05
# is five points.

# %%
from IPython.display import display

tables = {name: helpers.compare(table, baseline=B) for name, table in results.items()}
columns = ["method", "difference", "low", "high", "p_value", "p_corrected", "verdict"]
for name, table in tables.items():
    say.result(datasets[name], f"{name}: each pipeline against {B}.")
    display(table[columns].set_index("method").round(3))

# %%
data.remark(
    "On the grasp, A's narrow lead does not survive the correction: had we not named it beforehand, we "
    "could say only that it is the same within the margin. The tangent space with LDA fails outright, "
    "because plain LDA cannot estimate how 120 features vary together from about as many trials. "
    "That ratio is its worst case, and `shrinkage` mends it."
)

# %% [markdown]
# A gain or a loss here needs `p_corrected` to be at most 0.05. The intervals are not corrected, so one can
# exclude zero in a row that is no gain. One comparison named in advance needs no correction, which is a good
# reason to name one. We asked ours on two datasets, though, so to claim a win on *either* you would double
# its p-value. Note too that a resolved gain can lie wholly inside the margin: real, but too small to matter.
#
# ### Exercise 3: read a row
#
# A table of twelve comparisons has a row with the interval +0.5 to +9 points, `p_value` 0.03 and
# `p_corrected` 0.30. You had not singled it out beforehand. How does it end, with a margin of 5?

# %%
exercises.READ_A_ROW.check(...)

# %% [markdown]
# **Stopping point.** You can compare pipelines over people, and say how each comparison ended. To resume,
# select the next cell and choose Run All Above.
#
# ## Part 4: How many people do you need? (35 minutes)
#
# Papers often claim a gain of a point or two. The *power* of a study is its chance of resolving a gain
# that is really there, and 80% is the usual aim. For a true gain $\delta$ and a spread $s$, that takes about
#
# $$n = \left(\frac{(1.96 + 0.84)\, s}{\delta}\right)^2 + 2$$
#
# people. We take the spread from our own two comparisons.
#
# <details><summary>Where do those numbers come from?</summary>
#
# The mean difference must lie 1.96 standard errors above zero to be resolved. It scatters around $\delta$ by
# one standard error, and stays above $\delta$ minus 0.84 of them four times in five. So $\delta$ must be
# $1.96 + 0.84$ times $s / \sqrt n$. The two extra people pay for not knowing $s$ exactly.
#
# </details>
#
# **Predict:** how many people does a two-point gain need? Twenty? Fifty?


# %%
def people_needed(gain, spread):
    return np.ceil(((1.96 + 0.84) * spread / gain) ** 2 + 2)


spreads = {
    name: 100 * max((a - b).std(), 1 / a.attrs["n_trials"]) for name, (a, b) in paired.items()
}
gains = np.linspace(1, 10, 91)

fig, ax = plt.subplots(figsize=(6.5, 3.2))
for (name, spread), style in zip(spreads.items(), ["-", "--"], strict=True):
    ax.semilogy(gains, people_needed(gains, spread), style, label=name)
ax.set_yticks([3, 10, 30, 100, 300], [3, 10, 30, 100, 300])
ax.set(xlabel="True gain (points)", ylabel="People for 80% power")
ax.legend()
helpers.show(fig, both, alt="The people needed rise steeply as the gain gets smaller.")

# %%
for name, spread in spreads.items():
    n = len(datasets[name].subjects)
    low, high = spread * np.sqrt((n - 1) / stats.chi2.ppf([0.975, 0.025], n - 1))
    say.result(
        datasets[name],
        f"{name}: the spread is {spread:.1f} points (95% interval {low:.1f} to {high:.1f}, {n} "
        f"people), so a two-point gain needs {people_needed(2, spread):.0f} people "
        f"({people_needed(2, low):.0f} to {people_needed(2, high):.0f}).",
    )
data.remark("On either dataset, a study of our size would usually miss such a gain.")

# %% [markdown]
# Part of the spread is the luck of a small test set, so more trials from each person help too. And a spread
# from few people is itself rough: plan for the upper end.
#
# ### Exercise 4: half the gain
#
# To resolve one point in place of two, by about what number must you multiply the people?

# %%
exercises.HALF_THE_GAIN.check(...)

# %% [markdown]
# ### Folds are not people
#
# Short of people, it is tempting to repeat one person's cross-validation many times and give the $J$ folds
# to the paired t-test. More folds make the standard error $\sqrt{s^2/J}$ as small as you like, yet they reuse
# the same trials. Nadeau and Bengio's correction adds a term that repeating cannot shrink:
#
# $$t = \frac{\bar d}{\sqrt{\left(\frac{1}{J} + \frac{n_\text{test}}{n_\text{train}}\right) s^2}}$$
#
# Try both where we know the truth. `fold_scores` simulates one-person studies of two decoders that are
# exactly as good as each other, so every significant difference is a false positive. Each has 45 trials in
# five folds, repeated up to ten times.
#
# **Predict:** how often does the naive test find a difference, with fifty folds?

# %%
from helpers.course import equal_pipelines, shared_folds

first, second = equal_pipelines.fold_scores(n_studies=2000, n_trials=45, n_splits=5, n_repeats=10)
alarms = pd.DataFrame(index=[5, 10, 25, 50], columns=["Naive", "Corrected"], dtype=float)
for n_folds in alarms.index:
    a, b = first[:, :n_folds], second[:, :n_folds]
    naive_p = shared_folds.t_test(a - b, n_train=36, n_test=9, corrected=False)
    corrected_p = shared_folds.t_test(a - b, n_train=36, n_test=9)
    alarms.loc[n_folds] = 100 * np.mean(np.array([naive_p, corrected_p]) <= 0.05, axis=1)

# %%
ax = alarms.plot(style=["D-", "o-"], color=["#CC6677", "#332288"], figsize=(6.5, 3.2))
ax.axhline(5, color="0.4", linestyle=":", label="Promised")
ax.set(xlabel="Folds (five for each repeat)", ylabel="False positives (%)", ylim=(0, None))
plots.legend_beside(ax)
helpers.show(ax.figure, "simulated", alt="Naive false positives climb; corrected ones stay low.")

sentence = "{} t-test on 50 folds: false positives in {:.1f}% of {} studies."
say.result("simulated", *(sentence.format(*rate, len(first)) for rate in alarms.loc[50].items()))

# %% [markdown]
# The more the naive test is repeated, the more often it is wrong. The corrected one is far better, but it
# is an approximation: cautious with one repeat, and a little too ready with ten. So distrust a narrow
# pass. Either way it speaks only of this one person. For a claim about people, take one difference from
# each.
#
# ### Exercise 5: the corrected t


# %%
def corrected_t(differences, n_train, n_test):
    """differences: (folds,). Gives the t of the formula above; s² divides by J - 1."""
    ...


exercises.CORRECTED_T.check(corrected_t)

# %% [markdown]
# **Stopping point.** You can plan a study's size. To resume, select the next cell and choose Run All Above.
#
# ## Part 5: Does stock MOABB agree? (35 minutes)
#
# *MOABB*, the Mother of All BCI Benchmarks, is the field's library for comparing pipelines on public
# datasets. Only this part needs it. It has three pieces. A *dataset* supplies recordings. A *paradigm*
# filters them, cuts trials and names the score. An *evaluation* splits and fits: `CrossSessionEvaluation`
# holds out each of a person's sessions in turn.
#
# Our people came for one session only, so we hand MOABB their unfiltered runs, and **those stand in for
# sessions**. They are minutes apart, and say nothing about another day. For real days set `DATASET` to
# `"BNCI2014_001"` (nine people, two days; MOABB downloads it), or to another of MOABB's datasets with both
# hands and two or more sessions.

# %%
from helpers.course import moabb_figures, runs_as_sessions

DATASET = None

if DATASET is None:
    unfiltered = data.load(band=None, window=(-1, 4)).pick(motor)
    dataset, ours = runs_as_sessions.RunsAsSessions(unfiltered), results["Fists"]
else:
    import moabb.datasets

    ours = helpers.evaluate(pipelines, helpers.load_moabb(DATASET), protocol="another day")
    dataset = getattr(moabb.datasets, DATASET)()
people = list(dataset.subject_list)

# %% [markdown]
# Three settings matter. This paradigm scores AUC unless you name a `scorer`. MOABB stores results in
# your home folder unless given `hdf5_path`. And it serves stored results again, even after you change
# the split, unless told to `overwrite`.

# %%
import warnings
from tempfile import TemporaryDirectory

from moabb.evaluations import CrossSessionEvaluation
from moabb.paradigms import LeftRightImagery

warnings.filterwarnings("ignore", "Creating a dataset without passing data")  # h5py, to MOABB
paradigm = LeftRightImagery(fmin=8, fmax=32, tmin=0, tmax=3, scorer="balanced_accuracy")
parts = []
for subject in progress(people, "People"):
    dataset.subject_list = [subject]
    with TemporaryDirectory() as folder:
        evaluation = CrossSessionEvaluation(paradigm, [dataset], hdf5_path=folder, overwrite=True)
        parts.append(evaluation.process(pipelines))

# %% [markdown]
# Each row of MOABB's table is one held-out session. We average a person's rows, and set them beside our own.

# %%
theirs = pd.concat(parts, ignore_index=True).astype({"pipeline": str})
theirs = pd.concat([theirs[theirs["pipeline"] == name] for name in pipelines])  # in our order
by_moabb = theirs.astype({"subject": int}).pivot_table("score", "subject", "pipeline")
by_us = pd.DataFrame({name: helpers.person_scores(ours, name) for name in pipelines})

apart = (by_moabb - by_us).abs().stack()
step = 1 / ours.query("method == @A").groupby("subject")["n_test"].sum().min()  # one trial
say.result(
    ours,
    f"{sum(apart < 1e-4)} of {len(apart)} scores agree; the largest gap is {apart.max():.3f}.",
    say.gap("By helpers.evaluate, A", by_us[A], "B", by_us[B], step=step),
    say.gap("By MOABB, A", by_moabb[A], "B", by_moabb[B], step=step),
)

# %% [markdown]
# MOABB filtered, cut, split and scored with its own code, and the two agree.
#
# ### MOABB's chance level
#
# MOABB draws the binomial threshold, with two catches. Its level is the best score that is *not* significant,
# so you must beat it, not just reach it. And `chance_by_chance` reads the number of test trials from *one
# row*, although the plots average a person's rows into one dot. So add up each person's test trials first.

# %%
from moabb.analysis.chance_level import chance_by_chance

totals = theirs[theirs["pipeline"] == A].groupby(["dataset", "subject"], observed=True)
totals = totals.agg({"samples_test": "sum", "n_classes": "max"}).reset_index()
chance = chance_by_chance(totals.sort_values("samples_test"))  # the person with the fewest decides

one_row, whole = (c[dataset.code]["adjusted"][0.05] for c in (chance_by_chance(theirs), chance))
say.result(ours, f"The level to beat: {one_row:.3f} for one row, {whole:.3f} for a whole person.")

# %% [markdown]
# Had we kept AUC, MOABB would have drawn the same binomial line without complaint. For AUC, pass
# `chance_level=0.5` and test by permutation.
#
# ### Its five plots
#
# `page_sized` calls one of MOABB's plots, which are made for posters, and shrinks it. In the *score plot* and
# the *distribution plot* each dot is a person, and one in the shaded region has not beaten the threshold.

# %%
page_sized, plotting = moabb_figures.page_sized, moabb_figures.plotting

fig = page_sized(plotting.score_plot, theirs, chance_level=chance)
helpers.show(fig, ours, alt="Each person's accuracy with four pipelines, and the level to beat.")

fig = page_sized(plotting.distribution_plot, theirs, chance_level=chance)
helpers.show(fig, ours, alt="The same scores as four violins.")

# %% [markdown]
# That line is for one person. A *group's* mean can be resolved from chance while lying below it, since it
# rests on everyone's trials. The violins are smoothed outlines of the same few dots, so read little into
# their shape. In the *paired plot*, a dot above the diagonal is a person who did better with A.

# %%
fig = page_sized(plotting.paired_plot, theirs, B, A, chance_level=chance, size=(6, 6))
lowest = min(45, 100 * by_moabb[[A, B]].min(axis=None) - 3)
fig.axes[0].set(xlim=(lowest, 102), ylim=(lowest, 102))  # MOABB would hide anyone below 50%
helpers.show(fig, ours, alt="One dot a person: the tangent space's score against CSP's.")

# %% [markdown]
# The last two show tests. If the pipelines are equal, each person's difference could as well have had the
# other sign, so MOABB tries flipping the signs. (From twenty people on, it uses Wilcoxon's test on their
# ranks.) Its *effect size* is $\bar d / s$, which has no value when everyone ties.

# %%
from moabb.analysis.meta_analysis import compute_dataset_statistics, find_significant_differences

statistics = compute_dataset_statistics(theirs)
if statistics["smd"].abs().max() > 1000:
    say.result(ours, "Everyone ties on a difference, so MOABB has no effect size to draw.")
else:
    fig = page_sized(plotting.meta_analysis_plot, statistics, A, B, size=(8, 4))
    fig.axes[0].set_ylim(-0.6, 1.6)
    helpers.show(fig, ours, alt="The effect size of the tangent space over CSP, with its interval.")

    one_sided, effects = find_significant_differences(statistics)
    fig = page_sized(plotting.summary_plot, one_sided.copy(), effects, simplify=False)
    fig.axes[0].set_xticklabels([n.replace(" +", "\n+") for n in effects], rotation=0, ha="center")
    helpers.show(
        fig, ours, alt="A matrix of effect sizes and p-values for every pair of pipelines."
    )

# %% [markdown]
# The *meta-analysis plot* has a row for each dataset and one that combines them, and prints a p-value only
# if that is below 0.05. In the *summary plot*, a cell holds the effect size and p-value where the row's
# pipeline did better than the column's.
#
# They can look more decided than part 3's table. Their p-values are *one-sided*, asking only whether the
# winner is better, and the bar is a 90% interval to match. If you did not name the winner beforehand, double
# them. Nor are they corrected for the number of pairs. And a small study has a floor: four people allow
# sixteen patterns of signs, so $p$ cannot go below 1/16, whatever the effect.
#
# ## Takeaways
#
# - Chance is a distribution, and its width depends on the number of test trials. Always report that number.
# - With unequal classes, score balanced accuracy. For cross-validation or AUC, shuffle the labels as the
#   experiment could have.
# - Compare pipelines within people. "The same" needs a margin, fixed beforehand, and an interval inside it.
#   Anything vaguer is "not resolved".
# - Name one comparison beforehand and correct the rest.
# - A small gain needs many people, and folds are not people.
# - Ask of any library's chance line which score and how many trials it assumes.
#
# ## Discussion
#
# <details><summary>A decoder scores 55% on 2,000 trials, with p far below 0.001. Is it a good BCI?</summary>
#
# No. Significance says that it is not guessing, and nothing about being useful: nearly every second command
# would be wrong. Report the score and its interval. A p-value does not say *what* was decoded either, which
# is lesson 6's question.
#
# </details>
#
# <details><summary>A is significantly above chance and B is not. Is A better than B?</summary>
#
# That does not follow. On 45 trials, 29 right is significant and 28 is not, and they differ by one trial. To
# compare A with B, test their difference.
#
# </details>
#
# <details><summary>A small study finds a significant gain of nine points. Do you expect nine?</summary>
#
# Expect less. A small study reaches significance only when its estimate is large, by truth or by luck, and
# the significant studies are the ones that get published. It is lesson 2's tuning leak again: the best of
# several noisy scores flatters.
#
# </details>
#
# ## Quiz

# %%
exercises.QUIZ

# %% [markdown]
# ## Further reading
#
# - Combrisson and Jerbi (2015), *Exceeding chance level by chance*, Journal of Neuroscience Methods 250,
#   126-136.
# - Ojala and Garriga (2010), *Permutation tests for studying classifier performance*, Journal of Machine
#   Learning Research 11; Phipson and Smyth (2010), *Permutation p-values should never be zero*, Statistical
#   Applications in Genetics and Molecular Biology 9(1).
# - Nadeau and Bengio (2003), *Inference for the generalization error*, Machine Learning 52, 239-281.
# - Jayaram and Barachant (2018), *MOABB: trustworthy algorithm benchmarking for BCIs*, Journal of Neural
#   Engineering 15(6), 066011; Chevallier and colleagues (2024), *The largest EEG-based BCI reproducibility
#   study for open science: the MOABB benchmark*, arXiv:2404.15319.
