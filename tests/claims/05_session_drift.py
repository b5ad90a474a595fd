from sklearn.metrics import silhouette_score


def gains(results, method):
    """A repair's paired gain over no recentring, for each number of first trials."""
    scores = {n: days.repair_scores(results, n) for n in results["n_unlabelled"].unique()}
    return {
        n: helpers.paired_difference(own[method], own[days.UNREPAIRED]) for n, own in scores.items()
    }


def loss(matrix):
    return helpers.paired_difference(*days.same_and_previous_day(matrix))


if p300 is not None:
    with claim(
        "The wave points down at these electrodes, and does so at the same moment each day."
    ):
        effect = waves.loc[1] - waves.loc[0]
        assert effect.idxmin(axis=1).between(0.31, 0.35).all() and effect.min(axis=1).max() < -2

    with claim(
        "Little drifts here: the interval leaves room for a small loss, but not a large one."
    ):
        assert len(aucs) == 10 and 0.75 < kept < 1 and helpers.estimate(older_auc).low > 0.65

with claim("The person is on both sides of every fold, and no session is."):
    assert len(folds) == 36 and folds["people seen"].equals(folds["people tested"])
    assert not any(map(set.intersection, map(set, folds["days seen"]), folds["days tested"]))

with claim(
    "Count the people too: this splitter gives no fold, and no error, for somebody who came only once."
):
    came = strong.metadata[(subject > 1) | (session == 1)]
    tested = [test for _, test in CrossSessionSplitter().split(strong.y[came.index], came)]
    assert set(came.loc[np.concatenate(tested), "subject"]) == set(range(2, 13))

with claim("To test day 1, it trains on days 2 and 3, which on day 1 did not exist."):
    assert folds.loc[0, ["days seen", "days tested"]].tolist() == [[2, 3], [1]]

with claim('"another day" lends the decoder twice the labels and a second position of the cap.'):
    assert set(folds["training trials"]) == set(2 * results["n_labelled"])

with claim(
    "The diagonal, where training and test share a day, is darkest. Yesterday's decoder is clearly "
    "worse than today's."
):
    cells = strong_matrix.pivot_table("balanced_accuracy", "train_session", "test_session").values
    assert np.diag(cells).min() > 0.05 + cells[~np.eye(3, dtype=bool)].max()
    assert loss(strong_matrix).low > 0.02

# The picture shows the first person, but the sentences must hold for everybody.
pictures = {number: before_and_after(strong.person(number)) for number in strong.subjects}
visits = strong.person(1).groups("session")
with claim(
    "As recorded, the trials gather by day, and a boundary drawn through one cloud may miss the next "
    "altogether. Recentred, the days lie on top of each other."
):
    for picture in pictures.values():
        assert silhouette_score(picture["As recorded"], visits) > 0.5
        assert silhouette_score(picture["Recentred"], visits) < 0.2

with claim(
    "The stragglers are the first trials of a morning, when the simulated electrodes have not yet "
    "settled."
):
    furthest = np.linalg.norm(pictures[1]["Recentred"], axis=1).argsort()[-5:]
    assert (furthest % 45 < 6).all()

with claim("Where drift is strong, both repairs end in a clear gain."):
    assert all(gains(strong_repair, name)[20].low > 0 for name in (days.OWN_MEAN, days.BLENDED))

with claim("It is far less than the loss, so clouds that overlap are no proof of a repair."):
    best = max(gains(strong_repair, name)[20].mean for name in (days.OWN_MEAN, days.BLENDED))
    assert best < 0.6 * loss(strong_matrix).mean

with claim(
    "With nothing to repair, the own mean of one trial does real harm, while the cautious centre "
    "stays within a few points of no repair."
):
    steady = days.recovery(three_days(0), progress=False)
    assert gains(steady, days.OWN_MEAN)[1].high < 0
    assert all(gain.is_within(0.05) for gain in gains(steady, days.BLENDED).values())

cautious, bold = gains(usual_repair, days.BLENDED), gains(usual_repair, days.OWN_MEAN)
with claim("On such days a handful of trials wins back little."):
    assert max(cautious[5].mean, bold[5].mean) < loss(usual_matrix).mean / 3

with claim("The own mean of one trial does harm, and the cautious centre never does much."):
    assert bold[1].high < 0 and min(gain.low for gain in cautious.values()) > -0.05

with claim("Even twenty trials leave part of the loss."):
    assert max(cautious[20].high, bold[20].high) < loss(usual_matrix).mean

with claim("In the simulator, two people lie much further apart than one person's days."):
    assert between_people > 1.8 * overnight

with claim("The zero-phase filter answers before the blip has happened."):
    assert np.abs(zero_phase[seconds < 0]).max() > 0.1 and not causal[seconds < 0].any()

two_days = helpers.simulate(1, 2, drift=3, channels="motor", band=None, window=(-0.5, 4))
with claim("Both give the same first answer, since the centre moves only afterwards."):
    for start in range(45, 55):
        firsts = {next(go_live(two_days[:45], two_days[start:], k)) for k in (0, 5, np.inf)}
        assert len(firsts) == 1

with claim("For each trial it filters, answers, and only then moves its centre."):
    whole_day = list(go_live(two_days[:45], two_days[45:]))
    assert whole_day != list(go_live(two_days[:45], two_days[45:], np.inf))
    two_days.X[65:], two_days.X[45:, :, two_days.times > 3.5] = 1e3 * two_days.X[65:], 0
    assert list(go_live(two_days[:45], two_days[45:]))[:20] == whole_day[:20]

with claim(
    "Going live costs these people next to nothing, by the filter or by the running centre."
):
    assert all(helpers.paired_difference(*pair).low > -0.03 for pair in pairs.values())

cautious, bold = gains(recorded_repair, days.BLENDED), gains(recorded_repair, days.OWN_MEAN)
with claim("Even from one run to the next there is a loss, and recentring wins little of it back."):
    assert loss(recorded_matrix).low > 0
    assert max(gain.mean for gain in [*cautious.values(), *bold.values()]) < (
        loss(recorded_matrix).mean / 3
    )

with claim(
    "On real people too, the own mean of one trial does harm, and the cautious centre never much."
):
    assert bold[1].high < 0 and min(gain.low for gain in cautious.values()) > -0.05

with claim("The two agree, person by person."):
    assert np.allclose(stock, ours[stock.index], atol=0.007)  # a tie may fall either way
