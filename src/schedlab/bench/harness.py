# SPDX-License-Identifier: GPL-2.0-only
"""Having a benchmark program follow a plan, and reading Google Benchmark's JSON from it.

Each call is a new process, so that no luck with addresses lasts for a whole run.
"""

import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from schedlab import host, programs
from schedlab.errors import CommandError
from schedlab.host import Cpu, Host

STACK_OFFSETS = 4096
COUNTERS = ("cycles", "instructions", "branch_misses", "cache_misses")


class Request(NamedTuple):
    """A line of a plan."""

    loop: str
    arm: str
    layout: int
    stack_offset: int
    operations: int


class Sample(NamedTuple):
    """The figures are for one operation."""

    ns: float  # of the thread's CPU time
    wall_ns: float  # or, from a loop that times itself, what it measured
    ticks: float  # from such a loop
    in_place_share: float
    counts: dict[str, float]  # those of COUNTERS that counted all the while
    digest: str
    calls: float = 0  # of a function that was built to count them


@dataclass(frozen=True)
class Results:
    samples: list[Sample]  # one for each request
    no_counters: str | None  # why


class ArmError(CommandError):
    """An arm computed a wrong result, crashed or hung."""

    def __init__(self, request: Request, why: str, hint: str = "") -> None:
        super().__init__(f"{request.loop}, in the arm '{request.arm}': {why}", hint)
        self.request, self.why = request, why


def _text(plan: Sequence[Request]) -> bytes:
    return "".join(" ".join(map(str, request)) + "\n" for request in plan).encode()


def _environment() -> dict[str, str]:
    """Google Benchmark takes each flag's default from a variable, and that of --v from V."""
    return {k: v for k, v in os.environ.items() if not k.startswith("BENCHMARK_") and k != "V"}


def _placement(machine: Host, partner: Cpu | None) -> list[str]:
    if not machine.is_real:
        return []
    pins = ",".join(str(cpu.number) for cpu in (machine.pinned, partner) if cpu)
    return [f"--pin={pins}", f"--pmu={host.pmu_of(machine.pinned.number)}"]


def _sample(request: Request, run: dict[str, Any]) -> Sample:
    if run.get("error_occurred"):
        raise ArmError(request, run["error_message"])
    counts = {name: run[name] for name in COUNTERS if name in run}
    extra = run.get("ticks", 0), run.get("in_place", 0)
    return Sample(
        run["cpu_time"], run["real_time"], *extra, counts, run["label"], run.get("calls", 0)
    )


def _killed(request: Request, number: int, stderr: str) -> BaseException:
    if number == signal.SIGINT:
        return KeyboardInterrupt()
    if number == signal.SIGPROF:
        return ArmError(request, "an arm is in an endless loop")
    why = f"an arm crashed: {signal.strsignal(number)}"
    return ArmError(request, why, f"{stderr}\nTry schedlab check.")


def run(
    program: Path, plan: Sequence[Request], machine: Host, partner: Cpu | None = None
) -> Results:
    command = [str(program), "--plan", "--benchmark_format=json", *_placement(machine, partner)]
    # A pipe would wake this process between any two samples.
    with tempfile.TemporaryFile() as file:
        done = subprocess.run(
            command,
            input=_text(plan),
            stdout=file,
            stderr=subprocess.PIPE,
            env=_environment(),
            check=False,
        )
        file.seek(0)
        output = file.read().decode(errors="replace")
    stderr = programs.tail(done.stderr.decode(errors="replace"))
    if done.returncode < 0:
        finished = min(output.count('"run_name"'), len(plan) - 1)
        raise _killed(plan[finished], -done.returncode, stderr)
    try:
        document = json.loads(output)
    except json.JSONDecodeError:
        raise CommandError("the benchmark program failed", stderr) from None
    samples = [_sample(*pair) for pair in zip(plan, document["benchmarks"], strict=True)]
    return Results(samples, document["context"].get("no_counters"))


def emulate(program: Path, plan: Sequence[Request], emulator: str) -> list[str]:
    """Check each request's work, in a program for another architecture. Returns the digests."""
    try:
        return programs.output([emulator, program], stdin=_text(plan)).decode().split()
    except CommandError as error:
        raise CommandError(f"an arm failed under {emulator}", error.hint) from None
