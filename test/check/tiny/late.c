// SPDX-License-Identifier: GPL-2.0-only
/* Things that happen only after so many states that workers have taken over the search. */
#include "threads.h"

#define ROUNDS 100

static int progress[2], flags[2], plain;
static raw_spinlock_t lock;

static u64 outcome(void)
{
	return 10 * flags[0] + flags[1];
}

static const struct check_subsystem rules = { THREAD_RULES, .outcome = outcome };

/* Each store is a step, since the other CPU looks at it. */
static void dawdle(void)
{
	unsigned int cpu = check_this_cpu();

	(void)READ_ONCE(progress[!cpu]);
	(void)READ_ONCE(progress[!cpu]);
	for (int round = 1; round <= ROUNDS; round++)
		WRITE_ONCE(progress[cpu], round);
}

#define LATE(id)                      \
	static void late_##id(void)   \
	{                             \
		dawdle();             \
		id(check_this_cpu()); \
	}                             \
	THREADS(late_##id, "late/" #id, &rules, raw_spin_lock_init(&lock), late_##id, late_##id)

static void outcomes(unsigned int cpu)
{
	WRITE_ONCE(flags[cpu], 1 + READ_ONCE(flags[!cpu]));
}

LATE(outcomes);

static void livelock(unsigned int cpu)
{
	while (READ_ONCE(progress[!cpu]) == ROUNDS)
		cpu_relax();
}

LATE(livelock);

static void race(unsigned int cpu)
{
	plain++;
}

LATE(race);

static void crash(unsigned int cpu)
{
	if (READ_ONCE(progress[!cpu]) == ROUNDS - 1)
		__builtin_trap();
}

LATE(crash);

/* No random run gets to the trylock, so the search itself has to learn of it. */
static void trylock(unsigned int cpu)
{
	if (!cpu) {
		raw_spin_lock(&lock);
		raw_spin_unlock(&lock);
	} else if (READ_ONCE(progress[0]) == ROUNDS / 4) {
		flags[1] = raw_spin_trylock(&lock) ? 1 : 2;
		if (flags[1] == 1)
			raw_spin_unlock(&lock);
	}
}

LATE(trylock);
