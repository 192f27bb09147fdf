# SPDX-License-Identifier: GPL-2.0-only
"""Medians, ratios and their intervals. They assume no distribution, and shrug off bad samples."""

import enum
import functools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

CONFIDENCE = 0.95
# Fewer pairs cannot give that confidence.
MIN_PAIRS = 6

_TAIL = (1 - CONFIDENCE) / 2
# Beyond this many pairs of samples, the normal approximation of U is as good and much quicker.
_EXACT_PAIRS = 2500
# A sound control is called unsound in no more than this share of runs.
_FALSE_ALARM = 0.01


@dataclass(frozen=True)
class Estimate:
    """Too few samples give an interval without bounds: 0 to infinity."""

    median: float
    low: float = 0
    high: float = math.inf

    @property
    def is_bounded(self) -> bool:
        return math.isfinite(self.high)

    @property
    def _places(self) -> int:
        """Two, or as many as give a small ratio two digits."""
        return 1 - math.floor(math.log10(self.median)) if 0 < self.median < 0.1 else 2

    def inverse(self) -> "Estimate":
        return Estimate(1 / self.median, 1 / self.high, 1 / self.low if self.low else math.inf)

    def factor(self) -> str:
        return f"{self.median:.{self._places}f}x"

    def interval(self, digits: int | None = None) -> str:
        digits = self._places if digits is None else digits
        return f"{self.low:.{digits}f}-{self.high:.{digits}f}" if self.is_bounded else "-"

    def as_json(self) -> dict[str, float | None]:
        low, high = (self.low, self.high) if self.is_bounded else (None, None)
        return {"speedup": self.median, "ci_low": low, "ci_high": high}


class Verdict(enum.StrEnum):
    SAME = "no measurable difference"
    FASTER = "faster"
    SLOWER = "slower"
    UNKNOWN = "too few samples"


def _trimmed(values: Sequence[float], ways: Sequence[float]) -> Estimate:
    """`ways[k]` is the probability that exactly k of `values` lie below the true median."""
    ordered = sorted(values)
    outside, tail = -1, 0.0
    for probability in ways:
        tail += probability
        if tail > _TAIL:
            break
        outside += 1
    if outside < 0:
        return Estimate(statistics.median(ordered))
    return Estimate(statistics.median(ordered), ordered[outside], ordered[-1 - outside])


def median(samples: Sequence[float]) -> Estimate:
    """The interval is from order statistics: the count below the true median is binomial."""
    count = len(samples)
    return _trimmed(samples, [math.comb(count, k) / 2**count for k in range(count // 2 + 1)])


def trimmed_mean(samples: Sequence[float]) -> float:
    """Only a mean sees between a coarse counter's steps. It drops what an interrupt stretched."""
    ordered = sorted(samples)
    limit = 2 * (ordered[(len(ordered) - 1) * 3 // 4] + 1)
    return statistics.fmean(sample for sample in ordered if sample <= limit)


def paired_speedup(theirs: Sequence[float], ours: Sequence[float]) -> Estimate:
    """The median of theirs[i] / ours[i], for times that were taken side by side."""
    return median([their / our for their, our in zip(theirs, ours, strict=True)])


@functools.cache
def _u_distribution(m: int, n: int) -> list[float]:
    """The lower half of the distribution of Mann and Whitney's U, for samples of m and n."""
    size = m * n // 2 + 1
    if m * n > _EXACT_PAIRS:
        normal = statistics.NormalDist(m * n / 2, math.sqrt(m * n * (m + n + 1) / 12))
        below = [0.0, *(normal.cdf(u + 0.5) for u in range(size))]
        return [below[u + 1] - below[u] for u in range(size)]
    # The counts are the coefficients of the Gaussian binomial, built up factor by factor.
    counts = [1] + [0] * (size - 1)
    for i in range(1, m + 1):
        for u in range(size - 1, n + i - 1, -1):
            counts[u] -= counts[u - n - i]
        for u in range(i, size):
            counts[u] += counts[u - i]
    return [count / math.comb(m + n, m) for count in counts]


def unpaired_speedup(theirs: Sequence[float], ours: Sequence[float]) -> Estimate:
    """The median of every one of theirs over every one of ours (Hodges and Lehmann).

    For independent samples, such as boots or code layouts. It takes four a side to bound it.
    """
    every = [their / our for their in theirs for our in ours]
    return _trimmed(every, _u_distribution(len(theirs), len(ours)))


def quotient(top: Estimate, bottom: Estimate) -> Estimate:
    """Of two independent estimates. Their errors add in quadrature, on a log scale."""
    ratio = top.median / bottom.median
    if not (top.is_bounded and bottom.is_bounded):
        return Estimate(ratio)
    down = math.hypot(math.log(top.median / top.low), math.log(bottom.high / bottom.median))
    up = math.hypot(math.log(top.high / top.median), math.log(bottom.median / bottom.low))
    return Estimate(ratio, ratio / math.exp(down), ratio * math.exp(up))


def noise(control: Estimate) -> float:
    """The largest factor, either way, that a same-against-same interval allows."""
    return max(control.high, 1 / control.low) if control.is_bounded else math.inf


def chance_limit(intervals: int) -> int:
    """How many of these intervals may miss by chance alone. Each does one time in twenty."""
    miss, covered = 1 - CONFIDENCE, 0.0
    for count in range(intervals):
        ways = math.lgamma(intervals + 1) - math.lgamma(count + 1)
        ways -= math.lgamma(intervals - count + 1)
        covered += math.exp(ways + count * math.log(miss) + (intervals - count) * math.log1p(-miss))
        if covered >= 1 - _FALSE_ALARM:
            return count
    return intervals


def judge(speedup: Estimate, control: Estimate | None = None) -> Verdict:
    """A difference counts if its interval excludes 1 and it exceeds what `control` allows."""
    floor = noise(control) if control else 1
    if not speedup.is_bounded or math.isinf(floor):
        return Verdict.UNKNOWN
    if speedup.low > 1 and speedup.median > floor:
        return Verdict.FASTER
    if speedup.high < 1 and speedup.median < 1 / floor:
        return Verdict.SLOWER
    return Verdict.SAME
