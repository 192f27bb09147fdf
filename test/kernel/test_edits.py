# SPDX-License-Identifier: GPL-2.0-only
"""An edit reaches the kernel whole, or the command says that it does not."""

from pathlib import Path
from unittest import mock

from scratch import write
from toy import ADD_SHARED, MODEL, ToyCase, change_line, in_base64, mail

from schedlab.kernel.outcome import Status
from schedlab.kernel.results import Result


def diff(path, old, new):
    return (
        f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{old}\n+{new}\n"
    )


FIRST, SECOND = diff("src/cid.c", "first", "harmless"), diff("src/cid.c", "harmless", "broken")


class TriedPatch(ToyCase):
    def apply(self, text, *more):
        write(self.dir, {"my.patch": text})
        write(self.project.root, {"docs/a.md": "a\n", "src/model/a.h": "a\n"})
        tree = self.in_cache("apply", "--patch", self.dir / "my.patch", *more)[1]["tree"]
        return Path(tree, "kernel/cid.c").read_text()

    def test_every_part_arrives_and_src_is_left_alone(self):
        for text in (
            FIRST + SECOND,
            FIRST + SECOND.replace(" a/", " ").replace(" b/", " "),
            mail("one", FIRST) + in_base64(mail("two", SECOND)),
            FIRST + diff("docs/a.md", "a", "b") + SECOND,
        ):
            with self.subTest(text):
                self.assertEqual(self.apply(text), "broken\n")
        self.assertEqual((self.project.root / "src/cid.c").read_text(), "first\n")

    def test_it_is_never_tried_in_part(self):
        for text, problem in (
            (FIRST + diff("src/model/a.h", "a", "b"), "model/a.h, which Linux does not share"),
            (FIRST + change_line(4), "my.patch does not apply"),
            (FIRST + FIRST, "does not apply"),
            (diff("docs/a.md", "a", "b"), "changes no file"),
            ("--- a/src/cid.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-first\n", "removes src/cid.c"),
        ):
            with self.subTest(problem), self.refused(problem, self.cache.root):
                self.apply(text)

    def test_no_part_may_be_for_a_series_that_is_left_out(self):
        write(self.project.root, {"src/inline.c": "first\n"})
        adding = mail("add more", ADD_SHARED.replace("cid.c", "inline.c"))
        shared = "src/cid.c kernel/cid.c\nsrc/inline.c kernel/inline.c\n"
        write(self.project.patches_dir, {"inline/0002-add.patch": adding})
        write(self.project.patches_dir.parent, {"shared-files": shared})
        both = FIRST + diff("src/inline.c", "first", "broken")
        self.assertEqual(self.apply(both), "harmless\n")
        with self.refused("src/inline.c, whose series --series leaves out", self.cache.root):
            self.apply(both, "--series", "mm-cid")


class EditedModel(ToyCase):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch("schedlab.kernel.commands.is_checkout"))
        self.command("export")

    def unported(self):
        code, answer = self.command("export", "--check")
        self.assertEqual(code, int(bool(answer["unported"])))
        return answer["unported"]

    def edit(self, text):
        write(self.project.root, {"src/model/start.c": text})

    def test_export_names_it_until_it_is_declared_ported(self):
        self.assertEqual(self.unported(), [])
        self.edit(MODEL.replace("/* b */", "/* in a string */"))
        self.assertEqual(self.command("export")[0], 1)
        self.assertEqual(self.unported(), ["src/model/start.c"])
        self.assertEqual(self.command("export", "--ported")[0], 0)
        self.assertEqual(self.unported(), [])

    def test_new_and_removed_files_count(self):
        (self.project.root / "src/model/start.c").unlink()
        write(self.project.root, {"src/timer/new/helper.h": "int a;\n"})
        self.assertEqual(self.unported(), ["src/model/start.c", "src/timer/new/helper.h"])

    def test_comments_and_layout_do_not(self):
        self.edit(
            "/* It's\n * new. */\n" + MODEL.replace("\n{", " { // Here.").replace("\n", "\r\n")
        )
        self.assertEqual(self.unported(), [])

    def test_a_kernel_without_it_does_not_pass(self):
        def verdict(status, *more):
            ran = ([Result("boot", status)], self.dir)
            with (
                mock.patch("schedlab.kernel.testrun.TestRun.run", return_value=ran),
                mock.patch("schedlab.kernel.qemu.Machine.require"),
            ):
                code, answer = self.in_cache("test", *more)
            return code, answer["verdict"], [each["file"] for each in answer["unchecked"]]

        self.assertEqual(verdict(Status.PASS), (0, "pass", []))
        self.edit(MODEL.replace("return", "return !"))
        self.assertEqual(verdict(Status.PASS), (3, "incomplete", ["src/model/start.c"]))
        self.assertEqual(verdict(Status.FAIL), (1, "fail", ["src/model/start.c"]))
        self.assertEqual(verdict(Status.PASS, "--series=none"), (0, "pass", []))

    def test_apply_names_it(self):
        self.edit("")
        self.assertEqual(self.in_cache("apply")[1]["unchecked"][0]["file"], "src/model/start.c")
        self.assertRegex(self.messages.getvalue(), r"the kernel lacks .*\n +src/model/start\.c")
