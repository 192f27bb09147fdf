# SPDX-License-Identifier: GPL-2.0-only
"""Run times, the filters, --strict and the limit on live tasks."""

from support import BUNDLED, SMALL_TRACE, CommandTest, event, switch

REAL = BUNDLED / "pipe-counted-time.txt.zst"


def named_switch(prev, next, time):
    names = {0: "swapper/0", 10: "reed", 11: "moss", 12: "fifteen-letters"}
    text = f"sched_switch: {names[prev]}:{prev} [120] R ==> {names[next]}:{next} [120]"
    tgid = "-----" if not prev else 10 if prev < 12 else 12
    return f"  a-{prev} ({tgid:>5}) [000] 1.{time:06}: {text}\n".encode()


TRACE = b"".join(
    named_switch(*step) for step in [(0, 10, 0), (10, 11, 100), (11, 12, 300), (12, 0, 700)]
)


class Filters(CommandTest):
    def chosen(self, *options):
        result = self.sim("-", "--verify", *options, stdin=TRACE)
        self.assertEqual(result["input"]["events"], {"sched_switch": 4})
        micros = {int(tid): ns // 1000 for tid, ns in result["input"]["run_ns"].items()}
        return result["new"]["cid"]["switches"], micros

    def test_tasks(self):
        self.assertEqual(self.chosen(), (4, {10: 100, 11: 200, 12: 400}))
        self.assertEqual(self.chosen("--pid", "11"), (2, {11: 200}))
        self.assertEqual(self.chosen("--pid", "10"), (3, {10: 100, 11: 200}))
        self.assertEqual(self.chosen("--pid=11,12"), (3, {11: 200, 12: 400}))
        self.assertEqual(self.chosen("--comm", "reed"), (2, {10: 100}))
        self.assertEqual(self.chosen("--comm", "fifteen-letters-and-more"), (2, {12: 400}))

    def test_times(self):
        middle = (2, {10: 50, 11: 200, 12: 100})
        self.assertEqual(self.chosen("--from", "1.00005", "--to", "1.0004"), middle)
        self.assertEqual(self.chosen("--from", "+.00005", "--to", "+0.0004"), middle)
        self.assertEqual(self.chosen("--to", "1.0001", "--comm", "reed"), (2, {10: 100}))

    def test_two_halves_make_the_whole(self):
        whole = self.sim(REAL)
        halves = self.sim(REAL, "--to", "+0.05"), self.sim(REAL, "--from", "+0.050000001")
        for variant in "baseline", "new":
            for group, key in ("cid", "atomics"), ("timer", "clockevent_programs"):
                parts = [half[variant][group][key] for half in halves]
                self.assertEqual(sum(parts), whole[variant][group][key])
                self.assertNotIn(0, parts)

    def test_bad_filters(self):
        for option, value in [
            *(("--pid", bad) for bad in ("", "0", "1,", "x", "4194305")),
            *(("--from", bad) for bad in ("", ".", "-1", "1e3", "1,5", "0.0000000001", "9" * 11)),
        ]:
            self.assert_refused(option, "sim", "-", f"{option}={value}", stdin=TRACE)
        self.assert_refused("later than", "sim", "-", "--from=2", "--to=1", stdin=TRACE)
        self.assert_refused("runs from 1.000000 to 1.000700", "sim", "-", "--pid=9", stdin=TRACE)
        self.assert_refused("only for traces", "sim", "--workload=pools", "--pid=1")

    def test_a_gap_is_no_run_time(self):
        data = switch(0, 10, 1) + b"CPU:0 [LOST 5 EVENTS]\n" + switch(10, 11, 5) + switch(12, 0, 9)
        self.assertEqual(self.sim("-", stdin=data)["input"]["run_ns"], {"10": 0, "11": 0, "12": 0})

    def test_strict(self):
        data = SMALL_TRACE + b"noise \x1b\n" + SMALL_TRACE + b"more\n"
        found = self.sim("-", stdin=data)["input"]
        self.assertEqual((found["unreadable_lines"], found["first_unreadable"]["line"]), (2, 5))
        self.assertIn('"noise ?"', " ".join(self.text("sim", "-", stdin=data).split()))
        self.assert_refused(":5: not a trace event: noise", "sim", "-", "--strict", stdin=data)
        self.assert_refused("cut off", "sim", "-", "--strict", stdin=SMALL_TRACE[:-5])
        self.sim("-", "--strict", stdin=b"$ cat trace\n" + SMALL_TRACE)

    def test_too_many_live_tasks(self):
        text = "task_newtask: pid={} comm=a clone_flags=10100 oom_score_adj=0"
        data = b"".join(event(1, text.format(tid), 1) for tid in range(2, 40_000))
        message = "<stdin>:32768: more than the limit of 32768 live tasks"
        self.assert_refused(message, "sim", "-", "--cpus=4096", stdin=data)
