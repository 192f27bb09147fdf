# SPDX-License-Identifier: GPL-2.0-only
"""The benchmarks, and what the project aims for in each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from schedlab import layout
from schedlab.errors import BadInput
from schedlab.host import Cpu, Host
from schedlab.programs import matching
from schedlab.stats import Estimate, Verdict

MODEL, BOOST = "model-6.12", "boost-intrusive"
LINUX_6_12, _LINUX_7_3 = "linux-6.12", "linux-7.3"
# The few that --quick runs, as a value for --filter.
HEADLINES = (
    "^timerqueue/(hrtick|hold)/64$|^hrtimer/restart/hrtick|/same-mm$|"
    "^cid/churn/wave/64$|^tlb/flush/page"
)
# A noisy run finds no difference either, so a tie must rule out a speedup below this.
_TIE_FLOOR = 0.9
# These loops have a second thread.
PAIRED = ("tlb/flush/", "cid/churn/threads/")


@dataclass(frozen=True)
class Family:
    """The benchmarks of one file of loops. They share their arms, and one program."""

    name: str
    note: str  # what a reader must know to judge the figures
    needs_tree: bool = False

    @property
    def source(self) -> Path:
        name = (
            f"src/tree/native/{self.name}/loops" if self.needs_tree else f"bench/loops/{self.name}"
        )
        return Path(f"{name}.c")

    def loops(self) -> list[str]:
        """From the source's table, so that nothing is built only to be listed."""
        text = (layout.PROJECT / self.source).read_text()
        return re.findall(rf'{{ "({self.name}/[^"]+)",', text)


TIMERQUEUE = Family("timerqueue", "the heap is there for scale: hrtimers cannot use one.")
HRTIMER = Family(
    "hrtimer",
    "a counter read is the CPU's own instruction, but a device write is only a store, and an "
    "indirect call has no retpoline.",
)
CID = Family(
    "cid",
    "only the IDs' share of a switch, a fork or an exit. Except in churn/threads, one thread plays "
    "all the CPUs, so no cache line changes hands. 6.12's periodic scan is left out.",
)
TLB = Family(
    "tlb",
    "the protocol between two threads, with no real IPI and no real invalidation.",
)
SCHED = Family(
    "sched",
    "schedule() with a real switch of stacks, but no scheduling class, clock or change of the mm.",
    needs_tree=True,
)
FAMILIES = (TIMERQUEUE, HRTIMER, CID, TLB)
TREE_FAMILIES = (*FAMILIES, SCHED)


@dataclass(frozen=True)
class Benchmark:
    name: str
    family: Family
    loop: str
    partner: Cpu | None = None

    @property
    def lacks_partner(self) -> bool:
        return self.loop.startswith(PAIRED) and not self.partner


def select(pattern: str, machine: Host, families: Sequence[Family]) -> list[Benchmark]:
    """A loop with a second thread is a benchmark for each distance between the two."""
    offered = []
    for family in families:
        for loop in family.loops():
            partners = machine.partners.items() if loop.startswith(PAIRED) else ()
            paired = [Benchmark(f"{loop}/{name}", family, loop, cpu) for name, cpu in partners]
            offered += paired or [Benchmark(loop, family, loop)]
    names = matching(pattern, [name for each in offered for name in (each.name, each.loop)])
    if not names:
        hint = "For their names, run: schedlab bench --help"
        raise BadInput(f"--filter '{pattern}' matches no benchmark", hint)
    return [each for each in offered if each.name in names or each.loop in names]


@dataclass(frozen=True)
class Target:
    """A miss is reported, and is no error."""

    name: str
    speedup: float
    tie_will_do: bool = False

    def outcome(self, speedup: Estimate, verdict: Verdict) -> str:
        if self.speedup < 1:
            reached, ruled_out = speedup.low >= self.speedup, speedup.high < self.speedup
            return "met" if reached else "missed" if ruled_out else "unclear"
        if verdict is Verdict.SLOWER:
            return "missed"
        if self.tie_will_do:
            return "met" if speedup.low >= _TIE_FLOOR else "unclear"
        if speedup.high < self.speedup:
            return "missed"
        return "met" if verdict is Verdict.FASTER and speedup.low >= self.speedup else "unclear"


def _times(speedup: float) -> Target:
    return Target(f"{speedup:g}x", speedup)


_NO_SLOWER = Target("no slower", 1, True)
_OVER_6_12 = {
    "timerqueue/hrtick/.*": _times(1.5),
    "timerqueue/hold/.*|tlb/flush/.*": _NO_SLOWER,
    "hrtimer/restart/.*|cid/switch/.*": _times(2),
    "cid/churn/confined/.*": _times(0.9),
}
# For each peer. The first pattern that fits a benchmark's name counts.
_TARGETS = {
    MODEL: _OVER_6_12,
    LINUX_6_12: _OVER_6_12,
    _LINUX_7_3: {
        "timerqueue/(trace|hrtick/.*|scatter/.*|periodic/1024)": _times(2),
        "timerqueue/hrtick-branch/.*|hrtimer/restart/hrtick": _times(1.5),
        "timerqueue/hold/8": _times(1.4),
        "timerqueue/hold/64": _times(1.8),
        "timerqueue/hold/1024": _times(1.6),
        "timerqueue/hold/65536": _times(1.15),
        "cid/switch/task-mode/idle": _times(1.3),
        "cid/switch/task-mode/.*": _times(1.5),
        "cid/switch/cpu-mode/.*|tlb/flush/.*": _NO_SLOWER,
        "cid/churn/confined/8": _times(3),
        "cid/churn/confined/64": _times(15),
        "cid/churn/confined/4096": _times(500),
        "cid/churn/wave/.*": _times(1.1),
        ".*": _times(0.9),
    },
    BOOST: {"timerqueue/(hrtick/.*|hold/.*|trace)": Target("ahead", 1)},
}


def target_for(benchmark: str, peer: str) -> Target | None:
    targets = _TARGETS.get(peer, {}).items()
    return next((target for names, target in targets if re.fullmatch(names, benchmark)), None)
