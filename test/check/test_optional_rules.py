# SPDX-License-Identifier: GPL-2.0-only
"""Rules that restate today's design do not fail a correct edit."""

import unittest

from commanding import SMALL, CommandTest

TLB = ("--scenario", "tlb/switch")


class OptionalRules(CommandTest):
    def test_a_policy_rule_gives_a_note(self):
        rule = "src/invariants/cid/cid_invariants.c"
        patch = self.diff((rule, "running * 5 / 4,", "running * 0,"))
        found = self.json("check", *SMALL, "--patch", patch, status=0)
        self.assertTrue(any("SETTLED" in note for note in found["notes"]), found["notes"])
        [run] = self.json("check", *SMALL, "--patch", patch, "--strict", status=1)["runs"]
        self.assertEqual(run["invariant"], "SETTLED")

    def test_rules_that_do_not_compile_are_left_out(self):
        rule = "src/invariants/cid/cid_invariants.c"
        patch = self.diff((rule, "if (mc->pcpu_thrs != floor)", "if (mc->old_name != floor)"))
        [note] = self.json("check", *SMALL, "--patch", patch, status=0)["notes"]
        self.assertIn("old_name", note)

    def test_a_mask_that_is_left_lazily_gives_a_note(self):
        leave = "\tif (prev != &init_mm)\n\t\tcpumask_clear_cpu(cpu, mm_cpumask(prev));\n"
        other = "\tif (f->mm && f->mm != mm)\n\t\treturn;\n"
        late = (
            "\tif (f->mm && f->mm != mm) {\n"
            "\t\tcpumask_clear_cpu(smp_processor_id(), mm_cpumask(f->mm));\n\t\treturn;\n\t}\n"
        )
        patch = self.diff(
            ("src/model/common/tlb/switch_mm.c", leave, ""),
            ("src/tlb/flush_tlb_func.c", other, late),
        )
        found = self.json("check", *TLB, "--patch", patch, status=0)
        self.assertTrue(any("MASK-EXACT" in note for note in found["notes"]), found["notes"])

    def test_a_stale_translation_is_found_without_the_rules_on_internals(self):
        rename = ("src/invariants/tlb/removals.c", "flush->gen = gen;", "flush->old_name = gen;")
        bug = ("src/model/common/tlb/shootdown.c", " || loaded == LOADED_MM_SWITCHING", "")
        found = self.json("check", *TLB, "--patch", self.diff(rename, bug), status=1)
        self.assertIn("old_name", found["notes"][0])
        self.assertEqual(found["runs"][0]["invariant"], "NO-STALE-USE")


if __name__ == "__main__":
    unittest.main()
