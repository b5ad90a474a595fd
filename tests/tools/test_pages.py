"""The site and the pages in build/ are whole with no network, mathematics included."""

import re
import subprocess
import sys
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest
from nbformat import v4

from tools import pairs
from tools.mathml import to_mathml
from tools.page import to_page


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.links, self.fetched, self.ids, self.alts = [], [], set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        targets = [value for name, value in attributes if name in ("href", "src")]
        (self.links if tag == "a" else self.fetched).extend(targets)
        self.ids |= {value for name, value in attributes if name == "id"}
        self.alts += [dict(attributes).get("alt")] if tag == "img" else []


def test_a_built_page_has_its_mathematics_and_alt_text_and_fetches_nothing():
    alt = {"image/png": {"alt": 'A "dot" <here>'}}
    figure = v4.new_output("display_data", {"image/png": "AAAA"}, metadata=alt)
    text = "If $a < b$, see [two](02_b.ipynb):\n\n$$\\frac{a}{b}$$"
    cells = [v4.new_markdown_cell(text), v4.new_code_cell(outputs=[figure])]
    html = to_page(v4.new_notebook(cells=cells), "01_a")
    page = Page(html)
    assert html.count("<math") == 2 and "<mfrac>" in html and "\\frac" not in html
    assert page.alts == ['A "dot" <here>'] and page.links == ["02_b.html"]
    assert page.fetched == ["data:image/png;base64,AAAA"] and "<script" not in html


@pytest.mark.parametrize("script", pairs.scripts(), ids=lambda script: script.stem)
def test_every_formula_converts_with_no_tex_left(script):
    prose = "\n\n".join(pairs.sources(pairs.read_lesson(script), "markdown"))
    for dollars, tex in re.findall(r"(?s)(\$\$?)(.+?)\1", prose):
        converted = to_mathml(tex, dollars == "$$")
        assert not re.findall(r"\\[A-Za-z]+|>&<", converted), tex


def test_the_site_builds_without_warnings_broken_links_or_the_network(tmp_path):
    code = "import sys, pathlib, tools.site; sys.exit(tools.site.build(pathlib.Path(sys.argv[1])))"
    subprocess.run([sys.executable, "-c", code, tmp_path / "site"], cwd=pairs.ROOT, check=True)
    texts = {path.resolve(): path.read_text("utf-8") for path in tmp_path.glob("site/**/*.html")}
    pages = {path: Page(text) for path, text in texts.items()}
    assert len(pages) > len(pairs.scripts()) and any("<math" in text for text in texts.values())
    for path, page in pages.items():
        assert not [url for url in page.fetched if urlsplit(url).netloc] and all(page.alts), path
        assert not re.findall(r"\$\$|\$\\[a-z]+", texts[path]), f"Raw TeX in {path.name}"
        for url in map(urlsplit, page.links + page.fetched):
            if not url.scheme:
                target = (path.parent / unquote(url.path)).resolve() if url.path else path
                assert target.exists(), (path.name, url.path)
                assert not url.fragment or url.fragment in pages[target].ids, (path.name, url)
