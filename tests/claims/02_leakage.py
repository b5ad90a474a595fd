from sklearn.feature_selection import f_classif


def mean_scores(found):
    means = {name: (leaky.mean(), honest.mean()) for name, (leaky, honest) in found.items()}
    return pd.DataFrame(means, index=["leaky", "honest"]).T


with claim("Now we know the truth: no decoder can do better than guess."):
    assert (mean_scores(on_noise).honest - 0.5).abs().max() < 0.07

with claim("A splendid decoder of nothing."):
    assert leaky_csp(covs, y, runs) > 0.85

separation = []
for seen in fitted_on.values():
    points = CSP(nfilter=2).fit(covs[seen], y[seen]).transform(covs)
    lda = LinearDiscriminantAnalysis().fit(points[~held_out], y[~held_out])
    separation.append([lda.score(points[part], y[part]) for part in (~held_out, held_out)])

with claim(
    "The training trials separate both times; that is overfitting, and a test set exists to expose it."
):
    assert separation[0][0] > 0.9 and separation[1][0] > 0.9 and separation[1][1] < 0.8

with claim("On the left, the test set was overfitted too."):
    assert separation[0][1] > 0.9

with claim(
    "SelectKBest ranks each feature by the gap between its class means $m_L$ and $m_R$, against its "
    "variance $s^2$ within the classes, which hold $n_L$ and $n_R$ trials:"
):
    features = log_power(nobody.X).astype(float)
    left, right = features[y == 0], features[y == 1]
    within = (len(left) * left.var(axis=0) + len(right) * right.var(axis=0)) / (len(y) - 2)
    F = (left.mean(axis=0) - right.mean(axis=0)) ** 2 / within / (1 / len(left) + 1 / len(right))
    assert np.allclose(F, f_classif(features, y)[0], atol=1e-6)

with claim(
    "But among hundreds of useless features some match the labels by luck, and that includes the test "
    "labels."
):
    assert helpers.estimate(on_noise["Feature selection"][0]).low > 0.65

inflation = {
    size: selection_scores(*size).eval("leaky - honest").mean()
    for size in [(10, 48), (100, 48), (2000, 48), (2000, 288)]
}
with claim("With only ten features on offer there is no choice, and no leak."):
    assert inflation[10, 48] == 0

with claim("More features feed the leak, and more trials starve it."):
    assert 0 < inflation[100, 48] < inflation[2000, 48] > inflation[2000, 288]

with claim("The pipeline below is faultless. It is the split that leaks."):
    assert helpers.paired_difference(*on_noise["Overlapping windows"]).low > 0.1

with claim(
    "Pool them and then split, and the decoder is tested on copies of what it was trained on."
):
    assert helpers.paired_difference(*on_noise["Augmentation"]).low > 0.1

with claim(
    "But the best of six noisy scores $s_k$ is partly the luckiest, and the test runs chose it."
):
    assert helpers.estimate(on_noise["Tuning"][0]).low > 0.53

with claim("This leak is the smallest of the five on noise, and so the easiest to believe."):
    assert mean_scores(on_noise).leaky.idxmin() == "Tuning"

means = mean_scores(on_eeg)
with claim("Every leak flatters the EEG too."):
    assert all(helpers.paired_difference(*two).low > 0 for two in on_eeg.values())

with claim("The five honest scores are much alike, and the leaky ones lie far apart."):
    assert np.ptp(means.honest) < 0.06 and np.ptp(means.leaky) > 0.2

with claim("All three end the same within the margin."):
    assert all("the same within 5" in say.gap("", a, "", b) for a, b in harmless.values())

with claim("These steps never see a label, so they cannot conjure a score from noise."):
    for each_trial, step in label_free.values():
        leaky, honest = both_ways(noise.pick(motor), each_trial, *both_orders(step))
        assert leaky.mean() < 0.57 and abs(leaky.mean() - honest.mean()) < 0.05

pooling, recentring = (helpers.paired_difference(*two) for two in shifted.values())
with claim(
    "Pooling the days changes little, since both go through the same transform and the gap between "
    "them is still there afterwards."
):
    assert abs(pooling.mean) < 0.03

with claim("A reference for each day removes part of that gap, and the score rises."):
    assert recentring.low > 0 and recentring.mean > pooling.mean + 0.03

with claim("It catches both leaks without being told what they are."):
    assert [check.flagged for check in checks.values()] == [True, False, True]

with claim("The shuffle gave the twins different labels, and the leak went into hiding."):
    assert not fooled.flagged and at_random(*already_cut) > 0.75
