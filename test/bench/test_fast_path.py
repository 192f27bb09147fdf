# SPDX-License-Identifier: GPL-2.0-only
"""What the compiler made of the code that is timed."""

import re
import subprocess
from unittest import mock

from benching import BenchTest
from overheads import overheads

from schedlab.bench import arms, catalog, compilers, linking
from schedlab.bench.inlining import disassembly
from schedlab.errors import BadInput
from schedlab.sources import Tree

X86_64 = r"lock\b|[lms]fence|xchg\w*\s.*\(|cpuid|serialize"
ARM64 = r"dmb|dsb|isb|lda|stl|ldx|stx|cas|swp|(ld|st)(add|clr|eor|set)|bl\s.*__aarch64_"
SYNCHRONISES = re.compile(f"{X86_64}|{ARM64}")
SLOW_PATHS = {"mm_cid_schedin_slow", "mm_cid_schedout_transit"}
GCC = compilers.find("gcc")


def module(arm, tree=None):
    return linking.join(GCC, arms.compile_arm(tree or Tree(), GCC, arm))


class FastPath(BenchTest):
    def copies_of_the_switch(self):
        """In the order of linking: ours, the control's and 6.12's."""
        program = self.programs("--filter", "cid")["cid"]
        return program, [f for f in disassembly.functions_in(program) if f.name == "run_switch"]

    def instructions(self, index):
        program, copies = self.copies_of_the_switch()
        start, size = copies[index].start[1], copies[index].size
        command = ["objdump", "-d", "--no-show-raw-insn", f"--start-address={start}"]
        text = subprocess.check_output([*command, f"--stop-address={start + size}", program])
        return re.findall(r"^ *[0-9a-f]+:\t(.*)", text.decode(), re.MULTILINE)

    def test_it_has_no_locked_instruction_or_fence(self):
        code = self.instructions(0)
        self.assertEqual(list(filter(SYNCHRONISES.match, code)), [])

        # Nor can one hide in a callee.
        branches = (line for line in code if re.match(r"call|j|b[l.r\s]|blr|[ct]bn?z", line))
        targets = {re.sub(r".*<([^+>]*).*", r"\1", line) for line in branches}
        self.assertEqual(targets - {"run_switch"}, SLOW_PATHS)

    def test_the_baseline_has_some(self):
        self.assertTrue(any(map(SYNCHRONISES.match, self.instructions(-1))))

    def test_the_layouts_move_it_through_a_cache_line(self):
        _, copies = self.copies_of_the_switch()
        offsets = [copy.start[1] % 64 for copy in copies]
        self.assertEqual(len(offsets), 3 * arms.LAYOUTS)
        for first in range(0, len(offsets), arms.LAYOUTS):
            self.assertEqual(len(set(offsets[first : first + arms.LAYOUTS])), 4)


class Fairness(BenchTest):
    def test_no_arm_pays_for_a_library_that_its_kernel_lacks(self):
        for family in catalog.FAMILIES:
            for arm in arms.arms_of(family, GCC)[0]:
                with self.subTest(family=family.name, arm=arm.name):
                    found = overheads(GCC, module(arm))
                    if family is catalog.CID:
                        # 6.12 reads jiffies when a lone thread forks, as none of the loops does.
                        found.discard("clock_gettime")
                    self.assertEqual(found, set())

    def test_a_library_and_a_look_up_would_be_found(self):
        source = self.scratch() / "arm.c"
        source.write_text(
            "extern __thread int count; int rand(void);\n"
            "static __attribute__((noinline)) void step(void) { count += rand(); }\n"
            "void run_it(long n) { while (n--) step(); }\n"
        )
        for flag in "-fpic", "-fno-pie":
            subprocess.run(["gcc", "-O2", flag, "-c", source], cwd=source.parent, check=True)
            self.assertLessEqual({"rand", "TLS look-up"}, overheads(GCC, source.with_suffix(".o")))

    def test_no_edit_of_the_new_code_reaches_a_6_12_arm(self):
        with Tree(folders=("src", "bench")).copied() as tree:
            for folder in "cid", "timer", "tlb", "model/cid", "model/timer", "model/tlb":
                for path in (tree.root / "src" / folder).rglob("*.[ch]"):
                    path.write_text("#error this is new code\n")
            for family in catalog.FAMILIES:
                ours, baseline, *_ = arms.arms_of(family, GCC)[0]
                with self.subTest(family.name):
                    self.assertTrue(baseline.name.endswith("-6.12"))
                    self.assertEqual(
                        module(baseline, tree).read_bytes(), module(baseline).read_bytes()
                    )
                    with self.assertRaises(BadInput):
                        module(ours, tree)

    def test_nor_does_an_edit_of_a_file_that_both_share(self):
        with Tree(folders=("src", "bench")).copied() as tree:
            with (tree.root / "src/model/common/timer/hrtimer.c").open("a") as shared:
                shared.write("void edited(void)\n{\n}\n")
            with mock.patch.object(arms, "_CHECKOUT", tree):
                built = arms.build_with_peers([catalog.HRTIMER], GCC)
        names = [each.name for each in disassembly.functions_in(built.programs[catalog.HRTIMER])]
        # Ours and the control's, and not 6.12's.
        self.assertEqual(names.count("edited"), 2 * arms.LAYOUTS)
        self.assertEqual(names.count("run_restart"), 3 * arms.LAYOUTS)
