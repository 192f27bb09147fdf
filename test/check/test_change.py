# SPDX-License-Identifier: GPL-2.0-only
"""A pass covers the change: what was not compiled, or did not run, makes a check incomplete."""

import shutil
import unittest

from commanding import ROOT, SMALL, CommandTest, install
from scratch import git

from schedlab.check.coverage.probes import DROPPED, NO_BRANCH, NO_FILE, NO_PROBE, NOT_RUN

CID = "src/cid/mm_cid.c"
TLB = "src/tlb/flush_tlb_func.c"
PUT = "\tclear_bit(cid, mm_cidmask(mm));\n"
RARE = "\tif (nr_cpu_ids > 64)\n\t\treturn;\n"
ARM64 = "aarch64-linux-gnu-gcc"


def line_of(text, name=CID):
    return (ROOT / name).read_text().partition(text)[0].count("\n") + 1


def in_put(code):
    return CID, PUT, code + PUT


def new_file(name, text):
    lines = text.splitlines(keepends=True)
    return f"--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{len(lines)} @@\n+{'+'.join(lines)}"


class ChangeTest(CommandTest):
    def unchecked(self, *options, status=3):
        document = self.json("check", *options, status=status)
        self.assertEqual(document["verdict"], {0: "pass", 1: "fail", 3: "incomplete"}[status])
        return [(each["file"], each["line"], each["reason"]) for each in document["unchecked"]]


class Patches(ChangeTest):
    def test_code_that_ran_passes_and_the_rest_does_not_count(self):
        patch = self.diff(
            in_put("\tif (WARN_ON_ONCE(cid > 64))\n\t\treturn;\n\tword = cid;\n"),
            ("src/env/fork.c", "// SPDX", "#define UNUSED 1\n// SPDX"),
            (TLB, "/* Already covered. ", "\t\t/* Done. "),
        )
        extra = new_file("docs/new.md", "Text.\n") + new_file("test/new.c", "int a;\n")
        patch.write_text(patch.read_text() + extra)
        self.assertEqual(self.unchecked(*SMALL, "--patch", patch, status=0), [])

    def test_the_code_sees_the_kernels_configuration(self):
        for code in (
            "#ifdef CONFIG_SMP\n\treturn;\n#endif\n",
            "#ifdef __KERNEL__\n\treturn;\n#endif\n",
            "\tif (IS_ENABLED(CONFIG_SCHED_MM_CID))\n\t\treturn;\n",
        ):
            self.unchecked(*SMALL, "--patch", self.diff(in_put(code)), status=1)

    def test_linuxs_assertions(self):
        holding = '\tBUILD_BUG_ON(sizeof(cid) != 4);\n\tWARN_ON(cid > 64);\n\tWARN(!mm, "none");\n'
        self.unchecked(*SMALL, "--patch", self.diff(in_put(holding)), status=0)
        self.unchecked(*SMALL, "--patch", self.diff(in_put("\tBUG_ON(cid < 64);\n")), status=1)

    def test_each_reason(self):
        code = (
            f"{RARE}\tword = cid;\n"
            "\tif (IS_ENABLED(CONFIG_PREEMPT_RT))\n\t\treturn;\n"
            "#ifdef CONFIG_NUMA\n\treturn;\n#endif\n"
        )
        patch = self.diff(in_put(code), (TLB, "size >> shift", "size"))
        at = line_of(PUT)
        self.assertEqual(
            self.unchecked(*SMALL, "--patch", patch),
            [
                (CID, at + 1, NOT_RUN),
                (CID, at + 4, DROPPED),
                (CID, at + 6, NO_BRANCH),
                (TLB, line_of("size >> shift", TLB), NO_FILE),
            ],
        )
        text = self.schedlab("check", *SMALL, "--patch", patch, status=3).stdout
        self.assertIn(f"unchecked: {CID}:{at + 1}: {NOT_RUN}\n", text)
        self.assertIn("incomplete: no rule was found broken, but not all changed code ran", text)

    def assert_same_with(self, *options):
        found = self.unchecked(*SMALL, *options, "--patch", self.diff(in_put(RARE)))
        self.assertEqual(found, [(CID, line_of(PUT) + 1, NOT_RUN)])

    def test_without_optimisation(self):
        self.assert_same_with("--O0")

    @unittest.skipUnless(shutil.which("clang"), "needs clang")
    def test_with_clang(self):
        self.assert_same_with("--cc", "clang")

    @unittest.skipUnless(all(map(shutil.which, (ARM64, "qemu-aarch64"))), f"needs {ARM64}")
    def test_on_arm64(self):
        self.assert_same_with("--cc", ARM64)

    def test_code_that_no_check_builds(self):
        names = ("kernel/patches/new/1.patch", "src/api/new.c", "src/model/linux-6.12/cid/new.c")
        patch = self.cwd / "new.diff"
        patch.write_text("".join(new_file(name, "int a;\n") for name in names))
        found = self.unchecked(*SMALL, "--patch", patch)
        self.assertEqual(found, [(name, 1, NO_FILE) for name in names])

    def test_a_scenario_or_a_shard_answers_only_for_what_it_ran(self):
        patch = self.diff((CID, "mc->work_used = true;", "mc->work_used = 1;"))
        both = ("--scenario=cid/deferred-preempted", "--scenario=cid/round-trip", "--patch", patch)
        self.assertEqual(self.unchecked(*both, status=0), [])
        missed = [(CID, line_of("mc->work_used = true;"), NOT_RUN)]
        self.assertEqual(self.unchecked(*both, "--shard", "1/2"), missed)

    def test_a_failure_outranks_it_and_replays_without_probes(self):
        patch = self.diff(in_put("\tif (cid == 0)\n\t\treturn;\n"), (TLB, "size >> shift", "size"))
        found = self.unchecked(*SMALL, "--patch", patch, "--save", "c.json", status=1)
        self.assertEqual([reason for _, _, reason in found], [NO_FILE])
        done = self.schedlab("check", "--replay", "c.json", status=1)
        self.assertNotIn("sources have changed", done.stderr)

    def test_code_that_builds_only_without_probes(self):
        patch = self.diff(in_put("\tint sizes[NR_CPUS ? 1 : 2] = { 0 };\n"))
        found = self.unchecked(*SMALL, "--patch", patch)
        self.assertEqual(found, [(CID, line_of(PUT), NO_PROBE)])


class Checkout(ChangeTest):
    def setUp(self):
        super().setUp()
        (self.cwd / "prefix").mkdir()
        self.program, self.sources = install(self.cwd / "prefix")
        self.git("init")
        self.commit()

    def git(self, *arguments):
        git(self.sources, *arguments)

    def commit(self):
        self.git("add", "src")
        self.git("commit", "-m", "test")

    def edit(self, name, old, new):
        path = self.sources / name
        path.write_text(path.read_text().replace(old, new))

    def test_edits_count_until_they_are_committed(self):
        self.edit(*in_put(RARE))
        (self.sources / "src/cid/a new.c").write_text("int rare(void)\n{\n\treturn 1;\n}\n")
        (self.sources / "src/cid/mm_cid.c.orig").write_text("litter")
        missed = [("src/cid/a new.c", 1, NOT_RUN), (CID, line_of(PUT) + 1, NOT_RUN)]
        self.assertEqual(self.unchecked(*SMALL), missed)
        self.git("add", "src")
        self.assertEqual(self.unchecked(*SMALL), missed)
        patch = self.diff((CID, "running / 4", "(running >> 2)"))
        self.assertEqual(self.unchecked(*SMALL, "--patch", patch), missed)
        self.commit()
        self.assertEqual(self.unchecked(*SMALL, status=0), [])

    def test_a_renamed_file_is_no_new_code(self):
        self.git("mv", CID, "src/cid/renamed.c")
        self.assertEqual(self.unchecked(*SMALL, status=0), [])

    def test_no_stale_object_hides_an_edit_to_a_new_header(self):
        tune = self.sources / "src/cid/tune"
        tune.mkdir()
        self.edit(CID, '#include "mm_cid.h"', '#include "mm_cid.h"\n#include "tune/a.h"')
        self.edit(CID, "clear_bit(cid,", "clear_bit(PICK(cid),")
        for name, text, status in (
            ("a.h", "#define PICK(c) (c)\n", 0),
            ("b.h", "#define PICK(c) (c)\n", 3),
            ("a.h", '#include "b.h"\n', 0),
            ("b.h", "#define PICK(c) ((c) + 1)\n", 1),
        ):
            (tune / name).write_text(text)
            self.unchecked(*SMALL, status=status)
