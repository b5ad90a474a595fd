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
# # 7. What are unlabelled trials, and wrong labels, worth?
#
# **60 minutes.** You need lesson 1. Section 4 uses the network of lesson 4.
#
# Good labels are dear, and there are three cheaper things: trials with no label, labels that are
# sometimes wrong, and labels that a rule of thumb makes up. Each has a family of methods, and each
# method rests on an assumption. We test the assumptions as well as the methods.
#
# After this lesson you can:
#
# - use unlabelled trials by recentring, self-training, label spreading and a pretext task;
# - tell when a decoder is feeding on its own mistakes;
# - measure the harm of wrong labels, and find the suspects;
# - train a decoder with no true label at all.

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
# ## 1. Recentring
#
# We keep the channels over the motor cortex. Our decoder is lesson 1's tangent space with one more
# step, *recentring*: each person's covariances are whitened by that person's own mean. This takes
# out what is peculiar to their head and cap, so that a decoder can be *borrowed*, that is, trained on
# the other people. A mean needs trials, but no labels.
#
# **Predict:** how many unlabelled trials does a useful mean take?

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

import helpers
from helpers import plots, say
from helpers.exercises import lesson07 as exercises

data = helpers.start_lesson(subjects=range(1, 11))
trials = data.load(band=(8, 32), window=(0, 3))
trials = trials.pick(helpers.region(trials.ch_names, "motor"))
trials

# %%
borrowed = {"Borrowed tangent space": helpers.BorrowedTangentSpace()}
given = {
    n: helpers.evaluate(borrowed, trials, [0], max_unlabelled=n).assign(offered=n)
    for n in (2, 10, 30)
}
# With no trial to recentre on, the fair decoder is one that never learned to expect it.
plain = {"Borrowed tangent space": helpers.BorrowedTangentSpace(recentre=False)}
nothing = helpers.evaluate(plain, trials, [0]).assign(offered=0)
no_labels = pd.concat([nothing, *given.values()])

ax = plots.learning_curve(no_labels, x="offered")
ax.set_xlabel("Unlabelled trials from the new person, who gives no label")
helpers.show(
    ax.figure, trials, alt="Accuracy with no labels is higher after recentring than before."
)

# %%
unlabelled = {n: helpers.person_scores(r, *borrowed, 0) for n, r in no_labels.groupby("offered")}
labelled_alone = helpers.evaluate(borrowed, trials, [5], max_unlabelled=0)
ten_labelled = helpers.person_scores(labelled_alone, *borrowed, 5)
say.result(
    trials,
    say.gap("Two unlabelled trials", unlabelled[2], "none", unlabelled[0]),
    say.gap("Thirty", unlabelled[30], "two", unlabelled[2]),
    say.gap("Ten labelled trials", ten_labelled, "ten unlabelled ones", unlabelled[10]),
)

# %% [markdown]
# Unlabelled trials are worth something: they say where this person's trials lie. On the real
# recordings the first couple do that job, and further ones add nothing. Nor are they free. The last
# comparison is between two ways to spend the *same* minute and a half of a person's time. If the trials
# were cued, their labels cost nothing more.
#
# From here on every tangent-space decoder is recentred, so a method must earn its gain on top of that.
#
# ## 2. Self-training
#
# *Semi-supervised* learning uses labelled and unlabelled trials together. The simplest form is
# *self-training*: fit a decoder, adopt its most confident guesses as if they were labels, and fit
# again. An adopted guess is a *pseudo-label*.
#
# ### Exercise 1: pseudo-labels
#
# Give each trial its likeliest class if that probability is above `threshold`. Otherwise give it -1,
# which is scikit-learn's mark for "no label".


# %%
def pseudo_labels(probabilities, threshold):
    """probabilities: (trials, 2). Gives (trials,), each 0, 1 or -1."""
    ...


exercises.PSEUDO_LABELS.check(pseudo_labels)

# %% [markdown]
# Here is the whole loop. To watch it slowly, we adopt a fixed number of guesses in each round.

# %%
from sklearn.linear_model import LogisticRegression


def self_train(features, labels, per_round, rounds=10):
    """The probability of "right" in each round, (rounds + 1, trials). In labels, -1 is unknown."""
    labels, history = labels.copy(), []
    for _ in range(rounds + 1):
        known, waiting = np.flatnonzero(labels >= 0), np.flatnonzero(labels < 0)
        model = LogisticRegression(class_weight="balanced").fit(features[known], labels[known])
        right = model.predict_proba(features)[:, 1]
        surest = waiting[np.argsort(-abs(right[waiting] - 0.5))[:per_round]]
        labels[surest] = right[surest] > 0.5
        history.append(right)
    return np.array(history)


# %% [markdown]
# Self-training pushes the boundary away from crowded places. So it rests on the *cluster assumption*:
# trials that huddle together share a label. Here are two toys, each with one label a class. In both,
# the hand moves a trial left or right. In the second, something else splits the trials more strongly,
# as drowsiness might.


# %%
def toy(hand, other):
    rng = np.random.default_rng(0)
    y, state = np.arange(120) % 2, np.arange(120) // 2 % 2
    points = np.column_stack([hand * (2 * y - 1), other * (2 * state - 1)])
    points = points + rng.normal(0, [0.5, 0.8], points.shape)
    points[:2] = [[-1, -1.5], [1, 1.5]]  # the labelled pair happens to differ in both ways
    return points, y, self_train(points, np.where(np.arange(120) < 2, y, -1), per_round=12)


toys = {"The hands are the clusters": toy(1.5, 0), "Something else is": toy(0.8, 2)}
hand_colours = np.array(list(helpers.colours(trials.classes).values()))


# %%
def draw_toys(rounds):
    fig, axes = plt.subplots(1, 2, sharex=True, sharey=True)
    for ax, (title, (points, y, history)) in zip(axes, toys.items(), strict=True):
        guess = (history[rounds] > 0.5).astype(int)
        sure, wrong = 2 * abs(history[rounds] - 0.5), guess != y
        ax.scatter(*points.T, c=hand_colours[guess], s=4 + 36 * sure, linewidth=0)
        ax.scatter(*points[wrong].T, s=90, facecolor="none", edgecolor="black", linewidth=0.6)
        ax.scatter(*points[:2].T, c=hand_colours, marker="*", s=260, edgecolor="white")
        ax.set(title=f"{title}: {1 - wrong.mean():.0%} right", xlabel="Feature 1")
    axes[0].set_ylabel("Feature 2")
    return fig


alt = "Self-training ends with the right split in the first toy, and a wrong one in the second."
helpers.explore(draw_toys, "simulated", alt, start={"rounds": 10}, rounds=range(11))

# %% [markdown]
# Stars are the true labels. Colour is the decoder's guess, size its confidence, and a ring a mistake.
#
# **Change it:** go back to round 0 and step forward. On the left, the mistakes melt away. On the
# right they become labels, and each refit makes the decoder surer of them. This is *confirmation bias*.
#
# Which toy is EEG? We give each person two labels a class, and let self-training loose on their other
# trials. We know those trials' true labels, so we can mark its work.

# %%
from helpers.methods.features import tangent_vectors, whitener

people, course = {}, []
for subject in trials.subjects:
    person = trials.person(subject)
    covs = helpers.covariances(person.X)
    features, y = people[subject] = tangent_vectors(covs, whitener(covs)), person.y
    hidden = pd.Series(y).groupby(y).cumcount().to_numpy() >= 2
    right = self_train(features, np.where(hidden, -1, y), per_round=4)[:, hidden]
    measures = {
        "Confidence": np.maximum(right, 1 - right).mean(axis=1),
        "Share right": ((right > 0.5) == y[hidden]).mean(axis=1),
    }
    course.append(pd.DataFrame(measures).rename_axis("round").assign(subject=subject))
course = pd.concat(course).pivot(columns="subject")

# %%
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, measure in zip(axes, measures, strict=True):
    ax.plot(course[measure], color="0.75", linewidth=0.8)
    ax.plot(course[measure].mean(axis=1), color="black")
    ax.set(title=measure, xlabel="Round of self-training")
plots.draw_chance(axes[1], hidden.sum())
axes[0].set_ylabel("Mean over the unlabelled trials")
helpers.show(
    fig, trials, alt="Confidence climbs with each round; the share of right guesses does not."
)

rise = {m: helpers.estimate(100 * (course[m].iloc[-1] - course[m].iloc[0])) for m in measures}
say.result(
    trials,
    *(f"{m}, last round minus first: {say.interval(rise[m], 'points', '+.1f')}." for m in rise),
)

# %% [markdown]
# Each grey line is a person. The decoder grows much surer, and its accuracy does not follow. Without the true
# labels you would see only the left panel, and take it for progress.
#
# ## 3. Label spreading
#
# *Label spreading* uses the cluster assumption directly. It links each trial to its nearest neighbours,
# and lets the known labels seep along those links like dye. `alpha` says how freely the dye runs.

# %%
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelSpreading


def links(features, _=None):
    """(trials, trials): 1 where either trial is among the other's six nearest."""
    nearest = kneighbors_graph(features, 6).toarray()
    return np.maximum(nearest, nearest.T)


spreading, dyed = LabelSpreading(links, alpha=0.99, max_iter=2000), {}
for title, (points, y, _) in toys.items():
    spreading.fit(points, np.where(np.arange(120) < 2, y, -1))
    dyed[title] = np.mean(spreading.transduction_ == y)
say.result("simulated", *(f"{title}: {share:.0%} right." for title, share in dyed.items()))

# %% [markdown]
# With labels to spare, the assumption can be checked before any method is run. How often do linked
# trials have the same label? If the hand has nothing to do with the links, about half the time.


# %%
def agreement(features, y):
    one, other = links(features).nonzero()
    return 100 * np.mean(y[one] == y[other])


agree = helpers.estimate([agreement(*person) for person in people.values()])
first_toy = agreement(*toys["The hands are the clusters"][:2])
say.result(trials, f"Neighbours that share the label: {say.interval(agree, 'per cent', '.0f')}.")
say.result("simulated", f"In the first toy: {first_toy:.0f} per cent.")

# %% [markdown]
# The EEG is far from that toy: a link often joins a left trial to a right one. The hand moves a trial
# in a few directions out of a couple of hundred, and distance counts them all.
#
# **Predict:** will either method beat the decoder that just ignores the unlabelled trials?
#
# We score them on held-out runs. `SelfTraining` wraps scikit-learn's `SelfTrainingClassifier`, and
# `SpreadLabels` its `LabelSpreading`. Both train the same regression as `RecentredDecoder`, either
# from a *cold start*, knowing nothing, or from the borrowed decoder.

# %%
from helpers.methods.pooled import RecentredDecoder
from helpers.methods.semi_supervised import SelfTraining, SpreadLabels

starts = {"Cold start": False, "Borrowed start": True}
kinds = {
    "Labels alone": RecentredDecoder,
    "Self-training": SelfTraining,
    "Label spreading": SpreadLabels,
}
semi = {
    start: helpers.evaluate(
        {n: kind(borrow=borrow) for n, kind in kinds.items()}, trials, [1, 2, 5]
    )
    for start, borrow in starts.items()
}

fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8.5, 3.6))
for ax, (start, results) in zip(axes, semi.items(), strict=True):
    plots.learning_curve(results, ax).set_title(start)
axes[0].get_legend().remove()
helpers.show(fig, trials, alt="Learning curves; neither method stays above labels alone.")

# %%
comparisons = {
    (start, method, budget): f"{start}. {say.difference(results, method, 'Labels alone', budget)}"
    for start, results in semi.items()
    for method in ("Self-training", "Label spreading")
    for budget in (1, 2, 5)
}
wins = [sentence for sentence in comparisons.values() if "resolved gain" in sentence]
say.result(trials, *(sentence for key, sentence in comparisons.items() if key[2] == 2))
say.result(trials, f"Resolved gains in all {len(comparisons)} comparisons: {len(wins)}.", *wins)

# %% [markdown]
# Neither gives a steady gain, as the neighbours foretold. A lone win among a dozen comparisons is no
# more than luck often brings (lesson 3). The code is not at fault: the course's tests give both methods
# people whose hands do form clusters, and there both win.
#
# ## 4. A pretext task
#
# *Self-supervised* learning makes up a puzzle whose answers come free with the data, a *pretext task*.
# A network that learns to solve it may learn useful features on the way.
#
# Our puzzle: cut some of a person's trials in half, and match each first half with its second half.
# The hope is that the network will look for what *lasts* through a trial and differs between trials.
# The imagined hand is one such thing.

# %%
import torch

from helpers.course.pretext import PretextEEGNet
from helpers.methods.eegnet_input import align_people, shrink


def similarity(network, X):
    """How alike each first half (rows) and each second half (columns) look to the network."""
    half = X.shape[-1] // 2
    features = network.features(torch.cat([X[..., :half], X[..., -half:]]))
    summary = features.unflatten(1, (network.F2, -1)).mean(-1)  # each feature's mean over time
    first, second = torch.nn.functional.normalize(summary - summary.mean(0)).chunk(2)
    return first @ second.T


# %% [markdown]
# Training treats each row as a classification whose right answer is on the diagonal. This is called
# *contrastive* learning. `PretextEEGNet` does it on the other people's trials, without their labels,
# for as many steps as lesson 4's pretraining took. We then set the puzzle on one run of a person it
# trained on, and on one run of the new person.
#
# **Predict:** will the diagonal show in both?

# %%
from tqdm.auto import tqdm

small = shrink(trials)  # half the sampling rate, as in lesson 4
aligned = align_people(small)
first_runs = [torch.tensor(p.X[p.groups() == 0]) for p in map(aligned.person, aligned.subjects)]

puzzles = {"A person it trained on": [], "The new person": []}
for k, subject in enumerate(tqdm(small.subjects, desc="Pretraining", leave=False)):
    model = PretextEEGNet().pretrain(small[small.metadata["subject"] != subject])
    network = model.new_module(model.weights_).cpu()
    for tables, X in zip(puzzles.values(), [first_runs[k - 1], first_runs[k]], strict=True):
        tables.append(similarity(network, X).numpy(force=True))

# %%
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7, 3.2))
matched = {}
for ax, (name, tables) in zip(axes, puzzles.items(), strict=True):
    image = ax.imshow(np.mean(tables, axis=0), cmap="RdBu_r", vmin=-0.6, vmax=0.6)
    ax.set(title=name, xlabel="Second half of trial", xticks=[0, 5, 10], yticks=[0, 5, 10])
    beaten = [(t < np.diag(t)[:, None]).sum() / (t.size - len(t)) for t in tables]
    matched[name] = pd.Series(beaten)  # how often the right half outscores a wrong one
axes[0].set_ylabel("First half of trial")
fig.colorbar(image, label="Similarity, mean over people")
helpers.show(fig, trials, alt="Two similarity matrices; the diagonal is faint for the new person.")

say.result(trials, *(say.score(f"{name}, right half or wrong", matched[name]) for name in matched))

# %% [markdown]
# The network does better on trials that it has seen. Much of what it learned is those trials by heart:
# a pretext task can be overfitted like any other.
#
# But the puzzle was never the point. Do its features show the hand? We freeze the network and fit a
# logistic regression to them, with all the new person's labels. Random weights are the floor. The
# yardstick is lesson 4's network, which had the others' labels; if it is not in your cache, the next
# cell trains it.

# %%
from helpers.methods.eegnet_transfer import EEGNetTransfer

supervised = helpers.evaluate({"Others' labels": EEGNetTransfer("features")}, small)

# %%
networks = {"Random weights": PretextEEGNet(pretrain_steps=0), "Pretext task": PretextEEGNet()}
probes = pd.concat([helpers.evaluate(networks, small), supervised])

ax = plots.by_person(probes)
helpers.show(
    ax.figure, probes, alt="Features from the pretext task trail those learned from labels."
)
say.result(
    probes,
    say.difference(probes, "Pretext task", "Random weights"),
    say.difference(probes, "Pretext task", "Others' labels"),
)

# %% [markdown]
# The pretext task is not resolved from random weights. Nothing in the puzzle says that the hand matters
# more than anything else that lasts through a trial, such as drowsiness or a tense jaw. Our network
# also had less than half an hour of EEG to learn from. A pretext task has its best chance where
# unlabelled recordings far outnumber labelled ones, and here they do not.
#
# ## 5. Wrong labels
#
# A label records the cue, not the thought. People lose attention or imagine the wrong hand, and
# nothing in the file says so. To measure the harm, we flip a known share of the training labels
# ourselves. The test labels stay as they are.
#
# **Predict:** one label in five is wrong. How much of the margin over chance is lost?

# %%
from helpers.course.wrong_labels import DoubtLabels, flip_labels

harm = []
for percent in (0, 10, 20, 40):
    trusting = {
        start: DoubtLabels("none", percent / 100, borrow) for start, borrow in starts.items()
    }
    harm.append(helpers.evaluate(trusting, trials).assign(flipped=percent))
clean, _, noisy, _ = harm

ax = plots.learning_curve(pd.concat(harm), x="flipped")
ax.set_xlabel("Training labels flipped (%)")
helpers.show(ax.figure, trials, alt="Accuracy falls as labels are flipped, most from a cold start.")

pairs = {start: [helpers.person_scores(r, start) for r in (noisy, clean)] for start in starts}
say.result(trials, *(say.gap(f"{s}, a fifth flipped", a, "none", b) for s, (a, b) in pairs.items()))

# %% [markdown]
# A wrong label is worse than a missing one, because it cancels a right one too. The borrowed decoder
# suffers less in the end, since the other people's labels hold it steady.
#
# Can we find the wrong ones? A decoder that has trained on a label will usually repeat it, so we ask
# one that has not. We split the trials into five *folds*, and predict each fold from the other four.
# These are *out-of-fold* probabilities. A label that gets a low one is a suspect.
#
# ### Exercise 2: the suspects
#
# Give the positions of the `n` trials whose given label the decoder believes least, in any order.


# %%
def suspects(probabilities, labels, n):
    """probabilities: (trials, 2), out of fold. labels: (trials,). Gives n positions."""
    ...


exercises.SUSPECTS.check(suspects)

# %%
from sklearn.model_selection import cross_val_predict

audit = []
for subject, (features, y) in people.items():
    labels = flip_labels(y, 0.2)
    judge = LogisticRegression(class_weight="balanced")
    probabilities = cross_val_predict(judge, features, labels, cv=5, method="predict_proba")
    belief = probabilities[np.arange(len(y)), labels]
    audit.append(pd.DataFrame({"subject": subject, "belief": belief, "flipped": labels != y}))
audit = pd.concat(audit, ignore_index=True)

# %%
fig, ax = plt.subplots(figsize=(6.5, 3))
label_is = audit["flipped"].map({False: "as cued", True: "flipped"}).rename("Label")
order = ["as cued", "flipped"]
sns.histplot(
    audit,
    x="belief",
    hue=label_is,
    hue_order=order,
    bins=20,
    binrange=(0, 1),
    element="step",
    ax=ax,
)
ax.axvline(0.5, color="black", linestyle=":")
ax.set(xlabel="Out-of-fold probability of the given label", ylabel="Trials, everyone")
helpers.show(fig, trials, alt="Flipped labels get lower probabilities, but the two groups overlap.")

guilty = helpers.estimate(100 * audit.query("belief < 0.5").groupby("subject")["flipped"].mean())
say.result(
    trials,
    f"We flipped {audit['flipped'].mean():.0%} of the labels. Among the suspects, left of the dotted "
    f"line, the flipped ones make up {say.interval(guilty, 'per cent', '.0f')}.",
)

# %% [markdown]
# Flipped labels lean to the left, yet on the real recordings most suspects are innocent. The judge is a
# weak decoder, and it cannot tell a wrong label from a hard trial. There are three usual remedies:
#
# - **drop** the suspects;
# - **reweight** each trial by the belief in its label;
# - **smooth** all the labels, so that "left" becomes "probably left". This accuses nobody.
#
# ### Exercise 3: label smoothing
#
# Turn each label into a weight for each class. Take `amount` away from the given class, and share it
# equally between both. With an amount of 0.2, label 0 becomes `[0.9, 0.1]`.


# %%
def smooth(labels, amount):
    """labels: (trials,), each 0 or 1. Gives (trials, 2)."""
    ...


exercises.SMOOTH.check(smooth)

# %% [markdown]
# Each remedy now meets the same flipped labels, and looks for suspects among the training runs only.

# %%
remedies = {
    name.title(): DoubtLabels(name, 0.2, borrow=False) for name in ("drop", "reweight", "smooth")
}
references = {"No label flipped": clean, "No remedy": noisy}
mended = pd.concat(
    [r[r["method"] == "Cold start"].assign(method=name) for name, r in references.items()]
    + [helpers.evaluate(remedies, trials)]
)

ax = plots.by_person(mended)
helpers.show(ax.figure, mended, alt="No remedy brings accuracy back to that with unflipped labels.")
say.result(mended, *(say.difference(mended, name, "No remedy") for name in remedies))

# %% [markdown]
# None of them wins the loss back. Dropping and reweighting need a judge that is usually right, and
# in the course's tests they help when they have one. Smoothing makes a linear decoder less sure, but
# hardly moves its boundary. Here it is better to prevent wrong labels, with rests and short runs, than
# to hunt them.
#
# **Change it:** set `borrow=True` and compare with `"Borrowed start"`. Does a better judge help?
#
# ## 6. Weak labels
#
# We know something that none of these methods has used: mu and beta weaken opposite the imagined hand.
# That is enough to label trials. Labels from such a rule of thumb are called *weak*.
#
# ### Exercise 4: the rule
#
# For each trial, divide the power at C4 by the power at C3. Say 1 (right) where that ratio is above
# its median over the trials, and 0 elsewhere. The median cancels any fixed difference between the two
# electrodes, and leaves nothing to tune.


# %%
def power_rule(c3, c4):
    """c3, c4: one person's filtered signals, (trials, times). Gives (trials,), each 0 or 1."""
    ...


exercises.POWER_RULE.check(power_rule)

# %% [markdown]
# `PowerRule` is that rule, with its median taken from the training runs. `WeakLabels` lets it label
# those runs, and trains our usual decoder on the result. Such a *student* sees every motor channel, so
# it could find what the rule misses.
#
# **Predict:** can the student beat its teacher?

# %%
from helpers.course.weak_labels import PowerRule, WeakLabels

free = {"The rule": PowerRule(), "Weak labels": WeakLabels()}
true_labels = clean[clean["method"] == "Cold start"].assign(method="True labels")
weak = pd.concat([helpers.evaluate(free, trials), true_labels])

ax = plots.by_person(weak)
helpers.show(ax.figure, weak, alt="The rule and its student lie between chance and true labels.")

rule, student, taught = (helpers.person_scores(weak, name) for name in [*free, "True labels"])
say.result(
    weak,
    say.score("The rule", rule),
    say.gap("The student", student, "the rule", rule),
    say.gap("The student", student, "the same decoder on true labels", taught),
)

# %% [markdown]
# On the real recordings, one line of physiology beats chance with no label from anybody. The student
# does about as well as the rule, and no better. Our flips were random, but the rule's mistakes are
# *systematic*: they follow from the EEG, so the student can learn them too.
#
# ## Takeaways
#
# - Unlabelled trials say where a person's data lie, and recentring uses that. They cost the person as
#   much time as labelled ones.
# - Self-training and label spreading need the classes to be clusters. Check that first, and never take
#   rising confidence for rising accuracy.
# - A network can get better at a pretext task without getting better at yours.
# - Wrong labels do real harm, and a weak decoder cannot tell them from hard trials.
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
# ## Further reading
#
# - scikit-learn's documentation of `SelfTrainingClassifier` and `LabelSpreading` leads to Yarowsky
#   (1995), *Unsupervised word sense disambiguation rivaling supervised methods*, and Zhou, Bousquet,
#   Lal, Weston and Schölkopf (2004), *Learning with local and global consistency*.
# - Banville, Chehab, Hyvärinen, Engemann and Gramfort, *Uncovering the structure of clinical EEG
#   signals with self-supervised learning*, Journal of Neural Engineering 18, on pretext tasks for EEG.
# - Northcutt, Jiang and Chuang (2021) call the search for suspects *confident learning*
#   (doi:10.1613/jair.1.12125). The `cleanlab` library does it for any classifier.
