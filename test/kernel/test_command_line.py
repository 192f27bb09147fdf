# SPDX-License-Identifier: GPL-2.0-only
"""The command as a user runs it."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from schedlab.errors import BadInput
from schedlab.kernel import arch, guest
from schedlab.kernel.project import Project

SCRIPT = Project().root / "kernel/schedlab-kernel"


class CommandLine(unittest.TestCase):
    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_command(self, *arguments, script=SCRIPT, **environment):
        return subprocess.run(
            [sys.executable, script, *arguments],
            cwd=self.dir,
            env=os.environ | {"XDG_CACHE_HOME": str(self.dir)} | environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def test_help_has_an_example_also_through_a_link(self):
        (self.dir / "link").symlink_to(SCRIPT)
        for command in ("", "apply", "build", "boot", "test", "count", "matrix", "edit", "export"):
            with self.subTest(command):
                done = self.run_command(*command.split(), "--help", script=self.dir / "link")
                self.assertEqual(done.returncode, 0)
                self.assertIn(f"example: schedlab kernel {command}", done.stdout)

    def test_bad_input_exits_with_2_and_still_prints_json(self):
        for arguments, problem in (
            ("build --arch mips", "invalid choice: 'mips'"),
            ("build --series cid", "there is no series 'cid'"),
            ("test --cpus 0", "not a whole number above 0"),
            ("test --timeout nan", "not a number of seconds"),
            ("test --arch arm --cpus 9", "at most 8"),
            ("test nonesuch", "no test matches 'nonesuch'"),
            ("test --stress 0", "not a number of minutes"),
            ("test --stress 1e9", "is more than"),
            ("test --stress 1 --long", "--stress runs alone"),
            ("count none cid", "there is no series 'cid'"),
            ("apply --linux-patch absent.patch", "absent.patch: No such file"),
            ("apply --linux-patch absent.patch --tree .", "would stay in yours"),
            ("apply --source absent.tar", "cannot find the kernel source tarball"),
            ("apply --tree .", "not the top of a Linux source tree"),
            ("apply --patch absent.patch", "absent.patch: No such file"),
            ("export --tree .", "one series at a time"),
            ("matrix smp", "there is no variant 'smp'"),
            ("edit .", "exists"),
        ):
            with self.subTest(arguments):
                done = self.run_command(*arguments.split(), "--json")
                self.assertEqual(done.returncode, 2)
                self.assertIn(problem, done.stderr)
                self.assertIn(problem, json.loads(done.stdout)["error"])
                self.assertEqual(json.loads(done.stdout)["format_version"], 1)
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_missing_programs_are_named_with_their_packages(self):
        done = self.run_command("build", "--arch", "arm", PATH=str(self.dir))
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, "apt-get install .*bison .*gcc-arm-linux-gnueabihf")

    def test_programs_that_the_guest_cannot_run(self):
        for path, target, problem in (
            (SCRIPT, arch.HOST, "not an ELF program"),
            ("/bin/sh", arch.ARM, "not a program for arm"),
            ("/bin/sh", arch.HOST, "linked dynamically"),
        ):
            with self.subTest(problem), self.assertRaisesRegex(BadInput, problem):
                guest.check_program(Path(path), target)
