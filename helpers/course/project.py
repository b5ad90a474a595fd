"""A project's plan, which is written down before any result is seen."""

import hashlib
import html
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from IPython.display import Markdown, display

from helpers.data.trials import Span
from helpers.evaluation.splits import PROTOCOLS, as_budget


@dataclass(frozen=True, kw_only=True)
class Plan:
    """One question and the one comparison that will answer it. An entry of ``...`` is still to do."""

    question: str
    data: str
    method: str
    baseline: str
    budget: int | str
    protocol: str
    band: Span | None
    window: Span
    margin: float
    expectation: str
    abandon_if: str

    def __post_init__(self) -> None:
        # A slip that showed only at scoring would change the fingerprint after it was handed in.
        if self.missing:
            return
        as_budget(self.budget)
        if isinstance(self.protocol, str) and self.protocol not in PROTOCOLS:
            raise ValueError(f"protocol must be one of {PROTOCOLS}, got {self.protocol!r}.")
        if self.method == self.baseline:
            raise ValueError(
                f"method and baseline need different names, got {self.method!r} twice."
            )
        if not (isinstance(self.margin, float) and 0 < self.margin < 1):
            raise ValueError(f"margin is a share, such as 0.05 for 5 points, got {self.margin!r}.")
        for name, span in {"band": self.band, "window": self.window}.items():
            if span is not None and not (np.shape(span) == (2,) and span[0] < span[1]):
                raise ValueError(f"{name} must be two numbers, the smaller first, got {span!r}.")

    @property
    def missing(self) -> list[str]:
        """The entries that are still to be written."""
        return [name for name, value in asdict(self).items() if value is ... or value == ""]

    @property
    def fingerprint(self) -> str:
        """Changes with any entry, so whoever was sent it can tell that the plan is still the same."""
        return hashlib.sha256(repr(asdict(self)).encode()).hexdigest()[:12]

    def ready(self, **parts: Any) -> bool:
        """Whether the plan is whole and none of `parts` is still ``...``. If not, it says so."""
        waiting = ["your plan"] if self.missing else []
        waiting += [f"`{name}`" for name, part in parts.items() if _is_blank(part)]
        if waiting:
            display(Markdown(f"> ⏳ This cell waits for {', '.join(waiting)}."))
        return not waiting

    def _repr_html_(self) -> str:
        if self.missing:
            return f"<p>✏️ Still to write: {', '.join(self.missing)}.</p>"
        cell = '<td style="text-align:left">'
        rows = "".join(
            f"<tr>{cell}<b>{name.replace('_', ' ')}</b></td>{cell}{html.escape(str(value))}</td></tr>"
            for name, value in asdict(self).items()
        )
        return (
            f"<table>{rows}</table><p>This plan's fingerprint: <code>{self.fingerprint}</code></p>"
        )


def _is_blank(part: Any) -> bool:
    return any(value is ... for value in (part.values() if isinstance(part, Mapping) else [part]))
