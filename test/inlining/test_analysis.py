# SPDX-License-Identifier: GPL-2.0-only
"""Verdicts, controls, layouts and the kernel's table, on made-up input."""

import random
import re
import unittest
from collections import Counter
from pathlib import Path
from unittest import mock

from schedlab import stats
from schedlab.bench.compilers import Compiler
from schedlab.bench.harness import ArmError, Request
from schedlab.bench.inlining import comparison, kernel, objects, render, timing
from schedlab.bench.inlining.comparison import Cell, Controls
from schedlab.bench.inlining.objects import Object, Shape
from schedlab.bench.inlining.timing import COLD, WARM, WHOLE, Series
from schedlab.bench.inlining.variants import SOURCES, Arm
from schedlab.errors import CommandError
from schedlab.linux.project import Project
from schedlab.stats import Estimate, Verdict

LAYOUTS = 24


def compare(ticks, paths=("p",)):
    """`ticks` has a mean for each arm. A tick is half a nanosecond."""
    generator = random.Random(1)
    times = {
        Series(path, Arm(arm), WHOLE, predictor): [generator.gauss(mean, 1) for _ in range(LAYOUTS)]
        for path in paths
        for arm, mean in ticks.items()
        for predictor in (WARM, COLD)
    }
    return comparison.compare(timing.Times(times, 0.5))


def cold(cells, arm):
    return cells[Series("p", arm, WHOLE, COLD)]


class ComparisonTest(unittest.TestCase):
    def test_a_difference_is_in_nanoseconds_and_its_interval_holds_the_truth(self):
        cells = compare({"choice": 100, "same": 100, "always": 90})
        always = cold(cells, Arm.ALWAYS)
        self.assertAlmostEqual(cold(cells, Arm.CHOICE).ns.median, 50, delta=0.5)
        self.assertEqual(always.verdict, Verdict.FASTER)
        self.assertTrue(-6 < always.difference_ns.low < -5 < always.difference_ns.high < -4)

    def test_nothing_within_the_spread_of_the_control_counts(self):
        cells = compare({"choice": 100, "same": 105, "always": 97})
        self.assertLess(cold(cells, Arm.ALWAYS).difference_ns.high, 0)
        self.assertEqual(cold(cells, Arm.ALWAYS).verdict, Verdict.SAME)

    def test_both_bounds_are_printed(self):
        for change, verdict, text in (
            (Estimate(7.1, 2, 20.3), Verdict.SLOWER, "+7.1 [+2.0, +20.3]  "),
            (Estimate(-1.2, -1.9, 0.1), Verdict.SAME, "-1.2 [-1.9, +0.1] ="),
            (Estimate(-1.2, -1.9, -0.5), Verdict.SAME, "-1.2 [-1.9, -0.5] ~"),
            (None, None, "50.0 [49.0, 53.0]  "),
        ):
            self.assertEqual(
                render.time_text(Cell(Estimate(50, 49, 53), 1, None, change, verdict)), text
            )

    def test_each_control_can_hold_and_can_fail(self):
        def controls(same, added):
            cells = compare({"choice": 100, "same": same, "added-calls": added}, "abcdefgh")
            found = Controls.of(cells.items())
            return found.same_holds, found.positive_holds

        self.assertEqual(controls(100, 120), (True, True))
        self.assertEqual(controls(102, 120), (False, True))
        self.assertEqual(controls(100, 100), (True, False))

    def test_chance_limit(self):
        # Of 100 intervals, more than 10 miss in 1.1% of runs, and more than 11 in 0.4%.
        self.assertEqual(stats.chance_limit(100), 11)
        self.assertEqual(stats.chance_limit(0), 0)
        self.assertLess(stats.chance_limit(5000), 300)


class CoolingTest(unittest.TestCase):
    def test_ibpb_is_trusted_only_with_evidence(self):
        refused = ArmError(Request("", "", 0, 0, 1), "Operation not permitted")
        for spectre_v2, probe, works in (
            ("Mitigation: Retpolines; IBPB: conditional", (5000, 9000), True),
            ("Mitigation: Retpolines; IBPB: conditional", (5000, 5020), False),
            ("Mitigation: Retpolines; IBPB: conditional", refused, False),
            ("Mitigation: Retpolines; IBPB: always-on", refused, True),
            ("Not affected", (5000, 9000), False),
        ):
            machine = mock.Mock(conditions=mock.Mock(mitigations={"spectre_v2": spectre_v2}))
            with mock.patch.object(timing, "_round_trip_ns", side_effect=[probe]):
                self.assertEqual(timing.judge_ibpb(Path(), machine)[0], works, (spectre_v2, probe))


class LayoutTest(unittest.TestCase):
    def test_every_section_is_placed_once_and_the_seed_decides_where(self):
        copies = [Object(Path("x.o"), Arm.CHOICE, [".sched.text", ".text.a", ".text.b"])] * 10
        script = objects.placement(copies, 1)
        placed = re.findall(r"(\d+)\.o\((\S+)\)", "\n".join(script))
        self.assertEqual(len(set(placed)), 30)
        self.assertEqual([name == ".sched.text" for _, name in placed], [False] * 20 + [True] * 10)
        self.assertEqual({name for _, name in placed[:20:2]}, {".text.a", ".text.b"})
        self.assertEqual(script, objects.placement(copies, 1))
        self.assertNotEqual(script, objects.placement(copies, 2))


class VerifyTest(unittest.TestCase):
    def verify(self, changes):
        calls = {Arm.OUT_OF_LINE: ["tail"], Arm.ALWAYS: []}
        calls[Arm.ADDED_CALLS] = [f"added_call_{n}" for n in "1234"]
        objects.verify(SOURCES[0], {a: Shape({}, c, []) for a, c in (calls | changes).items()})

    def test_an_arm_must_be_what_it_is_called(self):
        self.verify({})
        for changes, message in (
            ({Arm.OUT_OF_LINE: []}, "'out-of-line' has no call"),
            ({Arm.ALWAYS: ["tail"]}, "'always' still calls tail"),
            ({Arm.ADDED_CALLS: ["added_call_1"] * 4}, "1 of its 4 calls"),
        ):
            with self.assertRaisesRegex(CommandError, message):
                self.verify(changes)


class KernelTest(unittest.TestCase):
    def test_the_inlined_functions_come_from_the_series(self):
        names = kernel.forced_inline(Project())
        self.assertLess({"finish_task_switch", "__splice_balance_callbacks"}, names)
        self.assertNotIn("__schedule", names)

    def test_the_table_has_what_changed(self):
        def side(calls, **sizes):
            return kernel.Side(Counter(sizes, schedule_tail=5, idle=7), {"tail": 32}, calls, [])

        stock, patched = side(["tail"], **{"__schedule": 1000}, tail=60), side([])
        patched.functions["__schedule"] = 1100
        build = kernel.Objects(Compiler("gcc", "gcc"), "O2", "defconfig", stock, patched)
        text = render.kernel_text(kernel.Report("6.12.1", "core.o", [build], []), False)
        self.assertRegex(text, r"__schedule +1,000 +1,100 +\+100")
        self.assertRegex(text, r"\n  tail +60 +0 +-60")
        self.assertRegex(text, r"all functions +1,072 +1,112 +\+40")
        self.assertRegex(text, r"calls +1 +0 +-1 +tail")
        self.assertNotIn("idle", text)
