# SPDX-License-Identifier: GPL-2.0-only
"""From the list of tests to the files and commands of a guest."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from schedlab.kernel import arch, guest, suite
from schedlab.kernel.jobs import JobMaker, Module, OwnProgram, Program, prepared
from schedlab.kernel.kbuild import Build, Toolchain
from schedlab.linux.project import Project


class Uncompiled(Program):
    def compile(self, _build, directory):
        return directory / self.name


class Jobs(unittest.TestCase):
    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_programs_and_modules_are_installed_and_named_by_their_paths(self):
        outer = Uncompiled("outer", (), runs=(Uncompiled("inner", ()),))
        maker = JobMaker(Build(self.dir, self.dir, Toolchain(arch.HOST), 1))
        job = maker.job((Uncompiled("first", ()), "-x", outer, Module("lib/a.ko")), 5)
        self.assertEqual(job.program, self.dir / "guest/first")
        self.assertEqual(job.arguments, ("-x", "/bin/outer", "/bin/a.ko"))
        names = ("guest/outer", "lib/a.ko", "guest/inner")
        self.assertEqual(job.files, tuple(self.dir / name for name in names))

    def test_a_command_is_wrapped_only_if_there_is_something_to_prepare(self):
        program = OwnProgram("wakeups")
        self.assertEqual(prepared([program]), (program,))
        self.assertEqual(
            prepared([program], "--hrtick"), (OwnProgram("prepare"), "--hrtick", program)
        )

    @unittest.skipUnless(shutil.which("cpio"), "cpio is not installed")
    def test_the_initramfs_holds_no_time_or_inode(self):
        (self.dir / "init").write_text("init")
        (self.dir / "a.ko").write_text("the module")
        job = guest.Job(self.dir / "a.ko", (), 5)
        guest.write_initramfs(self.dir / "archive", self.dir / "init", [job])
        first = (self.dir / "archive").read_bytes()
        self.assertIn(b"the module", first)
        inode, mtime = first[6:14], first[46:54]
        self.assertEqual((int(inode, 16), int(mtime, 16)), (0, 0))


class Suite(unittest.TestCase):
    def test_names_are_unique(self):
        self.assertEqual(len({test.name for test in suite.TESTS}), len(suite.TESTS))

    @unittest.skipUnless(shutil.which("gcc"), "gcc is not installed")
    def test_own_programs_compile(self):
        words = {word for test in (*suite.TESTS, suite.stress(1)) for word in test.command}
        directory = Project().root / "kernel/guest"
        sources = [f"{word.name}.c" for word in words if isinstance(word, OwnProgram)]
        command = ["gcc", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", *sources]
        libraries = {word.library for word in words if isinstance(word, OwnProgram)} - {None}
        command += [f"-I{Project().root / library}" for library in libraries]
        subprocess.run([*command, *directory.glob("lib/*.c")], cwd=directory, check=True)

    def test_the_stress_run_may_outlast_its_minutes(self):
        test = suite.stress(20)
        self.assertEqual(test.arguments, ("1200",))
        self.assertGreater(test.timeout, 1200)
