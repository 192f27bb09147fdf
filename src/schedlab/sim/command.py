# SPDX-License-Identifier: GPL-2.0-only
"""schedlab sim. What only some runs need is imported late, so that a plain one starts quickly."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from schedlab import documents
from schedlab.documents import Json

from . import settings, text
from .engine import ReplayEngine
from .simulation import BUILT_MODULES, Simulation

if TYPE_CHECKING:
    from .exports import Exports


def _prepare_exports(given: argparse.Namespace) -> "Exports | None":
    if given.html is None and given.perfetto is None and given.csv is None:
        return None
    from .exports import Exports

    return Exports(given)


def _load_machines(simulation: Simulation, given: argparse.Namespace) -> None:
    if given.patch is None and given.against is None and given.cc is None:
        simulation.load(BUILT_MODULES)
        return
    from . import modules

    simulation.load(*modules.build_sides(given.cc, given.patch, given.against))


def _replay(given: argparse.Namespace, exports: "Exports | None") -> list[Json]:
    logs = exports.logs if exports else {}
    with ReplayEngine(logs.values()) as engine:
        wanted = settings.Settings(given, engine.about)
        simulation = Simulation(engine, wanted)
        _load_machines(simulation, given)
        runs = []
        for cpus in wanted.sizes:
            runs.append(simulation.replay(cpus, **logs))
            if runs[-1]["violation"]:
                break
        if exports:
            exports.write(simulation, runs, engine.about)
    return runs


def _print(given: argparse.Namespace, runs: list[Json]) -> None:
    if given.json:
        documents.print_json({"sweep": "cpus", "runs": runs} if given.sweep else runs[0])
    elif given.sweep:
        text.print_sweep(runs)
    else:
        text.print_full(runs[0])


def main(argv: Sequence[str]) -> int:
    parser = settings.new_parser()
    given = parser.parse(argv)
    if given.help:
        with ReplayEngine() as engine:
            parser.epilog = settings.list_choices(engine.about)
        parser.print_help()
        return 0

    exports = _prepare_exports(given)
    runs = _replay(given, exports)
    if exports:
        exports.commit()
    if not (exports and exports.takes_stdout):
        with text.printing():
            _print(given, runs)
    return 1 if runs[-1]["violation"] else 0
