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
# # Assignment 2. Can you build an evaluation that catches a leak?
#
# **About 3 hours, in six steps.** Do lessons 2 and 3 first.
#
# You write a cross-validation and a permutation test, and use them on ten people. Then you write two
# detectors, and audit six analyses whose code you have not read. Some of those have a *leak*: something
# from the test trials reaches the model before it predicts them.
#
# Use NumPy, and scikit-learn's `clone`, but not its `cross_val_*` or `permutation_test_score`. Each step
# checks itself on made-up cases, and may call your earlier steps. A cell that shows ⏳ runs your code on
# the recordings: run it again once the steps that it names are right. Keep the functions' names.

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
    wanted = ["few-labels @ " + max(wheels, default=address)]
    wanted += [f"{name}=={importlib.metadata.version(name)}" for name in ("numpy", "torch")]
    pip = subprocess.run([sys.executable, "-m", "pip", "install", *wanted], capture_output=True)
    assert pip.returncode == 0, pip.stderr.decode()

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone  # noqa: F401 (for your answers)
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import helpers
from helpers import say
from helpers.course import suspects
from helpers.exercises import assignment2 as exercises
from helpers.progress import progress

data = helpers.start_lesson(subjects=None)
trials = data.grasp()
trials

# %% [markdown]
# Each trial is rest (0) or an imagined grasp (1). The features are its log band powers. Each trial's are
# computed from that trial alone, so this one step may come before the split.


# %%
def features_of(subject):
    one = trials.person(subject)
    return helpers.log_bandpower(one.X, one.sfreq), one.y, one.metadata["run"].to_numpy()


model = make_pipeline(StandardScaler(), RidgeClassifier(alpha=10))
X, y, runs = features_of(trials.subjects[0])
X.shape

# %% [markdown]
# ## Step 1: a score that a lazy decoder cannot win
#
# If nine trials in ten are rest, always saying "rest" has an accuracy of 0.9. *Balanced accuracy* takes
# the share that is right within each of the $K$ classes in `y`, then the mean of those shares:
#
# $$s = \frac{1}{K} \sum_{k} \frac{\#\{i : y_i = k \text{ and } \hat y_i = k\}}{\#\{i : y_i = k\}}$$


# %%
def balanced_accuracy(y, predicted):
    """y, predicted: (trials,) whole numbers, of two or more classes. Gives one number."""
    ...


exercises.BALANCED_ACCURACY.check(balanced_accuracy)

# %% [markdown]
# ## Step 2: hold out each run
#
# Predict every trial with a model that was trained on the *other* runs, and on nothing else. Some models
# remember their last fit, so give each split a new one: `clone(model)` makes an unfitted copy. Runs may
# have any numbers, any lengths and any order.


# %%
def held_out_predictions(model, X, y, runs):
    """X: (trials, features). y, runs: (trials,). Gives a label for each trial, in X's order."""
    ...


exercises.HELD_OUT_PREDICTIONS.check(held_out_predictions)

# %% [markdown]
# From here on, an *analysis* is any function `analysis(X, y, runs)` that gives a prediction for each
# trial. This is yours.


# %%
def my_analysis(X, y, runs):
    return held_out_predictions(model, X, y, runs)


if exercises.STEPS.passed(globals(), 1, 2):
    first_score = balanced_accuracy(y, my_analysis(X, y, runs))
    say.result(trials, f"The first person's balanced accuracy is {first_score:.2f}.")

# %% [markdown]
# ## Step 3: shuffle as the experiment did
#
# Could that score be luck? If the EEG had nothing to do with the cues, any other order of cues that the
# experiment might have drawn would score as well. This experiment drew a random order *within each run*.
# So shuffle within each run, and draw from the generator `rng` that you are given.
#
# The imitation is close but not exact: the recorded cues change class a little more often than shuffled
# ones do. Lesson 6 tests what the order of the labels alone can give.


# %%
def shuffle_within_runs(y, runs, n_permutations, rng):
    """Gives (n_permutations, trials): each row is y, shuffled afresh within each run."""
    ...


exercises.SHUFFLE_WITHIN_RUNS.check(shuffle_within_runs)

# %% [markdown]
# ## Step 4: the permutation test
#
# Run the *whole* analysis again on each of $B$ shuffles, and score it against those shuffled labels. The
# scores $s_1, \dots, s_B$ are the *null distribution*. The p-value counts those that reach the real
# score $s$, and counts the real order among them, since it is one of the possible orders:
#
# $$p = \frac{1 + \#\{b : s_b \ge s\}}{1 + B}$$


# %%
def permutation_test(analysis, X, y, runs, shuffles):
    """shuffles: (B, trials). Gives the balanced accuracy, the B null scores, and the p-value."""
    ...


exercises.PERMUTATION_TEST.check(permutation_test)

# %% [markdown]
# **Predict:** for how many of the ten people will the score lie beyond all of their shuffles?

# %%
if exercises.STEPS.passed(globals(), 2, 3, 4):
    rng, tests = np.random.default_rng(0), {}
    for subject in progress(trials.subjects, "People"):
        own = features_of(subject)
        tests[subject] = permutation_test(my_analysis, *own, shuffle_within_runs(*own[1:], 99, rng))
    scores, nulls, p_values = (pd.Series(part, tests) for part in zip(*tests.values(), strict=True))

    fig, ax = plt.subplots()
    for place, null in enumerate(nulls):
        grey = ax.scatter(place + np.linspace(-0.2, 0.2, len(null)), null, s=4, color="0.65")
    black = ax.scatter(range(len(scores)), scores, marker="D", color="black")
    ax.set_xticks(range(len(scores)), scores.index)
    ax.set(xlabel="Person", ylabel="Balanced accuracy")
    ax.legend(
        [black, grey], ["real labels", "shuffled labels"], loc="upper left", bbox_to_anchor=(1, 1)
    )
    helpers.show(fig, trials, alt="Each person's score, beside the cloud of their shuffled scores.")
    say.result(
        trials,
        say.score("Your analysis", scores),
        f"{(p_values <= 0.05).sum()} of {len(scores)} people have p ≤ 0.05, each tested alone.",
    )

# %% [markdown]
# ## Step 5: catch a leak of labels
#
# Shuffled labels hold nothing to find, so an honest analysis scores ½ on them, on average. One that has
# seen the test labels does better. With two classes and $B = 40$ shuffles, call it a leak when the mean
# null score is more than four standard errors above a half:
#
# $$\bar s - \tfrac12 > 4\, \frac{\operatorname{sd}(s_1, \dots, s_B)}{\sqrt B}$$
#
# The check plants several leaks, among honest analyses of which some score very well. You must catch
# every leak and accuse nobody else.


# %%
def leaks_labels(analysis, X, y, runs, rng):
    """Gives True if the analysis beats chance on labels that are shuffled within runs."""
    ...


exercises.LEAKS_LABELS.check(leaks_labels)

# %% [markdown]
# ## Step 6: catch a leak without labels
#
# An analysis that centres a held-out run on that run's own mean never touches a test label, so
# shuffling cannot expose it. Yet it uses trials that a live decoder would not have. Test the promise
# itself: a trial's prediction must not depend on the *other* trials of its own run.
#
# For each run in turn, take a copy of `X`, and add 100 standard deviations of each feature to the second
# half of that run's trials. If any prediction changes in the first half of that run, there is a leak.


# %%
def leaks_trials(analysis, X, y, runs):
    """Gives True if spoiling some trials of a run changes a prediction for its other trials."""
    ...


exercises.LEAKS_TRIALS.check(leaks_trials)

# %% [markdown]
# ## The audit
#
# Six analyses of the first person each claim to hold out runs. They get finer features than yours did:
# the log power at every frequency, in every channel.
#
# **Predict:** can you tell the leaky ones from their scores alone?

# %%
from scipy.signal import welch

freqs, power = welch(trials.person(trials.subjects[0]).X, trials.sfreq, nperseg=round(trials.sfreq))
fine = np.log(power[..., (freqs >= 8) & (freqs <= 30)]).reshape(len(power), -1)

if exercises.STEPS.passed(globals(), 1, 5, 6):
    audit = pd.DataFrame(columns=["score", "leaks labels", "leaks trials"])
    for name, analysis in progress(suspects.ANALYSES.items(), "Analyses"):
        audit.loc[name] = [
            round(balanced_accuracy(y, analysis(fine, y, runs)), 2),
            bool(leaks_labels(analysis, fine, y, runs, np.random.default_rng(0))),
            bool(leaks_trials(analysis, fine, y, runs)),
        ]
    verdicts = [
        f"{name} scores {score:.2f}. Leak of labels: {'**found**' if labels else 'none found'}. "
        f"Leak of trials: {'**found**' if others else 'none found'}."
        for name, score, labels, others in audit.itertuples()
    ]
    say.result(trials, *verdicts)

# %% [markdown]
# <details><summary>What each analysis does. Open this after your audit.</summary>
#
# | Analysis | What it does | What it leaks |
# |---|---|---|
# | A | Chooses its features on all the trials, then holds out runs | Labels |
# | B | Scales and chooses its features inside each split | Nothing |
# | C | Centres the held-out run on that run's own mean | Trials alone |
# | D | Tries several sets of features, and keeps the best on each *test* run | Labels |
# | E | Uses every feature, scaled inside each split | Nothing |
# | F | Trains on a noisy copy of every trial, the test run's included | Labels |
#
# A leak of labels often takes the trials along, so step 6 may fire for those too. A detector that stays
# quiet proves nothing: read the code as well. `suspects??` in a new cell shows it.
#
# </details>

# %% [markdown]
# ## In your own words
#
# Edit this cell, and answer each in a few sentences.
#
# 1. Analysis A is leaky. Is the p-value that your step 4 gives it wrong? Is its score? What if the
#    features had been chosen once, with the real labels, before `permutation_test` was called?
# 2. Analysis C uses no test label. When would what it does be a fair method, and what would its
#    report have to say?
# 3. Describe a misleading result that both of your detectors would pass. Lesson 6 may help.
#
# To hand this in, restart the kernel, run all cells, save, and send this file. The last definition of
# each function is the one that is marked, so give any experiment another name.
