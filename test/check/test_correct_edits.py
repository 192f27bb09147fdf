# SPDX-License-Identifier: GPL-2.0-only
"""Correct edits of Linux 7.3 pass. A `Try-first:` line names a scenario that runs all of one."""

import re
import unittest

from commanding import HERE, CommandTest

from schedlab.linux import releases


@unittest.skipUnless(releases.is_fetched("7.3"), "Linux 7.3 has not been fetched")
class CorrectEdits(CommandTest):
    def test_each_one_passes(self):
        patches = sorted(HERE.glob("correct/linux-7.3/*/*.patch"))
        self.assertTrue(patches)
        for patch in patches:
            named = re.findall(r"^Try-first: (\S+)", patch.read_text(), re.MULTILINE)
            where = ("--scenario", *named) if named else (patch.parent.name, "--tour")
            with self.subTest(patch.stem):
                self.schedlab("check", "--linux", "7.3", "--patch", patch, *where, status=0)


if __name__ == "__main__":
    unittest.main()
