# SPDX-License-Identifier: GPL-2.0-only
"""A finished run of `schedlab bench`, reduced to ratios, as JSON and as a table."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from schedlab import host, reports, stats, tables
from schedlab.host import Host

from . import arms, catalog, native
from .harness import COUNTERS
from .sampling import Measurement, Series

# Below this share of its CPU, the timed thread had company there.
_UNDISTURBED_SHARE = 0.9


class Cost:
    """An arm's medians, for one operation."""

    def __init__(self, series: Series) -> None:
        self.ns = statistics.median(series.times)
        self.in_place_share = series.samples[-1].in_place_share
        self.counts: dict[str, float | None] = {}
        for name in COUNTERS:
            known = [each.counts[name] for each in series.samples if name in each.counts]
            self.counts[name] = statistics.median(known) if len(known) >= stats.MIN_PAIRS else None


class Comparison:
    """Our arm against one peer."""

    def __init__(self, measured: Measurement, peer: Series) -> None:
        self.name, self.against = measured.benchmark.name, peer.arm.title
        self.operations = measured.operations
        self.ours, self.theirs = Cost(measured.ours), Cost(peer)
        self.speedup = stats.paired_speedup(peer.times, measured.ours.times)
        self.control = stats.paired_speedup(measured.control.times, measured.ours.times)
        self.verdict = stats.judge(self.speedup, self.control)
        self.target = catalog.target_for(self.name, peer.arm.title)
        self.outcome = self.target and self.target.outcome(self.speedup, self.verdict)

    def as_json(self, with_counters: bool) -> dict[str, object]:
        ours, theirs, target = self.ours, self.theirs, self.target
        data: dict[str, object] = {"name": self.name, "against": self.against}
        data |= {**self.speedup.as_json(), "verdict": self.verdict}
        data |= {"ns": ours.ns, "against_ns": theirs.ns, "operations": self.operations}
        if ours.in_place_share:
            data["in_place_share"] = ours.in_place_share
            data["against_in_place_share"] = theirs.in_place_share
        data["control"] = self.control.as_json()
        if target:
            data["target"] = {
                "name": target.name,
                "speedup": target.speedup,
                "outcome": self.outcome,
            }
        if with_counters:
            data |= {"counters": ours.counts, "against_counters": theirs.counts}
        return data

    def time_row(self) -> reports.Row:
        remark = self.verdict + in_place_remark(self.ours.in_place_share)
        if self.target:
            remark += f"; {self.target.name}: {self.outcome}"
        cells = [self.name, self.against, format_ns(self.theirs.ns), format_ns(self.ours.ns)]
        cells += [self.speedup.factor(), self.speedup.interval(), self.control.interval(), remark]
        return reports.Row(self.name, cells, {}, verdict=self.verdict)

    def count_cells(self) -> list[str]:
        pairs = ((self.theirs.counts[name], self.ours.counts[name]) for name in COUNTERS)
        cells = ("-" if a is None or b is None else f"{a:.2f} / {b:.2f}" for a, b in pairs)
        return [self.name, self.against, *cells]


def format_ns(value: float | None) -> str:
    return "-" if value is None else f"{value:,.{2 if value < 10 else 1 if value < 1000 else 0}f}"


def in_place_remark(share: float | None) -> str:
    return f" ({share:.0%} in place)" if share else ""


@dataclass(frozen=True)
class Run:
    machine: Host
    built: arms.Built
    measurements: Sequence[Measurement]
    skipped: dict[str, str]  # why, for each benchmark that has no times
    no_counters: str | None  # why

    @property
    def rounds(self) -> int:
        return len(self.measurements[0].ours.samples) if self.measurements else 0

    def comparisons(self) -> list[Comparison]:
        return [Comparison(each, peer) for each in self.measurements for peer in each.peers]

    def _share_of_cpu(self) -> float:
        cpu = wall = 0.0
        for each in self.measurements:
            for sample in (sample for series in each.series for sample in series.samples):
                cpu += sample.ns * each.operations
                wall += sample.wall_ns * each.operations
        return cpu / wall if wall else 1

    def _warnings(self) -> list[str]:
        """`compare` repeats the notes that start with "Warning"."""
        found = self.machine.warnings()
        cores = {cpu.shares[0] for cpu in self.machine.cpus if cpu.is_usable}
        if len(cores) < 2 and any(each.benchmark.partner for each in self.measurements):
            found.append("Warning: more threads than cores. A flush has two, on one core.")
        if (share := self._share_of_cpu()) < _UNDISTURBED_SHARE:
            found.append(
                f"Warning: other work took {1 - share:.0%} of CPU {self.machine.pinned.number} "
                "during the samples."
            )
        return found

    def notes(self) -> list[str]:
        notes = [*self._warnings(), *self.built.notes]
        if self.machine.conditions.platform == host.VIRTUAL:
            notes.append(
                "In a virtual machine, the host has the say on frequency and on which cores the "
                "CPUs are."
            )
        if self.no_counters:
            notes.append(f"No hardware counters: {self.no_counters}.")
        families = dict.fromkeys(each.benchmark.family for each in self.measurements)
        return notes + [f"{family.name}: {family.note}" for family in families]

    def as_json(self) -> dict[str, object]:
        linux = self.built.linux
        flags = native.FLAGS if linux else " ".join(arms.FLAGS)
        build = {"compiler": self.built.compiler.release, "flags": flags}
        return {
            "kind": "schedlab bench",
            "machine": self.machine.as_json() | build,
            **({"linux": linux.version, "series": linux.series} if linux else {}),
            **({"patch": str(self.built.patch)} if self.built.patch else {}),
            "rounds": self.rounds,
            "layouts": arms.LAYOUTS,
            "confidence": stats.CONFIDENCE,
            "comparisons": [each.as_json(not self.no_counters) for each in self.comparisons()],
            "skipped": [{"name": name, "reason": why} for name, why in self.skipped.items()],
            "notes": self.notes(),
        }

    def _conditions(self) -> str:
        machine = self.machine
        parts = [f"{machine.cpu_name}, pinned to CPU {machine.pinned.number}"]
        if targets := [f"{cpu.number} ({name})" for name, cpu in machine.partners.items()]:
            parts.append(f"second thread: CPU {', '.join(targets)}")
        return "; ".join([*parts, self.built.compiler.release, f"{self.rounds} interleaved rounds"])

    def text(self) -> str:
        comparisons = self.comparisons()
        headings = ["benchmark", "against", "ns", "new ns", "speedup", "interval", "control"]
        headings.append(f"{self.built.subject} is")
        rows = [each.time_row() for each in comparisons]
        lines = [
            reports.plain(reports.Report([self._conditions()], headings, "llrrrrrl", rows, ""))
        ]
        lines += [f"{name} skipped: {why}" for name, why in self.skipped.items()]
        if comparisons and not self.no_counters:
            counts = [["per operation, theirs / ours", "against", *COUNTERS]]
            counts += [each.count_cells() for each in comparisons]
            lines += ["", *tables.aligned(counts, "llrrrr")]
        legend = (
            f"The speedup is their time over ours, with its {stats.CONFIDENCE:.0%} confidence "
            f"interval. The control is that interval for the {self.built.subject} against itself."
        )
        return "\n".join([*lines, "", *reports.bullets([legend, *self.notes()])])
