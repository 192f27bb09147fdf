# SPDX-License-Identifier: GPL-2.0-only
"""A counterexample as people read it: one column for each CPU, with names and source lines."""

import itertools
import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum
from pathlib import PurePath

from schedlab import tables
from schedlab.documents import Json
from schedlab.linux.adapters import ADAPTERS, PROJECT_LINK

from .explorer import Result
from .frames import caller, frames_of, owners

# The calls of sim/check/layer/call.h.
Call = IntEnum(
    "Call",
    "PLAIN_READ PLAIN_WRITE LOAD STORE XCHG ADD OR AND CMPXCHG FENCE SPIN_LOCK MUTEX_LOCK UNLOCK "
    "IRQS PREEMPT WHICH_CPU RAISE_IRQ RELAX BEGIN END CHOOSE ALLOC FREE LOCK_INIT SWITCH "
    "HARDWARE VIOLATION AVOID CUT TRYLOCK",
    start=0,
)
_FENCES = {2: "smp_rmb()", 3: "smp_wmb()", 5: "smp_mb()"}
_ACCESSES = tuple(call for call in Call if call <= Call.CMPXCHG)
_LOCKS = (Call.SPIN_LOCK, Call.MUTEX_LOCK, Call.TRYLOCK)
_ALWAYS_SHOWN = (Call.SWITCH, Call.RAISE_IRQ, Call.RELAX, Call.FREE, Call.CHOOSE, Call.HARDWARE)

# The flags of fields whose numbers would say nothing.
_FLAGS = {r"cid.*\.(cid|mode)$": {1 << 31: "UNSET", 1 << 30: "ONCPU", 1 << 29: "TRANSIT"}}
_KTIME_MAX = 2**63 - 1
_LISTS = ("src/env/linux/list.h", "include/linux/list.h")
_WORD = 8
# What gcc and clang fill a variable with before its first store.
_FILLS = (0xFE, 0xAA)
_BACKGROUND = (
    "src/env/",
    "src/model/mmu/",
    "src/model/common/timer/clock_hw.",
    "sim/check/",
    PROJECT_LINK,
)


@dataclass(frozen=True)
class Row:
    cpu: int | None  # None for a line across all columns
    text: str
    source: str = ""
    detail: bool = False  # shown only on request


def is_ours(line: str) -> bool:
    """As opposed to Linux's."""
    return line.startswith(("src/", "sim/", PROJECT_LINK))


def _shared_words(entries: list[Json]) -> set[int]:
    """Those that one context writes or locks and another uses, in this story."""
    uses = [each for each in entries if each.get("call") in (*_ACCESSES, *_LOCKS)]
    users: dict[int, set[str]] = {}
    for each in uses:
        users.setdefault(each["a"] // _WORD, set()).add(each["context"])
    writes = (e for e in uses if "stored" in e or e["call"] in (Call.PLAIN_WRITE, *_LOCKS))
    return {word for word in (each["a"] // _WORD for each in writes) if len(users[word]) > 1}


def _is_repeated(row: Row, rows: list[Row]) -> bool:
    shown = (each for each in reversed(rows) if not each.detail)
    return row in itertools.takewhile(lambda each: each.source == row.source, shown)


class _Writer:
    def __init__(self, result: Result) -> None:
        # pyelftools takes a while to load, which a check that passes need not wait for.
        from .symbols import Symbols

        self.story: Json = result.raw["story"]
        self.subsystem = result.search.scenario.subsystem
        self.ends_at_read = result.invariant == "UNINITIALISED"
        self.is_weak = result.search.memory == "weak"
        self.has_races = not result.search.scenario.serial
        self.symbols = Symbols(result.search.scenario.program, self.story, result.search.cpus)
        stopped = [each["stopped_at"] for each in self.story["contexts"] if "stopped_at" in each]
        calls = [each for each in self.story["entries"] if "pc" in each] + stopped
        self.frames = frames_of(result.search.scenario.program, (each["pc"] for each in calls))
        self.changed: Collection[str] = self.story.get("changed", ())
        self.shared = _shared_words(self.story["entries"])

    def source(self, call: Json) -> str:
        frames = self.frames[call["pc"]]
        inner = frames[: frames.index(caller(frames)) + 1]
        return next((each for each in inner if each.line in self.changed), inner[-1]).line

    def place(self, address: int, *, to_leaf: bool = True) -> str:
        return self.symbols.name(address, to_leaf=to_leaf) or f"{address:#x}"

    def value(self, place: str, size: int, value: int) -> str:
        if size == 8 and (target := self.symbols.name(value, to_leaf=False)):
            return f"&{target}"
        if size == 8 and (function := self.symbols.function_at(value)):
            return function
        for pattern, flags in _FLAGS.items():
            names = [name for bit, name in flags.items() if value & bit]
            if re.search(pattern, place) and names:
                number = value & ~sum(flags)
                numbered = number or (place.endswith("cid") and names != ["UNSET"])
                return "|".join(names + ([str(number)] if numbered else []))
        if value == _KTIME_MAX:
            return "KTIME_MAX"
        if re.search(r"mask|pool|allowed$|flags", place):
            return f"{value:#x}"
        return str(value - (1 << 64) if value > _KTIME_MAX else value)

    def access(self, entry: Json) -> str:
        place, size = self.place(entry["a"]), entry["size"]
        if size > 8:
            verb = "read" if entry["call"] == Call.PLAIN_READ else "write"
            return f"{verb} {self.place(entry['a'], to_leaf=False)}"
        found = self.value(place, size, entry["found"])
        stale = "  (stale)" if entry["stale"] else ""
        if "stored" not in entry:
            return f"{place} is {found}" + stale if entry["call"] != Call.PLAIN_WRITE else place
        text = f"{place} = {self.value(place, size, entry['stored'])}"
        return text if entry["call"] in (Call.PLAIN_WRITE, Call.STORE) else f"{text}, was {found}"

    def action(self, entry: Json) -> str | None:
        call, a = entry["call"], entry["a"]
        if call <= Call.CMPXCHG:
            return self.access(entry)
        if call == Call.HARDWARE:
            return str(entry["what"]).format(entry["b"])
        if call == Call.TRYLOCK and not entry["found"]:
            return f"try {self.place(a)}: it is held"
        if call in _LOCKS:
            return f"lock {self.place(a)}"
        return {
            Call.FENCE: _FENCES.get(entry["order"]),
            Call.UNLOCK: f"unlock {self.place(a)}",
            Call.IRQS: "interrupts off" if a else "interrupts on",
            Call.RAISE_IRQ: f"interrupt CPU{a}",
            Call.RELAX: "cpu_relax()",
            Call.CHOOSE: f"choice {entry['found']} of {a}",
            Call.FREE: f"free {self.place(a, to_leaf=False)}" if not entry["b"] else None,
            Call.SWITCH: f"now runs {self.place(a, to_leaf=False)}",
        }.get(call)

    def is_scratch(self, entry: Json) -> bool:
        """The compiler's fill of a new variable, or a variable that no other context sees."""
        if entry["call"] > Call.CMPXCHG or not any(
            each["stack"] <= entry["a"] < each["stack_end"] for each in self.story["contexts"]
        ):
            return False
        fills = [int.from_bytes(bytes([fill]) * entry["size"]) for fill in _FILLS]
        return entry["a"] // _WORD not in self.shared or entry.get("stored") in fills

    def is_aside(self, entry: Json, source: str) -> bool:
        """Linux's code that is not the subsystem's, such as the scheduler's own accounting."""
        frames = self.frames[entry["pc"]]
        return not is_ours(source) and not any(self.subsystem in owners(each) for each in frames)

    def matters(self, entry: Json, source: str) -> bool:
        if entry["call"] in _ALWAYS_SHOWN or entry["stale"]:
            return True
        if self.is_scratch(entry):
            return False
        if source in self.changed:
            return True
        if source.startswith(_BACKGROUND) or entry["call"] == Call.IRQS:
            return False
        if self.is_aside(entry, source):
            if entry["call"] == Call.FENCE:
                return self.is_weak
            is_shared = entry["call"] != Call.UNLOCK and entry["a"] // _WORD in self.shared
            return self.has_races and entry["visible"] and is_shared
        if entry["visible"]:
            return True
        inner = (each.line for each in self.frames[entry["pc"]])
        bookkeeping = entry["unpublished"] or any(line.startswith(_LISTS) for line in inner)
        return entry.get("stored", entry["found"]) != entry["found"] and not bookkeeping

    def rows(self) -> list[Row]:
        rows = []
        running: dict[int, str] = {}
        shown_locks = set()
        entries = self.story["entries"]

        def show(entry: Json, text: str, source: str) -> None:
            cpu, context = entry["cpu"], entry["context"]
            if context and running.get(cpu) != context:
                rows.append(Row(cpu, f"{context} goes on"))
                running[cpu] = context
            rows.append(Row(cpu, f"  {text}", source.removeprefix(f"{PROJECT_LINK}/")))

        for entry in entries:
            cpu, context = entry["cpu"], entry["context"]
            if entry.get("loop"):
                rows.append(Row(None, "from here on, for ever:"))
            elif "op" in entry:
                running[cpu] = context or running.get(cpu, "")
                actor = f"{context}: " if context and not context.startswith("CPU") else ""
                argument = f" ({entry['arg']})" if "arg" in entry else ""
                rows.append(Row(cpu, f"{actor}{entry['op']}{argument}"))
            elif text := self.action(entry):
                source = self.source(entry)
                is_last = entry is entries[-1] and (self.ends_at_read or not self.is_scratch(entry))
                matters = is_last or self.matters(entry, source)
                # In Linux one side of a lock is often in a helper that is not the subsystem's.
                if entry["call"] in _LOCKS and matters:
                    shown_locks.add(entry["a"])
                elif entry["call"] == Call.UNLOCK and not is_ours(source):
                    matters |= entry["a"] in shown_locks
                    shown_locks.discard(entry["a"])
                if matters:
                    show(entry, text, source)
                else:
                    source = source.removeprefix(f"{PROJECT_LINK}/")
                    rows.append(Row(cpu, f"  {text}", source, detail=True))
            for source, text in entry.get("then", []):
                # A line has a probe for each of its operands.
                row = Row(cpu, f"  {tables.printable(text)}", source)
                if not _is_repeated(row, rows):
                    rows.append(row)
        return rows

    def ending(self) -> list[Row]:
        """What each operation that is still in flight holds, and was about to do."""
        rows = []
        for context in self.story["contexts"]:
            parts, source = [], ""
            if context["locks"]:
                parts.append("holds " + ", ".join(map(self.place, context["locks"])))
            if context["preempted"]:
                parts.append("is interrupted or preempted")
            if frame := context.get("stopped_at"):
                source = self.source(frame).removeprefix(f"{PROJECT_LINK}/")
                if frame["call"] == Call.TRYLOCK:
                    parts.append(f"is about to try {self.place(frame['a'])}")
                elif frame["call"] in _LOCKS:
                    parts.append(f"wants {self.place(frame['a'])}")
                elif frame["call"] <= Call.CMPXCHG:
                    parts.append(f"is about to access {self.place(frame['a'])}")
                elif not context["preempted"]:
                    parts.append("spins" if frame["call"] == Call.RELAX else "is under way")
            if parts:
                rows.append(Row(None, f"{context['context']} {' and '.join(parts)}", source))
        return rows


def tell(result: Result) -> list[Row]:
    writer = _Writer(result)
    return writer.rows() + writer.ending()


def _shown_source(source: str) -> str:
    if source.startswith(f"{ADAPTERS}/"):
        return "(model)"
    return PurePath(source).name if is_ours(source) else source


def render(rows: list[Row], nr_cpus: int, *, verbose: bool) -> str:
    shown = [row for row in rows if verbose or not row.detail]
    width = max(10, 72 // max(nr_cpus, 2) - 4)
    lines = ["     " + "".join(f"CPU{cpu}".ljust(width) for cpu in range(nr_cpus)).rstrip()]
    number = 0
    for row in shown:
        source = f"   {_shown_source(row.source)}" if row.source else ""
        if row.cpu is None:
            lines.append(f"     -- {row.text}{source}")
        else:
            number += 1
            lines.append(f"{number:3}  {' ' * width * row.cpu}{row.text}{source}")
    return "\n".join(lines)
