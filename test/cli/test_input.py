# SPDX-License-Identifier: GPL-2.0-only
"""How a trace gets in, and what a bad one gets."""

import gzip
import json
import os
import random
import re
import shutil
import unittest

from support import BUNDLED, SMALL_TRACE, CommandTest, switch, timer_start, unpacked


class Input(CommandTest):
    def save(self, data, name="trace.txt"):
        (self.tmp / name).write_bytes(data)
        return name

    def test_file_stdin_and_gzip_agree(self):
        plain = self.sim(self.save(SMALL_TRACE))
        self.assertEqual(plain["input"]["events"], {"sched_switch": 3})
        self.assertEqual(plain["input"]["tasks"], 2)
        self.assertEqual(plain["new"]["cid"]["switches"], 3)

        zipped = gzip.compress(SMALL_TRACE)
        self.assertEqual(self.sim(self.save(zipped)), plain)
        plain["input"]["name"] = "-"
        self.assertEqual(self.sim("-", stdin=SMALL_TRACE), plain)
        self.assertEqual(self.sim("-", stdin=zipped), plain)

    def test_zstd_on_stdin(self):
        result = self.sim("-", stdin=(BUNDLED / "mmap-storm.txt.zst").read_bytes())
        self.assertEqual(result["input"]["total_events"], 9106)

    def test_two_recordings_in_one_file_add_up(self):
        data = (BUNDLED / "pipe-counted-time.txt.zst").read_bytes()
        once, twice = (self.sim("-", "--verify", stdin=data * n) for n in (1, 2))
        self.assertEqual(once["notices"], [])
        [notice] = twice["notices"]
        self.assertRegex(notice, r"time goes backwards, first at line 40350\..* back: 1\.$")
        for variant in "baseline", "new":
            for subsystem, key in ("cid", "atomics"), ("timer", "interrupts"), ("timer", "starts"):
                self.assertEqual(twice[variant][subsystem][key], 2 * once[variant][subsystem][key])

    @unittest.skipUnless(shutil.which("zstd"), "zstd is not installed")
    def test_a_capture_grouped_by_cpu_gives_the_same_counts(self):
        text = unpacked("mmap-storm")
        events = [line for line in text.splitlines(True) if not line.startswith(b"#")]
        columns = re.compile(rb"\[(\d+)\] \S+ +([\d.]+): ")
        grouped = sorted(events, key=lambda line: columns.search(line)[1])
        by_time = sorted(grouped, key=lambda line: float(columns.search(line)[2]))

        expected = self.sim("-", stdin=b"".join(by_time))
        found = self.sim("-", "--verify", stdin=gzip.compress(b"".join(grouped), 1))
        self.assertGreater(found["new"]["tlb"]["ipis"], 100)
        for key in "input", "baseline", "new", "traced":
            self.assertEqual(found[key], expected[key])
        self.assertIn("merged by their timestamps", str(found["assumptions"]))

    def test_bytes_after_the_compressed_data_are_reported(self):
        result = self.sim("-", stdin=gzip.compress(SMALL_TRACE) + b"done in 2 s\n")
        self.assertEqual(result["input"]["events"], {"sched_switch": 3})
        self.assertRegex(str(result["notices"]), "after the end of the compressed data.*: 12")

    def test_trace_event_json_is_no_workload(self):
        data = json.dumps({"traceEvents": [], "systemTraceEvents": SMALL_TRACE.decode()})
        found = self.sim(self.save(gzip.compress(data.encode()), "trace.json.gz"))["input"]
        self.assertEqual((found["format"], found["tasks"]), ("Trace Event JSON", 2))

    def test_cpus_need_not_be_in_step(self):
        data = switch(0, 10, 900_000) + switch(0, 11, 1, cpu=1) + switch(10, 0, 899_999)
        self.assertEqual(self.sim("-", stdin=data)["notices"], [])

    def test_a_large_machine_whose_time_only_goes_backwards(self):
        data = b"".join(switch(0, 0, 999_000 - 1000 * n, cpu=4095) for n in range(999))
        [notice] = self.sim("-", "--verify", stdin=data)["notices"]
        self.assertIn("Steps back: 998.", notice)

    def test_verify_with_many_live_timers(self):
        data = b"".join(timer_start(n + 1, 10**10 + n, n) for n in range(50_000))
        result = self.sim("-", "--verify", stdin=data)
        self.assertTrue(result["verified"])
        self.assertEqual(result["new"]["timer"]["tree_inserts"], 50_000)

    def test_empty(self):
        self.assert_refused("schedlab: trace.txt: ", "sim", self.save(b""), "--json")
        self.assert_refused("schedlab: <stdin>: ", "sim", "-")

    def test_missing_file_and_directory(self):
        self.assertIn("No such file", self.assert_refused("schedlab: absent: ", "sim", "absent"))
        self.assert_refused("directory", "sim", ".")

    def test_binary(self):
        self.assert_refused("binary", "sim", self.save(random.Random(1).randbytes(100_000)))

    def test_cut_off_last_line(self):
        name = self.save(SMALL_TRACE + switch(0, 12345, 4)[:-18])
        result = self.sim(name)
        self.assertEqual(result["input"]["events"], {"sched_switch": 3})
        self.assertTrue(result["input"]["last_line_cut"])
        self.assertIn("cut off", self.text("sim", name))

    def test_cut_off_gzip_gives_no_result(self):
        self.assert_refused("gzip", "sim", self.save(gzip.compress(SMALL_TRACE)[:-12]))

    def test_line_of_100_mb(self):
        name = self.save(SMALL_TRACE + b"x" * 100_000_000 + b"\n")
        self.assert_refused("schedlab: trace.txt:5: ", "sim", name)

    def test_cpu_4_billion(self):
        name = self.save(SMALL_TRACE + switch(0, 10, 4, cpu=4_000_000_000))
        self.assertIn("4000000000", self.assert_refused("schedlab: trace.txt:5: ", "sim", name))

    def test_a_name_is_text_whatever_its_bytes(self):
        name = os.fsdecode(b'caf\xc3\xa9 "\xff\x1b[2J\x7f\xc2\x9b')
        shown = 'café "\\xff\\x1b[2J\\x7f\\xc2\\x9b'
        self.assert_refused(shown, "sim", name)

        self.save(SMALL_TRACE, name)
        self.assertIn(shown, self.text("sim", name))
        output = self.text("sim", name, "--json")
        self.assertTrue(output.replace("\n", "").isprintable())
        self.assertEqual(json.loads(output)["input"]["name"], 'café "\\xff\x1b[2J\x7f\x9b')

    def test_a_name_may_look_like_an_option(self):
        self.assertEqual(self.sim("--", self.save(SMALL_TRACE, "--verify"))["verified"], False)
