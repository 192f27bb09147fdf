# SPDX-License-Identifier: GPL-2.0-only
"""Running the checker's commands as a user does."""

import difflib
import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from schedlab import layout

HERE = Path(__file__).resolve().parent
ROOT = layout.PROJECT
LIVELOCK = ROOT / "sim/check/bugs/cid/zero-threshold-reads-as-task-mode.patch"
SMALL = ("--scenario", "cid/one-cpu")


def install(prefix):
    """A copy of the command, to which the checkout's uncommitted edits are no change."""
    sources = prefix / "share/schedlab"
    for folder in ("src", "sim/check"):
        shutil.copytree(ROOT / folder, sources / folder)
    (prefix / "bin").mkdir()
    return shutil.copy(layout.PROGRAM, prefix / "bin"), sources


class CommandTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        prefix = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.program, cls.sources = install(prefix)

    def setUp(self):
        self.cwd = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" with space")))

    def schedlab(self, *arguments, status):
        done = subprocess.run(
            [self.program, *arguments], cwd=self.cwd, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        return done

    def diff(self, *edits):
        """A patch file. An edit is a path, a text that the file has once, and its replacement."""
        lines = []
        for name, old, new in edits:
            before = (ROOT / name).read_text()
            self.assertEqual(before.count(old), 1, old)
            sides = (text.splitlines(True) for text in (before, before.replace(old, new)))
            lines += difflib.unified_diff(*sides, f"a/{name}", f"b/{name}")
        patch = Path(self.enterContext(tempfile.TemporaryDirectory())) / "change.diff"
        patch.write_text("".join(lines))
        return patch

    def json(self, command, *arguments, status):
        document = json.loads(self.schedlab(command, "--json", *arguments, status=status).stdout)
        self.assertEqual(document["format_version"], 1)
        return document

    def refused(self, *arguments):
        done = self.schedlab(*arguments, status=2)
        self.assertEqual(done.stdout, "")
        return done.stderr
