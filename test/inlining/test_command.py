# SPDX-License-Identifier: GPL-2.0-only
"""The command, with the host's gcc. No test looks at how long anything takes."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from stopping import COMPILING, TIMING, assert_sigterm_leaves_nothing

from schedlab.bench import compilers
from schedlab.bench.inlining import objects, timing
from schedlab.bench.inlining.variants import Variant
from schedlab.errors import CommandError
from schedlab.host import Host
from schedlab.layout import PROGRAM
from schedlab.sources import Tree

SMALL = ("--opt=O2", "--layouts=6", "--rounds=1", "--cold=thrash", "--branches=64")


def inlining(*arguments, cwd=None):
    command = [PROGRAM, "inlining", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def write_program(path, data):
    path.write_bytes(data)
    path.chmod(0o755)


class MatrixTest(unittest.TestCase):
    def test_json(self):
        done = inlining("--cc=gcc,no-such-cc", "--json", *SMALL)
        self.assertEqual(done.returncode, 0, done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual(report["format_version"], 1)
        self.assertEqual([entry["name"] for entry in report["skipped"]], ["no-such-cc"])
        self.assertEqual(report["controls"]["same"]["comparisons"], 12 * len(report["builds"]))

        for build in report["builds"]:
            rows = {(row["path"], row["arm"]): row for row in build["rows"]}
            for path, subject in (
                ("switch/symmetric", "finish_task_switch"),
                ("cid", "mm_cid_switch_to"),
            ):
                self.assertIn(subject, rows[path, "out-of-line"]["functions"])
                self.assertNotIn(subject, rows[path, "always"]["functions"])
                self.assertEqual(rows[path, "always"]["calls"], [])
            times = rows["switch/asymmetric", "always"]["times"]
            self.assertEqual(set(times), {"tail", "whole"})
            cell = times["tail"]["cold"]
            self.assertTrue(cell["ns_low"] <= cell["ns"] <= cell["ns_high"])
            self.assertEqual(set(rows["timer", "always"]["times"]), {"whole"})

    def test_table(self):
        done = inlining("--cc=gcc", *SMALL)
        difference = r"[-+][\d.]+ \[[-+][\d.]+, [-+][\d.]+\] [=~ ] +"
        self.assertRegex(done.stdout, rf"always +({difference}){{4}} *0  __schedule \d+")
        self.assertIn("Same against same: ", done.stdout)

    def test_a_copy_that_does_not_do_its_work_is_caught(self):
        with Tree(folders=("src", "bench")).copied() as tree:
            model = tree.root / "bench/inlining/paths/switch.c"
            model.write_text(model.read_text().replace("\tfinish_task(prev);\n", ""))
            compiled = objects.compile_arms(tree, Variant(compilers.find("gcc"), "O2"))
            program = objects.link(tree, compiled, 1, 1, 64)
        with self.assertRaisesRegex(CommandError, "switch/.*did not release the task"):
            timing.measure(program, Host.read(), timing.THRASH, 1, 1, 1)

    def test_its_programs_are_google_benchmarks(self):
        with tempfile.TemporaryDirectory() as folder:
            program = inlining("--cc=gcc", "--programs", folder, *SMALL).stdout.splitlines()[0]
            self.assertEqual(program, f"{folder}/gcc-O2")
            flags = "--benchmark_filter=^cid/whole/warm", "--benchmark_format=json"
            runs = json.loads(subprocess.check_output([program, *flags]))["benchmarks"]
        arms = [run["name"].split("/")[3] for run in runs]
        self.assertEqual(arms, ["arm:added-calls", "arm:always", "arm:choice", "arm:out-of-line"])
        self.assertTrue(all(run["ticks"] > 0 for run in runs))

    def test_sigterm_leaves_nothing(self):
        for stage in COMPILING, TIMING:
            with self.subTest(stage):
                command = "inlining", "--cc=gcc", "--opt=O2", "--layouts=6", "--rounds=10000"
                assert_sigterm_leaves_nothing(self, stage, *command)


class BadInputTest(unittest.TestCase):
    def refused(self, message, *arguments, cwd=None):
        done = inlining(*arguments, cwd=cwd)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertRegex(done.stderr, message)
        self.assertNotIn("Traceback", done.stderr)

    def test_options(self):
        self.refused("has an empty name", "--cc=gcc,")
        self.refused("'O3' is not one of O2, Os", "--opt=O3")
        self.refused("from 6 to", "--layouts=5")
        self.refused("--image needs --kernel", "--image")
        self.refused("--rounds has no effect with --kernel", "--kernel", "--rounds=2")
        self.refused("cannot run on CPU 99999", "--cc=gcc", "--pin=99999")
        self.refused("cannot find the kernel source", "--cc=gcc", "--kernel", "--source=/no/such")

    def test_a_broken_compiler_is_named(self):
        only_answers = b'#!/bin/sh\ncase "$*" in *-MD*) echo oops >&2; exit 1;; esac\nexec gcc "$@"'
        for data, message in (
            (b"#!/bin/sh\nexit 1", "failed"),
            (b"#!/bin/sh\nexit 0", "does not answer as gcc or clang does"),
            (b"#!/bin/sh\nprintf '\\377'", "does not answer as gcc or clang does"),
            (b"\0\0\0\0", "Exec format error"),
            (only_answers, "does not build\n  oops"),
        ):
            with self.subTest(message), tempfile.TemporaryDirectory() as scratch:
                write_program(Path(scratch) / "my cc", data)
                self.refused(f"skipping ./my cc: .*{message}", "--cc=./my cc", cwd=scratch)
