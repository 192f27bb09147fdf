# SPDX-License-Identifier: GPL-2.0-only
"""What each arm of `schedlab bench` is made of, and building a family's arms into its program."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from schedlab import building, files, host, ui
from schedlab.errors import BadInput
from schedlab.kernel.arch import X86_64
from schedlab.linux.tree import Linux
from schedlab.patches import Patch
from schedlab.sources import Tree

from . import linking, native, queue_inputs
from .catalog import BOOST, CID, HRTIMER, MODEL, TIMERQUEUE, TLB, Family
from .compilers import Compiler

# The kernel's level. Its code has no vector registers.
FLAGS = ("-O2", "-g", "-fno-tree-vectorize", "-fno-tree-slp-vectorize")
LAYOUTS = 8

# Functions are aligned to 16 bytes. This step takes them to every such place in two cache lines,
# and across a page.
_LAYOUT_STEP = 528
_LAYER = ("env", "env/native")
_NEW = "new"
_ALIKE = "for these benchmarks, the two arms have the same sources"
_CHECKOUT = Tree(folders=("src", "bench"))


@dataclass(frozen=True)
class Arm:
    """Paths are from the top of a tree, or absolute."""

    name: str  # in the program
    loops: Path
    components: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()
    includes: tuple[Path, ...] = ()  # searched first, so a header there can wrap one of src/
    flags: tuple[str, ...] = ()  # for the loops
    is_machine: bool = True  # or else it takes only headers from src/env
    label: str = ""  # in results, if not `name`

    @property
    def title(self) -> str:
        return self.label or self.name


def _machine_arms(family: Family, subsystem: str, *more: str, wrap: str = "") -> list[Arm]:
    includes = (Path("bench/loops", wrap),) if wrap else ()
    return [
        Arm(name, family.source, (f"{folder}/{subsystem}", *more), includes=includes)
        for name, folder in ((_NEW, "model"), (MODEL, "model/linux-6.12"))
    ]


def _queue_arm(name: str, adaptor: str, *components: str) -> Arm:
    sources = (Path("src/env/hosted/violation.c"),)
    flags = (f'-DQUEUE_ADAPTOR="../queue/{adaptor}.h"',)
    return Arm(name, TIMERQUEUE.source, components, sources, flags=flags, is_machine=False)


def _other_queues(compiler: Compiler) -> tuple[list[Arm], str]:
    heap, boost = _queue_arm("4-ary-heap", "heap"), _queue_arm(BOOST, "intrusive")
    if not queue_inputs.has_boost(compiler):
        why = "it needs libboost-dev, and a compiler that knows C++"
        return [heap], f"timerqueue: {BOOST} is skipped: {why}."
    flags = (*boost.flags, "-std=gnu++17", "-fno-exceptions", "-DNDEBUG")
    loops = Path("bench/loops/timerqueue_intrusive.cc")
    return [replace(boost, loops=loops, flags=flags), heap], ""


def arms_of(family: Family, compiler: Compiler) -> tuple[list[Arm], str]:
    """Ours, the model of Linux 6.12 and any other peers, and what a reader must know about them."""
    if family is TIMERQUEUE:
        others, note = _other_queues(compiler)
        ours = _queue_arm(_NEW, "linked", "timer", "env/rbtree")
        model = _queue_arm(MODEL, "plain", "model/linux-6.12/queue", "env/rbtree")
        return [ours, model, *others], note
    if family is HRTIMER:
        return _machine_arms(family, "timer", "env/rbtree", wrap="real-counter"), ""
    if family is CID:
        return _machine_arms(family, "cid"), ""
    assert family is TLB
    unaligned = replace(_machine_arms(family, "tlb", wrap="unaligned")[0], name="unaligned-stack")
    return [*_machine_arms(family, "tlb"), unaligned], ""


def _inline_instructions(compiler: Compiler) -> list[str]:
    """A kernel patches these in at boot, where a compiler would call its support library."""
    if compiler.arch is X86_64:
        return ["-mpopcnt"]
    has_lse = compiler.is_cross or host.cpu_has("atomics")
    return ["-mno-outline-atomics", *(["-march=armv8-a+lse"] if has_lse else [])]


def compile_arm(tree: Tree, compiler: Compiler, arm: Arm) -> list[Path]:
    folders = tree.components([*_LAYER, *arm.components])
    includes = [*(tree.root / folder for folder in arm.includes), *folders]
    sources = building.sources_in(folders if arm.is_machine else tree.components(arm.components))
    sources += [tree.root / source for source in arm.sources]
    flags = [*FLAGS, *_inline_instructions(compiler)]
    own_flags = [*flags, *arm.flags, linking.arm_flag(arm.name)]
    groups = [
        linking.group(compiler, [tree.root / arm.loops], includes, own_flags),
        linking.group(compiler, sources, includes, flags),
    ]
    return linking.compile_all(tree, compiler, groups)


@contextmanager
def _building(family: Family, arm: Arm) -> Iterator[None]:
    ui.progress(f"Building {family.name}: {arm.title}")
    try:
        yield
    except BadInput as error:
        hint = f"{error.hint}\nOther benchmarks may build: choose them with --filter."
        raise BadInput(f"{family.name}, {arm.title}: {error.problem}", hint) from None


def _modules(family: Family, tree: Tree, compiler: Compiler, arm: Arm) -> tuple[Arm, list[Path]]:
    with _building(family, arm):
        return arm, [linking.join(compiler, compile_arm(tree, compiler, arm))]


def _program(family: Family, compiler: Compiler, arms: Sequence[list[Path]]) -> Path:
    """Every arm gets the same offsets. Ours is there twice as often, for the control."""
    copies = [module for modules in (arms[0], *arms) for module in modules for _ in range(LAYOUTS)]
    placement = [
        f". = ALIGN(4096); . += {index % LAYOUTS * _LAYOUT_STEP}; {index}.o(.text)"
        for index in range(len(copies))
    ]
    shared = [queue_inputs.capture(compiler)] if family is TIMERQUEUE else []
    return linking.link(compiler, copies, placement, shared)


@dataclass
class Built:
    compiler: Compiler
    subject: str  # what our arm is
    patch: Path | None
    notes: list[str]
    linux: Linux | None = None  # of our arm
    arms: dict[Family, list[Arm]] = field(default_factory=dict)
    programs: dict[Family, Path] = field(default_factory=dict)

    def add(self, family: Family, arms: Sequence[tuple[Arm, list[Path]]]) -> None:
        """Each arm with its modules."""
        self.programs[family] = _program(family, self.compiler, [paths for _, paths in arms])
        self.arms[family] = [arm for arm, _ in arms]
        ui.progress("")


def build_with_peers(families: Sequence[Family], compiler: Compiler) -> Built:
    caveat = (
        f"These are userspace times, not kernel speed-ups. {MODEL} is schedlab's model of that "
        "kernel; for Linux's own code, give --linux or --tree."
    )
    built = Built(compiler, "new code", None, [caveat])
    with _CHECKOUT.frozen() as frozen:
        for family in families:
            (ours, baseline, *others), note = arms_of(family, compiler)
            arms = [(_CHECKOUT, replace(ours, label=built.subject)), (frozen, baseline)]
            arms += [(_CHECKOUT, arm) for arm in others]
            built.add(family, [_modules(family, tree, compiler, arm) for tree, arm in arms])
            built.notes += filter(None, [note])
    return built


def build_change(
    families: Sequence[Family], compiler: Compiler, patch: Path | None, against: str | None
) -> Built:
    """Our arm from two versions of the sources."""
    note = "Both arms were built alike, and differ only in their sources."
    built = Built(compiler, "patched code" if patch else "present code", patch, [note])
    alike = True
    with ExitStack() as stack:
        commit = None if against is None else _CHECKOUT.commit(against)
        after = stack.enter_context(_CHECKOUT.patched(Patch.read(patch) if patch else None))
        before = stack.enter_context(_CHECKOUT.with_src_of(commit)) if commit else _CHECKOUT
        for family in families:
            ours = replace(arms_of(family, compiler)[0][0], label=built.subject)
            earlier = replace(ours, name="old", label=against or "unpatched")
            arms = [(after, ours), (before, earlier)]
            built.add(family, [_modules(family, tree, compiler, arm) for tree, arm in arms])
            alike &= compile_arm(after, compiler, ours) == compile_arm(before, compiler, ours)
    if alike and families:
        ui.warn(_ALIKE)
    return built


def in_tree(
    family: Family, linux: Linux, compiler: Compiler, arm: Arm, edits: files.Overlay | None = None
) -> native.Modules:
    with _building(family, arm):
        return native.build(linux, compiler, family, arm.name, edits)


def build_on_linux(
    families: Sequence[Family], compiler: Compiler, linux: Linux, patch: Path | None
) -> Built:
    """A change against the tree without it, or else our series against the tree as it stands."""
    name = f"linux-{linux.release}"
    if is_change := bool(patch or linux.choice.against):
        subject = "patched code" if patch else "present code"
        peer, label, differing = linux.base(), linux.choice.against or "unpatched", {*linux.changes}
        below = f" with the series {', '.join(linux.series)}" if linux.series else ""
        note = f"Both arms are Linux {linux.version} itself{below}, and differ by the change."
    else:
        subject, peer, label, differing = "new code", Linux(linux.root), name, {*linux.overlay}
        note = (
            f"{name} is Linux {linux.version} itself, and the new code is that tree with "
            f"these series: {', '.join(linux.series) or 'none'}."
        )
    caveat = (
        "These are userspace times, not kernel speed-ups. Turning interrupts off or on is a store, "
        "and a static key is a load."
    )
    built = Built(compiler, subject, patch, [note, caveat], linux)
    read: set[str] = set()
    for family in families:
        arms = []
        for tree, arm in (
            (linux, Arm(_NEW, family.source, label=subject)),
            (peer, Arm(name, family.source, label=label)),
        ):
            modules = in_tree(family, tree, compiler, arm)
            arms.append((arm, modules.paths))
            read |= modules.read
        if family is TIMERQUEUE and not is_change:
            others, skipped = _other_queues(compiler)
            arms += [_modules(family, _CHECKOUT, compiler, arm) for arm in others]
            built.notes += filter(None, [skipped])
        built.add(family, arms)
    if families and not read & differing:
        ui.warn(_ALIKE)
    return built
