def gain(results, first, second, budget="all"):
    scores = (helpers.person_scores(results, name, budget) for name in (first, second))
    return helpers.paired_difference(*scores)


# "Unlabelled trials are worth something", and ten cost "the same minute and a half" either way.
assert all(unlabelled[n].mean() > unlabelled[0].mean() for n in (2, 10, 30))
minutes = [given[10]["minutes"], labelled_alone["minutes"]]
assert np.allclose(*minutes) and np.allclose(minutes[0], 1.5, atol=0.15)

# "On the left, the mistakes melt away. On the right ... each refit makes the decoder surer of them."
(_, toy_y, clustered), (_, _, misled) = toys.values()
assert np.mean((clustered[0] > 0.5) == toy_y) < 0.95 < np.mean((clustered[-1] > 0.5) == toy_y)
mistaken = (misled[-1] > 0.5) != toy_y
certainty = abs(misled[:, mistaken] - 0.5).mean(axis=1)
assert mistaken.mean() > 0.4 and certainty[-1] > certainty[5] > certainty[0]

# "The decoder grows much surer, and its accuracy does not follow."
assert rise["Confidence"].low > 15 and rise["Share right"].mean < 3

# "A link often joins a left trial to a right one", in "a couple of hundred" directions.
assert agree.high < 75 and first_toy > 95 and features.shape[1] == 231
assert dyed["The hands are the clusters"] > 0.95 > 0.75 > dyed["Something else is"]

# "Neither gives a steady gain": at most "a lone win among a dozen comparisons".
assert len(comparisons) == 12 and len(wins) <= 1

# The lesson's `similarity` is what the network trains on, "for as many steps as lesson 4's".
from helpers.course.pretext import TEMPERATURE, HalfMatcher

assert torch.allclose(HalfMatcher(network)(X) * TEMPERATURE, similarity(network, X), atol=1e-5)
assert PretextEEGNet().pretrain_steps == EEGNetTransfer().pretrain_steps

# "The network does better on trials that it has seen."
assert helpers.paired_difference(*matched.values()).low > 0

# "The pretext task is not resolved from random weights", with "less than half an hour of EEG".
assert not gain(probes, "Pretext task", "Random weights").differs_from(0)
assert gain(probes, "Pretext task", "Others' labels").mean < 0
assert len(trials) * np.ptp(trials.times) < 30 * 60

# "Wrong labels do real harm." "The borrowed decoder suffers less in the end."
lost = {s: helpers.person_scores(clean, s) - helpers.person_scores(harm[-1], s) for s in starts}
assert helpers.estimate(lost["Cold start"]).low > 0
assert lost["Cold start"].mean() > lost["Borrowed start"].mean() > 0

# "Flipped labels lean to the left."
assert audit.groupby("flipped")["belief"].mean().diff().iloc[-1] < 0

# "None of them wins the loss back." "Smoothing ... hardly moves its boundary."
for name in remedies:
    assert gain(mended, name, "No label flipped").mean < 0
    assert gain(mended, name, "No remedy").low <= 0
assert abs(gain(mended, "Smooth", "No remedy").mean) < 0.02

# "The rule and its student lie between chance and true labels."
assert min(rule.mean(), student.mean()) > 0.5 and student.mean() < taught.mean()

if not trials.simulated:
    # "The first couple do that job, and further ones add nothing."
    assert helpers.paired_difference(unlabelled[2], unlabelled[0]).low > 0
    assert max(unlabelled[10].mean(), unlabelled[30].mean()) <= unlabelled[2].mean()
    # "Most suspects are innocent."
    assert guilty.high < 50
    # "One line of physiology beats chance." "The student does about as well, and no better."
    assert helpers.estimate(rule).low > 0.5 and -0.03 < (student - rule).mean() <= 0
