# SPDX-License-Identifier: GPL-2.0-only
"""A violation, from a build of the command whose only workload runs one task on two CPUs."""

from support import CommandTest


class Violation(CommandTest):
    def test_json(self):
        result = self.sim("--workload=twice", "--verify", status=1)
        self.assertFalse(result["verified"])
        violation = result["violation"]
        self.assertEqual((violation["invariant"], violation["operation"]), ("BAD-OPERATION", 3))
        self.assertIsNone(violation["line"])

    def test_table(self):
        table = self.text("sim", "--workload=twice", "--verify", status=1)
        self.assertIn("Violation: BAD-OPERATION in the baseline code, at operation 3.", table)
        self.assertNotIn("Verified", table)
