# SPDX-License-Identifier: GPL-2.0-only
"""No output shows a count that the trace cannot support."""

import csv
import json
import re
import shutil
import unittest

from support import BUNDLED, ROOT, CommandTest, unpacked
from trace_events import read_tracks

OUTPUTS = "--csv=out.csv", "--html=out.html", "--perfetto=out.json"


def edited(name, *patterns, replacement=b""):
    text = unpacked(name)
    for pattern in patterns:
        text, changes = re.subn(pattern, replacement, text)
        assert changes, pattern
    return text


def without_mms():
    return edited("mmap-storm", rb"\( *[-\d]+\) (?=\[)", rb"(?m)^.*: task_newtask: .*\n")


def value(result, column, key):
    subsystem, name = key.split(".")
    return result[column][subsystem][name]


@unittest.skipUnless(shutil.which("zstd"), "zstd is not installed")
class Withheld(CommandTest):
    def assert_withheld(self, trace, key, words):
        """In every output. Returns the result, the page and the groups of the timeline."""
        result = self.sim("-", *OUTPUTS, stdin=trace)
        (entry,) = (entry for entry in result["withheld"] if key in entry["keys"])
        self.assertEqual(entry["columns"], ["baseline", "new"])
        self.assertIn(words, f"{entry['cause']} {entry['remedy']}")

        (row,) = csv.DictReader((self.tmp / "out.csv").read_text().splitlines())
        for each in entry["keys"]:
            for column in entry["columns"]:
                self.assertIsNone(value(result, column, each))
                self.assertEqual(row[f"{column}.{each}"], "")
            for mechanism in result["mechanisms"]:
                self.assertIsNone(value(result["mechanisms"], mechanism, each))

        page = (self.tmp / "out.html").read_text()
        table = " ".join(self.text("sim", "-", stdin=trace).split())
        timeline = json.loads((self.tmp / "out.json").read_text())
        for output in table, page, row["withheld"], str(timeline["metadata"]):
            self.assertIn(words, output)
        return result, page + table, {group for group, _ in read_tracks(self.tmp / "out.json")}

    def test_an_hrtick_with_no_name(self):
        trace = edited("pipe-counted-time", b"=hrtick ", replacement=b"=0xffffffff810c0de0 ")
        result, shown, groups = self.assert_withheld(trace, "timer.clockevent_programs", "kallsyms")
        self.assertEqual(result["traced"]["timer"]["clockevent_programs"], 6875)
        self.assertEqual(result["new"]["cid"]["atomics"], 238)
        self.assertNotIn("Timer devices", groups)
        for text in "6,873", "plot old", "HRTICK":
            self.assertNotIn(text, shown)

    def test_no_timer_starts(self):
        trace = edited("pipe-counted-time", rb"(?m)^.*: hrtimer_start: .*\n")
        self.assert_withheld(trace, "timer.clockevent_programs", "hrtimer_start")

    def test_no_switches(self):
        trace = edited("mmap-storm", rb"(?m)^.*: sched_switch: .*\n")
        _, shown, _ = self.assert_withheld(trace, "tlb.ipis", "sched_switch")
        row = re.compile(r"IPIs [\d,]+ [\d,]+ ")
        self.assertRegex(" ".join(self.text("sim", "-", stdin=edited("mmap-storm")).split()), row)
        self.assertNotRegex(shown, row)

    def test_no_tgids(self):
        result, _, groups = self.assert_withheld(without_mms(), "cid.highest_id", "record-tgid")
        self.assertEqual(result["new"]["cid"]["switches"], 1118)
        self.assertEqual(result["traced"]["cid"]["highest_id"], 7)
        self.assertIn("CPUs", groups)
        self.assertNotIn("CIDs of", " ".join(groups))

    def test_the_user_may_assume_an_mm_for_each_task(self):
        result = self.sim("-", "--assume=own-mm", stdin=without_mms())
        self.assertEqual(result["withheld"], [])
        self.assertEqual(result["new"]["cid"]["highest_id"], 0)
        self.assertIn("an mm of its own", " ".join(result["assumptions"]))

    def test_only_line_transfers_need_the_migrations(self):
        result = self.sim("-", stdin=edited("pool-affinity", rb"(?m)^.*: sched_migrate_task.*\n"))
        (entry,) = result["withheld"]
        self.assertEqual(entry["columns"], ["baseline"])
        ends = {key.removeprefix("cid.line_transfers") for key in entry["keys"]}
        self.assertEqual(ends, {"", "_per_switch", "_in_switch", "_in_upkeep"})

    def test_the_stated_error_of_predictions_is_the_manuals(self):
        manual = (ROOT / "docs/validation.md").read_text()
        table = re.search(r"stock kernel's trace alone.*?\n\n(.*?)\n\n", manual, re.S)[1]
        pairs = [map(int, pair) for pair in re.findall(r"(\d+)/(\d+)", table.replace(",", ""))]
        errors = [predicted / counted - 1 for predicted, counted in pairs if counted >= 100]
        sentence = self.sim(BUNDLED / "mmap-storm.txt.zst")["prediction"]
        self.assertIn(f"{-min(errors):.0%} below to {max(errors):.0%} above", sentence)
