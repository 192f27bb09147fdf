# SPDX-License-Identifier: GPL-2.0-only
"""Chooses between versions of Linux by the names that a tree has, as names.txt lists them."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

from schedlab import files
from schedlab.errors import BadInput

from .tree import Linux

_COMMENT = re.compile(rb"/\*.*?\*/|//[^\n]*", re.DOTALL)


def _rows(folders: Sequence[Path], name: str) -> list[list[str]]:
    """A folder need not have the list."""
    listings = filter(Path.exists, (folder / name for folder in folders))
    return [row for listing in listings for row in files.rows(listing)]


def cannot_adapt(linux: Linux, subsystem: str, hint: str) -> BadInput:
    return BadInput(f"the adapter for {subsystem} does not fit this Linux {linux.version}", hint)


@functools.lru_cache(maxsize=64)
def _words(text: bytes) -> frozenset[bytes]:
    return frozenset(re.findall(rb"\w+", _COMMENT.sub(b" ", text)))


def probe(linux: Linux, subsystem: str, folders: Sequence[Path]) -> list[str]:
    """A definition of HAVE_NAME for each name that the folders ask about."""

    @functools.cache
    def words(path: str) -> frozenset[bytes]:
        content = linux.read(path)
        return _words(content.data if content else b"")

    flags, missing = [], []
    for name, *paths in _rows(folders, "names.txt"):
        word = name.removeprefix("!")
        found = any(word.encode() in words(path) for path in paths)
        flags.append(f"-DHAVE_{word}={int(found)}")
        if not found and name != word:
            missing.append(f"It needs {word} in {' or '.join(paths)}.")
    if missing:
        raise cannot_adapt(linux, subsystem, "\n".join(missing))
    return flags


def files_to_compile(linux: Linux, subsystem: str, folders: Sequence[Path]) -> list[str]:
    """Those of the folders' linux-files.txt. A tree need not have one with a ? before it."""
    found = []
    for [name] in _rows(folders, "linux-files.txt"):
        path = name.removeprefix("?")
        if linux.read(path):
            found.append(path)
        elif path == name:
            raise cannot_adapt(linux, subsystem, f"It needs {path}.")
    return found
