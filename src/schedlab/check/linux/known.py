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


def _met(result: Result) -> list[Bug]:
    folder = STOCK_BUGS / result.search.scenario.subsystem
    return [Bug.read(folder / f"{name}.txt") for name in result.raw.get("avoided", ())]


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

    def let_through(bug: Bug, search: Search) -> Result:
        trial = run(replace(search, exposed=(*search.exposed, bug.name)))
        if bug.shown_by(trial):
            base = on_base(trial.search)
            if base is None or bug.shown_by(run(base)):
                known[bug] = trial
        return trial

    # Many searches come close to a bug and take no harm. Once it is known they need no trial.
    for result in results:
        for bug in _met(result) if result.verdict == PASS else ():
            if bug.try_first == result.search.scenario.name and bug not in known:
                let_through(bug, result.search)

    for result in sorted(results, key=lambda each: each.count("states")):
        # A bug that does no harm stays exposed, so what was steered round is searched after all.
        while result.verdict == PASS:
            unknown = [bug for bug in _met(result) if bug not in known]
            if not unknown:
                break
            trial = let_through(unknown[0], result.search)
            if unknown[0] not in known:
                further.append(trial)
                result = trial
    return known, further
