"""The page's HTML and style. All text enters through `text`, `items`, `table` or a title."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence

from helpers.report.words import printable

STYLE = """
body { font: 1rem/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; margin: 0 auto;
  max-width: 50rem; padding: 1rem 1rem 3rem; overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; margin: .5rem 0 0; }
h2 { font-size: 1.25rem; margin: 2.2rem 0 .5rem; border-bottom: 1px solid #ddd; }
h3 { font-size: 1.05rem; margin: 1.5rem 0 .3rem; }
img { display: block; width: 100%; max-width: 32rem; margin: 1rem 0; }
ul { padding-left: 1.2rem; margin: .4rem 0; } li { margin: .4rem 0; }
.aside { color: #555; font-size: .92rem; } .simulated { color: #b2182b; font-weight: 700; }
.headline, .cautions { padding: .7rem 1rem; border-left: 4px solid #0072b2; background: #eef5fa; }
.headline { font-size: 1.1rem; font-weight: 600; }
.cautions { border-color: #d55e00; background: #fdf3ea; } .cautions h3 { margin-top: 0; }
.cautions p { margin: .6rem 0 0; }
table { border-collapse: collapse; margin: 1rem 0; width: 100%; font-size: .95rem; }
th, td { text-align: left; vertical-align: top; padding: .35rem .8rem .35rem 0; }
th { overflow-wrap: normal; } tr { border-bottom: 1px solid #e4e4e4; }
details { border-bottom: 1px solid #ddd; } summary { padding: .7rem 0; cursor: pointer; }
details[open] { padding-bottom: 1rem; } details[open] summary { font-weight: 700; }
@media (min-width: 36rem) { td.short { white-space: nowrap; } }
@media (max-width: 36rem) {
  .cards thead { display: none; } .cards tr { display: block; padding: .5rem 0; }
  .cards td { display: block; padding: 0; }
  .cards td.short { display: inline-block; padding-right: .8rem; }
  .cards td:first-child { display: block; font-weight: 700; } .cards tr td:empty { display: none; }
  .cards td + td::before { content: attr(data-name) ": "; color: #555; }
}
"""
SHORT = 20  # characters in a cell that is better not broken
MOST_COLUMNS = 3  # on a phone; a wider table becomes a card for each row


def document(title: str, body: str) -> str:
    """A whole page that needs no script and no other file."""
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_escape(title)}</title>\n<style>{STYLE}</style>\n</head>\n"
        f"<body>\n<main>\n{heading(title, 1)}{body}</main>\n</body>\n</html>\n"
    )


def heading(title: str, level: int) -> str:
    """A heading of `level` 1 to 3."""
    return f"<h{level}>{_escape(title)}</h{level}>\n"


def text(words: str, style: str = "", lead: str = "") -> str:
    """A paragraph, after a bold `lead`."""
    bold = f"<strong>{_escape(lead)}</strong> " if lead else ""
    return f'<p class="{style}">{bold}{_escape(words)}</p>\n'


def items(lines: Iterable[object]) -> str:
    """A bulleted list."""
    return f"<ul>{''.join(f'<li>{_escape(line)}</li>' for line in lines)}</ul>\n"


def table(columns: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A table whose first column names the row."""

    def cell(name: object, value: object) -> str:
        style = "short" * (len(str(value)) <= SHORT)
        return f'<td class="{style}" data-name="{_escape(name)}">{_escape(value)}</td>'

    head = "".join(f"<th>{_escape(name)}</th>" for name in columns)
    body = "".join(f"<tr>{''.join(map(cell, columns, row))}</tr>\n" for row in rows)
    style = "cards" * (len(columns) > MOST_COLUMNS)
    return f'<table class="{style}"><thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table>\n'


def box(body: str, style: str) -> str:
    """HTML set apart."""
    return f'<div class="{style}">{body}</div>\n'


def folded(title: str, body: str) -> str:
    """HTML that opens on request."""
    return f"<details><summary>{_escape(title)}</summary>\n{body}</details>\n"


def _escape(words: object) -> str:
    return html.escape(printable(str(words)))
