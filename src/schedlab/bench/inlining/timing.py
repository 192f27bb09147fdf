# SPDX-License-Identifier: GPL-2.0-only
"""The rounds of `schedlab inlining`, and how the predictor is made cold for them."""

import random
import re
import statistics
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from schedlab import stats
from schedlab.bench import harness
from schedlab.bench.harness import Request
from schedlab.errors import BadInput
from schedlab.host import Host

from .variants import EMPTY, SOURCES, Arm

IBPB, THRASH = "ibpb", "thrash"
TAIL, WHOLE = "tail", "whole"
WARM, COLD = "warm", "cold"

# In one visit to a copy. A warm one has four batches.
_OPERATIONS = {WARM: 1024, IBPB: 8, THRASH: 2}
# A round trip has two barriers, and no CPU does one in less than half of this.
_MIN_IBPB_STEP_NS = 100
_PROBE_TURNS, _PROBE_SAMPLES, _PROBE_VISITS = 8, 16, 4
# A counter that never stepped gives zero, which no ratio can take.
_MIN_TICKS = 1e-4


class Series(NamedTuple):
    path: str
    arm: Arm
    region: str
    predictor: str


@dataclass(frozen=True)
class Times:
    ticks: dict[Series, list[float]]  # for an operation, in each layout
    ns_per_tick: float


@dataclass(frozen=True)
class Cooling:
    method: str
    branches: int
    evidence: str

    def as_json(self) -> dict[str, object]:
        branches = {"branches": self.branches} if self.method == THRASH else {}
        return {"method": self.method, "evidence": self.evidence, **branches}


def _round_trip_ns(program: Path, machine: Host) -> tuple[float, float]:
    """The quickest trip to the partner process and back, without the IBPB and with it."""
    plain, isolated = (
        Request(f"round-trip/{name}", "probe", 0, 0, _PROBE_VISITS)
        for name in ("plain", "isolated")
    )
    plan = ([plain] * _PROBE_SAMPLES + [isolated] * _PROBE_SAMPLES) * _PROBE_TURNS
    taken = list(zip(plan, harness.run(program, plan, machine).samples, strict=True))
    without, with_it = (min(s.wall_ns for r, s in taken if r is each) for each in (plain, isolated))
    return without, with_it


def judge_ibpb(program: Path, machine: Host) -> tuple[bool, str]:
    """Whether a switch to the partner flushes the predictor, and how that is known."""
    spectre_v2 = machine.conditions.mitigations.get("spectre_v2", "")
    if re.search(r"IBPB:? always-on", spectre_v2):
        return True, "the kernel says that IBPB is always on"
    if not re.search(r"IBPB:? conditional", spectre_v2):
        return False, "the kernel offers no IBPB"
    try:
        plain, isolated = _round_trip_ns(program, machine)
    except harness.ArmError as error:
        return False, f"the kernel refuses IBPB: {error.why}"
    step = f"a round trip takes {plain:.0f} ns without IBPB and {isolated:.0f} ns with it"
    return isolated - plain >= _MIN_IBPB_STEP_NS, step


def choose_cooling(program: Path, machine: Host, wanted: str | None, branches: int) -> Cooling:
    if wanted == THRASH:
        return Cooling(THRASH, branches, "as asked")
    works, evidence = judge_ibpb(program, machine)
    if wanted and not works:
        raise BadInput(f"--cold {IBPB}: {evidence}", f"Use --cold {THRASH}.")
    return Cooling(IBPB if works else THRASH, branches, evidence)


def _every_series(predictor: str) -> Iterator[Series]:
    for source in SOURCES:
        for region in (WHOLE, TAIL) if source.starts_after else (WHOLE,):
            yield from (
                Series(path, arm, region, predictor) for path in source.paths for arm in Arm
            )
    yield from (Series(EMPTY, Arm.CHOICE, region, predictor) for region in (WHOLE, TAIL))


def _visits(state: str, layouts: int, generator: random.Random) -> list[tuple[Series, Request]]:
    """One to each copy, with the predictor in this `state`. A copy keeps its stack offset."""
    visits = []
    for series in _every_series(WARM if state == WARM else COLD):
        loop = f"{series.path}/{series.region}/{state}"
        arm, first = (Arm.CHOICE, layouts) if series.arm is Arm.SAME else (series.arm, 0)
        for layout in range(first, first + layouts):
            offset = generator.randrange(harness.STACK_OFFSETS)
            visits.append((series, Request(loop, arm, layout, offset, _OPERATIONS[state])))
    return visits


def measure(
    program: Path, machine: Host, method: str, layouts: int, rounds: int, seed: int
) -> Times:
    """A round visits every copy warm, and then every copy cold, each time in random order."""
    generator = random.Random(seed)
    halves = [_visits(state, layouts, generator) for state in (WARM, method)]
    seen: dict[Request, array[float]] = defaultdict(lambda: array("d"))
    tick_lengths = []
    for _ in range(rounds):
        plan = [request for half in halves for _, request in generator.sample(half, len(half))]
        samples = harness.run(program, plan, machine).samples
        for request, sample in zip(plan, samples, strict=True):
            seen[request].append(sample.ticks)
        tick_lengths.append(sum(s.wall_ns for s in samples) / sum(s.ticks for s in samples))

    ticks: dict[Series, list[float]] = {}
    for series, request in (visit for half in halves for visit in half):
        ticks.setdefault(series, []).append(max(stats.trimmed_mean(seen[request]), _MIN_TICKS))
    return Times(ticks, statistics.median(tick_lengths))


def check_under(emulator: str, program: Path, layouts: int) -> None:
    """One visit shows that a copy does its work."""
    visits = _visits(WARM, layouts, random.Random(0))
    harness.emulate(program, [request for _, request in visits], emulator)
