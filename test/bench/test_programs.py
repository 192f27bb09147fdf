# SPDX-License-Identifier: GPL-2.0-only
"""The benchmark programs, run directly as Google Benchmark programs."""

import json
import os

from benching import BenchTest, bench, run

from schedlab.bench.catalog import PAIRED

ROW = "cid/switch/task-mode/idle"


class Programs(BenchTest):
    def test_only_what_the_filter_needs_is_built(self):
        self.assertEqual(list(self.programs("--filter", "idle|clock-read")), ["hrtimer", "cid"])

    def test_they_list_every_benchmark_of_the_help(self):
        programs = self.programs("--filter", ".").values()
        names = [n for each in programs for n in run(each, "--benchmark_list_tests").stdout.split()]
        loops = bench("--help").stdout.split("Benchmarks:")[1].split()
        self.assertCountEqual({name.partition("/arm:")[0] for name in names}, loops)
        self.assertLess({f"{ROW}/arm:new", f"{ROW}/arm:model-6.12"}, set(names))

    def test_they_take_its_flags_and_write_its_json(self):
        flags = "filter=task-mode/idle", "repetitions=12", "format=json", "min_time=0.001"
        flags += "min_warmup_time=0.001", "enable_random_interleaving=true"
        done = run(self.programs("--filter", ROW)["cid"], *(f"--benchmark_{f}" for f in flags))
        self.assertEqual(done.returncode, 0, done.stderr)
        report = json.loads(done.stdout)
        self.assertIn("num_cpus", report["context"])
        for arm in "new", "model-6.12":
            runs = [each for each in report["benchmarks"] if each["run_name"] == f"{ROW}/arm:{arm}"]
            samples = [each for each in runs if each["run_type"] == "iteration"]
            self.assertEqual(len(samples), 12)
            self.assertGreater(len({each["layout"] for each in samples}), 1)
            self.assertIn("median", [each.get("aggregate_name") for each in runs])

    def test_a_copy_can_be_set_up_again_and_again(self):
        """Its result must not depend on what it did before."""
        for family, program in self.programs("--filter", ".").items():
            names = run(program, "--benchmark_list_tests").stdout.split()
            if len(os.sched_getaffinity(0)) < 2:
                names = [name for name in names if not name.startswith(PAIRED)]
            if not names:
                continue
            plan = "".join(f"{name.replace('/arm:', ' ')} 0 0 4\n" for name in names)
            done = run(program, "--plan", "--benchmark_format=json", input=plan * 2)
            digests = [each["label"] for each in json.loads(done.stdout)["benchmarks"]]
            self.assertEqual(digests[: len(names)], digests[len(names) :], family)

    def test_bad_input_is_refused(self):
        program = self.programs("--filter", ROW)["cid"]
        for argument, plan, message in (
            ("--benchmark_nonsense", "", "--benchmark_nonsense"),
            ("--pin=one", "", "not a whole number"),
            ("--pin=99999", "", "cannot run on CPU 99999"),
            ("--plan", f"{ROW} new 0 0", "a line of a plan is"),
            ("--plan", f"{ROW} new 0 0 -1", "a line of a plan is"),
            ("--plan", f"{ROW} new 99 0 1", "in layout 99"),
        ):
            with self.subTest(message):
                done = run(program, argument, input=plan)
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(message, done.stderr)
