# SPDX-License-Identifier: GPL-2.0-only
"""A tree whose exec, fork or exit calls MM CID elsewhere than the model does."""

import unittest

from commanding import ROOT

from schedlab import files
from schedlab.check.linux import callers
from schedlab.linux import releases, tree

LISTING = ROOT / "src/tree/cid/callers.txt"
LEAVE = b"\tsched_mm_cid_exit(tsk);\n"


class Callers(unittest.TestCase):
    def fetched(self, version, series=None):
        if not releases.is_fetched(version):
            self.skipTest(f"Linux {version} has not been fetched")
        return tree.select(version=version, series=series)

    def notes_with_exit(self, change):
        linux = self.fetched("7.3")
        edited = files.Content(change(linux.read("kernel/exit.c").data))
        return callers.notes(linux.with_files({"kernel/exit.c": edited}), LISTING)

    def test_the_releases_call_as_the_model_does(self):
        for version, series in (("7.3", None), ("7.2", None), ("6.12", None), ("6.12", "mm-cid")):
            with self.subTest(version=version, series=series):
                self.assertEqual(callers.notes(self.fetched(version, series), LISTING), [])

    def test_a_call_that_has_moved_within_its_function(self):
        later = b"\texit_mm();\n"
        [note] = self.notes_with_exit(lambda c: c.replace(LEAVE, b"").replace(later, later + LEAVE))
        self.assertIn("do_exit() in kernel/exit.c calls exit_signals, exit_mm, sched_mm_cid", note)

    def test_a_call_that_is_commented_out(self):
        [note] = self.notes_with_exit(lambda code: code.replace(LEAVE, b"//" + LEAVE))
        self.assertIn("calls nothing", note)


if __name__ == "__main__":
    unittest.main()
