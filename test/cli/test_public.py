# SPDX-License-Identifier: GPL-2.0-only
"""Other people's traces, and awkward ones, against the answers listed with them."""

import csv
import re

from support import SHARED_TRACES, CommandTest, needs_shared


def traces_in(listing):
    lines = (SHARED_TRACES / listing).read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [row for row in rows if not row["file"].endswith(".json")]


@needs_shared
class PublicTraces(CommandTest):
    def read(self, folder, name):
        return self.sim(SHARED_TRACES / folder / name, "--verify", "--strict")

    def test_counts(self):
        rows = traces_in("public/MANIFEST.tsv")
        self.assertGreaterEqual(len(rows), 14)
        for row in rows:
            with self.subTest(row["file"]):
                found = self.read("public", row["file"])["input"]
                for event in "sched_switch", "sched_wakeup", "sched_waking", "hrtimer_start":
                    self.assertEqual(found["events"].get(event, 0), int(row[event]), event)
                self.assertEqual(found["tasks"], int(row["nonidle_tids_in_switch"]))
                self.assertEqual(len(found["run_ns"]), found["tasks"])
                if row["cpus_declared"] != "-":
                    self.assertEqual(found["cpus"], int(row["cpus_declared"]))

    def test_awkward_forms(self):
        rows = traces_in("forms/EXPECTED.tsv")
        self.assertGreaterEqual(len(rows), 9)
        for row in rows:
            with self.subTest(row["file"]):
                found = self.read("forms", row["file"])["input"]
                self.assertEqual(found["events"]["sched_switch"], int(row["sched_switch"]))
                self.assertEqual(found["tasks"], int(row["nonidle_task_ids"]))

                values = row["other_right_values"]
                known = {**found, **found["events"]}
                known["wakeups"] = known.get("sched_wakeup", 0)
                known |= {f"run_ns[{tid}]": ns for tid, ns in found["run_ns"].items()}
                numbers = re.findall(r"(?:^|[;:] )((?!name)[\w\[\]]+)=(\d+)", values)
                self.assertGreaterEqual(len(numbers), 4)
                for key, number in numbers:
                    self.assertEqual(known[key], int(number), key)
                for tid, name in re.findall(r"name\[(\d+)\]=([^;]+)", values):
                    self.assertEqual(found["names"][tid], name)

    def test_one_buffer_in_three_formats(self):
        forms = "txt", "dat", "report.txt"
        text, *others = (self.read("guest", f"same-buffer.{form}.zst") for form in forms)
        for other in others:
            for key in "events", "tasks", "cpus":
                self.assertEqual(other["input"][key], text["input"][key])
            for key in "baseline", "new", "traced":
                self.assertEqual(other[key]["cid"], text[key]["cid"])
                self.assertEqual(other[key]["tlb"], text[key]["tlb"])
                writes = (result[key]["timer"]["clockevent_programs"] for result in (other, text))
                self.assertEqual(*writes)
