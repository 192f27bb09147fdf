# SPDX-License-Identifier: GPL-2.0-only
"""Results for a terminal: one run in full, one in short for the tour, or a sweep."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from schedlab import tables, ui
from schedlab.documents import Json

from . import figures
from .engine import code_name
from .figures import Shown

_PARAGRAPH_WIDTH = 80
_NEW_COLUMN_WIDTH = 9


def paint(text: str, colour: str) -> str:
    return ui.paint(text, colour, sys.stdout)


def print_paragraph(text: str, prefix: str = "") -> None:
    print(*tables.wrapped([text], _PARAGRAPH_WIDTH, prefix, " " * len(prefix)), sep="\n")


def _print_table(heading: list[str], sections: Sequence[tuple[str, tables.Rows]]) -> None:
    first, *rest = tables.in_sections(heading, "l" + "r" * (len(heading) - 1), sections)
    print(paint(first, ui.BOLD), *rest, sep="\n")


def _print_counts(result: Json, shown: Shown) -> None:
    noun = "workload" if figures.is_workload(result) else "trace"
    heading = ["", *figures.headings(result)]
    new = len(figures.variants(result))
    heading[new] = heading[new].rjust(_NEW_COLUMN_WIDTH)
    sections = [
        (title, [[f"  {figure.label}", *figures.cells(result, figure)] for figure in rows])
        for title, rows in figures.sections([result], shown, noun)
    ]
    _print_table(heading, sections)


def _print_sweep_counts(runs: Sequence[Json]) -> None:
    def row(figure: figures.Figure, run: Json) -> list[str]:
        label = figure.label if run is runs[0] else ""
        return [f"  {label}", f"{run['input']['cpus']:,}", *figures.cells(run, figure)]

    sections = [
        (title, [row(figure, run) for figure in rows for run in runs])
        for title, rows in figures.sections(runs, Shown.ALWAYS, "workload")
    ]
    _print_table(["", "CPUs", *figures.headings(runs[0])], sections)


def _print_list(title: str, texts: Iterable[str]) -> None:
    for index, text in enumerate(texts):
        if not index:
            print(f"\n{title}")
        print_paragraph(text, "  - ")


def _print_verdict(result: Json) -> None:
    if result["verified"]:
        print(f"\n{paint('Verified:', ui.GREEN)} no check found a broken invariant.")
    if violation := result["violation"]:
        line = f", line {violation['line']}" if violation["line"] else ""
        print(
            f"\n{paint('Violation:', ui.RED)} {violation['invariant']} in "
            f"{code_name(violation['variant'])}, at operation {violation['operation']}"
            f"{line}. The counts end there."
        )
        print_paragraph(violation["detail"], "  ")


def _print_headings(runs: Sequence[Json]) -> None:
    for run in runs:
        print(f"{tables.printable(figures.input_name(run))}: {figures.input_size(run)}")
    print()


def _print_notes(result: Json, notices: Iterable[str]) -> None:
    print()
    if "change" in result:
        print_paragraph(figures.change_note(result))
    print_paragraph(result["prediction"])
    _print_list("Withheld", figures.withheld_notes(result))
    _print_list("The new code ran without", result["without"])
    _print_list("Assumptions", result["assumptions"])
    _print_list(figures.notices_title(result), notices)
    _print_verdict(result)


def print_full(result: Json) -> None:
    _print_headings([result])
    _print_counts(result, Shown.IN_FULL)
    _print_notes(result, result["notices"])


def print_short(result: Json) -> None:
    print(figures.input_size(result))
    _print_counts(result, Shown.ALWAYS)
    _print_list("Withheld", figures.withheld_notes(result))
    _print_verdict(result)


def print_sweep(runs: Sequence[Json]) -> None:
    _print_headings(runs)
    _print_sweep_counts(runs)
    _print_notes(runs[-1], dict.fromkeys(notice for run in runs for notice in run["notices"]))


@contextmanager
def printing() -> Iterator[None]:
    """Gives a failed write of the result its place."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        error.filename = "cannot write to standard output"
        raise
