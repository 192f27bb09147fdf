// SPDX-License-Identifier: GPL-2.0-only
#include "cid_rules.h"

unsigned int cid_count_cpus(const struct cpumask *mask)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < BITS_TO_LONGS(nr_cpu_ids); i++)
		count += __builtin_popcountl(mask->bits[i]);
	return count;
}

static bool check_distinct(struct task_struct *const *tasks, unsigned int nr, bool running_only)
{
	unsigned int possible = cid_count_cpus(cpu_possible_mask);
	struct cpumask seen = {};

	for (unsigned int i = 0; i < nr; i++) {
		unsigned int cid = cid_seen_by(tasks[i]);

		if (running_only && !cid_task_runs(tasks[i]))
			continue;
		if (cid >= possible)
			return cid_broken("RANGE", "the task on CPU %u reads ID %#x, with %u CPUs",
					  tasks[i]->cpu, cid, possible);
		if (cid_mask_has(&seen, cid))
			return cid_broken("UNIQUE", "the task on CPU %u shares ID %u with another",
					  tasks[i]->cpu, cid);
		__set_bit(cid, seen.bits);
	}
	return true;
}

bool cid_check_user_mode(struct task_struct *const *tasks, unsigned int nr)
{
	return check_distinct(tasks, nr, false);
}

bool cid_check_running(struct task_struct *const *members, unsigned int nr)
{
	return check_distinct(members, nr, true);
}

bool cid_claim(struct cpumask *owned, unsigned int cid, unsigned int limit)
{
	if (cid >= limit)
		return cid_broken("OWNER", "ID %#x is owned, but the pool has only %u", cid, limit);
	if (cid_mask_has(owned, cid))
		return cid_broken("OWNER", "ID %u has two owners", cid);
	__set_bit(cid, owned->bits);
	return true;
}

bool cid_check_pool(const struct cpumask *owned, const struct cpumask *pool)
{
	for (unsigned int i = 0; i < BITS_TO_LONGS(nr_cpu_ids); i++) {
		unsigned long wrong = owned->bits[i] ^ pool->bits[i];
		unsigned int cid;

		if (!wrong)
			continue;
		cid = i * BITS_PER_LONG + __ffs(wrong);
		if (cid_mask_has(pool, cid))
			return cid_broken("OWNER", "ID %u is allocated but has no owner", cid);
		return cid_broken("OWNER", "ID %u has an owner but is free in the pool", cid);
	}
	return true;
}
