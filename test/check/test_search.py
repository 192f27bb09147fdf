# SPDX-License-Identifier: GPL-2.0-only
"""The search, on scenarios so small that the right answer is known."""

import math
import unittest
from dataclasses import replace

from searching import cid_scenarios, outcomes, scenarios, search

from schedlab.check import explorer
from schedlab.check.explorer import FAIL, INCOMPLETE

# Each outcome is 10 * x + y.
OUTCOMES = {
    "outcomes/independent": {23},
    "outcomes/three_increments": {10, 20, 30},
    "outcomes/double_increments": {20, 30, 40},
    "outcomes/locked": {20, 60},
    "outcomes/lockless_reader": {20, 21, 22},
    "outcomes/tried_lock": {10, 20},
    "outcomes/choices": {0, 10, 20, 30, 40, 50},
    "interrupted/irqs_off": {21},
}

FAULTS = {
    "interrupted/lost_update": ("COUNT", "two increments made 1"),
    "faults/data_race": ("DATA-RACE", "not marked"),
    "faults/published_by_flag": ("DATA-RACE", "not marked"),
    "faults/deadlock": ("PROGRESS", "deadlock"),
    "faults/lock_order": ("LOCK-ORDER", "&outer is taken inside &inner"),
    "faults/lock_kept": ("LOCK-HELD", "ends with a lock held"),
    "faults/no_way_out": ("PROGRESS", "livelock"),
    "faults/need_not_end": ("PROGRESS", "livelock"),
    "faults/use_after_free": ("LIFETIME", "struct box is used after it was freed"),
    "faults/dead_stack": ("LIFETIME", "after its function returned"),
    "faults/null": ("LIFETIME", "NULL"),
    "faults/vacuous": ("COVERAGE", "never reached: never, the rare case"),
}


class KnownAnswers(unittest.TestCase):
    def test_every_way_of_searching_finds_the_outcomes(self):
        for name, expected in OUTCOMES.items():
            for how in ({}, {"reduce": False}, {"mode": "enumerate"}):
                with self.subTest(name, **how):
                    self.assertEqual(outcomes(scenarios()[name], **how), expected)

    def test_independent_steps_make_a_grid(self):
        a, b = 3, 4
        grid = search(scenarios()["outcomes/independent"], reduce=False)
        self.assertEqual(grid.count("states"), (a + 1) * (b + 1))
        self.assertEqual(grid.count("transitions"), a * (b + 1) + b * (a + 1))
        schedules = search(scenarios()["outcomes/independent"], mode="enumerate")
        self.assertEqual(schedules.count("runs"), math.comb(a + b, a))

    def test_the_loop_of_a_livelock_is_a_fair_one(self):
        def in_loop(result):
            return {step["cpu"] for step in result.raw["steps"][result.raw["loop_start"] :]}

        found = search(scenarios()["faults/no_way_out"])
        self.assertEqual(in_loop(found), {0, 1})

        # CPU 0 spins alone, and CPU 1 never gets to begin.
        steps, start = found.raw["steps"], found.raw["loop_start"]
        alone = [step for step in steps if step["cpu"] == 0]
        start = sum(step["cpu"] == 0 for step in steps[:start])
        mended = explorer.run(replace(found.search, mode="replay"), alone, start)
        self.assertEqual(in_loop(mended), {0, 1})
        ends = replace(found.search, scenario=scenarios()["faults/fair_spin"], mode="replay")
        self.assertIn("not fair", explorer.run(ends, alone, start).detail)

    def test_a_critical_section_is_one_step(self):
        # Neither thread, either one, and both in either order.
        self.assertEqual(search(scenarios()["outcomes/locked"]).count("states"), 5)

    def test_reductions_keep_the_outcomes_of_the_real_code(self):
        scenario = cid_scenarios()["cid/weak-to-cpu"]
        reduced = outcomes(scenario)
        self.assertGreater(len(reduced), 50)
        self.assertEqual(outcomes(scenario, reduce=False), reduced)


class MustFail(unittest.TestCase):
    def assert_breaks(self, result, invariant, words):
        self.assertEqual((result.verdict, result.invariant), (FAIL, invariant), result.detail)
        self.assertIn(words, result.detail)

    def test_each_fault_breaks_its_rule(self):
        for name, broken in FAULTS.items():
            for how in ({}, {"reduce": False}, {"memory": "weak"}):
                with self.subTest(name, **how):
                    self.assert_breaks(search(scenarios()[name], **how), *broken)

    def test_a_loop_that_touches_no_memory(self):
        result = search(scenarios()["faults/local_loop"], mode="enumerate")
        self.assert_breaks(result, "PROGRESS", "neither ends nor touches shared memory")

    def test_a_loop_in_the_setup(self):
        result = search(scenarios()["faults/stuck_setup"])
        self.assertEqual((result.verdict, result.invariant), ("fail", "PROGRESS"))

    def test_a_loop_that_reads_without_waiting(self):
        result = search(scenarios()["faults/loop_without_waiting"])
        self.assert_breaks(result, "PROGRESS", "neither ends nor waits")

    def test_only_one_of_the_livelocks_can_end(self):
        self.assertEqual(search(scenarios()["faults/no_way_out"]).count("states_at_rest"), 0)
        self.assertGreater(search(scenarios()["faults/need_not_end"]).count("states_at_rest"), 0)

    def test_correct_neighbours_pass(self):
        for name, expected in (("same_order", {0}), ("fair_spin", {0}), ("fair_lock", {1})):
            for how in ({}, {"reduce": False}, {"memory": "weak"}):
                with self.subTest(name, **how):
                    self.assertEqual(outcomes(scenarios()[f"faults/{name}"], **how), expected)

    def test_random_runs_find_faults_too(self):
        for name in ("faults/data_race", "faults/deadlock", "faults/no_way_out"):
            with self.subTest(name):
                result = search(scenarios()[name], mode="random", seed=1, seconds=300)
                self.assert_breaks(result, *FAULTS[name])


class CutShort(unittest.TestCase):
    def assert_incomplete(self, result, words):
        self.assertEqual(result.verdict, INCOMPLETE)
        self.assertIn(words, result.detail)

    def test_time(self):
        self.assert_incomplete(search(scenarios()["faults/endless"], seconds=0.1), "time limit")

    def test_memory(self):
        result = search(scenarios()["faults/endless"], megabytes=8)
        self.assert_incomplete(result, "memory limit")
        self.assertLessEqual(result.count("peak_bytes"), 8 << 20)

    def test_weak_memory_refuses_mixed_sizes(self):
        for name in ("mixed/same_start", "mixed/other_start"):
            with self.subTest(name):
                self.assertEqual(search(scenarios()[name]).verdict, "pass")
                self.assert_incomplete(search(scenarios()[name], memory="weak"), "mix sizes")

    def test_random_runs_never_pass(self):
        result = search(scenarios()["outcomes/locked"], mode="random", seconds=0.1)
        self.assert_incomplete(result, "found nothing")
