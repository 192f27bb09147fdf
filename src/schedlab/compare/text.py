# SPDX-License-Identifier: GPL-2.0-only
"""A report as Markdown, alone and inside a page of documentation."""

from pathlib import Path

from schedlab import files, tables
from schedlab.errors import BadInput
from schedlab.reports import Report

MAX_PAGE_BYTES = 16 << 20


def markdown(report: Report) -> str:
    return tables.blocks(
        *([f"{tables.markdown_text(line)}."] for line in report.conditions),
        tables.markdown(report.cells, report.alignment),
        [f"- {tables.markdown_text(note)}" for note in report.notes],
    )


def page_with(path: Path, kind: str, report: Report) -> bytes:
    """The page, with the report in place of what stood between its two markers."""
    page = files.read_limited(path, MAX_PAGE_BYTES)
    begin, end = f"<!-- schedlab compare: {kind} -->", "<!-- end -->"
    before, _, rest = page.partition(begin.encode())
    _, found, after = rest.partition(end.encode())
    if not found:
        raise BadInput(f"{path}: has no place for the table", f"Add these lines:\n{begin}\n{end}")
    newline = "\r\n" if b"\r\n" in page else "\n"
    block = f"{begin}\n{markdown(report)}\n{end}".replace("\n", newline)
    return before + block.encode() + after
