"""The one progress bar, for notebooks, terminals and logs."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterable
from html import escape
from typing import Any

from tqdm import tqdm

DELAY_SECONDS = 0.5


def progress(
    iterable: Iterable[Any] | None,
    description: str,
    total: int | None = None,
    disable: bool = False,
) -> tqdm:
    """Show a progress bar while ``iterable`` is consumed.

    The bar appears after half a second and goes when the work ends, so a saved notebook keeps
    nothing of it. Where standard error is a file or a pipe, nothing is written.

    Parameters
    ----------
    iterable : iterable or None
        The steps. With None, use the bar in a ``with`` block and call its ``update()``.
    description : str
        A word or two, shown beside the bar.
    total : int, optional
        The number of steps, where ``iterable`` has no length.
    disable : bool
        Show nothing.

    Returns
    -------
    bar : tqdm.tqdm
        Yields the items of ``iterable``.

    Examples
    --------
    >>> from helpers.progress import progress
    >>> [subject for subject in progress([1, 2, 3], "People")]
    [1, 2, 3]
    """
    options = {"desc": description, "total": total, "leave": False, "delay": DELAY_SECONDS}
    if _in_notebook():
        return _NotebookBar(iterable, disable=disable, file=io.StringIO(), **options)
    return tqdm(iterable, disable=disable or None, **options)  # None: only on a terminal


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _NotebookBar(tqdm):
    """Plain HTML updated in place: a widget would reopen as an error once its kernel is gone."""

    _output: Any = None

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        from IPython.display import display

        words = self.format_meter(**{**self.format_dict, "ncols": 0})
        filled = f' value="{self.n}" max="{self.total}"' if self.total else ""
        bar = {"text/html": f"<progress{filled}></progress> {escape(words)}"}
        if self._output is None:
            self._output = display(bar, raw=True, display_id=True)
        else:
            self._output.update(bar, raw=True)

    def close(self) -> None:
        super().close()
        if self._output is not None:
            self._output.update({"text/plain": ""}, raw=True)
            self._output = None
