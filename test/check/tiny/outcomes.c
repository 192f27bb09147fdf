// SPDX-License-Identifier: GPL-2.0-only
/* Scenarios without loops, whose outcomes can be worked out by hand. */
#include "threads.h"

static int x, y;
static raw_spinlock_t lock;

static u64 outcome(void)
{
	return 10 * x + y;
}

static const struct check_subsystem rules = { THREAD_RULES, .outcome = outcome };

#define OUTCOMES(id, ...) \
	THREADS(id, "outcomes/" #id, &rules, raw_spin_lock_init(&lock), __VA_ARGS__)

/* Beginning an operation is a step too. */
static void three_steps(void)
{
	WRITE_ONCE(x, 1);
	WRITE_ONCE(x, 2);
}

static void four_steps(void)
{
	WRITE_ONCE(y, 1);
	WRITE_ONCE(y, 2);
	WRITE_ONCE(y, 3);
}

OUTCOMES(independent, three_steps, four_steps);

static void increment(void)
{
	WRITE_ONCE(x, READ_ONCE(x) + 1);
}

OUTCOMES(three_increments, increment, increment, increment);

static void increment_twice(void)
{
	increment();
	increment();
}

OUTCOMES(double_increments, increment_twice, increment_twice);

static void add_under_lock(void)
{
	raw_spin_lock(&lock);
	x += 2;
	raw_spin_unlock(&lock);
}

static void triple_under_lock(void)
{
	raw_spin_lock(&lock);
	x *= 3;
	raw_spin_unlock(&lock);
}

OUTCOMES(locked, add_under_lock, triple_under_lock);

static void three_steps_under_lock(void)
{
	raw_spin_lock(&lock);
	three_steps();
	raw_spin_unlock(&lock);
}

static void copy_x(void)
{
	WRITE_ONCE(y, READ_ONCE(x));
}

OUTCOMES(lockless_reader, three_steps_under_lock, copy_x);

static void choose(void)
{
	WRITE_ONCE(x, check_choose(3) + 3 * check_choose(2));
}

OUTCOMES(choices, choose);

static enum op_chance only_once(unsigned int arg)
{
	return y ? OP_NO : OP_MUST;
}

static __unhooked void acknowledge(void)
{
	y = 1;
}

static void handler(unsigned int arg)
{
	acknowledge();
	x++;
}

static void check_count(void)
{
	if (x != 2)
		env_violation("COUNT", "two increments made %d", x);
}

static const struct check_subsystem counting = { THREAD_RULES, .outcome = outcome,
						 .at_rest = check_count };

static const struct check_op op_interrupt = {
	.name = "interrupt",
	.kind = OP_INTERRUPT,
	.enabled = only_once,
	.run = handler,
};

/* An interrupt and its CPU take turns, so this is no data race, and only the count shows it. */
#define INTERRUPTED(id, thread)                                     \
	static void id##_setup(void)                                \
	{                                                           \
		static const thread_fn threads[] = { thread };      \
		threads_boot(threads);                              \
	}                                                           \
	CHECK_SCENARIO(id) = {                                      \
		.name = "interrupted/" #id,                         \
		.about = "",                                        \
		.subsystem = &counting,                             \
		.cpus = 1,                                          \
		.setup = id##_setup,                                \
		.ops = { { &op_thread, 0 }, { &op_interrupt, 0 } }, \
	}

static void plain_increment(void)
{
	x++;
}

static void increment_with_irqs_off(void)
{
	local_irq_disable();
	x++;
	local_irq_enable();
}

INTERRUPTED(lost_update, plain_increment);
INTERRUPTED(irqs_off, increment_with_irqs_off);

/* Nothing in the critical section is a step, and yet the other CPU can find the lock held. */
static void hold_lock(void)
{
	raw_spin_lock(&lock);
	raw_spin_unlock(&lock);
}

static void try_lock(void)
{
	x = raw_spin_trylock_irq(&lock) ? 1 : 2;
	if (x == 1)
		raw_spin_unlock_irq(&lock);
}

OUTCOMES(tried_lock, hold_lock, try_lock);
