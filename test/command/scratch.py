# SPDX-License-Identifier: GPL-2.0-only
"""A test with a folder of its own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

_AUTHOR = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")


class ScratchTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.tmp = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def write(self, contents, root=None):
        for name, text in contents.items():
            path = (root or self.tmp) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(os.fsencode(text))


def git(root, *arguments):
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.check_output(["git", *_AUTHOR, *arguments], cwd=root, env=env)
