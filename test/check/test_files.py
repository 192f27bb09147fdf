# SPDX-License-Identifier: GPL-2.0-only
"""What the checker's commands write, and what they leave behind."""

import json
import os
import shutil
import signal
import stat
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from commanding import HERE, LIVELOCK, SMALL, CommandTest

FAILING = ("check", *SMALL, "--patch", LIVELOCK)
DEFAULT_NAME = "cid-one-cpu.counterexample.json"


class Outputs(CommandTest):
    def test_no_input_or_other_output_is_replaced(self):
        shutil.copy(LIVELOCK, self.cwd / "my.diff")
        shutil.copy(HERE / "counterexample-v1.json", self.cwd / "c.json")
        (self.cwd / "link").symlink_to("my.diff")
        before = {path: path.read_bytes() for path in self.cwd.iterdir()}
        for line, message in {
            "check --patch my.diff --save my.diff": "is the input",
            "check --patch my.diff --perfetto link": "is the input",
            "check --replay c.json --perfetto ./c.json": "is the input",
            "check --save a --perfetto ./a": "both write",
            "reproduce join-without-mm --save a --perfetto a": "both write",
            "check --save - --json": "both write standard output",
            "check --save .": "Is a directory",
            "check --save no/such": "No such file",
        }.items():
            self.assertIn(message, self.refused(*line.split()))
        self.assertEqual({path: path.read_bytes() for path in self.cwd.iterdir()}, before)
        bug = self.sources / "sim/check/bugs/cid" / LIVELOCK.name
        self.assertIn("is the input", self.refused("reproduce", bug.stem, "--save", bug))

    def test_a_link_and_a_mode_are_kept(self):
        private, link = self.cwd / "private", self.cwd / "link"
        private.touch(mode=0o600)
        link.symlink_to(private)
        self.schedlab(*FAILING, "--save", link, status=1)
        self.assertTrue(link.is_symlink())
        self.assertEqual(stat.S_IMODE(private.stat().st_mode), 0o600)
        self.assertEqual(json.loads(private.read_text())["invariant"], "PROGRESS")

    def test_a_dash_is_standard_output(self):
        done = self.schedlab(*FAILING, "--save", "-", status=1)
        self.assertEqual(json.loads(done.stdout)["invariant"], "PROGRESS")
        self.assertIn("fail: a rule is broken", done.stderr)
        self.assertEqual(list(self.cwd.iterdir()), [])

    def test_the_default_name_avoids_a_link_and_the_timeline(self):
        (self.cwd / DEFAULT_NAME).symlink_to("nowhere")
        timeline = DEFAULT_NAME.replace(".", "-2.", 1)
        done = self.schedlab(*FAILING, "--perfetto", timeline, status=1)
        self.assertIn(f"--replay {DEFAULT_NAME.replace('.', '-3.', 1)}", done.stdout)
        self.assertIn("traceEvents", json.loads((self.cwd / timeline).read_text()))
        self.assertFalse((self.cwd / "nowhere").exists())

    def test_a_full_disk_does_not_hide_the_verdict(self):
        self.assertIn("No space", self.schedlab(*FAILING, "--save", "/dev/full", status=1).stderr)


def is_searching(leader):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if os.getsid(int(path.parent.name)) == leader and b"\0search\0" in path.read_bytes():
                return True
    return False


class Signals(CommandTest):
    def terminate(self, *arguments, when):
        with subprocess.Popen(
            [self.program, *arguments],
            cwd=self.cwd,
            env={**os.environ, "TMPDIR": str(self.cwd)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:
            while process.poll() is None and not when(process.pid):
                time.sleep(0.01)
            process.terminate()
        self.assertEqual(process.returncode, 128 + signal.SIGTERM)
        self.assertFalse(is_searching(process.pid))
        self.assertEqual(list(self.cwd.iterdir()), [])

    def test_during_a_build_and_during_a_search(self):
        def has_a_copy(_):
            with suppress(FileNotFoundError):
                return any(self.cwd.glob("*/*/src"))

        patch = self.diff(("src/cid/mm_cid.c", "running / 4", "(running >> 2)"))
        for arguments in (
            ("check", "--scenario", "cid/threads", "--cpus", "4", "--patch", patch),
            ("reproduce", "cid"),
            ("mutate", "cid"),
        ):
            for when in (has_a_copy, is_searching):
                with self.subTest(arguments[0], when=when.__name__):
                    self.terminate(*arguments, when=when)
