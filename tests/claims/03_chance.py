from moabb.analysis.chance_level import adjusted_chance_level

from helpers.evaluation import significance

with claim("The same 62% is routine on 15 trials and rare on 144."):
    assert np.mean(guesses[15] >= 0.62) > 0.1 and np.mean(guesses[144] >= 0.62) < 0.01

with claim(r"So our 62% misses the customary $\alpha = 0.05$."):
    assert np.isclose(by_hand, by_scipy) and by_hand > 0.05

with claim("On 45 trials, 29 right is significant and 28 is not, and they differ by one trial."):
    assert exact < 5 < 100 * by_hand
    assert "from 29 of 45" in draw_threshold(45, 2, 0.05).axes[0].get_title()
    plt.close()

with claim(
    "The classifier has learned only that rest is common, and plain accuracy calls that a triumph."
):
    assert predicted.mean() < 0.05 and plain_p < 1e-6

with claim("Balanced accuracy is the mean of the recalls, and it is not fooled."):
    assert abs(recalls.mean() - 0.5) < 0.05

with claim("Our 80 and 20 trials are worth 64."):
    tosses = np.random.default_rng(0).binomial(np.bincount(truth), 0.5, (20_000, 2))
    assert abs(0.25 / (tosses / np.bincount(truth)).mean(axis=1).var() - 64) < 2

with claim("They come in pairs, one of each hand in a random order."):
    assert set(cues["cue"].groupby(pairs).sum()) - {"L", "R"} == {"LR", "RL"}

with claim(
    "It pools the runs' trials where scikit-learn averages their scores, so the two can differ a little."
):
    assert abs(tests["Accuracy"][0].score - score) < 0.03

with claim("For accuracy the binomial is roughly right here. For AUC it passes far too many."):
    assert 2.5 < passed["Accuracy"].mean < 7 and passed["AUC"].low > 10

with claim(
    "Independent guesses pass less than five times in a hundred, because a threshold must be a whole "
    "number of trials."
):
    assert 3 < exact < 5

with claim(
    "They are wide because people differ, and someone who is good with one pipeline tends to be good "
    "with the other."
):
    assert all(a.corr(b) > 0.5 for a, b in paired.values())

found = {name: helpers.paired_difference(*two) for name, two in paired.items()}
with claim(
    "This test's p-value is two-sided, since either pipeline might win, and it is below 0.05 just where "
    "the 95% interval excludes zero."
):
    for name, two in paired.items():
        assert found[name].differs_from(0) == (stats.ttest_rel(*two).pvalue < 0.05)

with claim("On the fists the comparison is not resolved, and that is the result to report."):
    assert endings[1].endswith("not resolved.")

with claim(
    "The grasp has more trials a person and an interval about half as wide, which is enough for an "
    "answer."
):
    assert 0.35 < np.ptp(found["Grasp"][1:3]) / np.ptp(found["Fists"][1:3]) < 0.65
    assert found["Grasp"].differs_from(0) or found["Grasp"].is_within(0.05)

with claim('A wide enough margin turns any "not resolved" into "the same", and says nothing.'):
    assert "not resolved" not in endings[-1]

with claim("Three lucky ties resolve nothing."):
    tied = helpers.paired_difference(after, before, step=1 / 45)
    assert (after - before).sem() < 1e-12 and tied.low < -0.05 and tied.high > 0

with claim(
    "With $m$ independent tests of nothing, at least one passes with probability $1 - 0.95^m$: about "
    "one time in seven for three tests, and two in five for ten."
):
    assert np.allclose(1 - 0.95 ** np.array([3, 10]), [1 / 7, 2 / 5], atol=0.005)

with claim(
    "It sets every method against a baseline at every budget, applies Holm's correction over the table, "
    "and gives the verdict."
):
    for table in tables.values():
        assert np.allclose(holm(table["p_value"]), table["p_corrected"])
    assert np.allclose(holm(each_person), significance.holm(each_person))

verdicts = tables["Grasp"].set_index("method")
with claim(
    "On the grasp, A's narrow lead does not survive the correction: had we not named it beforehand, we "
    "could say only that it is the same within the margin."
):
    assert found["Grasp"].mean > 0 and verdicts.loc[A, "verdict"].startswith("the same")

with claim(
    "The tangent space with LDA fails outright, because plain LDA cannot estimate how 120 features vary "
    "together from about as many trials. That ratio is its worst case, and shrinkage mends it."
):
    assert verdicts.loc["Tangent space + LDA", "high"] < -0.1
    lda = {"LDA": pipelines["Tangent space + LDA"]}
    fewer = helpers.evaluate(lda, datasets["Grasp"], [20], progress=False)["balanced_accuracy"]
    assert fewer.mean() > verdicts.loc["Tangent space + LDA", "score"] + 0.03
    steadied = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
    mended = {"Shrunk": make_pipeline(*helpers.tangent_decoder()[:-1], steadied)}
    mended = helpers.evaluate(mended, datasets["Grasp"], progress=False)
    assert mended["balanced_accuracy"].mean() > paired["Grasp"][1].mean() - 0.03
    assert mended["n_labelled"].median() == 120 == sum(range(len(datasets["Grasp"].ch_names) + 1))

with claim(r"For a true gain $\delta$ and a spread $s$, that takes about"):
    for spread in spreads.values():
        for gain in (1, 2, 5, 10):
            assert abs(people_needed(gain, spread) - significance.people_needed(gain, spread)) <= 1

with claim("On either dataset, a study of our size would usually miss such a gain."):
    assert all(significance.power(2, spread, 10) < 0.5 for spread in spreads.values())

with claim("The more the naive test is repeated, the more often it is wrong."):
    assert alarms["Naive"].is_monotonic_increasing and alarms.loc[50, "Naive"] > 40

with claim(
    "The corrected one is far better, but it is an approximation: cautious with one repeat, and a "
    "little too ready with ten."
):
    assert alarms.loc[5, "Corrected"] < 5 < alarms.loc[50, "Corrected"] < 9

with claim("MOABB filtered, cut, split and scored with its own code, and the two agree."):
    assert apart.count() == 4 * len(fists.subjects)
    assert (apart < 1e-4).mean() >= 0.9 and apart.max() < 0.03

with claim(
    "Its level is the best score that is not significant, so you must beat it, not just reach it."
):
    level = round(45 * adjusted_chance_level(2, 45, 0.05))
    assert stats.binom.sf(level, 45, 0.5) < 0.05 < stats.binom.sf(level - 1, 45, 0.5)

with claim(
    "And chance_by_chance reads the number of test trials from one row, although the plots average a "
    "person's rows into one dot."
):
    assert np.allclose([one_row, whole], [11 / 15, 28 / 45])
