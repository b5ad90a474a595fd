"""A digest of some values and of all the code that they can reach.

It reads the code in memory, not on disk, since that is what runs: an edited file, a redefined
notebook cell and a patched method each count from the moment they take effect.
"""

import dis
import hashlib
import importlib.util
import pickle
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

_CODE = (
    FunctionType,
    ModuleType,
    CodeType,
    type,
    property,
    cached_property,
    staticmethod,
    classmethod,
)
_INSTALLED = ("site-packages", "dist-packages")


def fingerprint(*values: Any) -> str | None:
    """A hexadecimal digest, or None if something within reach cannot be read."""
    digest = hashlib.sha256(sys.version.encode())
    pickler = _CodePickler(SimpleNamespace(write=digest.update))
    pickler.fast = True  # equal values count alike, whether or not they are one object
    try:
        pickler.dump(values)
        for found in pickler.found:  # which grows as each one's own references turn up
            pickler.dump(_contents(found))
    except Exception:  # objects refuse to be pickled with any kind of error
        return None
    return digest.hexdigest()


class _CodePickler(pickle.Pickler):
    """Sets code aside in `found`, where a plain pickle would hold only its name."""

    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self.found: list[Any] = []
        self._numbers: dict[int, int] = {}

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            content = hashlib.sha256(np.ascontiguousarray(value).view(np.uint8)).digest()
            return str(value.dtype), value.shape, content
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if not isinstance(value, _CODE) and "__wrapped__" not in getattr(value, "__dict__", ()):
            return None
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self.found)
            self.found.append(value)
        return self._numbers[id(value)]


def _contents(value: Any) -> Any:
    if isinstance(value, CodeType):
        arguments = value.co_varnames, value.co_argcount, value.co_kwonlyargcount
        return value.co_code, value.co_exceptiontable, value.co_consts, value.co_names, arguments
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, cached_property):
        return value.func
    if isinstance(value, ModuleType):
        return _installation(value.__name__) or _members(value)
    if isinstance(value, type):
        return value.__qualname__, _installation(value.__module__) or (
            value.__bases__,
            _members(value),
        )
    if not isinstance(value, FunctionType):
        return value.__wrapped__
    installed = _installation(value.__globals__.get("__name__", ""))
    if installed and hasattr(value, "__wrapped__"):
        return installed, value.__wrapped__
    closure = [cell.cell_contents for cell in value.__closure__ or ()]
    if installed:
        return installed, value.__qualname__, closure
    return value.__code__, value.__defaults__, value.__kwdefaults__, closure, _references(value)


def _members(owner: type | ModuleType) -> dict[str, Any]:
    """What was defined in a class or module, without what Python adds to it along the way."""
    return {
        name: member
        for name, member in vars(owner).items()
        if (isinstance(member, FunctionType) or not name.startswith(("__", "_abc_")))
        and name not in getattr(owner, "_fields", ())
        and not (isinstance(member, ModuleType) and member.__name__ == f"{owner.__name__}.{name}")
    }


def _references(function: FunctionType) -> list[Any]:
    """The globals that a function names, what it imports, and what it takes from either."""
    steps = list(_instructions(function.__code__))
    names = list(dict.fromkeys(step.argval for step in steps if step.opcode in dis.hasname))
    used = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    found = [function.__globals__.get(name) for name in sorted(used)]
    for position, step in enumerate(steps):
        if step.opname == "IMPORT_NAME":
            dots = "." * steps[position - 2].argval
            name = importlib.util.resolve_name(
                dots + step.argval, function.__globals__.get("__package__")
            )
            # A library may be slow to import, and need not be.
            found.append(_installation(name.partition(".")[0]) or importlib.import_module(name))
    for module in found:  # which grows, for `package.module.function`
        if isinstance(module, ModuleType) and not _installation(module.__name__):
            members = [getattr(module, name, None) for name in names]
            found += [member for member in members if not any(member is old for old in found)]
    return found


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _installation(module: str) -> tuple[Any, ...] | None:
    """What tells one installed copy of a library's module from another; None for other code."""
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names:
        return (module,)
    if package in ("helpers", "__main__"):
        return None
    loaded = sys.modules.get(module) or sys.modules.get(package)
    path = getattr(loaded, "__file__", None) or getattr(
        importlib.util.find_spec(package), "origin", ""
    )
    if not path or not any(folder in path for folder in _INSTALLED):
        return None
    return module, Path(path).stat().st_mtime_ns
