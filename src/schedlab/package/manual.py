# SPDX-License-Identifier: GPL-2.0-only
"""Usage: manual.py SCHEDLAB PAGE. Writes the man page, from each command's own --help."""

import itertools
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

_ENDING = r""".SH ENVIRONMENT
.TP
.B NO_COLOR
turns colour off.
.TP
.B XDG_CACHE_HOME
holds what the commands build, under \fIschedlab\fP. The default is \fI\(ti/.cache\fP.
.SH SEE ALSO
The manual, in \fIshare/doc/schedlab\fP under the prefix that holds \fIbin/schedlab\fP.
"""
_ESCAPES = str.maketrans(
    {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
)
_HOME = "/HOME"
_ENTRY = re.compile(r" {2,4}(\S.*)")
# A term ends at a gap, or at the first word of plain prose.
_TERM_END = re.compile(r" {2,}| (?=[a-z']+ )")


def ask(schedlab: Path, *arguments: str) -> str:
    """In an environment that keeps this machine's commands, paths and terminal out of the page."""
    program = [os.fspath(schedlab), *arguments]
    env = {"HOME": _HOME, "COLUMNS": "78", "PATH": str(Path(sys.executable).parent)}
    return subprocess.check_output(program, env=env, text=True).replace(_HOME, "~")


def subcommands(text: str) -> list[str]:
    """Those with a summary, which are the project's own."""
    listing = re.search(r"^commands:\n((?: .*\n)+)", text, re.IGNORECASE | re.MULTILINE)
    entry = r"^ {2,4}([a-z][\w-]*)(?: {2,}|\n {5,})\S"
    return re.findall(entry, listing[1], re.MULTILINE) if listing else []


def helps(schedlab: Path, *command: str) -> Iterator[tuple[str, str]]:
    """The name and the help of a command, and then of each one below it."""
    text = ask(schedlab, *command, "--help")
    yield " ".join(("schedlab", *command)), text
    for name in subcommands(text):
        yield from helps(schedlab, *command, name)


def _escaped(text: str) -> str:
    return r"\&" + text.translate(_ESCAPES)


def _paragraph(lines: list[str]) -> Iterator[str]:
    if re.match("usage:|examples?:", lines[0], re.IGNORECASE):
        yield from (".PP", ".EX", *map(_escaped, lines), ".EE")
        return
    if not lines[0].startswith(" "):
        yield ".PP"
    for line in lines:
        if entry := _ENTRY.fullmatch(line):
            term, *rest = _TERM_END.split(entry[1], maxsplit=1)
            yield from (".TP", rf"\fB{_escaped(term)}\fP", *map(_escaped, rest))
        else:
            yield _escaped(line.strip())


def _section(title: str, text: str) -> Iterator[str]:
    yield f".SH {_escaped(title)}"
    for filled, lines in itertools.groupby(text.splitlines(), key=bool):
        if filled:
            yield from _paragraph(list(lines))


def page(schedlab: Path) -> str:
    (_, overview), *commands = helps(schedlab)
    lines = [
        f'.TH SCHEDLAB 1 "" "{ask(schedlab, "--version").strip()}" "User Commands"',
        *(".nh", ".ad l"),
        *(".SH NAME", r"schedlab \- a workbench for the hot paths around Linux's context switch"),
        *_section("DESCRIPTION", overview),
    ]
    for name, text in commands:
        lines += _section(name.upper(), text)
    return "\n".join([*lines, _ENDING])


if __name__ == "__main__":
    program, output = map(Path, sys.argv[1:])
    content = page(program)
    output.unlink(missing_ok=True)  # It may be root's, from an install under sudo.
    output.write_text(content)
