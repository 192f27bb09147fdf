# SPDX-License-Identifier: GPL-2.0-only
"""Linux's own files under the explorer. A version that has not been fetched is skipped."""

import difflib
import unittest

from commanding import CommandTest

from schedlab import files
from schedlab.check import builder
from schedlab.check.linux import build
from schedlab.check.sources import Tree
from schedlab.linux import releases, tree

CORE = "kernel/sched/core.c"
ON_7_3 = ("check", "--linux", "7.3", "--scenario")
JOIN = "\tWARN_ON_ONCE(t->mm_cid.cid != MM_CID_UNSET);\n"
FAILED_EXEC = "failed-exec-returns-without-id"


@unittest.skipUnless(releases.is_fetched("7.3"), "Linux 7.3 has not been fetched")
class Mainline(CommandTest):
    def check(self, scenario, old=None, new=None, *, status):
        if old is None:
            return self.json(*ON_7_3, scenario, status=status)
        before = (releases.unpacked("7.3") / CORE).read_text()
        self.assertEqual(before.count(old), 1, old)
        sides = (text.splitlines(True) for text in (before, before.replace(old, new)))
        patch = self.cwd / "change.diff"
        patch.write_text("".join(difflib.unified_diff(*sides, f"a/{CORE}", f"b/{CORE}")))
        return self.json(*ON_7_3, scenario, "--patch", patch, status=status)

    def test_its_known_bugs_are_named(self):
        found = self.check("cid/cpu-mode", status=0)
        self.assertEqual(found["verdict"], "known")
        self.assertIn({"name": FAILED_EXEC, "invariant": "RANGE"}, found["known"])

    def test_a_known_bug_hides_no_new_one_under_its_rule(self):
        old = "\t\t\tt->mm_cid.cid = mm_get_cid(mm);\n\t\t\t/* Required for execve() */\n"
        new = old.replace("mm_get_cid(mm)", "mm_get_cid(mm) + 2 * (t == current)")
        [run] = self.check("cid/one-cpu", old, new, status=1)["runs"]
        self.assertEqual(run["invariant"], "RANGE")
        self.assertIn(CORE, {row["source"].partition(":")[0] for row in run["story"]})

    def test_what_is_not_modelled_is_named(self):
        for code, name in (
            ("schedule_timeout(1);", "schedule_timeout"),
            ('asm volatile("cli");', "`cli`"),
        ):
            [run] = self.check("cid/holes", JOIN, f"{JOIN}\t{code}\n", status=3)["runs"]
            self.assertIn(name, run["detail"])

    def test_changed_code_that_does_not_run(self):
        new = f"{JOIN}\tif (t->flags & PF_KSWAPD)\n\t\tt->mm_cid.active = 0;\n"
        found = self.check("cid/holes", JOIN, new, status=3)
        self.assertEqual([each["file"] for each in found["unchecked"]], [CORE])


@unittest.skipUnless(releases.is_fetched("6.12"), "Linux 6.12 has not been fetched")
class Overlay(unittest.TestCase):
    def test_the_files_of_all_subsystems_compile(self):
        more = ("kernel/time/hrtimer.c", "arch/x86/mm/tlb.c")
        listing = {"src/tree/cid/linux-files.txt": files.Content("\n".join(more).encode())}
        for version in filter(releases.is_fetched, ("6.12", "7.2", "7.3")):
            with self.subTest(version), Tree().copied(listing) as copy:
                program = build.build(copy, tree.select(version=version), "cid", builder.Compiler())
                self.assertLessEqual({CORE, "kernel/smp.c", *more}, program.files)


if __name__ == "__main__":
    unittest.main()
