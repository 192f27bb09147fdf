# SPDX-License-Identifier: GPL-2.0-only
"""The lines that `schedlab check` prints for its searches, as they end."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence

from schedlab.documents import Json

from . import command, failure
from .explorer import FAIL

LINE_WIDTH = 96
_INDENT = " " * 11


def _family(scenario: str) -> str:
    """A generated name's first two parts, or all of another."""
    return "/".join(scenario.split("/")[:2])


def _print_head(name: str, size: str, runs: Sequence[Json]) -> None:
    first = runs[0]
    count, unit = ("transitions", "steps") if first["mode"] == "random" else ("states", "states")
    verdict = command.paint_verdict(f"{first['verdict']:10}", first["verdict"])
    amount, seconds = (sum(run[key] for run in runs) for key in (count, "seconds"))
    print(f"{verdict} {f'{name:26} {size}':49} {amount:>11,} {unit:6} {seconds:5.1f} s")


def _print_notes(bounds: str, runs: Sequence[Json]) -> None:
    if any(run["history_capped"] for run in runs):
        bounds += "; history capped at 3 stores a location"
    print(f"{_INDENT}{bounds}")
    first = runs[0]
    if first["detail"] and not first["has_story"]:
        print(_INDENT + ": ".join(filter(None, [first["invariant"], first["detail"]])))
    print(end="", flush=True)


def _print_one(run: Json) -> None:
    size = f"{failure.size(run['cpus'], run['tasks'])}, {run['memory']}"
    _print_head(run["scenario"], size, [run])
    _print_notes(run["bounds"], [run])


def _joined(words: Iterable[str], separator: str = ", ") -> str:
    return separator.join(dict.fromkeys(words))


def _print_together(family: str, runs: Sequence[Json]) -> None:
    _print_head(family, f"{len(runs)} searches", runs)
    states, sizes = (sorted(run["scenario"].split("/")[part] for run in runs) for part in (2, -1))
    times = _joined(map(str, sorted(run["any"] for run in runs)), " or ")
    ops = _joined(op for run in runs for op in run["of"])
    which = "" if all(run["of"] == runs[0]["of"] for run in runs) else "each one's share of "
    bounds = f"any {times} of {which}{ops}; " if ops else ""
    bounds += f"from {_joined(states)}; as {_joined(sizes)} (--verbose has all bounds)"
    lines = textwrap.wrap(bounds, LINE_WIDTH - len(_INDENT), break_on_hyphens=False)
    _print_notes(f"\n{_INDENT}".join(lines), runs)


class Listing:
    """Generated searches of a family that end alike share their lines."""

    def __init__(self, planned: Iterable[str], *, verbose: bool) -> None:
        self._left, self._verbose = Counter(map(_family, planned)), verbose
        self._waiting: dict[str, dict[tuple[str, str], list[Json]]] = {}

    def add(self, run: Json) -> None:
        family = _family(run["scenario"])
        self._left[family] -= 1
        is_plain = family == run["scenario"] or run["mode"] == "random"
        if self._verbose or is_plain or run["verdict"] == FAIL:
            _print_one(run)
        else:
            alike = self._waiting.setdefault(family, {})
            alike.setdefault((run["verdict"], run["detail"]), []).append(run)
        if self._left[family] <= 0:
            self._print(family)

    def _print(self, family: str) -> None:
        for runs in self._waiting.pop(family, {}).values():
            if runs[1:]:
                _print_together(family, runs)
            else:
                _print_one(runs[0])

    def end(self) -> None:
        for family in list(self._waiting):
            self._print(family)
