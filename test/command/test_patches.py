# SPDX-License-Identifier: GPL-2.0-only
"""A patch is applied whole, however it was made and saved, or else it is refused."""

import base64
import gzip
import quopri
import random
import re

from scratch import ScratchTest, git

from schedlab import files
from schedlab.errors import BadInput
from schedlab.patches import Patch
from schedlab.sources import Tree, moved_files

BEFORE = {
    "src/a.c": "one\ntwo\n\nthree\n",
    "src/b.c": "x = 1;\ny = 2;\n",
    "docs/a.md": "words\n",
}
AFTER = {"src/a.c": "one\n2\n\nthree\n", "src/b.c": "x = 1;\ny = 3; /* caf\udce9 */\n"}
FIRST = b"--- a/src/a.c\n+++ b/src/a.c\n@@ -1,4 +1,4 @@\n one\n-two\n+2\n \n three\n"
SECOND = b"--- a/src/b.c\n+++ b/src/b.c\n@@ -1,2 +1,2 @@\n x = 1;\n-y = 2;\n+y = 3; /* caf\xe9 */\n"
FROM = b"From 0 Mon Sep 17 00:00:00 2001\n"


def mail(diff, subject=b"[PATCH] change", encoding=b"8bit"):
    body = b"Why:\n\n- a list\n+ of reasons\n---\n" + diff + b"-- \n2.39.5\n\n"
    encode = {b"base64": base64.encodebytes, b"quoted-printable": quopri.encodestring}
    head = b"From: <a@example.invalid>\nSubject: %s\nContent-Transfer-Encoding: %s\n\n"
    return head % (subject, encoding) + encode.get(encoding, bytes)(body)


def attached(diff):
    return (
        b'Subject: a fix\nContent-Type: multipart/mixed; boundary="B"\n\n'
        b"--B\nContent-Type: text/plain\n\nSee the attachment.\n"
        b"--B\nContent-Type: text/x-patch\nContent-Transfer-Encoding: base64\n\n"
        + base64.encodebytes(diff)
        + b"--B--\n"
    )


def bare(diff):
    return re.sub(rb"(?m)^(---|\+\+\+) [ab]/", rb"\1 ", diff)


class PatchTest(ScratchTest):
    def setUp(self):
        super().setUp()
        self.root = self.tmp / "tree"
        self.write(BEFORE, self.root)

    def patch(self, data):
        self.write({"my.diff": data})
        return Patch.read(self.tmp / "my.diff")

    def result(self, data):
        changes = self.patch(data).changes(self.root)
        return {
            name: change.after and change.after.data.decode(errors="surrogateescape")
            for name, change in changes.items()
        }


class Whole(PatchTest):
    def test_each_form_gives_both_changes(self):
        both = FIRST + SECOND
        for name, data in {
            "plain": both,
            "no prefixes": bare(both),
            "mixed prefixes": FIRST + bare(SECOND),
            "mixed the other way": bare(FIRST) + SECOND,
            "other prefixes": both.replace(b" a/", b" linux.orig/").replace(b" b/", b" linux/"),
            "backup files": re.sub(rb"(?m)^--- (.*)", rb"--- \1.orig\t2020-01-01", bare(both)),
            "CRLF": both.replace(b"\n", b"\r\n"),
            "byte order marks": b"\xef\xbb\xbf" + FIRST + b"\xef\xbb\xbf" + SECOND,
            "colour": re.sub(rb"(?m)^([+-].*)", b"\x1b[31m\\1\x1b[m", both),
            "no last newline": both[:-1],
            "stripped blank context": both.replace(b"\n \n", b"\n\n"),
            "prose between": FIRST + b"\nAnd also:\n" + SECOND,
            "one mail": mail(both),
            "mbox": FROM + mail(FIRST) + FROM + mail(SECOND),
            "mbox with CRLF": (FROM + mail(FIRST) + FROM + mail(SECOND)).replace(b"\n", b"\r\n"),
            "base64": FROM + mail(FIRST) + FROM + mail(SECOND, encoding=b"base64"),
            "quoted-printable": FROM + mail(both, encoding=b"quoted-printable"),
            "a diff, then a mail": FIRST + FROM + mail(SECOND, encoding=b"base64"),
            "attachment": FROM + mail(FIRST) + FROM + attached(SECOND),
            "an interdiff in the cover letter": FROM
            + mail(b"Interdiff against v1:\n" + SECOND, b"[PATCH v2 0/1] cover")
            + FROM
            + mail(both, b"[PATCH v2 1/1] change"),
            "an interdiff in the mail": mail(
                b"Interdiff:\n" + re.sub(rb"(?m)^(?=.)", b"  ", SECOND) + b"\n" + both
            ),
            "cover letter and reply": FROM
            + mail(b"", b"[PATCH v2 0/1] cover")
            + FROM
            + mail(both, b"[PATCH v2 1/1] change")
            + FROM
            + mail(re.sub(rb"(?m)^", b"> ", both) + b"\n", b"Re: [PATCH v2 1/1] change"),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.result(data), AFTER)
        self.assertEqual((self.root / "src/a.c").read_text(), BEFORE["src/a.c"])

    def test_a_rename_keeps_an_earlier_diff_of_its_file(self):
        rename = b"diff --git a/src/a.c b/c.c\nrename from src/a.c\nrename to c.c\n"
        self.assertEqual(self.result(FIRST + rename), {"src/a.c": None, "c.c": AFTER["src/a.c"]})

    def test_quilts_new_file_has_the_prefix_of_the_others(self):
        new = b"--- /dev/null\n+++ linux/src/c.c\n@@ -0,0 +1 @@\n+new\n"
        edit = FIRST.replace(b" a/", b" linux.orig/").replace(b" b/", b" linux/")
        self.assertEqual(self.result(new + edit), {"src/a.c": AFTER["src/a.c"], "src/c.c": "new\n"})

    def test_utf16(self):
        self.assertEqual(list(self.result(FIRST.decode().encode("utf-16"))), ["src/a.c"])

    def test_what_git_prints_for_random_histories(self):
        rng = random.Random(1)
        words = ["-- x", "++ y", "@@ -1 +1 @@", "From me", "", "diff --git a b", "\tcode;", "-"]
        for seed in range(8):
            repo = self.tmp / f"repo{seed}"
            self.write(BEFORE, repo)
            git(repo, "init", "-q")
            for step in range(4):
                git(repo, "add", "-A")
                git(repo, "commit", "-q", "--allow-empty", "-m", f"step {step}")
                if step == 3:
                    break
                victim = rng.choice(sorted(repo.glob("src/*")))
                victim.rename(repo / "src" / rng.choice([f"r{step}.c", f"é {step}.c", victim.name]))
                text = "\n".join(rng.choices(words, k=9)) + rng.choice(["", "\n"])
                self.write({rng.choice(["src/a.c", "src/new file.h"]): f"{step}\n{text}"}, repo)
            self.write({"src/empty": ""}, repo)
            (repo / "docs/a.md").unlink()
            git(repo, "add", "-A")
            git(repo, "commit", "-q", "-m", "last")
            wanted = {p.name: p.read_bytes() for p in repo.glob("[sd]*/*")}
            for command in (
                ("diff", "HEAD~4"),
                ("diff", "--no-prefix", "HEAD~4"),
                ("diff", "--color=always", "--stat", "-p", "HEAD~4"),
                ("format-patch", "--stdout", "-4"),
                ("log", "-p", "--reverse", "-4"),
            ):
                with self.subTest(seed=seed, command=command):
                    changes = self.patch(git(repo, *command)).changes(self.root)
                    state = {name: files.read(self.root / name) for name in BEFORE}
                    state |= {name: change.after for name, change in changes.items()}
                    got = {n.rpartition("/")[2]: c.data for n, c in state.items() if c}
                    self.assertEqual(got, wanted)


class Refused(PatchTest):
    def test_a_part_that_cannot_be_applied_is_named(self):
        for message, data in {
            "kernel/b.c: No such file": FIRST + SECOND.replace(b"src/", b"kernel/"),
            "b.c: No such file": FIRST + SECOND.replace(b"src/", b""),
            r"\(mail 2\) does not apply": FROM + mail(FIRST) + FROM + mail(FIRST + SECOND),
            r"my.diff:9: this line is past the end": FIRST + b"+bug();\n",
            r"my.diff:8: this hunk is cut short": FIRST.removesuffix(b" three\n"),
            r"my.diff:6: .* was wrapped": FIRST.replace(b"-two\n", b"-two\nwrapped\n"),
            "my.diff:10: cannot apply a hunk without": FIRST + b"text\n@@ -1 +1 @@\n-a\n+b\n",
            "an indented hunk": FIRST + b"also:\n" + re.sub(rb"(?m)^(?=.)", b"    ", SECOND),
            "my.diff:11: cannot apply an indented": FIRST + re.sub(rb"(?m)^(?=.)", b"| ", SECOND),
            "binary data": FROM + mail(FIRST) + FROM + attached(gzip.compress(SECOND)),
            "my.diff:9: cannot apply binary": FIRST + SECOND.decode("latin-1").encode("utf-16"),
            "before its first change": FIRST + b"diff --git a/src/b.c b/src/b.c\nindex 1..2\n",
            "the diff of a merge": FIRST + b"diff --cc src/b.c\n",
            "not unified": FIRST + b"*** src/b.c\n--- src/b.c\n***************\n",
            "leaves out": FIRST + b"Only in b/src: new.c\n",
            "a mail without a From line": mail(FIRST) + mail(SECOND, encoding=b"base64"),
            r"no diff in '\[PATCH 2/2\] x'": FROM
            + mail(FIRST)
            + FROM
            + mail(b"", b"[PATCH 2/2] x"),
            "outside the tree": FIRST + SECOND.replace(b"src/", b"../"),
            "symbolic link": b"diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n"
            b"@@ -0,0 +1 @@\n+elsewhere\n\\ No newline at end of file\n",
            "is empty": b"\n",
            "is not a patch": b"hello\n",
            "already applied": FIRST.replace(b"-two\n+2", b"-2\n+two"),
        }.items():
            with self.subTest(message):
                with self.assertRaises(BadInput) as raised:
                    self.result(data)
                self.assertRegex(f"{raised.exception.problem} {raised.exception.hint}", message)


class OfTheProject(PatchTest):
    OLD, NEW = "src/timer/hrtimer_start.c", "src/model/timer/hrtimer_start.c"

    def changed(self, data, **options):
        self.write({self.NEW: BEFORE["src/a.c"]}, self.root)
        with Tree(self.root).patched(self.patch(data), **options) as tree:
            self.assertEqual((tree.root / self.NEW).read_text(), AFTER["src/a.c"])
            return list(tree.changes)

    def test_an_old_path_follows_its_file(self):
        self.assertEqual(self.changed(FIRST.replace(b"src/a.c", self.OLD.encode())), [self.NEW])

    def test_only_a_stored_patch_may_be_relative_or_have_stale_parts_elsewhere(self):
        stale = SECOND.replace(b"src/b.c", b"kernel/gone.c")
        for data in (
            FIRST.replace(b"src/a.c", b"timer/hrtimer_start.c"),
            FIRST.replace(b"src/a.c", self.OLD.encode()) + stale,
        ):
            self.assertEqual(self.changed(data, stored=True), [self.NEW])
            with self.assertRaisesRegex(BadInput, "does not apply"):
                self.changed(data)

    def test_an_install_does_without_docs_and_tests(self):
        data = FIRST.replace(b"src/a.c", self.NEW.encode()) + SECOND.replace(b"src/", b"test/")
        self.assertEqual(self.changed(data), [self.NEW])

    def test_every_moved_file_exists(self):
        missing = [new for new in moved_files().values() if not (Tree().root / new).is_file()]
        self.assertEqual(missing, [])
