# SPDX-License-Identifier: GPL-2.0-only
"""What the quick tier does with an algorithm as it is: which search runs which line."""

import functools
import json
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import cache
from schedlab.documents import Json
from schedlab.errors import CommandError

from . import explorer, mutants, runner, tier
from .coverage.outline import Insertion
from .explorer import PASS, Search
from .subject import Subject

_KEPT = ("transitions", "peak_bytes", "probes", "notes", "unreached")


@dataclass(frozen=True)
class Line:
    file: str
    number: int
    function: str
    text: str
    reached_by: frozenset[int]  # the searches that run some of it

    @property
    def key(self) -> str:
        """It stays the same when the lines around it change."""
        return f"{self.function}: {self.text}"


@dataclass(frozen=True)
class Coverage:
    lines: list[Line]
    not_compiled: set[tuple[str, int]]
    searches: list[Search]
    results: list[Json]  # of each search
    # The searches in which a guard's condition comes out otherwise than its mutant forces it to.
    contradicting: dict[mutants.Mutant, frozenset[int]]

    @functools.cached_property
    def _by_function(self) -> dict[tuple[str, str], list[Line]]:
        found: dict[tuple[str, str], list[Line]] = {}
        for line in self.lines:
            found.setdefault((line.file, line.function), []).append(line)
        return found

    def in_function(self, mutant: mutants.Mutant) -> frozenset[int]:
        """The searches that run some of its function."""
        own = self._by_function.get((mutant.file, mutant.function), [])
        return frozenset().union(*(line.reached_by for line in own))

    def reaching(self, mutant: mutants.Mutant, source: str) -> frozenset[int]:
        """The searches to which it may make a difference. Every other one is as it was."""
        own = {e.number: e for e in self._by_function.get((mutant.file, mutant.function), [])}
        if not own:
            return frozenset(range(len(self.searches)))
        if mutant in self.contradicting:
            return self.contradicting[mutant]
        statements = [mutants.statement_lines(source, edit) for edit in mutant.edits]
        if not all(each and each[0] in own for each in statements):
            return self.in_function(mutant)
        numbers = {number for each in statements for number in each} & own.keys()
        return frozenset().union(*(own[number].reached_by for number in numbers))


def _run(searches: list[Search], jobs: int) -> list[Json]:
    """A search is deterministic, so its result is kept."""

    def make(output: Path) -> None:
        unhurried = [replace(each, seconds=0) for each in searches]
        results = runner.Runner(jobs, label="the original: ").run(unhurried)
        for result in results:
            if result.verdict != PASS:
                name = result.search.scenario.name
                raise CommandError(f"{name} does not pass as it is", result.detail)
        output.write_text(json.dumps([{key: r.raw[key] for key in _KEPT} for r in results]))

    key = [*_KEPT, *(word for each in searches for word in each.command())]
    return list(json.loads(cache.cached(key, ".json", make).read_text()))


def _contradiction_probe(guard: mutants.Mutant, number: int) -> list[Insertion]:
    opening, closing = guard.edits
    probe = f"CHECK_PROBE({number})"
    rest = f"|| ({probe}, 0)" if closing.text.endswith("1") else f"&& ({probe}, 1)"
    # Their ranks put them around the condition's own probes.
    return [Insertion(opening.start, 0, "("), Insertion(closing.start, 3, f") {rest}")]


def measure(subject: Subject, jobs: int) -> Coverage:
    """Fails unless the quick tier passes."""
    texts, probes = subject.texts, subject.probes()
    guards = dict(
        enumerate((m for m in subject.all_mutants if m.kind == "guard"), len(probes.sites))
    )
    more: dict[str, list[Insertion]] = {}
    for number, guard in guards.items():
        more.setdefault(guard.file, []).extend(_contradiction_probe(guard, number))
    program = subject.build(probes.overlay(more))
    searches = tier.quick(explorer.scenarios(program))
    results = _run(searches, jobs)
    ran: dict[int, set[int]] = {}
    for index, result in enumerate(results):
        for number in result["probes"]:
            ran.setdefault(number, set()).add(index)

    reached: dict[tuple[str, int], set[int]] = {}
    sites = {(file, need.line) for (file, _), (_, need) in probes.sites.items()}
    for (file, _), (number, need) in probes.sites.items():
        if probes.is_compiled(file, need, program.files):
            reached.setdefault((file, need.line), set()).update(ran.get(number, ()))

    lines = []
    split = {file: text.split("\n") for file, text in texts.items()}
    for (file, number), indices in sorted(reached.items()):
        text = split[file][number - 1]
        if text.startswith("\t"):  # A function's head runs when its first statement does.
            function = mutants.function_at(texts[file], number)
            lines.append(Line(file, number, function, text.strip(), frozenset(indices)))
    contradicting = {guard: frozenset(ran.get(number, ())) for number, guard in guards.items()}
    return Coverage(lines, sites - reached.keys(), searches, results, contradicting)
