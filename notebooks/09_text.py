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
# # 9. Does the borrowed-features recipe work outside EEG?
#
# **25 minutes, optional.** It assumes lesson 4's recipe: take a network that was trained on other
# data, freeze it, and fit a small classifier to its features. It needs the `text` extra and a 91 MB
# model.
#
# Our EEG network was pretrained on a few hundred trials. A *sentence encoder* has been trained on
# vastly more text. Here we see what the same recipe is worth when there is that much to borrow.
#
# After this lesson you can:
#
# - turn sentences into features with a frozen encoder, and classify them from few labels or none;
# - say why clusters in a two-dimensional map are no evidence.
#
# ## The sentences
#
# The task is to sort everyday remarks into four families of complaint, which overlap as they do in
# life: a sleepless night may come from worry, and end in tears.
#
# > **These sentences are model-written and model-labelled.** No person said them, and neither they
# > nor any classifier in this lesson is of diagnostic use.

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

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

import helpers
from helpers import plots, say
from helpers.course.text import encoder_folder, load_sentences
from helpers.evaluation.statistics import chance_band
from helpers.exercises import lesson09 as exercises
from helpers.presentation.style import use_style

use_style()
SOURCE = "model-written, model-labelled sentences"
table = load_sentences()
sentences, y = table["sentence"].to_numpy(object), table["family"].to_numpy(object)
pd.set_option("display.max_colwidth", 90)
table.groupby("family").head(2)

# %% [markdown]
# ## Two kinds of features
#
# *TF-IDF* counts the words of a sentence, and gives rare words more weight. It knows nothing but the
# sentences that it is fitted to. An *embedding* is the list of numbers that a pretrained encoder gives
# a sentence; sentences of like meaning get like numbers. The encoder treats each sentence alone and
# learns nothing from ours, so we can embed them all once, before any split.

# %%
from sentence_transformers import SentenceTransformer
from transformers.utils.logging import disable_progress_bar

disable_progress_bar()
encoder = SentenceTransformer(str(encoder_folder()), trust_remote_code=False)
embeddings = encoder.encode(list(sentences), normalize_embeddings=True)
embeddings.shape

# %% [markdown]
# ### Exercise 1: how alike are two sentences?
#
# The *cosine similarity* of two vectors is their dot product after each is scaled to length 1.


# %%
def cosine_similarity(A, B):
    """A: (n, features). B: (m, features). Gives the (n, m) similarities of their rows."""
    ...


exercises.COSINE_SIMILARITY.check(cosine_similarity)

# %% [markdown]
# ## A map, and why it proves nothing
#
# UMAP places each sentence on a plane so that its nearest neighbours stay near. On the left are our
# embeddings. In the middle is pure noise of the same shape. On the right is the same noise, mapped
# with the labels passed to `fit_transform`, as happens easily inside a pipeline.
#
# **Predict:** which will show the cleanest clusters? (UMAP compiles itself first, which can take a
# minute.)

# %%
from tqdm.auto import tqdm

noise = np.random.default_rng(0).standard_normal(embeddings.shape)
settings = dict(metric="cosine", init="pca", random_state=0, n_jobs=1, compatibility_layout=True)
with tqdm(total=2, desc="Compiling UMAP", leave=False) as bar:
    from umap import UMAP

    bar.update()
    UMAP(**settings).fit(noise)


# %%
def make_maps(neighbours):
    umap = UMAP(n_neighbors=neighbours, **settings)
    return {
        "Embeddings": umap.fit_transform(embeddings),
        "Noise": umap.fit_transform(noise),
        "Noise, given the labels": umap.fit_transform(noise, pd.factorize(y)[0]),
    }


def draw_maps(neighbours):
    fig, axes = plt.subplots(1, 3, figsize=(9, 3.2))
    for ax, (title, points) in zip(axes, make_maps(neighbours).items(), strict=True):
        sns.scatterplot(
            x=points[:, 0], y=points[:, 1], hue=y, style=y, legend=ax is axes[-1], ax=ax
        )
        ax.set(title=title, xticks=[], yticks=[])
    plots.legend_beside(axes[-1])
    return fig


# %%
alt = "Three maps. The families separate most cleanly in noise that was mapped with its labels."
helpers.explore(draw_maps, SOURCE, alt, start={"neighbours": 15}, neighbours=[2, 3, 5, 15, 40])

# %% [markdown]
# The cleanest clusters are made of nothing: that map was told the answer, the leak of lesson 2.
# **Change it:** with two neighbours, even the unlabelled noise breaks into islands. A map
# can suggest a question. To answer it we need held-out sentences.
#
# ### Exercise 2: read the map
#
# A paper shows four clean UMAP clusters, one for each diagnosis. What would convince you that the
# features tell the diagnoses apart? Answer `"a"` for the same picture from another seed, `"b"` for
# wide gaps between the clusters, or `"c"` for accuracy on examples that no step was fitted to.

# %%
exercises.MAP_EVIDENCE.check(...)

# %% [markdown]
# ## Few labels
#
# We split the sentences into four parts and hold out each in turn. From the rest we draw a few labels
# of each family, the same for both kinds of features, and repeat the draw ten times.

# %%
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline

methods = {
    "TF-IDF": (make_pipeline(TfidfVectorizer(), LogisticRegression()), sentences),
    "Embeddings": (LogisticRegression(), embeddings),
}
folds = list(StratifiedKFold(4, shuffle=True, random_state=0).split(sentences, y))

# %%
rows = []
for draw in tqdm(range(10), desc="Draws", leave=False):
    for pool, test in folds:
        shuffled = table.iloc[pool].sample(frac=1, random_state=draw)
        for budget in [1, 2, 5, 10, 18]:
            train = shuffled.groupby("family").head(budget).index
            for name, (model, X) in methods.items():
                correct = model.fit(X[train], y[train]).predict(X[test]) == y[test]
                rows += [(name, budget, *pair) for pair in zip(test, correct, strict=True)]
scores = pd.DataFrame(rows, columns=["method", "budget", "sentence", "correct"])
scores = scores.groupby(["method", "budget", "sentence"], sort=False)["correct"].mean()

# %% [markdown]
# ## No labels
#
# The encoder can also embed a *description* of each family. Giving each sentence to the nearest
# description needs no labelled example at all: it is *zero-shot*. These four were written once,
# before they were scored. Rewording them until the score rises would be tuning on the test set.

# %%
descriptions = {
    "low mood": "I feel sad, empty and hopeless, and have lost interest in things.",
    "anxiety": "I feel nervous and afraid, and I worry that something bad will happen.",
    "attention": "I am easily distracted and forgetful, and I cannot concentrate.",
    "sleep": "I cannot fall asleep or stay asleep, and I am sleepy in the day.",
}
families = np.array(list(descriptions))
anchors = encoder.encode(list(descriptions.values()), normalize_embeddings=True)
zero_shot = pd.Series(families[(embeddings @ anchors.T).argmax(axis=1)] == y, dtype=float)

# %%
fig, ax = plt.subplots()
ax.axhspan(*chance_band(len(y), 1 / 4), color="0.93", zorder=0, label="guessing")
curves = scores.reset_index()
sns.lineplot(curves, x="budget", y="correct", hue="method", marker="o", seed=0, ax=ax)
ax.plot(0, zero_shot.mean(), "D", color="black", label="Zero-shot")
ax.set(xlabel="Labels a class", ylabel="Accuracy", xticks=[0, 1, 2, 5, 10, 18])
plots.legend_beside(ax)
helpers.show(fig, SOURCE, alt="Learning curves: embeddings lie above TF-IDF at every budget.")

at_five = curves[curves["budget"] == 5].pivot(index="sentence", columns="method", values="correct")
say.result(
    SOURCE,
    say.score("Zero-shot", zero_shot, chance=1 / 4, of="sentences"),
    say.score("Embeddings, 5 labels a class", at_five["Embeddings"], chance=1 / 4, of="sentences"),
    say.gap(
        "Embeddings",
        at_five["Embeddings"],
        "TF-IDF, 5 labels a class",
        at_five["TF-IDF"],
        "sentences",
    ),
)

# %% [markdown]
# Word counts stay near guessing. The borrowed features beat them at every budget, and so do the four
# descriptions alone: knowing what a class *means* is worth many examples of it.
#
# Two cautions. The intervals are rough, since the sentences share their training sets. And one
# writer made them all, seldom using the same word twice, which is hard on TF-IDF. Real people's words
# would be another test.
#
# ### Exercise 3: from descriptions to examples
#
# With a few labels, the mean embedding of each family can take the place of its description. These
# are lesson 8's prototypes.


# %%
def prototypes(embeddings, y, families):
    """Give the mean embedding of each family, in the order given: (families, features)."""
    ...


exercises.PROTOTYPES.check(prototypes)

# %% [markdown]
# ## Your own sentences
#
# Put yours in the list. They stay in this kernel. Try one that belongs to two families, one with a
# "not" in it, and one that belongs to none.

# %%
mine = ["I lay awake worrying about the exam.", "I am not anxious at all.", "The bus was on time."]

classifier = LogisticRegression().fit(embeddings, y)
probabilities = classifier.predict_proba(encoder.encode(mine, normalize_embeddings=True))
pd.DataFrame(probabilities, index=mine, columns=classifier.classes_).round(2)

# %% [markdown]
# The classifier shares out every sentence among its four families, even one about a bus. It has no
# way to say "none of these", just as an EEG decoder always answers left or right.
#
# ## Takeaways
#
# - The recipe is the same for any signal: a frozen encoder, then a small classifier.
# - What it is worth depends on what the encoder has seen.
# - A map can show clusters in noise. Only a held-out score is evidence.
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
# split by person; a class for "none"; and a look at who it fails for. A remark is still no diagnosis.
#
# </details>
#
# ## Further reading
#
# - The `sentence-transformers` documentation, and the model card of `all-MiniLM-L6-v2`.
# - The `umap-learn` documentation, which leads to McInnes and Healy, *UMAP: Uniform Manifold
#   Approximation and Projection for dimension reduction*.
