"""An executed notebook as one HTML file that needs no network."""

import re
from typing import Any

from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode

from tools import mathml

# nbconvert's own page, without the scripts that it would fetch, and with each figure's alt text.
TEMPLATE = """
{%- extends "lab/index.html.j2" -%}
{%- block html_head_js -%}{%- endblock -%}
{%- block html_head_js_mathjax -%}{%- endblock -%}
{%- block html_head_js_mermaidjs -%}{%- endblock -%}
{%- block jupyter_widgets -%}{%- endblock -%}
{%- block html_head_css -%}<style>{{ resources.math_style }}</style>{%- endblock -%}
{%- block data_png scoped -%}
<div class="jp-RenderedImage jp-OutputArea-output">
<img src="data:image/png;base64,{{ output.data['image/png'] | trim }}"
 alt="{{ output.metadata.get('image/png', {}).get('alt', '') | escape }}"></div>
{%- endblock -%}
"""


class _Renderer(IPythonRenderer):
    def block_math(self, body: str) -> str:
        return mathml.to_mathml(body, block=True)

    def inline_math(self, body: str) -> str:
        return mathml.to_mathml(body, block=False)


class _Exporter(HTMLExporter):
    def markdown2html(self, source: str) -> str:  # type: ignore[override]
        return MarkdownWithMath(renderer=_Renderer(escape=False)).render(source)


def to_page(notebook: NotebookNode, name: str) -> str:
    """The whole page, with `name` as its title."""
    resources: dict[str, Any] = {"metadata": {"name": name}, "math_style": mathml.STYLE}
    page, _ = _Exporter(raw_template=TEMPLATE).from_notebook_node(notebook, resources)
    return re.sub(r'href="(?:\.\./\w+/)?(\w+)\.ipynb', r'href="\1.html', page)
