# SPDX-License-Identifier: GPL-2.0-only
"""A compiler that the user named, and the target that it is aimed at."""

import os
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import building, programs
from schedlab.errors import BadInput
from schedlab.kernel.arch import ARCHES, HOST, Arch
from schedlab.kernel.kbuild import Toolchain

USUAL_NAME = re.compile(r"(gcc|clang)(?:-(\d+))?")


@dataclass(frozen=True)
class Compiler(building.Compiler):
    name: str = ""  # as the user gave it
    arch: Arch = HOST
    target_flags: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.name if self.arch.native else f"{self.name} for {self.arch.name}"

    @property
    def is_cross(self) -> bool:
        return not self.arch.native

    def tool(self, name: str) -> str:
        tool = self.arch.cross_compile + name
        programs.require({tool: self.arch.package_of("gcc").replace("gcc", "binutils")})
        return tool

    def accepts(self, *flags: str) -> bool:
        return super().accepts(*self.target_flags, *flags)

    def macro(self, name: str) -> str:
        macros = self.ask(*self.target_flags, "-dM", "-E", "-xc", os.devnull)
        match = re.search(rf"^#define {name} (.*)$", macros, re.MULTILINE)
        return match[1] if match else ""

    @property
    def release(self) -> str:
        """Such as "gcc 12.2.0". `compare` wants it to be the same on both sides."""
        if self.macro("__clang__"):
            name, parts = "Clang", ("__clang_major__", "__clang_minor__", "__clang_patchlevel__")
        else:
            name, parts = "gcc", ("__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__")
        return f"{name} {'.'.join(map(self.macro, parts))}"

    @property
    def emulator(self) -> str | None:
        """What can run a cross compiler's programs here. None is written for 32-bit arm."""
        name = f"qemu-{self.arch.uname}"
        return name if self.is_cross and self.arch.name != "arm" and shutil.which(name) else None

    def as_json(self) -> dict[str, object]:
        return {"cc": self.name, "version": self.version, "arch": self.arch.name}


def _target_of(compiler: Compiler) -> Arch:
    macros = {"x86_64": "__x86_64__", "arm64": "__aarch64__", "arm": "__arm__"}
    if not compiler.macro("__GNUC__"):
        raise BadInput("it does not answer as gcc or clang does")
    for name, macro in macros.items():
        if compiler.macro(macro):
            return ARCHES[name]
    raise BadInput(f"it compiles for none of {', '.join(macros)}")


def find(name: str, wanted: Arch | None = None) -> Compiler:
    """Without a `wanted` target, a compiler has its own."""
    arch = wanted or HOST
    # Builds run in other directories.
    command = str(Path(name).absolute()) if "/" in name else Toolchain(arch, name).cc
    if not shutil.which(command):
        hint = f"On Debian: sudo apt-get install {arch.package_of(name)}"
        raise BadInput(f"cannot find {command}", hint if USUAL_NAME.fullmatch(name) else "")

    compiler = Compiler(command, name)
    try:
        own = _target_of(compiler)
        if wanted and own != wanted:
            if not compiler.macro("__clang__"):
                raise BadInput(f"it compiles for {own.name}")
            return replace(compiler, arch=wanted, target_flags=(f"--target={wanted.triplet}",))
    except UnicodeDecodeError:
        raise BadInput("it does not answer as gcc or clang does") from None
    return replace(compiler, arch=own)
