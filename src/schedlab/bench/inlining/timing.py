# SPDX-License-Identifier: GPL-2.0-only
"""Running a linked program: on which CPU, how its predictor is made cold, and what it prints."""

import os
import platform
import re
import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from schedlab import programs
from schedlab.errors import BadInput, CommandError

from .compilers import Compiler
from .variants import Arm

IBPB, THRASH = "ibpb", "thrash"
TAIL, WHOLE = "tail", "whole"
WARM, COLD = "warm", "cold"

_VULNERABILITIES = Path("/sys/devices/system/cpu/vulnerabilities")
# A round trip has two barriers, and no CPU does one in less than half of this.
_MIN_IBPB_STEP_NS = 100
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


def choose_cpu(wanted: int | None) -> int:
    """The last, as for `schedlab bench`: interrupts favour the first."""
    usable = sorted(os.sched_getaffinity(0))
    if wanted is not None and wanted not in usable:
        hint = f"It may use: {','.join(map(str, usable))}"
        raise BadInput(f"--pin: this process cannot run on CPU {wanted}", hint)
    return usable[-1] if wanted is None else wanted


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


def describe_machine(cpu: int) -> dict[str, object]:
    model = re.search(r"^model name\s*: (.*)$", _read(Path("/proc/cpuinfo")), re.MULTILINE)
    governor = Path(f"/sys/devices/system/cpu/cpu{cpu}/cpufreq/scaling_governor")
    return {
        "cpu": model[1] if model else "unknown CPU",
        "cpus": os.cpu_count(),
        "pinned": [cpu],
        "load_average": os.getloadavg()[0],
        "governor": _read(governor) or None,
        "arch": platform.machine(),
        "kernel": platform.release(),
        "spectre_v2": _read(_VULNERABILITIES / "spectre_v2") or None,
    }


def judge_ibpb(spectre_v2: str, probe: str) -> tuple[bool, str]:
    """Whether a switch to the partner flushes the predictor, and how that is known."""
    if re.search(r"IBPB:? always-on", spectre_v2):
        return True, "the kernel says that IBPB is always on"
    if not re.search(r"IBPB:? conditional", spectre_v2):
        return False, "the kernel offers no IBPB"
    error, plain, isolated = map(int, probe.split()[1:])
    if error:
        return False, f"the kernel refuses IBPB: {os.strerror(error)}"
    step = f"a round trip takes {plain} ns without IBPB and {isolated} ns with it"
    return isolated - plain >= _MIN_IBPB_STEP_NS, step


def choose_cooling(program: Path, cpu: int, wanted: str | None, branches: int) -> Cooling:
    if wanted == THRASH:
        return Cooling(THRASH, branches, "as asked")
    probe = programs.output([program, str(cpu), "probe"]).decode()
    works, evidence = judge_ibpb(_read(_VULNERABILITIES / "spectre_v2"), probe)
    if wanted and not works:
        raise BadInput(f"--cold {IBPB}: {evidence}", f"Use --cold {THRASH}.")
    return Cooling(IBPB if works else THRASH, branches, evidence)


def parse(output: str) -> Times:
    ticks: dict[Series, list[float]] = defaultdict(list)
    *copies, tick = (line.split() for line in output.splitlines())
    for _, path, arm, region, warm, cold in copies:
        for predictor, value in ((WARM, warm), (COLD, cold)):
            ticks[Series(path, Arm(arm), region, predictor)].append(max(float(value), _MIN_TICKS))
    for series, values in list(ticks.items()):
        if series.arm is Arm.CHOICE:
            ticks[series], ticks[series._replace(arm=Arm.SAME)] = values[::2], values[1::2]
    return Times(dict(ticks), float(tick[1]))


def _run(command: list[str]) -> str:
    try:
        return programs.output(command).decode()
    except CommandError as error:
        raise CommandError("the program that it built does not work", error.hint) from None


def measure(program: Path, cpu: int, cooling: Cooling, rounds: int, seed: int) -> Times:
    arguments = (cpu, cooling.method, rounds, seed, cooling.branches)
    return parse(_run([str(program), *map(str, arguments)]))


def emulator(compiler: Compiler) -> str | None:
    """For a cross compiler whose target has a stack switch here."""
    name = f"qemu-{compiler.arch.uname}"
    return name if compiler.arch.name != "arm" and shutil.which(name) else None


def emulate(program: Path, qemu: str, cpu: int) -> None:
    """One round shows that every copy does its work. Its times are the emulator's."""
    _run([qemu, str(program), str(cpu), THRASH, "1", "1", "64"])
