from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score

with claim(
    "Sentences of one family are more alike than those of two, and on the map most lie beside their "
    "own kind."
):
    assert table["sentence"].is_unique
    pairs, kin = ~np.eye(len(plain), dtype=bool), y[plain][:, None] == y[plain]
    assert similarity[pairs & kin].mean() > similarity[~kin].mean() + 0.05
    neighbours = cdist(plain_map, plain_map).argsort(axis=1)[:, 1]
    assert np.mean(y[plain][neighbours] == y[plain]) > 0.7

with claim("The cleanest clusters are made of nothing."):
    real, _, leaky = (silhouette_score(tsne().fit_transform(X), y[plain]) for X in inputs.values())
    assert leaky > real + 0.1

with claim("Change it: at a perplexity of 2, even the unlabelled noise breaks into islands."):
    points = tsne(2).fit_transform(noise)
    distances = cdist(points, points)
    near = distances < 3 * np.median(np.sort(distances)[:, 1])
    assert (np.bincount(connected_components(near)[1]) >= 3).sum() >= 5

with claim(
    "The borrowed features beat word counts at every budget, and the four descriptions alone beat "
    "word counts with every label."
):
    for own in wordings.values():
        means = scores.loc[own].mean()
        assert (means["Embeddings"] > means["TF-IDF"]).all()
        assert helpers.paired_difference(zero_shot[own], scores.loc[own, ("TF-IDF", 18)]).low > 0

with claim("But oblique wording costs the embeddings much of their accuracy."):
    at_five = scores["Embeddings", 5]
    assert at_five[plain].mean() - at_five[oblique].mean() > 0.2

with claim("It refuses most unrelated sentences."):
    assert np.mean(fit["Unrelated"] < threshold) > 0.75

with claim("The price is that it also refuses many oblique ones, which do belong to a family."):
    assert np.mean(fit["Oblique"] < threshold) > 0.3

with claim('"I like pizza" fits no family, and the answer says so.'):
    assert answers["answer"][["I like pizza.", "I am depressed."]].tolist() == ["none", "low mood"]

with claim(
    'But "I am not anxious at all" goes to anxiety: the embedding holds the topic better than the "not".'
):
    assert answers["answer"]["I am not anxious at all."] == "anxiety"
