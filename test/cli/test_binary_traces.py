# SPDX-License-Identifier: GPL-2.0-only
"""trace.dat and perf.data, which another process reads."""

import gzip
import json
import random
import shutil
import subprocess
import sys
import unittest

from scratch import script
from support import ROOT, CommandTest
from trace_dat import TraceDat

SECOND = 10**9
CORPUS = ROOT / "test/fuzz/corpus/trace_dat"


def small_dat(order="<", long=8, buffer=""):
    dat = TraceDat(4, {0x1000: "hrtick", 0x2000: "end"}, order, long)
    mask = (0b1010).to_bytes(long, "little" if order == "<" else "big")
    dat.add("sched_switch", 2, SECOND, 0, (b"swapper/2", 0, 120, 0, b"a\nb prev_pid=1", 7, 120))
    dat.add("hrtimer_start", 2, SECOND + 1, 7, (16, 0x1000, 9 * SECOND, 9 * SECOND), buffer)
    dat.add("sched_process_exec", 2, SECOND + 2, 7, (b"/bin/moss\0", 7, 7))
    dat.add("tlb_flush", 2, SECOND + 3, 7, (4, -1))
    dat.add("ipi_send_cpumask", 2, SECOND + 4, 7, (mask, 0x1004, 0))
    dat.add(
        "sched_switch", 2, 3 * SECOND + 5, 7, (b"moss", 7, 120, 1, b"swapper/2", 0, 120), buffer
    )
    dat.lose(0, 12)
    dat.add("cpu_idle", 0, 2 * SECOND, 0, (1, 0))
    return dat.as_bytes()


class TraceDatFiles(CommandTest):
    def test_each_machine_and_a_named_buffer(self):
        for layout in ("<", 8, ""), ("<", 4, "side"), (">", 8, "side"), (">", 4, ""):
            with self.subTest(layout):
                result = self.sim("-", "--strict", "--verify", stdin=small_dat(*layout))
                found = result["input"]
                self.assertEqual((found["format"], found["cpus"]), ("trace.dat", 4))
                self.assertEqual((found["total_events"], found["lost_events"]), (7, 12))
                self.assertEqual(found["run_ns"], {"7": 2 * SECOND + 5})
                self.assertTrue(any("the traced hrtick" in a for a in result["assumptions"]))

    def test_version_7_agrees_with_version_6(self):
        names = "v6-little-64", "v7-none", "v7-zstd"
        six, *sevens = (self.sim("-", stdin=(CORPUS / name).read_bytes()) for name in names)
        self.assertEqual(six["input"]["events"]["sched_switch"], 14)
        self.assertEqual(sevens, [six, six])

    def test_file_and_packed_pipe_agree_and_leave_nothing(self):
        self.env["TMPDIR"] = str(self.tmp)
        (self.tmp / "-x").write_bytes(small_dat())
        piped = self.sim("-", stdin=gzip.compress(small_dat()))
        piped["input"]["name"] = "-x"
        self.assertEqual(self.sim("--", "-x"), piped)
        self.assertEqual(list(self.tmp.iterdir()), [self.tmp / "-x"])

        self.env["TMPDIR"] = str(self.tmp / "absent")
        self.assert_refused("TMPDIR", "sim", "-", stdin=small_dat())
        self.sim("--", "-x")

    def test_a_cut_file_is_refused(self):
        data = small_dat()
        for kept in 10, 12, 40, 900, len(data) - 4096, len(data) - 1:
            self.assert_refused("cut short or damaged", "sim", "-", stdin=data[:kept])

    def test_damage_gives_a_result_or_an_error(self):
        rng, statuses = random.Random(1), set()
        for _ in range(40):
            data = bytearray(small_dat())
            at = rng.randrange(10, len(data.rstrip(b"\0")))
            data[at : at + 8] = rng.randbytes(8)
            done = subprocess.run([self.program, "sim", "-"], input=data, capture_output=True)
            statuses.add(done.returncode)
            self.assertEqual(done.stderr.startswith(b"schedlab: <stdin>"), done.returncode != 0)
        self.assertEqual(statuses, {0, 2})

    @unittest.skipUnless(all(map(shutil.which, ("mawk", "time", "trace-cmd", "zstd"))), "no tools")
    def test_the_benchmark_runs(self):
        options = "--json", "--megabytes", "1", "--rounds", "1"
        command = [sys.executable, "-B", ROOT / "test/speed/replay.py", *options]
        self.env["SCHEDLAB_PREFIX"] = str(self.program.parents[1])
        found = json.loads(subprocess.check_output(command, env=self.env))
        names = [comparison["name"] for comparison in found["comparisons"]]
        self.assertLessEqual({"text", "processes/400", "kernel log", "dat"}, set(names))


class PerfDataFiles(CommandTest):
    DATA = b"PERFILE2" + bytes(100)
    EVENT = "a 5/7 [001] 1.000000001: sched:sched_switch: a:7 [120] S ==> b:9 [120]"

    def fake_perf(self, body):
        script(self.tmp / "perf", body)
        self.env["PATH"] = f"{self.tmp}:{self.env['PATH']}"

    def test_the_users_perf_gets_the_file(self):
        (self.tmp / "sent").write_bytes(self.DATA)
        self.fake_perf(f'cmp sent "${{2#--input=}}" && echo warning >&2 && echo "{self.EVENT}"')
        found = self.sim("-", stdin=gzip.compress(self.DATA))["input"]
        self.assertEqual((found["format"], found["tasks"]), ("perf.data", 2))

    def test_switch_records_are_asked_for(self):
        self.fake_perf(f'case "$*" in *--show-switch-events*) echo "{self.EVENT}";; esac')
        self.assertEqual(self.sim("-", stdin=self.DATA)["input"]["tasks"], 2)

    def test_a_failure_after_some_events_gives_no_result(self):
        self.fake_perf(f'echo "{self.EVENT}"; echo "incompatible file format" >&2; exit 1')
        self.assert_refused("incompatible file format", "sim", "-", stdin=self.DATA)
        self.fake_perf(f'echo "{self.EVENT}"; kill -SEGV $$')
        self.assert_refused("perf ended with signal 11", "sim", "-", stdin=self.DATA)

    def test_without_perf_the_command_is_given(self):
        self.env["PATH"] = str(self.tmp)
        message = self.assert_refused("perf is not installed", "sim", "-", stdin=self.DATA)
        self.assertIn("perf script --header", message)
