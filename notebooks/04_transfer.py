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
# # 4. What can we borrow from other people's recordings?
#
# **190 minutes.** You need lesson 1, and from part 4 on a rough idea of how a neural network is
# trained. No GPU.
#
# A new user has given us a handful of labels, and we hold hundreds from other people. *Transfer
# learning* uses the many to make up for the few. We let every person be the *newcomer* in turn, and
# call the people whose trials they borrow the *lenders*.
#
# After this lesson you can:
#
# - recentre people, and treat the lenders' decoder as a prior that labels update;
# - measure what borrowing is worth in points, in labels and in minutes;
# - borrow from another laboratory, and check what it is that transfers;
# - pretrain and fine-tune a network, with this course's tools or with braindecode alone.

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
# ## Part 1: When does borrowing work? (50 minutes)
#
# We use two datasets. In the **fists**, people imagine clenching the left or the right hand. In the
# **grasp**, other people, in another laboratory, imagine a grasp of the right hand or rest. The grasp
# has fewer people but many more trials of each, so it measures each person more precisely.
#
# `shrink` keeps the fists' channels over the motor cortex, and all of the grasp's few. It also lowers
# the sampling rate to 80 Hz, which is enough for 8-32 Hz.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

import helpers
from helpers import person_scores, plots, say
from helpers.course import diagrams, seeds
from helpers.exercises import lesson04 as exercises
from helpers.methods import align_people, shrink

data = helpers.start_lesson(subjects=range(1, 21), written_for=range(1, 21))
grasp = shrink(data.grasp(band=(8, 32), window=(0.5, 3.5)))
around_cue = data.load(band=(8, 32), window=(-3.5, 3.5))
fists = shrink(around_cue.crop(0, 3))
right_hand = around_cue.pick(grasp.ch_names)[around_cue.y == 1]  # kept for part 3
del around_cue
datasets = {"Grasp": grasp, "Fists": fists}
print(grasp, fists, sep="\n")

# %% [markdown]
# ### Recentring
#
# Skulls, caps and resting rhythms differ, so each person's trials lie in a place of their own. A line
# that divides one person's classes can miss another person altogether.

# %%
diagrams.recentring(between="person")

# %% [markdown]
# A person's *centre* $\bar C$ is the mean covariance of their trials. *Recentring* moves it to the
# identity, by multiplying each covariance $C_i$, or each trial's signals $X_i$, by one matrix:
#
# $$\bar C = \frac{1}{n} \sum_{i=1}^{n} C_i, \qquad
# \tilde C_i = \bar C^{-1/2} \, C_i \, \bar C^{-1/2}, \qquad \tilde X_i = \bar C^{-1/2} X_i$$
#
# On signals it is known as *Euclidean alignment*. It needs some of the person's trials, but no labels.
# pyRiemann's `tangent_space(covs, centre)` takes this very step before its logarithm, so we only have
# to give it each person's own centre.

# %%
from pyriemann.tangentspace import tangent_space

covs = helpers.covariances(grasp.X)
person = grasp.metadata["subject"].astype(str).rename("Person")

vectors = {"One centre for everyone": tangent_space(covs, covs.mean(axis=0))}
vectors["Each at their own centre"] = np.vstack(
    [tangent_space(covs[person == p], covs[person == p].mean(axis=0)) for p in person.unique()]
)

# %% [markdown]
# We draw the grasp's trials on their two *principal components*, the directions in which they differ
# most.
#
# **Predict:** with one centre for everyone, will the trials cluster by class or by person?

# %%
from sklearn.decomposition import PCA

fig, axes = plt.subplots(1, 2, sharex=True, sharey=True)
for ax, (title, points) in zip(axes, vectors.items(), strict=True):
    x, y = PCA(2, random_state=0).fit_transform(points).T
    sns.scatterplot(x=x, y=y, hue=person, style=person, palette="colorblind", s=14, ax=ax)
    ax.set(title=title, xlabel="Component 1", ylabel="Component 2")
axes[0].get_legend().remove()
sns.move_legend(axes[1], "upper left", bbox_to_anchor=(1, 1))
helpers.show(fig, grasp, alt="Trials cluster by person; after recentring the people overlap.")

# %% [markdown]
# Who the person is matters far more than what they imagine. Recentring removes most of that
# difference.
#
# ### Exercise 1: align a newcomer
#
# Give the test trials `X`, aligned. The centre must come from the `pool` alone: the trials that the
# person gave before the test. pyRiemann's `invsqrtm` gives an inverse square root.

# %%
from pyriemann.geometry.base import invsqrtm


def align(X, pool):
    """X, pool: one person's signals, (trials, channels, times). Gives the shape of X."""
    ...


exercises.ALIGN.check(align)

# %% [markdown]
# ### The lenders give a prior
#
# Take a linear decoder, which answers by the sign of $w^\top v$ for a tangent vector $v$. Write the
# labels as $t = \pm 1$. A *prior* is what we believe before we see the newcomer's labels: here, that
# their weights lie near the lenders' weights $w_0$. So we look for
#
# $$w = \arg\min_w \; \sum_i (t_i - w^\top v_i)^2 + \lambda \, \lVert w - w_0 \rVert^2$$
#
# With no labels, $w = w_0$. Each label adds a term to the sum, so the prior counts for less and less.
# With $w_0 = 0$ nothing is borrowed, and this is ordinary *ridge regression*.
#
# <details><summary>Why the code below solves it</summary>
#
# Put $w = w_0 + d$. The loss becomes $\sum_i (r_i - d^\top v_i)^2 + \lambda \lVert d \rVert^2$, where
# $r_i = t_i - w_0^\top v_i$ is the prior's error on trial $i$. That is a ridge regression of those
# errors, so $d = (V^\top V + \lambda I)^{-1} V^\top r$, with the vectors as the rows of $V$.
#
# </details>

# %%
from sklearn.linear_model import Ridge


def update(prior, V, y, strength=10):
    if len(y) == 0:
        return prior
    errors = (2 * y - 1) - V @ prior
    return prior + Ridge(strength, fit_intercept=False).fit(V, errors).coef_


# %% [markdown]
# The assumption is that, once recentred, **people's classes differ in the same direction**. We first
# try it where that is true by construction: on simulated people, who all weaken the same rhythms, most
# of them strongly. Each one's prior is fitted to the other nine.

# %%
toy = helpers.simulate(10, effect=2, trials_per_run=40, channels="motor")
toy_covs = helpers.covariances(toy.X).reshape(10, 120, 21, 21)  # people, trials, channels twice
toy_y = toy.y.reshape(10, 120)
del toy
toy_vectors = np.array([tangent_space(own, own.mean(axis=0)) for own in toy_covs])

blank = np.zeros(toy_vectors.shape[-1])
priors = [
    update(blank, np.vstack(np.delete(toy_vectors, k, 0)), np.delete(toy_y, k, 0).ravel())
    for k in range(10)
]

# %% [markdown]
# To break the assumption, we plug some of the newcomer's electrodes into each other's sockets. Their
# first 80 trials are the pool, and the last 40 the test.


# %%
def toy_scores(misplaced):
    rows = []
    for k, (own, y) in enumerate(zip(toy_covs, toy_y, strict=True)):
        order, moved = np.arange(21), np.random.default_rng(k).permutation(21)[:misplaced]
        order[moved] = np.roll(moved, 1)
        own = own[:, order][:, :, order]
        V = tangent_space(own, own[:80].mean(axis=0))
        for name, prior in {"Borrowed tangent space": priors[k], "Tangent space": blank}.items():
            for budget in [0, 1, 2, 5, 10, 20, 40]:  # the cues come in pairs, one of each class
                w = update(prior, V[: 2 * budget], y[: 2 * budget])
                rows.append([name, k, budget, np.mean((V[80:] @ w > 0) == y[80:]), 40])
    return pd.DataFrame(rows, columns=["method", "subject", "budget", "accuracy", "n_test"])


# %%
def draw_toy(misplaced):
    ax = plots.learning_curve(
        toy_scores(misplaced).query("budget > 0 or method != 'Tangent space'")
    )
    ax.set(title=f"{misplaced} of the newcomer's 21 electrodes misplaced", ylim=(0.2, 1.02))
    return ax.figure


alt = "Two learning curves. With no electrode misplaced, the borrowed one starts far higher."
helpers.explore(draw_toy, "simulated", alt, misplaced=[0, 4, 8, 12, 16, 21])

# %% [markdown]
# With every electrode in place, the borrowed decoder is far ahead while labels are few.
#
# **Change it:** move the slider. As the prior gets worse, labels have more to mend, and the borrowed
# curve begins to climb. With every electrode misplaced, the prior is no better than a guess, and even
# holds the labels back. Harm from borrowing is called *negative transfer*. The decoder that borrows
# nothing does not notice the dial at all. Recentring cannot help here: it moves a person's centre, but
# does not turn their classes to face the right way.
#
# **Stopping point.** You have built a borrowed decoder, and broken it. To resume, Run All Above.
#
# ## Part 2: What does each ingredient add? (45 minutes)
#
# `helpers.BorrowedTangentSpace` is the same idea, except that the newcomer's labels also decide
# $\lambda$ and how far to trust $w_0$. It has one more ingredient. Swap the hemispheres of a left-hand
# trial and it looks like a right-hand one, so each lender can lend their *mirror* image too. The
# mirror does not apply to the grasp, whose classes have no sides.
#
# ### Exercise 2: the mirror
#
# Give the mirrored trials and their labels. `partner` is a dictionary such as
# `{"C3": "C4", "C4": "C3"}`; channels on the midline, such as Cz, are not in it.


# %%
def mirror(X, y, ch_names, partner):
    """X: (trials, channels, times). y: 0 for left, 1 for right. Gives a new X and a new y."""
    ...


exercises.MIRROR.check(mirror)

# %% [markdown]
# ### The real people
#
# `helpers.evaluate` holds out each run of the newcomer in turn. Their other runs give the centre and
# the labels. The baseline, "Tangent space", has the same features and the same centre, and only
# lacks the lenders. Accuracy is *balanced*: the mean of the two classes' own accuracies.
#
# > **Whom this was developed on.** The settings of this recipe, and of the network in part 4, were
# > chosen on simulations, on people 1 to 10 of the fists and on the first five people of the grasp.
# > Their scores may flatter the methods. The other half of each dataset was held out.
#
# **Predict:** how many labels of their own does a newcomer need, to match a decoder that has none?

# %%
from helpers import BorrowedTangentSpace

OWN, BORROWED = "Tangent space", "Borrowed tangent space"
methods = {OWN: BorrowedTangentSpace(borrowing=False), BORROWED: BorrowedTangentSpace()}
budgets = {"Grasp": [0, 1, 2, 5, 10, 20, 40, "all"], "Fists": [0, 1, 2, 5, 10, "all"]}
curves = {name: helpers.evaluate(methods, datasets[name], budgets[name]) for name in datasets}

fig, axes = plt.subplots(1, 2, figsize=(9.5, 3.6), sharey=True, width_ratios=[4, 3])
for ax, name in zip(axes, datasets, strict=True):
    plots.learning_curve(curves[name], ax).set_title(name)
    ax.label_outer()
axes[0].get_legend().remove()
helpers.show(fig, [grasp, fists], alt="On both datasets the borrowed curve starts above the other.")

# %% [markdown]
# Those intervals are wide because people differ. To see what an ingredient adds, we switch that one
# thing off and take each person's *paired difference*. The baseline has no mirror, so borrowing is
# judged without it. A difference counts as "the same" if its whole interval lies within a *margin* of
# 5 points. The margin and all the comparisons in this lesson were fixed before they were scored.
# The main one is borrowing on the grasp. None is corrected for their number (lesson 3), so distrust a
# narrow pass.


# %%
def score_without(ingredient, trials, budget):
    method = BorrowedTangentSpace(**{ingredient: False})
    return person_scores(helpers.evaluate({"Without": method}, trials, [budget]), "Without", budget)


adds = {}  # each entry: people's scores with the ingredient, and without
for name, trials in datasets.items():
    start, end = (person_scores(curves[name], BORROWED, budget) for budget in (0, "all"))
    own = person_scores(curves[name], OWN, 5)
    adds[f"{name}: borrowing (5 labels a class)"] = score_without("mirror", trials, 5), own
    adds[f"{name}: recentring (no labels)"] = start, score_without("recentre", trials, 0)
    if name == "Fists":
        adds[f"{name}: the mirror (no labels)"] = start, score_without("mirror", trials, 0)
    adds[f"{name}: all labels"] = end, start

# %%
ax = plots.gaps(adds, colour="#009E73")
helpers.show(ax.figure, [grasp, fists], alt="Each person's gain from each ingredient, in points.")
say.result([grasp, fists], *(say.gap(k, on, "going without", off) for k, (on, off) in adds.items()))
data.remark(
    "On the grasp, borrowing and recentring are both clear gains. Whether labels add to its "
    "borrowed decoder is not resolved: the mean rises, but people differ too much. On the fists, "
    "recentring helps, while neither the mirror nor the few labels that they have move the "
    "borrowed decoder by as much as the margin. Whether borrowing still pays there at five labels "
    "is left open."
)

# %% [markdown]
# ### When do own labels catch up?
#
# From here on the borrowed decoder has its mirror again, where that applies.
# Do not look for the budget at which two means cross: equal methods cross by luck, or never. Ask the
# paired differences $d_i$ of the $n$ people, through their 95% interval:
#
# $$\bar d \pm t_{n-1} \, \frac{s_d}{\sqrt n}$$
#
# Here $s_d$ is their standard deviation and $t_{n-1}$ a quantile of Student's distribution, a little
# over 2. (`paired_difference` widens this where people lend to each other.) Borrowing is *ahead* where
# the interval lies above zero. Own labels have *caught up* once it stays below the margin.


# %%
def catch_up(results, steps, margin=0.05):
    leads = [
        helpers.paired_difference(*(person_scores(results, m, step) for m in (BORROWED, OWN)))
        for step in steps
    ]
    ahead = [step for step, lead in zip(steps, leads, strict=True) if lead.low > 0]
    level = [step for k, step in enumerate(steps) if all(d.high < margin for d in leads[k:])]
    first = f"is last seen ahead at {say.labels(ahead[-1])}" if ahead else "shows no clear lead"
    if level:
        return f"borrowing {first}, and own labels have caught up at {say.labels(level[0])}"
    return f"borrowing {first}, and these data do not show where own labels catch up"


# %%
fig, axes = plt.subplots(1, 2, figsize=(9.5, 3.6), sharey=True, width_ratios=[7, 5])
for ax, name in zip(axes, datasets, strict=True):
    plots.differences(curves[name].query("budget != 0"), OWN, ax).set_title(name)
    ax.label_outer()
axes[0].get_legend().remove()
helpers.show(
    fig, [grasp, fists], alt="The borrowed decoder's lead over own labels, at each budget."
)
say.result(
    [grasp, fists],
    *(
        f"{name}: {catch_up(own, budgets[name][1:])}. {say.difference(own, BORROWED, OWN)}"
        for name, own in curves.items()
    ),
)
data.remark(
    "On both datasets the lead is widest at one label a class, and shrinks as labels arrive. "
    "Borrowing buys a head start. On the grasp, it does not buy a higher ceiling."
)

# %% [markdown]
# ### Labels are not minutes
#
# Even with no labels, the newcomer was recentred on whole runs, and had to sit through those.
#
# ### Exercise 3: the true cost
#
# A method takes 5 labels a class and 20 more trials without labels. Each trial lasts 10 s. How many
# seconds of the person's time is that?

# %%
seconds = ...
exercises.CALIBRATION_SECONDS.check(seconds)

# %% [markdown]
# So we try the grasp again with five labels a class and no further trial. The centre must then come
# from the labelled trials alone.

# %%
brief = helpers.evaluate(methods, grasp, [5], max_unlabelled=0)
long = curves["Grasp"].query("budget == 5")
short_time, long_time = (f"{table['minutes'].mean():.1f} minutes" for table in (brief, long))
quick, slow = (person_scores(table, BORROWED, 5) for table in (brief, long))
say.result(
    grasp,
    say.gap(f"In {short_time}, borrowing", quick, "own labels", person_scores(brief, OWN, 5)),
    say.gap(f"Borrowing in {short_time}", quick, f"borrowing in {long_time}", slow),
)
data.remark("Borrowing keeps its lead when the person gives under two minutes.")

# %% [markdown]
# **Stopping point.** You know what each ingredient adds, and for how long. To resume, Run All Above.
#
# ## Part 3: Whom should we borrow from? (20 minutes)
#
# ### More people
#
# `n_sources` gives each newcomer that many lenders, drawn at random. We use no labels, so that the
# prior is all there is.
#
# **Predict:** does each doubling of the lenders add as much as the last?

# %%
borrowed, crowds = {BORROWED: BorrowedTangentSpace()}, {}
for name, trials in datasets.items():
    counts = [n for n in (1, 2, 4, 8, 16) if n < len(trials.subjects)]
    crowds[name] = {n: helpers.evaluate(borrowed, trials, [0], n_sources=n) for n in counts}

fig, axes = plt.subplots(1, 2, figsize=(9.5, 3.6), sharey=True)
for ax, (name, tables) in zip(axes, crowds.items(), strict=True):
    joined = pd.concat([table.assign(Lenders=n) for n, table in tables.items()])
    plots.learning_curve(joined, ax, x="Lenders").set_title(name)
    ax.label_outer()
axes[0].get_legend().remove()
helpers.show(fig, [grasp, fists], alt="Accuracy with no labels, against the number of lenders.")

# %%
more = {}
for name, tables in crowds.items():
    scores, most = {n: person_scores(t, BORROWED, 0) for n, t in tables.items()}, max(tables)
    for n in (1, most // 2):
        more[name, n] = f"{name}: {most} lenders", scores[most], str(n), scores[n]
say.result([grasp, fists], *(say.gap(*pair) for pair in more.values()))
data.remark(
    "On the grasp, even one lender gives a decoder that beats guessing. On both datasets the last "
    "doubling adds less than the margin."
)

# %% [markdown]
# ### Another laboratory
#
# A new laboratory has no lenders of its own. Can it use a public dataset? A decoder of left against
# right says nothing about grasp against rest, so we need a question that both datasets ask. The fists'
# people rested before each cue. That gives us **right-hand imagery against rest**, which we cut on the
# grasp's channels, at the same rate and of the same length.

# %%
from dataclasses import replace

parts = []
for label, window in enumerate([(-3.5, -0.5), (0.5, 3.5)]):  # rest, then imagery
    part = shrink(right_hand.crop(*window), grasp.ch_names)
    parts.append(replace(part, y=np.full(len(part), label), classes=grasp.classes, tmin=0.5))
elsewhere = helpers.Trials.concatenate(parts)
elsewhere

# %% [markdown]
# Much still differs: the amplifier, the reference, the movement imagined, and the rest itself, which
# is cued in the grasp and a mere pause in the fists. If this fails, we will not know which to blame.
# `sources=` makes these people the only lenders. Every newcomer gets the same ones, so the intervals
# cannot show how much hangs on who they are.
#
# **Predict:** do strangers from another laboratory add anything to five labels a class of one's own?

# %%
ABROAD = "Borrowed from the fists"
abroad = helpers.evaluate(
    {ABROAD: BorrowedTangentSpace()}, grasp, [0, 5, 20, "all"], sources=elsewhere
)
labs = pd.concat([curves["Grasp"], abroad])

ax = plots.learning_curve(labs)
helpers.show(ax.figure, [grasp, fists], alt="The grasp's curves, and a third for foreign lenders.")
start, end = (person_scores(labs, ABROAD, budget) for budget in (0, "all"))
say.result(
    [grasp, fists],
    say.accuracy(labs, ABROAD, 0),
    say.difference(labs, ABROAD, BORROWED, 0),
    say.difference(labs, ABROAD, OWN, 5),
    say.gap(f"{ABROAD}, all labels", end, "none", start),
)
data.remark(
    "Something does cross between laboratories: with no labels the decoder beats guessing. But "
    "lenders from the newcomer's own laboratory are clearly better, and five labels a class of "
    "one's own are as good alone as with these strangers. Here you can see labels mend a borrowed "
    "decoder: the poor prior gives way, and all three curves end together."
)

# %% [markdown]
# **Stopping point.** You can borrow within a laboratory and between two. To resume, Run All Above.
#
# ## Part 4: Can a network borrow too? (50 minutes)
#
# *EEGNet* is a small network built like the decoders of lesson 1, except that it learns every stage.
# Its last layer is the *head*, and everything before that the *trunk*.

# %%
_, n_chans, n_times = grasp.X.shape
diagrams.eegnet_layers(n_chans, n_times)

# %% [markdown]
# ### Pretraining
#
# *Pretraining* is training on the lenders before the newcomer arrives. Each *gradient step* nudges the
# weights $\theta$ to lower the *cross-entropy loss* on a batch of $B$ aligned trials:
#
# $$L(\theta) = -\frac{1}{B} \sum_{i=1}^{B} \log p_\theta(y_i \mid \tilde X_i)$$
#
# It is low when the network gives the true class a high probability. An *epoch* is one pass over all
# the trials. To watch it, we set every fifth person of the grasp aside. `helpers.build_eegnet` gives
# braindecode's `EEGClassifier`, which has scikit-learn's `fit` and `predict`.
#
# **Predict:** the loss on the lenders will fall. Will the newcomers' follow it?

# %%
from skorch.dataset import Dataset
from skorch.helper import predefined_split

newcomers = grasp.subjects[::5]
is_new = grasp.metadata["subject"].isin(newcomers)
lenders, watched = align_people(grasp[~is_new]), align_people(grasp[is_new])

watch = predefined_split(Dataset(watched.X, watched.y))  # scored after each epoch, never trained on
net = helpers.build_eegnet(
    n_chans, n_times, epochs=10, lr=0.01, module__kernel_length=32, train_split=watch
)
history = pd.DataFrame(net.fit(lenders.X, lenders.y).history.to_list()).set_index("epoch")
del net, watch, lenders, watched  # to free their memory

# %%
fig, ax = plt.subplots(figsize=(6, 3))
ax.plot(history["train_loss"], color="black", label="lenders (trained on)")
ax.plot(history["valid_loss"], color="#D55E00", label="newcomers")
ax.axhline(np.log(2), color="0.6", linestyle=":", label="always saying 50:50")
ax.set(xlabel="Epoch", ylabel="Cross-entropy loss", xticks=history.index[1::2])
plots.legend_beside(ax)
helpers.show(fig, grasp, alt="The lenders' loss falls steadily; the newcomers' is more erratic.")

# %% [markdown]
# The lenders' loss falls, which shows only that the network can fit them. The newcomers' curve is the
# one that speaks of transfer. Had we stopped at its lowest point and reported that, they would no
# longer be a test.
#
# `EEGNetTransfer` aligns and pretrains for a fixed number of steps, with the mirror where it applies.
# Using it with none of the newcomer's labels is called *zero-shot*. With `people_folds=5`, each fifth
# of the people borrows from the rest. The weights, or *checkpoints*, are cached, so the next cells are
# slow only once.

# %%
from helpers.methods import EEGNetTransfer

ZERO, TUNED, SCRATCH = "EEGNet zero-shot", "EEGNet fine-tuned", "EEGNet from scratch"
zero_shot = {ZERO: EEGNetTransfer("zero-shot")}
for name, trials in datasets.items():
    one_seed = helpers.evaluate(zero_shot, trials, [0], people_folds=5)
    say.result(trials, f"{name}, one seed. {say.accuracy(one_seed, ZERO, 0)}")

# %% [markdown]
# Training is a random process, and a *seed* fixes only one of its outcomes. From here on, a network's
# score is each person's mean over three seeds. Beside it goes the tangent space, with the same lenders.
# On the grasp it skips the two channels near the eyes, which the network reads.
#
# **Predict:** do learned features beat designed ones?

# %%
zero = {"Grasp": seeds.evaluate(zero_shot, grasp, [0], seeds=3, people_folds=5)}

# %%
zero["Fists"] = seeds.evaluate(zero_shot, fists, [0], seeds=3, people_folds=5)

# %%
for name, trials in datasets.items():
    rival = helpers.evaluate(borrowed, trials, [0], people_folds=5).assign(seed=0)
    network = zero[name][zero[name]["method"] == ZERO]
    zero[name] = table = pd.concat([network, rival])
    by_seed = network.pivot_table("balanced_accuracy", "subject", "seed")
    spread = 100 * np.ptp(by_seed, axis=1).mean()
    say.result(
        table,
        f"{name}: a person's best and worst seed lie {spread:.1f} points apart, on average.",
        say.accuracy(table, ZERO, 0),
        say.difference(table, ZERO, BORROWED, 0),
    )
data.remark(
    "The network decodes strangers on both datasets, and shows no clear lead over the tangent "
    "space."
)

# %% [markdown]
# ### Fine-tuning
#
# *Fine-tuning* takes a few small gradient steps on the newcomer's labels. Those cannot carry the
# weights far, so the checkpoint plays the part of $w_0$, and fewer steps act like a larger $\lambda$.
#
# Two kinds of layer need care. *Batch norm* rescales signals by a mean and a variance, which in
# training it takes from the batch. Ten trials would give poor ones, so we keep what pretraining stored.
# *Dropout* silences random features in training, and must be off when we predict.

# %%
import copy

import torch


def fine_tune(pretrained, X, y, steps=20):
    module = copy.deepcopy(pretrained).train()  # the next newcomer needs the original
    for layer in module.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.eval()
    optimiser = torch.optim.Adam(module.parameters(), lr=0.001)  # a tenth of pretraining's
    torch.manual_seed(0)  # for dropout
    for _ in range(steps):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(module(torch.tensor(X)), torch.tensor(y)).backward()
        optimiser.step()
    return module.eval()


# %% [markdown]
# We will call that function in part 5. It is one of several ways to spend the labels:
#
# | Regime | Starts from | What the labels train |
# |---|---|---|
# | `"scratch"` | Random weights | Every layer, with larger steps |
# | `"features"` | The pretrained trunk, *frozen* so that it learns no more | A new logistic regression |
# | `"head"` | The whole checkpoint | The head |
# | `"full"` | The whole checkpoint | Every layer |
#
# ### Augmentation
#
# A network can soon learn ten trials by heart. *Augmentation* fights that by changing each training
# trial afresh at every step, in a way that should not change its meaning. Each change states a belief.
# Test trials are never augmented.

# %%
from helpers.methods import ChannelsDropout, RelativeNoise, TimeShift

beliefs = {  # the first argument is the share of trials to change
    "Time shift:\npeople start at different times": TimeShift(1.0, 20, random_state=1),
    "Channel dropout:\nno electrode is essential": ChannelsDropout(1.0, 0.3, random_state=1),
    "Noise:\nfine detail does not matter": RelativeNoise(1.0, level=0.5, random_state=1),
}
trial, offsets = grasp[0].pick(["F3", "C3", "Cz", "C4", "P4"]), -40 * np.arange(5)

fig, axes = plt.subplots(1, 3, figsize=(9, 3.2), sharey=True)
for ax, (belief, change) in zip(axes, beliefs.items(), strict=True):
    X, _ = change(torch.tensor(trial.X), torch.tensor(trial.y))
    ax.plot(trial.times, trial.X[0].T + offsets, color="0.75", linewidth=0.7)
    ax.plot(trial.times, X[0].numpy().T + offsets, color="#332288", linewidth=0.7)
    ax.set(title=belief, xlim=(0.5, 1.7), xlabel="Time after the cue (s)")
axes[0].set(yticks=offsets, yticklabels=trial.ch_names, ylabel="40 µV a row; original in grey")
helpers.show(fig, grasp, alt="One trial shifted in time, with flat channels, and with added noise.")

# %% [markdown]
# ### Exercise 4: a time shift, in torch
#
# Move every trial later by `samples`, which may be 0. Zeros enter at the start, and the end is lost.
# Tensors are sliced as NumPy's arrays are.


# %%
def delay(X, samples):
    """X: a tensor, (trials, channels, times). Gives a new one of the same shape."""
    ...


exercises.DELAY.check(delay)

# %% [markdown]
# ### The regimes, side by side
#
# We compare them on the grasp. All are aligned alike and meet the same test trials. They get the same
# five labels a class, except zero-shot and one row that has all the labels. Those that take gradient
# steps take twenty, however many labels there are.
#
# **Predict:** which will matter most: pretraining, the layers that we tune, or augmentation?

# %%
tuned = seeds.evaluate({TUNED: EEGNetTransfer("full")}, grasp, [5, "all"], seeds=3, people_folds=5)

# %%
regimes = {SCRATCH: EEGNetTransfer("scratch"), "Frozen features": EEGNetTransfer("features")}
at_five = seeds.evaluate(regimes, grasp, [5], seeds=3, people_folds=5)

# %%
variants = {
    "Head only": EEGNetTransfer("head"),
    "Augmented": EEGNetTransfer("full", augment=["time shift", "channel dropout", "noise"]),
}
varied = seeds.evaluate(variants, grasp, [5], seeds=3, people_folds=5)

# %%
nets = {name: person_scores(pd.concat([at_five, varied]), name, 5) for name in regimes | variants}
nets[ZERO], nets[TUNED] = person_scores(zero["Grasp"], ZERO, 0), person_scores(tuned, TUNED, 5)
nets["Fine-tuned on all labels"] = person_scores(tuned, TUNED, "all")
planned = [(TUNED, SCRATCH), ("Frozen features", ZERO), (TUNED, ZERO)]
planned += [("Head only", TUNED), ("Augmented", TUNED), ("Fine-tuned on all labels", ZERO)]

ax = plots.gaps({f"{a} − {b}": (nets[a], nets[b]) for a, b in planned}, colour="#D55E00")
helpers.show(ax.figure, grasp, alt="Paired differences between regimes; pretraining's is largest.")
say.result(grasp, *(say.gap(a, nets[a], b, nets[b]) for a, b in planned))
data.remark(
    "Pretraining is what pays. Frozen features do worse than no labels at all, because the "
    "pretrained head was thrown away with what it knew. Next to pretraining, ten labelled trials "
    "change little, however we tune on them or augment them."
)

# %% [markdown]
# **Change it:** in `variants`, give `"Augmented"` a single augmentation, such as `["noise"]`, and run
# that cell and the next one again. If you keep the best of many tries, its score is too high: you have
# tuned it to these people.
#
# **Stopping point.** You can pretrain a network and adapt it. To resume, Run All Above.
#
# ## Part 5: What was borrowed, and how do I do it myself? (25 minutes)
#
# ### Without the cue's second
#
# Whatever people share will transfer, and they all saw the same cues. The first second of a trial holds
# the brain's and the eyes' response to the cue. In real use no cue tells the person what to want, so
# that response is worth nothing. We cut it from lenders and newcomers alike, and pretrain again.
#
# **Predict:** which leans more on the first second: a covariance, which ignores when things happen, or
# a network, which does not?

# %%
late_trials = {"Fists": fists.crop(1, 3), "Grasp": grasp.crop(1, 3.5)}
late_net = seeds.evaluate(zero_shot, late_trials["Fists"], [0], seeds=3, people_folds=5)

# %%
late = {("Fists", ZERO): late_net}
for name, trials in late_trials.items():
    late[name, BORROWED] = helpers.evaluate(borrowed, trials, [0], people_folds=5)

cut, sentences = {}, []
for (name, method), table in late.items():
    left, whole = cut[name, method] = [person_scores(t, method, 0) for t in (table, zero[name])]
    remains = say.score(f"{name}, {method}, without the first second", left)
    change = say.gap("That", left, f"the whole trial's {whole.mean():.2f}", whole)
    sentences.append(f"{remains} {change}")
say.result([grasp, fists], *sentences)
data.remark(
    "On the fists, the network and the tangent space both lose several points, so the scores "
    "above owe a part to that second. The grasp, whose window held only half of it, hardly "
    "changes."
)

# %% [markdown]
# A shorter trial also holds less of the imagery, so a loss is not all the cue's. Nor is what remains
# sure to be motor cortex. Pictures of the network's filters would not settle that, because a filter's
# weights also serve to cancel noise. It takes controls like this one, and lesson 6 has more.
#
# ### The same in stock braindecode
#
# Here is the fine-tuned result again, for the newcomers of part 4, with pyRiemann, braindecode and our
# `fine_tune` alone. First we align the lenders, and pretrain for about as many steps as
# `EEGNetTransfer` takes.

# %%
from braindecode import EEGClassifier
from braindecode.models import EEGNet
from pyriemann.estimation import Covariances
from skorch.callbacks import LRScheduler

from helpers.methods import default_head


def whitening(X):
    return invsqrtm(Covariances("oas").transform(X.astype(float)).mean(axis=0)).astype(np.float32)


def new_eegnet():
    with default_head():  # only hides a deprecation notice about the default last layer
        return EEGNet(n_chans=n_chans, n_outputs=2, n_times=n_times, kernel_length=32)


# %%
people = [grasp.person(p) for p in grasp.subjects if p not in newcomers]
X = np.concatenate([whitening(lender.X) @ lender.X for lender in people])
y = np.concatenate([lender.y for lender in people])

torch.manual_seed(0)
settings = {"optimizer": torch.optim.Adam, "lr": 0.01, "batch_size": 32, "max_epochs": 5}
cooling = LRScheduler("CosineAnnealingLR", T_max=5)  # lowers the step size toward zero
stock = EEGClassifier(new_eegnet(), train_split=None, callbacks=[cooling], verbose=0, **settings)
stock = stock.fit(X, y).module_

# %% [markdown]
# That network drew other random numbers than ours. For an exact check, a second stock network loads our
# checkpoint. Save a `state_dict`, the dictionary of weights, and load it with `weights_only=True`: a
# whole pickled model can run any code when it is opened.

# %%
import tempfile

ours, loaded = EEGNetTransfer().pretrain(grasp[~is_new]).to_module(), new_eegnet()
with tempfile.TemporaryDirectory() as folder:
    torch.save(ours.state_dict(), f"{folder}/eegnet.pt")
    loaded.load_state_dict(torch.load(f"{folder}/eegnet.pt", "cpu", weights_only=True))

# %%
from sklearn.metrics import balanced_accuracy_score


def score_newcomer(pretrained, own):
    scores = []
    for run in own.metadata["run"].unique():
        pool, test = own[own.metadata["run"] != run], own[own.metadata["run"] == run]
        few, W = pool[pd.Series(pool.y).groupby(pool.y).cumcount() < 5], whitening(pool.X)
        logits = fine_tune(pretrained, W @ few.X, few.y)(torch.tensor(W @ test.X))
        scores.append(balanced_accuracy_score(test.y, logits.argmax(dim=1)))
    return np.mean(scores)


# %%
course = person_scores(tuned[tuned["seed"] == 0], TUNED, 5)
agreement = pd.DataFrame({"This course, seed 0": course[newcomers]})
for name, module in {"Stock, from our checkpoint": loaded, "Stock throughout": stock}.items():
    agreement[name] = [score_newcomer(module, grasp.person(p)) for p in newcomers]
say.result(grasp, "Balanced accuracy after fine-tuning on five labels a class:")
agreement.round(3)

# %% [markdown]
# From the same checkpoint, stock braindecode and this course agree. Pretrained afresh, the stock
# network lands nearby, as another seed would.
#
# ## Takeaways
#
# - People differ more than classes do. Recentre each person before you pool them.
# - Lenders give a prior, as weights or as a checkpoint. It pays most when labels are fewest, so update
#   it with the newcomer's labels and do not throw it away.
# - In practice, start with the borrowed tangent space: it needs no seed and next to no training.
#   `helpers.calibrate` is that recipe in full, and lesson 10 tests it.
# - Switch off one ingredient at a time, pair the differences, and average a network over seeds.
# - Count the person's minutes, and check what is left without the cue.
#
# ## Discussion
#
# <details><summary>Recentring can gain a lot between people, and do harm between days. How?</summary>
#
# It swaps one error for another. Without it, the decoder is off by the distance between two centres.
# With it, the decoder is off by the error in the estimate of the new centre, which is large from a few
# trials, and larger if those are of one class. Two people lie far apart, so a rough estimate pays. Two
# days of one person may lie closer than that error, which is why lesson 5 blends in yesterday's centre.
#
# </details>
#
# <details><summary>Why is the mirror a different kind of augmentation from noise?</summary>
#
# Noise says only that nearby signals mean the same. The mirror brings knowledge of anatomy: each trial
# becomes an example of the *other* class, from a plausible other head. It is also the easiest to get
# wrong. It is false for hands against feet if the label is swapped, and doubtful after a stroke.
#
# </details>
#
# <details><summary>How would you notice negative transfer in one new user?</summary>
#
# A mean over people hides it, so look at each person's dot. For the user in front of you, keep some of
# their labelled trials aside and score the borrowed decoder on those. A score far below chance is a
# reason to check the cables and the names of the classes.
#
# </details>
#
# ## Quiz

# %%
exercises.QUIZ

# %% [markdown]
# ## Further reading
#
# - Lawhern, Solon, Waytowich, Gordon, Hung and Lance (2018), *EEGNet: a compact convolutional neural
#   network for EEG-based brain-computer interfaces*, Journal of Neural Engineering 15(5), 056013.
# - He and Wu (2020), *Transfer learning for brain-computer interfaces: a Euclidean space data alignment
#   approach*, IEEE Transactions on Biomedical Engineering 67(2), 399-410.
# - Junqueira, Aristimunha, Chevallier and de Camargo (2024), *A systematic evaluation of Euclidean
#   alignment with deep learning for EEG decoding*, Journal of Neural Engineering 21(3), 036038.
# - `braindecode.augmentation` has many more transforms, and `docs/eegnet.md` describes this course's
#   network.
