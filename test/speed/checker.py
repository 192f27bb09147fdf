#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The explorer's speed and size, beside SPIN's on the same protocol."""

import argparse
import resource
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

sys.path.extend(str(Path(__file__).resolve().parents[2] / name) for name in ("src", "test/check"))

import promela

from schedlab import documents, tables, ui
from schedlab.check import builder, explorer
from schedlab.check.explorer import PASS, Search
from schedlab.check.sources import Tree
from schedlab.errors import CommandError
from schedlab.main import guarded
from schedlab.options import new_parser, whole_number

# A table that fits the model: SPIN's default would cost it both time and bytes a state.
SPIN_OPTIONS = ("-w20",)
SPIN_FLAGS = ("-O2", "-DNOBOUNDCHECK", "-DNOFAIR")

METHOD = """\
The explorer runs the real C of {scenario} ({bounds}), and SPIN a Promela model.
A transition is a whole step of compiled code in one, and a statement or a few in the other.
Rates are medians over whole processes, with the explorer's warm-up, restarts and livelock
search in its time but not in its count. The explorer keeps fingerprints, and SPIN whole states."""


@dataclass(frozen=True)
class Size:
    states: int
    transitions: int
    visited_set_bytes: int
    peak_bytes: int


def _explore(search: Search) -> Size:
    # SPIN has no dominance, so the two would not count the same thing.
    result = explorer.run(replace(search, dominance=False))
    if result.verdict != PASS:
        raise CommandError(f"{search.scenario.name} does not pass", result.detail)
    return Size(*map(result.count, ("states", "transitions", "graph_bytes", "peak_bytes")))


def _spin(verifier: Path) -> Size:
    report = promela.run(verifier, *SPIN_OPTIONS)
    if not report.passed:
        raise CommandError("the Promela model does not pass", report.error or "It was cut short.")
    return Size(report.states, report.transitions, report.visited_set_bytes, report.total_bytes)


def _child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _measure(tools: dict[str, Callable[[], Size]], rounds: int) -> explorer.Json:
    """The tools take turns, so that a change in the host's load hits both."""
    rates: dict[str, list[float]] = {name: [] for name in tools}
    sizes = {}
    for number in range(rounds):
        ui.progress(f"round {number + 1} of {rounds}")
        for name, tool in tools.items():
            before = _child_seconds()
            sizes[name] = tool()
            rates[name].append(sizes[name].transitions / (_child_seconds() - before))
    ui.progress("")
    ratios = [ours / spin for ours, spin in zip(rates["explorer"], rates["spin"], strict=True)]
    return {
        "rounds": rounds,
        "tools": {
            name: {
                **asdict(size),
                "transitions_per_cpu_second": statistics.median(rates[name]),
                "bytes_per_state": size.visited_set_bytes / size.states,
                "peak_bytes_per_state": size.peak_bytes / size.states,
            }
            for name, size in sizes.items()
        },
        "ratio": {"median": statistics.median(ratios), "min": min(ratios), "max": max(ratios)},
    }


def _print(found: explorer.Json) -> None:
    columns = {
        "states": "states",
        "transitions": "transitions",
        "transitions_per_cpu_second": "a CPU second",
        "bytes_per_state": "bytes a state",
        "peak_bytes_per_state": "at the peak",
    }
    rows = [
        [name, *(f"{figures[key]:,.0f}" for key in columns)]
        for name, figures in found["tools"].items()
    ]
    print(*tables.aligned([["", *columns.values()], *rows], "lrrrrr"), sep="\n")
    ratio = "{median:.2f} of SPIN's rate ({min:.2f} to {max:.2f}".format_map(found["ratio"])
    print(f"\nThe explorer runs at {ratio} in {found['rounds']} rounds).\n")
    print(METHOD.format_map(found))


def _run(arguments: argparse.Namespace) -> int:
    ui.progress("building")
    program = builder.build_subsystem(Tree(), "cid", builder.Compiler())
    search = next(Search.of(s) for s in explorer.scenarios(program) if s.name == promela.SCENARIO)
    with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
        verifier = promela.build(Path(scratch), search, flags=SPIN_FLAGS)
        tools = {"explorer": lambda: _explore(search), "spin": lambda: _spin(verifier)}
        measured = _measure(tools, arguments.rounds)
    found = {"scenario": promela.SCENARIO, "bounds": search.bounds(), **measured}
    if arguments.json:
        documents.print_json(found)
    else:
        _print(found)
    return 0


def main() -> int:
    parser = new_parser(
        "",
        "Measure the checker beside SPIN, on the concurrency-ID protocol.",
        "  test/speed/checker.py --rounds 15 --json",
    )
    parser.prog = Path(__file__).name
    parser.add_argument(
        "--rounds",
        type=whole_number(1, 1000),
        default=9,
        metavar="N",
        help="runs of each tool (default: %(default)s)",
    )
    return guarded(parser.prog, lambda: _run(parser.parse_args()))


if __name__ == "__main__":
    sys.exit(main())
