# SPDX-License-Identifier: GPL-2.0-only
"""Applying series to cached trees and to the user's, and exporting them again."""

import os
from dataclasses import replace

from toy import CORE, MAKEFILE, ToyCase, change_line, mail, run_git, snapshot, write

from schedlab import files
from schedlab.errors import BadInput
from schedlab.kernel import export, patch, usertree

BOTH = ("mm-cid", "inline")
PATCHED_CORE = CORE.replace("line 4\n", "new 4\n").replace("line 16\n", "new 16\n")


class Selection(ToyCase):
    def test_series_come_in_the_fixed_order(self):
        self.assertEqual(self.project.select("inline, mm-cid,inline"), BOTH)
        self.assertEqual(self.project.select(None), BOTH)
        self.assertEqual(self.project.select("none"), ())

    def test_unknown_series(self):
        for text in ("", "tlb", "none,inline", "mm-cid,"):
            with self.subTest(text), self.assertRaisesRegex(BadInput, "there is no series"):
                self.project.select(text)

    def test_only_one_patch_may_touch_a_shared_file(self):
        diff = change_line(4).replace("core.c", "cid.c")
        write(self.project.patches_dir, {"mm-cid/0003-late.patch": mail("late", diff)})
        with self.assertRaisesRegex(BadInput, "0003-late.patch changes the shared file"):
            self.project.patches(BOTH)

    def test_a_patch_with_crlf_reads_the_same(self):
        text = mail("hook", change_line(4)).encode()
        self.assertEqual(patch.parse("p", text.replace(b"\n", b"\r\n")), patch.parse("p", text))

    def test_a_patch_stays_inside_the_tree(self):
        text = mail("out", change_line(4).replace("kernel/", "../"))
        with self.assertRaisesRegex(BadInput, "cannot use"):
            patch.parse("p", text.encode())


class CachedTree(ToyCase):
    def tree(self, series):
        with self.cache.tree("t", self.project.patches(series)) as tree:
            return tree

    def test_patches_never_reach_the_base(self):
        self.assertEqual((self.tree(BOTH) / "kernel/core.c").read_text(), PATCHED_CORE)
        self.assertEqual(snapshot(self.cache.base()), snapshot(self.linux))

    def test_an_edit_in_src_changes_that_file_alone(self):
        tree = self.tree(BOTH)
        os.utime(tree / "kernel/core.c", (1, 1))
        write(self.project.root, {"src/cid.c": "second\n"})
        self.tree(BOTH)
        self.assertEqual((tree / "kernel/cid.c").read_text(), "second\n")
        self.assertEqual((tree / "kernel/core.c").stat().st_mtime, 1)

    def test_a_dropped_patch_is_undone(self):
        self.tree(BOTH)
        tree = self.tree(())
        self.assertEqual((tree / "kernel/core.c").read_text(), CORE)
        self.assertFalse((tree / "kernel/cid.c").exists())

    def test_trying_a_change_leaves_src_alone(self):
        diff = "diff --git a/src/cid.c b/src/cid.c\n--- a/src/cid.c\n+++ b/src/cid.c\n"
        write(self.dir, {"bug.patch": diff + "@@ -1 +1 @@\n-first\n+broken\n"})
        self.project = replace(self.project, change=self.dir / "bug.patch")
        self.assertEqual((self.tree(BOTH) / "kernel/cid.c").read_text(), "broken\n")
        self.assertEqual((self.project.root / "src/cid.c").read_text(), "first\n")
        with self.assertRaisesRegex(BadInput, "changes no file"):
            self.tree(("inline",))

    def test_a_change_is_never_tried_in_part(self):
        write(self.dir, {"bug.patch": change_line(4).replace("kernel/core.c", "src/hooks.h")})
        self.project = replace(self.project, change=self.dir / "bug.patch")
        with self.assertRaisesRegex(BadInput, r"src/hooks\.h, which Linux does not share"):
            self.tree(BOTH)

    def test_a_broken_tarball_leaves_no_base(self):
        self.cache.tarball.write_text("not a tarball")
        with self.assertRaisesRegex(BadInput, "cannot unpack"):
            self.cache.base()
        self.assertFalse((self.cache.directory / "base").exists())


class UserTree(ToyCase):
    def apply(self, series=BOTH):
        usertree.apply(self.project, self.linux, series)

    def subjects(self):
        return run_git(self.linux, "log", "--format=%s").splitlines()

    def test_plain_tree_twice(self):
        self.apply()
        self.apply()
        self.assertEqual((self.linux / "kernel/core.c").read_text(), PATCHED_CORE)
        self.assertEqual((self.linux / "kernel/cid.c").read_text(), "first\n")

    def test_git_tree_gets_each_patch_once(self):
        self.put_under_git()
        self.apply(("mm-cid",))
        self.apply()
        self.assertEqual(self.subjects(), ["inline", "hook", "add", "base"])
        with self.refused("already has the series mm-cid", self.linux):
            self.apply(())

    def test_git_tree_follows_src_but_keeps_uncommitted_work(self):
        self.put_under_git()
        self.apply()
        write(self.project.root, {"src/cid.c": "second\n"})
        self.apply()
        self.assertEqual((self.linux / "kernel/cid.c").read_text(), "second\n")
        self.assertEqual(self.subjects()[0], "fixup! add")
        write(self.linux, {"kernel/cid.c": "mine\n"})
        with self.refused("uncommitted changes", self.linux):
            self.apply()

    def test_a_conflict_in_the_last_patch_changes_nothing(self):
        # Only the outermost context line differs, which fuzz would overlook.
        write(self.linux, {"kernel/core.c": CORE.replace("line 19", "mine")})
        with self.refused("inline/0001-inline.patch does not apply", self.linux):
            self.apply()
        self.put_under_git()
        with self.refused("inline/0001-inline.patch does not apply", self.linux):
            self.apply()
        self.assertEqual(self.subjects(), ["base"])

    def test_an_untracked_file_is_not_overwritten(self):
        self.put_under_git()
        write(self.linux, {"kernel/cid.c": "mine\n"})
        with self.refused("0001-add.patch does not apply", self.linux):
            self.apply()

    def test_a_dirty_tree(self):
        self.put_under_git()
        write(self.linux, {"Makefile": MAKEFILE + "# mine\n"})
        with self.refused("uncommitted changes", self.linux):
            self.apply()

    def test_a_hook_that_rejects_the_last_commit(self):
        self.put_under_git()
        write(self.linux, {".git/hooks/applypatch-msg": '#!/bin/sh\n! grep -q inline "$1"\n'})
        (self.linux / ".git/hooks/applypatch-msg").chmod(0o755)
        with self.refused("git am failed", self.linux):
            self.apply()
        self.assertEqual(self.subjects(), ["base"])
        usertree.require_clean(self.linux)

    def test_versions(self):
        write(self.linux, {"Makefile": MAKEFILE.replace("12", "1")})
        with self.refused(r"is Linux 6\.1\.5, and the series are for 6\.12\.y", self.linux):
            self.apply()
        write(self.linux, {"Makefile": "all:\n"})
        with self.refused("not the top of a Linux source tree", self.linux):
            self.apply()
        write(self.linux, {"Makefile": MAKEFILE.replace("5", "6")})
        self.apply()
        self.assertIn(
            "Linux 6.12.6, and the series were tested on 6.12.5", self.messages.getvalue()
        )

    def test_a_failed_write_is_rolled_back(self):
        before = snapshot(self.linux)
        with self.assertRaises(OSError):
            files.write(self.linux, dict.fromkeys(["Makefile", "kernel"], files.Content(b"x")))
        self.assertEqual(snapshot(self.linux), before)


class Export(ToyCase):
    def setUp(self):
        super().setUp()
        self.work = self.dir / "work"
        usertree.create(self.project, self.cache.tarball, self.work, ("mm-cid",))

    def commit(self, subject, texts):
        write(self.work, texts)
        run_git(self.work, "add", ".")
        run_git(self.work, "commit", "-m", subject)

    def change_core(self, subject, number):
        text = (self.work / "kernel/core.c").read_text()
        self.commit(subject, {"kernel/core.c": text.replace(f"line {number}\n", "glue\n")})

    def export(self):
        wanted = export.from_tree(self.project, self.work, "mm-cid", None)
        return files.write(self.project.patches_dir, wanted)

    def test_sources_make_the_patches_stale_until_exported(self):
        files.write(self.project.patches_dir, export.from_sources(self.project, BOTH))
        write(self.project.root, {"src/cid.c": "second\n"})
        changed = files.write(self.project.patches_dir, export.from_sources(self.project, BOTH))
        self.assertEqual(changed, ["mm-cid/0001-add.patch"])
        self.assertIn("+second\n", (self.project.patches_dir / changed[0]).read_text())

    def test_new_glue_comes_back(self):
        self.change_core("more glue", 9)
        self.commit("new file", {"kernel/new.c": "new\n"})
        self.export()
        self.assertEqual(self.export(), [])
        self.assertEqual(
            (self.project.patches_dir / "mm-cid/series").read_text().split(),
            ["0001-add.patch", "0002-hook.patch", "0003-more-glue.patch", "0004-new-file.patch"],
        )
        usertree.apply(self.project, self.linux, ("mm-cid",))
        self.assertEqual(snapshot(self.linux / "kernel"), snapshot(self.work / "kernel"))

    def test_glue_that_breaks_another_series(self):
        self.change_core("too close", 14)
        with self.refused("mm-cid,inline would no longer apply", self.project.root):
            self.export()

    def test_an_edit_to_a_shared_file_is_not_dropped(self):
        self.commit("edit", {"kernel/cid.c": "mine\n"})
        with self.refused("differs from src/cid.c", self.project.root):
            self.export()

    def test_a_fixup_must_be_folded_first(self):
        self.change_core("fixup! hook", 9)
        with self.refused("fixup! hook", self.project.root):
            self.export()
