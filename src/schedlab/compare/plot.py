# SPDX-License-Identifier: GPL-2.0-only
"""A report's ratios and their intervals as SVG: a row for each, on a logarithmic axis."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from schedlab.page import element
from schedlab.reports import Report, Row
from schedlab.stats import Estimate, Verdict
from schedlab.tables import printable

FONT_SIZE, CHARACTER_WIDTH, ROW_HEIGHT, MARGIN = 12, 7.3, 18, 16
AXIS_WIDTH, VALUE_WIDTH, MIN_TICK_GAP = 460, 64, 44
# A ratio beyond this is an arrow at the edge, so that it does not squeeze the others.
MAX_FACTOR = 10
INK, GRID, BAND = "#1f2328", "#d8dee4", "#d0d7de"
# Blue and orange stay apart under every common kind of colour blindness.
COLOURS = {Verdict.FASTER: "#0969da", Verdict.SLOWER: "#bc4c00"}
NEUTRAL = "#6e7781"
LEGEND = "blue: faster; orange: slower; grey: neither; shaded: noise"


@dataclass(frozen=True)
class _Axis:
    left: float
    low: float
    high: float

    def x(self, ratio: float) -> float:
        ratio = min(max(ratio, self.low), self.high)
        return self.left + AXIS_WIDTH * math.log(ratio / self.low, self.high / self.low)

    def ticks(self) -> list[float]:
        """The roundest values that have room."""
        decades = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)))
        chosen = [1.0]
        for step in (1, 2, 5, 3, 1.5, 7, 1.2, 8, 1.1, 9):
            for tick in (step * 10.0**decade for decade in decades):
                has_room = all(abs(self.x(tick) - self.x(t)) >= MIN_TICK_GAP for t in chosen)
                if self.low <= tick <= self.high and has_room:
                    chosen.append(tick)
        return sorted(chosen)


def _fit_axis(rows: list[tuple[Row, Estimate]]) -> _Axis:
    values = [0.9, 1.1]
    for row, speedup in rows:
        values += [speedup.low, speedup.high] if speedup.is_bounded else [speedup.median]
        values.append(row.target or 1)
    left = 2 * MARGIN + CHARACTER_WIDTH * max(len(printable(row.label)) for row, _ in rows)
    return _Axis(left, max(min(values) / 1.05, 1 / MAX_FACTOR), min(max(values) * 1.05, MAX_FACTOR))


def _draw_row(axis: _Axis, y: float, row: Row, speedup: Estimate) -> Iterator[str]:
    colour = COLOURS.get(row.verdict, NEUTRAL)
    baseline = y + FONT_SIZE / 3
    left, right = axis.x(1 / row.noise), axis.x(row.noise)
    yield element("text", row.label, x=MARGIN, y=baseline)
    yield element("rect", x=left, y=y - 5, width=right - left, height=10, fill=BAND)
    if row.target:
        x = axis.x(row.target)
        yield element("line", x1=x, x2=x, y1=y - 6, y2=y + 6, stroke=INK, stroke_width=2)
    low, high = axis.x(speedup.low), axis.x(speedup.high)
    yield element("line", x1=low, x2=high, y1=y, y2=y, stroke=colour, stroke_width=2)
    x = axis.x(speedup.median)
    if axis.low <= speedup.median <= axis.high:
        yield element("circle", cx=x, cy=y, r=3.5, fill=colour)
    else:
        tip = math.copysign(8, speedup.median - 1)
        yield element("path", d=f"M{x:.1f},{y - 4:.1f}v8l{tip},-4z", fill=colour)
    x = axis.left + AXIS_WIDTH + VALUE_WIDTH
    yield element("text", speedup.factor(), x=x, y=baseline, text_anchor="end")


def svg(report: Report) -> str | None:
    """None if no row has a ratio."""
    rows = [(row, row.speedup) for row in report.rows if row.speedup]
    if not rows:
        return None
    axis = _fit_axis(rows)
    legend = LEGEND + ("; bar: target" if any(row.target for row, _ in rows) else "")
    heading = [*report.conditions, legend]
    top = MARGIN + ROW_HEIGHT * (len(heading) + 0.5)
    bottom = top + ROW_HEIGHT * len(rows)
    text_width = CHARACTER_WIDTH * max(len(printable(line)) for line in heading)
    width = round(MARGIN + max(axis.left + AXIS_WIDTH + VALUE_WIDTH, MARGIN + text_width))
    height = round(bottom + 2 * ROW_HEIGHT + MARGIN)

    parts: list[str] = [element("title", report.axis)]
    parts.append(element("rect", width=width, height=height, fill="white"))
    for index, line in enumerate(heading):
        parts.append(element("text", line, x=MARGIN, y=MARGIN + FONT_SIZE + ROW_HEIGHT * index))
    for tick in axis.ticks():
        x = axis.x(tick)
        parts.append(
            element("line", x1=x, x2=x, y1=top, y2=bottom, stroke=NEUTRAL if tick == 1 else GRID)
        )
        parts.append(
            element("text", f"{tick:g}x", x=x, y=bottom + ROW_HEIGHT, text_anchor="middle")
        )
    middle = axis.left + AXIS_WIDTH / 2
    parts.append(
        element("text", report.axis, x=middle, y=bottom + 2 * ROW_HEIGHT, text_anchor="middle")
    )
    for index, (row, speedup) in enumerate(rows):
        parts += _draw_row(axis, top + ROW_HEIGHT * (index + 0.5), row, speedup)

    size: dict[str, int | str] = {
        "width": width,
        "height": height,
        "viewBox": f"0 0 {width} {height}",
    }
    style: dict[str, int | str] = {"fill": INK, "font_family": "monospace", "font_size": FONT_SIZE}
    return element("svg", *parts, xmlns="http://www.w3.org/2000/svg", **size, **style) + "\n"
