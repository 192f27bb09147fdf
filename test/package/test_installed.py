# SPDX-License-Identifier: GPL-2.0-only
"""The installed command: moved, read-only, and with the checkout and the build out of sight."""

import json
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from installing import BUILD, ROOT, PackageTest, needs, run

from schedlab import files
from schedlab.linux import patching, source
from schedlab.linux.project import Project

BUG = "task-to-cpu-direct-handover"
KERNELS = source.Cache(source.default_cache())
PLAIN = {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
# In a mount namespace of the command's own. The build may be inside the checkout, so it is first.
HIDE = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
HIDDEN = ["unshare", "--map-root-user", "--mount", "sh", "-c", HIDE, "-", BUILD, ROOT]


def can_hide():
    probe = [*HIDDEN, "test", "!", "-e", ROOT / "run"]
    return shutil.which("unshare") and not subprocess.run(probe, check=False).returncode


def listing(prefix):
    return {path: path.lstat().st_ctime_ns for path in (prefix, *prefix.rglob("*"))}


class Installed(PackageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix = cls.install("tools", "my prefix")
        cls.program = cls.prefix / "bin/schedlab"
        cls.wrapper = HIDDEN if can_hide() else []
        run("chmod", "-R", "a-w", cls.prefix)

    def setUp(self):
        before = listing(self.prefix)
        self.addCleanup(lambda: self.assertEqual(listing(self.prefix), before))

    def schedlab(self, *arguments, **options):
        return run(*self.wrapper, self.program, *arguments, cwd=self.tmp, env=PLAIN, **options)

    def report(self, *arguments):
        return json.loads(self.schedlab(*arguments, "--json").stdout)

    def test_the_checkout_is_hidden(self):
        if not self.wrapper:
            self.skipTest("no mount namespace, so the other tests ran beside the checkout")
        run(*self.wrapper, "test", "!", "-e", BUILD / "bin")

    @needs("readelf")
    def test_nothing_points_outside_and_anyone_can_read(self):
        for path in self.prefix.rglob("*"):
            self.assertTrue(path.resolve(strict=True).is_relative_to(self.prefix), path)
            mode = path.stat().st_mode
            self.assertEqual(mode & 0o005, mode >> 6 & 0o005, path)
        engines = self.prefix.glob("libexec/schedlab/*")
        self.assertNotRegex(run("readelf", "-d", *engines).stdout, "R(UN)?PATH")

    def test_has_every_command_of_the_build(self):
        listed = self.schedlab("help").stdout
        self.assertEqual(listed, run(BUILD / "bin/schedlab", "help").stdout)
        for name in re.findall(r"^  ([a-z-]+)  ", listed, re.MULTILINE):
            self.assertIn(f"schedlab {name}", self.schedlab(name, "--help").stdout)

    def test_check(self):
        self.assertEqual(self.report("check", "--tour")["verdict"], "pass")

    def test_reproduce(self):
        (bug,) = self.report("reproduce", BUG)["bugs"]
        self.assertEqual((bug["found"], bug["invariant"]), (True, "PROGRESS"))

    def test_sim(self):
        trace = "share/schedlab/traces/mmap-storm.txt.zst"
        built = json.loads(run(BUILD / "bin/schedlab", "sim", "--json", BUILD / trace).stdout)
        self.assertEqual(self.report("sim", self.prefix / trace)["new"], built["new"])

    def test_bench(self):
        # This row has the most parts: the capture, its library, and Boost.
        row = ("bench", "--quick", "--seconds", "1", "--filter", "timerqueue/trace")
        self.assertTrue(self.report(*row)["comparisons"])
        change = self.prefix / f"share/schedlab/sim/check/bugs/cid/{BUG}.patch"
        (patched,) = self.report(*row, "--patch", change)["comparisons"]
        self.assertEqual(patched["against"], "unpatched")
        self.assertIn("not a git checkout", self.schedlab(*row, "--against=HEAD", status=2).stderr)

    def test_inlining(self):
        small = ("--opt=O2", "--layouts=6", "--rounds=1", "--cold=thrash", "--branches=64")
        build = self.report("inlining", "--cc=gcc", *small)["builds"][0]
        self.assertIn("cid", [row["path"] for row in build["rows"]])

    @unittest.skipUnless(KERNELS.tarball.is_file(), "linux-source-6.12 is not installed")
    def test_kernel_apply(self):
        patches = Project().patches(Project().all_series())
        old = [path for path in patching.touched(patches) if not any(p.adds(path) for p in patches)]
        tree, base = self.tmp / "linux", KERNELS.directory / "base"
        tree.mkdir()
        if base.exists():
            files.write(tree, {path: files.read(base / path) for path in ("Makefile", *old)})
        else:
            source.unpack(KERNELS.tarball, tree, sorted({"Makefile", *old}))
        expected = patching.result(tree, patches)
        self.assertIn("kernel/sched/mm_cid.c", expected)
        self.schedlab("kernel", "apply", "--tree", "linux")
        self.assertEqual(files.differences(tree, expected), {})

    def test_kernel_export_wants_a_checkout(self):
        self.assertIn("needs a checkout", self.schedlab("kernel", "export", status=2).stderr)

    def test_warns_inside_a_checkout(self):
        for command in ("reproduce", "--list"), ("kernel", "export", "--check", "--series=none"):
            inside = run(self.program, *command, cwd=ROOT / "src", env=PLAIN)
            self.assertIn("uses its installed sources", inside.stderr)
        self.assertEqual(self.schedlab("reproduce", "--list").stderr, "")

    @needs("groff")
    def test_the_man_page_has_each_word_of_the_help(self):
        path = self.prefix / "share/man/man1/schedlab.1"
        done = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=9999n", path)
        self.assertEqual(done.stderr, "")
        self.assertNotIn(str(Path.home() / ".cache"), done.stdout)
        for command in ("sim",), ("check",), ("kernel", "export"):
            title = " ".join(("schedlab", *command)).upper()
            section = re.search(rf"^{title}\n((?: .*\n|\n)+)", done.stdout, re.MULTILINE)[1]
            words = self.schedlab(*command, "--help").stdout
            self.assertEqual("".join(section.split()), "".join(words.split()))
