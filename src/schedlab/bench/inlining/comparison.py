# SPDX-License-Identifier: GPL-2.0-only
"""From the times of many layouts to differences, verdicts, and the state of the controls."""

from collections.abc import Iterable
from dataclasses import dataclass

from schedlab import stats
from schedlab.stats import Estimate, Verdict

from .timing import COLD, Series, Times
from .variants import Arm


@dataclass(frozen=True)
class Cell:
    """One arm's time for one region with one predictor."""

    ns: Estimate
    ticks: float
    # Against Arm.CHOICE, and so None in that arm.
    speedup: Estimate | None = None
    difference_ns: Estimate | None = None
    verdict: Verdict | None = None

    def as_json(self) -> dict[str, object]:
        data: dict[str, object] = {"ticks": self.ticks, **_interval("ns", self.ns)}
        if self.speedup and self.difference_ns:
            data |= _interval("difference_ns", self.difference_ns)
            data |= {**self.speedup.as_json(), "verdict": self.verdict}
        return data


def _interval(name: str, estimate: Estimate) -> dict[str, float]:
    return {name: estimate.median, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def _cell(times: Times, series: Series) -> Cell:
    def against_choice(arm: Arm) -> Estimate:
        return stats.unpaired_speedup(choice, times.ticks[series._replace(arm=arm)])

    choice = times.ticks[series._replace(arm=Arm.CHOICE)]
    ns = stats.median([ticks * times.ns_per_tick for ticks in times.ticks[series]])
    ticks = ns.median / times.ns_per_tick
    if series.arm is Arm.CHOICE:
        return Cell(ns, ticks)

    speedup = against_choice(series.arm)
    choice_ns = stats.median(choice).median * times.ns_per_tick
    ends = (speedup.median, speedup.high, speedup.low)
    difference = Estimate(*(choice_ns / end - choice_ns for end in ends))
    # The control has no floor to hide behind.
    control = None if series.arm is Arm.SAME else against_choice(Arm.SAME)
    return Cell(ns, ticks, speedup, difference, stats.judge(speedup, control))


def compare(times: Times) -> dict[Series, Cell]:
    return {series: _cell(times, series) for series in times.ticks}


@dataclass(frozen=True)
class Controls:
    same: int  # comparisons of an arm with itself
    same_differing: int
    positive: int  # cold comparisons with the added calls
    positive_detected: int

    @staticmethod
    def of(cells: Iterable[tuple[Series, Cell]]) -> "Controls":
        verdicts = [(series, cell.verdict) for series, cell in cells]
        same = [v for s, v in verdicts if s.arm is Arm.SAME]
        positive = [v for s, v in verdicts if s.arm is Arm.ADDED_CALLS and s.predictor == COLD]
        differing = len(same) - same.count(Verdict.SAME)
        return Controls(len(same), differing, len(positive), positive.count(Verdict.SLOWER))

    @property
    def same_holds(self) -> bool:
        return self.same_differing <= stats.chance_limit(self.same)

    @property
    def positive_holds(self) -> bool:
        return self.positive_detected == self.positive

    def as_json(self) -> dict[str, object]:
        return {
            "same": {
                "holds": self.same_holds,
                "comparisons": self.same,
                "differing": self.same_differing,
                "chance_limit": stats.chance_limit(self.same),
            },
            "positive": {
                "holds": self.positive_holds,
                "comparisons": self.positive,
                "detected": self.positive_detected,
            },
        }
