# SPDX-License-Identifier: GPL-2.0-only
"""A plain patch of Linux on top of the series."""

from dataclasses import replace

from toy import ToyCase, change_line, in_base64, mail, snapshot

from schedlab.kernel.workspace import Workspace
from schedlab.patches import Patch

DIFF = change_line(10)


class OnTop(ToyCase):
    def setUp(self):
        super().setUp()
        self.plain = Workspace(self.project, self.cache, self.project.all_series())
        with self.plain.tree() as self.tree:
            self.before = snapshot(self.tree)

    def with_patch(self, text):
        (self.dir / "fault.patch").write_bytes(text.encode())
        return replace(self.plain, linux_patches=(Patch.read(self.dir / "fault.patch"),))

    def test_it_applies_in_any_form_and_is_gone_afterwards(self):
        untouched = (self.tree / "kernel/cid.c").stat().st_mtime_ns
        for text in (
            f"Why.\n\n{DIFF}",
            mail("fault", DIFF),
            DIFF.partition("\n")[2],
            "\ufeff" + DIFF.replace("\n", "\r\n"),
        ):
            with self.subTest(text):
                with self.with_patch(text).tree() as tree:
                    core = (tree / "kernel/core.c").read_text()
                    self.assertEqual((core.count("new 10\n"), core.count("new ")), (1, 3))
                with self.plain.tree() as tree:
                    self.assertEqual(snapshot(tree), self.before)
        self.assertEqual((self.tree / "kernel/cid.c").stat().st_mtime_ns, untouched)

    def test_every_mail_of_an_mbox_applies(self):
        second = "--- /dev/null\n+++ b/kernel/new.c\n@@ -0,0 +1 @@\n+new\n"
        with self.with_patch(mail("one", DIFF) + in_base64(mail("two", second))).tree() as tree:
            self.assertIn("new 10", (tree / "kernel/core.c").read_text())
            self.assertEqual((tree / "kernel/new.c").read_text(), "new\n")

    def test_a_bad_one_changes_nothing(self):
        for text, problem in (
            ("", "fault.patch is empty"),
            ("Only prose.\n", "fault.patch is not a patch"),
            (change_line(4), "fault.patch is already applied"),
            (change_line(5), "fault.patch does not apply"),
            (DIFF.replace("kernel/core.c", "../core.c"), "'../core.c' is outside the tree"),
        ):
            with self.subTest(problem), self.refused(problem, self.tree):
                self.enterContext(self.with_patch(text).tree())
