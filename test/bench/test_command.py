# SPDX-License-Identifier: GPL-2.0-only
import json
import os
import re
import subprocess

from benching import BRIEFLY, BenchTest, bench
from comparing import STORED_RESULT

from schedlab.layout import PROGRAM

CPUS = sorted(os.sched_getaffinity(0))
SHORT = ("--filter", "queue/hrtick/8$|tlb/flush/page")
PAIR = "/(same-core|shared-cache|same-package|other-package)$"


def compare(report, *before):
    command = [PROGRAM, "compare", *before, "/dev/stdin", "--json"]
    return json.loads(subprocess.check_output(command, input=json.dumps(report).encode()))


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
                # The restarted timer keeps the slot.
                self.assertGreater(row["in_place_share"], 0.95)
            if row["name"].startswith("cid/switch/"):
                met = row["verdict"] == "faster" and row["ci_low"] >= 2
                missed = row["verdict"] == "slower" or row["ci_high"] < 2
                outcome = "met" if met else "missed" if missed else "unclear"
                self.assertEqual(row["target"], {"name": "2x", "speedup": 2, "outcome": outcome})

        shown = compare(report)
        self.assertEqual([r["verdict"] for r in shown["comparisons"]], [r["verdict"] for r in rows])

    def test_quick_has_a_row_of_each_main_kind(self):
        report = self.report()
        names = [row["name"] for row in report["comparisons"] + report["skipped"]]
        for prefix in ("timerqueue/hrtick/", "timerqueue/hold/", "cid/switch/", "tlb/flush/"):
            self.assertTrue(any(name.startswith(prefix) for name in names), prefix)

    def test_a_new_result_has_the_keys_of_a_stored_one_and_compares_with_it(self):
        report, stored = self.report(), json.loads(STORED_RESULT.read_text())
        for old, new in (
            (stored, report),
            (stored["machine"], report["machine"]),
            (stored["comparisons"][0], report["comparisons"][0]),
        ):
            self.assertLessEqual(set(old), set(new))
        self.assertEqual(report["machine"]["flags"], stored["machine"]["flags"])

        rows = compare(report, "--force", STORED_RESULT)["comparisons"]
        found = {(row["name"], row["against"]): row["a"]["speedup"] for row in rows}
        here = {(row["name"], row["against"]) for row in report["comparisons"]}
        # That version had Linux's own queue, and gave the kernel's name to its models too.
        saved = {
            (row["name"], row["against"].replace("linux", "model")): row["speedup"]
            for row in stored["comparisons"]
            if not (row["name"].startswith("timerqueue/") and row["against"] == "linux-6.12")
        }
        self.assertEqual(found, {key: saved[key] for key in saved.keys() & here})
        self.assertGreaterEqual(len(found), 8)

    def test_google_benchmarks_variables_change_nothing(self):
        stray = self.scratch() / "stray.json"
        variables = {
            "BENCHMARK_MIN_WARMUP_TIME": "0.2",
            "BENCHMARK_REPETITIONS": "3",
            "BENCHMARK_FILTER": "nothing",
            "BENCHMARK_LIST_TESTS": "true",
            "BENCHMARK_TIME_UNIT": "s",
            "BENCHMARK_ENABLE_RANDOM_INTERLEAVING": "true",
            "BENCHMARK_OUT": str(stray),
            "V": "yes",
        }
        (row,) = self.report("--filter", "task-mode/idle", env=os.environ | variables)[
            "comparisons"
        ]
        self.assertGreater(row["operations"], 100)
        self.assertFalse(stray.exists())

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
        self.assertRegex(text, r"timerqueue/hrtick/8 model-6\.12 [\d.]+ [\d.]+ [\d.]+x")
        self.assertIn("tlb/flush/page skipped: needs two CPUs", text)
        self.assertIn("model-6.12 is schedlab's model of that kernel", text)
        self.assertNotIn("\033", text)

    def test_a_flush_runs_at_each_distance_that_the_topology_has(self):
        if len(CPUS) < 2:
            self.skipTest("needs two CPUs")
        for topology, distances in (
            ("package:2 core:1 pu:2", ["same-core", "other-package"]),
            ("package:1 core:1 pu:2", ["same-core"]),
        ):
            env = os.environ | {"HWLOC_SYNTHETIC": topology}
            report = self.report("--filter", "flush/mm", env=env)
            names = dict.fromkeys(row["name"] for row in report["comparisons"])
            self.assertEqual(list(names), [f"tlb/flush/mm/{each}" for each in distances])
            self.assertIn("another machine's topology", " ".join(report["notes"]))
        self.assertIn("A flush has two, on one core", " ".join(report["notes"]))

    def test_bad_usage(self):
        for args, message in (
            (["--fast"], "--fast"),
            (["--pin"], "--pin"),
            (["--pin", ""], "whole number"),
            (["--pin", "4000000000"], "whole number"),
            (["--pin", "99999"], "cannot run on CPU 99999"),
            (["--pin", f"{CPUS[0]},{CPUS[0]}"], "two different ones"),
            (["--pin", f"{CPUS[0]},1,2"], "two different ones"),
            (["--seconds", "0"], "whole number"),
            (["--filter", "("], "--filter '('"),
            (["--filter", "nothing"], "matches no benchmark"),
            (["cid"], "cid"),
            (["--series", "all"], "--series needs --tree or --linux"),
            (["--cc", "no-such-cc"], "cannot find no-such-cc"),
        ):
            with self.subTest(args):
                self.assert_ends(2, message, *args)
