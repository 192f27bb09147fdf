# SPDX-License-Identifier: GPL-2.0-only
"""The change that a verdict must cover: --patch, and the checkout's uncommitted edits."""

import difflib
import functools
import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import astuple, replace

from schedlab import files, git, programs, ui
from schedlab.building import CompileError
from schedlab.errors import BadInput, CommandError
from schedlab.layout import PROJECT

from . import builder, explorer
from .builder import Compiler, Program
from .coverage.changes import C_SUFFIXES, Edit
from .coverage.probes import NOT_RUN, Evidence, Probes, Unchecked
from .explorer import Result, Search
from .sources import Tree

# Docs, tests, settings of tools, and lists of components. The checker's own files are tests.
_NOT_CODE = re.compile(
    r"(docs|test|sim/check|src/invariants|src/tree|kernel/guest)/|\.|LICENSE$|.*(\.md|/uses\.txt)$"
)


def text_of(content: files.Content | None) -> str | None:
    return content.data.decode("utf-8-sig", "surrogateescape") if content else None


def _git(*arguments: str) -> bytes:
    programs.require({"git": "git"})
    try:
        return git.read(PROJECT, *arguments)
    except CommandError as error:
        raise BadInput(f"git cannot tell what was edited in {PROJECT}", error.hint) from None


def _uncommitted() -> dict[str, files.Content | None]:
    """Each C file of src/ that differs from the last commit, with what that commit has."""
    if not git.is_repository(PROJECT):
        return {}
    options = ("--porcelain=v2", "-z", "--no-renames", "--untracked-files=all")
    found: dict[str, files.Content | None] = {}
    for entry in os.fsdecode(_git("status", *options, "--", "src")).split("\0"):
        if not entry.endswith(C_SUFFIXES):
            continue
        if entry.startswith("? "):
            if "/." not in entry:  # Editors keep hidden files beside the sources.
                found.setdefault(entry[2:], None)
        else:
            # A file with a conflict has the last commit's version as its second stage.
            fields = entry.split(" ", 10 if entry.startswith("u ") else 8)
            blob = fields[8 if entry.startswith("u ") else 6]
            exists = blob.strip("0")
            found[fields[-1]] = files.Content(_git("cat-file", "blob", blob)) if exists else None
    return found


def own_edits(tree: Tree) -> list[Edit]:
    before = {path: change.before for path, change in tree.changes.items()} | _uncommitted()
    after = {path: change.after for path, change in tree.changes.items()}
    return [
        Edit(path, text_of(old), text_of(after.get(path, files.read(PROJECT / path))))
        for path, old in sorted(before.items())
        if not _NOT_CODE.match(path)
    ]


def _replayed(failed: Result, program: Program) -> Result:
    search = replace(failed.search.with_program(program), mode="replay")
    return explorer.run(search, failed.raw["steps"], failed.raw.get("loop_start"))


class Change:
    """The searches run on a copy of `tree` that has probes in the changed code."""

    def __init__(self, tree: Tree, compiler: Compiler, edits: Sequence[Edit]) -> None:
        self._tree, self._compiler = tree, compiler
        self._edits = edits
        self._has_probes = False
        self.notes: list[str] = []

    @functools.cached_property
    def _probes(self) -> Probes:
        """It takes a second for a file of Linux's size."""
        return Probes(self._edits)

    @property
    def has_code(self) -> bool:
        return any(self._probes.hunks.values())

    @property
    def has_probes(self) -> bool:
        """In what was built."""
        return self._has_probes and bool(self._probes.sites)

    def _programs(self, subsystems: Sequence[str], *, probed: bool) -> list[Program]:
        with (
            self._tree.copied(self._probes.overlay()) if probed else nullcontext(self._tree) as tree
        ):
            return [builder.build_subsystem(tree, name, self._compiler) for name in subsystems]

    def _build(self, subsystems: Sequence[str], *, probed: bool = False) -> list[Program]:
        ui.progress(f"building {', '.join(subsystems)}")
        built = self._programs(subsystems, probed=probed)
        ui.progress("")
        # The changed ones first, so that a failure shows early.
        changed = [edit.path for edit in self._edits]
        return sorted(built, key=lambda program: program.files.isdisjoint(changed))

    def build(self, subsystems: Sequence[str]) -> list[Program]:
        if self.has_code:
            try:
                built = self._build(subsystems, probed=True)
            except CompileError:
                pass  # The next build says whether that is the change's fault, in its words.
            else:
                self._has_probes = True
                return built
        return self._build(subsystems)

    def build_what_it_touches(self) -> list[Program]:
        """Our own subsystems are all searched: they are quick, and share src/env."""
        return self.build(self._tree.subsystems())

    def as_it_is(self, subsystem: str) -> Program:
        """Without probes."""
        return self._build([subsystem])[0]

    def on_base(self, search: Search) -> Search | None:
        """The same search without the change. Only a Linux tree has bugs to look for there."""
        return None

    def without_probes(self, failed: Result) -> Result:
        """The same failure in the code as it is, which is what --replay will run."""
        if not self._has_probes:
            return failed
        program = self.as_it_is(failed.search.scenario.subsystem)
        search = failed.search.with_program(program)
        again = _replayed(failed, program)
        if not again.has_story:
            # A probe can keep two accesses apart that the compiler otherwise merges.
            again = explorer.run(search)
        if not again.has_story:
            return failed
        return replace(again, search=search, raw=failed.raw | again.raw)

    def _probes_in_story(self, failed: Result) -> dict[int, list[int]]:
        """Those that run after each entry of its story, when its steps are taken with probes."""
        try:
            [program] = self._build([failed.search.scenario.subsystem], probed=True)
        except CompileError:
            return {}
        probed = _replayed(failed, program)
        if not probed.has_story:
            return {}
        story = probed.raw["story"]
        theirs, ours = (
            [(entry["cpu"], entry["context"], entry.get("call")) for entry in each["entries"]]
            for each in (story, failed.raw["story"])
        )
        # A probe can keep an access that is otherwise merged, so the entries are matched up.
        blocks = difflib.SequenceMatcher(None, theirs, ours, autojunk=False).get_opcodes()
        place = {
            index: first + index - start if tag == "equal" else max(first - 1, 0)
            for tag, start, end, first, _ in blocks
            for index in range(start, end)
        }
        after: dict[int, list[int]] = {}
        for index, number in story["probes"]:
            after.setdefault(place[index], []).append(number)
        return after

    def with_changed_lines(self, failed: Result) -> Result:
        """Its story learns which lines are new, and where each of them ran."""
        if not self.has_code:
            return failed
        sites = {number: (path, need) for (path, _), (number, need) in self._probes.sites.items()}
        edits = {edit.path: edit for edit in self._probes.edits}
        entries = [dict(entry) for entry in failed.raw["story"]["entries"]]
        for index, numbers in self._probes_in_story(failed).items():
            lines = sorted({(sites[number][0], sites[number][1].line) for number in numbers})
            entries[index]["then"] = [(f"{p}:{n}", edits[p].quote(n)) for p, n in lines]
        changed = {f"{edit.path}:{line}" for edit in edits.values() for line in edit.new_lines}
        story = failed.raw["story"] | {"entries": entries, "changed": changed}
        return replace(failed, raw=failed.raw | {"story": story})

    def _read(self, name: str) -> files.Content | None:
        return files.read(self._tree.root / name)

    def digest(self, built: Iterable[Program]) -> str:
        """Of the change and all that was compiled, alike on every machine."""
        digest = hashlib.sha256(ascii([astuple(each) for each in self._edits]).encode())
        for name in sorted({name for each in built for name in each.files if name[0] != "/"}):
            content = self._read(name)
            digest.update(
                os.fsencode(name) + hashlib.sha256(content.data if content else b"").digest()
            )
        return digest.hexdigest()

    def _evidence(self, searches: Sequence[Search], results: Sequence[Result]) -> Evidence:
        """A random phase promises nothing, so what only it ran is not checked."""
        searched = {search.scenario.program for search in searches}
        return Evidence(
            files={name for program in searched for name in program.files},
            placed={n for each in searched if self._has_probes for n in explorer.probes(each)},
            ran={n for r in results if not r.search.is_phase for n in r.raw.get("probes", [])},
            has_probes=self._has_probes,
        )

    def not_run(
        self, searches: Sequence[Search], results: Sequence[Result]
    ) -> dict[int, Unchecked]:
        return self._probes.not_run(self._evidence(searches, results))

    def unchecked(self, searches: Sequence[Search], results: Sequence[Result]) -> list[Unchecked]:
        found = self._probes.unchecked(self._evidence(searches, results))
        if any(result.invariant not in (None, explorer.COVERAGE) for result in results):
            # A failure ends a search before it has reached all that it can.
            return [each for each in found if each.reason != NOT_RUN]
        return found
