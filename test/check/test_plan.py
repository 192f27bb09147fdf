# SPDX-License-Identifier: GPL-2.0-only
"""What `schedlab check` runs first, what it runs last, and how it shares out the machine."""

import contextlib
import io
import unittest
from dataclasses import replace
from unittest import mock

from commanding import CommandTest

from schedlab.check import explorer, listing, runner
from schedlab.check.explorer import Pool, Result, Scenario, Search

CID = "src/cid/mm_cid.c"
PUT = "\tclear_bit(cid, mm_cidmask(mm));\n"
# It has the smallest scenario, and the random phase's first search.
ONE_OF_EACH = ("cid", "--shard", "1/1000", "--jobs", "1")


def search(name, tier="quick"):
    scenario = Scenario(None, name, "", tier, "", 2, 2, "sc", False, {})
    return Search.of(replace(scenario, generated=name.count("/") > 1, race=Pool(2, ("a", "b"))))


class Order(CommandTest):
    def test_scenarios_that_reach_the_change_go_first(self):
        names = ("cid/round-trip", "cid/holes", "cid/deferred-preempted")
        chosen = ["--jobs=1", *(f"--scenario={name}" for name in names)]
        plain = self.json("check", *chosen, "--time-limit=0.001", status=3)
        self.assertNotEqual(plain["runs"][0]["scenario"], "cid/deferred-preempted")
        patch = self.diff((CID, "mc->work_used = true;", "mc->work_used = 1;"))
        runs = self.json("check", *chosen, "--patch", patch, status=0)["runs"]
        self.assertEqual(runs[0]["scenario"], "cid/deferred-preempted")


class RandomPhase(CommandTest):
    def test_it_is_the_same_each_time(self):
        phases = [self.json("check", *ONE_OF_EACH, status=0)["random_phase"] for _ in range(2)]
        [first], [second] = phases
        self.assertEqual((first["cpus"], first["mode"]), (4, "random"))
        self.assertGreater(first["runs"], 10)
        self.assertEqual(first | {"seconds": 0}, second | {"seconds": 0})

    def test_it_finds_what_needs_four_cpus_and_that_replays(self):
        patch = self.diff((CID, PUT, f"\tif (raw_smp_processor_id() != 3)\n\t{PUT}"))
        small, random = self.json("check", *ONE_OF_EACH, "--patch", patch, status=1)["runs"]
        self.assertEqual((small["verdict"], random["mode"]), ("pass", "random"))
        self.assertTrue(any(row["cpu"] == 3 for row in random["story"]))
        replayed = self.json("check", "--replay", random["counterexample"], status=1)
        self.assertEqual(replayed["runs"][0]["invariant"], random["invariant"])

    def test_a_limit_in_it_is_not_incomplete(self):
        phase = replace(search("x/y"), mode="random", steps=100)
        raw = {"outcome": "limit", "detail": "the memory limit was reached"}
        phase = phase.with_program(mock.Mock(unmodelled=()))
        self.assertEqual(explorer._judge(phase, raw).verdict, "pass")
        self.assertEqual(explorer._judge(replace(phase, steps=0), raw).verdict, "incomplete")


class Cores(unittest.TestCase):
    def shares(self, tiers, jobs, megabytes):
        searches = [search(f"x/{index}", tier) for index, tier in enumerate(tiers)]
        with mock.patch.object(explorer, "run", lambda search, **_: Result(search, "pass")):
            results = runner.Runner(jobs, megabytes=megabytes).run(searches)
        return [(each.search.jobs, each.search.megabytes) for each in results]

    def test_the_last_searches_and_the_deep_ones_get_every_core(self):
        self.assertEqual(self.shares(["quick"], 4, 1000), [(4, 1000)])
        self.assertEqual(
            self.shares(["quick"] * 3 + ["deep"] * 2, 2, 10_000),
            [(1, 5000), (2, 5000), (2, 5000), (2, 10_000), (2, 10_000)],
        )
        self.assertEqual(self.shares(["deep"] * 3, 8, 20_000), [(4, 10_000), *[(8, 10_000)] * 2])


class Lines(unittest.TestCase):
    def test_generated_searches_that_end_alike_share_theirs(self):
        names = [f"x/pairs/{state}/2-sc" for state in ("cold", "warm", "lazy")]
        lines = listing.Listing(names, verbose=False)
        with contextlib.redirect_stdout(io.StringIO()) as output:
            for name, verdict in zip(names, ("pass", "incomplete", "pass"), strict=True):
                lines.add(Result(search(name), verdict, raw={"states": 10}).as_json())
        self.assertRegex(
            output.getvalue(),
            r"^pass +x/pairs +2 searches +20 states.*\n +any 2 of a, b; from cold, lazy;.*\n"
            r"incomplete x/pairs/warm/2-sc ",
        )
