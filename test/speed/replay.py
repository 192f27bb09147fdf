#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The speed of `schedlab sim` on large traces, as ratios."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

sys.path.extend(str(Path(__file__).resolve().parents[2] / name) for name in ("src", "test/support"))

import replay_inputs
from replay_inputs import FORMS, LOADS

from schedlab import documents, layout, programs, stats, tables, ui
from schedlab.errors import CommandError
from schedlab.main import guarded
from schedlab.options import new_parser, whole_number

REAL_TRACE = layout.TRACES / "pipe-counted-time.txt.zst"

MANY_CPUS = 48
EVENTS_PER_MB = 2000

# A load, the form that it is written in, and the numbers of CPUs.
SIZES = (
    ("threads", "ftrace", (4, MANY_CPUS, 400, 4000)),
    ("processes", "trace-cmd report", (4, MANY_CPUS, 400)),
)

MAWK = ("mawk", "{n+=NF}")
MAWK_GOAL = 2

METHOD = """\
A ratio is the first program's time over the second's: the median of {rounds} rounds in which they
took turns, with a 95% interval from six rounds on. CPU time includes child processes. The capture
is from QEMU, repeated. The other inputs are made up, and have {events:,} events. Threads sleep with
a time-out and wake on any CPU, four to a CPU and 64 to a process. Processes, ten to a CPU, run for
a tick now and then. For JSON, zstd and trace.dat, mawk reads the same events as ftrace's text.
All are in the page cache."""

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Comparison:
    name: str
    title: str
    ours: Command
    theirs: Command
    goal: float


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float


def _spawn(command: Command) -> Cost:
    discard = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    started = time.perf_counter()
    pid = os.posix_spawnp(command[0], tuple(command), os.environ, file_actions=discard)
    _, status, usage = os.wait4(pid, 0)
    if status:
        raise CommandError(f"{command[0]} failed", " ".join(map(str, command)))
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime)


def _sim(path: Path) -> Command:
    return [layout.PROGRAM, "sim", "--strict", "--json", path]


def _peak_bytes(path: Path) -> int:
    """A child's peak starts at its parent's size, so the parent has to be a small one."""
    report = path.with_suffix(".peak")
    _spawn(["time", "--format=%M", f"--output={report}", *_sim(path)])
    return 1024 * int(report.read_text())


def _beside_mawk(name: str, title: str, path: Path, text: Path | None = None) -> Comparison:
    return Comparison(name, f"{title} / mawk", _sim(path), [*MAWK, text or path], MAWK_GOAL)


def _captures(folder: Path, megabytes: int) -> Iterator[Comparison]:
    whole, tenth = folder / "whole.txt", folder / "tenth.txt"
    real = programs.output(["zstd", "-dc", REAL_TRACE])
    replay_inputs.write_repeated(real, tenth, megabytes * 10**5)
    replay_inputs.write_repeated(real, whole, 10 * tenth.stat().st_size - len(real) // 2)
    size = f"a capture of {whole.stat().st_size / 10**6:,.0f} MB"
    yield _beside_mawk("text", size, whole)
    yield Comparison("length", f"{size} / a tenth", _sim(whole), _sim(tenth), 12)


def _sizes(folder: Path, events: int) -> Iterator[Comparison]:
    path = folder / "load.txt"
    for load, form, cpu_counts in SIZES:
        for cpus in cpu_counts:
            replay_inputs.write_text(path, FORMS[form], LOADS[load], cpus, events)
            yield _beside_mawk(f"{load}/{cpus}", f"{load} on {cpus:,} CPUs, {form}", path)


def _formats(folder: Path, events: int) -> Iterator[Comparison]:
    load, title = LOADS["threads"], f"threads on {MANY_CPUS} CPUs"
    text, path = folder / "load.txt", folder / "other"
    replay_inputs.write_text(text, FORMS["ftrace"], load, MANY_CPUS, events)
    for name, form in FORMS.items():
        if name != "ftrace":
            replay_inputs.write_text(path, form, load, MANY_CPUS, events)
            yield _beside_mawk(name, f"{title}, {name}", path, None if form.has_lines else text)

    path.write_bytes(programs.output(["zstd", "-c", text]))
    yield _beside_mawk("zstd", f"{title}, ftrace in zstd", path, text)

    replay_inputs.write_dat(path, load, MANY_CPUS, events)
    title = f"{title}, trace.dat"
    yield _beside_mawk("trace.dat", title, path, text)
    report = ["trace-cmd", "report", "-i", str(path)]
    yield Comparison("dat", f"{title} / trace-cmd report", _sim(path), report, 1)


def _measure(comparison: Comparison, rounds: int) -> tuple[dict[str, object], list[str]]:
    """Returns the result as JSON and as a row of the table."""
    ours, theirs = [], []
    for number in range(rounds):
        ui.progress(f"{comparison.title}: round {number + 1} of {rounds}")
        ours.append(_spawn(comparison.ours))
        theirs.append(_spawn(comparison.theirs))
    ui.progress("writing inputs")

    found: dict[str, object] = {
        "name": comparison.name,
        "title": comparison.title,
        "goal": comparison.goal,
    }
    row = [comparison.title]
    for clock in "wall", "cpu":
        pairs = [(getattr(a, clock), getattr(b, clock)) for a, b in zip(ours, theirs, strict=True)]
        ratio = stats.median([a / b for a, b in pairs])
        seconds = statistics.median(a for a, _ in pairs)
        interval = {key: end for key, end in ratio.as_json().items() if key.startswith("ci_")}
        found[clock] = {"ratio": ratio.median, **interval, "seconds": seconds}
        row += [f"{ratio.median:.2f}", ratio.interval()]
    return found, [*row, f"{seconds:.2f}", f"{comparison.goal:g}"]


def _run(arguments: argparse.Namespace) -> int:
    programs.require({name: name for name in ("mawk", "time", "trace-cmd", "zstd")})
    events = arguments.megabytes * EVENTS_PER_MB
    ui.progress("writing inputs")
    with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
        folder = Path(scratch)
        # Each input is written just before its comparison, over the one before it.
        planned = chain(
            _captures(folder, arguments.megabytes), _sizes(folder, events), _formats(folder, events)
        )
        measured = [_measure(comparison, arguments.rounds) for comparison in planned]
        peaks = {name: _peak_bytes(folder / f"{name}.txt") for name in ("tenth", "whole")}
    ui.progress("")

    if arguments.json:
        comparisons = [found for found, _ in measured]
        documents.print_json(
            {"rounds": arguments.rounds, "comparisons": comparisons, "peak_bytes": peaks}
        )
        return 0
    heading = ["", "wall", "interval", "CPU", "interval", "CPU s", "at most"]
    print("\n".join(tables.aligned([heading, *(row for _, row in measured)], "lrrrrrr")))
    tenth, whole = (peak / 2**20 for peak in peaks.values())
    print(
        f"\nPeak memory: {whole:.1f} MiB for the capture, and {tenth:.1f} MiB for a tenth of it.\n"
    )
    print(METHOD.format(rounds=arguments.rounds, events=events))
    return 0


def main() -> int:
    parser = new_parser(
        "",
        "Time `schedlab sim` beside mawk and trace-cmd, in each format and on 4 to 4,000\n"
        "CPUs. The inputs take about twice --megabytes in TMPDIR.",
        "  test/speed/replay.py --megabytes 100 --json",
    )
    parser.prog = Path(__file__).name
    parser.add_argument(
        "--megabytes",
        type=whole_number(1, 100_000),
        default=1000,
        metavar="N",
        help="the size of the capture; the other inputs scale with it (default: %(default)s)",
    )
    parser.add_argument(
        "--rounds",
        type=whole_number(1, 1000),
        default=stats.MIN_PAIRS,
        metavar="N",
        help="runs of each program (default: %(default)s)",
    )
    return guarded(parser.prog, lambda: _run(parser.parse_args()))


if __name__ == "__main__":
    sys.exit(main())
