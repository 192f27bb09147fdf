# SPDX-License-Identifier: GPL-2.0-only
"""Other people's traces, and awkward ones, against the answers listed with them."""

import csv
import re

from support import SHARED_TRACES, CommandTest, needs_shared


def traces_in(listing):
    lines = (SHARED_TRACES / listing).read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [row for row in rows if not row["file"].startswith("rtapp-")]


def values_of(result, key):
    """What the result gives for a key of the listing: one value, or one for each variant."""
    found = result["input"]
    if "." not in key:
        known = {**found, **found["events"], "wakeups": found["events"].get("sched_wakeup", 0)}
        known |= {f"run_ns[{tid}]": ns for tid, ns in found["run_ns"].items()}
        return {known[key]}
    *column, subsystem, counter = key.split(".")
    return {result[name][subsystem][counter] for name in column or ("baseline", "new")}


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
        self.assertGreaterEqual(len(rows), 16)
        for row in rows:
            with self.subTest(row["file"]):
                result = self.read("forms", row["file"])
                found, values = result["input"], row["other_right_values"]
                self.assertEqual(found["events"].get("sched_switch", 0), int(row["sched_switch"]))
                self.assertEqual(found["tasks"], int(row["nonidle_task_ids"]))

                numbers = re.findall(r"(?:^|[;:] |variants | and )([\w.\[\]]+)=(\d+)", values)
                self.assertGreaterEqual(len(numbers), 2)
                for key, number in numbers:
                    self.assertEqual(values_of(result, key), {int(number)}, key)
                for tid, name in re.findall(r"name\[(\d+)\]=([^;]+)", values):
                    self.assertEqual(found["names"][tid], name)
                if "be reported" in values:
                    self.assertRegex(str(result["notices"]), "gaps|after the end")

    def test_the_workload_among_the_forms(self):
        found = self.sim(SHARED_TRACES / "forms/rtapp-default-loop.json")["input"]
        self.assertEqual(sorted(found["run_ns"].values()), [6_000_000, 100_000_000])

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
