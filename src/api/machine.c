// SPDX-License-Identifier: GPL-2.0-only
/* The life of the public machine, and its counters. */
#include <stdlib.h>
#include <string.h>

#include "api.h"

_Static_assert(SCHEDLAB_MAX_CPUS <= NR_CPUS, "the layer has room for the promised CPUs");

/* Kernel code keeps its state in globals, so there can be only one. */
static struct schedlab_machine the_machine;
static bool in_use; /* two threads may race to create it */

static bool is_live(const struct schedlab_machine *machine)
{
	return machine == &the_machine && __atomic_load_n(&in_use, __ATOMIC_ACQUIRE);
}

int machine_check(const struct schedlab_machine *machine)
{
	if (!is_live(machine))
		return -EINVAL;
	return env_first_violation() ? -ENOTRECOVERABLE : 0;
}

int machine_finish(int result)
{
	sim_settle();
	return env_first_violation() ? -ENOTRECOVERABLE : result;
}

int schedlab_machine_create(unsigned int cpus, struct schedlab_machine **machine)
{
	int err;

	if (!machine || !cpus || cpus > SCHEDLAB_MAX_CPUS)
		return -EINVAL;
	if (__atomic_exchange_n(&in_use, true, __ATOMIC_ACQUIRE))
		return -EBUSY;

	err = env_boot(cpus, 0);
	if (err) {
		__atomic_store_n(&in_use, false, __ATOMIC_RELEASE);
		return err;
	}
	/* What booting did is not the caller's doing. */
	memset(&sim_counters, 0, sizeof(sim_counters));
	the_machine = (struct schedlab_machine){ .expired_tail = &the_machine.expired };
	*machine = &the_machine;
	return 0;
}

int schedlab_machine_destroy(struct schedlab_machine *machine)
{
	if (!is_live(machine))
		return -EINVAL;

	env_shutdown();
	free(machine->tasks.objects);
	free(machine->timers.objects);
	__atomic_store_n(&in_use, false, __ATOMIC_RELEASE);
	return 0;
}

#define CID_COUNTER(event, key)	  { "cid." key, &sim_counters.events[EV_##event] },
#define TIMER_COUNTER(event, key) { "timer." key, &sim_counters.events[EV_##event] },
#define TLB_COUNTER(event, key)	  { "tlb." key, &sim_counters.events[EV_##event] },
#define COST_COUNTER(key, account, cost) \
	{ "cid." key "_" #cost, &sim_counters.costs[account].cost },
#define COST_COUNTERS(key, account)          \
	COST_COUNTER(key, account, atomics)  \
	COST_COUNTER(key, account, barriers) \
	COST_COUNTER(key, account, locks)    \
	COST_COUNTER(key, account, line_transfers)

#define ALL_COUNTERS                                \
	COST_COUNTERS("switch", ACCOUNT_CID_SWITCH) \
	COST_COUNTERS("upkeep", ACCOUNT_CID_UPKEEP) \
	CID_EVENTS(CID_COUNTER)                     \
	TIMER_EVENTS(TIMER_COUNTER)                 \
	TLB_EVENTS(TLB_COUNTER)

static const struct {
	const char *name;
	const unsigned long long *value;
} counters[] = { ALL_COUNTERS };

const char *schedlab_counter_name(size_t index)
{
	return index < ARRAY_SIZE(counters) ? counters[index].name : NULL;
}

int schedlab_machine_counter(struct schedlab_machine *machine, const char *name, uint64_t *value)
{
	int err = name && value ? machine_check(machine) : -EINVAL;

	if (err)
		return err;

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		if (strcmp(counters[i].name, name) == 0) {
			*value = *counters[i].value;
			return 0;
		}
	}
	return -ENOENT;
}
