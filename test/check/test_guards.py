# SPDX-License-Identifier: GPL-2.0-only
"""Running through guarded accesses loses no outcome, on seeded random programs."""

import random
import unittest

from searching import scenarios_in, search

PROGRAMS = 60

PRELUDE = """
#include "threads.h"

static DEFINE_PER_CPU(unsigned long, word);
static struct task_struct *first_task;
static u8 seen[3];

static __unhooked void see(unsigned int op, unsigned long value)
{
	seen[op] = seen[op] * 4 + value;
}

static __unhooked u64 outcome(void)
{
	u64 words = per_cpu(word, 0) | first_task->thread_flags << 4;

	return seen[0] | seen[1] << 8 | seen[2] << 16 | words << 24;
}

static void setup(void)
{
	model_boot();
	for (unsigned int i = 0; i < check_nr_tasks(); i++)
		model_switch_to(model_spawn(NULL, SPAWN_KTHREAD));
	first_task = current;
}

static __unhooked enum op_chance on_first_cpu(unsigned int arg)
{
	return check_this_cpu() == 0;
}

static const struct check_op *const resuming[] = { &op_resume, NULL };
static const struct check_subsystem rules = {
	.kernel_ops = resuming, .model = "", .outcome = outcome,
};
"""

# The word, the CPUs, the tasks, whether one is preempted, and where operations may begin.
# A task that can migrate is not held to a CPU: only a search without guards would let it
# leave before its first access.
MACHINES = (
    ("per_cpu(word, 0)", 1, 2, True, ("NULL",)),
    ("first_task->thread_flags", 1, 2, True, ("NULL",)),
    ("per_cpu(word, 0)", 2, 1, False, ("on_first_cpu", "on_first_cpu", "NULL")),
    ("first_task->thread_flags", 2, 1, False, ("on_first_cpu", "on_first_cpu", "NULL")),
    ("current->thread_flags", 2, 1, True, ("NULL",)),
)
ACCESSES = ("WRITE_ONCE({place}, {n});", "see({op}, READ_ONCE({place}));")
SECTIONS = (
    "{}",
    "preempt_disable(); {} preempt_enable();",
    "local_irq_disable(); {} local_irq_enable();",
)


def program(number):
    """A task and an interrupt share one word with another of either, on one CPU or on two."""
    rng = random.Random(number)
    place, cpus, tasks, preempted, starts = MACHINES[number % len(MACHINES)]
    kinds = ("OP_TASK", "OP_INTERRUPT", rng.choice(("OP_TASK", "OP_INTERRUPT")))
    text, budgets = "", "{ &op_switch, 1 }, { &op_preempt, 1 }, " if preempted else ""
    for op, kind in enumerate(kinds):
        name = f"op_{number}_{op}"
        accesses = (
            each.format(place=place, op=op, n=op + 1) for each in rng.choices(ACCESSES, k=3)
        )
        body = rng.choice(SECTIONS).format(f"{next(accesses)} {next(accesses)}") + next(accesses)
        enabled = rng.choice(starts)
        text += f"static void run_{name}(unsigned int arg) {{ {body} }}\n"
        text += f"""static const struct check_op {name} = {{ "{name}", .kind = {kind},
            .enabled = {enabled}, .run = run_{name} }};\n"""
        budgets += f"{{ &{name}, 1 }}, "
    return f"""{text}CHECK_SCENARIO(random_{number}) = {{ .name = "random/{number}",
        .about = "", .subsystem = &rules, .cpus = {cpus}, .tasks = {tasks}, .setup = setup,
        .ops = {{ {budgets} }} }};\n"""


def outcomes(scenario, **changes):
    """A task that is one step is never preempted, which is no fault here."""
    result = search(scenario, **changes)
    assert result.raw["outcome"] == "finished", result.detail
    return set(result.raw["outcomes"])


class Guards(unittest.TestCase):
    def test_random_programs_have_the_same_outcomes_with_and_without(self):
        scenarios = scenarios_in(PRELUDE + "".join(map(program, range(PROGRAMS))))
        self.assertEqual(len(scenarios), PROGRAMS)
        for name, scenario in scenarios.items():
            with self.subTest(name):
                self.assertEqual(outcomes(scenario), outcomes(scenario, reduce=False))
