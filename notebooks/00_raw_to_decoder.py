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
# # 0. How does a file of voltages become trials and a decoder?
#
# **130 minutes.** You need NumPy and a little scikit-learn, and no knowledge of EEG.
#
# An *electroencephalogram*, or EEG, is the voltage at electrodes on the scalp, measured a few hundred
# times a second. The amplifier saves it as one long table. A *trial* is a few seconds of that table, in
# which the person did one task, and a *decoder* is a classifier that tells the task from the trial.
#
# Other lessons start from a tidy array of trials. This one makes that array, with the tools that the
# field itself uses: **MNE** for the signal, **pyRiemann** and **scikit-learn** for the decoder.
# `helpers` only fetches the files, styles the figures and checks your answers.
#
# After this lesson you can:
#
# - open a recording, and tell the brain from blinks and from the building's wiring;
# - say what a reference and a filter do to a signal, and what a filter invents;
# - cut trials, in the right unit, and score a decoder on them;
# - do all that for a recording from another laboratory.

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
    wanted = ["few-labels @ " + max(wheels, default=address)]
    wanted += [f"{name}=={importlib.metadata.version(name)}" for name in ("numpy", "torch")]
    pip = subprocess.run([sys.executable, "-m", "pip", "install", *wanted], capture_output=True)
    assert pip.returncode == 0, pip.stderr.decode()

# %% [markdown]
# ## Part 1: What is in a recording? (40 minutes)
#
# One person imagined clenching their left or their right fist, over and over, in three *runs* of
# about two minutes. Each run is a file in the *European Data Format*, EDF. MNE reads it into a `Raw`:
# the continuous signal, with a *channel* for each electrode.

# %%
import matplotlib.pyplot as plt
import mne
import numpy as np

import helpers
from helpers import say
from helpers.course import diagrams, raw_files
from helpers.exercises import lesson00 as exercises

mne.set_log_level("warning")  # otherwise MNE narrates every step
data = helpers.start_lesson(subjects=None)
paths, source = raw_files.fists(data, subject=1)

raw = mne.io.read_raw(paths[0], preload=True)
print(
    f"{len(raw.ch_names)} channels, {raw.n_times} samples, {raw.info['sfreq']:g} samples a second"
)
print("The first channels:", raw.ch_names[:6])

# %% [markdown]
# The number of samples a second is the *sampling rate*, in hertz (Hz). The names are standard ones,
# but this file pads them with dots. We mend them, and look at a few channels. MNE keeps EEG in volts;
# we ask for *microvolts* (µV), millionths of a volt.
#
# **Predict:** will electrodes far apart on the head show unrelated signals?

# %%
mne.datasets.eegbci.standardize(raw)
shown = ["Fp1", "Fz", "C3", "C4", "Pz", "Oz"]  # from the forehead to the back of the head


def draw_traces(ax, recording, start, stop, spacing):
    piece = recording.copy().crop(start, stop)
    offsets = -spacing * np.arange(len(shown))
    ax.plot(start + piece.times, piece.get_data(shown, units="uV").T + offsets, "k", lw=0.5)
    ax.set(yticks=offsets, yticklabels=shown, xlabel="Time (s)", ylabel=f"{spacing} µV a row")


fig, ax = plt.subplots()
draw_traces(ax, raw, 0, 10, spacing=250)
helpers.show(fig, source, alt="Ten seconds of six channels: noisy lines, with slow swings.")

# %% [markdown]
# On the real recordings they rise and fall together. Current spreads through the head, so each
# electrode hears a mixture of many sources, and its neighbours hear much the same mixture.
#
# ### Where the electrodes are
#
# The file holds names, and no positions. A *montage* supplies those. In a name, the letters give the
# region: **F**rontal, **C**entral, **P**arietal, **O**ccipital, **T**emporal, and Fp for the forehead.
# Odd numbers lie on the left, even ones on the right, and z on the midline.

# %%
raw.set_montage("colin27_1005")  # the standard positions, on a template head

fig, ax = plt.subplots(figsize=(5.5, 5.5))
raw.plot_sensors(show_names=True, axes=ax, sphere="eeglab", show=False)
plt.setp(ax.texts, size=7)
helpers.show(fig, source, alt="A head from above, nose at the top, with 64 named electrodes.")

# %% [markdown]
# This is the head from above, flattened, so the lowest electrodes fall outside the circle. Find C3 and
# C4. They lie over the *motor cortex* that moves the hands, each for the opposite hand.
#
# ### Events
#
# A recording is no use to a decoder unless we know what the person was doing. The file marks each
# *event* with a time and a name, which MNE calls an *annotation*. The names mean nothing without the
# dataset's description. Here `T0` is rest, `T1` the *cue* on the screen to imagine the left fist, and
# `T2` the cue for the right.

# %%
events, codes = mne.events_from_annotations(raw, {"T1": 1, "T2": 2})
print("Annotations:", raw.annotations.count())
events[:4]  # each row: the sample, a column that we can ignore, and our code

# %% [markdown]
# ### What is not the brain
#
# Whatever does not come from the brain is an *artefact*. The eye is a small battery, and a blink
# connects it to the forehead. Let us find the largest swing at Fp1, and map it.
#
# **Predict:** how does a blink compare in size with the signal around it?

# %%
blink = raw.get_data("Fp1", tmin=2, tmax=raw.times[-1] - 2).argmax() / raw.info["sfreq"] + 2
at_blink = raw.get_data(units="uV")[:, raw.time_as_index(blink, use_rounding=True)[0]]

fig, (left, right) = plt.subplots(1, 2, width_ratios=[1.6, 1])
draw_traces(left, raw, blink - 2, blink + 2, spacing=250)
image, _ = mne.viz.plot_topomap(at_blink, raw.info, axes=right, show=False)
fig.colorbar(image, label="Voltage at the peak (µV)", shrink=0.7)
helpers.show(fig, source, alt="A tall, slow bump at Fp1, and a scalp map that is red at the front.")

# %% [markdown]
# A blink dwarfs the rest of the signal, and fades from the front of the head to the back.
#
# A second artefact hides in the traces. Any signal is a sum of waves, slow and fast. A wave's
# *frequency* is its cycles a second, in Hz, and its *power* $P$ is its mean square. The *spectrum* gives
# the power at each frequency. That spans orders of magnitude, so it is drawn in *decibels* (dB),
# $10 \log_{10} P$: ten more decibels are ten times the power.

# %%
spectrum = raw.compute_psd("welch", fmin=1, fmax=75, n_fft=320)  # the mean of 2 s pieces
decibels = 10 * np.log10(spectrum.get_data() * 1e12)  # a squared volt is 1e12 squared microvolts

fig, ax = plt.subplots()
ax.plot(spectrum.freqs, decibels.T, color="0.8", linewidth=0.5)
ax.plot(spectrum.freqs, decibels.mean(axis=0), color="black", label="mean of the channels")
ax.axvspan(8, 32, color="#0072B2", alpha=0.1, label="the band that we will keep")
ax.set(xlabel="Frequency (Hz)", ylabel="Power (dB; 0 is 1 µV²/Hz)")
ax.legend()
helpers.show(fig, source, alt="Spectra that fall with frequency, with a narrow spike at 60 Hz.")

# %% [markdown]
# Power falls as frequency rises, so slow waves dominate every trace. The narrow spike is *mains hum*,
# picked up from the building's wiring: 60 Hz in North America, 50 Hz in Europe. The brain has
# *rhythms*, waves that keep near one frequency. Imagined movement changes those in the shaded *band*, or
# range of frequencies, which lies between the slow blinks and the hum.
#
# ### Exercise 1: how large is it?
#
# A common way to spot an artefact is its *peak-to-peak* size: the highest value minus the lowest.
# Give that for one channel between two times, in microvolts. Replace the `...` and run the cell: the
# check tells you how you did. `raw.get_data?` in a new cell shows MNE's help. Its `start` and `stop`
# count samples; `tmin` and `tmax` are in seconds.


# %%
def peak_to_peak(raw, channel, start, stop):
    """raw: an MNE Raw. channel: a name. start, stop: seconds. Gives one number, in microvolts."""
    ...


exercises.PEAK_TO_PEAK.check(peak_to_peak)

# %% [markdown]
# **Stopping point.** You can open a recording and read what is in it. To resume, select the next
# cell and choose *Run > Run All Above Selected Cell*.
#
# ## Part 2: What do a reference and a filter do? (35 minutes)
#
# ### The reference
#
# A voltage is always a difference between two places. Each channel is its electrode minus a
# *reference* electrode, so whatever happens at the reference appears in every channel. We can choose
# another reference afterwards, by subtraction. The *average reference* subtracts the mean of all $n$
# channels, at each moment:
#
# $$\tilde x_i(t) = x_i(t) - \frac{1}{n} \sum_{j=1}^{n} x_j(t)$$
#
# Most of MNE's methods change a `Raw` in place, so we call `.copy()` first.
#
# **Predict:** what will this do to the difference between C3 and C4?

# %%
averaged = raw.copy().set_eeg_reference("average")

fig, axes = plt.subplots(1, 2, sharey=True)
for ax, title, recording in zip(axes, ["As recorded", "Average"], [raw, averaged], strict=True):
    draw_traces(ax, recording, blink - 0.7, blink + 0.7, spacing=200)
    ax.axvspan(blink - 0.1, blink + 0.1, color="0.9")
    ax.set_title(title)
    ax.label_outer()
helpers.show(fig, source, alt="With the average reference, the shaded blink dips at the back.")

gaps = [np.subtract(*recording.get_data(["C3", "C4"])) for recording in (raw, averaged)]
print("C3 minus C4 is unchanged:", np.allclose(*gaps, atol=1e-12))

# %% [markdown]
# What the channels shared has gone, and differences between channels are untouched. But the blink is
# part of the mean, so it now appears upside down at the back of the head. No reference is neutral.
# We keep the recorded one: the decoder below learns its own weighted differences of channels.
#
# ### Filters
#
# A *band-pass filter* keeps one range of frequencies. It replaces each sample by a weighted sum of the
# samples around it:
#
# $$y(t) = \sum_k h(k)\, x(t - k)$$
#
# The weights $h$ are its *impulse response*: what comes out when a single spike goes in.
# Many sets of weights keep much the same band. `method="iir"` chooses the *Butterworth* design, which the
# rest of the course uses too.

# %%
filtered = raw.copy().filter(8, 32, method="iir")

fig, axes = plt.subplots(1, 2, sharey=True)
for ax, title, recording in zip(axes, ["As recorded", "8-32 Hz"], [raw, filtered], strict=True):
    draw_traces(ax, recording, blink - 2, blink + 2, spacing=250)
    ax.set_title(title)
    ax.label_outer()
helpers.show(fig, source, alt="After filtering, the blink and the slow waves are mostly gone.")

# %% [markdown]
# Most of the blink has gone, but not all: its steep sides hold fast frequencies too.
#
# A filter also *invents*. Below we filter two signals that hold no rhythm whatever: one spike, and
# *white noise*, whose samples are independent random numbers.
#
# **Predict:** can the filtered spike begin before the spike does?

# %%
times = np.arange(-480, 481) / 160
toys = np.array([times == 0, np.random.default_rng(0).standard_normal(len(times))], float)


def filter_toys(width):
    return mne.filter.filter_data(toys, 160, 8, 8 + width, method="iir")


def draw_filter(width):
    fig, axes = plt.subplots(2, 2, sharex=True)
    for column, name, before, after in zip(
        axes.T, ["A spike", "White noise"], toys, filter_toys(width), strict=True
    ):
        column[0].plot(times, before, color="0.5", linewidth=0.7)
        column[0].set(title=name, ylabel="In")
        column[1].plot(times, after, color="black", linewidth=0.9)
        column[1].set(xlim=(-1, 1), xlabel="Time (s)", ylabel=f"Out, 8-{8 + width} Hz")
    return fig


# %%
alt = "A filtered spike rings before and after time zero, and filtered noise looks like a rhythm."
helpers.explore(draw_filter, "simulated", alt, start={"width": 4}, width=[2, 4, 8, 16, 24, 48])

# %% [markdown]
# The spike *rings*, and the ringing starts before the spike. MNE filters forwards and then backwards,
# so that nothing is delayed; the price is that each sample holds a little of the future. And the noise
# has become a handsome rhythm. A wave in a filtered trace is no evidence of a rhythm in the brain.
# Look for a peak in the spectrum of the *unfiltered* signal.
#
# **Change it:** move the slider, which sets the band's width in Hz. The narrower the band, the longer
# the ringing.
#
# ### Exercise 2: reference and filter
#
# Give a new `Raw` that has the average reference and keeps `low` to `high` Hz. The one that you were
# given must stay as it was.


# %%
def clean(raw, low, high):
    """Gives a Raw with the average reference, band-passed from low to high Hz."""
    ...


exercises.CLEAN.check(clean)

# %% [markdown]
# **Stopping point.** You know what the two standard steps remove, and what they add.
#
# ## Part 3: From a recording to a decoder (15 minutes)
#
# ### Epochs
#
# Each trial, which MNE calls an *epoch*, is a window of the signal after one cue. Its *label* is what
# the cue asked for. While a person imagines one fist, the rhythm over the opposite motor cortex tends to
# weaken, and that is what a decoder looks for. The sketch exaggerates it; lesson 1 measures it.

# %%
diagrams.trial_timeline(window=(0, 3))

# %% [markdown]
# The order matters: filter the whole run, then cut. A filter needs signal on both sides of each sample,
# and at the ends of a short piece it has to make that up. `baseline=None` stops MNE from subtracting
# the mean before the cue, which a filtered signal does not need.


# %%
def read_epochs(path):
    run = mne.io.read_raw(path, preload=True)
    mne.datasets.eegbci.standardize(run)
    run.filter(8, 32, method="iir")
    cues, _ = mne.events_from_annotations(run, {"T1": 1, "T2": 2})
    return mne.Epochs(run, cues, tmin=0, tmax=3, baseline=None, preload=True)


epochs = [read_epochs(path) for path in paths]
X = np.concatenate([run.get_data(units="uV") for run in epochs])
y = np.concatenate([run.events[:, 2] - 1 for run in epochs])  # 0 for left, 1 for right
runs = np.concatenate([[number] * len(run) for number, run in enumerate(epochs, start=1)])
print("X is (trials, channels, times):", X.shape)
print("y:", y)

# %% [markdown]
# ### Units
#
# An array does not know its unit, and nothing warns you of a wrong one. So check its size: the
# standard deviation of filtered scalp EEG lies between about 1 and 100 µV.

# %%
in_microvolts, as_stored = epochs[0].get_data(units="uV"), epochs[0].get_data()
print(f"With units='uV': {in_microvolts.std():.3g}. Without, in volts: {as_stored.std():.3g}.")

# %% [markdown]
# ### A first pipeline
#
# The field's standard decoder has three steps, which lesson 1 explains and assignment 1 has you build.
#
# 1. `Covariances` turns one trial $X$, channels by $T$ samples, into the matrix $C = X X^\top / T$: how
#    strong each channel is, and how each pair moves together. `"oas"` steadies that estimate.
# 2. `TangentSpace` turns each matrix into a vector $v$ of numbers, its *features*.
# 3. `LogisticRegression` learns weights $w$ and $b$ that give the probability of the right fist:
#    $p = 1 / (1 + e^{-(w^\top v + b)})$.
#
# To score it we *hold out* one run, train on the others, and repeat for each run. The *accuracy* is the
# share of held-out trials that it labels correctly.
#
# **Predict:** guessing gets half of them. How many will the decoder get?

# %%
from pyriemann.estimation import Covariances
from pyriemann.tangentspace import TangentSpace
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline

decoder = make_pipeline(Covariances("oas"), TangentSpace(), LogisticRegression())
predicted = cross_val_predict(decoder, X, y, groups=runs, cv=LeaveOneGroupOut())

# %% [markdown]
# A share of so few trials is uncertain, so we give its *95% interval*: the accuracies that could
# plausibly have produced this count.

# %%
from scipy.stats import binomtest


def describe(hits):
    low, high = binomtest(hits.sum(), len(hits)).proportion_ci()
    verdict = "excludes" if low > 0.5 or high < 0.5 else "includes"
    return (
        f"{hits.sum()} of {len(hits)} held-out trials are correct: accuracy {hits.mean():.2f} "
        f"(95% interval {low:.2f} to {high:.2f}, one person). The interval {verdict} guessing."
    )


say.result(source, describe(predicted == y))

# %% [markdown]
# That is the whole way from a file to a score. The interval is wide, and it speaks of this one person
# alone. Lesson 3 says how to test a score properly, and lesson 1 looks at more people. From there on,
# `helpers.load_physionet` does what `read_epochs` did here, and gives the same numbers.
#
# **Stopping point.** You have a scored decoder.
#
# ## Part 4: Your turn, on another laboratory's recording (40 minutes)
#
# This person either imagined a grasp of the right hand or rested, wearing a low-cost headset.
#
# **Predict:** before you write any code for a new file, what would you check?

# %%
grasp_paths, grasp_source = raw_files.grasp(data, subject=2)
stranger = mne.io.read_raw(grasp_paths[0], preload=True)

print(f"{stranger.info['sfreq']:g} Hz, channels:", *stranger.ch_names)
print(f"Standard deviation, says MNE: {stranger.get_data(units='uV').std():,.0f} µV")
stranger.annotations.count()

# %% [markdown]
# Two things are odd. The signal is a million times too large: the file names no unit, so MNE took its
# microvolts for volts. And the events bear the stock names of the recording software.
#
# The dataset's description says that
# `OVTK_GDF_Right` is the cue to imagine the grasp, and that `OVTK_GDF_Tongue` is the cue to **rest**.
# No tongue was involved. The other events are not cues.
#
# ### Exercise 3: mend the unit
#
# Give a new `Raw` that really is in volts, as MNE expects. See `raw.rescale?` or `raw.apply_function?`.


# %%
def in_volts(raw):
    """raw holds microvolts that MNE takes for volts. Gives a mended copy."""
    ...


exercises.IN_VOLTS.check(in_volts)

# %% [markdown]
# ### Exercise 4: cut the trials
#
# This function is given a `Raw` that is mended already. As in `read_epochs`, leave the reference alone
# and keep 8-32 Hz with `method="iir"`. Cut from 0.5 to 3.5 s after each cue. Give `X` in microvolts and
# `y`, with 0 for rest and 1 for the grasp, in the order recorded.


# %%
def grasp_trials(raw):
    """Gives X (trials, channels, times) and y (trials,), and leaves raw as it was."""
    ...


exercises.GRASP_TRIALS.check(grasp_trials)

# %% [markdown]
# Once both checks pass, this cell scores the decoder on the trials that *your* functions cut.

# %%
if exercises.STEPS.passed(globals(), 3, 4):
    # One run ends before its last event. MNE would warn of that, and it does no harm.
    recordings = [mne.io.read_raw(path, preload=True, verbose="error") for path in grasp_paths]
    cut = [grasp_trials(in_volts(recording)) for recording in recordings]
    grasp_X, grasp_y = (np.concatenate(parts) for parts in zip(*cut, strict=True))
    grasp_runs = np.concatenate([[k] * len(labels) for k, (_, labels) in enumerate(cut)])
    guesses = cross_val_predict(decoder, grasp_X, grasp_y, groups=grasp_runs, cv=LeaveOneGroupOut())
    say.result(grasp_source, describe(guesses == grasp_y))

# %% [markdown]
# ## Takeaways
#
# - Look at a recording before you decode it: its names, its events, its size and its spectrum.
# - The largest things in EEG are not the brain.
# - Every channel is a difference from a reference, and no reference is neutral.
# - A filter rings, reaches into the future, and makes rhythms out of noise. Filter the run, then cut.
# - Neither a file's unit nor the names of its events can be taken on trust.
#
# ## Discussion
#
# <details><summary>We filtered each run before holding any out. Is that cheating?</summary>
#
# No. The filter learns nothing from the data, and each run is filtered alone, so nothing passes from a
# test run into training. Steps that *learn*, such as `TangentSpace` with its mean, belong inside the
# pipeline. Lesson 2 shows what happens otherwise.
#
# </details>
#
# <details><summary>Could this filter run in a live brain-computer interface?</summary>
#
# Not as it is. Such a system acts on the EEG as it arrives, and the backward pass needs samples that have
# not been recorded yet. So it filters forwards only, which delays the signal a little. Its decoder should
# be trained on signals filtered the same way.
#
# </details>
#
# <details><summary>Why not throw away every trial with a blink in it?</summary>
#
# Trials are scarce, and a live decoder must cope with blinks anyway. If you do drop some, fix the rule
# before you see any score, and report how many went from each class. The greater danger is an artefact
# that *differs between the classes*, because the decoder will use it. That is lesson 6.
#
# </details>
#
# ## Quiz

# %%
exercises.QUIZ

# %% [markdown]
# ## Further reading
#
# - MNE-Python's tutorials *Parsing events from raw data*, *Overview of artifact detection* and
#   *Setting the EEG reference* each take one section of this lesson further.
# - The fists: Schalk, McFarland, Hinterberger, Birbaumer and Wolpaw (2004), IEEE Transactions on
#   Biomedical Engineering 51(6), 1034-1043; Goldberger and colleagues (2000), Circulation 101(23),
#   e215-e220.
# - The grasp: Peterson, Galván, Hernández and Spies (2020), *A feasibility study of a complete low-cost
#   consumer-grade brain-computer interface system*, Heliyon 6(3), e03425.
