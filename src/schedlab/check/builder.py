# SPDX-License-Identifier: GPL-2.0-only
"""Builds one subsystem, its scenarios and the explorer into a program, through a cache."""

import os
from dataclasses import dataclass
from pathlib import Path

from schedlab import building, programs
from schedlab.building import Group, sources_in
from schedlab.sources import uses

from .sources import Tree

# Fixed addresses keep states equal from run to run, and let a story look names up.
COMMON_FLAGS = (
    *building.KERNEL_CODE_FLAGS,
    *("-g", "-gdwarf-4", "-gpubnames", "-U_FORTIFY_SOURCE", "-fno-pie", "-fcf-protection=none"),
)
# For all that runs on a checked stack: nothing but the state may decide what it leaves there.
STATE_FLAGS = ("-mgeneral-regs-only", "-fno-stack-protector", "-fno-builtin")
PROBES = ("-include", "sim/check/layer/probe.h")
# Validators and modelled hardware: their plain accesses are not the kernel's, and never race.
UNHOOKED_COMPONENTS = ("src/invariants/", "src/model/mmu")
HOOKED_CALLS = ("memset", "memcpy", "memmove")
# state.ld makes the statics of objects with this suffix part of the state.
IN_STATE = ".state.o"


@dataclass(frozen=True)
class Compiler(building.Compiler):
    optimisation: str = "-O1"  # of checked code and scenarios; higher levels merge accesses

    def state_flags(self) -> list[str]:
        fill = "-ftrivial-auto-var-init=pattern"
        return [*STATE_FLAGS, *([fill] if self.accepts(fill) else [])]

    def checked_flags(self) -> list[str]:
        flags = [self.optimisation, "-fsanitize=thread"]
        if "clang" not in self.version:
            return [*flags, "--param=tsan-instrument-func-entry-exit=0"]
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
class Program:
    path: Path
    compiler: Compiler
    source_digest: str
    files: frozenset[str]  # all that the compiler read

    def command(self) -> list[str]:
        if not self.compiler.is_cross:
            return [str(self.path)]
        emulator = f"qemu-{self.compiler.architecture}"
        programs.require({emulator: "qemu-user"})
        return [emulator, str(self.path)]


def _groups(
    tree: Tree, compiler: Compiler, scenarios: Path, checked_scenarios: bool
) -> list[Group]:
    layer, explorer = tree.root / "sim/check/layer", tree.root / "sim/check/explorer"
    shared = tree.root / "sim/check/scenarios"
    components = tree.components(["env", *uses(scenarios)])
    includes = [layer, shared, scenarios, *components]
    unhooked = [f for f in components if tree.relative(f).startswith(UNHOOKED_COMPONENTS)]
    checked = [folder for folder in components if folder not in unhooked]
    unchecked = [layer, shared, *unhooked]

    state = [*COMMON_FLAGS, *PROBES, *compiler.state_flags()]
    checked_flags = state + compiler.checked_flags()
    driver_flags = [*state, compiler.optimisation]
    hooks = tuple(f"--redefine-sym={name}=check_{name}" for name in HOOKED_CALLS)
    # Debian keeps xxhash.h, which is all that the explorer uses of it, with the host's headers.
    host = [*COMMON_FLAGS, *PROBES, *compiler.explorer_flags(), "-idirafter", "/usr/include"]
    return [
        Group(sources_in(checked), includes, checked_flags, IN_STATE, hooks),
        Group(sources_in(unchecked), includes, [*state, "-O1"], IN_STATE),
        Group(sources_in([scenarios]), includes, checked_flags, IN_STATE, hooks)
        if checked_scenarios
        else Group(sources_in([scenarios]), includes, driver_flags, IN_STATE),
        Group(sources_in([explorer], "*.[cS]"), [layer, explorer, components[0]], host),
    ]


def _optimise_together(tree: Tree, compiler: Compiler, objects: list[Path]) -> list[Path]:
    """Inline across the explorer's files once, so that linking a patch or a mutant stays quick."""
    if not compiler.has_lto:
        return objects
    flags = [*COMMON_FLAGS, *compiler.explorer_flags(), "-r", "-flinker-output=nolto-rel"]
    return [building.link(tree, compiler, [*flags, "-flto-partition=one", *objects], ".o")]


def build(
    tree: Tree, scenarios: Path, compiler: Compiler, *, checked_scenarios: bool = False
) -> Program:
    """With `checked_scenarios`, the scenarios' own plain accesses are scheduling points too."""
    groups = _groups(tree, compiler, scenarios, checked_scenarios)
    compiled = building.compile_groups(tree, compiler, groups)
    objects = [each.path for each in compiled]
    explorer = slice(-len(groups[-1].sources), None)
    objects[explorer] = _optimise_together(tree, compiler, objects[explorer])

    script = "sim/check/explorer/state.ld"
    # Lazy binding would run the dynamic linker on a checked stack.
    flags = ["-no-pie", "-static" if compiler.is_cross else "-Wl,-z,now", f"-Wl,-T,{script}"]
    path = building.link(tree, compiler, [*flags, *objects], also_reads=[tree.root / script])
    files = frozenset(os.path.normpath(name) for each in compiled for name in each.inputs)
    return Program(path, compiler, building.digest(tree, groups[0].includes), files)


def build_subsystem(tree: Tree, subsystem: str, compiler: Compiler) -> Program:
    return build(tree, tree.root / "sim/check/scenarios" / subsystem, compiler)
