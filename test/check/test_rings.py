# SPDX-License-Identifier: GPL-2.0-only
"""The weak memory model against Linux's axioms, on every ring of two or three CPUs.

In a ring each CPU accesses its own variable and then the next CPU's. The question is whether
every second access can come before the next CPU's first, which sequential consistency forbids.
"""

import itertools
import unittest

import litmus
from searching import outcomes

# A CPU's two accesses, and what stands between them.
SIDES = [
    (accesses, order)
    for accesses, orders in {
        "RR": ("none", "mb", "rmb", "acquire"),
        "RW": ("none", "mb", "acquire", "release"),
        "WR": ("none", "mb"),
        "WW": ("none", "mb", "wmb", "release"),
    }.items()
    for order in orders
]


def links(ring):
    """For each CPU, the kinds of its second access and of the next CPU's first."""
    return [side[0][1] + ring[(cpu + 1) % len(ring)][0][0] for cpu, side in enumerate(ring)]


def rings():
    for size in (2, 3):
        for ring in itertools.product(SIDES, repeat=size):
            if "RR" not in links(ring) and ring == min(ring[n:] + ring[:n] for n in range(size)):
                yield ring


def then(first, second):
    return {(a, d) for a, b in first for c, d in second if b == c}


def closure(relation):
    while not (longer := then(relation, relation)) <= relation:
        relation = relation | longer
    return relation


def linux_allows(ring):
    """The happens-before and propagation axioms. Access 2n and 2n + 1 are those of CPU n."""
    count = 2 * len(ring)
    same = {(access, access) for access in range(count)}

    def within(*orders):
        return {(2 * n, 2 * n + 1) for n, (_, order) in enumerate(ring) if order in orders}

    def across(*kinds):
        return {(2 * n + 1, (2 * n + 2) % count) for n, k in enumerate(links(ring)) if k in kinds}

    reads_from, overwrites = across("WR"), across("RW", "WW")
    cumulative = then(same | reads_from, within("mb", "release")) | within("wmb")
    propagates = then(then(same | overwrites, same | closure(cumulative)), same | reads_from)
    happens_before = closure(
        within("mb", "rmb", "wmb", "acquire", "release")
        | reads_from
        | {(a, b) for a, b in propagates - same if a // 2 == b // 2}
    )
    propagates_before = closure(then(then(propagates, within("mb")), same | happens_before))
    return not same & (happens_before | propagates_before)


def thread(own, following, accesses, order):
    """A first store writes 2 and a second writes 1."""
    load = f"smp_load_acquire({own})" if order == "acquire" else f"READ_ONCE(*{own})"
    store = "smp_store_release(" if order == "release" else "WRITE_ONCE(*"
    statements = (
        f"int r0 = {load};" if accesses[0] == "R" else f"WRITE_ONCE(*{own}, 2);",
        f"smp_{order}();" if order.endswith("mb") else "",
        f"int r1 = READ_ONCE(*{following});" if accesses[1] == "R" else f"{store}{following}, 1);",
    )
    return litmus.Thread({own: "int *", following: "int *"}, " ".join(statements))


def as_test(ring):
    threads, conditions = [], []
    for cpu, (side, link) in enumerate(zip(ring, links(ring), strict=True)):
        after = (cpu + 1) % len(ring)
        threads.append(thread(f"v{cpu}", f"v{after}", *side))
        conditions.append({"WR": f"{after}:r0=1", "RW": f"{cpu}:r1=0", "WW": f"v{after}=2"}[link])
    name = "+".join("-".join(side) for side in ring)
    result = "Sometimes" if linux_allows(ring) else "Never"
    return litmus.Test(name, result, {}, threads, "1", " /\\ ".join(conditions))


class Rings(unittest.TestCase):
    def test_no_false_alarm_and_misses_only_where_a_store_overtakes_a_load(self):
        tests = [as_test(ring) for ring in rings()]
        scenarios = litmus.scenarios(tests)
        found = {name: litmus.result(outcomes(s, memory="weak")) for name, s in scenarios.items()}
        false_alarms = [t.name for t in tests if t.result == "Never" != found[t.name]]
        missed = [t.name for t in tests if t.result == "Sometimes" != found[t.name]]
        self.assertEqual(false_alarms, [])
        self.assertEqual([name for name in missed if "RW-none" not in name], [])
        forbidden = sum(test.result == "Never" for test in tests)
        self.assertEqual((len(tests), forbidden, len(missed)), (483, 104, 36))
