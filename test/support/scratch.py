# SPDX-License-Identifier: GPL-2.0-only
"""A test with a folder of its own, and what tests put in one."""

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
        write(root or self.tmp, contents)


def write(root, contents):
    for name, text in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(os.fsencode(text))


def script(path, body):
    write(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)
    return path


def git(root, *arguments):
    """Whatever the user's configuration says."""
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.check_output(["git", *_AUTHOR, *arguments], cwd=root, env=env)
