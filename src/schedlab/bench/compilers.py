# SPDX-License-Identifier: GPL-2.0-only
"""The compilers to compare: finding them, aiming them at a target, and leaving out bad ones."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from schedlab import building, programs, tables, ui
from schedlab.errors import BadInput, CommandError
from schedlab.kernel.arch import ARCHES, HOST, Arch
from schedlab.kernel.kbuild import Toolchain

_USUAL_NAME = re.compile(r"(gcc|clang)(?:-(\d+))?")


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

    def as_json(self) -> dict[str, object]:
        return {"cc": self.name, "version": self.version, "arch": self.arch.name}


@dataclass
class Skipped:
    """What was left out, and why."""

    entries: list[dict[str, str]] = field(default_factory=list)

    @contextmanager
    def on_failure(self, name: str) -> Iterator[None]:
        try:
            yield
        except CommandError as error:
            self._add(name, error.problem, error.hint)
        except OSError as error:
            self._add(name, str(error), "")

    def _add(self, name: str, reason: str, detail: str) -> None:
        ui.warn(tables.printable(f"skipping {name}: {reason}"))
        ui.detail(detail)
        self.entries.append({"name": name, "reason": reason, "detail": detail})


def _target_of(compiler: Compiler) -> Arch:
    macros = {"x86_64": "__x86_64__", "arm64": "__aarch64__", "arm": "__arm__"}
    if not compiler.macro("__GNUC__"):
        raise BadInput("it does not answer as gcc or clang does")
    for name, macro in macros.items():
        if compiler.macro(macro):
            return ARCHES[name]
    raise BadInput(f"it compiles for none of {', '.join(macros)}")


def _open(name: str, wanted: Arch | None) -> Compiler:
    """Without a `wanted` target, a compiler has its own."""
    arch = wanted or HOST
    # Builds run in other directories.
    command = str(Path(name).absolute()) if "/" in name else Toolchain(arch, name).cc
    if not shutil.which(command):
        hint = f"On Debian: sudo apt-get install {arch.package_of(name)}"
        raise BadInput(f"cannot find {command}", hint if _USUAL_NAME.fullmatch(name) else "")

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


def _installed() -> list[str]:
    """gcc-12 and its like come before the plain names, which are mostly links to them."""
    folders = [Path(folder) for folder in os.get_exec_path() if os.access(folder, os.R_OK)]
    names = {path.name for folder in folders for path in folder.glob("[gc][cl][ca]*")}
    found = [match for name in names if (match := _USUAL_NAME.fullmatch(name))]
    found.sort(key=lambda match: (match[1] != "gcc", not match[2], int(match[2] or 0)))
    return [match[0] for match in found]


def select(names: Sequence[str], arches: Sequence[Arch], skipped: Skipped) -> list[Compiler]:
    """Each of `names`, or else each installed version, for each of `arches`."""
    chosen: dict[object, Compiler] = {}
    targets: Sequence[Arch | None] = arches or [None]
    for arch in targets:
        for name in names or _installed():
            with skipped.on_failure(f"{name} for {arch.name}" if arch else name):
                compiler = _open(name, arch)
                identity = name if names else compiler.macro("__VERSION__")
                chosen.setdefault((identity, compiler.arch), compiler)
    return list(chosen.values())
