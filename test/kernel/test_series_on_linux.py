# SPDX-License-Identifier: GPL-2.0-only
"""The series against the real source: they apply, in any subset, and checkpatch accepts them."""

import contextlib
import io
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from schedlab import files
from schedlab.kernel import usertree
from schedlab.linux import patching, releases, source, survey
from schedlab.linux.project import Project
from schedlab.patches import Patch

PROJECT = Project()
CACHE = source.Cache(source.default_cache())
FAULTS = sorted((PROJECT.root / "test/kernel/faults").glob("*.patch"))
FOR_CHECKPATCH = (
    "scripts/checkpatch.pl",
    "scripts/spelling.txt",
    "scripts/const_structs.checkpatch",
)


class AnyRelease:
    """Needs `project`, and Linux's files in `linux`."""

    def test_every_subset_applies_and_has_the_bytes_of_src(self):
        shared = self.project.shared_files()
        for subset in self.project.subsets():
            with self.subTest(subset):
                patches = [each for name in subset for each in self.project.committed(name)]
                patched = patching.result(self.linux, patches)
                for path in shared.keys() & patched.keys():
                    self.assertEqual(patched[path], files.read(self.project.root / shared[path]))

    def test_each_fix_applies_alone_and_the_others_without_it(self):
        fixes = self.project.committed("fixes")
        for fix in fixes:
            with self.subTest(fix.name):
                self.assertFalse(patching.is_in(self.linux, fix))
                patching.result(self.linux, [fix])
                patching.result(self.linux, [each for each in fixes if each is not fix])

    @unittest.skipUnless(shutil.which("perl"), "perl is not installed")
    def test_checkpatch(self):
        # FILE_PATH_CHANGES asks about MAINTAINERS for any new file, even one that it covers.
        options = ["--no-tree", "--no-signoff", "--terse", "--ignore=FILE_PATH_CHANGES"]
        patches = sorted(self.project.patches_dir.glob("*/*.patch"))
        done = subprocess.run(
            ["perl", self.linux / FOR_CHECKPATCH[0], *options, *patches],
            cwd=self.linux,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual((done.stdout, done.returncode), ("", 0))


@unittest.skipUnless(releases.is_fetched("7.3"), "Linux 7.3 has not been fetched")
class OnMainline(AnyRelease, unittest.TestCase):
    project = Project(release="7.3")

    @classmethod
    def setUpClass(cls):
        cls.linux = releases.unpacked("7.3")


@unittest.skipUnless(CACHE.tarball.is_file(), "linux-source-6.12 is not installed")
class OnLinux(AnyRelease, unittest.TestCase):
    project = PROJECT

    @classmethod
    def setUpClass(cls):
        cls.linux = CACHE.directory / "base"
        if cls.linux.exists():
            return
        patches = PROJECT.patches(PROJECT.all_series())
        paths = patching.touched([*patches, *map(Patch.read, FAULTS)])
        old = [path for path in paths if not any(each.adds(path) for each in patches)]
        cls.linux = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        source.unpack(CACHE.tarball, cls.linux, ["Makefile", *old, *FOR_CHECKPATCH])

    def stock_tree(self):
        paths = ["Makefile", *patching.touched(PROJECT.patches(PROJECT.all_series()))]
        return self.enterContext(patching.staged(self.linux, paths))

    def test_a_tree_shows_which_series_it_has(self):
        for subset in ((), *map(PROJECT.select, (*PROJECT.all_series(), "mm-cid,inline", "all"))):
            with self.subTest(subset):
                tree = self.stock_tree()
                files.write(tree, patching.result(tree, PROJECT.patches(subset)))
                found = survey.series_in(PROJECT, tree)
                gaps = {name: each.lacking + each.edited for name, each in found.items()}
                self.assertEqual(gaps, {name: [] for name in subset})

    def test_a_killed_run_is_finished(self):
        patched = patching.result(self.linux, PROJECT.patches(PROJECT.all_series()))
        for written in (1, 40, 81, len(patched)):
            with self.subTest(written), contextlib.redirect_stderr(io.StringIO()):
                tree = self.stock_tree()
                files.write(tree, dict(list(patched.items())[:written]))
                usertree.apply(PROJECT, tree, PROJECT.all_series())
                self.assertEqual(files.differences(tree, patched), {})

    def test_every_fault_applies_on_top_of_the_series(self):
        patches = PROJECT.patches(PROJECT.all_series())
        sound = patching.result(self.linux, patches)
        tree = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.assertTrue(FAULTS)
        for fault in map(Patch.read, FAULTS):
            with self.subTest(fault.name):
                files.write(tree, {path: files.read(self.linux / path) for path in fault.paths})
                files.write(tree, {path: sound[path] for path in fault.paths if path in sound})
                changes = fault.changes(tree).values()
                self.assertTrue(any(each.before != each.after for each in changes))

    @unittest.skipUnless(shutil.which("patch"), "patch is not installed")
    def test_quilts_way_gives_the_same_tree(self):
        patches = [each for name in PROJECT.all_series() for each in PROJECT.committed(name)]
        tree = Path(self.enterContext(tempfile.TemporaryDirectory()))
        files.write(
            tree, {path: files.read(self.linux / path) for path in patching.touched(patches)}
        )
        for name in PROJECT.all_series():
            for line in (PROJECT.patches_dir / name / "series").read_text().split():
                command = ["patch", "-sfp1", "--fuzz=0", "-i", PROJECT.patches_dir / name / line]
                subprocess.run(command, cwd=tree, check=True)
        self.assertEqual(list(files.differences(tree, patching.result(self.linux, patches))), [])
