# SPDX-License-Identifier: GPL-2.0-only
"""The rounds of `schedlab bench`.

A round takes one sample of each arm of a benchmark, in random order, so that a change in the
machine's speed reaches them alike. Each round visits every benchmark, so that each one's samples
span the whole run. A sample's code layout and stack offset are drawn at random.
"""

import itertools
import random
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from schedlab import stats, ui
from schedlab.errors import CommandError
from schedlab.host import Host

from . import harness
from .arms import LAYOUTS, Arm
from .catalog import Benchmark
from .harness import Request, Sample

MAX_ROUNDS = 201
SAMPLE_NS, QUICK_SAMPLE_NS, QUICK_SECONDS = 2.5e6, 1e6, 1.3

# Enough for a warm-up of one operation.
_MIN_OPERATIONS = 4
# A probe that takes less than this fraction of a sample is repeated, that much longer.
_PROBE_FACTOR = 16
# Where arms differ a thousandfold, reading the clock would else be much of the quickest's time.
_SHORTEST_SHARE = 1 / 25
_EMULATED_OPERATIONS = 16


@dataclass
class Series:
    """One arm's samples, one from each round."""

    arm: Arm
    layouts: range
    samples: list[Sample] = field(default_factory=list)

    @property
    def times(self) -> list[float]:
        return [sample.ns for sample in self.samples]


class Measurement:
    """One benchmark. The control is our arm once more, in copies of its own."""

    def __init__(self, benchmark: Benchmark, program: Path, arms: Sequence[Arm]) -> None:
        self.benchmark, self.program = benchmark, program
        self.operations = _MIN_OPERATIONS  # in each sample
        self.ours, *self.peers = (Series(arm, range(LAYOUTS)) for arm in arms)
        self.control = Series(arms[0], range(LAYOUTS, 2 * LAYOUTS))
        self.series = [self.ours, self.control, *self.peers]

    def request(self, series: Series) -> Request:
        drawn = random.choice(series.layouts), random.randrange(harness.STACK_OFFSETS)
        return Request(self.benchmark.loop, series.arm.name, *drawn, self.operations)

    def error(self, arm: Arm, why: str, hint: str = "") -> CommandError:
        return CommandError(f"{self.benchmark.name}, in the arm '{arm.title}': {why}", hint)

    def require_agreement(self, digests: Sequence[str]) -> None:
        for series, digest in zip(self.series, digests, strict=True):
            if digest != digests[0]:
                raise self.error(series.arm, "the arms' results differ")


def _by_process(measurements: Sequence[Measurement]) -> Iterator[list[Measurement]]:
    """A family's benchmarks are neighbours, and share a program."""
    runs = itertools.groupby(measurements, lambda each: (each.program, each.benchmark.partner))
    return (list(group) for _, group in runs)


def _sample_together(group: Sequence[Measurement], machine: Host) -> str | None:
    turns = [(m, series) for m in group for series in random.sample(m.series, len(m.series))]
    plan = [each.request(series) for each, series in turns]
    try:
        results = harness.run(group[0].program, plan, machine, group[0].benchmark.partner)
    except harness.ArmError as error:
        each, series = turns[plan.index(error.request)]
        raise each.error(series.arm, error.why, error.hint) from None

    for (each, series), sample in zip(turns, results.samples, strict=True):
        if sample.ns <= 0:
            raise each.error(series.arm, "no time was measured")
        series.samples.append(sample)
    for each in group:
        each.require_agreement([series.samples[-1].digest for series in each.series])
    return results.no_counters


def _round(measurements: Sequence[Measurement], machine: Host) -> str | None:
    """Returns why there are no counters, if there are none."""
    reasons = [_sample_together(group, machine) for group in _by_process(measurements)]
    return reasons[0]


def _calibrate(measurements: Sequence[Measurement], machine: Host, sample_ns: float) -> None:
    """Size the samples so that an arm's takes `sample_ns` on average."""
    pending = measurements
    while pending:
        _round(pending, machine)
        too_short = []
        for each in pending:
            times = [series.samples.pop().ns for series in each.series]
            for_quickest = sample_ns * _SHORTEST_SHARE / min(times)
            wanted, tried = max(sample_ns / statistics.fmean(times), for_quickest), each.operations
            each.operations = max(int(min(wanted, tried * _PROBE_FACTOR)), _MIN_OPERATIONS)
            if wanted > tried * _PROBE_FACTOR or for_quickest > 2 * tried:
                too_short.append(each)
        pending = too_short


def measure(
    measurements: Sequence[Measurement], machine: Host, seconds: float, sample_ns: float
) -> str | None:
    """Fill in the samples. Returns why they have no counters, if they have none."""
    started, no_counters = time.monotonic(), None
    _calibrate(measurements, machine, sample_ns)
    for done in range(MAX_ROUNDS):
        elapsed = time.monotonic() - started
        if done >= stats.MIN_PAIRS and elapsed >= seconds:
            break
        ui.progress(f"{elapsed:.0f} s, round {done + 1}")
        no_counters = _round(measurements, machine)
    ui.progress("")
    return no_counters


def check_under(emulator: str, measurements: Sequence[Measurement]) -> None:
    for each in measurements:
        ui.progress(f"Checking {each.benchmark.name}")
        each.operations = _EMULATED_OPERATIONS
        plan = [each.request(series) for series in each.series]
        each.require_agreement(harness.emulate(each.program, plan, emulator))
    ui.progress("")
