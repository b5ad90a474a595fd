"""Execute one notebook in a fresh kernel, measure it, and make its outputs fit to keep."""

import contextlib
import os
import tempfile
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from nbclient import NotebookClient
from nbformat import NotebookNode
from traitlets.config import Config

from helpers.course.saving import keep_still_outputs
from helpers.progress import progress

STOP = threading.Event()
"""Set this to end every running kernel. The `execute` that waits on one then raises."""


@dataclass
class Cost:
    """What executing a cell took."""

    seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_megabytes: float = 0.0


def execute(
    notebook: NotebookNode,
    name: str,
    folder: Path,
    costs: dict[str, Cost] | None = None,
    settings: Mapping[str, str] | None = None,
) -> None:
    """Run `notebook` in place in `folder`, with `settings` added to the kernel's environment.

    Each code cell's cost is entered in `costs` under its id, so that a failure loses none.
    """
    costs, finished = {} if costs is None else costs, threading.Event()
    current = Cost()
    bar = progress(None, name, sum(cell.cell_type == "code" for cell in notebook.cells))

    def kernel() -> psutil.Process:
        return psutil.Process(client.km.provisioner.pid)  # type: ignore[union-attr]

    def before_cell(cell: NotebookNode, **_: Any) -> None:
        nonlocal current
        current = Cost(time.perf_counter(), sum(kernel().cpu_times()[:4]))

    def after_cell(cell: NotebookNode, **_: Any) -> None:
        costs[cell.id] = Cost(
            time.perf_counter() - current.seconds,
            sum(kernel().cpu_times()[:4]) - current.cpu_seconds,
            max(current.peak_megabytes, kernel().memory_info().rss / 1e6),
        )
        bar.update()

    def watch_kernel() -> None:
        while not finished.wait(0.05):
            with contextlib.suppress(AttributeError, psutil.Error):  # it is starting or has ended
                if STOP.is_set():
                    kernel().kill()
                megabytes = kernel().memory_info().rss / 1e6
                current.peak_megabytes = max(current.peak_megabytes, megabytes)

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
        startup_timeout=300,
        on_cell_execute=before_cell,
        on_cell_executed=after_cell,
    )
    threading.Thread(target=watch_kernel, daemon=True).start()
    try:
        client.execute(env={"OMP_NUM_THREADS": "1", **os.environ, **(settings or {})})
    finally:
        finished.set()
        bar.close()
        sockets.cleanup()
        keep_still_outputs(notebook)


def stray_messages(notebook: NotebookNode) -> list[str]:
    """Warnings and logs that reached the page."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.text for output in outputs if output.get("name") == "stderr"]
