# SPDX-License-Identifier: GPL-2.0-only
"""HTML and SVG. A plain string is always text, so that a user's names cannot become markup."""

import html
from pathlib import Path

from .documents import FORMAT_VERSION
from .tables import printable

_STYLE = Path(__file__).with_name("page.css")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_VOID_TAGS = {"meta"}
# A line break after these changes no layout, and keeps the source readable.
_LINE_TAGS = {"meta", "title", "style", "section", "header", "p", "tr", "li", "div", "path", "line"}
_LINE_TAGS |= {"rect", "circle", "text"}


class Markup(str):
    """Text that is already HTML or SVG."""


def join(*parts: str) -> Markup:
    return Markup("".join(p if isinstance(p, Markup) else html.escape(printable(p)) for p in parts))


def element(tag: str, *children: str, **attributes: float | str | None) -> Markup:
    """`class_` is class, and `stroke_width` stroke-width. An attribute of None is left out."""
    spelt = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{_attribute(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    rest = "" if tag in _VOID_TAGS else f"{join(*children)}</{tag}>"
    return Markup(f"<{tag}{spelt}>{rest}" + "\n" * (tag in _LINE_TAGS))


def _attribute(value: float | str) -> str:
    return f"{value:.1f}" if isinstance(value, float) else join(str(value))


def document(title: str, *body: str) -> str:
    """A page with no script, whose policy lets the browser fetch nothing."""
    content = join(
        element("meta", charset="utf-8"),
        element("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("meta", name="format_version", content=FORMAT_VERSION),
        element("title", title),
        element("style", Markup(_STYLE.read_text(encoding="utf-8"))),
        *body,
    )
    return f"<!DOCTYPE html>\n{element('html', content, lang='en')}\n"
