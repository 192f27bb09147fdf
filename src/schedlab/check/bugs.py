# SPDX-License-Identifier: GPL-2.0-only
"""The files that describe a bug: a summary line, `Key: value` lines, prose, and maybe a diff."""

import re
from dataclasses import dataclass
from pathlib import Path

from schedlab.errors import BadInput
from schedlab.layout import PROJECT
from schedlab.patches import Patch

from .explorer import Result

# SUBSYSTEM/NAME.patch is a patch of our sources, and linux-RELEASE/SUBSYSTEM/NAME.patch of Linux.
BUGS = PROJECT / "sim/check/bugs"
# SUBSYSTEM/NAME.txt is of a bug that Linux has, and that the adapter steers round.
STOCK_BUGS = PROJECT / "sim/check/known"


@dataclass(frozen=True)
class Bug:
    name: str
    subsystem: str
    summary: str
    breaks: tuple[str, ...]
    ignoring: tuple[str, ...]  # rules that break first, on the way to the harm
    try_first: str  # it only saves time: every scenario is tried until one fails
    seen_in: tuple[str, ...]  # the releases for which `reproduce` lists a stock bug
    patch: Patch | None  # a stock bug needs none

    @staticmethod
    def read(path: Path) -> "Bug":
        patch = Patch.read(path)
        header = patch.text.partition("\ndiff --git ")[0]
        keys = dict(re.findall(r"^([A-Z][\w-]*): (.*)$", header, re.MULTILINE))
        if "Breaks" not in keys:
            raise BadInput(f"{path}: has no 'Breaks:' line to name the invariant")

        def words(key: str) -> tuple[str, ...]:
            return tuple(re.findall(r"[\w.-]+", keys.get(key, "")))

        return Bug(
            name=path.stem,
            subsystem=path.parent.name,
            summary=header.partition("\n")[0],
            breaks=words("Breaks"),
            ignoring=words("Ignoring"),
            try_first=keys.get("Try-first", ""),
            seen_in=words("Seen-in"),
            patch=patch if path.suffix == ".patch" else None,
        )

    def shown_by(self, result: Result) -> bool:
        return result.has_story and result.invariant in self.breaks
