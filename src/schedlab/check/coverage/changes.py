# SPDX-License-Identifier: GPL-2.0-only
"""What a change asks of a check: which branches must be compiled, and which places must run.

C files are compared as outlines, not as lines. So layout does not count, and a new statement is
never mistaken for an old one that reads the same under another condition.
"""

import difflib
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from schedlab.c_tokens import WHOLE_FILE, Branch, Token, UnreadableError, tokenize

from .outline import Node, Site, outline

C_SUFFIXES = (".c", ".h", ".inc")
_HASH_COMMENTS = (".py", ".sh", ".cmake", ".txt", ".toml", ".yml", "")
_SAME_FILE_RATIO = 0.5


@dataclass(frozen=True)
class Edit:
    path: str
    old: str | None  # None if the file is new
    new: str | None  # None if it is deleted

    @cached_property
    def lines(self) -> list[str]:
        return (self.new or "").split("\n")

    @cached_property
    def new_lines(self) -> dict[int, bool]:
        """The number of each line that the old text lacks, and whether it replaces any."""
        old = (self.old or "").split("\n")
        return {
            index + 1: tag == "replace"
            for tag, _, _, start, end in difflib.SequenceMatcher(
                None, old, self.lines
            ).get_opcodes()
            for index in range(start, end)
            if tag != "equal"
        }

    def quote(self, line: int) -> str:
        """A line at which a hunk has a site, as a story shows it."""
        text = " ".join(self.lines[line - 1].split())
        return f"+ {text}" if line in self.new_lines else f"- (a change just before) {text}"


@dataclass(frozen=True)
class Need:
    line: int
    branch: Branch = WHOLE_FILE
    site: Site | None = None  # None if it is enough that the branch is compiled
    if_compiled: bool = False  # it is met, too, if the branch is not


Hunk = list[Need]


def _pairs(
    old: list[Node], new: list[Node], keys: Sequence[Callable[[Node], str]]
) -> Iterator[tuple[Node, Node]]:
    """Old nodes with what became of them: by the first key, and those left over by the next."""
    if not keys:
        for kind in {node.kind for node in new}:
            sides = [[node for node in side if node.kind == kind] for side in (old, new)]
            if len(sides[0]) == len(sides[1]):
                yield from zip(*sides, strict=True)
        return
    texts = [[keys[0](node) for node in side] for side in (old, new)]
    for tag, *at in difflib.SequenceMatcher(None, texts[0], texts[1], autojunk=False).get_opcodes():
        was, now = old[at[0] : at[1]], new[at[2] : at[3]]
        yield from zip(was, now, strict=True) if tag == "equal" else _pairs(was, now, keys[1:])


def _need(node: Node) -> Need:
    return Need(node.tokens[0].line, node.tokens[0].branch, node.site)


def _rewritten(old: Node, new: Node) -> Hunk:
    """The node itself, and those of its parts that it did not have."""
    had, has = (Counter(part.text for part in node.parts) for node in (old, new))
    parts = [_need(part) for part in new.parts if has[part.text] > had[part.text]]
    differing = (b for a, b in zip(old.tokens, new.tokens, strict=False) if a.text != b.text)
    line = next(differing, new.tokens[-1]).line
    site = new.gap if new.site is None and old.site is not None else new.site
    return [Need(line, new.tokens[0].branch, site), *parts]


def _removed(gone: list[Node], follower: Node, around: Site | None) -> Hunk:
    """The place where the code was must run. Nothing falls into the place of a label."""
    token = follower.tokens[0]
    site = around if gone[0].kind == "label" else follower.gap
    was_code = any(each.site is not None for node in gone for each in node.walk())
    return [Need(token.line, token.before, site if was_code else None)]


def _compare(old: list[Node], new: list[Node], around: Site | None) -> Iterator[Hunk]:
    keys = (lambda node: node.whole_text, lambda node: node.kind + node.text)
    pairs = [*_pairs(old[:-1], new[:-1], keys), (old[-1], new[-1])]
    origin = {id(now): was for was, now in pairs}
    kept = {id(was) for was, _ in pairs}
    gone_before = {}
    gone: list[Node] = []
    for node in old:
        if id(node) in kept:
            gone_before[id(node)], gone = gone, []
        else:
            gone.append(node)

    added: Hunk = []
    for node in new:
        was = origin.get(id(node))
        if was is None:
            added += [_need(each) for each in node.walk() if each.kind != "end"]
            continue
        if gone_before[id(was)] and not any(need.site for need in added):
            added += _removed(gone_before[id(was)], node, around)
        if was.text != node.text:
            added += _rewritten(was, node)
        elif not set(was.tokens[0].branch.conditions) <= set(node.tokens[0].branch.conditions):
            # It has lost a condition, and may be compiled for the first time.
            added.append(replace(_need(node), if_compiled=True))
        if added:
            yield added
            added = []
        if node.body:
            yield from _compare(was.body, node.body, node.site or around)


def _changed_lines(old: dict[int, str], new: dict[int, str]) -> list[Hunk]:
    """Of a file that takes no probes."""
    numbers = list(new) or [1]
    blocks = difflib.SequenceMatcher(None, [*old.values()], [*new.values()]).get_opcodes()
    starts = (min(start, len(numbers) - 1) for tag, _, _, start, _ in blocks if tag != "equal")
    return [[Need(numbers[start], site=())] for start in starts]


def _c_lines(tokens: list[Token]) -> dict[int, str]:
    lines = itertools.groupby(tokens, key=lambda token: token.line)
    return {number: " ".join(token.text for token in line) for number, line in lines}


def _other_lines(text: str, suffix: str) -> dict[int, str]:
    comment = "#" if suffix in _HASH_COMMENTS else "\0"
    lines = enumerate(text.split("\n"), 1)
    return {n: line.rstrip() for n, line in lines if line.strip()[:1] not in ("", comment)}


def hunks(edit: Edit) -> list[Hunk]:
    """Their lines and sites are in the new text."""
    old, new, suffix = edit.old or "", edit.new or "", PurePosixPath(edit.path).suffix
    if suffix not in C_SUFFIXES:
        return _changed_lines(_other_lines(old, suffix), _other_lines(new, suffix))
    was, now = tokenize(old), tokenize(new)
    if [token.text for token in was] == [token.text for token in now]:
        return []
    try:
        return list(_compare(outline(was), outline(now), None))
    except UnreadableError:
        return _changed_lines(_c_lines(was), _c_lines(now))


def follow_renames(edits: Sequence[Edit]) -> list[Edit]:
    """A new file that is mostly a deleted one becomes an edit of that file's text."""
    deleted = {edit.path: edit.old for edit in edits if edit.new is None and edit.old}
    followed = []
    for edit in edits:
        if edit.old is None and edit.new and deleted:
            lines = edit.new.splitlines()
            ratio, path = max(
                (difflib.SequenceMatcher(None, text.splitlines(), lines).quick_ratio(), path)
                for path, text in deleted.items()
            )
            if ratio > _SAME_FILE_RATIO:
                followed.append(Edit(edit.path, deleted.pop(path), edit.new))
                continue
        followed.append(edit)
    return [edit for edit in followed if edit.new is not None or edit.path in deleted]
