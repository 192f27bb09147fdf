# SPDX-License-Identifier: GPL-2.0-only
"""Rules that restate today's design do not fail a correct edit."""

import re
import unittest

from commanding import ROOT, SMALL, CommandTest

CODE = "src/cid/mm_cid.c"
TYPES = "src/cid/linux/mm_cid_types.h"
EVALUATE = "\tWARN_ON_ONCE(cid_in_transit(mc->mode));\n"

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


class CorrectEdits(CommandTest):
    def passes(self, *edits, scenario="cid/one-cpu"):
        patch = self.diff(*edits)
        return self.json("check", "--scenario", scenario, "--patch", patch, status=0)

    def test_a_renamed_field(self):
        texts = {name: (ROOT / name).read_text() for name in (CODE, TYPES)}
        renamed = re.compile(r"\b(nr_possible|pcpu_thrs)\b")
        edits = [(name, text, renamed.sub(r"\1_2", text)) for name, text in texts.items()]
        self.passes(*edits, scenario="cid/thresholds")

    def test_a_counter_gets_a_limit_that_is_printed(self):
        edits = [
            (TYPES, "\tbool work_used;\n", "\tbool work_used;\n\tunsigned int evaluations;\n"),
            (CODE, EVALUATE, f"{EVALUATE}\tmc->evaluations++;\n"),
        ]
        [run] = self.passes(*edits, scenario="cid/cpu-mode")["runs"]
        self.assertIn("clone 3", run["bounds"])

    def test_a_threshold_that_a_scenario_no_longer_reaches(self):
        edit = (CODE, "mc->nr_possible / 2)", "mc->nr_possible / 4)")
        [run] = self.passes(edit, scenario="cid/thresholds")["runs"]
        self.assertIn("to_task_mode", run["unreached"])

    def test_guards(self):
        body = "\tif (mc->users)\n\t\tmm_cid_widen(mm, mask);\n"
        old = "\traw_spin_lock(&mc->lock);\n\t/* After the last member has left, nobody would wait "
        old += f"for the work. */\n{body}\traw_spin_unlock(&mc->lock);\n"
        new = f"\tscoped_guard(raw_spinlock, &mc->lock) {{\n{body}\t}}\n"
        pair = "\traw_spin_lock_irq(&t->pi_lock);\n\traw_spin_unlock_irq(&t->pi_lock);\n"
        text = (ROOT / CODE).read_text()
        self.assertEqual((text.count(old), text.count(pair)), (1, 1))
        guarded = text.replace(old, new).replace(pair, "\tguard(raw_spinlock_irq)(&t->pi_lock);\n")
        self.passes((CODE, text, guarded), scenario="cid/pairs/confined/2-sc")

    def test_linuxs_everyday_helpers(self):
        swaps = {
            "max(thrs, 1U)": "clamp(thrs, 1U, U32_MAX)",
            "allowed - allowed / 4": "DIV_ROUND_UP(3 * allowed, 4)",
            "running + running / 4": "round_down(5 * running, 4) / 4",
            "first_zero_bit(mm_cidmask(mm), limit)": "next_zero_bit(mm_cidmask(mm), limit, 0)",
            "\tclear_bit(cid,": "\ttest_and_clear_bit(cid,",
            "\t/* The CPU walk reads": "\tif (cpumask_subset(mask, allowed))\n\t\treturn;\n\t/*",
            "hlist_for_each_entry(t,": "struct hlist_node *n;\n\thlist_for_each_entry_safe(t, n,",
        }
        text = edited = (ROOT / CODE).read_text()
        for old, new in swaps.items():
            self.assertIn(old, text)
            edited = edited.replace(old, new)
        found = self.passes((CODE, text, edited), scenario="cid/thresholds")
        self.assertEqual(found["notes"], [])

    def test_data_race_excuses_only_what_it_encloses(self):
        old = "!READ_ONCE(mm->mm_cid.users)"
        self.passes((CODE, old, "!data_race(mm->mm_cid.users)"), scenario="cid/pairs/confined/2-sc")
        patch = self.diff((CODE, old, "(data_race(0) || !mm->mm_cid.users)"))
        found = self.json(
            "check", "--scenario", "cid/pairs/confined/2-sc", "--patch", patch, status=1
        )
        self.assertEqual(found["runs"][0]["invariant"], "DATA-RACE")


if __name__ == "__main__":
    unittest.main()
