// SPDX-License-Identifier: GPL-2.0-only
/* The users of a tree's hrtimers, and where boot and hotplug call them. */
#include <linux/cpu.h>
#include <linux/irq_work.h>
#include <linux/tick.h>

#include <kernel/time/tick-internal.h>

#include "timer_tree.h"

#if !HAVE_HRTIMER_MODE_LAZY_REARM
#define HRTIMER_MODE_LAZY_REARM 0
#endif

struct hrtimer tree_timers[MAX_TIMERS];
const clockid_t tree_clocks[NR_TIMER_CLOCKS] = { CLOCK_MONOTONIC, CLOCK_REALTIME, CLOCK_BOOTTIME,
						 CLOCK_TAI };
static DEFINE_PER_CPU(struct irq_work, handlers);

/* More than the three passes of today's interrupt, as a change may allow more. */
const unsigned int timer_adapter_overruns_to_hang = 8;

static void run_handler(struct irq_work *work)
{
	timer_raised_interrupt();
}

static void prepare_cpu(unsigned int cpu)
{
	smpcfd_prepare_cpu(cpu);
	hrtimers_prepare_cpu(cpu);
	tree_hrtick_init(cpu);
	per_cpu(handlers, cpu) = IRQ_WORK_INIT_HARD(run_handler);
}

static void cpu_starting(unsigned int cpu)
{
	hrtimers_cpu_starting(cpu);
	tree_start_device();
}

static void take_cpu_down(unsigned int cpu)
{
	tree_stop_device();
	hrtimers_cpu_dying(cpu);
	hrtimer_cancel(tree_hrtick(cpu));
}

const struct tree_hooks tree_hooks = {
	.boot = hrtimers_init,
	.prepare_cpu = prepare_cpu,
	.cpu_starting = cpu_starting,
	.cpu_dying = take_cpu_down,
	.pick = timer_pick_next_task,
	.slice_ended = timer_slice_ended,
	.interrupt = tree_device_interrupt,
	.irq_exit = tree_irq_exit,
};

void timer_adapter_boot(void)
{
	adapter_boot(BIT(check_nr_cpus()) - 1);
	if (world_has_nohz()) {
		static_branch_enable(&timers_migration_enabled);
#if !HAVE_tick_nohz_is_active
		tick_nohz_active = 1;
#endif
	}
	while (adapter_work_is_pending())
		adapter_run_work();
}

/* Hotplug never runs beside another operation. */
void cpus_read_lock(void)
{
}

void cpus_read_unlock(void)
{
}

/* Linux's only lazy timer is the hrtick, and its test for laziness suits no other clock. */
static enum hrtimer_mode mode_of(unsigned int number)
{
	const struct timer_kind *kind = &world->timers[number];

	return (kind->soft ? HRTIMER_MODE_SOFT : 0) | (kind->relative ? HRTIMER_MODE_REL : 0) |
	       (kind->lazy && kind->clock == TIMER_MONOTONIC ? HRTIMER_MODE_LAZY_REARM : 0);
}

static enum hrtimer_restart callback(struct hrtimer *timer)
{
	/* Timer A is the tick, which also calls what serves low resolution. */
	if (timer == tree_timers && in_hardirq() && !world->low_resolution && check_is_serial())
		hrtimer_run_queues();
	return timer_callback(timer - tree_timers) ? HRTIMER_RESTART : HRTIMER_NORESTART;
}

static enum hrtimer_restart __maybe_unused replaced_callback(struct hrtimer *timer)
{
	env_violation("AS-ASKED", "a timer runs the callback that it had before");
	return HRTIMER_NORESTART;
}

void timer_adapter_in_callback(void)
{
	ktime_get();
}

static void setup(unsigned int number, enum hrtimer_restart (*function)(struct hrtimer *))
{
	clockid_t clock = tree_clocks[world->timers[number].clock];

#if HAVE_hrtimer_setup
	hrtimer_setup(&tree_timers[number], function, clock, mode_of(number));
#else
	hrtimer_init(&tree_timers[number], clock, mode_of(number));
	tree_timers[number].function = function;
#endif
}

void timer_adapter_setup(unsigned int number)
{
#if HAVE_hrtimer_update_function
	if (number % 2) {
		setup(number, replaced_callback);
		hrtimer_update_function(&tree_timers[number], callback);
		return;
	}
#endif
	setup(number, callback);
}

/*
 * A start has refused a timer that has @left to go. If a CPU had not heard of a step
 * of the clock, the caller queues it after all, as the smallest fix of that known bug would.
 */
bool tree_takes_back_refusal(unsigned int cpus_behind, ktime_t left)
{
	return cpus_behind && left > 0 && check_avoids("start-expires-by-old-clock");
}

static bool start_timer(unsigned int number, struct timer_start start)
{
	enum hrtimer_mode mode = mode_of(number) | (start.relative ? HRTIMER_MODE_REL : 0) |
				 (start.pinned ? HRTIMER_MODE_PINNED : 0);
	struct hrtimer *timer = &tree_timers[number];

#if HAVE_hrtimer_start_range_ns_user
	if (world->timers[number].from_user) {
		unsigned int behind = tree_cpus_behind_clock();
		s64 now;

		if (hrtimer_start_range_ns_user(timer, start.expiry, start.slack, mode))
			return true;
		now = start.relative ?
			      0 :
			      ktime_get() + timer_adapter_offset(world->timers[number].clock);
		if (!tree_takes_back_refusal(behind, start.expiry - now))
			return false;
	}
#endif
	hrtimer_start_range_ns(timer, start.expiry, start.slack, mode);
	return true;
}

s64 timer_adapter_remaining(unsigned int number, bool adjusted)
{
	struct hrtimer *timer = &tree_timers[number];

	return adjusted ? hrtimer_expires_remaining_adjusted(timer) : hrtimer_get_remaining(timer);
}

bool timer_adapter_start(unsigned int number, struct timer_start start)
{
	bool queued = start_timer(number, start);

	timer_adapter_plan_sleep();
	if (tree_cpu_of(&tree_timers[number]) != check_this_cpu())
		check_reach("remote_starts");
	forget_timer_statistics();
	return queued;
}

int timer_adapter_try_to_cancel(unsigned int number)
{
	return hrtimer_try_to_cancel(&tree_timers[number]);
}

int timer_adapter_cancel(unsigned int number)
{
	int was_queued = hrtimer_cancel(&tree_timers[number]);

	forget_timer_statistics();
	return was_queued;
}

bool timer_adapter_active(unsigned int number)
{
	return hrtimer_active(&tree_timers[number]);
}

u64 timer_adapter_forward(unsigned int number, s64 now, s64 period)
{
	return hrtimer_forward(&tree_timers[number], now, period);
}

s64 timer_adapter_next_event_without_tick(void)
{
	return hrtimer_next_event_without(&tree_timers[0]);
}

s64 timer_adapter_next_event(void)
{
	return hrtimer_get_next_event();
}

bool timer_adapter_avoids_long_back_off(void)
{
	return check_avoids("back-off-follows-longest-hang");
}

void timer_adapter_restart_tick(s64 last, s64 now, s64 period)
{
	s64 next = last > now ? last : now + period - (now - last) % period;

	timer_adapter_set_tick_stopped(false);
	hrtimer_start(&tree_timers[0], next, HRTIMER_MODE_ABS_PINNED_HARD);
	forget_timer_statistics();
}

void timer_adapter_raise_interrupt(void)
{
	irq_work_queue(this_cpu_ptr(&handlers));
}

/* The bases' locks are initialised statically, so they have no rank. */
const struct lock_rule timer_adapter_lock_order[] = {
	{ .name = "pi_lock", .irqs_off = "IRQS-OFF" },
	{ .name = "rq->__lock", .irqs_off = "IRQS-OFF" },
	{ 0 },
};

const char timer_adapter_model[] =
	"the tree's hrtimer.c, clockevents.c, queues and core.c run as they are; the timekeeper, "
	"the tick, the softirq, most of the entry code and the fair class are a model";

__peek const char *timer_adapter_refusal(const struct scenario *scenario)
{
	return scenario->without ? "it switches off a mechanism, and Linux has no such switch" :
				   NULL;
}

/* The others are events of the project's own sources. */
bool timer_adapter_can_reach(const char *cover)
{
	static const char *const seen[] = {
		"expiries",	      "remote_starts",
		"hrtick_expiries",    "hangs",
		"a softirq callback", "a cancel during the callback",
		"a nested interrupt", "a repick",
		"task work",	      "to user mode",
		"to the kernel",      "to the idle loop",
		"to a guest",	      "a missed write",
		"a restarted sleep",  "a full sleep",
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(seen); i++) {
		if (!strcmp(seen[i], cover))
			return true;
	}
	return false;
}
