# SPDX-License-Identifier: GPL-2.0-only
"""The figures that follow from the kit's samples, and what others published for them."""

import enum
import fnmatch
from dataclasses import dataclass

from schedlab.documents import Fields

_LARGEST = 2**63


class Sort(enum.Enum):
    TIME = "time"  # less is faster
    RATE = "rate"  # more is faster
    TIMED = "timed"  # depends on the clock, and is neither
    COUNT = "count"  # the only sort that emulation can give


@dataclass(frozen=True)
class Figure:
    experiments: str  # a pattern of their names
    aspect: str  # where an experiment has several figures
    unit: str
    sort: Sort
    top: str  # keys of a sample
    bottom: str | None = None
    scale: float = 1

    def of(self, sample: Fields) -> float | None:
        """None where this kernel does not count it."""
        if not sample.has(self.top):
            return None
        top = sample.number(self.top, 0, _LARGEST)
        bottom = sample.number(self.bottom, 0, _LARGEST) if self.bottom else 1
        return self.scale * top / bottom if bottom else None


_FIGURES = (
    Figure("switch/*", "", "ns", Sort.TIME, "elapsed_ns", "hand_overs"),
    Figure("switch/*", "tail", "ticks", Sort.TIME, "tail_ticks", "timed_switches"),
    Figure("switch/*", "empty", "ticks", Sort.TIMED, "empty_ticks", "timed_switches"),
    Figure("hackbench/*", "", "ms", Sort.TIME, "elapsed_ns", scale=1e-6),
    Figure("timers/*", "writes", "/s", Sort.TIMED, "device_writes", "elapsed_ns", 1e9),
    Figure("timers/*", "writes/switch", "", Sort.COUNT, "device_writes", "switches"),
    Figure("timers/*", "empty", "%", Sort.COUNT, "empty_interrupts", "interrupts", 100),
    Figure("timers/*", "in place", "%", Sort.COUNT, "nr_in_place", "nr_restarts", 100),
    Figure("threads/*", "", "/s", Sort.RATE, "threads", "elapsed_ns", 1e9),
    Figure("pgbench", "", "/s", Sort.RATE, "transactions", "elapsed_ns", 1e9),
    Figure("madvise", "", "ns", Sort.TIME, "elapsed_ns", "calls"),
    Figure("madvise", "IPIs/call", "", Sort.COUNT, "shootdowns", "calls"),
    Figure("wakeups/*", "p99", "us", Sort.TIME, "p99_ns", scale=1e-3),
    Figure("wakeups/*", "max", "us", Sort.TIME, "longest_ns", scale=1e-3),
    Figure("slices/*", "median", "ms", Sort.TIMED, "median_ns", scale=1e-6),
    Figure("slices/*", "max", "ms", Sort.TIMED, "longest_ns", scale=1e-6),
    Figure("run", "", "ms", Sort.TIME, "elapsed_ns", scale=1e-6),
    # An emulator's counters are clocks in disguise.
    *(
        Figure("counters/*", event.replace("_", " "), "k", Sort.TIMED, event, scale=1e-3)
        for event in ("cycles", "instructions", "branch_misses", "cache_misses")
    ),
)

# The published gain of the hrtick is between two settings of one kernel.
HRTICK_ON, HRTICK_OFF = "hackbench/8/hrtick-on", "hackbench/8/hrtick-off"
ON_OVER_OFF = "hackbench/8 on/off"

# By row. They are from other machines, kernels and programs: docs/measuring.md has the conditions.
PUBLISHED = {
    "switch/plain tail": "0 to -27%",
    "switch/ibpb tail": "-34 to -44%",
    ON_OVER_OFF: "0.57 after",
    "timers/hrtick-on writes": "2500 to 100",
    "timers/hrtick-on empty": "25 after",
    "timers/hrtick-on in place": "35 after",
    "threads/8x8": "+35%",
    "threads/32x32": "+30%",
    "pgbench": "+3.1%",
    "madvise": "+1%",
    "wakeups/preempt-full p99": "-91%",
    "slices/hrtick-on max": "5.2 to 3.4",
}


def figures_of(experiment: str) -> dict[str, Figure]:
    """By the name of the row."""
    return {
        f"{experiment} {figure.aspect}".rstrip(): figure
        for figure in _FIGURES
        if fnmatch.fnmatchcase(experiment, figure.experiments)
    }
