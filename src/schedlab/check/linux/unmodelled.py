# SPDX-License-Identifier: GPL-2.0-only
"""Failing closed: what a tree's code can reach and the checker cannot follow becomes a trap.

explorer/faults.c ends a search that gets to one, and gives its address.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from schedlab import building, cache, programs
from schedlab.building import Group, Object
from schedlab.check.builder import Compiler, Unmodelled
from schedlab.linux import adapters
from schedlab.sources import Tree

# No access may get from one symbol into the next, even with a CPU's offset added.
_SYMBOL_BYTES = 1 << 19
# They only read their arguments, and the C library's do the same as Linux's.
_FROM_LIBC = {"strlen", "strcmp", "strncmp", "strchr", "memcmp", "_GLOBAL_OFFSET_TABLE_"}
_INVALID_OPCODE = 0x06
_KERNEL_ONLY = re.compile(
    r"\block\b|%[gf]s:|%[cd][rb]\d|^xchg\s.*\(|^(cli|sti|hlt|pushf|popf|iret|sysret|swapgs|in[bwl]?\s"
    r"|out[bwl]?\s|invlpg|invpcid|tlbsync|serialize|cpuid|rdtsc|rdpmc|rdpid|rdrand|(rd|wr)(msr|pkru)"
    r"|[lms]fence|pause|monitor|mwait|wb(no)?invd|clac|stac|verw|l[gil]dt|ltr|int3)"
)


def stubs(
    tree: Tree, compiler: Compiler, of_linux: Sequence[Object], others: Sequence[Object]
) -> Object:
    """Room that may not be touched, for each symbol that Linux's code uses and nothing defines."""
    paths = ([each.path for each in objects] for objects in (of_linux, others))
    text = "".join(
        f'.section .check_unmodelled.{name}, "aw", @nobits\n'
        f".globl {name}\n{name}: .skip {_SYMBOL_BYTES}\n"
        for name in sorted(adapters.undefined(compiler, *paths) - _FROM_LIBC)
    )
    text += '.section .note.GNU-stack, "", @progbits\n'

    def write(path: Path) -> None:
        path.write_text(text)

    source = cache.cached([text], ".S", write)
    return building.compile_groups(tree, compiler, [Group([source], [], [])])[0]


def _reachable_stubs(compiler: Compiler, program: Path) -> list[Unmodelled]:
    symbols = adapters.symbols(compiler, [program])
    defined = {row[0]: int(row[2], 16) for row in symbols if row[2:]}
    start, end = defined.pop("check_unmodelled_start"), defined.pop("check_unmodelled_end")
    return [
        Unmodelled(at, _SYMBOL_BYTES, name) for name, at in defined.items() if start <= at < end
    ]


def _instructions(compiler: Compiler, program: Path) -> Iterator[tuple[int, Unmodelled]]:
    """Each with its offset in the file."""
    options = ("--disassemble", "--section=.tree_text", "--file-offsets", "--no-show-raw-insn")
    function, shift = "", 0
    for line in programs.output([compiler.tool("objdump"), *options, program]).decode().split("\n"):
        if head := re.match(r"(\w+) <(.+)> \(File Offset: (\w+)\):", line):
            function, shift = head[2], int(head[3], 16) - int(head[1], 16)
            continue
        address, _, text = line.partition(":\t")
        text = " ".join(text.partition("<")[0].split())
        if _KERNEL_ONLY.search(text):
            name = f"the instruction `{text}` in {function}()"
            yield int(address, 16) + shift, Unmodelled(int(address, 16), 1, name)


def with_traps(compiler: Compiler, program: Path) -> tuple[Path, tuple[Unmodelled, ...]]:
    """A copy in which those instructions trap too, and all that is unmodelled in it."""
    instructions = dict(_instructions(compiler, program))

    def write(path: Path) -> None:
        image = bytearray(program.read_bytes())
        for offset in instructions:
            image[offset] = _INVALID_OPCODE
        path.write_bytes(image)
        path.chmod(0o755)

    trapped = cache.cached([str(program), repr(sorted(instructions))], "", write)
    return trapped, (*_reachable_stubs(compiler, program), *instructions.values())
