# SPDX-License-Identifier: GPL-2.0-only
"""Sending SIGTERM to a command in the middle of its work."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from schedlab.layout import PROGRAM

# A word in the command line of a process that is at that stage.
COMPILING, TIMING = "-MT", "--plan"


def _command_lines(session):
    """Of the live processes in a session."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(folder.name)) == session:
                found.append((folder / "cmdline").read_text(errors="replace"))
    return list(filter(None, found))


def assert_sigterm_leaves_nothing(test, stage, *arguments):
    scratch = Path(test.enterContext(tempfile.TemporaryDirectory()))
    (scratch / "tmp").mkdir()
    env = os.environ | {"TMPDIR": str(scratch / "tmp")}
    if stage == COMPILING:
        env["XDG_CACHE_HOME"] = str(scratch / "cache")
    with subprocess.Popen(
        [PROGRAM, *arguments], env=env, stderr=subprocess.PIPE, start_new_session=True
    ) as process:
        while not any(stage in line for line in _command_lines(process.pid)):
            test.assertIsNone(process.poll(), "it ended too soon")
            time.sleep(0.01)
        process.terminate()
        process.wait()
        # A partner process ends by itself, once it finds its pipe closed.
        for _ in range(500):
            if not (left := _command_lines(process.pid)):
                break
            time.sleep(0.01)
        if left:
            os.killpg(process.pid, signal.SIGKILL)
    test.assertEqual((process.returncode, left), (128 + signal.SIGTERM, []))
    test.assertEqual(list((scratch / "tmp").iterdir()), [])
