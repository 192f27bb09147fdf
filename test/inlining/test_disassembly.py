# SPDX-License-Identifier: GPL-2.0-only
"""One small control-flow graph, assembled for each target and read back."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from schedlab.bench.compilers import Compiler
from schedlab.bench.inlining import disassembly
from schedlab.bench.inlining.disassembly import INDIRECT, Code
from schedlab.errors import CommandError
from schedlab.kernel.arch import ARM, ARM64, X86_64

GRAPH = """
.macro BEGIN name
    .type \\name, %function
\\name:
.endm
.macro END name
    .size \\name, . - \\name
.endm
{prologue}
    .section .sched.text, "ax"
BEGIN outer
    {call} before
    {jump} 2f
1:  {call} behind_a_branch
    {ret}
    {call} after_a_return
2:  {call} stack_switch
    {branch} 1b
    {call} helper.isra.0
    {indirect}
    {branch} 3f
    {jump} tail_called
3:  {call} __stack_chk_fail
    {call} after_no_return
END outer

    .text
BEGIN unused
    {call} from_unused
    {ret}
END unused
BEGIN helper.isra.0
    {call} from_helper
    {ret}
END helper.isra.0
"""
ARM_WORDS = {"call": "bl", "jump": "b", "branch": "bne", "ret": "bx lr", "indirect": "blx r3"}
X86_WORDS = {"prologue": "", "call": "call", "jump": "jmp", "branch": "jne"}
OUTER = ["__stack_chk_fail", "behind_a_branch", "helper.isra.0", "tail_called"]


class DisassemblyTest(unittest.TestCase):
    def assemble(self, arch, text):
        if not shutil.which(arch.gcc):
            self.skipTest(f"needs {arch.gcc}")
        with tempfile.TemporaryDirectory() as scratch:
            output = Path(scratch) / "graph.o"
            command = [arch.gcc, "-c", "-xassembler", "-", "-o", output]
            subprocess.run(command, input=text.encode(), check=True)
            return Code.read(Compiler(arch.gcc, arch.gcc, arch), output)

    def check(self, arch, **words):
        code = self.assemble(arch, GRAPH.format(**words))
        tail = code.after_call("outer", "stack_switch")
        self.assertEqual(code.calls(tail, lambda _: False), [INDIRECT, *OUTER])
        self.assertCountEqual(code.calls(tail, lambda _: True), [INDIRECT, *OUTER, "from_helper"])
        self.assertIn("before", code.calls(code.start_of("outer"), lambda _: False))

        sizes = disassembly.sizes(code.functions.values())
        self.assertEqual(set(sizes), {"outer", "unused", "helper"})
        self.assertGreater(sizes["outer"], sizes["helper"])
        with self.assertRaisesRegex(CommandError, "unused does not call stack_switch"):
            code.after_call("unused", "stack_switch")

    def test_x86(self):
        self.check(X86_64, **X86_WORDS, ret="ret", indirect="call *%rax")

    def test_x86_with_thunks(self):
        thunks = {
            "ret": "jmp __x86_return_thunk",
            "indirect": ".byte 0x2e; call __x86_indirect_thunk_r11",
        }
        self.check(X86_64, **X86_WORDS, **thunks)

    def test_arm64(self):
        words = ARM_WORDS | {"branch": "tbz w0, #10,", "ret": "ret", "indirect": "blr x1"}
        self.check(ARM64, prologue="", **words)

    def test_arm(self):
        self.check(ARM, prologue=".arm", **ARM_WORDS)

    def test_thumb(self):
        self.check(ARM, prologue=".syntax unified; .thumb", **ARM_WORDS | {"ret": "pop {r4, pc}"})

    def test_a_cold_part_belongs_to_its_function(self):
        text = """
            .type f, %function; f: jne f.cold; ret; .size f, . - f
            .section .text.unlikely, "ax"
            .type f.cold, %function; f.cold: call rare; ret; .size f.cold, . - f.cold
        """
        code = self.assemble(X86_64, text)
        self.assertEqual(code.calls(code.start_of("f"), lambda _: False), ["rare"])
        self.assertEqual(disassembly.sizes(code.functions.values()), {"f": 6 + 1 + 5 + 1})
