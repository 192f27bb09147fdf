# SPDX-License-Identifier: GPL-2.0-only
"""The committed patches agree with src/."""

import unittest

from schedlab import files
from schedlab.kernel import export, models
from schedlab.linux.project import Project

PROJECT = Project()


class Committed(unittest.TestCase):
    def test_the_patches_hold_the_bytes_of_src(self):
        wanted = export.from_sources(PROJECT)
        stale = sorted(files.differences(PROJECT.patches_dir.parent, wanted))
        self.assertEqual(stale, [], "run: ./run kernel export")

    def test_the_patches_have_the_edits_of_the_models(self):
        self.assertEqual(models.edited(PROJECT), [], models.REMEDY)

    def test_one_patch_adds_each_shared_file(self):
        patches = [each for name in PROJECT.all_series() for each in PROJECT.committed(name)]
        for path in PROJECT.shared_files():
            with self.subTest(path):
                self.assertEqual(
                    [each.adds(path) for each in patches if path in each.diffs], [True]
                )
