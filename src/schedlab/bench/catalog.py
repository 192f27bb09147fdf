# SPDX-License-Identifier: GPL-2.0-only
"""The benchmarks, and what the project aims for in each."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from schedlab import layout
from schedlab.errors import BadInput
from schedlab.host import Cpu, Host
from schedlab.stats import Estimate, Verdict

BASELINE, BOOST = "linux-6.12", "boost-intrusive"
# The few that --quick runs, as a value for --filter.
HEADLINES = (
    "^timerqueue/(hrtick|hold)/64$|^hrtimer/restart/hrtick|/same-mm$|"
    "^cid/churn/wave/64$|^tlb/flush/page"
)
# A noisy run finds no difference either, so a tie must rule out a speedup below this.
_TIE_FLOOR = 0.9


@dataclass(frozen=True)
class Family:
    """The benchmarks of one file of bench/loops. They share their arms, and one program."""

    name: str
    note: str  # what a reader must know to judge the figures
    needs_partner: bool = False

    @property
    def source(self) -> Path:
        return Path(f"bench/loops/{self.name}.c")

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
    "only the IDs' share of a switch, a fork or an exit. One thread plays all the CPUs, so no "
    "cache line changes hands. 6.12's periodic scan is left out.",
)
TLB = Family(
    "tlb",
    "the protocol between two threads, with no real IPI and no real invalidation.",
    needs_partner=True,
)
FAMILIES = (TIMERQUEUE, HRTIMER, CID, TLB)


@dataclass(frozen=True)
class Benchmark:
    name: str
    family: Family
    loop: str
    partner: Cpu | None = None

    @property
    def lacks_partner(self) -> bool:
        return self.family.needs_partner and not self.partner


def matching(pattern: str, names: list[str]) -> set[str]:
    """--filter is a POSIX extended expression, which Python's `re` reads differently."""
    command = ["grep", "-E", "-e", pattern]
    done = subprocess.run(
        command, input="\n".join(names), capture_output=True, errors="replace", check=False
    )
    if done.returncode > 1:
        raise BadInput(f"--filter '{pattern}': {done.stderr.removeprefix('grep: ').strip()}")
    return set(done.stdout.splitlines())


def select(pattern: str, machine: Host) -> list[Benchmark]:
    """A loop with a second thread is a benchmark for each distance between the two."""
    offered = []
    for family in FAMILIES:
        partners = machine.partners.items() if family.needs_partner else ()
        for loop in family.loops():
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
        if verdict is Verdict.SLOWER:
            return "missed"
        if self.tie_will_do:
            return "met" if speedup.low >= _TIE_FLOOR else "unclear"
        if speedup.high < self.speedup:
            return "missed"
        return "met" if verdict is Verdict.FASTER and speedup.low >= self.speedup else "unclear"


_NO_SLOWER, _AHEAD, _TWICE = Target("no slower", 1, True), Target("ahead", 1), Target("2x", 2)
# By the start of a benchmark's name, and the peer.
_TARGETS = {
    ("timerqueue/hrtick/", BASELINE): Target("1.5x", 1.5),
    ("timerqueue/hold/", BASELINE): _NO_SLOWER,
    ("timerqueue/hrtick/", BOOST): _AHEAD,
    ("timerqueue/hold/", BOOST): _AHEAD,
    ("timerqueue/trace", BOOST): _AHEAD,
    ("hrtimer/restart/", BASELINE): _TWICE,
    ("cid/switch/", BASELINE): _TWICE,
    ("tlb/flush/", BASELINE): _NO_SLOWER,
}


def target_for(benchmark: str, peer: str) -> Target | None:
    for (prefix, against), target in _TARGETS.items():
        if benchmark.startswith(prefix) and peer == against:
            return target
    return None
