# SPDX-License-Identifier: GPL-2.0-only
"""Which lines of an algorithm the quick scenarios run."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from schedlab import cache, programs
from schedlab.errors import CommandError

from . import builder, explorer, mutants, runner
from .explorer import PASS, Json, Search
from .sources import HARDWARE, Tree, code_folders

# Unoptimised, every line has code of its own, and inline functions that nobody calls are kept.
_FLAGS = ("-fsanitize-coverage=trace-pc", "-fkeep-inline-functions")
_LOCATION = re.compile(r"(\S+):(\d+)(?: \(discriminator \d+\))?$")
_INSTRUCTION = re.compile(r" +([0-9a-f]+):\t(.*)")


@dataclass(frozen=True)
class Line:
    file: str
    number: int
    key: str  # its function and its text, which stay the same when the lines around it change
    reached_by: frozenset[str]  # scenarios


@dataclass(frozen=True)
class Coverage:
    lines: list[Line]
    states: dict[str, int]  # of each quick scenario


def _blocks(program: builder.Program) -> Iterator[tuple[int, str, int]]:
    """Each source line with code, after the return address of the hook that starts its block."""
    objdump = [program.compiler.tool("objdump"), "-dl", "--no-show-raw-insn", str(program.path)]
    block, location, after_hook = 0, ("", 0), False
    for text in programs.output(objdump).decode(errors="replace").splitlines():
        if text.endswith(">:"):
            block = 0
        elif found := _INSTRUCTION.match(text):
            if after_hook:
                block = int(found[1], 16)
            after_hook = "__sanitizer_cov_trace_pc" in found[2]
            if block and not after_hook:
                yield block, *location
        elif found := _LOCATION.match(text):
            location = str(Path(found[1])), int(found[2])


def _run_quick_tier(program: builder.Program, jobs: int) -> Json:
    """A search is deterministic, so its result is kept beside the program."""

    def make(output: Path) -> None:
        quick = [Search.of(each) for each in explorer.scenarios(program) if each.tier != "deep"]
        results = runner.Runner(jobs, label="the original: ").run(quick)
        for result in results:
            if result.verdict != PASS:
                name = result.search.scenario.name
                raise CommandError(f"{name} does not pass as it is", result.detail)
        kept = {r.search.scenario.name: [r.count("states"), r.raw["blocks"]] for r in results}
        output.write_text(json.dumps(kept))

    return dict(json.loads(cache.cached([program.path.name], ".json", make).read_text()))


def measure(tree: Tree, subsystem: str, cc: str, jobs: int) -> Coverage:
    """Fails unless the quick tier passes."""
    program = builder.build_subsystem(tree, subsystem, builder.Compiler(cc, "-O0", _FLAGS))
    results = _run_quick_tier(program, jobs)
    ran = {name: set(blocks) for name, (_, blocks) in results.items()}
    reached: dict[tuple[str, int], set[str]] = {}
    for block, file, number in _blocks(program):
        if file.startswith(code_folders(subsystem)) and HARDWARE not in file:
            reached.setdefault((file, number), set()).update(s for s in ran if block in ran[s])

    lines = []
    for (file, number), scenarios in sorted(reached.items()):
        source = (tree.root / file).read_text()
        text = source.splitlines()[number - 1].strip()
        if text not in ("{", "}"):
            key = f"{mutants.function_at(source, number)}: {text}"
            lines.append(Line(file, number, key, frozenset(scenarios)))
    return Coverage(lines, {name: states for name, (states, _) in results.items()})
