# SPDX-License-Identifier: GPL-2.0-only
"""schedlab tour: a short check, the bundled traces and a benchmark."""

import json
import signal
import subprocess
import sys
from collections.abc import Sequence

from schedlab import documents, layout, programs, tables, ui
from schedlab.documents import Json
from schedlab.errors import BadInput, CommandError

from . import settings, text
from .arguments import Parser
from .engine import ReplayEngine
from .simulation import BUILT_MODULES, Simulation

_TRACES = {
    "pipe-counted-time": "processes that talk through pipes, with the hrtick on",
    "pool-affinity": "thread pools that come, go and change their affinity",
    "mmap-storm": "threads that map and unmap memory",
}
_ABOUT = """\
Runs `schedlab check --tour`, replays the three bundled traces through Linux
6.12's code and the new code, then runs `schedlab bench --quick`."""
_INTRODUCTION = (
    "Three traces of Linux 6.12 in QEMU, replayed through a model of its code and through the "
    'new code. These are counts, not times; "traced" is what the traced kernel itself did.'
)
_NEXT_STEPS = """\
  schedlab reproduce task-to-cpu-direct-handover
      put back a livelock that Linux had, and read its story
  schedlab sim FILE --verify
      all the counts of a trace, and the assumptions behind them
  schedlab sim --workload hackbench --cpus 112 --without lazy-rearm
      a larger machine, and what one mechanism contributes
  schedlab help
      the other commands"""


def _print_heading(title: str, summary: str) -> None:
    print(f"\n{text.paint(title, ui.BOLD)}: {summary}")


def _replay(name: str) -> Json:
    given = settings.new_parser().parse([str(layout.TRACES / f"{name}.txt.zst")])
    with ReplayEngine() as engine:
        wanted = settings.Settings(given, engine.about)
        simulation = Simulation(engine, wanted)
        simulation.load(BUILT_MODULES)
        return simulation.replay(wanted.sizes[0])


def _run(arguments: Sequence[str], stdout: int | None) -> tuple[int, bytes]:
    sys.stdout.flush()
    with programs.started([layout.PROGRAM, *arguments], stdout=stdout) as child:
        output = child.communicate()[0]
    if child.returncode < 0:
        raise CommandError(f"{arguments[0]} was killed: {signal.strsignal(-child.returncode)}")
    return child.returncode, output


class _Tour:
    """Prints each result as it comes, or else collects them."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self.results: Json = {"traces": [], "check": None, "bench": None}
        self.status = 0

    def run_command(self, name: str, option: str, summary: str) -> None:
        if not self._as_json:
            _print_heading(f"{name} {option}", summary)
            self.status = max(self.status, _run([name, option], None)[0])
            return
        status, output = _run([name, option, "--json"], subprocess.PIPE)
        self.status = max(self.status, status)
        try:
            self.results[name] = json.loads(output)
        except ValueError:
            if not status:
                raise BadInput(f"{name} printed no JSON object") from None

    def skip_command(self, name: str, option: str, summary: str) -> None:
        if not self._as_json:
            _print_heading(f"{name} {option}", summary)
            print(f"Skipped, since it is not installed. To see what it needs: schedlab {name}")

    def replay_traces(self) -> None:
        results = self.results["traces"] = [_replay(name) for name in _TRACES]
        if any(result["violation"] for result in results):
            self.status = max(self.status, 1)
        if self._as_json:
            return
        print()
        text.print_paragraph(f"{_INTRODUCTION} {results[0]['prediction']}")
        for (name, summary), result in zip(_TRACES.items(), results, strict=True):
            _print_heading(name, summary)
            text.print_short(result)


def main(argv: Sequence[str]) -> int:
    parser = Parser("tour", ["schedlab tour"], "schedlab [tour] [--json]", _ABOUT)
    given = parser.parse(argv)
    if given.help:
        parser.print_help()
        return 0
    if given.operands:
        raise BadInput(
            f"tour takes no argument, but got '{given.operands[0]}'",
            "To replay a trace, run: schedlab sim FILE",
        )

    tour = _Tour(given.json)
    tour.run_command("check", "--tour", "every interleaving of a few small cases")
    tour.replay_traces()
    has_bench = layout.BENCH_LIBRARY.exists()
    visit = tour.run_command if has_bench else tour.skip_command
    visit("bench", "--quick", "times on this machine")
    with text.printing():
        if given.json:
            documents.print_json(tour.results)
        else:
            _print_heading("Next", "in a checkout, type ./run in place of schedlab")
            print(f"{_NEXT_STEPS}\nThe traces are in {tables.printable(str(layout.TRACES))}")
    return tour.status
