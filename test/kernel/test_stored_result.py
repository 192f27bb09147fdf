# SPDX-License-Identifier: GPL-2.0-only
"""A result of `kernel measure` that an earlier release saved opens whole.

stored/measure-1.json is from `kernel measure --quick --samples 2` at commit 0aac82a, without root.
Only the boot's ID and the suffix of the kernel's release were taken out.
"""

import json
import statistics
import subprocess
import unittest
from pathlib import Path

from schedlab import layout

STORED = Path(__file__).with_name("stored") / "measure-1.json"
SAVED = json.loads(STORED.read_text())


def with_status(status):
    return [each for each in SAVED["tests"] + SAVED["experiments"] if each["status"] == status]


class FormatOne(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        command = [layout.PROGRAM, "compare", "--json", STORED]
        cls.shown = json.loads(subprocess.check_output(command))
        cls.rows = {row["name"]: row for row in cls.shown["comparisons"]}

    def test_every_sample_of_every_experiment_is_read(self):
        measured = {each["name"]: 2 for each in with_status("pass") if "samples" in each}
        self.assertEqual(len(measured), 10)
        self.assertEqual({n.split()[0]: row["samples"] for n, row in self.rows.items()}, measured)

    def test_a_figure_follows_from_its_samples(self):
        [samples] = [each["samples"] for each in SAVED["experiments"] if each["name"] == "madvise"]
        usual = statistics.median(each["elapsed_ns"] / each["calls"] for each in samples)
        self.assertAlmostEqual(self.rows["madvise"]["value"], usual)

    def test_the_conditions_and_every_skip_are_told(self):
        machine, kernel = self.shown["conditions"]
        self.assertEqual(machine, "AMD EPYC, 2 CPUs, virtual machine, quick runs")
        self.assertEqual(kernel, "Linux 7.3.0, series unknown, 1 boot")
        for skipped in with_status("skip"):
            told = [note for note in self.shown["notes"] if skipped["name"] in note]
            self.assertIn(skipped["reason"], " ".join(told))
        self.assertIn("1 test passed.", self.shown["notes"])
