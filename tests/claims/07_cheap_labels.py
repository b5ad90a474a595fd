with claim("Unlabelled trials are worth a great deal here, with no label from the person at all."):
    assert recentred.low > 0 and recentred.mean > 0.08

with claim(
    "The last row here compares two ways to spend the same time: ten trials, with or without their labels."
):
    spent = [
        helpers.evaluate({"m": borrowed}, grasp, [b], max_unlabelled=n, subjects=grasp.subjects[:1])
        for b, n in [(0, 10), (5, 0)]
    ]
    assert np.allclose(*(table["minutes"] for table in spent))

with claim(
    "Two of a person's own trials lie closer than the other people's centre does. "
    "But they lie further off than an earlier run of the same person."
):
    assert helpers.paired_difference(off["2 own trials"], off["Other people"]).high < 0
    assert helpers.paired_difference(off["2 own trials"], off["An earlier run"]).low > 0

with claim(
    "On the left, the mistakes melt away. On the right they become labels, and the decoder grows "
    "surer of them."
):
    clustered, misled = histories.values()
    toy_y = toy(0, 0)[1]
    assert np.mean((clustered[0] > 0.5) == toy_y) < 0.95 < np.mean((clustered[-1] > 0.5) == toy_y)
    mistaken = (misled[-1] > 0.5) != toy_y
    certainty = abs(misled[:, mistaken] - 0.5).mean(axis=1)
    assert mistaken.mean() > 0.4 and certainty[-1] > certainty[0] + 0.1

with claim("On clean digits spreading wins, and the noise takes its gain away."):
    assert spread_digits[0].low > 0 and spread_digits[-1].high < 0.01

with claim(
    "The EEG is far from the clean digits. The class moves a trial in a few directions out of more "
    "than a hundred, and distance counts them all."
):
    assert agree.high < clean - 15 and features.shape[1] > 100

with claim("The decoder grows much surer, and its accuracy does not follow."):
    surer, better = (helpers.estimate(course[m].iloc[-1] - course[m].iloc[0]) for m in measures)
    assert surer.low > 0.15 and better.high < 0.05

with claim(
    "Self-training leaves accuracy within a few points of where it was, from either start. "
    "Spreading gains little or nothing, and costs some people a great deal."
):
    assert all(found.is_within(0.06) for found in guessing[:2])
    assert all(found.high < 0.03 for found in guessing[2:])
    assert (scores(helpers.SpreadLabels(borrowed), 5) - bare["borrowed"]).nsmallest(2).max() < -0.1

with claim(
    "Shaken along drowsiness, the network learns to ignore it, and two labels are enough. "
    "Shaken across the classes, it does harm."
):
    assert shaken[0].low > 0.2 and plain.mean() + shaken[0].mean > 0.9
    assert all(found.high < 0 for found in shaken[1:])

with claim("Consistency training changes this network's accuracy by very little."):
    assert steadied.is_within(0.03) and not agreeing.equals(fine_tuned)

with claim(
    "Where the class is what lasts, the puzzle finds it without a label. Where something else lasts "
    "more strongly, the puzzle finds that instead."
):
    assert puzzled[0].low > 0.15 and repeat(matched, 3, 40).mean() < 0.6

with claim("The puzzle adds a few points at most to random weights."):
    assert pretrained.high < 0.08

with claim(
    "Even with all of a person's labels, the puzzle's features fall far short of the network that "
    "was pretrained on other people's labels and given none of this person's."
):
    shortfall = helpers.paired_difference(solved, zero_shot)
    assert shortfall.high < 0 and shortfall.mean < -0.08

with claim("Wrong labels cost the cold decoder several points."):
    assert harm[0].high < -0.02 and harm[0].mean > -0.1

with claim(
    "On the digits, dropping the suspects is a gain, and the smallest one is in heavy noise."
):
    assert all(found.low > 0.02 for found in dropped_digits[:2])
    assert 0 < dropped_digits[-1].mean < min(found.mean for found in dropped_digits[:2])

with claim("Flipped labels lean to the left, yet most suspects are innocent."):
    lean = audits["EEG, everyone"].groupby(["subject", "Label"])["belief"].mean().unstack()
    assert helpers.paired_difference(lean["flipped"], lean["true"]).high < 0
    assert guilty.high < 50

with claim(
    "That makes a linear decoder less sure, but hardly moves its boundary, "
    "so expect little of it in accuracy."
):
    assert mended[-1].is_within(0.03)

with claim("No remedy wins back even half of what the wrong labels cost."):
    assert all(found.high < -harm[0].mean / 2 for found in mended)

with claim(
    "On clean digits it can. The other pixels say more about the digit than about the rule's slips, "
    "so a simple student averages some of those away. In heavy noise the other pixels have little to "
    "add, and the gain goes."
):
    assert taught_digits[0].low > 0.03 and taught_digits[-1].is_within(0.03)

with claim(
    "One line of physiology beats chance, with no label from anybody. "
    "Its student stays within a few points of it."
):
    assert helpers.estimate(weak["The rule"]).low > 0.5 and beyond_rule.is_within(0.06)
