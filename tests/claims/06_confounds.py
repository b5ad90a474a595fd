from helpers.course.confounds import BEFORE, EYES, FRONTAL, LATE, ORDER, REFERENCE, WITHOUT_EYES


def beats_chance(scores):
    return helpers.estimate(scores).low > 0.5


def change(found, control):
    return helpers.paired_difference(found.scores(control), found.scores(REFERENCE))


with claim("Its split is sound, and on the course's twenty people its score is high."):
    assert beats_chance(wonderful) and wonderful.mean() > 0.72

with claim(
    "Wrong on all three counts. The score comes from the first second and from below 4 Hz, and six "
    "channels around the eyes are enough for it. The motor channels score well too."
):
    for part, best in [(when, "0 to 1"), (bands, "0.5-4")]:
        assert part[best].mean() > 0.15 + pd.DataFrame(part).drop(columns=best).mean().max()
    assert len(regions["eyes"]) == 6 and where["eyes"].mean() > wonderful.mean() - 0.02
    assert where["eyes"].mean() > where["motor"].mean() > 0.7

with claim("The pattern has its poles beside the eyes, with opposite signs."):
    poles = pd.Series(model.patterns_, info.ch_names)
    assert poles.idxmin() in ("AF7", "F7", "FT7") and poles.idxmax() in ("AF8", "F8", "FT8")
    assert poles.min() < -0.5 * poles.max() < 0

with claim("It reads the eyes. The trace leaps the same way in most people, so it transfers well."):
    assert (leaps > 10).mean() >= 0.8

with claim(
    "An eyeball is a small battery, positive at the front, so a glance to the left raises F7 and "
    "lowers F8."
):
    glanced = near_eyes.pick(["F7", "F8"])
    rise = waveform(glanced.crop(0, 1))[..., 2]
    at_f7, at_f8 = rise[glanced.y == 0].mean(axis=0) - rise[glanced.y == 1].mean(axis=0)
    assert at_f7 > 15 and at_f8 < -15

switched = (labels != labels.groupby(run).shift())[labels.groupby(run).cumcount() > 0]
with claim(
    "The cues come in shuffled pairs, one of each hand, so the first of a pair is a coin toss and the "
    'second is certain. "The opposite of the last label" is then right about three times in four, '
    "with no EEG."
):
    assert switched[~is_first].all() and abs(switched[is_first].mean() - 0.5) < 0.07
    assert abs(switched.mean() - 0.75) < 0.03 and abs(fists.scores(ORDER).mean() - 0.75) < 0.03

with claim("Each decoder works when its own source is on, and fails when it is off."):
    decoders = ["Waveform", "Borrowed, as analysed"]
    assert [beats_chance(experiment(glance=1, imagery=0)[1][d]) for d in decoders] == [True, False]
    assert [beats_chance(imagery_only[d]) for d in decoders] == [False, True]

with claim(
    "But the frontal channels beat chance with the eyes still, because motor rhythms reach the "
    "forehead too."
):
    assert beats_chance(imagery_only["Borrowed, frontal channels alone"])

with claim("The eyes tell the class, yet the decoder keeps its score without them."):
    assert beats_chance(fists.scores(EYES)) and beats_chance(fists.scores(WITHOUT_EYES))
    assert change(fists, WITHOUT_EYES).is_within(0.05)

with claim("It does lose without the first second, and the frontal channels beat chance."):
    assert change(fists, LATE).high < 0 and beats_chance(fists.scores(FRONTAL))

with claim(
    "The frontal score is far higher in the first second, as a response to the cue would make it. "
    "It does not vanish later."
):
    assert helpers.paired_difference(early, late).low > 0.04 and beats_chance(late)

with claim("So a filter can foretell the cue, and you should suspect it first."):
    assert beats_chance(smeared) and not beats_chance(sealed)

with claim(
    "The prediction holds: the decoder beats chance before second cues, and not before first ones."
):
    assert beats_chance(second) and not beats_chance(first)

with claim(
    "The network found the same shortcut. It can spare every motor channel, but not the front of "
    "the head or the first second."
):
    lost = {name: helpers.paired_difference(whole, network[name]) for name in losses}
    assert beats_chance(whole) and lost["Motor channels zeroed"].high < 0.05
    assert min(lost["Frontal channels zeroed"].low, lost["First second zeroed"].low) > 0.05

with claim("The classes are not left and right, and the cues do not come in pairs."):
    seconds_of_two = cues.cumcount() % 2 == 1
    assert grasp.classes == ("rest", "grasp") and (last == grasp.y)[seconds_of_two].mean() > 0.3

with claim(
    "The class switches more often than a fair shuffle would make it, so the order is not quite random."
):
    rng = np.random.default_rng(0)
    shuffles = [cues.transform(rng.permutation).groupby(grasp.groups()).diff() for _ in range(200)]
    null = np.array([steps.abs().mean() for steps in shuffles])
    assert abs(null.mean() - rates["fair"].mean()) < 0.005
    assert excess.low > 0 and rates["seen"].mean() > null.max() and beats_chance(case.scores(ORDER))

with claim("That does no visible harm, since the decoder is at chance before the cue."):
    assert helpers.estimate(case.scores(BEFORE)).is_within(0.05, 0.5)

with claim("The eyes tell the class a little, but the decoder does not need them."):
    assert beats_chance(case.scores(EYES)) and case.scores(EYES).mean() < 0.65
    assert change(case, WITHOUT_EYES).low > -0.03

with claim(
    "The channels behind the motor cortex tell the class too, and the three over it fall far short "
    "of the whole cap."
):
    assert beats_chance(parts["P3, Pz, P4"])
    assert helpers.paired_difference(case.scores(REFERENCE), parts["C3, Cz, C4"]).low > 0.05
