# SPDX-License-Identifier: GPL-2.0-only
"""A command's frame: its parser, its JSON, and the exit code for each way that it can end."""

import argparse
import json
import math
import os
import sys
from collections.abc import Callable, Mapping, Sequence

from . import sources, ui
from .errors import CommandError

FORMAT_VERSION = 1
INTERRUPTED = 130


def whole_number(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isascii() and text.isdigit() and len(text) < 21 and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from {low} to {high}")
        return int(text)

    return parse


def duration(unit: str, limit: float = math.inf) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not 0 < value < math.inf:
            raise argparse.ArgumentTypeError(f"'{text}' is not a number of {unit} above 0")
        if value > limit:
            raise argparse.ArgumentTypeError(f"'{text}' is more than {limit} {unit}")
        return value

    return parse


def new_parser(name: str, description: str, examples: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"schedlab {name}",
        description=f"{description}\n\nExamples:\n{examples}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def print_json(document: Mapping[str, object]) -> None:
    print(json.dumps({"format_version": FORMAT_VERSION, **document}, indent=2))


def main(
    parser: argparse.ArgumentParser, run: Callable[[argparse.Namespace], int], argv: Sequence[str]
) -> int:
    arguments = parser.parse_args(argv)
    try:
        sources.warn_of_unseen_edits()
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
