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
# # Assignment 3. Can you pretrain, align and fine-tune a network yourself?
#
# **About 3 hours, in six steps.** Do lesson 4 first. You need not have used torch.
#
# Lesson 4 called `fit`. Here you write what is behind it, and use it to decode people whom the network
# has never seen. No GPU is needed.
#
# Each step checks itself on small made-up networks, and may call your earlier steps. A cell that shows ⏳
# runs your code on the recordings: run it again once the steps that it names are right. Keep the
# functions' names.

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

# %%
import copy  # noqa: F401 (for your answers)

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch

import helpers
from helpers import plots, say
from helpers.course import diagrams
from helpers.exercises import assignment3 as exercises
from helpers.methods import EEGNet
from helpers.progress import progress

data = helpers.start_lesson(subjects=None)
torch.set_num_threads(1)  # on a network this small, threads only compete
trials = data.grasp()
trials

# %% [markdown]
# ## The network, and the torch that you need
#
# Each trial is rest (0) or an imagined grasp (1). `EEGNet` is braindecode's.

# %%
diagrams.eegnet_layers(*trials.X.shape[1:])

# %% [markdown]
# Ours has half as many filters as the one drawn, and shorter ones, so that it trains in seconds.
#
# - A *tensor* is torch's array. `torch.as_tensor(array)` makes one, and `tensor.numpy()` goes back.
# - `net(X)` gives a *logit* for each trial and class: a score that can be any number.
# - A *loss* is one number that says how wrong the logits are. `loss.item()` gives it as a float.
# - `loss.backward()` *adds* the loss's gradient to each weight's `.grad`.
# - An *optimiser*, such as `torch.optim.Adam(net.parameters(), lr=0.01)`, moves the weights against their
#   gradients at each `.step()`. The *learning rate* `lr` sets how far. `.zero_grad()` clears the gradients.
# - `net.train()` and `net.eval()` switch modes. In training mode, *dropout* silences random features, and
#   *batch normalisation* scales each batch by that batch's own statistics, and keeps a running average of
#   them. In evaluation mode nothing is dropped, and the running average is used.


# %%
def new_network(seed):
    torch.manual_seed(seed)
    _, n_chans, n_times = trials.X.shape
    small = {"F1": 4, "kernel_length": 32, "batch_norm_momentum": 0.1}
    return EEGNet(n_chans, 2, n_times, final_layer_with_constraint=True, **small)


new_network(seed=0)(torch.as_tensor(trials.X[:3]))

# %% [markdown]
# ## Step 1: the loss
#
# The *softmax* turns a trial's logits $z$ into probabilities. The *cross-entropy* is the mean, over $N$
# trials, of minus the logarithm of the probability given to the true class:
#
# $$p_{ik} = \frac{e^{z_{ik}}}{\sum_j e^{z_{ij}}} \qquad
# \ell = -\frac{1}{N} \sum_i \log p_{i y_i}
# = \frac{1}{N} \sum_i \Big(\log \sum_j e^{z_{ij}} - z_{i y_i}\Big)$$
#
# Write it with torch's operations, so that it has a gradient, but without torch's own `cross_entropy`.
# Logits can be large enough for $e^z$ to overflow; `torch.logsumexp` is safe.


# %%
def cross_entropy(logits, y):
    """logits: a tensor (trials, classes). y: a tensor (trials,). Gives a tensor of one number."""
    ...


exercises.CROSS_ENTROPY.check(cross_entropy)

# %% [markdown]
# ## Step 2: the training loop
#
# Train `net` in place, with one `torch.optim.Adam` at the learning rate `lr`. Take one step for each
# *batch*, a list of trial numbers. Give the loss that each batch had before its step. The network may
# arrive in either mode.


# %%
def train(net, X, y, batches, lr):
    """X, y: NumPy arrays. batches: (steps, batch size). Gives a list of floats, one a step."""
    ...


exercises.TRAIN.check(train)

# %% [markdown]
# ## Step 3: predict
#
# A trial's prediction must be the same every time, and must not depend on which trials come with it.
# `with torch.no_grad():` saves the work of preparing gradients.


# %%
def predict(net, X):
    """X: a NumPy array of trials. Gives a NumPy array (trials, classes) of probabilities."""
    ...


exercises.PREDICT.check(predict)

# %% [markdown]
# ## Step 4: align
#
# People differ in how strong their channels are, and in how those are mixed.

# %%
diagrams.recentring()

# %% [markdown]
# *Euclidean alignment* recentres the signals themselves. From $N$ unlabelled trials $U_i$ of one person,
# each of $T$ samples, take the mean covariance $R$. Then whiten any trial $X$ of theirs with it:
#
# $$R = \frac{1}{N T} \sum_i U_i U_i^\top \qquad \tilde X = R^{-1/2} X$$
#
# If $R = V \operatorname{diag}(\lambda) V^\top$, from `np.linalg.eigh`, then
# $R^{-1/2} = V \operatorname{diag}(\lambda^{-1/2}) V^\top$. The network needs `float32`.


# %%
def align(X, unlabelled):
    """Both: NumPy arrays (trials, channels, times). Gives X aligned, as float32."""
    ...


exercises.ALIGN.check(align)

# %% [markdown]
# ### Pretrain
#
# We deal the people into two halves. A network is pretrained on each half, and will be tested on the
# other. Each is trained twice, from the same weights and on the same batches: once on the trials as they
# were recorded, and once with every person aligned. The *seed* decides those weights and batches.

# %%
halves = [trials.subjects[::2], trials.subjects[1::2]]
pretrained = {}  # for each seed that you try, its four networks


def pretrain(subjects, aligned, seed):
    people = [trials.person(subject) for subject in subjects]
    X = np.concatenate([align(one.X, one.X) if aligned else one.X for one in people])
    y = np.concatenate([one.y for one in people])
    net = new_network(seed)
    batches = np.random.default_rng(seed).integers(len(X), size=(250, 32))
    return net, train(net, X, y, batches, lr=0.01)


# %%
seed = 0

if exercises.STEPS.passed(globals(), 2, 4):
    networks, (fig, ax) = {}, plt.subplots()
    for half, aligned in progress([(0, False), (0, True), (1, False), (1, True)], "Pretraining"):
        networks[half, aligned], losses = pretrain(halves[half], aligned, seed)
        look = {"color": "#56B4E9" if aligned else "0.4", "linestyle": ["-", "--"][half]}
        name = f"half {half + 1}, {'aligned' if aligned else 'as recorded'}"
        ax.plot(pd.Series(losses).rolling(20).mean(), label=name, **look)
    pretrained[seed] = networks
    ax.axhline(np.log(2), color="0.6", linewidth=0.8, label="guessing")
    ax.set(xlabel="Step", ylabel="Training loss, mean of 20 steps")
    plots.legend_beside(ax)
    helpers.show(fig, trials, alt="The training loss of four networks, step by step.")

# %% [markdown]
# ## Step 5: fine-tune
#
# A new person's few labels cannot train a whole network, but they can adjust its last layer,
# `net.final_layer`. Tune a `copy.deepcopy(net)`, because the next person needs the network as it was.
# Take `steps` steps of Adam, each on all of `X`. Everything before the last layer must stay as it is, and
# that includes batch normalisation's running averages: so work in evaluation mode.


# %%
def fine_tune(net, X, y, steps, lr):
    """X, y: NumPy arrays. Gives a copy of net in which only final_layer has changed."""
    ...


exercises.FINE_TUNE.check(fine_tune)

# %% [markdown]
# ## Step 6: a new person, from start to end
#
# You have a network that was pretrained on aligned people, and a new person's labelled *calibration*
# trials. Align, fine-tune for 20 steps at a learning rate of 0.003, and predict their later trials. Think
# about which trials the alignment may learn from.


# %%
def decode_new_person(net, X_calibration, y_calibration, X_test):
    """Gives a NumPy array (test trials, classes) of probabilities."""
    ...


exercises.DECODE_NEW_PERSON.check(decode_new_person)

# %% [markdown]
# ## The result
#
# Each person's first run is their calibration, and their other runs are the test. Two comparisons are
# planned: what alignment adds, and what fine-tuning adds to that. The pretraining cell must have run.
#
# The two halves lend each other their trials, so their scores are not independent. `borrows` tells
# `person_scores` that, and it widens the intervals as it does for `evaluate`. It also averages each
# person over your seeds. Each dot will be a person, and each diamond their mean, on its 95% interval.
# One person who guesses would score within the grey band.
#
# **Predict:** which adds more, the unlabelled trials or their labels?


# %%
def score_person(subject, seed):
    one = trials.person(subject)
    first = one.metadata["run"] == one.metadata["run"].min()
    known, test = one[first], one[~first]
    networks, others = pretrained[seed], 1 if subject in halves[0] else 0
    probabilities = {
        "As recorded": predict(networks[others, False], test.X),
        "Aligned": predict(networks[others, True], align(test.X, known.X)),
        "Aligned, fine-tuned": decode_new_person(networks[others, True], known.X, known.y, test.X),
    }
    facts = {"subject": subject, "seed": seed, "budget": "all", "split": 0, "n_test": len(test)}
    return [
        {"method": name, "accuracy": np.mean(p.argmax(axis=1) == test.y), "borrows": True, **facts}
        for name, p in probabilities.items()
    ]


# %%
if exercises.STEPS.passed(globals(), 2, 3, 4, 6):
    tests = [(subject, seed) for seed in pretrained for subject in trials.subjects]
    results = pd.DataFrame(row for test in progress(tests, "People") for row in score_person(*test))
    scores = {name: helpers.person_scores(results, name) for name in results["method"].unique()}

    ax = plots.rows(scores)
    ax.set_xlabel("Accuracy")
    helpers.show(
        ax.figure, trials, alt="Each new person's accuracy: as recorded, aligned, and fine-tuned."
    )
    plain, whitened, tuned = scores.values()
    say.result(
        trials,
        say.score("Aligned and fine-tuned", tuned),
        say.gap("Aligned", whitened, "as recorded", plain),
        say.gap("Fine-tuned", tuned, "aligned alone", whitened),
        f"Seeds so far: {len(pretrained)}. The intervals are over people, for these networks. They "
        "leave out the luck of pretraining, which only more seeds can show: see question 1.",
    )
    print(results.pivot_table("accuracy", "seed", "method", sort=False).round(3))

# %% [markdown]
# ## In your own words
#
# Edit this cell, and answer each in a few sentences.
#
# 1. Copy the pretraining cell twice, with `seed = 1` and `seed = 2`, and run the result again. It now
#    averages three seeds, and lists each. Which of the two gains is larger than the seeds' spread?
# 2. Five people share each pretrained network. Suppose that one half happened to be poor lenders. Whose
#    scores would fall, and would more seeds reveal it?
# 3. Suppose that `predict` left the network in training mode. Name two things that would go wrong, one
#    of which is a leak.
#
# To hand this in, restart the kernel, run all cells, save, and send this file. The last definition of
# each function is the one that is marked, so give any experiment another name.
