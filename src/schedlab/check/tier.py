# SPDX-License-Identifier: GPL-2.0-only
"""The random phase that ends the quick tier, and what else `check` and `mutate` agree on."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .explorer import MAX_TASKS, Scenario, Search

# A quick scenario takes seconds. A change or a larger size can make it endless.
QUICK_SCENARIO_SECONDS = 180

PHASE_CPUS = (4, 5, 6)
PHASE_SCENARIOS = 6  # for each subsystem and memory model
PHASE_STEPS = 30_000  # for each of those
# For a run that does not come to rest, and is searched on from there.
PHASE_MEGABYTES = 64


def _pairs(scenario: Scenario) -> set[tuple[str, str]]:
    ops = sorted({*scenario.budgets, *scenario.race.ops})
    return set(itertools.combinations_with_replacement(ops, 2))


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
    for each in listed:
        if not (each.serial or each.refusal):
            groups.setdefault((each.subsystem, each.memory), []).append(each)
    return [
        replace(
            Search.of(scenario),
            mode="random",
            cpus=cpus,
            tasks=min(max(scenario.tasks, cpus + 2), MAX_TASKS),
            budgeted=False,
            steps=PHASE_STEPS,
            seed=seed,
            megabytes=PHASE_MEGABYTES,
        )
        for group in groups.values()
        for seed, cpus, scenario in zip(
            range(PHASE_SCENARIOS), itertools.cycle(PHASE_CPUS), _most_varied(group), strict=False
        )
    ]


def quick(listed: Sequence[Scenario]) -> list[Search]:
    """What a bare `schedlab check` runs."""
    own = [Search.of(each) for each in listed if each.tier != "deep" and not each.refusal]
    searches = [*own, *random_phase(listed)]
    return [replace(each, strict=False, seconds=QUICK_SCENARIO_SECONDS) for each in searches]
