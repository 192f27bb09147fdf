# SPDX-License-Identifier: GPL-2.0-only
"""Bugs that a Linux tree had before the change.

A failure is never excused for looking like a known bug. The adapter recognises the moment at
which one would strike, and steers round it, so every failure of an ordinary search is new. Each
bug that was met is then let through in a search of its own, to learn whether the tree has it.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from schedlab.check.explorer import PASS, Result, Search
from schedlab.layout import PROJECT

KNOWN_BUGS = PROJECT / "sim/check/known"


@dataclass(frozen=True)
class KnownBug:
    """KNOWN_BUGS/SUBSYSTEM/NAME.txt: a summary line, a `Breaks:` line, and prose."""

    name: str
    summary: str
    breaks: tuple[str, ...]

    @staticmethod
    def read(subsystem: str, name: str) -> "KnownBug":
        text = (KNOWN_BUGS / subsystem / f"{name}.txt").read_text()
        [breaks] = re.findall(r"^Breaks: (.*)$", text, re.MULTILINE)
        return KnownBug(name, text.partition("\n")[0], tuple(re.findall(r"[\w-]+", breaks)))

    def shown_by(self, result: Result) -> bool:
        return result.has_story and result.invariant in self.breaks


def confirm(
    results: Sequence[Result],
    run: Callable[[Search], Result],
    on_base: Callable[[Search], Search | None],
) -> tuple[dict[KnownBug, Result], list[Result]]:
    """The bugs that the tree has, with their stories, and the further searches that count.

    `on_base` gives the same search of the tree without the change, if there is a change.
    """
    known: dict[KnownBug, Result] = {}
    further: list[Result] = []
    for result in sorted(results, key=lambda each: each.count("states")):
        # A bug that does no harm stays exposed, so what was steered round is searched after all.
        while result.verdict == PASS:
            search = result.search
            met = (KnownBug.read(search.scenario.subsystem, name) for name in result.raw["avoided"])
            bug = next((each for each in met if each not in known), None)
            if bug is None:
                break
            trial = run(replace(search, exposed=(*search.exposed, bug.name)))
            if bug.shown_by(trial):
                base = on_base(trial.search)
                if base is None or bug.shown_by(run(base)):
                    known[bug] = trial
                    continue
            further.append(trial)
            result = trial
    return known, further
