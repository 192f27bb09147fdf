# SPDX-License-Identifier: GPL-2.0-only
"""The simulator's predictions beside what real kernels counted."""

import itertools
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from schedlab import layout, programs, tables
from schedlab.errors import CommandError
from schedlab.linux.tree import Linux

from .jobs import OwnProgram, Word
from .recording import Recording

_LOAD = OwnProgram("traced_load")
LOADS: dict[str, tuple[Word, ...]] = {
    "pipes": (OwnProgram("pipe_load"), "groups", "2", "8", "800", "100"),
    **{name: (_LOAD, name) for name in ("pools", "unmap", "timers", "server", "build")},
}
# The model is made without these. docs/validation.md says what they have led to since.
HELD_OUT = ("server", "build")

# The events that tell what the kernel decided. The simulator must do without them.
_ANSWERS = "ce_program rseq_update sched_mm_cid_mode tlb_flush ipi_send_cpu ipi_send_cpumask"
_ANSWER = re.compile(rf"\d: ({_ANSWERS.replace(' ', '|')}|csd_queue_cpu): ".encode())
_TIMER_DEVICE = re.compile(rb" \[(\d+)\] \S+ +[\d.]+: (hrtimer_rearm|local_timer_entry): ")

TOLERANCE = 0.10
CROSSED_TOLERANCE = 0.25
SMALLEST_JUDGED = 100


@dataclass(frozen=True)
class Measure:
    name: str
    subsystem: str  # and key, in the simulator's JSON
    key: str
    exact: bool = False  # to be right within 1, rather than within the tolerance


WRITES = Measure("device writes", "timer", "clockevent_programs")
IN_PLACE = Measure("in place", "timer", "kept_in_place")
MODE_CHANGES = Measure("mode changes", "cid", "mode_changes", exact=True)
HIGHEST_ID = Measure("highest ID", "cid", "highest_id", exact=True)
IPIS = Measure("shootdown IPIs", "tlb", "ipis")
MEASURES = (WRITES, IN_PLACE, MODE_CHANGES, HIGHEST_ID, IPIS)

Counts = dict[Measure, int]


@dataclass(frozen=True)
class Cell:
    measure: Measure
    predicted: int | None  # None if the simulator withheld it
    counted: int
    tolerance: float | None = TOLERANCE  # None if nothing is promised

    @property
    def within(self) -> bool | None:
        """None if the count is too small for a share of it to mean anything."""
        if self.tolerance is None:
            return None
        if self.predicted is None:
            return False if self.measure.exact or self.counted >= SMALLEST_JUDGED else None
        error = abs(self.predicted - self.counted)
        if self.measure.exact:
            return error <= 1
        if max(self.predicted, self.counted) < SMALLEST_JUDGED:
            return None
        return error <= self.tolerance * self.counted

    def __str__(self) -> str:
        predicted = "withheld" if self.predicted is None else f"{self.predicted:,}"
        text = f"{predicted} / {self.counted:,}"
        return f"{text} MISS" if self.within is False else text


@dataclass(frozen=True)
class Row:
    load: str
    trace_from: str  # stock or patched
    kernel: str
    cells: tuple[Cell, ...]

    @property
    def crossed(self) -> bool:
        return self.trace_from != self.kernel


def machines(linux: Linux) -> dict[str, str]:
    """By subsystem, which of the simulator's two machines has that kernel's design."""
    is_new = {
        "cid": not linux.has("kernel/sched/sched.h", "mm_cid_put_lazy"),
        "timer": linux.has("kernel/time/hrtimer.c", "timerqueue_linked"),
        "tlb": not linux.has("arch/x86/mm/tlb.c", "put_flush_tlb_info"),
    }
    return {subsystem: "new" if new else "baseline" for subsystem, new in is_new.items()}


def counted(linux: Linux, recording: Recording) -> Counts:
    """What the kernel says of itself. Only our series show restarts in place and modes."""
    trace, counters = recording.trace, recording.summary["counted"]
    counts = {
        WRITES: len(re.findall(rb"\d: ce_program: ", trace)),
        HIGHEST_ID: max(map(int, re.findall(rb"\d: rseq_update: .* mm_cid=(\d+)", trace))),
        IPIS: counters["shootdown_interrupts"],
    }
    if "nr_in_place" in counters:
        counts[IN_PLACE] = counters["nr_in_place"]
    if linux.has("include/trace/events/sched.h", "sched_mm_cid_mode"):
        counts[MODE_CHANGES] = len(re.findall(rb"\d: sched_mm_cid_mode: .* mode=to_", trace))
    return counts


def without_answers(trace: bytes) -> bytes:
    """Of the device writes, only the last before each interrupt stays, to say how late it was."""
    kept = []
    next_event: dict[bytes, bytes] = {}
    for line in reversed(trace.splitlines(keepends=True)):
        if device := _TIMER_DEVICE.search(line):
            cpu, event = device.groups()
            following = next_event.get(cpu)
            next_event[cpu] = event
            if event == b"hrtimer_rearm" and following != b"local_timer_entry":
                continue
        if not _ANSWER.search(line):
            kept.append(line)
    return b"".join(reversed(kept))


def _predict(recording: Recording) -> dict[str, Any]:
    command: programs.Command = [layout.PROGRAM, "sim", "--json", "--strict", "-"]
    result: dict[str, Any] = json.loads(
        programs.output(command, stdin=without_answers(recording.trace))
    )
    return result


def predicted(prediction: dict[str, Any], linux: Linux, measure: Measure) -> int | None:
    counts = prediction[machines(linux)[measure.subsystem]][measure.subsystem]
    value: int | None = counts[measure.key]
    has_stale_masks = linux.has("arch/x86/mm/tlb.c", "TLB_REMOTE_WRONG_CPU")
    if measure is IPIS and value is not None and has_stale_masks:
        value += counts["stale_mask_ipis"]
    return value


def tolerance(traced: Linux, linux: Linux, measure: Measure, crossed: bool) -> float | None:
    """Between two kernels of one design, a crossed count shows only how far two runs differ."""
    if not crossed:
        return TOLERANCE
    same_design = machines(traced)[measure.subsystem] == machines(linux)[measure.subsystem]
    return None if same_design else CROSSED_TOLERANCE


def compare(load: str, sides: Mapping[str, tuple[Linux, Recording]]) -> list[Row]:
    """Each side from its own trace, and then the second from the first one's."""
    predictions = {}
    for side, (_, recording) in sides.items():
        summary = recording.summary
        if summary["exit_code"] or summary["lost_events"] or summary["missing"]:
            raise CommandError(f"the recording of {load} is not whole", json.dumps(summary))
        predictions[side] = _predict(recording)

    def row(traced: str, side: str) -> Row:
        linux, recording = sides[side]
        truth = counted(linux, recording)
        cells = (
            Cell(
                each,
                predicted(predictions[traced], linux, each),
                truth[each],
                tolerance(sides[traced][0], linux, each, traced != side),
            )
            for each in MEASURES
            if each in truth
        )
        return Row(load, traced, side, tuple(cells))

    return [row(*pair) for pair in (*zip(sides, sides, strict=True), *itertools.pairwise(sides))]


def misses(rows: Sequence[Row]) -> int:
    return sum(cell.within is False for row in rows for cell in row.cells)


def _table(rows: Sequence[Row], markdown: bool) -> list[str]:
    lines = [["load", "kernel", *(each.name for each in MEASURES)]]
    for row in rows:
        cells = {cell.measure: str(cell) for cell in row.cells}
        load = f"{row.load} (held out)" if row.load in HELD_OUT else row.load
        lines.append([load, row.kernel, *(cells.get(each, "") for each in MEASURES)])
    return (tables.markdown if markdown else tables.aligned)(lines, "ll" + "r" * len(MEASURES))


def render(rows: Sequence[Row], markdown: bool) -> str:
    own = _table([row for row in rows if not row.crossed], markdown)
    lines = ["Predicted / counted, each kernel from its own trace:", "", *own]
    if crossed := [row for row in rows if row.crossed]:
        heading = "The patched kernel, from the stock kernel's trace alone:"
        lines += ["", heading, "", *_table(crossed, markdown)]
    return "\n".join(lines)


def as_json(rows: Sequence[Row]) -> list[dict[str, object]]:
    return [
        {
            "load": row.load,
            "held_out": row.load in HELD_OUT,
            "trace_from": row.trace_from,
            "kernel": row.kernel,
            "measure": cell.measure.key,
            "predicted": cell.predicted,
            "counted": cell.counted,
            "within": cell.within,
        }
        for row in rows
        for cell in row.cells
    ]
