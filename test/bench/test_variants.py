# SPDX-License-Identifier: GPL-2.0-only
import difflib
import tempfile
from pathlib import Path

from benching import BRIEFLY, BenchTest, bench

from schedlab.layout import PROJECT

HOOKS = "src/model/cid/cid_hooks.h"
ONE_ROW = ("--filter", "task-mode/same-mm")


class Variants(BenchTest):
    def patch(self, old, new):
        text = (PROJECT / HOOKS).read_text()
        self.assertIn(old, text)
        versions = text.splitlines(True), text.replace(old, new).splitlines(True)
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "my change.patch"
        path.write_text("".join(difflib.unified_diff(*versions, f"a/{HOOKS}", f"b/{HOOKS}")))
        self.addCleanup(lambda: self.assertEqual((PROJECT / HOOKS).read_text(), text))
        return "--patch", str(path)

    def test_a_patch_is_timed_beside_the_sources_without_it(self):
        (row,) = self.report(*ONE_ROW, *self.patch("/* Only", "/* Just"))["comparisons"]
        self.assertEqual((row["against"], "target" in row), ("unpatched", False))

    def test_a_patch_reaches_the_first_arm(self):
        wrong = self.patch("return mm_cid_number", "return 99 + mm_cid_number")
        self.assert_ends(1, "'patched code': the running task has no valid ID", *ONE_ROW, *wrong)

    def test_a_patch_that_crashes_or_does_not_build(self):
        crash = self.patch("return mm_cid_number", "__builtin_trap(); return mm_cid_number")
        self.assert_ends(1, "an arm crashed", *ONE_ROW, *crash)
        self.assert_ends(2, "cid_hooks.h:", *ONE_ROW, *self.patch("return mm_cid", "retrun mm_cid"))
        self.assert_ends(2, "none.patch: No such file", *ONE_ROW, "--patch", "none.patch")

    def test_against_a_commit(self):
        if not (PROJECT / ".git").exists():
            self.skipTest("not a git checkout")
        # This arm also has sources from outside the project, and a library.
        done = bench(*BRIEFLY, "--filter", "timerqueue/trace", "--against", "HEAD")
        self.assertRegex(done.stdout, r"present code is\ntimerqueue/trace +HEAD ", done.stderr)
        self.assert_ends(2, "there is no commit '--nonsense'", *ONE_ROW, "--against=--nonsense")
