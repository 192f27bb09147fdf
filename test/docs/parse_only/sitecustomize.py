# SPDX-License-Identifier: GPL-2.0-only
"""On PYTHONPATH, makes a last --help mean in Python what it does in the commands written in C.

They read every option before it, and refuse a wrong one. argparse would print the help first.
"""

import argparse
import sys

_parse_args = argparse.ArgumentParser.parse_args


def _parse_and_exit(self, args):
    _parse_args(self, args[:-1])
    sys.exit(0)


argparse.ArgumentParser.parse_args = _parse_and_exit
