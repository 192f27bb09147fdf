# SPDX-License-Identifier: GPL-2.0-only
"""The kit's script and programs on this machine, and never as root: see boot_kit.py for that."""

import contextlib
import io
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from schedlab import layout
from schedlab.kernel import arch, kit, measuring
from schedlab.linux import source

NOBODY = 65534
UNPRIVILEGED = {} if os.getuid() else {"user": NOBODY, "group": NOBODY, "extra_groups": []}


@unittest.skipUnless(all(map(shutil.which, ("gcc", "ccache"))), "no gcc or ccache")
class Kit(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        # Without Linux's source, which would take long to unpack.
        with contextlib.redirect_stderr(io.StringIO()):
            cls.archive = kit.build(arch.HOST, source.Cache(Path(), Path("no-such-tarball")))

    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" with a space")))
        self.dir.chmod(0o777)
        subprocess.run(["tar", "-xzf", self.archive], cwd=self.dir, check=True)
        (self.dir / kit.DIRECTORY).chmod(0o755)
        (self.dir / kit.DIRECTORY / "bin").chmod(0o755)

    def start(self, *arguments):
        command = ["sh", kit.SCRIPT, "--quick", "--samples=2", "-o", "out/a.json", *arguments]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        environment = {"PATH": os.defpath, "TMPDIR": str(self.dir)}
        return subprocess.Popen(command, cwd=self.dir, env=environment, **streams, **UNPRIVILEGED)

    def measure(self, *arguments, status=0):
        script = self.start(*arguments)
        errors = script.communicate()[1]
        self.assertEqual(script.returncode, status, errors)
        return errors

    def result(self):
        return json.loads((self.dir / "out/a.json").read_text())

    def entries(self):
        return {each["name"]: each for each in self.result()["experiments"]}

    def files(self):
        return sorted(path.name for path in self.dir.iterdir())

    def replace_program(self, name, text):
        (self.dir / kit.DIRECTORY / "bin" / name).write_text(f"#!/bin/sh\n{text}\n")

    def test_an_unprivileged_run_is_read_by_compare(self):
        self.measure("switch", "timers", "threads", "--series", 'a "b"\\\té')
        entries = self.entries()
        self.assertEqual([s["hand_overs"] for s in entries["switch/plain"]["samples"]], [4000] * 2)
        self.assertEqual(entries["threads/8x8"]["samples"][0]["threads"] % 8, 0)
        self.assertIn("needs root", entries["timers/hrtick-on"]["reason"])
        self.assertEqual(self.result()["kernel"]["series"].rstrip(), 'a "b"\\')
        self.assertTrue(self.result()["complete"])
        compare = [layout.PROGRAM, "compare", "out"]
        self.assertIn("Skipped timers", subprocess.check_output(compare, cwd=self.dir, text=True))

    def test_a_workload_is_timed_in_an_empty_directory(self):
        workload = self.dir / "my load"
        workload.write_text('#!/bin/sh\ntest -z "$(ls)" && touch litter && printf talk\n')
        workload.chmod(0o755)
        self.measure("counters", "--run", workload.name)
        entries = self.entries()
        self.assertEqual([list(each) for each in entries["run"]["samples"]], [["elapsed_ns"]] * 2)
        counted = entries["counters/run"]
        self.assertTrue("counter" in counted.get("reason", "") or len(counted["samples"][0]) > 1)

        (self.dir / "out/a.json").unlink()
        workload.write_text("#!/bin/sh\nexit 4\n")
        self.measure("run", "--run", workload.name, status=1)
        self.assertEqual(self.entries()["run"]["reason"], "exit code 4")

    def test_a_failure_is_recorded_and_the_rest_still_runs(self):
        self.replace_program("thread_churn", 'test "$1" = 8 || exec echo {}; echo oh >&2; exit 1')
        self.measure("threads", status=1)
        first, second = self.entries().values()
        self.assertEqual((first["status"], first["reason"]), ("fail", "oh"))
        self.assertEqual(second["status"], "pass")

    def test_a_signal_keeps_what_has_finished_and_leaves_nothing_behind(self):
        hang = 'sleep 600 & echo $! >"$TMPDIR/new"; mv "$TMPDIR/new" "$TMPDIR/pid"; wait'
        self.replace_program("thread_churn", f'test "$1" = 32 || exec echo {{}}; {hang}')
        with self.start("threads") as script:
            while not (self.dir / "pid").exists() and script.poll() is None:
                time.sleep(0.01)
            script.send_signal(signal.SIGTERM)
            self.assertIn("What had finished is in", script.communicate()[1])
        self.assertEqual(script.returncode, 128 + signal.SIGTERM)
        self.assertEqual(list(self.entries()), ["threads/8x8"])
        self.assertFalse(self.result()["complete"])
        self.assertFalse(Path("/proc", (self.dir / "pid").read_text().strip()).exists())
        self.assertEqual(self.files(), ["out", "pid", kit.DIRECTORY])

    def test_bad_usage_writes_nothing(self):
        (self.dir / "link").symlink_to("nowhere")
        for arguments, problem in (
            (["everything"], f"choose from: {' '.join(measuring.PARTS)}\n"),
            (["--samples", "0"], "at least one"),
            (["--samples", "1e3"], "not a whole number"),
            (["--cpu", "9999"], "not online"),
            (["--platform=cloud"], "not hardware"),
            (["run"], "needs --run"),
            (["--run", "nothing"], "no file nothing"),
            (["--series"], "needs a value"),
            (["--reboot"], "no option --reboot"),
            (["-o", "/proc/a.json"], "cannot write"),
            (["-o", kit.SCRIPT], "exists already"),
            (["-o", "link"], "exists already"),
            (["-o", "-"], "needs a file"),
        ):
            self.assertIn(problem, self.measure(*arguments, status=2))
        self.assertEqual(self.files(), ["link", kit.DIRECTORY])

    def test_a_program_is_stopped_at_its_time_limit(self):
        command = [self.dir / kit.DIRECTORY / "bin/supervise", "1", "sleep", "600"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stderr), (124, "not finished after 1 s\n"))
