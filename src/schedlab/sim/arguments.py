# SPDX-License-Identifier: GPL-2.0-only
"""A parser with getopt's rules: an option may be cut short, and a value may begin with a dash."""

import argparse
import getopt
from collections.abc import Sequence
from typing import Any

from schedlab import options
from schedlab.errors import BadInput


class Parser(argparse.ArgumentParser):
    """Its operands are `operands`. With `operands_last`, the first one ends the options."""

    def __init__(
        self,
        name: str,
        examples: Sequence[str],
        usage: str,
        about: str,
        operands_last: bool = False,
    ) -> None:
        self._short, self._long = "+" * operands_last, list[str]()
        self._examples = "\n         ".join(examples)
        super().__init__(
            f"schedlab {name}",
            usage,
            about,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            add_help=False,
        )
        self.add_argument("-h", "--help", action="store_true", help="show this help")
        self.add_argument("--json", action="store_true", help="print one JSON object")

    def add_argument(self, *names: str, **settings: Any) -> argparse.Action:
        action = super().add_argument(*names, **settings)
        takes_value = action.nargs != 0
        for name in names:
            if name.startswith("--"):
                self._long.append(name[2:] + "=" * takes_value)
            else:
                self._short += name[1:] + ":" * takes_value
        return action

    def format_help(self) -> str:
        return f"Example: {self._examples}\n\n{super().format_help()}"

    def _bad_option(self, error: getopt.GetoptError) -> BadInput:
        name = f"--{error.opt}" if error.msg.startswith("option --") else f"-{error.opt}"
        if error.msg.endswith("requires argument"):
            problem = f"{name} needs a value"
        elif error.msg.endswith("must not have an argument"):
            problem = f"{name} takes no value"
        else:
            problem = f"unknown {'or ambiguous ' * name.startswith('--')}option '{name}'"
        return BadInput(problem, f"For the options, run: {self.prog} --help")

    def parse(self, argv: Sequence[str]) -> argparse.Namespace:
        try:
            given, operands = getopt.gnu_getopt(list(argv), self._short, self._long)
        except getopt.GetoptError as error:
            raise self._bad_option(error) from None
        words = [
            f"{name}={value}" if value or f"{name[2:]}=" in self._long else name
            for name, value in given
        ]
        return self.parse_args(words, argparse.Namespace(operands=operands))


def number(option: str, text: str, low: int, high: int) -> int:
    try:
        return options.whole_number(low, high)(text)
    except argparse.ArgumentTypeError:
        raise BadInput(
            f"{option} takes a whole number from {low} to {high}, not '{text}'"
        ) from None


def items(lists: Sequence[str]) -> list[str]:
    """Of an option that takes a list with commas, and may be repeated."""
    return [item.lstrip(" ") for each in lists for item in each.split(",")]
