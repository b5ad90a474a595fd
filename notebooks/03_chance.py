# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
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
# **60 minutes.** You need lesson 1's decoders and lesson 2's cross-validation. It helps to have met a
# p-value before.
#
# Your decoder gets 28 of 45 trials right, which is 62%. Chance is 50%, so it works. Or does it? A
# score from few trials is partly luck, and so is the gap between two scores. This lesson measures the
# luck.
#
# After this lesson you can:
#
# - find the score that beats chance, by the binomial distribution or by shuffling labels;
# - benchmark pipelines with MOABB, and read its five plots;
# - compare pipelines without false alarms, and plan how many people you need.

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
    wanted = ["few-labels[report] @ " + max(wheels, default=address)]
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

data = helpers.start_lesson(subjects=range(1, 11))
trials = data.load(band=(8, 32), window=(0, 3))
motor = helpers.region(trials.ch_names, "motor")
trials = trials.pick(motor)  # the 21 channels over the motor cortex

# %% [markdown]
# ## How far does guessing stray?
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
# ## The binomial threshold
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
    """The fewest right answers that are significant at alpha."""
    ...


exercises.NEEDED_CORRECT.check(needed_correct)

# %% [markdown]
# *MOABB*, the Mother of All BCI Benchmarks, is the field's library for comparing pipelines on public
# datasets. It has a function for this threshold. Compare the two closely.

# %%
from moabb.analysis.chance_level import adjusted_chance_level, chance_by_chance

rows = []
for n in (15, 45, 144):
    for alpha in (0.05, 0.01, 0.001):
        k = next(k for k in range(n + 1) if stats.binom.sf(k - 1, n, 0.5) <= alpha)
        rows.append((n, alpha, k, k / n, adjusted_chance_level(2, n, alpha)))
thresholds = pd.DataFrame(rows, columns=["trials", "alpha", "needed", "accuracy", "MOABB's level"])
thresholds.set_index(["trials", "alpha"]).round(3)

# %% [markdown]
# MOABB's level is always one trial lower. It is the best score that is *not* significant, so you must
# beat it, not just reach it.
#
# **Change it:** how many trials does it take for 55% to be significant? What do four classes do?


# %%
def draw_threshold(n_trials, n_classes, alpha):
    k, level = np.arange(n_trials + 1), adjusted_chance_level(n_classes, n_trials, alpha)
    fig, ax = plt.subplots(figsize=(7, 2.6))
    shade = np.where(k / n_trials > level, "#CC6677", "0.7")
    chances = stats.binom.pmf(k, n_trials, 1 / n_classes)
    ax.bar(k / n_trials, chances, width=0.85 / n_trials, color=shade, lw=0)
    ax.axvline(level + 0.5 / n_trials, color="#CC6677")
    title = (
        f"Significant from {round(level * n_trials) + 1} of {n_trials} ({level + 1 / n_trials:.1%})"
    )
    ax.set(xlim=(0, 1), xlabel="Accuracy by guessing", ylabel="Probability", title=title)
    return fig


alt = "The binomial distribution, with its significant upper tail marked."
dials = {"n_trials": [15, 30, 45, 90, 144, 288, 1000], "n_classes": [2, 3, 4]}
helpers.explore(draw_threshold, None, alt, {"n_trials": 45}, **dials, alpha=[0.05, 0.01, 0.001])

# %% [markdown]
# ## Where the binomial does not hold
#
# The formula counts independent guesses between equally common classes. Three everyday scores are not
# that.
#
# - **Cross-validated accuracy.** Each run tests one fold and trains the others. A fluke that two runs
#   share is rewarded twice, so the folds are not independent.
# - **AUC**, the area under the ROC curve: the chance that a random right-hand trial gets a more
#   "right-hand" output than a random left-hand one. It counts pairs of trials, not trials.
# - **Accuracy with unequal classes.** If four trials in five are rest, always answering "rest" scores
#   80%. Use *balanced accuracy*, the mean of the classes' own accuracies.
#
# A *permutation test* handles them all. If the EEG has nothing to do with the labels, any other order
# of cues would have done as well. So shuffle the labels, redo the *whole* cross-validation, and see
# where the real score stands among the shuffled ones, the *null distribution*.
#
# Shuffle only as the experiment could have. In general that means within each run. Look at these cues:

# %%
from helpers.evaluation.shuffles import cue_pairs, shuffle_within

person = trials.person(trials.subjects[0])
runs = person.groups()
pairs = cue_pairs(person.y, runs)  # None for a design without pairs

cues = pd.Series(np.array(["L", "R"])[person.y])
for run in np.unique(runs):
    print(f"Run {run + 1}:", *cues[runs == run].groupby(pairs[runs == run]).sum())

# %% [markdown]
# They come in pairs, one of each hand in a random order. So we shuffle within pairs. The decoder is
# lesson 1's tangent space, ending in *ridge* regression, a linear classifier that is quick to fit.

# %%
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline

decoder = make_pipeline(*helpers.tangent_decoder()[:-1], RidgeClassifier())
by_run = {"groups": runs, "cv": LeaveOneGroupOut()}

labellings = [person.y, *shuffle_within(person.y, pairs, n=5)]
scores = [cross_val_score(decoder, person.X, y, **by_run).mean() for y in labellings]
shuffled = ", ".join(f"{score:.2f}" for score in scores[1:])
say.result(trials, f"The real labels score {scores[0]:.2f}, and five shuffles {shuffled}.")

# %% [markdown]
# ### Exercise 2: from shuffles to a p-value
#
# Give the share of all labellings that score at least as high as the real one. The real one is a
# labelling too.


# %%
def p_value(score, null):
    """score: with the real labels. null: (shuffles,), the scores with shuffled ones."""
    ...


exercises.P_VALUE.check(p_value)

# %% [markdown]
# Five shuffles are too few; a thousand is usual. scikit-learn's `permutation_test_score` does this
# loop. The course's `permutation_test` finds the pairs itself, and is faster because steps that use no
# labels need fitting only once a fold.

# %%
from helpers.evaluation.permutation import permutation_test

fig, axes = plt.subplots(1, 2, sharex=True, figsize=(7.5, 3))
tests, edges = {}, (np.arange(47) - 0.5) / 45
for ax, (name, scoring) in zip(axes, [("Accuracy", "accuracy"), ("AUC", "roc_auc")], strict=True):
    tests[name] = test = permutation_test(decoder, person.X, person.y, runs, scoring=scoring)
    ax.hist(test.null, edges, density=True, color="0.75", lw=0, label="shuffled")
    ax.plot(np.arange(46) / 45, 45 * stats.binom.pmf(range(46), 45, 0.5), "k:", label="binomial")
    ax.axvline(test.score, color=helpers.colours(["Tangent space"])["Tangent space"], label="real")
    ax.set(xlabel=name, title=f"{name} {test.score:.2f}, p = {test.p_value:.3f}")
axes[0].set_ylabel("Density")
plots.legend_beside(axes[1])
helpers.show(fig, trials, alt="One person's shuffled scores spread wider than the binomial curve.")

# %% [markdown]
# The grey scores spread wider than the binomial: a little for accuracy, and a lot for AUC. How much does
# that matter? Every shuffle is a decoder that we know to be useless, so we can count how many of them
# the binomial threshold passes. We do so for everyone.

# %%
from tqdm.auto import tqdm

nulls, p_values = {"accuracy": [], "roc_auc": []}, {"accuracy": [], "roc_auc": []}
for subject in tqdm(trials.subjects, desc="People", leave=False):
    one = trials.person(subject)
    for scoring in nulls:
        test = permutation_test(decoder, one.X, one.y, one.groups(), scoring=scoring)
        nulls[scoring].append(test.null)
        p_values[scoring].append(test.p_value)

# %%
level = adjusted_chance_level(2, 45, alpha=0.05)
exact = 100 * stats.binom.sf(round(45 * level), 45, 0.5)
passed = {k: helpers.estimate(100 * np.mean(np.array(v) > level, axis=1)) for k, v in nulls.items()}
say.result(
    trials,
    f"Independent guesses: {exact:.1f} false positives in 100.",
    f"Cross-validated accuracy: {say.interval(passed['accuracy'], 'in 100', '.1f')}.",
    f"Cross-validated AUC: {say.interval(passed['roc_auc'], 'in 100', '.1f')}.",
)

# %% [markdown]
# Independent guesses pass less than five times in a hundred, because a threshold must be a whole number
# of trials. Cross-validation eats into that margin, or past it, and AUC breaks the promise outright.
#
# Use the binomial for accuracy on one held-out test set. For anything else it is a rough guide, as is
# the grey band in this course's figures, and the permutation test decides.
#
# ## Four pipelines, through MOABB
#
# MOABB has three parts. A *dataset* supplies recordings. A *paradigm* filters them, cuts trials and names
# the score. An *evaluation* splits and fits. `CrossSessionEvaluation` holds out each of a person's
# sessions in turn.
#
# Our people came for one session only, so **their three runs stand in for sessions**. Those are minutes
# apart, not days, and the scores say nothing about another day. For real days set `DATASET` below to
# `"BNCI2014_001"` (nine people, two days; MOABB downloads it), or to another of MOABB's datasets with
# both hands and two or more sessions.

# %%
from helpers.course.runs_as_sessions import RunsAsSessions
from helpers.data.moabb_datasets import moabb_dataset

DATASET = None

if DATASET is None:
    unfiltered = data.load(band=None, window=(-0.5, 3.5)).pick(motor)  # MOABB filters for itself
    dataset, source = RunsAsSessions(unfiltered), unfiltered.source
else:
    dataset, source = moabb_dataset(DATASET), DATASET
people = list(dataset.subject_list)

# %% [markdown]
# We cross two kinds of features with two classifiers, LDA and logistic regression (LR). Before seeing any
# score we name the comparison that we care about: the tangent space with LR, against the classic CSP
# with LDA.

# %%
from pyriemann.estimation import Covariances
from pyriemann.spatialfilters import CSP
from pyriemann.tangentspace import TangentSpace
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

pipelines = {
    "CSP + LDA": make_pipeline(CSP(nfilter=6), LinearDiscriminantAnalysis()),
    "CSP + LR": make_pipeline(CSP(nfilter=6), LogisticRegression()),
    "Tangent space + LR": make_pipeline(TangentSpace(), LogisticRegression()),
    "Tangent space + LDA": make_pipeline(TangentSpace(), LinearDiscriminantAnalysis()),
}
A, B = "Tangent space + LR", "CSP + LDA"

# %% [markdown]
# Three settings matter. This paradigm scores AUC unless you ask for accuracy. MOABB stores results in
# your home folder unless given `hdf5_path`. And it serves stored results again, even after you change
# the split, unless told to `overwrite`. Covariances need no split, so MOABB makes them once, up front.

# %%
import warnings
from tempfile import TemporaryDirectory

from moabb.evaluations import CrossSessionEvaluation
from moabb.paradigms import LeftRightImagery

warnings.filterwarnings("ignore", "Creating a dataset without passing data")  # h5py, to MOABB
paradigm = LeftRightImagery(fmin=8, fmax=32, tmin=0, tmax=3, scorer="accuracy")
tables = []
for subject in tqdm(people, desc="People", leave=False):
    dataset.subject_list = [subject]
    with TemporaryDirectory() as folder:
        evaluation = CrossSessionEvaluation(paradigm, [dataset], hdf5_path=folder, overwrite=True)
        tables.append(evaluation.process(pipelines, postprocess_pipeline=Covariances("oas")))

# %%
results = pd.concat(tables, ignore_index=True).astype({"pipeline": str})
results = results.sort_values(
    "pipeline", key=lambda names: names.map(list(pipelines).index), kind="stable"
)
results[["dataset", "subject", "session", "pipeline", "score", "samples_test"]].head(3).round(2)

# %% [markdown]
# Each row is one held-out session. MOABB's plots average a person's rows into one dot, but its
# `chance_by_chance`, which `chance_level="auto"` calls, reads the number of test trials from *one row*.
# To get the level that fits the dots, add up each person's test trials first.

# %%
totals = results[results["pipeline"] == A].groupby(["dataset", "subject"], observed=True)
totals = totals.agg({"samples_test": "sum", "n_classes": "max"}).reset_index()
chance = chance_by_chance(totals.sort_values("samples_test"))  # the person with the fewest decides

one_row, whole = (c[dataset.code]["adjusted"][0.05] for c in (chance_by_chance(results), chance))
say.result(source, f"The level to beat: {one_row:.3f} for one row, {whole:.3f} for a whole person.")

# %% [markdown]
# Had we kept AUC, MOABB would have drawn the same binomial line without complaint. For AUC, pass
# `chance_level=0.5` and test by permutation.
#
# ### The score plot and the distribution plot

# %%
from helpers.course.moabb_figures import page_sized, plotting

fig = page_sized(plotting.score_plot, results, chance_level=chance)
helpers.show(fig, source, alt="Each person's accuracy with four pipelines, and the level to beat.")

fig = page_sized(plotting.distribution_plot, results, chance_level=chance)
helpers.show(fig, source, alt="The same scores as four wide and overlapping violins.")

by_person = results.pivot_table("score", "subject", "pipeline", observed=True, sort=False)
say.result(source, *(say.score(name, by_person[name]) for name in pipelines))

# %% [markdown]
# Each dot is a person, and one in the shaded region has not beaten the binomial threshold. That line
# is for one person. A *group's* mean can be resolved from chance while lying below it, since it rests on
# everyone's trials. The violins are smoothed outlines of the same few dots, so read little into their
# shape.
#
# The pipelines overlap, because people differ more than pipelines do. To compare pipelines, take that
# difference out: compare each person with themselves.
#
# ### The paired plot

# %%
fig = page_sized(plotting.paired_plot, results, B, A, chance_level=chance, size=(6, 6))
lowest = min(45, 100 * by_person[[A, B]].min(axis=None) - 3)
fig.axes[0].set(xlim=(lowest, 102), ylim=(lowest, 102))  # MOABB would hide anyone below 50%
helpers.show(fig, source, alt="One dot a person: the tangent space's score against CSP's.")

say.result(source, say.gap(A, by_person[A], B, by_person[B]))

# %% [markdown]
# A dot above the diagonal is a person who did better with the tangent space. On PhysioNet's real
# recordings the comparison that we named is not resolved, and that is the result to report.
#
# ### The meta-analysis plot and the summary plot
#
# MOABB tests the paired differences with another permutation test. If the pipelines are equal, each
# person's difference could as well have had the other sign, so it tries flipping the signs. (From twenty
# people on, it uses Wilcoxon's test on their ranks.) Its *effect size*, the standardised mean difference,
# is the mean of the differences over their standard deviation.

# %%
from moabb.analysis.meta_analysis import compute_dataset_statistics, find_significant_differences

statistics = compute_dataset_statistics(results)
fig = page_sized(plotting.meta_analysis_plot, statistics, A, B, size=(8, 4))
fig.axes[0].set_ylim(-0.6, 1.6)
helpers.show(fig, source, alt="The effect size of the tangent space over CSP, with its interval.")

one_sided, effects = find_significant_differences(statistics)
fig = page_sized(plotting.summary_plot, one_sided.copy(), effects, simplify=False)
fig.axes[0].set_xticklabels([n.replace(" +", "\n+") for n in effects], rotation=0, ha="center")
helpers.show(fig, source, alt="A matrix of effect sizes and p-values for every pair of pipelines.")

# %% [markdown]
# The first plot has a row for each dataset and one that combines them; with one dataset they agree. It
# prints a p-value only if that is below 0.05. In the second, a cell holds the effect size and p-value where
# the row's pipeline did better than the column's.
#
# Read both with care. The p-values are *one-sided*, asking only whether the winner is better, and the bar
# is a 90% interval to match. If you did not name the winner beforehand, double them. Nor are they corrected
# for the number of pairs, to which we return below. And a small study has a floor: four people allow
# sixteen patterns of signs, so $p$ cannot go below 1/16, whatever the effect.
#
# ## Folds are not people
#
# With only one person, it is tempting to repeat cross-validation many times and give the folds to a *paired
# t-test*. That test divides the mean of $J$ differences by its *standard error*, $\sqrt{s^2/J}$, where
# $s^2$ is their variance. More folds make the error as small as you like, yet they reuse the same trials.
# Nadeau and Bengio's correction adds a term that repeating cannot shrink:
#
# $$t = \frac{\bar d}{\sqrt{\left(\frac{1}{J} + \frac{n_\text{test}}{n_\text{train}}\right) s^2}}$$
#
# Here are both tests on one person, with five folds repeated ten times. These folds mix the runs, which is
# common practice and not our usual split.

# %%
from sklearn.model_selection import RepeatedStratifiedKFold

from helpers.evaluation.significance import corrected_t_test, holm, people_needed, power

folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=0)
covs = helpers.covariances(person.X)
a, b = (cross_val_score(pipelines[name], covs, person.y, cv=folds) for name in (A, B))
naive, corrected = stats.ttest_rel(a, b).pvalue, corrected_t_test(a, b, n_train=36, n_test=9)
say.result(
    trials,
    f"{A} against {B}, one person, {len(a)} folds: {100 * np.mean(a - b):+.1f} points. "
    f"Naive p = {naive:.2g}; corrected p = {corrected:.2g}.",
)

# %% [markdown]
# Which should we believe? Try both where we know the truth. `equal_pipelines` simulates studies of two
# decoders that are exactly as good as each other, so every significant difference is a false positive.
#
# **Predict:** how often does the naive test find one, with fifty folds?

# %%
from helpers.course.equal_pipelines import equal_pipelines

first, second = equal_pipelines(n_studies=2000, n_trials=45, n_splits=5, n_repeats=10)
alarms = pd.DataFrame(index=[5, 10, 25, 50], columns=["Naive", "Corrected"], dtype=float)
for n_folds in alarms.index:
    a, b = first[:, :n_folds], second[:, :n_folds]
    naive_p = stats.ttest_rel(a, b, axis=1).pvalue
    corrected_p = [corrected_t_test(*study, 36, 9) for study in zip(a, b, strict=True)]
    alarms.loc[n_folds] = 100 * np.mean(np.array([naive_p, corrected_p]) <= 0.05, axis=1)

# %%
ax = alarms.plot(style=["D-", "o-"], color=["#CC6677", "#332288"], figsize=(6.5, 3.2))
ax.axhline(5, color="0.4", linestyle=":", label="Promised")
ax.set(xlabel="Folds (five for each repeat)", ylabel="False positives (%)", ylim=(0, None))
plots.legend_beside(ax)
helpers.show(
    ax.figure, "simulated", alt="Naive false positives climb with folds; corrected stay low."
)

sentence = "{} t-test on 50 folds: false positives in {:.1f}% of {} studies."
say.result("simulated", *(sentence.format(*rate, len(first)) for rate in alarms.loc[50].items()))

# %% [markdown]
# The more the naive test is repeated, the more often it is wrong. The corrected one is far better, but it
# is an approximation: cautious with a repeat or two, and a little too ready with ten. So distrust a narrow
# pass. Either way it speaks only of this one person. For a claim about people, take one difference from
# each, as `say.gap` does.
#
# ### Exercise 3: the corrected t


# %%
def corrected_t(differences, n_train, n_test):
    """differences: (folds,). Gives the t of the formula above; s² divides by J - 1."""
    ...


exercises.CORRECTED_T.check(corrected_t)

# %% [markdown]
# ## Many comparisons
#
# Every test is another chance to be unlucky. With $m$ independent tests of nothing, at least one passes
# with probability $1 - 0.95^m$: about one time in four for six tests, and two in five for ten.
#
# *Bonferroni's* correction multiplies each p-value by $m$. *Holm's* gives the same protection and finds
# more: it multiplies the smallest by $m$, the next by $m - 1$, and so on, keeping their order. Our four
# pipelines make six pairs, and we also tested every person against chance.

# %%
from itertools import combinations

two_sided = {
    f"{x} against {z}": min(1, 2 * one_sided.loc[x, z], 2 * one_sided.loc[z, x])
    for x, z in combinations(pipelines, 2)
}
adjusted = pd.DataFrame({"p": two_sided}).assign(Holm=lambda table: holm(table["p"]))
adjusted.sort_values("p").round(3)


# %%
def survivors(what, p):
    before, after = np.sum(np.asarray(p) <= 0.05), np.sum(holm(p) <= 0.05)
    return f"{what}: {before} of {len(p)} alone, and {after} after Holm's correction."


say.result(source, survivors("Pairs of pipelines that differ", adjusted["p"]))
say.result(trials, survivors("People above chance by permutation", p_values["accuracy"]))

# %% [markdown]
# One comparison named in advance needs no correction, which is a good reason to name one.
#
# ## How many people does a two-point gain need?
#
# Papers often claim a gain of a point or two. The *power* of a study is its chance of resolving a gain
# that is really there, and 80% is the usual aim. It depends on the gain, the number of people, and the
# *spread*: the standard deviation of their paired differences. We take that from our own comparison.
#
# **Predict:** twenty people? Fifty?

# %%
spread = 100 * (by_person[A] - by_person[B]).std()
n_people = np.arange(3, 1001)

fig, ax = plt.subplots(figsize=(6.5, 3.2))
for gain, style in [(10, ":"), (5, "--"), (2, "-")]:
    ax.semilogx(n_people, 100 * power(gain, spread, n_people), style, label=f"{gain} points")
ax.axhline(80, color="0.6", linewidth=0.8)
ax.set_xticks([3, 10, 30, 100, 300, 1000], [3, 10, 30, 100, 300, 1000])
ax.set(xlabel="People", ylabel="Power (%)")
ax.legend(title="True gain")
helpers.show(fig, source, alt="Power rises with people, and far later for a small gain.")

# %%
n = len(by_person)
low, high = spread * np.sqrt((n - 1) / stats.chi2.ppf([0.975, 0.025], n - 1))
say.result(
    source,
    f"The spread is {spread:.1f} points (95% interval {low:.1f} to {high:.1f}, {n} people).",
    f"A two-point gain needs {people_needed(2, spread)} people for 80% power; over that interval, "
    f"{people_needed(2, low)} to {people_needed(2, high)}.",
    f"A study of {n} would resolve it {power(2, spread, n):.0%} of the time.",
)

# %% [markdown]
# A study of our size would usually miss such a gain. Part of the spread is the luck of a small test set, so
# more trials from each person help too. Two pipelines that are much alike also differ less, and need fewer
# people.
#
# ### Exercise 4: half the gain
#
# To resolve one point in place of two, by what whole number must you multiply the people? Guess, then try
# `people_needed`.

# %%
exercises.HALF_THE_GAIN.check(...)

# %% [markdown]
# ## Takeaways
#
# - Chance is a distribution, and its width depends on the number of test trials. Always report that number.
# - The binomial threshold is for accuracy on one test set. For cross-validation, AUC or unequal classes,
#   shuffle the labels as the experiment could have.
# - Ask of any library's chance line which metric and how many trials it assumes.
# - Compare pipelines within people. Folds are not people; if they are all you have, correct the t-test
#   and keep to a repeat or two.
# - Name one comparison beforehand and correct the rest. A small gain needs many people.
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
