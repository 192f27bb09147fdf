# SPDX-License-Identifier: GPL-2.0-only
"""Tables and paragraphs. A table's first row is its heading; `alignment` has an l or r a column."""

import re
import textwrap
from collections.abc import Iterable, Sequence

Rows = Sequence[Sequence[str]]


def printable(text: str) -> str:
    """A name from a file must not move the cursor, or break a line or an encoder."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else _as_bytes(c) for c in text)


def _as_bytes(character: str) -> str:
    errors = "surrogateescape" if "\udc80" <= character <= "\udcff" else "surrogatepass"
    return "".join(f"\\x{byte:02x}" for byte in character.encode(errors=errors))


def aligned(rows: Rows, alignment: str) -> list[str]:
    """A line for each row, in columns."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pads = [str.rjust if side == "r" else str.ljust for side in alignment]
    return [
        "  ".join(pad(cell, w) for cell, pad, w in zip(row, pads, widths, strict=True)).rstrip()
        for row in cells
    ]


def in_sections(
    heading: Sequence[str], alignment: str, sections: Sequence[tuple[str, Rows]]
) -> list[str]:
    """One table, with a title over each run of rows. A title widens no column."""
    lines = iter(aligned([heading, *(row for _, rows in sections for row in rows)], alignment))
    text = [next(lines)]
    for title, rows in sections:
        text += [printable(title), *(next(lines) for _ in rows)]
    return text


def wrapped(paragraphs: Iterable[str], width: int, first: str = "", rest: str = "  ") -> list[str]:
    """`first` and `rest` begin each one's lines. Options and paths stay in one piece."""
    wrapper = textwrap.TextWrapper(
        width, first, rest, break_long_words=False, break_on_hyphens=False
    )
    return [line for text in paragraphs for line in wrapper.wrap(printable(text))]


def blocks(*groups: Sequence[str]) -> str:
    """Groups of lines, with a blank line between those that are not empty."""
    return "\n\n".join("\n".join(lines) for lines in groups if lines)


def amount(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*|<>\[\]&~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", printable(text))


def markdown(rows: Rows, alignment: str) -> list[str]:
    lines = ["| " + " | ".join(map(markdown_text, row)) + " |" for row in rows]
    rule = "".join("|--:" if side == "r" else "|---" for side in alignment) + "|"
    return [lines[0], rule, *lines[1:]]
