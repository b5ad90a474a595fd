from scipy import signal, stats

with claim(
    "The mean (black) has a handsome peak near 10 Hz on the right, and none on the left: our filter "
    "made it."
):
    assert as_filtered.mean().idxmax() in (9, 10, 11)
    assert as_recorded.mean().loc[:15].is_monotonic_decreasing

with claim("A few people (grey) do have a bump of their own, at different frequencies."):
    alpha = as_recorded.loc[:, 6:15]
    bumps = [signal.find_peaks(row, prominence=0.7)[0] for row in alpha.to_numpy()]
    assert 2 <= sum(map(len, bumps)) <= 5 and len(set(np.concatenate(bumps))) > 1

with claim("EEG power falls as frequency rises."):
    assert as_recorded.mean()[[2, 5, 16, 40]].is_monotonic_decreasing

with claim("Power is lower opposite the hand, most of all at the top of the mu band."):
    assert drop.high < 0 and contrast.mean().idxmin() in (12, 13)

with claim("The effect is small, and a few people have much more of it than the rest."):
    at_the_dip = contrast[contrast.mean().idxmin()]
    assert drop.low > -1 and at_the_dip.min() < 3 * at_the_dip.median() < 0

with claim(
    "Note that $n$ counts people, not trials: more trials from the same heads cannot tell you "
    "about other heads."
):
    assert np.allclose(drop[1:3], stats.ttest_1samp(-strength, 0).confidence_interval())

with claim("Power drops within a second of the cue, on both sides, and more on the opposite one."):
    early = (tfr.times > 0.5) & (tfr.times < 1)
    lost = {side: values[:, early].mean() for side, values in change.items()}
    assert lost["Opposite the hand"] < lost["Same side as the hand"] < 0

with claim("Before that comes a brief red burst, as the cue appears."):
    burst = np.ix_(rhythms < 12, (tfr.times > 0.15) & (tfr.times < 0.35))
    assert all(values[burst].mean() > 1 for values in change.values())

with claim(
    "Imagining the right hand lowers the power around C3 and raises it around C4, relative to the "
    "left hand."
):
    assert right_minus_left["C3"] < 0 < right_minus_left["C4"]

with claim("There are also two spots at the front, beside the eyes and far from any motor cortex."):
    assert right_minus_left["F7"] < -0.15 and right_minus_left["F8"] > 0.15

with claim("A decoder that ignores the EEG averages one half, however unequal the classes."):
    rare = np.arange(10_000) % 10 == 0
    for share in (0, 0.1, 0.5):
        guesses = np.random.default_rng(0).random(len(rare)) < share
        assert abs(balanced_accuracy_score(rare, guesses) - 0.5) < 0.03

with claim("So the classes differ in width."):
    width, length = np.linalg.eigvalsh(toy_covs).T
    assert width[toy_y == 0].min() > width[toy_y == 1].max() and width[0] > 2 * width[1]
    assert length[toy_y == 0].min() < np.median(length[toy_y == 1]) < length[toy_y == 0].max()

with claim("The din cancels, and the rhythm is left."):
    assert np.allclose([1, -1] @ toy, [1, -1] @ toy_trials(din=0)[0])

with claim("Behind the filter it is the rhythm's own."):
    assert abs(powers[::2].mean() / powers[1::2].mean() - (1 / 0.5) ** 2) < 0.4

with claim("CSP has found the subtraction by itself."):
    assert np.allclose(best, [1, -1], atol=0.05)
    theirs = CSP(nfilter=2).fit(toy_covs, toy_y).filters_[0]
    assert np.allclose(best, theirs / theirs[0])

with claim(
    "$M^{-1/2}$ is a set of spatial filters that squeezes the loud directions and stretches the quiet "
    "ones, until the mean ellipse is a circle."
):
    assert np.allclose(TangentSpace().fit(whitened).reference_, np.eye(2), atol=1e-5)

with claim(
    r"$L$ is symmetric, so the vector $v$ lists only its upper triangle; the $\sqrt 2$ makes up for "
    "the twin that is left out."
):
    assert np.allclose(by_hand, tangent.transform(toy_covs)[0])
    assert np.isclose(np.linalg.norm(by_hand), np.linalg.norm(logarithm))

with claim(
    "Band power separates the classes only while the din is quiet. The other two hardly care."
):
    for din in (0.25, 4, 8):
        for view, (features, _) in toy_views(din).items():
            linear = make_pipeline(StandardScaler(), LogisticRegression())
            separation = cross_val_score(linear, features, toy_y).mean()
            assert (separation > 0.9) == (view != "Band power" or din < 1), (din, view, separation)

with claim("This is the course's baseline, and helpers.tangent_decoder() is a quicker form of it."):
    stock = cross_val_score(standard, person.X, person.y, scoring="balanced_accuracy", **by_run)
    assert abs(stock.mean() - own.iloc[0]) < 0.03

with claim(
    "The interval of the mean difference then ends in one of four ways, shown here on made-up people."
):
    for name, gap in made_up.items():
        ending = say.gap("", rival + gap, "", rival).replace("a resolved", "a")
        assert ending.endswith(f"{name.lower()}.")

with claim("The last two rows of the figure have the same mean."):
    assert np.isclose(*(gap.mean() for gap in list(made_up.values())[2:]))

with claim("With all the labels, the tangent space gives a decoder that works."):
    assert helpers.estimate(own).low > 0.5

with claim("With two a class, much of its lead over chance is gone."):
    assert few.mean() - 0.5 < 0.6 * (own.mean() - 0.5)

with claim(
    "Sixty-four channels give 2,080 tangent features, and four examples cannot say which of them "
    "matter."
):
    assert decoder[-1].n_features_in_ == 2080

with claim(
    "Most cells that read 0.50 are decoders that give a stranger one answer for a whole run."
):
    answers = correct.eq(trials.y, axis=0).groupby([subject, run]).nunique()
    stuck = answers.groupby("subject").min().loc[pairs.index] == 1
    assert stuck.to_numpy()[pairs.round(2) == 0.5].mean() > 0.75

with claim("The diagonal is each person's own decoder."):
    assert np.allclose(np.diag(pairs), own[pairs.columns])

with claim("The rest of their row is what a stranger's decoder does for them."):
    assert np.allclose(borrowed * (len(pairs) - 1) + own, pairs.sum(axis=1))

with claim("Off the diagonal little is left, and the loss is resolved."):
    assert borrowed.mean() < 0.56 and helpers.paired_difference(borrowed, own).high < 0

with claim("Several people are in the grey band even with all their labels."):
    assert (own < stats.binom.ppf(0.975, 45, 0.5) / 45).sum() >= 3
