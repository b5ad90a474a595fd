front, back = raw.ch_names.index("Fp1"), raw.ch_names.index("Oz")
peak = raw.time_as_index(blink, use_rounding=True)[0]


def mean_correlation(recording):
    return np.corrcoef(recording.get_data())[np.triu_indices(len(recording.ch_names), 1)].mean()


if source != "simulated":
    with claim("On the real recordings they rise and fall together."):
        assert np.corrcoef(raw.get_data(["Fz", "C3", "C4", "Pz"])).min() > 0.4

with claim("Odd numbers lie on the left, even ones on the right, and z on the midline."):
    for name, (sideways, *_) in raw.get_montage().get_positions()["ch_pos"].items():
        side = 0 if name[-1] == "z" else -1 if int(name[-1]) % 2 else 1
        assert np.sign(round(sideways, 2)) == side, name

with claim(
    "A blink dwarfs the rest of the signal, and fades from the front of the head to the back."
):
    assert at_blink[front] > 8 * np.median(np.abs(raw.get_data("C3", units="uV")))
    assert at_blink[front] > 2 * at_blink[raw.ch_names.index("Fz")] > 2 * abs(at_blink[back])

mean_decibels = dict(zip(spectrum.freqs, decibels.mean(axis=0), strict=True))
with claim("Power falls as frequency rises, so slow waves dominate every trace."):
    assert mean_decibels[1] > mean_decibels[5] > mean_decibels[40] > mean_decibels[70]

with claim(
    "The narrow spike is mains hum, picked up from the building's wiring: 60 Hz in North America, "
    "50 Hz in Europe."
):
    assert mean_decibels[60] > 2 + max(mean_decibels[58], mean_decibels[62])

with claim("What the channels shared has gone, and differences between channels are untouched."):
    assert mean_correlation(raw) > 5 * abs(mean_correlation(averaged))
    assert np.allclose(*gaps, atol=1e-12) and np.ptp(gaps[0]) > 1e-5

with claim(
    "But the blink is part of the mean, so it now appears upside down at the back of the head."
):
    assert averaged.get_data(units="uV")[back, peak] < min(-50, at_blink[back] - 50)

with claim("Most of the blink has gone, but not all: its steep sides hold fast frequencies too."):
    residue = np.abs(filtered.get_data(units="uV")[front])
    assert 0 < residue[peak - 40 : peak + 40].max() < 0.4 * at_blink[front]
    assert source == "simulated" or residue[peak - 40 : peak + 40].max() > 3 * residue.std()

with claim("The spike rings, and the ringing starts before the spike."):
    ringing = filter_toys(4)[0]
    assert np.abs(ringing[times < -0.05]).max() > 0.5 * ringing.max()

with claim("And the noise has become a handsome rhythm."):
    cycle_later = [np.corrcoef(x[16:], x[:-16])[0, 1] for x in (toys[1], filter_toys(4)[1])]
    assert abs(cycle_later[0]) < 0.1 and cycle_later[1] > 0.6

with claim("The narrower the band, the longer the ringing."):
    spreads = [np.average(times**2, weights=filter_toys(w)[0] ** 2) for w in (2, 4, 8, 16, 24, 48)]
    assert (np.diff(spreads) < 0).all()

with claim(
    "So check its size: the standard deviation of filtered scalp EEG lies between about 1 and 100 µV."
):
    assert 1 < X.std() < 100

with claim("The interval is wide, and it speaks of this one person alone."):
    assert np.ptp(binomtest((predicted == y).sum(), len(y)).proportion_ci()) > 0.1

if source != "simulated":
    with claim(
        "From there on, helpers.load_physionet does what read_epochs did here, and gives the same "
        "numbers."
    ):
        loaded = helpers.load_physionet([1])
        assert np.allclose(loaded.X, X, atol=1e-3) and np.array_equal(loaded.y, y)

with claim(
    "The signal is a million times too large: the file names no unit, so MNE took its "
    "microvolts for volts."
):
    assert 1 < stranger.get_data().std() < 100
