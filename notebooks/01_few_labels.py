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
# # 1. Why does a decoder fail with few labels, or on a new person?
#
# **165 minutes.** You need NumPy and a little scikit-learn. Lesson 0 shows where trials come from, but
# you can start here.
#
# Someone puts on an EEG cap and imagines clenching their left or their right fist. A *decoder* is
# a classifier that tells which, from the EEG alone; with it, a person who cannot move can steer a
# cursor. That is a *brain-computer interface*, or BCI. The decoder learns from examples, and each
# example costs the person eight seconds of dull work. This course is about making those count.
#
# After this lesson you can:
#
# - find the trace that an imagined movement leaves in the EEG;
# - explain covariance, spatial filters, whitening and the tangent space, and build a decoder of them;
# - read a balanced accuracy, its interval, and the four ways in which a comparison can end;
# - measure how a decoder fails with few labels, and on somebody else.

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
# ## Part 1: What does an imagined movement change? (55 minutes)
#
# Each person sat through three *runs* of about two minutes. Every eight seconds or so a *cue* on a
# screen told them which fist to imagine. A *trial* is the EEG from the three seconds after one cue,
# and its *label* is the side that was cued.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import helpers
from helpers import plots, say
from helpers.course import diagrams
from helpers.exercises import lesson01 as exercises

data = helpers.start_lesson(subjects=range(1, 11))
trials = data.load(band=(8, 32), window=(0, 3))
diagrams.trial_timeline(window=(0, 3))
trials

# %% [markdown]
# `trials.X` has the shape (trials, channels, times) and is in microvolts (µV). `trials.y` is 0 for
# left and 1 for right. A *filter* has kept only the frequencies from 8 to 32 Hz.
#
# A *channel* is one electrode, named for its place: C is the central strip from ear to ear, odd
# numbers lie on the left and even ones on the right. **C3** and **C4** sit over the patches of
# motor cortex that move the hands, and each hemisphere moves the *opposite* hand.
#
# **Predict:** could you tell a left trial from a right one by eye?

# %%
person = trials.person(trials.subjects[0])
class_colours = np.array(list(helpers.colours(trials.classes).values()))

fig, axes = plt.subplots(2, 2, sharex=True, sharey=True)
for label, name in enumerate(trials.classes):
    first_trial = person.pick(["C3", "C4"]).X[person.y == label][0]
    for ax, channel, trace in zip(axes[:, label], ["C3", "C4"], first_trial, strict=True):
        ax.plot(trials.times, trace, linewidth=0.7, color=class_colours[label])
        ax.set_title(f"{channel}, {name.replace('_', ' ')}")
fig.supxlabel("Time after the cue (s)", size="medium")
fig.supylabel("Voltage (µV)", size="medium")
helpers.show(fig, trials, alt="Four noisy traces: C3 and C4 in a left and a right trial.")

# %% [markdown]
# The sign of the voltage at any moment is a matter of luck. What carries the message is the *size* of
# the wiggles, their *power*, and it takes many trials to see it.
#
# ### At which frequencies?
#
# Idle motor cortex hums at 8-13 Hz (the *alpha* band, called *mu* when it comes from motor cortex)
# and at 13-30 Hz (*beta*). Imagining a movement disturbs the hum, so its power drops. The name for
# this is *event-related desynchronisation*.
#
# A *spectrum* gives the power at each frequency, and a rhythm shows as a peak in it. We take one for
# each trial with MNE, the standard EEG library, before and after our filter. A *decibel* (dB) is a
# logarithmic unit: 1 dB less is about a fifth less power.
#
# **Predict:** will the mean spectrum have a mu peak?

# %%
unfiltered = data.load(band=None, window=(-2, 4)).pick(["C3", "C4"])
subject, freqs = trials.metadata["subject"], np.arange(2, 41)


def spectra_in_decibels(some):
    spectrum = some.to_epochs().compute_psd("welch", fmin=2, fmax=40, n_fft=160, verbose=False)
    return 10 * np.log10(spectrum.get_data() * 1e12)  # MNE works in volts


before = spectra_in_decibels(unfiltered.crop(0, 3))  # (trials, channels, frequencies)
after = spectra_in_decibels(trials.pick(["C3", "C4"]))


# %%
def draw_people(ax, values, title):
    """Average values (trials, frequencies) for each person, and draw them and their mean."""
    people = pd.DataFrame(values, columns=freqs).groupby(subject).mean()
    ax.plot(people.T, color="0.75", linewidth=0.8)
    ax.plot(people.mean(), color="black")
    ax.set(xlabel="Frequency (Hz)", title=title)
    return people


fig, axes = plt.subplots(1, 2, sharey=True)
as_recorded = draw_people(axes[0], before.mean(axis=1), "As recorded")
as_filtered = draw_people(axes[1], after.mean(axis=1), "After the 8-32 Hz filter")
axes[0].set(
    ylabel="Power at C3 and C4 (dB re 1 µV²/Hz)", ylim=(as_recorded.min(axis=None) - 5, None)
)
helpers.show(fig, trials, alt="Each person's spectrum and their mean, before and after filtering.")
data.remark(
    "The mean (black) has a handsome peak near 10 Hz on the right, and none on the left: **our filter "
    "made it**. A few people (grey) do have a bump of their own, at different frequencies."
)

# %% [markdown]
# EEG power falls as frequency rises. Cut such a slope off below 8 Hz, and its highest remaining point
# looks like a peak. So look for rhythms in the unfiltered spectrum.
#
# The task shows in a *contrast*, where the slope cancels. For each trial we subtract the channel on the
# side of the imagined hand from the one opposite it.

# %%
each = np.arange(len(trials))
same_side = before[each, trials.y]  # C3 for the left hand, C4 for the right
opposite = before[each, 1 - trials.y]

fig, ax = plt.subplots(figsize=(6.5, 3.2))
contrast = draw_people(ax, opposite - same_side, "Unfiltered: each person, and their mean")
ax.axhline(0, color="0.4", linestyle=":")
ax.set_ylabel("Opposite minus same side (dB)")
helpers.show(fig, trials, alt="Each person's contrast between the hemispheres at every frequency.")

drop = helpers.estimate(contrast.loc[:, 8:30].mean(axis=1))
say.result(trials, f"Opposite minus same side, 8-30 Hz: {say.interval(drop, 'dB')}.")
data.remark(
    "Power is lower opposite the hand, most of all at the top of the mu band. The effect is small, "
    "and a few people have much more of it than the rest."
)

# %% [markdown]
# Other people would have given another mean. The *95% interval* is the range in which the mean of all
# such people plausibly lies: intervals made this way cover it nineteen times in twenty. For $n$ people
# whose values have the mean $\bar x$ and the standard deviation $s$, `helpers.estimate` gives
#
# $$\bar x \pm t \, \frac{s}{\sqrt{n}},$$
#
# where Student's $t$ is about 2, and more for very few people. Note that $n$ counts people, not trials:
# more trials from the same heads cannot tell you about other heads.
#
# ### When?
#
# A *time-frequency plot* is a spectrum at every moment. We show the change from the rest before the cue,
# so blue is lost power.

# %%
rhythms = np.arange(8, 31)
epochs = unfiltered.to_epochs()
tfr = epochs.compute_tfr("morlet", rhythms, n_cycles=rhythms / 2, decim=8, verbose=False)

power = 10 * np.log10(tfr.crop(-1.5, 3.5).get_data())  # (trials, channels, frequencies, times)
power -= power[..., tfr.times < -0.5].mean(axis=-1, keepdims=True)
change = {
    "Same side as the hand": power[each, trials.y].mean(axis=0),
    "Opposite the hand": power[each, 1 - trials.y].mean(axis=0),
}

# %%
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, (title, values) in zip(axes, change.items(), strict=True):
    image = ax.pcolormesh(tfr.times, rhythms, values, cmap="RdBu_r", vmin=-3, vmax=3)
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set(title=title, xlabel="Time after the cue (s)")
axes[0].set_ylabel("Frequency (Hz)")
fig.colorbar(image, label="Change from rest (dB)")
helpers.show(fig, trials, alt="The change in power over time and frequency, in each hemisphere.")
data.remark(
    "Power drops within a second of the cue, on both sides, and more on the opposite one. "
    "Before that comes a brief red burst, as the cue appears."
)

# %% [markdown]
# What both hemispheres do says only that *a* hand is imagined. Their difference tells which.
#
# ### Where?
#
# A *scalp map* shows one value for each channel, on a head seen from above with the nose at the top.
# The variance of a filtered trial is its power in the filter's band.

# %%
import mne

trial_power = 10 * np.log10(trials.X.var(axis=-1))
by_class = pd.DataFrame(trial_power, columns=trials.ch_names).groupby([trials.y, subject]).mean()
right_minus_left = (by_class.loc[1] - by_class.loc[0]).mean()
right_minus_left -= right_minus_left.mean()  # keep only what differs across the scalp

fig, ax = plt.subplots(figsize=(4.5, 3.4))
info = trials[0].to_epochs().info
marked = np.isin(trials.ch_names, ["C3", "C4"])
image, _ = mne.viz.plot_topomap(right_minus_left, info, mask=marked, axes=ax, show=False)
ax.set_title("White dots: C3 (left) and C4 (right)")
fig.colorbar(image, label="Right minus left hand, less\nthe scalp's mean (dB)")
helpers.show(fig, trials, alt="A scalp map of the power in right trials minus that in left trials.")

# %%
data.remark(
    "Imagining the right hand lowers the power around C3 and raises it around C4, relative to the "
    "left hand. There are also two spots at the front, beside the eyes and far from any motor cortex. "
    "Remember them: lesson 6 is about what they mean."
)

# %% [markdown]
# ### Exercise 1: band power
#
# Turn a trial into numbers that a classifier can use, its *features*. Write a function that gives,
# for each trial and channel, the natural logarithm of the mean power from `low` up to (but not
# including) `high` Hz. The spectra are already computed for you, and are not in decibels. Replace the
# `...` and run the cell: the check tells you how you did.


# %%
def band_power(freqs, spectra, low, high):
    """freqs: (frequencies,). spectra: (trials, channels, frequencies). Gives (trials, channels)."""
    ...


exercises.BAND_POWER.check(band_power)

# %% [markdown]
# **Stopping point.** You know what a decoder has to find: a small loss of power opposite the hand. To
# resume, select the next cell and choose Run All Above.
#
# ## Part 2: How does a decoder find it? (55 minutes)
#
# ### A first decoder, and its score
#
# `helpers.log_bandpower` gives the log power in alpha and beta at every channel. We scale these features
# and give them to *logistic regression*, which weighs them, adds them up and answers by the sign.
#
# To score it we *hold out* one run, train on the other two, and repeat for each run. Trials of one run
# resemble each other, so testing on a run that training never saw is the honest way.
#
# The plain share of right answers rewards a decoder for always naming the commoner class. So we score each
# class by itself and take the mean, the *balanced accuracy*:
#
# $$\text{balanced accuracy} = \frac{1}{2} \left(
# \frac{\text{left trials called left}}{\text{left trials}} +
# \frac{\text{right trials called right}}{\text{right trials}} \right)$$
#
# A decoder that ignores the EEG averages one half, however unequal the classes. From here on,
# "accuracy" means this.

# %%
from sklearn.metrics import accuracy_score, balanced_accuracy_score

truth, always_left = [0, 0, 0, 1], [0, 0, 0, 0]
print("Plain:   ", accuracy_score(truth, always_left))
print("Balanced:", balanced_accuracy_score(truth, always_left))

# %%
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

band_decoder = make_pipeline(
    FunctionTransformer(helpers.log_bandpower, kw_args={"sfreq": trials.sfreq}),
    StandardScaler(),
    LogisticRegression(),
)
by_run = {"groups": person.metadata["run"], "cv": LeaveOneGroupOut()}
cross_val_score(band_decoder, person.X, person.y, scoring="balanced_accuracy", **by_run).round(2)

# %% [markdown]
# Those are three scores for one person, from few test trials each. Before we score everyone, we build the
# field's standard decoder. It rests on four ideas, and we take them one at a time.
#
# The skull blurs the EEG, so every electrode hears much the same mixture of *sources* in the brain. Here
# is a toy with two channels and two sources: a loud din that both channels hear alike, and a quiet rhythm
# that is weaker in "right" trials.


# %%
def toy_trials(din):
    rng = np.random.default_rng(0)
    y = np.arange(40) % 2
    strengths = np.column_stack([din * rng.lognormal(0, 0.25, 40), np.where(y, 0.5, 1.0)])
    sources = strengths[:, :, None] * rng.standard_normal((40, 2, 200))
    mixing = np.array([[1.0, 0.7], [1.0, -0.5]])  # (channels, sources)
    return mixing @ sources, y


toy, toy_y = toy_trials(din=4)

# %% [markdown]
# ### Idea 1: covariance
#
# Plot one channel against the other, a dot for each moment, and a trial is a cloud. A filtered trial $X$,
# of shape (channels, $T$ samples), has a mean near zero, and its *covariance matrix* is
#
# $$C = \frac{1}{T} X X^\top.$$
#
# On the diagonal is each channel's power. Off it is how two channels move together. You can draw $C$ as
# the ellipse that outlines the cloud.

# %%
toy_covs = toy @ toy.transpose(0, 2, 1) / toy.shape[-1]  # (trials, channels, channels)
angles = np.linspace(0, 2 * np.pi, 361)
circle = np.array([np.cos(angles), np.sin(angles)])

fig, axes = plt.subplots(1, 2, sharex=True, sharey=True, figsize=(5.8, 3.5))
for k, (ax, name) in enumerate(zip(axes, ["left", "right"], strict=True)):
    ax.scatter(*toy[k], s=6, color=class_colours[k], alpha=0.6)
    ax.plot(*2 * np.linalg.cholesky(toy_covs[k]) @ circle, color="black", linewidth=1)
    ax.set(title=f"A {name} trial", xlabel="Channel 1", ylabel="Channel 2", aspect="equal")
helpers.show(fig, "simulated", alt="Two long diagonal clouds in ellipses; the right is thinner.")

# %% [markdown]
# The din makes each ellipse long, and the rhythm makes it wide. So the classes differ in *width*. Band
# power sees only the diagonal of $C$, the cloud's shadow on each axis, and that is nearly all din.
#
# ### Idea 2: spatial filters, and CSP
#
# A *spatial filter* is a weighted sum of channels, $w^\top X$: it looks at the cloud along the direction
# $w$. Channel 1 minus channel 2 looks across the ellipse. The din cancels, and the rhythm is left.

# %%
looks = {"Channel 1 alone": [1, 0], "Channel 1 minus channel 2": [1, -1]}
for name, weights in looks.items():
    powers = (weights @ toy).var(axis=-1)
    print(
        f"{name}: left trials have {powers[::2].mean() / powers[1::2].mean():.1f} times the power"
    )

# %% [markdown]
# On one channel, that ratio is mostly the luck of the din. Behind the filter it is the rhythm's own.
#
# ### Exercise 2: the power behind a spatial filter
#
# Why is covariance enough? Because the variance of any weighted sum of channels can be read from it,
# without going back to the signal. Write that function.


# %%
def filtered_variance(cov, weights):
    """cov: (channels, channels). weights: (channels,). Gives the variance of weights @ signal."""
    ...


exercises.FILTERED_VARIANCE.check(filtered_variance)

# %% [markdown]
# We knew which weights to use because we made the toy. *Common spatial patterns* (CSP) learns them from
# the labels. With $C_L$ and $C_R$ the mean covariances of the two classes, it looks for the filters whose
# power belongs most, or least, to one class:
#
# $$\text{share}(w) = \frac{w^\top C_L\, w}{w^\top (C_L + C_R)\, w}$$
#
# <details><summary>Why does <code>eigh</code> find them?</summary>
#
# Write $B = C_L + C_R$. At a highest or lowest share the gradient is zero, which gives
# $C_L w = \text{share}(w)\, B w$. That is a *generalised eigenvalue problem*: its eigenvectors are the
# filters, and its eigenvalues their shares, which `eigh` sorts from the lowest to the highest.
#
# </details>

# %%
from scipy import linalg

left_mean, right_mean = (toy_covs[toy_y == k].mean(axis=0) for k in (0, 1))
shares, filters = linalg.eigh(left_mean, left_mean + right_mean)
best = filters[:, -1] / filters[0, -1]  # scaled so that the first weight is 1
print(f"The best filter has the weights {best.round(2)}, and a share of {shares[-1]:.2f}.")

# %% [markdown]
# CSP has found the subtraction by itself. Its features are the log powers behind its best few filters.
# But it spends labels on finding them, and labels are what we lack. The next two ideas need none.
#
# ### Idea 3: whitening
#
# All the ellipses are long in the same way, and what they share says nothing of the class. So divide it
# out. With $M$ the mean covariance of all trials, *whitening* is
#
# $$S = M^{-1/2}\, C\, M^{-1/2}.$$
#
# $M^{-1/2}$ is a set of spatial filters that squeezes the loud directions and stretches the quiet ones,
# until the mean ellipse is a circle. $S$ says how this trial differs from the usual one.

# %%
from pyriemann.tangentspace import TangentSpace

tangent = TangentSpace().fit(toy_covs)  # finds M, a geometric mean of matrices, without labels
whitener = linalg.fractional_matrix_power(tangent.reference_, -0.5)
whitened = whitener @ toy_covs @ whitener

print("The mean, whitened:", (whitener @ tangent.reference_ @ whitener).round(2) + 0, sep="\n")
print("A left trial and a right one:", *whitened[:2].round(2), sep="\n")

# %% [markdown]
# ### Idea 4: the logarithm, and the tangent space
#
# Power changes by factors. Half and double are equal and opposite changes, yet 0.5 is nearer to 1 than 2
# is, which misleads a classifier that adds things up. A logarithm mends that, as it did for band power.
# The *matrix logarithm* takes it along each axis of the ellipse, so the circle becomes zero:
#
# $$L = \log S, \qquad v = \left(L_{11},\ \sqrt{2}\, L_{12},\ L_{22}\right)$$
#
# $L$ is symmetric, so the vector $v$ lists only its upper triangle; the $\sqrt 2$ makes up for the twin
# that is left out. These vectors form the *tangent space*: a flat map of the curved world of covariances,
# most faithful near $M$, as a street map is of the globe. This is the *Riemannian* approach.
# The diagram follows a second toy through all three steps.

# %%
diagrams.tangent_steps()

logarithm = linalg.logm(whitened[0])
by_hand = np.array([logarithm[0, 0], np.sqrt(2) * logarithm[0, 1], logarithm[1, 1]])
print("By hand:  ", by_hand.round(3))
print("pyRiemann:", tangent.transform(toy_covs)[0].round(3))

# %% [markdown]
# ### Three kinds of features, side by side
#
# Each dot below is a toy trial. A linear classifier needs a straight line between the colours.
#
# **Predict:** as the din grows, which features will lose the classes?

# %%
from pyriemann.estimation import Covariances
from pyriemann.spatialfilters import CSP


def toy_views(din):
    X, y = toy_trials(din)
    covs = Covariances().fit_transform(X)
    return {
        "Band power": (np.log(X.var(axis=-1)), "Log power, channel"),
        "CSP": (CSP(nfilter=2).fit_transform(covs, y), "Log power, filter"),
        "Tangent space": (TangentSpace().fit_transform(covs)[:, :2], "Coordinate"),
    }


# %%
def draw_views(din):
    fig, axes = plt.subplots(1, 3, figsize=(7.5, 3))
    for ax, (title, (features, axis)) in zip(axes, toy_views(din).items(), strict=True):
        for k, (name, marker) in enumerate([("left", "o"), ("right", "^")]):
            ax.scatter(*features[toy_y == k].T, s=14, c=class_colours[k], marker=marker, label=name)
        ax.set(title=title, xlabel=f"{axis} 1", ylabel=f"{axis} 2")
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return fig


alt = "Toy trials as points in three panels; CSP and the tangent space separate the classes."
helpers.explore(draw_views, "simulated", alt, start={"din": 4}, din=[0.25, 0.5, 1, 2, 4, 8])

# %% [markdown]
# **Change it:** turn the din down and up. Band power separates the classes only while the din is
# quiet. The other two hardly care.
#
# With pyRiemann the whole decoder is three steps. `"oas"` shrinks each covariance a little toward a
# round one, which steadies an estimate made from three seconds of 64 channels.

# %%
standard = make_pipeline(Covariances("oas"), TangentSpace(), LogisticRegression())
cross_val_score(standard, person.X, person.y, scoring="balanced_accuracy", **by_run).round(2)

# %% [markdown]
# This is the course's baseline, and `helpers.tangent_decoder()` is a quicker form of it.
#
# **Stopping point.** You have two decoders, and know what each step of them is for. To resume, select the
# next cell and choose Run All Above.
#
# ## Part 3: Where does it fail? (55 minutes)
#
# ### How a comparison ends
#
# People differ a great deal, so we compare two methods *within* each person. That gives one *paired
# difference* a person, in *points*: hundredths of accuracy. Beforehand we name a *margin*, the largest
# difference that we would shrug at. In this course it is five points. The interval of the mean difference
# then ends in one of four ways, shown here on made-up people.

# %%
scatter = np.linspace(-1, 1, 10)
made_up = {
    "A gain": 0.10 + 0.09 * scatter,
    "A loss": -0.08 + 0.07 * scatter,
    "The same within 5 points": 0.01 + 0.04 * scatter,
    "Not resolved": 0.01 + 0.19 * scatter,
}
rival = pd.Series(0.7, index=range(10))
ax = plots.gaps({name: (rival + gap, rival) for name, gap in made_up.items()}, colour="0.2")
helpers.show(ax.figure, "simulated", alt="Intervals above zero, below it, in the margin, and wide.")

# %% [markdown]
# Each dot is a person, the diamond is their mean and the line is its interval.
#
# | The interval | The verdict | What you may say |
# |---|---|---|
# | Lies above zero | A resolved gain | It is better |
# | Lies below zero | A resolved loss | It is worse |
# | Holds zero, and lies inside the margin | The same within the margin | Any difference is small |
# | Holds zero, and reaches past the margin | Not resolved | These people are too few to tell |
#
# The last two rows of the figure have the same mean. Only the interval tells "no difference worth having"
# from "we do not know".
#
# ### Exercise 3: read an interval
#
# A new method is 3 points ahead, with an interval of -2 to +8. How does that end, with our margin?

# %%
exercises.VERDICT.check(...)

# %% [markdown]
# ### First failure: few labels
#
# We plan three comparisons before we see a score: the tangent space against band power, two labels a class
# against all of them, and another person's labels against one's own.
#
# The *budget* is the number of labels of each class, and a *learning curve* shows accuracy against it.
# For every person and budget, `helpers.evaluate` holds out each run in turn, and trains on the first labels
# of the other two. The test trials stay the same along the curve. The trials left over are *unlabelled*:
# these decoders ignore them, and later ones will not.

# %%
diagrams.label_split(budget=2)

# %% [markdown]
# **Predict:** how good is each decoder with two labels a class?

# %%
decoders = {"Band power": band_decoder, "Tangent space": helpers.tangent_decoder()}
results = helpers.evaluate(decoders, trials, budgets=[2, 5, 10, "all"])

ax = plots.learning_curve(results)
helpers.show(ax.figure, results, alt="Both decoders' accuracy against the number of labels.")

# %% [markdown]
# One person who merely guesses lands inside the grey band about nineteen times in twenty. The mean of a
# group strays less, so judge it by its own interval. The course's results come in sentences like those
# below, written by the code.

# %%
few, own = (helpers.person_scores(results, "Tangent space", budget) for budget in (2, "all"))
say.result(
    results,
    say.accuracy(results, "Band power"),
    say.accuracy(results, "Tangent space"),
    say.difference(results, "Tangent space", "Band power"),
    say.gap("Tangent space with 2 labels a class", few, "all labels", own),
)
data.remark(
    "With all the labels, the tangent space gives a decoder that works. With two a class, much of its "
    "lead over chance is gone."
)

# %% [markdown]
# Sixty-four channels give 2,080 tangent features, and four examples cannot say which of them matter.
#
# ### Second failure: a new person
#
# If labels are dear, why not use somebody else's?
#
# ### Exercise 4: train on one person, test on another
#
# `donor` and `newcomer` are `Trials`, each with `.X` and `.y`.


# %%
def transfer_accuracy(decoder, donor, newcomer):
    """Fit the decoder to the donor's trials, and give its balanced accuracy on the newcomer's."""
    ...


exercises.TRANSFER_ACCURACY.check(transfer_accuracy)

# %% [markdown]
# Now all pairs. To keep it fair, every decoder trains on two runs and is tested on the third, whether
# that run is the donor's own or another person's.
#
# **Predict:** which cells of the matrix will be dark?

# %%
from helpers.progress import progress

covs = helpers.covariances(trials.X)  # one trial at a time, so this learns nothing
run = trials.metadata["run"]
correct = pd.DataFrame(False, index=trials.metadata.index, columns=trials.subjects)
for donor in progress(trials.subjects, "Donors"):
    for held_out in run.unique():
        train, test = (subject == donor) & (run != held_out), run == held_out
        decoder = helpers.tangent_decoder()[1:].fit(covs[train], trials.y[train])
        correct.loc[test, donor] = decoder.predict(covs[test]) == trials.y[test]

# %%
each_class = correct.groupby([subject, run, trials.y]).mean()
pairs = each_class.groupby("subject").mean().loc[trials.subjects]  # rows in the columns' order

ax = plots.accuracy_matrix(pairs)
ax.set(xlabel="Trained on person", ylabel="Tested on person")
helpers.show(ax.figure, trials, alt="A matrix of accuracies for every pair of donor and newcomer.")
data.remark(
    "Most cells that read 0.50 are decoders that give a stranger one answer for a whole run."
)

# %% [markdown]
# The diagonal is each person's own decoder. The rest of their row is what a stranger's decoder does for
# them. We average that into a results table of our own. Its column `borrows` says that these people lent
# each other their trials, which ties their scores together and widens the interval.

# %%
strangers = [pairs.loc[newcomer].drop(newcomer).mean() for newcomer in trials.subjects]
lent = pd.DataFrame({"subject": trials.subjects, "balanced_accuracy": strangers})
lent = lent.assign(method="Stranger", budget=0, n_test=len(person), borrows=True)
borrowed = helpers.person_scores(lent, "Stranger", budget=0)

failures = {"Own labels, 2 a class": (few, own), "Another person's labels": (borrowed, own)}
ax = plots.gaps(failures, colour=helpers.colours(["Tangent space"])["Tangent space"])
ax.set_title("The tangent space, against all of one's own labels")
helpers.show(ax.figure, trials, alt="Each person's change in accuracy in the two failures.")
say.result(trials, say.gap("Another person's labels", borrowed, "one's own", own))
data.remark("Off the diagonal little is left, and the loss is resolved.")

# %% [markdown]
# Heads differ in shape, cortex in its folds and caps in their fit, so the same source reaches different
# electrodes in each person.
#
# ### Why do some people stay near chance?
#
# When a person scores poorly with all their labels, the decoder need not be at fault. They may have a faint
# mu rhythm, so there is little to lose; their hand area may lie in a fold that points away from the scalp;
# or they may picture the fist rather than feel it. These recordings cannot tell those causes apart, but we
# can look at whether part 1's effect was there to find.

# %%
strength = -contrast.loc[:, 8:30].mean(axis=1)

fig, ax = plt.subplots(figsize=(6.5, 3.2))
plots.draw_chance(ax, len(person))
ax.scatter(strength[own.index], own, color=helpers.colours(["Tangent space"])["Tangent space"])
ax.set(xlabel="Power lost opposite the hand, C3 and C4 (dB)", ylabel="Balanced accuracy")
plots.legend_beside(ax)
helpers.show(fig, trials, alt="Each person's accuracy against the strength of their effect.")
data.remark("Several people are in the grey band even with all their labels.")

# %% [markdown]
# These few dots describe only these people. They are too few to establish a trend.
#
# ## Takeaways
#
# - Imagining a hand weakens mu and beta over the opposite hemisphere. It shows in power, not in the
#   waveform, and in a contrast, not in the peak of a filtered spectrum.
# - Covariance holds the power behind every spatial filter. CSP picks filters with the labels. Whitening and
#   a logarithm, which need none, hand the whole matrix to a linear classifier.
# - This decoder needs many labels, and it needs them from this person. The rest of the course attacks
#   both needs.
# - Compare methods within people. A comparison ends in a gain, a loss, the same within a margin, or not
#   resolved.
#
# ## Discussion
#
# <details><summary>What generalises from one person to the next, and what does not?</summary>
#
# The physiology does: the bands, the rough place, and that power falls on the opposite side. The
# details that a decoder fits do not: overall amplitude, the exact peak frequency, and which mixture
# of electrodes sees the hand area.
#
# </details>
#
# <details><summary>Why are the two failures one problem?</summary>
#
# Both times the decoder has too little information about *this* person. Their own few labels are
# right on average but noisy; other people's many labels are steady but aimed at the wrong head. A
# good method starts from the second and corrects it with the first. People learn a new symbol from
# one example in the same way, by bringing what they know of other symbols.
#
# </details>
#
# <details><summary>You have ten minutes of a new user's time. How do you spend them?</summary>
#
# Ten minutes is about seventy trials. You could train afresh on them, adjust a decoder trained on
# others, or use them to choose whose decoder to borrow. You must also keep some back to learn whether
# it worked. Write down your bet: lesson 10 tries the first two, with even less time.
#
# </details>
#
# ## Quiz

# %%
exercises.QUIZ

# %% [markdown]
# ## The map of the course
#
# | Lesson | Its question |
# |---|---|
# | 0. From a raw file | How does a file of voltages become trials and a decoder? |
# | 1. Few labels | Why does a decoder fail with few labels, or on a new person? |
# | 2. Leakage | How does a pipeline score well on pure noise? |
# | 3. Chance | Is this accuracy above chance, and is pipeline A better than B? |
# | 4. Transfer | What can we borrow from other people's recordings? |
# | 5. Session drift | Why does yesterday's decoder fail today, and what repairs it? |
# | 6. Confounds | Is it reading the motor cortex, or the eyes? |
# | 7. Cheap labels | What are unlabelled trials, and wrong labels, worth? |
# | 8. Active and meta-learning | Which trial should be labelled next, and can a model learn to adapt? |
# | 9. Text (optional) | Does the borrowed-features recipe work outside EEG? |
# | 10. Capstone | With the same few labels, which method wins? |
#
# In the folder `assignments/`, your own code produces the results.
#
# | Assignment | After lesson | You build |
# |---|---|---|
# | 1. Geometry | 1 | Covariance, CSP and the tangent space from NumPy, until they match pyRiemann |
# | 2. Honest evaluation | 3 | A cross-validation and a permutation test, and detectors for planted leaks |
# | 3. Train EEGNet | 4 | A torch loop that pretrains, aligns and fine-tunes a network |
# | Project | 10 | A planned study of your own, on data that you have not seen |
#
# ## Further reading
#
# - MNE-Python's example *Compute and visualize ERDS maps* takes the time-frequency plot further.
# - pyRiemann's documentation of `TangentSpace` and `CSP` leads to Barachant, Bonnet, Congedo and
#   Jutten (2012), *Multiclass brain-computer interface classification by Riemannian geometry*, and
#   Blankertz and colleagues (2008), *Optimizing spatial filters for robust EEG single-trial analysis*.
# - Lake, Salakhutdinov and Tenenbaum (2015), *Human-level concept learning through probabilistic
#   program induction*, on how people learn from one example.
# - The recordings: Schalk, McFarland, Hinterberger, Birbaumer and Wolpaw (2004), IEEE Transactions on
#   Biomedical Engineering 51(6), 1034-1043; Goldberger and colleagues (2000), Circulation 101(23),
#   e215-e220.
