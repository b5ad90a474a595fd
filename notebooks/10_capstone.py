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
# # 10. With the same few labels, which method wins?
#
# **165 minutes.** It assumes lessons 1, 3 and 4, and names the lesson behind each method that it uses.
#
# Each method is usually shown alone, on the case that suits it. Here they meet the same people, the
# same labels and the same test trials, and the losers stay on the board.
#
# After this lesson you can:
#
# - run a fair contest, read its leaderboard, and enter a method of your own;
# - say why a winner's score is too high, and get one that is not;
# - write the course's recipe, `calibrate`, in thirty lines;
# - save a decoder, move it to a new day, and check a recording of your own.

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
# ## Part 1: The contest (45 minutes)
#
# There are two tasks: imagining the left or the right *fist*, and imagining a *grasp* or resting.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import helpers
from helpers import plots, say
from helpers.course import contest, diagrams, leaderboard
from helpers.exercises import lesson10 as exercises
from helpers.methods import EEGNetTransfer, shrink

subjects = range(1, 21)
data = helpers.start_lesson(subjects, written_for=range(1, 21))
fists, grasp = shrink(data.load()), shrink(data.grasp())
datasets = {"Grasp or rest": grasp, "Left or right fist": fists}
print(fists, grasp, sep="\n")

# %% [markdown]
# ### The rules, written before any score
#
# - **The same channels.** `shrink` gives every entry the fists' motor channels, or the grasp's whole
#   small cap, at 80 Hz. `calibrate` and the borrowed tangent space skip its two near the eyes.
# - **The same minutes.** A new person gives their first five trials of each class, labelled, and no
#   other trial. Each run is held out in turn.
# - **The same lenders.** The people are put in five folds. An entry that borrows learns from the other
#   folds, with the mirror where the classes have sides, and recentres on those ten trials.
# - **One baseline**, lesson 1's tangent space. The score is balanced accuracy, a network's is its mean
#   over three seeds, and a difference within five points counts as the same.
#
# Lesson 4's baseline was the borrowed decoder with its lenders switched off. This one is the field's
# stock pipeline, so a lead over it counts all that an entry does differently, not borrowing alone.
#
# The field is small, since each further entry is one more chance of a fluke. One entry is new:
# `calibrate`, the recipe to take home, which part 3 opens up.

# %%
BASELINE, BUDGET = "Tangent space", 5
RULES = {"max_unlabelled": 0, "people_folds": 5}
field = {
    # These learn from the new person's labels alone.
    BASELINE: helpers.tangent_decoder(),  # lesson 1
    "Band power": helpers.bandpower_decoder(fists.sfreq),  # lesson 1
    "EEGNet from scratch": EEGNetTransfer("scratch"),  # lesson 4
    # These also borrow other people's labels.
    "Borrowed tangent space": helpers.BorrowedTangentSpace(),  # lesson 4
    "EEGNet fine-tuned": EEGNetTransfer(),  # lesson 4
    "calibrate": helpers.PriorDecoder(),
}

# %% [markdown]
# **Predict:** which matters more, the kind of decoder or whether it borrows? Write down your top three.

# %%
from sklearn.base import clone

scored = {}


def enter(method, seeds=(0,), on=datasets):
    for seed in seeds:
        model = clone(field[method])
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        for name, trials in on.items():
            table = helpers.evaluate({method: model}, trials, [BUDGET], **RULES)
            scored.setdefault(name, {})[method, seed] = table.assign(seed=seed)


for method in (BASELINE, "Band power", "Borrowed tangent space", "calibrate"):
    enter(method)

# %%
enter("EEGNet from scratch", seeds=[0, 1, 2])

# %% [markdown]
# The last entry pretrains a network for each fold and seed, unless lesson 4 has left those in the
# cache. We take a seed a cell.

# %%
enter("EEGNet fine-tuned", seeds=[0])

# %%
enter("EEGNet fine-tuned", seeds=[1])

# %%
enter("EEGNet fine-tuned", seeds=[2])

# %% [markdown]
# The fists' first second holds the response to the cue itself (lesson 6), and someone who steers a
# cursor gets no cue. So the baseline and the borrowers run once more, on 1-3 s.

# %%
without_cue = {"Late": fists.crop(1, 3)}
for method in (BASELINE, "Borrowed tangent space", "calibrate", "EEGNet fine-tuned"):
    enter(method, on=without_cue)

# %%
enter("EEGNet fine-tuned", seeds=[1, 2], on=without_cue)

# %% [markdown]
# ### The leaderboard
#
# On the left is each person's score. People differ so much that those intervals overlap, whoever wins.
# On the right each person is set against *their own* baseline score, and that is the panel to judge by.

# %%
boards = {name: pd.concat(scored[name].values()) for name in datasets}
on_grasp, on_fists = boards.values()
late = pd.concat(scored["Late"].values())

fig = leaderboard.figure(boards, BASELINE, late={"Left or right fist": late})
alt = (
    "The leaderboard: six decoders on two imagery tasks, with five labels a class. Each has a row "
    "with every person's accuracy, their paired difference from the tangent space, and a verdict."
)
helpers.show(fig, [fists, grasp], alt)
data.remark(
    "On both tasks the three entries that borrow stand above the three that do not. On the grasp each "
    "of their gains is resolved. Whether a decoder borrows matters more than what kind it is."
)

# %% [markdown]
# The verdicts come from `helpers.compare`, which makes the table for a paper. With $m$ rows, one may
# miss zero by luck, so it applies Holm's correction (lesson 3). Sort the p-values from the smallest;
# the $i$-th becomes
#
# $$\tilde p_{(i)} = \max_{j \le i} \; \min\bigl(1,\ (m - j + 1)\, p_{(j)}\bigr).$$
#
# The intervals are not corrected. A row can therefore miss zero and still be "not resolved".

# %%
tables = {name: helpers.compare(results, BASELINE) for name, results in boards.items()}
shown = ["score", "difference", "low", "high", "p_value", "p_corrected", "verdict"]
ranked = {name: table.sort_values("score", ascending=False) for name, table in tables.items()}
pd.concat({name: table.set_index("method")[shown] for name, table in ranked.items()}).round(3)

# %% [markdown]
# Each row is set against the baseline, and none against its neighbour: the order within the top three
# is no finding. The crosses in the figure are the gains without the cue's second. Here is what losing
# that second costs the network and `calibrate`, and what is left of their leads. We added those last two
# after seeing the board, and they are not corrected, so a narrow pass is only a hint.

# %%
costs = {
    method: [helpers.person_scores(results, method, BUDGET) for results in (late, on_fists)]
    for method in ("EEGNet fine-tuned", "calibrate")
}
say.result(
    fists,
    *(say.gap(f"{method} at 1-3 s", a, "0-3 s", b) for method, (a, b) in costs.items()),
    *(f"At 1-3 s, {say.difference(late, method, BASELINE, BUDGET)}" for method in costs),
)
data.remark("Without the cue's second, the network's lead on the fists is no longer resolved.")

# %% [markdown]
# ### Your entry
#
# Any scikit-learn classifier of (trials, channels, times) arrays can enter. This one is MNE's common
# spatial patterns (CSP). **Change it:** try `n_components=2`, or a pipeline of your own, and count how
# many you try. Part 2 says why.

# %%
import mne
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

mne.set_log_level("warning")  # otherwise CSP narrates every fit
mine = make_pipeline(mne.decoding.CSP(n_components=4, reg=0.1), LogisticRegression())

entry = helpers.evaluate({"Your entry": mine}, grasp, [BUDGET], **RULES)
say.result(grasp, say.difference(pd.concat([on_grasp, entry]), "Your entry", BASELINE, BUDGET))

# %% [markdown]
# ### What would more of their time buy?
#
# Self-training (lesson 7) and active learning (lesson 8) could not enter: they need unlabelled trials,
# and those cost the person's time too. Now everyone gets all of the grasp's training runs. Every row
# is `calibrate` underneath, so all of them borrow, and only their use of the extra trials differs.
#
# **Predict:** which adds most: unlabelled trials, guessed labels, chosen labels, or all the labels?

# %%
recipe = field["calibrate"]
longer = {
    "calibrate": recipe,
    "Self-training": helpers.SelfTraining(recipe),
    "Active learning": helpers.ActiveLearner(recipe),
}
whole = pd.concat(
    [
        helpers.evaluate(longer, grasp, [BUDGET], people_folds=5),
        helpers.evaluate({"calibrate": recipe}, grasp, ["all"], people_folds=5),
    ]
)
ten_trials = helpers.person_scores(on_grasp, "calibrate", BUDGET)
unlabelled, guessed, chosen = (helpers.person_scores(whole, name, BUDGET) for name in longer)
every_label = helpers.person_scores(whole, "calibrate", "all")

# %%
steps = {
    ("Unlabelled trials too", "the ten trials alone"): (unlabelled, ten_trials),
    ("Guessing their labels", "leaving them unlabelled"): (guessed, unlabelled),
    ("Choosing which to label", "labelling the first"): (chosen, unlabelled),
    ("Labelling them all", "leaving them unlabelled"): (every_label, unlabelled),
}
ax = plots.gaps({f"{a},\nagainst {b}": pair for (a, b), pair in steps.items()}, colour="black")
ax.figure.set_figheight(3.2)
minutes = [table["minutes"].mean() for table in (whole, on_grasp)]
ax.set_title("{:.0f} minutes of the person's time in place of {:.1f}".format(*minutes))
helpers.show(ax.figure, grasp, alt="Paired differences for four uses of further trials.")
say.result(grasp, *(say.gap(a, pair[0], b, pair[1]) for (a, b), pair in steps.items()))
data.remark(
    "Guessing labels and choosing them both leave the score the same within five points. "
    "`calibrate`'s lead over the baseline was larger than any of these four, and took no more time."
)

# %% [markdown]
# **Stopping point.** You have a leaderboard, and what more time adds to it. To resume, select the next
# cell and choose *Run All Above Selected Cell*.
#
# ## Part 2: The winner's curse (45 minutes)
#
# Every score is a true accuracy $\mu_k$ plus luck $\varepsilon_k$. The winner was picked for having
# the largest sum, so it has probably been lucky, and luck does not come again. That is the *winner's
# curse*:
#
# $$\mathbb{E}\bigl[\max_k\,(\mu_k + \varepsilon_k)\bigr] \;\ge\; \max_k \mu_k .$$
#
# First where the truth is known. A hundred decoders are all right 60% of the time, and each is scored
# on ten people's 45 trials, then on ten more.

# %%
rng = np.random.default_rng(0)
first_ten, next_ten = rng.binomial(450, 0.6, size=(2, 100)) / 450
luckiest = first_ten.argmax()
say.result(
    "simulated",
    f"The winner scores {first_ten[luckiest]:.2f} on the people who chose it, "
    f"and {next_ten[luckiest]:.2f} on the next.",
)

# %% [markdown]
# Now on the fists, with a search that anyone might run: which two channels, in which band? Each
# candidate gives a trial the class whose mean log power is nearest, from the person's own five labels
# a class. The first half of the people, 1 to 10 by default, *choose*. The second half *confirm*.
#
# **Predict:** how much of the winner's lead over the average candidate will be left?

# %%
people = sorted(fists.subjects)
choosers, confirmers = people[: len(people) // 2], people[len(people) // 2 :]

candidates = contest.search_pairs(fists, BUDGET)  # people by candidates
leads = 100 * candidates.sub(candidates.mean(axis=1), axis=0)
when_chosen, when_confirmed = leads.loc[choosers].mean(), leads.loc[confirmers].mean()
winner = when_chosen.idxmax()

confirming = candidates.loc[confirmers]
average = confirming.mean(axis=1)
say.result(
    fists,
    f"Of {len(when_chosen)} candidates, {winner} wins. On the people who chose it, it leads the "
    f"average candidate by {when_chosen[winner]:.1f} points.",
    say.gap("On the second half, the winner", confirming[winner], "the average", average),
)
data.remark("Most of the winner's lead is gone on people who had no say in choosing it.")

# %% [markdown]
# How does the curse grow with the search? The figure draws shorter lists from these candidates at
# random. The left panel shows one list, and the right one the mean of many lists' winners.
# **Change it:** try 1, then more. The first bar rises with the search. Does the second follow?


# %%
def draw_curse(tried):
    lists = np.random.default_rng(0).random((500, len(when_chosen))).argsort(axis=1)[:, :tried]
    x, y = when_chosen.to_numpy(), when_confirmed.to_numpy()
    winners = lists[np.arange(len(lists)), x[lists].argmax(axis=1)]
    fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.8), sharey=True, width_ratios=[3, 2])
    left.axline((0, 0), slope=1, color="0.6", linewidth=0.8, label="no fall")
    left.scatter(x, y, s=8, color="0.85", label="all the others")
    left.scatter(x[lists[0]], y[lists[0]], s=12, label="one list's candidates")
    left.scatter(x[winners[0]], y[winners[0]], s=90, marker="*", label="its winner")
    left.set(xlabel="Lead on the first half (points)", ylabel="Lead on the second half (points)")
    fig.legend(loc="outside upper center", ncols=4)
    bars = right.bar(["first half", "second half"], [x[winners].mean(), y[winners].mean()])
    right.bar_label(bars, fmt="%.1f")
    right.axhline(0, color="0.6", linewidth=0.8)
    right.set_title(f"The best of {len(lists[0])}, mean of {len(lists)} lists")
    return fig


alt = "Each candidate's lead on the two halves of the people, and the winner's mean lead on each."
helpers.explore(draw_curse, fists, alt, start={"tried": 30}, tried=[1, 3, 10, 30, 100, 420])

# %% [markdown]
# ### Who chose what
#
# The curse falls on us too. The settings of `calibrate`, of the borrowed tangent space and of the
# networks were developed on **PhysioNet's people 1 to 10 and the grasp's first five**, and fixed before
# the rest were scored. Their scores on those people may flatter them, so the leaderboard's circles
# leave those people out.
#
# Now we play the contest by the rule: the first half choose the winner, and the second half score it.
# The halves lend each other trials, but no score of the second has a say in the choice.

# %%
first_half, second_half = (on_fists[on_fists["subject"].isin(h)] for h in (choosers, confirmers))
rivals = [method for method in field if method != BASELINE]
champion = max(rivals, key=lambda method: helpers.person_scores(first_half, method, BUDGET).mean())
sentences = [
    f"Fists, {half}. {say.difference(results, champion, BASELINE, BUDGET)}"
    for half, results in {"where it won": first_half, "second half": second_half}.items()
]
say.result(fists, *sentences)
data.remark(
    "This winner's gain did not shrink, mainly because the baseline does worse on the second half."
)

# %% [markdown]
# The curse is a bias, and no promise that each winner falls. With so few entries, the differences
# between two small groups of people can hide it. The second half's figure is the one to report either
# way. So here is `calibrate` on the *fresh* people of each task, those on whom nothing was tuned.

# %%
fresh = {name: contest.fresh_people(results) for name, results in boards.items()}
fresh = {name: results for name, results in fresh.items() if len(results)}
sentences = [
    f"{name}, fresh people. {say.difference(results, 'calibrate', BASELINE, BUDGET)}"
    for name, results in fresh.items()
]
say.result([fists, grasp], *sentences)
data.remark("On fresh people, `calibrate` beats the baseline on both tasks.")

# %% [markdown]
# ### Labels to match
#
# A gain is easier to weigh as labels saved. How many does the baseline need to match what `calibrate`
# does with five a class, on fresh people? A mean within two points counts as a match, or a hair's
# breadth would turn a tie into "never". It is a rough reading of a noisy curve, with no interval.

# %%
budgets = {"Grasp or rest": [5, 10, 20, 40, "all"], "Left or right fist": [5, 10, "all"]}
sentences = []
for name, results in fresh.items():
    own_labels = helpers.evaluate(
        {BASELINE: field[BASELINE]}, datasets[name], budgets[name], subjects=results["subject"]
    )
    curve = helpers.per_person(own_labels).groupby("budget", sort=False)["accuracy"].mean()
    target = helpers.person_scores(results, "calibrate", BUDGET).mean()
    match = contest.labels_to_match(curve, target)
    sentences.append(f"{name}: calibrate scores {target:.2f}. Own labels {match}.")
say.result([fists, grasp], *sentences)

# %% [markdown]
# ### Exercise 1: an honest score without fresh people
#
# Where there is nobody left to confirm, *nest* the choice. For each person, pick the method with the
# best mean among the *other* people, and take that person's score with it.


# %%
def nested_score(scores):
    """scores: an array of shape (people, methods). Gives one number: the mean over people."""
    ...


exercises.NESTED_SCORE.check(nested_score)

# %% [markdown]
# ### Exercise 2: which number goes in the abstract?
#
# You tried forty pipelines on ten people. You then ran the best five on ten new people, and the third
# of them came top there. Which score is free of the curse?

# %%
exercises.WHICH_NUMBER.check(...)

# %% [markdown]
# **Stopping point.** You have seen a lead shrink, and know two cures. To resume, choose *Run All Above
# Selected Cell*.
#
# ## Part 3: Inside `calibrate` (50 minutes)
#
# The recipe has three steps. We write each with pyRiemann and scikit-learn.
#
# **1. Recentre.** A trial's covariance $C$ is measured against its own person's mean covariance
# $\bar C$, which takes no label. The result is a vector in the tangent space:
#
# $$z = \operatorname{upper}\bigl(\log(\bar C^{-1/2}\, C\, \bar C^{-1/2})\bigr).$$

# %%
from pyriemann.tangentspace import tangent_space


def recentred(X, centre):
    return tangent_space(helpers.covariances(X), centre)


def centre_of(X):
    return helpers.covariances(X).mean(axis=0)


diagrams.recentring(between="person")

# %% [markdown]
# **2. A prior from the others.** Code the classes as $t = \pm 1$. A decoder is a vector of weights $w$,
# and answers with the sign of $w^\top z$. *Ridge regression* on the other people's recentred trials
# gives the *prior* $w_0$, our best guess before the new person has given a label:
#
# $$w_0 = \arg\min_w \sum_{i \in \text{others}} (t_i - w^\top z_i)^2 + \lambda \lVert w \rVert^2 .$$

# %%
from sklearn.linear_model import Ridge


def ridge(Z, t, strength):
    return Ridge(alpha=strength, fit_intercept=False).fit(Z, t).coef_


def prior_from(others, strength):
    each = [others.person(subject) for subject in others.subjects]
    Z = np.vstack([recentred(person.X, centre_of(person.X)) for person in each])
    return ridge(Z, 2 * np.concatenate([person.y for person in each]) - 1, strength)


# %% [markdown]
# **3. An update from the labels.** The same again on the new person's trials, but the penalty now pulls
# the weights towards $w_0$, not towards zero:
#
# $$w = \arg\min_w \lVert t - Z w \rVert^2 + \lambda \lVert w - w_0 \rVert^2
#     = w_0 + (Z^\top Z + \lambda I)^{-1} Z^\top (t - Z w_0).$$
#
# So the labels fit only $t - Z w_0$, what the prior gets wrong. With no labels, $w = w_0$.
#
# <details><summary>Where the solution comes from, and why it is called a prior</summary>
#
# Write $w = w_0 + d$. The loss becomes $\lVert (t - Z w_0) - Z d \rVert^2 + \lambda \lVert d \rVert^2$,
# which is ordinary ridge regression of the residual. Its gradient vanishes where
# $(Z^\top Z + \lambda I)\, d = Z^\top (t - Z w_0)$.
#
# Suppose that people's weights scatter around $w_0$ as a Gaussian of variance $\tau^2$, and that $t$ is
# $Z w$ plus Gaussian noise of variance $\sigma^2$. Minus the log of the posterior is then this loss over
# $2 \sigma^2$, with $\lambda = \sigma^2 / \tau^2$. The more alike people are, the stronger the pull.
#
# </details>
#
# To enter `evaluate`, a method that borrows has a `pretrain`, which receives the other people, and
# declares what it `takes` from the new one. We fix $\lambda$ now, before any score.

# %%
from sklearn.base import BaseEstimator


class ByHand(BaseEstimator):
    takes = ("labelled", "unlabelled")

    def __init__(self, strength=10, trust=1):
        self.strength, self.trust = strength, trust

    def pretrain(self, others):
        self.prior_ = self.trust * prior_from(others, self.strength)

    def fit(self, X, y, unlabelled):
        self.centre_, self.w_ = centre_of(np.concatenate([X, unlabelled])), self.prior_
        if len(y):
            Z = recentred(X, self.centre_)
            self.w_ = self.prior_ + ridge(Z, 2 * y - 1 - Z @ self.prior_, self.strength)
        return self

    def predict(self, X):
        return (recentred(X, self.centre_) @ self.w_ > 0).astype(int)


# %% [markdown]
# `trust` scales the prior, so at 0 the same features meet own labels alone. The recipe assumes that
# the new person resembles the others. To break that, we also lend it people whose classes are swapped.
# Every row recentres on all of the grasp's training runs.
#
# **Predict:** how many labels will it take to undo a prior that points the wrong way?

# %%
from dataclasses import replace

BUDGETS = [0, 5, 20, "all"]
sound = helpers.evaluate({"By hand": ByHand()}, grasp, BUDGETS, people_folds=5)
no_prior = helpers.evaluate({"No prior": ByHand(trust=0)}, grasp, BUDGETS[1:], people_folds=5)
no_prior["borrows"] = False  # it has a pretrain, but keeps nothing of the other people

# %%
swapped = replace(grasp, y=1 - grasp.y)
recipes = {"By hand": ByHand(), "calibrate": recipe}
misled = helpers.evaluate(recipes, grasp, BUDGETS, sources=swapped, people_folds=5)

fig, axes = plt.subplots(1, 2, figsize=(9, 3.8), sharey=True)
lenders = {"The lenders as they are": sound, "With their classes swapped": misled}
for ax, (title, results) in zip(axes, lenders.items(), strict=True):
    plots.learning_curve(pd.concat([results, no_prior]), ax).set_title(title)
    ax.label_outer()
axes[0].get_legend().remove()
helpers.show(fig, grasp, alt="Learning curves with a sound prior, a reversed prior and none.")

# %%
no_labels, all_labels = (helpers.person_scores(sound, "By hand", k) for k in (0, "all"))
say.result(
    grasp,
    say.difference(pd.concat([sound, no_prior]), "By hand", "No prior", 5),
    say.gap("By hand with all labels", all_labels, "none", no_labels),
    "With swapped lenders, " + say.difference(misled, "calibrate", "By hand", 20),
)
data.remark(
    "The prior gives most of the accuracy at once, and the labels add a little. A reversed prior "
    "leaves our version worse than no prior at every budget, while `calibrate` recovers."
)

# %% [markdown]
# The library's `calibrate` does not fix `trust` or $\lambda$. It averages over several values of each, by
# how well they explain the new labels, and one of those trusts is negative. It also reads several bands
# and each channel's spectrum, adds the mirror, and leaves out the channels around the eyes. An exact
# reversal is its easy case: turned round, such a prior is as good as before. A useless one can only be
# dropped.
#
# ### Exercise 3: the update, from its equation
#
# Write step 3 with NumPy alone. It must work with fewer trials than features, and with none.


# %%
def update(prior, Z, t, strength):
    """prior: (features,). Z: (trials, features). t: (trials,), of -1 and 1. Gives the weights."""
    ...


exercises.UPDATE.check(update)

# %% [markdown]
# ### Exercise 4: a new day
#
# Tomorrow the cap sits differently. Keep the weights `w`, take the centre from today's unlabelled
# covariances, and decode today's trials. Use pyRiemann's `tangent_space`, as step 1 does.


# %%
def decode_today(w, unlabelled_covs, covs):
    """The covariances have shape (trials, channels, channels). Gives 0 or 1 for each of covs."""
    ...


exercises.DECODE_TODAY.check(decode_today)

# %% [markdown]
# **Stopping point.** You have written the recipe. To resume, choose *Run All Above Selected Cell*.
#
# ## Part 4: Check it, and take it home (25 minutes)
#
# A winner is a suspect like any other. Here are lesson 6's controls on `calibrate`, under the contest's
# rules. A high score is good news without the first second or without the eyes. From the frontal
# channels or before the cue, it calls for an explanation. (The fists' cues come in pairs, so a trace of
# the last trial could give the next away.)

# %%
LATE, FRONTAL, BEFORE = "Without the first second", "Frontal channels alone", "Before the cue"
CONTROLS = ["As analysed", LATE, "Without the eyes", FRONTAL, BEFORE]


def under_controls(unfiltered, channels, window):
    kept = dict.fromkeys([*channels, *helpers.region(unfiltered.ch_names, "frontal")])
    channels = [name for name in channels if name not in helpers.region(channels, "eyes")]
    method = {"calibrate": helpers.PriorDecoder(channels=channels)}
    unfiltered = unfiltered.pick(list(kept))
    found = helpers.run_controls(method, unfiltered, BUDGET, window=window, only=CONTROLS, **RULES)
    return {control: found.scores(control) for control in CONTROLS}


controls = {"Left or right fist": under_controls(data.load(None, (-2, 3)), fists.ch_names, (0, 3))}

# %%
raw_grasp = data.grasp(None, (-2, 3.5))
controls["Grasp or rest"] = under_controls(raw_grasp, grasp.ch_names, (0.5, 3.5))

fig, axes = plt.subplots(1, 2, figsize=(9, 3), sharex=True, sharey=True)
for ax, (name, scores) in zip(axes, controls.items(), strict=True):
    plots.rows(scores, ax, colour="black").set_title(name)
helpers.show(fig, [fists, grasp], alt="Each person's score under each control, on both tasks.")

# %%
sentences = [
    say.score(f"{name}, {control.lower()}", scores[control])
    for name, scores in controls.items()
    for control in (LATE, FRONTAL, BEFORE)
]
say.result([fists, grasp], *sentences)
data.remark(
    "On both tasks the score stays above chance without the first second, and without the eyes. "
    "But the fists can also be told from the frontal channels alone, so their score is no proof "
    "of motor imagery."
)

# %% [markdown]
# ### Calibrate, save, load, recentre
#
# Outside the loop the recipe is one call. The grasp's last person is new, and gives ten labelled trials
# and the rest of their first run unlabelled. The file holds arrays alone, so loading it runs no code.

# %%
import tempfile
from pathlib import Path

is_new = grasp.metadata["subject"] == grasp.subjects[-1]
others, new = grasp[~is_new], grasp[is_new]
runs = new.groups()
first_run, last_run = new[runs == runs[0]], new[runs == runs[-1]]

decoder = helpers.calibrate(others, labelled=first_run[:10], unlabelled=first_run[10:])
with tempfile.TemporaryDirectory() as folder:
    decoder.save(Path(folder) / "decoder.npz")
    loaded = helpers.load_decoder(Path(folder) / "decoder.npz")
print(loaded)

# %% [markdown]
# On another day, `recentre` takes a few unlabelled trials and keeps what the labels taught. This
# dataset has one day a person, so the last run stands in. These few trials show the calls, and are no
# measure of accuracy.

# %%
today = loaded.recentre(last_run.X[:20])
print("predicted", today.predict(last_run[20:]))
print("cued     ", last_run.y[20:])

# %% [markdown]
# ### Is your own result real?
#
# `eeg-report` runs the course's checks on your own files, and writes them as a web page:
#
# ```
# eeg-report run1.edf run2.edf --classes left right --out my-report
# ```
#
# From Python it is `make_report`, which also takes `Trials`. Here is its verdict on the same person.

# %%
from IPython.display import Markdown

from helpers.report import make_report

report = make_report(raw_grasp.person(grasp.subjects[-1]), window=(0.5, 3.5), n_permutations=199)
Markdown(report.verdict.replace("\n", "\n\n"))

# %% [markdown]
# ## Takeaways: what to try when
#
# | You have | Try first | Watch for | Lesson |
# |---|---|---|---|
# | Any result | A permutation test, split by run | Steps fitted before the split | 2, 3 |
# | A surprisingly good one | The confound controls | Eyes, the cue, the order of labels | 6 |
# | One person and many labels | The tangent space | People who have little effect to find | 1 |
# | Other people, and few labels or none | `calibrate` | Lenders who did another task | 4, 10 |
# | Other people, and time to train | EEGNet, aligned and fine-tuned | What it reads of the cue | 4, 6 |
# | Yesterday's decoder | Recentring on today's first trials | Training on the future | 5 |
# | Many unlabelled trials | Recentring, before any guessed labels | They cost the person's time too | 7 |
# | Cheap trials and dear labels | Active learning, against random | Cued labels come free | 8 |
# | Several candidates | A list made first, then fresh people | The winner's curse | 3, 10 |
#
# ## Discussion
#
# <details><summary>Why might very different decoders end close together?</summary>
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
# and report that number with its paired interval. People 11 to 20 will not do: you have seen them now.
#
# </details>
#
# <details><summary>What does this leaderboard leave out?</summary>
#
# Other budgets, days, tasks and laboratories. The borrowers' lenders wore the same cap and did the same
# task, and their time is not counted. The borrowers also had their settings tuned, and the baseline
# had none. Fresh people remove the luck from that tuning, but not the advantage.
#
# </details>
#
# ## Quiz

# %%
exercises.QUIZ

# %% [markdown]
# ## Further reading
#
# - Chapter 19 of Murphy's *Probabilistic Machine Learning: An Introduction*, on learning with fewer
#   labelled examples, is the outline that this course follows.
# - Jayaram and Barachant (2018) and Chevallier and colleagues (2024) describe MOABB, which runs such
#   contests across many datasets.
# - The course's page on `calibrate` gives the whole recipe and its limits. The project in `assignments/`
#   takes you through a study of your own.
