# SPDX-License-Identifier: GPL-2.0-only
"""Tells when the files that an adapter only models call a subsystem elsewhere than it does.

An adapter's callers.txt has these rows:

    calls REGEX             the subsystem's entry points
    marks NAME...           other calls, which show where in a function those are made
    design NAME             what follows is one arrangement that the adapter models
    FILE FUNCTION CALL...   all of both kinds in that function, in order
"""

import re
from collections.abc import Iterator
from pathlib import Path

from schedlab import files
from schedlab.linux.tree import Linux

# By file and function.
Calls = dict[tuple[str, str], list[str]]

_NOT_CODE = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)
# In Linux's style, only a function has both its braces in the first column.
_BODY = re.compile(r"^\{$.*?^\}", re.DOTALL | re.MULTILINE)
_HEAD = re.compile(r"^(?=\w).*?(\w+)\(", re.MULTILINE)


def _functions(source: str) -> Iterator[tuple[str, list[str]]]:
    """Each function's name, and what it calls."""
    code, start = _NOT_CODE.sub(" ", source), 0
    for body in _BODY.finditer(code):
        heads = _HEAD.findall(code, start, body.start())
        start = body.end()
        if heads:
            yield heads[-1], re.findall(r"(\w+)\s*\(", body[0])


def _calls_in(linux: Linux, paths: set[str], entry: str, marks: list[str]) -> Calls:
    found: Calls = {}
    for path in sorted(paths):
        content = linux.read(path)
        for function, calls in _functions(content.data.decode(errors="replace") if content else ""):
            kept = [call for call in calls if call in marks or re.fullmatch(entry, call)]
            if set(kept) - set(marks):
                found.setdefault((path, function), []).extend(kept)
    return found


def _differences(found: Calls, modelled: Calls) -> list[str]:
    def listed(calls: Calls, place: tuple[str, str]) -> str:
        return ", ".join(calls.get(place, ["nothing"]))

    return [
        f"{place[1]}() in {place[0]} calls {listed(found, place)}, and the model of it "
        f"{listed(modelled, place)}: the verdict is on the model's order"
        for place in sorted({*found, *modelled})
        if found.get(place) != modelled.get(place)
    ]


def notes(linux: Linux, listing: Path) -> list[str]:
    """How the tree differs from the design that it is closest to."""
    entry, marks = "", []
    designs: list[Calls] = []
    for first, *rest in files.rows(listing) if listing.exists() else ():
        if first == "calls":
            [entry] = rest
        elif first == "marks":
            marks += rest
        elif first == "design":
            designs.append({})
        else:
            designs[-1][first, rest[0]] = rest[1:]
    found = _calls_in(linux, {path for design in designs for path, _ in design}, entry, marks)
    return min((_differences(found, design) for design in designs), key=len, default=[])
