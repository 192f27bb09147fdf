# SPDX-License-Identifier: GPL-2.0-only
"""Runs the command of the build in $SCHEDLAB_PREFIX, as a user would."""

import json
import os
import pty
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED_TRACES = ROOT.parent / "shared/traces"
BUILD = Path(os.environ.get("SCHEDLAB_PREFIX", ROOT / "build/release"))
SCHEDLAB = BUILD / "bin/schedlab"
LIBEXEC = BUILD / "libexec/schedlab"
BUNDLED = ROOT / "sim/replay/traces"

needs_shared = unittest.skipUnless(SHARED_TRACES.is_dir(), "../shared/traces is not there")


def event(task, text, time, cpu=0):
    return f"  task-{task}  [{cpu:03}] d..2.  1.{time:06}: {text}\n".encode()


def switch(prev, next, time, cpu=0):
    fields = f"prev_pid={prev} prev_prio=120 prev_state=S ==> next_comm=task next_pid={next}"
    return event(prev, f"sched_switch: prev_comm=task {fields} next_prio=120", time, cpu)


def timer_start(timer, expires, time, function="hrtimer_wakeup"):
    fields = f"function={function} expires={expires} softexpires={expires} mode=ABS was_armed=0"
    return event(0, f"hrtimer_start: hrtimer={timer:08x} {fields}", time)


SMALL_TRACE = b"# tracer: nop\n" + switch(0, 10, 1) + switch(10, 11, 2) + switch(11, 0, 3)


def unpacked(trace):
    return subprocess.check_output(["zstd", "-dc", BUNDLED / f"{trace}.txt.zst"])


def copy_command(prefix):
    """With its engines, for any user to run, and without the sources that it would build."""
    (prefix / "bin").mkdir(parents=True)
    shutil.copy(SCHEDLAB, prefix / "bin")
    (prefix / "libexec/schedlab").mkdir(parents=True)
    for path in *LIBEXEC.glob("machine-*.so"), *LIBEXEC.glob("re*"):
        shutil.copy(path, prefix / "libexec/schedlab")
    shutil.copytree(ROOT / "src/schedlab", prefix / "share/schedlab/src/schedlab")
    for path in prefix, *prefix.rglob("*"):
        path.chmod(0o755)
    return prefix / "bin/schedlab"


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def on_terminal(argv, env, typed=b""):
    """Returns the exit code and all that a terminal would have been sent."""
    pid, terminal = pty.fork()
    if pid == 0:
        os.execve(argv[0], argv, env)
    os.write(terminal, typed)
    output = b""
    with os.fdopen(terminal, "rb", buffering=0) as stream:
        try:
            while chunk := stream.read(4096):
                output += chunk
        except OSError:
            pass  # how Linux says that the other side has closed
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), output


class CommandTest(unittest.TestCase):
    program = SCHEDLAB
    maxDiff = None

    def setUp(self):
        self.tmp = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.env = dict(os.environ)

    def run_command(self, *args, stdin=b"", status=0):
        done = subprocess.run(
            [self.program, *args], input=stdin, capture_output=True, cwd=self.tmp, env=self.env
        )
        self.assertEqual(done.returncode, status, done.stderr + done.stdout[-1000:])
        return done

    def text(self, *args, **options):
        done = self.run_command(*args, **options)
        self.assertEqual(done.stderr, b"")
        return done.stdout.decode()

    def sim(self, *args, **options):
        return json.loads(self.text("sim", "--json", *args, **options))

    def assert_refused(self, message, *args, **options):
        done = self.run_command(*args, status=2, **options)
        self.assertEqual(done.stdout, b"")
        self.assertIn(message, done.stderr.decode())
        return done.stderr.decode()
