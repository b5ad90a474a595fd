# ---
# jupyter:
#   jupytext:
#     notebook_metadata_filter: kernelspec,-jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 5. Why does yesterday's decoder fail today, and what repairs it?
#
# **165 minutes.** You need lesson 1's covariances and tangent space.
#
# A *session* is one sitting: the cap goes on, some runs are recorded, and the cap comes off. The
# next day it sits a few millimetres away, each electrode makes better or worse contact, and the
# person has slept well or badly. The change in the signal from one session to the next is *drift*.
# If every morning must begin with fresh labels, nobody will use the decoder for long.
#
# After this lesson you can:
#
# - split by session, and audit the split;
# - measure what a new day costs, at equal training size and forward in time;
# - repair drift with no labels, in a way that is safe from the first trial on;
# - run a decoder live, on nothing but the past.

# %% tags=["colab"]
# On Colab this installs the course, keeping Colab's NumPy and torch. Elsewhere it does nothing.
import sys

if "google.colab" in sys.modules:
    import importlib.metadata
    import pathlib
    import subprocess

    address = ""
    wheels = [path.as_uri() for path in pathlib.Path.cwd().glob("few_labels-*.whl")]
    assert wheels or address, "Upload the course's wheel (few_labels-*.whl) to the Files pane."
    wanted = ["few-labels[moabb] @ " + max(wheels, default=address)]
    wanted += [f"{name}=={importlib.metadata.version(name)}" for name in ("numpy", "torch")]
    pip = subprocess.run([sys.executable, "-m", "pip", "install", *wanted], capture_output=True)
    assert pip.returncode == 0, pip.stderr.decode()

# %% [markdown]
# ## Part 1: What does a new day cost? (60 minutes)
#
# ### Three real days
#
# One person watched a stream of pictures on three days of one week, in a headband with four
# electrodes. A rare picture, the *target*, evokes a wave that the common ones do not. It is called the
# *P300*, since it classically peaks some 300 ms after the picture.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import helpers
from helpers import plots, say
from helpers.course import days, diagrams
from helpers.exercises import lesson05 as exercises

data = helpers.start_lesson(subjects=None)
p300 = data.p300()  # None where the recordings cannot be had

# %%
if p300 is not None:
    behind_ears = p300.pick(["TP9", "TP10"]).X.mean(axis=1)
    waves = pd.DataFrame(behind_ears, columns=p300.times)
    waves = waves.groupby([p300.y, p300.metadata["session"]]).median()  # blinks would sway a mean
    ax = (waves.loc[1] - waves.loc[0]).rename(lambda day: f"day {day}").T.plot()
    ax.set(xlabel="Time after the picture (s)", ylabel="Target minus common, behind the ears (µV)")
    ax.legend(title=None)
    helpers.show(ax.figure, p300, alt="Three days' waves, each with a dip at about 0.33 s.")
    data.remark(
        "The wave points down at these electrodes, and does so at the same moment each day."
    )

# %% [markdown]
# Does a decoder carry over too? A fair test changes nothing but the day. We score each run of days 2
# and 3 twice: with a decoder trained on that day's other four runs, and with one trained on the last
# four runs of the session before.
#
# pyRiemann's `ERPCovariances` stacks each class's mean wave on top of each trial, so that a covariance
# can see the wave's shape. Targets are rare, so we score by *AUC*: the probability that a random target
# gets a higher output than a random common picture. Guessing gives 0.5.
#
# **Predict:** how much worse will the older decoder be?

# %%
from pyriemann.estimation import ERPCovariances
from pyriemann.tangentspace import TangentSpace
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline


def fit_p300(train):
    steps = ERPCovariances(estimator="oas"), TangentSpace(), LogisticRegression()
    return make_pipeline(*steps).fit(train.X, train.y)


def auc(decoder, test):
    return roc_auc_score(test.y, decoder.decision_function(test.X))


# %%
if p300 is not None:
    day, run = p300.metadata["session"], p300.metadata["run"]
    aucs = pd.DataFrame(columns=["same", "older"], dtype=float)
    for d in (2, 3):
        older = fit_p300(p300[(day == d - 1) & (run > run[day == d - 1].max() - 4)])
        for r in run[day == d].unique():
            todays, test = fit_p300(p300[(day == d) & (run != r)]), p300[(day == d) & (run == r)]
            aucs.loc[f"day {d}, run {r}"] = auc(todays, test), auc(older, test)

# %%
if p300 is not None:
    same_auc, older_auc = aucs["same"].rename("AUC"), aucs["older"].rename("AUC")
    kept = 1 + helpers.paired_difference(older_auc, same_auc).low / (same_auc.mean() - 0.5)
    runs = "runs of one person"
    say.result(
        p300,
        say.score("Trained the same day", same_auc, of=runs),
        say.score("Trained the session before", older_auc, of=runs),
        say.gap("The session before", older_auc, "the same day", same_auc, of=runs),
        f"At that interval's worst, the older decoder keeps {kept:.0%} of the lead over guessing.",
    )
    data.remark(
        "Little drifts here: the interval leaves room for a small loss, but not a large one."
    )

# %% [markdown]
# Mind the unit. Elsewhere an interval is over people. Here there is one person, so it is over *runs*:
# it says what more runs on these same two mornings would show, and somewhat hopefully, since the runs
# share their training trials. It says nothing of other people, or of a worse morning.
#
# ### Days on which something does drift
#
# Imagery is read from the *power* of rhythms, which any change of contact alters. The course has no
# imagery from several days, so we turn to its simulator. There the cap turns, the electrodes' gains
# change, and so does the person's way of imagining. A dial scales all three, and we start with it high,
# at 3, to see the mechanism clearly. Part 3 ends with a switch that downloads real days.


# %%
def three_days(drift, n_people=12):
    return helpers.simulate(n_people, n_sessions=3, drift=drift, channels="motor")


strong = three_days(3)
strong

# %% [markdown]
# ### Split by session, and audit the split
#
# To learn how a decoder will do on a new day, test it on a day that it never saw. MOABB, the field's
# benchmarking library, has a splitter for that. For each person it holds out each session in turn and
# trains on their other sessions. Each such pair of training and test trials is a *fold*.
#
# Do not take a splitter's word for it: list what is on each side of every fold.
#
# **Predict:** how many folds are there?

# %%
from moabb.evaluations.splitters import CrossSessionSplitter

rows = []
for train, test in CrossSessionSplitter().split(strong.y, strong.metadata):
    seen, new = strong.metadata.loc[train], strong.metadata.loc[test]  # labels, not positions
    sides = [
        side[column].unique().tolist() for column in ("subject", "session") for side in (seen, new)
    ]
    rows.append([*sides, len(train)])
columns = ["people seen", "people tested", "days seen", "days tested", "training trials"]
folds = pd.DataFrame(rows, columns=columns)
print(len(folds), "folds, of which the first person's are:")
folds.head(3)

# %% [markdown]
# The person is on both sides of every fold, and no session is. A popular test for leakage would flag
# them all, but it guards the claim "it works on a new *person*", and ours is "it works on a new *day*".
# Keep apart whatever your claim calls new. Count the people too: this splitter gives no fold, and no
# error, for somebody who came only once.
#
# ### Exercise 1: the right check
#
# Write a check that suits any split, including one that pools several people. `train` and `test` are
# rows of metadata, with the columns `subject`, `session` and `run`. Bear in mind that everybody has a
# session 1.


# %%
def shares_a_session(train, test):
    """True if trials from one sitting of one person are on both sides."""
    ...


exercises.SHARES_A_SESSION.check(shares_a_session)

# %% [markdown]
# ### Do not train on the future
#
# Look at the first fold again. To test day 1, it trains on days 2 and 3, which on day 1 did not exist.
# `helpers.evaluate` calls that protocol `"another day"`. What a user meets is `"the next day"`: train
# on one session, and test on the one after.

# %%
standard = {"Tangent space": helpers.tangent_decoder()}
later_days = {}
for protocol in ("another day", "the next day"):
    results = helpers.evaluate(standard, strong, protocol=protocol)
    later_days[protocol] = helpers.person_scores(results[results["session"] > 1], "Tangent space")
another, forward = later_days.values()
say.result(
    strong,
    say.score("The next day", forward),
    say.gap("Another day", another, "the next day, on the same test trials", forward),
)

# %% [markdown]
# `"another day"` lends the decoder twice the labels and a second position of the cap. It answers a fair
# question, whether days are alike, but only the forward score could have happened.
#
# ### Exercise 2: which folds could have happened?
#
# Session names need not sort in time order: `"day10"` sorts before `"day2"`. The rows of the metadata
# are in time order, so use those.


# %%
def trains_on_future(train, test):
    """train, test: arrays of row numbers. True if any training trial follows any test trial."""
    ...


exercises.TRAINS_ON_FUTURE.check(trains_on_future)

# %% [markdown]
# ### The cost, at equal training size
#
# To see what the decoder has *lost*, we need its score within a day, from as many labels. So, as for the
# P300, `session_matrix` trains on two runs of one day, and tests on the remaining run number of every
# day. It repeats that for each person, day and run.
#
# **Predict:** which cells of the day-by-day matrix will be darkest?


# %%
def show_cost(trials, unit="day"):
    matrix = days.session_matrix(trials)
    alt = f"Accuracy for each pair of {unit}s, each person's two scores, and their differences."
    helpers.show(days.drift_panels(matrix, unit), trials, alt=alt)
    same, previous = days.same_and_previous_day(matrix)
    say.result(trials, say.gap(f"The previous {unit}", previous, f"the same {unit}", same))
    return matrix


strong_matrix = show_cost(strong)

# %% [markdown]
# The diagonal, where training and test share a day, is darkest. Yesterday's decoder is clearly worse
# than today's. People differ widely, partly because somebody near chance has nothing to lose.
#
# **Stopping point.** You can split by day and measure what a new one costs. To resume, choose
# *Run All Above* from the next cell.
#
# ## Part 2: Which repair is safe? (45 minutes)
#
# ### Recentring
#
# A change of gains or of cap position remixes the channels, and so moves a day's trials *as a whole*.
# Then move them back. Take the day's mean covariance $M$, its *centre*, and replace each trial's
# covariance $C$ by
#
# $$\tilde C = M^{-1/2} \, C \, M^{-1/2}$$
#
# Every day's mean is then the identity matrix. This is *recentring*, and it needs no labels. It undoes
# a remixing only up to a rotation, which leaves the identity as it is but can turn the classes around it.

# %%
diagrams.recentring(between="day")

# %% [markdown]
# Here it is for the first simulated person. Each trial is a point in the tangent space, and *principal
# component analysis* (PCA) finds the two directions in which the points spread most. For the picture we
# take the *Riemannian mean*. It is to matrices what the geometric mean is to numbers, so a loud trial
# pulls it less than it pulls the ordinary average.
#
# **Predict:** before recentring, will the trials gather by hand, or by day?

# %%
from pyriemann.geometry.base import invsqrtm
from pyriemann.geometry.mean import mean_riemann
from sklearn.decomposition import PCA


def before_and_after(person):
    covs, day = helpers.covariances(person.X), person.groups("session")
    whitening = invsqrtm(np.array([mean_riemann(covs[day == d]) for d in np.unique(day)]))[day]
    flatten = make_pipeline(TangentSpace(), PCA(2, svd_solver="full")).fit_transform
    return {"As recorded": flatten(covs), "Recentred": flatten(whitening @ covs @ whitening)}


fig = days.clouds(before_and_after(strong.person(1)), strong.person(1))
helpers.show(fig, strong, alt="As recorded, three clouds, one a day. Recentred, a single cloud.")

# %% [markdown]
# As recorded, the trials gather by day, and a boundary drawn through one cloud may miss the next
# altogether. Recentred, the days lie on top of each other. The stragglers are the first trials of a
# morning, when the simulated electrodes have not yet settled.
#
# ### A centre from the morning's first trials
#
# That picture used each whole day, and a user cannot wait for the evening. We have only the first $n$
# trials. The obvious centre is their own mean, but the mean of one trial is that trial: it holds its
# class and its noise as well as its day. The cautious centre counts yesterday's as $k$ more trials:
#
# $$M = \frac{k \, M_\text{yesterday} + C_1 + \dots + C_n}{k + n}$$
#
# With $k = 0$ this is the trials' own mean. We fix $k = 5$, and from here on use the ordinary average,
# which is easy to keep up to date.
#
# <details><summary>Why this formula, and what is the best k?</summary>
#
# Take one number in place of a matrix. Let today's centre differ from yesterday's with variance
# $\delta^2$, and each trial differ from today's centre with variance $\sigma^2$. An estimate that gives
# the share $w$ to the mean of $n$ trials, and the rest to yesterday, has the mean squared error
#
# $$w^2 \, \sigma^2 / n + (1 - w)^2 \, \delta^2$$
#
# No repair ($w = 0$) has the error $\delta^2$, and the own mean ($w = 1$) has $\sigma^2 / n$. So the own
# mean does harm until $n$ passes $\sigma^2 / \delta^2$. The least error, which is below both, comes at
# $w = n / (n + k)$ with $k = \sigma^2 / \delta^2$. Only the direction that the decoder reads counts, and
# a trial's class lies along that very direction, so $\sigma$ is large.
#
# </details>
#
# ### Exercise 3: the cautious repair
#
# Make that centre from the first `n` trials, and recentre those that come *after* them.


# %%
def recentre_later(covs, n, yesterday, k):
    """covs: today's, (trials, channels, channels). Gives (trials - n, channels, channels)."""
    ...


exercises.RECENTRE_LATER.check(recentre_later)

# %% [markdown]
# `recovery` trains on the whole of the previous day, and tries both centres. The test trials are the
# same for every point of the curve: those that follow the largest $n$. In the figures, the cautious
# centre is "With yesterday's mean".
#
# **Predict:** how many trials does each repair need?


# %%
def show_repair(trials, unit="day"):
    results = days.recovery(trials)
    alt = "Points gained by each of the two repairs, against the number of first trials."
    helpers.show(days.recovery_curve(results, unit=unit).figure, trials, alt=alt)
    say.result(trials, *days.repair_sentences(results))
    return results


strong_repair = show_repair(strong)

# %% [markdown]
# Where drift is strong, both repairs end in a clear gain. It is far less than the loss, so clouds that
# overlap are no proof of a repair. Recentring also assumes that there is a shift worth removing. The slider
# scales the drift, and keeps the same people and the same noise. It starts at none. Each move takes a few
# seconds.


# %%
def draw_repair(drift):
    return days.recovery_curve(days.recovery(three_days(drift), progress=False)).figure


alt = "With no drift, the own mean of a few trials loses points, and the cautious centre stays near 0."
helpers.explore(draw_repair, "simulated", alt, drift=[0, 1, 2, 3, 5])

# %% [markdown]
# With nothing to repair, the own mean of one trial does real harm, while the cautious centre stays
# within a few points of no repair. **Change it:** turn the drift up. What does caution cost at two trials?
#
# ### Days as hard as real ones
#
# The dial's 1 was *set* so that the loss and the repairs resemble those on real days of imagery, the
# nine people of BCI Competition IV 2b. What follows shows what to expect there. That it agrees with those
# recordings is no evidence, since it was made to.

# %%
usual = three_days(1, n_people=20)
usual_matrix, usual_repair = show_cost(usual), show_repair(usual)
centres = helpers.covariances(usual.X).reshape(20, 3, -1, 21, 21).mean(axis=2)  # people, days
del usual

# %% [markdown]
# On such days a handful of trials wins back little. The own mean of one trial does harm, and the cautious
# centre never does much. Even twenty trials leave part of the loss. A person who finds a new way to
# imagine the movement has moved the classes *within* the cloud, and only new labels can follow that.
#
# So recentring gains the shift that it removes, less the noise of its centre. The *Riemannian distance*
# between two covariances measures such a shift, without labels. With $\lambda_i$ the eigenvalues of
# $A^{-1} B$,
#
# $$d(A, B) = \sqrt{\textstyle\sum_i \log^2 \lambda_i}$$

# %%
from pyriemann.geometry.distance import distance_riemann

overnight = distance_riemann(centres[:, 0], centres[:, 1]).mean()
between_people = distance_riemann(centres[1:, 0], centres[:-1, 0]).mean()
say.result(
    "simulated",
    f"Centres lie {overnight:.1f} apart from day to day, and {between_people:.1f} from person to person.",
)

# %% [markdown]
# In the simulator, two people lie much further apart than one person's days. That is why the same few
# trials can be worth a great deal for a new *person* (lessons 4 and 7), and little for a new *day*.
#
# **Stopping point.** You know two repairs, and when one of them does harm. To resume, choose *Run All
# Above* from the next cell.
#
# ## Part 3: A decoder that runs live (60 minutes)
#
# ### A filter that cannot see the future
#
# The course's filter is *zero-phase*: it runs over the recording forwards and then backwards, so that it
# delays nothing. A *causal* filter runs forwards only, so each output depends on the past alone:
#
# $$y(t) = \sum_{j \ge 0} h(j) \, x(t - j)$$
#
# Feed each of them a single blip.

# %%
from scipy import signal

seconds = np.arange(-80, 81) / 160
butterworth = signal.butter(4, (8, 32), "bandpass", fs=160, output="sos")
zero_phase = signal.sosfiltfilt(butterworth, 1.0 * (seconds == 0))
causal = signal.sosfilt(butterworth, 1.0 * (seconds == 0))

fig, ax = plt.subplots(figsize=(7.5, 2.6))
ax.plot(seconds, np.c_[zero_phase, causal], label=["zero-phase", "causal"])
ax.axvline(0, color="0.6", linewidth=0.8, zorder=0)
ax.set(xlabel="Time after the blip (s)", ylabel="Output (blip = 1)", xlim=(-0.3, 0.3))
ax.legend()
helpers.show(fig, None, alt="The zero-phase filter rings before the blip, the causal one after it.")

# %% [markdown]
# The zero-phase filter answers before the blip has happened. Nothing live can do that.
#
# ### Exercise 4: filter a stream
#
# An amplifier delivers its signal in short chunks. A filter that starts afresh on each one rings at every
# join, so it must carry its *state*, what it remembers of the past, from chunk to chunk. Given
# `zi=state`, `signal.sosfilt` returns its output and its new state. Start from
# `np.zeros((len(sos), 2))`.


# %%
def filter_stream(sos, chunks):
    """sos: a filter. chunks: a list of one channel's 1-D arrays. Gives a list of filtered chunks."""
    ...


exercises.FILTER_STREAM.check(filter_stream)

# %% [markdown]
# ### Forward through a day
#
# Now the whole decoder. For each trial it filters, answers, and only *then* moves its centre. Written
# one trial at a time, the cautious centre is a running mean:
#
# $$M_n = M_{n-1} + \frac{C_n - M_{n-1}}{k + n}$$
#
# pyRiemann's `tangent_space(C, M)` recentres on $M$ as its first step. Our trials come unfiltered, with
# a lead of one second in which the filter settles.

# %%
from pyriemann.geometry.tangentspace import tangent_space


def go_live(labelled, coming, k=5, apply=signal.sosfilt):
    sos = signal.butter(4, (8, 32), "bandpass", fs=labelled.sfreq, output="sos")
    task = (labelled.times >= 0.5) & (labelled.times <= 3.5)
    covs = helpers.covariances(apply(sos, labelled.X)[..., task])
    centre = covs.mean(axis=0)
    classifier = LogisticRegression().fit(tangent_space(covs, centre), labelled.y)
    for n, trial in enumerate(coming.X, start=1):
        cov = helpers.covariances(apply(sos, trial[None])[..., task])
        yield classifier.predict(tangent_space(cov, centre))[0]
        centre = centre + (cov[0] - centre) / (k + n)


# %% [markdown]
# With $k = \infty$ the centre never moves. We run both on the second day of the strongly drifting people.
#
# **Predict:** can the two differ on the day's first trial?


# %%
def try_live(trials, is_live, decoders):
    tables = []
    for number in trials.subjects:
        own = trials.metadata["subject"] == number
        labelled, coming = trials[own & ~is_live], trials[own & is_live]
        for name, settings in decoders.items():
            right = np.array([*go_live(labelled, coming, **settings)]) == coming.y
            tables.append(coming.metadata.assign(decoder=name, label=coming.y, right=right))
    return pd.concat(tables, ignore_index=True).assign(source=trials.source)


# %%
decoders = {"Running centre": {}, "Fixed centre": {"k": np.inf}}
stream = helpers.simulate(12, 2, drift=3, channels="motor", band=None, window=(-0.5, 4))
answers = try_live(stream, stream.metadata["session"] == 2, decoders)
alt = "Accuracy through the new day: the running centre lies a little above the fixed one."
helpers.show(days.through_the_day(answers, stretch=9), stream, alt=alt)
running, fixed = days.live_scores(answers).values()
say.result(stream, say.gap("A running centre", running, "a fixed one", fixed))
del stream

# %% [markdown]
# Both give the same first answer, since the centre moves only afterwards. Whatever the running centre
# gains from then on, the user gets with no calibration at all.
#
# Now real people. In the grasp recordings, ten people imagined a grasp or rested, for four runs of one
# sitting. We train on two runs and go live for the other two. The cap never came off, so the
# questions are whether a running centre does harm, and what a causal filter costs.

# %%
stream = data.grasp(band=None, window=(-0.5, 4))
offline = {"Running, zero-phase": {"apply": signal.sosfiltfilt}}
answers = try_live(stream, stream.metadata["run"] > 2, decoders | offline)
live = days.live_scores(answers)
pairs = {
    "Running minus fixed centre": (live["Running centre"], live["Fixed centre"]),
    "Causal minus zero-phase filter": (live["Running centre"], live["Running, zero-phase"]),
}
helpers.show(plots.gaps(pairs).figure, stream, alt="Each person's two differences, near zero.")
del stream

# %%
say.result(
    answers,
    say.score("Live, with a running centre", live["Running centre"]),
    say.gap("A running centre", live["Running centre"], "a fixed one", live["Fixed centre"]),
    say.gap("A causal filter", live["Running centre"], "zero-phase", live["Running, zero-phase"]),
)
data.remark(
    "Going live costs these people next to nothing, by the filter or by the running centre."
)

# %% [markdown]
# ### To take home
#
# `helpers.calibrate` (lesson 10) gives a decoder with the cautious repair built in. `decoder.save(path)`
# keeps it overnight, `helpers.load_decoder(path)` reads it, and `decoder.recentre(trials)` gives the
# decoder for the new day. Its $k$ is $25 / n$, so yesterday counts for more at first and fades faster.
# Here four simulated people lend their trials, and the other eight come back for a second day.

# %%
from sklearn.metrics import balanced_accuracy_score

subject, session = strong.metadata["subject"], strong.metadata["session"]
second_day = pd.DataFrame(columns=["as saved", "recentred"], dtype=float)
for number in strong.subjects[4:]:
    yesterday, today = (strong[(subject == number) & (session == d)] for d in (1, 2))
    decoder = helpers.calibrate(strong[(subject <= 4) & (session == 1)], yesterday)
    both = decoder, decoder.recentre(today[:10])
    second_day.loc[number] = [
        balanced_accuracy_score(today.y[10:], d.predict(today[10:])) for d in both
    ]
as_saved, recentred = second_day["as saved"], second_day["recentred"]
say.result(strong, say.gap("Recentred on 10 trials", recentred, "as saved", as_saved))

# %% [markdown]
# ### Both repairs on recordings
#
# By default the grasp's four runs stand in for days. **They are minutes apart**, so they can show whether
# a repair is safe, but not what a night costs. "The same run" trains on the test block's neighbours in time,
# which flatters it (lesson 2). For real days of imagery, name a MOABB dataset below and run the cells from
# here on again; MOABB then downloads it.
#
# | `DATASET` | People | Days |
# |---|---|---|
# | `"BNCI2014_001"` | 9 | 2 |
# | `"BNCI2014_004"` | 9 | 5 |
# | `"Zhou2016"` | 4 | 3 |

# %%
DATASET = None  # or "BNCI2014_004"
SUBJECTS = None  # everyone in that dataset; or [1, 2, 3], for a smaller download

if DATASET is None:
    recorded, unit = days.runs_as_days(data.grasp()), "run"
else:
    recorded, unit = helpers.load_moabb(DATASET, SUBJECTS), "session"
recorded_matrix = show_cost(recorded, unit)

# %%
recorded_repair = show_repair(recorded, unit)
if DATASET is None:
    data.remark(
        "Even from one run to the next there is a loss, and recentring wins little of it back. "
        "On real people too, the own mean of one trial does harm, and the cautious centre never much."
    )

# %% [markdown]
# ### The same in stock pyRiemann
#
# You need none of `helpers` for this. pyRiemann's `TLCenter` recentres each *domain*, here each day, on
# its own mean. Yesterday's centre joins today's first trials as one more matrix, with a weight of five.

# %%
from pyriemann.estimation import Covariances
from pyriemann.transfer import TLCenter, encode_domains


def stock_score(old, old_y, new, new_y, n):
    covs = np.concatenate([old, new[:n], old.mean(axis=0, keepdims=True)])
    domains = np.array(["yesterday"] * len(old) + ["today"] * (n + 1))
    _, tags = encode_domains(covs, np.zeros(len(covs), int), domains)  # it uses no class label
    centring = TLCenter(target_domain="today", metric="euclid")
    centred = centring.fit_transform(covs, tags, sample_weight=np.r_[np.ones(len(covs) - 1), 5])
    identity = np.eye(old.shape[-1])
    classifier = LogisticRegression(class_weight="balanced", max_iter=1000)
    classifier.fit(tangent_space(centred[: len(old)], identity), old_y)
    predicted = classifier.predict(tangent_space(centring.transform(new[n:]), identity))
    return balanced_accuracy_score(new_y[n:], predicted)


# %%
from itertools import pairwise

n = recorded_repair["n_unlabelled"].max()
stock = pd.Series(dtype=float)
for number in recorded.subjects:
    person = recorded.person(number)
    covs, day = Covariances("oas").transform(person.X.astype(float)), person.groups("session")
    each = [(covs[day == d], person.y[day == d]) for d in np.unique(day)]
    stock[number] = np.mean([stock_score(*old, *new, n) for old, new in pairwise(each)])
ours = days.repair_scores(recorded_repair, n)[days.BLENDED]
pd.DataFrame({"pyRiemann": stock, "helpers": ours}).T.round(3)

# %% [markdown]
# The two agree, person by person.
#
# ## Takeaways
#
# - Keep apart whatever your claim calls new, and audit each fold.
# - Compare days at equal training size, on the same test trials, and forward in time. Measure drift
#   before you repair it: there may be little.
# - Recentring undoes part of a remixing of the channels, at the price of a noisy centre. If you have
#   yesterday's centre, do not trade it for a trial or two: count it as a few more trials.
# - A live decoder filters causally, and answers before it updates. Test the one that you will run.
#
# ## Discussion
#
# <details><summary>Why not shuffle all the days together and split at random?</summary>
#
# Every test trial would have training trials from its own day, so the decoder would never meet a new
# cap position. That score describes a decoder that is given fresh labels every day.
#
# </details>
#
# <details><summary>A user steers left for five minutes. What does the running centre do?</summary>
#
# It slowly takes "left" for the centre, so left trials drift onto the boundary. Yesterday's centre
# only delays that: it guards against a few odd trials, not against a long stretch of one class. Cue both
# classes at the start, and stop updating when the mix is no longer yours to choose.
#
# </details>
#
# <details><summary>The distance from yesterday is small, yet accuracy has fallen. Why?</summary>
#
# The distance sees only the mean of all trials. The person may be tired, or imagining differently, so
# that the classes have moved closer while their mean stayed put. Only labels reveal that.
#
# </details>
#
# ## Mini-project: real days of imagery
#
# Set `DATASET` to `"BNCI2014_004"` or `"Zhou2016"`. Before you run it, write down the loss that you
# expect and the number of trials on which you will judge the repair. Then:
#
# 1. Report the loss and both repairs, with their intervals.
# 2. In `recorded_matrix`, does accuracy fall as the gap between the sessions grows?
# 3. Read the dataset's description. Did anything but the day change, such as feedback on the screen?
#
# ## Quiz

# %%
exercises.QUIZ

# %% [markdown]
# ## Further reading
#
# - Zanini and colleagues, *Transfer learning: a Riemannian geometry framework with applications to
#   brain-computer interfaces*, IEEE Transactions on Biomedical Engineering 65(5), 1107-1116.
#   pyRiemann has it as `TLCenter`.
# - He and Wu (2020), *Transfer learning for brain-computer interfaces: a Euclidean space data
#   alignment approach*, the same journal, 67(2), 399-410. MOABB has it as `EuclideanAlignment`.
# - Rodrigues and colleagues, *Riemannian Procrustes analysis*, the same journal, 66(8), 2390-2401,
#   goes on from recentring to stretching and rotating.
