# SPDX-License-Identifier: GPL-2.0-only
"""rt-app workloads: how they are written, what their events do, and what is refused."""

import csv
import gzip
import re
import resource
import subprocess

from support import SHARED_TRACES, CommandTest, needs_shared

US, MS = 1000, 1000000
PLAIN = '{\n"tasks": {\n"a": {\n"loop": 3,\n"run": 100,\n"sleep": 50,\n"run": 20\n}\n}\n}\n'


def workload(tasks, duration=-1):
    return f'{{"tasks": {{\n{tasks}\n}}, "global": {{"duration": {duration}}}}}'.encode()


class RtAppTest(CommandTest):
    def simulate(self, tasks, *args, duration=-1):
        return self.sim("-", "--verify", *args, stdin=workload(tasks, duration))

    def threads(self, tasks, *args, **options):
        found = self.simulate(tasks, *args, **options)["input"]["threads"]
        return [(each["name"], each["passes"], each["run_ns"]) for each in found]

    def assert_lasts(self, ms, tasks, *args):
        """But for the time that switches, wakeups and slack take."""
        span = self.simulate(tasks, *args)["input"]["span_ns"]
        self.assertTrue(ms * MS <= span < (ms + 0.9) * MS, span)


class Spelling(RtAppTest):
    def test_every_form_reads_alike(self):
        expected = self.sim("-", stdin=PLAIN.encode())
        self.assertEqual(expected["input"]["format"], "rt-app")
        self.assertEqual(expected["input"]["events"], {"run": 2, "sleep": 1})
        self.assertEqual(expected["input"]["run_ns"], {"1": 360 * US})
        forms = {
            "CRLF": PLAIN.replace("\n", "\r\n"),
            "CR": "// old Mac\r" + PLAIN.replace("\n", "\r"),
            "BOM": "\ufeff" + PLAIN,
            "one line": PLAIN.replace("\n", ""),
            "comments": '/* "{" */\n// }\n' + PLAIN.replace(":", "/* : */: // x\n") + "// end",
            "long comment": "/*" + " " * 100000 + "*/" + PLAIN,
            "trailing commas": PLAIN.replace("\n}", ",\n}"),
            "numbered keys": PLAIN.replace('run": 20', 'run_b2": 20').replace("sleep", "sleep0"),
            "single quotes": PLAIN.replace('"', "'"),
            "no quotes": PLAIN.replace('"', ""),
            "escapes": PLAIN.replace('"a"', '"\\u0061"'),
            "exponent": PLAIN.replace("100", "1.0e2"),
        }
        for name, text in forms.items():
            with self.subTest(name):
                self.assertEqual(self.sim("-", stdin=text.encode()), expected)
        self.assertEqual(self.sim("-", stdin=gzip.compress(PLAIN.encode())), expected)

    def test_names_keep_their_characters(self):
        tasks = '"/* \\"音\\ud83d\\ude00 // ": {"loop": 1, "run": 1}'
        self.assertEqual(self.threads(tasks), [('/* "音😀 // ', 1, US)])

    def test_repeated_tasks_and_phases_all_run(self):
        task = '"a": {"loop": 2, "phases": {"p": {"run": 1}, "p": {"loop": 5, "run": 10}}}'
        self.assertEqual(self.threads(f"{task}, {task}"), [("a", 2, 102 * US)] * 2)

    def test_what_is_left_out_is_named_with_its_line(self):
        tasks = """"a": {"loop": 9, "loop": 1, "run": 1, "iorun": 5, "mem1": 5,
            "mem2": 5, "memrun": {}, "slep": 5, "policy": "SCHED_FIFO", "util_min": 1},
            "b": {"loop": 1, "sleep": 9, "phases": {"p": {"run": 1, "priority": 0}}}"""
        result = self.simulate(tasks)
        named = [re.match(r'Line (.*): "(\w+)"', text).groups() for text in result["notices"]]
        expected = [("2", "loop"), ("2", "iorun"), ("2 and 1 more", "mem"), ("3", "memrun")]
        expected += [("3", "slep"), ("3", "policy"), ("3", "util_min"), ("4", "sleep")]
        self.assertEqual(named, expected)
        self.assertIn('"iorun" is not simulated', self.text("sim", "-", stdin=workload(tasks)))
        self.assert_refused('<stdin>:2: "loop"', "sim", "-", "--strict", stdin=workload(tasks))


class Events(RtAppTest):
    def test_a_task_loops_until_the_duration_and_a_phase_once(self):
        tasks = '"a": {"phases": {"p": {"run": 3000}, "q": {"sleep": 97000}}}'
        self.assertEqual(self.threads(tasks, duration=1), [("a", 10, 30 * MS)])
        self.assertEqual(self.threads(tasks, "--duration=2", duration=1), [("a", 20, 60 * MS)])

    def test_a_loop_of_0_or_minus_1_never_ends_a_phase(self):
        for loop in 0, -1:
            phase = f'"loop": {loop}, "run": 3000, "sleep": 97000'
            phased = f'"a": {{"loop": 1, "phases": {{"p": {{{phase}}}, "q": {{"run": 9}}}}}}'
            self.assertEqual(self.threads(phased, duration=1), [("a", 1, 30 * MS)])
            self.assertEqual(self.threads(f'"a": {{{phase}}}', duration=1), [("a", 10, 30 * MS)])
            self.assert_refused('2: "a" loops for ever', "sim", "-", stdin=workload(phased))

    def test_a_loop_of_0_beside_phases_runs_none_of_them(self):
        self.assertEqual(
            self.threads('"a": {"loop": 0, "phases": {"p": {"run": 9}}}'), [("a", 0, 0)]
        )

    def test_absent_and_null_keys_have_defaults(self):
        self.assert_lasts(30, '"a": {"loop": 3, "run": 900, "timer": {"period": 10000}}')
        self.assert_lasts(3, '"a": {"loop": 3, "run": 1000, "timer": {"ref": "t"}}')
        self.assert_lasts(2, '"a": {"loop": 2, "run": 1000, "cpus": null, "instance": null}')
        named = '"b": {"loop": 1, "timer": {"ref": "unknown", "period": 10000}}'
        self.assert_lasts(20, '"a": {"loop": 1, "timer": {"period": 10000}},' + named)
        waker = '"b": {"loop": 1, "sleep": 4000, "signal": "unknown"}'
        self.assert_lasts(4, '"a": {"loop": 1, "lock": "unknown", "wait": {}},' + waker)

    def test_one_absolute_use_makes_the_timer_absolute(self):
        def task(ref, last_ref):
            return f""""a": {{"loop": 1, "phases": {{
                "p": {{"sleep": 25000, "timer": {{"ref": "{ref}", "period": 10000}}}},
                "q": {{"loop": 3, "timer": {{"ref": "{ref}", "period": 10000}}}},
                "r": {{"timer": {{"ref": "{last_ref}", "period": 0, "mode": "absolute"}}}}}}}}"""

        self.assert_lasts(40, task("t", "t"))
        self.assert_lasts(40, task("unique", "unique"))
        self.assert_lasts(55, task("t", "other"))
        for ref, ms in ("t", 40), ("unique", 55):
            timer = f'"timer": {{"ref": "{ref}", "period": 0, "mode": "absolute"}}'
            self.assert_lasts(ms, task(ref, "other") + f', "b": {{"loop": 1, {timer}}}')

    def test_run_is_work_and_runtime_is_time(self):
        for event, ms in ("run", 40), ("runtime", 20):
            tasks = f'"a": {{"instance": 2, "loop": 1, "{event}": 20000}}'
            span = self.simulate(tasks, "--cpus=1")["input"]["span_ns"]
            self.assertAlmostEqual(span / MS, ms, delta=1.5)

    def test_timers(self):
        def task(ref, mode="relative", more=""):
            timer = f'"timer": {{"ref": "{ref}", "period": 10000, "mode": "{mode}"}}'
            return (
                f'"a": {{"loop": 1, {more} "phases": {{"p": {{"loop": 4, "run": 900, {timer}}}}}}}'
            )

        self.assert_lasts(40, task("unique", more='"instance": 2,'))
        self.assert_lasts(80, task("shared", more='"instance": 2,'))
        shared = self.simulate(task("Unique", more='"instance": 2,'))
        self.assertIn("share the timer in line 2", shared["assumptions"][-1])
        self.assert_lasts(47, task("t", more='"delay": 7000,'))
        late = '"phases": {"late": {"run": 25000}},'
        self.assert_lasts(40, task("t", "absolute", late))
        self.assert_lasts(55.9, task("t", "relative", late))

    def test_affinity_holds_threads_together_until_a_phase_parts_them(self):
        self.assert_lasts(30, '"a": {"instance": 3, "loop": 1, "cpus": [2], "run": 10000}')
        phases = '"p": {"run": 10000}, "q": {"cpus": [%d], "run": 10000}'
        task = '"a": {"loop": 1, "cpus": [%d], "phases": {' + phases + "}}"
        self.assert_lasts(30, task % (0, 5) + "," + task % (1, 5))
        self.assert_lasts(20, task % (0, 1) + "," + task % (1, 0))

    def test_the_machine_has_the_cpus_that_are_named(self):
        tasks = '"a": {"loop": 1, "cpus": [70], "run": 1}'
        self.assertEqual(self.simulate(tasks)["input"]["cpus"], 71)
        self.assertIn('Line 2: "cpus"', self.simulate(tasks, "--cpus=2")["notices"][0])

    def test_mutex_barrier_and_semaphore(self):
        self.assert_lasts(
            9, '"a": {"instance": 3, "loop": 1, "lock": "m", "run": 3000, "unlock": "m"}'
        )
        waiters = '"a": {"instance": 2, "loop": 1, "barrier": "x", "run": 2000, "barrier": "y"}'
        self.assert_lasts(
            7, waiters + ', "b": {"loop": 1, "run": 5000, "barrier": "x", "barrier": "y"}'
        )
        taker = '"b": {"loop": 2, "sleep": 1000, "sem_wait": "s"}'
        self.assert_lasts(
            6, '"a": {"loop": 1, "sem_post": "s", "run": 6000, "sem_post": "s"},' + taker
        )

    def test_a_barrier_needs_a_thread_for_each_mention(self):
        tasks = '"a": {"instance": 2, "loop": 1, "barrier": "x", "run": 9, "barrier": "x"}'
        result = self.simulate(tasks, duration=1)
        self.assertEqual(result["input"]["run_ns"], {"1": 0, "2": 0})
        self.assertIn('the barrier "x", which needs 4 threads', result["notices"][0])

    def test_signal_wakes_one_and_broad_all(self):
        wait = '"lock": "m", "wait": {"ref": "c", "mutex": "m"}, "unlock": "m", "run": 7'
        for event, woken in ("signal", 1), ("broad", 3), ("resume", 3):
            tasks = f'"w": {{"instance": 3, "loop": 1, {wait}}},'
            tasks += f'"s": {{"loop": 1, "sleep": 1000, "{event}": "c"}}'
            self.assertEqual(sum(t[2] for t in self.threads(tasks, duration=1)), woken * 7 * US)

    def test_sync_takes_turns(self):
        turn = '"lock": "m", "sync": {"ref": "c", "mutex": "m"}, "unlock": "m", "run": 1000'
        found = self.threads(f'"a": {{"instance": 2, "loop": 3, {turn}}}', duration=1)
        self.assertEqual(sorted(thread[2] for thread in found), [2 * MS, 3 * MS])

    def test_suspend_waits_on_its_value_only_if_that_is_resumed(self):
        cases = [('"suspend"', "a"), ('"suspend": ""', "a"), ('"suspend": "x"', "a")]
        for suspend, name in [*cases, ('"suspend": "x"', "x")]:
            waker = f'"b": {{"loop": 1, "sleep": 4000, "resume": "{name}"}}'
            self.assert_lasts(5, f'"a": {{"loop": 1, {suspend}, "run": 1000}}, {waker}')

    def test_an_early_resume_is_lost(self):
        tasks = '"a": {"loop": 1, "run": 900, "suspend", "run": 1}, "b": {"loop": 1, "resume": "a"}'
        result = self.simulate(tasks, duration=1)
        self.assertEqual(result["input"]["run_ns"], {"1": 900 * US, "2": 0})
        self.assertIn('"a" waits in line 2 for a resume', result["notices"][0])

    def test_forked_threads_outlive_their_parent(self):
        tasks = '"p": {"loop": 2, "fork": "c"}, "c": {"instance": 0, "loop": 1, "run": 500}'
        self.assertEqual(self.threads(tasks), [("p", 2, 0)] + [("c", 1, 500 * US)] * 2)

    def test_a_forked_thread_inherits_the_cpus_of_its_parents_phase(self):
        phases = '"x": {"cpus": [3], "loop": 2, "fork": "c"}, "y": {"run": 1}'
        parent = f'"p": {{"loop": 1, "phases": {{{phases}}}}}'
        children = {
            '"run": 10000': 20,
            '"cpus": [0, 1], "run": 10000': 10,
            '"phases": {"x": {"cpus": [0, 1], "run": 10000}, "y": {"run": 10000}}': 30,
            '"fork": "grandchild"': 20,
        }
        grandchild = '"grandchild": {"instance": 0, "loop": 1, "run": 10000}'
        for child, ms in children.items():
            with self.subTest(child):
                tasks = f'{parent}, "c": {{"instance": 0, "loop": 1, {child}}}, {grandchild}'
                self.assertAlmostEqual(
                    self.simulate(tasks)["input"]["span_ns"] / MS, ms + 1, delta=2
                )

    def test_a_forked_threads_delay_and_timers_count_from_the_workloads_start(self):
        tasks = '"p": {"loop": 1, "sleep": 5000, "fork": "c"}, "c": {"instance": 0, "loop": 1, %s}'
        self.assert_lasts(9, tasks % '"delay": 8000, "run": 1000')
        self.assert_lasts(8, tasks % '"timer": {"ref": "unique", "period": 8000}')

    def test_yield_gives_way(self):
        def switches(extra):
            tasks = f'"a": {{"instance": 2, "loop": 50, "run": 10, {extra}}}'
            return self.simulate(tasks, "--cpus=1")["new"]["cid"]["switches"]

        self.assertLess(switches(""), 10)
        self.assertGreater(switches('"yield"'), 50)


class Refusals(RtAppTest):
    def test_each_names_the_line_and_the_cause(self):
        cases = {
            '"a": {"run": 1 "sleep": 1}': "2: expected ',' or '}', not '\"'",
            '"a": {"run: 1}': "2: a string has no closing quote",
            '"a\\u0000": {"run": 1}': "2: a string has a bad escape",
            '\n/* "a"': "3: this comment never ends",
            '"a": {"run": 0x10}': "2: '0x10' is not a decimal number",
            '"a": {"run": 1,000}': "2: expected a key",
            '"a": {"run": "5"}': '2: "run" needs a number, but has a string',
            '"a": {"run"}': '2: "run" needs a number, but has nothing',
            '"a": {"run": -5}': '2: "run" needs a whole number from 0 to 2147483647, not -5',
            '"a": {"run": 1.5}': "not 1.5",
            '"a": {"run": 1e999}': "not inf",
            '"a": {"run": 1, "loop": -2}': '2: "loop" needs a whole number from -1',
            '"a": {"run": 1, "cpus": [1024]}': '2: "cpus" needs a whole number from 0 to 1023',
            '"a": {"timer": {"ref": 1}}': '2: "ref" needs a string, but has a number',
            '"a": {"timer": {\n"mode": "abs"}}': "3: a timer's mode is",
            '"a": {"fork": "b"},\n"b": {"barrier": "x"}': '3: "b" is forked in line 2',
            '"a": {"exec": 5}': '2: "a" has no events; "exec" is not one',
            '"a": {"phases": {\n"p": {"loop": 2}}}': '3: "p" has no events',
            '"a": {"loop": 1, "fork": "b"}': '2: there is no task "b" to fork',
            '"a": {"instance": 0, "run": 1}': '1: "tasks" starts no thread',
            '"a": ' + "[" * 100000: "2: the JSON is nested more than 32 deep",
            '"a": {"instance": 9000, "run": 1},\n'
            * 2: "3: the workload has more than 16384 threads",
            '"a": {"run": 1}': '2: "a" loops for ever, and the workload has no duration',
            '"a": {"loop": 1, "suspend"}': "2: deadlock: no thread can run",
            '"a": {"loop": 1, "lock": "m",\n"lock": "m"}': '3: deadlock: "a" locks "m"',
            '"a": {"loop": 999, "sleep": 2e9}': "lasts more than 1000000 seconds",
        }
        for tasks, message in cases.items():
            with self.subTest(tasks[:50]):
                (self.tmp / "w.json").write_bytes(workload(tasks))
                self.assertIn("schedlab: w.json:", self.assert_refused(message, "sim", "w.json"))

    def test_a_duration_does_not_excuse_these(self):
        def locks(first, second):
            return f'"{first}": {{"lock": "{first}", "run": 500, "lock": "{second}"}}'

        cases = {
            '"a": {"run": 0, "mem": 5}': '2: "a" loops without taking time',
            '"a": {"lock": "m", "unlock": "m", "yield"}': "loops without taking time",
            locks("x", "y") + "," + locks("y", "x"): "can never unlock",
            '"a": {"loop": 1, "run": 1, "fork": "a"}': "starts more than 16384 threads",
            '"a": {"run": 1}': "simulated events; the limit is 5e+08",
        }
        for tasks, message in cases.items():
            with self.subTest(tasks):
                self.assert_refused(message, "sim", "-", stdin=workload(tasks, 100000))

    def test_other_json_and_cut_files(self):
        self.assert_refused('no "tasks"', "sim", "-", stdin=b'{"global": {}}')
        self.assert_refused("expected the end of the file", "sim", "-", stdin=PLAIN.encode() * 2)
        for end in range(PLAIN.index('"') + 1, len(PLAIN) - 1, 3):
            self.assert_refused("<stdin>:", "sim", "-", stdin=PLAIN[:end].encode())

    def test_size_and_memory(self):
        def run(text, megabytes):
            def limit():
                resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))

            argv = [self.program, "sim", "-"]
            return subprocess.run(argv, input=text, capture_output=True, preexec_fn=limit)

        if run(PLAIN.encode(), 100).returncode:
            self.skipTest("this build, as one with a sanitizer, needs more address space")
        huge = gzip.compress(b'{"tasks": [' + b"0," * (9 << 20), 1)
        many = gzip.compress(b'{"tasks": [' + b"0," * (7 << 20), 1)
        for text, message in (huge, b"larger than 16 MiB"), (many, b"out of memory"):
            done = run(text, 100)
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)


@needs_shared
class PublicFiles(RtAppTest):
    def test_manifest(self):
        public = SHARED_TRACES / "public"
        lines = (public / "MANIFEST.tsv").read_text(encoding="utf-8").splitlines()
        rows = [
            row for row in csv.DictReader(lines, delimiter="\t") if "rt-app JSON" in row["format"]
        ]
        self.assertTrue(rows)
        for row in rows:
            with self.subTest(row["file"]):
                found = self.sim(public / row["file"], "--verify")["input"]
                file = found["rt_app"]
                event = "run" if file["run_us"] else "runtime"
                facts = [
                    f"{file['tasks']} tasks, {found['tasks']} threads",
                    f"{found['total_events']} event keys",
                    f"{event} values sum to {file[event + '_us']} us",
                    f"duration {found['span_ns'] / 1e9:g} s",
                ]
                self.assertEqual(", ".join(facts), row["notes"].partition(";")[0])
                self.assertGreater(min(thread["passes"] for thread in found["threads"]), 50)

    def test_default_loop(self):
        found = self.sim(SHARED_TRACES / "forms/rtapp-default-loop.json")["input"]
        threads = [(each["name"], each["passes"], each["run_ns"]) for each in found["threads"]]
        self.assertEqual(threads, [("drip", 100, 100 * MS), ("burst", 3, 6 * MS)])
