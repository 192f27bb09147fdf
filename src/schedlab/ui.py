# SPDX-License-Identifier: GPL-2.0-only
"""Messages for people. They go to stderr, which leaves stdout to results."""

import os
import shutil
import sys
from typing import TextIO

from .tables import printable

BOLD, RED, GREEN, YELLOW = "1", "31", "32", "33"
_CLEAR_LINE = "\r\033[K"


def _on_terminal(stream: TextIO | None = None) -> bool:
    return (stream or sys.stderr).isatty() and os.environ.get("TERM") != "dumb"


def paint(text: str, colour: str, stream: TextIO | None = None) -> str:
    if not _on_terminal(stream) or os.environ.get("NO_COLOR"):
        return text
    return f"\033[{colour}m{text}\033[0m"


def progress(text: str) -> None:
    """Show a line that the next message replaces. An empty text clears it."""
    if _on_terminal():
        width = shutil.get_terminal_size().columns - 1
        print(_CLEAR_LINE + text[:width], end="", file=sys.stderr, flush=True)


def say(text: str) -> None:
    progress("")
    print(text, file=sys.stderr, flush=True)


def step(text: str) -> None:
    say(paint(text, BOLD))


def warn(text: str) -> None:
    say(f"schedlab: {paint('warning', YELLOW)}: {text}")


def error(command: str, problem: str, hint: str = "") -> None:
    say(f"{command}: {printable(problem)}")
    detail(hint)


def detail(text: str) -> None:
    for line in filter(None, text.split("\n")):
        say(f"  {printable(line.expandtabs())}")
