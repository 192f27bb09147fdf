# SPDX-License-Identifier: GPL-2.0-only
"""The results of `schedlab kernel measure` and of its kit.

Where the kernel and its data land in memory changes with each boot, and moves the times by as much
as most patches do. So a boot is one sample, however much was measured in it.
"""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from schedlab import stats
from schedlab.documents import Fields
from schedlab.errors import BadInput
from schedlab.reports import Report, Row, Side
from schedlab.stats import Estimate, Verdict
from schedlab.tables import amount

from .measure_figures import HRTICK_OFF, HRTICK_ON, ON_OVER_OFF, PUBLISHED, Sort, figures_of

# Fewer a side cannot give an interval.
ENOUGH_BOOTS = 4
# With fewer, a gap between the sides' samples beyond this factor is worth more boots.
BOOT_TO_BOOT_FACTOR = 1.05

_PLATFORMS = {"hardware": "hardware", "virtual": "virtual machine", "emulation": "emulation"}
_MACHINE_KEYS = ("arch", "cpu", "board", "governor", "clocksource", "isolated", "parameters")
_DIRECTIONS = {Verdict.FASTER: "lower", Verdict.SLOWER: "higher"}
_OPPOSITES = {Verdict.FASTER: Verdict.SLOWER, Verdict.SLOWER: Verdict.FASTER}


@dataclass
class _Series:
    """One row's values on one side."""

    unit: str
    sort: Sort
    by_boot: dict[str, list[float]] = field(default_factory=dict)

    @property
    def boots(self) -> list[float]:
        return [statistics.median(samples) for samples in self.by_boot.values()]

    @property
    def samples(self) -> list[float]:
        return [sample for samples in self.by_boot.values() for sample in samples]

    @property
    def value(self) -> float:
        return statistics.median(self.boots)

    def as_json(self) -> dict[str, object]:
        return {"value": self.value, "boots": self.boots, "samples": len(self.samples)}


def _entries(side: Side, key: str, status: str) -> Iterator[tuple[Fields, Fields]]:
    for result in side:
        for entry in result.objects(key):
            if entry.one_of("status", "pass", "skip", "fail") == status:
                yield result, entry


def has_failures(side: Side) -> bool:
    return any(any(_entries(side, key, "fail")) for key in ("tests", "experiments"))


def _add_on_over_off(rows: dict[str, _Series]) -> dict[str, _Series]:
    if HRTICK_ON not in rows or HRTICK_OFF not in rows:
        return rows
    on, off = rows[HRTICK_ON].by_boot, rows[HRTICK_OFF].by_boot
    usual = {boot: statistics.median(off[boot]) for boot in on if min(off.get(boot, [0])) > 0}
    shares = {boot: [time / usual[boot] for time in on[boot]] for boot in usual}
    ordered = list(rows.items())
    if shares:
        place = list(rows).index(HRTICK_ON) + 1
        ordered.insert(place, (ON_OVER_OFF, _Series("", Sort.TIMED, shares)))
    return dict(ordered)


def _rows(side: Side) -> dict[str, _Series]:
    rows: dict[str, _Series] = {}
    for result, experiment in _entries(side, "experiments", "pass"):
        samples = experiment.objects("samples")
        for name, figure in figures_of(experiment.text("name")).items():
            if values := [value for value in map(figure.of, samples) if value is not None]:
                series = rows.setdefault(name, _Series(figure.unit, figure.sort))
                series.by_boot.setdefault(result.text("boot"), []).extend(values)
    return _add_on_over_off(rows)


def _number(value: float) -> str:
    places = 0 if value >= 1000 or not value else 1 if value >= 100 else 2 if value >= 1 else 3
    return f"{value:.{places}f}"


def _percent(ratio: float) -> str:
    return f"{100 * (ratio - 1):+.{1 if 0.9 < ratio < 1.1 else 0}f}"


def _change(a: _Series, b: _Series) -> tuple[Estimate | None, str, Verdict]:
    """B over A, its interval as text, and a verdict in which faster means lower.

    Too few boots never show a difference. They can only show that none stands out.
    """
    apart = any(
        min(high.samples) > BOOT_TO_BOOT_FACTOR * max(low.samples) for low, high in ((a, b), (b, a))
    )
    unproven = Verdict.UNKNOWN if apart else Verdict.SAME
    enough = min(len(a.boots), len(b.boots)) >= ENOUGH_BOOTS
    if not all(a.boots + b.boots):
        # A zero has no ratio, but sides that do not overlap differ all the same.
        direction = Verdict.FASTER if b.value < a.value else Verdict.SLOWER
        return None, "-", direction if enough and apart else unproven
    ratio = stats.unpaired_speedup(b.boots, a.boots)
    if enough:
        interval = f"{_percent(ratio.low)}..{_percent(ratio.high)}"
        return ratio, interval, stats.judge(ratio.inverse())
    if not all(a.samples) or min(len(a.samples), len(b.samples)) == 1:
        return Estimate(ratio.median), "-", unproven
    low, high = min(b.samples) / max(a.samples), max(b.samples) / min(a.samples)
    return Estimate(ratio.median), f"({_percent(low)}..{_percent(high)})", unproven


def _compared(name: str, a: _Series | None, b: _Series | None) -> Row:
    known = a or b
    assert known
    published = PUBLISHED.get(name)
    cells = [name, known.unit, *(_number(side.value) if side else "-" for side in (a, b))]
    data: dict[str, object] = {"name": name, "unit": known.unit, "sort": known.sort.value}
    data |= {"a": a and a.as_json(), "b": b and b.as_json(), "published": published}
    if not (a and b):
        only = f"only in {'A' if a else 'B'}"
        return Row(name, [*cells, "-", "-", published or "", only], data | {"verdict": only})

    ratio, interval, verdict = _change(a, b)
    speedup, word = None, _DIRECTIONS.get(verdict, str(verdict))
    if known.sort not in (Sort.TIME, Sort.RATE):
        verdict = Verdict.UNKNOWN
    elif ratio:
        speedup = ratio if known.sort is Sort.RATE else ratio.inverse()
        verdict = stats.judge(speedup) if speedup.is_bounded else verdict
        word = str(verdict)
        data |= speedup.as_json()
    elif known.sort is Sort.RATE:
        verdict = _OPPOSITES.get(verdict, verdict)
    bounds = [ratio.low, ratio.high] if ratio and ratio.is_bounded else None
    data |= {"ratio": ratio and ratio.median, "ratio_interval": bounds, "verdict": word}
    cells += [f"{_percent(ratio.median)}%" if ratio else "-", interval, published or "", word]
    return Row(name, cells, data, speedup, verdict)


def _shown(name: str, series: _Series) -> Row:
    spread = f"{_number(min(series.samples))}-{_number(max(series.samples))}"
    cells = [name, series.unit, _number(series.value), spread, PUBLISHED.get(name, "")]
    data = {"name": name, "unit": series.unit, "sort": series.sort.value} | series.as_json()
    return Row(name, cells, data)


def _boots(side: Side) -> set[str]:
    return {result.text("boot") for result in side}


def _kernel(side: Side) -> str:
    """One side is one kernel. Two would pass for noise."""
    described: dict[str, str] = {}
    for result in side:
        kernel = result.object("kernel")
        text = f"Linux {kernel.text('release')}, series {kernel.text('series')}"
        described.setdefault(text, result.where)
    if len(described) > 1:
        hint = "\n".join(f"{where}: {text}" for text, where in described.items())
        raise BadInput("one side has results of different kernels", hint)
    return f"{next(iter(described))}, {amount(len(_boots(side)), 'boot')}"


def _platform(result: Fields) -> str:
    return _PLATFORMS[result.object("machine").one_of("platform", *_PLATFORMS)]


def _machine_line(result: Fields) -> str:
    machine = result.object("machine")
    cpus = amount(machine.number("cpus", 1, 2**20), "CPU")
    parts = [machine.text("cpu") or machine.text("arch"), cpus, _platform(result)]
    parts += [f"governor {machine.text('governor')}"] if machine.text("governor") else []
    return ", ".join(parts + (["quick runs"] if result.object("run").flag("quick") else []))


def _side_notes(side: Side) -> list[str]:
    notes = [f"Warning: {each.where} was cut short." for each in side if not each.flag("complete")]
    skipped: dict[str, dict[str, None]] = {}
    for key in ("tests", "experiments"):
        for result, entry in _entries(side, key, "fail"):
            failure = f"{entry.text('name')} failed in {result.where}: {entry.text('reason')}"
            notes.append(f"Warning: {failure}")
        for _, entry in _entries(side, key, "skip"):
            skipped.setdefault(entry.text("reason"), {})[entry.text("name")] = None
    notes += [f"Skipped {', '.join(names)}: {reason}." for reason, names in skipped.items()]
    passed = {entry.text("name") for _, entry in _entries(side, "tests", "pass")}
    passed -= {entry.text("name") for _, entry in _entries(side, "tests", "fail")}
    return [*notes, f"{amount(len(passed), 'test')} passed."]


def _visible(sides: Sequence[Side]) -> tuple[list[dict[str, _Series]], list[str]]:
    """Each side's rows, without those that depend on an emulator's clock."""
    every = [_rows(side) for side in sides]
    if all(_platform(result) != "emulation" for side in sides for result in side):
        return every, []
    counts = [{n: row for n, row in rows.items() if row.sort is Sort.COUNT} for rows in every]
    hidden = {name for rows in every for name, row in rows.items() if row.sort is not Sort.COUNT}
    return counts, [
        f"This is emulation, so the times are withheld ({amount(len(hidden), 'row')}). Its "
        "switches are slow beside its ticks, which colours the counts too."
    ]


def _merged(a: Sequence[str], b: Sequence[str]) -> list[str]:
    """B's names, each of those that only it has after its neighbour there."""
    names = list(a)
    for index, name in enumerate(b):
        if name not in names:
            names.insert(names.index(b[index - 1]) + 1 if index else 0, name)
    return names


def _method_notes(a: Side, b: Side, rows: Sequence[Row]) -> list[str]:
    verdicts = [row.data["verdict"] for row in rows if row.data["a"] and row.data["b"]]
    unknown, same = verdicts.count(Verdict.UNKNOWN), verdicts.count(Verdict.SAME)
    differing = len(verdicts) - unknown - same
    notes = [
        f"Of {amount(len(verdicts), 'row')} on both sides, {differing} differ, {same} show no "
        f"measurable difference and {unknown} need more boots."
    ]
    if _boots(a) & _boots(b):
        notes.append("The sides share a boot, and so their kernel: this is a control.")
    if min(len(_boots(a)), len(_boots(b))) >= ENOUGH_BOOTS:
        method = (
            f"Each boot is one sample, and intervals have {stats.CONFIDENCE:.0%} confidence: "
            "chance alone makes up to one row in twenty differ."
        )
    else:
        method = (
            f"It takes {ENOUGH_BOOTS} boots a side to show a difference, or to bound one. In "
            "brackets is only the range that the samples span."
        )
    return [*notes, method]


class MeasureResults:
    name = "kernel measure"
    format_version = 1

    def recognises(self, result: Fields) -> bool:
        return bool(result.document.get("kind") == "schedlab kernel measure")

    def machine(self, result: Fields) -> dict[str, str]:
        machine, run = result.object("machine"), result.object("run")
        mitigations = machine.object("mitigations")
        found = {key: machine.text(key) for key in _MACHINE_KEYS}
        found |= {f"mitigation of {key}": mitigations.text(key) for key in mitigations.document}
        found |= {"cpus": str(machine.number("cpus", 1, 2**20)), "platform": _platform(result)}
        found |= {key: str(run.flag(key)).lower() for key in ("quick", "root")}
        found |= {"workload": run.text("workload")} if run.has("workload") else {}
        return found | {"kit": run.text("kit")}

    def show(self, side: Side) -> Report:
        [rows], withheld = _visible([side])
        return Report(
            conditions=[_machine_line(side[0]), _kernel(side)],
            headings=["figure", "unit", "median", "samples span", "published"],
            alignment="llrrr",
            rows=[_shown(name, series) for name, series in rows.items()],
            axis="",
            notes=[*withheld, *_side_notes(side)],
            brief=range(4),
        )

    def compare(self, a: Side, b: Side) -> Report:
        (old, new), withheld = _visible([a, b])
        if not withheld and not old.keys() & new.keys():
            raise BadInput(f"{a[0].where} and {b[0].where} have no experiment in common")
        rows = [_compared(name, old.get(name), new.get(name)) for name in _merged([*old], [*new])]

        notes = [*withheld, *_method_notes(a, b, rows)]
        first, second = _side_notes(a), _side_notes(b)
        notes += [f"A: {note}" for note in first if note not in second]
        notes += [f"B: {note}" for note in second if note not in first]
        notes += [f"Both: {note}" for note in first if note in second]
        return Report(
            conditions=[_machine_line(a[0]), f"A: {_kernel(a)}", f"B: {_kernel(b)}"],
            headings=["figure", "unit", "A", "B", "change", "interval", "published", "B is"],
            alignment="llrrrrrl",
            rows=rows,
            axis="B's speed over A's",
            notes=notes,
            brief=range(6),
        )
