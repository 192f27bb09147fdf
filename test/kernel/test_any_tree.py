# SPDX-License-Identifier: GPL-2.0-only
"""Building the user's tree, which is only ever read."""

import os
import random
import shutil
import unittest
from pathlib import Path
from unittest import mock

from scratch import write
from toy import CORE, MAKEFILE, ToyCase, change_line, mail, run_git, snapshot

from schedlab.errors import BadInput
from schedlab.kernel import arch, suite, usertree
from schedlab.kernel.workspace import Workspace
from schedlab.linux import copies
from schedlab.linux.tree import Linux

IMAGE = Path(arch.HOST.image)
# The image is the one source file, and every build of it leaves a line in a list.
RULES = f"""
tinyconfig:
\ttest ! -e .config && test ! -e kernel/core.o && : >$(O)/.config
olddefconfig modules headers: ;
{IMAGE.name}: $(O)/{IMAGE}
$(O)/{IMAGE}: kernel/core.c
\tmkdir -p $(@D) && cp $< $@ && echo built >>$(O)/builds
"""


def edited(*numbers):
    return "".join(f"{'new' if n in numbers else 'line'} {n}\n" for n in range(1, 21))


def state(root):
    """All that a write could change, also under .git."""
    found = {path: path.lstat() for path in (root, *root.rglob("*"))}
    return {path: (each.st_ino, each.st_ctime_ns) for path, each in found.items()}


@unittest.skipUnless(shutil.which("make"), "make is not installed")
class Build(ToyCase):
    def setUp(self):
        super().setUp()
        write(self.linux, {"Makefile": MAKEFILE + RULES})
        configs = ("common", arch.HOST.name, "if-present")
        write(self.project.root, {f"kernel/configs/{name}.config": "" for name in configs})
        self.enterContext(mock.patch("schedlab.kernel.kbuild.Toolchain.require"))

    def build(self, *options, tree=None):
        before = state(self.linux)
        code, self.reply = self.command(
            "build", "--tree", tree or self.linux, "--cache", self.cache.root, *options
        )
        self.assertEqual((code, state(self.linux)), (0, before))
        return Path(self.reply["image"]).read_text()

    def builds(self):
        return Path(self.reply["directory"], "builds").read_text().count("built")

    def test_a_tree_that_was_built_in_place_with_and_without_git(self):
        for prepare in (self.put_under_git, lambda: shutil.rmtree(self.linux / ".git")):
            prepare()
            write(self.linux, {".config": "", "kernel/core.o": ""})
            self.assertEqual(self.build(), CORE)

    def test_only_a_change_of_content_is_built_again_whatever_its_date(self):
        self.build()
        os.utime(self.linux / "kernel/core.c")
        write(self.linux, {"kernel/other.c": ""})
        self.build()
        self.assertEqual(self.builds(), 1)
        write(self.linux, {"kernel/core.c": edited(9)})
        os.utime(self.linux / "kernel/core.c", (1, 1))
        self.assertEqual((self.build(), self.builds()), (edited(9), 2))

    def test_series_and_a_patch_go_on_top_of_uncommitted_edits_for_one_command(self):
        self.put_under_git()
        write(self.linux, {"kernel/core.c": edited(20)})
        write(self.dir, {"mbox": mail("one", change_line(10))})
        on_top = ("--series", "all", "--patch", self.dir / "mbox")
        self.assertEqual(self.build(*on_top), edited(4, 10, 16, 20))
        self.assertEqual(self.build("--series", "all"), edited(4, 16, 20))
        self.assertEqual(self.build(), edited(20))

    def test_a_patch_that_clashes_with_a_series_says_so(self):
        write(self.dir, {"diff": change_line(5)})
        with self.assertRaisesRegex(BadInput, "does not apply") as caught:
            self.build("--series", "mm-cid", "--patch", self.dir / "diff")
        self.assertIn("--series none", caught.exception.hint)

    def test_against_builds_both_sides_of_a_worktree_with_the_series_on_each(self):
        self.put_under_git()
        work = self.dir / "work"
        run_git(self.linux, "worktree", "add", work)
        write(work, {"kernel/core.c": edited(10)})
        run_git(work, "commit", "-am", "mine")
        options = ("--against", "HEAD~", "--series", "inline")
        self.assertEqual(self.build(*options, tree=work), edited(10, 16))
        self.assertEqual(Path(self.reply["against"]["image"]).read_text(), edited(16))

    def test_a_series_that_the_tree_has_stays_as_it_stands(self):
        self.put_under_git()
        usertree.apply(self.project, self.linux, ("mm-cid",))
        write(self.linux, {"kernel/core.c": edited(4).replace("new", "mine")})
        write(self.project.root, {"src/cid.c": "second\n"})
        self.assertEqual(self.build("--series=all"), edited(4, 16).replace("new 4", "mine 4"))
        self.assertIn("kernel/cid.c differs from src/", self.messages.getvalue())

    def test_versions(self):
        write(self.linux, {"Makefile": MAKEFILE.replace("6", "7") + RULES})
        self.assertEqual((self.build(), self.reply["version"]), (CORE, "7.12.5"))
        write(self.linux, {"Makefile": MAKEFILE.replace("12", "9") + RULES})
        with self.assertRaisesRegex(BadInput, r"is Linux 6\.9, and the oldest .* is 6\.12"):
            self.build()

    def test_against_needs_git_and_a_commit(self):
        with self.assertRaisesRegex(BadInput, "needs a git checkout"):
            self.build("--against=HEAD")
        self.put_under_git()
        with self.assertRaisesRegex(BadInput, "no commit 'v1'"):
            self.build("--against=v1")


class Copy(ToyCase):
    def copied(self, overlay=None):
        with copies.following(self.linux, overlay or {}, self.dir / "copy") as copy:
            found = snapshot(copy)
        del found[".schedlab-copied"]
        return found

    def test_it_follows_random_edits(self):
        self.enterContext(mock.patch.object(copies, "_SETTLED_NS", 50_000_000))
        chance = random.Random(1)
        (self.linux / "d").mkdir()
        for _ in range(40):
            path = self.linux / "d" / chance.choice("ab")
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
            match chance.choice(("file", "folder", "link", "link out", "gone")):
                case "file":
                    path.write_text(chance.choice("xy"))
                case "folder":
                    write(path, {"inner": chance.choice("xy")})
                case "link":
                    path.symlink_to("../Makefile")
                case "link out":
                    path.symlink_to("../../a project/src/cid.c")
            wanted = snapshot(self.linux)
            del wanted[".gitignore"]
            self.assertEqual(self.copied(), wanted)

    def test_an_update_that_was_cut_short_leaves_no_patch_behind(self):
        self.enterContext(mock.patch.object(copies, "_SETTLED_NS", 0))
        before = self.copied()
        linux = Workspace(self.project, self.cache, ("mm-cid",), self.linux).linux
        copy_file = copies._copy_file

        def copy_and_die(content, path):
            copy_file(content, path)
            if path.name == "core.c":
                raise KeyboardInterrupt

        with (
            mock.patch.object(copies, "_copy_file", copy_and_die),
            self.assertRaises(KeyboardInterrupt),
        ):
            self.copied(linux.overlay)
        self.assertEqual(self.copied(), before)


class Probes(ToyCase):
    def obstacle(self, name, patterns=(), series=()):
        [test] = [each for each in suite.select(False, patterns) if each.name == name]
        return test.obstacle(Linux(self.linux, series=series))

    def test_a_test_runs_on_any_tree_that_has_what_it_needs(self):
        self.assertRegex(self.obstacle("tlb/stale_tlb_test"), "has no .*tlb/stale_tlb_test.c")
        write(self.linux, {"tools/testing/selftests/tlb/stale_tlb_test.c": ""})
        self.assertIsNone(self.obstacle("tlb/stale_tlb_test"))
        write(self.linux, {"kernel/time/timer_list.c": "P(nr_events);\n"})
        self.assertRegex(self.obstacle("hrtimer/timer_paths"), "does not count")
        write(self.linux, {"kernel/time/timer_list.c": "P(nr_in_place);\n"})
        self.assertIsNone(self.obstacle("hrtimer/timer_paths"))

    def test_one_that_shows_a_bug_runs_with_the_fixes_or_by_name(self):
        name = "rseq/failed_exec_test"
        self.assertRegex(self.obstacle(name), "name it to run it")
        self.assertIsNone(self.obstacle(name, series=("fixes",)))
        self.assertIsNone(self.obstacle(name, patterns=["failed_exec"]))
