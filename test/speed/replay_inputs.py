# SPDX-License-Identifier: GPL-2.0-only
"""Large traces: a real one repeated, and made-up ones for any number of CPUs, in each format."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from trace_dat import TraceDat, Value

# The seconds of a timestamp, and those of a time in nanoseconds.
_SECONDS = re.compile(rb"(?<= )(\d+)(?=\.\d{6}: )|(?<==)(\d+)(?=\d{9}\b)")

_FUNCTIONS = {0x1000: "hrtick", 0x2000: "hrtimer_wakeup", 0x3000: "end"}
_HRTICK, _SLEEP = 0x1000, 0x2000
_THREADS_PER_CPU = 4
_THREADS_PER_PROCESS = 64
_PROCESSES_PER_CPU = 10
_FIRST_TID = 1000
_SLICE_NS = 3_000_000
_TIMEOUT_NS = 60 * 10**9
_TICK_NS = 4_000_000

_WORDINGS = {
    "sched_switch": "prev_comm=worker prev_pid={1} prev_prio=120 prev_state={state} ==> "
    "next_comm=worker next_pid={5} next_prio=120",
    "sched_wakeup": "comm=worker pid={1} prio=120 target_cpu={3:03}",
    "sched_migrate_task": "comm=worker pid={1} prio=120 orig_cpu={3} dest_cpu={4}",
    "hrtimer_start": "hrtimer={0:016x} function={function} expires={2} softexpires={3} "
    "mode=ABS was_armed=0",
    "hrtimer_cancel": "hrtimer={0:016x}",
    "tlb_flush": "pages:{1} reason:local mm shootdown ({0})",
}
_PLUGIN_WORDINGS = _WORDINGS | {
    "sched_switch": "worker:{1} [120] {state} ==> worker:{5} [120]",
    "sched_wakeup": "worker:{1} [120] CPU:{3:03}",
}

Event = tuple[str, int, int, int, Sequence[Value]]


@dataclass(frozen=True)
class Load:
    steps: Callable[[int], Iterator[Sequence[Event]]]
    threads_per_process: int


@dataclass(frozen=True)
class Form:
    """How a tool prints a trace."""

    line: str
    head: str = ""
    tail: str = ""
    wordings: dict[str, str] = field(default_factory=_WORDINGS.copy)

    @property
    def has_lines(self) -> bool:
        return self.line.endswith("\n")


_HEAD = "# tracer: nop\n# entries-in-buffer/entries-written: 0/0   #P:{cpus}\n"
_LINE = "          worker-{tid:<7} ({tgid:7}) [{cpu:03}] d..2. {s:5}.{us:06}: {name}: {fields}\n"
_RULE = "[   61.204150] ---------------------------------\n"

FORMS = {
    "ftrace": Form(_LINE, _HEAD),
    "trace-cmd report": Form(
        "          worker-{tid:<5} [{cpu:03}] {s:5}.{us:06}: {label:<21} {fields}\n",
        "cpus={cpus}\n",
        wordings=_PLUGIN_WORDINGS,
    ),
    "perf script": Form(
        "          worker {tgid:6}/{tid:<6} [{cpu:03}] {s:5}.{us:06}: {system}:{name}: {fields}\n"
    ),
    "kernel log": Form(
        "[   61.204210]   worker-{tid:<7} {cpu:3}d..2. {s}{us:06}us : {name}: {fields}\n",
        "[   61.204130] Dumping ftrace buffer:\n" + _RULE,
        _RULE,
    ),
    "systrace": Form(
        _LINE, '<html>\n<script class="trace-data">\n' + _HEAD, "</script>\n</html>\n"
    ),
    "Trace Event JSON": Form(
        _LINE.replace("\n", r"\n"), '{{"systemTraceEvents":"' + _HEAD.replace("\n", r"\n"), '"}'
    ),
}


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


def _busy_threads(cpus: int) -> Iterator[Sequence[Event]]:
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


def _quiet_processes(cpus: int) -> Iterator[Sequence[Event]]:
    """Each CPU idles for a tick and then runs a process for one, which mostly ran there last.

    A process runs so seldom that about every other run makes Linux 6.12 scan all its CPUs' slots.
    """
    choose = random.Random(1).randrange
    tids = range(_FIRST_TID, _FIRST_TID + _PROCESSES_PER_CPU * cpus)
    asleep = [list(tids[cpu::cpus]) for cpu in range(cpus)]
    running = [0] * cpus
    time = 10**9
    while True:
        for cpu, prev in enumerate(running):
            time += _TICK_NS // cpus
            events: list[tuple[str, Sequence[Value]]] = []
            woken = 0
            if prev:
                asleep[cpu].append(prev)
            elif asleep[home := cpu if choose(4) else choose(cpus)]:
                woken = asleep[home].pop(choose(len(asleep[home])))
                if home != cpu:
                    events.append(("sched_migrate_task", (b"worker", woken, 120, home, cpu)))
                events.append(("sched_wakeup", (b"worker", woken, 120, cpu)))
            else:
                continue
            running[cpu] = woken
            events.append(("sched_switch", (b"worker", prev, 120, 1, b"worker", woken, 120)))
            yield [(name, cpu, time, prev, values) for name, values in events]


LOADS = {
    "threads": Load(_busy_threads, _THREADS_PER_PROCESS),
    "processes": Load(_quiet_processes, 1),
}


def _events(load: Load, cpus: int, count: int) -> Iterator[Event]:
    for step in load.steps(cpus):
        yield from step[:count]
        count -= len(step)
        if count <= 0:
            return


def write_text(path: Path, form: Form, load: Load, cpus: int, count: int) -> None:
    with path.open("w") as file:
        file.write(form.head.format(cpus=cpus))
        for name, cpu, time, tid, values in _events(load, cpus, count):
            function = "hrtick" if _HRTICK in values[1:2] else "hrtimer_wakeup"
            line = form.line.format(
                tid=tid,
                tgid=tid and tid - (tid - _FIRST_TID) % load.threads_per_process,
                cpu=cpu,
                s=time // 10**9,
                us=time % 10**9 // 1000,
                system=name.partition("_")[0],
                name=name,
                label=f"{name}:",
                fields=form.wordings[name].format(*values, function=function, state="RS"[tid > 0]),
            )
            file.write(line)
        file.write(form.tail)


def write_dat(path: Path, load: Load, cpus: int, count: int) -> None:
    dat = TraceDat(cpus, _FUNCTIONS)
    for event in _events(load, cpus, count):
        dat.add(*event)
    path.write_bytes(dat.as_bytes())
