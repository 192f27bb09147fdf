# SPDX-License-Identifier: GPL-2.0-only
"""Compiling and linking a tree's sources, through the cache."""

import functools
import hashlib
import os
import re
import shlex
import subprocess
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from . import programs
from .cache import cached
from .errors import BadInput
from .sources import Tree

HEADERS = (".h", ".inc", ".ld")
# As src/Modules.cmake builds a component.
KERNEL_CODE_FLAGS = (
    *("-std=gnu11", "-D_GNU_SOURCE", "-fno-strict-aliasing", "-fno-strict-overflow"),
    *("-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types"),
)
_PACKAGE_OF_HEADER = {"xxhash.h": "libxxhash-dev", "urcu-bp.h": "liburcu-dev"}


class CompileError(BadInput):
    """The sources do not build."""


def jobs() -> int:
    return len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Compiler:
    command: str = "gcc"

    def ask(self, *arguments: str) -> str:
        return _ask(self.command, arguments)

    @property
    def version(self) -> str:
        return self.ask("--version").splitlines()[0]

    @property
    def architecture(self) -> str:
        return self.ask("-dumpmachine").split("-")[0]

    @property
    def is_cross(self) -> bool:
        return self.architecture != os.uname().machine

    def tool(self, name: str) -> str:
        tool = f"{self.ask('-dumpmachine')}-{name}" if self.is_cross else name
        programs.require({tool: "binutils"})
        return tool

    def accepts(self, *flags: str) -> bool:
        return _accepts(self.command, flags)


@functools.cache
def _ask(command: str, arguments: tuple[str, ...]) -> str:
    programs.require({command: "gcc"})
    return programs.output([command, *arguments]).decode().strip()


@functools.cache
def _accepts(command: str, flags: tuple[str, ...]) -> bool:
    programs.require({command: "gcc"})
    probe = [command, "-Werror", *flags, "-fsyntax-only", "-xc", os.devnull]
    return subprocess.run(probe, capture_output=True, check=False).returncode == 0


@dataclass(frozen=True)
class Group:
    """Sources that are compiled alike."""

    sources: list[Path]
    includes: list[Path]
    flags: list[str]
    suffix: str = ".o"
    objcopy: tuple[str, ...] = ()  # options for a pass over each object


def sources_in(folders: Sequence[Path], pattern: str = "*.c") -> list[Path]:
    return [path for folder in folders for path in sorted(folder.glob(pattern))]


def _run(command: Sequence[str], root: Path) -> None:
    done = subprocess.run(command, cwd=root, capture_output=True, errors="replace", check=False)
    if not done.returncode:
        return
    for header, package in _PACKAGE_OF_HEADER.items():
        if re.search(rf"fatal error: .*{header}", done.stderr):
            raise BadInput(f"cannot find {header}", f"On Debian: sudo apt-get install {package}")
    errors = [line for line in done.stderr.splitlines() if "warning" not in line]
    raise CompileError("the code does not build", "\n".join(errors[: programs.TAIL_LINES]))


def digest(
    tree: Tree,
    includes: Sequence[Path],
    suffixes: tuple[str, ...] = (".c", *HEADERS),
    part: Callable[[bytes], bytes] = bytes,
) -> str:
    """Of `part` of each file that a compiler can find through these include paths."""
    globs = ("*", "linux/*", "asm/*")
    found = sorted(path for folder in includes for glob in globs for path in folder.glob(glob))
    named = {tree.relative(p): part(p.read_bytes()) for p in found if p.suffix in suffixes}
    return hashlib.sha256(repr(list(named.items())).encode()).hexdigest()


def _directives(source: bytes) -> bytes:
    return b"".join(re.findall(rb"^[ \t]*#.*\n", source, re.MULTILINE))


def _compile(tree: Tree, compiler: Compiler, group: Group, structure: str, source: Path) -> Path:
    includes = [f"-I{tree.relative(folder)}" for folder in group.includes]
    command = [compiler.command, *group.flags, *includes, tree.relative(source)]

    def list_inputs(output: Path) -> None:
        _run([*command, "-MM", "-MT", "inputs", "-MF", str(output)], tree.root)

    def make(output: Path) -> None:
        _run([*command, "-c", f"-fdebug-prefix-map={tree.root}=.", "-o", str(output)], tree.root)
        if group.objcopy:
            _run([compiler.tool("objcopy"), *group.objcopy, str(output)], tree.root)

    key = [compiler.version, shlex.join([*command, *group.objcopy])]
    rule = cached([*key, structure, _directives(source.read_bytes())], ".d", list_inputs)
    inputs = shlex.split(rule.read_text().replace("\\\n", " "))[1:]
    return cached([*key, *((tree.root / name).read_bytes() for name in inputs)], group.suffix, make)


def compile_groups(tree: Tree, compiler: Compiler, groups: Sequence[Group]) -> list[Path]:
    """An object for each source, in order. Its name depends on all that went into it."""
    with ThreadPoolExecutor(jobs()) as pool:
        pending = []
        for group in groups:
            # While this stays the same, so do the headers that each source reads.
            structure = digest(tree, group.includes, HEADERS, _directives)
            pending += [
                pool.submit(_compile, tree, compiler, group, structure, source)
                for source in group.sources
            ]
        return [each.result() for each in pending]


def link(
    tree: Tree,
    compiler: Compiler,
    arguments: Sequence[str | Path],
    suffix: str = "",
    also_reads: Sequence[Path] = (),
) -> Path:
    """`also_reads` has the inputs that are not from the cache, such as a linker script."""
    command = [compiler.command, *map(str, arguments)]
    key: list[str | bytes] = [compiler.version, *command, *map(Path.read_bytes, also_reads)]
    return cached(key, suffix, lambda output: _run([*command, "-o", str(output)], tree.root))
