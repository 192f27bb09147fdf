# SPDX-License-Identifier: GPL-2.0-only
"""Which parts of a change count as run, on small programs that need no explorer."""

import random
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from schedlab import files
from schedlab.check.coverage import probes
from schedlab.check.coverage.changes import Edit, hunks
from schedlab.check.coverage.probes import DROPPED, NO_BRANCH, NO_FILE, NO_PROBE, NOT_RUN
from schedlab.check.sources import Tree
from schedlab.layout import PROJECT

PROBE_H = PROJECT / "sim/check/layer/probe.h"

# It calls work(0) to work(3), and prints their results and then the probes.
DRIVER = """\
#include <stdio.h>
extern struct check_probe __start_check_probes[] __attribute__((weak));
extern struct check_probe __stop_check_probes[] __attribute__((weak));
int work(int n);
int cpus = 2, total;
int main(void)
{
	for (int n = 0; n < 4; n++)
		printf("%d ", work(n));
	printf("%d\\n", total);
	for (struct check_probe *p = __start_check_probes; p < __stop_check_probes; p++)
		printf("%u %u\\n", p->number, p->ran);
}
"""
PRELUDE = """\
#define CONFIG_ON 1
#define WARN_ON_ONCE(c) ({ int failed = !!(c); if (failed) __builtin_trap(); failed; })
#define BUILD_BUG_ON(c) _Static_assert(!(c), "")
#define unlikely(c) __builtin_expect(!!(c), 0)
#define for_each_below(i, n) for (int i = 0; i < (n); i++)
#define repeat(n) for (int left = (n); left; left--)
#define two_statements() total++; total++
#define nothing() do { } while (0)
extern int cpus, total;
"""


def in_work(body):
    return f"int work(int n)\n{{\n{body}\n\treturn n;\n}}\n"


def sides(diff):
    """A line that starts with - or + is on one side only."""
    lines = (PRELUDE + diff).split("\n")
    return [
        "\n".join(line.removeprefix(own) for line in lines if not line.startswith(other))
        for own, other in ("-+", "+-")
    ]


# Each `// reason` marks a line that must be named, and nothing else may be.
BODIES = {
    "a new statement": "+total += n;",
    "a branch that is taken": "+if (n == 3)\n+total++;",
    "a branch that is not": "+if (cpus > 64) {\n+total++; // not run\n+total--;\n+}",
    "the same on one line": "+if (cpus > 64) total++; // not run",
    "one that becomes a conditional move": "+if (cpus > 64)\n+n = 0; // not run",
    "one that is folded away": "+if (0)\n+n = 0; // dropped",
    "one whose tail is merged": "if (n == 1)\nreturn 7;\n+if (cpus > 64)\n+return 7; // not run",
    "and before the old one": "+if (cpus > 64)\n+return 7; // not run\nif (n == 1)\nreturn 7;",
    "beside an old one that never ran": "if (cpus > 64)\nreturn 7;\n+if (n == 1)\n+return 7;",
    "an else": "if (n < 9)\ntotal++;\n+else\n+total--; // not run",
    "an else-if": "if (n < 9)\ntotal++;\n+else if (n) // not run\n+total--;",
    "one in a chain": "if (n == 1)\nn++;\n+else if (n == 2)\n+n--;\nelse if (cpus > 64)\nn = 0;",
    "old code under a new condition": "+if (cpus > 64)\ntotal++; // not run",
    "a changed condition": "-if (cpus > 64)\n+if (unlikely(cpus > 64))\ntotal++;",
    "an arm of ?:": "+n = cpus > 64 ? // not run\n+0 : n;",
    "both arms": "+total += n > 1 ? (n > 2 ? 1 : 2) : n ?: 5;",
    "an operand of &&": "+if (cpus > 64 && ++total) // not run\n+;",
    "an operand of ||": "-if (cpus)\n+if (cpus || ++n) // not run\ntotal++;",
    "an old operand": "-if (cpus || n)\n+if (cpus > 0 || n)\ntotal++;",
    "a loop that is not entered": "+for_each_below(i, cpus - 2)\n+(total)++; // not run",
    "a macro that is a loop": "+repeat(cpus - 2)\n+n++; // not run\n+repeat(n) {\n+n++;\n+}",
    "a do loop": "+do {\n+if (cpus)\n+break;\n+} while (n--); // not run",
    "a macro that escapes its if": "+if (n == 1)\n+two_statements();",
    "a dangling else": "+if (n)\n+if (n > 1)\n+total++;\n+else\n+total += 8;",
    "a case": "switch (n) {\ncase 1:\n+case 9: // not run\n+case 2:\ntotal++;\n}",
    "a label": "+if (n)\n+goto out;\n+total++;\n+out:\n+total *= 2;",
    "code after a return": "if (n) {\nreturn 1;\n+total++; // dropped\n}",
    "a statement in an expression": "+n = ({\n+if (cpus > 64)\n+total++; // not run\n+n; });",
    "a statement of many lines": "total = n +\n-1 +\n+2 +\n3;",
    "and one that never ran": "if (cpus > 64)\ntotal = n +\n-1 +\n+2 + // not run\n3;",
    "lines with no instructions": "+int unused;\n+nothing();\n+{\n+;\n+}\n+static int s = 1 || 2;",
    "a declaration that never ran": "if (cpus > 64) {\n+int *unused;\ntotal++;\n}",
    "a value that never ran": "if (cpus > 64) {\n-int a = 1;\n+int a = 2; // not run\nn = a;\n}",
    "assertions": "+WARN_ON_ONCE(cpus > 64 && n);\n+BUILD_BUG_ON(1 && 0);",
    "an operand of sizeof": "+n += sizeof(n ? 1 : 2);",
    "what follows a warning": "+if (WARN_ON_ONCE(cpus > 64))\n+return -1;",
    "or may follow none": "+if (WARN_ON_ONCE(n > 9) || cpus > 64)\n+return -1; // not run",
    "or does more than leave": "+if (WARN_ON_ONCE(n > 9)) {\n+n = 0; // dropped\n+return 1;\n+}",
    "an edit to it": "if (WARN_ON_ONCE(n > 9))\n-return 1;\n+return 2; // dropped",
    "a warning that is never evaluated": "+if (cpus > 64)\n+WARN_ON_ONCE(1); // not run",
    "a moved label": "if (cpus > 64)\ngoto out;\n-out:\nn++;\nn--;\n+out: // not run\nn *= 2;",
    "an assertion that never ran": "if (cpus > 64) {\n+WARN_ON_ONCE(n); // not run\nn++;\n}",
    "a deletion": "total++;\n-total += n;",
    "of a branch": "if (cpus > 64)\nreturn 1;\n-if (cpus > 65)\n-return 1;",
    "of a case": "switch (n) {\ncase 8:\nbreak;\n-case 9:\n-total++;\n-break;\n}",
    "of an else": "if (cpus > 64)\nn++;\n-else\n-n--;",
    "of the end of a branch": "if (cpus > 64) {\nn++;\n-total++;\n} // not run",
    "of its start": "if (cpus > 64) {\n-total++;\nn++; // not run\n}",
    "with its braces": "-if (cpus > 64) {\n+if (cpus > 64)\nn++; // not run\n-total++;\n-}",
    "before a label": "if (cpus)\ngoto out;\n-total++;\nout: // not run\nn++;",
    "layout": "-if (cpus > 64) { n++; /* a */ }\n+if (cpus>64)\n+\tn ++; /* b\n+c */",
    "an active #if": "+#ifdef CONFIG_ON\n+total++;\n+#endif",
    "an inactive one": "+#ifndef CONFIG_ON\n+total++; // inactive\n+#else\n+total--;\n+#endif",
    "a deletion in one": "#if 0\nn++;\n-total++;\n#endif // inactive",
    "one inside a statement": "total = n\n#if 0\n-* 1\n+* 2 // inactive\n#endif\n;",
    "one that is switched on": "-#if 0\n+#if 1\nif (cpus > 64)\nn++; // not run\n#endif",
    "line numbers": "#if 0\n#else\n+total += __LINE__;\n#endif\n+total += __LINE__;",
    "two bodies for one if": "if (n)\n#if 0\nn++;\n#else\n-n--;\n+n -= 2; // no probe\n#endif",
    "braces in an #if": "#if 0\nif (n) {\n#else\nif (!n) {\n#endif\n+total++; // no probe\n}",
}
FILES = {
    "declarations": "+struct pair { int a, b; };\n+#define TWO 2\n+int f(void);\n+int t[] = { 1 };",
    "a member that is left out": "struct s {\nint a;\n#if 0\n+int b; // inactive\n#endif\n};",
    "a macro that is left out": "#if 1\n#elif 1\n-#define A 1\n+#define A 2 // inactive\n#endif",
    "a macro's parameters": "#if 0\n-#define A(x)\n+#define A (x) // inactive\n#endif",
    "an inline function": "+static inline int twice(int n) // dropped\n+{\n+return 2 * n;\n+}",
    "a function": "+int twice(int n) // not run\n+{\n+return 2 * n;\n+}",
    "an edit to one": "static inline int twice(int n)\n{\n-return 2 * n;\n+return n; // dropped\n}",
    "its deletion": "-static inline int twice(int n)\n-{\n-return 2 * n;\n-}",
    "a mark after its parameters": "#define m\nint f(void) m\n{\n+total++; // not run\n}",
}
REASONS = {"not run": NOT_RUN, "dropped": DROPPED, "inactive": NO_BRANCH, "no probe": NO_PROBE}


class Programs:
    def setUp(self):
        self.driver = Path(self.enterContext(tempfile.TemporaryDirectory())) / "driver.o"
        build = [self.compiler, "-include", PROBE_H, "-c", "-xc", "-", "-o", self.driver]
        subprocess.run(build, input=DRIVER, text=True, check=True)

    def run_in(self, folder):
        """The program's own output, and the evidence."""
        flags = ["-O1", "-w", "-include", PROBE_H, "-MMD", "-MF", "work.d"]
        build = [self.compiler, *flags, "work.c", self.driver]
        subprocess.run(build, cwd=folder, check=True)
        output, *lines = subprocess.check_output([folder / "a.out"], text=True).splitlines()
        flags = [tuple(map(int, line.split())) for line in lines]
        ran = {number for number, has_run in flags if has_run}
        return output, probes.Evidence((folder / "work.d").read_text().split(), dict(flags), ran)

    def test_what_is_named(self):
        cases = {name: in_work(body) for name, body in BODIES.items()}
        cases |= {name: f"{text}\n{in_work('')}" for name, text in FILES.items()}
        for name, diff in cases.items():
            with self.subTest(name), tempfile.TemporaryDirectory() as scratch:
                folder, (old, new) = Path(scratch), sides(diff)
                (folder / "work.c").write_text(new)
                plain, _ = self.run_in(folder)
                change = probes.Probes([Edit("work.c", old, new)])
                files.write(folder, change.overlay())
                probed, evidence = self.run_in(folder)

                self.assertEqual(probed, plain)
                marks = [re.search(r"// (.*)", line) for line in new.split("\n")]
                self.assertEqual(
                    [(each.line, each.reason) for each in change.unchecked(evidence)],
                    [(number, REASONS[mark[1]]) for number, mark in enumerate(marks, 1) if mark],
                )


class Gcc(Programs, unittest.TestCase):
    compiler = "gcc"


@unittest.skipUnless(shutil.which("clang"), "needs clang")
class Clang(Programs, unittest.TestCase):
    compiler = "clang"


class RealCode(unittest.TestCase):
    """Seeded edits at the statements of the project's own functions."""

    def places(self):
        generator, tree = random.Random(1), Tree()
        for subsystem in tree.subsystems():
            for path, text in tree.code_of(subsystem).items():
                # A statement on one line, after another one of its block.
                found = list(
                    re.finditer(r"^(\t+)\w.*\);\n(?=(\1\w+\(.*\);\n))", text, re.MULTILINE)
                )
                for each in generator.sample(found, min(3, len(found))):
                    yield path, text[: each.end()], each[2], text[each.end(2) :]

    def lines_that_must_run(self, path, old, new):
        return {need.line for hunk in hunks(Edit(path, old, new)) for need in hunk if need.site}

    def test_only_the_place_of_an_edit_must_run(self):
        places = list(self.places())
        self.assertGreater(len(places), 50)
        for path, head, statement, tail in places:
            old, line = head + statement + tail, head.count("\n") + 1
            with self.subTest(f"{path}:{line}"):
                guarded_copy = f"{head}if (rare)\n{statement}{statement}{tail}"
                self.assertEqual(
                    self.lines_that_must_run(path, old, guarded_copy), {line, line + 1}
                )
                [place] = self.lines_that_must_run(path, old, head + tail)
                self.assertGreaterEqual(place, line)
                self.assertEqual(hunks(Edit(path, old, old.replace("\n\t", "\n  "))), [])


class Files(unittest.TestCase):
    CODE = in_work("if (n > 9)\nn++;\nn--;\nn *= 2;")

    def unchecked(self, *edits, read=("src/a.c",)):
        found = probes.Probes(edits).unchecked(probes.Evidence(read, (), ()))
        return [(each.file, each.line, each.reason) for each in found]

    def test_each_hunk_of_a_file_that_is_not_compiled(self):
        new = self.CODE.replace("9", "8").replace("2", "3")
        self.assertEqual(
            self.unchecked(Edit("b.c", self.CODE, new)), [("b.c", 3, NO_FILE), ("b.c", 6, NO_FILE)]
        )

    def test_a_new_one(self):
        self.assertEqual(self.unchecked(Edit("b.h", None, "/* */\nint b;")), [("b.h", 2, NO_FILE)])

    def test_a_deleted_one_counts_by_its_folder(self):
        gone = (Edit(path, self.CODE, None) for path in ("src/b.c", "other/c.c"))
        self.assertEqual(self.unchecked(*gone), [("other/c.c", 1, NO_FILE)])

    def test_a_renamed_one_keeps_its_code(self):
        gone = Edit("old.c", self.CODE, None)
        self.assertEqual(self.unchecked(gone, Edit("src/a.c", None, self.CODE)), [])
        edited = Edit("src/a.c", None, self.CODE.replace("2", "3"))
        self.assertEqual(self.unchecked(gone, edited), [("src/a.c", 6, DROPPED)])

    def test_other_languages(self):
        self.assertEqual(hunks(Edit("a.py", "a = 1\n", "# One.\n\na = 1  \n")), [])
        self.assertEqual(self.unchecked(Edit("a.py", "a = 1\n", "a = 2\n")), [("a.py", 1, NO_FILE)])

    def test_a_comment_in_a_string_is_code(self):
        self.assertTrue(hunks(Edit("a.c", 'char *a = "/* a */";', 'char *a = "/* b */";')))
