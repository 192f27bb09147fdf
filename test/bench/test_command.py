# SPDX-License-Identifier: GPL-2.0-only
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from benching import BRIEFLY, PROGRAM, BenchTest, bench

from schedlab.layout import PROJECT

CPUS = sorted(os.sched_getaffinity(0))
SHORT = ("--filter", "hrtick/8$|tlb/flush/page")
PAIR = "/(same-core|shared-cache|same-package|other-package)$"


class Command(BenchTest):
    def test_json_has_every_benchmark_of_the_help_and_compare_agrees(self):
        report = self.report("--filter", ".")
        rows = report["comparisons"]
        names = dict.fromkeys(re.sub(PAIR, "", row["name"]) for row in rows + report["skipped"])

        self.assertEqual(report["format_version"], 1)
        self.assertLessEqual({"cpu", "compiler", "flags", "mitigations"}, set(report["machine"]))
        self.assertEqual(bool(report["skipped"]), len(CPUS) == 1)
        self.assertEqual(list(names), bench("--help").stdout.split("Benchmarks:")[1].split())
        for row in rows:
            for ratio in (row, row["control"]):
                self.assertTrue(0 < ratio["ci_low"] <= ratio["speedup"] <= ratio["ci_high"], row)
            if row["name"].startswith("timerqueue/hrtick/"):
                # A step is a quarter of a gap on average.
                self.assertAlmostEqual(row["in_place_share"], 0.75, delta=0.08)
            if row["name"].startswith("cid/switch/"):
                met = row["verdict"] == "faster" and row["ci_low"] >= 2
                missed = row["verdict"] == "slower" or row["ci_high"] < 2
                outcome = "met" if met else "missed" if missed else "unclear"
                self.assertEqual(row["target"], {"name": "2x", "speedup": 2, "outcome": outcome})

        compare = [PROJECT / "bench/compare/schedlab-compare", "/dev/stdin", "--json"]
        shown = json.loads(subprocess.check_output(compare, input=json.dumps(report).encode()))
        self.assertEqual([r["verdict"] for r in shown["comparisons"]], [r["verdict"] for r in rows])

    def test_quick_has_a_row_of_each_main_kind(self):
        report = self.report()
        names = [row["name"] for row in report["comparisons"] + report["skipped"]]
        for prefix in ("timerqueue/hrtick/", "timerqueue/hold/", "cid/switch/", "tlb/flush/"):
            self.assertTrue(any(name.startswith(prefix) for name in names), prefix)

    def test_flush_is_skipped_on_one_cpu(self):
        confined = self.report(*SHORT, preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:1]))
        self.assertEqual(confined["machine"]["pinned"], CPUS[:1])
        self.assertEqual({r["name"] for r in confined["comparisons"]}, {"timerqueue/hrtick/8"})
        self.assertEqual(
            confined["skipped"],
            [{"name": "tlb/flush/page", "reason": "needs two CPUs, and this run has one"}],
        )

    def test_table_says_what_was_compared(self):
        text = " ".join(bench(*BRIEFLY, *SHORT, "--pin", str(CPUS[0])).stdout.split())
        self.assertRegex(text, r"timerqueue/hrtick/8 \w+-6\.12 [\d.]+ [\d.]+ [\d.]+x")
        self.assertIn("tlb/flush/page skipped: needs two CPUs", text)
        self.assertIn("linux-6.12 is schedlab's model of that kernel", text)
        self.assertNotIn("\033", text)

    def test_pairs_follow_the_topology(self):
        def on(topology, *args):
            return self.report(*args, env=os.environ | {"HWLOC_SYNTHETIC": topology})

        large, cheap = "package:2 l3:2 core:2 pu:2", ("--filter", "task-mode/idle")
        self.assertEqual(
            on(large, *cheap)["machine"]["pairs"],
            {"same-core": 14, "shared-cache": 13, "same-package": 11, "other-package": 7},
        )
        self.assertEqual(
            on(large, *cheap, "--pin", "0,9")["machine"]["pairs"], {"other-package": 9}
        )
        if len(CPUS) > 1:
            report = on("package:1 core:1 pu:2", "--filter", "flush/mm")
            self.assertEqual({r["name"] for r in report["comparisons"]}, {"tlb/flush/mm/same-core"})
            self.assertIn("A flush has two, on one core", " ".join(report["notes"]))

    def test_counters_are_per_operation(self):
        env = os.environ | {"LD_PRELOAD": os.environ["SOFT_COUNTERS"]}
        (row,) = self.report("--filter", "task-mode/idle", env=env)["comparisons"]
        if "counters" not in row:
            self.skipTest("perf_event_open() is not allowed here")
        self.assertIsNone(row["counters"]["instructions"])
        # The stand-in counts the very time that was measured, so this says nothing of speed.
        self.assertAlmostEqual(row["counters"]["cycles"] / row["ns"], 1, delta=0.5)
        self.assertAlmostEqual(row["against_counters"]["cycles"] / row["against_ns"], 1, delta=0.5)
        table = bench(*BRIEFLY, "--filter", "task-mode/idle", env=env).stdout
        self.assertRegex(table, r"idle +linux-6.12 +[\d.]+ / [\d.]+ +- +- +-")

    def test_bad_usage(self):
        for args, message in (
            (["--fast"], "unknown or ambiguous option '--fast'"),
            (["--pin"], "--pin needs a value"),
            (["--pin", ""], "whole number"),
            (["--pin", "4000000000"], "whole number"),
            (["--pin", "99999"], "cannot run on CPU 99999"),
            (["--pin", f"{CPUS[0]},{CPUS[0]}"], "two different ones"),
            (["--pin", f"{CPUS[0]},1,2"], "two different ones"),
            (["--seconds", "0"], "whole number"),
            (["--filter", "("], "--filter '('"),
            (["--filter", "nothing"], "matches no benchmark"),
            (["cid"], "unexpected argument 'cid'"),
        ):
            with self.subTest(args):
                self.assert_ends(2, message, *args)

    def test_missing_module_is_named(self):
        with tempfile.TemporaryDirectory() as folder:
            alone = Path(shutil.copy(PROGRAM, folder))
            self.assert_ends(2, "/bench-queue", *SHORT, program=alone)
