# SPDX-License-Identifier: GPL-2.0-only
"""The options of `schedlab sim`, and its two forms of output."""

import re
import signal
import subprocess
import sys
from pathlib import Path

from support import (
    BUNDLED,
    SCHEDLAB,
    SMALL_TRACE,
    CommandTest,
    event,
    on_terminal,
    switch,
    timer_start,
)

PIPES = BUNDLED / "pipe-counted-time.txt.zst"
WORKLOADS = "hackbench", "pools", "database", "munmap", "timers"


def cells(table, label):
    return re.split(r"  +", re.search(rf"^  {label}  +(.*)$", table, re.M)[1])


class Output(CommandTest):
    def test_json_has_the_keys_that_scripts_read(self):
        result = self.sim(PIPES)
        self.assertEqual(result["format_version"], 1)
        expected = {"format": "ftrace", "cpus": 2, "lost_events": 0, "total_events": 40325}
        self.assertEqual({key: result["input"][key] for key in expected}, expected)
        self.assertEqual(result["input"]["events"]["sched_switch"], 4812)
        self.assertEqual(result["traced"]["timer"]["clockevent_programs"], 6875)
        self.assertIsNone(result["violation"])
        self.assertFalse(result["verified"])
        for subsystem in "cid", "timer", "tlb":
            self.assertEqual(list(result["baseline"][subsystem]), list(result["new"][subsystem]))

    def test_table_shows_the_same_result(self):
        result, table = self.sim(PIPES), self.text("sim", PIPES)
        old, new = (result[key]["timer"]["clockevent_programs"] for key in ("baseline", "new"))
        self.assertEqual(
            cells(table, "device writes"), [f"{old:,}", f"{new:,}", f"{old / new:.2f}x", "6,875"]
        )
        timer, cid = result["new"]["timer"], result["baseline"]["cid"]
        share = timer["kept_in_place"] / timer["restarts"]
        self.assertEqual(cells(table, "restarts kept in place"), ["0.0%", f"{share:.1%}"])
        atomics = (cid["atomics_in_switch"] + cid["atomics_in_upkeep"]) / cid["switches"]
        self.assertEqual(cells(table, "all atomic operations, per switch")[0], f"{atomics:.3f}")
        upkeep = [f"{result[key]['cid']['atomics_in_upkeep']:,}" for key in ("baseline", "new")]
        self.assertEqual(cells(table, "atomic operations at fork, exit etc.")[:2], upkeep)

        self.assertTrue(result["assumptions"])
        for assumption in result["assumptions"]:
            self.assertIn(assumption, " ".join(table.split()))

    def test_every_row_has_a_figure(self):
        rows = re.findall(r"^  (\w.*?)  +(\S+) +(\S+)", self.text("sim", PIPES), re.M)
        self.assertEqual(len(rows), 19)
        self.assertEqual([row for row in rows if "-" in row[1:]], [])

    def test_absent_events_are_not_shown_as_zero(self):
        table = self.text("sim", "-", stdin=SMALL_TRACE)
        self.assertIn("Timers: the trace has no such events", table)
        self.assertIn("TLB: the trace has no such events", table)
        self.assertNotIn("device writes", table)
        self.assertFalse(self.sim("-", stdin=SMALL_TRACE)["new"]["timer"]["has_events"])

    def test_failed_write_is_an_error(self):
        for form in [], ["--json"]:
            with self.subTest(form), Path("/dev/full").open("wb") as full:
                argv = [SCHEDLAB, "sim", "-", *form]
                done = subprocess.run(argv, input=SMALL_TRACE, stdout=full, stderr=subprocess.PIPE)
                self.assertEqual(done.returncode, 2)
                self.assertIn(b"cannot write to standard output", done.stderr)

    def test_colour_only_on_a_terminal_that_wants_it(self):
        argv, bold = [SCHEDLAB, "sim", "--workload", "pools"], b"\x1b[1m"
        self.assertIn(bold, on_terminal(argv, {"TERM": "xterm"})[1])
        self.assertNotIn(bold, on_terminal(argv, {"TERM": "xterm", "NO_COLOR": "1"})[1])
        self.assertNotIn(b"\x1b", on_terminal(argv, {"TERM": "dumb"})[1])
        self.assertNotIn("\x1b", self.text(*argv[1:]))


class Options(CommandTest):
    def test_without_changes_only_the_new_code(self):
        whole, part = self.sim(PIPES), self.sim(PIPES, "--without", "lazy-rearm")
        self.assertEqual(part["without"], ["lazy-rearm"])
        self.assertEqual(part["baseline"], whole["baseline"])
        self.assertEqual(part["new"]["timer"]["lazy_skips"], 0)
        self.assertGreater(
            part["new"]["timer"]["clockevent_programs"],
            whole["new"]["timer"]["clockevent_programs"],
        )

    def test_without_takes_lists_and_repeats(self):
        listed = self.sim(PIPES, "--without=lazy-rearm,in-place")
        self.assertEqual(listed["without"], ["in-place", "lazy-rearm"])
        self.assertEqual(listed["new"]["timer"]["kept_in_place"], 0)
        self.assertEqual(self.sim(PIPES, "--without=in-place", "--without=lazy-rearm"), listed)

    def mechanisms(self):
        section = self.text("sim", "--help").partition("Mechanisms")[2]
        return re.findall(r"^  (\S+)", section, re.M)

    def test_every_mechanism_changes_a_count(self):
        tick = self.tmp / "tick-restart.txt"
        tick.write_bytes(
            timer_start(1, 2 * 10**9, 1, "tick_nohz_handler")
            + event(0, "hrtimer_cancel: hrtimer=00000001", 2)
            + timer_start(1, 1_004_000_000, 3, "tick_nohz_handler")
        )
        idle = self.mechanisms()
        for trace in tick, BUNDLED / "mmap-storm.txt.zst", BUNDLED / "pool-affinity.txt.zst", PIPES:
            whole = self.sim(trace)["new"]
            idle = [name for name in idle if self.sim(trace, "--without", name)["new"] == whole]
        self.assertEqual(idle, [])

    def test_every_mechanism_in_the_help_can_go(self):
        names = self.mechanisms()
        self.assertIn("cid-hysteresis", names)
        for name in [*names, ",".join(names)]:
            with self.subTest(name):
                result = self.sim("--workload=database", "--cpus=3", "--verify", "--without", name)
                self.assertEqual(result["without"], name.split(","))
                self.assertTrue(result["verified"])

    def test_bad_options(self):
        (self.tmp / "a").write_bytes(SMALL_TRACE)
        pools = "--workload", "pools"
        for message, *args in [
            ("sim needs an input",),
            ("'b' is one input too many", "a", "b"),
            ("'a' is one input too many", "a", *pools),
            ("--seed is only for --workload", "a", "--seed", "1"),
            ("Choose from: hackbench, pools", "--workload", "pool"),
            ("no mechanism 'lazy'", *pools, "--without", "in-place,lazy"),
            ("no mechanism ''", *pools, "--without", "in-place,"),
            ("unknown or ambiguous option '--fast'", "--fast"),
            ("unknown option '-x'", "-x"),
            ("--cpus needs a value", *pools, "--cpus"),
            ("--verify takes no value", *pools, "--verify=yes"),
            ("from 1 to 4096, not '4097'", "a", "--cpus", "4097"),
            (f"not '{2**64}'", *pools, "--seed", str(2**64)),
        ]:
            with self.subTest(args):
                self.assert_refused(message, "sim", *args)
        for cpus in "0", "1025", "-1", "+4", " 4", "4x", "0x4", "4.0", "", str(2**32 + 4):
            with self.subTest(cpus):
                self.assert_refused(f"from 1 to 1024, not '{cpus}'", "sim", *pools, "--cpus", cpus)


class Workloads(CommandTest):
    def test_all_pass_verify(self):
        for name in WORKLOADS:
            for cpus in 1, 2, 12:
                with self.subTest(name=name, cpus=cpus):
                    result = self.sim("--workload", name, f"--cpus={cpus}", "--verify")
                    self.assertTrue(result["verified"])
                    self.assertEqual(result["input"]["cpus"], cpus)

    def test_a_seed_fixes_the_result(self):
        for name in WORKLOADS:
            with self.subTest(name):
                first, again, other = (
                    self.sim("--workload", name, "--cpus=4", f"--seed={seed}")
                    for seed in (2**64 - 1, 2**64 - 1, 0)
                )
                self.assertEqual(first, again)
                self.assertEqual(first["input"]["seed"], 2**64 - 1)
                self.assertNotEqual(first["baseline"], other["baseline"])

    def test_pools_cross_both_thresholds(self):
        cid = self.sim("--workload=pools", "--cpus=16")["new"]["cid"]
        self.assertEqual((cid["to_cpu_mode"], cid["to_task_mode"]), (4, 4))

    def test_verify_with_hundreds_of_threads(self):
        result = self.sim("--workload=pools", "--cpus=256", "--verify")
        self.assertTrue(result["verified"])
        self.assertEqual(result["new"], self.sim("--workload=pools", "--cpus=256")["new"])

    def test_largest_machine(self):
        result = self.sim("--workload=munmap", "--cpus=1024")
        self.assertEqual((result["input"]["cpus"], result["input"]["tasks"]), (1024, 1025))
        self.assertEqual(result["new"]["cid"]["highest_id"], 1023)


class Process(CommandTest):
    def test_help_starts_with_an_example(self):
        for command in "sim", "record", "tour":
            self.assertRegex(self.text(command, "-h"), r"^Example: (sudo )?schedlab ")

    def test_options_follow_getopt(self):
        trace = SMALL_TRACE.replace(b"comm=task", b"comm=-sh")
        result = self.sim("--ver", "-", "--comm", "-sh", stdin=trace)
        self.assertEqual((result["verified"], result["input"]["chosen_events"]), (True, 3))

    def test_the_input_may_be_an_inherited_descriptor(self):
        argv = ["bash", "-c", '"$0" sim <(cat)', self.program]
        done = subprocess.run(argv, input=SMALL_TRACE, capture_output=True, check=True)
        self.assertIn(b"2 tasks, 3 events", done.stdout)

    def test_a_closed_stdin_is_an_error(self):
        done = subprocess.run(["sh", "-c", '"$0" sim - <&-', self.program], capture_output=True)
        self.assertEqual((done.returncode, done.stderr), (2, b"schedlab: <stdin>: it is closed\n"))

    def test_a_plain_run_imports_no_builder_and_needs_no_program(self):
        argv = [sys.executable, "-I", "-X", "importtime", self.program, "sim", "-"]
        done = subprocess.run(
            argv, input=SMALL_TRACE, capture_output=True, env={"PATH": str(self.tmp)}, check=True
        )
        imported = set(re.findall(r"\| +(\S+)$", done.stderr.decode(), re.M))
        self.assertIn("schedlab.sim.text", imported)
        slow = {"schedlab.building", "dataclasses", "subprocess", "tempfile", "hashlib"}
        self.assertEqual(imported & slow, set())

    def test_a_signal_leaves_no_engine_and_no_file(self):
        argv = [self.program, "sim", "-", "--html=p.html", "--perfetto=p.json"]
        for number, status in (signal.SIGTERM, 143), (signal.SIGINT, 130), (signal.SIGKILL, -9):
            with subprocess.Popen(
                argv,
                cwd=self.tmp,
                env={**self.env, "TMPDIR": str(self.tmp)},
                stdin=subprocess.PIPE,
                stderr=subprocess.PIPE,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as command:
                # More than a pipe holds, so the engine is reading.
                command.stdin.write(SMALL_TRACE + switch(0, 0, 4) * 20_000)
                command.stdin.flush()
                command.send_signal(number)
                # The engine shares stderr, and its input is still open.
                self.assertNotIn(b"Traceback", command.stderr.read())
            self.assertEqual(command.returncode, status)
            self.assertEqual(list(self.tmp.iterdir()), [])

    def test_a_cpu_that_has_left_an_mm_costs_linux_7_3_one_ipi(self):
        def line(task, cpu, event):
            return f"t-{task} ({task}) [00{cpu}] d..2. 1.{next(times):06}: {event}\n".encode()

        def change(cpu, prev, to):
            tasks = f"prev_comm=t prev_pid={prev} prev_prio=120 prev_state=S ==> next_comm=t"
            return line(prev, cpu, f"sched_switch: {tasks} next_pid={to} next_prio=120")

        def flush(freed):
            fields = f"mm=0x1 start=0x0 end=0x1000 shift=12 freed_tables={freed}"
            return line(5, 0, f"flush_mm: (flush_tlb_mm_range+0x0/0x600) {fields}")

        for flushes, ipis in (((0,), 0), ((1,), 1), ((1, 1), 1)):
            times = iter(range(1, 99))
            moves = [change(1, 6, 5), change(1, 5, 6), change(0, 7, 5)]
            counts = self.sim("-", stdin=b"".join([*moves, *map(flush, flushes)]))["new"]["tlb"]
            self.assertEqual((counts["ipis"], counts["stale_mask_ipis"]), (0, ipis))
