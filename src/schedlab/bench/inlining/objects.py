# SPDX-License-Identifier: GPL-2.0-only
"""Compiling the arms, reading from each what the compiler did, and linking them all."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from schedlab import building
from schedlab.bench import linking
from schedlab.errors import CommandError
from schedlab.sources import Tree

from . import disassembly
from .variants import ADDED_CALLS, COMPILED_ARMS, EMPTY, SOURCES, Arm, Source, Variant

_FOLDER = "bench/inlining"
_COMPONENTS = ("env", "env/native", "model/cid", "model/timer", "env/rbtree")

_SCHED_TEXT = ".sched.text"
# Linux's .sched.text is megabytes from the scheduler's other functions.
_SCHED_DISTANCE = 1 << 20
_MAX_COPY_PADDING = 4096
_MAX_FUNCTION_PADDING = 256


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
    names += [(EMPTY, Arm.CHOICE, False), (EMPTY, Arm.CHOICE, True)]
    flags = [*variant.flags(), "-ffunction-sections"]
    groups = [
        linking.group(
            compiler,
            [tree.root / _FOLDER / f"paths/{name}.c"],
            tree.components(_COMPONENTS),
            [*flags, linking.arm_flag(arm), f"-DARM_{arm.name}", *(["-DPROBED"] if probed else [])],
            linking.LOCALISE,
        )
        for name, arm, probed in names
    ]
    paths = linking.compile_all(tree, compiler, groups)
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


def placement(copies: Sequence[Object], seed: int) -> list[str]:
    """Random order and padding, for 0.o, 1.o and so on. Each section keeps its own alignment."""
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

    return [*place(sched=False), f". += {_SCHED_DISTANCE};", *place(sched=True)]


def _compile_shared(tree: Tree, variant: Variant, branches: int) -> list[Path]:
    """What all copies call. Only what a timed operation calls takes the variant's flags."""
    compiler, own, folders = variant.compiler, tree.root / _FOLDER, tree.components(_COMPONENTS)
    support = [own / name for name in ("cold.c", "round_trip.c", "sampler.c", "state.c")]
    support_flags = ["-O2", linking.arm_flag("probe"), f"-DTHRASH_BRANCHES={branches}"]
    parts = (
        ([own / "model.c", own / f"{compiler.arch.name}.S"], variant.flags()),
        (support, support_flags),
        (building.sources_in(folders), ["-O2"]),
    )
    groups = [linking.group(compiler, sources, folders, flags) for sources, flags in parts]
    return linking.compile_all(tree, compiler, groups)


def link(tree: Tree, compiled: Compiled, layouts: int, seed: int, branches: int) -> Path:
    """Arm.CHOICE is there twice as often, for the same-against-same control."""
    copies = [
        each
        for each in compiled.objects
        for _ in range(layouts * (2 if each.arm is Arm.CHOICE else 1))
    ]
    shared = _compile_shared(tree, compiled.variant, branches)
    paths = [copy.path for copy in copies]
    return linking.link(compiled.variant.compiler, paths, placement(copies, seed), shared)
