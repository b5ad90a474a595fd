if not trials.simulated:
    three, strip = (helpers.person_scores(results, name, plan.budget) for name in methods)
    gap = helpers.paired_difference(three, strip)
    with claim(
        "The comparison is not resolved. Its interval holds losses larger than my margin, and gains "
        "too. So I cannot say that three electrodes are enough, although the two means lie close "
        "together."
    ):
        assert gap.low < -plan.margin and gap.high > 0 and abs(gap.mean) < plan.margin

    with claim(
        "The three electrodes are not resolved from chance with shuffled labels, nor before the cue, "
        "so my rule for abandoning the claim was not met."
    ):
        for name in ("Shuffled labels", "Before the cue"):
            assert not helpers.estimate(scores[name]).differs_from(0.5)

    with claim(
        "Slow waves around the eyes, and the order of the labels alone, each beat my decoder."
    ):
        for name in ("Eye channels below 4 Hz", "Label order alone"):
            assert helpers.paired_difference(scores[name], three).low > 0

    with claim("It is given neither, and its mean hardly moves when the eyes are regressed out."):
        assert abs(scores["Without the eyes"].mean() - scores["As analysed"].mean()) < 0.02
