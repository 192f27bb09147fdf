# SPDX-License-Identifier: GPL-2.0-only
"""What `record` refuses. None of this traces the machine: `kernel test` has a guest do that."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import copy_command

NOBODY = 65534


class Refusals(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.directory.chmod(0o777)
        # The checkout may be closed to other users.
        self.program = copy_command(Path(self.enterContext(tempfile.TemporaryDirectory())))

    def refuses(self, arguments, words):
        unprivileged = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        done = subprocess.run(
            [self.program, "record", *arguments],
            cwd=self.directory,
            capture_output=True,
            text=True,
            check=False,
            **(unprivileged if os.geteuid() == 0 else {}),
        )
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertRegex(done.stderr, words)
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_bad_usage(self):
        self.refuses([], "needs a command")
        self.refuses(["--buffer", "0", "--", "true"], "--buffer")
        self.refuses(["--frequency", "--", "true"], "--frequency")
        self.refuses(["--json", "-o", "-", "--", "true"], "both want standard output")
        self.refuses(["-o", "missing/trace.txt", "--", "true"], "missing/trace.txt")

    @unittest.skipIf(
        os.geteuid() and os.access("/sys/kernel/tracing/instances", os.W_OK), "this user may trace"
    )
    def test_without_permission_the_command_is_not_run(self):
        self.refuses(["--", "touch", "ran"], "cannot .*\n(.|\n)*--qemu")
