# SPDX-License-Identifier: GPL-2.0-only
"""Sizes and calls in Linux's own objects, stock beside the `inline` series."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import building, layout, ui
from schedlab.bench.compilers import Compiler
from schedlab.kernel.flavours import PLAIN
from schedlab.kernel.kbuild import Toolchain
from schedlab.kernel.workspace import Workspace
from schedlab.linux import source
from schedlab.linux.project import Project, label

from . import disassembly
from .selection import Skipped

DEFCONFIG = "defconfig"
CONFIGS = (DEFCONFIG, "core-nohz")

_SERIES = "inline"
_FRAGMENTS = layout.PROJECT / "bench/inlining/configs"
_SCHED = "kernel/sched"
_STACK_SWITCH = {"x86_64": "__switch_to_asm", "arm64": "__switch_to", "arm": "__switch_to"}
_CALLERS = ("__schedule", "schedule_tail")


@dataclass(frozen=True)
class Settings:
    cache: source.Cache
    levels: Sequence[str]
    configs: Sequence[str]
    all_objects: bool
    image: bool


@dataclass(frozen=True)
class Side:
    functions: Counter[str]  # bytes
    frames: dict[str, int]  # bytes of stack
    calls: list[str]  # after the stack switch, to the functions that the series inlines
    other_calls: list[str]

    def as_json(self, shown: Sequence[str]) -> dict[str, object]:
        return {
            "bytes": self.functions.total(),
            "functions": {name: self.functions[name] for name in shown},
            "frames": {name: self.frames[name] for name in shown if name in self.frames},
            "calls": self.calls,
            "other_calls": self.other_calls,
        }


@dataclass(frozen=True)
class Objects:
    compiler: Compiler
    level: str
    config: str
    stock: Side
    patched: Side

    @property
    def label(self) -> str:
        return f"{self.compiler.label} -{self.level} {self.config}"

    def functions(self) -> list[str]:
        """The tail's two callers, and then whatever changed, by how much."""
        before, after = self.stock.functions, self.patched.functions
        changed = [name for name in before | after if before[name] != after[name]]
        changed.sort(key=lambda name: (-abs(after[name] - before[name]), name))
        return list(dict.fromkeys([*_CALLERS, *changed]))

    def as_json(self) -> dict[str, object]:
        return self.compiler.as_json() | {
            "opt": self.level,
            "config": self.config,
            "stock": self.stock.as_json(self.functions()),
            "patched": self.patched.as_json(self.functions()),
        }


@dataclass(frozen=True)
class Images:
    compiler: Compiler
    stock: dict[str, int]  # the bytes of "text", of its "functions" and of "image"
    patched: dict[str, int]

    def as_json(self) -> dict[str, object]:
        return self.compiler.as_json() | {"stock": self.stock, "patched": self.patched}


@dataclass(frozen=True)
class Report:
    version: str
    scope: str
    builds: list[Objects]
    images: list[Images]

    def as_json(self) -> dict[str, object]:
        return {
            "linux": self.version,
            "objects": self.scope,
            "builds": [each.as_json() for each in self.builds],
            "images": [each.as_json() for each in self.images],
        }


def forced_inline(project: Project) -> set[str]:
    """The functions that the series marks. A name may be on the line after the mark."""
    patches = sorted((project.patches_dir / _SERIES).glob("*.patch"))
    text = "".join(path.read_text(errors="replace") for path in patches)
    return set(re.findall(r"^\+static __always_inline [^(]*?(\w+)\(", text, re.MULTILINE))


def _toolchain(compiler: Compiler) -> Toolchain:
    return Toolchain(compiler.arch, compiler.command)


def _frames(usage: Path) -> dict[str, int]:
    """From -fstack-usage: lines of FILE:LINE[:COLUMN]:NAME, bytes, kind."""
    frames: dict[str, int] = {}
    for symbol, size in re.findall(r"([\w.]+)\t(\d+)\t", usage.read_text()):
        name = disassembly.source_name(symbol)
        frames[name] = max(frames.get(name, 0), int(size))
    return frames


def _read(compiler: Compiler, paths: Sequence[Path], forced: set[str]) -> Side:
    """The first of `paths` has __schedule()."""

    def is_forced(name: str) -> bool:
        return disassembly.source_name(name) in forced

    codes = [disassembly.Code.read(compiler, path) for path in paths]
    tail = codes[0].after_call("__schedule", _STACK_SWITCH[compiler.arch.name])
    calls = codes[0].calls(tail, is_forced)
    return Side(
        disassembly.sizes(function for code in codes for function in code.functions.values()),
        {name: size for path in paths for name, size in _frames(path.with_suffix(".su")).items()},
        [name for name in calls if is_forced(name)],
        [name for name in calls if not is_forced(name)],
    )


def _side(workspace: Workspace, compiler: Compiler, level: str, config: str, every: bool) -> Side:
    toolchain = _toolchain(compiler)
    toolchain.require()
    own = [_FRAGMENTS / f"{name}.config" for name in (level, config)]
    fragments = [workspace.project.config("matrix/defconfig"), *filter(Path.exists, own)]
    name = f"inlining-{config}-{level}-{toolchain.name}"
    with workspace.build_in(name, toolchain, building.jobs()) as build:
        build.configure(DEFCONFIG, fragments)
        ui.step(f"Compiling {label(workspace.series)}: {compiler.label} -{level} {config}")
        build.make("KCFLAGS=-fstack-usage", f"{_SCHED}/" if every else f"{_SCHED}/core.o")
        core = build.directory / _SCHED / "core.o"
        others = sorted(set(core.parent.glob("*.o")) - {core}) if every else []
        return _read(compiler, [core, *others], forced_inline(workspace.project))


def _image(workspace: Workspace, compiler: Compiler) -> dict[str, int]:
    """Of the kernel that `schedlab kernel build` makes, and in its directory."""
    with workspace.build(_toolchain(compiler), PLAIN, building.jobs()) as build:
        build.compile([build.image.name])
        vmlinux = build.directory / "vmlinux"
        # x86 pads .text to 2 MB, which hides any change.
        functions = disassembly.functions_in(vmlinux)
        extents = {(each.start, each.size) for each in functions if each.start[0] == ".text"}
        return {
            "text": disassembly.section_size(vmlinux, ".text"),
            "functions": sum(size for _, size in extents),
            "image": build.image.stat().st_size,
        }


def run(compilers: Sequence[Compiler], settings: Settings, skipped: Skipped) -> Report:
    stock = Workspace(Project(), settings.cache, ())
    sides = (stock, replace(stock, series=(_SERIES,)))
    # A fault of the source is no compiler's.
    for workspace in sides:
        with workspace.tree() as tree:
            version = source.version(tree)

    builds, images = [], []
    for compiler, level, config in itertools.product(compilers, settings.levels, settings.configs):
        with skipped.on_failure(f"{compiler.label} -{level} {config}"):
            found = [_side(each, compiler, level, config, settings.all_objects) for each in sides]
            builds.append(Objects(compiler, level, config, *found))
    for compiler in compilers if settings.image else ():
        with skipped.on_failure(f"the images of {compiler.label}"):
            images.append(Images(compiler, *(_image(each, compiler) for each in sides)))
    return Report(version, f"{_SCHED}/{'*' if settings.all_objects else 'core'}.o", builds, images)
