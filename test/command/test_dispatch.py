# SPDX-License-Identifier: GPL-2.0-only
"""The launcher: finding commands, help, and how a command ends."""

import os
import shutil
import signal
import subprocess
import time

from scratch import ScratchTest, script

from schedlab import layout
from schedlab.main import COMMANDS


class Dispatch(ScratchTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.tmp / "a prefix"
        (self.prefix / "bin").mkdir(parents=True)
        (self.prefix / "share/schedlab").mkdir(parents=True)
        (self.prefix / "share/schedlab/src").symlink_to(layout.PROJECT / "src")
        self.program = shutil.copy(layout.PROGRAM, self.prefix / "bin")
        self.env = {"PATH": str(self.tmp / "path")}

    def script(self, name, body):
        script(self.tmp / name, body)

    def text(self, *arguments, status=0):
        command = [self.program, *arguments]
        done = subprocess.run(command, cwd=self.tmp, env=self.env, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status == 2 else done.stdout

    def test_version(self):
        self.assertRegex(self.text("--version"), r"^schedlab \d+\.\d+\.\d+\n$")

    def test_takes_no_code_from_its_surroundings(self):
        self.script("path/python3", "exit 9")
        self.write({"libc.so.6": "no library", "signal.py": "exit(9)"})
        self.env["PYTHONPATH"] = str(self.tmp)
        self.assertIn("schedlab", self.text("--version"))

    def test_help(self):
        for arguments in ["--help"], ["help"]:
            self.assertRegex(self.text(*arguments), r"^Example: schedlab ")
        self.assertEqual(self.text("help", "check"), self.text("check", "--help"))

    def test_arguments_and_status_pass_through(self):
        self.script("path/schedlab-extra", 'printf "[%s]" "$@"; exit 3')
        self.assertEqual(self.text("extra", "a b", "", "--json", status=3), "[a b][][--json]")

    def test_libexec_comes_first_even_through_a_link(self):
        self.script("path/schedlab-extra", "echo path")
        self.script("a prefix/libexec/schedlab/schedlab-extra", "echo libexec")
        (self.tmp / "link").symlink_to(self.program)
        self.program = self.tmp / "link"
        self.assertEqual(self.text("extra"), "libexec\n")

    def test_help_lists_each_command_once(self):
        for name in "extra", "bench":
            self.script(f"path/schedlab-{name}", "")
        self.write({"path/schedlab-data": ""})
        listing = self.text("--help")
        for name in COMMANDS:
            self.assertEqual(listing.count(f"\n  {name} "), 1)
        self.assertIn("\n  extra\n", listing)
        self.assertNotIn("data", listing)

    def test_unknown(self):
        self.assertIn("'smi' is not a command", self.text("smi", status=2))
        self.assertIn("unknown option '--cpus'", self.text("--cpus", "4", status=2))
        self.write({"trace.txt": ""})
        self.assertIn("schedlab sim FILE", self.text("trace.txt", status=2))

    def test_a_name_cannot_move_the_cursor(self):
        self.assertNotIn("\x1b", self.text("\x1b[2J", status=2))

    def test_sigterm_leaves_no_scratch_folder(self):
        (scratch := self.tmp / "scratch").mkdir()
        self.script("slow-cc", f'case "$*" in *-MD*) : >{self.tmp}/began; sleep 1;; esac; gcc "$@"')
        env = os.environ | {"TMPDIR": str(scratch), "XDG_CACHE_HOME": str(self.tmp / "cache")}
        bug = "task-to-cpu-direct-handover"
        command = [self.program, "reproduce", bug, "--cc", self.tmp / "slow-cc"]
        with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as process:
            while not (self.tmp / "began").exists() and process.poll() is None:
                time.sleep(0.02)
            self.assertTrue(list(scratch.iterdir()))
            process.terminate()
        self.assertEqual((process.returncode, list(scratch.iterdir())), (128 + signal.SIGTERM, []))
