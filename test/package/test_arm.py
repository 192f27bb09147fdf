# SPDX-License-Identifier: GPL-2.0-only
"""The public library's tests on 32-bit arm. The preset by itself also has those of its insides."""

import unittest
from pathlib import Path

from installing import BUILD, CMAKE, CTEST, ROOT, needs, run


@needs("arm-linux-gnueabihf-g++", "qemu-arm")
@unittest.skipUnless(Path("/usr/src/googletest").is_dir(), "not installed: googletest")
class Arm(unittest.TestCase):
    def test_the_library(self):
        build = BUILD / "test/package/arm"
        run(CMAKE, "-S", ROOT, "--preset", "arm", "-B", build)
        run(CMAKE, "--build", build, "--target", "api_test", "library_example")
        header = (build / "lib/libschedlab.so").read_bytes()[:20]
        self.assertEqual((header[4], header[18]), (1, 40), "not ELFCLASS32 and EM_ARM")
        run(
            CTEST,
            "--test-dir",
            build,
            "-R",
            r"^api_test\.",
            "--no-tests=error",
            "--output-on-failure",
        )
