# SPDX-License-Identifier: GPL-2.0-only
"""The command as a user runs it."""

import json
import os
import shutil
import signal
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

from scratch import write

from schedlab import layout
from schedlab.errors import BadInput
from schedlab.kernel import arch, guest


class CommandLine(unittest.TestCase):
    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_command(self, *arguments, **environment):
        return subprocess.run(
            [layout.PROGRAM, "kernel", *arguments],
            cwd=self.dir,
            env=os.environ | {"XDG_CACHE_HOME": str(self.dir)} | environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def test_help_has_an_example(self):
        for command in ("", "apply", "build", "boot", "test", "count", "matrix", "edit", "export"):
            with self.subTest(command):
                done = self.run_command(*command.split(), "--help")
                self.assertEqual(done.returncode, 0)
                self.assertIn(f"example: schedlab kernel {command}", done.stdout)

    def test_bad_input_exits_with_2_and_still_prints_json(self):
        for arguments, problem in (
            ("build --arch mips", "invalid choice: 'mips'"),
            ("build --series cid", "there is no series 'cid'"),
            ("test --cpus 0", "not a whole number from 1"),
            ("test --timeout nan", "not a number of seconds"),
            ("test --arch arm --cpus 9", "at most 8"),
            ("test nonesuch", "no test matches 'nonesuch'"),
            ("test --stress 0", "not a number of minutes"),
            ("test --stress 1e9", "is more than"),
            ("test --stress 1 --long", "--stress runs alone"),
            ("count none cid", "there is no series 'cid'"),
            ("apply --linux-patch absent.patch", "absent.patch: No such file"),
            ("apply --linux-patch absent.patch --tree .", "would stay in your tree"),
            ("build --linux 7", "not a version such as"),
            ("build --linux 7.3 --tree .", "not allowed with"),
            ("build --against HEAD", "--against needs --tree"),
            ("build --tree . --against=", "'' is not a commit"),
            ("build --series tlb --series inline", "only once"),
            ("test --with isolation --cpus 3", "give an even number"),
            ("measure --linux 7.3", "--linux needs --qemu"),
            ("apply --source absent.tar", "cannot find the kernel source tarball"),
            ("apply --tree .", "not the top of a Linux source tree"),
            ("apply --patch absent.patch", "absent.patch: No such file"),
            ("export --tree .", "not the top of a Linux source tree"),
            ("matrix smp", "there is no variant 'smp'"),
            ("edit .", "exists"),
            ("edit -", "not a path"),
            ("export --check --ported", "cannot go with --ported"),
        ):
            with self.subTest(arguments):
                done = self.run_command(*arguments.split(), "--json")
                self.assertEqual(done.returncode, 2)
                self.assertIn(problem, done.stderr)
                self.assertIn(problem, json.loads(done.stdout)["error"])
                self.assertEqual(json.loads(done.stdout)["format_version"], 1)
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_the_cache(self):
        (self.dir / "file").touch()
        done = self.run_command("apply", "--help", XDG_CACHE_HOME="relative", HOME="/h")
        self.assertIn("/h/.cache/schedlab/kernel", "".join(done.stdout.split()))
        done = self.run_command("apply", "--source", "file", XDG_CACHE_HOME=str(self.dir / "file"))
        self.assertEqual(done.returncode, 2)
        self.assertIn(str(self.dir / "file/schedlab"), done.stderr)

    def test_sigterm_leaves_no_scratch_folder(self):
        tools, scratch = self.dir / "bin", self.dir / "tmp"
        write(self.dir, {"bin/git": "#!/bin/sh\nkill $PPID; exec sleep 600\n", "tmp/mine": ""})
        (tools / "git").chmod(0o755)
        done = self.run_command("export", "--check", PATH=f"{tools}:/bin", TMPDIR=str(scratch))
        self.assertEqual(done.returncode, 128 + signal.SIGTERM)
        self.assertEqual(list(scratch.iterdir()), [scratch / "mine"])

    @unittest.skipUnless(shutil.which("ccache"), "ccache is not installed")
    def test_the_kit_is_written_like_any_output(self):
        kit = self.dir / f"packages/schedlab-kit-{arch.HOST.name}.tar.gz"
        write(self.dir, {"elsewhere": "old"})
        (self.dir / "elsewhere").chmod(0o600)
        kit.parent.mkdir()
        kit.symlink_to("../elsewhere")
        done = self.run_command("package", "--kit-only", "--source", kit)
        self.assertIn("is the input", done.stderr)
        cache = {"XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", "")}
        self.run_command("package", "--kit-only", "--source", "absent", **cache).check_returncode()
        self.assertEqual((kit.is_symlink(), kit.stat().st_mode & 0o777), (True, 0o600))
        with tarfile.open(kit) as packed:
            self.assertIn("schedlab-kit/grub.sh", packed.getnames())

    def test_missing_programs_are_named_with_their_packages(self):
        done = self.run_command("build", "--arch", "arm", PATH=str(self.dir))
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, "apt-get install .*bison .*gcc-arm-linux-gnueabihf")

    def test_programs_that_the_guest_cannot_run(self):
        for path, target, problem in (
            (layout.PROGRAM, arch.HOST, "not an ELF program"),
            ("/bin/sh", arch.ARM, "not a program for arm"),
            ("/bin/sh", arch.HOST, "linked dynamically"),
        ):
            with self.subTest(problem), self.assertRaisesRegex(BadInput, problem):
                guest.check_program(Path(path), target)
