# SPDX-License-Identifier: GPL-2.0-only
"""--perfetto: a counterexample in the Trace Event Format, as `schedlab sim` writes it.

A story has an order but no times, so line N of the printed story takes the Nth microsecond.
"""

import io
import itertools
import re

from schedlab.perfetto import Writer

from .counterexample import Counterexample

# A line that tells a variable's value. A stale read does not.
_VALUE = re.compile(r"  (?P<place>\S+) (?:=|is) (?P<value>[^\s,]+)(?:, was \S+)?")
_CID = re.compile(r".*cid.*\.(?:cid|mode)|.*\.cid_pool")
_DEVICE = re.compile(r"tick_cpu_device\[(\d+)\]\.next_event")
_SWITCH = "  now runs "


class _Timeline:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._numbers = itertools.count(1)
        self._groups: dict[str, int] = {}
        self._tracks: dict[tuple[str, str], int] = {}
        self._held: dict[tuple[str, str], tuple[str, int]] = {}  # what, and since which step

    def declare(self, group: str, track: str) -> tuple[int, int]:
        if group not in self._groups:
            self._groups[group] = next(self._numbers)
            self._writer.name_group(self._groups[group], group)
        if (group, track) not in self._tracks:
            self._tracks[group, track] = next(self._numbers)
            self._writer.name_track(self._groups[group], self._tracks[group, track], track)
        return self._groups[group], self._tracks[group, track]

    def add(self, group: str, track: str, name: str, step: int, source: str = "") -> None:
        self._writer.add_slice(*self.declare(group, track), step, 1, name, source)

    def hold(self, group: str, track: str, name: str, step: int) -> None:
        """The track shows `name` until it is given another."""
        self.declare(group, track)
        if self._held.setdefault((group, track), (name, step))[0] != name:
            self._release(group, track, step)
            self._held[group, track] = name, step

    def _release(self, group: str, track: str, step: int) -> None:
        name, since = self._held[group, track]
        self._writer.add_slice(*self.declare(group, track), since, step - since, name)

    def end(self, step: int) -> None:
        for group, track in self._held:
            self._release(group, track, step)
        self._writer.end()


def _follow_state(timeline: _Timeline, cpu: int, text: str, step: int) -> None:
    if text.startswith(_SWITCH):
        timeline.hold("CPUs", f"CPU {cpu} runs", text.removeprefix(_SWITCH), step)
    elif told := _VALUE.fullmatch(text):
        if _CID.fullmatch(told["place"]):
            timeline.hold("CIDs", told["place"], told["value"], step)
        elif device := _DEVICE.fullmatch(told["place"]):
            timeline.hold("Timer devices", f"CPU {device[1]} armed expiry", told["value"], step)


def timeline(found: Counterexample, verbose: bool) -> str:
    stream = io.BytesIO()
    timeline = _Timeline(Writer(stream))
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
    return stream.getvalue().decode()
