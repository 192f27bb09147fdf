# SPDX-License-Identifier: GPL-2.0-only
import shutil

from benching import BenchTest

from schedlab.kernel.arch import ARM64, X86_64

ONE_ROW = ("--filter", "task-mode/idle")


class OtherCompilers(BenchTest):
    def require(self, *programs):
        if not all(map(shutil.which, programs)):
            self.skipTest(f"needs {' and '.join(programs)}")

    def test_clang(self):
        self.require("clang")
        report = self.report(*ONE_ROW, "--cc", "clang")
        self.assertRegex(report["machine"]["compiler"], r"^Clang \d+\.\d+\.\d+$")
        self.assertIn(b"clang version", self.programs(*ONE_ROW, "--cc=clang")["cid"].read_bytes())

    def test_a_cross_compilers_arms_are_checked_and_not_timed(self):
        foreign = ARM64 if X86_64.native else X86_64
        self.require(foreign.gcc, f"qemu-{foreign.uname}")
        report = self.report(*ONE_ROW, "--cc", foreign.gcc)
        self.assertEqual(report["comparisons"], [])
        self.assertIn("the arms agree under qemu-", report["skipped"][0]["reason"])
