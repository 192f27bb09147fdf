# SPDX-License-Identifier: GPL-2.0-only
"""What the check, reproduce and mutate commands share: options and colours."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from schedlab import building, documents, options, tables, ui
from schedlab.documents import Json
from schedlab.errors import BadInput

from .explorer import FAIL, INCOMPLETE, KNOWN, PASS

_COLOURS = {PASS: ui.GREEN, KNOWN: ui.GREEN, FAIL: ui.RED, INCOMPLETE: ui.YELLOW}
_Item = TypeVar("_Item")

seconds = options.duration("seconds", limit=10**9 - 1)


def _shard(text: str) -> slice:
    """I/N, counted from 1, as the slice of a list that it stands for."""
    index, slash, count = text.partition("/")
    if not slash:
        raise argparse.ArgumentTypeError(f"'{text}' is not I/N, such as 2/4")
    total = options.whole_number(1, 1 << 20)(count)
    return slice(options.whole_number(1, total)(index) - 1, None, total)


def share(items: Sequence[_Item], shard: slice | None, what: str) -> list[_Item]:
    own = list(items[shard] if shard else items)
    if not own:
        raise BadInput(f"this shard is empty: there are only {len(items)} {what} to divide")
    return own


def refuse_beside(arguments: argparse.Namespace, option: str, others: Iterable[str]) -> None:
    """An option that has no effect would promise a check that is not made."""
    for name in others:
        if (value := getattr(arguments, name)) or type(value) in (int, str):
            what = "a subsystem" if name == "subsystems" else f"--{name.replace('_', '-')}"
            raise BadInput(f"{option} cannot take {what}", f"Leave out {what}, or {option}.")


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
        help="cores to use (default: all)",
    )
    parser.add_argument(
        "--shard",
        action=options.Once,
        type=_shard,
        metavar="I/N",
        help="this machine's share, from 1/N to N/N",
    )
    return parser


def print_list(
    arguments: argparse.Namespace, name: str, entries: list[Json], columns: Sequence[str]
) -> None:
    if arguments.json:
        documents.print_json({name: entries})
    else:
        rows = [[entry[column] for column in columns] for entry in entries]
        print(*tables.aligned(rows, "l" * len(columns)), sep="\n")


def paint_verdict(text: str, verdict: str) -> str:
    return ui.paint(text, _COLOURS[verdict], sys.stdout)
