# SPDX-License-Identifier: GPL-2.0-only
"""Large traces: a real one repeated, and a made-up one for any number of CPUs."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from trace_dat import TraceDat, Value

# The seconds of a timestamp, and those of a time in nanoseconds.
_SECONDS = re.compile(rb"(?<= )(\d+)(?=\.\d{6}: )|(?<==)(\d+)(?=\d{9}\b)")

_FUNCTIONS = {0x1000: "hrtick", 0x2000: "hrtimer_wakeup", 0x3000: "end"}
_HRTICK, _SLEEP = 0x1000, 0x2000
_THREADS_PER_CPU = 4
_THREADS_PER_PROCESS = 64
_FIRST_TID = 1000
_SLICE_NS = 3_000_000
_TIMEOUT_NS = 60 * 10**9

_WORDINGS = {
    "sched_switch": "prev_comm=worker prev_pid={1} prev_prio=120 prev_state=S ==> "
    "next_comm=worker next_pid={5} next_prio=120",
    "sched_wakeup": "comm=worker pid={1} prio=120 target_cpu={3:03}",
    "hrtimer_start": "hrtimer={0:016x} function={function} expires={2} softexpires={3} "
    "mode=ABS was_armed=0",
    "hrtimer_cancel": "hrtimer={0:016x}",
    "tlb_flush": "pages:{1} reason:local mm shootdown ({0})",
}

Event = tuple[str, int, int, int, Sequence[Value]]


def write_repeated(text: bytes, path: Path, size: int) -> None:
    """Repeat a trace of under a second, a second later each time, until it has `size` bytes."""
    lines = text.splitlines(keepends=True)
    events = b"".join(line for line in lines if not line.startswith(b"#"))
    seconds = [int(a or b) for a, b in _SECONDS.findall(events)]
    distinct, template = set(seconds), _SECONDS.sub(b"%b", events.replace(b"%", b"%%"))
    with path.open("wb") as file:
        file.writelines(line for line in lines if line.startswith(b"#"))
        later = 0
        while file.tell() < size:
            shifted = {second: b"%d" % (second + later) for second in distinct}
            file.write(template % tuple(map(shifted.__getitem__, seconds)))
            later += 1


def _steps(cpus: int) -> Iterator[Sequence[Event]]:
    """Threads that block with a time-out and wake on any CPU. Each CPU switches every 20 us."""
    choose = random.Random(1).randrange
    tids = range(_FIRST_TID, _FIRST_TID + _THREADS_PER_CPU * cpus)
    running, asleep = list(tids[:cpus]), list(tids[cpus:])
    time = 10**9
    while True:
        for cpu, prev in enumerate(running):
            time += 20_000 // cpus
            index = choose(len(asleep))
            woken = running[cpu] = asleep[index]
            asleep[index] = prev
            timeout, slice_end = time + _TIMEOUT_NS, time + _SLICE_NS
            events: list[tuple[str, Sequence[Value]]] = [
                ("sched_wakeup", (b"worker", woken, 120, cpu)),
                ("hrtimer_cancel", (woken << 16,)),
                ("hrtimer_start", (prev << 16, _SLEEP, timeout, timeout)),
                ("hrtimer_cancel", (cpu + 1,)),
                ("hrtimer_start", (cpu + 1, _HRTICK, slice_end, slice_end)),
                ("sched_switch", (b"worker", prev, 120, 1, b"worker", woken, 120)),
            ]
            if not choose(64):
                events.insert(0, ("tlb_flush", (3, 1)))
            yield [(name, cpu, time, prev, values) for name, values in events]


def _events(cpus: int, count: int) -> Iterator[Event]:
    for step in _steps(cpus):
        yield from step[:count]
        count -= len(step)
        if count <= 0:
            return


def write_text(path: Path, cpus: int, count: int) -> None:
    with path.open("w") as file:
        file.write(f"# tracer: nop\n# entries-in-buffer/entries-written: 0/0   #P:{cpus}\n")
        for name, cpu, time, tid, values in _events(cpus, count):
            function = "hrtick" if _HRTICK in values[1:2] else "hrtimer_wakeup"
            tgid = tid - (tid - _FIRST_TID) % _THREADS_PER_PROCESS
            file.write(
                f"          worker-{tid:<7} ({tgid:7}) [{cpu:03}] d..2. "
                f"{time // 10**9:5}.{time % 10**9 // 1000:06}: {name}: "
                f"{_WORDINGS[name].format(*values, function=function)}\n"
            )


def write_dat(path: Path, cpus: int, count: int) -> None:
    dat = TraceDat(cpus, _FUNCTIONS)
    for event in _events(cpus, count):
        dat.add(*event)
    path.write_bytes(dat.as_bytes())
