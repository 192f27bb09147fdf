// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which operations a scenario has, and what may still begin.
 *
 * An operation spends its own budget first, and then the pool of the phase. The
 * counters are cleared between phases, so all ways to a state at rest meet in it.
 */
#include <string.h>

#include "explorer.h"

/* Who may pay for an operation. The bits below these are the phases' pools. */
#define PAID_BY_ITSELF (1U << NR_PHASES)
#define PAID_BY_KERNEL (PAID_BY_ITSELF << 1)

static u8 payers[MAX_OPS];

static const struct op_pool *pool_of(enum check_phase phase)
{
	return &machine.scenario->pools[phase];
}

static u8 *pool_used(void)
{
	return &machine.ops_used[machine.nr_ops];
}

static void add_op(const struct check_op *op, unsigned int times, unsigned int payer)
{
	unsigned int i = 0;

	while (i < machine.nr_ops && machine.ops[i].op != op)
		i++;
	if (i == MAX_OPS || machine.ops[i].times + times > UINT8_MAX || op->nr_args > UINT8_MAX)
		machine_give_up(ESCAPE_LIMIT, "the scenario has too many operations");
	machine.nr_ops += i == machine.nr_ops;
	machine.ops[i].op = op;
	machine.ops[i].times += machine.budgeted ? times : 0;
	payers[i] |= payer;
}

static void next_phase(unsigned int arg)
{
	++*machine.phase;
	memset(machine.ops_used, 0, machine.nr_ops + 1);
	/* Every store has arrived by now. */
	weak_forget_object(0, SIZE_MAX);
}

/* What the opening has left for the kernel to do is part of the race. */
static enum op_chance can_begin_race(unsigned int arg)
{
	return *machine.phase == PHASE_OPENING && !machine.cpu && !machine_in_flight();
}

static enum op_chance can_end_race(unsigned int arg)
{
	return *machine.phase == PHASE_RACE && !machine.cpu && !machine_in_flight();
}

static const struct check_op op_begin_race = {
	.name = "from here on, all at once",
	.kind = OP_INSTANT,
	.enabled = can_begin_race,
	.run = next_phase,
};

static const struct check_op op_end_race = {
	.name = "from here on, one at a time",
	.kind = OP_INSTANT,
	.enabled = can_end_race,
	.run = next_phase,
};

/* A run without budgets is one long race. */
static bool has_phase(enum check_phase phase)
{
	return pool_of(phase)->any && (machine.budgeted || phase == PHASE_RACE);
}

void budget_init(void)
{
	const struct scenario *scenario = machine.scenario;

	for (unsigned int i = 0; i < CHECK_MAX_OPS && scenario->ops[i].op; i++)
		add_op(scenario->ops[i].op, scenario->ops[i].times, PAID_BY_ITSELF);
	for (enum check_phase phase = 0; phase < NR_PHASES; phase++) {
		const struct check_op *const *ops = pool_of(phase)->of;

		for (unsigned int i = 0; has_phase(phase) && i < CHECK_MAX_POOL && ops[i]; i++)
			add_op(ops[i], 0, 1U << phase);
	}
	for (const struct check_op *const *op = scenario->subsystem->kernel_ops; *op; op++)
		add_op(*op, 0, PAID_BY_KERNEL);
	if (has_phase(PHASE_OPENING))
		add_op(&op_begin_race, 0, PAID_BY_KERNEL);
	if (has_phase(PHASE_CLOSING))
		add_op(&op_end_race, 0, PAID_BY_KERNEL);

	machine.phase = arena_carve(2);
	machine.is_cut = (bool *)machine.phase + 1;
	*machine.phase = has_phase(PHASE_OPENING) ? PHASE_OPENING : PHASE_RACE;
}

static bool pays_for_itself(unsigned int op)
{
	unsigned int times = machine.ops[op].times;

	return payers[op] & PAID_BY_ITSELF && *machine.phase == PHASE_RACE &&
	       (!times || machine.ops_used[op] < times);
}

bool budget_may_be_owed(unsigned int op)
{
	return payers[op] & PAID_BY_KERNEL || (pays_for_itself(op) && !machine.ops[op].times);
}

bool budget_allows(unsigned int op)
{
	if (payers[op] & PAID_BY_KERNEL || pays_for_itself(op))
		return true;
	return payers[op] >> *machine.phase & 1 && *pool_used() < pool_of(*machine.phase)->any;
}

void budget_spend(unsigned int op)
{
	if (pays_for_itself(op))
		machine.ops_used[op] += machine.ops[op].times != 0;
	else if (!(payers[op] & PAID_BY_KERNEL))
		*pool_used() += machine.budgeted;
}

bool budget_is_workload(unsigned int op)
{
	return !(payers[op] & PAID_BY_KERNEL);
}
