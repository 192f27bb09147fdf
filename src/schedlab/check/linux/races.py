# SPDX-License-Identifier: GPL-2.0-only
"""The data races that a change adds to a Linux tree, which has many that do no harm."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from schedlab import cache
from schedlab.check import story
from schedlab.check.builder import Program
from schedlab.check.explorer import PASS, Result, Search
from schedlab.check.frames import caller, frames_of
from schedlab.documents import Json
from schedlab.errors import BadInput


@dataclass(frozen=True, order=True)
class Race:
    """It stays the same when lines move."""

    place: str
    functions: tuple[str, ...]
    lines: tuple[str, ...] = field(compare=False)

    def __str__(self) -> str:
        sides = (
            f"{name}() at {line}" for name, line in zip(self.functions, self.lines, strict=True)
        )
        return f"a data race on {self.place} that the base lacks: {' and '.join(sides)}"


def _named(program: Program, lists: Sequence[list[Json]]) -> list[set[Race]]:
    """Each search's races. Those with a model's access are no races of Linux."""
    from schedlab.check.symbols import Symbols

    symbols = Symbols(program)
    frames = frames_of(program, (pc for races in lists for each in races for pc in each["pcs"]))

    def named(race: Json) -> Race:
        sides = sorted(caller(frames[pc]) for pc in race["pcs"])
        functions, lines = zip(*((each.function, each.line) for each in sides), strict=True)
        return Race(symbols.field(race["type"], race["offset"]), functions, lines)

    return [
        {race for race in map(named, races) if not any(map(story.is_ours, race.lines))}
        for races in lists
    ]


def _races_of_base(search: Search, run: Callable[[Search], Result]) -> list[Json]:
    """The base outlasts many edits, and a search is deterministic, so its result is kept."""

    def make(output: Path) -> None:
        result = run(search)
        if result.verdict != PASS:
            raise BadInput(f"{search.scenario.name} does not pass there: {result.detail}")
        output.write_text(json.dumps(result.raw["races"]))

    key = replace(search, seconds=0, megabytes=0, jobs=1).command()
    return list(json.loads(cache.cached(key, ".json", make).read_text()))


def _added(
    results: Sequence[Result],
    run: Callable[[Search], Result],
    on_base: Callable[[Search], Search | None],
) -> set[Race]:
    """Of one program. The base is searched only until it has shown each race, cheapest first."""
    found = _named(results[0].search.scenario.program, [each.raw["races"] for each in results])
    new = set().union(*found)
    base = on_base(results[0].search) if new else None
    if base is None:
        return set()
    program = base.scenario.program
    for result, races in zip(results, found, strict=True):
        if races & new:
            search = result.search.with_program(program)
            new -= _named(program, [_races_of_base(search, run)])[0]
    return new


def notes(
    results: Sequence[Result],
    run: Callable[[Search], Result],
    on_base: Callable[[Search], Search | None],
) -> list[str]:
    racy: dict[str, list[Result]] = {}
    for result in sorted(results, key=lambda each: each.count("states")):
        if result.verdict == PASS and result.raw["races"]:
            racy.setdefault(result.search.scenario.subsystem, []).append(result)
    added: set[Race] = set()
    problems = []
    for subsystem, own in racy.items():
        try:
            added |= _added(own, run, on_base)
        except BadInput as error:
            problems.append(f"{subsystem}'s data races are not compared with the base: {error}")
    return [*map(str, sorted(added)), *problems]
