"""Keep a saved lesson whole without its kernel. This is also a Jupyter Server extension."""

from collections.abc import Mapping
from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
ERASED_BAR = {"text/plain": ""}


def keep_still_outputs(notebook: Mapping[str, Any]) -> None:
    """Keep the picture of each slider figure, since a widget reopens as an error; drop spent bars."""
    for cell in notebook["cells"]:
        if "outputs" in cell:
            cell["outputs"] = [out for out in cell["outputs"] if out.get("data") != ERASED_BAR]
            for output in cell["outputs"]:
                if "image/png" in output.get("data", {}):
                    output["data"].pop(WIDGET_VIEW, None)


def _before_saving(model: dict[str, Any], **_: Any) -> None:
    # Only the course's notebooks carry this mark, so the user's others are saved as they are.
    if model["type"] == "notebook" and "few_labels" in model["content"].get("metadata", {}):
        keep_still_outputs(model["content"])


def _load_jupyter_server_extension(server: Any) -> None:
    """Too early for the hook: jupytext may yet replace the contents manager."""


async def _start_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(_before_saving)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]
