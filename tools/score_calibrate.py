"""Print the tables of docs/calibrate.md and draw its figure: ``python -m tools.score_calibrate``."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.calibration import CalibrationDisplay

import helpers
from helpers.evaluation.splits import person_splits
from helpers.methods.borrower import as_sources
from helpers.presentation.style import to_png, use_style

FIGURE = Path(__file__).parents[1] / "docs" / "reliability.png"
BUDGETS: list[int | str] = [0, 5, "all"]
OURS, OWN = "calibrate", "Own labels"


def gain(ours: pd.Series, own: pd.Series) -> str:
    """A paired difference in points, with its interval."""
    mean, low, high, _ = helpers.paired_difference(ours, own)
    return f"{100 * mean:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def score_rows(name: str, trials: helpers.Trials) -> Iterator[str]:
    """Rows for the first half of the people, on whom the recipe was developed, the rest, and all."""
    methods = {OURS: helpers.PriorDecoder(), OWN: helpers.tangent_decoder()}
    results = helpers.evaluate(methods, trials, BUDGETS, n_jobs=1, progress=False)
    people, half = trials.subjects, len(trials.subjects) // 2
    for who, part in {
        "development": people[:half],
        "held out": people[half:],
        "all": people,
    }.items():
        chosen = results[results["subject"].isin(part)]
        ours = [helpers.person_scores(chosen, OURS, budget) for budget in BUDGETS]
        own = [helpers.person_scores(chosen, OWN, budget) for budget in BUDGETS[1:]]
        cells = [f"{scores.mean():.2f}" for scores in ours] + list(map(gain, ours[1:], own))
        yield f"| {name}, {who} | {' | '.join(cells)} |"


def control_scores(load: Callable[..., helpers.Trials], window: tuple[float, float]) -> pd.Series:
    """Each control's score and interval, from five labels a class."""
    trials, method = load(band=None, window=(-2, window[1])), {OURS: helpers.PriorDecoder()}
    controls = helpers.run_controls(method, trials, 5, window=window, n_jobs=1, progress=False)
    found = {c: helpers.estimate(controls.scores(c)) for c in controls.results["control"].unique()}
    return pd.Series({c: f"{e.mean:.2f} ({e.low:.2f} to {e.high:.2f})" for c, e in found.items()})


def probabilities(trials: helpers.Trials) -> pd.DataFrame:
    """Every test trial's class and its probability of class 1, at each budget."""
    sources, parts = as_sources(trials), []
    for source in sources:
        method = helpers.PriorDecoder().borrow([each for each in sources if each is not source])
        X, y = source.trials.X, source.trials.y
        for split in person_splits(source.trials, BUDGETS):
            method.fit(X[split.labelled], y[split.labelled], X[split.unlabelled])
            found = {"y": y[split.test], "p": method.predict_proba(X[split.test])[:, 1]}
            parts.append(pd.DataFrame(found).assign(budget=str(split.budget)))
    return pd.concat(parts)


def draw_reliability(datasets: dict[str, helpers.Trials]) -> None:
    """Write the figure, and print how far each curve lies from the diagonal."""
    use_style()
    figure = Figure(figsize=(8, 4), layout="constrained")
    for ax, (name, trials) in zip(figure.subplots(1, 2), datasets.items(), strict=True):
        for budget, rows in probabilities(trials).groupby("budget"):
            curve = CalibrationDisplay.from_predictions(
                rows["y"], rows["p"], n_bins=6, strategy="quantile", name=f"{budget} labels", ax=ax
            )
            print(f"{name}, {budget}: {np.abs(curve.prob_true - curve.prob_pred).mean():.3f} off")
        second = trials.classes[1].replace("_", " ")
        ax.set(title=name, xlabel=f"Predicted probability of {second}", ylabel="Observed share")
    FIGURE.write_bytes(to_png(figure, [trials.source for trials in datasets.values()]))


def main() -> None:
    """Score every person with each run held out in turn, and everyone else lending."""
    fists, grasp = helpers.load_physionet(range(1, 21)), helpers.load_grasp()
    for name, trials in {
        "Fists": fists,
        "Fists at 1-3 s": fists.crop(1, 3),
        "Grasp": grasp,
    }.items():
        print(*score_rows(name, trials), sep="\n", flush=True)
    controls = {
        "Fists": control_scores(lambda **k: helpers.load_physionet(range(1, 21), **k), (0, 3)),
        "Grasp": control_scores(helpers.load_grasp, (0.5, 3.5)),
    }
    print(pd.DataFrame(controls).to_string(), flush=True)
    draw_reliability({"Fists": fists, "Grasp": grasp})


if __name__ == "__main__":
    main()
