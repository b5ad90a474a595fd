"""Say whether this machine is ready for the course, and what to do if not. Downloads nothing.

The checks run where a lesson does: in a kernel, started in the folder where `make run` starts one.
"""

import importlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LESSONS_FOLDER = Path(__file__).resolve().parents[1] / "build"
REINSTALL = "Delete .venv and run `make doctor` again, which rebuilds it."


def memory() -> str:
    import psutil

    free = (psutil.virtual_memory().available + psutil.Process().memory_info().rss) / 1e9
    if free < 1.5:
        raise MemoryError(f"{free:.1f} GB are free, and a lesson needs up to 1.5")
    return f"{free:.1f} GB free, {os.cpu_count()} cores"


def packages() -> str:
    for name in ("ipywidgets", "jupyterlab", "jupytext", "moabb", "pyriemann", "seaborn"):
        importlib.import_module(name)
    import helpers

    trials = helpers.simulate(1).pick(["C3", "Cz", "C4"])
    helpers.build_eegnet(3, len(trials.times), epochs=1).fit(trials.X, trials.y)
    return "they import, and a network trains"


def settings() -> str:
    from helpers.course.source import eeg_source
    from helpers.data.cache import cache_folder
    from helpers.data.download import data_folder, mirror

    source, _ = eeg_source(), mirror()
    for name, folder in {"MNE_DATA": data_folder(), "EEG_CACHE": cache_folder()}.items():
        if not folder.is_absolute():
            raise ValueError(
                f"{name} must be a whole path: a lesson takes {folder} for {folder.resolve()}"
            )
    return f"EEG_SOURCE is {source or 'unset'}"


def cache() -> str:
    from helpers.data.cache import cache_folder

    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=cache_folder()):
        free = shutil.disk_usage(cache_folder()).free / 1e9
    if free < 2:
        raise OSError(f"{free:.1f} GB are free, and the course keeps up to 2")
    return f"{cache_folder()} is writable"


def recordings() -> str:
    import helpers
    from helpers.course.downloads import RECORDINGS
    from helpers.course.source import eeg_source
    from helpers.data.download import data_folder

    if eeg_source() == "simulated":
        return "none are needed, since the lessons will simulate"
    problems = [
        f"{len(lacking)} of {len(names)} {dataset.source} files"
        for dataset, names in RECORDINGS.items()
        if (lacking := dataset.archive.lacking(names))
    ]
    if problems:
        raise OSError(f"{', '.join(problems)} are missing or damaged in {data_folder().resolve()}")
    helpers.load_physionet(1), helpers.load_grasp(2), helpers.load_p300()
    return f"all three datasets are sound and load, from {data_folder()}"


def text_model() -> str:
    from helpers.course import text

    if not (folder := text.encoder_on_disk()):
        raise OSError("it is missing or damaged")
    from sentence_transformers import SentenceTransformer

    SentenceTransformer(str(folder), device="cpu", local_files_only=True).encode(["Ready."])
    return "it is sound, and embeds a sentence"


CHECKS: dict[Callable[[], str], str] = {
    memory: "Close other programs, or use Colab.",
    packages: REINSTALL,
    settings: "Change that environment variable or unset it, then run `make doctor` again.",
    cache: "Set EEG_CACHE to a writable folder with 2 GB free.",
    recordings: "Run `make data`, or set MNE_DATA to your instructor's copy.",
    text_model: "Lesson 9, which is optional, needs it: run `make text data`.",
}


def examine() -> list[str]:
    """A line for each check, which starts with ok, note or FIX."""
    lines = []
    for check, remedy in CHECKS.items():
        name = check.__name__.replace("_", " ")
        try:
            lines.append(f"ok    {name}: {check()}")
        except Exception as error:
            mark = "note" if check is text_model else "FIX "
            lines.append(f"{mark}  {name}: {_cause(error)}. {remedy}")
            if check is settings:
                break  # the later checks would look in the wrong place, and give the wrong remedy
    return lines


def examine_in_a_kernel() -> list[str]:
    """`examine`, with the interpreter, environment and working folder that a lesson gets."""
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder) / "answer.json"
        code = (
            "import json, pathlib, runpy, helpers\n"
            f"lines = runpy.run_path({str(Path(__file__).resolve())!r})['examine']()\n"
            f"pathlib.Path({str(answer)!r}).write_text(json.dumps(lines))"
        )
        try:
            _run_in_a_kernel(code)
        except Exception as error:
            return [f"FIX   kernel: {_cause(error)}. {REINSTALL}"]
        return ["ok    kernel: it starts and finds helpers", *json.loads(answer.read_text())]


def _run_in_a_kernel(code: str) -> None:
    from nbformat import v4

    from tools.execute import STOP, execute

    LESSONS_FOLDER.mkdir(exist_ok=True)
    notebook = v4.new_notebook(cells=[v4.new_code_cell(code)])
    # In a thread, since on the main one nbclient takes Ctrl-C and reports a broken kernel.
    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(execute, notebook, "Checks", LESSONS_FOLDER).result()
        except KeyboardInterrupt:
            STOP.set()
            raise


def _cause(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[-1].rstrip(".")


def main() -> None:
    print("Doing what a lesson does, which takes about half a minute.", flush=True)
    try:
        lines = examine_in_a_kernel()
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr)
        raise SystemExit(130) from None
    print(*lines, sep="\n", flush=True)
    if any(line.startswith("FIX") for line in lines):
        raise SystemExit("Not ready yet: see the lines marked FIX.")
    if any(line.startswith("note") for line in lines):
        print("This machine is ready for every lesson but 9. Start with `make lab`.")
    else:
        print("This machine is ready. Start with `make lab`.")


if __name__ == "__main__":
    main()
