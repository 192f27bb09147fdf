# SPDX-License-Identifier: GPL-2.0-only
"""Choosing a Linux tree and its change, on a toy tree."""

import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from scratch import git

from schedlab import files
from schedlab.errors import BadInput
from schedlab.linux import names, tree
from schedlab.patches import Change, Patch

CORE = "kernel/sched/core.c"
TOY = {
    "Makefile": "VERSION = 9\nPATCHLEVEL = 1\nSUBLEVEL = 0\n",
    ".gitignore": ".config\ngenerated\n",
    CORE: "one\n",
    "kernel/smpboot.h": "/* ghost */ int real;\n",
    "include/linux/sched.h": "sched\n",
}


def content(text):
    return files.Content(text.encode())


def change(before, after):
    return Change(before and content(before), after and content(after))


def diff(path, old, new):
    return Patch("a patch", f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{old}+{new}")


class Toy(unittest.TestCase):
    def setUp(self):
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" with space")))
        self.root = self.top / "linux"
        self.write(TOY)
        self.git("init", "-q")
        self.commit()

    def write(self, texts):
        files.write(self.root, {name: text and content(text) for name, text in texts.items()})

    def git(self, *arguments):
        git(self.root, *arguments)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "change")

    def test_the_change_is_the_uncommitted_edits(self):
        (self.root / "Makefile").touch()
        self.write({CORE: "two\n", "kernel/new.c": "new\n", "include/linux/sched.h": None})
        linux = tree.select(tree=self.root)
        expected = {
            CORE: change("one\n", "two\n"),
            "kernel/new.c": change(None, "new\n"),
            "include/linux/sched.h": change("sched\n", None),
        }
        self.assertEqual(linux.changes, expected)
        with linux.base().mirrored() as base:
            self.assertEqual((base / CORE).read_text(), "one\n")
            self.assertFalse((base / "kernel/new.c").exists())

    def test_against_a_commit_in_a_worktree(self):
        self.write({CORE: "two\n"})
        self.commit()
        self.git("worktree", "add", "-q", "--detach", self.top / "other")
        self.assertEqual(tree.select(tree=self.top / "other").changes, {})
        linux = tree.select(tree=self.top / "other", against="HEAD~")
        self.assertEqual(linux.changes, {CORE: change("one\n", "two\n")})
        with self.assertRaisesRegex(BadInput, "no commit 'nothing'"):
            tree.select(tree=self.root, against="nothing")

    def test_the_environment_of_a_hook_or_a_rebase(self):
        self.write({CORE: "two\n"})
        elsewhere = dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"), str(self.top))
        with mock.patch.dict(os.environ, elsewhere):
            self.assertEqual(tree.select(tree=self.root).changes, {CORE: change("one\n", "two\n")})

    def test_nothing_is_written_and_a_build_in_place_is_hidden(self):
        self.write({".config": "y\n", "include/generated/autoconf.h": "y\n", CORE: "two\n"})

        def snapshot():
            return {path: path.stat().st_ctime_ns for path in self.root.rglob("*")}

        before = snapshot()
        tree.select(tree=self.root)
        linux = tree.select(tree=self.root, patch=diff(CORE, "two\n", "three\n"))
        self.assertEqual(linux.changes, {CORE: change("two\n", "three\n")})
        with linux.mirrored() as mirror:
            self.assertEqual((mirror / CORE).read_text(), "three\n")
            self.assertFalse((mirror / ".config").exists())
            self.assertFalse((mirror / "include/generated").exists())
        self.assertEqual(snapshot(), before)

    def test_a_relative_include_stays_in_the_mirror(self):
        patch = diff("kernel/smpboot.h", TOY["kernel/smpboot.h"], "new\n")
        with tree.select(tree=self.root, patch=patch).mirrored() as mirror:
            self.assertEqual((mirror / "kernel/sched/../smpboot.h").read_text(), "new\n")

    def test_names_are_probed_in_code_alone(self):
        linux = tree.select(tree=self.root)
        (self.top / "names.txt").write_text(
            "real kernel/smpboot.h\nghost kernel/smpboot.h none.h\n"
        )
        self.assertEqual(names.probe(linux, "cid", [self.top]), ["-DHAVE_real=1", "-DHAVE_ghost=0"])
        (self.top / "names.txt").write_text("!ghost kernel/smpboot.h\n")
        with self.assertRaises(BadInput) as refusal:
            names.probe(linux, "cid", [self.top])
        self.assertIn("ghost in kernel/smpboot.h", refusal.exception.hint)

    def test_bad_input(self):
        with self.assertRaisesRegex(BadInput, "not the top of a Linux"):
            tree.select(tree=self.root / "kernel")
        with self.assertRaisesRegex(BadInput, "not a version"):
            tree.select(version="../7.3")
        with self.assertRaisesRegex(BadInput, "no series for Linux 9.1"):
            tree.select(tree=self.root, series="all")


if __name__ == "__main__":
    unittest.main()
