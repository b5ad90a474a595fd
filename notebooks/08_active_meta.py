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
# # 8. Which trial should be labelled next, and can a model learn to adapt?
#
# **75 minutes.** You need lesson 1, and for the second half, lesson 4.
#
# So far we took the first labels that came, and hoped that a network would make good use of them.
# Both steps can be made deliberate. *Active learning* chooses which trials get a label.
# *Meta-learning* trains a network for the very purpose of learning from few.
#
# After this lesson you can:
#
# - write an active-learning loop, with random, uncertainty and diversity sampling;
# - say where choosing labels pays, and why a cued BCI is not such a place;
# - train a prototypical network and Reptile, with people as tasks;
# - compare them fairly with plain pretraining and fine-tuning.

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

# %% [markdown]
# ## 1. Choosing labels
#
# Pretend that a new person's trials are recorded but not labelled. They are the *pool*. An *oracle*,
# such as an expert, will tell us the label of any trial, at a price. Each request is a *query*.
#
# Here is one person's pool, as seen by a decoder *borrowed* from the other people. It works on the
# motor channels, with each person's covariances recentred on their own mean, as in lessons 4 and 7.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import helpers
from helpers import plots, say
from helpers.exercises import lesson08 as exercises

data = helpers.start_lesson(subjects=range(1, 11))
trials = data.load(band=(8, 32), window=(0, 3))
trials = trials.pick(helpers.region(trials.ch_names, "motor"))
trials

# %%
first = trials.subjects[0]
pool, others = trials.person(first), trials[trials.metadata["subject"] != first]
decoder = helpers.BorrowedTangentSpace().pretrain(others)
decoder.fit(pool.X[:0], pool.y[:0], unlabelled=pool.X)
right = decoder.predict_proba(pool.X)[:, 1]

fig, ax = plt.subplots(figsize=(7.5, 2.8))
ax.plot(np.sort(right), "o", color="0.3", markersize=4)
ax.axhline(0.5, color="0.6", linestyle=":")
ax.set(xlabel=f"Person {first}'s trials, sorted", ylabel='Probability of "right"', ylim=(0, 1))
helpers.show(fig, trials, alt="Sorted probabilities; many trials lie near one half.")

# %% [markdown]
# **Predict:** you may ask about one of these trials. Which?
#
# There are three classic answers.
#
# - **Random sampling** takes any. It is the baseline, and its labels are a fair sample.
# - **Uncertainty sampling** takes the trial nearest the dotted line. Why pay to hear what you know?
# - **Diversity sampling** takes the trial least like those already labelled. It needs no decoder.
#
# ### Exercise 1: uncertainty sampling
#
# Give the position of the trial whose likeliest class is least likely, leaving out those in `asked`.


# %%
def most_uncertain(probabilities, asked):
    """probabilities: (trials, classes). asked: a list of positions. Gives one position."""
    ...


exercises.MOST_UNCERTAIN.check(most_uncertain)

# %% [markdown]
# ### Exercise 2: diversity sampling
#
# For each trial, find the Euclidean distance to the nearest trial in `asked`. Give the position of the
# trial for which that is largest.


# %%
def farthest(pool, asked):
    """pool: (trials, features). asked: a list of one or more positions. Gives one position."""
    ...


exercises.FARTHEST.check(farthest)

# %% [markdown]
# The loop around them is short: fit, choose, ask, and again. `PooledRegression` is a logistic
# regression that can be fitted to any number of labels, even none. We try it on a toy that suits
# active learning: a big pool, two features, and a sharp boundary.

# %%
from helpers.methods.pooled import PooledRegression


def toy_pool(seed, noise=0.0):
    rng = np.random.default_rng(seed)
    points = rng.standard_normal((300, 2))
    return points, (points @ [1, 0.5] + noise * rng.standard_normal(300) > 0).astype(int)


points, truth = toy_pool(0)
cold = PooledRegression.blank(n_features=2, C=10)  # knows nothing yet

asked = [0]
for _ in range(9):
    confidence = cold.fit(points[asked], truth[asked]).predict_proba(points).max(axis=1)
    asked.append(next(k for k in np.argsort(confidence) if k not in asked))
round(cold.fit(points[asked], truth[asked]).score(points, truth), 2)

# %% [markdown]
# That is the share of the pool that it gets right after ten labels. `query` is the same loop with all
# three strategies. It can begin from a *cold start*, knowing nothing, or from a borrowed decoder. In
# the toy we borrow from somebody whose boundary has another slope.

# %%
from sklearn.linear_model import LogisticRegression

from helpers.methods.active import STRATEGIES, query

lent = toy_pool(1)[0][:10]
lent_labels = (lent @ [1, -0.3] > 0).astype(int)
lender = LogisticRegression(C=10).fit(lent, lent_labels)
learners = {"cold": cold, "borrowed": PooledRegression(lender, lent, lent_labels, weight=8)}
hand_colours = np.array(list(helpers.colours(trials.classes).values()))
grid = np.stack(np.meshgrid(*[np.linspace(-4, 4, 30)] * 2), axis=-1)


# %%
def draw_queries(queries, begin):
    fig, axes = plt.subplots(1, 3, sharex=True, sharey=True, figsize=(8.5, 3.2))
    for ax, strategy in zip(axes, STRATEGIES, strict=True):
        chosen, labels = query(learners[begin], points, truth.item, queries, strategy)
        model = learners[begin].fit(points[chosen], labels)
        surface = model.predict_proba(grid.reshape(-1, 2))[:, 1].reshape(grid.shape[:2])
        ax.contour(grid[..., 0], grid[..., 1], surface, [0.5], colors="black", linewidths=1)
        ax.scatter(*points.T, c=hand_colours[truth], s=8, alpha=0.25, linewidth=0)
        ax.scatter(*points[chosen].T, c=hand_colours[labels], s=45, edgecolor="white", zorder=3)
        ax.scatter(*points[chosen[-1]], s=170, facecolor="none", edgecolor="black", zorder=3)
        ax.set(title=f"{strategy}: {model.score(points, truth):.0%} right", xlabel="Feature 1")
    axes[0].set_ylabel("Feature 2")
    return fig


alt = "Random queries scatter, uncertain ones line the boundary, and diverse ones ring the pool."
sliders = {"queries": range(1, 21), "begin": learners}
helpers.explore(draw_queries, "simulated", alt, start={"queries": 10}, **sliders)

# %% [markdown]
# Large dots have been labelled, the ring marks the latest, and the line is the decoder's boundary.
#
# **Change it:** step through the queries from the first. Uncertainty sampling closes in on the
# boundary. From a cold start its first query is blind, since a decoder that knows nothing doubts
# everything alike; the borrowed one has somewhere to begin. Diversity sampling heads for the edges,
# which in a recording is also where blinks and loose electrodes put a trial.
#
# One pool is an anecdote, so we repeat it on many, and score on fresh points. We also blur the
# boundary, until even the best decoder is often wrong, as with EEG.


# %%
def toy_score(strategy, noise, seed):
    points, truth = toy_pool(seed, noise)
    chosen, labels = query(cold, points, truth.item, 10, strategy, seed)
    return cold.fit(points[chosen], labels).score(*toy_pool(1000 + seed, noise))


toy_scores = {
    edge: [pd.Series([toy_score(s, noise, seed) for seed in range(20)]) for s in STRATEGIES[:2]]
    for edge, noise in {"Sharp": 0, "Blurred": 1.5}.items()
}
say.result(
    "simulated",
    *(
        say.gap(f"{edge} boundary: uncertainty", uncertain, "random", random, of="pools")
        for edge, (random, uncertain) in toy_scores.items()
    ),
)

# %% [markdown]
# With a sharp boundary, choosing pays. With a blurred one the gain is lost in the noise. A decoder can
# be unsure of a trial because it has not learned enough, or because the trial holds no answer.
# Uncertainty sampling cannot tell which, and near a blurred boundary it buys coin flips.
#
# ## 2. Choosing among EEG trials
#
# `helpers.evaluate` can play the oracle. It hands `ActiveLearner` the two training runs with no labels
# and out of order, and answers as many queries as the budget holds: at 5 labels a class, ten queries,
# whichever classes they turn out to be. The test run stays out of the pool.
#
# We add a fourth way, *as cued*: just take the first trials of each class, as in the other lessons.
#
# **Predict:** which toy will EEG resemble?

# %%
from helpers.methods.active import ActiveLearner
from helpers.methods.pooled import RecentredDecoder

active = {}
for start, borrow in {"Cold start": False, "Borrowed start": True}.items():
    methods = {strategy.title(): ActiveLearner(strategy, borrow) for strategy in STRATEGIES}
    methods["As cued"] = RecentredDecoder(borrow)
    active[start] = helpers.evaluate(methods, trials, budgets=[1, 2, 5, 10])

# %%
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(9, 3.6))
for ax, (start, results) in zip(axes, active.items(), strict=True):
    plots.learning_curve(results, ax).set(title=start, xlabel="Labels a class, on average")
axes[0].get_legend().remove()
helpers.show(
    fig, trials, alt="In each panel four learning curves overlap; the borrowed ones lie higher."
)

say.result(
    trials,
    *(
        f"{start}. {say.difference(results, strategy, 'Random', 5)}"
        for start, results in active.items()
        for strategy in ("Uncertainty", "Diversity")
    ),
)

# %% [markdown]
# Before you read much into those, remember that "random" is one draw of the dice for each held-out run.
# Here is random sampling against itself, with another seed. And here is what the start is worth.

# %%
again = helpers.evaluate({"Again": ActiveLearner("random", random_state=1)}, trials, [5])
from_cold, from_borrowed = (helpers.person_scores(r, "Random", 5) for r in active.values())
say.result(
    trials,
    say.gap("Another seed", helpers.person_scores(again, "Again", 5), "the first", from_borrowed),
    say.gap("A borrowed start", from_borrowed, "a cold one, both at random", from_cold),
)

# %% [markdown]
# On the real recordings, no strategy is resolved from random at this budget. On average, where you
# start matters more than how you choose.
#
# ### The catch
#
# We have been pretending. In a cued BCI the screen says "left" and *then* the trial is recorded, so
# every trial comes with its label. What costs is the recording, and to choose from a pool you must
# record all of it first. The loop has been keeping that bill. Here it is, beside the bill for simply
# using every label in the pool.

# %%
every_label = helpers.evaluate({"Every label": RecentredDecoder()}, trials)
chosen_ten = active["Borrowed start"].query("method == 'Uncertainty' and budget == 5")
bill = pd.concat([chosen_ten, every_label]).groupby("method", sort=False)
bill = bill[["n_labelled", "n_unlabelled", "minutes"]].mean().round(1)

all_labels = helpers.person_scores(every_label, "Every label")
ten_labels = helpers.person_scores(chosen_ten, "Uncertainty", 5)
say.result(trials, say.gap("Ten chosen labels", ten_labels, "every label", all_labels))
bill

# %% [markdown]
# The minutes are the same. In a cued BCI, active learning saves the person nothing, and throws away
# labels that were free.
#
# Choosing pays where *recording is cheap and labelling is dear*. A night of sleep or a week of
# monitoring for seizures records itself, and then an expert must read it. So does a BCI in daily use,
# where a label means interrupting the user to ask what they meant. Those pools are also large, and a
# large pool has more to choose from than our thirty trials.
#
# ## 3. Learning to adapt
#
# Lesson 4 pretrained EEGNet on the other people pooled, and then fine-tuned it on the new one. The
# pretraining knew nothing of the fine-tuning to come. Meta-learning rehearses it. Each of the other
# people is a *task*, and each rehearsal on a few trials of one task is an *episode*.
#
# We start from lesson 4's networks. If they are not in your cache, the next two cells train them.

# %%
import torch

from helpers.methods.eegnet_input import align_people, shrink
from helpers.methods.eegnet_transfer import EEGNetTransfer

small = shrink(trials)  # half the sampling rate, as in lesson 4
pretrained = EEGNetTransfer().pretrain(shrink(others))
aligned = align_people(shrink(others))


def episode(rng, shots):
    """From one of the other people, `shots` left trials and then as many right ones."""
    person = aligned.person(rng.choice(aligned.subjects))
    chosen = np.concatenate(
        [rng.permutation(np.flatnonzero(person.y == k))[:shots] for k in (0, 1)]
    )
    return torch.tensor(person.X[chosen]), torch.tensor(person.y[chosen])


# %%
zero_shot = helpers.evaluate({"EEGNet zero-shot": EEGNetTransfer("zero-shot")}, small, [0])
say.result(zero_shot, say.accuracy(zero_shot, "EEGNet zero-shot", 0))

# %% [markdown]
# That is the score before any label of the new person, and so the one to improve on.
#
# ### Prototypical networks
#
# A *prototypical network* has no last layer to train. It turns a person's few labelled trials, the
# *support set*, into features, and takes each class's mean as its *prototype*. Any other trial belongs
# to the nearest prototype. (Those trials are called *queries* too, though no oracle is involved.)
#
# ### Exercise 3: the nearest prototype
#
# Use Euclidean distance. The labels are 0 and 1.


# %%
def nearest_prototype(support, labels, queries):
    """support: (trials, features). labels: (trials,). queries: (n, features). Gives n labels."""
    ...


exercises.NEAREST_PROTOTYPE.check(nearest_prototype)

# %% [markdown]
# The learning is all in the features. In each episode we split one person's trials into support and
# queries, and take a gradient step that draws each query toward its own class's prototype.

# %%
network = pretrained.new_module(pretrained.weights_).cpu()
optimiser = torch.optim.Adam(network.parameters(), lr=1e-3)
rng = np.random.default_rng(0)

for _ in range(30):
    X, _ = episode(rng, shots=8)
    features = network.features(X).unflatten(0, (2, 8))  # (classes, shots, features)
    prototypes, queries = features[:, :4].mean(dim=1), features[:, 4:].flatten(0, 1)
    logits = -(torch.cdist(queries, prototypes) ** 2) / features.shape[-1] ** 0.5
    loss = torch.nn.functional.cross_entropy(logits, torch.tensor([0] * 4 + [1] * 4))
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()

# %% [markdown]
# Now the new person. Their first five labels a class place the prototypes, and we draw the trials of
# their last run by the distance to each. Nothing is trained on them.

# %%
from helpers.methods.eegnet import penultimate_features
from helpers.methods.eegnet_input import alignment

newcomer = small.person(first)
is_test = newcomer.groups() == newcomer.groups().max()
seen = penultimate_features(network, alignment(newcomer.X[~is_test]) @ newcomer.X)
centres = np.stack([seen[~is_test & (newcomer.y == k)][:5].mean(axis=0) for k in (0, 1)])
distances = np.linalg.norm(seen[:, None] - centres, axis=-1)

fig, ax = plt.subplots(figsize=(5.2, 3.6))
for k, name in enumerate(small.classes):
    own = distances[is_test & (newcomer.y == k)]
    ax.scatter(*own.T, color=hand_colours[k], marker="o^"[k], label=name.replace("_", " "))
ax.axline([distances[is_test].mean()] * 2, slope=1, color="black", linewidth=0.8, label="boundary")
ax.set(xlabel="Distance to the left prototype", ylabel="Distance to the right prototype")
plots.legend_beside(ax)
helpers.show(fig, trials, alt="Trials by their two distances; many lie near the diagonal.")

# %% [markdown]
# Trials above the line are called left. Many are about as far from one prototype as from the other,
# because much of the distance is noise that has nothing to do with the hand. The prototypes are made of
# such trials, so they are noisy too.
#
# ### Reptile
#
# *Reptile* keeps ordinary fine-tuning, and looks for a good place to start it from. It fine-tunes on
# one person for a few steps, the *inner loop*. Then it moves the starting weights part of the way to
# where those steps ended, the *outer step*, and goes on to another person.
#
# ### Exercise 4: the outer step
#
# `outer` is the share of the way to go, between 0 and 1.


# %%
def reptile_step(start, tuned, outer):
    """start, tuned: the weights before and after the inner loop. Gives the next start."""
    ...


exercises.REPTILE_STEP.check(reptile_step)

# %% [markdown]
# In torch, `a.lerp(b, share)` is that step. We keep the weights as one long vector, and let the outer
# step shrink to nothing, so that the last person does not have the last word.

# %%
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from helpers.methods.training import train_steps

network = pretrained.new_module(pretrained.weights_).cpu()
rng, losses = np.random.default_rng(0), []

for outer in np.linspace(1, 0, 15, endpoint=False):
    before = parameters_to_vector(network.parameters()).detach()
    X, y = episode(rng, shots=8)
    losses.append(train_steps(network, X, y, 10, 1e-3, keep_batch_norm=True))  # the inner loop
    after = parameters_to_vector(network.parameters()).detach()
    vector_to_parameters(before.lerp(after, outer), network.parameters())

# %%
losses = np.array(losses)  # (episodes, inner steps)
steps = np.arange(losses.size).reshape(losses.shape)

fig, ax = plt.subplots(figsize=(7.5, 3))
ax.plot(steps.T, losses.T, color="0.5", linewidth=1)
ax.plot(steps[:, 0], losses[:, 0], "o", color="black", markersize=4, label="an episode begins")
ax.set(xlabel="Gradient step", ylabel="Loss on the episode's trials")
plots.legend_beside(ax)
helpers.show(fig, trials, alt="Short loss curves, one an episode; each begins at its own height.")

# %% [markdown]
# Each stroke is a rehearsal of fine-tuning: the loss tends to fall as the network fits one person, and
# begins anew with the next. With an inner loop of one step this would be ordinary training on everyone.
# With several, it favours starting weights from which each person's steps go well. (The jitter is
# *dropout*, which silences a random part of the network at each step.)
#
# ## 4. A fair contest
#
# Meta-learning takes further gradient steps on the other people, so to compare it with lesson 4's
# network alone would flatter it. Our control, `LongerPretraining`, takes just as many, on batches of
# the same size with everyone pooled. All three start from the same checkpoint, also see each person's
# mirror image, and get the same labels from the new person. The control and Reptile then fine-tune for
# the same twenty steps. Prototypes need none.
#
# **Predict:** does rehearsal beat plain practice?

# %%
from helpers.course.meta import LongerPretraining, Prototypical, Reptile

budgets = [0, 1, 5]
controls = {"EEGNet fine-tuned": EEGNetTransfer(), "Pretrained longer": LongerPretraining()}
plain = helpers.evaluate(controls, small, budgets)

# %%
meta = helpers.evaluate(
    {"Reptile": Reptile(), "Prototypical network": Prototypical()}, small, budgets
)
contest = pd.concat([plain, meta])

ax = plots.learning_curve(contest)
helpers.show(ax.figure, contest, alt="Reptile follows the two controls; prototypes start lower.")

# %%
say.result(
    contest,
    say.difference(contest, "Pretrained longer", "EEGNet fine-tuned", 5),
    *(
        say.difference(contest, method, "Pretrained longer", budget)
        for method in ("Reptile", "Prototypical network")
        for budget in (1, 5)
    ),
)

# %% [markdown]
# Neither meta-learner gains on the control by a resolved amount. With one label a class, prototypes do
# worse on average than the network did with none. They throw away the last layer, which already knew
# which side means "left", and must learn that again from two noisy trials.
#
# Is that a finding, or a bug? A method that fails should be shown a case that it ought to win. The
# course's tests build one: simulated people of whom every second shows the effect *the other way
# round*. Pooling them cancels the signal, but an episode holds one person, in whom it is intact. There
# both meta-learners beat the control, at equal steps and labels.
#
# That says what meta-learning is for: tasks that *share features but disagree on the answer*. Aligned
# people mostly agree on what "left" looks like, and pooling already captures that. Our test is also a
# small one, with a handful of tasks, a short rehearsal and one seed. It does not say what a hundred
# people would give.
#
# **Change it:** give all three `meta_steps=600`, or `align=False` so that people differ more. Each
# trains new networks, so allow a minute or two. Decide first what would count as a win.
#
# ## Takeaways
#
# - Uncertainty sampling pays when the boundary is sharp and the pool is large. Random sampling is the
#   baseline to beat, and it varies with its seed.
# - Count the real cost. In a cued BCI that is the trial, and its label is free.
# - Meta-learning rehearses adapting, with people as tasks. Prototypical networks learn features to
#   average; Reptile learns where to start.
# - Give the control the same steps and labels. Before you believe a null result, see the method win a
#   case built for it.
#
# ## Discussion
#
# <details><summary>Can you estimate accuracy on the trials that active learning had labelled?</summary>
#
# No. They were chosen for being hard or odd, so they are no sample of what the decoder will meet. Keep
# a test set that no strategy chose.
#
# </details>
#
# <details><summary>What can a cued BCI choose, if not which trial to label?</summary>
#
# Which class to cue next, for instance the one that the decoder confuses most. And when to stop: end
# the calibration once the decoder is good enough. Both save trials, which is what the person pays in.
#
# </details>
#
# <details><summary>A paper meta-trains on all its people, then reports few-shot accuracy on held-out
# trials of the same people. What is wrong?</summary>
#
# The claim is about new tasks, and no task was new. The network has met each person, and may just
# recognise them. Hold out whole people, also while choosing the settings.
#
# </details>
#
# ## Further reading
#
# - Settles (2010), *Active Learning Literature Survey*, Computer Sciences Technical Report 1648,
#   University of Wisconsin-Madison.
# - Sener and Savarese (2018), *Active Learning for Convolutional Neural Networks: A Core-Set Approach*,
#   on diversity sampling.
# - Snell, Swersky and Zemel (2017), *Prototypical Networks for Few-shot Learning* (arXiv:1703.05175).
# - *On First-Order Meta-Learning Algorithms* (arXiv:1803.02999) introduces Reptile, a cheaper relative
#   of MAML: Finn and colleagues (2017), *Model-Agnostic Meta-Learning for Fast Adaptation of Deep
#   Networks*.
