# SPDX-License-Identifier: GPL-2.0-only
"""Generated scenarios, on the family of tiny/family.c."""

import itertools
import unittest
from dataclasses import replace

from searching import outcomes, scenarios, search

from schedlab.check import explorer


def runs(name, **how):
    """The digits of each run, and whether its operations overlapped."""
    found = outcomes(scenarios()[f"family/{name}"], **how)
    return {(str(each // 2).lstrip("0"), bool(each % 2)) for each in found}


def words(longest):
    return {"".join(w) for n in range(longest + 1) for w in itertools.product("12", repeat=n)}


def in_any_overlap(some):
    return {(word, False) for word in some} | {(word, True) for word in some if word[1:]}


class Families(unittest.TestCase):
    def test_every_pair_meets_and_each_operation_meets_itself(self):
        for size, reduce in itertools.product(("2-sc", "3-weak"), (True, False)):
            with self.subTest(size, reduce=reduce):
                found = runs(f"pairs/zero/{size}", reduce=reduce)
                self.assertEqual(found, in_any_overlap(words(2)))

    def test_triples_are_deep(self):
        self.assertEqual(runs("triples/zero/3-sc"), in_any_overlap(words(3)))
        self.assertEqual(scenarios()["family/triples/zero/3-sc"].tier, "deep")

    def test_an_own_budget_adds_to_the_shared_one(self):
        self.assertEqual(runs("beside/zero/2-sc"), in_any_overlap(words(2) - {"22"}))

    def test_nothing_overlaps_an_opening(self):
        self.assertEqual(runs("opened/zero/2-sc"), {(word, False) for word in words(3)})

    def test_a_closing_follows_and_overlaps_nothing(self):
        race = in_any_overlap(words(2))
        closed = {(word + end, met) for word, met in race for end in ("", "9", "99")}
        self.assertEqual(runs("closed/zero/2-weak"), closed)

    def test_a_failure_in_a_closing_replays(self):
        failed = search(scenarios()["family/closed/seven/2-weak"])
        self.assertEqual(failed.invariant, "DIGITS")
        again = explorer.run(replace(failed.search, mode="replay"), failed.raw["steps"])
        self.assertEqual(again.invariant, "DIGITS")

    def test_bounds_name_only_what_was_possible(self):
        for name, bounds in {
            "pairs/zero/2-sc": "any 2 of one, two",
            "pairs/seven/2-sc": "any 2 of one, two, three",
            "beside/zero/2-sc": "any 1 of one, two; one 1",
            "opened/zero/2-sc": "first, one at a time, any 2 of one, two; any 1 of one, two",
            "closed/zero/2-weak": "any 2 of one, two; then, one at a time, any 2 of nine",
        }.items():
            self.assertEqual(search(scenarios()[f"family/{name}"]).bounds(), bounds)

    def test_spare_cpus_run_nothing(self):
        self.assertIn(("42", False), runs("pairs/spare/2-sc"))
        spare, none = (search(scenarios()[f"family/triples/{s}/3-sc"]) for s in ("spare", "zero"))
        self.assertEqual(spare.count("states"), none.count("states"))
        self.assertTrue(spare.bounds().endswith("; 3 CPUs act"))
        self.assertNotIn("family/pairs/spare/3-weak", scenarios())

    def test_what_cannot_be_served_is_left_out_with_its_reason(self):
        reason = "there is no such thing"
        self.assertEqual(scenarios()["family/pairs/refused/2-sc"].refusal, reason)
        self.assertEqual(scenarios()["family/pairs/zero/2-sc"].refused_ops, {"four": reason})

    def test_the_first_parts_of_a_name_choose_a_group(self):
        scenario = scenarios()["family/pairs/zero/2-sc"]
        for name in ("family/pairs", "family/pairs/zero", scenario.name):
            self.assertTrue(scenario.is_named(name))
        for name in ("family", "family/pair", "family/pairs/seven"):
            self.assertFalse(scenario.is_named(name))
