# SPDX-License-Identifier: GPL-2.0-only
"""The timers' safety rules judge what can be observed, in our sources and in Linux's."""

import shutil
import unittest

from commanding import CommandTest

from schedlab.layout import PROJECT
from schedlab.linux import releases

START = "src/model/timer/hrtimer_start.c"
REPROGRAM = "\thrtimer_force_reprogram(cpu_base, true);\n}\n"
WITHIN_SLACK = (
    "cpu_base->expires_next >= hrtimer_get_softexpires(timer) - timer->base->offset && "
    "cpu_base->expires_next <= hrtimer_get_expires(timer) - timer->base->offset"
)
DEVICE = ("check", "--scenario", "timer/device")
CLOCK_SET = ("check", "--scenario", "timer/clock-set", "--scenario", "timer/low-resolution")


class OwnSources(CommandTest):
    def skip_write_if(self, condition):
        return self.diff((START, REPROGRAM, f"\tif ({condition})\n\t\treturn;\n{REPROGRAM}"))

    def test_a_write_that_may_be_saved_gives_a_note(self):
        safe = f"!timer->is_soft && cpu_base->next_timer == timer && {WITHIN_SLACK}"
        found = self.json(*DEVICE, "--patch", self.skip_write_if(safe), status=0)
        self.assertTrue(any("DEVICE-FOLLOWS" in str(note) for note in found["notes"]))

    def test_a_write_that_is_needed_fails(self):
        patch = self.skip_write_if(WITHIN_SLACK)
        [run] = self.json("check", "--scenario", "timer/hotplug", "--patch", patch, status=1)[
            "runs"
        ]
        self.assertIn(run["invariant"], ("armed-in-time", "softirq-gate"))

    def test_a_late_timer_is_found_without_the_validators(self):
        patch = self.diff(
            ("src/invariants/timer/timer_state.c", "->softirq_activated", "->old_name"),
            (START, REPROGRAM, "}\n"),
        )
        found = self.json("check", "--scenario", "timer/queue", "--patch", patch, status=1)
        self.assertEqual(found["runs"][0]["invariant"], "armed-in-time")
        self.assertIn("old_name", str(found["notes"]))


@unittest.skipUnless(releases.is_fetched("7.3"), "Linux 7.3 has not been fetched")
class Mainline(CommandTest):
    def test_its_known_bugs_are_named(self):
        found = self.json(*CLOCK_SET, "--linux", "7.3", status=0)
        self.assertEqual(
            {bug["name"] for bug in found["known"]},
            {"clock-change-skips-own-cpu", "clock-change-seen-too-soon"},
        )

    def test_a_timer_that_is_refused_too_soon_is_a_known_bug(self):
        found = self.json("check", "--scenario", "timer/leaps", "--linux", "7.3", status=0)
        self.assertIn("start-expires-by-old-clock", {bug["name"] for bug in found["known"]})

    @unittest.skipUnless(shutil.which("clang-19"), "clang-19 is not installed")
    def test_a_race_is_retraced_with_clang(self):
        """Its prologues push a scratch register, so the explorer must leave no address in one."""
        race = ("check", "--scenario", "timer/pairs/unplugged/2-weak")
        race += ("--linux", "7.3", "--cc", "clang-19")
        self.assertEqual(self.json(*race, status=0)["verdict"], "known")

    def test_a_known_bug_hides_no_new_one_in_its_scenario(self):
        patch = PROJECT / "sim/check/bugs/linux-7.3/timer/migrated-softirq-timer-never-fires.patch"
        found = self.json(*CLOCK_SET, "--linux", "7.3", "--patch", patch, status=1)
        self.assertIn("armed-in-time", [run["invariant"] for run in found["runs"]])


if __name__ == "__main__":
    unittest.main()
