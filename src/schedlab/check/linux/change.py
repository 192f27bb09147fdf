# SPDX-License-Identifier: GPL-2.0-only
"""The change that a verdict on a Linux tree must cover."""

import functools
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from schedlab import files
from schedlab.check import change, explorer
from schedlab.check.builder import Compiler, Program
from schedlab.check.coverage.changes import Edit, Need
from schedlab.check.coverage.probes import NO_FILE, Unchecked
from schedlab.check.explorer import Result, Search
from schedlab.check.sources import Tree
from schedlab.linux.adapters import ADAPTERS
from schedlab.linux.tree import Linux

from . import areas, build

_NOT_CODE = re.compile(r"(Documentation|LICENSES|tools|samples)/|(MAINTAINERS|CREDITS|README)$|\.")

_MACRO = re.compile(r"^[ \t]*#\s*define\s+(\w+)", re.MULTILINE)
# In Linux's style a definition begins in the first column. So does a label.
_HEADING = re.compile(r"(?!\w+:)[A-Za-z_]")

MODELLED = "a model stands in for this file"
OVERLAID = "the checker replaces definitions of this header"
UNUSED_MACRO = "no C file that was compiled names this macro"


def _heading(edit: Edit, need: Need) -> str:
    """The text that names what is changed: a function's head, a macro, or a type and its member."""
    line = edit.lines[need.line - 1] if need.line <= len(edit.lines) else ""
    if need.site is None and (macro := _MACRO.match(line)):
        return macro[1]
    head = next(filter(_HEADING.match, reversed(edit.lines[: need.line])), "")
    return head.partition("(")[0] if "(" in head else f"{head} {line}"


def _adds_declaration(edit: Edit, need: Need) -> bool:
    """Then no code that was there before does anything else."""
    if need.site is not None or edit.new_lines.get(need.line, True):
        return False
    return re.match(r"[^#=]*;", edit.lines[need.line - 1]) is not None


def change_in(tree: Tree, linux: Linux | None, compiler: Compiler) -> change.Change:
    """Without a Linux tree, that of the project's own sources."""
    if linux:
        return LinuxChange(tree, linux, compiler)
    return change.Change(tree, compiler, change.own_edits(tree))


class LinuxChange(change.Change):
    def __init__(self, tree: Tree, linux: Linux, compiler: Compiler) -> None:
        edits = [
            Edit(path, change.text_of(each.before), change.text_of(each.after))
            for path, each in sorted(linux.changes.items())
            if not _NOT_CODE.match(path)
        ]
        super().__init__(tree, compiler, edits)
        self._linux = linux
        self._without_adapter: list[str] = []

    def _programs(self, subsystems: Sequence[str], *, probed: bool) -> list[Program]:
        overlay = self._probes.overlay() if probed else {}
        return [
            build.build(self._tree, self._linux, name, self._compiler, overlay)
            for name in subsystems
        ]

    def build(self, subsystems: Sequence[str]) -> list[Program]:
        adapted = build.subsystems(self._tree)
        self._without_adapter = [name for name in subsystems if name not in adapted]
        return super().build([name for name in subsystems if name in adapted])

    def _read(self, name: str) -> files.Content | None:
        return super()._read(name) if self._tree.holds(name) else self._linux.read(name)

    def _needs(self) -> Iterator[tuple[Edit, Need]]:
        for edit in self._probes.edits:
            yield from ((edit, need) for hunk in self._probes.hunks[edit.path] for need in hunk)

    def build_what_it_touches(self) -> list[Program]:
        everything = self._tree.subsystems()
        owned: set[str] = set()
        shared_files: set[str] = set()
        only_added: set[str] = set()
        for edit, need in self._needs():
            if owners := areas.owners(edit.path, _heading(edit, need)):
                owned |= owners
            elif not areas.is_modelled(edit.path):
                (only_added if _adds_declaration(edit, need) else shared_files).add(edit.path)
        # A new field or prototype goes with the code that uses it.
        if not (owned or shared_files):
            shared_files = only_added
        if not self.has_code:
            return self.build(everything)

        candidates = [name for name in everything if shared_files or name in owned]
        built = {explorer.scenarios(each)[0].subsystem: each for each in self.build(candidates)}
        picked = {
            name: each for name, each in built.items() if name in owned or each.files & shared_files
        }
        if rest := [name for name in everything if name not in (*picked, *self._without_adapter)]:
            self.notes.append(
                f"not searched, as the change is not in their code: {', '.join(rest)}"
            )
        return list(picked.values())

    def _only_compiled(self, compiled: Collection[str]) -> Iterator[Unchecked]:
        """A definition has no probe. These are the ones of which compiling proves nothing."""

        @functools.cache
        def words() -> set[str]:
            names = (name for name in compiled if name.endswith(".c") or name in self._probes.hunks)
            texts = (change.text_of(self._linux.read(name)) or "" for name in names)
            return set(re.findall(r"\w+", _MACRO.sub("", "\n".join(texts))))

        for edit, need in self._needs():
            if need.site is not None or edit.path not in compiled:
                continue
            macro = _MACRO.match(edit.lines[need.line - 1])
            if areas.is_overlaid(edit.path):
                yield Unchecked(edit.path, need.line, OVERLAID)
            elif macro and macro[1] not in words() and not areas.owners(edit.path, macro[1]):
                yield Unchecked(edit.path, need.line, UNUSED_MACRO)

    def unchecked(self, searches: Sequence[Search], results: Sequence[Result]) -> list[Unchecked]:
        found = [
            replace(each, reason=MODELLED)
            if each.reason == NO_FILE
            and (areas.is_modelled(each.file) or areas.is_overlaid(each.file))
            else each
            for each in super().unchecked(searches, results)
        ]
        compiled = {name for search in searches for name in search.scenario.program.files}
        found += self._only_compiled(compiled)
        found.sort(key=lambda each: (each.file, each.line))
        for name in self._without_adapter:
            reason = f"there is no adapter for {name}, so none of its code was searched"
            found.append(Unchecked(f"{ADAPTERS}/{name}", 1, reason))
        return list(dict.fromkeys(found))

    def on_base(self, search: Search) -> Search | None:
        if not self.has_code:
            return None
        subsystem = search.scenario.subsystem
        program = build.build(self._tree, self._linux.base(), subsystem, self._compiler)
        return search.with_program(program)
