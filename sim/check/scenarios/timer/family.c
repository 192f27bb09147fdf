// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every operation meets every other, from each of these states. The last CPU is
 * busy and the others are idle. An expiry is one operation, with its interrupt,
 * its window and its softirq.
 */
#include <family.h>

#include "timer_model.h"

#define PAIR_WORLD(name, ...) TIMER_WORLD(name, .callbacks_wait = true, __VA_ARGS__)

static void run_on(unsigned int cpu, const struct check_op *op, unsigned int arg)
{
	layer_enter_cpu(cpu);
	op->run(arg);
}

/* With more tasks than a size gives it, it is not idle. */
static void on_first_if_idle(const struct check_op *op, unsigned int arg)
{
	if (check_cpu_current(0) == adapter_idle_task(0))
		run_on(0, op, arg);
}

static unsigned int last_cpu(void)
{
	return check_nr_cpus() - 1;
}

PAIR_WORLD(hard, .nr_timers = 1, .timers = { { MONO, .due = 1 } },
	   .requests = BIT(OVERDUE) | BIT(IN_TWO), .jumps = BIT(JUMP_BACK));

static void searching(void)
{
	hard();
}

PAIR_WORLD(every_base, .nr_timers = 8, .nr_bystanders = 7,
	   .timers = { { MONO, SOFT, .due = 1 },
		       { MONO, .due = 6 },
		       { REAL, .due = 2 },
		       { BOOT, .due = 7 },
		       { TAI, .due = 9 },
		       { TAI, SOFT, .due = 7 },
		       { REAL, SOFT, .due = 9 },
		       { BOOT, SOFT, .due = 6 } },
	   .requests = BIT(IN_TWO), .jumps = BIT(JUMP_SUSPEND));

PAIR_WORLD(movable, .nr_timers = 2, .nr_bystanders = 1,
	   .timers = { { REAL, .from_user = true, .due = 1, .on_first_cpu = true },
		       { MONO, .due = 2 } },
	   .requests = BIT(IN_THREE), .jumps = BIT(JUMP_SUSPEND));

static void idle(void)
{
	movable();
	on_first_if_idle(&op_nohz, false);
}

/* The call that tells of the timers' move is still on its way. */
static void unplugged(void)
{
	movable();
	on_first_if_idle(&op_hotplug, false);
}

PAIR_WORLD(alone, .nr_timers = 1, .nr_bystanders = 1, .timers = { { MONO, .due = 2 } },
	   .slices = BIT(SLICE_SHORT) | BIT(SLICE_LONG), .jumps = BIT(JUMP_BACK));

PAIR_WORLD(two_tasks, .nr_timers = 1, .timers = { { MONO, SOFT, .due = 1 } },
	   .requests = BIT(IN_ONE), .slices = BIT(SLICE_SHORT), .jumps = BIT(JUMP_BACK));

static void competing(void)
{
	two_tasks();
	run_on(last_cpu(), &op_wake, 1);
}

PAIR_WORLD(one_wall_timer, .nr_timers = 1, .timers = { { REAL, .due = 1 } },
	   .requests = BIT(IN_ONE), .jumps = BIT(JUMP_FORWARD));

static void backing_off(void)
{
	one_wall_timer();
	run_on(last_cpu(), &op_callback_hangs, 0);
}

PAIR_WORLD(idle_cpus_timer, .nr_timers = 1, .timers = { { MONO, .due = 1, .on_first_cpu = true } },
	   .requests = BIT(IN_ONE) | BIT(PINNED), .jumps = BIT(JUMP_BACK));

/* Only an idle CPU goes down, so only this back-off can be left over from an earlier life. */
static void idle_backing_off(void)
{
	idle_cpus_timer();
	on_first_if_idle(&op_callback_hangs, 0);
}

PAIR_WORLD(periodic, .nr_timers = 1, .timers = { { REAL, SOFT, .from_user = true, .due = 2 } },
	   .requests = BIT(IN_ONE), .jumps = BIT(JUMP_FORWARD) | BIT(JUMP_BACK),
	   .low_resolution = true);

PAIR_WORLD(sleepy, .nr_timers = 2, .nr_bystanders = 1,
	   .timers = { { REAL, .due = 3, .on_first_cpu = true }, { BOOT, SOFT, .due = 1 } },
	   .requests = BIT(IN_TWO), .jumps = BIT(JUMP_FORWARD), .low_resolution = true,
	   .tickless = true);

static void tickless(void)
{
	sleepy();
	on_first_if_idle(&op_nohz, false);
}

PAIR_WORLD(sleepers, .nr_timers = 1, .nr_bystanders = 1, .timers = { { MONO, .due = 1 } },
	   .jumps = BIT(JUMP_SUSPEND), .sleepers_race = true);

static void leave_out(struct op_pool *pool, const struct check_op *const *ops)
{
	for (; *ops; ops++) {
		unsigned int kept = 0;

		for (unsigned int i = 0; i < CHECK_MAX_POOL; i++) {
			const struct check_op *each = pool->of[i];

			pool->of[i] = NULL;
			if (each != *ops)
				pool->of[kept++] = each;
		}
	}
}

/* They triple a race. Only the smallest has them. */
static const struct check_op *const slow_ops[] = { &op_callback_overruns, &op_callback_hangs,
						   NULL };

/* To a third CPU each looks like another operation, so only the deep tier has them there. */
static const struct check_op *const local_ops[] = {
	&op_start_in_interrupt,
	&op_callback_cancels,
	&op_callback_adds_work,
	&op_yield,
	&op_balance,
	&op_remaining,
	&op_next_event,
	&op_leap_second,
	NULL,
};

/* A weak search holds all that the sequentially consistent one has. */
static bool is_quick_on_linux(const struct scenario *scenario)
{
	if (scenario->setup == sleepers)
		return scenario->cpus == 2 && scenario->weak;
	return scenario->cpus == 2 || (scenario->weak && scenario->setup != unplugged);
}

/* These have a real timekeeper, whose races cost more. So three CPUs need a reason. */
static bool is_quick_on_own_sources(const struct scenario *scenario)
{
	void (*setup)(void) = scenario->setup;

	if (scenario->cpus == 2 || setup == alone)
		return true;
	if (scenario->weak)
		return setup == hard;
	return setup == idle || setup == unplugged || setup == every_base;
}

static bool fit(struct scenario *scenario, const struct check_size *size)
{
	struct op_pool *race = &scenario->pools[PHASE_RACE];

	if (!check_adapter.is_linux && (scenario->setup == tickless || scenario->setup == sleepers))
		return false;
	if (check_adapter.is_linux && scenario->setup == searching)
		return false;
	if (size->serial) {
		/* Without interrupts of their own, timers branch less. */
		race->any += scenario->setup == tickless;
		return true;
	}
	/* Hotplug is serial, and backing-off has the races. */
	if (scenario->setup == idle_backing_off)
		return false;
	if (scenario->setup != hard || !size->closing)
		leave_out(race, slow_ops);
	if (scenario->setup == sleepers && size->any > 2)
		return false;
	if (!(check_adapter.is_linux ? is_quick_on_linux : is_quick_on_own_sources)(scenario))
		scenario->tier = TIER_DEEP;
	if (size->cpus > 2 && scenario->tier != TIER_DEEP)
		leave_out(race, local_ops);
	return true;
}

CHECK_FAMILY(timers) = {
	.name = "timer",
	.subsystem = &timer_subsystem,
	.ops = { &op_time, &op_tick, &op_start, &op_start_in_interrupt, &op_cancel, &op_ask,
		 &op_callback_restarts, &op_callback_starts, &op_callback_cancels,
		 &op_callback_wakes, &op_callback_adds_work, &op_callback_overruns,
		 &op_callback_hangs, &op_nohz, &op_wake, &op_dequeue, &op_sleep, &op_yield,
		 &op_balance, &op_hotplug, &op_set_clock, &op_nanosleep, &op_remaining,
		 &op_next_event, &op_leap_second, &op_suspend },
	.closing = { &op_time, &op_tick },
	.starts = {
		{ "hard", "one hardirq timer waits", hard, .covers = { "remote_starts" } },
		{ "searching", "with no locality, every start looks for a CPU", searching,
		  .without = BIT(FEAT_TIMER_LOCALITY) },
		{ "every-base", "all eight queues of a CPU hold a timer, the first for the softirq",
		  every_base },
		{ "idle", "an idle CPU without a tick has a timer that it may hand over", idle },
		{ "unplugged", "a CPU has just gone down, and left its timer to another",
		  unplugged },
		{ "alone", "a task runs without an hrtick, and another can be woken", alone,
		  .tasks = 1 },
		{ "competing", "the hrtick and a softirq timer will be due together", competing,
		  .tasks = 1 },
		{ "backing-off", "an interrupt has given up on an overdue timer", backing_off },
		{ "idle-backing-off", "so has one of an idle CPU, which may go down and come back",
		  idle_backing_off, .beside = { { &op_hotplug, 1 } } },
		{ "periodic", "only a periodic tick runs the timers", periodic },
		{ "tickless", "at low resolution, an idle CPU sleeps until its timer", tickless,
		  .refusal = timer_adapter_tickless_refusal },
		{ "sleepers", "tasks may sleep on timers of their own", sleepers },
	},
	.sizes = {
		{ PAIRS, .cpus = 2, .tasks = 1, .closing = 1 },
		{ PAIRS, .cpus = 2, .tasks = 1, .weak = true },
		{ PAIRS, .cpus = 3, .tasks = 1 },
		{ PAIRS, .cpus = 3, .tasks = 1, .weak = true },
		{ "sequences", .serial = true, .any = 2, .cpus = 3, .tasks = 1,
		  .beside = { { &op_time, 1 } }, .closing = 1 },
		{ TRIPLES, .cpus = 2, .tasks = 1 },
	},
	.fit = fit,
};

TIMER_WORLD(hard_periodic, .nr_timers = 1, .timers = { { MONO, .due = 1, .periodic = true } },
	    .requests = BIT(OVERDUE) | BIT(IN_TWO));

TIMER_WORLD(soft_periodic, .nr_timers = 2, .nr_bystanders = 1,
	    .timers = { { MONO, SOFT, .due = 1, .periodic = true }, { MONO, .due = 2 } },
	    .requests = BIT(IN_TWO));

static void due(void)
{
	hard_periodic();
	pass_time(STEP);
}

static void soft_due(void)
{
	soft_periodic();
	pass_time(STEP);
}

/* The interrupt is owed already, and so is a third party to each pair of calls on its timer. */
CHECK_FAMILY(expiring) = {
	.name = "timer",
	.subsystem = &timer_subsystem,
	.ops = { &op_time, &op_start, &op_cancel, &op_ask },
	.starts = {
		{ "due", "a periodic timer is due", due,
		  .covers = { "a cancel during the callback" } },
		{ "soft-due", "a periodic softirq timer is due", soft_due,
		  .covers = { "a softirq callback" } },
	},
	.sizes = {
		{ PAIRS, .cpus = 2, .tasks = 1 },
		{ PAIRS, .cpus = 2, .tasks = 1, .weak = true },
		{ PAIRS, .cpus = 3, .tasks = 1 },
		{ PAIRS, .cpus = 3, .tasks = 1, .weak = true, .tier = TIER_DEEP },
		{ TRIPLES, .cpus = 2, .tasks = 1, .weak = true },
	},
};
