# SPDX-License-Identifier: GPL-2.0-only
"""Runs cid.pml under SPIN, with the bounds of the scenario that it matches."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from schedlab import programs
from schedlab.check.explorer import Search
from schedlab.errors import CommandError

MODEL = Path(__file__).resolve().with_name("cid.pml")
SCENARIO = "cid/round-trip"
BUDGETS = {"switch": "SWITCHES", "clone": "CLONES", "exit": "EXITS"}

# As outcome() in the scenario's cid_model.c has them.
OUTCOME_BASE, IDLE_DIGIT = 41, 12
MODEL_IDLE = 3


@dataclass(frozen=True)
class Report:
    text: str

    def _number(self, pattern: str) -> float:
        found = re.search(pattern, self.text)
        if not found:
            raise CommandError("SPIN's report lacks a figure", programs.tail(self.text))
        return float(found[1])

    @property
    def error(self) -> str | None:
        found = re.search(r"^pan:\d+: (.*?) \(at depth", self.text, re.MULTILINE)
        return found[1] if found else None

    @property
    def passed(self) -> bool:
        cut_short = re.search("Search not completed|depth too small|out of memory", self.text)
        return not cut_short and not self._number(r"errors: (\d+)")

    @property
    def states(self) -> int:
        return int(self._number(r"(\S+) states, stored"))

    @property
    def transitions(self) -> int:
        return int(self._number(r"(\S+) transitions"))

    @property
    def visited_set_bytes(self) -> int:
        states = self._number(r"(\S+)\s+actual memory usage for states")
        return int((states + self._number(r"(\S+)\s+memory used for hash table")) * 2**20)

    @property
    def total_bytes(self) -> int:
        return int(self._number(r"(\S+)\s+total actual memory usage") * 2**20)

    @property
    def outcomes(self) -> set[int]:
        lines = set(re.findall(r"^rest (.*)", self.text, re.MULTILINE))
        return {_encode([int(word) for word in line.split()]) for line in lines}


def _encode(words: Sequence[int]) -> int:
    """From three tasks' ID words, two CPUs' tasks, two slots, the mode and the pool."""
    running = [IDLE_DIGIT if task == MODEL_IDLE else task for task in words[3:5]]
    code = 0
    for digit in (*words[:3], *running, *words[5:]):
        code = code * OUTCOME_BASE + digit
    return code


def build(
    folder: Path, search: Search, defines: Sequence[str] = (), flags: Sequence[str] = ()
) -> Path:
    """The verifier, built in `folder`. `defines` are for the model, and `flags` for gcc."""
    programs.require({"spin": "spin", "gcc": "gcc"})
    budgets = search.scenario.budgets
    if set(budgets) != set(BUDGETS) or (search.cpus, search.tasks) != (2, 3):
        raise CommandError(f"{MODEL.name} no longer matches {search.scenario.name}")
    bounds = [f"{BUDGETS[op]}={times * search.budgeted}" for op, times in budgets.items()]
    shutil.copy(MODEL, folder)
    options = [f"-D{define}" for define in (*bounds, *defines)]
    programs.output(["spin", *options, "-a", MODEL.name], cwd=folder)
    programs.output(["gcc", "-w", "-DSAFETY", *flags, "pan.c", "-o", "pan"], cwd=folder)
    return folder / "pan"


def run(verifier: Path, *options: str) -> Report:
    return Report(programs.output([verifier, "-n", *options], cwd=verifier.parent).decode())
