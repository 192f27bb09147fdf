# SPDX-License-Identifier: GPL-2.0-only
"""A search gives the same result, to the last count and step, on any number of cores."""

import unittest

from searching import cid_scenarios, scenarios, search

from schedlab.check.explorer import FAIL, INCOMPLETE, PASS

MAY_DIFFER = ("seconds", "peak_bytes", "steps_by_workers")


class SameResult(unittest.TestCase):
    def assert_same(self, scenario, verdict, invariant=None, **how):
        alone, shared = search(scenario, **how), search(scenario, jobs=3, **how)
        self.assertEqual((alone.verdict, alone.invariant), (verdict, invariant), alone.detail)
        self.assertEqual(alone.count("steps_by_workers"), 0)
        self.assertGreater(shared.count("steps_by_workers"), 5000)
        for key in (alone.raw.keys() | shared.raw.keys()).difference(MAY_DIFFER):
            self.assertEqual(alone.raw[key], shared.raw[key], key)

    def test_outcomes(self):
        self.assert_same(scenarios()["late/outcomes"], PASS)

    def test_weak_memory(self):
        self.assert_same(scenarios()["late/outcomes"], PASS, memory="weak")

    def test_failures(self):
        for name, rule in (("livelock", "PROGRESS"), ("race", "DATA-RACE"), ("crash", "CRASH")):
            with self.subTest(name):
                self.assert_same(scenarios()[f"late/{name}"], FAIL, rule)

    def test_a_lock_that_is_first_tried_late(self):
        self.assert_same(scenarios()["late/trylock"], PASS)
        result = search(scenarios()["late/trylock"])
        self.assertEqual(set(result.raw["outcomes"]), {0, 1, 2})
        self.assertEqual(result.count("restarts"), 1)

    def test_real_code_that_has_guards_to_learn(self):
        self.assert_same(cid_scenarios()["cid/round-trip"], PASS)

    def test_the_memory_limit_holds(self):
        result = search(scenarios()["faults/endless"], jobs=2, megabytes=12)
        self.assertEqual(result.verdict, INCOMPLETE)
        self.assertIn("memory limit", result.detail)
