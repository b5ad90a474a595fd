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
# # Project. Your question, on data that you have not seen
#
# **About 10 hours.** Do lessons 1 to 6 and assignment 2 first. `project_example` is this notebook,
# filled in.
#
# Ask one question, write down how you will answer it, and only then look. You are marked on whether a
# reader can trust your answer. "Not resolved" and "my method lost" can earn full marks.
#
# ## The rubric, out of 100
#
# - **Plan, 20.** One question, one comparison and a margin with its reason, handed in before any
#   score; each later change is declared. *Half:* written first, but leaves a choice open.
# - **Data, 10.** New to you; credited, with licence or consent; people, trials, unit and exclusions
#   stated. *Half:* new, but described in part.
# - **Evaluation, 20.** Same splits, labels and tuning effort for both methods; nothing learnt from
#   test trials; a baseline that a sceptic would choose. *Half:* no leak, but a weak baseline or
#   unequal effort.
# - **Controls, 20.** All that the data allow are run and interpreted, and the claim shrinks to fit
#   them. *Half:* run, but not interpreted.
# - **Report, 20.** The difference, its interval and the number of people; each person shown; limits
#   stated; unplanned analyses marked. *Half:* right numbers, but claims more than they show.
# - **Reproducible, 10.** Runs from a fresh kernel and gives the reported numbers. *Half:* runs after
#   a small repair.
#
# Work that meets neither description earns nothing for that criterion.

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
import pandas as pd

import helpers
from helpers import plots, say
from helpers.course import project

data = helpers.start_lesson(subjects=None)

# %% [markdown]
# ## 1. The plan
#
# Fill in every `...` before you load anything. Some questions of the right size:
#
# - Does borrowing from other people beat five labels of one's own, on a dataset of another laboratory?
# - Does yesterday's decoder do better today if it is recentred?
# - How much is lost with three electrodes, or with trials half as long?
#
# Send the *fingerprint* that this cell shows to your instructor, or to yourself. It changes whenever the
# plan does.

# %%
plan = project.Plan(
    question=...,  # one sentence, which a comparison can answer
    data=...,  # which recordings and people, and your rule for leaving any out
    method=...,  # a short name
    baseline=...,  # a short name
    budget=...,  # labels a class, or "all"
    protocol=...,  # "within a day", "the next day" or "another day"
    band=...,  # such as (8, 32)
    window=...,  # such as (0.5, 3)
    margin=...,  # the largest difference that you would call the same, such as 0.05
    expectation=...,  # what you expect, and why you chose that margin
    abandon_if=...,  # the result of a control that would make you withdraw the claim
)
plan

# %% [markdown]
# ## 2. The data
#
# Load `Trials` that no lesson has shown you, from at least five people. The controls can do most with
# a wide band, and a window that starts at the cue or before it. For example:
#
# ```python
# wide = helpers.load_moabb("BNCI2014_004", band=(0.5, 40), window=(0, 4))  # downloads it
# wide = helpers.read_trials("my_bids_folder", ["left", "right"], band=None, window=(-1.5, 4))
# ```
#
# Check the counts below against the dataset's description: a folder may hold practice runs, which
# `read_trials(..., exclude_runs=[0])` leaves out. `wide = replace(wide, source="Who recorded it")` puts
# the credit under each figure.

# %%
wide = ...

if plan.ready(wide=wide):
    trials = wide.filter(plan.band).crop(*plan.window)
    print(trials, f"Standard deviation: {trials.X.std():.1f} µV", sep="\n")
    table = trials.metadata.assign(label=np.array(trials.classes)[trials.y])
    for column in ("label", "session", "run"):
        print(f"\nTrials by {column}:", pd.crosstab(table[column], table["subject"]), sep="\n")

# %% [markdown]
# *Say here who recorded these data, under what licence or consent, and what you left out.*
#
# ## 3. The comparison
#
# A method is any scikit-learn classifier of trials, such as `helpers.tangent_decoder()`,
# `helpers.PriorDecoder()`, or one of your own. Try yours on `helpers.simulate(5)` until it runs, so that
# you see the real scores once.

# %%
method = ...
baseline = ...

if plan.ready(wide=wide, method=method, baseline=baseline):
    methods = {plan.method: method, plan.baseline: baseline}
    results = helpers.evaluate(methods, trials, [plan.budget], plan.protocol)
    ax = plots.by_person(results)
    helpers.show(ax.figure, results, alt="Each person's score with the method and the baseline.")
    say.result(
        results,
        *(say.accuracy(results, name, plan.budget) for name in methods),
        say.difference(results, plan.method, plan.baseline, plan.budget, margin=plan.margin),
    )

# %% [markdown]
# ## 4. The controls
#
# With shuffled labels, your method must fall to chance. If it does not, look for a leak before you read
# anything else. The other controls are lesson 6's, and ask *what* is being decoded. They cut each
# trial before they filter it, so "As analysed" can differ a little from your score above.

# %%
if plan.ready(wide=wide, method=method, baseline=baseline):
    rng, each_run = np.random.default_rng(0), trials.groups("subject", "session", "run")
    shuffled_y = trials.y.copy()
    for run in np.unique(each_run):
        shuffled_y[each_run == run] = rng.permutation(trials.y[each_run == run])
    mine, settings = {plan.method: method}, {"protocol": plan.protocol}
    shuffled = helpers.evaluate(mine, replace(trials, y=shuffled_y), [plan.budget], **settings)
    controls = helpers.run_controls(
        mine, wide, plan.budget, band=plan.band, window=plan.window, **settings
    )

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
# Edit this cell. A page is enough.
#
# **Answer.** *The planned comparison: a gain, a loss, the same within the margin, or not resolved.*
#
# **Controls.** *What each shows, whether your rule for abandoning the claim was met, and what could not be
# tested.*
#
# **Limits.** *The people, days and tasks of which this says nothing.*
#
# **Changes to the plan.** *Each one, and why; and every analysis that you tried and do not show.*
#
# **Next.** *The one experiment that you would run now.*
