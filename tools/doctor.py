"""Say whether this machine is ready for the course, and what to do if not. Downloads nothing."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

REINSTALL = "Delete .venv and run `make doctor` again, which rebuilds it."


def packages() -> str:
    imports = "import braindecode, ipywidgets, jupyterlab, jupytext, moabb, pyriemann, seaborn"
    tried = subprocess.run([sys.executable, "-c", imports], capture_output=True, text=True)
    if tried.returncode:
        raise ImportError((tried.stderr.splitlines() or ["Python crashed"])[-1])
    return "all import"


def kernel() -> str:
    import nbformat

    from tools.execute import execute

    cell = nbformat.v4.new_code_cell("import helpers; helpers.simulate(1)")
    execute(nbformat.v4.new_notebook(cells=[cell]), "kernel", Path(tempfile.gettempdir()))
    return "starts and finds helpers"


def memory() -> str:
    import psutil

    free = psutil.virtual_memory().available / 1e9
    if free < 1.5:
        raise MemoryError(f"{free:.1f} GB are free, and a lesson needs up to 1.5")
    return f"{free:.1f} GB free, {os.cpu_count()} cores"


def cache() -> str:
    from helpers.data.cache import cache_folder

    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=cache_folder()):
        free = shutil.disk_usage(cache_folder()).free / 1e9
    if free < 1:
        raise OSError(f"{free:.1f} GB are free, and the course keeps up to 1")
    return f"{cache_folder()} is writable"


def recordings() -> str:
    from helpers.data import physionet
    from helpers.data.download import is_sound

    folder, checksums = physionet.data_folder(), physionet.run_checksums(range(1, 11))
    bad = sum(not is_sound(folder / physionet.LAYOUT / n, known) for n, known in checksums.items())
    if bad:
        raise FileNotFoundError(
            f"{bad} of {len(checksums)} files in {folder} are missing or damaged"
        )
    return f"ten people in {folder}"


def text_model() -> str:
    from huggingface_hub import try_to_load_from_cache

    from helpers.course import text
    from helpers.data import physionet

    weights = "model.safetensors"
    on_disk = (physionet.data_folder() / text.LAYOUT / weights).exists()
    if not on_disk and not try_to_load_from_cache(text.MODEL, weights, revision=text.REVISION):
        raise FileNotFoundError("not on disk")
    return "on disk"


CHECKS: dict[Callable[[], str], str] = {
    packages: REINSTALL,
    kernel: REINSTALL,
    memory: "Close other programs, or use Colab.",
    cache: "Set EEG_CACHE to a writable folder with 1 GB free.",
    recordings: "Run `make data`, or set MNE_DATA to your instructor's copy.",
    text_model: "Only the optional lesson 9 needs it; `make data` fetches it.",
}


def main() -> None:
    ready = True
    for check, remedy in CHECKS.items():
        name = check.__name__.replace("_", " ")
        try:
            print(f"ok    {name}: {check()}", flush=True)
        except Exception as error:
            optional = check is text_model
            cause = (str(error).strip().splitlines() or [type(error).__name__])[-1]
            print(f"{'note' if optional else 'FIX '}  {name}: {cause}. {remedy}", flush=True)
            ready = ready and optional
    if not ready:
        raise SystemExit("Not ready yet: see the lines marked FIX.")
    print("This machine is ready. Start with `make lab`.")


if __name__ == "__main__":
    main()
