# SPDX-License-Identifier: GPL-2.0-only
"""The tests that run in the guest."""

import fnmatch
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from schedlab.errors import BadInput
from schedlab.linux.project import FIXES
from schedlab.linux.tree import Linux

from .jobs import Module, OwnProgram, Program, Word, prepared

_HRTICK = ("--hrtick",)
_LONG_TIMEOUT = 3600


@dataclass(frozen=True)
class Need:
    """A file of Linux that a test cannot do without, and a word in it."""

    path: str
    reason: str
    word: str = ""


@dataclass(frozen=True)
class Test:
    name: str
    program: Program | OwnProgram
    arguments: tuple[Word, ...] = ()
    timeout: float = 600
    long: bool = False
    needs: Need | None = None  # beside its own sources
    ours: bool = False  # one of the selftests that a series adds
    optional: bool = False  # it looks at the guest, and may skip as a whole
    # Of stock Linux, which it may hang or crash. It runs with the series `fixes`, or when named.
    shows_bug: bool = False
    is_named: bool = False
    trace_events: tuple[str, ...] = ()  # that it will switch on
    setup: tuple[str, ...] = ()  # options of guest/prepare.c

    @property
    def command(self) -> tuple[Word, ...]:
        return prepared((self.program, *self.arguments), *self.setup)

    @property
    def from_stock(self) -> bool:
        """Only Linux's own tests may be excused by the stock kernel."""
        return not self.ours and isinstance(self.program, Program)

    @property
    def may_skip(self) -> bool:
        return self.from_stock or self.optional

    def obstacle(self, linux: Linux) -> str | None:
        """Why it cannot run on that kernel."""
        if self.shows_bug and not self.is_named and FIXES not in linux.series:
            return f"it can hang a kernel that lacks the series {FIXES}; name it to run it"
        needs = [self.needs] if self.needs else []
        if isinstance(self.program, Program) and not self.shows_bug:
            needs += [Need(path, f"this tree has no {path}") for path in self.program.paths]
        return next((each.reason for each in needs if not linux.has(each.path, each.word)), None)


def _rseq(name: str, source: str) -> Program:
    return Program(name, (f"rseq/{source}", "rseq/rseq.c"), ("-DBUILDOPT_RSEQ_PERCPU_MM_CID",))


def _membarrier(kind: str) -> Test:
    name = f"membarrier_test_{kind}"
    return Test(f"membarrier/{kind}", Program(name, (f"membarrier/{name}.c",)))


def _tlb(name: str, option: str) -> Test:
    return Test(f"tlb/{name}", Program(name, (f"tlb/{name}.c",)), (option,), ours=True)


def _timers_program(name: str, *runs: str) -> Program:
    # valid-adjtimex defines this function, and so does a static C library.
    flags = ("-Dclock_adjtime=own_clock_adjtime",) if name == "valid-adjtimex" else ()
    return Program(name, (f"timers/{name}.c",), flags, tuple(map(_timers_program, runs)))


def _timers(name: str, *arguments: str, runs: tuple[str, ...] = (), long: bool = False) -> Test:
    program = _timers_program(name, *runs)
    timeout = _LONG_TIMEOUT if long else Test.timeout
    return Test(f"timers/{name}", program, arguments, timeout, long, setup=_HRTICK)


def _hrtimer(name: str, needs: Need | None = None) -> Test:
    return Test(f"hrtimer/{name}", OwnProgram(name), needs=needs, setup=_HRTICK)


def _of_fix(name: str, program: Program) -> Test:
    return Test(name, replace(program, of_fix=True), ours=True, shows_bug=True)


_CLOCK_CHECKS = ("inconsistency-check", "nanosleep")
_TIMER_TESTS = (
    Test(
        "kunit/timerqueue_linked",
        OwnProgram("kunit"),
        (Module("lib/timerqueue_linked_kunit.ko"), "timerqueue_linked"),
        needs=Need("lib/timerqueue_linked_kunit.c", "this tree lacks the series hrtick"),
    ),
    _hrtimer(
        "timer_paths",
        Need("kernel/time/timer_list.c", "this kernel does not count its paths", "nr_in_place"),
    ),
    *map(_hrtimer, ("wakeups", "timer_storm", "timer_hotplug", "deadline", "fair_slices")),
    replace(_hrtimer("group_slices"), optional=True),
    _hrtimer("clock_changes"),
    _timers("nanosleep"),
    _timers("threadtest", "-t", "2", "-n", "4"),
    _timers("set-tai"),
    _timers("valid-adjtimex"),
    # Each switch may flip a static key, so the other CPUs stay offline.
    replace(
        _timers("clocksource-switch", "-s", "-t", "1", runs=_CLOCK_CHECKS),
        setup=(*_HRTICK, "--one-cpu"),
    ),
    # These take minutes, or judge latency and precision that emulation may not give.
    Test(
        "hrtimer/slices_between_ticks",
        OwnProgram("fair_slices"),
        ("between-ticks",),
        _LONG_TIMEOUT,
        long=True,
        setup=_HRTICK,
    ),
    *(
        _timers(name, long=True)
        for name in ("inconsistency-check", "posix_timers", "nsleep-lat", "set-timer-lat")
    ),
    *(_timers(name, long=True) for name in ("raw_skew", "adjtick", "freq-step", "leapcrash")),
    _timers("leap-a-day", "-i", "2", long=True),
    _timers("change_skew", runs=(*_CLOCK_CHECKS, "raw_skew"), long=True),
)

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
    # First, since it leaves core scheduling on.
    Test("sched/core_cookies", OwnProgram("core_cookies"), optional=True),
    Test(
        "rseq/mm_cid_test",
        _rseq("mm_cid_test", "mm_cid_test.c"),
        ("--hotplug",),
        ours=True,
        trace_events=("sched:sched_mm_cid_mode",),
    ),
    Test("rseq/basic_test", _rseq("basic_test", "basic_test.c")),
    *(
        # Later versions of it fail if the C library has registered the threads.
        Test(
            f"rseq/param_test_mm_cid/{kind}",
            _PARAM_TEST,
            ("-T", code, "-r", "1000", "-t", "48"),
            setup=("--own-rseq",),
        )
        for kind, code in _PARAM_KINDS.items()
    ),
    _membarrier("single_thread"),
    _membarrier("multi_thread"),
    Test(
        "rseq/basic_percpu_ops_mm_cid_test",
        _rseq("basic_percpu_ops_mm_cid_test", "basic_percpu_ops_test.c"),
        timeout=_LONG_TIMEOUT,
        long=True,
    ),
    Test(
        "smp/scftorture",
        OwnProgram("scftorture"),
        (Module("kernel/torture.ko"), Module("kernel/scftorture.ko"), "1000"),
    ),
    _tlb("stale_tlb_test", "--hotplug"),
    _tlb("preempt_wait_test", "--patch-alone"),
    Test("record", OwnProgram("record_test", library="sim/record"), setup=("--one-cpu",)),
    # Late, since they leave the hrtick on.
    *_TIMER_TESTS,
    # Last, since they may stop the guest.
    replace(_of_fix("timers/clock-step", _timers_program("clock-step")), optional=True),
    _of_fix("rseq/failed_exec_test", _rseq("failed_exec_test", "failed_exec_test.c")),
    Test("cid/failed_exec_revived", OwnProgram("failed_exec"), optional=True, shows_bug=True),
)


def stress(minutes: float) -> Test:
    seconds = math.ceil(minutes * 60)
    program = OwnProgram("stress")
    return Test("stress", program, (str(seconds),), seconds + Test.timeout, setup=_HRTICK)


def select(long: bool, patterns: Iterable[str]) -> list[Test]:
    """The quick or all tests; or those, of either tier, that match a pattern."""
    wanted: set[Test] = set()
    for pattern in patterns:
        matches = [test for test in TESTS if fnmatch.fnmatchcase(test.name, f"*{pattern}*")]
        if not matches:
            names = "\n".join(test.name for test in TESTS)
            raise BadInput(f"no test matches '{pattern}'", f"There are:\n{names}")
        wanted.update(matches)
    if wanted:
        return [replace(test, is_named=True) for test in TESTS if test in wanted]
    return [test for test in TESTS if long or not test.long]
