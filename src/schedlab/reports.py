# SPDX-License-Identifier: GPL-2.0-only
"""What a kind of result supplies, and the report that every form of output is made from."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from . import tables, ui
from .documents import Fields
from .stats import CONFIDENCE, Estimate, Verdict

# One saved run each, all of one kind. A side has at least one.
Side = Sequence[Fields]

_MAIL_WIDTH = 72
_COLOURS = {Verdict.FASTER: ui.GREEN, Verdict.SLOWER: ui.RED}


@dataclass(frozen=True)
class Row:
    label: str  # in the plot
    cells: list[str]  # in the table
    data: Mapping[str, object]  # in the JSON
    speedup: Estimate | None = None  # a row without one is not plotted
    verdict: Verdict = Verdict.UNKNOWN
    noise: float = 1  # a speedup within this factor of 1 would not have counted
    target: float | None = None


@dataclass(frozen=True)
class Report:
    conditions: list[str]  # lines above the table
    headings: list[str]
    alignment: str  # an l or an r for each heading
    rows: list[Row]
    axis: str  # what the plotted ratio is
    notes: list[str] = field(default_factory=list)
    brief: Sequence[int] | None = None  # the columns that fit a mail, if not all

    @property
    def cells(self) -> list[list[str]]:
        return [self.headings, *(row.cells for row in self.rows)]


class Kind(Protocol):
    """The results of one command. Methods raise BadInput for a field that is wrong."""

    name: str  # that command, without "schedlab"
    format_version: int  # the newest that it reads

    def recognises(self, result: Fields) -> bool: ...

    def machine(self, result: Fields) -> dict[str, str]:
        """What must be equal for two results to be comparable. Leave out what is unknown."""

    def show(self, side: Side) -> Report:
        """One side by itself."""

    def compare(self, a: Side, b: Side) -> Report:
        """A speedup above 1 means that B is the faster."""


def bullets(notes: Sequence[str]) -> list[str]:
    return tables.wrapped(notes, 100, "- ")


def plain(report: Report) -> str:
    lines = tables.aligned(report.cells, report.alignment)
    colours = [ui.BOLD, *(_COLOURS.get(row.verdict) for row in report.rows)]
    table = [
        ui.paint(line, colour, sys.stdout) if colour else line
        for line, colour in zip(lines, colours, strict=True)
    ]
    conditions = [tables.printable(line) for line in report.conditions]
    return tables.blocks(conditions, table, bullets(report.notes))


def cover_letter(report: Report) -> str:
    """Plain and narrow. No line starts with a dash, which could pass for a part of a patch."""
    columns = report.brief or range(len(report.headings))
    cells = [[row[column] for column in columns] for row in report.cells]
    table = tables.aligned(cells, "".join(report.alignment[column] for column in columns))
    conditions = tables.wrapped(report.conditions, _MAIL_WIDTH)
    return tables.blocks(conditions, table, tables.wrapped(report.notes, _MAIL_WIDTH))


def machine_differences(kind: Kind, results: Side) -> list[str]:
    """A line for each property that the results disagree on."""
    seen: dict[str, dict[str, str]] = {}
    for result in results:
        for key, value in kind.machine(result).items():
            seen.setdefault(key, {}).setdefault(value, result.where)
    return [
        f"{key}: " + ", ".join(f"'{value}' in {where}" for value, where in values.items())
        for key, values in seen.items()
        if len(values) > 1
    ]


def warnings(differences: Sequence[str]) -> list[str]:
    return [f"Warning: the results differ in {difference}." for difference in differences]


def as_json(kind: Kind, sides: Sequence[Side], report: Report) -> dict[str, object]:
    names = [[tables.printable(result.where) for result in side] for side in sides]
    return {
        "kind": "schedlab compare",
        "of": kind.name,
        **dict(zip("ab", names, strict=False)),
        "conditions": report.conditions,
        "confidence": CONFIDENCE,
        "comparisons": [row.data for row in report.rows],
        "notes": report.notes,
    }
