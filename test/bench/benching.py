# SPDX-License-Identifier: GPL-2.0-only
"""Running the benchmark program, which CTest names in the environment. No test asserts a time."""

import json
import os
import subprocess
import unittest
from pathlib import Path

PROGRAM = Path(os.environ["SCHEDLAB_BENCH"])
BRIEFLY = ("--quick", "--seconds", "1")


def bench(*args, program=PROGRAM, **options):
    return subprocess.run([program, *args], capture_output=True, text=True, check=False, **options)


class BenchTest(unittest.TestCase):
    def report(self, *args, **options):
        done = bench("--json", *BRIEFLY, *args, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)

    def assert_ends(self, status, message, *args, **options):
        done = bench(*BRIEFLY, *args, **options)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        self.assertIn(message, done.stderr)
