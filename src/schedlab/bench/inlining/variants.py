# SPDX-License-Identifier: GPL-2.0-only
"""The axes of the matrix: the paths, the arms, and the ways to run one compiler."""

import enum
import re
from collections.abc import Sequence
from dataclasses import dataclass

from schedlab.bench.compilers import Compiler

LEVELS = ("O2", "Os")
# The path that does nothing, and has one arm.
EMPTY = "empty"


class Arm(enum.StrEnum):
    """All are compared with CHOICE. paths/annotations.h has the annotations."""

    CHOICE = "choice"
    OUT_OF_LINE = "out-of-line"
    ALWAYS = "always"
    SAME = "same"  # a control: CHOICE's object in other layouts
    ADDED_CALLS = "added-calls"  # a control: CHOICE with four calls more

    @property
    def is_control(self) -> bool:
        return self in (Arm.SAME, Arm.ADDED_CALLS)


COMPILED_ARMS: tuple[Arm, ...] = tuple(arm for arm in Arm if arm is not Arm.SAME)
ADDED_CALLS = 4


@dataclass(frozen=True)
class Source:
    """A file of paths/."""

    name: str
    paths: tuple[str, ...]
    entries: tuple[str, ...]  # out of line in every arm; the first holds the path
    starts_after: str = ""  # the call with whose return a tail begins


SOURCES = (
    Source(
        "switch",
        ("switch/symmetric", "switch/asymmetric"),
        ("__schedule", "schedule_tail"),
        starts_after="__switch_to_asm",
    ),
    Source("cid", ("cid",), ("switch_cid",)),
    Source("timer", ("timer",), ("restart_timer", "hrtimer_start_range_ns")),
)

# As Linux is compiled, as far as that shapes the code. A compiler gets those that it knows.
_KERNEL_FLAGS = (
    *("-fno-stack-protector", "-fno-asynchronous-unwind-tables", "-fconserve-stack"),
    *("-fno-delete-null-pointer-checks", "-mgeneral-regs-only"),
)
_ARCH_FLAGS = {
    "x86_64": ("-mno-red-zone", "-fcf-protection=none", "-falign-functions=16", "-falign-jumps=1"),
    "arm64": ("-mno-outline-atomics", "-mno-outline"),
}
_RETPOLINE_FLAGS = (
    ("-mindirect-branch=thunk-extern", "-mindirect-branch-register"),
    ("-mretpoline-external-thunk",),
)
_RETURN_THUNK_FLAG = "-mfunction-return=thunk-extern"


@dataclass(frozen=True)
class Variant:
    compiler: Compiler
    level: str
    retpolines: bool = False

    @property
    def return_thunks(self) -> bool:
        """As in Linux, a compiler without them (clang before 15) still has its retpolines."""
        return self.retpolines and self.compiler.accepts(_RETURN_THUNK_FLAG)

    @property
    def label(self) -> str:
        mitigation = " thunks" if self.return_thunks else " retpolines" if self.retpolines else ""
        return f"{self.compiler.label} -{self.level}{mitigation}"

    @property
    def file_name(self) -> str:
        """The label as one word, such as gcc-12-O2-thunks."""
        return re.sub(r"[^\w.]+", "-", self.label).strip("-.")

    def flags(self) -> list[str]:
        wanted = (*_KERNEL_FLAGS, *_ARCH_FLAGS.get(self.compiler.arch.name, ()))
        flags = [f"-{self.level}", *filter(self.compiler.accepts, wanted)]
        if self.retpolines:
            flags += [*_retpoline_flags(self.compiler), "-fno-jump-tables"]
        if self.return_thunks:
            flags += [_RETURN_THUNK_FLAG, "-DRETURN_THUNKS"]
        return flags

    def as_json(self) -> dict[str, object]:
        return self.compiler.as_json() | {
            "opt": self.level,
            "retpolines": self.retpolines,
            "return_thunks": self.return_thunks,
            "flags": self.flags(),
        }


def _retpoline_flags(compiler: Compiler) -> Sequence[str]:
    if compiler.arch.name != "x86_64":
        return ()
    return next((flags for flags in _RETPOLINE_FLAGS if all(map(compiler.accepts, flags))), ())


def variants(compiler: Compiler, levels: Sequence[str]) -> list[Variant]:
    mitigations = (False, True) if _retpoline_flags(compiler) else (False,)
    return [Variant(compiler, level, retpolines) for level in levels for retpolines in mitigations]
