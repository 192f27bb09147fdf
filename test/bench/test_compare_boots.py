# SPDX-License-Identifier: GPL-2.0-only
"""`schedlab compare` on results of `schedlab kernel measure`."""

import itertools
import json
import random

from comparing import CompareCase

SAME, UNKNOWN = "no measurable difference", "too few samples"
MACHINE = {"arch": "x86_64", "cpu": "Example 9", "cpus": 8, "platform": "hardware"}
MACHINE |= dict.fromkeys(("board", "governor", "clocksource", "isolated", "parameters"), "")
MACHINE |= {"mitigations": {"mds": "off"}}
serial = itertools.count()


def experiment(name, *samples):
    return {"name": name, "status": "pass", "samples": list(samples)}


def switch(*times):
    samples = ({"hand_overs": 1000, "elapsed_ns": round(1000 * ns)} for ns in times)
    return experiment("switch/plain", *samples)


def threads(rate):
    return experiment("threads/8x8", {"threads": rate, "elapsed_ns": 10**9})


def timers(writes, **more):
    counts = {"switches": 1000, "interrupts": 200, "empty_interrupts": 0, "elapsed_ns": 10**9}
    return experiment("timers/hrtick-on", counts | {"device_writes": writes} | more)


def result(*experiments, boot=None, release="6.12", tests=(), **machine):
    return {
        **{"format_version": 1, "kind": "schedlab kernel measure", "complete": True},
        "boot": boot or f"boot {next(serial)}",
        "kernel": {"release": release, "series": "none"},
        "machine": MACHINE | machine,
        "run": {"kit": "abc", "quick": False, "root": True},
        **{"tests": list(tests), "experiments": list(experiments)},
    }


class Boots(CompareCase):
    def save_side(self, side, results):
        for index, each in enumerate(results):
            self.save(f"{side}/{index}.json", each)

    def rows(self, *args):
        found = json.loads(self.compare(*(args or "ab"), "--json"))["comparisons"]
        return {row["name"]: row for row in found}

    def test_four_boots_show_a_difference_in_the_right_direction(self):
        self.save_side("a", (result(switch(1000 + i), threads(100 + i)) for i in range(4)))
        self.save_side("b", (result(switch(500 + i), threads(50 + i)) for i in range(4)))
        time, rate = self.rows().values()
        self.assertEqual((time["verdict"], rate["verdict"]), ("faster", "slower"))
        self.assertAlmostEqual(time["ci_low"], 1000 / 503)
        self.assertAlmostEqual(time["ci_high"], 1003 / 500)
        self.assertAlmostEqual(rate["speedup"], 0.507, places=2)
        table = self.compare("a", "b", "--fail-if-slower", status=1)
        self.assertRegex(table, r"threads/8x8 +/s +101.5 +51.50 +-49% +-51..-47 +\+35% +slower")

    def test_a_rate_that_falls_to_zero_is_slower(self):
        self.save_side("a", (result(threads(100 + i)) for i in range(4)))
        self.save_side("b", (result(threads(0)) for _ in range(4)))
        self.assertIn("lower", self.compare("a", "b", "--fail-if-slower", status=1))

    def test_many_runs_in_one_boot_are_one_sample(self):
        for side, ns in (("a", 1000), ("b", 500)):
            self.save_side(side, (result(switch(ns + i), boot=side) for i in range(10)))
        row = self.rows()["switch/plain"]
        self.assertEqual((row["verdict"], row["ci_low"]), (UNKNOWN, None))
        self.assertEqual((row["a"]["boots"], row["a"]["samples"]), ([1004.5], 10))

    def test_overlapping_runs_of_one_boot_do_not_differ(self):
        self.save_side("a", [result(switch(900, 1000, 1100), boot="same")])
        self.save_side("b", [result(switch(1050, 1100, 1200), boot="same")])
        self.assertEqual(self.rows()["switch/plain"]["verdict"], SAME)
        self.assertIn("this is a control", self.compare("a", "b"))

    def test_steady_samples_in_unsteady_boots_seldom_pass_for_a_difference(self):
        rng = random.Random(1)

        def boot():
            level = rng.gauss(1000, 50)
            return result(switch(*(rng.gauss(level, 1) for _ in range(7))))

        alarms = 0
        for _ in range(60):
            for side in "ab":
                self.save_side(side, (boot() for _ in range(4)))
            alarms += self.rows()["switch/plain"]["verdict"] != SAME
        self.assertLessEqual(alarms, 5)

    def test_counts_may_be_zero_or_absent_and_are_never_slower(self):
        self.save_side("a", (result(timers(10 + i)) for i in range(4)))
        more = {"empty_interrupts": 50, "nr_in_place": 35, "nr_restarts": 100}
        self.save_side("b", (result(timers(2000 + i, **more)) for i in range(4)))
        verdicts = {name.partition(" ")[2]: row["verdict"] for name, row in self.rows().items()}
        higher = dict.fromkeys(("writes", "writes/switch", "empty"), "higher")
        self.assertEqual(verdicts, higher | {"in place": "only in B"})
        self.compare("a", "b", "--fail-if-slower")

    def test_the_hrtick_is_set_against_the_same_boot_without_it(self):
        times = {"off": 840, "on": 481}
        runs = (experiment(f"hackbench/8/hrtick-{k}", {"elapsed_ns": t}) for k, t in times.items())
        self.save_side("a", [result(*runs)])
        self.assertAlmostEqual(self.rows("a")["hackbench/8 on/off"]["value"], 481 / 840)

    def test_emulation_gives_only_counts_in_any_form(self):
        self.save_side("a", [result(switch(7777), timers(20), platform="emulation")])
        self.save_side("b", [result(switch(7777), timers(10))])
        self.assertIn("platform", self.compare("a", "b", status=2))
        for sides in (["a"], ["a", "b", "--force"], ["b", "a", "--force"]):
            for form in ([], ["--json"], ["--markdown"], ["--cover-letter"]):
                text = self.compare(*sides, *form)
                self.assertIn("writes/switch", text)
                self.assertIn("withheld", text)
                self.assertNotIn("7777", text)

    def test_unlike_machines_and_mixed_sides_are_refused(self):
        self.save_side("a", [result(switch(1))])
        for change in ({"cpus": 4}, {"governor": "powersave"}, {"mitigations": {"mds": "on"}}):
            self.save_side("b", [result(switch(1), **change)])
            self.assertIn("unlike machines", self.compare("a", "b", status=2))
            self.assertIn("Warning", self.compare("a", "b", "--force"))
        self.save_side("b", [result(switch(1)), result(switch(1), release="7.0")])
        self.assertIn("different kernels", self.compare("a", "b", status=2))

    def test_a_failed_test_and_a_stopped_run_reach_the_cover_letter(self):
        failed = {"name": "tlb/stale", "status": "fail", "reason": "not ok 2"}
        self.save_side("a", [result(switch(1000), timers(5))])
        self.save_side("b", [result(switch(900), timers(9), tests=[failed]) | {"complete": False}])
        letter = self.compare("a", "b", "--cover-letter")
        self.assertIn("B: Warning: tlb/stale failed", letter)
        self.assertIn("was cut short", letter)
        self.assertLessEqual(max(map(len, letter.splitlines())), 75)

    def test_a_wrong_sample_is_named(self):
        for wrong in (-1, "1", 1.5, 10**30):
            self.save_side("a", [result(threads(wrong))])
            self.assertIn('experiments[0]: samples[0]: "threads"', self.compare("a", status=2))
