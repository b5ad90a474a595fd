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
# # Assignment 1. Can you build the standard decoder from NumPy?
#
# **About 3 hours, in six steps.** Do lessons 0 and 1 first. You need matrix products and eigenvectors.
#
# Lesson 1 took covariances, common spatial patterns and the tangent space from pyRiemann. Here you write
# them, until your numbers are pyRiemann's, and then decode ten people with your own code.
#
# Use NumPy (and `scipy.linalg`, if you like), but not pyRiemann, inside your functions. Each step checks
# itself on made-up cases, and may call your earlier steps. A cell that shows ⏳ runs your code on the
# recordings: run it again once the steps that it names are right. Keep the functions' names.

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
import numpy as np
import pandas as pd
import scipy.linalg  # noqa: F401 (for your answers)
from pyriemann.estimation import Covariances, Shrinkage
from pyriemann.spatialfilters import CSP
from pyriemann.tangentspace import TangentSpace
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline

import helpers
from helpers import plots, say
from helpers.course import diagrams
from helpers.exercises import assignment1 as exercises
from helpers.progress import progress

data = helpers.start_lesson(subjects=None)
trials = data.grasp()
person = trials.person(trials.subjects[0])
trials

# %% [markdown]
# Each trial is rest (0) or an imagined grasp (1), at 8-32 Hz. We will hold your answers against
# pyRiemann's on the first person, by their largest difference as a share of the largest value.

# %%
X, y = person.X.astype(float), person.y
their_covs = make_pipeline(Covariances("scm"), Shrinkage(0.01)).fit_transform(X)


def compare(name, mine, theirs):
    gap = np.abs(np.subtract(mine, theirs)).max() / np.abs(theirs).max()
    say.result(trials, f"{name}: yours and pyRiemann's differ by at most {gap:.0e} of the largest.")


# %% [markdown]
# ## Step 1: covariance
#
# Let $X$ be one trial, $n$ channels by $T$ samples, after each channel's mean has been subtracted. Its
# covariance is $\Sigma$. With few samples, or after an average reference, some direction has no variance
# and $\Sigma$ has no inverse. *Shrinkage* mends that, by mixing in a share $\alpha$ of the identity $I$,
# scaled to the same total power. That total is the *trace* $\operatorname{tr} \Sigma$, the sum of the
# diagonal:
#
# $$\Sigma = \frac{1}{T} X X^\top \qquad
# C = (1 - \alpha)\, \Sigma + \alpha\, \frac{\operatorname{tr} \Sigma}{n}\, I$$


# %%
def covariances(X, shrinkage):
    """X: (trials, channels, times). shrinkage: alpha. Gives (trials, channels, channels)."""
    ...


exercises.COVARIANCES.check(covariances)

# %%
if exercises.STEPS.passed(globals(), 1):
    compare("Covariances", covariances(X, 0.01), their_covs)

# %% [markdown]
# ## Step 2: common spatial patterns (CSP)
#
# A spatial filter $w$ turns a trial into one signal, whose power is $w^\top C w$. Let $C_0$ and $C_1$ be
# the plain means of each class's covariances. The share of that power which belongs to class 1 is
#
# $$\lambda(w) = \frac{w^\top C_1 w}{w^\top (C_0 + C_1)\, w}.$$
#
# A filter tells the classes apart when $\lambda$ is far from ½, *on either side*. The candidates are the
# solutions of $C_1 w = \lambda\, (C_0 + C_1)\, w$, a *generalised eigenproblem*, which
# `scipy.linalg.eigh` solves when it is given both matrices. Give the `n_filters` whose $\lambda$ lies
# furthest from ½, one in each row. Their order, signs and lengths are up to you.
#
# <details><summary>Why an eigenproblem?</summary>
#
# Write $B = C_0 + C_1$. The gradient of $\lambda$ is $2\,(C_1 w - \lambda B w) / (w^\top B w)$, which is
# zero exactly where $C_1 w = \lambda B w$. So the largest and smallest shares are eigenvalues. Putting
# $w = B^{-1/2} u$ gives the ordinary problem $B^{-1/2} C_1 B^{-1/2} u = \lambda u$: CSP is whitening,
# then a rotation.
#
# </details>


# %%
def csp_filters(covs, y, n_filters):
    """covs: (trials, channels, channels). y: 0 or 1 each. Gives (n_filters, channels)."""
    ...


exercises.CSP_FILTERS.check(csp_filters)

# %%
if exercises.STEPS.passed(globals(), 1, 2):
    mine = np.asarray(csp_filters(covariances(X, 0.01), y, 4))
    theirs = CSP(nfilter=4).fit(their_covs, y).filters_
    # The projection onto the filters' span ignores their order, signs and lengths.
    compare("CSP filters", np.linalg.pinv(mine) @ mine, np.linalg.pinv(theirs) @ theirs)

# %% [markdown]
# ## Step 3: a function of a matrix
#
# CSP needs labels to choose a few directions. The tangent space keeps them all, and needs none. Here
# is lesson 1's toy again, with two channels and the two fists. Each ellipse is one trial's covariance.

# %%
diagrams.tangent_steps()

# %% [markdown]
# Whitening takes the inverse square root of a matrix, and the last step its logarithm. Neither is done
# entry by entry.
#
# A symmetric matrix is a rotation $V$, a stretch by its eigenvalues, and the rotation back; a function of
# the matrix acts on the stretches alone:
#
# $$C = V \operatorname{diag}(\lambda)\, V^\top \qquad f(C) = V \operatorname{diag}(f(\lambda))\, V^\top$$


# %%
def matrix_function(matrix, f):
    """matrix: one symmetric (channels, channels). f: such as np.log. Gives the same shape."""
    ...


exercises.MATRIX_FUNCTION.check(matrix_function)

# %% [markdown]
# ## Step 4: the mean of covariances
#
# Powers change by factors, so the natural mean of 1 and 100 is 10. The *Riemannian mean* $M$ does the
# same for matrices. It has no formula, but a loop finds it. Start from the plain mean, and repeat:
#
# $$L = \frac{1}{N} \sum_{i=1}^{N} \log\!\left(M^{-1/2}\, C_i\, M^{-1/2}\right) \qquad
# M \leftarrow M^{1/2} \exp(L)\, M^{1/2}$$
#
# In words: whiten by the guess, average the logarithms, and move the guess by that average. Stop when
# every entry of $L$ is within $10^{-8}$ of zero, on either side, or after 50 rounds. Each root,
# $\log$ and $\exp$ here is a function of a matrix, so use your `matrix_function`.


# %%
def riemannian_mean(covs):
    """covs: (trials, channels, channels). Gives (channels, channels)."""
    ...


exercises.RIEMANNIAN_MEAN.check(riemannian_mean)

# %% [markdown]
# ## Step 5: the tangent space
#
# Map each covariance to $L_i = \log\!\left(M^{-1/2}\, C_i\, M^{-1/2}\right)$. That is symmetric, so its
# upper triangle holds everything. List it row by row, as `np.triu_indices` does. Each entry off the
# diagonal stands for two, so multiply it by $\sqrt 2$. The vector's length is then the *Riemannian
# distance* from $M$ to $C_i$.


# %%
def tangent_vectors(covs, mean):
    """covs: (trials, n, n). mean: (n, n). Gives (trials, n * (n + 1) / 2)."""
    ...


exercises.TANGENT_VECTORS.check(tangent_vectors)

# %%
if exercises.STEPS.passed(globals(), 1, 4, 5):
    covs, space = covariances(X, 0.01), TangentSpace().fit(their_covs)
    mean = riemannian_mean(covs)
    compare("The mean", mean, space.reference_)
    compare("Tangent vectors", tangent_vectors(covs, mean), space.transform(their_covs))

# %% [markdown]
# ## Step 6: the decoder
#
# Put your steps together, with a shrinkage of 0.01 and scikit-learn's `LogisticRegression()` as it
# comes. Think about which trials may go into the mean.


# %%
def tangent_decoder(X_train, y_train, X_test):
    """Gives each test trial's probability of class 1, with the shape (test trials,)."""
    ...


exercises.TANGENT_DECODER.check(tangent_decoder)

# %% [markdown]
# ## The result
#
# Now everyone, with each run held out in turn. The CSP decoder is your filters, the logarithm of the
# power behind each, and the same classifier. The planned comparison is the tangent space against CSP.
# Each dot will be a person, and each diamond their mean, on its 95% interval. One person who guesses
# would score within the grey band.
#
# **Predict:** which wins, and will ten people be enough to tell?


# %%
def csp_decoder(X_train, y_train, X_test):
    train, test = covariances(X_train, 0.01), covariances(X_test, 0.01)
    filters = csp_filters(train, y_train, 4)
    train, test = (np.log(np.einsum("fi,tij,fj->tf", filters, c, filters)) for c in (train, test))
    centre = train.mean(axis=0)  # so that the filters' lengths do not matter
    return LogisticRegression().fit(train - centre, y_train).predict_proba(test - centre)[:, 1]


def held_out_accuracy(decode, one):
    X, right = one.X.astype(float), []
    for train, test in LeaveOneGroupOut().split(X, groups=one.metadata["run"]):
        right.extend((np.asarray(decode(X[train], one.y[train], X[test])) > 0.5) == one.y[test])
    return np.mean(right)


def pyriemann_accuracy(one):
    steps = Covariances("scm"), Shrinkage(0.01), TangentSpace(), LogisticRegression()
    by_run = {"groups": one.metadata["run"], "cv": LeaveOneGroupOut()}
    predicted = cross_val_predict(make_pipeline(*steps), one.X.astype(float), one.y, **by_run)
    return np.mean(predicted == one.y)


# %%
if exercises.STEPS.passed(globals(), 1, 2, 6):
    scores = pd.DataFrame(columns=["CSP", "Tangent space", "pyRiemann"], dtype=float)
    for subject in progress(trials.subjects, "People"):
        one = trials.person(subject)
        yours = [held_out_accuracy(decode, one) for decode in (csp_decoder, tangent_decoder)]
        scores.loc[subject] = [*yours, pyriemann_accuracy(one)]

    ax = plots.rows(scores, chance=0.5, n_trials=len(person))
    ax.set_xlabel("Accuracy")
    helpers.show(
        ax.figure, trials, alt="Each person's accuracy with your two decoders and pyRiemann's."
    )
    matched = np.isclose(scores["Tangent space"], scores["pyRiemann"]).sum()
    say.result(
        trials,
        f"Your tangent space scores exactly as pyRiemann's for {matched} of {len(scores)} people.",
        say.score("Your tangent space", scores["Tangent space"]),
        say.gap("Your tangent space", scores["Tangent space"], "your CSP", scores["CSP"]),
    )

# %% [markdown]
# ## In your own words
#
# Edit this cell, and answer each in a few sentences.
#
# 1. What does the comparison above allow you to claim, and what does it not?
# 2. Multiply every trial by a million, as a wrong unit would. Which of your steps give another result,
#    and does the decoder? Work it out, then try it.
# 3. Which of your steps use labels? Which learn from the data without them, and why must those too be
#    kept from the test run?
#
# To hand this in, restart the kernel, run all cells, save, and send this file. The last definition of
# each function is the one that is marked, so give any experiment another name.
