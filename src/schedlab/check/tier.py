# SPDX-License-Identifier: GPL-2.0-only
"""The random phase that ends the quick tier, and what else `check` and `mutate` agree on."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .explorer import MAX_TASKS, Scenario, Search

# A quick scenario takes seconds. A change or a larger size can make it endless.
QUICK_SCENARIO_SECONDS = 180

# Weak memory follows only so many locations, and each CPU adds its own.
RANDOM_CPUS = {"sc": (4, 5, 6), "weak": (4,)}
# For a random run that does not come to rest, and is searched on from there.
STUCK_MEGABYTES = 64
PHASE_SCENARIOS = 6  # for each subsystem and memory model
PHASE_STEPS = 30_000  # for each of those


def at_random(scenario: Scenario, turn: int) -> Search:
    """With no budgets, on more CPUs than a search could finish."""
    sizes = RANDOM_CPUS[scenario.memory]
    cpus = max(scenario.cpus, sizes[turn % len(sizes)])
    tasks = min(max(scenario.tasks, cpus + 2), MAX_TASKS)
    search = Search(scenario, cpus, tasks, scenario.memory, "random", budgeted=False)
    return replace(search, seed=turn, megabytes=STUCK_MEGABYTES)


def distinct_at_random(scenarios: Sequence[Scenario]) -> list[Scenario]:
    """Without their sizes and budgets, the generated ones of a starting state are the same."""
    kept: dict[object, Scenario] = {}
    for each in scenarios:
        state = each.group.rpartition("/")[2]
        key = (each.subsystem, state, each.memory, each.serial, *sorted(_ops(each)))
        kept.setdefault(key if each.generated else each.name, each)
    return list(kept.values())


def _ops(scenario: Scenario) -> set[str]:
    return {*scenario.budgets, *scenario.race.ops}


def _pairs(scenario: Scenario) -> set[tuple[str, str]]:
    return set(itertools.combinations_with_replacement(sorted(_ops(scenario)), 2))


def _most_varied(scenarios: Sequence[Scenario]) -> Iterator[Scenario]:
    """Each brings together the most pairs of operations that those before it do not."""
    left = {each.name: (each, _pairs(each)) for each in scenarios}
    met: set[tuple[str, str]] = set()
    while left:
        name = max(left, key=lambda name: (len(left[name][1] - met), len(left[name][1])))
        scenario, pairs = left.pop(name)
        met |= pairs
        yield scenario


def random_phase(listed: Sequence[Scenario]) -> list[Search]:
    """Steps bound it, not time, so it finds the same on every machine."""
    groups: dict[tuple[str, str], list[Scenario]] = {}
    for each in distinct_at_random([each for each in listed if not each.refusal]):
        if not each.serial:
            groups.setdefault((each.subsystem, each.memory), []).append(each)
    return [
        replace(at_random(scenario, turn), steps=PHASE_STEPS)
        for group in groups.values()
        for turn, scenario in enumerate(itertools.islice(_most_varied(group), PHASE_SCENARIOS))
    ]


def quick(listed: Sequence[Scenario]) -> list[Search]:
    """What a bare `schedlab check` runs."""
    own = [Search.of(each) for each in listed if each.tier != "deep" and not each.refusal]
    searches = [*own, *random_phase(listed)]
    return [replace(each, strict=False, seconds=QUICK_SCENARIO_SECONDS) for each in searches]
