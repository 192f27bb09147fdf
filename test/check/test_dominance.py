# SPDX-License-Identifier: GPL-2.0-only
"""Leaving out dominated states changes no answer, on seeded random programs."""

import random
import unittest
from collections import Counter

from searching import scenarios_in, search

PROGRAMS = 60

PRELUDE = """
#include "threads.h"

static int x, y;
static u8 seen[NR_CPUS];
static raw_spinlock_t lock;

static __unhooked void see(int value)
{
	seen[check_this_cpu()] = seen[check_this_cpu()] % 16 * 4 + value;
}

static u64 outcome(void)
{
	return x | y << 4 | seen[0] << 8 | seen[1] << 16;
}

static void setup(void)
{
	model_boot();
	raw_spin_lock_init(&lock);
}

static const struct check_subsystem rules = { THREAD_RULES, .outcome = outcome };
"""

# With their weights. Two variables take so many stores that the cap on history is often met.
STATEMENTS = {
    "WRITE_ONCE({a}, {n});": 8,
    "see(READ_ONCE({a}));": 6,
    "smp_store_release(&{a}, {n});": 2,
    "see(smp_load_acquire(&{a}));": 2,
    "see(xchg(&{a}, {n}));": 1,
    "{{ int old = {n}; try_cmpxchg(&{a}, &old, 0); }}": 1,
    "smp_mb();": 1,
    "smp_wmb();": 2,
    "smp_rmb();": 2,
    "raw_spin_lock(&lock); WRITE_ONCE({a}, READ_ONCE({b})); raw_spin_unlock(&lock);": 2,
    "while (READ_ONCE({a}) == {n}) {{ WRITE_ONCE({a}, 0); cpu_relax(); }}": 1,
    "do {{ WRITE_ONCE({a}, {n}); cpu_relax(); }} while (READ_ONCE({a}) != {n});": 3,
    "while (READ_ONCE({a}) == {n}) cpu_relax();": 2,
}

# The second store may land before the first, but only once: the read that follows catches up.
# With leeway given back at each turn it would look endless.
OVERTAKEN = """
static void store(void) { WRITE_ONCE(x, 1); }
static void retry(void) { do { cpu_relax(); WRITE_ONCE(x, 2); } while (READ_ONCE(x) == 1); }
THREADS(overtaken, "overtaken/once", &rules, , store, retry);
"""


def program(number):
    rng = random.Random(number)
    text, budgets = "", ""
    for op, times in enumerate((2, 1)):
        name = f"op_{number}_{op}"
        body = " ".join(
            each.format(a=rng.choice("xy"), b=rng.choice("xy"), n=rng.randint(1, 3))
            for each in rng.choices(list(STATEMENTS), list(STATEMENTS.values()), k=3)
        )
        text += f"static void run_{name}(unsigned int arg) {{ {body} }}\n"
        text += f'static const struct check_op {name} = {{ "{name}", .run = run_{name} }};\n'
        budgets += f"{{ &{name}, {times} }}, "
    return f"""{text}CHECK_SCENARIO(random_{number}) = {{ .name = "random/{number}",
        .about = "", .subsystem = &rules, .cpus = 2, .weak = true, .setup = setup,
        .ops = {{ {budgets} }} }};\n"""


def answer(result):
    """A search that fails stops before it has met every outcome."""
    return result.verdict, result.invariant or result.raw["outcomes"]


class Dominance(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scenarios = scenarios_in(PRELUDE + OVERTAKEN + "".join(map(program, range(PROGRAMS))))

    def test_a_cycle_that_only_dominance_closes_is_no_livelock(self):
        scenario = self.scenarios["overtaken/once"]
        pruned, whole = (search(scenario, memory="weak", dominance=on) for on in (True, False))
        self.assertEqual(answer(pruned), ("pass", [1, 2]))
        # The cycle was met, and the search was made again without dominance.
        self.assertEqual(pruned.count("states"), whole.count("states"))
        self.assertGreater(pruned.count("steps_made"), whole.count("steps_made"))

    def test_random_programs_give_the_same_answers_with_and_without(self):
        met = Counter()
        for number in range(PROGRAMS):
            scenario = self.scenarios[f"random/{number}"]
            with self.subTest(number):
                pruned, whole = search(scenario), search(scenario, dominance=False)
                self.assertEqual(answer(pruned), answer(whole))
                met[whole.invariant or whole.verdict] += 1
                met["capped"] += whole.raw["history_capped"]
                met["smaller"] += pruned.count("states") < whole.count("states")
        self.assertEqual(set(met), {"pass", "PROGRESS", "capped", "smaller"})
        self.assertGreaterEqual(min(met.values()), 3, met)
