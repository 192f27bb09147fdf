# SPDX-License-Identifier: GPL-2.0-only
"""Rewriting what a function's source says about inlining."""

import tempfile
import unittest
from pathlib import Path

from schedlab import files
from schedlab.bench.inlining.definition import Definition
from schedlab.bench.inlining.variants import Arm
from schedlab.errors import BadInput
from schedlab.linux.tree import Linux

CALLERS = "/* static int f(void) { */\nint g(void)\n{\n\tf();\n\treturn f();\n}\n"


def rewritten(text, arm):
    edited = Definition("f", {"a.c": text + CALLERS}, []).built(arm)["a.c"].data.decode()
    assert edited.endswith(CALLERS)
    return " ".join(edited.removesuffix(CALLERS).split())


class Rewriting(unittest.TestCase):
    def test_each_arm(self):
        text = "static __always_inline struct a *\nf(int (*b)(void))\n\t__releases(b->c)\n{\n}\n"
        rest = "struct a * f(int (*b)(void)) __releases(b->c) { }"
        for arm, start in (
            (Arm.CHOICE, "static inline"),
            (Arm.OUT_OF_LINE, "noinline __maybe_unused static"),
            (Arm.ALWAYS, "__always_inline static"),
        ):
            self.assertEqual(rewritten(text, arm), f"{start} {rest}")

    def test_a_word_in_the_first_place_and_one_before_an_attribute(self):
        self.assertEqual(
            rewritten("noinline int f(void) {}\n", Arm.ALWAYS), "__always_inline int f(void) {}"
        )
        self.assertEqual(
            rewritten("static inline __printf(1, 2) int f(void) {}\n", Arm.OUT_OF_LINE),
            "noinline __maybe_unused static __printf(1, 2) int f(void) {}",
        )

    def test_a_static_declaration_follows_and_a_public_one_stays(self):
        self.assertEqual(
            rewritten("static noinline int f(void);\n", Arm.CHOICE), "static int f(void);"
        )
        self.assertEqual(rewritten("int f(void);\n", Arm.ALWAYS), "int f(void);")


class Finding(unittest.TestCase):
    def find(self, name):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        texts = {
            "Makefile": "VERSION = 7\nPATCHLEVEL = 3\nSUBLEVEL = 0\nEXTRAVERSION =\n",
            "include/a.h": "static inline int f(void) { return 0; }\n#define m() f()\n",
            "kernel/part.c": CALLERS,
            "kernel/whole.c": '#include "part.c"\n',
            "fs/far.c": "void far(void)\n{\n}\n",
            "tools/tool.c": "void tool(void)\n{\n}\n",
        }
        files.write(root, {path: files.Content(text.encode()) for path, text in texts.items()})
        found = Definition.find(Linux(root), name)
        return list(found.texts), found.users

    def test_a_header_is_measured_in_the_objects_that_use_it(self):
        self.assertEqual(self.find("f"), (["include/a.h"], ["kernel/whole.c"]))

    def test_all_of_the_kernel_is_searched_and_nothing_else(self):
        self.assertEqual(self.find("far"), (["fs/far.c"], ["fs/far.c"]))
        for name in "tool", "m":
            with self.assertRaisesRegex(BadInput, f"defines no function {name}"):
                self.find(name)
