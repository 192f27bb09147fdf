# SPDX-License-Identifier: GPL-2.0-only
"""The userspace matrix: everything is built first, so that no compiler disturbs a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from schedlab import stats, ui
from schedlab.bench.compilers import Compiler
from schedlab.host import Host
from schedlab.sources import Tree

from . import comparison, objects, timing
from .comparison import Cell, Controls
from .objects import Compiled, Shape
from .selection import Skipped
from .timing import Cooling, Series
from .variants import EMPTY, SOURCES, Arm, Variant, variants

_EMULATED_LAYOUTS = 1


@dataclass(frozen=True)
class Settings:
    levels: Sequence[str]
    layouts: int
    rounds: int
    seed: int
    cold: str | None
    branches: int


@dataclass(frozen=True)
class Row:
    path: str
    arm: Arm
    shape: Shape | None
    cells: dict[tuple[str, str], Cell]  # by region and predictor

    def as_json(self) -> dict[str, object]:
        times: dict[str, dict[str, object]] = {}
        for (region, predictor), cell in self.cells.items():
            times.setdefault(region, {})[predictor] = cell.as_json()
        shape = self.shape.as_json() if self.shape else {}
        return {"path": self.path, "arm": self.arm, **shape, "times": times}


@dataclass
class Build:
    compiled: Compiled
    program: Path | None = None  # to be timed
    emulator: str | None = None  # that it ran under
    cells: dict[Series, Cell] = field(default_factory=dict)

    @property
    def variant(self) -> Variant:
        return self.compiled.variant

    def rows(self) -> list[Row]:
        def row(path: str, arm: Arm, shape: Shape | None) -> Row:
            cells = {s[2:]: cell for s, cell in self.cells.items() if s[:2] == (path, arm)}
            return Row(path, arm, shape, cells)

        shapes = self.compiled.shapes
        found = [
            row(path, arm, shapes[source, Arm.CHOICE if arm is Arm.SAME else arm])
            for source in SOURCES
            for path in source.paths
            for arm in Arm
        ]
        return [*found, row(EMPTY, Arm.CHOICE, None)] if self.cells else found

    def as_json(self) -> dict[str, object]:
        rows = [row.as_json() for row in self.rows()]
        ran = {"timed": bool(self.cells), "emulator": self.emulator}
        return self.variant.as_json() | ran | {"rows": rows}


@dataclass(frozen=True)
class Report:
    settings: Settings
    machine: Host
    builds: list[Build]
    cooling: Cooling | None  # None if nothing was timed

    @property
    def controls(self) -> Controls:
        return Controls.of(item for build in self.builds for item in build.cells.items())

    @property
    def has_wrong_result(self) -> bool:
        return any(build.program and not build.cells for build in self.builds)

    @property
    def ns_per_tick(self) -> float:
        cell = next(cell for build in self.builds for cell in build.cells.values())
        return cell.ns.median / cell.ticks

    def as_json(self) -> dict[str, object]:
        spectre_v2 = self.machine.conditions.mitigations.get("spectre_v2")
        return {
            "machine": {"governor": None, **self.machine.as_json(), "spectre_v2": spectre_v2},
            "layouts": self.settings.layouts,
            "rounds": self.settings.rounds,
            "seed": self.settings.seed,
            "confidence": stats.CONFIDENCE,
            "cold": self.cooling.as_json() if self.cooling else None,
            "controls": self.controls.as_json() if self.cooling else None,
            "builds": [build.as_json() for build in self.builds],
        }


def _build(tree: Tree, variant: Variant, settings: Settings) -> Build:
    ui.progress(f"Building {variant.label}")
    compiled = objects.compile_arms(tree, variant)

    def link(layouts: int) -> Path:
        return objects.link(tree, compiled, layouts, settings.seed, settings.branches)

    if not variant.compiler.is_cross:
        return Build(compiled, link(settings.layouts))
    if emulator := variant.compiler.emulator:
        timing.check_under(emulator, link(_EMULATED_LAYOUTS), _EMULATED_LAYOUTS)
    return Build(compiled, emulator=emulator)


def build_all(
    tree: Tree, compilers: Sequence[Compiler], settings: Settings, skipped: Skipped
) -> list[Build]:
    builds = []
    for compiler in compilers:
        with skipped.on_failure(compiler.label):
            builds += [_build(tree, each, settings) for each in variants(compiler, settings.levels)]
    return builds


def measure(builds: list[Build], machine: Host, settings: Settings, skipped: Skipped) -> Report:
    cooling = None
    for build in builds:
        if not build.program:
            continue
        ui.progress(f"Timing {build.variant.label}")
        cooling = cooling or timing.choose_cooling(
            build.program, machine, settings.cold, settings.branches
        )
        counts = settings.layouts, settings.rounds, settings.seed
        with skipped.on_failure(f"the times of {build.variant.label}"):
            times = timing.measure(build.program, machine, cooling.method, *counts)
            build.cells = comparison.compare(times)
    ui.progress("")
    return Report(settings, machine, builds, cooling if any(b.cells for b in builds) else None)
