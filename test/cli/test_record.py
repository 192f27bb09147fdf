# SPDX-License-Identifier: GPL-2.0-only
"""The command `record`. None of this traces the machine: `kernel test` has a guest do that."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD, CommandTest, copy_command, wait_until

NOBODY = 65534


class Refusals(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.directory.chmod(0o777)
        # The checkout may be closed to other users.
        self.program = copy_command(Path(self.enterContext(tempfile.TemporaryDirectory())))

    def refuses(self, arguments, words):
        unprivileged = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        done = subprocess.run(
            [self.program, "record", *arguments],
            cwd=self.directory,
            capture_output=True,
            text=True,
            check=False,
            **(unprivileged if os.geteuid() == 0 else {}),
        )
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertRegex(done.stderr, words)
        self.assertNotIn("\\x0a", done.stderr)
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_bad_usage(self):
        self.refuses([], "needs a command")
        self.refuses(["--buffer", "0", "--", "true"], "--buffer")
        self.refuses(["--frequency", "--", "true"], "--frequency")
        self.refuses(["--json", "-o", "-", "--", "true"], "both want standard output")
        self.refuses(["-o", "missing/trace.txt", "--", "true"], "missing/trace.txt")

    @unittest.skipIf(
        os.geteuid() and os.access("/sys/kernel/tracing/instances", os.W_OK), "this user may trace"
    )
    def test_without_permission_the_command_is_not_run(self):
        self.refuses(["--", "touch", "ran"], "cannot .*\n(.|\n)*--qemu")


class Recording(CommandTest):
    """The real engine around fake_recorder.c."""

    def setUp(self):
        super().setUp()
        prefix = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.program = copy_command(prefix)
        shutil.copy(BUILD / "test/cli/fake_record_engine", prefix / "libexec/schedlab/record")
        self.env.pop("SUDO_UID", None)

    def assert_only_trace(self):
        self.assertEqual([path.name for path in self.tmp.iterdir()], ["trace.txt"])
        self.assertEqual((self.tmp / "trace.txt").read_text(), "the trace\n")

    def test_the_command_has_the_standard_streams_and_no_other(self):
        done = self.run_command("record", "sh", "-c", "cat; ls /proc/$$/fd", stdin=b"typed\n")
        self.assertEqual(done.stdout.split(), [b"typed", b"0", b"1", b"2"])
        self.assertEqual(done.stderr, b"Recorded 3 events on 2 CPUs.\n")
        self.assert_only_trace()

    def test_json_and_the_trace_each_have_stdout_to_themselves(self):
        done = self.run_command("record", "--json", "--buffer=2", "--", "echo", "words")
        sizes = {"cpus": 2, "buffer_mb": 2, "events": 3, "lost_events": 0, "missing": {}}
        expected = {"format_version": 1, "output": "trace.txt", "exit_code": 0, **sizes}
        self.assertEqual((json.loads(done.stdout), done.stderr), (expected, b"words\n"))
        self.assertEqual(self.run_command("record", "-o-", "echo", "x").stdout, b"the trace\n")

    def test_a_failed_command_and_lost_events_keep_the_trace(self):
        done = self.run_command("record", "sh", "-c", "exit 5", status=1)
        self.assertIn(b"The command exited with 5.", done.stderr)
        (self.tmp / "trace.txt").unlink()
        done = self.run_command("record", "--buffer=1", "true", status=3)
        self.assertIn(b"The oldest 7 events were lost.", done.stderr)
        self.assert_only_trace()

    def test_a_hint_has_lines_but_a_name_does_not(self):
        message = self.assert_refused("cannot run", "record", "--", "no\nsuch\x1b[2J")
        self.assertIn("no\\x0asuch\\x1b[2J: No such file", message)
        self.assertEqual(list(self.tmp.iterdir()), [])
        (self.tmp / "instance").touch()
        self.assert_refused("instance\n  One line.\n  Another line.\n", "record", "true")

    def test_a_signal_ends_the_command_and_leaves_only_the_trace(self):
        started = Path(self.enterContext(tempfile.TemporaryDirectory())) / "started"
        argv = [self.program, "record", "--json", "sh", "-c", f"touch {started}; exec sleep 600"]
        for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
            with subprocess.Popen(
                argv,
                cwd=self.tmp,
                env=self.env,
                stdout=subprocess.PIPE,
                preexec_fn=lambda number=number: signal.signal(number, signal.SIG_DFL),
            ) as recording:
                wait_until(started.exists)
                recording.send_signal(number)
                self.assertEqual(json.load(recording.stdout)["exit_code"], 128 + number)
            self.assertEqual(recording.returncode, 1)
            self.assert_only_trace()
            started.unlink()

    @unittest.skipIf(os.geteuid(), "it takes root")
    def test_under_sudo_the_command_and_the_trace_are_the_users(self):
        self.env |= {"SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY)}
        self.assertEqual(int(self.run_command("record", "id", "-u").stdout), NOBODY)
        self.assertEqual((self.tmp / "trace.txt").stat().st_uid, NOBODY)
