# SPDX-License-Identifier: GPL-2.0-only
"""Which searches `schedlab check` makes of the chosen scenarios, and in what order."""

import argparse
import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from . import command, tier
from .explorer import Scenario, Search
from .runner import Runner

SCOUT_STEPS = 3_000


@dataclass(frozen=True)
class Plan:
    whole: list[Search]  # of all shards together, without the random phase
    quick: list[Search]
    phase: list[Search]
    deep: list[Search]


def _as_asked(arguments: argparse.Namespace, search: Search) -> Search:
    unlimited = arguments.time_limit or search.is_deep
    return replace(
        search,
        cpus=arguments.cpus or search.cpus,
        tasks=arguments.tasks or search.tasks,
        memory=arguments.memory or search.memory,
        reduce=not arguments.no_reduce,
        ignored=tuple(arguments.ignore),
        strict=arguments.strict,
        seconds=0 if unlimited else tier.QUICK_SCENARIO_SECONDS,
    )


def _random(arguments: argparse.Namespace, chosen: Sequence[Scenario]) -> list[Search]:
    """Every core works until the end. Shards divide the seeds."""
    distinct = chosen if arguments.scenario else tier.distinct_at_random(chosen)
    rounds = math.ceil(len(distinct) / arguments.jobs)
    part = arguments.shard or slice(0, None, 1)
    seed = 1 if arguments.seed is None else arguments.seed
    count = rounds * arguments.jobs
    first_seed = (seed * part.step + part.start) * count % 2**63
    return [
        replace(
            _as_asked(arguments, tier.at_random(scenario, turn)),
            seconds=arguments.random / rounds,
            seed=first_seed + turn,
        )
        for turn, scenario in zip(range(count), itertools.cycle(distinct))
    ]


def make(
    arguments: argparse.Namespace, chosen: Sequence[Scenario], listed: Sequence[Scenario]
) -> Plan:
    """`listed` has all scenarios of the chosen subsystems, as the random phase may use any."""
    if not chosen:
        return Plan([], [], [], [])
    if arguments.random:
        searches = _random(arguments, chosen)
        return Plan(searches, searches, [], [])
    whole = [_as_asked(arguments, Search.of(each)) for each in chosen]
    own = command.share(whole, arguments.shard, "scenarios")
    phase = []
    if not (arguments.scenario or arguments.tour or arguments.cpus or arguments.tasks):
        fitting = [e for e in listed if arguments.memory != "weak" or e.memory == "weak"]
        phase = [_as_asked(arguments, each) for each in tier.random_phase(fitting)]
    quick, deep = ([e for e in own if e.is_deep == wanted] for wanted in (False, True))
    return Plan(whole, quick, phase[arguments.shard or slice(None)], deep)


def change_first(searches: Sequence[Search], runner: Runner) -> list[Search]:
    """A few random runs of each show which get to the changed code. Only the order depends on it.

    One that fails goes first. The fewer others reach a probe, the more it counts.
    """
    scouts: dict[str, Search] = {}
    for each in searches:
        scout = replace(each, mode="random", steps=SCOUT_STEPS, megabytes=tier.STUCK_MEGABYTES)
        scouts.setdefault(each.scenario.group, scout)
    if len(scouts) <= runner.jobs:
        return list(searches)
    results = runner.run(list(scouts.values()), stop_at=lambda result: result.has_story)
    reached = {each.search.scenario.group: set(each.raw.get("probes", ())) for each in results}
    failed = {each.search.scenario.name for each in results if each.has_story}
    scouts_at = Counter(number for numbers in reached.values() for number in numbers)

    def promise(search: Search) -> tuple[bool, float]:
        numbers = reached.get(search.scenario.group, ())
        return search.scenario.name in failed, math.fsum(1 / scouts_at[n] for n in numbers)

    return sorted(searches, key=promise, reverse=True)
