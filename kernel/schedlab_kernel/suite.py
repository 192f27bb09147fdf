# SPDX-License-Identifier: GPL-2.0-only
"""The tests that run in the guest."""

import fnmatch
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from schedlab_support.errors import BadInput

from . import guest
from .kbuild import Build
from .project import Series

_SELFTESTS = "tools/testing/selftests"


@dataclass(frozen=True)
class Program:
    name: str
    sources: tuple[str, ...]  # below the kernel's selftests
    flags: tuple[str, ...] = ()

    def compile(self, build: Build, directory: Path) -> Path:
        sources = [build.tree / _SELFTESTS / source for source in self.sources]
        flags = ["-D_GNU_SOURCE=", *self.flags, "-isystem", f"{build.directory}/usr/include"]
        flags += [f"-I{sources[0].parent}", f"-I{build.tree}/tools/include"]
        return guest.compile_program(build.arch, directory / self.name, sources, flags)


@dataclass(frozen=True)
class Test:
    name: str
    program: Program
    arguments: tuple[str, ...] = ()
    timeout: float = 600
    long: bool = False
    series: str | None = None  # the series that adds it, so that the stock kernel cannot run it
    trace_events: tuple[str, ...] = ()  # that it will switch on


def _rseq(name: str, source: str) -> Program:
    return Program(name, (f"rseq/{source}", "rseq/rseq.c"), ("-DBUILDOPT_RSEQ_PERCPU_MM_CID",))


def _membarrier(kind: str) -> Test:
    name = f"membarrier_test_{kind}"
    return Test(f"membarrier/{kind}", Program(name, (f"membarrier/{name}.c",)))


_PARAM_TEST = _rseq("param_test_mm_cid", "param_test.c")
_PARAM_KINDS = {
    "spinlock": "s",
    "list": "l",
    "buffer": "b",
    "memcpy": "m",
    "increment": "i",
    "membarrier": "r",
}

TESTS = (
    Test(
        "rseq/mm_cid_test",
        _rseq("mm_cid_test", "mm_cid_test.c"),
        ("--hotplug",),
        series="mm-cid",
        trace_events=("sched:sched_mm_cid_mode",),
    ),
    Test("rseq/basic_test", _rseq("basic_test", "basic_test.c")),
    *(
        Test(f"rseq/param_test_mm_cid/{kind}", _PARAM_TEST, ("-T", code, "-r", "1000", "-t", "48"))
        for kind, code in _PARAM_KINDS.items()
    ),
    _membarrier("single_thread"),
    _membarrier("multi_thread"),
    Test(
        "rseq/basic_percpu_ops_mm_cid_test",
        _rseq("basic_percpu_ops_mm_cid_test", "basic_percpu_ops_test.c"),
        timeout=3600,
        long=True,
    ),
)


def select(series: Series, long: bool, patterns: Iterable[str]) -> list[Test]:
    """The quick or all tests for these series; or those, of either tier, that match a pattern."""
    available = [test for test in TESTS if test.series is None or test.series in series]
    wanted: set[Test] = set()
    for pattern in patterns:
        matches = [test for test in available if fnmatch.fnmatchcase(test.name, f"*{pattern}*")]
        if not matches:
            names = "\n".join(test.name for test in available)
            raise BadInput(f"no test matches '{pattern}'", f"These series have:\n{names}")
        wanted.update(matches)
    if wanted:
        return [test for test in available if test in wanted]
    return [test for test in available if long or not test.long]
