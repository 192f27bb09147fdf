# SPDX-License-Identifier: GPL-2.0-only
"""What the compiler made of the concurrency IDs' context switch, in the modules that are timed."""

import re
import subprocess
import unittest

from benching import PROGRAM

X86_64 = r"lock\b|[lms]fence|xchg\w*\s.*\(|cpuid|serialize"
ARM64 = r"dmb|dsb|isb|lda|stl|ldx|stx|cas|swp|(ld|st)(add|clr|eor|set)|bl\s.*__aarch64_"
SYNCHRONISES = re.compile(f"{X86_64}|{ARM64}")
SLOW_PATHS = {"mm_cid_schedin_slow", "mm_cid_schedout_transit"}


def disassemble(module, function):
    """Its address, and its instructions."""
    command = ["objdump", "--no-show-raw-insn", f"--disassemble={function}"]
    text = subprocess.check_output([*command, PROGRAM.with_name(module)], text=True)
    lines = re.findall(r"^ *([0-9a-f]+):\t(.*)", text, re.MULTILINE)
    return int(lines[0][0], 16), [instruction for _, instruction in lines]


class FastPath(unittest.TestCase):
    def test_it_has_no_locked_instruction_or_fence(self):
        _, code = disassemble("bench-cid.so", "run_switch")
        self.assertEqual(list(filter(SYNCHRONISES.match, code)), [])

        # Nor can one hide in a callee.
        branches = (line for line in code if re.match(r"call|j|b[l.r\s]|blr|[ct]bn?z", line))
        targets = {re.sub(r".*<([^+>]*).*", r"\1", line) for line in branches}
        self.assertEqual(targets - {"run_switch"}, SLOW_PATHS)

    def test_the_baseline_has_some(self):
        _, code = disassemble("bench-cid-baseline.so", "run_switch")
        self.assertTrue(any(map(SYNCHRONISES.match, code)))

    def test_the_layouts_move_it_through_a_cache_line(self):
        modules = [path.name for path in PROGRAM.parent.glob("bench-cid.*so")]
        offsets = {disassemble(module, "run_switch")[0] % 64 for module in modules}
        self.assertEqual(len(offsets), 4)
