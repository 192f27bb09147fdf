# SPDX-License-Identifier: GPL-2.0-only
"""The options that commands share, and the types of their values."""

import argparse
import math
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from .errors import BadInput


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


def choice(kind: str, name: str, names: Collection[str]) -> str:
    if name not in names:
        raise BadInput(f"there is no {kind} '{name}'", f"Choose from: {', '.join(names)}")
    return name


def refuse(options: argparse.Namespace, names: Iterable[str], reason: str) -> None:
    """If any of these options was given."""
    for name in names:
        value = getattr(options, name, None)
        if value is not False and value not in (None, []):
            raise BadInput(f"--{name.replace('_', '-')} {reason}")


class Once(argparse.Action):
    """For an option whose first value a second one would replace in silence."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        if getattr(namespace, self.dest) is not None:
            raise argparse.ArgumentError(self, "it can be given only once")
        setattr(namespace, self.dest, values)


def new_parser(name: str, description: str, examples: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"schedlab {name}",
        description=f"{description}\n\nExamples:\n{examples}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def add_patch(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--patch",
        action=Once,
        type=Path,
        metavar="FILE",
        help="apply this diff, mail or mbox to a copy of the sources",
    )


def _revision(text: str) -> str:
    """An unset variable in a script must not turn into "no change"."""
    if not text:
        raise argparse.ArgumentTypeError("'' is not a commit")
    return text


def add_against(parser: argparse.ArgumentParser) -> None:
    text = "compare with the sources of this commit"
    parser.add_argument("--against", action=Once, type=_revision, metavar="REV", help=text)
