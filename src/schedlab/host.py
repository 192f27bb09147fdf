# SPDX-License-Identifier: GPL-2.0-only
"""The machine that takes the times: its CPUs, which of them to use, and the state that it is in."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import layout, programs
from .errors import BadInput

HARDWARE, VIRTUAL, EMULATION = "hardware", "virtual machine", "emulation"
# What two CPUs have in common, nearest first.
DISTANCES = ("same-core", "shared-cache", "same-package", "other-package")

_TOPOLOGY = layout.LIBEXEC / "topology"
_CPU_DIR = "sys/devices/system/cpu"


def _read(path: Path) -> str:
    """Most of these files exist only on some machines."""
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


@dataclass(frozen=True)
class Cpu:
    number: int  # the kernel's
    is_usable: bool  # by this process
    shares: tuple[str, ...]  # its core, outermost cache and package
    rank: int  # of its kind: the highest is the fastest
    kind: str  # empty if all cores are alike
    model: str

    @staticmethod
    def parse(line: str) -> "Cpu":
        number, usable, core, cache, package, rank, kind, model = line.split("\t", 7)
        return Cpu(int(number), usable == "1", (core, cache, package), int(rank), kind, model)

    def distance(self, other: "Cpu") -> str:
        alike = [mine == theirs for mine, theirs in zip(self.shares, other.shares, strict=True)]
        return DISTANCES[[*alike, True].index(True)]


@dataclass(frozen=True)
class Conditions:
    platform: str  # HARDWARE also where a hypervisor hides itself
    load: float | None  # the one-minute average
    governor: str | None  # None where the kernel does not set the frequency
    boost: bool
    mitigations: dict[str, str]

    @staticmethod
    def read(cpu: int, root: Path = Path("/")) -> "Conditions":
        cpus, load = root / _CPU_DIR, _read(root / "proc/loadavg").split()
        return Conditions(
            _platform(root),
            float(load[0]) if load else None,
            _read(cpus / f"cpu{cpu}/cpufreq/scaling_governor") or None,
            _read(cpus / "cpufreq/boost") == "1" or _read(cpus / "intel_pstate/no_turbo") == "0",
            {path.name: _read(path) for path in sorted(cpus.glob("vulnerabilities/*"))},
        )

    @property
    def frequency_may_vary(self) -> bool:
        return self.boost or self.governor not in (None, "performance")


def _platform(root: Path) -> str:
    cpuinfo = _read(root / "proc/cpuinfo")
    # qemu-user answers uname() with its own architecture, and leaves this file the kernel's.
    is_foreign = _read(root / "proc/sys/kernel/arch") not in ("", os.uname().machine)
    if is_foreign or "QEMU TCG" in cpuinfo:
        return EMULATION
    is_guest = " hypervisor" in cpuinfo or _read(root / "sys/hypervisor/type")
    return (
        VIRTUAL if is_guest or "QEMU" in _read(root / "sys/class/dmi/id/sys_vendor") else HARDWARE
    )


def cpu_has(feature: str) -> bool:
    return feature in _read(Path("/proc/cpuinfo")).split()


def pmu_of(cpu: int, root: Path = Path("/")) -> int:
    """The perf type of the PMU that counts on `cpu`, or 0 if there is no choice."""
    lists = list(root.glob("sys/bus/event_source/devices/*/cpus"))
    for path in lists if len(lists) > 1 else ():
        spans = (span.partition("-") for span in _read(path).split(",") if span)
        if any(int(first) <= cpu <= int(last or first) for first, _, last in spans):
            return int(_read(path.with_name("type")))
    return 0


@dataclass(frozen=True)
class Host:
    cpus: list[Cpu]
    is_real: bool  # False for a topology from hwloc's environment variables
    pinned: Cpu  # where the timed thread runs
    partners: dict[str, Cpu]  # where a second thread runs, at each distance that there is
    conditions: Conditions

    @staticmethod
    def read(pins: Sequence[int] = ()) -> "Host":
        """`pins` is the value of --pin. Without it, the CPUs are chosen."""
        if not _TOPOLOGY.exists():
            raise BadInput("this build has no benchmarks", "Configure with -DSCHEDLAB_BENCH=ON.")
        origin, *lines = programs.output([_TOPOLOGY]).decode().splitlines()
        cpus = [Cpu.parse(line) for line in lines]
        pinned, *others = _named(cpus, pins) if pins else _by_preference(cpus)
        partners = {pinned.distance(cpu): cpu for cpu in reversed(others)}
        nearest_first = {name: partners[name] for name in DISTANCES if name in partners}
        return Host(cpus, origin == "real", pinned, nearest_first, Conditions.read(pinned.number))

    @property
    def cpu_name(self) -> str:
        return self.pinned.model + (f" ({self.pinned.kind})" if self.pinned.kind else "")

    def warnings(self) -> list[str]:
        conditions, found = self.conditions, []
        if conditions.platform == EMULATION:
            found.append("an emulator ran this. Its times mean nothing.")
        if not self.is_real:
            found.append("hwloc was given another machine's topology, so the CPUs are not these.")
        if conditions.frequency_may_vary:
            found.append(
                f"frequency scaling is on (governor {conditions.governor or 'unknown'}, boost "
                f"{'on' if conditions.boost else 'off'}). It moves the times more than the "
                "ratios. To end it: cpupower frequency-set -g performance, and turn boost off."
            )
        if conditions.load and conditions.load >= len(self.cpus):
            found.append(
                f"more threads than cores. The load average was {conditions.load:.1f} on "
                f"{len(self.cpus)} CPUs."
            )
        return [f"Warning: {text}" for text in found]

    def as_json(self) -> dict[str, object]:
        conditions, system = self.conditions, os.uname()
        pairs = {distance: cpu.number for distance, cpu in self.partners.items()}
        described = {
            "cpu": self.pinned.model,
            "cpu_kind": self.pinned.kind or None,
            "cpus": len(self.cpus),
            "pinned": [self.pinned.number, *pairs.values()],
            "pairs": pairs,
            "arch": system.machine,
            "kernel": system.release,
            "platform": conditions.platform,
            "load_average": conditions.load,
            "governor": conditions.governor,
            "boost": conditions.boost if conditions.governor else None,
            "mitigations": conditions.mitigations,
        }
        return {key: value for key, value in described.items() if value is not None}


def _by_preference(cpus: Sequence[Cpu]) -> list[Cpu]:
    """The fastest kind first. Within a kind the high numbers, since interrupts favour the low."""
    usable = (cpu for cpu in cpus if cpu.is_usable)
    return sorted(usable, key=lambda cpu: (cpu.rank, cpu.number), reverse=True)


def _named(cpus: Sequence[Cpu], pins: Sequence[int]) -> list[Cpu]:
    usable = {cpu.number: cpu for cpu in cpus if cpu.is_usable}
    for number in pins:
        if number not in usable:
            hint = f"It may use: {', '.join(map(str, sorted(usable)))}"
            raise BadInput(f"--pin: this process cannot run on CPU {number}", hint)
    return [usable[number] for number in pins]
