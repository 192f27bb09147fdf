# SPDX-License-Identifier: GPL-2.0-only
"""Running `schedlab bench`. No test asserts a time."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from schedlab.layout import PROGRAM

BRIEFLY = ("--quick", "--seconds", "1")


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def bench(*args, **options):
    return run(PROGRAM, "bench", *args, **options)


class BenchTest(unittest.TestCase):
    def scratch(self):
        return Path(self.enterContext(tempfile.TemporaryDirectory()))

    def programs(self, *args):
        """By name."""
        saved = self.report("--programs", self.scratch() / "my programs", *args)["programs"]
        return {path.name: path for path in map(Path, saved)}

    def report(self, *args, **options):
        done = bench("--json", *BRIEFLY, *args, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)

    def assert_ends(self, status, message, *args, **options):
        done = bench(*BRIEFLY, *args, **options)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        self.assertIn(message, done.stderr)
