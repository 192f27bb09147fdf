# SPDX-License-Identifier: GPL-2.0-only
"""What the check, reproduce and mutate commands share: options and colours."""

import argparse
import sys

from schedlab import building, options, ui

from .explorer import FAIL, INCOMPLETE, PASS

_COLOURS = {PASS: ui.GREEN, FAIL: ui.RED, INCOMPLETE: ui.YELLOW}

seconds = options.duration("seconds", limit=10**9 - 1)


def shard(text: str) -> slice:
    """I/N, counted from 1, as the slice of a list that it stands for."""
    index, slash, count = text.partition("/")
    if not slash:
        raise argparse.ArgumentTypeError(f"'{text}' is not I/N, such as 2/4")
    total = options.whole_number(1, 1 << 20)(count)
    return slice(options.whole_number(1, total)(index) - 1, None, total)


def new_parser(name: str, description: str, examples: str) -> argparse.ArgumentParser:
    parser = options.new_parser(name, description, examples)
    parser.add_argument(
        "--cc",
        default="gcc",
        metavar="COMPILER",
        help="build with this compiler; a cross compiler's program runs under qemu-user",
    )
    parser.add_argument(
        "--jobs",
        type=options.whole_number(1, 4096),
        default=building.jobs(),
        metavar="N",
        help="searches at once (default: every core)",
    )
    return parser


def paint_verdict(text: str, verdict: str) -> str:
    return ui.paint(text, _COLOURS[verdict]) if sys.stdout.isatty() else text
