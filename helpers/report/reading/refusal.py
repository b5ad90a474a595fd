"""How input is refused, and the wording that refusals and notes share."""

import contextlib
import importlib
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType


class InputError(ValueError):
    """Input that cannot be used. The message is a line or two: the cause, and the way out."""


class LimitError(InputError):
    """Input beyond a stated limit."""


@contextlib.contextmanager
def reading(name: str) -> Iterator[list[warnings.WarningMessage]]:
    """Collect a library's warnings about a file, and turn its failures into a refusal."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield caught
    except InputError:
        raise
    except FileNotFoundError as error:
        missing = Path(error.filename).name if error.filename else error
        raise InputError(f"{name} needs a companion file that is missing: {missing}") from error
    except PermissionError as error:
        raise InputError(f"You have no permission to read {name}.") from error
    except MemoryError as error:
        raise LimitError(f"{name} does not fit in memory. Split it into runs.") from error
    except Exception as error:  # readers report damage through every kind of exception
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        if any(isinstance(link, ImportError) for link in (error, error.__context__)):
            raise InputError(f"Reading {name} needs a package that is missing: {cause}") from error
        raise InputError(
            f"Cannot read {name}: it is truncated, damaged or in another format ({cause})."
        ) from error


def optional_reader(module: str, purpose: str) -> ModuleType:
    """Import a reader that is not installed with the project."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"Reading {purpose} needs {module}: pip install {module}") from error


def listing(names: Sequence[object], limit: int = 12) -> str:
    """Names separated by commas, cut short where there are many."""
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(map(str, names[:limit])) + more


def counted(n: int, noun: str) -> str:
    """``1 trial``, ``2 trials``."""
    return f"{n} {noun}{'' if n == 1 else 's'}"
