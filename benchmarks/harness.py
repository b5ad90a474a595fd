"""Time a feature beside its peer, each in a fresh process, and check that their answers agree."""

import importlib
import multiprocessing
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, NamedTuple

import psutil


@dataclass(frozen=True)
class Case:
    """One piece of work. `target` is a speed-up over the peer, or seconds where there is none.

    What `ours` returns goes to the peer's process for `same`, so it must survive pickling.
    """

    work: str
    ours: Callable[[], Any]
    peer_name: str = ""
    peer: Callable[[], Any] | None = None
    same: Callable[[Any, Any], Any] | None = None
    target: float | None = None


class Timing(NamedTuple):
    """The best time of a piece of work, and its process's peak size, libraries and inputs included."""

    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:.0f} MB"


def measure(work: Callable[[], Any]) -> tuple[Timing, Any]:
    """Repeat `work` up to five times, until 5 s have passed. Gives the best time and a result."""
    process, finished = psutil.Process(), threading.Event()

    def resident() -> int:
        try:
            return sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
        except psutil.Error:  # a child has just ended
            return 0

    def watch() -> None:
        while not finished.wait(0.05):
            samples.append(resident())

    samples, times = [resident()], list[float]()
    threading.Thread(target=watch, daemon=True).start()
    try:
        # The first call also pays for imports, so it stands alone only where it dwarfs them.
        while len(times) < 5 and sum(times) < (5 if len(times) > 1 else 15):
            result = None
            started = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - started)
            samples.append(resident())
    finally:
        finished.set()
    return Timing(min(times), max(samples) / 1e6), result


def table_rows(module: str) -> Iterator[str]:
    """Run the ``cases()`` of a module, and give their rows of the Markdown table."""
    for number in count():
        if not (found := _in_a_fresh_process(_ours, module, number)):
            return
        work, peer_name, target, ours, answer = found
        cells, missed = [work, ours, "", "", f"{target:g} s" if target else ""], False
        if peer_name:
            peer = _in_a_fresh_process(_peer, module, number, answer)
            ratio = peer.seconds / ours.seconds
            cells[2:] = f"{peer_name}: {peer}", f"{ratio:.1f}×", f"{target:g}×" if target else ""
        if target:
            missed = ratio < target if peer_name else ours.seconds > target
        yield f"| {' | '.join(map(str, cells))}{', missed' * missed} |"


def _in_a_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _ours(module: str, number: int) -> tuple[Any, ...] | None:
    cases = importlib.import_module(module).cases()  # held, since it may own temporary files
    for case in islice(cases, number, None):
        timing, answer = measure(case.ours)
        return case.work, case.peer_name, case.target, timing, answer if case.peer else None
    return None


def _peer(module: str, number: int, our_answer: Any) -> Timing:
    cases = importlib.import_module(module).cases()
    case = next(islice(cases, number, None))
    timing, answer = measure(case.peer)
    assert case.same(our_answer, answer) in (None, True), f"{case.work}: the answers differ"
    return timing
