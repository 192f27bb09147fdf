# SPDX-License-Identifier: GPL-2.0-only
"""--perfetto: a counterexample in the Trace Event Format, as `schedlab sim` writes it.

A story has an order but no times, so line N of the printed story takes the Nth microsecond.
"""

import json
import re

from .counterexample import Counterexample
from .explorer import Json

FORMAT_VERSION = 1

# A line that tells a variable's value. A stale read does not.
_VALUE = re.compile(r"  (?P<place>\S+) (?:=|is) (?P<value>[^\s,]+)(?:, was \S+)?")
_CID = re.compile(r".*cid.*\.(?:cid|mode)|.*\.cid_pool")
_DEVICE = re.compile(r"tick_cpu_device\[(\d+)\]\.next_event")
_SWITCH = "  now runs "


class _Timeline:
    """A group of tracks poses as a process, and a track as a thread."""

    def __init__(self) -> None:
        self.events: list[Json] = []
        self._ids: dict[tuple[str, str | None], int] = {}
        self._open: dict[tuple[str, str], Json] = {}

    def _id(self, group: str, track: str | None = None) -> int:
        if (group, track) not in self._ids:
            pid = None if track is None else self._id(group)
            number = self._ids[group, track] = len(self._ids) + 1
            where = {"pid": number} if pid is None else {"pid": pid, "tid": number}
            name = "process_name" if pid is None else "thread_name"
            self.events.append({"ph": "M", "name": name, **where, "args": {"name": track or group}})
        return self._ids[group, track]

    def declare(self, group: str, track: str) -> Json:
        return {"pid": self._id(group), "tid": self._id(group, track)}

    def add(self, group: str, track: str, name: str, step: int, source: str = "") -> Json:
        event = {"ph": "X", **self.declare(group, track), "ts": step, "dur": 1, "name": name}
        self.events.append(event)
        if source:
            event["args"] = {"source": source}
        return event

    def hold(self, group: str, track: str, name: str, step: int) -> None:
        """The track shows `name` until it is given another."""
        last = self._open.get((group, track))
        if last and last["name"] == name:
            return
        if last:
            last["dur"] = step - last["ts"]
        self._open[group, track] = self.add(group, track, name, step)

    def end(self, step: int) -> None:
        for event in self._open.values():
            event["dur"] = step - event["ts"]


def _follow_state(timeline: _Timeline, cpu: int, text: str, step: int) -> None:
    if text.startswith(_SWITCH):
        timeline.hold("CPUs", f"CPU {cpu} runs", text.removeprefix(_SWITCH), step)
    elif told := _VALUE.fullmatch(text):
        if _CID.fullmatch(told["place"]):
            timeline.hold("CIDs", told["place"], told["value"], step)
        elif device := _DEVICE.fullmatch(told["place"]):
            timeline.hold("Timer devices", f"CPU {device[1]} armed expiry", told["value"], step)


def _events(found: Counterexample, verbose: bool) -> list[Json]:
    timeline = _Timeline()
    for cpu in range(found.cpus):
        timeline.declare("CPUs", f"CPU {cpu}")
    step = notes = 0
    for row in found.story:
        if row.cpu is None:
            notes += 1
            timeline.add("Verdict", f"note {notes}", row.text, step + 1, row.source)
            continue
        if verbose or not row.detail:
            step += 1
            timeline.add("CPUs", f"CPU {row.cpu}", row.text.strip(), step, row.source)
        _follow_state(timeline, row.cpu, row.text, step)
    timeline.add("Verdict", found.scenario, f"{found.invariant}: {found.detail}", step + 1)
    timeline.end(step + 2)
    return timeline.events


def timeline(found: Counterexample, verbose: bool) -> str:
    metadata = {"format_version": FORMAT_VERSION}
    return json.dumps({"traceEvents": _events(found, verbose), "metadata": metadata})
