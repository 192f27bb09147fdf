# SPDX-License-Identifier: GPL-2.0-only
"""The source lines of a call in a program."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from schedlab import programs
from schedlab.linux.adapters import ADAPTERS, PROJECT_LINK

from .builder import Program
from .linux import areas

_OVERLAY = f"{PROJECT_LINK}/{ADAPTERS}/overlay/"
_PRIMITIVES = ("src/env/linux/", "sim/check/layer/", "include/", "arch/x86/include/", _OVERLAY)


@dataclass(frozen=True, order=True)
class Frame:
    function: str
    line: str  # FILE:NUMBER


def caller(frames: list[Frame]) -> Frame:
    """The caller of a primitive says more than its body."""
    for frame in frames:
        if not frame.line.startswith(_PRIMITIVES) or owners(frame):
            return frame
    return frames[-1]


def owners(frame: Frame) -> set[str]:
    return areas.owners(frame.line.partition(":")[0], frame.function)


def frames_of(program: Program, return_addresses: Iterable[int]) -> dict[int, list[Frame]]:
    """For each, the call and then the calls that it was inlined into."""
    query = "".join(f"{address - 1:x}\n" for address in set(return_addresses)).encode()
    addr2line = program.compiler.tool("addr2line")
    answer = programs.output([addr2line, "-afi", "-e", program.path], stdin=query)
    frames: dict[int, list[Frame]] = {}
    current: list[Frame] = []
    lines = iter(answer.decode(errors="replace").splitlines())
    for line in lines:
        if line.startswith("0x"):
            current = frames[int(line, 16) + 1] = []
        else:
            current.append(Frame(line, os.path.normpath(next(lines).partition(" (")[0])))
    return frames
