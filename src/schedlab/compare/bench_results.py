# SPDX-License-Identifier: GPL-2.0-only
"""The results of `schedlab bench`.

Saved runs were not interleaved, so their times also differ by whatever the machine was doing.
Each run did time a peer beside our code, though. That peer is the yardstick: what is compared is
the speedup over it.
"""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from schedlab import stats, tables
from schedlab.bench.catalog import LINUX_6_12, MODEL
from schedlab.bench.report import format_ns, in_place_remark
from schedlab.documents import Fields
from schedlab.errors import BadInput
from schedlab.reports import Report, Row, Side
from schedlab.stats import Estimate, Verdict

# With this many a side, the runs themselves are samples enough for an interval.
ENOUGH_RUNS = 4
# With fewer, nothing measures what differs from one process to the next, such as its addresses.
RUN_TO_RUN_FACTOR = 1.1
# A yardstick whose own time changes by more than this deserves a note.
YARDSTICK_FACTOR = 1.15

_MACHINE_KEYS = ("cpu", "arch", "cpus", "platform", "governor", "compiler", "flags")
_NO_KIND = "none recorded"
_OUTCOMES = ("missed", "unclear", "met")

Key = tuple[str, str]  # a benchmark and its peer


@dataclass(frozen=True)
class _Target:
    name: str
    speedup: float
    outcome: str

    def __str__(self) -> str:
        return f"{self.name}: {self.outcome}"


@dataclass(frozen=True)
class _Measured:
    speedup: Estimate
    noise: float
    ns: float | None
    against_ns: float | None
    in_place_share: float | None
    target: _Target | None

    @property
    def verdict(self) -> Verdict:
        return stats.judge(self.speedup, _band(self.noise))


def _band(factor: float) -> Estimate:
    return Estimate(1, 1 / factor, factor)


def _estimate(fields: Fields) -> Estimate:
    median, low, high = map(fields.positive, ("speedup", "ci_low", "ci_high"))
    if not low <= median <= high:
        raise fields.wrong("speedup", 'between "ci_low" and "ci_high"')
    return Estimate(median, low, high)


def _target(fields: Fields) -> _Target:
    outcome = fields.one_of("outcome", *_OUTCOMES)
    return _Target(fields.text("name"), fields.positive("speedup"), outcome)


def _measured(row: Fields) -> _Measured:
    noise = stats.noise(_estimate(row.object("control"))) if row.has("control") else 1
    optional = ("ns", "against_ns", "in_place_share")
    ns, against_ns, share = (row.positive(key) if row.has(key) else None for key in optional)
    target = _target(row.object("target")) if row.has("target") else None
    return _Measured(_estimate(row), noise, ns, against_ns, share, target)


def _rows(side: Side) -> dict[Key, list[_Measured]]:
    rows: dict[Key, list[_Measured]] = {}
    for result in side:
        if result.document.get("series") != side[0].document.get("series"):
            raise BadInput(f"{side[0].where} and {result.where} are of different series")
        seen = set()
        for row in result.objects("comparisons"):
            key = row.text("name"), row.text("against")
            if key in seen:
                raise BadInput(f"{row.where}: a second result for {key[0]} against {key[1]}")
            seen.add(key)
            rows.setdefault(key, []).append(_measured(row))
        if not seen:
            raise BadInput(f"{result.where}: the run measured nothing")
    return rows


def _with_model_named(side: Side, other: Side) -> dict[Key, list[_Measured]]:
    """Outside the queue, earlier versions gave the kernel's name to its model."""
    rows, theirs = _rows(side), _rows(other)
    if any(result.has("linux") for result in side):
        return rows

    def renamed(name: str, peer: str) -> Key:
        is_model = peer == LINUX_6_12 and not name.startswith("timerqueue/")
        is_told_apart = (name, MODEL) in theirs or any(result.has("linux") for result in other)
        return name, MODEL if is_model and is_told_apart else peer

    return {renamed(*key): runs for key, runs in rows.items()}


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.median(known) if known else None


def _pooled(runs: Sequence[_Measured]) -> _Measured:
    """The interval takes in those of all the runs, and a target has the worst of their outcomes."""
    speedup = Estimate(
        statistics.median(run.speedup.median for run in runs),
        min(run.speedup.low for run in runs),
        max(run.speedup.high for run in runs),
    )
    ns, against_ns = _median(r.ns for r in runs), _median(r.against_ns for r in runs)
    targets = (run.target for run in runs if run.target)
    target = min(targets, key=lambda each: _OUTCOMES.index(each.outcome), default=None)
    share = _median(run.in_place_share for run in runs)
    return _Measured(speedup, max(run.noise for run in runs), ns, against_ns, share, target)


def _drift(a: Sequence[_Measured], b: Sequence[_Measured]) -> float:
    """The factor between the peer's own times: same against same, from one side to the other."""
    old, new = _pooled(a).against_ns, _pooled(b).against_ns
    return max(old / new, new / old) if old and new else 1


def _change(a: Sequence[_Measured], b: Sequence[_Measured]) -> tuple[Estimate, float]:
    """B's speedup over A, and the factor that it must exceed to count."""
    if min(len(a), len(b)) >= ENOUGH_RUNS:
        over_peer = ([run.speedup.median for run in runs] for runs in (b, a))
        return stats.unpaired_speedup(*over_peer), statistics.median(r.noise for r in (*a, *b))
    old, new = _pooled(a), _pooled(b)
    noise = max(old.noise, new.noise, RUN_TO_RUN_FACTOR, _drift(a, b))
    return stats.quotient(new.speedup, old.speedup), noise


def _shown(key: Key, measured: _Measured) -> Row:
    speedup, verdict, target = measured.speedup, measured.verdict, measured.target
    share = in_place_remark(measured.in_place_share)
    cells = [*key, format_ns(measured.against_ns), format_ns(measured.ns), speedup.factor()]
    cells += [speedup.interval(), f"{measured.noise - 1:.1%}", verdict + share, str(target or "")]
    data = {"name": key[0], "against": key[1], **speedup.as_json(), "verdict": verdict}
    mark = target.speedup if target else None
    return Row(" vs ".join(key), cells, data, speedup, verdict, measured.noise, mark)


def _compared(key: Key, a: Sequence[_Measured], b: Sequence[_Measured]) -> Row:
    speedup, noise = _change(a, b)
    verdict = stats.judge(speedup, _band(noise))
    old, new = _pooled(a), _pooled(b)
    cells = [*key, format_ns(old.ns), format_ns(new.ns)]
    cells += [each.factor() for each in (old.speedup, new.speedup, speedup)]
    data = {
        **{"name": key[0], "against": key[1], **speedup.as_json(), "verdict": verdict},
        "noise": noise,
        "a": {"runs": len(a), "ns": old.ns, **old.speedup.as_json()},
        "b": {"runs": len(b), "ns": new.ns, **new.speedup.as_json()},
    }
    cells += [speedup.interval(), verdict]
    return Row(" vs ".join(key), cells, data, speedup, verdict, noise)


def _listed(lead: str, keys: Iterable[Key]) -> list[str]:
    names = ", ".join(" vs ".join(key) for key in keys)
    return [f"{lead}: {names}."] if names else []


def _warnings(side: Side) -> list[str]:
    notes = (note for result in side if result.has("notes") for note in result.items("notes"))
    return list(dict.fromkeys(n for n in notes if isinstance(n, str) and n.startswith("Warning")))


class BenchResults:
    name = "bench"
    format_version = 1

    def recognises(self, result: Fields) -> bool:
        if result.has("kind"):
            return bool(result.document["kind"] == "schedlab bench")
        return result.has("comparisons") and result.has("machine")

    def machine(self, result: Fields) -> dict[str, str]:
        machine = result.object("machine")
        found = {key: str(machine.document[key]) for key in _MACHINE_KEYS if machine.has(key)}
        # A result that names no kind may be from either kind of a hybrid CPU's cores.
        found["cpu_kind"] = machine.text("cpu_kind") if machine.has("cpu_kind") else _NO_KIND
        # Peers of one name are other code in another Linux.
        found |= {"Linux": result.text("linux")} if result.has("linux") else {}
        if machine.has("mitigations"):
            mitigations = machine.object("mitigations")
            found |= {f"mitigation of {k}": mitigations.text(k) for k in mitigations.document}
        return found

    def _conditions(self, side: Side) -> str:
        for result in side:
            if self.machine(result).get("platform") == "emulation":
                raise BadInput(f"{result.where}: an emulator ran this, so its times mean nothing")
        machine = self.machine(side[0])
        parts = [machine.get("cpu", "unknown CPU")]
        parts += [machine["cpu_kind"]] if machine["cpu_kind"] != _NO_KIND else []
        parts += [f"{machine['cpus']} CPUs"] if "cpus" in machine else []
        parts += [machine[key] for key in ("platform", "compiler", "flags") if key in machine]
        return ", ".join([*parts, tables.amount(len(side), "run")])

    def show(self, side: Side) -> Report:
        headings = ["benchmark", "against", "ns", "new ns", "speedup", "interval", "noise"]
        return Report(
            conditions=[self._conditions(side)],
            headings=[*headings, "new code is", "target"],
            alignment="llrrrrrll",
            rows=[_shown(key, _pooled(runs)) for key, runs in _rows(side).items()],
            axis="their time over the new code's",
            notes=_warnings(side),
        )

    def compare(self, a: Side, b: Side) -> Report:
        old, new = _with_model_named(a, b), _with_model_named(b, a)
        shared = [key for key in old if key in new]
        if not shared:
            raise BadInput(f"{a[0].where} and {b[0].where} have no benchmark and peer in common")

        notes = ["A and B are speedups over the same peer, which cancels drift between the runs."]
        if any(min(len(old[key]), len(new[key])) < ENOUGH_RUNS for key in shared):
            notes.append(
                f"With fewer than {ENOUGH_RUNS} runs a side, a change within "
                f"{RUN_TO_RUN_FACTOR - 1:.0%}, or within that of the peer's own time, does not "
                "count. For a finer answer, give more runs, or use bench --against."
            )
        if moved := sum(_drift(old[key], new[key]) > YARDSTICK_FACTOR for key in shared):
            notes.append(
                f"The peer's own time changed by over {YARDSTICK_FACTOR - 1:.0%} in {moved} of "
                f"{len(shared)} rows. The load differed, or code that both arms share."
            )
        notes += _listed("Only in A", (key for key in old if key not in new))
        notes += _listed("Only in B", (key for key in new if key not in old))
        for label, side in (("A", a), ("B", b)):
            notes += [f"{label}: {warning}" for warning in _warnings(side)]
        return Report(
            conditions=[f"A: {self._conditions(a)}", f"B: {self._conditions(b)}"],
            headings=[
                "benchmark",
                "against",
                "A ns",
                "B ns",
                "A",
                "B",
                "B / A",
                "interval",
                "B is",
            ],
            alignment="llrrrrrrl",
            rows=[_compared(key, old[key], new[key]) for key in shared],
            axis="B's speed over A's",
            notes=notes,
        )
