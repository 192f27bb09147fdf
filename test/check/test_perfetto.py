# SPDX-License-Identifier: GPL-2.0-only
"""Counterexamples as timelines."""

import re
from dataclasses import replace

from commanding import HERE, LIVELOCK, SMALL, CommandTest
from trace_events import read_tracks

from schedlab.check import counterexample, perfetto
from schedlab.check.story import Row


class Export(CommandTest):
    def test_the_three_commands_draw_the_story_that_they_print(self):
        files = ("--save=c.json", "--perfetto=check.json")
        story = self.schedlab("check", *SMALL, "--patch", LIVELOCK, *files, status=1).stdout
        self.schedlab("check", "--replay=c.json", "--perfetto=replay.json", status=1)
        self.json("reproduce", LIVELOCK.stem, "--perfetto=reproduce.json", status=0)

        tracks = read_tracks(self.cwd / "check.json")
        printed = re.findall(r"^ *(\d+)  +(.*?)(?:   \S+:\d+)?$", story, re.MULTILINE)
        self.assertEqual([(str(s[0] // 1000), s[2]) for s in tracks["CPUs", "CPU 0"]], printed)
        self.assertIn("PROGRESS", tracks["Verdict", "cid/one-cpu"][0][2])
        self.assertIn(("CIDs", "mm0.cid_pool"), tracks)
        for name in "replay.json", "reproduce.json":
            self.assertEqual(read_tracks(self.cwd / name), tracks)

    def test_a_value_holds_until_the_next_and_a_stale_read_is_none(self):
        story = [
            Row(0, "  tick_cpu_device[1].next_event = 500"),
            Row(1, "  T1.mm_cid.cid is 0"),
            Row(0, "  T1.mm_cid.cid = ONCPU|0, was 0"),
            Row(1, "  T1.mm_cid.cid is 0  (stale)"),
            Row(1, "  tick_cpu_device[1].next_event = KTIME_MAX", detail=True),
        ]
        found = replace(counterexample.load(HERE / "counterexample-v1.json"), cpus=2, story=story)
        (self.cwd / "p").write_text(perfetto.timeline(found, verbose=False))
        tracks = read_tracks(self.cwd / "p")
        ids, armed = tracks["CIDs", "T1.mm_cid.cid"], tracks["Timer devices", "CPU 1 armed expiry"]
        self.assertEqual(ids, [(2000, 3000, "0"), (3000, 6000, "ONCPU|0")])
        self.assertEqual(armed, [(1000, 4000, "500"), (4000, 6000, "KTIME_MAX")])

    def test_nothing_else_is_written(self):
        self.assertIn("Is a directory", self.refused("check", "--perfetto=."))
        self.assertIn("cannot write", self.refused("check", "--perfetto=no/such"))
        self.assertIn("one bug", self.refused("reproduce", "--all", "--perfetto=p"))
        passed = self.schedlab("check", *SMALL, "--perfetto=p", status=0)
        self.assertIn("no counterexample", passed.stderr)
        self.assertEqual(list(self.cwd.iterdir()), [])
