# SPDX-License-Identifier: GPL-2.0-only
"""Compiling a tree's own files with an adapter of src/tree, for the checker or a benchmark.

They are compiled from the top of a mirror, which has links to the generated headers and to the
project. So every path is relative: Linux's own in a story, and equal from run to run.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from schedlab import building, programs
from schedlab.building import CompileError, Compiler, Group, Object
from schedlab.sources import Tree

from . import headers, names
from .tree import Linux

# The mirror's link to the project.
PROJECT_LINK = ".schedlab"
ADAPTERS = "src/tree"
# What Kbuild's flags for any file need, with its warnings left out.
FILE_FLAGS = (
    *("-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types"),
    *(f'-DKBUILD_{name}="tree"' for name in ("MODFILE", "BASENAME", "MODNAME")),
    "-D__KBUILD_MODNAME=tree",
)


@dataclass(frozen=True)
class Mirror:
    tree: Tree
    linux: Linux
    compiler: Compiler
    kbuild_flags: tuple[str, ...]

    @property
    def project(self) -> Path:
        return self.tree.root / PROJECT_LINK

    def compile(self, subsystem: str, groups: Sequence[Group]) -> list[Object]:
        """An error in an adapter is no fault of the tree's."""
        try:
            return building.compile_groups(self.tree, self.compiler, groups)
        except CompileError as error:
            hint = error.hint.replace(f"{PROJECT_LINK}/", "")
            first = next((line for line in hint.splitlines() if "error:" in line), "")
            if first.removeprefix("./").startswith(f"{ADAPTERS}/"):
                raise names.cannot_adapt(self.linux, subsystem, hint) from None
            raise CompileError(error.problem, hint) from None


@contextmanager
def mirrored(project: Tree, linux: Linux, compiler: Compiler, compiled: Linux) -> Iterator[Mirror]:
    """Kbuild sees `linux`. The compiler sees `compiled`, which may have probes in it."""
    config = (project.root / ADAPTERS / "linux.config").read_text()
    prepared = headers.prepare(linux, compiler, config)
    with compiled.mirrored() as root:
        (root / headers.LINK).symlink_to(prepared.folder)
        (root / PROJECT_LINK).symlink_to(project.root)
        yield Mirror(Tree(root), linux, compiler, prepared.flags)


def symbols(compiler: Compiler, paths: Sequence[Path]) -> Iterator[list[str]]:
    """Each global one's name, kind and, if it is defined, address."""
    # Left to guess the format, nm loads every linker plugin, which takes most of its time.
    options = ("--extern-only", "--portability", "--target=elf64-x86-64")
    listed = programs.output([compiler.tool("nm"), *options, *paths])
    return (row for row in map(str.split, listed.decode().splitlines()) if row[1:])


def undefined(compiler: Compiler, of_linux: Sequence[Path], others: Sequence[Path]) -> set[str]:
    """What Linux's code uses and nothing defines."""
    theirs = list(symbols(compiler, of_linux))
    # What the others leave undefined comes from the C library or the linker.
    provided = {row[0] for row in symbols(compiler, others)}
    provided |= {row[0] for row in theirs if row[1] != "U"}
    return {row[0] for row in theirs} - provided
