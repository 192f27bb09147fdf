# SPDX-License-Identifier: GPL-2.0-only
"""Trying one mutant against the quick tier, with as little work as gives the same answer."""

import functools
import hashlib
import json
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from schedlab import building, cache, files, programs
from schedlab.documents import Json

from . import explorer
from .builder import Program
from .explorer import INCOMPLETE, Result, Search
from .line_coverage import Coverage
from .mutants import Mutant
from .subject import Subject

KILLED, NOTED, SURVIVED = "killed", "noted", "survived"
SAME_CODE, UNBUILT = "same code", "does not build"

# A mutant can multiply the states without breaking a rule. This allows about four times as many.
BASE_MEGABYTES, MAX_GROWTH = 48, 4
# One that is listed gets more, as only whole searches bear out its entry.
LISTED_GROWTH = 64
# What starting a search costs, in steps.
START_STEPS = 5_000
# Once a policy rule has seen a mutant, the safety rules get this many more steps to kill it.
STEPS_AFTER_A_NOTE = 1_000_000


def _machine_code(program: Program) -> bytes:
    with cache.workshop() as scratch:
        strip = [program.compiler.tool("objcopy"), "--strip-all", "-R", ".note.gnu.build-id"]
        programs.output([*strip, program.path, scratch / "code"])
        return hashlib.sha256((scratch / "code").read_bytes()).digest()


def _seen(result: str, rule: str, search: Search) -> Json:
    return {
        "result": result,
        "invariant": rule,
        "scenario": search.scenario.name,
        "mode": search.mode,
    }


class Judge:
    """For the mutants of one subject. Several threads may ask at once."""

    def __init__(self, subject: Subject, coverage: Coverage, megabytes: int) -> None:
        self.subject, self.coverage, self._megabytes = subject, coverage, megabytes
        self.cancel = threading.Event()
        self._original = subject.build({})
        self._original_code = _machine_code(self._original)
        self._kills: Counter[tuple[str, str]] = Counter()  # by function or file, and scenario

    def _cost(self, index: int) -> int:
        return START_STEPS + int(self.coverage.results[index]["transitions"])

    def _promise(self, mutant: Mutant, index: int) -> float:
        """A scenario that killed a mutant nearby will likely kill the next."""
        search = self.coverage.searches[index]
        name = search.scenario.name
        chance = 1 + 100 * self._kills[mutant.function, name] + 3 * self._kills[mutant.file, name]
        if mutant.kind == "barrier" and search.memory == "weak":
            chance *= 1000
        return chance / self._cost(index)

    def _search(self, program: Program, index: int, growth: int) -> Result:
        search = self.coverage.searches[index].with_program(program)
        room = BASE_MEGABYTES + (growth * self.coverage.results[index]["peak_bytes"] >> 20)
        megabytes = min(search.megabytes if search.is_phase else room, self._megabytes)
        return explorer.run(replace(search, megabytes=megabytes), cancelled=self.cancel.is_set)

    def _new_note(self, result: Result, index: int) -> str | None:
        """A policy rule, or a cover, that the original keeps."""
        original = self.coverage.results[index]
        rules = [rule for rule in result.raw.get("notes", {}) if rule not in original["notes"]]
        is_whole = result.verdict != INCOMPLETE and not result.search.is_phase
        if is_whole and set(result.raw["unreached"]) - set(original["unreached"]):
            rules.append(explorer.COVERAGE)
        return next(iter(rules), None)

    def _run(self, mutant: Mutant, program: Program, *, thorough: bool) -> tuple[Json, bool]:
        """The outcome, and whether it would be the same next time."""
        reaching = self.coverage.reaching(mutant, self.subject.texts[mutant.file])
        noted: Json | None = None
        cut: list[Result] = []
        steps_left = STEPS_AFTER_A_NOTE
        for index in sorted(sorted(reaching), key=lambda index: -self._promise(mutant, index)):
            if self.cancel.is_set():
                break
            if noted and not thorough:
                if self._cost(index) > steps_left:
                    continue
                steps_left -= self._cost(index)
            result = self._search(program, index, LISTED_GROWTH if thorough else MAX_GROWTH)
            if result.invariant not in (None, explorer.COVERAGE):
                return _seen(KILLED, result.invariant or "", result.search), True
            if result.verdict == INCOMPLETE:
                cut.append(result)
            if not noted and (rule := self._new_note(result, index)):
                noted = _seen(NOTED, rule, result.search)

        repeats = not self.cancel.is_set() and all(
            each.raw and each.seconds < each.search.seconds for each in cut
        )
        if cut and (thorough or not noted):
            scenario = cut[0].search.scenario.name
            return {"result": INCOMPLETE, "scenario": scenario, "detail": cut[0].detail}, repeats
        return noted or {"result": SURVIVED}, repeats

    @contextmanager
    def _built(self, file: str, text: bytes) -> Iterator[Program]:
        """A thousand of these would fill the cache with gigabytes."""
        program = self.subject.build({file: files.Content(text)})
        try:
            yield program
        finally:
            # Its objects stay, as another subsystem's mutant may be the same.
            if program.path != self._original.path:
                for path in filter(None, (program.path, program.without_traps)):
                    path.unlink(missing_ok=True)

    @functools.cached_property
    def _key(self) -> str:
        searches = [each.with_program(self._original).command() for each in self.coverage.searches]
        limits = (BASE_MEGABYTES, MAX_GROWTH, LISTED_GROWTH, STEPS_AFTER_A_NOTE)
        return hashlib.sha256(repr((searches, limits)).encode()).hexdigest()

    def _try(self, mutant: Mutant, text: bytes, *, thorough: bool) -> tuple[Json, bool]:
        try:
            with cache.next_job(), self._built(mutant.file, text) as program:
                # A function that nothing calls is dropped, whatever it does.
                is_called = self.coverage.in_function(mutant)
                if is_called and _machine_code(program) == self._original_code:
                    return {"result": SAME_CODE}, True
                return self._run(mutant, program, thorough=thorough)
        except building.CompileError:
            return {"result": UNBUILT}, False  # An interrupt ends a compiler too.

    def judge(self, mutant: Mutant, *, thorough: bool) -> Json:
        """With `thorough`, only a kill ends it early. The outcome is kept for the next run."""
        text = mutant.applied_to(self.subject.texts[mutant.file]).encode(errors="surrogateescape")
        key: cache.Key = [self._key, mutant.file, text]
        kept = cache.path_for(key, ".json")
        outcome: Json = json.loads(kept.read_text()) if cache.has(kept) else {}
        was_thorough = outcome.pop("thorough", False)
        may_change = outcome.get("result") in (NOTED, INCOMPLETE) and thorough and not was_thorough
        if not outcome or may_change:
            outcome, repeats = self._try(mutant, text, thorough=thorough)
            if repeats:
                with cache.workshop() as scratch:
                    (scratch / kept.name).write_text(json.dumps(outcome | {"thorough": thorough}))
                    (scratch / kept.name).replace(kept)
        if outcome["result"] == KILLED:
            self._kills.update((at, outcome["scenario"]) for at in (mutant.function, mutant.file))
        return outcome
