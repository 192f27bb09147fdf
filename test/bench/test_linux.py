# SPDX-License-Identifier: GPL-2.0-only
"""Linux's own code under the loops. A version that has not been fetched is skipped."""

import difflib
import json
import os
import re
import subprocess
import unittest

from benching import BRIEFLY, BenchTest, bench, run
from overheads import callees, overheads

from schedlab.bench import catalog, compilers, native
from schedlab.kernel.arch import X86_64
from schedlab.layout import PROGRAM
from schedlab.linux import releases, tree

GCC = compilers.find("gcc")
LINUX = ("--linux", "7.3")
QUEUE = "lib/timerqueue.c"
ADD = "\treturn rb_add_linked(&node->node, &head->rb_root, __tq_linked_less);\n"
ONE_ROW = ("--filter", "timerqueue/hold/8$")
TWO_CPUS = len(os.sched_getaffinity(0)) > 1


def needs(version):
    usable = X86_64.native and releases.is_fetched(version)
    return unittest.skipUnless(usable, f"needs x86-64, and Linux {version} has to be fetched")


class LinuxTest(BenchTest):
    def report(self, *args):
        """The first run says that it prepares headers."""
        done = bench("--json", *BRIEFLY, *args)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("same sources", done.stderr)
        return json.loads(done.stdout)

    def patch(self, old, new, name=QUEUE):
        text = (releases.unpacked("7.3") / name).read_text()
        self.assertEqual(text.count(old), 1)
        versions = text.splitlines(True), text.replace(old, new).splitlines(True)
        path = self.scratch() / "my change.patch"
        path.write_text("".join(difflib.unified_diff(*versions, f"a/{name}", f"b/{name}")))
        return "--patch", str(path)


@needs("7.3")
class Mainline(LinuxTest):
    def test_every_loop_runs_twice_alike_and_the_arms_agree(self):
        programs = self.programs(*LINUX, "--filter", ".")
        self.assertEqual(list(programs), [family.name for family in catalog.TREE_FAMILIES])
        for family in catalog.TREE_FAMILIES:
            for loop in family.loops():
                if loop.startswith(catalog.PAIRED) and not TWO_CPUS:
                    continue
                plan = "".join(f"{loop} {arm} 0 0 5\n" for arm in ("new", "linux-7.3") * 2)
                done = run(programs[family.name], "--plan", "--benchmark_format=json", input=plan)
                self.assertEqual(done.returncode, 0, f"{loop}: {done.stderr}")
                digests = [each["label"] for each in json.loads(done.stdout)["benchmarks"]]
                self.assertEqual(digests, digests[:1] * 4, loop)

    def test_a_result_names_the_kernel_and_has_its_targets(self):
        report = self.report(*LINUX, "--filter", "hrtick/8$|restart/hrtick|task-mode/idle")
        self.assertRegex(report["linux"], r"^7\.3")
        self.assertIn("hrtick", report["series"])
        rows = [row for row in report["comparisons"] if row["against"] == "linux-7.3"]
        self.assertEqual([row["target"]["name"] for row in rows], ["2x", "0.9x", "1.5x", "1.3x"])
        self.assertAlmostEqual(rows[0]["against_in_place_share"], 0.75, delta=0.08)

    def test_no_arm_pays_for_anything_that_its_kernel_would_not(self):
        arms = {
            "new": tree.select(version="7.3", series="all"),
            "linux-7.3": tree.select(version="7.3"),
        }
        for family in catalog.TREE_FAMILIES:
            for arm, linux in arms.items():
                for module in native.build(linux, GCC, family, arm).paths:
                    with self.subTest(family=family.name, arm=arm):
                        self.assertEqual(overheads(GCC, module), set())
                        if family is not catalog.SCHED:
                            inlined = {"mm_cid_switch_to", "hrtimer_can_update_in_place"}
                            self.assertFalse(inlined & callees(GCC, module))

    def test_the_locks_are_real(self):
        [module] = native.build(tree.select(version="7.3"), GCC, catalog.HRTIMER, "linux-7.3").paths
        command = ["objdump", "--disassemble=_raw_spin_lock_irqsave", module]
        self.assertIn("lock cmpxchg", subprocess.check_output(command, text=True))

    def test_a_patch_is_timed_beside_the_tree_without_it(self):
        report = self.report(*LINUX, *ONE_ROW, *self.patch(ADD, f"\tbarrier();\n{ADD}"))
        [row] = report["comparisons"]
        self.assertEqual((row["against"], report["series"]), ("unpatched", []))

    def test_what_goes_wrong_in_a_patch_is_named(self):
        for status, message, added in (
            (1, "'patched code': the queue is out of order", None),
            (1, "uses elsewhere, which is not modelled", "void elsewhere(void); elsewhere();"),
            (1, "got to a WARN() or a BUG()", "WARN_ON_ONCE(node->expires);"),
            (2, f"{QUEUE}:", "no C"),
        ):
            with self.subTest(message):
                key = "(a)->expires < __node_2_tq_linked"
                edit = (ADD, f"\t{added}\n{ADD}") if added else (key, key.replace("<", ">"))
                self.assert_ends(status, message, *LINUX, *ONE_ROW, *self.patch(*edit))

    def test_a_patch_of_other_code_gets_a_warning(self):
        patch = self.patch("void sort(", "void  sort(", "lib/sort.c")
        self.assertIn("the same sources", bench(*BRIEFLY, *LINUX, *ONE_ROW, *patch).stderr)


@needs("6.12")
class LongTerm(LinuxTest):
    def test_its_own_queue_is_the_peer(self):
        rows = self.report("--linux", "6.12", "--filter", "timerqueue/trace")["comparisons"]
        self.assertEqual((rows[0]["against"], rows[0]["against_in_place_share"]), ("linux-6.12", 0))


@needs("7.3")
class Inlining(LinuxTest):
    def inlining(self, function, *args, status=0):
        done = run(
            PROGRAM, "inlining", *LINUX, "--cc=gcc", "--quick", "--function", function, *args
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_a_function_that_a_benchmark_reaches_is_timed(self):
        report = json.loads(self.inlining("__tq_linked_less", "--json").stdout)
        [benchmark], [build] = report["benchmarks"], report["builds"]
        rows = {row["arm"]: row for row in build["rows"]}
        self.assertEqual((report["defined_in"], build["objects"]), ([QUEUE], [QUEUE]))
        self.assertEqual([rows[arm]["calls"] for arm in ("out-of-line", "always")], [1, 0])
        self.assertEqual([arm for arm, row in rows.items() if row["own_bytes"]], ["out-of-line"])
        self.assertGreater(benchmark["calls"], 1)
        self.assertIn("verdict", rows["always"]["times"][benchmark["name"]])

    def test_another_has_sizes_and_calls_and_a_patch_counts(self):
        new = "static int added(int n)\n{\n\treturn n * n;\n}\n\nint user(int n)\n{\n"
        new += "\treturn added(n) + added(n + 1);\n}\n\nvoid sort("
        text = self.inlining("added", *self.patch("void sort(", new, "lib/sort.c")).stdout
        self.assertRegex(text, r"out-of-line +[\d,]+ +[1-9]\d* +2\n")
        self.assertRegex(
            text, re.compile("Conclusion\n- gcc inlines every.*nothing was timed.\n$", re.S)
        )
        self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_bad_input(self):
        self.assertIn("not the name of a C function", self.inlining("a b", status=2).stderr)
        self.assertIn("--opt has no effect", self.inlining("sort", "--opt=Os", status=2).stderr)
