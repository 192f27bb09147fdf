# SPDX-License-Identifier: GPL-2.0-only
"""Every capture in the kernel's own text, against the counts in the captures' README."""

import re

from support import SHARED_TRACES, CommandTest, needs_shared

GUEST = SHARED_TRACES / "guest"
NOT_EVENTS = ("**all events**", "`#` lines", "LOST lines", "lines", "bytes")


def counts_in_table(readme):
    table = re.search(r"^\| event \|.*?\n\n", readme, re.M | re.S)[0]
    (_, *names), _, *rows = (
        re.findall(r" *([^|]+?) *\|", line) for line in table.splitlines()[:-1]
    )
    return {
        name: {
            event: int(counts[column])
            for event, *counts in rows
            if event not in NOT_EVENTS and counts[column] not in ("-", "0")
        }
        for column, name in enumerate(names)
    }


def counts_in_prose(readme, name):
    listing = re.search(rf"`{name}\.txt\.zst`.*?(sched_switch \d.*?)\.\n", readme, re.S)[1]
    return {event: int(count) for event, count in re.findall(r"(\w+)\s+(\d+)", listing)}


@needs_shared
class Captures(CommandTest):
    def test_event_counts_and_invariants(self):
        readme = (GUEST / "README.md").read_text()
        table = counts_in_table(readme)
        paths = [path for path in GUEST.glob("*.txt*") if ".report." not in path.name]
        self.assertGreaterEqual(len(paths), 12)
        for path in paths:
            name = path.name.partition(".")[0]
            with self.subTest(name):
                result = self.sim(path, "--verify")
                expected = table.get(name) or counts_in_prose(readme, name)
                self.assertEqual(result["input"]["events"], expected)
                self.assertTrue(result["verified"])

    def test_lost_events_are_reported(self):
        for name, lost in ("lost-events", 13805), ("overwritten", 6123 - 2240):
            with self.subTest(name):
                path = GUEST / f"{name}.txt.zst"
                self.assertEqual(self.sim(path)["input"]["lost_events"], lost)
                self.assertIn(f"{lost:,} lost events", self.text("sim", path))

    def test_only_damaged_captures_have_counts_withheld(self):
        found = {path.name: self.sim(path)["withheld"] for path in GUEST.glob("*.txt*")}
        damaged = {name for name, withheld in found.items() if withheld}
        self.assertEqual(damaged, {"lost-events.txt.zst", "overwritten.txt.zst"})
        overwritten = found["overwritten.txt.zst"]
        self.assertIn("TGIDs", " ".join(entry["remedy"] for entry in overwritten))
