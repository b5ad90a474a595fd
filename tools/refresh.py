"""Keep an executed lesson as its committed notebook."""

import base64
from pathlib import Path

from nbformat import NotebookNode

from tools import copies, links, pairs, probes
from tools.execute import Cost


def refresh(
    script: Path, lesson: NotebookNode, executed: NotebookNode, costs: dict[str, Cost]
) -> None:
    """Write `executed`, which is `lesson` run with its probes, as the pair of files at `script`."""
    root = script.parents[1]
    if pairs.digest(pairs.read_lesson(script)) != pairs.digest(lesson):
        raise SystemExit(f"{script.name} was edited while it ran, so it was left as it is.")
    copies.rescue(script.with_suffix(".ipynb"))
    extras = links.extras_for(probes.imported_modules(executed))
    seconds = sum(costs[cell.id].cpu_seconds for cell in lesson.cells if cell.id in costs)
    executed.metadata["few_labels"] = {"extras": extras, "cpu_seconds": round(seconds)}
    links.set_colab_cell(executed, links.kept_repository(root))
    probes.remove_probes(executed)
    for position, cell in enumerate(executed.cells):
        cell.id = f"cell-{position}"
    pairs.write_pair(executed, script)
    if png := leaderboard_png(executed):
        (root / "docs" / "leaderboard.png").write_bytes(png)


def leaderboard_png(notebook: NotebookNode) -> bytes | None:
    """The figure that the README shows, if this is the lesson that draws it."""
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if output.get("data", {}).get("text/plain", "").startswith("The leaderboard:"):
            return base64.b64decode(output.data["image/png"])
    return None
