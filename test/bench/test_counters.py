# SPDX-License-Identifier: GPL-2.0-only
"""The hardware's counters, with soft_counters.c standing in for them."""

import json
import os

from benching import BRIEFLY, BenchTest, bench, run

ONE_ROW = ("--filter", "task-mode/idle")
ENV = os.environ | {
    "LD_PRELOAD": os.environ["SOFT_COUNTERS"],
    "ASAN_OPTIONS": "verify_asan_link_order=0",
}


class Counters(BenchTest):
    def setUp(self):
        (self.row,) = self.report(*ONE_ROW, env=ENV)["comparisons"]
        if "counters" not in self.row:
            self.skipTest("perf_event_open() is not allowed here")

    def test_they_are_per_operation(self):
        row = self.row
        self.assertIsNone(row["counters"]["instructions"])
        # The stand-in counts the very time that was measured, so this says nothing of speed.
        self.assertAlmostEqual(row["counters"]["cycles"] / row["ns"], 1, delta=0.5)
        self.assertAlmostEqual(row["against_counters"]["cycles"] / row["against_ns"], 1, delta=0.5)
        table = bench(*BRIEFLY, *ONE_ROW, env=ENV).stdout
        self.assertRegex(table, r"idle +model-6.12 +[\d.]+ / [\d.]+ +- +- +-")

    def test_they_open_the_pmu_that_is_named(self):
        command = self.programs(*ONE_ROW)["cid"], "--plan", "--benchmark_format=json"
        plan = "cid/switch/task-mode/idle new 0 0 1000\n"
        for pmu, counts in ((10, True), (4, False)):
            done = run(*command, f"--pmu={pmu}", input=plan, env=ENV | {"ONLY_PMU": "10"})
            self.assertEqual("cycles" in json.loads(done.stdout)["benchmarks"][0], counts)
