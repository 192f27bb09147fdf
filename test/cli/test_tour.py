# SPDX-License-Identifier: GPL-2.0-only
"""The tour, with a script in place of the commands that it calls."""

import json
import shutil

from scratch import script
from support import BUNDLED, CommandTest, copy_command


class Tour(CommandTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.tmp / "a prefix"
        self.program = copy_command(self.prefix).rename(self.prefix / "bin/real")
        self.traces = self.prefix / "share/schedlab/sim/replay/traces"
        shutil.copytree(BUNDLED, self.traces)
        self.bench = self.prefix / "libexec/schedlab/libschedlab-bench.so"
        self.bench.touch()
        self.commands_do('echo "{\\"ran\\": \\"$*\\"}"')

    def commands_do(self, body):
        script(self.prefix / "bin/schedlab", body)

    def test_bare_command_is_the_tour(self):
        text = self.text()
        self.assertEqual(text, self.text("tour"))
        order = ["ran.*check --tour", "prediction", "pipe-counted-time", "pool-affinity"]
        order += ["mmap-storm", "ran.*bench --quick", "Next"]
        self.assertRegex(text, "(?s)" + ".*".join(order))

    def test_json_is_one_object(self):
        result = json.loads(self.text("--json"))
        self.assertEqual(result["format_version"], 1)
        self.assertEqual(result["check"], {"ran": "check --tour --json"})
        self.assertEqual(result["bench"], {"ran": "bench --quick --json"})
        switches = [trace["input"]["events"]["sched_switch"] for trace in result["traces"]]
        self.assertEqual(switches, [4812, 2599, 1118])

    def test_without_bench(self):
        self.bench.unlink()
        self.assertIn("not installed", self.text("tour"))
        self.assertIsNone(json.loads(self.text("tour", "--json"))["bench"])

    def test_a_failed_command_fails_the_tour(self):
        self.commands_do('[ "$1" != bench ]')
        self.run_command("tour", status=1)
        self.commands_do("echo words")
        self.assert_refused("no JSON object", "tour", "--json")

    def test_sigterm_reaches_the_command_that_runs(self):
        self.commands_do("trap 'touch cleaned; exit' TERM; kill $PPID; while :; do sleep 0.1; done")
        self.run_command("tour", status=143)
        self.assertTrue((self.tmp / "cleaned").exists())

    def test_missing_trace(self):
        (self.traces / "mmap-storm.txt.zst").unlink()
        self.assert_refused("mmap-storm.txt.zst", "tour", "--json")

    def test_takes_no_file(self):
        self.assert_refused("schedlab sim FILE", "tour", "trace.txt")
