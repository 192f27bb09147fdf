# SPDX-License-Identifier: GPL-2.0-only
"""Which lines of an algorithm the quick scenarios run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from schedlab_kernel import programs
from schedlab_kernel.errors import CommandError

from . import builder, explorer, mutants, runner
from .explorer import PASS, Search
from .sources import Tree

# Unoptimised, every line has code of its own, and inline functions that nobody calls are kept.
_FLAGS = ("-fsanitize-coverage=trace-pc", "-fkeep-inline-functions")
_LOCATION = re.compile(r"(\S+):(\d+)(?: \(discriminator \d+\))?$")
_INSTRUCTION = re.compile(r" +([0-9a-f]+):\t(.*)")


@dataclass(frozen=True)
class Line:
    file: str
    number: int
    key: str  # its function and its text, which stay the same when the lines around it change
    reached: bool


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


def measure(tree: Tree, subsystem: str, cc: str, jobs: int) -> list[Line]:
    compiler = builder.Compiler(cc, "-O0", _FLAGS)
    program = builder.build_subsystem(tree, subsystem, compiler)
    quick = [each for each in explorer.scenarios(program) if each.tier != "deep"]
    results = runner.Runner(jobs).run([Search.of(each) for each in quick])
    for result in results:
        if result.verdict != PASS:
            raise CommandError(f"{result.search.scenario.name}: {result.verdict}", result.detail)

    ran = {block for result in results for block in result.raw["blocks"]}
    reached: dict[tuple[str, int], bool] = {}
    for block, file, number in _blocks(program):
        if file.startswith(f"src/{subsystem}/"):
            reached[file, number] = reached.get((file, number), False) or block in ran

    lines = []
    for (file, number), was_reached in sorted(reached.items()):
        source = (tree.root / file).read_text()
        text = source.splitlines()[number - 1].strip()
        if text not in ("{", "}"):
            key = f"{mutants.function_at(source, number)}: {text}"
            lines.append(Line(file, number, key, was_reached))
    return lines
