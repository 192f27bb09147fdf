# SPDX-License-Identifier: GPL-2.0-only
"""Runs many searches side by side, within the machine's memory and a time limit."""

import functools
import itertools
import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from schedlab import building, ui

from . import explorer
from .explorer import FAIL, INCOMPLETE, PASS, Result, Search

SHARE_OF_FREE_MEMORY = 0.7
# Deep searches run side by side only if each gets this much.
DEEP_MEGABYTES = 8 << 10


def _cgroup_headroom() -> Iterable[int]:
    """A container's limit kills long before the host runs out."""
    root = Path("/sys/fs/cgroup")
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, name = line.split(":", 2)
        if controllers not in ("", "memory"):
            continue
        own = root / controllers / name.lstrip("/")
        limit = "memory.limit_in_bytes" if controllers else "memory.max"
        for group in (own, *own.parents):
            try:
                yield int((group / limit).read_text())
            except (OSError, ValueError):
                continue


def free_megabytes() -> int:
    lines = Path("/proc/meminfo").read_text().splitlines()
    available = next(int(line.split()[1]) for line in lines if line.startswith("MemAvailable"))
    return int(min([available << 10, *_cgroup_headroom()]) * SHARE_OF_FREE_MEMORY) >> 20


def memory_share(asked: int | None, jobs: int, shard: slice | None) -> int:
    """Megabytes for one command. The cores that a shard leaves are taken to run other shards."""
    if asked:
        return min(asked, free_megabytes())
    side_by_side = min(shard.step, math.ceil(building.jobs() / jobs)) if shard else 1
    return max(1, free_megabytes() // side_by_side)


def overall_verdict(results: Sequence[Result]) -> str:
    verdicts = {result.verdict for result in results}
    return next((verdict for verdict in (FAIL, INCOMPLETE) if verdict in verdicts), PASS)


@dataclass(frozen=True)
class Runner:
    jobs: int = building.jobs()
    seconds: float | None = None  # for all that it runs, from the first search on
    megabytes: int | None = None  # likewise
    label: str = ""
    show_progress: bool = True
    # For a caller that is not the main thread, which alone hears of a signal.
    cancel: threading.Event = field(default_factory=threading.Event)

    @functools.cached_property
    def _deadline(self) -> float | None:
        return time.monotonic() + self.seconds if self.seconds else None

    def run(
        self,
        searches: Sequence[Search],
        stop_at: Callable[[Result], bool] = lambda result: False,
        report: Callable[[Result], None] = lambda result: None,
    ) -> list[Result]:
        """Results in the order given. After one that `stop_at` accepts, the rest are left out."""
        results: list[Result] = []
        for _, alike in itertools.groupby(searches, key=lambda each: each.is_deep):
            if not any(map(stop_at, results)):
                results += self._run_alike(*self._shared_out(list(alike)), stop_at, report)
        return results

    def _shared_out(self, searches: Sequence[Search]) -> tuple[list[Search], int]:
        """Each with its cores and memory, and how many run at once."""
        megabytes = self.megabytes or free_megabytes()
        room = megabytes // DEEP_MEGABYTES if searches[0].is_deep else self.jobs
        at_once = max(1, min(self.jobs, len(searches), room))

        def with_share(search: Search, following: int) -> Search:
            # Nothing waits for the cores that the last ones' neighbours leave.
            jobs = self.jobs if following < at_once else math.ceil(self.jobs / at_once)
            own = min(search.megabytes, max(1, megabytes // at_once))
            return replace(search, megabytes=own, jobs=jobs if search.mode == "search" else 1)

        return list(map(with_share, searches, reversed(range(len(searches))))), at_once

    def _run_alike(
        self,
        searches: Sequence[Search],
        at_once: int,
        stop_at: Callable[[Result], bool],
        report: Callable[[Result], None],
    ) -> list[Result]:
        deadline = self._deadline
        stopped, lock = threading.Event(), threading.Lock()
        running: dict[str, str] = {}

        def cancelled() -> bool:
            return stopped.is_set() or self.cancel.is_set()

        def progress(search: Search, states: int, transitions: int) -> None:
            with lock:
                running[search.scenario.name] = (
                    f"{states:,} states" if states else f"{transitions:,} steps"
                )
                if self.show_progress:
                    ui.progress(self.label + "; ".join(f"{k}: {v}" for k, v in running.items()))

        def run_one(search: Search) -> Result | None:
            if cancelled():
                return None
            seconds = search.seconds
            if deadline:
                left = deadline - time.monotonic()
                seconds = min(seconds or left, left)
            if deadline and seconds <= 0:
                result = Result(search, INCOMPLETE, None, "the time limit was reached before it")
            else:
                limited = replace(search, seconds=seconds)
                hear = functools.partial(progress, search)
                result = explorer.run(limited, progress=hear, cancelled=cancelled)
            with lock:
                running.pop(search.scenario.name, None)
                if cancelled():
                    return None
                ui.progress("")
                report(result)
                if stop_at(result):
                    stopped.set()
            return result

        with ThreadPoolExecutor(at_once) as pool:
            try:
                return [result for result in pool.map(run_one, searches) if result]
            finally:
                stopped.set()
