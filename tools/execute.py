"""Execute one notebook in a fresh kernel, measure it, and make its outputs fit to keep."""

import os
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from nbclient import NotebookClient
from nbformat import NotebookNode
from tqdm import tqdm
from traitlets.config import Config

from helpers.course.explore import WIDGET_VIEW


@dataclass
class Cost:
    """What executing a notebook took."""

    seconds: float = 0.0
    slowest_cell_seconds: float = 0.0
    peak_megabytes: float = 0.0


def execute(notebook: NotebookNode, name: str, folder: Path) -> Cost:
    """Run `notebook` in place, with `folder` as its working directory."""
    cost, finished, started = Cost(), threading.Event(), time.perf_counter()
    cell_started = started
    n_cells = sum(cell.cell_type == "code" for cell in notebook.cells)
    bar = tqdm(desc=name, total=n_cells, unit="cell", leave=False, disable=None)

    def before_cell(**_: Any) -> None:
        nonlocal cell_started
        cell_started = time.perf_counter()

    def after_cell(**_: Any) -> None:
        if (seconds := time.perf_counter() - cell_started) > cost.slowest_cell_seconds:
            cost.slowest_cell_seconds = seconds
        bar.update()

    def watch_kernel() -> None:
        while not finished.wait(0.05):
            try:
                kernel = psutil.Process(client.km.provisioner.pid)  # type: ignore[union-attr]
                cost.peak_megabytes = max(cost.peak_megabytes, kernel.memory_info().rss / 1e6)
            except (AttributeError, psutil.Error):  # the kernel is starting or has ended
                continue

    sockets = tempfile.TemporaryDirectory()
    private_transport = {"transport": "ipc", "ip": str(Path(sockets.name) / "kernel")}
    client = NotebookClient(
        notebook,
        config=Config(KernelManager=private_transport if os.name == "posix" else {}),
        kernel_name="python3",
        resources={"metadata": {"path": str(folder)}},
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        shutdown_kernel="immediate",
        on_cell_execute=before_cell,
        on_cell_executed=after_cell,
    )
    threading.Thread(target=watch_kernel, daemon=True).start()
    try:
        client.execute()
    finally:
        finished.set()
        bar.close()
        sockets.cleanup()
    cost.seconds = time.perf_counter() - started
    _keep_still_outputs(notebook)
    return cost


def stray_messages(notebook: NotebookNode) -> list[str]:
    """Warnings and logs that reached the page."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.text for output in outputs if output.get("name") == "stderr"]


def _keep_still_outputs(notebook: NotebookNode) -> None:
    """Without a kernel a widget is dead: keep its still picture, and drop progress bars."""
    for cell in notebook.cells:
        for output in list(cell.get("outputs", [])):
            data = output.get("data", {})
            if data.pop(WIDGET_VIEW, None) and "image/png" not in data:
                cell.outputs.remove(output)
