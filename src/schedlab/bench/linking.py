# SPDX-License-Identifier: GPL-2.0-only
"""From arms to a benchmark program.

Alignment and order alone move a short loop's time. So an arm becomes a module, which is one object
whose symbols are all local, and is linked into its program once for each code layout. Like a
kernel, a program has fixed addresses, so no arm pays for a PLT, a GOT or a TLS look-up.
"""

from collections.abc import Sequence
from pathlib import Path

from schedlab import building, cache, layout, programs
from schedlab.errors import CommandError
from schedlab.sources import Tree

from .compilers import Compiler

LOCALISE = ("--wildcard", "--localize-symbol=*")

_HARNESS = Path("bench/harness")
_FLAGS = ("-fno-pie", "-ftls-model=local-exec", "-U_FORTIFY_SOURCE")


def group(
    compiler: Compiler,
    sources: Sequence[Path],
    includes: Sequence[Path],
    flags: Sequence[str],
    objcopy: tuple[str, ...] = (),
) -> building.Group:
    every = [*compiler.target_flags, *building.KERNEL_CODE_FLAGS, *_FLAGS, *flags]
    return building.Group(list(sources), list(includes), every, objcopy=objcopy)


def compile_all(tree: Tree, compiler: Compiler, groups: Sequence[building.Group]) -> list[Path]:
    return [each.path for each in building.compile_groups(tree, compiler, groups)]


def arm_flag(name: str) -> str:
    """For the source that has BENCH_MODULE()."""
    return f'-DBENCH_ARM="{name}"'


def _link(compiler: Compiler, arguments: Sequence[str | Path], output: Path) -> None:
    command = [compiler.command, *compiler.target_flags, "-no-pie", *arguments, "-o", output.name]
    try:
        programs.output(command, cwd=output.parent)
    except CommandError as error:
        raise building.CompileError("the code does not link", error.hint) from None


def join(compiler: Compiler, objects: Sequence[Path]) -> Path:
    """A module from the objects of one arm."""
    script = layout.PROJECT / _HARNESS / "module.ld"

    def make(output: Path) -> None:
        flags = ["-r", "-nostdlib", "-Wl,--force-group-allocation,--build-id=none", "-T"]
        _link(compiler, [*flags, script, *objects], output)
        programs.output([compiler.tool("objcopy"), *LOCALISE, output])

    return cache.cached([compiler.identity, script.read_bytes(), *map(str, objects)], ".o", make)


def link(
    compiler: Compiler, copies: Sequence[Path], placement: Sequence[str], shared: Sequence[Path]
) -> Path:
    """`placement` has lines of a linker script, in which the `copies` are 0.o, 1.o and so on."""
    sources = ["main.c", "sample.c", "untimed.c"] if compiler.is_cross else ["main.c"]
    main = group(compiler, [layout.PROJECT / _HARNESS / name for name in sources], [], ["-O2"])
    harness = [str(layout.BENCH_LIBRARY), "-Wl,--allow-shlib-undefined"]
    harness += ["-Xlinker", f"-rpath={layout.LIBEXEC}"]
    names = [f"{index}.o" for index in range(len(copies))]
    arguments = [*map(str, [*compile_all(Tree(), compiler, [main]), *shared]), *names]
    arguments += ["-pthread", "-Wl,-T,layout.ld", *(["-static"] if compiler.is_cross else harness)]
    script = "\n".join(["SECTIONS { .copies.text : {", *placement, "} } INSERT AFTER .text;", ""])

    def make(output: Path) -> None:
        for name, copy in zip(names, copies, strict=True):
            (output.parent / name).symlink_to(copy)
        (output.parent / "layout.ld").write_text(script)
        _link(compiler, arguments, output)

    return cache.cached([compiler.identity, script, *arguments, *map(str, copies)], "", make)
