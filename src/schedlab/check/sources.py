# SPDX-License-Identifier: GPL-2.0-only
"""The sources that get checked, and their subsystems."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from schedlab import files, sources
from schedlab.errors import BadInput

CHECKED_FOLDERS = ("src", "sim/check/layer", "sim/check/explorer", "sim/check/scenarios")
# The files of a simulated device, among those of the code that drives it.
_HARDWARE = "clock_hw."
# Where a rule's name stands: in the call that reports it, a macro for it, or a lock's rule.
_RULE = re.compile(
    rb'(?:(?:violation|fatal|debug_check|broken|fail)\(|#define \w+|irqs_off =)\s*"([\w-]+)"'
)


@dataclass(frozen=True)
class Tree(sources.Tree):
    folders: tuple[str, ...] = CHECKED_FOLDERS

    def subsystems(self) -> list[str]:
        folders = (self.root / "sim/check/scenarios").glob("*/uses.txt")
        order = {"cid": 0, "timer": 1, "tlb": 2}
        return sorted((path.parent.name for path in folders), key=lambda n: (order.get(n, 3), n))

    def code_of(self, subsystem: str) -> dict[str, str]:
        """The text of its own files: what Linux compiles, and the model around that."""
        folders = [f"{parent}/{subsystem}" for parent in ("src", "src/model", "src/model/common")]
        folders += ["src/model/mm"] if subsystem == "tlb" else []
        paths = sorted(path for name in folders for path in (self.root / name).rglob("*.[ch]"))
        return {self.relative(p): p.read_text() for p in paths if not p.name.startswith(_HARDWARE)}

    def require_rules(self, names: Iterable[str], compiled: Iterable[str]) -> None:
        """Each must be a rule that one of the compiled files can report."""
        texts = (files.read(self.root / name) for name in compiled if self.holds(name))
        known = {rule.decode() for text in texts if text for rule in _RULE.findall(text.data)}
        for name in set(names) - known:
            close = difflib.get_close_matches(name.upper(), known, n=1)
            close = difflib.get_close_matches(name.lower(), known, n=1) or close
            hint = f"Did you mean {close[0]}?" if close else "A failure names its rule after FAIL."
            raise BadInput(f"--ignore: the chosen subsystems have no rule '{name}'", hint)

    def select_subsystems(self, named: list[str]) -> list[str]:
        known = self.subsystems()
        for name in named:
            if name not in known:
                raise BadInput(
                    f"there is no subsystem '{name}'", f"Choose from {', '.join(known)}."
                )
        return [name for name in known if name in named] or known
