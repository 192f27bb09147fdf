# SPDX-License-Identifier: GPL-2.0-only
"""Builds a Linux tree's own files and a family's loops into modules, through src/tree/native."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from schedlab import cache, files
from schedlab.building import Group, Object
from schedlab.linux import adapters, names
from schedlab.linux.adapters import ADAPTERS, PROJECT_LINK, Mirror
from schedlab.linux.tree import Linux
from schedlab.sources import Tree

from . import linking
from .catalog import CID, HRTIMER, SCHED, TIMERQUEUE, TLB, Family
from .compilers import Compiler

FLAGS = "Kbuild's -O2"

_NATIVE = Path(ADAPTERS, "native")
# The checker's adapter whose lists of names and files a family shares.
_ADAPTER = {HRTIMER: "timer", CID: "cid", SCHED: "cid", TLB: "tlb"}
_CHECKERS_HEADERS = ("sim/check/layer", "sim/check/scenarios", "sim/check/scenarios/cid")
_SCHEDULER = "kernel/sched/"
# An adapter includes these, for their static functions.
_CORE, _HRTIMER = "kernel/sched/core.c", "kernel/time/hrtimer.c"
# The program has these.
_SHARED_SYMBOLS = {"capture", "bench_calls"}
# Userspace cannot touch these addresses, and code for a kernel can name them.
_UNMODELLED_START, _UNMODELLED_BYTES = -0x7000_0000, 1 << 16


@dataclass(frozen=True)
class Modules:
    paths: list[Path]
    read: frozenset[str]  # the files that went into them


def kbuild_flags(mirror: Mirror) -> list[str]:
    """All but the warnings."""
    kept = (flag for flag in mirror.kbuild_flags if not flag.startswith("-W") or "no-" in flag)
    return [*kept, *adapters.FILE_FLAGS]


def _folders(project: Path, family: Family) -> tuple[list[Path], list[Path]]:
    """Those with lists of names and files: the runtime's, and the family's own."""
    own = [project / _NATIVE / family.name]
    own += [project / ADAPTERS / _ADAPTER[family]] if family in _ADAPTER else []
    return [project / ADAPTERS / "runtime", project / _NATIVE], own


def may_compile(linux: Linux, family: Family, paths: Iterable[str]) -> bool:
    """Whether one of these files of Linux can be in the family's modules. Any header can."""
    common, own = _folders(Tree().root, family)
    folders, included = (own, _HRTIMER) if family is TIMERQUEUE else (common + own, _CORE)
    listed = {included, *names.files_to_compile(linux, family.name, folders)}
    return any(path.endswith(".h") or path in listed for path in paths)


def _groups(mirror: Mirror, family: Family, arm: str) -> list[list[Group]]:
    """Those of each module."""
    linux, root, project = mirror.linux, mirror.tree.root, mirror.project
    native = project / _NATIVE
    common, own = _folders(project, family)

    def listed(folders: Sequence[Path]) -> list[Path]:
        return [root / name for name in names.files_to_compile(linux, family.name, folders)]

    def group(sources: Sequence[Path], *first: str, asking: Sequence[Path] = ()) -> Group:
        flags = [*first, f"-I{PROJECT_LINK}/{_NATIVE}/include", *kbuild_flags(mirror)]
        flags += ["-include", f"{PROJECT_LINK}/{_NATIVE}/userspace.h", "-I."]
        flags += names.probe(linux, family.name, [*common, *asking])
        includes = [native, common[0], *(project / name for name in _CHECKERS_HEADERS)]
        return Group(list(sources), includes, flags)

    def loops(*first: str) -> Group:
        return group([own[0] / "loops.c"], *first, linking.arm_flag(arm), asking=own)

    if family is TIMERQUEUE:
        return [[loops(), group(listed(own))]]
    scheduler = [path for path in listed(common) if path.is_relative_to(root / _SCHEDULER)]
    rest = group([native / "runtime.c", *(p for p in listed(common) if p not in scheduler)])
    if family is not CID:
        return [[loops(), group([native / "sched.c", *scheduler, *listed(own)]), rest]]
    played = f"-I{PROJECT_LINK}/{_NATIVE}/played"
    return [[loops(*first), group(scheduler, *first), rest] for first in ((), (played,))]


def _host(compiler: Compiler) -> Path:
    flags = [
        f"-DUNMODELLED_START=({_UNMODELLED_START}L)",
        f"-DUNMODELLED_BYTES={_UNMODELLED_BYTES}",
    ]
    tree = Tree()
    host = linking.group(compiler, [tree.root / _NATIVE / "host.c"], [], ["-O2", *flags])
    return linking.compile_all(tree, compiler, [host])[0]


def _traps(compiler: Compiler, symbols: Sequence[str]) -> Path:
    """Gives each an address that faults, by which host.c finds its name."""
    lines = [".section .rodata", ".globl unmodelled_names", "unmodelled_names:"]
    for index, name in enumerate(symbols):
        address = _UNMODELLED_START + index * _UNMODELLED_BYTES
        lines += [f'.asciz "{name}"', f".globl {name}", f".set {name}, {address}"]
    text = "\n".join([*lines, ".byte 0", '.section .note.GNU-stack, "", @progbits', ""])

    def write(path: Path) -> None:
        path.write_text(text)

    source = cache.cached([text], ".S", write)
    return linking.compile_all(Tree(), compiler, [Group([source], [], [])])[0]


def _module(compiler: Compiler, objects: Sequence[Object]) -> Path:
    of_linux, host = [each.path for each in objects], _host(compiler)
    missing = adapters.undefined(compiler, of_linux, [host]) - _SHARED_SYMBOLS
    return linking.join(compiler, [*of_linux, host, _traps(compiler, sorted(missing))])


def build(
    linux: Linux, compiler: Compiler, family: Family, arm: str, edits: files.Overlay | None = None
) -> Modules:
    """`edits` replace files for the compiler, and Kbuild does not see them."""
    with adapters.mirrored(Tree(), linux, compiler, linux.with_files(edits or {})) as mirror:
        compiled = [mirror.compile(family.name, groups) for groups in _groups(mirror, family, arm)]
    read = frozenset(name for objects in compiled for each in objects for name in each.inputs)
    return Modules([_module(compiler, objects) for objects in compiled], read)
