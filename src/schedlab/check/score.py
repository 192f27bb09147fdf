# SPDX-License-Identifier: GPL-2.0-only
"""What the mutants' outcomes come to, beside the lists that argue about them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from schedlab.documents import Json

from .explorer import EXIT_CODES, FAIL, INCOMPLETE, PASS
from .reasons import COST_ONLY, EQUIVALENT, Listed
from .trial import KILLED, NOTED, SAME_CODE, SURVIVED

_Z_95 = 1.96


def beside_list(outcome: Json, listed: Listed | None) -> Json:
    """An entry claims that no safety rule breaks. An equivalent one claims that no rule does."""
    if listed is None:
        return outcome
    result = outcome["result"]
    is_refuted = result == KILLED or (result, listed.kind) == (NOTED, EQUIVALENT)
    if not is_refuted and result in (SURVIVED, NOTED, SAME_CODE):
        result = listed.kind
    claim = {"listed": listed.kind, "reason": listed.reason, "wrongly_listed": is_refuted}
    return outcome | {"result": result} | claim


def wilson_interval(hits: int, tries: int) -> tuple[float, float]:
    """At 95%. It takes no credit for the sample being a large part of the whole."""
    spread = _Z_95 * math.sqrt(hits * (tries - hits) / tries + _Z_95**2 / 4)
    middle, scale = hits + _Z_95**2 / 2, tries + _Z_95**2
    return max(0.0, (middle - spread) / scale), min(1.0, (middle + spread) / scale)


@dataclass(frozen=True)
class Score:
    entries: Sequence[Json]
    population: int  # of which the entries are a sample, or all

    @property
    def counts(self) -> Counter[str]:
        return Counter(entry["result"] for entry in self.entries)

    @property
    def candidates(self) -> int:
        """A blind spot, a search that was cut short and a failed build all count against it."""
        harmless = (EQUIVALENT, COST_ONLY, SAME_CODE, NOTED)
        return sum(entry["result"] not in harmless for entry in self.entries)

    def as_json(self) -> Json:
        killed, candidates = self.counts[KILLED], self.candidates
        with_noted = candidates + self.counts[NOTED]
        is_estimate = candidates and len(self.entries) < self.population
        return {
            "counts": self.counts,
            "score": killed / candidates if candidates else None,
            "score_with_noted": killed / with_noted if with_noted else None,
            "population": self.population,
            "interval": wilson_interval(killed, candidates) if is_estimate else None,
        }

    def lines(self) -> list[str]:
        counts, figures = self.counts, self.as_json()
        sample = f" of {self.population}" if len(self.entries) < self.population else ""
        listing = ", ".join(f"{count} {what}" for what, count in counts.most_common())
        lines = [f"{len(self.entries)}{sample} mutants: {listing}"]
        if self.candidates:
            figure = f"score: {figures['score']:.1%}"
            if figures["interval"]:
                low, high = figures["interval"]
                figure = f"estimated {figure} (95% interval {low:.1%} to {high:.1%})"
            lines.append(f"{figure}; a safety rule killed {counts[KILLED]} of {self.candidates}")
        if counts[NOTED]:
            floor = figures["score_with_noted"]
            lines.append(f"{floor:.1%} if those that only a policy rule noted count as missed")
        return lines

    @property
    def exit_code(self) -> int:
        if self.counts[SURVIVED] or any(entry.get("wrongly_listed") for entry in self.entries):
            return EXIT_CODES[FAIL]
        return EXIT_CODES[INCOMPLETE if self.counts[INCOMPLETE] else PASS]
