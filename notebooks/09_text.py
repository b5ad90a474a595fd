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
# # 9. Does the borrowed-features recipe work outside EEG?
#
# **95 minutes.** This lesson is optional. It takes up lesson 4's *frozen features*: take a network
# trained on other data, freeze it, and fit a small classifier to its features. It needs the `text` extra
# (`make text`) and downloads a 91 MB model.
#
# That did poorly with our EEG network, which was pretrained on about a thousand trials. A *sentence
# encoder* has been trained on vastly more text. Here we see what the same recipe is worth when there is
# that much to borrow.
#
# After this lesson you can:
#
# - turn sentences into features with a frozen encoder, and classify them from few labels or none;
# - say why clusters in a two-dimensional map are no proof;
# - let a classifier answer "none of these".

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
    wanted = ["few-labels[text] @ " + max(wheels, default=address)]
    wanted += [f"{name}=={importlib.metadata.version(name)}" for name in ("numpy", "torch")]
    pip = subprocess.run([sys.executable, "-m", "pip", "install", *wanted], capture_output=True)
    assert pip.returncode == 0, pip.stderr.decode()

# %% [markdown]
# ## Part 1: Embeddings and maps (45 minutes)
#
# The task is to sort remarks into four *families* of complaint. Some have a *plain* wording, which
# names the trouble. Others are *oblique*, and only tell a story about it. A few fit no family.
#
# > **These sentences are model-written and model-labelled.** No person said them, and neither they
# > nor any classifier in this lesson is of diagnostic use. The plain ones were written to be easy.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

import helpers
from helpers import plots, say
from helpers.course import text
from helpers.exercises import lesson09 as exercises

text.set_up()
SOURCE = "model-written and model-labelled sentences"
table = text.load_sentences()
pd.set_option("display.max_colwidth", 90)
table.groupby(["wording", "family"]).head(1)

# %% [markdown]
# An *embedding* is the list of numbers that a pretrained encoder gives a sentence. This encoder was
# trained to give like numbers to sentences of like meaning. It treats each sentence alone and learns
# nothing from ours, so we can embed them all once, before any split.

# %%
from sentence_transformers import SentenceTransformer

encoder = SentenceTransformer(str(text.encoder_folder()), trust_remote_code=False)
sentences, y = table["sentence"].to_numpy(object), table["family"].to_numpy(object)
embeddings = encoder.encode(list(sentences), normalize_embeddings=True)
plain, oblique, unrelated = (
    np.flatnonzero(table["wording"] == wording) for wording in ("plain", "oblique", "unrelated")
)
embeddings.shape

# %% [markdown]
# Two embeddings are alike if they point the same way. That is their *cosine similarity*:
#
# $$\cos(a, b) = \frac{a^\top b}{\lVert a \rVert \, \lVert b \rVert}.$$
#
# Ours have length 1 already, so a matrix product compares every pair. Beside it we draw a map:
# *t-SNE* places the sentences on a plane so that near neighbours stay near. Neither sees a label.
#
# **Predict:** will the four families of plain sentences separate by themselves?

# %%
from sklearn.manifold import TSNE


def tsne(perplexity=15):  # perplexity: roughly, how many neighbours count as near
    return TSNE(perplexity=perplexity, metric="cosine", random_state=0)


def draw_map(ax, points, title, legend=False):
    sns.scatterplot(
        x=points[:, 0], y=points[:, 1], hue=y[plain], style=y[plain], legend=legend, ax=ax
    )
    ax.set(title=title, xticks=[], yticks=[])
    if legend:
        plots.legend_beside(ax)


# %%
families = pd.unique(y[plain])
similarity = embeddings[plain] @ embeddings[plain].T
middles = [np.flatnonzero(y[plain] == family).mean() for family in families]

fig, (left, right) = plt.subplots(1, 2, figsize=(10, 3.9))
fig.colorbar(left.imshow(similarity, vmin=0.1, vmax=0.6, cmap="Blues"), extend="both")
left.set(xticks=middles, xticklabels=families, yticks=middles, yticklabels=families)
left.set_title("Cosine similarity of every pair")
plain_map = tsne().fit_transform(embeddings[plain])
draw_map(right, plain_map, "t-SNE map, coloured afterwards", legend=True)
helpers.show(fig, SOURCE, alt="Four dark blocks of similar sentences, and four groups on a map.")

# %% [markdown]
# Sentences of one family are more alike than those of two, and on the map most lie beside their own
# kind. Nobody told the encoder about our families: it brought that from its pretraining.
#
# ### Exercise 1: how alike are two sentences?
#
# Write the equation for vectors of any length.


# %%
def cosine_similarity(A, B):
    """A: (n, features). B: (m, features). Gives the (n, m) similarities of their rows."""
    ...


exercises.COSINE_SIMILARITY.check(cosine_similarity)

# %% [markdown]
# ### Why a map is no proof
#
# Here is that map again, beside two of pure noise. For the last, the noise first passes through linear
# discriminant analysis (LDA), which finds the directions that best part the labels. In a pipeline,
# such a step is easily overlooked.
#
# **Predict:** which will show the cleanest clusters?

# %%
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

noise = np.random.default_rng(0).standard_normal(embeddings[plain].shape)
lda = LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.5)
inputs = {
    "Embeddings": embeddings[plain],
    "Noise": noise,
    "Noise, after a step that saw the labels": lda.fit_transform(noise, y[plain]),
}


def draw_maps(perplexity):
    fig, axes = plt.subplots(1, 3, figsize=(10, 3.2))
    for ax, (title, X) in zip(axes, inputs.items(), strict=True):
        draw_map(ax, tsne(perplexity).fit_transform(X), title, legend=ax is axes[-1])
    return fig


alt = "Three maps. The families separate most cleanly in noise that was reduced with its labels."
helpers.explore(draw_maps, SOURCE, alt, start={"perplexity": 15}, perplexity=[2, 5, 15, 40])

# %% [markdown]
# The cleanest clusters are made of nothing. That map was told the answer, which is lesson 2's leak, and
# the picture does not show it. **Change it:** at a perplexity of 2, even the unlabelled noise breaks into
# islands.
#
# ### Exercise 2: read the map
#
# A paper shows four clean clusters, one for each diagnosis. What would convince you that the features
# tell the diagnoses apart?

# %%
exercises.MAP_EVIDENCE.check(...)

# %% [markdown]
# **Stopping point.** You have embeddings, and a reason to test them. To resume, select the next cell
# and choose *Run All Above Selected Cell*.
#
# ## Part 2: Few labels, none, and none of these (50 minutes)
#
# The rival is *TF-IDF*, which counts a sentence's words and gives rare ones more weight. It borrows
# nothing. We hold out each quarter of the sentences in turn. From the rest we draw a few labels of each
# family, the same for both kinds of features, and repeat the draw five times.

# %%
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline

from helpers.progress import progress

BUDGETS = [1, 2, 5, 10, 18]
methods = {
    "Embeddings": (LogisticRegression(), embeddings),
    "TF-IDF": (make_pipeline(TfidfVectorizer(), LogisticRegression()), sentences),
}


def quarters(rows):
    folds = StratifiedKFold(4, shuffle=True, random_state=0).split(rows, y[rows])
    return [(rows[pool], rows[test]) for pool, test in folds]


# %%
rows = []
for pool, test in progress(quarters(plain) + quarters(oblique), "Quarters"):
    for draw in range(5):
        shuffled = table.iloc[pool].sample(frac=1, random_state=draw)
        for budget in BUDGETS:
            train = shuffled.groupby("family").head(budget).index
            for name, (model, X) in methods.items():
                correct = model.fit(X[train], y[train]).predict(X[test]) == y[test]
                rows += [(name, budget, *pair) for pair in zip(test, correct, strict=True)]
scores = pd.DataFrame(rows, columns=["method", "budget", "row", "correct"])
scores = scores.pivot_table("correct", "row", ["method", "budget"]).astype(float)

# %% [markdown]
# The encoder can also embed a *description* of each family. Giving each sentence to the nearest
# description needs no labelled example: it is *zero-shot*. These four were written once. Rewording
# them until the score rises would be tuning on the test set.
#
# **Predict:** what will the oblique wording do to each method?

# %%
descriptions = {
    "low mood": "I feel sad, empty and hopeless, and have lost interest in things.",
    "anxiety": "I feel nervous and afraid, and I worry that something bad will happen.",
    "attention": "I am easily distracted and forgetful, and I cannot concentrate.",
    "sleep": "I cannot fall asleep or stay asleep, and I am sleepy in the day.",
}
anchors = encoder.encode([descriptions[family] for family in families], normalize_embeddings=True)
zero_shot = pd.Series(families[(embeddings @ anchors.T).argmax(axis=1)] == y, dtype=float)

# %%
wordings = {"Plain": plain, "Oblique": oblique}
fig, axes = plt.subplots(1, 2, figsize=(9, 3.4), sharey=True)
for ax, (wording, own) in zip(axes, wordings.items(), strict=True):
    plots.draw_chance(ax, len(own), 1 / 4)
    ax.patches[0].set_label("guessing")
    curves = scores.loc[own].melt()
    sns.lineplot(curves, x="budget", y="value", hue="method", marker="o", seed=0, ax=ax)
    ax.plot(0, zero_shot[own].mean(), "D", color="black", label="Descriptions")
    ax.set(title=wording, xlabel="Labels a class", ylabel="Accuracy", xticks=[0, *BUDGETS])
axes[0].get_legend().remove()
plots.legend_beside(axes[1])
helpers.show(fig, SOURCE, alt="Embeddings lie above TF-IDF, and both fall on oblique sentences.")

# %%
results = []
for wording, own in wordings.items():
    embedded, counted = (scores.loc[own, (name, 5)] for name in methods)
    for name, first in {"embeddings, 5 a class": embedded, "descriptions": zero_shot[own]}.items():
        results += [say.gap(f"{wording}: {name}", first, "TF-IDF, 5 a class", counted, "sentences")]
say.result(SOURCE, *results)

# %% [markdown]
# The borrowed features beat word counts at every budget, and the four descriptions alone beat word
# counts with every label. But oblique wording costs the embeddings much of their accuracy. Borrowing
# pays as far as the encoder's idea of "alike" is the one that your labels need.
#
# The intervals are rough, since the sentences share their training sets. And a model wrote both the
# sentences and the descriptions. They are short and share few words, which is hard on word counts.
# Real people's words would be another test.
#
# ### None of these
#
# A classifier shares out every sentence among its four families, even one about pizza. To refuse, it
# needs a measure of *fit*. Take each family's mean embedding $c_k$, lesson 8's *prototype*, and answer
#
# $$\hat y = \begin{cases} \arg\max_k \cos(x, c_k) & \text{if } \max_k \cos(x, c_k) \ge \theta, \\
# \text{none} & \text{otherwise.} \end{cases}$$
#
# We set the threshold $\theta$ so that it refuses one in twenty held-out plain sentences. The unrelated
# ones have no say in it, so they can test it.

# %%
from sklearn.preprocessing import normalize


def likeness(X, known):
    prototypes = [embeddings[known][y[known] == family].mean(axis=0) for family in families]
    return X @ normalize(prototypes).T


held_out = [likeness(embeddings[test], pool).max(axis=1) for pool, test in quarters(plain)]
fit = {
    "Plain, held out": np.concatenate(held_out),
    "Oblique": likeness(embeddings[oblique], plain).max(axis=1),
    "Unrelated": likeness(embeddings[unrelated], plain).max(axis=1),
}
threshold = np.quantile(fit["Plain, held out"], 0.05)

# %%
fig, ax = plt.subplots(figsize=(7.5, 3))
sns.swarmplot(fit, orient="h", size=3.5, color="C0", ax=ax)
ax.axvline(threshold, color="black", linestyle="--")
ax.set(xlabel="Cosine similarity to the nearest prototype", title="Left of the line: none of these")
helpers.show(
    fig, SOURCE, alt="Unrelated sentences lie mostly below the threshold, plain ones above."
)
refused = {name: f"{(own < threshold).sum()} of {len(own)}" for name, own in fit.items()}
say.result(SOURCE, *(f"{name}: {count} refused." for name, count in refused.items()))

# %% [markdown]
# It refuses most unrelated sentences. The price is that it also refuses many oblique ones, which do
# belong to a family.
#
# **Change it:** put your own sentences in the list. They stay in this kernel.

# %%
mine = ["I am depressed.", "I like pizza.", "I lie awake worrying.", "I am not anxious at all."]

alike = likeness(encoder.encode(mine, normalize_embeddings=True), plain)
answers = pd.DataFrame(alike, index=mine, columns=families).round(2)
answers["answer"] = np.where(alike.max(axis=1) >= threshold, families[alike.argmax(axis=1)], "none")
answers

# %% [markdown]
# "I like pizza" fits no family, and the answer says so. But "I am not anxious at all" goes to anxiety:
# the embedding holds the topic better than the "not".
#
# ### Exercise 3: refuse
#
# Write the rule for any table of similarities. An EEG decoder needs the same, for all the time in which
# its user means neither left nor right.


# %%
def answer_or_none(similarities, families, threshold):
    """similarities: (sentences, families). Gives a list with a family, or "none", for each row."""
    ...


exercises.ANSWER_OR_NONE.check(answer_or_none)

# %% [markdown]
# ## Takeaways
#
# - The recipe is the same for any signal: a frozen encoder, then a small classifier.
# - What it is worth depends on whether the encoder has learnt the likeness that you need.
# - A map can show clusters in noise. Only a held-out score is evidence.
# - A classifier always picks a class, unless you give it a way to refuse.
#
# ## Discussion
#
# <details><summary>Why might borrowing pay more for text than for EEG?</summary>
#
# There is far more text to pretrain on, and a word means much the same whoever types it. A channel
# carries a different mixture of sources on every head, and a single trial is mostly noise.
#
# </details>
#
# <details><summary>What would it take to trust such a classifier with real people's words?</summary>
#
# Sentences from many people, with their consent; labels from a source independent of the wording; a
# split by person; and a look at whom it fails and whom it refuses. A remark is still no diagnosis.
#
# </details>
#
# ## Quiz

# %%
exercises.QUIZ

# %% [markdown]
# ## Further reading
#
# - The `sentence-transformers` documentation, and the model card of `all-MiniLM-L6-v2`.
# - scikit-learn's documentation of `TSNE`, which leads to van der Maaten and Hinton (2008),
#   *Visualizing High-Dimensional Data Using t-SNE*.
