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
# # 2. How does a pipeline score well on pure noise?
#
# **145 minutes.** You need scikit-learn's `fit` and `transform`, and lesson 1's trials, runs,
# covariances, CSP and verdicts.
#
# A test score is a promise about trials that the decoder has never met. *Leakage* is anything that
# lets the test trials shape the decoder first. It raises no error, the code looks tidy, and the
# result is the one you hoped for. The fewer the trials, the more it flatters.
#
# After this lesson you can:
#
# - commit five common leaks, and mend each one;
# - say when a new person's unlabelled trials may be used;
# - audit a pipeline with four questions, and test your own with shuffled labels.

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

# %% [markdown]
# ## Part 1: How do test labels reach the features? (45 minutes)
#
# We keep the people, runs and labels of the recordings, and replace the EEG with random numbers,
# mixed so that channels share sources as they do on a scalp. Now we know the truth: no decoder can do
# better than guess.

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import helpers
from helpers import plots, say
from helpers.course import diagrams, leakage
from helpers.exercises import lesson02 as exercises
from helpers.progress import progress

data = helpers.start_lesson(subjects=range(1, 11))
trials = data.load(band=(8, 32), window=(0, 3))

rng = np.random.default_rng(0)
mixing = rng.standard_normal((64, 64), np.float32)
noise = replace(trials, X=mixing @ rng.standard_normal(trials.X.shape, np.float32))
noise = replace(noise, source="simulated")  # so that figures and results say so

# %% [markdown]
# ### Leak 1: CSP fitted on all trials
#
# Here is an analysis in two steps. CSP turns each trial's covariance into four features. Then *linear
# discriminant analysis* (LDA), a classifier that draws a straight boundary between the class means,
# is *cross-validated*: each run in turn is held out, and is that *fold's* test set.
#
# **Predict:** what does it score on noise?

# %%
from pyriemann.spatialfilters import CSP
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

balanced = {"scoring": "balanced_accuracy"}


def by_run(model, X, y, runs):
    return cross_val_score(model, X, y, groups=runs, cv=LeaveOneGroupOut(), **balanced).mean()


def leaky_csp(covs, y, runs):
    features = CSP(nfilter=4).fit_transform(covs, y)
    return by_run(LinearDiscriminantAnalysis(), features, y, runs)


nobody = noise.person(noise.subjects[0])
covs, y, runs = helpers.covariances(nobody.X), nobody.y, nobody.groups()
say.result(noise, f"Accuracy on pure noise: {leaky_csp(covs, y, runs):.2f}.")

# %% [markdown]
# A splendid decoder of nothing. The classifier never saw a test trial, but CSP did, label and all.
# With 64 weights to choose and fewer trials than that, it can always find a filter that happens to
# separate them. **Feature extractors have memory.** Look at where the last run's trials land when
# CSP has seen them, and when it has not.

# %%
held_out = runs == runs.max()
colour = np.array(list(helpers.colours(trials.classes).values()))[y]
fitted_on = {"CSP fitted on all runs": runs >= 0, "CSP fitted on the training runs": ~held_out}

fig, axes = plt.subplots(1, 2, sharex=True, sharey=True)
for ax, (title, seen) in zip(axes, fitted_on.items(), strict=True):
    points = CSP(nfilter=2).fit(covs[seen], y[seen]).transform(covs)
    ax.scatter(*points[~held_out].T, c=colour[~held_out], s=14, alpha=0.4, label="training")
    ax.scatter(*points[held_out].T, c=colour[held_out], marker="X", s=50, label="held out")
    ax.set(title=title, xlabel="Log power, filter 1")
axes[0].set_ylabel("Log power, filter 2")
axes[1].legend(title="Colour is the class", loc="upper left", bbox_to_anchor=(1, 1))
helpers.show(fig, noise, alt="Held-out trials fall with their class only if CSP has seen them.")

# %% [markdown]
# The training trials separate both times; that is *overfitting*, and a test set exists to expose it.
# On the left, the test set was overfitted too. The cure is an order of work:
#
# > **Split first, fit second, transform third.**
#
# A scikit-learn *pipeline* keeps that order for you. `cross_val_score` fits a fresh copy of every
# step in it on each fold's training trials.

# %%
from sklearn.pipeline import make_pipeline


def honest_csp(covs, y, runs):
    return by_run(make_pipeline(CSP(nfilter=4), LinearDiscriminantAnalysis()), covs, y, runs)


# %% [markdown]
# `both_ways` scores a leaky and an honest analysis on everyone. It first applies `each_trial`, here the
# covariance. That may come before the split, because it is made from one trial and no label.


# %%
def both_ways(everyone, each_trial, leaky, honest):
    """Two sets of people's scores: the leaky analysis's and the honest one's."""
    rows = []
    for subject in progress(everyone.subjects, "People"):
        person = everyone.person(subject)
        given = each_trial(person.X), person.y, person.groups()
        rows += [(subject, "leaky", leaky(*given)), (subject, "honest", honest(*given))]
    table = pd.DataFrame(rows, columns=["subject", "method", "balanced_accuracy"])
    table = table.assign(budget="all", n_test=len(person))
    return helpers.person_scores(table, "leaky"), helpers.person_scores(table, "honest")


# %%
leaks, on_noise = {}, {}


def try_on_noise(name, *recipe):
    leaks[name] = recipe
    on_noise[name] = leaky, honest = both_ways(noise, *recipe)
    say.result(noise, say.score(f"{name}, leaky", leaky), say.score(f"{name}, honest", honest))


try_on_noise("CSP", helpers.covariances, leaky_csp, honest_csp)

# %% [markdown]
# ### Leak 2: choosing features on all trials
#
# Take the power in six narrow bands at every channel, and keep the ten features that differ most
# between the classes. `SelectKBest` ranks each feature by the gap between its class means $m_L$ and $m_R$,
# against its variance $s^2$ within the classes, which hold $n_L$ and $n_R$ trials:
#
# $$F = \frac{(m_L - m_R)^2}{s^2 \left(1/n_L + 1/n_R\right)}$$
#
# It feels like tidying up, not like learning. But among hundreds of useless features some match the labels
# by luck, and that includes the test labels.

# %%
from sklearn.feature_selection import SelectKBest


def six_bands(X):
    return helpers.log_bandpower(X, trials.sfreq, [(low, low + 4) for low in range(8, 32, 4)])


def leaky_selection(X, y, runs, k=10):
    return by_run(LinearDiscriminantAnalysis(), SelectKBest(k=k).fit_transform(X, y), y, runs)


def honest_selection(X, y, runs, k=10):
    return by_run(make_pipeline(SelectKBest(k=k), LinearDiscriminantAnalysis()), X, y, runs)


try_on_noise("Feature selection", six_bands, leaky_selection, honest_selection)

# %% [markdown]
# **Change it:** each dot below is a study of pure noise. With only ten features on offer there is no choice,
# and no leak. More features feed the leak, and more trials starve it. Which setting looks most like an EEG
# study?


# %%
def selection_scores(n_features, n_trials):
    rng, order = np.random.default_rng(0), np.arange(n_trials)
    studies = [(rng.normal(size=(n_trials, n_features)), order % 2, order % 3) for _ in range(10)]
    scores = [(leaky_selection(*study), honest_selection(*study)) for study in studies]
    return pd.DataFrame(scores, columns=["leaky", "honest"])


def draw_selection(n_features, n_trials):
    ax = plots.rows(selection_scores(n_features, n_trials), n_trials=n_trials, colour=looks)
    ax.set_xlim(0.25, 1.02)
    return ax.figure


looks = {"leaky": "#882255", "honest": "#44AA99"}
alt = "Leaky and honest accuracy in ten studies of noise, against the band of guessing."
sizes = {"n_features": [10, 30, 100, 500, 2000], "n_trials": [48, 144, 288, 1200]}
helpers.explore(draw_selection, noise, alt, start={"n_features": 2000}, **sizes)

# %% [markdown]
# ### Exercise 1: mend an analysis
#
# A colleague keeps the five best features with `SelectKBest`, then scores LDA by run. Write the
# honest version, with scikit-learn alone. Runs may differ in length and come in any order.


# %%
def select_and_score(X, y, runs):
    """X: (trials, features). Gives the mean of the held-out runs' balanced accuracies."""
    ...


exercises.SELECT_AND_SCORE.check(select_and_score)

# %% [markdown]
# **Stopping point.** You can keep test labels out of the features: every step that learns goes in the
# pipeline. To resume, select the next cell and choose Run All Above.
#
# ## Part 2: How does a faultless pipeline still leak? (40 minutes)
#
# ### Leak 3: overlapping windows, split at random
#
# Short of trials, people cut each one into several overlapping *windows*. That is fine. Dealing the
# windows at random into training and test sets is not: each test window then has a near twin in
# training, with the same label. The pipeline below is faultless. It is the split that leaks.

# %%
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler

linear = make_pipeline(StandardScaler(), RidgeClassifier())  # a linear classifier that fits fast


def log_power(X):
    return np.log(X.var(axis=-1))


def five_windows(X):
    """Log power in windows of 2 s, a quarter of a second apart: (trials, 5, channels)."""
    return np.stack([log_power(X[..., start : start + 320]) for start in range(0, 161, 40)], axis=1)


# %%
def at_random(X, y, runs=None):
    return cross_val_score(
        linear, X, y, cv=KFold(3, shuffle=True, random_state=0), **balanced
    ).mean()


def leaky_windows(windows, y, runs):
    return at_random(np.vstack(windows), y.repeat(5))


def honest_windows(windows, y, runs):
    return by_run(linear, np.vstack(windows), y.repeat(5), runs.repeat(5))


try_on_noise("Overlapping windows", five_windows, leaky_windows, honest_windows)

# %% [markdown]
# Whatever has a common origin stays on one side of the split. That holds at every scale: the windows
# of a trial, the trials of a run, and the runs of a person if your claim is about new people.
#
# ### Exercise 2: leave a gap
#
# A continuous recording has no trials to split by. Given where each window starts and which ones are
# for testing, find the windows that share no sample with any test window.


# %%
def safe_to_train(starts, length, is_test):
    """starts: (windows,), in samples. is_test: (windows,) of bool. Gives (windows,) of bool."""
    ...


exercises.SAFE_TO_TRAIN.check(safe_to_train)

# %% [markdown]
# ### Leak 4: augmenting before the split
#
# *Augmentation* makes extra training examples by altering real ones. Here each trial gets two copies
# in which every channel is a little louder or quieter. Pool them and then split, and the decoder is
# tested on copies of what it was trained on. Split first, and augment the training trials only.

# %%
from sklearn.metrics import balanced_accuracy_score


def augment(power, y):
    gains = np.random.default_rng(0).normal(0, 0.25 * power.std(axis=0), (2, *power.shape))
    return np.vstack([power, *(power + gains)]), np.tile(y, 3)  # in logs, a gain is a sum


def leaky_augmentation(power, y, runs):
    return at_random(*augment(power, y))


# %%
def honest_augmentation(power, y, runs):
    scores = []
    for train, test in LeaveOneGroupOut().split(power, y, runs):
        linear.fit(*augment(power[train], y[train]))
        scores.append(balanced_accuracy_score(y[test], linear.predict(power[test])))
    return np.mean(scores)


try_on_noise("Augmentation", log_power, leaky_augmentation, honest_augmentation)

# %% [markdown]
# ### Leak 5: tuning without nesting
#
# A *hyperparameter* is a setting that you choose rather than fit: here, which of the six bands to
# use. `GridSearchCV` cross-validates each one honestly. But the *best* of six noisy scores $s_k$ is partly
# the luckiest, and the test runs chose it. On average (written $\mathbb E$), the best score seen is higher
# than the best setting deserves:
#
# $$\mathbb E\left[\max_k s_k\right] \ge \max_k \mathbb E\left[s_k\right]$$
#
# *Nested cross-validation* treats the search as part of the decoder. An inner loop chooses the band
# within the training runs, and an outer loop scores that choice on the run that neither has seen.

# %%
diagrams.nested_validation()

# %%
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import FunctionTransformer

one_band = FunctionTransformer(lambda X, band: X[:, band::6])
search = GridSearchCV(
    make_pipeline(one_band, RidgeClassifier()),
    {"functiontransformer__kw_args": [{"band": band} for band in range(6)]},
    cv=LeaveOneGroupOut(),
    **balanced,
)


# %%
def leaky_tuning(X, y, runs):
    return search.fit(X, y, groups=runs).best_score_


def honest_tuning(X, y, runs):
    outer = {"cv": LeaveOneGroupOut(), "groups": runs}
    return cross_val_score(search, X, y, params={"groups": runs}, **outer, **balanced).mean()


try_on_noise("Tuning", six_bands, leaky_tuning, honest_tuning)

# %% [markdown]
# This leak is the smallest of the five on noise, and so the easiest to believe. It grows with every option
# tried, including those that you try by hand over a few weeks and do not report.
#
# ### The five leaks, on noise and on EEG


# %%
def draw_scores(found, axes):
    for k, version in enumerate(looks):
        scores = {name: two[k] for name, two in found.items()}
        plots.rows(scores, axes[k], colour=looks[version]).set(title=version, xlim=(0.2, 1.03))


fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 2.8))
draw_scores(on_noise, axes)
helpers.show(
    fig, noise, alt="Five analyses of noise: leaky scores are high, honest ones at chance."
)

# %% [markdown]
# Now the recordings. We plan five comparisons: each leaky analysis against its honest twin.
#
# **Predict:** the EEG does hold a signal. Do the leaks still matter? Do they all add the same?

# %%
on_eeg = {name: both_ways(trials, *recipe) for name, recipe in leaks.items()}

fig, axes = plt.subplots(1, 3, sharey=True, figsize=(8, 2.8))
draw_scores(on_eeg, axes)
plots.gaps(on_eeg, axes[2], colour="0.2").set(title="leaky minus honest", xlabel="Points")
helpers.show(fig, trials, alt="The five analyses of EEG: leaky and honest scores, and their gap.")

# %%
say.result(trials, *(say.gap(f"{name}, leaky", a, "honest", b) for name, (a, b) in on_eeg.items()))
data.remark(
    "Every leak flatters the EEG too. The five honest scores are much alike, and the leaky ones lie far "
    "apart."
)

# %% [markdown]
# A "gain" here is the size of the illusion, and on EEG no known truth warns you. A leaky score mostly
# says how much the analysis can memorise, so it cannot even rank methods.
#
# **Stopping point.** You have committed five leaks and mended each. To resume, select the next cell and
# choose Run All Above.
#
# ## Part 3: What about steps that use no labels? (35 minutes)
#
# A scaler learns means and spreads. *Principal component analysis* (PCA) learns the directions in
# which the features vary most. The tangent space learns its *reference*, the mean covariance. Fitting
# these on everything also breaks the rule. We plan one comparison for each, on the 21 channels over the
# motor cortex.
#
# **Predict:** how far does the score rise?

# %%
from pyriemann.tangentspace import TangentSpace
from sklearn.decomposition import PCA

motor = helpers.region(trials.ch_names, "motor")
label_free = {
    "Scaler": (log_power, StandardScaler()),
    "PCA": (log_power, PCA(5)),
    "Tangent reference": (helpers.covariances, TangentSpace()),
}


def both_orders(step, score=by_run):
    return (
        lambda X, y, runs: score(RidgeClassifier(), step.fit_transform(X), y, runs),
        lambda X, y, runs: score(make_pipeline(step, RidgeClassifier()), X, y, runs),
    )


# %%
harmless = {
    name: both_ways(trials.pick(motor), each_trial, *both_orders(step))
    for name, (each_trial, step) in label_free.items()
}
ax = plots.gaps(harmless, colour="0.2")
ax.set_title("Fitted on all trials, against on the training trials")
helpers.show(ax.figure, trials, alt="Each person's change in score with three label-free leaks.")

say.result(
    trials, *(say.gap(f"{k}, all trials", a, "training only", b) for k, (a, b) in harmless.items())
)
data.remark("All three end the same within the margin.")

# %% [markdown]
# These steps never see a label, so they cannot conjure a score from noise.
#
# What they do pass on is what the test trials *look like*. That could matter when those look different
# from the training trials, as they do on another day, or *session*: the cap sits a little differently
# and each electrode's contact has changed. The recordings have one session, so we simulate people with
# two, and make the change twice as large as usual. We train on the first day and test on the second.

# %%
two_days = helpers.simulate(n_sessions=2, n_runs=1, trials_per_run=30, drift=2, channels=motor)


def next_day(model, X, y, day):
    model.fit(X[day == 0], y[day == 0])
    return balanced_accuracy_score(y[day == 1], model.predict(X[day == 1]))


pooled_days, first_day_only = both_orders(TangentSpace(), next_day)

# %% [markdown]
# One slip fits the reference on both days together. Another looks more innocent: calling `fit_transform` on
# the test set, which centres each day on its *own* mean.
#
# **Predict:** which slip raises the score more?


# %%
def each_day_alone(covs, y, day):
    centred = np.vstack([TangentSpace().fit_transform(covs[day == k]) for k in (0, 1)])
    return next_day(RidgeClassifier(), centred, y, day)


slips = {"One reference for both days": pooled_days, "A reference for each day": each_day_alone}
shifted = {k: both_ways(two_days, helpers.covariances, f, first_day_only) for k, f in slips.items()}

ax = plots.gaps(shifted, colour="0.2")
ax.set_title("Against the first day's reference")
helpers.show(ax.figure, two_days, alt="Only a reference for each day lifts the score much.")
say.result(two_days, *(say.gap(k, a, "the first day's", b) for k, (a, b) in shifted.items()))

# %% [markdown]
# Pooling the days changes little, since both go through the same transform and the gap between them is
# still there afterwards. A reference for each day removes part of that gap, and the score rises.
#
# ### When may the new person's unlabelled trials be used?
#
# That gain is no illusion: it is *recentring*, a method that lessons 4 and 5 rely on. What is wrong is
# the claim. The score describes a decoder that has the whole of the second day in hand before it
# answers its first trial. Whether that is fair depends on how the decoder will be used.
#
# | The decoder will | It may use | Report it as |
# |---|---|---|
# | Work from the first trial | Nothing from the new person or day | No calibration |
# | Start after a short recording | That recording, which is never tested on | Unlabelled calibration |
# | Adapt as it runs | Trials *before* the one that it is answering | Online adaptation |
# | Label a finished recording | All its trials, and none of its labels | Offline, or *transductive* |
#
# In this course each method declares what it takes from the new person, and `helpers.evaluate` gives it
# nothing else. Unlabelled trials still cost that person's time, so we count their minutes too.
#
# ### Exercise 3: scale like a live decoder
#
# Give each feature of the test trials the scaling that makes the *training* trials' mean 0 and their
# standard deviation 1.


# %%
def standardise(train, test):
    """train, test: (trials, features). Gives the scaled test trials."""
    ...


exercises.STANDARDISE.check(standardise)

# %% [markdown]
# ### What counts as learned?
#
# Would this number change if I swapped some *other* trial for a new one? Then it is a learned
# parameter, whether or not anything called `fit` made it.
#
# - **Learned with labels, so never before the split:** classifier weights, CSP filters, chosen features or
#   channels, a band or window picked from a plot of the classes, hyperparameters, when to stop training,
#   and which people to leave out as "poor performers".
# - **Learned without labels, so only if real use allows it and you say so:** a scaler's mean and spread,
#   PCA, the tangent reference, whitening, components removed as artefacts, a rejection threshold set from
#   the data, and a network's running means.
# - **Not learned, so safe anywhere:** a filter with fixed edges applied run by run, channels chosen by name
#   beforehand, and one trial's power or covariance. A live decoder's filter must also look only backward
#   in time (lesson 5).
#
# **Stopping point.** You can say what a decoder takes from a new person, and whether that is fair. To
# resume, select the next cell and choose Run All Above.
#
# ## Part 4: How do you audit an analysis? (25 minutes)
#
# You will not always know where to look. So wrap your *whole* analysis in one function from trials to
# score, and feed it shuffled labels. There is then nothing to find, and a score that stays high is a
# leak. `check_for_leaks` shuffles within runs, twenty times, and flags a mean whose interval lies above
# chance. It sets chance at the share of each run's commonest class, since a run's mix of classes survives
# the shuffle.

# %%
person = trials.person(trials.subjects[0])
person_covs, labels = helpers.covariances(person.X), (person.y, person.groups())
suspects = {
    "Leaky CSP": (leaky_csp, person_covs),
    "Honest CSP": (honest_csp, person_covs),
    "Leaky windows": (leaky_windows, five_windows(person.X)),
}
checks = {k: leakage.check_for_leaks(*two, *labels) for k, two in suspects.items()}
say.result(trials, *(f"{name}: {check}" for name, check in checks.items()))

# %% [markdown]
# It catches both leaks without being told what they are. Now give it the same leaky windows, but cut
# *before* the function begins, so that each window looks like a trial of its own.

# %%
already_cut = np.vstack(five_windows(person.X)), person.y.repeat(5), person.groups().repeat(5)
fooled = leakage.check_for_leaks(at_random, *already_cut)
say.result(trials, f"Leaky windows, cut beforehand: {fooled}")

# %% [markdown]
# The shuffle gave the twins different labels, and the leak went into hiding. A pass is not a proof.
# The check cannot see:
#
# - windows, copies or fitted features made before your function starts;
# - steps that use no labels, such as each day's own reference;
# - classes recorded in long blocks and split at random, since shuffling breaks up the blocks;
# - choices that you made by hand after seeing results, or a leak too small for twenty shuffles;
# - a *confound*, something other than the brain that really does follow the labels (lesson 6).
#
# It also raises a false alarm up to one time in forty, so try a narrow one again with another
# `random_state`. In assignment 2 you build this check, and one that sees leaks without labels.
#
# ### Four questions for any pipeline
#
# 1. Was the split made first?
# 2. Did held-out labels shape anything?
# 3. Was any statistic estimated from held-out trials?
# 4. If so, would deployment allow that use of the new person's data?
#
# ### Exercise 4: four audits
#
# For each pipeline, give the number of the line that leaks, or 0 if none does.
#
# **A**
# ```python
# power = log_power(X)                                                    # 1
# best = np.argsort(power[y == 0].mean(0) - power[y == 1].mean(0))[-8:]   # 2
# score = by_run(linear, power[:, best], y, runs)                         # 3
# ```

# %%
exercises.AUDIT_A.check(...)

# %% [markdown]
# **B**
# ```python
# covs = helpers.covariances(X)                                 # 1
# model = make_pipeline(CSP(), LinearDiscriminantAnalysis())    # 2
# tuned = GridSearchCV(model, {"csp__nfilter": [2, 4, 8]})      # 3
# score = by_run(tuned, covs, y, runs)                          # 4
# ```

# %%
exercises.AUDIT_B.check(...)

# %% [markdown]
# **C.** A network learns in passes over the training trials, called *epochs*.
# ```python
# train, test = runs < 2, runs == 2                                       # 1
# curve = [net.partial_fit(X[train], y[train]).score(X[test], y[test])    # 2
#          for epoch in range(100)]
# score = max(curve)                                                      # 3
# ```

# %%
exercises.AUDIT_C.check(...)

# %% [markdown]
# **D.** The paper says that its decoder "works for a new person from their very first trial".
# ```python
# model = RidgeClassifier().fit(TangentSpace().fit_transform(others_covs), others_y)   # 1
# features = TangentSpace().fit_transform(new_covs)                                    # 2
# score = model.score(features, new_y)                                                 # 3
# ```

# %%
exercises.AUDIT_D.check(...)

# %% [markdown]
# ## Takeaways
#
# - Split first, fit second, transform third. Put every step that learns in the pipeline.
# - Keep together what has a common origin: windows, copies, runs.
# - Choosing is fitting. A score that chose something cannot also be the result.
# - Steps without labels cannot conjure a score from noise, but they can promise what a live decoder
#   cannot deliver. Say what you took from the new person.
# - Run your whole analysis on shuffled labels before you believe it.
#
# ## Discussion
#
# <details><summary>If a scaler fitted on everything changes so little, why forbid it?</summary>
#
# Because you only know that it changed little once you have also done it properly. The pipeline costs
# one line, and it still protects you on the day that somebody swaps the scaler for CSP.
#
# </details>
#
# <details><summary>Nested cross-validation chose a different band in each fold. Which do you ship?</summary>
#
# None of them. It scored the *procedure* of searching and then fitting. Run that procedure once more on
# all your trials, ship what it gives, and report the nested score. Folds that disagree also tell you
# that these trials are too few to settle the band.
#
# </details>
#
# <details><summary>Many papers tune their methods on the same public dataset. Is that a leak?</summary>
#
# Yes: leak 5, committed by a whole field. No single author need do wrong, yet the methods that survive
# are partly those that were lucky on these people. The cure is the same, a test on people whom nobody
# has tuned on.
#
# </details>
#
# ## Quiz

# %%
exercises.QUIZ

# %% [markdown]
# ## Further reading
#
# - scikit-learn's guide *Common pitfalls and recommended practices*, on leakage and pipelines.
# - Cawley and Talbot (2010), *On over-fitting in model selection and subsequent selection bias in
#   performance evaluation*, Journal of Machine Learning Research 11, 2079-2107: leak 5.
# - Brookshire and colleagues (2024), *Data leakage in deep learning studies of translational EEG*,
#   Frontiers in Neuroscience 18, 1373515: leak 3, at the scale of people.
# - Kapoor and Narayanan (2023), *Leakage and the reproducibility crisis in machine-learning-based
#   science*, Patterns 4(9), 100804.
