# SPDX-License-Identifier: GPL-2.0-only
"""One function of a Linux tree, built in three ways: its sizes, its calls and its times."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from schedlab import building, files, stats, ui
from schedlab.bench import arms, catalog, harness, native, sampling
from schedlab.bench.catalog import Benchmark, Family
from schedlab.bench.compilers import Compiler
from schedlab.bench.sampling import Measurement, Series
from schedlab.errors import BadInput
from schedlab.host import Host
from schedlab.linux import adapters
from schedlab.linux.tree import Linux
from schedlab.sources import Tree
from schedlab.stats import Estimate, Verdict

from . import disassembly
from .definition import Definition
from .selection import Skipped
from .variants import Arm

# The first is what the others are compared with.
ARMS = (Arm.CHOICE, Arm.OUT_OF_LINE, Arm.ALWAYS)

_FAMILIES = (catalog.SCHED, *catalog.FAMILIES)
_MOST_BENCHMARKS, _SECONDS = 3, 20
_PROBE_OPERATIONS = 256
# A loop's untimed start and end are no part of its path.
_FEWEST_CALLS = 0.01
_SLOW_TO_PROBE = ("/512", "/4096", "/65536")


@dataclass(frozen=True)
class Time:
    ns: float
    speedup: Estimate | None = None  # over Arm.CHOICE
    verdict: Verdict | None = None

    def as_json(self) -> dict[str, object]:
        ratio = {**self.speedup.as_json(), "verdict": self.verdict} if self.speedup else {}
        return {"ns": self.ns, **ratio}


@dataclass(frozen=True)
class Row:
    bytes: int  # of all functions in the objects
    own_bytes: int  # of the function's copies
    calls: int  # places that call it
    times: dict[str, Time] = field(default_factory=dict)  # by benchmark


@dataclass(frozen=True)
class Build:
    compiler: Compiler
    objects: list[str]
    rows: dict[Arm, Row]

    def as_json(self) -> dict[str, object]:
        rows = [
            {"arm": arm, "bytes": row.bytes, "own_bytes": row.own_bytes, "calls": row.calls}
            | {"times": {name: time.as_json() for name, time in row.times.items()}}
            for arm, row in self.rows.items()
        ]
        return self.compiler.as_json() | {"objects": self.objects, "rows": rows}


@dataclass(frozen=True)
class Report:
    linux: Linux
    definition: Definition
    machine: Host
    reached: dict[str, float]  # the calls in one operation of each benchmark that was timed
    builds: list[Build]
    rounds: int

    def as_json(self) -> dict[str, object]:
        return {
            "function": self.definition.name,
            "defined_in": list(self.definition.texts),
            "linux": self.linux.version,
            "series": self.linux.series,
            "machine": self.machine.as_json(),
            "rounds": self.rounds,
            "confidence": stats.CONFIDENCE,
            "benchmarks": [{"name": name, "calls": calls} for name, calls in self.reached.items()],
            "builds": [each.as_json() for each in self.builds],
        }


def _compile(
    linux: Linux, compiler: Compiler, edits: files.Overlay, paths: Sequence[str]
) -> dict[str, disassembly.Code]:
    """As Kbuild would. A file that the configuration leaves out may not compile, and is dropped."""
    codes, errors = {}, []
    with adapters.mirrored(Tree(), linux, compiler, linux.with_files(edits)) as mirror:
        for path in paths:
            flags = [*native.kbuild_flags(mirror), f"-I{PurePosixPath(path).parent}"]
            try:
                [made] = mirror.compile("", [building.Group([mirror.tree.root / path], [], flags)])
                codes[path] = disassembly.Code.read(compiler, made.path)
            except building.CompileError as error:
                errors.append(error)
    if not codes:
        raise errors[0]
    return codes


def _row(codes: Sequence[disassembly.Code], name: str) -> Row:
    sizes = disassembly.sizes(each for code in codes for each in code.functions.values())
    callees = (
        callee
        for code in codes
        for callee in code.calls((each.start for each in code.functions.values()), lambda _: False)
    )
    return Row(sizes.total(), sizes[name], sum(disassembly.source_name(c) == name for c in callees))


def _sizes(linux: Linux, definition: Definition, compiler: Compiler) -> Build:
    name, paths = definition.name, definition.users
    rows: dict[Arm, Row] = {}
    for arm in ARMS:
        ui.progress(f"Building {name}: {compiler.label}, {arm}")
        codes = _compile(linux, compiler, definition.built(arm), paths)
        if rows and len(codes) < len(paths):
            raise BadInput(f"{', '.join(sorted({*paths} - {*codes}))} does not build as '{arm}'")
        paths, rows[arm] = list(codes), _row(list(codes.values()), name)
    if not rows[Arm.OUT_OF_LINE].own_bytes:
        hint = f"The configuration is {adapters.ADAPTERS}/linux.config."
        raise BadInput(f"no code of {name} is compiled into {', '.join(paths)}", hint)
    return Build(compiler, paths, rows)


def _program(
    linux: Linux, compiler: Compiler, family: Family, variants: dict[str, files.Overlay]
) -> arms.Built:
    built = arms.Built(compiler, "", None, [])
    named = [(arms.Arm(name, family.source), edits) for name, edits in variants.items()]
    built.add(family, [(a, arms.in_tree(family, linux, compiler, a, e).paths) for a, e in named])
    return built


def _reaching(
    linux: Linux, definition: Definition, compiler: Compiler, machine: Host, *, quick: bool
) -> dict[Benchmark, float]:
    """The benchmarks that call it most often for their time, with their calls an operation."""
    found: list[tuple[float, Benchmark, float]] = []
    for family in _FAMILIES:
        if not native.may_compile(linux, family, definition.texts) or (quick and found):
            continue
        program = _program(linux, compiler, family, {"probe": definition.counting()}).programs
        for each in {b.loop: b for b in catalog.select(".", machine, [family])}.values():
            if each.lacks_partner or each.loop.endswith(_SLOW_TO_PROBE):
                continue
            plan = [harness.Request(each.loop, "probe", 0, 0, _PROBE_OPERATIONS)]
            [sample] = harness.run(program[family], plan, machine, each.partner).samples
            if sample.calls >= _FEWEST_CALLS:
                found.append((sample.calls / sample.ns, each, sample.calls))
    found.sort(key=lambda entry: -entry[0])
    return {each: calls for _, each, calls in found[: 1 if quick else _MOST_BENCHMARKS]}


def _measurements(
    linux: Linux, definition: Definition, compiler: Compiler, benchmarks: Sequence[Benchmark]
) -> list[Measurement]:
    variants = {str(arm): definition.built(arm) for arm in ARMS}
    families = dict.fromkeys(each.family for each in benchmarks)
    built = {family: _program(linux, compiler, family, variants) for family in families}
    return [
        Measurement(b, built[b.family].programs[b.family], built[b.family].arms[b.family])
        for b in benchmarks
    ]


def _time(measured: Measurement, series: Series) -> Time:
    ns, choice = statistics.median(series.times), measured.ours.times
    if series is measured.ours:
        return Time(ns)
    speedup = stats.paired_speedup(choice, series.times)
    control = stats.paired_speedup(choice, measured.control.times)
    return Time(ns, speedup, stats.judge(speedup, control))


def run(
    linux: Linux,
    name: str,
    compilers: Sequence[Compiler],
    machine: Host,
    skipped: Skipped,
    *,
    quick: bool,
) -> Report:
    definition = Definition.find(linux, name)
    builds = []
    for compiler in compilers:
        with skipped.on_failure(compiler.label):
            builds.append(_sizes(linux, definition, compiler))

    runnable = [each for each in builds if not each.compiler.is_cross]
    reached: dict[Benchmark, float] = {}
    if runnable:
        reached = _reaching(linux, definition, runnable[0].compiler, machine, quick=quick)
    timed = [
        (build, measured)
        for build in runnable
        for measured in _measurements(linux, definition, build.compiler, list(reached))
    ]
    if timed:
        pace = (sampling.QUICK_SECONDS, sampling.QUICK_SAMPLE_NS)
        pace = pace if quick else (_SECONDS, sampling.SAMPLE_NS)
        sampling.measure([measured for _, measured in timed], machine, *pace)
    for build, measured in timed:
        for arm, series in zip(ARMS, (measured.ours, *measured.peers), strict=True):
            build.rows[arm].times[measured.benchmark.name] = _time(measured, series)
    ui.progress("")
    rounds = len(timed[0][1].ours.samples) if timed else 0
    calls = {each.name: count for each, count in reached.items()}
    return Report(linux, definition, machine, calls, builds, rounds)
