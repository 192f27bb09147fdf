# SPDX-License-Identifier: GPL-2.0-only
"""What the check, reproduce and mutate commands share: options, errors and output."""

import argparse
import json
import math
import os
import sys
from collections.abc import Callable, Sequence

from schedlab_support import ui
from schedlab_support.errors import CommandError

from . import builder
from .explorer import FAIL, INCOMPLETE, PASS, Json

FORMAT_VERSION = 1
INTERRUPTED = 130
_COLOURS = {PASS: ui.GREEN, FAIL: ui.RED, INCOMPLETE: ui.YELLOW}


def whole_number(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isascii() and text.isdigit() and len(text) < 21 and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from {low} to {high}")
        return int(text)

    return parse


def seconds(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < 1e9:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of seconds above 0")
    return value


def shard(text: str) -> slice:
    """I/N, counted from 1, as the slice of a list that it stands for."""
    index, slash, count = text.partition("/")
    if not slash:
        raise argparse.ArgumentTypeError(f"'{text}' is not I/N, such as 2/4")
    total = whole_number(1, 1 << 20)(count)
    return slice(whole_number(1, total)(index) - 1, None, total)


def new_parser(name: str, description: str, examples: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"schedlab {name}",
        description=f"{description}\n\nExamples:\n{examples}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--cc",
        default="gcc",
        metavar="COMPILER",
        help="build with this compiler; a cross compiler's program runs under qemu-user",
    )
    parser.add_argument(
        "--jobs",
        type=whole_number(1, 4096),
        default=builder.jobs(),
        metavar="N",
        help="searches at once (default: every core)",
    )
    return parser


def paint_verdict(text: str, verdict: str) -> str:
    return ui.paint(text, _COLOURS[verdict]) if sys.stdout.isatty() else text


def print_json(document: Json) -> None:
    print(json.dumps({"format_version": FORMAT_VERSION, **document}, indent=2))


def main(
    parser: argparse.ArgumentParser, run: Callable[[argparse.Namespace], int], argv: Sequence[str]
) -> int:
    arguments = parser.parse_args(argv)
    try:
        status = run(arguments)
        sys.stdout.flush()
    except CommandError as error:
        ui.say(f"{parser.prog}: {error.problem}")
        ui.detail(error.hint)
        return error.exit_code
    except KeyboardInterrupt:
        ui.say(f"{parser.prog}: interrupted")
        return INTERRUPTED
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            ui.say(f"{parser.prog}: {error}")
        # Python would try to flush stdout again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    return status
