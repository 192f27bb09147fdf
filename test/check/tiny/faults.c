// SPDX-License-Identifier: GPL-2.0-only
/* Programs that must fail, each in its own way, and their nearest correct neighbours. */
#include <linux/slab.h>

#include "threads.h"

struct box {
	int value;
};

static raw_spinlock_t left, right, outer, inner;
static struct box *shared;
static int flags[2], result;
static atomic64_t counter;

static void init_locks(void)
{
	raw_spin_lock_init(&left);
	raw_spin_lock_init(&right);
	raw_spin_lock_init(&outer);
	raw_spin_lock_init(&inner);
}

static u64 outcome(void)
{
	return result;
}

static const struct lock_rule lock_order[] = { { .name = "outer" }, { .name = "inner" }, { 0 } };
static const struct check_subsystem rules = { THREAD_RULES, .lock_order = lock_order,
					      .outcome = outcome };

#define FAULT(id, ...) THREADS(id, "faults/" #id, &rules, init_locks(), __VA_ARGS__)

static void increment(void)
{
	result++;
}

FAULT(data_race, increment, increment);

static void nest(raw_spinlock_t *first, raw_spinlock_t *second)
{
	raw_spin_lock(first);
	raw_spin_lock(second);
	raw_spin_unlock(second);
	raw_spin_unlock(first);
}

static void left_then_right(void)
{
	nest(&left, &right);
}

static void right_then_left(void)
{
	nest(&right, &left);
}

static void inner_then_outer(void)
{
	nest(&inner, &outer);
}

static void keep_lock(void)
{
	raw_spin_lock(&left);
}

FAULT(deadlock, left_then_right, right_then_left);
FAULT(same_order, left_then_right, left_then_right);
FAULT(lock_order, inner_then_outer);
FAULT(lock_kept, keep_lock);

static void raise_flag(void)
{
	WRITE_ONCE(flags[check_this_cpu()], 1);
}

static void wait_for_other(void)
{
	while (!READ_ONCE(flags[!check_this_cpu()]))
		cpu_relax();
}

static void wait_then_raise(void)
{
	wait_for_other();
	raise_flag();
}

FAULT(no_way_out, wait_then_raise, wait_then_raise);
FAULT(fair_spin, wait_for_other, raise_flag);

/* Two CPUs in step can give way to each other for ever. */
static void give_way(void)
{
	unsigned int cpu = check_this_cpu();

	for (;;) {
		int contended;

		WRITE_ONCE(flags[cpu], 1);
		contended = READ_ONCE(flags[!cpu]);
		WRITE_ONCE(flags[cpu], 0);
		if (!contended)
			return;
		cpu_relax();
	}
}

FAULT(need_not_end, give_way, give_way);

/* The setter can move only now and then, so this needs strong fairness to end. */
static void poll_under_lock(void)
{
	for (int seen = 0; !seen; cpu_relax()) {
		raw_spin_lock(&left);
		cpu_relax();
		seen = result;
		raw_spin_unlock(&left);
	}
}

static void set_under_lock(void)
{
	raw_spin_lock(&left);
	result = 1;
	raw_spin_unlock(&left);
}

FAULT(fair_lock, poll_under_lock, set_under_lock);

static void read_box(void)
{
	struct box *box = READ_ONCE(shared);

	if (box)
		(void)READ_ONCE(box->value);
}

static void free_box(void)
{
	kfree(xchg(&shared, NULL));
}

/* Nobody ever writes the field, so the free is all that the read conflicts with. */
THREADS(use_after_free, "faults/use_after_free", &rules, shared = kzalloc_obj(struct box), read_box,
	free_box);

static void lend_local(void)
{
	struct box box = { 1 };

	WRITE_ONCE(shared, &box);
}

static void follow_null(void)
{
	result = READ_ONCE(shared)->value;
}

FAULT(dead_stack, lend_local, read_box);
FAULT(null, follow_null);

static void publish_too_early(void)
{
	struct box *box = kzalloc_obj(struct box);

	shared = box;
	smp_store_release(&flags[0], 1);
	box->value = 1;
}

static void read_if_published(void)
{
	if (smp_load_acquire(&flags[0]))
		result = shared->value;
}

FAULT(published_by_flag, publish_too_early, read_if_published);

static void loop_on_nothing(void)
{
	for (;;)
		barrier();
}

static void loop_on_memory(void)
{
	while (!READ_ONCE(flags[0]))
		;
}

static void count_for_ever(void)
{
	for (;;) {
		atomic_inc(&counter);
		cpu_relax();
	}
}

FAULT(local_loop, loop_on_nothing);
FAULT(loop_without_waiting, loop_on_memory);
FAULT(endless, count_for_ever);

static void reach_one_of_two(unsigned int arg)
{
	check_reach("the likely case");
	if (READ_ONCE(flags[0]))
		check_reach("the rare case");
}

static enum op_chance never(unsigned int arg)
{
	return OP_NO;
}

static const struct check_op op_reach = { .name = "reach", .run = reach_one_of_two };
static const struct check_op op_never = { .name = "never", .enabled = never };

CHECK_SCENARIO(vacuous) = {
	.name = "faults/vacuous",
	.about = "",
	.subsystem = &rules,
	.cpus = 1,
	.setup = model_boot,
	.ops = { { &op_reach, 1 }, { &op_never, 1 } },
	.covers = { "the likely case", "the rare case" },
};

CHECK_SCENARIO(stuck_setup) = {
	.name = "faults/stuck_setup",
	.about = "",
	.subsystem = &rules,
	.cpus = 1,
	.setup = loop_on_nothing,
};
