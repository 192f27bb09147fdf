# SPDX-License-Identifier: GPL-2.0-only
"""The options of `schedlab compare`, and the way from files to a report to its outputs."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from schedlab import documents, outputs, reports, tables
from schedlab.errors import BadInput
from schedlab.options import new_parser
from schedlab.programs import matching
from schedlab.reports import Kind, Report, Side
from schedlab.stats import Verdict

from . import plot, results, text

DESCRIPTION = """\
Compare two sides of saved results, with confidence intervals. A side is a file, a directory of
.json files, or with --vs several of either. One side alone is shown as it is."""
EXAMPLES = """\
  schedlab bench --json > a.json        then edit, and save b.json likewise
  schedlab compare a.json b.json
  schedlab compare old-*.json --vs new-*.json --plot change.svg
  schedlab compare a.json --markdown
  schedlab compare stock/ patched/ --cover-letter    boots, from `schedlab kernel measure`"""


def _parser() -> argparse.ArgumentParser:
    parser = new_parser("compare", DESCRIPTION, EXAMPLES)
    parser.usage = "%(prog)s A [B] [OPTION...]\n       %(prog)s A... --vs B... [OPTION...]"
    parser.epilog = "Exit codes: 0 compared; 1 see --fail-if-slower; 2 bad usage or bad input."
    add = parser.add_argument
    add("paths", nargs="+", type=Path, help=argparse.SUPPRESS)
    add("--vs", nargs="+", action="extend", type=Path, metavar="B", help="the second side")
    add("--force", action="store_true", help="compare results of unlike machines or compilers")
    add("--filter", metavar="REGEX", help="show only the rows whose label in the plot matches")
    add("--markdown", action="store_true", help="print the table as Markdown")
    add("--cover-letter", action="store_true", help="print it as narrow plain text, for a mail")
    add("--plot", metavar="FILE.svg", help="also draw the ratios")
    add("--into", type=Path, metavar="FILE.md", help="also replace the table in this page")
    add("--fail-if-slower", action="store_true", help="exit with 1 if any row is slower")
    return parser


def _read_sides(arguments: argparse.Namespace) -> list[Side]:
    if arguments.vs:
        return [results.read_side(arguments.paths), results.read_side(arguments.vs)]
    if len(arguments.paths) > 2:
        raise BadInput("there are more than two sides", "Put --vs between A's files and B's.")
    return [results.read_side([path]) for path in arguments.paths]


def _report(kind: Kind, sides: list[Side], force: bool) -> Report:
    differences = reports.machine_differences(kind, [each for side in sides for each in side])
    if differences and not force:
        hint = [*map(tables.printable, differences), "To compare them all the same, add --force."]
        raise BadInput("the results are from unlike machines or builds", "\n".join(hint))
    report = kind.compare(*sides) if len(sides) == 2 else kind.show(*sides)
    return replace(report, notes=reports.warnings(differences) + report.notes)


def _filtered(report: Report, pattern: str) -> Report:
    labels = matching(pattern, [tables.printable(row.label) for row in report.rows])
    if not labels:
        raise BadInput(f"--filter '{pattern}' matches no row")
    return replace(report, rows=[r for r in report.rows if tables.printable(r.label) in labels])


def _write_files(
    arguments: argparse.Namespace, sides: list[Side], kind: Kind, report: Report
) -> None:
    """Both or neither."""
    inputs = [result.where for side in sides for result in side]
    wanted = outputs.prepare({"--plot": arguments.plot, "--into": arguments.into}, inputs)
    if arguments.plot:
        if not (drawing := plot.svg(report)):
            raise BadInput("these results have no ratio to plot")
        wanted["--plot"].write(drawing.encode())
    if arguments.into:
        wanted["--into"].write(text.page_with(arguments.into, kind.name, report))
    for output in wanted.values():
        output.commit()


def main(argv: Sequence[str]) -> int:
    arguments = _parser().parse_args(argv)
    forms = [name for name in ("json", "markdown", "cover_letter") if vars(arguments)[name]]
    if len(forms) > 1:
        first, second = (f"--{name.replace('_', '-')}" for name in forms[:2])
        raise BadInput(f"{first} and {second} both print the result", "Choose one.")
    # This also keeps a slip from overwriting a result.
    if arguments.plot is not None and not arguments.plot.lower().endswith(".svg"):
        raise BadInput(f"--plot {arguments.plot}: the plot is SVG, so its name must end in .svg")

    sides = _read_sides(arguments)
    kind = results.common_kind([each for side in sides for each in side])
    report = _report(kind, sides, arguments.force)
    if arguments.filter is not None:
        report = _filtered(report, arguments.filter)
    _write_files(arguments, sides, kind, report)

    if arguments.json:
        documents.print_json(reports.as_json(kind, sides, report))
    elif arguments.cover_letter:
        print(reports.cover_letter(report))
    else:
        print(text.markdown(report) if arguments.markdown else reports.plain(report))
    slower = any(row.verdict == Verdict.SLOWER for row in report.rows)
    return 1 if slower and arguments.fail_if_slower else 0
