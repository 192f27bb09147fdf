# SPDX-License-Identifier: GPL-2.0-only
"""`table`: the rows of the manual's table of hardware results, one for each machine."""

from argparse import Namespace
from pathlib import Path

from schedlab import reports, tables
from schedlab.documents import Fields
from schedlab.errors import BadInput
from schedlab.reports import Row, Side
from schedlab.stats import Verdict

from ..chosen import Reply
from ..measure_results import ENOUGH_BOOTS, MeasureResults, has_failures
from .kernels import sides_in

# One for each series, and one where a series could cost.
FIGURES = (
    *("switch/plain", "hackbench/8/hrtick-default", "threads/8x8"),
    *("madvise", "wakeups/preempt-full p99"),
)
HEADINGS = ("machine", "kernel", "boots", *FIGURES)
_INTERVAL = 5  # among a comparison's cells, after the change


def _read(folder: Path) -> Side:
    side, kind = [Fields.read(path) for path in sorted(folder.glob("*.json"))], MeasureResults()
    for result in side:
        if not kind.recognises(result):
            raise BadInput(f"{result.where}: not a result of `kernel measure`")
        result.require_version(kind.format_version)
        if (platform := result.object("machine").text("platform")) != "hardware":
            raise BadInput(f"{result.where}: the platform is {platform}, and not hardware")
        if result.object("run").flag("quick") or not result.flag("complete"):
            raise BadInput(f"{result.where}: the run was quick, or cut short")
    if has_failures(side):
        raise BadInput(
            f"{folder}: a test or an experiment failed", f"See: schedlab compare {folder}"
        )
    if _boots(side) < ENOUGH_BOOTS:
        raise BadInput(f"{folder} has {_boots(side)} of the {ENOUGH_BOOTS} boots that a row needs")
    return side


def _boots(side: Side) -> int:
    return len({result.text("boot") for result in side})


def _cell(row: Row | None) -> str:
    if not (row and row.data.get("ratio_interval")):
        return ""
    change, interval = row.cells[_INTERVAL - 1 : _INTERVAL + 1]
    return f"{change} ({interval})" + ("" if row.verdict == Verdict.SAME else f", {row.verdict}")


def _row(folder: Path) -> list[str]:
    kind = MeasureResults()
    stock, patched = map(_read, sides_in(folder).values())
    if unlike := reports.machine_differences(kind, [*stock, *patched]):
        raise BadInput(f"{folder}: the results are of unlike conditions", "\n".join(unlike))
    report = kind.compare(stock, patched)
    rows = {row.label: row for row in report.rows}
    board = stock[0].object("machine").text("board").strip()
    machine = ", ".join(filter(None, [board, report.conditions[0].replace(", hardware", "")]))
    release = patched[0].object("kernel").text("release").replace("-schedlab-", ", ")
    boots = f"{_boots(stock)} + {_boots(patched)}"
    return [machine, release, boots, *(_cell(rows.get(name)) for name in FIGURES)]


def table(options: Namespace) -> Reply:
    rows = [_row(folder) for folder in options.directories]
    lines = tables.markdown([HEADINGS, *rows], "ll" + "r" * (1 + len(FIGURES)))
    data = [dict(zip(HEADINGS, row, strict=True)) for row in rows]
    return Reply({"rows": data}, "\n".join(lines))
