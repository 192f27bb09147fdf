# SPDX-License-Identifier: GPL-2.0-only
"""BOUNDS and UNINITIALISED: each compiler finds each kind, at its line, and nothing else."""

import re
import shutil
import unittest

from searching import GCC, TINY, scenarios, search

from schedlab.check.builder import Compiler
from schedlab.check.story import tell

SOURCE = (TINY / "memory.c").read_text().splitlines()
# The rule, what is said, and some of the line that is named.
BROKEN = {
    "bounds/inner": ("BOUNDS", "index 2 is outside", "inner"),
    "bounds/negative": ("BOUNDS", "index -1 is outside", "negative"),
    "bounds/member": ("BOUNDS", "index 2 is outside", "member"),
    "bounds/trailing": ("BOUNDS", "index 2 is outside", "trailing"),
    "bounds/address": ("BOUNDS", "index 2 is outside", "address"),
    "bounds/once": ("BOUNDS", "index 2 is outside", "once"),
    "bounds/heap": ("BOUNDS", "past the end of a struct flexible", "heap"),
    "bounds/overlong": ("BOUNDS", "past the end of a struct flexible", "overlong"),
    "bounds/absent_cpu": ("BOUNDS", "per-CPU data of CPU 1", "absent_cpu"),
    "bounds/cpu_bit": ("BOUNDS", "bit 1 of a cpumask", "cpu_bit"),
    "unwritten/field": ("UNINITIALISED", "never initialised", "from->word"),
    "unwritten/byte": ("UNINITIALISED", "never initialised", "from->byte"),
    "unwritten/marked": ("UNINITIALISED", "never initialised", "marked"),
    "unwritten/copied": ("UNINITIALISED", "never initialised", "from->word"),
    "unwritten/on_stack": ("UNINITIALISED", "never initialised", "from->word"),
    "unwritten/byte_on_stack": ("UNINITIALISED", "never initialised", "from->byte"),
    "unwritten/pointer": ("UNINITIALISED", "never initialised", "pointer"),
    "unwritten/in_setup": ("UNINITIALISED", "never initialised", "from->word"),
}


class Gcc(unittest.TestCase):
    compiler = GCC

    def search(self, name, **how):
        return search(scenarios(compiler=self.compiler)[name], **how)

    def test_each_is_found_at_its_line(self):
        for name, (rule, words, code) in BROKEN.items():
            with self.subTest(name):
                result = self.search(name)
                self.assertEqual(result.invariant, rule, result.detail)
                self.assertIn(words, result.detail)
                named = re.match(r"test/check/tiny/memory\.c:(\d+): ", result.detail)
                self.assertTrue(named, result.detail)
                self.assertIn(code, SOURCE[int(named[1]) - 1])

    def test_what_only_looks_wrong_passes(self):
        names = [name for name in scenarios(compiler=self.compiler) if name.startswith("sound/")]
        self.assertEqual(len(names), 7)
        for name in names:
            with self.subTest(name):
                result = self.search(name)
                self.assertEqual(result.verdict, "pass", result.detail)

    def test_a_story_ends_at_the_read(self):
        for name, place in (("field", "padded0.word is"), ("on_stack", "stack")):
            shown = [row for row in tell(self.search(f"unwritten/{name}")) if not row.detail]
            self.assertIn(place, shown[-1].text)

    def test_a_search_can_go_past_the_read(self):
        self.assertEqual(self.search("unwritten/field", ignored=("UNINITIALISED",)).verdict, "pass")


@unittest.skipUnless(shutil.which("clang"), "needs clang")
class Clang(Gcc):
    compiler = Compiler("clang")
