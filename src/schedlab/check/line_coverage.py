# SPDX-License-Identifier: GPL-2.0-only
"""Which lines of an algorithm the quick scenarios run."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import cache
from schedlab.errors import CommandError

from . import builder, explorer, mutants, runner
from .explorer import PASS, Json, Search
from .subject import Subject

_KEPT = ("states", "peak_bytes", "probes")


@dataclass(frozen=True)
class Line:
    file: str
    number: int
    function: str
    text: str
    reached_by: frozenset[str]  # the scenarios that run some of it

    @property
    def key(self) -> str:
        """It stays the same when the lines around it change."""
        return f"{self.function}: {self.text}"


@dataclass(frozen=True)
class Coverage:
    lines: list[Line]
    not_compiled: set[tuple[str, int]]
    states: dict[str, int]  # of each quick scenario
    peak_bytes: dict[str, int]

    def reaching(self, mutant: mutants.Mutant) -> frozenset[str]:
        """The scenarios that run some of its function."""
        own = (e for e in self.lines if (e.file, e.function) == (mutant.file, mutant.function))
        return frozenset(name for line in own for name in line.reached_by)


def _run_quick_tier(program: builder.Program, jobs: int, *, strict: bool) -> Json:
    """A search is deterministic, so its result is kept beside the program."""

    def make(output: Path) -> None:
        quick = [e for e in explorer.scenarios(program) if e.tier != "deep" and not e.refusal]
        searches = [replace(Search.of(each), strict=strict) for each in quick]
        results = runner.Runner(jobs, label="the original: ").run(searches)
        for result in results:
            if result.verdict != PASS:
                name = result.search.scenario.name
                raise CommandError(f"{name} does not pass as it is", result.detail)
        kept = {r.search.scenario.name: {key: r.raw[key] for key in _KEPT} for r in results}
        output.write_text(json.dumps(kept))

    return dict(json.loads(cache.cached([program.path.name, *_KEPT], ".json", make).read_text()))


def measure(subject: Subject, jobs: int) -> Coverage:
    """Fails unless the quick tier passes."""
    texts, probes = subject.texts(), subject.probes()
    program = subject.build(probes.overlay())
    results = _run_quick_tier(program, jobs, strict=subject.linux is None)
    ran = {name: set(each["probes"]) for name, each in results.items()}

    reached: dict[tuple[str, int], set[str]] = {}
    sites = {(file, need.line) for (file, _), (_, need) in probes.sites.items()}
    for (file, _), (number, need) in probes.sites.items():
        if probes.is_compiled(file, need, program.files):
            reached.setdefault((file, need.line), set()).update(s for s in ran if number in ran[s])

    lines = []
    for (file, number), scenarios in sorted(reached.items()):
        text = texts[file].split("\n")[number - 1]
        if text.startswith("\t"):  # A function's head runs when its first statement does.
            function = mutants.function_at(texts[file], number)
            lines.append(Line(file, number, function, text.strip(), frozenset(scenarios)))
    states, peaks = ({name: each[key] for name, each in results.items()} for key in _KEPT[:2])
    return Coverage(lines, sites - reached.keys(), states, peaks)
