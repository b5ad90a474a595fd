with claim(
    "Uncertainty sampling closes in on the boundary. Diversity sampling heads for the edges, which in "
    "a recording is also where blinks and loose electrodes put a trial."
):
    queried = {how: points[ask_toy(how, 10, 0)[0].asked_] for how in STRATEGIES}
    margin = {how: abs(own[5:] @ [1, 0.5]).mean() for how, own in queried.items()}
    radius = {how: np.linalg.norm(own, axis=1).mean() for how, own in queried.items()}
    assert margin["uncertainty"] < margin["random"] / 2
    assert radius["diversity"] > 1.5 * radius["random"]

with claim("On clean digits, choosing pays. In heavy noise it does not."):
    assert on_digits[0].low > 0 and on_digits[-1].is_within(0.06) and on_digits[-1].mean < 0.02

with claim(
    "At ten labels a class it answers twenty queries, whichever classes they turn out to be."
):
    assert (twenty["n_labelled"] == 20).all()

with claim("From either start, neither strategy gains more than a few points on random sampling."):
    assert len(choosing) == 4 and all(gain.high < 0.055 for gain in choosing)

with claim(
    "The minutes are the same. In a cued BCI, active learning saves the person nothing, and throws "
    "away labels that were free."
):
    assert bill["minutes"].nunique() == 1 and bill["n_labelled"].is_monotonic_increasing
    assert bill.loc["Chosen", "n_unlabelled"] > 0

with claim("For this person, uncertainty sampling finds more targets, and decodes better."):
    assert found.low > 0 and ranked.low > 0

with claim("Where half the people are contrary, both meta-learners beat pooling."):
    assert all(gain.low > 0 for gain in on_toys[:2])

with claim("Where everyone agrees, neither gains, and prototypes lose."):
    assert all(gain.high < 0.015 for gain in on_toys[2:]) and on_toys[-1].high < 0

with claim("The control and Reptile then fine-tune for the same number of steps."):
    assert meta.Reptile().get_params() == meta.LongerPretraining().get_params()

with claim("Reptile does as well as the control, and no better. Prototypes score somewhat lower."):
    assert rehearsed.is_within(0.03) and prototyped.high < 0.01 and prototyped.mean < -0.015

with claim(
    "A borrowed network beats chance with no label at all, so aligned people largely agree on what a "
    "grasp looks like."
):
    assert helpers.estimate(zero_shot).low > 0.5
