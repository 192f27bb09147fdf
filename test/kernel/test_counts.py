# SPDX-License-Identifier: GPL-2.0-only
"""Which kernels `count` measures, and its arithmetic."""

import unittest
from dataclasses import replace

from scratch import write
from toy import ToyCase

from schedlab.kernel import counting, counts, validation
from schedlab.kernel.counts import Row
from schedlab.kernel.validation import Cell
from schedlab.kernel.workspace import Workspace
from schedlab.linux.tree import Linux


def row(kernel, hrtick, instructions, writes, **counters):
    ping_pong = {"round_trips": 10, "elapsed_ns": 10 * instructions}
    groups = {"switches": 500, "device_writes": writes, "interrupts": 8, "empty_interrupts": 2}
    return Row(kernel, hrtick, ping_pong, groups | counters)


ROWS = [
    row("none", False, 8000, 5),
    row("none", True, 9600, 1200),
    row("hrtick", False, 7900, 5, nr_in_place=0, nr_restarts=0),
    row("hrtick", True, 8300, 40, nr_in_place=30, nr_restarts=120),
]


class Figures(unittest.TestCase):
    def test_table(self):
        self.assertEqual(
            counts.table(ROWS, "arm64").splitlines(),
            [
                "Counts for arm64 from QEMU with -icount on one virtual CPU, not hardware.",
                "",
                "kernel  hrtick  writes/1,000 switches  in place  empty  instructions/trip",
                "none       off                   10.0         -  25.0%              8,000",
                "none        on                2,400.0         -  25.0%              9,600",
                "hrtick     off                   10.0         -  25.0%              7,900",
                "hrtick      on                   80.0     25.0%  25.0%              8,300",
                "",
                "against stock  times fewer writes, on  instructions, off          cost of on",
                "hrtick                           30.0               -100  400 (stock: 1,600)",
            ],
        )

    def test_json_keeps_what_was_not_counted_apart_from_zero(self):
        data = counts.as_json(ROWS)
        self.assertEqual([each["in_place_share"] for each in data["rows"]], [None] * 3 + [0.25])
        self.assertEqual(data["against_stock"][0]["times_fewer_writes"], 30)

    def test_without_the_stock_kernel_nothing_is_compared(self):
        self.assertEqual(counts.as_json(ROWS[2:])["against_stock"], [])


class Kernels(ToyCase):
    def choose(self, names=(), series_given=False, **changes):
        chosen = Workspace(self.project, self.cache, self.project.all_series())
        kernels = counting.choose_kernels(replace(chosen, **changes), names, series_given)
        return [each.label if each.user_tree else each.series for each in kernels]

    def test_by_default_stock_each_series_and_all(self):
        self.assertEqual(self.choose(), [(), ("mm-cid",), ("inline",), ("mm-cid", "inline")])

    def test_named_kernels_run_once_each(self):
        self.assertEqual(self.choose(["all", "inline,mm-cid", "none"]), [("mm-cid", "inline"), ()])

    def test_options_describe_one_kernel_beside_stock(self):
        self.assertEqual(self.choose(series_given=True, series=("inline",)), [(), ("inline",)])
        self.assertEqual(self.choose(series_given=True, series=()), [()])

    def test_a_tree_is_counted_beside_its_base_or_alone(self):
        self.put_under_git()
        self.assertEqual(self.choose(user_tree=self.linux, series=()), ["tree"])
        self.assertEqual(self.choose(user_tree=self.linux), ["tree", "tree+mm-cid+inline"])
        write(self.linux, {"kernel/new.c": ""})
        self.assertEqual(self.choose(user_tree=self.linux, series=()), ["base", "tree"])


class Validation(ToyCase):
    def test_the_source_tells_which_machine_a_kernel_is_held_to(self):
        prediction = {
            "baseline": {"tlb": {"ipis": 1, "stale_mask_ipis": 10}},
            "new": {"tlb": {"ipis": 2, "stale_mask_ipis": 20}},
        }
        for text, ipis in (("put_flush_tlb_info", 1), ("", 2), ("TLB_REMOTE_WRONG_CPU", 22)):
            write(self.linux, {"arch/x86/mm/tlb.c": text})
            found = validation.predicted(prediction, Linux(self.linux), validation.IPIS)
            self.assertEqual(found, ipis)

    def test_the_replay_sees_one_device_write_for_each_interrupt(self):
        events = [
            (0, "hrtimer_rearm", False),
            (0, "ce_program", False),
            (0, "hrtimer_rearm", True),
            (1, "hrtimer_rearm", False),
            (0, "sched_switch", True),
            (0, "local_timer_entry", True),
            (0, "hrtimer_rearm", False),
        ]
        lines = [
            (f"t-1 (  1) [00{cpu}] d..2.   1.00000{time}: {name}: x\n".encode(), stays)
            for time, (cpu, name, stays) in enumerate(events)
        ]
        left = validation.without_answers(b"".join(line for line, _ in lines))
        self.assertEqual(left, b"".join(line for line, stays in lines if stays))

    def test_a_crossed_count_is_judged_only_between_two_designs(self):
        write(self.linux, {"old/kernel/sched/sched.h": "mm_cid_put_lazy"})
        write(self.linux, {"new/kernel/time/hrtimer.c": "timerqueue_linked"})
        old, new = Linux(self.linux / "old"), Linux(self.linux / "new")

        def misses(traced, crossed, predicted):
            tolerance = validation.tolerance(traced, new, validation.WRITES, crossed)
            cells = (Cell(validation.WRITES, predicted, 1000, tolerance),)
            return validation.misses([validation.Row("pipes", "stock", "patched", cells)])

        self.assertEqual([misses(new, False, count) for count in (899, 900, 1101)], [1, 0, 1])
        self.assertEqual([misses(old, True, count) for count in (749, 750, 1251)], [1, 0, 1])
        self.assertEqual(misses(new, True, 2000), 0)

    def test_a_withheld_prediction_is_a_miss_if_it_would_be_judged(self):
        cells = (Cell(validation.WRITES, None, 500), Cell(validation.IPIS, None, 4))
        rows = [validation.Row("pipes", "stock", "stock", cells)]
        self.assertEqual(validation.misses(rows), 1)
        self.assertIn("withheld / 500 MISS", validation.render(rows, markdown=False))
        self.assertIsNone(validation.as_json(rows)[0]["predicted"])
