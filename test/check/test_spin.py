# SPDX-License-Identifier: GPL-2.0-only
"""The real concurrency-ID code under the explorer, against a second model of it under SPIN."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import promela
from searching import GCC, by_name, cid_scenarios, outcomes, search

from schedlab.check import sources
from schedlab.check.builder import build_subsystem
from schedlab.check.explorer import FAIL, Search
from schedlab.layout import PROJECT
from schedlab.patches import Patch

BUG = PROJECT / "sim/check/bugs/cid/task-to-cpu-direct-handover.patch"


@unittest.skipUnless(shutil.which("spin"), "needs spin")
class Spin(unittest.TestCase):
    def spin(self, scenario, *defines):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        verifier = promela.build(folder, Search.of(scenario), defines, ["-DPRINTF"])
        return promela.run(verifier, "-w20")

    def test_both_pass_and_come_to_rest_in_the_same_states(self):
        scenario = cid_scenarios()[promela.SCENARIO]
        report = self.spin(scenario, "OUTCOMES")
        self.assertTrue(report.passed, report.error)
        self.assertGreater(len(report.outcomes), 1000)
        self.assertEqual(outcomes(scenario, reduce=False), report.outcomes)
        self.assertEqual(outcomes(scenario), report.outcomes)

    def test_both_get_stuck_with_a_direct_handover(self):
        with sources.Tree().patched(Patch.read(BUG)) as tree:
            scenario = by_name(build_subsystem(tree, "cid", GCC))[promela.SCENARIO]
        result = search(scenario, ignored=("PURE",))
        self.assertEqual((result.verdict, result.invariant), (FAIL, "PROGRESS"), result.detail)
        self.assertEqual(self.spin(scenario, "DIRECT_HANDOVER").error, "invalid end state")

    def test_the_benchmark_reports_both_tools(self):
        command = [PROJECT / "test/speed/checker.py", "--json", "--rounds", "1"]
        found = json.loads(subprocess.check_output(command))
        self.assertEqual(found["format_version"], 1)
        self.assertEqual(list(found["tools"]), ["explorer", "spin"])
        # A fingerprint, a leeway and two links take 32 bytes.
        self.assertTrue(32 < found["tools"]["explorer"]["bytes_per_state"] <= 100)
        self.assertGreater(found["tools"]["spin"]["states"], 100_000)
