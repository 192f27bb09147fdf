# SPDX-License-Identifier: GPL-2.0-only
"""Bugs that a Linux tree had before the change.

A failure is never excused for looking like a known bug. The adapter recognises the moment at
which one would strike, and steers round it, so every failure of an ordinary search is new. Each
bug that was met is then let through in a search of its own, to learn whether the tree has it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from schedlab.check.bugs import STOCK_BUGS, Bug
from schedlab.check.explorer import PASS, Result, Search


def confirm(
    results: Sequence[Result],
    run: Callable[[Search], Result],
    on_base: Callable[[Search], Search | None],
) -> tuple[dict[Bug, Result], list[Result]]:
    """The bugs that the tree has, with their stories, and the further searches that count.

    `on_base` gives the same search of the tree without the change, if there is a change.
    """
    known: dict[Bug, Result] = {}
    further: list[Result] = []
    for result in sorted(results, key=lambda each: each.count("states")):
        # A bug that does no harm stays exposed, so what was steered round is searched after all.
        while result.verdict == PASS:
            search = result.search
            folder = STOCK_BUGS / search.scenario.subsystem
            met = (Bug.read(folder / f"{name}.txt") for name in result.raw["avoided"])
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
