"""The optional packages, and the error that says how to get them."""

import contextlib
from collections.abc import Iterator

EXTRAS = {
    "networks": ("torch", "torchaudio", "braindecode", "skorch"),
    "moabb": ("moabb",),
    "report": ("pyxdf",),
    "text": ("sentence_transformers",),
    "dask": ("dask", "distributed"),
}


@contextlib.contextmanager
def optional_imports() -> Iterator[None]:
    """Wrap imports of optional packages, so that a missing one's error gives the command."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        for extra, packages in EXTRAS.items():
            if package in packages:
                command = f'python -m pip install "few-labels[{extra}]"'
                message = f"This needs {package}, which is in the {extra} extra. Run: {command}"
                raise ModuleNotFoundError(message, name=error.name) from None
        raise
