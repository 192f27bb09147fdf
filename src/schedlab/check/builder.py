# SPDX-License-Identifier: GPL-2.0-only
"""Builds one subsystem, its scenarios and the explorer into a program, through a cache."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import building, programs, sources
from schedlab.building import CompileError, Group, Object, sources_in
from schedlab.sources import uses

from . import elements
from .sources import Tree

# Fixed addresses keep states equal from run to run, and let a story look names up.
DEBUG_FLAGS = ("-g", "-gdwarf-4", "-gpubnames", "-fno-pie", "-fcf-protection=none")
COMMON_FLAGS = (*building.KERNEL_CODE_FLAGS, *DEBUG_FLAGS, "-U_FORTIFY_SOURCE")
# For all that runs on a checked stack: nothing but the state may decide what it leaves there.
STATE_FLAGS = ("-mgeneral-regs-only", "-fno-stack-protector", "-fno-builtin")
LAYER, SCENARIOS = "sim/check/layer", "sim/check/scenarios"
PROBES = ("-include", "sim/check/layer/probe.h")
# Validators and modelled hardware: their plain accesses are not the kernel's, and never race.
VALIDATORS = "src/invariants/"
UNHOOKED_COMPONENTS = (VALIDATORS, "src/model/mmu")
HOOKS = tuple(f"--redefine-sym={name}=check_{name}" for name in ("memset", "memcpy", "memmove"))
# state.ld makes the statics of objects with this suffix part of the state.
IN_STATE = ".state.o"


@dataclass(frozen=True)
class Compiler(building.Compiler):
    optimisation: str = "-O1"  # of checked code and scenarios; higher levels merge accesses

    def state_flags(self) -> list[str]:
        fill = "-ftrivial-auto-var-init=pattern"
        return [*STATE_FLAGS, *([fill] if self.accepts(fill) else [])]

    def checked_flags(self) -> list[str]:
        # state.ld keeps the records of the bounds checks out of the state, by their sections.
        flags = [self.optimisation, "-fsanitize=thread", "-fdata-sections"]
        bounds = "array-bounds" if "clang" in self.version else "bounds-strict"
        flags += [f"-fsanitize={bounds}", f"-fno-sanitize-recover={bounds}"]
        if "clang" not in self.version:
            # A story needs lines and types. Where each variable lives is half of an object.
            return [*flags, "--param=tsan-instrument-func-entry-exit=0", "-fno-var-tracking"]
        # Or a later clang takes any array at the end of a struct for a flexible one.
        flags += filter(self.accepts, ["-fstrict-flex-arrays=2"])
        options = ("-tsan-instrument-read-before-write=1", "-tsan-instrument-func-entry-exit=0")
        return flags + [word for option in options for word in ("-mllvm", option)]

    def explorer_flags(self) -> list[str]:
        """Most of the explorer's time goes into hashing, which wide vectors speed up."""
        has_avx2 = not self.is_cross and " avx2 " in Path("/proc/cpuinfo").read_text()
        return ["-O2", *(["-mavx2"] if has_avx2 else []), *(["-flto"] if self.has_lto else [])]

    @property
    def has_lto(self) -> bool:
        """Clang's needs a linker plugin that may not be installed."""
        return "clang" not in self.version


@dataclass(frozen=True)
class Unmodelled:
    """A symbol that nothing defines, or an instruction that only a kernel may run."""

    start: int
    size: int
    name: str


@dataclass(frozen=True)
class Program:
    path: Path
    compiler: Compiler
    source_digest: str
    files: frozenset[str]  # all that the compiler read
    notes: tuple[str, ...] = ()
    unmodelled: tuple[Unmodelled, ...] = ()  # a search that gets to one is incomplete
    without_traps: Path | None = None  # what the linker made, if `path` is a copy of it

    def command(self) -> list[str]:
        if not self.compiler.is_cross:
            return [str(self.path)]
        emulator = f"qemu-{self.compiler.architecture}"
        programs.require({emulator: "qemu-user"})
        return [emulator, str(self.path)]


def driver_flags(compiler: Compiler) -> list[str]:
    """For what runs on a checked stack, and whose plain accesses are no scheduling points."""
    return [*COMMON_FLAGS, *PROBES, *compiler.state_flags(), compiler.optimisation]


def shared_group(tree: Tree, compiler: Compiler, includes: list[Path], more: list[Path]) -> Group:
    """The layer and the operations that all scenarios have, with the sources in `more`."""
    folders = [tree.root / LAYER, tree.root / SCENARIOS, *more]
    return Group(sources_in(folders), includes, [*driver_flags(compiler), "-O1"], IN_STATE)


def compile_optional(
    tree: sources.Tree, compiler: Compiler, groups: Sequence[Group]
) -> tuple[list[Object], tuple[str, ...]]:
    """Rules that read the fields of one design. If they do not compile, a note says so."""
    try:
        return building.compile_groups(tree, compiler, groups), ()
    except CompileError as error:
        cause = next((line for line in error.hint.splitlines() if "error" in line), error.problem)
        return [], (f"the rules on internals are left out, as they do not compile: {cause}",)


def build_explorer(tree: Tree, compiler: Compiler) -> list[Object]:
    explorer = tree.root / "sim/check/explorer"
    includes = [tree.root / LAYER, explorer, tree.root / "src/env"]
    # Debian keeps xxhash.h, which is all that the explorer uses of it, with the host's headers.
    flags = [*COMMON_FLAGS, *PROBES, *compiler.explorer_flags(), "-idirafter", "/usr/include"]
    group = Group(sources_in([explorer], "*.[cS]"), includes, flags)
    objects = building.compile_groups(tree, compiler, [group])
    if not compiler.has_lto:
        return objects
    # Inline across the explorer's files once, so that linking a patch or a mutant stays quick.
    flags = [*COMMON_FLAGS, *compiler.explorer_flags(), "-r", "-flinker-output=nolto-rel"]
    path = building.link(tree, compiler, [*flags, "-flto-partition=one", *objects], ".o")
    return [Object(path, tuple(files_of(objects)))]


def files_of(objects: Sequence[Object]) -> frozenset[str]:
    return frozenset(map(os.path.normpath, {name for each in objects for name in each.inputs}))


def link(
    tree: Tree, compiler: Compiler, arguments: Sequence[str | Object], scripts: Sequence[str] = ()
) -> Path:
    scripts = ["sim/check/explorer/state.ld", *scripts]
    # Lazy binding would run the dynamic linker on a checked stack.
    flags = ["-no-pie", "-static" if compiler.is_cross else "-Wl,-z,now"]
    flags += [f"-Wl,-T,{script}" for script in scripts]
    also_reads = [tree.root / script for script in scripts]
    return building.link(tree, compiler, [*flags, *arguments], also_reads=also_reads)


def build(
    tree: Tree, scenarios: Path, compiler: Compiler, *, checked_scenarios: bool = False
) -> Program:
    """With `checked_scenarios`, the scenarios' own plain accesses are scheduling points too."""
    components = tree.components(["env", *uses(scenarios)])
    own, rules = scenarios / "own", scenarios / "own/rules"
    includes = [tree.root / LAYER, tree.root / SCENARIOS, scenarios, own, *components]
    unhooked = [f for f in components if tree.relative(f).startswith(UNHOOKED_COMPONENTS)]
    checked = [folder for folder in components if folder not in unhooked]
    # Scenarios that have rules/ reach the validators only from there.
    optional = [f for f in unhooked if rules.is_dir() and tree.relative(f).startswith(VALIDATORS)]
    needed = [tree.root / SCENARIOS / "own", *(f for f in unhooked if f not in optional)]

    driver = driver_flags(compiler)
    hooked = Group(
        sources_in(checked), includes, [*driver, *compiler.checked_flags()], IN_STATE, HOOKS
    )
    drivers = Group(sources_in([scenarios, own]), includes, driver, IN_STATE)
    groups = [
        *elements.checked_groups(tree, hooked),
        shared_group(tree, compiler, includes, needed),
    ]
    if checked_scenarios:
        groups += elements.checked_groups(tree, replace(hooked, sources=drivers.sources))
    else:
        groups.append(drivers)
    objects = building.compile_groups(tree, compiler, groups)
    validators = Group(sources_in([rules, *optional]), includes, [*driver, "-O1"], IN_STATE)
    kept, notes = compile_optional(tree, compiler, [validators])
    objects += [*kept, *build_explorer(tree, compiler)]
    path = link(tree, compiler, objects)
    read = files_of(objects).union(map(tree.relative, [*hooked.sources, *drivers.sources]))
    return Program(path, compiler, building.digest(tree, includes), read, notes)


def build_subsystem(tree: Tree, subsystem: str, compiler: Compiler) -> Program:
    return build(tree, tree.root / SCENARIOS / subsystem, compiler)
