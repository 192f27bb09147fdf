# SPDX-License-Identifier: GPL-2.0-only
import difflib

from benching import BRIEFLY, BenchTest, bench
from stopping import COMPILING, TIMING, assert_sigterm_leaves_nothing

from schedlab.layout import PROJECT

HOOKS = "src/model/cid/cid_hooks.h"
ONE_ROW = ("--filter", "task-mode/same-mm")


class Variants(BenchTest):
    def patch(self, old, new, name=HOOKS):
        text = (PROJECT / name).read_text()
        self.assertIn(old, text)
        versions = text.splitlines(True), text.replace(old, new).splitlines(True)
        path = self.scratch() / "my change.patch"
        path.write_text("".join(difflib.unified_diff(*versions, f"a/{name}", f"b/{name}")))
        self.addCleanup(lambda: self.assertEqual((PROJECT / name).read_text(), text))
        return "--patch", str(path)

    def test_a_patch_is_timed_beside_the_sources_without_it(self):
        (row,) = self.report(*ONE_ROW, *self.patch("/* Only", "/* Just"))["comparisons"]
        self.assertEqual((row["against"], "target" in row), ("unpatched", False))

    def test_a_patch_reaches_the_first_arm(self):
        wrong = self.patch("return mm_cid_number", "return 99 + mm_cid_number")
        self.assert_ends(1, "'patched code': the running task has no valid ID", *ONE_ROW, *wrong)

    def test_the_arms_results_are_compared(self):
        other = self.patch("(current == ours[0]);", "(current != ours[0]);", "bench/loops/cid.c")
        self.assert_ends(1, "'unpatched': the arms' results differ", *ONE_ROW, *other)

    def test_a_patch_of_other_code_gets_a_warning(self):
        patch = self.patch("// SPDX", "// Not SPDX", "src/tlb/flush_tlb_func.c")
        self.assertIn(
            "the two arms have the same sources", bench(*BRIEFLY, *ONE_ROW, *patch).stderr
        )

    def test_sigterm_leaves_nothing(self):
        endless = self.patch("return mm_cid_number", "for (;;); return mm_cid_number")
        for stage in COMPILING, TIMING:
            with self.subTest(stage):
                assert_sigterm_leaves_nothing(self, stage, "bench", *ONE_ROW, *endless)

    def test_a_patch_that_crashes_or_does_not_build(self):
        crash = self.patch("return mm_cid_number", "__builtin_trap(); return mm_cid_number")
        self.assert_ends(1, "'patched code': an arm crashed", *ONE_ROW, *crash)
        self.assert_ends(2, "cid_hooks.h:", *ONE_ROW, *self.patch("return mm_cid", "retrun mm_cid"))
        self.assert_ends(2, "none.patch: No such file", *ONE_ROW, "--patch", "none.patch")

    def test_against_a_commit(self):
        if not (PROJECT / ".git").exists():
            self.skipTest("not a git checkout")
        done = bench(*BRIEFLY, "--filter", "timerqueue/trace", "--against", "HEAD")
        self.assertRegex(done.stdout, r"present code is\ntimerqueue/trace +HEAD ", done.stderr)
        self.assert_ends(2, "there is no commit '--nonsense'", *ONE_ROW, "--against=--nonsense")
