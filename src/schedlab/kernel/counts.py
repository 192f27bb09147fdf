# SPDX-License-Identifier: GPL-2.0-only
"""The figures of `count`, as a table or as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from schedlab import tables
from schedlab.linux.project import STOCK

SOURCE = "QEMU with -icount on one virtual CPU, not hardware"


def _ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None


@dataclass(frozen=True)
class Row:
    kernel: str
    hrtick: bool
    ping_pong: Mapping[str, int]  # as guest/pipe_load.c prints it
    groups: Mapping[str, int]  # as guest/count_timers.c does

    @property
    def instructions(self) -> float:
        """A nanosecond is an instruction, since the CPU is never idle."""
        return self.ping_pong["elapsed_ns"] / self.ping_pong["round_trips"]

    @property
    def writes(self) -> float:
        return 1000 * self.groups["device_writes"] / self.groups["switches"]

    @property
    def in_place(self) -> float | None:
        """None on a kernel that does not count its restarts."""
        return _ratio(self.groups.get("nr_in_place"), self.groups.get("nr_restarts"))

    @property
    def empty(self) -> float | None:
        return _ratio(self.groups["empty_interrupts"], self.groups["interrupts"])


@dataclass(frozen=True)
class Comparison:
    """A kernel beside the stock one, or beside its base."""

    kernel: str
    times_fewer_writes: float | None  # with the hrtick on
    instructions_change: float  # with it off
    hrtick_cost: float  # in instructions per round trip
    stock_hrtick_cost: float


def compare(rows: Sequence[Row], stock: str) -> Iterator[Comparison]:
    off = {row.kernel: row for row in rows if not row.hrtick}
    on = {row.kernel: row for row in rows if row.hrtick}
    for kernel in off if stock in off else ():
        if kernel != stock:
            yield Comparison(
                kernel,
                _ratio(on[stock].writes, on[kernel].writes),
                off[kernel].instructions - off[stock].instructions,
                on[kernel].instructions - off[kernel].instructions,
                on[stock].instructions - off[stock].instructions,
            )


def as_json(rows: Sequence[Row], stock: str = STOCK) -> dict[str, object]:
    figures = [
        vars(row)
        | {
            "instructions_per_round_trip": row.instructions,
            "writes_per_1000_switches": row.writes,
            "in_place_share": row.in_place,
            "empty_share": row.empty,
        }
        for row in rows
    ]
    return {
        "source": SOURCE,
        "rows": figures,
        "against_stock": list(map(vars, compare(rows, stock))),
    }


def _cell(value: float | None, layout: str) -> str:
    return "-" if value is None else format(value, layout)


def _columns(lines: tables.Rows) -> list[str]:
    return tables.aligned(lines, "l" + "r" * (len(lines[0]) - 1))


def table(rows: Sequence[Row], arch: str, stock: str = STOCK) -> str:
    other = "stock" if stock == STOCK else stock
    figures = [
        ("kernel", "hrtick", "writes/1,000 switches", "in place", "empty", "instructions/trip"),
        *(
            (
                row.kernel,
                "on" if row.hrtick else "off",
                f"{row.writes:,.1f}",
                _cell(row.in_place, ".1%"),
                _cell(row.empty, ".1%"),
                f"{row.instructions:,.0f}",
            )
            for row in rows
        ),
    ]
    comparisons = [
        (
            each.kernel,
            _cell(each.times_fewer_writes, ",.1f"),
            f"{each.instructions_change:+,.0f}",
            f"{each.hrtick_cost:,.0f} ({other}: {each.stock_hrtick_cost:,.0f})",
        )
        for each in compare(rows, stock)
    ]
    lines = [f"Counts for {arch} from {SOURCE}.", "", *_columns(figures)]
    if comparisons:
        head = (f"against {other}", "times fewer writes, on", "instructions, off", "cost of on")
        lines += ["", *_columns([head, *comparisons])]
    return "\n".join(lines)
