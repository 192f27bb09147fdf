# SPDX-License-Identifier: GPL-2.0-only
"""The sources that get checked, and their subsystems."""

from dataclasses import dataclass

from schedlab import sources
from schedlab.errors import BadInput

CHECKED_FOLDERS = ("src", "sim/check/layer", "sim/check/explorer", "sim/check/scenarios")
# The files of a simulated device, among those of the code that drives it.
HARDWARE = "clock_hw."


def code_folders(subsystem: str) -> tuple[str, ...]:
    """Of a subsystem's own code: what Linux compiles, and the model around it."""
    folders = (f"{parent}/{subsystem}/" for parent in ("src", "src/model", "src/model/common"))
    return (*folders, *(["src/model/mm/"] if subsystem == "tlb" else []))


@dataclass(frozen=True)
class Tree(sources.Tree):
    folders: tuple[str, ...] = CHECKED_FOLDERS

    def subsystems(self) -> list[str]:
        folders = (self.root / "sim/check/scenarios").glob("*/uses.txt")
        order = {"cid": 0, "timer": 1, "tlb": 2}
        return sorted((path.parent.name for path in folders), key=lambda n: (order.get(n, 3), n))

    def select_subsystems(self, named: list[str]) -> list[str]:
        known = self.subsystems()
        for name in named:
            if name not in known:
                raise BadInput(
                    f"there is no subsystem '{name}'", f"Choose from {', '.join(known)}."
                )
        return [name for name in known if name in named] or known
