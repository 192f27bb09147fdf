# SPDX-License-Identifier: GPL-2.0-only
"""sim --patch, --against and --cc, in a repository of their own."""

import csv
import difflib
import json
import re
import shutil
import tempfile
from pathlib import Path

from scratch import git
from support import BUNDLED, ROOT, CommandTest, copy_command

MUNMAP = "--workload=munmap", "--cpus=3"
HANDLER = "src/tlb/flush_tlb_func.c"
ALWAYS_FULL = HANDLER, "return f->end != TLB_FLUSH_ALL &&", "return false &&"
FLUSH = "src/model/tlb/flush.c"
IN_FLUSH = "\tdescribe_mm_flush("


class Changes(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.home = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.program = copy_command(cls.home)
        cls.sources = cls.home / "share/schedlab"
        for folder in "src", "sim/replay", "sim/trace":
            shutil.copytree(ROOT / folder, cls.sources / folder, dirs_exist_ok=True)
        cls.git("init")
        cls.git("add", ".")
        cls.git("commit", "-m", "first")

    @classmethod
    def git(cls, *arguments):
        return git(cls.sources, *arguments).decode().strip()

    def setUp(self):
        super().setUp()
        self.env["XDG_CACHE_HOME"] = str(self.home / "cache")

    def edited(self, name, old, new):
        text = (self.sources / name).read_text()
        self.assertIn(old, text)
        return text, text.replace(old, new, 1)

    def patch(self, name, old, new):
        sides = (text.splitlines(keepends=True) for text in self.edited(name, old, new))
        lines = difflib.unified_diff(*sides, f"a/{name}", f"b/{name}")
        (self.tmp / "my.diff").write_text("".join(lines))
        return "--patch=my.diff"

    def in_flush(self, statement):
        return self.patch(FLUSH, IN_FLUSH, f"\t{statement}\n{IN_FLUSH}")

    def test_a_patch_changes_only_the_new_column_even_on_a_pipe(self):
        piped = (BUNDLED / "mmap-storm.txt.zst").read_bytes()
        plain = self.sim("-", stdin=piped)
        result = self.sim("-", self.patch(*ALWAYS_FULL), stdin=piped)
        self.assertEqual((result["baseline"], result["before"]), (plain["baseline"], plain["new"]))
        self.assertGreater(plain["new"]["tlb"]["partial_flushes"], 0)
        self.assertEqual(result["new"]["tlb"]["partial_flushes"], 0)
        change = {"patch": "my.diff", "against": None, "changes_code": True}
        self.assertEqual(result["change"], change)

    def test_every_form_has_three_columns(self):
        arguments = *MUNMAP, self.patch(*ALWAYS_FULL)
        result = self.sim(*arguments, "--csv=c.csv", "--html=p.html")
        columns = "baseline", "before", "new"
        full = [result[column]["tlb"]["full_flushes"] for column in columns]
        table = self.text("sim", *arguments)
        self.assertRegex(table, "Linux 6.12 +before +after +before / after\n")
        shown = [f"{count:,}" for count in full] + [f"{full[1] / full[2]:.2f}x"]
        self.assertRegex(table, rf"\n  full flushes +{' +'.join(shown)}\n")
        self.assertIn("\n  remote_full_flushes ", table)
        self.assertNotIn("kernel_full_flushes", table)
        self.assertIn("</td><td>".join(shown), (self.tmp / "p.html").read_text())
        [row] = csv.DictReader((self.tmp / "c.csv").read_text().splitlines())
        self.assertEqual([int(row[f"{column}.tlb.full_flushes"]) for column in columns], full)
        sweep = self.text("sim", MUNMAP[0], arguments[-1], "--sweep=cpus=2,3")
        self.assertRegex(sweep, rf"\n +3 +{' +'.join(shown)}\n")

    def test_against_a_commit(self):
        same = self.sim(*MUNMAP, "--against=HEAD")
        self.assertEqual(same["before"], same["new"])
        self.assertFalse(same["change"]["changes_code"])
        patched = self.sim(*MUNMAP, self.patch(*ALWAYS_FULL))

        self.addCleanup(self.git, "checkout", HANDLER)
        (self.sources / HANDLER).write_text(self.edited(*ALWAYS_FULL)[1])
        for compiler in [], ["--cc=gcc"]:
            result = self.sim(*MUNMAP, "--against=HEAD", *compiler)
            self.assertEqual(result["change"]["against"], self.git("rev-parse", "HEAD"))
            self.assertEqual(result | {"change": None}, patched | {"change": None})

    def test_a_violation(self):
        arguments = *MUNMAP, "--verify", self.in_flush("end = start;")
        result = self.sim(*arguments, status=1)
        violation = result["violation"]
        self.assertEqual((result["verified"], violation["variant"]), (False, "new"))
        self.assertEqual(violation["operation"], result["input"]["operations"])
        self.assertIsNone(violation["line"])
        table = self.text("sim", *arguments, "--html=p.html", status=1)
        what = f"Violation: {violation['invariant']} in the new code"
        self.assertIn(f"{what}, at operation {violation['operation']}.", table)
        self.assertNotIn("Verified", table)
        self.assertIn(what, (self.tmp / "p.html").read_text())

    def test_a_crash_or_a_hang_is_named_with_its_line(self):
        places = set()
        for statement, words in [
            ("*(volatile int *)8 = 1;", r"crashed \(Segmentation fault\)"),
            ("void f(void) { f(); barrier(); } f();", r"crashed \(Segmentation fault\)"),
            ("for (;;) barrier();", "hangs"),
        ]:
            arguments = BUNDLED / "mmap-storm.txt.zst", self.in_flush(statement), "--csv=c.csv"
            done = self.run_command("sim", *arguments, status=1)
            found = re.search(
                rf"schedlab: the new code {words} at operation (\d+), line (\d+)\n",
                done.stderr.decode(),
            )
            self.assertTrue(found, done)
            self.assertEqual((done.stdout, (self.tmp / "c.csv").exists()), (b"", False))
            places.add(found.groups())
        self.assertEqual(len(places), 1)

    def test_an_edit_may_print(self):
        patch = self.in_flush('int puts(const char *); puts("flushing");')
        done = self.run_command("sim", *MUNMAP, "--json", patch)
        self.assertEqual(json.loads(done.stdout)["new"], self.sim(*MUNMAP)["new"])
        self.assertEqual(set(done.stderr.split()), {b"flushing"})

    def test_refusals(self):
        self.assert_refused("the patched code does not build", "sim", *MUNMAP, self.in_flush("}"))
        self.assert_refused("undefined", "sim", *MUNMAP, self.in_flush("void no(void); no();"))
        self.assert_refused("is the input", "sim", *MUNMAP, "--patch=my.diff", "--csv=my.diff")
        self.assert_refused("no commit 'nosuch'", "sim", *MUNMAP, "--against=nosuch")
        self.assert_refused("cannot find nosuch", "sim", *MUNMAP, "--cc=nosuch")
        counter = self.patch("src/env/tlb_events.h", "X(TLB_IPI,", 'X(MORE, "more") X(TLB_IPI,')
        self.assert_refused("its counters, mechanisms or operations", "sim", *MUNMAP, counter)

    def test_a_change_that_is_not_built_is_named(self):
        for name in "sim/replay/translator.c", "src/model/linux-6.12/tlb/flush.c":
            done = self.run_command("sim", *MUNMAP, self.patch(name, "#include", "#error"))
            self.assertIn(f"changes {name}, which is not part", done.stderr.decode())
            self.assertIn("touches none of the new code", " ".join(done.stdout.decode().split()))
