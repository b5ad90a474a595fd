from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import FunctionTransformer

BORROWERS = ["Borrowed tangent space", "EEGNet fine-tuned", "calibrate"]


def means(results):
    return helpers.per_person(results).groupby("method")["accuracy"].mean()


def gain(results, first, second, budget=BUDGET):
    scores = (helpers.person_scores(results, name, budget) for name in (first, second))
    return helpers.paired_difference(*scores)


with claim(
    "The same minutes. A new person gives their first five trials of each class, labelled, and no "
    "other trial."
):
    for results in [*boards.values(), late, entry]:
        assert set(results["n_labelled"]) == {10} and set(results["n_unlabelled"]) == {0}

with claim("On both tasks the three entries that borrow stand above the three that do not."):
    for results in [*boards.values(), *fresh.values()]:
        assert set(results.loc[results["borrows"], "method"]) == set(BORROWERS)
        assert means(results)[BORROWERS].min() > means(results).drop(BORROWERS).max()

with claim("On the grasp each of their gains is resolved."):
    verdicts = tables["Grasp or rest"].set_index("method")["verdict"]
    assert set(verdicts[BORROWERS]) == {"a resolved gain"}

with claim("Whether a decoder borrows matters more than what kind it is."):
    for results in [*boards.values(), *fresh.values()]:
        borrowed, own = means(results)[BORROWERS], means(results).drop(BORROWERS)
        assert borrowed.mean() - own.mean() > max(np.ptp(borrowed), np.ptp(own))

with claim("Without the cue's second, the network's lead on the fists is no longer resolved."):
    assert gain(on_fists, "EEGNet fine-tuned", BASELINE).low > 0
    assert not gain(late, "EEGNet fine-tuned", BASELINE).differs_from(0)

with claim("Guessing labels and choosing them both leave the score the same within five points."):
    assert all(helpers.paired_difference(s, unlabelled).is_within(0.05) for s in (guessed, chosen))

with claim(
    "`calibrate`'s lead over the baseline was larger than any of these four, and took no more time."
):
    borrowing = gain(on_grasp, "calibrate", BASELINE).mean
    assert all(helpers.paired_difference(*pair).high < borrowing for pair in steps.values())

with claim(
    "The winner was picked for having the largest sum, so it has probably been lucky, and luck does "
    "not come again."
):
    assert first_ten[luckiest] > 0.64 > next_ten[luckiest]

with claim(
    "Each candidate gives a trial the class whose mean log power is nearest, from the person's own "
    "five labels a class."
):
    beta = FunctionTransformer(helpers.log_bandpower, kw_args={"sfreq": 80, "bands": [(13, 30)]})
    nearest = {"C3 and C4": make_pipeline(beta, NearestCentroid())}
    plain = helpers.evaluate(nearest, fists.pick(["C3", "C4"]), [5])
    plain = helpers.person_scores(plain, "C3 and C4", 5)
    assert np.allclose(plain, candidates.loc[plain.index, "C3 and C4, 13-30 Hz"])

with claim("Most of the winner's lead is gone on people who had no say in choosing it."):
    assert when_chosen[winner] > 3 and when_confirmed[winner] < when_chosen[winner] / 2

with claim(
    "This winner's gain did not shrink, mainly because the baseline does worse on the second half."
):
    change = means(second_half) - means(first_half)
    assert change[champion] > change[BASELINE] and -change[BASELINE] > abs(change[champion])

with claim("On fresh people, `calibrate` beats the baseline on both tasks."):
    assert [results["subject"].unique().tolist() for results in fresh.values()] == [
        [7, 8, 9, 10, 12],
        [*range(11, 21)],
    ]
    assert all(gain(results, "calibrate", BASELINE).low > 0 for results in fresh.values())

with claim(
    'A mean within two points counts as a match, or a hair\'s breadth would turn a tie into "never".'
):
    rising = pd.Series({5: 0.6, 10: 0.689, "all": 0.68})
    assert contest.labels_to_match(rising, 0.691) == "match that with 10 a class"
    assert contest.labels_to_match(rising, 0.72) == "are still 4 points short with all of them"

with claim("So the labels fit only $t - Z w_0$, what the prior gets wrong."):
    written = ByHand()
    written.pretrain(others)
    written.fit(new.X[:10], new.y[:10], new.X[10:40])
    vectors, signs = recentred(new.X[:10], written.centre_), 2 * new.y[:10] - 1
    assert np.allclose(written.w_, exercises.update(written.prior_, vectors, signs, 10), atol=1e-5)

with claim("The prior gives most of the accuracy at once, and the labels add a little."):
    assert no_labels.mean() - 0.5 > 2 * (all_labels - no_labels).mean() > 0.04

with claim(
    "A reversed prior leaves our version worse than no prior at every budget, while `calibrate` "
    "recovers."
):
    both = pd.concat([misled, no_prior])
    assert all(gain(both, "By hand", "No prior", budget).high < 0 for budget in BUDGETS[1:])
    assert gain(both, "calibrate", "No prior", 20).low > -0.05

with claim(
    "On both tasks the score stays above chance without the first second, and without the eyes."
):
    for scores in controls.values():
        assert all(helpers.estimate(scores[name]).low > 0.5 for name in (LATE, "Without the eyes"))

with claim(
    "But the fists can also be told from the frontal channels alone, so their score is no proof of "
    "motor imagery."
):
    assert helpers.estimate(controls["Left or right fist"][FRONTAL]).low > 0.5

with claim("The file holds arrays alone, so loading it runs no code."):
    with tempfile.TemporaryDirectory() as folder:
        decoder.save(Path(folder) / "decoder.npz")
        with np.load(Path(folder) / "decoder.npz", allow_pickle=False) as file:
            assert all(file[name].dtype != object for name in file)
    assert np.allclose(loaded.predict_proba(last_run), decoder.predict_proba(last_run))

with claim("The first bar rises with the search."):
    heights = [draw_curse(tried).axes[1].patches[0].get_height() for tried in (1, 3, 30, 420)]
    plt.close("all")
    assert heights == sorted(heights) and np.isclose(heights[-1], when_chosen[winner])
