"""With their answers filled in, the notebooks give results that agree with independent ones."""

import nbformat
import pytest

from tests.assignments.answers import answered
from tools import pairs
from tools.execute import execute, stray_messages

AFTERWARDS = {
    "00": """
loaded = helpers.load_grasp([2])
assert np.allclose(grasp_X, loaded.X, atol=1e-3) and np.array_equal(grasp_y, loaded.y)
""",
    "1_": """
assert np.allclose(covs, their_covs) and np.allclose(mean, space.reference_, rtol=1e-5)
assert np.allclose(tangent_vectors(covs, mean), space.transform(their_covs), atol=1e-5)
assert np.allclose(np.abs(mine), np.abs(theirs))
assert np.allclose(scores["Tangent space"], scores["pyRiemann"])
""",
    "2_": """
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

predicted = cross_val_predict(model, X, y, groups=runs, cv=LeaveOneGroupOut())
assert np.isclose(scores.iloc[0], balanced_accuracy_score(y, predicted))
cues = [trials.y[trials.groups() == run] for run in np.unique(trials.groups())]
changes = [np.mean(np.diff(cue) != 0) - len(cue) / 2 / (len(cue) - 1) for cue in cues]
assert 0 < helpers.estimate(changes).low < 0.1  # more often than shuffled cues, as step 3 says
assert abs(np.mean(list(nulls)) - 0.5) < 0.01
assert "".join(audit.index[audit["leaks labels"]]) == "ADF", audit
assert audit["leaks trials"][["B", "C", "E"]].tolist() == [False, True, False], audit
""",
    "3_": """
assert np.mean(losses[-20:]) < np.log(2) - 0.05 and helpers.estimate(tuned).low > 0.5
assert helpers.estimate(tuned).low < helpers.estimate(tuned.to_numpy()).low
""",
}


def shown(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return " ".join(str(output.get("data", {}).get("text/markdown", "")) for output in outputs)


@pytest.mark.parametrize("prefix", AFTERWARDS)
def test_the_shown_solutions_give_the_result(prefix, recordings, tmp_path):
    notebook = answered(prefix)
    notebook.cells.append(nbformat.v4.new_code_cell(AFTERWARDS[prefix]))
    execute(notebook, prefix, tmp_path, settings={"EEG_SOURCE": "real"})
    assert "⏳" not in shown(notebook) and stray_messages(notebook) == []


def test_the_project_template_runs_when_filled_in(tmp_path):
    notebook = pairs.read_lesson(pairs.ROOT / "assignments" / "project.py")
    entries = {
        "budget=...": "budget=5",
        "protocol=...": "protocol='the next day'",
        "band=...": "band=(8, 32)",
        "window=...": "window=(0.5, 3)",
        "margin=...": "margin=0.05",
        "method=...": "method='Band power'",
        "=...": "='Words'",
        "wide = ...": "wide = helpers.simulate(3, 2, band=(0.5, 40), window=(0, 4))"
        ".pick(['Fp1', 'Fp2', 'F3', 'F4', 'C3', 'Cz', 'C4'])",
        "method = ...": "method = helpers.bandpower_decoder(wide.sfreq)",
        "baseline = ...": "baseline = helpers.tangent_decoder()",
    }
    for cell in notebook.cells:
        for blank, entry in entries.items():
            cell.source = cell.source.replace(blank, entry)
    execute(notebook, "project", tmp_path)
    text = shown(notebook)
    assert "⏳" not in text and stray_messages(notebook) == []
    assert "Band power against Words" in text and "Before the cue was skipped" in text
