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

    def test_each_series_has_a_cover_letter_that_lists_it(self):
        for release in PROJECT.releases():
            project = Project(release=release)
            for name in project.all_series():
                with self.subTest(release=release, series=name):
                    letter = (project.patches_dir / name / export.COVER_LETTER).read_text()
                    patches = project.committed(name)
                    self.assertIn(f"[PATCH 0/{len(patches)}]", letter)
                    self.assertIn(patches[-1].subject, letter)
                    self.assertTrue(name == "fixes" or "\nLink: https://" in letter)

    def test_one_patch_adds_each_shared_file(self):
        patches = [each for name in PROJECT.all_series() for each in PROJECT.committed(name)]
        for path in PROJECT.shared_files():
            with self.subTest(path):
                self.assertEqual(
                    [each.adds(path) for each in patches if path in each.diffs], [True]
                )
