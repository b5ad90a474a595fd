"""The verdict on a learner's answer, as a notebook shows it."""

import html
import re
from dataclasses import dataclass
from typing import Literal

Status = Literal["blank", "right", "wrong"]
HEADINGS = {"blank": "✏️ Not tried yet.", "right": "✅ Right.", "wrong": "❌ Not yet."}


@dataclass(frozen=True, repr=False)
class Feedback:
    """A verdict, with the hint and solution folded. `detail` is a failing case or the choices."""

    status: Status
    message: str
    hint: str
    solution: str
    detail: str = ""

    def __repr__(self) -> str:
        return f"{HEADINGS[self.status]} {self.message}\n{self.detail}".rstrip()

    def _repr_html_(self) -> str:
        return (
            '<div class="exercise-feedback" style="border-left:4px solid #999;padding:.2em .8em">'
            f"<p><b>{HEADINGS[self.status]}</b> {to_html(self.message)}</p>{_block(self.detail)}"
            f"<details><summary>Hint</summary><p>{to_html(self.hint)}</p></details>"
            f"<details><summary>Solution</summary>{_block(self.solution)}</details></div>"
        )


def to_html(text: str) -> str:
    """Plain text as HTML, with what stands between backticks set as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def _block(text: str) -> str:
    style = "white-space:pre-wrap;font-family:monospace"
    return f'<pre style="{style}">{html.escape(text)}</pre>' if text else ""
