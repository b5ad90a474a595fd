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
# # 10. With the same few labels, which method wins?
#
# **60 minutes.** It assumes lesson 1, and names the lesson behind each method that it uses.
#
# Each method is usually shown alone, on the case that suits it. Here they all meet the same people,
# the same labels and the same test trials, and the losers stay on the board.
#
# After this lesson you can:
#
# - read a leaderboard with its uncertainty and its costs, and enter a method of your own;
# - decide how to spend a few minutes of a new user's time;
# - calibrate a decoder in one call, and run the course's checks on your own recording.
#
# One setting widens the contest: `EVERYONE = True` takes every usable person in the dataset. That
# downloads about 800 MB, needs several GB of memory and takes more than ten times as long.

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
import seaborn as sns

import helpers
from helpers import plots, say
from helpers.data.physionet import USABLE_SUBJECTS
from helpers.exercises import lesson10 as exercises

EVERYONE = False
data = helpers.start_lesson(subjects=USABLE_SUBJECTS if EVERYONE else range(1, 11))
trials = data.load()
trials

# %% [markdown]
# ## The contestants
#
# The baseline is lesson 1's tangent space on the person's own labels. The others add something: other
# people's trials, the new person's unlabelled ones, or a choice of what to label.
#
# One is new. `calibrate` is the course's recipe to take home. It takes covariances over the motor
# channels in two bands and recentres each person, as in lesson 5. The other people give its weights a
# starting point, a *prior*, and the new person's labels fit only what that prior gets wrong.

# %%
from helpers.course.weak_labels import WeakLabels
from helpers.methods.active import ActiveLearner
from helpers.methods.calibration import PriorDecoder
from helpers.methods.semi_supervised import SelfTraining, SpreadLabels

BASELINE, BUDGETS = "Tangent space", [0, 1, 2, 5, 10, "all"]
geometric = {
    "Band power": helpers.bandpower_decoder(trials.sfreq),  # lesson 1
    BASELINE: helpers.tangent_decoder(),
    "Borrowed tangent space": helpers.BorrowedTangentSpace(mirror=True),  # lesson 4
    "Self-training": SelfTraining(),  # lesson 7
    "Label spreading": SpreadLabels(),
    "Weak labels": WeakLabels(),
    "Active learning": ActiveLearner(),  # lesson 8
    "calibrate": PriorDecoder(),
}
scored = {"geometric": helpers.evaluate(geometric, trials, BUDGETS)}

# %% [markdown]
# Now the networks. They find the earlier lessons' pretrained weights in the cache, or train them again.
#
# **Predict:** write down your top three at five labels a class.

# %%
from helpers.course.meta import Prototypical, Reptile
from helpers.course.pretext import PretextEEGNet
from helpers.methods.eegnet_input import shrink
from helpers.methods.eegnet_transfer import EEGNetTransfer

small = shrink(trials)  # the motor channels at 80 Hz, which every network would make for itself
networks = {
    "EEGNet zero-shot": EEGNetTransfer("zero-shot"),  # lesson 4
    "EEGNet fine-tuned": EEGNetTransfer(),
    "EEGNet from scratch": EEGNetTransfer("scratch"),
    "Pretext task": PretextEEGNet(),  # lesson 7
    "Reptile": Reptile(),  # lesson 8
    "Prototypical network": Prototypical(),
}


def enter(*names):
    scored[names] = helpers.evaluate({name: networks[name] for name in names}, small, BUDGETS)


# %%
enter("EEGNet zero-shot")

# %%
enter("EEGNet fine-tuned", "Prototypical network")

# %%
enter("EEGNet from scratch")

# %%
enter("Pretext task")

# %%
enter("Reptile")

# %% [markdown]
# ### Your entry
#
# Any scikit-learn classifier of (trials, channels, times) arrays can enter, and the loop treats it
# like the rest. Replace this pipeline with yours, then run the cells below again.

# %%
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

hand_areas = [trials.ch_names.index(name) for name in ("C3", "C4")]
mine = make_pipeline(
    FunctionTransformer(lambda X: np.log(X[:, hand_areas].var(axis=-1))), LogisticRegression()
)
scored["mine"] = helpers.evaluate({"Your entry": mine}, trials, BUDGETS)
results = pd.concat(scored.values())

# %% [markdown]
# ## The leaderboard
#
# First the means, at every budget. A blank cell is a method that cannot work without labels.

# %%
from helpers.course.leaderboard import mean_curves

curves = mean_curves(results).sort_values(5, ascending=False)
fig, ax = plt.subplots(figsize=(6.5, 4.8))
sns.heatmap(curves, annot=True, fmt=".2f", cmap="Blues", cbar_kws={"label": "Accuracy"}, ax=ax)
ax.set(xlabel="Labels a class", ylabel="")
helpers.show(fig, results, alt="Mean accuracy of every method at every budget.")

# %% [markdown]
# Means alone make the order look settled. The next figure adds each person, and on the right each
# method's paired difference from the baseline. **Change it:** move the budget, and watch the order.

# %%
from functools import partial

from helpers.course.contest import leaderboard_figure, leaderboard_table

alt = "The leaderboard: methods that borrow from other people lead, with overlapping intervals."
draw = partial(leaderboard_figure, results, BASELINE)
helpers.explore(draw, results, alt, start={"budget": 5}, budget=BUDGETS)

# %% [markdown]
# Accuracy is not the only column. *Their minutes* counts every trial taken from the person, labelled or
# not. *Seconds before* is computing done before they arrive, little if it came from the cache. *Labels
# to match* is the smallest budget at which a method's mean reaches the baseline's best.

# %%
first, second = curves.index[:2]
say.result(
    results,
    say.difference(results, first, second, 5),
    say.difference(results, "calibrate", BASELINE, 5),
    say.difference(results, "EEGNet from scratch", BASELINE, 5),
)
leaderboard_table(results, BASELINE, 5)

# %% [markdown]
# The methods at the top all borrow from other people, and the gaps among them are small beside the
# differences between people. With so many rows, an interval may also miss zero by luck (lesson 3).
#
# ### Exercise 1: labels to match


# %%
def labels_to_match(budgets, accuracies, target):
    """Give the first budget whose accuracy is at least the target, or "never"."""
    ...


exercises.LABELS_TO_MATCH.check(labels_to_match)

# %% [markdown]
# ## Four minutes with a new user
#
# Back to lesson 1's question. Two runs are four minutes of labelled trials. Should we **start afresh**
# on them, **fine-tune** what other people taught us, or **borrow the most similar person's decoder**?
#
# The third is not on the board yet. It shows how to write a method that uses other people: `pretrain`
# receives their trials, and `takes` declares what it needs from the new person. "Similar" here is the
# Riemannian distance between mean covariances. To be fair to it, we recentre both people.

# %%
from pyriemann.geometry.distance import distance_riemann
from sklearn.base import BaseEstimator

from helpers.methods.features import tangent_vectors, whitener


class MostSimilarPerson(BaseEstimator):
    takes = ("unlabelled",)

    def pretrain(self, others):
        self.motor_ = np.isin(others.ch_names, helpers.region(others.ch_names, "motor"))
        covs, who = helpers.covariances(others.X[:, self.motor_]), others.groups("subject")
        self.donors_ = [(covs[who == k], others.y[who == k]) for k in np.unique(who)]

    def fit(self, X, y, unlabelled):
        mean = helpers.covariances(unlabelled[:, self.motor_]).mean(axis=0)
        covs, labels = min(self.donors_, key=lambda d: distance_riemann(mean, d[0].mean(axis=0)))
        self.decoder_ = LogisticRegression().fit(tangent_vectors(covs, whitener(covs)), labels)
        self.whitening_ = whitener(mean[None])

    def predict(self, X):
        covs = helpers.covariances(X[:, self.motor_])
        return self.decoder_.predict(tangent_vectors(covs, self.whitening_))


# %%
plans = {name: geometric[name] for name in (BASELINE, "calibrate")}
plans["Most similar person"] = MostSimilarPerson()
donor = helpers.evaluate({"Most similar person": MostSimilarPerson()}, trials, [5, "all"])
whole = pd.concat([results[results["method"].isin([*plans, "EEGNet fine-tuned"])], donor])


def compare_plans(table):
    table = table[table["budget"] == "all"]
    ax = plots.by_person(table)
    ax.set_title(f"{table['minutes'].mean():.0f} minutes of the new person's time")
    helpers.show(ax.figure, table, alt="Accuracy of each plan; the most similar person comes last.")
    rivals = table["method"].unique()[1:]
    say.result(table, *(say.difference(table, rival, BASELINE) for rival in rivals))


compare_plans(whole)

# %% [markdown]
# Borrowing one person's decoder comes last on average: a similar mean covariance does not mean a similar
# effect, and the labels go unused. By four minutes, starting afresh has about caught up with
# fine-tuning, whose lead is in the first few labels.
#
# Nobody in these recordings gave ten minutes, so for that we must simulate, with every plan on the
# motor channels. It shows the mechanism, and is no evidence about people.

# %%
longer = helpers.simulate(10, trials_per_run=36).pick(helpers.region(trials.ch_names, "motor"))
compare_plans(helpers.evaluate(plans, longer))

# %% [markdown]
# ## Do the headlines survive?
#
# ### Without the first second
#
# Lesson 6 showed that the first second holds the response to the cue itself. A user who steers a cursor
# gets no cue, so we score the same plans again on 1-3 s.

# %%
late = helpers.evaluate(plans, trials.crop(1, 3), [5, "all"])

# %%
late_network = helpers.evaluate(
    {"EEGNet fine-tuned": EEGNetTransfer()}, small.crop(1, 3), [5, "all"]
)
windows = {"0-3 s": whole, "1-3 s": pd.concat([late, late_network])}

# %%
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(9, 3.6))
for ax, (window, table) in zip(axes, windows.items(), strict=True):
    table = table[table["budget"].isin([5, "all"])].sort_values("method", kind="stable")
    plots.learning_curve(table, ax).set_title(window)
axes[0].get_legend().remove()
helpers.show(fig, trials, alt="Four plans at two budgets, with and without the first second.")

leaders = ["calibrate", "EEGNet fine-tuned"]
for window, table in windows.items():
    gains = [say.difference(table, name, BASELINE, k) for name in leaders for k in (5, "all")]
    say.result(table, *(f"{window}: {sentence}" for sentence in gains))

# %% [markdown]
# `calibrate` keeps about the lead that it had. On the real recordings the network does not: its
# place on the board probably owes something to the cue. That is why the recipe to take home is not a network.
#
# ### Without free unlabelled trials
#
# At five labels a class, `calibrate` also recentred on the rest of both runs, and those took the
# person's time too. Here it gets the labelled trials alone, which is all that the baseline takes.

# %%
alone = {"calibrate, labelled trials alone": PriorDecoder()}
frugal = pd.concat(
    [
        results[results["method"].isin([BASELINE, "calibrate"])],
        helpers.evaluate(alone, trials, BUDGETS, max_unlabelled=0),
    ]
)
ax = plots.learning_curve(frugal)
helpers.show(
    ax.figure, frugal, alt="Learning curves of calibrate with and without unlabelled trials."
)
say.result(frugal, *(say.difference(frugal, *alone, rival, 5) for rival in ("calibrate", BASELINE)))

# %% [markdown]
# With no trial at all it is weaker, but by five labels a class the unlabelled ones add little.
#
# ### Beside the confound controls
#
# Lesson 6's controls, on `calibrate` with five labels a class. A score above chance from the frontal
# channels or before the cue calls for an explanation. Lesson 6's caution holds too: people who lend
# each other their trials are not quite independent, so distrust a narrow pass.

# %%
from helpers.presentation.control_plots import control_panels

unfiltered = data.load(band=None, window=(-2, 3))
controls = helpers.run_controls({"calibrate": PriorDecoder()}, unfiltered, budget=5)
helpers.show(control_panels(controls.results), trials, alt="calibrate under each confound control.")
names = controls.results["control"].unique()
say.result(trials, *(say.score(name, controls.scores(name)) for name in names))

# %% [markdown]
# The recipe itself reads neither the frontal channels nor the slow waves. But what they pick up also
# reaches the motor channels, so the score without the first second is the safer one to quote.
#
# ## The winner's score is too high
#
# Every mean on the board is a method's true accuracy plus luck. The top row was chosen for having the
# highest sum, so it has probably had good luck, and will do worse next time. This is the *winner's
# curse*. To see it, we let half of the people choose the winner, and ask how far it leads the other top
# methods among them, and then among the other half.
#
# **Predict:** how much of the lead will be left?

# %%
top = pd.DataFrame({name: helpers.person_scores(results, name, 5) for name in curves.index[:6]})
lead = 100 * top.sub(top.mean(axis=1), axis=0).to_numpy()  # (people, methods)
rng, leads = np.random.default_rng(0), []
for _ in range(500):
    choosers, fresh = np.array_split(rng.permutation(lead), 2)
    winner = choosers.mean(axis=0).argmax()
    leads.append([choosers[:, winner].mean(), fresh[:, winner].mean()])
chosen_on, on_fresh = np.mean(leads, axis=0)
say.result(
    results,
    f"Among the top six, the winner leads by {chosen_on:+.1f} points on the people who chose it, "
    f"and by {on_fresh:+.1f} on the others (the mean of {len(leads)} halvings of {len(lead)} people).",
)

# %% [markdown]
# The cure is fresh people: choose on some, and report on others. It applies to us too. `calibrate` and
# the EEGNet recipe were developed on subjects 1 to 10, and each network has had one seed.
# With `EVERYONE = True`, everybody from subject 11 on is fresh. Where there are no fresh people, nest
# the choice.
#
# ### Exercise 2: an honest score for the winner
#
# For each person, pick the method with the best mean among *the other* people, and take that person's
# score with it.


# %%
def nested_score(scores):
    """scores: an array of shape (people, methods). Gives one number: the mean over people."""
    ...


exercises.NESTED_SCORE.check(nested_score)

# %% [markdown]
# ## To take home
#
# Outside the loop the recipe is one call. Here the first person is new, and gives ten labelled trials
# and twenty unlabelled ones.

# %%
is_new = trials.metadata["subject"] == trials.subjects[0]
others, new = trials[~is_new], trials[is_new]

decoder = helpers.calibrate(others, labelled=new[:10], unlabelled=new.X[10:30])
print("predicted", decoder.predict(new.X[30:]))
print("cued     ", new.y[30:])

# %% [markdown]
# And is a result of your own real? `make_report` runs the course's checks on `Trials` or on a list of
# files; with `out="my-report"` it also writes them as a web page. In a terminal it is
# `eeg-report run1.edf run2.edf --classes left right --out my-report`.

# %%
from helpers.report import make_report

report = make_report(unfiltered.person(trials.subjects[0]))
say.result(trials, *filter(None, report.verdict.splitlines()))

# %% [markdown]
# ### Exercise 3: advise a colleague
#
# A colleague has twenty people's labelled recordings, and a new patient who can manage eight trials.
# What should they try first: `"own labels"`, `"recentre and pool"`, `"eegnet from scratch"` or
# `"most similar person"`?

# %%
exercises.FIRST_TRY.check(...)

# %% [markdown]
# ## Takeaways: what to try when
#
# | You have | Try first | Watch for | Lesson |
# |---|---|---|---|
# | Any result | A permutation test, split by run | Steps fitted before the split | 2, 3 |
# | A surprisingly good one | The confound controls | Eyes, the cue, the order of labels | 6 |
# | One person and many labels | The tangent space | People who have little effect to find | 1 |
# | Other people, and few labels or none | `calibrate` | Unlabelled trials cost time too | 4, 10 |
# | Other people, and time to train | EEGNet, aligned and fine-tuned | What it reads of the cue | 4, 6 |
# | Yesterday's decoder | Recentring on today's first trials | Training on the future | 5 |
# | Many unlabelled trials | Recentring, before any pseudo-labels | Guesses that feed on themselves | 7 |
# | Doubtful labels | Out-of-fold suspects, checked by a person | Dropping hard but right trials | 7 |
# | Cheap trials and dear labels | Active learning, against random | Cued labels come free | 8 |
# | Many people | Meta-learning, against plain pretraining | Unequal training steps | 8 |
# | Several candidates | A list made first, then fresh people | The winner's curse | 3, 10 |
#
# ## Discussion
#
# <details><summary>Why do such different methods end so close together?</summary>
#
# They read the same small effect from the same few trials. People with a strong effect are easy for
# most methods, and those with almost none are hard for all. A better method can only help those
# between, so better recordings and better instructions may be worth more than a better classifier.
#
# </details>
#
# <details><summary>You try thirty entries and one beats the board. What may you claim?</summary>
#
# Only that it deserves a test. Freeze it, then score it once on people whom none of the thirty saw,
# and report that number with its paired interval.
#
# </details>
#
# ## Further reading
#
# - Chapter 19 of Murphy's *Probabilistic Machine Learning: An Introduction*, on learning with fewer
#   labelled examples, is the outline that this course follows.
# - MOABB's documentation compares pipelines like these across many datasets.
