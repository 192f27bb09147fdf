# SPDX-License-Identifier: GPL-2.0-only
"""The engine's sketch of a timeline as charts, in the classes of page.css.

A chart is an SVG whose units are columns and rows, stretched over the page. Its labels are
HTML, so that they keep their shape. Each owner's bars are one path, which keeps the page small
and lets the pointer light up all of them at once.
"""

import collections
import math
from collections.abc import Iterator, Sequence

from schedlab.documents import Json
from schedlab.page import Markup, element, join
from schedlab.tables import amount

from .figures import VARIANT_TITLES
from .timeline import task_title

_CHART_PX, _PLOT_PX, _MODE_PX, _LABEL_PX = 200, 170, 10, 15
_MIN_ROW_PX, _MAX_ROW_PX = 5, 18
_COLUMNS_PER_STEP = 4  # in the plot of device writes
_LEGEND_OWNERS = 24
_TASK_COLOURS, _CPU_COLOURS = 10, 6
VARIANT_CLASSES = {"baseline": "old", "before": "without", "new": "new"}


def note(*parts: str) -> Markup:
    return element("p", *parts, class_="note")


def swatch(colour: str) -> Markup:
    return element("i", class_=colour)


def _legend(entries: Sequence[str]) -> Markup:
    return element("p", *(join(element("span", entry), " ") for entry in entries), class_="legend")


def _label(text: str, top_px: int) -> Markup:
    return element("span", text, style=f"top:{top_px}px")


def _duration(ns: float) -> str:
    for unit in "ns", "µs", "ms":
        if ns < 1000:
            return f"{ns:.4g} {unit}"
        ns /= 1000
    return f"{ns:.4g} s"


def _round_up(value: float) -> int:
    """The smallest of 1, 2, 5, 10, 20 and so on that is at least `value`."""
    power = 1
    while 5 * power < value:
        power *= 10
    return next(step * power for step in (1, 2, 5) if step * power >= value)


def _bars(row: str) -> Iterator[tuple[int, int, int, int]]:
    """Owner, column, width and height."""
    numbers = map(int, row.split())
    return zip(numbers, numbers, numbers, numbers, strict=True)


class Charts:
    def __init__(self, sketch: Json) -> None:
        self._sketch = sketch
        self._row_units: int = sketch["full_height"] + 1

    def _owner(self, number: int) -> tuple[str, str]:
        """Its title and its colour."""
        if number > len(self._sketch["owners"]):
            return "other tasks", "other"
        who = self._sketch["owners"][number - 1]
        if who["name"] is None:
            return f"CPU {who['id']}", f"c{who['id'] % _CPU_COLOURS}"
        return task_title(who["id"], who["name"]), f"t{who['id'] % _TASK_COLOURS}"

    def _time_axis(self) -> Markup:
        width = self._sketch["columns"] * self._sketch["column_ns"]
        times = range(0, math.ceil(0.97 * width), _round_up(width / 10))
        ticks = (
            element("span", _duration(time) if time else "0", style=f"left:{time / width:.2%}")
            for time in times
        )
        return element("div", *ticks, class_="axis")

    def _svg(self, title: str, units: int, height_px: int, *shapes: str) -> Markup:
        return element(
            "svg",
            *shapes,
            role="img",
            aria_label=title,
            viewBox=f"0 0 {self._sketch['columns']} {units}",
            preserveAspectRatio="none",
            style=f"height:{height_px}px",
        )

    def _paths(self, chart: Json) -> Iterator[Markup]:
        outlines = collections.defaultdict(list)
        for index, row in enumerate(chart["rows"]):
            floor = (index + 1) * self._row_units
            for owner, column, width, height in _bars(row):
                outlines[owner].append(f"M{column} {floor}h{width}v-{height}h-{width}z")
        for owner in sorted(outlines):
            title, colour = self._owner(owner)
            yield element(
                "path", element("title", title), class_=colour, d="".join(outlines[owner])
            )

    def _marks(self, mode_changes: Sequence[int], units: int) -> Iterator[Markup]:
        for column, count in enumerate(mode_changes):
            if count:
                time = _duration(column * self._sketch["column_ns"])
                title = element("title", f"{amount(count, 'mode change')} near {time}")
                x = column + 0.5
                yield element(
                    "line", title, class_="change", data_count=count, x1=x, x2=x, y2=units
                )

    def _chart(self, chart: Json, noun: str, rows: int, mode_changes: Sequence[int] = ()) -> Markup:
        """`noun` is what a row stands for."""
        most_rows = self._sketch["most_rows"]
        rows = min(max(rows, 1), most_rows)
        row_px = min(max(_CHART_PX // rows, _MIN_ROW_PX), _MAX_ROW_PX)
        labels = (
            _label(f"{noun} {row}", row * row_px + row_px // 2)
            for row in range(0, rows, math.ceil(_LABEL_PX / row_px))
        )
        units = rows * self._row_units
        shapes = *self._paths(chart), *self._marks(mode_changes, units)
        svg = self._svg("a row for each number, over time", units, rows * row_px, *shapes)
        drawn = element("div", *labels, svg, class_="chart")
        if chart["all_rows"] <= most_rows:
            return drawn
        return join(drawn, note(f"{noun} {most_rows} to {chart['all_rows'] - 1} are left out."))

    def _mode(self, process: Json) -> Markup:
        bars = (bar for row in process["mode"]["rows"] for bar in _bars(row))
        outline = "".join(f"M{column} 0h{width}v1h-{width}z" for _, column, width, _ in bars)
        path = element("path", element("title", "CPUs own the IDs"), class_="c0", d=outline)
        svg = self._svg("whether tasks or CPUs own the IDs", 1, _MODE_PX, path)
        return element("div", _label("mode", _MODE_PX // 2), svg, class_="chart mode")

    def _process(self, process: Json, variants: Sequence[str], is_open: bool) -> Markup:
        size = f"up to {process['most_threads']} threads"
        if process["most_threads"] == 1:
            size = "one thread"
        elif "new" in variants:
            size += f", {amount(sum(process['mode_changes']), 'mode change')}"
        leader = task_title(process["leader"]["id"], process["leader"]["name"])
        parts = [element("summary", element("b", leader), f" {size}")]
        if process["late"]:
            parts.append(note("Its beginning is left out: other processes had more to show then."))

        charts = dict(zip(VARIANT_TITLES, process["ids"], strict=True))
        rows = max(charts[variant]["all_rows"] for variant in variants)
        for variant in variants:
            parts.append(element("h3", VARIANT_TITLES[variant]))
            if variant == "new":
                parts.append(self._mode(process))
            mode_changes = process["mode_changes"] if variant == "new" else ()
            parts.append(self._chart(charts[variant], "CID", rows, mode_changes))
        return element("details", *parts, self._time_axis(), open="" if is_open else None)

    def ids(self, variants: Sequence[str]) -> Markup:
        entries = [
            join(*map(swatch, ("c0", "c1", "c2")), "a CPU owns the ID"),
            join(*map(swatch, ("t0", "t1", "t2")), "a task owns it"),
            join(swatch("change"), "mode change"),
            "Point at a bar for its owner.",
        ]
        shown, total = self._sketch["processes"], self._sketch["all_processes"]
        parts = [self._process(process, variants, process is shown[0]) for process in shown]
        if len(shown) < total:
            which = f"These are {len(shown)} of {total} processes: "
            which += "those with the most threads, IDs and mode changes. "
            parts.append(note(which, element("code", "--perfetto"), " has them all."))
        return join(_legend(entries), *parts)

    def _plot(self, variant: str, steps: Sequence[int], top: int) -> Markup:
        outline = "".join(f"V{top - writes}h{_COLUMNS_PER_STEP}" for writes in steps)
        return element(
            "path",
            element("title", VARIANT_TITLES[variant]),
            class_=f"plot {VARIANT_CLASSES[variant]}",
            transform=f"scale(1 {_PLOT_PX / top:g})",
            d=f"M0 {top}{outline}V{top}",
        )

    def device_writes(self, variants: Sequence[str]) -> Markup:
        starts = range(0, self._sketch["columns"], _COLUMNS_PER_STEP)
        steps = {
            variant: [sum(writes[start : start + _COLUMNS_PER_STEP]) for start in starts]
            for variant, writes in zip(VARIANT_TITLES, self._sketch["writes"], strict=True)
            if variant in variants
        }
        entries = [join(swatch(VARIANT_CLASSES[each]), VARIANT_TITLES[each]) for each in steps]
        step = _duration(self._sketch["column_ns"] * _COLUMNS_PER_STEP)
        half = _round_up(max(map(max, steps.values())) / 2)
        labels = (_label(str(half * (2 - index)), index * _PLOT_PX // 2) for index in range(3))
        plots = (self._plot(variant, each, 2 * half) for variant, each in steps.items())
        svg = self._svg("device writes over time", _PLOT_PX, _PLOT_PX, *plots)
        return join(
            _legend([*entries, f"Writes on all CPUs, per {step}."]),
            element("div", *labels, svg, class_="chart", id="writes"),
            self._time_axis(),
        )

    def cpus(self) -> Markup:
        chart = self._sketch["cpus"]
        cells = collections.Counter[int]()
        for row in chart["rows"]:
            for owner, _, width, _ in _bars(row):
                cells[owner] += width
        commonest = sorted(cells, key=lambda owner: (-cells[owner], owner))[:_LEGEND_OWNERS]
        entries = [join(swatch(colour), title) for title, colour in map(self._owner, commonest)]
        return join(
            note(
                f"A column is {_duration(self._sketch['column_ns'])}. Its height is how busy the "
                "CPU was, and its colour the task with the longest run."
            ),
            self._chart(chart, "CPU", chart["all_rows"]),
            self._time_axis(),
            _legend(entries),
        )
