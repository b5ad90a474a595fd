"""Mathematics as MathML, which browsers draw with no script and no network.

This is also the Sphinx extension that does so for the site.
"""

import re
from typing import Any

from latex2mathml.converter import convert

STYLE = """
math {
  font-size: 1.1em;
  font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", "DejaVu Math TeX Gyre", math;
}
math[display="block"] { margin: 1em 0; padding: 0.2em 0; overflow-x: auto; overflow-y: hidden; }
"""


def to_mathml(tex: str, block: bool) -> str:
    """One formula, on a line of its own or within a sentence."""
    tex = re.sub(r"(\\(?:begin|end))\{aligned\}", r"\1{align*}", tex)  # the name that it knows
    tex = re.sub(r"\\arg\b", r"\\mathrm{arg}\\,", tex)
    tex = re.sub(r"\\[lr]Vert\b", r"\\|", tex)  # else one bar grows to the formula's height
    tex = re.sub(r"(\\log|\\exp) (?=[\w\\])", r"\1\\, ", tex)
    return convert(tex.strip(), display="block" if block else "inline")


def setup(app: Any) -> None:
    from docutils.nodes import SkipNode, math_block

    def write(translator: Any, node: Any) -> None:
        translator.body.append(to_mathml(node.astext(), isinstance(node, math_block)))
        raise SkipNode

    def add_style(_app: Any, _page: str, _template: str, context: dict[str, Any], _: Any) -> None:
        context["metatags"] = f"{context.get('metatags', '')}<style>{STYLE}</style>"

    app.add_html_math_renderer("mathml", (write, None), (write, None))
    app.connect("html-page-context", add_style)
