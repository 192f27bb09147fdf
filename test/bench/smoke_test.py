# SPDX-License-Identifier: GPL-2.0-only
"""Runs the benchmark program, named by the first argument. Asserts no times."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest

PROGRAM = sys.argv.pop(1)
CPUS = sorted(os.sched_getaffinity(0))
SHORT = ("--quick", "--filter", "hrtick/8$|tlb/flush/page")


def bench(*args, program=PROGRAM, **options):
    return subprocess.run([program, *args], capture_output=True, text=True, check=False, **options)


class Bench(unittest.TestCase):
    def report(self, *args, **options):
        done = bench("--json", *args, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)

    def test_json_has_every_benchmark_of_the_help(self):
        report = self.report("--quick")
        rows = report["comparisons"] + report["skipped"]
        names = list(dict.fromkeys(row["name"] for row in rows))

        self.assertEqual(report["format_version"], 1)
        self.assertLessEqual({"cpu", "cpus", "compiler", "flags"}, set(report["machine"]))
        self.assertEqual(len(report["machine"]["pinned"]), min(len(CPUS), 2))
        self.assertEqual(bool(report["skipped"]), len(CPUS) == 1)
        self.assertEqual(names, bench("--help").stdout.split("Benchmarks:")[1].split())
        for prefix in ("timerqueue/hrtick/", "timerqueue/hold/", "cid/switch/", "tlb/flush/"):
            self.assertTrue(any(name.startswith(prefix) for name in names), prefix)

        for row in report["comparisons"]:
            self.assertIn(row["verdict"], ("faster", "slower", "no measurable difference"))
            for ratio in (row, row["control"]):
                self.assertTrue(0 < ratio["ci_low"] <= ratio["speedup"] <= ratio["ci_high"], row)
            if row["name"].startswith("timerqueue/hrtick/"):
                # A step is a quarter of a gap on average.
                self.assertAlmostEqual(row["in_place_share"], 0.75, delta=0.08)

    def test_flush_is_skipped_on_one_cpu(self):
        confined = self.report(*SHORT, preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:1]))
        for report in (confined, self.report(*SHORT, "--pin", str(CPUS[0]))):
            self.assertEqual(report["machine"]["pinned"], CPUS[:1])
            self.assertEqual({r["name"] for r in report["comparisons"]}, {"timerqueue/hrtick/8"})
            self.assertEqual(
                report["skipped"],
                [{"name": "tlb/flush/page", "reason": "needs two CPUs, and this run has one"}],
            )

    def test_table_says_what_was_compared(self):
        text = " ".join(bench(*SHORT, "--pin", str(CPUS[0])).stdout.split())
        self.assertRegex(text, r"timerqueue/hrtick/8 \w+-6\.12 [\d.]+ [\d.]+ [\d.]+x")
        self.assertIn("tlb/flush/page skipped: needs two CPUs", text)
        self.assertIn("linux-6.12 is schedlab's model of that kernel", text)
        self.assertNotIn("\033", text)

    def test_bad_usage(self):
        for args, message in (
            (["--fast"], "unknown or ambiguous option '--fast'"),
            (["--pin"], "--pin needs a value"),
            (["--pin", ""], "whole number"),
            (["--pin", "4000000000"], "whole number"),
            (["--pin", "99999"], "cannot run on CPU 99999"),
            (["--pin", f"{CPUS[0]},{CPUS[0]}"], "two different ones"),
            (["--filter", "("], "--filter '('"),
            (["--filter", "nothing"], "matches no benchmark"),
            (["cid"], "unexpected argument 'cid'"),
        ):
            with self.subTest(args):
                done = bench(*args)
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(message, done.stderr)

    def test_missing_module_is_named(self):
        with tempfile.TemporaryDirectory() as folder:
            done = bench(*SHORT, program=shutil.copy(PROGRAM, folder))
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn("bench-queue.so", done.stderr)


unittest.main()
