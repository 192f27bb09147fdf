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
from pathlib import Path

sys.path.extend(str(Path(__file__).resolve().parents[2] / name) for name in ("src", "test/support"))

import replay_inputs

from schedlab import documents, layout, programs, stats, tables, ui
from schedlab.errors import CommandError
from schedlab.main import guarded
from schedlab.options import new_parser, whole_number

REAL_TRACE = layout.TRACES / "pipe-counted-time.txt.zst"

DAT_CPUS = 48
DAT_EVENTS_PER_MB = 3000
SCALING_EVENTS_PER_MB = 1000

METHOD = """\
A ratio is the first program's time over the second's: the median of {rounds} rounds in which they
took turns, with a 95% interval from six rounds on. CPU time includes child processes. The text is
a capture from QEMU, repeated. The other inputs are made up: threads that sleep with a time-out
and wake on any CPU, four to a CPU and 64 to a process. All are in the page cache."""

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


def _comparisons(folder: Path, megabytes: int) -> Iterator[Comparison]:
    """Writes each comparison's inputs just before it."""
    whole, tenth, dat = folder / "whole.txt", folder / "tenth.txt", folder / "trace.dat"
    real = programs.output(["zstd", "-dc", REAL_TRACE])
    replay_inputs.write_repeated(real, tenth, megabytes * 10**5)
    replay_inputs.write_repeated(real, whole, 10 * tenth.stat().st_size - len(real) // 2)
    size = f"{whole.stat().st_size / 10**6:,.0f} MB of text"
    yield Comparison("text", f"{size} / mawk", _sim(whole), ["mawk", "{n+=NF}", whole], 3)
    yield Comparison("length", f"{size} / a tenth", _sim(whole), _sim(tenth), 12)

    events = megabytes * DAT_EVENTS_PER_MB
    replay_inputs.write_dat(dat, DAT_CPUS, events)
    title = f"trace.dat of {events:,} events / trace-cmd report"
    yield Comparison("dat", title, _sim(dat), ["trace-cmd", "report", "-i", dat], 1)

    events, fewer = megabytes * SCALING_EVENTS_PER_MB, None
    for cpus in 4, 40, 400, 4000:
        path = folder / f"{cpus}-cpus.txt"
        replay_inputs.write_text(path, cpus, events)
        if fewer:
            title = f"{events:,} events on {cpus:,} CPUs / on {cpus // 10}"
            yield Comparison(f"cpus/{cpus}", title, _sim(path), _sim(fewer), 12)
        fewer = path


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
    ui.progress("writing inputs")
    with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
        folder = Path(scratch)
        measured = [
            _measure(c, arguments.rounds) for c in _comparisons(folder, arguments.megabytes)
        ]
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
    print(f"\nPeak memory: {whole:.1f} MiB for the text, and {tenth:.1f} MiB for a tenth of it.\n")
    print(METHOD.format(rounds=arguments.rounds))
    return 0


def main() -> int:
    parser = new_parser(
        "",
        "Time `schedlab sim` beside mawk and trace-cmd, and against itself on ten times the\n"
        "input and the CPUs. The inputs take about twice --megabytes in TMPDIR.",
        "  test/speed/replay.py --megabytes 100 --json",
    )
    parser.prog = Path(__file__).name
    parser.add_argument(
        "--megabytes",
        type=whole_number(1, 100_000),
        default=1000,
        metavar="N",
        help="the size of the text; the other inputs scale with it (default: %(default)s)",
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
