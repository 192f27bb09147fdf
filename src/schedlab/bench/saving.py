# SPDX-License-Identifier: GPL-2.0-only
"""--programs: handing the benchmark programs to the user."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path

from schedlab import documents, outputs, tables
from schedlab.errors import BadInput


def add_programs_option(add: Callable[..., argparse.Action]) -> None:
    add(
        "--programs",
        type=Path,
        metavar="DIR",
        help="time nothing, and put the Google Benchmark programs in this folder",
    )


def save_programs(folder: Path, named: Mapping[str, Path], as_json: bool) -> None:
    if not named:
        raise BadInput("--programs: these compilers make no program for this machine")
    folder.mkdir(parents=True, exist_ok=True)
    for name, program in named.items():
        output = outputs.Output("--programs", folder / name)
        output.write(program.read_bytes())
        output.commit(executable=True)
    paths = [str(folder / name) for name in named]
    if as_json:
        documents.print_json({"programs": paths})
    else:
        print(*map(tables.printable, paths), sep="\n")
