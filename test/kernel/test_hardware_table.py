# SPDX-License-Identifier: GPL-2.0-only
"""`kernel table`, on made-up results."""

import json

from mock_host import PATCHED, RESULT, STOCK
from scratch import write
from toy import ToyCase

from schedlab import layout, tables
from schedlab.errors import BadInput
from schedlab.kernel.lab import table


class Table(ToyCase):
    def rows(self, boots=4, sides=("stock", "patched"), **changes):
        folder = self.dir / f"run-{len(list(self.dir.iterdir()))}"
        for side, release, ns in zip(sides, (STOCK, PATCHED), (1000, 500), strict=True):
            for boot in range(boots):
                samples = [{"elapsed_ns": ns + boot, "calls": 1}]
                result = RESULT | {"boot": f"{side} {boot}"}
                result |= {"kernel": {"release": release, "series": "none"}}
                result |= {"experiments": [RESULT["experiments"][0] | {"samples": samples}]}
                write(folder / side, {f"{boot}.json": json.dumps(result | changes)})
        return self.command("table", folder)[1]["rows"]

    def test_a_machine_gives_one_row(self):
        [row] = self.rows()
        self.assertEqual((row["kernel"], row["boots"]), ("6.12.5, mm-cid+inline", "4 + 4"))
        self.assertEqual((row["madvise"], row["switch/plain"]), ("-50% (-50..-50), faster", ""))
        self.assertEqual(self.rows(sides=(STOCK, PATCHED)), [row])

    def test_only_whole_runs_on_hardware_count(self):
        for changes, problem in (
            ({"boots": 3}, "3 of the 4 boots"),
            ({"machine": RESULT["machine"] | {"platform": "virtual"}}, "not hardware"),
            ({"run": RESULT["run"] | {"quick": True}}, "quick"),
            ({"complete": False}, "cut short"),
            ({"tests": [{"name": "a", "status": "fail", "reason": "b"}]}, "failed"),
            ({"sides": ("stock", "other")}, "one stock and one patched"),
        ):
            with self.subTest(problem), self.assertRaisesRegex(BadInput, problem):
                self.rows(**changes)

    def test_the_manual_has_the_same_columns(self):
        heading = tables.markdown([table.HEADINGS], "")[0]
        self.assertIn(heading, (layout.PROJECT / "docs/measuring.md").read_text())
