#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""From an edit of Linux to a verdict: checking it, beside rebuilding, booting and testing."""

import argparse
import difflib
import re
import resource
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "src"))

from schedlab import documents, programs, tables, ui  # noqa: E402
from schedlab.errors import CommandError  # noqa: E402
from schedlab.linux import releases  # noqa: E402
from schedlab.main import guarded  # noqa: E402
from schedlab.options import new_parser, whole_number  # noqa: E402

EDITED = {
    "cid": ("kernel/sched/core.c", "sched_mm_cid_before_execve"),
    "timer": ("kernel/time/hrtimer.c", "hrtimer_start_range_ns"),
    "tlb": ("arch/x86/mm/tlb.c", "flush_tlb_mm_range"),
}
# Each way's release of Linux, and its command up to the patch.
WAYS = {
    "check-7.3": ("7.3", "check --linux 7.3 --patch"),
    "boot-7.3": ("7.3", "kernel test --linux 7.3 --series none --patch"),
}
METHOD = """\
Each round adds a new statement that does nothing to {function}(), so no cache has the result.
A first round, which prepares the tree or builds the kernel, is not counted. These are medians.
The guest is emulated: its time is a developer's wait, and says nothing about the kernel's speed."""


def _edit(release: str, subsystem: str) -> str:
    path, function = EDITED[subsystem]
    before = (releases.unpacked(release) / path).read_text()
    statement = f'\tasm volatile("" : : "i"({secrets.randbits(30)}));\n'
    head = re.compile(rf"^void {function}\([^{{;]*\{{\n", re.MULTILINE)
    after, count = head.subn(lambda found: found[0] + statement, before)
    if not count:
        raise CommandError(f"{path} of Linux {release} has no {function}()")
    sides = (text.splitlines(keepends=True) for text in (before, after))
    return "".join(difflib.unified_diff(*sides, f"a/{path}", f"b/{path}"))


def _child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _time(way: str, subsystem: str) -> tuple[float, float]:
    """Seconds on the clock, and of CPU time."""
    release, words = WAYS[way]
    with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
        patch = Path(scratch) / "edit.diff"
        patch.write_text(_edit(release, subsystem))
        started, used = time.monotonic(), _child_seconds()
        command = [ROOT / "run", *words.split(), patch]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
    if done.returncode:
        raise CommandError(f"{way} did not pass", programs.tail(done.stdout + done.stderr))
    return time.monotonic() - started, _child_seconds() - used


def _run(arguments: argparse.Namespace) -> int:
    rounds: dict[str, list[tuple[float, float]]] = {way: [] for way in arguments.way or WAYS}
    for number in range(arguments.rounds + 1):
        for way, times in rounds.items():
            ui.progress(f"round {number} of {arguments.rounds}: {way}")
            times.append(_time(way, arguments.subsystem))
    ui.progress("")
    medians = {
        way: {
            "seconds": statistics.median(wall for wall, _ in times[1:]),
            "cpu_seconds": statistics.median(cpu for _, cpu in times[1:]),
        }
        for way, times in rounds.items()
    }
    if arguments.json:
        asked = {"subsystem": arguments.subsystem, "rounds": arguments.rounds}
        documents.print_json({**asked, "ways": medians})
        return 0
    rows = [[way, *(f"{value:.1f}" for value in each.values())] for way, each in medians.items()]
    print(*tables.aligned([["", "seconds", "CPU seconds"], *rows], "lrr"), sep="\n")
    print("\n" + METHOD.format(function=EDITED[arguments.subsystem][1]))
    return 0


def main() -> int:
    parser = new_parser("", __doc__, "  test/speed/edit_to_verdict.py timer --way check-7.3")
    parser.prog = Path(__file__).name
    add = parser.add_argument
    add("subsystem", choices=list(EDITED))
    add("--way", action="append", choices=list(WAYS), help="may be repeated (default: all)")
    add("--rounds", type=whole_number(1, 1000), default=3, metavar="N", help="default: %(default)s")
    return guarded(parser.prog, lambda: _run(parser.parse_args()))


if __name__ == "__main__":
    sys.exit(main())
