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
# # 7. What are unlabelled trials, and wrong labels, worth?
#
# **190 minutes.** You need lessons 1 and 4. Part 3 uses a little torch.
#
# Good labels are dear, and there are three cheaper things: trials with no label, labels that are
# sometimes wrong, and labels that a rule of thumb makes up. Each has a family of methods, and each
# method rests on an assumption. We watch it win where the assumption holds, turn a dial until the
# assumption breaks, and then ask on which side real people lie. The toys and the tasks on digits were
# adjusted until the method won, so they show how it works and are no evidence that it will.
#
# After this lesson you can:
#
# - say when a few unlabelled trials are enough to recentre on, and when they are not;
# - write self-training, label spreading, consistency training and a pretext task;
# - tell when a decoder is feeding on its own mistakes;
# - measure the harm of wrong labels, and train a decoder with no true label at all.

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
# ## Part 1: Where does this person lie? (25 minutes)
#
# We use the recordings of an imagined grasp against rest, because each person gave many trials. The
# twenty people's fists return at the end. Each run is held out in turn. In the other runs, the first few
# trials of each class keep their labels, and the rest are *unlabelled*: the decoder gets their EEG alone.
# (The diagram is drawn for the fists' three runs; the grasp has four.)

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

import helpers
from helpers import plots, say
from helpers.course import diagrams, paired
from helpers.exercises import lesson07 as exercises

data = helpers.start_lesson(subjects=range(1, 21), written_for=range(1, 21))
grasp = data.grasp()
diagrams.label_split(budget=2)
grasp

# %% [markdown]
# Lesson 4 *recentred* each person: it whitened their covariances by their *centre*, their own mean
# covariance. That takes out what is peculiar to a head and a cap, so that a decoder can be *borrowed*
# from other people. A mean needs trials, but no labels.
#
# **Predict:** the new person gives no label at all. How many unlabelled trials does a useful centre take?


# %%
def scores(method, budget, trials=grasp, **options):
    """Each person's balanced accuracy, with `budget` labels a class."""
    results = helpers.evaluate({"method": method}, trials, [budget], **options)
    return helpers.person_scores(results, "method", budget)


borrowed = helpers.BorrowedTangentSpace()
given = {n: scores(borrowed, 0, max_unlabelled=n) for n in (2, 10, 20)}
# With no trial to recentre on, the fair decoder is one that never learned to expect it.
given[0] = scores(helpers.BorrowedTangentSpace(recentre=False), 0)

ax = plots.rows({f"{n} unlabelled trials": given[n] for n in sorted(given)}, colour="#009E73")
helpers.show(ax.figure, grasp, alt="Each person's accuracy, by the trials used to recentre.")

# %% [markdown]
# People differ widely, so we subtract person by person. Every comparison in this lesson
# is such a *paired difference*. It ends as a gain or a loss if its interval excludes zero, as "the same"
# if the interval lies inside the shaded margin, and otherwise as "not resolved".
#
# The last row here compares two ways to spend the *same* time: ten trials, with or without their labels.

# %%
ten_labelled = scores(borrowed, 5, max_unlabelled=0)
recentred, from_two, with_labels = paired.report(
    grasp,
    ("Twenty unlabelled trials", given[20], "none", given[0]),
    ("Two unlabelled trials", given[2], "twenty", given[20]),
    ("Ten labelled trials", ten_labelled, "ten unlabelled", given[10]),
)
data.remark("Unlabelled trials are worth a great deal here, with no label from the person at all.")

# %% [markdown]
# ### When are a few trials enough?
#
# The mean of a few trials is a noisy centre. It is worth having only if the centre that it replaces is
# *further off still*. We can measure both. The *Riemannian distance* between covariances $A$ and $B$ is
#
# $$d(A, B) = \sqrt{\sum_i \log^2 \lambda_i}, \qquad \lambda_i \text{ the eigenvalues of } A^{-1} B,$$
#
# which is zero where they are equal. The target is the centre of each person's last two runs. The
# candidates are the other people's centre, the first few trials of the second run, and the whole first run.

# %%
from pyriemann.geometry.distance import distance_riemann

covs, run, off = helpers.covariances(grasp.X), grasp.metadata["run"].to_numpy(), {}
for subject in grasp.subjects:
    own = (grasp.metadata["subject"] == subject).to_numpy()
    candidates = {"Other people": covs[~own]}
    candidates |= {f"{n} own trials": covs[own & (run == 2)][:n] for n in (2, 5, 20)}
    candidates["An earlier run"] = covs[own & (run == 1)]
    target = covs[own & (run > 2)].mean(axis=0)
    off[subject] = {k: distance_riemann(c.mean(axis=0), target) for k, c in candidates.items()}
off = pd.DataFrame(off).T

# %%
fig, ax = plt.subplots(figsize=(7, 3))
ax.plot(off.T, "o-", color="0.75", linewidth=0.8, markersize=3)
ax.plot(off.mean(), "D-", color="black")
ax.set(xlabel="The centre is taken from", ylabel="Distance to the later runs' centre", ylim=0)
helpers.show(fig, grasp, alt="A line for each person through five candidate centres, and the mean.")
data.remark(
    "Two of a person's own trials lie closer than the other people's centre does. "
    "But they lie further off than an earlier run of the same person."
)

# %% [markdown]
# So the answer depends on what you had before. A *new person* is a large shift, and even a rough centre
# improves on a stranger's. A *new day* of the same person is a far smaller one, so yesterday's centre is
# hard to beat. There a handful of trials does not win back most of the loss, and the mean of one or two
# can do harm. That is why lesson 5 blends today's trials with yesterday's centre. (The grasp was recorded
# in one sitting. Its earlier run shows the principle, and is no measure of a day's drift.)
#
# **In practice:** always recentre a new person. Unlabelled trials cost them as much time as labelled
# ones, so if the trials were cued, keep the labels too.
#
# **Stopping point.** Unlabelled trials say where a person's data lie. From here on every decoder of EEG
# is recentred, so a method must earn its gain on top of that. To resume, choose Run All Above.
#
# ## Part 2: Can we guess the missing labels? (60 minutes)
#
# *Semi-supervised* learning uses labelled and unlabelled trials together. The simplest form is
# *self-training*: fit a decoder, adopt its confident guesses as if they were labels, and fit again. An
# adopted guess is a *pseudo-label*. With a threshold $\tau$, trial $x$ gets
#
# $$\hat y = \arg\max_k \, p(k \mid x) \qquad \text{if} \quad \max_k \, p(k \mid x) > \tau.$$
#
# ### Exercise 1: pseudo-labels
#
# Give each trial its likeliest class if that probability is above `threshold`. Otherwise give it -1,
# which is scikit-learn's mark for "no label".


# %%
def pseudo_labels(probabilities, threshold):
    """probabilities: (trials, classes). Gives (trials,), each a class number or -1."""
    ...


exercises.PSEUDO_LABELS.check(pseudo_labels)

# %% [markdown]
# Here is the whole loop. To watch it slowly, we adopt a fixed number of guesses in each round.

# %%
from sklearn.linear_model import LogisticRegression


def self_train(features, labels, per_round, rounds=10):
    """The probability of class 1 in each round, (rounds + 1, trials). In labels, -1 is unknown."""
    labels, history = labels.copy(), []
    for _ in range(rounds + 1):
        known, waiting = np.flatnonzero(labels >= 0), np.flatnonzero(labels < 0)
        model = LogisticRegression(class_weight="balanced").fit(features[known], labels[known])
        p = model.predict_proba(features)[:, 1]
        surest = waiting[np.argsort(-abs(p[waiting] - 0.5))[:per_round]]
        labels[surest] = p[surest] > 0.5
        history.append(p)
    return np.array(history)


# %% [markdown]
# Self-training pushes the boundary away from crowded places. So it rests on the *cluster assumption*:
# trials that huddle together share a label. Here are two toys, each with one label a class. In both, the
# class moves a trial left or right. In the second, something else splits the trials more strongly, as
# drowsiness might.


# %%
def toy(effect, drowsiness, seed=0):
    y, state = np.arange(120) % 2, np.arange(120) // 2 % 2
    points = np.column_stack([effect * (2 * y - 1), drowsiness * (2 * state - 1)])
    points = points + np.random.default_rng(seed).normal(0, [0.5, 0.8], points.shape)
    points[:2] = [[-1, -1.5], [1, 1.5]]  # the labelled pair happens to differ in both ways
    return points, y


toys = {"The classes cluster": toy(1.5, 0), "Drowsiness clusters": toy(0.8, 2)}
two_labels = np.array([0, 1] + [-1] * 118)
histories = {title: self_train(points, two_labels, 12) for title, (points, _) in toys.items()}
class_colours = np.array(list(helpers.colours(grasp.classes).values()))


# %%
def draw_toys(rounds):
    fig, axes = plt.subplots(1, 2, sharex=True, sharey=True)
    for ax, (title, (points, y)) in zip(axes, toys.items(), strict=True):
        p = histories[title][rounds]
        guess = (p > 0.5).astype(int)
        ax.scatter(*points.T, c=class_colours[guess], s=4 + 72 * abs(p - 0.5), linewidth=0)
        ax.scatter(*points[guess != y].T, s=90, facecolor="none", edgecolor="black", linewidth=0.6)
        ax.scatter(*points[:2].T, c=class_colours, marker="*", s=260, edgecolor="white")
        ax.set(title=f"{title}: {np.mean(guess == y):.0%} right", xlabel="Feature 1")
    axes[0].set_ylabel("Feature 2")
    return fig


alt = "Self-training ends with the right split in the first toy, and a wrong one in the second."
helpers.explore(draw_toys, "simulated", alt, start={"rounds": 10}, rounds=range(11))

# %% [markdown]
# Stars are the true labels. Colour is the decoder's guess, size its confidence, and a ring a mistake.
#
# **Change it:** go back to round 0 and step forward. On the left, the mistakes melt away. On the
# right they become labels, and the decoder grows surer of them. This is *confirmation bias*.
#
# ### Label spreading
#
# *Label spreading* uses the cluster assumption directly. It links each trial to its nearest neighbours,
# and lets the known labels seep along those links like dye. With $F$ each trial's dye for each class, $Y$
# the known labels and $S$ the links (scaled by how many each trial has), it repeats
#
# $$F \leftarrow \alpha S F + (1 - \alpha) Y$$
#
# until nothing changes. $\alpha$ says how freely the dye runs. We try it on scikit-learn's small pictures
# of handwritten threes and eights, with a dial that adds noise to every pixel.

# %%
from sklearn.datasets import load_digits

DIGITS = "scikit-learn's handwritten digits"
images, values = load_digits(return_X_y=True)
images, is_eight = images[np.isin(values, [3, 8])] / 16, values[np.isin(values, [3, 8])] // 8


def digits(noise, seed):
    """A random 120 pictures to learn from and their labels, then the rest to test on."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(images))
    X, y = images[order] + rng.normal(0, noise, images.shape), is_eight[order]
    return X[:120], y[:120], X[120:], y[120:]


# %%
fig, axes = plt.subplots(2, 10, figsize=(7.5, 1.7), subplot_kw={"xticks": [], "yticks": []})
for row, noise in zip(axes, (0, 1), strict=True):
    row[0].set_ylabel(f"noise {noise}")
    for ax, picture in zip(row, digits(noise, seed=0)[0], strict=False):
        ax.imshow(picture.reshape(8, 8), cmap="gray_r")
helpers.show(fig, DIGITS, alt="Ten threes and eights, and below them the same drowned in noise.")

# %% [markdown]
# Two pictures of each digit keep their labels. A logistic regression learns either from those four, or
# from all that the dye has reached. We repeat this on twenty random draws.

# %%
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelSpreading


def links(features, _=None):
    """(trials, trials): 1 where either trial is among the other's six nearest."""
    nearest = kneighbors_graph(features, 6).toarray()
    return np.maximum(nearest, nearest.T)


def first_of_each(y, n):
    return pd.Series(y).groupby(y).cumcount().to_numpy() < n


def spread_or_not(X, y, test, truth):
    known = first_of_each(y, 2)
    dyed = LabelSpreading(links, alpha=0.9, max_iter=1000).fit(X, np.where(known, y, -1))
    models = [LogisticRegression().fit(*s) for s in [(X, dyed.transduction_), (X[known], y[known])]]
    return [balanced_accuracy_score(truth, model.predict(test)) for model in models]


# %%
def on_digits(experiment, name, rival):
    """`experiment` gives a method's score and its rival's. Report them along the dial."""
    rows = []
    for noise in (0, 0.5, 1):
        table = pd.DataFrame([experiment(*digits(noise, seed)) for seed in range(20)])
        rows.append((f"{name}, noise {noise}", table[0], rival, table[1]))
    return paired.report(DIGITS, *rows, of="draws")


spread_digits = on_digits(spread_or_not, "Label spreading", "labels alone")

# %% [markdown]
# On clean digits spreading wins, and the noise takes its gain away. With labels to spare, you can check the
# assumption before you run any method: how often do linked trials have the same label? If the class has
# nothing to do with the links, about half the time.
#
# **Predict:** is EEG more like the clean digits, or the noisy ones?

# %%
from helpers.methods import Centre

people = {}
for subject in grasp.subjects:
    own = (grasp.metadata["subject"] == subject).to_numpy()
    people[subject] = Centre.of(covs[own]).tangent_vectors(covs[own]), grasp.y[own]


def agreement(features, y):
    one, other = links(features).nonzero()
    return 100 * np.mean(y[one] == y[other])


agree = helpers.estimate([agreement(*person) for person in people.values()])
clean, drowned = (agreement(*digits(noise, seed=0)[:2]) for noise in (0, 1))
say.result(grasp, f"Neighbours that share the label: {say.interval(agree, 'per cent', '.0f')}.")
say.result(DIGITS, f"Among clean digits {clean:.0f} per cent do, and at noise 1, {drowned:.0f}.")

# %% [markdown]
# The EEG is far from the clean digits. The class moves a trial in a few directions out of more than a
# hundred, and distance counts them all. So what does self-training do there? We give each person five labels
# a class and let it loose on their other trials. We know those trials' true labels, so we can mark its work.

# %%
course = []
for subject, (features, y) in people.items():
    hidden = ~first_of_each(y, 5)
    p = self_train(features, np.where(hidden, -1, y), per_round=15)[:, hidden]
    measures = {
        "Confidence": np.maximum(p, 1 - p).mean(axis=1),
        "Balanced accuracy": [balanced_accuracy_score(y[hidden], row > 0.5) for row in p],
    }
    course.append(pd.DataFrame(measures).assign(subject=subject))
course = pd.concat(course).pivot(columns="subject")

# %%
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3))
for ax, measure in zip(axes, measures, strict=True):
    ax.plot(course[measure], color="0.75", linewidth=0.8)
    ax.plot(course[measure].mean(axis=1), color="black")
    ax.set(title=measure, xlabel="Round of self-training")
plots.draw_chance(axes[1], hidden.sum())
axes[0].set_ylabel("On the unlabelled trials")
helpers.show(fig, grasp, alt="Confidence climbs with the rounds, and accuracy does not follow.")

# %% [markdown]
# Each grey line is a person. The decoder grows much surer, and its accuracy does not follow. Without the
# true labels you would take the left panel for progress.
#
# ### On held-out runs
#
# `SelfTraining` (which adopts only guesses above a threshold) and `SpreadLabels` are *wrappers*: they
# choose labels for a decoder of yours. So the fair rival is that decoder, bare. The *cold* one knows
# only the person's own labels, and the *borrowed* one starts from other people's. Both have the same
# recentred features.
#
# **Predict:** with five labels a class, which adds most: self-training, spreading, or borrowing?

# %%
starts = {"cold": helpers.BorrowedTangentSpace(borrowing=False), "borrowed": borrowed}
wrappers = {"Self-training": helpers.SelfTraining, "Label spreading": helpers.SpreadLabels}

bare = {start: scores(decoder, 5) for start, decoder in starts.items()}
rows = [
    (f"{name}, {start}", scores(wrap(decoder), 5), "labels alone", bare[start])
    for name, wrap in wrappers.items()
    for start, decoder in starts.items()
]
*guessing, borrowing = paired.report(
    grasp, *rows, ("Borrowed tangent space", bare["borrowed"], "cold", bare["cold"])
)
data.remark(
    "Self-training leaves accuracy within a few points of where it was, from either start. "
    "Spreading gains little or nothing, and costs some people a great deal."
)

# %% [markdown]
# Had we set borrowed self-training against the cold decoder, we would have credited it with the last row,
# which is borrowing's alone.
#
# **In practice:** measure the neighbours' agreement on people whose labels you have. Unless it is high,
# leave the unlabelled trials to recentring.
#
# **Stopping point.** Guessing labels needs the classes to be clusters. To resume, choose Run All Above.
#
# ## Part 3: Can a network learn from unlabelled trials? (40 minutes)
#
# *Consistency training* needs no guess at the label. It needs an *augmentation*: a change to a trial that
# should leave its class alone. Whatever the network says of an unlabelled trial $u$, it should say the same
# of the changed trial $\tilde u$. That is a second term in the loss, with a weight $\lambda$:
#
# $$L = \underbrace{-\log p(y \mid x)}_{\text{labelled}} \; + \; \lambda \underbrace{\sum_k p(k \mid u)
# \log \frac{p(k \mid u)}{p(k \mid \tilde u)}}_{\text{unlabelled}}$$
#
# The first term is the *cross-entropy*. The second is the *Kullback-Leibler (KL) divergence*, which is zero
# where the two predictions agree, and positive otherwise. Each is averaged over its trials.
#
# ### Exercise 2: the disagreement
#
# Write the KL divergence in torch, for each trial. A network gives *logits*, which `.softmax(1)` turns into
# probabilities.

# %%
import torch


def disagreement(clean, changed):
    """The logits of trials and of their changed copies, each (trials, classes). Gives (trials,)."""
    ...


exercises.DISAGREEMENT.check(disagreement)

# %% [markdown]
# Go back to the drowsy toy, where self-training failed. Our augmentation shakes each point along a line.
# At 90° that changes only its drowsiness. Turning the line towards 0° is the dial: then it changes the class.

# %%
from torch.nn.functional import cross_entropy, kl_div


def consistent(seed, weight, angle=0):
    torch.manual_seed(seed)
    points, y = toy(0.8, 2, seed)
    X, network = torch.tensor(points).float(), torch.nn.Linear(2, 2)
    line = torch.tensor([np.cos(np.radians(angle)), np.sin(np.radians(angle))]).float()
    optimiser = torch.optim.Adam(network.parameters(), lr=0.1)
    for _ in range(40):
        target = network(X).detach().softmax(1)  # held fixed: only the changed copy must move
        changed = network(X + 2 * torch.randn(len(X), 1) * line).log_softmax(1)
        loss = cross_entropy(network(X[:2]), torch.tensor(y[:2]))
        optimiser.zero_grad()
        (loss + weight * kl_div(changed, target, reduction="batchmean")).backward()
        optimiser.step()
    return balanced_accuracy_score(y[2:], network(X[2:]).argmax(1))


# %%
def repeat(experiment, *settings):
    return pd.Series([experiment(seed, *settings) for seed in range(10)])


plain = repeat(consistent, 0)
rows = [(f"Consistency, {a}°", repeat(consistent, 1, a), "weight 0", plain) for a in (90, 45, 0)]
shaken = paired.report("simulated", *rows, of="toys")

# %% [markdown]
# Shaken along drowsiness, the network learns to ignore it, and two labels are enough. Shaken across the
# classes, it does harm. The knowledge is in the augmentation, and you must supply it.
#
# For EEG we have lesson 4's: a shift in time, a dropped channel and added noise. We use lesson 4's EEGNet,
# pretrained on other people. With `people_folds=5`, each fifth of the people borrows from the rest. The next
# two cells pretrain the networks, unless they are in your cache.

# %%
from helpers.course import consistency, pretext, seeds
from helpers.methods import EEGNetTransfer, shrink

small = shrink(grasp)  # a lower sampling rate, as in lesson 4
one_seed = scores(EEGNetTransfer("zero-shot"), 0, small, people_folds=5)


# %%
def network_scores(method, budget, people_folds=5):
    """A network's score depends on its random seed, so this is each person's mean over three."""
    results = seeds.evaluate({"method": method}, small, [budget], people_folds=people_folds)
    return helpers.person_scores(results, "method", budget)


zero_shot = network_scores(EEGNetTransfer("zero-shot"), 0)
say.result(
    grasp, say.score("Before any label, one seed", one_seed), say.score("Three seeds", zero_shot)
)

# %% [markdown]
# The control has weight 0, and the same starting weights, alignment, labels and number of steps.
#
# **Predict:** with five labels a class, does the second term help?

# %%
fine_tuned = network_scores(consistency.Consistency(weight=0), 5)

# %%
agreeing = network_scores(consistency.Consistency(weight=1), 5)
[steadied] = paired.report(grasp, ("Consistency", agreeing, "weight 0", fine_tuned))
data.remark("Consistency training changes this network's accuracy by very little.")

# %% [markdown]
# The term can only remove a reliance on what the augmentations change. If the network's mistakes come from
# something else, such as drowsiness, it would take an augmentation that makes a trial drowsy.
#
# ### A pretext task
#
# *Self-supervised* learning makes up a puzzle whose answers come free with the data, a *pretext task*. A
# network that learns to solve it may learn useful features on the way. Ours is to cut trials in half, and
# match each first half $a_i$ with its own second half $b_i$. With $s$ the similarity of two halves' features,
#
# $$L = -\frac1n \sum_i \log \frac{\exp s(a_i, b_i)}{\sum_j \exp s(a_i, b_j)}.$$
#
# This is a cross-entropy whose right answer for row $i$ is column $i$, and is called *contrastive* learning.
# It rewards whatever *lasts* through a trial and differs between trials. In this toy the class lasts, and the
# dial adds a drowsiness that lasts too. The network has room for one feature, which ten labels then read.


# %%
def matched(seed, drowsiness, steps):
    torch.manual_seed(seed)
    y, lasting = torch.arange(120) % 2, torch.zeros(120, 10)
    lasting[:, 0], lasting[:, 1] = 1.5 * (2 * y - 1), drowsiness * torch.randn(120)
    first, second = lasting + torch.randn(2, 120, 10)  # each half has noise of its own
    network = torch.nn.Linear(10, 1)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.05)
    for _ in range(steps):
        similarity = -((network(first) - network(second).T) ** 2)
        optimiser.zero_grad()
        cross_entropy(similarity, torch.arange(120)).backward()
        optimiser.step()
    feature = network(first + second).detach().numpy()
    return LogisticRegression().fit(feature[:10], y[:10]).score(feature[10:], y[10:])


# %%
rows = [
    (
        f"Pretext task, drowsiness {d}",
        repeat(matched, d, 40),
        "random weights",
        repeat(matched, d, 0),
    )
    for d in (0, 1, 3)
]
puzzled = paired.report("simulated", *rows, of="toys")

# %% [markdown]
# Where the class is what lasts, the puzzle finds it without a label. Where something else lasts more
# strongly, the puzzle finds that instead.
#
# `PretextEEGNet` sets EEGNet this puzzle on other people's trials, without their labels. We then freeze it,
# and fit a logistic regression to its features with all the new person's labels. The control is the same
# network with random weights. To save time, each half of the people borrows from the other half.

# %%
solved = network_scores(pretext.PretextEEGNet(), "all", people_folds=2)

# %%
untrained = network_scores(pretext.PretextEEGNet(pretrain_steps=0), "all", people_folds=2)
say.result(grasp, say.score("Pretext task", solved), say.score("Random weights", untrained))
[pretrained] = paired.report(grasp, ("Pretext task", solved, "random weights", untrained))
data.remark(
    "The puzzle adds a few points at most to random weights. "
    "Even with all of a person's labels, the puzzle's features fall far short of the network that "
    "was pretrained on other people's labels and given none of this person's."
)

# %% [markdown]
# Only random weights are a like-for-like rival here. The network that had labels also borrowed from more
# people.
#
# **In practice:** if other people's labels exist, use them. A pretext task has its best chance where
# unlabelled recordings outnumber labelled ones by far. Our test is a small one, and says nothing of what
# thousands of hours would give.
#
# **Stopping point.** An augmentation or a puzzle tells a network what to ignore or to keep, and helps only
# if that is right. To resume, choose Run All Above.
#
# ## Part 4: What are wrong labels worth? (35 minutes)
#
# A label records the cue, not the thought. People lose attention, and nothing in the file says so. To measure
# the harm, we flip a share $\varepsilon$ of the training labels ourselves, and leave the test labels alone.
# With two equal classes, the difference between the means of the two labelled groups shrinks to
#
# $$\tilde\mu_1 - \tilde\mu_0 = (1 - 2\varepsilon)\,(\mu_1 - \mu_0).$$
#
# <details><summary>Why twice the share?</summary>
#
# The trials labelled 1 are a mixture, with mean $(1 - \varepsilon)\mu_1 + \varepsilon\mu_0$. Those labelled 0
# have mean $(1 - \varepsilon)\mu_0 + \varepsilon\mu_1$. Subtract. A wrong label is worse than a missing one,
# because it also cancels a right one. The direction survives and the noise stays, so it takes about
# $1 / (1 - 2\varepsilon)^2$ times as many trials to find it as well.
#
# </details>
#
# **Predict:** one label in five is wrong. How many points does that cost?

# %%
from helpers.course import wrong_labels

right = {start: scores(decoder, "all") for start, decoder in starts.items()}
flipped = {
    start: scores(wrong_labels.DoubtLabels(decoder, remedy="none", flip=0.2), "all")
    for start, decoder in starts.items()
}
harm = paired.report(
    grasp, *((f"A fifth flipped, {s}", flipped[s], "none flipped", right[s]) for s in starts)
)
data.remark("Wrong labels cost the cold decoder several points.")

# %% [markdown]
# Can we find the wrong ones? A decoder that has trained on a label will often repeat it, so we ask one that
# has not. We split the trials into five *folds*, and predict each fold from the other four. These are
# *out-of-fold* probabilities. A label that gets a low one is a *suspect*.
#
# ### Exercise 3: the suspects
#
# Give the positions of the `n` trials whose given label the decoder believes least, in any order.


# %%
def suspects(probabilities, labels, n):
    """probabilities: (trials, classes), out of fold. labels: (trials,). Gives n positions."""
    ...


exercises.SUSPECTS.check(suspects)

# %% [markdown]
# The simplest remedy is to drop the suspects and fit again. Here it is on the digits, a fifth of them
# mislabelled.

# %%
from sklearn.model_selection import cross_val_predict


def belief_in(labels, X):
    probabilities = cross_val_predict(LogisticRegression(), X, labels, method="predict_proba")
    return probabilities[np.arange(len(labels)), labels]


def drop_or_not(X, y, test, truth):
    labels = wrong_labels.flip_labels(y, 0.2)
    kept = belief_in(labels, X) > 0.5
    models = [LogisticRegression().fit(*s) for s in [(X[kept], labels[kept]), (X, labels)]]
    return [balanced_accuracy_score(truth, model.predict(test)) for model in models]


dropped_digits = on_digits(drop_or_not, "Drop suspects", "no remedy")

# %% [markdown]
# On the digits, dropping the suspects is a gain, and the smallest one is in heavy noise. It needs a *judge*,
# the out-of-fold decoder, that is usually right. We know which labels we flipped, so we can audit it on EEG.


# %%
def audit(X, y):
    labels = wrong_labels.flip_labels(y, 0.2)
    label_is = np.where(labels == y, "true", "flipped")
    return pd.DataFrame({"belief": belief_in(labels, X), "Label": label_is})


audits = {"Clean digits": audit(*digits(0, seed=0)[:2])}
audits["EEG, everyone"] = pd.concat({s: audit(*people[s]) for s in people}, names=["subject"])

fig, axes = plt.subplots(1, 2, figsize=(8, 2.8))
style = {"bins": np.linspace(0, 1, 21), "element": "step", "hue_order": ["true", "flipped"]}
for ax, (title, table) in zip(axes, audits.items(), strict=True):
    sns.histplot(table, x="belief", hue="Label", legend=ax is axes[0], ax=ax, **style)
    ax.axvline(0.5, color="black", linestyle=":")
    ax.set(title=title, xlabel="Out-of-fold probability of the given label")
helpers.show(fig, [grasp, DIGITS], alt="Flipped labels stand apart in digits, and overlap in EEG.")

# %%
accused = audits["EEG, everyone"].query("belief < 0.5")
guilty = helpers.estimate(100 * accused["Label"].eq("flipped").groupby("subject").mean())
say.result(grasp, f"Suspects that were really flipped: {say.interval(guilty, 'per cent', '.0f')}.")
data.remark("Flipped labels lean to the left, yet most suspects are innocent.")

# %% [markdown]
# A weak judge cannot tell a wrong label from a hard trial. Two gentler remedies are to **reweight**
# each trial by the belief in its label, and to **smooth** all labels, which accuses nobody. Smoothing
# by an amount $a$ among $K$ classes replaces the target of ones and zeros with
#
# $$q_k = (1 - a)\,[k = y] + a / K.$$
#
# That makes a linear decoder less sure, but hardly moves its boundary, so expect little of it in accuracy.
# Each remedy now meets the same flipped labels, and looks for suspects among the training runs only.

# %%
start = "cold"

rows = [
    (
        f"{remedy.title()}, {start}",
        scores(wrong_labels.DoubtLabels(starts[start], remedy, flip=0.2), "all"),
    )
    for remedy in ("drop", "reweight", "smooth")
]
mended = paired.report(grasp, *((*row, "no remedy", flipped[start]) for row in rows))
if start == "cold":
    data.remark("No remedy wins back even half of what the wrong labels cost.")

# %% [markdown]
# **Change it:** set `start = "borrowed"`, which changes the remedies and their rival alike. Does a judge that
# has met other people do better?
#
# **In practice:** prevent wrong labels, with rests and short runs, before you think of hunting them.
#
# **Stopping point.** You can measure the harm of wrong labels, and audit a remedy. To resume, choose Run All
# Above.
#
# ## Part 5: Can a rule of thumb give the labels? (30 minutes)
#
# Labels that a rule makes up are called *weak*, and a decoder trained on them is the rule's *student*.
# For the digits: an eight is closed on the left, so say "eight" where the left edge has more ink than
# the median.
#
# **Predict:** the student never sees a true label. Can it beat its teacher?


# %%
def student_or_rule(X, _, test, truth):
    ink, test_ink = (part.reshape(-1, 8, 8)[..., :3].sum(axis=(1, 2)) for part in (X, test))
    student = LogisticRegression().fit(X, ink > np.median(ink))
    answers = student.predict(test), test_ink > np.median(ink)
    return [balanced_accuracy_score(truth, answer) for answer in answers]


taught_digits = on_digits(student_or_rule, "Weak labels", "the rule")

# %% [markdown]
# On clean digits it can. The other pixels say more about the digit than about the rule's slips, so a simple
# student averages some of those away. In heavy noise the other pixels have little to add, and the gain goes.
#
# For left against right fist, physiology offers a rule: mu and beta weaken opposite the imagined hand.
#
# ### Exercise 4: the rule
#
# For each trial, divide the power at C4 by the power at C3. Say 1 (right) where that ratio is above its
# median over the trials, and 0 elsewhere. The median cancels any fixed difference between the two
# electrodes, and leaves nothing to tune.


# %%
def power_rule(c3, c4):
    """c3, c4: one person's filtered signals, (trials, times). Gives (trials,), each 0 or 1."""
    ...


exercises.POWER_RULE.check(power_rule)

# %% [markdown]
# `PowerRule` is that rule, with its median taken from the training runs. `WeakLabels` lets it label
# those runs, and trains the cold decoder on the result. This student sees every motor channel.

# %%
from helpers.course import weak_labels

fists = data.load(band=(8, 32), window=(0, 3))
fists = fists.pick(helpers.region(fists.ch_names, "motor"))
rule = weak_labels.PowerRule(fists.ch_names, fists.classes)
teachers = {"The rule": rule, "Weak labels": weak_labels.WeakLabels(starts["cold"], rule)}
weak = {name: scores(method, "all", fists) for name, method in teachers.items()}
true_labels = scores(starts["cold"], "all", fists)

say.result(fists, say.score("The rule", weak["The rule"]))
beyond_rule, beyond_truth = paired.report(
    fists,
    ("Weak labels", weak["Weak labels"], "the rule", weak["The rule"]),
    ("Weak labels", weak["Weak labels"], "true labels", true_labels),
)
data.remark(
    "One line of physiology beats chance, with no label from anybody. "
    "Its student stays within a few points of it."
)

# %% [markdown]
# Our flips were random, but a rule's mistakes are *systematic*: they follow from the EEG, so a student
# can learn them too. **In practice:** use a rule to get started, and as a check that a trained decoder
# should pass.
#
# ## Takeaways
#
# - Unlabelled trials say where a person's data lie. A few are enough to improve on a stranger's centre, and
#   too few to replace yesterday's.
# - Self-training and label spreading need the classes to be clusters. Check that first, and never take rising
#   confidence for rising accuracy.
# - Consistency training is as good as its augmentation, and a pretext task as good as its puzzle.
# - Compare a wrapper with the decoder inside it, or you will credit it with what borrowing did.
# - A weak judge cannot tell wrong labels from hard trials.
# - What you know of the brain is a source of labels.
#
# ## Discussion
#
# <details><summary>Why not self-train on the test run? Its labels are never used.</summary>
#
# That is *transductive* learning, and it is fair if you will really hold all the trials before you
# must answer for any. A BCI must answer each trial as it comes. A score that used later trials
# describes a system that you cannot build.
#
# </details>
#
# <details><summary>You drop the suspects from the whole data set, then cross-validate. Accuracy
# leaps. Why?</summary>
#
# You removed the test trials that the decoder gets wrong. That raises the score even on pure noise,
# which makes it one of lesson 2's leaks. Clean the training trials only, inside the split.
#
# </details>
#
# <details><summary>When are unlabelled trials really free?</summary>
#
# When the person is using the BCI anyway. Then trials pile up and nobody knows what was meant by them.
# Recentring on those is how lesson 5 follows a drifting signal.
#
# </details>
#
# ## Quiz

# %%
exercises.QUIZ

# %% [markdown]
# ## Further reading
#
# - scikit-learn's documentation of `SelfTrainingClassifier` and `LabelSpreading` leads to Yarowsky
#   (1995), *Unsupervised word sense disambiguation rivaling supervised methods*, and Zhou, Bousquet,
#   Lal, Weston and Schölkopf (2004), *Learning with local and global consistency*.
# - Xie, Dai, Hovy, Luong and Le (2019), *Unsupervised Data Augmentation for Consistency Training*
#   (arXiv:1904.12848), argue that the quality of the augmentation is what counts.
# - Banville, Chehab, Hyvärinen, Engemann and Gramfort, *Uncovering the structure of clinical EEG
#   signals with self-supervised learning*, Journal of Neural Engineering 18, on pretext tasks for EEG.
# - Northcutt, Jiang and Chuang (2021) call the search for suspects *confident learning*
#   (doi:10.1613/jair.1.12125). The `cleanlab` library does it for any classifier.
