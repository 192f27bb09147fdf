# SPDX-License-Identifier: GPL-2.0-only
"""Runs a unittest module of the working directory, and tells CTest a skip from a pass."""

import sys
import unittest
from pathlib import Path

SKIPPED = 77

sys.path += [str(Path.cwd()), str(Path(__file__).resolve().parents[2] / "src")]
result = unittest.main(module=None, exit=False, verbosity=2).result
if not result.wasSuccessful() or not (result.testsRun or result.skipped):
    sys.exit(1)
sys.exit(SKIPPED if result.skipped else 0)
