# SPDX-License-Identifier: GPL-2.0-only
"""Which subsystem a piece of Linux belongs to, as src/tree/areas.txt says."""

import functools
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from schedlab import files
from schedlab.layout import PROJECT

_ADAPTERS = PROJECT / "src/tree"
_MODELLED = "modelled"


@functools.cache
def _rows() -> list[list[str]]:
    return files.rows(_ADAPTERS / "areas.txt")


def _areas(path: str, name: str) -> set[str]:
    return {
        area
        for area, files, *pattern in _rows()
        if fnmatchcase(path, files) and all(re.search(each, name) for each in pattern)
    }


def owners(path: str, name: str) -> set[str]:
    """`name` is a function's, or the text that has it. Code that all share has no owner."""
    return _areas(path, name) - {_MODELLED}


def files_of(subsystem: str, root: Path, more: Iterable[str]) -> list[str]:
    """The C files with code of its own, of those in `root` and those named in `more`."""
    globs = [files for area, files, *_ in _rows() if area == subsystem]
    found = {str(path.relative_to(root)) for each in globs for path in root.glob(each)}
    found |= {name for name in more if any(fnmatchcase(name, each) for each in globs)}
    return sorted(name for name in found if name.endswith((".c", ".h")))


def is_modelled(path: str) -> bool:
    return _MODELLED in _areas(path, "")


def is_overlaid(path: str) -> bool:
    """Some or all of this header's definitions are replaced."""
    header = re.fullmatch(r"(?:arch/x86/)?include/(.*)", path)
    overlays = (_ADAPTERS / "overlay", *_ADAPTERS.glob("*/overlay"))
    return header is not None and any((each / header[1]).is_file() for each in overlays)
