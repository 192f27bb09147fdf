# SPDX-License-Identifier: GPL-2.0-only
"""Runs schedlab only until it has read its options, and refuses a wrong one as it would."""

import argparse
import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "src"))

from schedlab.main import main

_parse_args = argparse.ArgumentParser.parse_args


def _parse_and_exit(self, *arguments):
    _parse_args(self, *arguments)
    sys.exit(0)


argparse.ArgumentParser.parse_args = _parse_and_exit
# One command may hand over to another.
os.execv = lambda _, argv: sys.exit(main(argv[1:]))
sys.exit(main(sys.argv[1:]))
