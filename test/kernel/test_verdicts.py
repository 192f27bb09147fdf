# SPDX-License-Identifier: GPL-2.0-only
"""Telling a pass from a failed test, a warning, a panic and a hang."""

import contextlib
import functools
import io
import signal
import struct
import sys
import tempfile
import unittest
from pathlib import Path

from schedlab import main
from schedlab.errors import CommandError
from schedlab.kernel import guest, kbuild, matrix, outcome, qemu, results
from schedlab.kernel.outcome import Status
from schedlab.kernel.results import Result

NEXT = "[ 1.0] schedlab: next job\n"


def report(kind, payload):
    return struct.pack("<cI", kind, len(payload)) + payload


BOOTED, CLEAN = report(b"B", b"6.12.5 8"), report(b"D", b"0\n")
PASSED, FAILED, SKIPPED = (report(b"X", bytes([code])) for code in (0, 1, 4))


class Guest(unittest.TestCase):
    def run_fake_qemu(self, reports, console, then="", timeouts=(60, 60, 60)):
        script = f"open('console.log', 'w').write({console!r}); "
        script += f"open('reports', 'wb').write({reports!r}); {then}"
        with tempfile.TemporaryDirectory() as directory:
            command = [sys.executable, "-c", script]
            return outcome.judge(qemu.run(command, Path(directory), timeouts, qemu.ignore))

    def statuses(self, *arguments, **options):
        return " ".join(each.status for each in self.run_fake_qemu(*arguments, **options))

    def test_exit_codes(self):
        self.assertEqual(
            self.statuses(BOOTED + FAILED + SKIPPED + CLEAN, NEXT * 2), "pass fail skip"
        )

    def test_a_warning_belongs_to_the_job_that_was_running(self):
        for line in (
            "WARNING: CPU: 1 PID: 7 at kernel/sched/core.c:1",
            "BUG: KASAN: slab-use-after-free in f",
            "BUG: sleeping function called from invalid context",
            "rcu: INFO: rcu_preempt self-detected stall on CPU",
        ):
            with self.subTest(line):
                found = self.run_fake_qemu(BOOTED + PASSED * 2 + CLEAN, f"{NEXT}{line}\n{NEXT}")
                self.assertEqual([each.status for each in found], ["pass", "warning", "pass"])
                self.assertEqual(found[1].console, line)

    def test_a_warning_during_the_boot(self):
        statuses = self.statuses(BOOTED + PASSED * 2 + CLEAN, "WARNING: early\n" + NEXT * 2)
        self.assertEqual(statuses, "warning pass pass")

    def test_taint_shows_a_warning_that_the_console_lost(self):
        statuses = self.statuses(BOOTED + PASSED * 2 + report(b"D", b"512\n"), NEXT * 2)
        self.assertEqual(statuses, "pass pass warning")

    def test_panic(self):
        self.assertEqual(self.statuses(BOOTED, NEXT + "Kernel panic\n"), "pass panic not-run")
        self.assertEqual(self.statuses(b"", "Kernel panic\n"), "panic not-run not-run")

    def test_a_silent_reset_is_no_pass(self):
        self.assertEqual(self.statuses(BOOTED + PASSED * 2, NEXT * 2), "pass pass panic")

    def test_hang(self):
        wait = "import signal; signal.pause()"
        found = self.run_fake_qemu(BOOTED, NEXT + "last words\n", wait, (60, 0.1, 60))
        self.assertEqual([each.status for each in found], ["pass", "hang", "not-run"])
        self.assertTrue(found[1].console.endswith("last words"))

    def test_a_failure_of_qemu_is_not_the_kernels(self):
        with self.assertRaises(CommandError) as caught:
            self.run_fake_qemu(b"", "", "raise SystemExit('no such machine')")
        self.assertEqual(caught.exception.hint, "no such machine")

    def test_sigterm_ends_qemu(self):
        directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(signal.signal, signal.SIGTERM, signal.SIG_DFL)
        script = "echo $$ >pid; cat booted >reports; exec sleep 600"
        (directory / "booted").write_bytes(BOOTED)

        def boot():
            qemu.run(["sh", "-c", script], directory, [600, 600], lambda *_: terminate())

        terminate = functools.partial(signal.raise_signal, signal.SIGTERM)
        with contextlib.redirect_stderr(io.StringIO()):
            self.assertEqual(main.guarded("kernel", boot), 128 + signal.SIGTERM)
        self.assertFalse(Path("/proc", (directory / "pid").read_text().strip()).exists())

    def test_reports_may_arrive_in_pieces(self):
        received, found = bytearray(), []
        for byte in report(b"O", b"\0\xffX") + PASSED:
            received.append(byte)
            found += guest.take_reports(received)
        self.assertEqual(found, [(guest.Report.STDOUT, b"\0\xffX"), (guest.Report.EXIT, b"\0")])


def failure(output, exit_code=1):
    return Result("t", Status.FAIL, exit_code, output)


class Results(unittest.TestCase):
    def test_cases_overrule_an_exit_code_of_zero(self):
        for output, status in ((b"ok 1 a\nnot ok 2 b\n", "fail"), (b"ok 1 # SKIP a\n", "skip")):
            stage = outcome.Stage(bytearray(output), exit_code=0)
            self.assertEqual(Result.of("t", outcome.Outcome(Status.PASS, stage)).status, status)

    def test_a_failure_that_stock_shares_is_neither_pass_nor_regression(self):
        result = failure("ok 1 a\nnot ok 2 b\n").against(failure("not ok 1 a\nnot ok 2 b\n"))
        self.assertEqual(result.status, Status.FAIL_ON_STOCK_TOO)
        self.assertTrue(results.passed([result]))
        self.assertIn(
            "not ok 1 t # XFAIL fails on the stock kernel or the base too", results.ktap([result])
        )

    def test_a_different_failure_is_a_regression(self):
        stock = failure("ok 1 a\nnot ok 2 b\n")
        for patched, other in (
            (failure("not ok 1 a\nnot ok 2 b\n"), stock),
            (failure("ok 1 a\n"), stock),
            (failure(stock.output, exit_code=139), stock),
            (failure(""), Result("t", Status.PASS, 0)),
        ):
            with self.subTest(patched):
                self.assertFalse(results.passed([patched.against(other)]))

    def test_a_required_test_may_not_skip_and_says_why_it_did(self):
        result = Result("t", Status.SKIP, 4, "1..0 # SKIP no tracepoint\n").required()
        self.assertEqual(result.status, Status.FAIL)
        self.assertIn("no tracepoint", results.ktap([result]))

    def test_ktap_shows_the_paths_of_a_test_that_passed(self):
        found = [Result("a", Status.PASS, 0, "# chatter\n# ran: clock_read=inlined\n")]
        self.assertIn("1..1\n# ran: clock_read=inlined\nok 1 a\n", results.ktap(found))

    def test_ktap(self):
        found = [
            Result("a", Status.PASS, 0, "TAP version 13\n1..2\nok 1 x\nok 2 # SKIP y\n"),
            Result("b", Status.HANG, None, "said\n", "logged"),
        ]
        self.assertEqual(
            results.ktap(found),
            "KTAP version 1\n1..2\n  KTAP version 1\n  1..2\n  ok 1 x\n  ok 2 # SKIP y\nok 1 a\n"
            "# said\n# logged\nnot ok 2 b # TIMEOUT hang\n"
            "# 1 pass, 1 hang; 1 cases inside them skipped",
        )


class Builds(unittest.TestCase):
    def test_settings_that_kconfig_dropped(self):
        wanted = (
            "CONFIG_A=y\nCONFIG_B=y\n# CONFIG_B is not set\nCONFIG_C=8\n# CONFIG_D is not set\n"
        )
        self.assertEqual(
            kbuild.unmet(wanted, "CONFIG_C=8\nCONFIG_D=y\n"), ["CONFIG_A=y", "CONFIG_D=n"]
        )

    def test_a_moved_warning_is_not_new_but_one_in_a_second_place_is(self):
        stock = "../a.c:1:2: warning: old\n../a.c:5:2: warning: twice\n"
        patched = "../a.c:9:2: warning: old\n" * 2
        patched += "../a.c:7: warning: twice\n../a.c:8: warning: twice\n"
        self.assertEqual(matrix.new_warnings(patched, stock), ["a.c: twice"])
