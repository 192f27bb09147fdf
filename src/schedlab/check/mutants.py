# SPDX-License-Identifier: GPL-2.0-only
"""Small mechanical changes to the algorithms. Each keeps the file's line numbers."""

import bisect
import functools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

# Kernel style makes a function's body easy to find: its braces are in the first column.
_FUNCTION = re.compile(r"^(?:\w[^;{}()]*?[ *])?(\w+)\([^;{}]*\)\n(\{\n.*?^\})", re.M | re.S)
_NOT_CODE = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"', re.S)
_ASSERTION = re.compile(r"\b(?:WARN_ON\w*|lockdep_assert\w*|trace_\w+|\w*debug_\w+)\(")

_BARRIER = re.compile(r"\b(?:smp_[rw]?mb\w*|\w+_seqcount_barrier)\(")
_ORDERED = re.compile(r"\b(smp_store_release|smp_load_acquire)\(")
_UNORDERED = {"smp_store_release": "WRITE_ONCE(*", "smp_load_acquire": "READ_ONCE(*"}
_STORE_CALL = r"WRITE_ONCE|_*this_cpu_write|_*(?:set|clear)_bit|_*cpumask_(?:set|clear)_cpu"
_SHARED_TARGET = r"\*?\w+(?:\([^()]*\))?(?:(?:->|\.)\w+|\[[^\]]*\])+|\*\w+"
_STORE = re.compile(
    rf"^\t+((?:(?:{_STORE_CALL})\(|(?:{_SHARED_TARGET})(?:\s[-+|&]?=\s|\+\+|--))[^;]*);", re.M
)
_COMPARISON = re.compile(r"(?<=\s)(==|!=|<=|>=|<|>)(?=\s)")
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_EARLY_EXIT = re.compile(r"\s*(?:return|continue|break|goto)\b")

# What is left of a call without its lock. Interrupts stay as they were.
_LOCKS = {
    r"(?:mutex|raw_spin(?:_rq)?)_(?:un)?lock\(([^;]*)\);": ";",
    r"raw_spin(?:_rq)?_lock_irq\(([^;]*)\);": "local_irq_disable();",
    r"raw_spin(?:_rq)?_unlock_irq\(([^;]*)\);": "local_irq_enable();",
    r"raw_spin_trylock\(([^()]*)\)": "true",
    r"raw_spin_trylock_irq\(([^()]*)\)": "({ local_irq_disable(); true; })",
    r"raw_spin_lock_irqsave\(([^;]*), (\w+)\);": r"local_irq_save(\2);",
    r"raw_spin_unlock_irqrestore\(([^;]*), (\w+)\);": r"local_irq_restore(\2);",
    r"(preempt)_(?:dis|en)able\(\);": ";",
    r"(local_irq)_(?:disable|enable)\(\);": ";",
}
_GUARD = re.compile(
    r"\b(?P<scoped>scoped_)?guard ?\((?:mutex|\w*lock)(?:_(?P<irqs>irq|irqsave))?(?:,|\)\()"
)


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    function: str
    kind: str
    code: str  # what is changed, with its number if the function has it more than once
    edits: tuple[Edit, ...]

    @property
    def key(self) -> str:
        """It stays the same when the lines around it change."""
        return f"{self.function}: {self.kind}: {self.code}"

    def applied_to(self, source: str) -> str:
        for edit in sorted(self.edits, key=lambda each: -each.start):
            lost_lines = source.count("\n", edit.start, edit.end) - edit.text.count("\n")
            source = source[: edit.start] + edit.text + "\n" * lost_lines + source[edit.end :]
        return source


_Found = Iterator[tuple[str, list[Edit]]]


def _closing(code: str, opening: int) -> int:
    depth = 0
    for at in range(opening, len(code)):
        depth += {"(": 1, ")": -1}.get(code[at], 0)
        if not depth:
            return at
    return len(code) - 1


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


@functools.cache
def _only_code(source: str) -> str:
    """Comments, strings and assertions become blanks. Breaking an assertion would prove nothing."""
    source = _NOT_CODE.sub(lambda found: _blank(found[0]), source)
    for found in _ASSERTION.finditer(source):
        start, end = found.end(), _closing(source, found.end() - 1)
        source = source[:start] + _blank(source[start:end]) + source[end:]
    return source


@functools.cache
def _functions(source: str) -> list[re.Match[str]]:
    return list(_FUNCTION.finditer(_only_code(source)))


def _barriers(code: str, start: int, end: int) -> _Found:
    for found in _BARRIER.finditer(code, start, end):
        stop = _closing(code, found.end() - 1) + 1
        yield code[found.start() : stop], [Edit(found.start(), stop, "")]
    for found in _ORDERED.finditer(code, start, end):
        stop = _closing(code, found.end() - 1) + 1
        yield code[found.start() : stop], [Edit(found.start(), found.end(), _UNORDERED[found[1]])]


def _locks(code: str, start: int, end: int) -> _Found:
    by_lock: dict[str, list[Edit]] = {}
    for pattern, remains in _LOCKS.items():
        for found in re.compile(rf"\b{pattern}").finditer(code, start, end):
            edit = Edit(found.start(), found.end(), found.expand(remains))
            by_lock.setdefault(found[1], []).append(edit)
    # A lone call has its partner in another function.
    yield from ((lock, edits) for lock, edits in by_lock.items() if len(edits) > 1)
    for found in _GUARD.finditer(code, start, end):
        stop = _closing(code, code.rindex("(", found.start(), found.end())) + 1
        irqs = found["irqs"]
        remains = (
            (f"scoped_guard({irqs})" if found["scoped"] else f"guard({irqs})()") if irqs else ""
        )
        yield code[found.start() : stop], [Edit(found.start(), stop, remains)]


def _guards(code: str, start: int, end: int) -> _Found:
    """An early exit is never taken. Anything else that is conditional always happens."""
    for found in re.compile(r"\bif \(").finditer(code, start, end):
        close = _closing(code, found.end() - 1)
        if code.startswith("WARN_ON", found.end()):
            continue
        outcome = 0 if _EARLY_EXIT.match(code, close + 1) else 1
        edits = [Edit(found.end(), found.end(), "("), Edit(close, close, f"), {outcome}")]
        yield code[found.end() : close], edits


def _stores(code: str, start: int, end: int) -> _Found:
    for found in _STORE.finditer(code, start, end):
        yield found[1], [Edit(found.start(1), found.end(1), "")]


def _comparisons(code: str, start: int, end: int) -> _Found:
    for found in _COMPARISON.finditer(code, start, end):
        left, right = code[start : found.start()].split()[-1], code[found.end() : end].split()[0]
        shown = f"{left.lstrip('(')} {found[1]} {right.rstrip(');')}"
        yield shown, [Edit(found.start(), found.end(), _OPPOSITE[found[1]])]


KINDS: dict[str, Callable[[str, int, int], _Found]] = {
    "barrier": _barriers,
    "lock": _locks,
    "guard": _guards,
    "store": _stores,
    "comparison": _comparisons,
}


def mutants_of(file: str, source: str) -> list[Mutant]:
    code = _only_code(source)
    mutants = []
    for function in _functions(source):
        for kind, find in KINDS.items():
            seen: Counter[str] = Counter()
            for text, edits in find(code, *function.span(2)):
                shown = " ".join(text.split())
                seen[shown] += 1
                shown += f" #{seen[shown]}" if seen[shown] > 1 else ""
                line = source.count("\n", 0, min(edit.start for edit in edits)) + 1
                mutants.append(Mutant(file, line, function[1], kind, shown, tuple(edits)))
    return sorted(mutants, key=lambda mutant: mutant.line)


@functools.cache
def _line_starts(source: str) -> list[int]:
    return [0, *(found.end() for found in re.finditer("\n", source))]


def function_at(source: str, line: int) -> str:
    functions = _functions(source)
    index = bisect.bisect_left(functions, _line_starts(source)[line - 1], key=re.Match.end)
    return functions[index][1] if index < len(functions) else ""


def statement_lines(source: str, edit: Edit) -> range:
    """From the first line of the statement to that of the edit. Empty if that is in doubt."""
    code, starts = _only_code(source), _line_starts(source)
    last = bisect.bisect_right(starts, edit.start)
    body = code.rindex("\n{\n", 0, edit.start)
    for first in range(last, 0, -1):
        before = code[body : starts[first - 1]].rstrip()
        if before.count("(") == before.count(")") and before.endswith((*";{})", "else")):
            break
    while not code[starts[first - 1] : starts[first]].strip():
        first += 1
    # What follows a brace, as in `} else if`, or a label, can run without what begins the line.
    is_plain = not re.match(r"\s*(\}|(case|default|else|while)\b)", code[starts[first - 1] :])
    return range(first, last + 1) if is_plain else range(0)


def without_functions(source: str, is_left_out: Callable[[str], bool]) -> str:
    """They keep their heads, which may have directives among them."""
    for function in reversed(_functions(source)):
        if is_left_out(function[1]):
            source = f"{source[: function.start(2)]}{{\n}}{source[function.end(2) :]}"
    return source
