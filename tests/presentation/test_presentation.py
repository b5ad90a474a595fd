import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import helpers
from helpers import plots, say
from helpers.presentation.style import stamp

SCORES = pd.Series([0.6, 0.7, 0.8])


def test_sentences_follow_their_numbers():
    assert say.score("A", SCORES) == (
        "A: accuracy 0.70 (95% interval 0.45 to 0.95, 3 people), not resolved from chance."
    )
    assert "0.452 to 0.948, 3 people), above chance" in say.score("A", SCORES, chance=0.45)
    assert say.score("A", SCORES, chance=0.25).endswith("above chance.")
    assert say.gap("A", SCORES, "B", SCORES - [0.1, 0.11, 0.12]) == (
        "A against B: +11.0 points (95% interval +8.5 to +13.5, 3 people), a resolved gain."
    )
    assert say.gap("A", SCORES, "B", SCORES + [0.1, 0.11, 0.12]).endswith("a resolved loss.")
    assert say.gap("A", SCORES, "B", SCORES).endswith("not resolved.")
    assert say.gap("A", SCORES, "B", SCORES + [0, 0.01, -0.01]).endswith("same within 5 points.")
    assert "no interval), not resolved" in say.gap("A", SCORES[:1], "B", SCORES[:1] - 0.3)


@pytest.mark.parametrize("sources, marked", [(["PhysioNet"], False), (["lab", "simulated"], True)])
def test_simulated_data_are_marked(sources, marked, monkeypatch):
    results, shown = pd.DataFrame({"source": sources}), []
    monkeypatch.setattr("IPython.display.display", shown.append)
    say.result(results, "A sentence.")
    assert ("simulated" in shown[0].data) == marked
    assert ("SIMULATED" in stamp(plt.figure(), results).texts[0].get_text()) == marked


def test_a_learning_curve_draws_the_means_in_the_methods_colour(simulated):
    method = {"Band power": helpers.bandpower_decoder(160)}
    results = helpers.evaluate(method, simulated, ["all", 2], subjects=[1, 2, 3])
    line = plots.learning_curve(results).lines[0]
    means = [helpers.person_scores(results, "Band power", budget).mean() for budget in (2, "all")]
    assert line.get_ydata() == pytest.approx(means) and line.get_color() == "#E69F00"
    with pytest.raises(ValueError, match="several budgets"):
        plots.by_person(results)


def test_the_plot_of_differences_draws_the_table(simulated):
    methods = {"Own": helpers.tangent_decoder(), "$Lent": helpers.BorrowedTangentSpace()}
    results = helpers.evaluate(methods, simulated.pick(["C3", "C4"]), [0, "all", 2])
    ax, table = plots.differences(results, "Own"), helpers.compare(results, "Own")
    bars = [marks.get_segments()[0][:, 1] for marks in ax.collections[1::2]]
    assert ax.lines[0].get_ydata() == pytest.approx(100 * table["difference"].to_numpy())
    assert np.array(bars) == pytest.approx(100 * table[["low", "high"]].to_numpy())
    assert [label.get_text() for label in ax.get_xticklabels()] == [
        "0\n(against chance)",
        "2",
        "all",
    ]
    assert ax.lines[0].get_color() == helpers.colours(methods)["$Lent"]
    ax.figure.canvas.draw()
