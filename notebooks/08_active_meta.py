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
# # 8. Which trial should be labelled next, and can a model learn to adapt?
#
# **150 minutes.** You need lessons 1 and 4. Parts 3 and 4 use a little torch.
#
# So far we took the first labels that came, and hoped that a network would make good use of them.
# Both steps can be made deliberate. *Active learning* chooses which trials get a label.
# *Meta-learning* trains a network for the very purpose of learning from few. We watch each win where its
# assumption holds, turn a dial until the assumption breaks, and then try it on real people. The toys and
# the task on digits were adjusted until the method won, so they are no evidence that it will.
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
    wanted = ["few-labels[networks,moabb] @ " + max(wheels, default=address)]
    wanted += [f"{name}=={importlib.metadata.version(name)}" for name in ("numpy", "torch")]
    pip = subprocess.run([sys.executable, "-m", "pip", "install", *wanted], capture_output=True)
    assert pip.returncode == 0, pip.stderr.decode()

# %% [markdown]
# ## Part 1: When does choosing labels pay? (55 minutes)
#
# Pretend that a new person's trials are recorded but not labelled. They are the *pool*. An *oracle*,
# such as an expert, will tell us the label of any trial, at a price. Each request is a *query*.
#
# Here is one person's pool of imagined grasps and rests, as seen by a decoder *borrowed* from the other
# people and recentred on the pool, as in lesson 4.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import helpers
from helpers import say
from helpers.course import diagrams, paired, seeds
from helpers.exercises import lesson08 as exercises

data = helpers.start_lesson(subjects=None)
grasp = data.grasp()
grasp

# %%
first = grasp.subjects[0]
person, others = grasp.person(first), grasp[grasp.metadata["subject"] != first]
decoder = helpers.BorrowedTangentSpace().pretrain(others)
decoder.fit(person.X[:0], person.y[:0], unlabelled=person.X)

fig, ax = plt.subplots(figsize=(7.5, 2.8))
ax.plot(np.sort(decoder.predict_proba(person.X)[:, 1]), "o", color="0.3", markersize=3)
ax.axhline(0.5, color="0.6", linestyle=":")
ax.set(xlabel=f"Person {first}'s trials, sorted", ylabel='Probability of "grasp"', ylim=(0, 1))
helpers.show(fig, grasp, alt="One person's probabilities, sorted from low to high.")

# %% [markdown]
# **Predict:** you may ask about one of these trials. Which?
#
# There are three classic answers.
#
# - **Random sampling** takes any. It is the baseline, and its labels are a fair sample.
# - **Uncertainty sampling** takes the trial nearest the dotted line. Why pay to hear what you know?
# - **Diversity sampling** takes the trial least like those already labelled. It needs no decoder.
#
# With $A$ the trials already asked about, the last two choose
#
# $$\arg\min_{i \notin A} \; \max_k \, p(k \mid x_i) \qquad \text{and} \qquad
# \arg\max_i \; \min_{j \in A} \, \lVert x_i - x_j \rVert.$$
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
# `ActiveLearner` has all three strategies. It is a *wrapper*: it chooses the labels, and leaves the decoding
# to a decoder of yours. Here it starts from one label a class, on a toy with two features.

# %%
from sklearn.linear_model import LogisticRegression

STRATEGIES = ["random", "uncertainty", "diversity"]
points, slips = np.split(np.random.default_rng(0).standard_normal((300, 3)), [2], axis=1)
given = np.array([[-1.5, 1.0], [1.5, -1.0]])


def ask_toy(strategy, queries, blur):
    truth = (points @ [1, 0.5] + blur * slips[:, 0] > 0).astype(int)
    learner = helpers.ActiveLearner(LogisticRegression(C=100), strategy, batch_size=1)
    return learner.fit(given, [0, 1], points, oracle=truth.item, n_queries=queries), truth


# %%
from sklearn.inspection import DecisionBoundaryDisplay

class_colours = np.array(list(helpers.colours(grasp.classes).values()))
line = {"plot_method": "contour", "levels": [0], "colors": "black", "linewidths": 1}


def draw_queries(queries, blur):
    fig, axes = plt.subplots(1, 3, sharex=True, sharey=True, figsize=(8.5, 3.2))
    for ax, strategy in zip(axes, STRATEGIES, strict=True):
        learner, truth = ask_toy(strategy, queries, blur)
        DecisionBoundaryDisplay.from_estimator(learner.decoder_, points, ax=ax, **line)
        ax.scatter(*points.T, c=class_colours[truth], s=8, alpha=0.25, linewidth=0)
        ax.scatter(*points[learner.asked_].T, c=class_colours[learner.answers_], s=45, ec="white")
        ax.scatter(*given.T, c=class_colours, marker="*", s=200, ec="white")
        ax.set(title=f"{strategy}: {learner.score(points, truth):.0%} right", xlabel="Feature 1")
    axes[0].set_ylabel("Feature 2")
    return fig


# %%
alt = "Random queries scatter, uncertain ones line the boundary, and diverse ones ring the pool."
sliders = {"queries": range(1, 21), "blur": [0, 0.5, 1, 2]}
helpers.explore(draw_queries, "simulated", alt, start={"queries": 10}, **sliders)

# %% [markdown]
# Stars are the first two labels, large dots the queries, and the line is the decoder's boundary.
#
# **Change it:** step through the queries from the first. Uncertainty sampling closes in on the boundary.
# Diversity sampling heads for the edges, which in a recording is also where blinks and loose electrodes put a
# trial. Then turn up the blur, and watch the answers that uncertainty sampling buys.
#
# ### Cheap data, dear labels
#
# One pool is an anecdote. For many pools we take scikit-learn's small pictures of handwritten digits,
# with a dial that adds noise to every pixel. The task is to find the eights. They are one picture in ten,
# which favours choosing, since random queries meet few of them. The loop is short: fit, choose, ask, and
# again. It starts from one label a class, and asks forty queries, five between fits.

# %%
from sklearn.datasets import load_digits
from sklearn.metrics import balanced_accuracy_score

images, values = load_digits(return_X_y=True)


def learn_digits(seed, noise, choose):
    rng = np.random.default_rng(seed)
    X, y = images / 16 + rng.normal(0, noise, images.shape), values == 8
    pool, test = np.split(rng.permutation(len(X)), [1200])
    asked = np.array([pool[y[pool]][0], pool[~y[pool]][0]])
    waiting = pool[~np.isin(pool, asked)]
    model = LogisticRegression(class_weight="balanced").fit(X[asked], y[asked])
    for _ in range(8):
        if choose:  # otherwise they wait in random order
            waiting = waiting[model.predict_proba(X[waiting]).max(axis=1).argsort()]
        asked, waiting = np.append(asked, waiting[:5]), waiting[5:]
        model.fit(X[asked], y[asked])
    return balanced_accuracy_score(y[test], model.predict(X[test]))


# %% [markdown]
# Each draw of the pool gives a *paired difference*. A comparison ends as a gain or a loss if its interval
# excludes zero, as "the same" if the interval lies inside the shaded margin, and otherwise as "not resolved".

# %%
rows = []
for noise in (0, 0.25, 0.5):
    chosen, drawn = (
        pd.Series([learn_digits(s, noise, c) for s in range(15)]) for c in (True, False)
    )
    rows.append((f"Uncertainty, noise {noise}", chosen, "random", drawn))
on_digits = paired.report("scikit-learn's handwritten digits", *rows, of="draws")

# %% [markdown]
# On clean digits, choosing pays. In heavy noise it does not. A decoder can be unsure of a trial because
# it has not learned enough, or because the trial holds no answer. Uncertainty sampling assumes the
# first, and where the second is true it buys coin flips.
#
# **Stopping point.** You have three ways to choose, and the assumption behind the commonest. To resume,
# choose Run All Above.
#
# ## Part 2: Does it pay in EEG? (25 minutes)
#
# `helpers.evaluate` can play the oracle. It holds out each run in turn, and hands `ActiveLearner` the other
# three with no labels and out of order. At ten labels a class it answers twenty queries, whichever classes
# they turn out to be.
#
# We wrap two decoders. The *cold* one knows only the person's own labels, and the *borrowed* one starts from
# other people's. Both have the same recentred features. Each strategy meets random sampling *around the same
# decoder*, and since that depends on the dice, we take its mean over three seeds.
#
# **Predict:** which matters more, how you choose or where you start?


# %%
def scores(method, budget, trials=grasp, n_seeds=1, **options):
    """Each person's balanced accuracy, as a mean over seeds."""
    results = seeds.evaluate({"method": method}, trials, [budget], seeds=n_seeds, **options)
    return helpers.person_scores(results, "method", budget)


starts = {
    "cold": helpers.BorrowedTangentSpace(borrowing=False),
    "borrowed": helpers.BorrowedTangentSpace(),
}
at_random = {s: scores(helpers.ActiveLearner(starts[s], "random"), 10, n_seeds=3) for s in starts}

# %%
picked = {
    (strategy, start): scores(helpers.ActiveLearner(starts[start], strategy), 10)
    for strategy in ("uncertainty", "diversity")
    for start in starts
}
rows = [(f"{how.title()}, {s}", own, "random", at_random[s]) for (how, s), own in picked.items()]
*choosing, borrowing = paired.report(
    grasp, *rows, ("Borrowed tangent space", at_random["borrowed"], "cold", at_random["cold"])
)
data.remark("From either start, neither strategy gains more than a few points on random sampling.")

# %% [markdown]
# ### The catch
#
# We have been pretending. In a cued BCI the screen says "grasp" and *then* the trial is recorded, so
# every trial comes with its label. What costs is the recording, and to choose from a pool you must
# record all of it first. `evaluate` keeps that bill. Here is one person's, beside the bill for simply
# using every label in the pool.

# %%
borrowed = starts["borrowed"]
twenty = helpers.evaluate(
    {"Chosen": helpers.ActiveLearner(borrowed)}, grasp, [10], subjects=[first]
)
every = helpers.evaluate({"Every label": borrowed}, grasp)

bill = pd.concat([twenty, every[every["subject"] == first]]).groupby("method", sort=False)
bill = bill[["n_labelled", "n_unlabelled", "minutes"]].mean().round(1)
bill

# %%
every_label = helpers.person_scores(every, "Every label")
[thrown_away] = paired.report(
    grasp, ("Twenty chosen labels", picked["uncertainty", "borrowed"], "every label", every_label)
)

# %% [markdown]
# The minutes are the same. In a cued BCI, active learning saves the person nothing, and throws away labels
# that were free.
#
# ### Thousands of trials, and a rare class
#
# Choosing has its best chance where *recording is cheap and labelling is dear*. A night of sleep or a
# week of monitoring for seizures records itself, and then an expert must read it. Such pools are large,
# and what matters in them is rare, so random queries mostly return the common class.
#
# The *P300* is a wave that follows a rare picture in a stream of common ones. Its labels are free too,
# but its pool has that shape. The decoder reads the waveform itself. We score it by *AUC*, the chance
# that it ranks a rare *target* above a common trial, for which guessing gives one half.

# %%
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

p300 = data.p300()
reader = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, class_weight="balanced"))


def ask_p300(pool, test, strategy, seed):
    X, y = p300.X[..., ::6].reshape(len(p300), -1), p300.y  # the filter left nothing faster
    learner = helpers.ActiveLearner(reader, strategy, batch_size=10, random_state=seed)
    learner.fit([], [], X[pool], oracle=y[pool].item, n_queries=100)
    auc = roc_auc_score(y[test], learner.decision_function(X[test]))
    return {"strategy": strategy, "AUC": auc, "targets": learner.answers_.sum()}


# %% [markdown]
# Each run is held out in turn, and the rest of its day is the pool. These recordings are of **one
# person**, so the unit here is the run. The intervals say nothing about other people, and runs of one
# day share most of their pool, so they are less independent than people are.
#
# **Predict:** in a hundred queries, will uncertainty sampling find more targets? Will it decode better?

# %%
if p300 is not None:
    day, run = p300.groups("session"), p300.groups()
    table = pd.DataFrame(
        ask_p300((day == day[run == r][0]) & (run != r), run == r, strategy, seed) | {"run": r}
        for r in np.unique(run)
        for strategy in ("uncertainty", "random")
        for seed in range(3)
    )
    unsure, blind = (
        table.groupby(["strategy", "run"]).mean().loc[s] for s in ("uncertainty", "random")
    )
    [ranked] = paired.report(
        p300, ("Uncertainty", unsure["AUC"], "random", blind["AUC"]), of="runs"
    )
    found = helpers.paired_difference(unsure["targets"], blind["targets"])
    say.result(
        p300,
        say.score("Random sampling", blind["AUC"], of="runs"),
        f"Random queries found {blind['targets'].mean():.0f} targets in a hundred. Uncertainty "
        f"against random: {say.interval(found, 'targets', '+.1f', of='runs')}.",
    )
    data.remark("For this person, uncertainty sampling finds more targets, and decodes better.")

# %% [markdown]
# **In practice:** in a cued BCI, keep every label. Where labels do cost something and one class is rare, try
# uncertainty sampling. Make any strategy beat random sampling on data whose labels you already have.
#
# **Stopping point.** You can compare ways of choosing, and count what they cost. To resume, choose Run
# All Above.
#
# ## Part 3: Can a network learn to adapt? (50 minutes)
#
# Lesson 4 pretrained EEGNet on the other people pooled, and then fine-tuned it on the new one. The
# pretraining knew nothing of the fine-tuning to come. Meta-learning rehearses it. Each of the other
# people is a *task*, and each rehearsal on a few trials of one task is an *episode*. Its *support set*
# stands for the new person's labels, and its *query set* for their test trials. (These queries involve
# no oracle.)

# %%
diagrams.episode()

# %% [markdown]
# We begin with toy people. The class moves a trial along the first of twenty features, and the rest is
# noise. But a share of the people are *contrary*: in them it moves the other way. That share is our
# dial. The network squeezes the twenty features into two, and its last layer reads those.

# %%
import copy

import torch
from torch.nn.functional import cross_entropy


def toy_person(n_trials, contrary):
    X, y = torch.randn(n_trials, 20), torch.arange(n_trials) % 2
    X[:, 0] += 1.2 * (2 * y - 1) * (-1 if torch.rand(1) < contrary else 1)
    return X, y


def descend(network, loss):
    """One step of gradient descent."""
    network.zero_grad()
    loss.backward()
    torch.optim.SGD(network.parameters(), lr=0.1).step()


def fine_tune(network, X, y):
    for _ in range(5):
        descend(network, cross_entropy(network(X), y))
    return network


# %% [markdown]
# The control is plain pretraining, on batches that pool several people. Every method gets the same number of
# steps, on batches of sixteen trials.


# %%
def pooled(network, contrary, steps=200):
    for _ in range(steps):
        X, y = map(torch.cat, zip(*[toy_person(4, contrary) for _ in range(4)], strict=True))
        descend(network, cross_entropy(network(X), y))


# %% [markdown]
# ### Prototypical networks
#
# A *prototypical network* has no last layer to train. It turns the support set into features $f(x)$,
# and takes each class's mean as its *prototype* $c_k$. A query belongs to the nearest prototype:
#
# $$c_k = \frac{1}{|S_k|} \sum_{x \in S_k} f(x), \qquad
# p(k \mid x) = \frac{\exp(-\lVert f(x) - c_k \rVert^2)}{\sum_j \exp(-\lVert f(x) - c_j \rVert^2)}.$$
#
# ### Exercise 3: the nearest prototype
#
# The arguments are torch tensors. The labels run 0, 1, ... and each class has at least one trial.


# %%
def nearest_prototype(support, labels, queries):
    """support: (trials, features). labels: (trials,). queries: (n, features). Gives n labels."""
    ...


exercises.NEAREST_PROTOTYPE.check(nearest_prototype)

# %% [markdown]
# The learning is all in the features. The loss is the cross-entropy, $-\log p(y \mid x)$, of an episode's
# queries. So each step draws a query towards its own class's prototype, and away from the other.


# %%
def prototype_logits(network, support, y, queries):
    features = network[0]  # the last layer plays no part
    prototypes = torch.stack([features(support[y == k]).mean(0) for k in (0, 1)])
    return -(torch.cdist(features(queries), prototypes) ** 2)


def prototypical(network, contrary, steps=200):
    for _ in range(steps):
        X, y = toy_person(16, contrary)
        descend(network, cross_entropy(prototype_logits(network, X[:8], y[:8], X[8:]), y[8:]))


# %% [markdown]
# ### Reptile
#
# *Reptile* keeps ordinary fine-tuning, and looks for a good place to start it from. It fine-tunes the
# weights $\theta$ on one person for a few steps, the *inner loop*, which ends at $\theta'$. Then it
# moves the starting weights a share $\beta$ of the way there, the *outer step*, and goes on to another
# person:
#
# $$\theta \leftarrow \theta + \beta \, (\theta' - \theta).$$
#
# <details><summary>How does that differ from training on everyone?</summary>
#
# With one inner step of size $\eta$ it does not: $\theta' - \theta = -\eta g$, where $g$ is the
# person's gradient. A second step takes its gradient at the moved weights, where it is about $g - \eta
# H g$, with $H$ the curvature of that person's loss. And $Hg$ is the gradient of $\frac12 \lVert g
# \rVert^2$. So the two steps together lower the loss, and also lean towards weights at which each
# person's own gradient is large, so that fine-tuning is quick. Reptile needs no query set for this.
# MAML, its dearer relative, differentiates the query's loss through the inner loop.
#
# </details>
#
# ### Exercise 4: the outer step
#
# A torch network's weights come as a dictionary of tensors, its `state_dict()`. Give a new one.


# %%
def reptile_step(start, tuned, outer):
    """start, tuned: the weights before and after the inner loop. outer: the share to go."""
    ...


exercises.REPTILE_STEP.check(reptile_step)

# %% [markdown]
# Here we keep the weights as one long vector, where `a.lerp(b, share)` is that step. It shrinks to
# nothing, so that the last person does not have the last word.

# %%
from torch.nn.utils import parameters_to_vector, vector_to_parameters


def reptile(network, contrary, steps=200):
    for outer in np.linspace(1, 0, steps // 5, endpoint=False):
        before = parameters_to_vector(network.parameters()).detach()
        fine_tune(network, *toy_person(16, contrary))
        after = parameters_to_vector(network.parameters()).detach()
        vector_to_parameters(before.lerp(after, outer), network.parameters())


# %% [markdown]
# After training, each network meets new toy people, who give three labels a class.
#
# **Predict:** half the people are contrary. What can pooling learn?


# %%
def toy_score(train, contrary, seed):
    torch.manual_seed(seed)
    newcomers = [toy_person(106, contrary) for _ in range(10)]  # the same for every method
    network = torch.nn.Sequential(torch.nn.Linear(20, 2), torch.nn.Linear(2, 2))
    train(network, contrary)
    right = []
    for X, y in newcomers:
        if train is prototypical:
            logits = prototype_logits(network, X[:6], y[:6], X[6:])
        else:
            logits = fine_tune(copy.deepcopy(network), X[:6], y[:6])(X[6:])
        right.append(logits.argmax(1) == y[6:])
    return torch.cat(right).double().mean().item()


# %%
trainers, rows = {"Reptile": reptile, "Prototypical network": prototypical}, []
for contrary in (0.5, 0):
    control = pd.Series([toy_score(pooled, contrary, seed) for seed in range(6)])
    for name, train in trainers.items():
        own = pd.Series([toy_score(train, contrary, seed) for seed in range(6)])
        rows.append((f"{name}, {contrary:.0%} contrary", own, "pooling", control))
on_toys = paired.report("simulated", *rows, of="seeds")

# %% [markdown]
# Where half the people are contrary, both meta-learners beat pooling. Pooling cancels the signal, but
# an episode holds one person, in whom it is intact. Where everyone agrees, neither gains, and
# prototypes lose. So meta-learning pays where tasks *share their features and disagree on the answer*. Are
# people like that?
#
# **Stopping point.** You have written both meta-learners, and seen where they win. To resume, choose
# Run All Above.
#
# ## Part 4: Does it pay on people? (20 minutes)
#
# We return to the grasp and lesson 4's EEGNet. With `people_folds=5`, each fifth of the people borrows
# from the rest. A network's score depends on its random seed, so we compare means over three. The next
# two cells pretrain the networks, unless they are in your cache.

# %%
from helpers.course import meta
from helpers.methods import EEGNetTransfer, shrink

small = shrink(grasp)  # a lower sampling rate, as in lesson 4
one_seed = scores(EEGNetTransfer("zero-shot"), 0, small, people_folds=5)

# %%
zero_shot = scores(EEGNetTransfer("zero-shot"), 0, small, n_seeds=3, people_folds=5)
say.result(
    grasp, say.score("Before any label, one seed", one_seed), say.score("Three seeds", zero_shot)
)

# %% [markdown]
# Meta-learning takes further steps on the other people, so to compare it with that network would
# flatter it. Our control, `LongerPretraining`, takes just as many, on batches of the same size with
# everyone pooled. All three start from the same weights, and get the same five labels a class. The
# control and Reptile then fine-tune for the same number of steps. Prototypes need none.
#
# **Predict:** does rehearsal beat plain practice?

# %%
from functools import cache


@cache
def contest(method, budget):
    return scores(method(), budget, small, n_seeds=3, people_folds=5)


say.result(grasp, say.score("Pretrained longer", contest(meta.LongerPretraining, 5)))

# %%
say.result(grasp, say.score("Reptile", contest(meta.Reptile, 5)))

# %%
budget = 5

learners = {"Reptile": meta.Reptile, "Prototypical network": meta.Prototypical}
longer = contest(meta.LongerPretraining, budget)
rows = [
    (name, contest(how, budget), "longer pretraining", longer) for name, how in learners.items()
]
rehearsed, prototyped = paired.report(grasp, *rows)
if budget == 5:
    data.remark(
        "Reptile does as well as the control, and no better. Prototypes score somewhat lower."
    )

# %% [markdown]
# A borrowed network beats chance with no label at all, so aligned people largely agree on what a grasp
# looks like. That is like the toy in which nobody is contrary, where pooling is enough. Prototypes pay
# a further price: they throw away the last layer, which knew that answer, and must learn it again from
# a few noisy trials.
#
# **Change it:** set `budget` to 1, which changes the control too. Which method suffers, and why?
#
# **In practice:** pretrain on everyone and fine-tune. Turn to meta-learning when your tasks differ in
# their answers, as when each person chooses their own mental commands. Our test is a small one, with a
# handful of tasks and a short rehearsal, and does not say what a hundred people would give.
#
# ## Takeaways
#
# - Uncertainty sampling pays where a decoder's doubt can be cured by labels. Random sampling around
#   the same decoder is the baseline to beat.
# - Count the real cost. In a cued BCI that is the trial, and its label is free.
# - Meta-learning rehearses adapting, with people as tasks. Prototypical networks learn features to
#   average; Reptile learns where to start.
# - Give the control the same steps and labels. Before you believe that a method does not help, see
#   it win a case built for it.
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
# ## Quiz

# %%
exercises.QUIZ

# %% [markdown]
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
