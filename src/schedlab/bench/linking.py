# SPDX-License-Identifier: GPL-2.0-only
"""Linking every arm into one program many times over, each time laid out differently.

Alignment and order alone move a time by as much as inlining does, so a layout is one sample.
"""

import random
from collections.abc import Sequence
from pathlib import Path

from schedlab import cache, programs
from schedlab.errors import CommandError
from schedlab.sources import Tree

from . import objects
from .objects import Compiled, Object
from .variants import Arm

_SCHED_TEXT = ".sched.text"
# Linux's .sched.text is megabytes from the scheduler's other functions.
_SCHED_DISTANCE = 1 << 20
_MAX_COPY_PADDING = 4096
_MAX_FUNCTION_PADDING = 256


def script(copies: Sequence[Object], seed: int) -> str:
    """A linker script for 0.o, 1.o and so on. Each section keeps its own alignment."""
    generator = random.Random(seed)

    def place(sched: bool) -> list[str]:
        lines = []
        for index in generator.sample(range(len(copies)), len(copies)):
            sections = [name for name in copies[index].sections if (name == _SCHED_TEXT) == sched]
            limit = _MAX_COPY_PADDING
            for section in generator.sample(sections, len(sections)):
                lines.append(f". += {generator.randrange(limit)}; {index}.o({section})")
                limit = _MAX_FUNCTION_PADDING
        return lines

    body = [*place(sched=False), f". += {_SCHED_DISTANCE};", *place(sched=True)]
    return "\n".join(["SECTIONS { .copies.text : {", *body, "} } INSERT AFTER .text;", ""])


def link(tree: Tree, compiled: Compiled, layouts: int, seed: int) -> Path:
    """Arm.CHOICE is there twice as often, for the same-against-same control."""
    compiler = compiled.variant.compiler
    copies = [
        each
        for each in compiled.objects
        for _ in range(layouts * (2 if each.arm is Arm.CHOICE else 1))
    ]
    names = [f"{index}.o" for index in range(len(copies))]
    text = script(copies, seed)
    command = [compiler.command, *compiler.target_flags, "-no-pie", "-pthread", "-Wl,-T,layout.ld"]
    command += ["-static"] if compiler.is_cross else []
    command += [*map(str, objects.compile_harness(tree, compiled.variant)), *names]

    def make(output: Path) -> None:
        for name, copy in zip(names, copies, strict=True):
            (output.parent / name).symlink_to(copy.path)
        (output.parent / "layout.ld").write_text(text)
        try:
            programs.output([*command, "-o", output.name], cwd=output.parent)
        except CommandError as error:
            raise CommandError("the program does not link", error.hint) from None

    key = [compiler.version, text, *command, *(copy.path.name for copy in copies)]
    return cache.cached(key, "", make)
