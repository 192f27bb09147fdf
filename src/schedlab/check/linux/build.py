# SPDX-License-Identifier: GPL-2.0-only
"""Builds a Linux tree's own files, an adapter, the scenarios and the explorer into a program."""

import hashlib
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from schedlab import building, files, sources
from schedlab.building import Group, Object, sources_in
from schedlab.check import builder, elements
from schedlab.check.builder import HOOKS, IN_STATE, LAYER, SCENARIOS, Compiler, Program
from schedlab.check.sources import Tree
from schedlab.errors import BadInput
from schedlab.linux import adapters, names
from schedlab.linux.adapters import ADAPTERS, PROJECT_LINK
from schedlab.linux.tree import Linux

from . import areas, callers, unmodelled

# sections.ld knows the tree's code by it.
_SUFFIX = f".tree{IN_STATE}"
# Of Kbuild's flags: warnings, and how a kernel is optimised, laid out and hardened.
_NOT_OURS = re.compile(
    r"-(W(?!no-)|O|mcmodel|m(preferred-)?stack-|mskip-rax|falign-|ftrivial-auto|enable-trivial-auto"
    r"|fconserve-stack|fpatchable|fcf-protection)"
)
_FLAGS = (
    *("-ffunction-sections", "-fdata-sections", "-mpopcnt", "-Wno-attributes"),
    *adapters.FILE_FLAGS,
)


def subsystems(tree: Tree) -> list[str]:
    return [name for name in tree.subsystems() if (tree.root / ADAPTERS / name).is_dir()]


def _with_checked_elements(tree: Tree, linux: Linux) -> Linux:
    """In the files of every subsystem, as they share objects. Shared headers stay as they are."""
    overlay = {}
    for subsystem in subsystems(tree):
        for name in areas.files_of(subsystem, linux.root, linux.overlay):
            content = None if "include/" in name else linux.read(name)
            if content and (text := elements.checked(content.data)) != content.data:
                overlay[name] = files.Content(text)
    return linux.with_files(overlay)


def _compile_linux(
    tree: Tree, linux: Linux, subsystem: str, compiler: Compiler, probed: files.Overlay
) -> tuple[list[Object], tuple[str, ...]]:
    compiled = _with_checked_elements(tree, linux.with_files(probed))
    with (
        adapters.mirrored(tree, linux, compiler, compiled) as mirror,
        ThreadPoolExecutor(1) as beside,
    ):
        root, project = mirror.tree.root, mirror.project
        runtime, adapter = project / ADAPTERS / "runtime", project / ADAPTERS / subsystem
        overlay = f"{PROJECT_LINK}/{ADAPTERS}/overlay"

        def group(folders: Sequence[Path], asked_by: Sequence[Path]) -> Group:
            listed = names.files_to_compile(linux, subsystem, folders)
            # An adapter's own overlay/ is only for its files. The runtime is the same for all.
            overlays = [f"-I{mirror.tree.relative(each)}/overlay" for each in asked_by[1:]]
            flags = [*overlays, f"-I{overlay}"]
            flags += [flag for flag in mirror.kbuild_flags if not _NOT_OURS.match(flag)]
            flags += [
                "-include",
                f"{overlay}/forced.h",
                "-include",
                f"{PROJECT_LINK}/{LAYER}/probe.h",
            ]
            flags += ["-I.", "-idirafter", f"{PROJECT_LINK}/src/env", *_FLAGS, *builder.DEBUG_FLAGS]
            flags += [*compiler.state_flags(), *compiler.checked_flags()]
            flags += names.probe(linux, subsystem, asked_by)
            includes = [root / overlay, project / LAYER, project / SCENARIOS, *asked_by]
            includes += [project / SCENARIOS / subsystem] if asked_by[1:] else []
            all_sources = [*sources_in(folders), *(root / name for name in listed)]
            return Group(all_sources, includes, flags, _SUFFIX, HOOKS)

        groups = [group([runtime], [runtime]), group([adapter], [runtime, adapter])]
        rules = group([adapter / "rules"], [runtime, adapter])
        optional = beside.submit(builder.compile_optional, mirror.tree, compiler, [rules])
        objects = mirror.compile(subsystem, groups)
        kept, notes = optional.result()
    return [*objects, *kept], notes


def build(
    tree: Tree,
    linux: Linux,
    subsystem: str,
    compiler: Compiler,
    probed: files.Overlay | None = None,
) -> Program:
    """`probed` replaces files for the compiler, and Kbuild does not see it."""
    if subsystem not in subsystems(tree):
        raise BadInput(f"there is no adapter for {subsystem} in a Linux tree")
    of_linux, notes = _compile_linux(tree, linux, subsystem, compiler, probed or {})
    notes += tuple(callers.notes(linux, tree.root / ADAPTERS / subsystem / "callers.txt"))

    scenarios = tree.root / SCENARIOS / subsystem
    # What a tree needs on the scenarios' side of the seam, and the models that it uses.
    ours_too = [scenarios / "tree", *tree.components(sources.uses(scenarios / "tree"))]
    includes = [tree.root / LAYER, tree.root / SCENARIOS, scenarios, tree.root / "src/env"]
    flags = builder.driver_flags(compiler)
    groups = [
        builder.shared_group(tree, compiler, includes, []),
        Group(sources_in([scenarios, *ours_too]), [*ours_too, *includes], flags, IN_STATE),
    ]
    ours = [
        *building.compile_groups(tree, compiler, groups),
        *builder.build_explorer(tree, compiler),
    ]
    objects = [*of_linux, *ours, unmodelled.stubs(tree, compiler, of_linux, ours)]
    linked = builder.link(
        tree, compiler, ["-Wl,--gc-sections", *objects], [f"{ADAPTERS}/sections.ld"]
    )
    path, traps = unmodelled.with_traps(compiler, linked)
    # An object's name is a digest of all that went into it.
    digest = hashlib.sha256(" ".join(each.path.name for each in objects).encode()).hexdigest()
    read = frozenset(name.removeprefix(f"{PROJECT_LINK}/") for name in builder.files_of(of_linux))
    return Program(path, compiler, digest, read | builder.files_of(ours), notes, traps, linked)
