# SPDX-License-Identifier: GPL-2.0-only
"""Which lines of an algorithm the quick scenarios run."""

import json
from dataclasses import dataclass
from pathlib import Path

from schedlab import cache
from schedlab.errors import CommandError

from . import builder, explorer, mutants, runner
from .coverage.changes import Edit
from .coverage.probes import Probes
from .explorer import PASS, Json, Search
from .sources import Tree


@dataclass(frozen=True)
class Line:
    file: str
    number: int
    key: str  # its function and its text, which stay the same when the lines around it change
    reached_by: frozenset[str]  # the scenarios that run some of it


@dataclass(frozen=True)
class Coverage:
    lines: list[Line]
    states: dict[str, int]  # of each quick scenario


def _run_quick_tier(program: builder.Program, jobs: int) -> Json:
    """A search is deterministic, so its result is kept beside the program."""

    def make(output: Path) -> None:
        quick = [Search.of(each) for each in explorer.scenarios(program) if each.tier != "deep"]
        results = runner.Runner(jobs, label="the original: ").run(quick)
        for result in results:
            if result.verdict != PASS:
                name = result.search.scenario.name
                raise CommandError(f"{name} does not pass as it is", result.detail)
        kept = {r.search.scenario.name: [r.count("states"), r.raw["probes"]] for r in results}
        output.write_text(json.dumps(kept))

    return dict(json.loads(cache.cached([program.path.name], ".json", make).read_text()))


def measure(tree: Tree, subsystem: str, cc: str, jobs: int) -> Coverage:
    """All of its code gets probes, as if it were new. Fails unless the quick tier passes."""
    texts = tree.code_of(subsystem)
    probes = Probes([Edit(file, None, text) for file, text in texts.items()])
    with tree.copied() as copy:
        probes.write(copy.root)
        program = builder.build_subsystem(copy, subsystem, builder.Compiler(cc))
    results = _run_quick_tier(program, jobs)
    ran = {name: set(numbers) for name, (_, numbers) in results.items()}

    reached: dict[tuple[str, int], set[str]] = {}
    for (file, _), (number, need) in probes.sites.items():
        if probes.is_compiled(file, need, program.files):
            reached.setdefault((file, need.line), set()).update(s for s in ran if number in ran[s])

    lines = []
    for (file, number), scenarios in sorted(reached.items()):
        text = texts[file].splitlines()[number - 1]
        if text.startswith("\t"):  # A function's head runs when its first statement does.
            key = f"{mutants.function_at(texts[file], number)}: {text.strip()}"
            lines.append(Line(file, number, key, frozenset(scenarios)))
    return Coverage(lines, {name: states for name, (states, _) in results.items()})
