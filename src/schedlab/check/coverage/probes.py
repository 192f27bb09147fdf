# SPDX-License-Identifier: GPL-2.0-only
"""Puts probes into a copy of the changed files, and names what was not compiled or did not run.

A site gets a CHECK_PROBE(). A branch of an #if includes an empty file of its own, so the
compiler's list of what it read tells whether the branch was compiled. Line numbers are kept.
"""

import itertools
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from schedlab.c_tokens import Branch, tokenize
from schedlab.files import Content

from . import changes
from .changes import Edit, Need
from .outline import Insertion, Site

NO_FILE = "no search compiles this file"
NO_BRANCH = "this branch of an #if is not compiled"
DROPPED = "the compiler drops it: nothing calls it, or its condition is never true"
NOT_RUN = "no search ran it"
NO_PROBE = "it cannot take a probe, so whether it ran is unknown"


@dataclass(frozen=True, order=True)
class Unchecked:
    file: str
    line: int
    reason: str


@dataclass(frozen=True)
class Evidence:
    """What the programs that were searched had in them, and which probes the searches ran."""

    files: Collection[str]
    placed: Collection[int]
    ran: Collection[int]
    has_probes: bool = True


def _marker(path: str, branch: Branch) -> str:
    """It is hidden, so that a build cache does not take it for a new header."""
    folder, name = posixpath.split(path)
    return posixpath.join(folder, f".{name}.{branch.start}") if branch.start else path


class Probes:
    def __init__(self, edits: Sequence[Edit]) -> None:
        self.edits = changes.follow_renames(edits)
        self.hunks = {edit.path: changes.hunks(edit) for edit in self.edits}
        # Each site's number, and the first need that has it.
        self.sites: dict[tuple[str, Site], tuple[int, Need]] = {}
        for path in self.hunks:
            for need in self._needs(path):
                if need.site:
                    self.sites.setdefault((path, need.site), (len(self.sites), need))

    def _needs(self, path: str) -> Iterator[Need]:
        return itertools.chain.from_iterable(self.hunks[path])

    def _insertions(self, path: str, text: str, branches: set[Branch]) -> Iterator[Insertion]:
        for site in {need.site for need in self._needs(path) if need.site}:
            probe = f"CHECK_PROBE({self.sites[path, site][0]})"
            for each in site:
                yield Insertion(each.offset, each.rank, each.text.replace("PROBE", probe))
        markers = {each.start: posixpath.basename(_marker(path, each)) for each in branches}
        # A #line in a skipped branch has no effect, so every branch sets the number again.
        for token in tokenize(text):
            if token.is_conditional:
                include = f'\n#include "{markers[token.end]}"' if token.end in markers else ""
                line = token.line + text.count("\n", token.start, token.end) + 1
                yield Insertion(token.end, 0, f"{include}\n#line {line}")

    def overlay(self, more: Mapping[str, Sequence[Insertion]] = {}) -> dict[str, Content | None]:
        """The changed files with their probes, and the files that their branches include."""
        written: dict[str, Content | None] = {}
        for edit in self.edits:
            branches = {need.branch for need in self._needs(edit.path) if need.branch.start}
            has_site = any(need.site for need in self._needs(edit.path))
            if edit.new is None or not (branches or has_site):
                continue
            pieces, done = [], 0
            insertions = self._insertions(edit.path, edit.new, branches)
            for each in sorted([*insertions, *more.get(edit.path, ())]):
                pieces += [edit.new[done : each.offset], each.text]
                done = each.offset
            text = "".join([*pieces, edit.new[done:]])
            written[edit.path] = Content(text.encode(errors="surrogateescape"))
            written |= {_marker(edit.path, branch): Content(b"") for branch in branches}
        return written

    def is_compiled(self, path: str, need: Need, files: Collection[str]) -> bool:
        return _marker(path, need.branch) in files

    def _reason(self, path: str, need: Need, evidence: Evidence) -> str | None:
        """Why the need is not met."""
        if path not in evidence.files:
            return NO_FILE
        if need.site == () or (not evidence.has_probes and (need.site or need.branch.start)):
            return NO_PROBE
        if not self.is_compiled(path, need, evidence.files):
            return None if need.if_compiled else NO_BRANCH
        if need.site is None:
            return None
        number, _ = self.sites[path, need.site]
        if number in evidence.ran:
            return None
        return NOT_RUN if number in evidence.placed else DROPPED

    def not_run(self, evidence: Evidence) -> dict[int, Unchecked]:
        """Each by its place among all needs. Only neighbours in a hunk have consecutive ones."""
        hunks = ((path, hunk) for path in self.hunks for hunk in self.hunks[path])
        needs = ((path, need) for path, hunk in hunks for need in (*hunk, None))
        return {
            place: Unchecked(path, need.line, NOT_RUN)
            for place, (path, need) in enumerate(needs)
            if need and self._reason(path, need, evidence) == NOT_RUN
        }

    def unchecked(self, evidence: Evidence) -> list[Unchecked]:
        """One entry for each stretch of a hunk that was missed for one reason."""
        folders = {posixpath.dirname(path) for path in evidence.files}
        found = []
        for edit in self.edits:
            hunks = self.hunks[edit.path]
            if edit.new is None:
                # The place where a deleted file was is its folder.
                if hunks and posixpath.dirname(edit.path) not in folders:
                    found.append(Unchecked(edit.path, 1, NO_FILE))
                continue
            for hunk in hunks:
                missed = [(self._reason(edit.path, need, evidence), need.line) for need in hunk]
                for reason, stretch in itertools.groupby(missed, key=lambda each: each[0]):
                    if reason:
                        found.append(Unchecked(edit.path, next(stretch)[1], reason))
        return sorted(set(found))
