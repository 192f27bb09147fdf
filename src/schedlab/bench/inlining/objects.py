# SPDX-License-Identifier: GPL-2.0-only
"""Compiling the arms and the harness, and reading from each arm what the compiler did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from schedlab import building
from schedlab.errors import CommandError
from schedlab.sources import Tree

from . import disassembly
from .compilers import Compiler
from .variants import ADDED_CALLS, COMPILED_ARMS, SOURCES, Arm, Source, Variant

_FOLDER = "bench/inlining"
_COMPONENTS = ("env", "env/native", "model/cid", "model/timer", "env/rbtree")
# harness/machine.c stands in for it.
_NEEDS_LIBURCU = "src/env/native/rcu.c"
# Local symbols let one object be linked many times over.
_LOCALISE = ("--wildcard", "--localize-symbol=*")


@dataclass(frozen=True)
class Shape:
    """What one arm of one source became."""

    functions: dict[str, int]  # bytes
    calls: list[str]  # on the path, to functions that the compiler could have inlined
    other_calls: list[str]  # to other files, or indirect: slow paths, mostly

    def as_json(self) -> dict[str, object]:
        return {
            "bytes": sum(self.functions.values()),
            "functions": self.functions,
            "calls": self.calls,
            "other_calls": self.other_calls,
        }


@dataclass(frozen=True)
class Object:
    path: Path
    arm: Arm
    sections: list[str]  # one for each function, but for those of __sched


@dataclass(frozen=True)
class Compiled:
    variant: Variant
    shapes: dict[tuple[Source, Arm], Shape]
    objects: list[Object]


def _group(
    tree: Tree,
    compiler: Compiler,
    sources: list[Path],
    flags: Sequence[str],
    objcopy: tuple[str, ...] = (),
) -> building.Group:
    includes = [tree.root / _FOLDER / name for name in ("harness", "paths")]
    includes += tree.components(_COMPONENTS)
    common = [*compiler.target_flags, *building.KERNEL_CODE_FLAGS, "-fno-pie", "-U_FORTIFY_SOURCE"]
    return building.Group(sources, includes, [*common, *flags], objcopy=objcopy)


def _shape(code: disassembly.Code, source: Source) -> Shape:
    def anywhere(_: str) -> bool:
        return True

    entries = [place for name in source.entries for place in code.start_of(name)]
    used = map(disassembly.source_name, [*source.entries, *code.calls(entries, anywhere)])
    sizes = disassembly.sizes(code.functions.values())

    starts = entries
    if source.starts_after:
        starts = code.after_call(source.entries[0], source.starts_after)
    calls = [name for name in code.calls(starts, anywhere) if name not in source.entries]
    return Shape(
        {name: sizes[name] for name in used if name in sizes},
        [name for name in calls if name in code.functions],
        [name for name in calls if name not in code.functions],
    )


def verify(source: Source, shapes: Mapping[Arm, Shape]) -> None:
    """Times of arms that are not what they are called would mean nothing."""
    calls = {arm: shape.calls for arm, shape in shapes.items()}
    added = [name for name in calls[Arm.ADDED_CALLS] if name.startswith("added_call_")]
    # The real code has plain static functions too, which are the compiler's in every arm.
    allowed = 0 if source.starts_after else len(calls[Arm.OUT_OF_LINE]) - 1
    if not calls[Arm.OUT_OF_LINE]:
        fault = f"'{Arm.OUT_OF_LINE}' has no call"
    elif len(calls[Arm.ALWAYS]) > allowed:
        fault = f"'{Arm.ALWAYS}' still calls {', '.join(calls[Arm.ALWAYS])}"
    elif len(set(added)) != ADDED_CALLS:
        fault = f"the positive control has {len(set(added))} of its {ADDED_CALLS} calls"
    else:
        return
    raise CommandError(f"in the disassembly of paths/{source.name}.c, {fault}")


def compile_arms(tree: Tree, variant: Variant) -> Compiled:
    """A probed object times the tail. Sizes and calls are those of the plain one."""
    compiler = variant.compiler
    wanted = [
        (source, arm, probed)
        for source in SOURCES
        for probed in ((False, True) if source.starts_after else (False,))
        for arm in COMPILED_ARMS
    ]
    names = [(source.name, arm, probed) for source, arm, probed in wanted]
    names += [("empty", Arm.CHOICE, False), ("empty", Arm.CHOICE, True)]
    flags = [*variant.flags(), "-ffunction-sections"]
    groups = [
        _group(
            tree,
            compiler,
            [tree.root / _FOLDER / f"paths/{name}.c"],
            [*flags, f"-DARM_{arm.name}", *(["-DPROBED"] if probed else [])],
            _LOCALISE,
        )
        for name, arm, probed in names
    ]
    paths = [each.path for each in building.compile_groups(tree, compiler, groups)]
    codes = [disassembly.Code.read(compiler, path) for path in paths]

    shapes: dict[tuple[Source, bool], dict[Arm, Shape]] = {}
    for (source, arm, probed), code in zip(wanted, codes, strict=False):
        shapes.setdefault((source, probed), {})[arm] = _shape(code, source)
    for (source, _), by_arm in shapes.items():
        verify(source, by_arm)

    objects = [
        Object(path, arm, sorted({function.start[0] for function in code.functions.values()}))
        for (_, arm, _), path, code in zip(names, paths, codes, strict=True)
    ]
    plain = {(source, arm): shapes[source, False][arm] for source, arm, _ in wanted}
    return Compiled(variant, plain, objects)


def compile_harness(tree: Tree, variant: Variant) -> list[Path]:
    """Only what a timed operation calls takes the variant's flags. The rest is shared."""
    compiler, harness = variant.compiler, tree.root / _FOLDER / "harness"
    called = [harness / "model.c", harness / f"{compiler.arch.name}.S"]
    rest = building.sources_in([harness, *tree.components(_COMPONENTS)])
    rest = [path for path in rest if path not in (*called, tree.root / _NEEDS_LIBURCU)]
    groups = [
        _group(tree, compiler, called, variant.flags()),
        _group(tree, compiler, rest, ["-O2"]),
    ]
    return [each.path for each in building.compile_groups(tree, compiler, groups)]
