# SPDX-License-Identifier: GPL-2.0-only
"""What each arm of `schedlab bench` is made of, and building a family's arms into its program."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from schedlab import building, host, ui
from schedlab.errors import BadInput
from schedlab.kernel.arch import X86_64
from schedlab.patches import Patch
from schedlab.sources import Tree

from . import linking, queue_inputs
from .catalog import BASELINE, BOOST, CID, HRTIMER, TIMERQUEUE, TLB, Family
from .compilers import Compiler

# The kernel's level. Its code has no vector registers.
FLAGS = ("-O2", "-g", "-fno-tree-vectorize", "-fno-tree-slp-vectorize")
LAYOUTS = 8

# Functions are aligned to 16 bytes. This step takes them to every such place in two cache lines,
# and across a page.
_LAYOUT_STEP = 528
_LAYER = ("env", "env/native")
_NEW = "new"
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
        for name, folder in ((_NEW, "model"), (BASELINE, "model/linux-6.12"))
    ]


def _queue_arms(compiler: Compiler) -> tuple[list[Arm], str]:
    def plain(name: str, adaptor: str, *sources: Path) -> Arm:
        sources += (Path("src/env/hosted/violation.c"),)
        flags = (f'-DQUEUE_ADAPTOR="../queue/{adaptor}.h"',)
        return Arm(name, TIMERQUEUE.source, sources=sources, flags=flags, is_machine=False)

    def on_rbtree(arm: Arm, *components: str) -> Arm:
        if not linux:
            return replace(arm, components=(*components, "env/rbtree"))
        includes = (linux / "include", Path("bench/queue/shim"))
        sources = (*arm.sources, linux / "lib/rbtree.c")
        return replace(arm, components=components, sources=sources, includes=includes)

    arms = []
    if linux := queue_inputs.linux_files():
        arms.append(on_rbtree(plain(BASELINE, "plain", linux / "lib/timerqueue.c")))
        note = (
            f"timerqueue: {BASELINE} is that kernel's own lib/timerqueue.c and lib/rbtree.c, and "
            "the linked queues run on the same lib/rbtree.c."
        )
    else:
        arms.append(on_rbtree(plain("model-6.12", "plain"), "model/linux-6.12/queue"))
        note = (
            f"timerqueue: {BASELINE} is skipped, as linux-source-6.12 is not installed. model-6.12 "
            "is schedlab's model of it, and runs on schedlab's red-black core, as the linked "
            "queues do."
        )
    arms.append(on_rbtree(plain("linked-upstream", "upstream", Path("bench/queue/upstream.c"))))
    if queue_inputs.has_boost(compiler):
        boost = plain(BOOST, "intrusive")
        flags = (*boost.flags, "-std=gnu++17", "-fno-exceptions", "-DNDEBUG")
        arms.append(replace(boost, loops=Path("bench/loops/timerqueue_intrusive.cc"), flags=flags))
    else:
        note += f" {BOOST} is skipped: it needs libboost-dev, and a compiler that knows C++."
    return [on_rbtree(plain(_NEW, "linked"), "timer"), *arms, plain("4-ary-heap", "heap")], note


def arms_of(family: Family, compiler: Compiler) -> tuple[list[Arm], str]:
    """Ours, Linux 6.12's and any other peers, and what a reader must know about them."""
    if family is TIMERQUEUE:
        return _queue_arms(compiler)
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


def _module(family: Family, tree: Tree, compiler: Compiler, arm: Arm) -> Path:
    ui.progress(f"Building {family.name}: {arm.title}")
    try:
        return linking.join(compiler, compile_arm(tree, compiler, arm))
    except BadInput as error:
        hint = f"{error.hint}\nOther benchmarks may build: choose them with --filter."
        raise BadInput(f"{family.name}, {arm.title}: {error.problem}", hint) from None


def _program(family: Family, compiler: Compiler, modules: Sequence[Path]) -> Path:
    """Every arm gets the same offsets. Ours is there twice as often, for the control."""
    copies = [module for module in (modules[0], *modules) for _ in range(LAYOUTS)]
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
    arms: dict[Family, list[Arm]] = field(default_factory=dict)
    programs: dict[Family, Path] = field(default_factory=dict)

    def add(self, family: Family, arms: Sequence[tuple[Tree, Arm]]) -> None:
        modules = [_module(family, tree, self.compiler, arm) for tree, arm in arms]
        self.programs[family] = _program(family, self.compiler, modules)
        self.arms[family] = [arm for _, arm in arms]
        ui.progress("")


def build_with_peers(families: Sequence[Family], compiler: Compiler) -> Built:
    caveat = (
        "These are userspace times, not kernel speed-ups. Unless a note says otherwise, "
        f"{BASELINE} is schedlab's model of that kernel."
    )
    built = Built(compiler, "new code", None, [caveat])
    with _CHECKOUT.frozen() as frozen:
        for family in families:
            (ours, baseline, *others), note = arms_of(family, compiler)
            arms = [(_CHECKOUT, replace(ours, label=built.subject)), (frozen, baseline)]
            built.add(family, arms + [(_CHECKOUT, arm) for arm in others])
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
            built.add(family, [(after, ours), (before, earlier)])
            alike &= compile_arm(after, compiler, ours) == compile_arm(before, compiler, ours)
    if alike and families:
        ui.warn("for these benchmarks, the two arms have the same sources")
    return built
