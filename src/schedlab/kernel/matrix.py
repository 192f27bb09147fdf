# SPDX-License-Identifier: GPL-2.0-only
"""Compiling the files that the series touch in configurations that are never booted."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import files, options, programs, ui
from schedlab.errors import CommandError
from schedlab.linux import patching
from schedlab.linux.patching import SeriesPatch
from schedlab.linux.project import label

from .arch import X86_64, Arch
from .flavours import PLAIN, Flavour
from .kbuild import Build, Toolchain
from .objects import Objects
from .outcome import Status
from .results import Result
from .workspace import Workspace, locked_build

EACH_PATCH = "each-patch"
# Changed headers reach the scheduler's largest object even when no C file changes.
_HEADER_USER = "kernel/sched/core.o"
_DIAGNOSTIC = re.compile(r"^(?:\.\./)?(\S+?):(\d+(?::\d+)?): (?:warning|error): (.*)$", re.M)


@dataclass(frozen=True)
class Variant:
    """The guest's config plus configs/matrix/NAME.config, if that exists."""

    name: str
    defconfig: bool = False  # start from the architecture's default config instead
    flavour: Flavour = PLAIN
    compiler: str | None = None
    sparse: bool = False
    only_on: Arch | None = None


VARIANTS = (
    Variant("defconfig", defconfig=True, sparse=True),
    Variant("no-smp"),
    Variant("no-rseq"),
    Variant("no-hres"),
    Variant("preempt-rt", flavour=Flavour(("preempt-rt",))),
    Variant("virt", only_on=X86_64),
    Variant("offstack", flavour=Flavour(debug=True), sparse=True),
    Variant("clang", compiler="clang"),
)
NAMES = (*(variant.name for variant in VARIANTS), EACH_PATCH)


def _places(output: str) -> Counter[tuple[str, str]]:
    """Count the places in each file that draw each warning, however often they are included."""
    return Counter((path, text) for path, _, text in set(_DIAGNOSTIC.findall(output)))


def new_warnings(patched: str, stock: str) -> list[str]:
    """Compare by file and text, since patches move lines."""
    return sorted(f"{path}: {text}" for path, text in _places(patched) - _places(stock))


@dataclass(frozen=True)
class Matrix:
    workspace: Workspace
    toolchain: Toolchain
    jobs: int

    def run(self, names: Sequence[str]) -> list[Result]:
        for name in names:
            options.choice("variant", name, NAMES)
        variants = [variant for variant in VARIANTS if variant.name in names]
        for variant in variants:
            self._toolchain(variant).require()
            programs.require({"sparse": "sparse"} if variant.sparse else {})
        results = [self._check(variant) for variant in variants]
        return results + (self._each_patch() if EACH_PATCH in names else [])

    @functools.cached_property
    def _patches(self) -> list[SeriesPatch]:
        series = self.workspace.series
        return self.workspace.project.fitted(self.workspace.cache.base(), series).patches(series)

    def _toolchain(self, variant: Variant) -> Toolchain:
        return replace(self.toolchain, compiler=variant.compiler or self.toolchain.compiler)

    def _diagnostics(self, workspace: Workspace, variant: Variant) -> tuple[str, str]:
        """Return the compiler's output, and a note of what was compiled."""
        toolchain = self._toolchain(variant)
        own = list(filter(Path.exists, [workspace.project.config(f"matrix/{variant.name}")]))
        directory = f"matrix-{variant.name}-{toolchain.name}"
        with workspace.build_in(directory, toolchain, self.jobs) as build:
            if variant.defconfig:
                build.configure("defconfig", own)
            else:
                workspace.configure(build, variant.flavour, own)
            targets, left_out = _targets(Objects(build), patching.touched(self._patches))
            targets = sorted({*targets, _HEADER_USER})
            ui.step(
                f"Compiling {len(targets)} objects of {label(workspace.series)}: {variant.name}"
            )
            for name in targets:  # or make would not repeat the warnings
                (build.directory / name).unlink(missing_ok=True)
            output = build.make("W=1", *(["C=1"] if variant.sparse else []), *targets)
            if variant.sparse and "  CHECK " not in output:
                raise CommandError("Kbuild did not run sparse", programs.tail(output))
            return output + _compile_module(build, workspace.project.root), _note(targets, left_out)

    def _check(self, variant: Variant) -> Result:
        if variant.only_on not in (None, self.toolchain.arch):
            return Result(variant.name, Status.SKIP, 0, f"not for {self.toolchain.arch.name}")
        try:
            patched, note = self._diagnostics(self.workspace, variant)
            stock = self.workspace.stock
            baseline = self._diagnostics(stock, variant)[0] if new_warnings(patched, "") else ""
        except CommandError as error:
            return _failure(variant.name, error)
        if warnings := new_warnings(patched, baseline):
            return Result(variant.name, Status.FAIL, 1, "\n".join(warnings))
        return Result(variant.name, Status.PASS, 0, note)

    def _each_patch(self) -> list[Result]:
        self.toolchain.require()
        patches, results = self._patches, []
        name = f"matrix-{EACH_PATCH}-{self.toolchain.name}"
        for count, latest in enumerate(patches, 1):
            ui.step(f"Compiling after {latest.name}")
            with (
                self.workspace.cache.tree(EACH_PATCH, patches[:count]) as tree,
                locked_build(tree, tree / name, self.toolchain, self.jobs) as build,
            ):
                try:
                    if count == 1 or any("Kconfig" in path for path in latest.paths):
                        # The series' options do not exist before the patches that add them.
                        self.workspace.stock.configure(build, PLAIN)
                    results.append(_compile_patch(build, latest))
                except CommandError as error:
                    results.append(_failure(latest.name, error))
        return results


def _failure(name: str, error: CommandError) -> Result:
    return Result(name, Status.FAIL, error.exit_code, f"{error.problem}\n{error.hint}")


def _targets(objects: Objects, names: Iterable[str]) -> tuple[list[str], list[str]]:
    """The objects of these files, and the kernel's C files among them that go into none."""
    sources = [name for name in names if name.endswith(".c") and not name.startswith("tools/")]
    found = {name: objects.of(name) for name in sources}
    targets = {target for each in found.values() for target in each}
    return sorted(targets), [name for name in sources if not found[name]]


def _note(targets: Sequence[str], left_out: Sequence[str]) -> str:
    rest = f"; not in this configuration: {' '.join(left_out)}" if left_out else ""
    return f"# ran: {len(targets)} objects{rest}"


def _compile_patch(build: Build, latest: SeriesPatch) -> Result:
    """The scheduler's core is slow to compile, so it is added only for a header without a user."""
    objects = Objects(build)
    targets, left_out = _targets(objects, latest.diffs)
    if targets:
        build.make("KCFLAGS=-Werror", *targets)
    headers = [
        name for name in latest.diffs if name.endswith(".h") and not objects.is_foreign(name)
    ]
    unread = (not any(objects.reads(target, header) for target in targets) for header in headers)
    if _HEADER_USER not in targets and any(unread):
        build.make("KCFLAGS=-Werror", _HEADER_USER)
        targets.append(_HEADER_USER)
    status = Status.PASS if targets else Status.SKIP
    return Result(latest.name, status, 0, _note(targets, left_out))


def _compile_module(build: Build, root: Path) -> str:
    directory = build.directory / "module"
    sources = {path.name: files.read(path) for path in (root / "kernel/module").iterdir()}
    files.write(directory, sources)
    (directory / "headers.o").unlink(missing_ok=True)
    return build.make("W=1", f"M={directory}", "headers.o")
