# SPDX-License-Identifier: GPL-2.0-only
"""Edits that no kernel gets: those of the files that only stand in for Linux's code.

A committed record has a digest of each such file, from when the patches last matched it. So an edit
shows whether it is committed or not, and without git.
"""

import hashlib
import re
from pathlib import Path

from schedlab import files
from schedlab.linux.project import Project

RECORD = "kernel/modelled-files"
WHY = "Linux does not compile this file, so the kernel lacks its edit"
REMEDY = (
    "Make the same change in the series, if they need it; see docs/kernel.md.\n"
    "Then run: ./run kernel export --ported"
)

_FOLDERS = ("src/cid", "src/timer", "src/tlb", "src/model")
_LINUX_6_12 = "src/model/linux-6.12/"
_HEADING = """\
# SPDX-License-Identifier: GPL-2.0-only
# The models' code when the patches last matched it. Written by: ./run kernel export --ported
"""
_TOKEN = re.compile(rb"""/\*.*?\*/|//[^\n]*|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S)""", re.S)


def _digest(path: Path) -> str:
    """Comments and layout do not count."""
    code = b" ".join(filter(None, _TOKEN.findall(path.read_bytes())))
    return hashlib.sha256(code).hexdigest()[:12]


def _lines(project: Project) -> list[str]:
    found = (path for folder in _FOLDERS for path in (project.root / folder).rglob("[!.]*.[ch]"))
    names = {str(path.relative_to(project.root)) for path in found}
    names -= set(project.shared_files().values())
    modelled = sorted(name for name in names if not name.startswith(_LINUX_6_12))
    return [f"{_digest(project.root / name)} {name}" for name in modelled]


def edited(project: Project) -> list[str]:
    """The models that were changed, added or removed since the record was written."""
    recorded = (project.root / RECORD).read_text(encoding="utf-8-sig").splitlines()
    changed = set(_lines(project)) ^ {line for line in recorded if line and line[0] != "#"}
    return sorted({line.partition(" ")[2] for line in changed})


def record(project: Project) -> None:
    text = _HEADING + "".join(f"{line}\n" for line in _lines(project))
    files.write(project.root, {RECORD: files.Content(text.encode())})
