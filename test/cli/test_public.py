# SPDX-License-Identifier: GPL-2.0-only
"""Other people's ftrace files, against their manifest."""

import csv

from support import SHARED_TRACES, CommandTest, needs_shared

PUBLIC = SHARED_TRACES / "public"


@needs_shared
class PublicTraces(CommandTest):
    def test_counts(self):
        lines = (PUBLIC / "MANIFEST.tsv").read_text(encoding="utf-8").splitlines()
        rows = [
            row
            for row in csv.DictReader(lines, delimiter="\t")
            if row["file"].startswith("ftrace-")
        ]
        self.assertEqual(len(rows), 3)
        for row in rows:
            with self.subTest(row["file"]):
                found = self.sim(PUBLIC / row["file"], "--verify")["input"]
                for event in "sched_switch", "sched_wakeup", "sched_waking", "hrtimer_start":
                    self.assertEqual(found["events"].get(event, 0), int(row[event]), event)
                self.assertEqual(found["tasks"], int(row["nonidle_tids_in_switch"]))
                if row["cpus_declared"] != "-":
                    self.assertEqual(found["cpus"], int(row["cpus_declared"]))
