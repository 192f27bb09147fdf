# SPDX-License-Identifier: GPL-2.0-only
"""Applying series to cached trees and to the user's, and exporting them again."""

import itertools
import os
import shutil
import signal
from pathlib import Path
from unittest import mock

from scratch import write
from toy import ADD_SHARED, CORE, MAKEFILE, ToyCase, change_line, mail, run_git, snapshot

from schedlab import files, main
from schedlab.errors import BadInput
from schedlab.kernel import export, usertree
from schedlab.linux import source
from schedlab.linux.patching import SeriesPatch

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

    def test_a_series_brings_those_that_it_needs(self):
        write(self.project.patches_dir, {"inline/needs": "mm-cid\n"})
        self.assertEqual(self.project.select("inline"), BOTH)
        self.assertEqual(list(self.project.subsets()), [("mm-cid",), BOTH])

    def test_the_trees_version_chooses_the_series(self):
        other = {"7.3/base-version": "7.3.5\n", "7.3/fixes/0001-a.patch": mail("a", change_line(9))}
        write(self.project.patches_dir.parent, other)
        write(self.linux, {"Makefile": "VERSION = 7\nPATCHLEVEL = 3\nSUBLEVEL = 5\n"})
        self.assertEqual(self.command("apply", "--tree", self.linux)[1]["series"], ["fixes"])
        self.assertIn("new 9\n", (self.linux / "kernel/core.c").read_text())

        write(self.linux, {"Makefile": "VERSION = 7\nPATCHLEVEL = 2\nSUBLEVEL = 0\n"})
        self.assertEqual(self.project.for_tree(self.linux).select(None), ())
        with self.assertRaisesRegex(BadInput, "no series for Linux 7.2"):
            self.project.for_tree(self.linux).select("all")

    def test_a_cover_letter_is_not_applied(self):
        write(self.project.patches_dir, {"inline/0000-cover-letter.patch": mail("letter", "")})
        self.assertEqual([each.subject for each in self.project.patches(["inline"])], ["inline"])

    def test_a_fix_that_the_tree_has_taken_is_left_out_by_name(self):
        fixes = {f"fixes/00{n:02}-fix.patch": mail(f"fix {n}", change_line(n)) for n in (8, 12)}
        write(self.project.patches_dir, fixes)
        taken = CORE.replace("line 8\n", "new 8\n")
        write(self.linux, {"kernel/core.c": taken})
        self.put_under_git()
        usertree.apply(self.project, self.linux, ("fixes",))
        self.assertIn("Leaving out fixes/0008-fix.patch", self.messages.getvalue())
        self.assertEqual(run_git(self.linux, "log", "--format=%s"), "fix 12\nbase")

    def test_a_moved_context_is_named(self):
        write(self.linux, {"kernel/core.c": CORE.replace("line 15\n", "theirs\n")})
        with self.assertRaisesRegex(BadInput, "inline/0001-inline.patch does not") as caught:
            usertree.apply(self.project, self.linux, BOTH)
        self.assertIn("kernel/core.c has other lines there: @@ -13,7", caught.exception.hint)

    def test_only_one_patch_may_touch_a_shared_file(self):
        diff = change_line(4).replace("core.c", "cid.c")
        write(self.project.patches_dir, {"mm-cid/0003-late.patch": mail("late", diff)})
        with self.assertRaisesRegex(BadInput, "0003-late.patch changes the shared file"):
            self.project.patches(BOTH)

    def read(self, text):
        (self.dir / "p").write_bytes(text.encode())
        return SeriesPatch.read("p", self.dir / "p")

    def test_a_patch_with_crlf_reads_the_same(self):
        text = mail("hook", change_line(4))
        self.assertEqual(self.read(text.replace("\n", "\r\n")), self.read(text))

    def test_a_patch_is_one_mail_and_stays_inside_the_tree(self):
        for text, problem in (
            (mail("out", change_line(4).replace("kernel/", "../")), "cannot use"),
            (mail("twice", change_line(4) + change_line(16)), "cannot use"),
            (mail("one", change_line(4)) + mail("two", ADD_SHARED), "is not one patch"),
        ):
            with self.subTest(text), self.assertRaisesRegex(BadInput, problem):
                self.read(text)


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

    def test_another_tarball_of_the_same_size_and_date_is_another_source(self):
        self.tree(())
        tarball, dates = self.cache.tarball, self.cache.tarball.stat()
        tarball.write_bytes(tarball.read_bytes().replace(b"line 9", b"mine 9"))
        os.utime(tarball, ns=(dates.st_atime_ns, dates.st_mtime_ns))
        self.cache = source.Cache(self.cache.root, tarball)
        self.assertIn("mine 9", (self.tree(()) / "kernel/core.c").read_text())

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

    def test_a_later_series_may_change_the_context_of_an_earlier_one(self):
        overlapping = change_line(6).replace(" line 4", " new 4")
        write(self.project.patches_dir, {"inline/0001-inline.patch": mail("inline", overlapping)})
        self.apply()
        once = snapshot(self.linux)
        self.apply()
        self.assertEqual(snapshot(self.linux), once)

    def test_a_killed_run_is_finished_and_leaves_no_stray_file(self):
        stock = snapshot(self.linux)
        for renames in (0, 1):
            with self.subTest(renames):
                shutil.rmtree(self.linux)
                write(self.linux, {name: data.decode() for name, data in stock.items()})
                if not (child := os.fork()):
                    self.apply_and_die(renames)
                self.assertEqual(os.waitpid(child, 0)[1], signal.SIGKILL)
                self.assertNotEqual(snapshot(self.linux), stock)
                self.apply()
                changed = {"kernel/core.c": PATCHED_CORE.encode(), "kernel/cid.c": b"first\n"}
                self.assertEqual(snapshot(self.linux), stock | changed)

    def apply_and_die(self, renames):
        rename, done = Path.replace, itertools.count()

        def rename_or_die(path, target):
            if target.is_relative_to(self.linux) and next(done) == renames:
                os.kill(os.getpid(), signal.SIGKILL)
            rename(path, target)

        try:
            with mock.patch.object(Path, "replace", rename_or_die):
                self.apply()
        finally:
            os._exit(1)

    def test_a_plain_tree_follows_src_unless_that_would_lose_something(self):
        files.write(self.project.patches_dir.parent, export.from_sources(self.project))
        self.apply()
        write(self.project.root, {"src/cid.c": "second\n"})
        self.apply()
        self.assertEqual((self.linux / "kernel/cid.c").read_text(), "second\n")
        write(self.linux, {"kernel/cid.c": "mine\n"})
        with self.refused("cid.c differs from src/cid.c, and no git keeps it", self.linux):
            self.apply()
        (self.linux / "kernel/cid.c").unlink()
        self.apply()
        self.assertEqual((self.linux / "kernel/cid.c").read_text(), "second\n")

    def test_reverted_series_are_applied_again(self):
        self.put_under_git()
        self.apply()
        run_git(self.linux, "revert", "--no-edit", "HEAD~3..")
        self.apply(())
        self.apply()
        self.assertEqual((self.linux / "kernel/core.c").read_text(), PATCHED_CORE)
        self.assertEqual(self.subjects()[:4], ["inline", "hook", "add", 'Revert "add"'])

    def test_squashed_series_are_still_there(self):
        self.apply()
        self.put_under_git()
        self.apply()
        self.assertEqual(self.subjects(), ["base"])

    def test_one_reverted_patch_is_not_overlooked(self):
        write(self.project.patches_dir, {"mm-cid/0003-more.patch": mail("more", change_line(11))})
        self.put_under_git()
        self.apply(("mm-cid",))
        run_git(self.linux, "revert", "--no-edit", "HEAD^")
        with self.refused("only part of the series mm-cid: see mm-cid/0002-hook", self.linux):
            self.apply(("mm-cid",))
        run_git(self.linux, "reset", "--hard", "HEAD~3")
        with self.refused("only part of the series mm-cid: see kernel/core.c", self.linux):
            self.apply(("mm-cid",))

    def test_edited_glue_stays_as_it_stands(self):
        self.put_under_git()
        self.apply()
        write(self.linux, {"kernel/core.c": PATCHED_CORE.replace("new 4", "mine")})
        edited = snapshot(self.linux)
        self.apply()
        self.assertEqual(snapshot(self.linux), edited)
        self.assertIn("mm-cid with edits of its own, in kernel/core.c", self.messages.getvalue())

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
        with self.refused("only part of the series mm-cid", self.linux):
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

    def test_sigterm_takes_the_commits_back(self):
        self.put_under_git()
        hook = f'#!/bin/sh\ngrep -q inline "$1" || exit 0\nkill {os.getpid()}\n'
        hook += "while kill -0 $PPID; do sleep 0.01; done\n"
        write(self.linux, {".git/hooks/applypatch-msg": hook})
        (self.linux / ".git/hooks/applypatch-msg").chmod(0o755)
        self.addCleanup(signal.signal, signal.SIGTERM, signal.SIG_DFL)
        self.assertEqual(main.guarded("kernel", self.apply), 128 + signal.SIGTERM)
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
        return files.write(self.project.patches_dir.parent, wanted)

    def test_sources_make_the_patches_stale_until_exported(self):
        files.write(self.project.patches_dir.parent, export.from_sources(self.project))
        write(self.project.root, {"src/cid.c": "second\n"})
        changed = files.write(self.project.patches_dir.parent, export.from_sources(self.project))
        self.assertEqual(changed, ["6.12/mm-cid/0001-add.patch"])
        self.assertIn("+second\n", (self.project.patches_dir.parent / changed[0]).read_text())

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

    def test_a_series_that_was_reverted_and_applied_again(self):
        run_git(self.work, "revert", "--no-edit", "HEAD~2..")
        usertree.apply(self.project, self.work, ("mm-cid",))
        self.export()
        subjects = [each.subject for each in self.project.committed("mm-cid")]
        self.assertEqual(subjects, ["add", "hook"])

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
