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
# # A worked project. Are three electrodes enough?
#
# This is `project`, filled in. So that it runs wherever the lessons do, it uses ten more people from the
# course's own dataset. Your project needs data that are new to you.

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

# %%
from dataclasses import replace

import numpy as np

import helpers
from helpers import plots, say
from helpers.course import project

# %% [markdown]
# ## 1. The plan

# %%
plan = project.Plan(
    question="With five labels a class, does a borrowed decoder do as well on C3, Cz and C4 "
    "as on all the electrodes over the motor strip?",
    data="PhysioNet's people 11 to 20, imagining the left or right fist. Nobody is left out.",
    method="Three electrodes",
    baseline="Motor strip",
    budget=5,
    protocol="within a day",
    band=(8, 32),
    window=(0.5, 3),
    margin=0.05,
    expectation="A loss of under five points, which would be a fair price for a headset that "
    "goes on in a minute.",
    abandon_if="The three electrodes score above chance with shuffled labels, or before the cue.",
)
plan

# %% [markdown]
# ## 2. The data
#
# Unfiltered and from before the cue, so that every control can run.

# %%
data = helpers.start_lesson(subjects=range(11, 21), written_for=range(11, 21))
wide = data.load(band=None, window=(-2, 4))

trials = wide.filter(plan.band).crop(*plan.window)
print(trials, f"Standard deviation: {trials.X.std():.1f} µV", sep="\n")
trials.metadata.assign(label=trials.y).value_counts(["label", "subject"]).sort_index().unstack()

# %% [markdown]
# ## 3. The comparison
#
# The two decoders differ in their electrodes alone. Both borrow from the same other people, and take the
# same labelled and unlabelled trials from the new one. Neither was tuned.

# %%
methods = {
    plan.method: helpers.BorrowedTangentSpace(channels=["C3", "Cz", "C4"]),
    plan.baseline: helpers.BorrowedTangentSpace(channels="motor"),
}
results = helpers.evaluate(methods, trials, [plan.budget], plan.protocol)

ax = plots.by_person(results)
helpers.show(
    ax.figure, results, alt="Each person's score with three electrodes and with the strip."
)
say.result(
    results,
    *(say.accuracy(results, name, plan.budget) for name in methods),
    say.difference(results, plan.method, plan.baseline, plan.budget, margin=plan.margin),
)

# %% [markdown]
# ## 4. The controls

# %%
rng, each_run = np.random.default_rng(0), trials.groups("subject", "session", "run")
shuffled_y = trials.y.copy()
for run in np.unique(each_run):
    shuffled_y[each_run == run] = rng.permutation(trials.y[each_run == run])
mine, settings = {plan.method: methods[plan.method]}, {"protocol": plan.protocol}
shuffled = helpers.evaluate(mine, replace(trials, y=shuffled_y), [plan.budget], **settings)
controls = helpers.run_controls(
    mine, wide, plan.budget, band=plan.band, window=plan.window, **settings
)

# %%
scores = {name: controls.scores(name) for name in controls.results["control"].unique()}
scores["Shuffled labels"] = helpers.person_scores(shuffled, plan.method, plan.budget)
ax = plots.rows(scores, colour="0.25")
helpers.show(ax.figure, results, alt="Each person's score under each control.")
say.result(
    results,
    *(say.score(name, people) for name, people in scores.items()),
    *(f"{name} was skipped. {reason}" for name, reason in controls.skipped.items()),
)

# %% [markdown]
# ## 5. The report
#
# This report is about the real recordings, so it is shown only with them.

# %%
data.remark(
    "**Answer.** The comparison is not resolved. Its interval holds losses larger than my margin, "
    "and gains too. So I cannot say that three electrodes are enough, although the two means lie "
    "close together."
)
data.remark(
    "**Controls.** The three electrodes are not resolved from chance with shuffled labels, nor "
    "before the cue, so my rule for abandoning the claim was not met. Two other controls worry me. "
    "Slow waves around the eyes, and the order of the labels alone, each beat my decoder. "
    "It is given neither, and its mean hardly moves when the eyes are regressed out. "
    "But a decoder that was given them would look far better than it is."
)

# %% [markdown]
# **Limits.** Ten people, one sitting, one laboratory. The three electrodes were picked out of a full
# research cap; a quick headset would have other electrodes and another reference.
#
# **Changes to the plan.** None. No other comparison was scored.
#
# **Next.** An interval shrinks with the square root of the number of people, so halving it takes four
# times as many. The dataset has them. I would run the same plan on people 21 to 80.
#
# ## How the rubric marks this
#
# | Criterion | Marks | Why |
# |---|---|---|
# | Plan | 20 | One comparison, a margin with its reason, and a rule for giving up |
# | Data | 5 | Described and credited, but from a dataset that the lessons use |
# | Evaluation | 20 | The methods differ in one thing, on the same splits |
# | Controls | 20 | It says what the alarming ones do and do not mean |
# | Report | 20 | It does not read "not resolved" as "the same" |
# | Reproducible | 10 | Every number is computed, and every draw is seeded |
