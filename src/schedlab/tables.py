# SPDX-License-Identifier: GPL-2.0-only
"""Rows of text as a table. The first row is the heading; `alignment` has an l or r a column."""

import re
from collections.abc import Sequence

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


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*|<>\[\]&~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", printable(text))


def markdown(rows: Rows, alignment: str) -> list[str]:
    lines = ["| " + " | ".join(map(markdown_text, row)) + " |" for row in rows]
    rule = "".join("|--:" if side == "r" else "|---" for side in alignment) + "|"
    return [lines[0], rule, *lines[1:]]
