# SPDX-License-Identifier: GPL-2.0-only
"""Rules that restate today's design do not fail a correct edit."""

import unittest

from commanding import SMALL, CommandTest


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


if __name__ == "__main__":
    unittest.main()
