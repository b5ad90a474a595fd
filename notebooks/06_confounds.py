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
# # 6. Is it reading the motor cortex, or the eyes?
#
# **145 minutes.** You need lesson 1.
#
# So far a new person has been hard work. This lesson opens with a decoder that needs none of their
# labels, and no knowledge of the brain. Its split is sound, and on the course's twenty people its score
# is high. Then we ask what it is reading.
#
# After this lesson you can:
#
# - find out when, where and at which frequencies a decoder gets its information;
# - recognise a *confound*: something that differs between the classes, but is not what you meant
#   to measure;
# - put any decoder through a set of controls, and report what is left.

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
    wanted = ["few-labels[networks,moabb] @ " + max(wheels, default=address)]
    wanted += [f"{name}=={importlib.metadata.version(name)}" for name in ("numpy", "torch")]
    pip = subprocess.run([sys.executable, "-m", "pip", "install", *wanted], capture_output=True)
    assert pip.returncode == 0, pip.stderr.decode()

# %% [markdown]
# ## Part 1: A wonderful decoder (45 minutes)
#
# Lesson 1 threw away everything outside 8-32 Hz, and then kept only the power. Why be so fussy? Load
# the signal unfiltered, average it in steps of an eighth of a second, and subtract the first step to
# remove each electrode's offset. Let logistic regression do the rest.

# %%
from functools import cache, partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import helpers
from helpers import plots, say
from helpers.course import confounds
from helpers.exercises import lesson06 as exercises

subjects = range(1, 21)
data = helpers.start_lesson(subjects, written_for=range(1, 21))
raw = data.load(band=None, window=(-2, 3))  # the time before each cue will matter later


def waveform(trials):
    width = round(trials.sfreq / 8)
    n_steps = len(trials.times) // width
    steps = trials.X[..., : n_steps * width].reshape(*trials.X.shape[:2], n_steps, width).mean(-1)
    return steps[..., 1:] - steps[..., :1]  # (trials, channels, steps)


# %% [markdown]
# We give it the hardest test that we have: train on some people, and test on others, who have given no
# labels at all. `GroupKFold` holds out a third of the people at a time.

# %%
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def on_new_people(trials, features=waveform):
    """Each person's balanced accuracy, from a decoder trained on other people."""
    decoder = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    flat, people = features(trials).reshape(len(trials), -1), trials.metadata["subject"]
    predicted = cross_val_predict(decoder, flat, trials.y, groups=people, cv=GroupKFold(3))
    return confounds.scores(trials, predicted)


wonderful = on_new_people(raw.crop(0, 3))
say.result(raw, say.score("New people, no labels", wonderful))

# %% [markdown]
# No calibration, no geometry, a dozen lines. Nothing leaks, since the scaler and the classifier never
# see the test person. You could start on the paper.
#
# But imagery shows in the *power* of rhythms, which averaging in steps destroys. A result that is better
# than it should be needs an explanation.
#
# ### Take it apart
#
# Give the decoder one part of the data at a time. If it reads imagery, it should work for as long as
# the person imagines, best over the motor cortex, and at 8-32 Hz.
#
# **Predict:** which second, which region and which band carry the score?

# %%
regions = {name: helpers.region(raw.ch_names, name) for name in ("eyes", "motor", "posterior")}
near_eyes = raw.pick(regions["eyes"])
when = {f"{t} to {t + 1}": on_new_people(raw.crop(t, t + 1)) for t in (-1, 0, 1, 2)}
where = {name: on_new_people(raw.crop(0, 1).pick(names)) for name, names in regions.items()}
# Averaging in steps would erase the fast bands, so here the features are the samples themselves.
bands = {
    f"{low}-{high}": on_new_people(
        near_eyes.filter((low, high)).crop(0, 1), lambda t: t.X[..., ::2]
    )
    for low, high in [(0.5, 4), (4, 8), (8, 13), (13, 32)]
}

# %%
titles = ["When (s after the cue)", "Where (first second)", "Band (Hz; eyes, first second)"]
fig, axes = plt.subplots(1, 3, figsize=(9.5, 2.6), sharex=True)
for ax, title, scores in zip(axes, titles, [when, where, bands], strict=True):
    plots.rows(scores, ax, colour="0.25").set_title(title)
helpers.show(fig, raw, alt="Each person's accuracy for each second, each region and each band.")
say.result(raw, say.score("Six channels around the eyes, for one second", where["eyes"]))
data.remark(
    "Wrong on all three counts. The score comes from the first second and from below 4 Hz, and six "
    "channels around the eyes are enough for it. The motor channels score well too."
)

# %% [markdown]
# The head spreads every signal, so a decoder that works *over* the motor cortex need not be reading it.
# Nor does a band at chance hold nothing: a weighted sum of samples sees only waves that keep time with the
# cue, and is blind to power.
#
# A scalp map can point to the source. It is tempting to draw the classifier's weights $w$, its *filter*,
# but a filter also gives large weights to channels that merely help to cancel noise. Draw its *pattern*
# $a$: how much each channel varies along with the output. With $\Sigma$ the channels' covariance,
#
# $$a = \operatorname{cov}(x, w^\top x) = \Sigma \, w$$
#
# MNE's `LinearModel` computes both.

# %%
import mne
from mne.decoding import LinearModel

moment = waveform(raw.crop(0, 1))[..., 2]  # the step around 0.4 s: (trials, channels)
model = LinearModel(LogisticRegression(C=0.01)).fit(moment / moment.std(), raw.y)

fig, axes = plt.subplots(1, 2, figsize=(6.5, 3))
info, marked = raw[0].to_epochs().info, np.isin(raw.ch_names, ["F7", "F8"])
for ax, name, values in zip(
    axes, ["Filter", "Pattern"], [model.filters_, model.patterns_], strict=True
):
    scaled = values / np.abs(values).max()
    image, _ = mne.viz.plot_topomap(scaled, info, mask=marked, axes=ax, show=False)
    ax.set_title(f"{name} (dots: F7 and F8)")
fig.colorbar(image, ax=axes, label="Toward right (largest = 1)")
helpers.show(fig, raw, alt="Scalp maps of the classifier's filter and of its pattern.")
data.remark("The pattern has its poles beside the eyes, with opposite signs.")

# %% [markdown]
# ### Exercise 1: from filter to pattern
#
# The classifier's output is `X @ weights`. Give its pattern, or any positive multiple of it.


# %%
def pattern(X, weights):
    """X: (trials, channels). weights: (channels,). Gives (channels,)."""
    ...


exercises.PATTERN.check(pattern)

# %% [markdown]
# ### Look at the trace
#
# Plot the plainest thing that there is: the voltage at **F7**, on the left temple, minus that at **F8**,
# on the right. Each faint line is one person's mean.


# %%
def draw_gaze(trials, ax):
    left, right = trials.pick(["F7", "F8"]).X.swapaxes(0, 1)
    across = pd.DataFrame(left - right, columns=trials.times)
    across = across.sub(across.loc[:, :0.1].mean(axis=1), axis=0)
    traces = across.groupby([trials.y, trials.metadata["subject"]]).mean()
    for label, (name, colour) in enumerate(helpers.colours(trials.classes).items()):
        ax.plot(traces.loc[label].T, color=colour, alpha=0.2, linewidth=0.6)
        ax.plot(traces.loc[label].mean(), color=colour, label=name.replace("_", " "))
    ax.set(xlabel="Time after the cue (s)", ylabel="F7 minus F8 (µV)")
    ax.legend(loc="upper right")
    return traces.loc[0] - traces.loc[1]


# %%
fig, ax = plt.subplots()
leaps = draw_gaze(near_eyes.crop(-0.5, 3), ax).loc[:, 0.35:0.45].mean(axis=1)
helpers.show(fig, raw, alt="F7 minus F8 over time, for left cues and for right cues.")
leap = say.interval(helpers.estimate(leaps), "µV", "+.0f")
say.result(raw, f"Left minus right at 0.4 s: {leap}.")
data.remark("It reads the eyes. The trace leaps the same way in most people, so it transfers well.")

# %% [markdown]
# In this experiment the cue is a target at the left or right of the screen, and people tend to look at
# it. An eyeball is a small battery, positive at the front, so a glance to the left raises F7 and lowers
# F8. This signal is the *electro-oculogram* (EOG).
#
# An accuracy that comes from it is real, and would replicate. It is also useless to a user who chooses
# for themselves, with no target to look at.
#
# **Stopping point.** You can take a decoder apart, and know what a glance looks like. To resume, choose
# *Run All Above* from the next cell.
#
# ## Part 2: Are our own decoders clean? (55 minutes)
#
# ### A decoder with no EEG
#
# Not every confound is in the signal. Here are one person's labels, in the order in which they came.

# %%
labels, run = pd.Series(raw.y), raw.groups()  # a number for each run of each person
for number in range(3):
    print(" ".join("LR"[label] for label in labels[run == number]))

# %% [markdown]
# Read them two at a time. The cues come in shuffled pairs, one of each hand, so the first of a pair is a
# coin toss and the second is certain. "The opposite of the last label" is then right about three times
# in four, with no EEG. So any trace of the *last* trial tells a decoder something about this one.
#
# ### Exercise 2: could the order give your labels away?
#
# Write the test for any design. A run's first trial has no last label, so leave it out.


# %%
def switch_rate(y, runs):
    """The share of trials whose label differs from that of the trial before, in the same run."""
    ...


exercises.SWITCH_RATE.check(switch_rate)

# %% [markdown]
# ### Controls
#
# It is easy to debunk a decoder that was built to be debunked. Lesson 4's borrowed decoder reads 8-32 Hz,
# well above the glance. Is it clean? A *control* is the same analysis on data where we know what an honest
# decoder should do. We fix the controls and their readings first.
#
# | Control | A decoder of imagery should |
# |---|---|
# | Frontal channels alone | fall toward chance |
# | Without the first second | keep its score, since the imagery goes on |
# | Before the cue | be at chance, since there is nothing to know yet |
# | Without the eyes | keep its score |
#
# The last is the follow-up to an alarm. That the eyes *tell* the class does not show that a decoder *uses*
# them, so we take them out and look again. Drop the eye channels $E$, and subtract from the others, $X$,
# all that least squares can predict from them. Both are (channels, times), with each row's mean removed:
#
# $$X_\text{clean} = X - B E, \qquad B = X E^\top (E E^\top)^{-1}$$
#
# This uses no label. It also removes brain activity that reaches the eye channels, and it leaves whatever
# those channels miss.
#
# ### Exercise 3: regress the eyes out


# %%
def regress_out(X, eyes):
    """X: (channels, times). eyes: (eye channels, times). Each row's mean is 0. Gives X's shape."""
    ...


exercises.REGRESS_OUT.check(regress_out)

# %% [markdown]
# ### Try the controls where the truth is known
#
# `helpers.run_controls` trains afresh under each control. The simulator has a dial for the glance and
# another for the imagery, so we can see what the controls say of each alone.
#
# **Predict:** with the eyes perfectly still, will the frontal channels be at chance?

# %%
borrowed = {"Borrowed tangent space": helpers.BorrowedTangentSpace()}
frontal = helpers.region(raw.ch_names, "frontal")
channels = regions["motor"] + frontal


@cache
def experiment(glance, imagery):
    made = helpers.simulate(12, eye_movement=glance, effect=imagery, band=None, channels=channels)
    some = [confounds.REFERENCE, confounds.FRONTAL, confounds.WITHOUT_EYES]
    found = helpers.run_controls(borrowed, made, budget=0, only=some, progress=False)
    scores = {f"Borrowed, {name.lower()}": found.scores(name) for name in some}
    return made.pick(["F7", "F8"]), {"Waveform": on_new_people(made)} | scores


# %%
def draw_experiment(glance, imagery):
    temples, scores = experiment(glance, imagery)
    fig, (left, right) = plt.subplots(1, 2, figsize=(9.5, 2.8))
    draw_gaze(temples, left)
    plots.rows(scores, right, colour="0.25").set_xlim(0.3, 1.02)
    return fig


alt = "With glances and no imagery, the traces part and only the waveform decoder works."
dials = {"glance": [0, 0.25, 0.5, 1, 2], "imagery": [0, 1, 2]}
helpers.explore(draw_experiment, "simulated", alt, start={"glance": 1}, **dials)

# %%
imagery_only = experiment(glance=0, imagery=2)[1]
say.result("simulated", *(say.score(f"Imagery only. {n}", s) for n, s in imagery_only.items()))

# %% [markdown]
# Each decoder works when its own source is on, and fails when it is off. But the frontal channels beat
# chance with the eyes still, because motor rhythms reach the forehead too. So that control raises a
# question, and cannot convict. **Change it:** how small a glance can the waveform decoder still read?
#
# ### The recordings
#
# `run_controls` also makes our two tests of the recording itself, the eyes and the order, with each
# person's own labels. Where the data cannot support a control, `.skipped` says why.


# %%
def report(found, source):
    fig = confounds.control_panels(found.results)
    helpers.show(fig, source, alt="Each person's accuracy under each control.")
    alone = (
        confounds.REFERENCE,
        confounds.FRONTAL,
        confounds.BEFORE,
        confounds.EYES,
        confounds.ORDER,
    )
    scores = [say.score(name, found.scores(name)) for name in alone]
    for name in (confounds.LATE, confounds.WITHOUT_EYES):
        scores.append(
            say.gap(name, found.scores(name), "as analysed", found.scores(confounds.REFERENCE))
        )
    say.result(source, *scores)


# %%
fists = helpers.run_controls(borrowed, raw, budget=0)
report(fists, raw)
data.remark(
    "The eyes tell the class, yet the decoder keeps its score without them. It does lose without the "
    "first second, and the frontal channels beat chance. So it may still owe a part to the cue."
)

# %% [markdown]
# Leaving out the first second also shortens the trial, which can cost accuracy by itself.
#
# Is a frontal score imagery that has spread, or something that the cue sets off? A real glance is abrupt
# and made by muscles, so it may have power well above 4 Hz. Imagery goes on for the whole trial, and a
# response to the cue's arrival does not. So compare two windows of equal length.

# %%
early, late = (
    helpers.run_controls(borrowed, raw, 0, window=window, only=[confounds.FRONTAL]).scores(
        confounds.FRONTAL
    )
    for window in [(0, 1), (2, 3)]
)
say.result(
    raw,
    say.score("Frontal channels at 0-1 s", early),
    say.score("Frontal channels at 2-3 s", late),
    say.gap("2-3 s", late, "0-1 s", early),
)
data.remark(
    "The frontal score is far higher in the first second, as a response to the cue would make it. "
    "It does not vanish later."
)

# %% [markdown]
# A fall points to the cue without proving it, since imagery too may be strongest as it begins. And a late
# score does not clear the cue: the target stays on the screen throughout, and so may the gaze and attention.
#
# **Stopping point.** You can run the controls and read them. To resume, choose *Run All Above* from the
# next cell.
#
# ## Part 3: Three investigations (45 minutes)
#
# ### Before the cue
#
# Nothing should be known before the cue, and "not resolved from chance" is no pass: look at how high the
# interval reaches. We could shift the window until the score falls, and nobody would know. But a control
# that was adjusted until it passed is worth nothing. List the suspects instead, with what each predicts.
#
# **Suspect 1: the filter.** A zero-phase filter spreads each event backwards as well as forwards in time
# (lesson 5). If we filter first and cut afterwards, a glance seeps into the time before the cue.

# %%
just_before = -1, -1 / raw.sfreq
smeared = on_new_people(near_eyes.filter((0.5, 4)).crop(*just_before))
sealed = on_new_people(near_eyes.crop(*just_before).filter((0.5, 4)))
say.result(
    raw,
    say.score("The eyes before the cue, filtered and then cut", smeared),
    say.score("The eyes before the cue, cut and then filtered", sealed),
)
data.remark("So a filter *can* foretell the cue, and you should suspect it first.")

# %% [markdown]
# `run_controls` cuts before it filters, so there this suspect has an alibi.
#
# **Suspect 2: the last trial.** Its label predicts the next, and it may leave traces. After imagery, for
# one, the motor rhythms *rebound* above their resting level.
#
# **Suspect 3: anticipation.** A person who has noticed the pairs can get ready for the second cue.
#
# ### Exercise 4: a test that they could fail
#
# If suspects 2 and 3 are the whole story, before which cue of a pair can a decoder beat chance?

# %%
exercises.WHICH_CUE.check(...)

# %% [markdown]
# We train and test the control on each kind of cue alone.

# %%
is_first = labels.groupby(run).cumcount() % 2 == 0
waiting = raw.crop(-2, 0)
first, second = (
    helpers.run_controls(
        borrowed, waiting[cues], 0, window=(-2, 0), only=[confounds.BEFORE]
    ).scores(confounds.BEFORE)
    for cues in (is_first, ~is_first)
)
say.result(
    raw,
    say.score("Before first cues", first),
    say.score("Before second cues", second),
    say.gap("Second cues", second, "first cues", first),
)
data.remark(
    "The prediction holds: the decoder beats chance before second cues, and not before first ones. "
    "The test cannot tell a trace of the last trial from anticipation."
)

# %% [markdown]
# **Suspect 4: luck.** We have looked at many controls, and one interval in twenty misses for no reason.
# More digging in the same people cannot tell luck from a small effect, but fresh people can. Write down
# your prediction, put `subjects = range(21, 41)` in the first cell, and run the lesson once. It will
# download them.
#
# ### Would a neural network know better?
#
# EEGNet, the small network of lesson 4, learns its own filters, so it is often fed a broad band. We give
# it the motor and the frontal channels, train on half of the people, test on the other half, and swap.
# To see what it leans on, we set one part of each test trial to zero. Scores are means over three seeds.
#
# **Predict:** which loss hurts it least?

# %%
raw = waiting = None  # to make room for torch; the first cell loads the recordings again
X = data.load(band=(0.5, 32)).pick(channels).X[..., ::2].copy()  # 80 samples a second suffice
y, people = near_eyes.y, near_eyes.metadata["subject"]
new_network = partial(helpers.build_eegnet, *X.shape[1:], epochs=15, module__kernel_length=32)
kept = {
    "Whole trial": True,
    "Motor channels zeroed": np.isin(channels, frontal)[:, None],
    "Frontal channels zeroed": ~np.isin(channels, frontal)[:, None],
    "First second zeroed": np.arange(X.shape[-1]) >= 80,
}

# %%
from helpers.progress import progress

predicted = {name: np.zeros((3, len(X)), int) for name in kept}
for seed in progress(range(3), "Networks"):
    for train, test in GroupKFold(2).split(X, groups=people):
        net = new_network(random_state=seed).fit(X[train], y[train])
        for name, mask in kept.items():
            predicted[name][seed, test] = net.predict(X[test] * mask)
network = {name: confounds.scores(near_eyes, answers) for name, answers in predicted.items()}

# %%
whole = network["Whole trial"]
losses = {name: (network[name], whole) for name in list(kept)[1:]}
ax = plots.gaps(losses, colour="0.25")
helpers.show(
    ax.figure, near_eyes, alt="What each person's accuracy loses when each part is zeroed."
)
gaps = [say.gap(name, network[name], "the whole trial", whole) for name in losses]
say.result(near_eyes, say.score("Broadband EEGNet on new people", whole), *gaps)
data.remark(
    "The network found the same shortcut. It can spare every motor channel, but not the front of "
    "the head or the first second."
)

# %% [markdown]
# A more powerful model is better at finding whatever predicts the label, not at finding what you meant.
#
# ### Your case: the grasp
#
# Ten other people, in another laboratory, imagined a grasp of the right hand or rested. The classes are
# not left and right, and the cues do not come in pairs. The decoder is lesson 1's, on each person's own
# labels. Is *this* the motor cortex?
#
# **Predict:** before you run the cell, write down what you expect of each control.

# %%
X = net = None  # the network's part is over
grasp = data.grasp(band=None, window=(-2, 3.5))
own_labels = {"Tangent space": helpers.tangent_decoder()}
case = helpers.run_controls(own_labels, grasp, window=(0.5, 3.5))
report(case, grasp)

# %% [markdown]
# An order that looks random need not be. If a run's $n$ cues, $n_0$ of one class and $n_1$ of the other,
# are fairly shuffled, a cue differs from the last with the probability
#
# $$p = \frac{2 \, n_0 \, n_1}{n \, (n - 1)}$$

# %%
cues = pd.Series(grasp.y).groupby(grasp.groups())
n, n_1, last = cues.transform("size"), cues.transform("sum"), cues.shift()
rates = pd.DataFrame({"seen": last != grasp.y, "fair": 2 * (n - n_1) * n_1 / (n * (n - 1))})
rates = rates[last.notna()].groupby(grasp.metadata["subject"]).mean()
excess = helpers.estimate(100 * (rates["seen"] - rates["fair"]))
say.result(
    grasp, f"Switches beyond a fair shuffle's: {say.interval(excess, 'in 100 cues', '+.1f')}."
)
data.remark(
    "The class switches more often than a fair shuffle would make it, so the order is not quite random. "
    "That does no visible harm, since the decoder is at chance before the cue. The eyes tell the class "
    "a little, but the decoder does not need them."
)

# %% [markdown]
# The controls rule out some impostors. They do not show where a signal *does* come from. That is for you
# to find, with `score_part`. To begin, here are three channels over the motor cortex, and the three behind
# them.


# %%
def score_part(channels=grasp.ch_names, band=(8, 32), window=(0.5, 3.5)):
    part = grasp.pick(channels).crop(*window).filter(band)
    return helpers.person_scores(helpers.evaluate(own_labels, part), "Tangent space")


parts = {
    "C3, Cz, C4": score_part(["C3", "Cz", "C4"]),
    "P3, Pz, P4": score_part(["P3", "Pz", "P4"]),
    # Add your own, such as "8-13 Hz": score_part(band=(8, 13)).
}
helpers.show(plots.rows(parts).figure, grasp, alt="Each person's accuracy from each part.")
say.result(grasp, say.gap("P3, Pz, P4", parts["P3, Pz, P4"], "C3, Cz, C4", parts["C3, Cz, C4"]))
data.remark(
    "The channels behind the motor cortex tell the class too, and the three over it fall far short of "
    "the whole cap. So this cannot be called pure motor cortex either."
)

# %% [markdown]
# Such scores cannot place a source anywhere else, either. Motor rhythms spread to the channels behind, and
# any three channels cancel less noise than a whole cap. So compare sets of equal size.
#
# **Change it.** Write down each prediction before you add its row.
#
# 1. *Where?* The right hand belongs to the left hemisphere. Compare `["F3", "C3", "P3"]` with
#    `["F4", "C4", "P4"]`.
# 2. *When, and which band?* Compare windows of equal length, and 8-13 Hz with 13-32 Hz.
# 3. *The cue?* Try the wonderful decoder: `on_new_people(grasp.crop(0, 1))`.
# 4. Write three sentences for a paper: what the decoder tells apart, what you ruled out, and what you
#    could not.
#
# <details><summary>What else differs between imagining a grasp and resting?</summary>
#
# Effort. Imagining is work and resting is not, and attention alone weakens the alpha rhythm over the back
# of the head, in the same band as the motor rhythm. The two cues differ as well. A task against rest
# is open to all of this, where one task against another, equally hard, is not. For a switch that a user
# turns on at will, that may not matter. For a claim about the motor cortex, it does.
#
# </details>
#
# ## Takeaways
#
# - A sound split and a small p-value show that *something* predicts the label. They do not say what.
# - Ask when, where and in which band. Draw patterns, not filters, and then look at the raw trace.
# - A cue at the side of the screen moves the eyes, and a model that can use that will.
# - An alarm is not a verdict: take the suspect out, and score again.
# - The order of the labels and a zero-phase filter can both carry a label to where it should not be.
# - Fix your controls first and report all of them, most of all the one that fails.
#
# ## Discussion
#
# <details><summary>Is it enough to drop the frontal channels?</summary>
#
# No. The eyes' field reaches the whole scalp. Starting later, filtering and regression help more, but a
# classifier can find what they leave, so run the controls afterwards all the same.
#
# </details>
#
# <details><summary>How would you design the experiment again?</summary>
#
# Put the cue in the centre, or play it as a sound, and ask people to fix their gaze. Leave a pause
# between the cue and the imagery. Shuffle the labels over whole runs, make the rests long and of
# varying length, and record the eyes and the forearm muscles on channels of their own.
#
# </details>
#
# <details><summary>Do the confounds spoil the comparisons in the other lessons?</summary>
#
# They limit what those mean. The methods were compared fairly, on the same trials, but the winner may
# be better at reading the cue as well as the imagery. Put whichever you adopt through these controls.
#
# </details>
#
# ## Quiz

# %%
exercises.QUIZ

# %% [markdown]
# ## Further reading
#
# - MNE-Python's example *Linear classifier on sensor data with plot patterns and filters*, after
#   Haufe and colleagues (2014), on why weights mislead.
# - MNE-Python's tutorial *Decoding (MVPA)* scores a decoder at every moment of a trial.
# - MOABB's documentation of `PhysionetMI` describes the task and its targets. Read such a description
#   before you trust any dataset.
